//! The leader's loop for Policy objects: load the spec, move its rollout on, and write the status.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use reeve_engine::{Kind, Origin, Text};
use tokio::time::Instant;

use super::change::{self, HostState, reason_for};
use super::copies;
use super::follow::Follower;
use super::history::SUPERSEDED;
use super::loader::{LoadKey, Loader};
use super::object::Policy;
use super::progress::RolloutStatus;
use super::promoter::Promoter;
use super::spec::ModuleSource;
use super::status::{ACCEPTED, ConditionExt, PinnedRevision, READY, Reason, Status, accepted};
use crate::api::CONFIG_MAPS;
use crate::api::cache::{Cache, Phase};
use crate::error::{Error, Result};
use crate::job::backoff::{Attempt, Cause, WriteBackoff};
use crate::job::term::Term;
use crate::metrics::METRICS;
use crate::objects::Meta;
use crate::tasks::{all_of, together};

const RESYNC: Duration = Duration::from_secs(60);
const DURING_A_STEP: Duration = Duration::from_millis(500);
const AFTER_CONFLICT: Duration = Duration::from_millis(250);
const AFTER_FAILURE: Duration = Duration::from_secs(2);

pub(crate) async fn run(term: &Term<'_>, follower: &Follower) -> Infallible {
    let _ = follower.objects.phases().wait_for(|phase| *phase == Phase::Listed).await;
    let config_maps = &Cache::new("configmaps", CONFIG_MAPS.within(term.client.namespace()).metadata_only(true));
    let changed = |_: &[&Meta]| follower.changes.send_replace(());
    let mut reconcilers = Vec::new();
    for &kind in term.policies.kinds() {
        let loader = Loader::new(&term.client, term.policies.engine(), kind);
        let promoter = Promoter::new(term, follower, kind);
        let backoff = WriteBackoff::default();
        reconcilers.push(
            SpecReconciler {
                term,
                follower,
                kind,
                config_maps,
                loader,
                promoter,
                unstored: None,
                undoing: None,
                backoff,
            }
            .run(),
        );
    }
    together!(config_maps.run(&term.client, &changed), all_of(reconcilers))
}

/// Looks after the Policy of one kind.
struct SpecReconciler<'a> {
    term: &'a Term<'a>,
    follower: &'a Follower,
    kind: Kind,
    /// Those of reeve's namespace: sources, and reeve's copies of them.
    config_maps: &'a Cache<Meta>,
    loader: Loader,
    promoter: Promoter<'a>,
    /// Under the CRD of 0.1.0, which cannot store it: the failed trial of the spec with this UID and generation.
    unstored: Option<((Text, i64), RolloutStatus)>,
    /// The number of a rollout that this leader has undone, and not reported yet.
    undoing: Option<u32>,
    backoff: WriteBackoff,
}

fn undone(status: &Status) -> Option<&RolloutStatus> {
    status.rollout.as_ref().filter(|rollout| rollout.phase == Reason::Undone)
}

