//! The leader's loop for Policy objects: it finds out what [`next`] needs, and writes the status that `next` returns.

use std::sync::Arc;
use std::time::Duration;

use backon::ExponentialBackoff;
use futures::future::OptionFuture;
use reeve_engine::{InForce, Kind, Revision, Text};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::config_map::{self, COPY_OF, ModuleConfigMap};
use super::fetch::{self, Fetched};
use super::next::{Need, Observation, next, reason_for};
use super::pulled_copy;
use super::{
    Attribution, Backup, Condition, Follower, ModuleSource, PinnedRevision, Policy, READY, Reason, Rollout, Status,
    USED,
};
use crate::api::{CONFIG_MAPS, Cache, POLICIES, Phase, Write};
use crate::job::{Attempt, Cause, Job, Term, WriteBackoff};
use crate::jobs::with_job;
use crate::objects::Meta;
use crate::trial::{Trial, TrialResult};
use crate::{Error, METRICS, Never, Result, all_of, found, together};

const RESYNC: Duration = Duration::from_secs(60);
const DURING_A_STEP: Duration = Duration::from_millis(500);
const AFTER_CONFLICT: Duration = Duration::from_millis(250);
const AFTER_FAILURE: Duration = Duration::from_secs(2);
/// During a step the trial is repeated this often, or for a tenth of the time if that is less often.
const RETRIAL: Duration = Duration::from_secs(2);

pub(crate) async fn run(term: &Term<'_>, follower: &Follower) -> Never {
    let _ = follower.objects.phases().wait_for(|phase| *phase == Phase::Listed).await;
    let config_maps = &Cache::new("configmaps", CONFIG_MAPS.within(term.client.namespace()).metadata_only(true));
    let changed = |_: &[&Meta]| follower.changes.send_replace(());
    let reconciler = |&kind| {
        let (loaded, last_trial, _target, undoing, backoff, backup) = Default::default();
        let retries = fetch::retries(false);
        Reconciler { term, follower, kind, config_maps, loaded, retries, last_trial, _target, undoing, backoff, backup }
            .run()
    };
    together!(config_maps.run(&term.client, &changed), all_of(term.policies.kinds.iter().map(reconciler)))
}

/// Reconciles the Policy of one kind.
struct Reconciler<'a> {
    term: &'a Term<'a>,
    follower: &'a Follower,
    kind: Kind,
    /// The ConfigMaps of reeve's namespace: sources, and reeve's copies of them.
    config_maps: &'a Cache<Meta>,
    loaded: Option<Loaded>,
    retries: ExponentialBackoff,
    /// The last trial that ran, and until when it counts as recent.
    last_trial: Option<(Arc<TrialResult>, Instant)>,
    /// The target of a rollback stays compiled until the follower has it.
    _target: Option<Arc<Revision>>,
    /// The number of a rollout that this leader has undone, and not reported yet.
    undoing: Option<u32>,
    backoff: WriteBackoff,
    /// What this leader has last written to the Policy's backup.
    backup: Option<Backup>,
}

/// The last load of the spec.
struct Loaded {
    /// The Policy's UID and generation, and the `resourceVersion` of the ConfigMap that its spec names.
    key: (Text, i64, Option<Text>),
    /// The compiled revision is kept so that it is not fetched and compiled again when it goes live.
    outcome: Result<(PinnedRevision, Attribution, Arc<Revision>)>,
    /// Set while the source is unavailable, or awaits its signature.
    retry_at: Option<Instant>,
}

/// A passing fault must not be the answer to a `promote` or a `rollback`, so the whole pass is repeated.
fn unless_transient<T>(policy: &Policy, outcome: Result<T>) -> Result<Result<T>> {
    let is_requested = policy.status.request.as_ref().is_some_and(|request| !request.answered);
    if is_requested && outcome.as_ref().is_err_and(Error::is_transient) { outcome.map(Ok) } else { Ok(outcome) }
}

fn undone(status: &Status) -> Option<&Rollout> {
    status.rollout.as_ref().filter(|rollout| rollout.phase == Reason::Undone)
}

