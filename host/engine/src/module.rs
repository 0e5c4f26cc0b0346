//! A policy's module: compiled and type-checked, or still as bytes; and the modules that come with reeve.

use std::borrow::Cow;
use std::str::FromStr;
use std::sync::OnceLock;

use parking_lot::Mutex;
use wasmtime::Store;
use wasmtime::component::{Component, ComponentNamedList, Instance, InstancePre, Lift, Lower};

use crate::facts::{self, Reader};
use crate::gpu_placement::{self, v1};
use crate::{
    Call, Decision, Description, Engine, Fact, Kind, Limits, LoadError, Pairs, Provenance, Run, Sandbox, Without,
    digest, one_line, wasi, with_decision,
};

/// A compiled and type-checked policy, without settings.
pub struct Module {
    component: InstancePre<Sandbox>,
    pub(crate) limits: Limits,
    /// `sha256:` and the hash of its bytes.
    pub digest: String,
    /// The ID of the key by which this process last verified the bytes.
    pub(crate) signer: Mutex<Option<String>>,
    pub description: Description,
    /// The module exports `gpu-placement-v2`, so it places a whole pod in one call, also a pod that asks for no GPU.
    pub is_placement_v2: bool,
    check_settings: Export,
    requirements: Option<Export>,
    decisions: Vec<(Kind, Export)>,
}

type Export = wasmtime::component::ComponentExportIndex;
/// What each function of a policy returns.
type Returned<T> = (Result<T, String>,);

impl Module {
    pub(crate) fn compile(engine: &Engine, bytes: &[u8], digest: String) -> Result<Self, LoadError> {
        match bytes {
            [0, b'a', b's', b'm', 1, 0, 0, 0, ..] => return Err(LoadError::CoreModule),
            [0, b'a', b's', b'm', ..] => {}
            _ => return Err(LoadError::NotWasm),
        }
        let cause = |error: wasmtime::Error| one_line(&format!("{error:#}"));
        let component = precompiled(engine, &digest).map_or_else(|| Component::from_binary(&engine.wasm, bytes), Ok);
        let component = component.map_err(cause).map_err(LoadError::Invalid)?;
        let export = |interface: &str, function: &str| {
            let interface = component.get_export_index(None, format!("reeve:policy/{interface}@0.1.0"))?;
            component.get_export_index(Some(&interface), function)
        };
        let is_placement_v2 = export(gpu_placement::V2, gpu_placement::Input::FUNCTION).is_some();
        let decision = |&kind: &Kind| {
            let interface = if kind == Kind::GpuPlacement && is_placement_v2 { gpu_placement::V2 } else { kind.name() };
            Some((kind, export(interface, with_decision!(kind, D => D::FUNCTION))?))
        };
        let decisions = Vec::from_iter(Kind::ALL.iter().filter_map(decision));
        let about = export("about", "describe").zip(export("about", "check-settings"));
        let Some((describe, check_settings)) = about.filter(|_| !decisions.is_empty()) else {
            let world = component.component_type();
            let exports = Vec::from_iter(world.exports(&engine.wasm).map(|(name, _)| name));
            let expected = format!("expected reeve:policy/about@0.1.0 and one of {}", Kind::list(Kind::ALL));
            return Err(LoadError::OtherWorld(format!("it exports [{}]; {expected}", one_line(&exports.join(", ")))));
        };

        let requirements = export("requirements", "check");

        let other_world = |error| LoadError::OtherWorld(cause(error));
        let component = wasi::link(&component).and_then(|linker| linker.instantiate_pre(&component));
        let component = component.map_err(other_world)?;
        let run =
            Sandbox::run(&component, Run { limits: engine.limits, facts: Reader::default() }, |store, instance| {
                let typed = (decisions.iter())
                    .try_for_each(|decision| type_check(store, instance, decision, is_placement_v2))
                    .and_then(|()| instance.get_typed_func::<(&Pairs,), Returned<()>>(&mut *store, &check_settings))
                    .and_then(|_| instance.get_typed_func::<(), (Description,)>(&mut *store, &describe));
                match typed {
                    Ok(describe) => describe.call(store, ()).map(Ok),
                    Err(mismatch) => Ok(Err(mismatch)),
                }
            });
        let (mut description,) = run.answer.map_err(LoadError::About)?.map_err(other_world)?;
        (description.name, description.version) = (one_line(&description.name), one_line(&description.version));
        let (limits, signer) = (engine.limits, Mutex::default());
        Ok(Self {
            component,
            limits,
            digest,
            signer,
            description,
            is_placement_v2,
            check_settings,
            requirements,
            decisions,
        })
    }

