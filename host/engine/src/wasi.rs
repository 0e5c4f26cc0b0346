//! WASI 0.2 that grants nothing.
//!
//! Most toolchains import WASI even if the program never uses it. No files, sockets or clocks are linked in: the few
//! functions that a language's runtime needs return constants, and any other function fails the policy's call.

use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, Linker, Resource, ResourceAny, ResourceType, Val};
use wasmtime::{Result, StoreContextMut, bail};

use crate::{CallError, Fact, Sandbox, charge, facts};

const OFFERED: &str = "only WASI 0.2, reeve:policy/facts@0.1.0 and reeve:policy/resources@0.1.0 are offered";

/// Stands for every WASI resource.
struct Handle;

pub(crate) fn link(component: &Component) -> Result<Linker<Sandbox>> {
    let engine = component.engine();
    let mut linker = Linker::new(engine);
    for (interface, import) in component.component_type().imports(engine) {
        let granted = interface.split_once("@0.2.").is_some_and(|(name, _)| name.starts_with("wasi:"));
        let is_wall_clock = interface.starts_with("wasi:clocks/wall-clock");
        let instance = match import.ty {
            ComponentItem::ComponentInstance(instance) => instance,
            ComponentItem::Type(_) => continue,
            _ => bail!("it imports {interface}, and {OFFERED}"),
        };
        let mut definitions = linker.instance(interface)?;
        let mut offered = Fact::ALL.iter().filter(|fact| fact.interface() == interface).peekable();
        if offered.peek().is_some() {
            offered.try_for_each(|fact| facts::define(&mut definitions, *fact))?;
            continue;
        }
        for (name, item) in instance.exports(engine) {
            match item.ty {
                ComponentItem::Type(_) => {}
                ComponentItem::Resource(_) if granted => {
                    definitions.resource(name, ResourceType::host::<Handle>(), |_, _| Ok(()))?;
                }
                ComponentItem::ComponentFunc(_) if granted => {
                    let (interface, function) = (interface.to_owned(), name.to_owned());
                    definitions.func_new(name, move |mut store, _, arguments, results| {
                        let value = answer(&mut store, &function, arguments)?;
                        let value = value.ok_or_else(|| CallError::Denied(format!("{interface} {function}")))?;
                        if let Some(result) = results.first_mut() {
                            *result = if is_wall_clock { datetime(value) } else { value };
                        }
                        Ok(())
                    })?;
                }
                _ => bail!("it imports {interface}, and {OFFERED}"),
            }
        }
    }
    Ok(linker)
}

/// The constant result of a WASI function, or None if policies may not call that function.
fn answer(store: &mut StoreContextMut<'_, Sandbox>, function: &str, arguments: &[Val]) -> Result<Option<Val>> {
    let listed = |argument: &Val| if let Val::List(items) = argument { items.len() as u64 } else { 0 };
    charge(store, 20 * arguments.iter().map(listed).sum::<u64>())?;
    for argument in arguments {
        if let Val::Resource(borrowed) = argument {
            borrowed.resource_drop(&mut *store)?;
        }
    }
    Ok(Some(match (function, arguments) {
        ("get-environment" | "get-arguments" | "get-directories", _) => Val::List(Vec::new()),
        ("initial-cwd" | "get-terminal-stdin" | "get-terminal-stdout" | "get-terminal-stderr", _) => Val::Option(None),
        ("get-stdin" | "get-stdout" | "get-stderr" | "[method]output-stream.subscribe", _) => {
            Val::Resource(ResourceAny::try_from_resource(Resource::<Handle>::new_own(0), store)?)
        }
        ("[method]output-stream.check-write", _) => Val::Result(Ok(Some(Box::new(Val::U64(4096))))),
        ("[method]output-stream.write" | "[method]output-stream.blocking-write-and-flush", [_, Val::List(bytes)]) => {
            let byte = |value: &Val| if let Val::U8(byte) = value { Some(*byte) } else { None };
            store.data_mut().print(bytes.iter().filter_map(byte));
            Val::Result(Ok(None))
        }
        ("[method]output-stream.flush" | "[method]output-stream.blocking-flush", _) => Val::Result(Ok(None)),
        // Only an output stream's pollable can exist, and that is always ready.
        ("[method]pollable.ready" | "[method]pollable.block", _) => Val::Bool(true),
        ("now" | "resolution" | "get-random-u64" | "get-insecure-random-u64", _) => Val::U64(0),
        ("insecure-seed", _) => Val::Tuple(vec![Val::U64(0), Val::U64(0)]),
        ("get-random-bytes" | "get-insecure-random-bytes", [Val::U64(count @ 0..=4096)]) => {
            Val::List(vec![Val::U8(0); *count as usize])
        }
        _ => return Ok(None),
    }))
}

/// The wall clock's functions have the same names as the monotonic clock's, but return a record, not a number.
fn datetime(seconds: Val) -> Val {
    Val::Record(vec![("seconds".into(), seconds), ("nanoseconds".into(), Val::U32(0))])
}