impl Reconciler<'_> {
    async fn run(mut self) -> Never {
        let mut changes = self.follower.changes.subscribe();
        let mut swaps = self.term.policies.subscribe(self.kind);
        self.config_maps.synced().await;
        loop {
            let pause = self.reconcile().await.unwrap_or_else(|error| match error {
                Error::Conflict { .. } | Error::Superseded { .. } => AFTER_CONFLICT,
                error => {
                    tracing::warn!(%error, "Policy {} will be looked at again", self.kind);
                    if let Error::Refused(_) = error { 5 * AFTER_FAILURE } else { AFTER_FAILURE }
                }
            });
            tokio::select! {
                _ = changes.changed() => {}
                _ = swaps.changed() => {}
                () = sleep(pause) => {}
            }
        }
    }

    /// Returns when to look again.
    async fn reconcile(&mut self) -> Result<Duration> {
        let (Term { client, events, .. }, kind) = (self.term, self.kind);
        let Some(policy) = self.follower.objects.get(kind.name()) else {
            self.loaded = None;
            return self.after_deletion().await.map(|()| RESYNC);
        };
        if policy.is_new() {
            let restored = Backup::read(client, kind).await?.status;
            if restored.current.is_some() {
                return policy.write_status(client, &restored).await.map(|()| RESYNC);
            }
        }
        // Report an undone rollout when the watch shows it, not after the write, whose reply can be lost.
        if let Some(rollout) = undone(&policy.status).filter(|rollout| self.undoing == Some(rollout.number)) {
            self.undoing = None;
            METRICS.rollouts_undone.with_label_values(&[kind.name()]).inc();
            events.warn(policy.subject(), "RolloutUndone", &rollout.message);
        }
        let (status, seen) = self.next_status(&policy).await?;
        self.back_up(&policy, Backup::of(&policy, &status)).await;
        if status != policy.status {
            let number = |status: &Status| undone(status).map(|rollout| rollout.number);
            self.undoing = number(&status).filter(|undone| Some(*undone) != number(&policy.status));
            return self.write(&policy, &status).await;
        }
        self.loaded.take_if(|_| status.is_rolled_back());
        let loaded = self.loaded.as_ref().filter(|_| seen.spec.is_some());
        let source = loaded.and_then(|loaded| Some(&loaded.outcome.as_ref().ok()?.0.source));
        let is_used = |name: &str| policy.names(name) || source.is_some_and(|source| source.is_in(name));
        config_map::delete_unused(client, kind, self.config_maps, is_used).await?;
        Ok(match loaded.and_then(|loaded| loaded.retry_at) {
            _ if seen.trials.iter().any(|(_, trial)| trial.is_err()) => AFTER_FAILURE,
            _ if status.at_a_step().is_some() => DURING_A_STEP,
            None if seen.missing.is_some() => AFTER_FAILURE,
            retry_at => retry_at.map_or(RESYNC, |at| at.saturating_duration_since(Instant::now())),
        })
    }

    fn has_backup(&self) -> bool {
        self.config_maps
            .get(&format!("{}/{}", self.term.client.namespace(), Backup::config_map(self.kind).name))
            .is_some()
    }

    /// Runs before the status is written, so that a deletion never finds the backup behind. A failure stops no rollback.
    async fn back_up(&mut self, policy: &Policy, backup: Backup) {
        let (Term { client, events, .. }, config_map) = (self.term, Backup::config_map(self.kind));
        if self.backup.as_ref() == Some(&backup) && (self.has_backup() || backup == Backup::default()) {
            return;
        }
        let written = config_map.write(client, &backup).await;
        self.backup = written.is_ok().then_some(backup);
        if let Err(error) = written {
            events.warn(
                policy.subject(),
                "BackupFailed",
                &format!("Deleting the Policy would skip its rollout: {error}"),
            );
            // An old backup would put an old revision in force.
            let path = CONFIG_MAPS.within(client.namespace()).named(&config_map.name);
            let _ = client.write(Write::Delete, &path, &json!({})).await;
        }
    }

    async fn after_deletion(&mut self) -> Result<()> {
        let (Term { client, events, .. }, kind) = (self.term, self.kind);
        let exists = self.backup.take().is_some() || self.has_backup();
        let backup = if exists { Backup::read(client, kind).await? } else { Backup::default() };
        let Some(kept) = backup.kept() else {
            return config_map::delete_unused(client, kind, self.config_maps, |name| backup.status.names(name)).await;
        };
        let policy = backup.recreate(client, kind).await?;
        let message = format!("It was deleted while {kept} was in force. It is back, to roll the built-in out");
        events.warn(policy.subject(), "PolicyDeleted", &message);
        Ok(())
    }

    async fn next_status(&mut self, policy: &Policy) -> Result<(Status, Observation)> {
        let (Term { client, policies, .. }, mut seen) = (self.term, Observation::default());
        let recent_trial = self.last_trial.as_ref().filter(|(_, until)| Instant::now() < *until);
        seen.recent_trial = recent_trial.map(|(trial, _)| trial.clone());
        seen.missing = with_job!(self.kind, J => J::missing(self.term.source));
        if policy.status.current.is_none() {
            let builtin = fetch::builtin(&policies.engine, self.kind).await?;
            seen.builtin = Some(PinnedRevision::new(&builtin, ModuleSource::default(), client.namespace()));
        }
        loop {
            seen.leader = self.follower.state(self.kind);
            match next(self.kind, policy, &seen, client.now()) {
                Ok(status) => return Ok((status, seen)),
                Err(Need::Spec) => seen.spec = Some(self.load_spec(policy).await?),
                Err(Need::Target(target)) => {
                    let loaded = self.load(&target).await.map(|revision| self._target = Some(revision));
                    seen.target = Some(unless_transient(policy, loaded)?);
                }
                Err(Need::Trial { candidate, in_force }) => {
                    // Fetching a revision that is known not to load could take minutes.
                    let unloadable = seen.leader.unloadable.as_ref().map(|failed| &failed.revision);
                    let in_force = in_force.filter(|in_force| unloadable != Some(in_force));
                    let trial = self.try_out(policy, &candidate, in_force.as_deref()).await?;
                    seen.trials.push((*candidate, unless_transient(policy, trial)?));
                }
            }
        }
    }

    async fn load(&self, pinned: &PinnedRevision) -> Result<Arc<Revision>> {
        fetch::revision(&self.term.client, &self.term.policies.engine, self.kind, pinned).await
    }

    fn config_map(&self, source: &ModuleSource) -> Option<Arc<Meta>> {
        self.config_maps.get(&format!("{}/{}", self.term.client.namespace(), source.config_map()?))
    }

    /// Loads the spec, or reuses the last load if nothing relevant has changed. The inner result is the load's outcome;
    /// the outer result fails if the spec was replaced meanwhile.
    async fn load_spec(&mut self, policy: &Policy) -> Result<Result<(PinnedRevision, Attribution)>> {
        let source_version = self.config_map(&policy.spec.source).map(|source| source.resource_version.clone());
        let key = (policy.uid.clone(), policy.generation, source_version);
        let is_current = |last: &Loaded| match &last.outcome {
            // `reeve policy apply` clears the conditions to have the same spec loaded afresh.
            _ if last.key != key || policy.status.conditions.is_empty() => false,
            // Loading again restores a copy that was deleted.
            Ok((pinned, ..)) => pinned.source.config_map().is_none() || self.config_map(&pinned.source).is_some(),
            Err(_) => last.retry_at.is_none_or(|at| Instant::now() < at),
        };
        if !self.loaded.as_ref().is_some_and(is_current) {
            let is_pulled = matches!(policy.spec.source, ModuleSource::Oci(_));
            if policy.status.conditions.is_empty()
                || self.loaded.as_ref().is_none_or(|last| last.key != key || last.outcome.is_ok())
            {
                self.retries = fetch::retries(is_pulled);
            }
            let outcome = self.fetch_and_pin(policy).await;
            // An artifact is often signed a moment after its push, and no watch shows that.
            let may_be_signed = |error: &Error| error.is_untrusted() && is_pulled;
            let retry_at = match &outcome {
                Err(replaced @ Error::Superseded { .. }) => return Err(replaced.clone()),
                Err(error) if reason_for(error) == Reason::Unavailable || may_be_signed(error) => {
                    self.retries.next().map(|pause| Instant::now() + pause)
                }
                _ => None,
            };
            self.loaded = Some(Loaded { key, outcome, retry_at });
        }
        let loaded = self.loaded.as_ref().ok_or(Error::Superseded { kind: self.kind })?;
        Ok(loaded.outcome.clone().map(|(pinned, by, _)| (pinned, by)))
    }

    async fn fetch_and_pin(&self, policy: &Policy) -> Result<(PinnedRevision, Attribution, Arc<Revision>)> {
        let (client, engine, kind) = (&self.term.client, &self.term.policies.engine, self.kind);
        let settings = policy.spec.settings()?;
        let Fetched { module, mut source, stored } =
            fetch::module(client, engine, kind, (&policy.spec.source, client.namespace())).await?;
        // Compiling can take half a minute, and cannot be interrupted. So first check that the spec is unchanged.
        let path = POLICIES.named(kind.name()).metadata_only(true);
        let reply = found(client.fetch(&path).await)?.ok_or(Error::Superseded { kind })?;
        let metadata: Meta = reply.reduce()?;
        if metadata.generation != policy.generation {
            return Err(Error::Superseded { kind });
        }
        let by = Attribution::of(&metadata, &reply.managers()?, &policy.spec.digest());
        let revision = fetch::compile(engine, kind, module.clone(), settings).await?;
        pulled_copy::write(client, kind, source.clone(), module).await;
        if let Some(copy) = stored.map(|stored| ModuleConfigMap::new(COPY_OF, kind, stored)) {
            copy.create(client).await?;
            source = copy.source();
        }
        Ok((PinnedRevision::new(&revision, source, client.namespace()), by, revision))
    }

    /// The outer result fails as soon as the Policy changes, so that a slow revision delays no new spec or request.
    async fn try_out(
        &mut self,
        policy: &Policy,
        candidate: &PinnedRevision,
        in_force: Option<&PinnedRevision>,
    ) -> Result<Result<Arc<TrialResult>>> {
        let (Term { source, policies, client, .. }, started) = (self.term, Instant::now());
        let run = async {
            let revision = OptionFuture::from(in_force.map(|pinned| self.load(pinned))).await.and_then(Result::ok);
            let (in_force, candidate) = (InForce { revision, ..InForce::default() }, self.load(candidate).await?);
            Trial { source, policies, in_force, candidate, now: client.now(), is_plan: false }.run().await.map(Arc::new)
        };
        let is_unchanged = |now: Arc<Policy>| now.generation == policy.generation && now.status == policy.status;
        let mut changes = self.follower.changes.subscribe();
        let changed = changes.wait_for(|()| !self.follower.objects.get(self.kind.name()).is_some_and(is_unchanged));
        let trial = tokio::select! {
            trial = run => trial,
            _ = changed => return Err(Error::Superseded { kind: self.kind }),
        };
        self.last_trial = trial.clone().ok().map(|trial| (trial, Instant::now() + RETRIAL.max(started.elapsed() * 9)));
        Ok(trial)
    }

    /// Writes the status, unless it keeps being rewritten from the same inputs. Returns when to look again.
    async fn write(&self, policy: &Policy, status: &Status) -> Result<Duration> {
        let (Term { client, events, .. }, last) = (self.term, policy.condition(READY));
        if last.is_none() {
            self.backoff.forget(&policy.name);
        }
        let source_version = self.config_map(&policy.spec.source).map(|source| source.resource_version.clone());
        let progress = json!([status.rollout, status.request, status.condition(USED)]);
        let decided_on = (&policy.uid, policy.generation, source_version, progress);
        let attempt = Attempt::new(&policy.resource_version, decided_on);
        if let Some(pause) = self.backoff.pause(&policy.name, attempt) {
            if pause.cause != Cause::Limited {
                let message = "Its status keeps changing; is there a second controller, with another Lease?";
                events.warn(policy.subject(), "WritesNeverSettle", message);
            }
            return Ok(pause.left);
        }
        policy.write_status(client, status).await?;
        self.backoff.wrote(client, &policy.name, attempt);

        if let Some(request) = status.request.as_ref().filter(|_| status.request != policy.status.request) {
            tracing::info!(kind = %self.kind, author = request.author, error = request.error, "{:?} was requested", request.action);
        }
        let is_news = |ready: &&Condition| {
            last.is_none_or(|last| (&last.reason, &last.message) != (&ready.reason, &ready.message))
        };
        if let Some(ready) = status.condition(READY).filter(is_news) {
            match Reason::of(ready) {
                Reason::Loading | Reason::Undone => {}
                Reason::Running | Reason::RolledBack => events.done(policy.subject(), "PolicyInForce", &ready.message),
                Reason::Progressing | Reason::Paused => {
                    events.done(policy.subject(), "RolloutProgressing", &ready.message)
                }
                _ => events.warn(policy.subject(), "PolicyNotInForce", &ready.message),
            }
        }
        Ok(RESYNC)
    }
}
