//! The host's side of the functions of `facts`.

use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, LinkerInstance};
use wasmtime::{Result, StoreContextMut};

use super::{Fact, NodeFacts, Reader};
use crate::{Sandbox, charge};

pub(crate) const INTERFACE: &str = "reeve:policy/facts@0.1.0";

/// Toolchains leave out the functions that a program never calls, or else import them all.
pub(crate) fn imported(component: &Component) -> Vec<Fact> {
    let (engine, component) = (component.engine(), component.component_type());
    let import = component.imports(engine).find(|(name, _)| *name == INTERFACE).map(|(_, import)| import.ty);
    let Some(ComponentItem::ComponentInstance(interface)) = import else { return Vec::new() };
    Fact::ALL
        .iter()
        .copied()
        .filter(|fact| interface.exports(engine).any(|(name, _)| name == fact.to_string()))
        .collect()
}

pub(crate) fn define(interface: &mut LinkerInstance<'_, Sandbox>) -> Result<()> {
    interface.func_wrap(&Fact::Node.to_string(), |mut store, (node,): (String,)| {
        let reader = reader(&mut store)?;
        Ok((reader.read(Fact::Node, &node, |it| it.node.as_ref(), |it, value| it.node = Some(value))?,))
    })?;
    interface.func_wrap(&Fact::Cnr.to_string(), |mut store, (node,): (String,)| {
        let reader = reader(&mut store)?;
        Ok((reader.read(Fact::Cnr, &node, |it| it.cnr.as_ref(), |it, value| it.cnr = Some(value))?,))
    })?;
    interface.func_wrap(&Fact::Gpu.to_string(), |mut store, (node, index): (String, u32)| {
        let note = |it: &mut NodeFacts, value| drop(it.gpu.insert(index, value));
        Ok((reader(&mut store)?.read(Fact::Gpu, &node, |it| it.gpu.get(&index), note)?,))
    })?;
    interface.func_wrap(&Fact::Tenants.to_string(), |mut store, (node, index): (String, u32)| {
        let note = |it: &mut NodeFacts, value| drop(it.tenants.insert(index, value));
        Ok((reader(&mut store)?.read(Fact::Tenants, &node, |it| it.tenants.get(&index), note)?,))
    })
}

fn reader<'a>(store: &'a mut StoreContextMut<'_, Sandbox>) -> Result<&'a mut Reader> {
    charge(store, 0)?;
    Ok(&mut store.data_mut().facts)
}
