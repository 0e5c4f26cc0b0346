//! A module's bytes before they are verified and compiled, and the modules that come with reeve.

use std::borrow::Cow;
use std::str::FromStr;
use std::sync::OnceLock;

use crate::{Kind, Provenance, digest};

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