impl SpecReconciler<'_> {
    async fn run(mut self) -> Infallible {
        let mut changes = self.follower.changes.subscribe();
        let mut swaps = self.term.policies.subscribe(self.kind);
        self.config_maps.synced().await;
        loop {
            let again = match self.reconcile().await {
                Ok(Some(pause)) => Instant::now() + pause,
                Ok(None) => self.loader.retry_at().unwrap_or_else(|| Instant::now() + RESYNC),
                Err(Error::Conflict { .. } | Error::Superseded { .. }) => Instant::now() + AFTER_CONFLICT,
                Err(error) => {
                    tracing::warn!(%error, "Policy {} will be looked at again", self.kind);
                    Instant::now() + AFTER_FAILURE
                }
            };
            tokio::select! {
                _ = changes.changed() => {}
                _ = swaps.changed() => {}
                () = tokio::time::sleep_until(again) => {}
            }
        }
    }

    /// Returns when to look again, if that is soon.
    async fn reconcile(&mut self) -> Result<Option<Duration>> {
        let client = &self.term.client;
        let Some(policy) = self.follower.objects.get(self.kind.name()) else {
            self.loader.forget();
            copies::delete_unused(client, self.kind, self.config_maps, None).await?;
            return Ok(None);
        };
        self.report_undoing(&policy);
        let spec = (policy.uid.clone(), policy.generation);
        let mut status = change::observe(&policy);
        if !policy.spec.crd_has_rollouts() && !status.conditions.is_empty() && !status.is_rolled_back() {
            status.rollout = self.unstored.clone().filter(|(of, _)| *of == spec).map(|(_, rollout)| rollout);
        }
        self.promoter.answer(&policy, &mut status).await?;
        self.load(&policy, &mut status).await?;
        self.promoter.check(&policy, &mut status).await?;
        let leader = self.follower.state(self.kind, &policy, &status);
        if matches!(leader, HostState::Runs(_)) {
            self.note_signer(&mut status);
        }
        let (reason, message) = change::set_ready(&mut status, self.kind, leader, client.now());

        self.unstored = status.rollout.clone().map(|rollout| (spec, rollout));
        let stored = if policy.spec.crd_has_rollouts() { status.clone() } else { status.clone().without_rollouts() };
        if stored == policy.status {
            copies::delete_unused(client, self.kind, self.config_maps, Some((&policy.spec, &status))).await?;
            return Ok(status.rollout.filter(|rollout| !rollout.steps.is_empty()).map(|_| DURING_A_STEP));
        }
        let number = |status: &Status| undone(status).map(|rollout| rollout.number);
        self.undoing = number(&stored).filter(|it| Some(*it) != number(&policy.status));
        let pause = self.write(&policy, &stored).await?;
        if pause.is_none() {
            self.report(&policy, reason, &message);
        }
        Ok(pause)
    }

    /// Loads the spec, begins the rollout of a new revision, and sets `Accepted`.
    async fn load(&mut self, policy: &Policy, status: &mut Status) -> Result<()> {
        let Some(key) = self.load_key(policy, status) else { return Ok(()) };
        let loaded = self.loader.load(policy, key).await?.cloned();
        // Until the first spec has loaded no revision is in force. But an unsigned one must not stop a built-in that runs.
        let keeps_builtin = loaded.as_ref().is_err_and(|error| error.is_untrusted())
            && self.term.policies.in_force(self.kind).origin == Origin::BuiltIn;
        let loaded = loaded.map_err(|error| (reason_for(error), error.to_string()));
        if (loaded.is_ok() || keeps_builtin) && status.current.is_none() {
            status.current = Some(self.loader.builtin().await?);
            status.begin_history();
        }
        let loaded = policy.spec.rollout().map_err(|error| (Reason::Refused, error.to_string())).and(loaded);
        match &loaded {
            Ok(pinned) if change::accept(status, self.kind, pinned) => {
                self.promoter.start(policy, status, pinned.clone()).await?;
            }
            // A ConfigMap that is changed in place leaves the generation as it is.
            Err((Reason::Refused, _)) => status.drop_rollout(SUPERSEDED),
            _ => {}
        }
        let (reason, message) = match (loaded, &status.rollout) {
            (Err(failure), _) => failure,
            (Ok(_), Some(rollout)) if rollout.phase == Reason::Failing => (Reason::Failing, rollout.message.clone()),
            (Ok(pinned), _) => (Reason::Loaded, accepted(&pinned)),
        };
        status.set_condition(ACCEPTED, reason, &message, self.term.client.now());
        Ok(())
    }

    /// An artifact is not loaded again when the keys change, nor is the target of a rollback.
    fn note_signer(&self, status: &mut Status) {
        let running = self.term.policies.in_force(self.kind).revision;
        if let Some((current, running)) = status.current.clone().zip(running) {
            let signed_by = PinnedRevision::new(&running, current.source.clone(), &current.namespace).info.signed_by;
            if signed_by != current.info.signed_by {
                let info = reeve_engine::RevisionInfo { signed_by, ..current.info.clone() };
                status.repin(self.kind, &PinnedRevision { info, ..current });
            }
        }
    }

    /// None after a rollback, or if the spec names a tag that is resolved already.
    fn load_key(&mut self, policy: &Policy, status: &Status) -> Option<LoadKey> {
        if status.is_rolled_back() {
            self.loader.forget();
            return None;
        }
        // A tag is resolved once for each change of the spec, not at each restart.
        let has_loaded = status.condition(ACCEPTED).is_some_and(|it| it.is_true() || it.has_reason(Reason::Failing));
        if matches!(policy.spec.source, ModuleSource::Oci(_)) && has_loaded {
            self.loader.forget_failure();
            return None;
        }
        // `reeve policy apply` clears the conditions to have the same spec loaded afresh.
        if status.conditions.is_empty() {
            self.loader.forget();
        }
        let newest = status.rollout.as_ref().map(|rollout| &rollout.revision).or(status.current.as_ref());
        Some(LoadKey {
            uid: policy.uid.clone(),
            generation: policy.generation,
            source_version: self.source_version(policy),
            copy_exists: newest.is_some_and(|pinned| self.config_map(&pinned.source).is_some()),
        })
    }

    /// Returns a pause instead if the status has been written again and again with nothing new behind it.
    async fn write(&self, policy: &Policy, status: &Status) -> Result<Option<Duration>> {
        if policy.condition(READY).is_none() {
            self.backoff.forget(&policy.name);
        }
        let progress = serde_json::json!([status.rollout, status.request]);
        let attempt = Attempt::new(
            &policy.resource_version,
            (&policy.uid, policy.generation, self.source_version(policy), progress),
        );
        if let Some(pause) = self.backoff.pause(&policy.name, attempt) {
            if pause.cause != Cause::Limited {
                let message = "Its status keeps changing; is there a second controller, with another Lease?";
                self.term.events.warn(policy.subject(), "WritesNeverSettle", message);
            }
            return Ok(Some(pause.left));
        }
        policy.write_status(&self.term.client, status).await?;
        self.backoff.wrote(&self.term.client, &policy.name, attempt);
        Ok(None)
    }

    /// Once the watch shows it, and not after the write, whose reply can be lost.
    fn report_undoing(&mut self, policy: &Policy) {
        if let Some(rollout) = undone(&policy.status)
            && self.undoing.take_if(|number| *number == rollout.number).is_some()
        {
            METRICS.rollouts_undone.with_label_values(&[self.kind.name()]).inc();
            self.term.events.warn(policy.subject(), "RolloutUndone", &rollout.message);
        }
    }

    /// `before` is the Policy as it was before its `Ready` got this reason and message.
    fn report(&self, before: &Policy, reason: Reason, message: &str) {
        let events = &self.term.events;
        if before.condition(READY).is_some_and(|last| last.has_reason(reason) && last.message == message) {
            return;
        }
        match reason {
            Reason::Loading | Reason::Undone => {}
            Reason::Running | Reason::RolledBack => events.done(before.subject(), "PolicyInForce", message),
            Reason::Progressing | Reason::Paused => events.done(before.subject(), "RolloutProgressing", message),
            _ => events.warn(before.subject(), "PolicyNotInForce", message),
        }
    }

    fn source_version(&self, policy: &Policy) -> Option<Text> {
        self.config_map(&policy.spec.source).map(|source| source.resource_version.clone())
    }

    fn config_map(&self, source: &ModuleSource) -> Option<Arc<Meta>> {
        self.config_maps.get(&format!("{}/{}", self.term.client.namespace(), source.config_map()?))
    }
}
