//! The WIT interfaces `facts` and `resources`: what a policy can import to learn more about the nodes of its input.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wasmtime::StoreContextMut;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, LinkerInstance};

use crate::readable::{As, Map, Quantity};
use crate::taints::Taint;
use crate::{CallError, Kind, Pod, Sandbox, Text, charge, one_line, wit_records};

/// One function of those interfaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[display(rename_all = "lowercase")]
pub enum Fact {
    Node,
    Cnr,
    Gpu,
    Tenants,
    Free,
    Mix,
    Excluded,
    Links,
}

impl Fact {
    pub(crate) const ALL: &[Self] =
        &[Self::Node, Self::Cnr, Self::Gpu, Self::Tenants, Self::Free, Self::Mix, Self::Excluded, Self::Links];

    pub(crate) fn interface(self) -> &'static str {
        match self {
            Self::Node | Self::Cnr | Self::Gpu | Self::Tenants => "reeve:policy/facts@0.1.0",
            Self::Free | Self::Mix | Self::Excluded | Self::Links => "reeve:policy/resources@0.1.0",
        }
    }

    /// Whether policies of `kind` may read the fact. A process that decides other kinds may lack the RBAC for it.
    pub(crate) fn is_for(self, kind: Kind) -> bool {
        match self {
            Self::Node => kind.unit() == "node",
            Self::Cnr => matches!(kind, Kind::LabelMerge | Kind::Taints),
            Self::Gpu => matches!(kind, Kind::GpuPlacement | Kind::GpuPreemption | Kind::GpuUsage),
            Self::Tenants | Self::Free | Self::Mix | Self::Excluded | Self::Links => kind == Kind::GpuPlacement,
        }
    }
}

/// Amounts in cores, bytes or pieces, sorted by the resource's name.
pub type Quantities = Arc<[(Text, f64)]>;

wit_records! {
    pub struct NodeDetails {
        #[serde(with = "As::<Map<Quantity>>")]
        pub capacity: Quantities,
        #[serde(with = "As::<Map<Quantity>>")]
        pub allocatable: Quantities,
        pub taints: Vec<NodeTaint>,
    }

    pub struct NodeTaint {
        pub key: Text,
        pub value: Text,
        pub effect: Text,
    }

    pub struct CnrDetails {
        pub spec: CnrSpec,
        pub status: CnrStatus,
    }

    pub struct CnrSpec {
        #[component(name = "node-resource-properties")]
        pub node_resource_properties: Vec<Property>,
        pub taints: Vec<Taint>,
    }

    pub struct Property {
        #[component(name = "property-name")]
        pub property_name: Text,
        #[component(name = "property-values")]
        pub property_values: Vec<Text>,
        #[component(name = "property-quantity")]
        #[serde(with = "As::<Option<Quantity>>")]
        pub property_quantity: Option<f64>,
    }

    pub struct CnrStatus {
        pub resources: Resources,
        pub conditions: Vec<CnrCondition>,
        #[component(name = "topology-policy")]
        pub topology_policy: Text,
    }

    pub struct Resources {
        #[serde(with = "As::<Map<Quantity>>")]
        pub capacity: Quantities,
        #[serde(with = "As::<Map<Quantity>>")]
        pub allocatable: Quantities,
    }

    pub struct CnrCondition {
        pub kind: Text,
        pub status: Text,
        pub reason: Text,
    }

    pub struct Device {
        pub uuid: Text,
        pub model: Text,
    }

    /// In cores and bytes.
    #[derive(Copy)]
    pub struct Amounts {
        #[serde(with = "As::<Quantity>")]
        pub cpu: f64,
        #[serde(with = "As::<Quantity>")]
        pub memory: f64,
    }

    pub struct Link {
        pub one: u32,
        pub other: u32,
        pub nvlinks: u32,
        #[default(5)]
        pub distance: u32,
    }

    pub struct Shape {
        #[default(1)]
        pub gpus: u32,
        pub share: u64,
        pub percent: u32,
        #[serde(with = "As::<Quantity>")]
        pub cpu: f64,
        #[serde(with = "As::<Quantity>")]
        pub memory: f64,
        #[default(1.0)]
        pub weight: f64,
        #[default(1.0)]
        pub fleet: f64,
        pub selector: u32,
    }
}

impl Amounts {
    pub(crate) fn is_zero(&self) -> bool {
        *self == Self::default()
    }
}

/// The facts about one node. Also an entry of `facts` in a case file and in the decision log.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NodeFacts {
    /// In a case file, an entry with no name is for every node that has no entry of its own.
    pub name: Text,
    pub node: Option<Arc<NodeDetails>>,
    pub cnr: Option<Arc<CnrDetails>>,
    pub free: Option<Amounts>,
    pub mix: Option<Arc<[Shape]>>,
    pub excluded: Option<Vec<u32>>,
    pub links: Option<Arc<[Link]>>,
    /// `gpu` and `tenants` are keyed by the GPU's index.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub gpu: Arc<BTreeMap<u32, Device>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tenants: BTreeMap<u32, Arc<[Pod]>>,
}

impl NodeFacts {
    pub fn new(name: &Text) -> Self {
        Self { name: name.clone(), ..Self::default() }
    }
}

/// The facts of one call. Cheap to clone.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub nodes: Arc<[NodeFacts]>,
    /// True for a test case, which spells out only what matters. Anywhere else, reading a missing fact is an error.
    missing_is_empty: bool,
}

impl FromIterator<NodeFacts> for Snapshot {
    fn from_iter<I: IntoIterator<Item = NodeFacts>>(nodes: I) -> Self {
        Self { nodes: nodes.into_iter().collect(), missing_is_empty: false }
    }
}

