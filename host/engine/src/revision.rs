//! A revision: a module with its settings, ready to be called.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_with::{As, serde_conv};
use wasmtime::component::{ComponentExportIndex, ComponentNamedList, Lift, Lower};

use crate::facts::{Reader, Snapshot};
use crate::{
    CallError, Context, Decision, Description, Fact, Instant, Kind, Limits, LoadError, Module, NodeFacts, Pairs, Run,
    Settings, Without, one_line, pairs, short_digest,
};

/// The most work of a call that runs on the thread which also serves the I/O: about a tenth of a millisecond.
const QUICK_FUEL: u64 = 400_000;
/// Fuel does not count the work of making an instance, which is large for some languages.
const QUICK_TIME: Duration = Duration::from_millis(1);

/// A module as the policy of one kind, with settings that the module has accepted.
pub struct Revision {
    pub module: Arc<Module>,
    pub kind: Kind,
    pub settings: Settings,
    /// The facts that each call must be given.
    pub reads: Arc<[Fact]>,
    pub without: Without,
    /// Twelve hex digits, the same wherever the same bytes run with the same settings.
    pub id: String,
    function: ComponentExportIndex,
    lowered_settings: Pairs,
    /// How many nodes the host may ask about in one call. The host lowers this when a call passes a limit.
    pub largest_batch: AtomicUsize,
    /// The last call about a single node took less than handing it to another thread does.
    is_quick: AtomicBool,
}

/// A revision as a Policy's status and the commands describe it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, derive_more::Display)]
#[serde(default, rename_all = "camelCase")]
#[display("{name} {version} (revision {id})")]
pub struct RevisionInfo {
    /// Empty, and `null` in JSON, where no revision is in force.
    #[serde(rename = "revision", with = "As::<NoneAsEmpty>")]
    pub id: String,
    pub name: String,
    pub version: String,
    pub settings: Settings,
    /// The ID of the key that verified the module. For display only: each host checks the signature itself.
    pub signed_by: Option<String>,
}

serde_conv!(NoneAsEmpty, String, |id: &String| Some(id.clone()).filter(|id| !id.is_empty()), |id: Option<String>| {
    Ok::<_, String>(id.unwrap_or_default())
});

/// A finished call.
pub struct Call<T> {
    /// An answer from [`Revision::decide`] has passed [`Decision::check`].
    pub answer: Result<T, CallError>,
    pub fuel: u64,
    pub took: Duration,
    /// The start of what the policy wrote to stdout and stderr.
    pub printed: String,
    /// The facts that the policy read.
    pub facts: Vec<NodeFacts>,
}

impl Revision {
    pub fn new(module: Arc<Module>, kind: Kind, settings: Settings) -> Result<Self, LoadError> {
        let function = module.decision(kind)?;
        let lowered_settings = pairs(settings.clone());
        let (reads, without) = module.accept(kind, &lowered_settings)?;
        let (id, reads) = (Self::id_of(&module.digest, &settings), reads.into());
        let (largest_batch, is_quick) = (usize::MAX.into(), false.into());
        Ok(Self { module, kind, function, settings, lowered_settings, reads, without, id, largest_batch, is_quick })
    }

    /// Computes a revision's [`id`](Self::id) without compiling its module.
    pub fn id_of(module_digest: &str, settings: &Settings) -> String {
        short_digest(serde_json::json!([module_digest, settings]).to_string().as_bytes(), 12)
    }

    pub fn info(&self) -> RevisionInfo {
        let Description { name, version, .. } = self.module.description.clone();
        let signed_by = self.module.signer.lock().clone();
        RevisionInfo { id: self.id.clone(), name, version, settings: self.settings.clone(), signed_by }
    }

    pub(crate) fn call<P: ComponentNamedList + Lower, T: Lift + 'static>(
        &self,
        parameters: P,
        run: Run,
    ) -> Call<Result<T, String>> {
        self.module.call(&self.function, parameters, run)
    }

    /// Decides in a new instance, on this thread. Async code goes through [`Policies`](crate::Policies).
    pub fn decide<D: Decision>(&self, now: Instant, input: &D, facts: &Snapshot) -> Call<D::Answer> {
        self.decide_within(self.module.limits, now, input, facts)
    }

    /// Like [`decide`](Self::decide), but None if the call would hold up this thread for long. The answer is the same.
    pub(crate) fn decide_quickly<D: Decision>(
        &self,
        now: Instant,
        input: &D,
        facts: &Snapshot,
    ) -> Option<Call<D::Answer>> {
        if !self.is_quick.load(Relaxed) || input.nodes().nth(1).is_some() {
            return None;
        }
        let limits =
            Limits { fuel: QUICK_FUEL.min(self.module.limits.fuel), timeout: Duration::ZERO, ..self.module.limits };
        // A call that ends with no fuel left may have needed more.
        let call = catch_unwind(AssertUnwindSafe(|| self.decide_within(limits, now, input, facts)));
        call.ok().filter(|call| call.answer.is_ok() && call.fuel < limits.fuel)
    }

    fn decide_within<D: Decision>(&self, limits: Limits, now: Instant, input: &D, facts: &Snapshot) -> Call<D::Answer> {
        let started = std::time::Instant::now();
        let now = if self.without.now { 0 } else { now };
        let context = Context { now, settings: self.lowered_settings.clone(), extra: Pairs::default() };
        let facts = Reader::new(facts.clone(), self.reads.clone());
        let run = input.seen(self.without).call(self, &context, Run { limits, facts });
        let answer = run.answer.and_then(|answer| {
            let answer = answer.map_err(|reason| CallError::Declined(one_line(&reason)))?;
            input.check(&answer).map_err(|rule| CallError::Nonsense(one_line(&rule)))?;
            Ok(answer)
        });
        let took = started.elapsed();
        if input.nodes().nth(1).is_none() {
            self.is_quick.store(answer.is_ok() && run.fuel < QUICK_FUEL / 2 && took < QUICK_TIME, Relaxed);
        }
        Call { answer, fuel: run.fuel, took, printed: run.printed, facts: run.facts }
    }
}
