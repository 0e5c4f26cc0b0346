//! Taints a node's CNR and evicts its reclaimed pods, as the `taints` policy decides from the health of its agents.
//!
//! Each node is evaluated from the watches. A taint that is no longer wanted is removed there and then. A new taint
//! or an eviction is only noted, and separate loops act on those notes:
//!
//! ```text
//! watches → evaluate ─ removals ────────────────────────────────────────────────────→ write
//!              └ desired taints → guard → rate limit → evaluate again on live reads → write, evict
//! ```

pub(crate) mod add;
pub(crate) mod desired;
pub(crate) mod evaluation;
pub(crate) mod evict;
pub(crate) mod guard;
pub(crate) mod input;
pub(crate) mod write;

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reeve_engine::{Kind, Text};

use crate::api::cache::Cache;
use crate::api::events::Events;
use crate::api::{CRDS, Client};
use crate::error::Result;
use crate::job::Term;
use crate::job::ask::on_each_revision;
use crate::job::backoff::WriteBackoff;
use crate::job::queue::Queue;
use crate::objects::cnr::taints::{CRD_NAME, Shape};
use crate::state::agents::Agents;
use crate::state::healthz::Healthz;
use crate::state::source::Fleet;
use crate::tasks::together;
use desired::DesiredTaints;
use guard::Guard;

pub(crate) struct TaintReconciler {
    options: Healthz,
    pub agents: Agents,
    /// The CNR CRD, which says how a taint is spelt.
    shape: Cache<Shape>,
    pub queue: Queue,
    pub backoff: WriteBackoff,
    /// When each CNR last got a new reason for the same taints.
    reason_written: Mutex<HashMap<Text, Instant>>,
    desired: Mutex<DesiredTaints>,
    /// As it was last worked out, for the leader's report.
    pub guard: Mutex<Option<Guard>>,
    /// The same: a taint or an eviction waits, since the guard has no complete count.
    pub is_uncounted: AtomicBool,
}

impl TaintReconciler {
    pub fn new(options: &Healthz) -> Self {
        Self {
            options: options.clone(),
            agents: Agents::new(options),
            shape: Cache::new("cnr-crd", CRDS.all().with_field("metadata.name", CRD_NAME)),
            queue: Queue::new("taints"),
            backoff: WriteBackoff::default(),
            reason_written: Mutex::default(),
            desired: Mutex::default(),
            guard: Mutex::default(),
            is_uncounted: AtomicBool::default(),
        }
    }

    /// Every replica watches, so that a new leader already knows for how long each agent has been down.
    pub async fn watch(&self, client: &Client, fleet: &Fleet) -> Infallible {
        let add = |node: &Text| self.queue.add(node);
        let crd_changed = |_: Option<&Shape>, _: Option<&Shape>| fleet.each_node(add);
        together!(self.agents.watch(client, fleet, add), self.shape.run(client, crd_changed))
    }

    pub async fn synced(&self) {
        tokio::join!(self.agents.synced(), self.shape.synced());
    }

    pub fn node_changed(&self, client: &Client, fleet: &Fleet, node: &Text) {
        self.agents.observe(fleet, node, client.now());
        self.queue.add(node);
    }

    pub async fn run(&self, term: &Term<'_>) -> Infallible {
        let client = if self.options.dry_run { term.client.dry_run() } else { term.client.clone() };
        let term = &Term { events: Events::new(&client), client, ..*term };
        *self.desired.lock() = DesiredTaints::default();
        let add = |node: &Text| self.queue.add(node);
        together!(
            self.queue.run(|node| self.reconcile(term, node)),
            on_each_revision(term.policies, Kind::Taints, || term.fleet.each_node(add)),
            term.fleet.on_each_install(add),
            self.report_guard(term),
            self.add_taints(term),
            self.evict_pods(term),
        )
    }

    fn watches_are_fresh(&self, Term { fleet, policies, .. }: &Term<'_>) -> bool {
        let in_force = policies.in_force(Kind::Taints);
        let imports_are_fresh = !fleet.imports.is_stale(|fact| in_force.reads(fact));
        fleet.nodes.is_fresh() && fleet.cnrs.cache.is_fresh() && self.agents.are_fresh() && imports_are_fresh
    }

    /// Notes what the policy wants for a node, and writes the part of it that adds no taint.
    async fn reconcile(&self, term: &Term<'_>, name: Text) -> Result<Option<Duration>> {
        let Some(node) = term.fleet.nodes.get(&name).filter(|_| term.fleet.has_cnrs()) else {
            self.desired.lock().forget(&name);
            self.backoff.forget(&name);
            self.reason_written.lock().remove(&name);
            return Ok(None);
        };
        let revision = term.policies.in_force(Kind::Taints).for_node(&node.facts).map(|it| it.id().to_owned());
        let evaluated = self.evaluate(term, &node).await;
        self.desired.lock().note(&name, revision, evaluated.as_ref().ok(), Instant::now());
        let mut evaluation = evaluated?;

        // A stale watch may show an agent as ready that is not.
        if !evaluation.removals().is_empty() && !self.watches_are_fresh(term) {
            let Some(live) = self.evaluate_live(term, &name).await? else { return Ok(None) };
            evaluation = live;
        }
        let ask_again = evaluation.verdict.ask_again_after.map(Duration::from_nanos);
        let pause = self.write(term, &evaluation.without_additions()).await?;
        Ok(pause.into_iter().chain(ask_again).min())
    }
}