impl Snapshot {
    /// Builds a test case's snapshot from its `facts`. `nodes` are the nodes of the case's input.
    pub(crate) fn of_case(given: &[NodeFacts], nodes: &[&Text]) -> Result<Self, String> {
        let entry = |name: &str| given.iter().find(|entry| *entry.name == *name);
        if let Some(stray) = given.iter().find(|entry| !entry.name.is_empty() && !nodes.contains(&&entry.name)) {
            return Err(format!("has facts about the node {:?}, which is not in its input", stray.name));
        }
        if crate::decision::first_repeated(given.iter().map(|entry| &entry.name)).is_some() {
            return Err("has two entries of `facts` for one node; merge them, or give each a `name`".into());
        }
        let facts_of = |name: &str| entry(name).or(entry("")).cloned().unwrap_or_default();
        let facts = |&name: &&Text| NodeFacts { name: name.clone(), ..facts_of(name) };
        Ok(Self { nodes: nodes.iter().map(facts).collect(), missing_is_empty: true })
    }
}

/// A snapshot, and a copy of each fact that the policy has read, for the decision log.
#[derive(Default)]
pub struct Reader {
    snapshot: Snapshot,
    allowed: Arc<[Fact]>,
    pub(crate) read: Vec<NodeFacts>,
    /// The position in the snapshot of the node that was last read.
    last: usize,
    /// From a node's position in the snapshot to its position in `read`.
    positions: BTreeMap<usize, usize>,
}

impl Reader {
    pub(crate) fn new(snapshot: Snapshot, allowed: Arc<[Fact]>) -> Self {
        Self { snapshot, allowed, ..Self::default() }
    }

    /// `get` finds the fact in the snapshot's entry for `node`. `note` copies the fact into the entry in `self.read`.
    fn read<T: Clone + Default>(
        &mut self,
        fact: Fact,
        node: &str,
        get: impl FnOnce(&NodeFacts) -> Option<&T>,
        note: impl FnOnce(&mut NodeFacts, T),
    ) -> Result<T, CallError> {
        let failure = |why: &str| CallError::Fact(format!("`{fact}` of node {:?}, which {why}", one_line(node)));
        if !self.allowed.contains(&fact) {
            return Err(failure("is not for its kind, or not among its requirements"));
        }
        let missing = || CallError::MissingFact(format!("`{fact}` of node {:?}", one_line(node)));
        // A policy most often goes through its nodes in order, so the search begins at the last node that it read.
        let (nodes, is_named) = (&self.snapshot.nodes, |at: &usize| *self.snapshot.nodes[*at].name == *node);
        self.last = (self.last..nodes.len()).chain(0..self.last).find(is_named).ok_or_else(missing)?;
        let entry = &nodes[self.last];
        let value = get(entry).cloned().or_else(|| self.snapshot.missing_is_empty.then(T::default));
        let value = value.ok_or_else(missing)?;
        let position = *self.positions.entry(self.last).or_insert_with(|| {
            self.read.push(NodeFacts::new(&entry.name));
            self.read.len() - 1
        });
        note(&mut self.read[position], value.clone());
        Ok(value)
    }
}

/// The facts that `component` imports. Some toolchains import only the functions that a program calls, others all.
pub(crate) fn imported(component: &Component) -> Vec<Fact> {
    let (engine, component) = (component.engine(), component.component_type());
    let is_imported = |fact: &Fact| {
        let import = component.imports(engine).find(|(name, _)| *name == fact.interface()).map(|(_, import)| import.ty);
        let Some(ComponentItem::ComponentInstance(interface)) = import else { return false };
        interface.exports(engine).any(|(name, _)| name == fact.to_string())
    };
    Fact::ALL.iter().copied().filter(is_imported).collect()
}

pub(crate) fn define(interface: &mut LinkerInstance<'_, Sandbox>, fact: Fact) -> wasmtime::Result<()> {
    let name = &fact.to_string();
    macro_rules! of_the_node {
        ($field:ident) => {
            interface.func_wrap(name, move |mut store, (node,): (String,)| {
                let note = |facts: &mut NodeFacts, value| facts.$field = Some(value);
                Ok((reader(&mut store)?.read(fact, &node, |facts| facts.$field.as_ref(), note)?,))
            })
        };
    }
    match fact {
        Fact::Node => of_the_node!(node),
        Fact::Cnr => of_the_node!(cnr),
        Fact::Free => of_the_node!(free),
        Fact::Mix => of_the_node!(mix),
        Fact::Links => of_the_node!(links),
        Fact::Excluded => of_the_node!(excluded),
        Fact::Gpu => interface.func_wrap(name, move |mut store, (node, index): (String, u32)| {
            let note = |facts: &mut NodeFacts, value| drop(Arc::make_mut(&mut facts.gpu).insert(index, value));
            Ok((reader(&mut store)?.read(fact, &node, |facts| facts.gpu.get(&index), note)?,))
        }),
        Fact::Tenants => interface.func_wrap(name, move |mut store, (node, index): (String, u32)| {
            let note = |facts: &mut NodeFacts, value| drop(facts.tenants.insert(index, value));
            Ok((reader(&mut store)?.read(fact, &node, |facts| facts.tenants.get(&index), note)?,))
        }),
    }
}

fn reader<'a>(store: &'a mut StoreContextMut<'_, Sandbox>) -> wasmtime::Result<&'a mut Reader> {
    charge(store, 0)?;
    Ok(&mut store.data_mut().facts)
}