    /// Whether this process has verified a signature of the bytes.
    pub fn is_signed(&self) -> bool {
        self.signer.lock().is_some()
    }

    /// The kinds whose decision the module exports.
    pub fn kinds(&self) -> Vec<Kind> {
        self.decisions.iter().map(|(kind, _)| *kind).collect()
    }

    /// The names of the interfaces that the module imports.
    pub fn imports(&self) -> Vec<String> {
        let component = self.component.component().component_type();
        component.imports(self.component.engine()).map(|(name, _)| name.to_owned()).collect()
    }

    /// The facts that the module imports.
    pub fn facts(&self) -> Vec<Fact> {
        facts::imported(self.component.component())
    }

    /// Checks that the module accepts `settings`, and returns what it then reads, and does without, as a policy of `kind`.
    pub(crate) fn accept(&self, kind: Kind, settings: &Pairs) -> Result<(Vec<Fact>, Without), LoadError> {
        let known: Vec<_> = self.description.settings.iter().map(|setting| setting.name.as_str()).collect();
        if let Some((name, _)) = settings.iter().find(|(name, _)| !known.contains(&&**name)) {
            let known = if known.is_empty() { "none".into() } else { one_line(&known.join(", ")) };
            return Err(LoadError::UnknownSetting { name: one_line(name), known });
        }
        let () = self.ask_about(&self.check_settings, (settings,))?;
        let (mut facts, mut without) = (self.facts(), Without::default());
        facts.retain(|fact| fact.is_for(kind));
        if let Some(check) = &self.requirements {
            let named: Vec<String> = self.ask_about(check, (kind.name(), settings))?;
            facts.retain(|fact| named.contains(&fact.to_string()));
            without = Without::named_in(&named);
        }
        // `excluded` follows from the mix.
        facts.extend((facts.contains(&Fact::Excluded) && !facts.contains(&Fact::Mix)).then_some(Fact::Mix));
        Ok((facts, without))
    }

    pub(crate) fn decision(&self, kind: Kind) -> Result<Export, LoadError> {
        let found = self.decisions.iter().find(|(each, _)| *each == kind).map(|(_, function)| *function);
        found.ok_or_else(|| LoadError::OtherKind { wanted: kind, exported: Kind::list(&self.kinds()) })
    }

    /// Calls `check-settings` or the `check` of `requirements`. An error from either refuses the settings.
    fn ask_about<P, T>(&self, function: &Export, parameters: P) -> Result<T, LoadError>
    where
        P: ComponentNamedList + Lower,
        Returned<T>: ComponentNamedList + Lift + 'static,
    {
        let checked = self.call(function, parameters, Run { limits: self.limits, facts: Reader::default() });
        checked.answer.map_err(LoadError::About)?.map_err(|reason| LoadError::Settings(one_line(&reason)))
    }

    pub(crate) fn call<P, T>(&self, function: &Export, parameters: P, run: Run) -> Call<Result<T, String>>
    where
        P: ComponentNamedList + Lower,
        Returned<T>: ComponentNamedList + Lift + 'static,
    {
        Sandbox::run(&self.component, run, |store, instance| {
            Ok(instance.get_typed_func::<P, Returned<T>>(&mut *store, function)?.call(store, parameters)?.0)
        })
    }
}

