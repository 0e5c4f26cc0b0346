//! The leader's I/O for a rollout: it runs the trials, and carries out requests. `progress` and `request` decide.

use std::sync::Arc;
use std::time::Duration;

use reeve_engine::{InForce, Kind, Revision};
use tokio::time::Instant;

use super::change::HostState;
use super::follow::Follower;
use super::object::Policy;
use super::progress::{Progress, RolloutStatus};
use super::request::{Action, Request};
use super::status::{PinnedRevision, Status};
use super::{attribution, fetch};
use crate::error::{Error, Result};
use crate::job::term::Term;
use crate::trial::{Trial, TrialResult};

/// During a step the trial is repeated this often, or for a tenth of the time if that is less often.
const RETRIAL: Duration = Duration::from_secs(2);

pub(crate) struct Promoter<'a> {
    term: &'a Term<'a>,
    follower: &'a Follower,
    kind: Kind,
    /// The last trial of the rollout's revision, and until when it counts.
    last_trial: Option<(Arc<TrialResult>, Instant)>,
    /// The target of a rollback stays compiled until the follower has it.
    _target: Option<Arc<Revision>>,
}

impl<'a> Promoter<'a> {
    pub fn new(term: &'a Term<'a>, follower: &'a Follower, kind: Kind) -> Self {
        Self { term, follower, kind, last_trial: None, _target: None }
    }

    /// Tries a revision that has just loaded, and begins its rollout.
    pub async fn start(&mut self, policy: &Policy, status: &mut Status, revision: PinnedRevision) -> Result<()> {
        let (client, spec) = (&self.term.client, policy.spec.rollout()?);
        let by = attribution::read(client, self.kind, &policy.spec.digest()).await?;
        let trial = self.try_out(policy, status, &revision).await?;
        let number = status.record(self.kind, revision.clone(), by, client.now());
        let progress = Progress { kind: self.kind, spec: spec.as_ref(), trial: &trial, now: client.now() };
        progress.start(status, RolloutStatus { number, revision, ..RolloutStatus::default() });
        Ok(())
    }

    /// Looks at a rollout that is at a step.
    pub async fn check(&mut self, policy: &Policy, status: &mut Status) -> Result<()> {
        let Some(rollout) = status.rollout.clone().filter(|rollout| !rollout.steps.is_empty()) else { return Ok(()) };
        match self.follower.state(self.kind, policy, status) {
            HostState::Runs(_) => {}
            HostState::Loading | HostState::CannotLoad(_) => return Ok(()),
            // Time in which the revision decides nothing proves nothing, so the wait starts again.
            HostState::Suspended | HostState::Overridden => {
                status.rollout = Some(RolloutStatus { since: None, ..rollout });
                return Ok(());
            }
        }
        let (spec, kind, client) = (policy.spec.rollout()?, self.kind, &self.term.client);
        let checked = |trial: &TrialResult| {
            let mut next = Status { rollout: None, ..status.clone() };
            Progress { kind, spec: spec.as_ref(), trial, now: client.now() }.check(&mut next, rollout.clone(), true);
            next
        };
        // A recent trial is enough to stay at a step. Moving on takes a new one.
        let stays = |next: &Status| next.rollout.as_ref().is_some_and(|it| it.steps.len() == rollout.steps.len());
        let recent = self.last_trial.as_ref().filter(|(_, until)| Instant::now() < *until);
        *status = match recent.map(|(trial, _)| checked(trial)).filter(stays) {
            Some(next) => next,
            None => checked(&*self.try_out(policy, status, &rollout.revision).await?),
        };
        Ok(())
    }

    /// Carries out a request that has no answer yet.
    pub async fn answer(&mut self, policy: &Policy, status: &mut Status) -> Result<()> {
        let Some(request) = status.request.clone().filter(|request| !request.answered) else { return Ok(()) };
        let outcome = match request.action {
            Action::Promote => self.promote(policy, status, false).await,
            Action::PromoteAll => self.promote(policy, status, true).await,
            Action::Rollback => self.roll_back(policy, status, request.to).await,
            Action::Unknown => Err(Error::Refused("the controller does not know this request; upgrade it".into())),
        };
        let untrusted = outcome.as_ref().is_err_and(Error::is_untrusted);
        let error = match outcome {
            Err(error) if error.is_transient() || matches!(error, Error::Superseded { .. }) => return Err(error),
            outcome => outcome.err().map(|error| error.to_string()),
        };
        tracing::info!(kind = %self.kind, author = request.author, error, "{:?} was requested", request.action);
        status.request = Some(Request { answered: true, error, untrusted, ..request });
        Ok(())
    }

    async fn promote(&mut self, policy: &Policy, status: &mut Status, to_all: bool) -> Result<()> {
        status.check_promotion(self.kind, to_all)?;
        if policy.spec.is_suspended() {
            return Err(Error::Refused(format!("it is suspended; run `reeve policy resume {}` first", self.kind)));
        }
        let (Some(rollout), spec) = (status.rollout.clone(), policy.spec.rollout()?) else { return Ok(()) };
        let trial = self.try_out(policy, status, &rollout.revision).await?;
        status.rollout = None;
        let progress = Progress { kind: self.kind, spec: spec.as_ref(), trial: &trial, now: self.term.client.now() };
        progress.promote(status, rollout, to_all);
        Ok(())
    }

    async fn roll_back(&mut self, policy: &Policy, status: &mut Status, to: Option<u32>) -> Result<()> {
        let target = status.rollback_target(self.kind, to)?;
        if let Some(target) = &target {
            self._target = Some(self.load(&target.revision).await?);
        }
        status.roll_back(target, policy.generation);
        Ok(())
    }

    async fn load(&self, pinned: &PinnedRevision) -> Result<Arc<Revision>> {
        fetch::revision(&self.term.client, self.term.policies.engine(), self.kind, pinned).await
    }

    /// It gives up as soon as the spec changes or a request comes, so that a slow revision delays neither.
    async fn try_out(
        &mut self,
        policy: &Policy,
        status: &Status,
        revision: &PinnedRevision,
    ) -> Result<Arc<TrialResult>> {
        let (started, candidate) = (Instant::now(), self.load(revision).await?);
        let mut in_force = InForce::default();
        if let Some(current) = status.current.as_ref().filter(|it| self.follower.failure(self.kind, it).is_none()) {
            in_force.revision = self.load(current).await.ok();
        }
        let is_unchanged = |now: Arc<Policy>| now.generation == policy.generation && now.status == policy.status;
        let mut changes = self.follower.changes.subscribe();
        let changed = async {
            drop(changes.wait_for(|()| !self.follower.objects.get(self.kind.name()).is_some_and(is_unchanged)).await)
        };
        let Term { source, policies, client, .. } = self.term;
        let trial = Trial { source, policies, in_force, candidate, now: client.now(), is_plan: false };
        let trial = tokio::select! {
            trial = trial.run() => Arc::new(trial?),
            () = changed => return Err(Error::Superseded { kind: self.kind }),
        };
        self.last_trial = Some((trial.clone(), Instant::now() + RETRIAL.max(started.elapsed() * 9)));
        Ok(trial)
    }
}