/// None unless `digest` is that of a kind's built-in, and the engine has the default memory limit, which is part of the code.
#[allow(unsafe_code)]
fn precompiled(engine: &Engine, digest: &str) -> Option<Component> {
    let code = Kind::ALL.iter().find_map(|kind| kind.precompiled().strip_prefix(digest.as_bytes()))?;
    // SAFETY: the build script has compiled this code, with the same Wasmtime.
    unsafe { Component::deserialize(&engine.wasm, code) }.ok()
}

fn type_check(
    store: &mut Store<Sandbox>,
    instance: Instance,
    (kind, function): &(Kind, Export),
    is_placement_v2: bool,
) -> wasmtime::Result<()> {
    let typed = if *kind == Kind::GpuPlacement && !is_placement_v2 {
        instance.get_typed_func::<v1::Parameters<'static>, Returned<Vec<v1::Placement>>>(store, function).map(drop)
    } else {
        with_decision!(kind, D => {
            type Answer = <D as Decision>::Answer;
            instance.get_typed_func::<<D as Decision>::Parameters<'static>, Returned<Answer>>(store, function).map(drop)
        })
    };
    typed.map_err(|mismatch| mismatch.context(format!("its {kind} has other types")))
}

const CEL: &str = "cel";

/// A component as it was read from a file, a ConfigMap, a registry or reeve's own binary.
#[derive(Clone)]
pub struct RawModule {
    pub bytes: Cow<'static, [u8]>,
    pub provenance: Provenance,
}

impl RawModule {
    pub fn new(bytes: impl Into<Cow<'static, [u8]>>, provenance: Provenance) -> Self {
        Self { bytes: bytes.into(), provenance }
    }
}

/// A policy that comes with reeve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Builtin {
    /// The kind's default.
    Of(Kind),
    /// The policy whose settings are CEL expressions.
    Cel,
}

impl Builtin {
    /// The built-in that a Policy or a settings file of `kind` names. With no name, the kind's default.
    pub fn named(kind: Kind, name: Option<&str>) -> Result<Self, String> {
        match name {
            None => Ok(Self::Of(kind)),
            Some(CEL) => Ok(Self::Cel),
            Some(name) => Err(format!("this reeve has no built-in {name:?}; beside each kind's own it has {CEL}")),
        }
    }

    pub fn name(self) -> &'static str {
        if let Self::Of(kind) = self { kind.name() } else { CEL }
    }

    pub fn module(self) -> RawModule {
        let bytes = match self {
            Self::Of(kind) => kind.builtin(),
            Self::Cel => include_bytes!("../../../policies/cel/policy.wasm"),
        };
        RawModule::new(bytes, Provenance::Builtin(self))
    }

    pub fn digest(self) -> &'static str {
        static DIGESTS: [OnceLock<String>; Kind::ALL.len() + 1] = [const { OnceLock::new() }; _];
        let position = if let Self::Of(kind) = self { kind as usize } else { Kind::ALL.len() };
        DIGESTS[position].get_or_init(|| digest(&self.module().bytes))
    }
}

/// Reads a kind or `cel`, with or without `builtin:` before it.
impl FromStr for Builtin {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.strip_prefix("builtin:").unwrap_or(text) {
            CEL => Ok(Self::Cel),
            name => name.parse().map(Self::Of).map_err(|no_kind| format!("{no_kind}; and there is builtin:{CEL}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_default_is_precompiled_and_still_loads_under_another_memory_limit() {
        let usual = Engine::new(Limits::default()).unwrap();
        let roomy = Engine::new(Limits { memory: 128 << 20, ..Limits::default() }).unwrap();
        for &kind in Kind::ALL {
            assert!(precompiled(&usual, &digest(kind.builtin())).is_some(), "{kind}");
            assert!(precompiled(&roomy, &digest(kind.builtin())).is_none() && roomy.builtin(kind).is_ok(), "{kind}");
        }
    }
}
