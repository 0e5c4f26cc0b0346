//! The one function that decides a Policy's status. No I/O.
//!
//! ```text
//! spec ─→ Refused, Unavailable
//!   └─→ trial ─→ Failing
//!         ├─→ Held ─ promote ─┐
//!         └───────────────────┴─→ each step: Progressing, Paused or NoNodes ─→ in force everywhere
//!                                              └─→ Undone
//! ```

use std::sync::Arc;
use std::time::Duration;

use reeve_engine::{Instant, Kind, Origin, RevisionInfo, format_instant, one_line, parse_instant};

use super::follow::HostState;
use super::history::{FAILING, REPLACED, ROLLED_BACK, SUPERSEDED};
use super::rollout::ReachedStep;
use super::status::{ACCEPTED, Action, Request, SpecState, USED, accepted};
use super::{Attribution, ModuleSource, PinnedRevision, Policy, READY, Reason, Rollout, RolloutSpec, Status};
use crate::trial::TrialResult;
use crate::{Error, Result, fail, refuse};

/// What the leader has found out. The fields after `builtin` are filled in as [`next`] asks for them.
#[derive(Default)]
pub(crate) struct Observation {
    pub leader: HostState,
    /// Why nothing asks the kind's policy.
    pub missing: Option<&'static str>,
    /// The kind's default, if the status names no revision yet.
    pub builtin: Option<PinnedRevision>,
    /// The spec's revision and author, or why the spec does not load.
    pub spec: Option<Result<(PinnedRevision, Attribution)>>,
    /// Trials that have just run, each with the revision that was tried.
    pub trials: Vec<(PinnedRevision, Result<Arc<TrialResult>>)>,
    /// A trial of the rollout's revision from a moment ago. That is enough to stay at a step, but not to move on.
    pub recent_trial: Option<Arc<TrialResult>>,
    /// Whether the target of a rollback loads.
    pub target: Option<Result<()>>,
}

/// What the leader has to add to the observation.
#[derive(Debug)]
pub(crate) enum Need {
    Spec,
    Trial { candidate: Box<PinnedRevision>, in_force: Option<Box<PinnedRevision>> },
    Target(Box<PinnedRevision>),
}

/// The status that `policy` should have at `now`.
pub(crate) fn next(kind: Kind, policy: &Policy, seen: &Observation, now: Instant) -> Result<Status, Need> {
    let rollout_spec = policy.spec.rollout().ok().flatten();
    let mut transition = Transition { kind, policy, rollout_spec, seen, now, status: policy.observed(), trouble: None };
    transition.answer_request()?;
    transition.take_up_spec()?;
    transition.check_step()?;
    transition.set_ready();
    Ok(transition.status)
}

/// Whether a spec that failed to load is bad for good, or worth trying again.
pub(crate) fn reason_for(error: &Error) -> Reason {
    match error {
        Error::Load(_) | Error::Refused(_) | Error::Invalid(_) => Reason::Refused,
        _ => Reason::Unavailable,
    }
}

impl Policy {
    /// The status, brought up to the Policy's generation. A new spec ends a rollback and a rollout; a change of
    /// `suspend` alone does not.
    pub fn observed(&self) -> Status {
        let (mut status, digest) = (self.status.clone(), self.spec.digest());
        let (last, generation) = (status.observed_generation, self.generation);
        status.begin_history();
        if status.spec_digest.as_ref().map_or(last == generation, |last| *last == digest) {
            let ours = status.conditions.iter_mut().filter(|condition| [ACCEPTED, READY].contains(&&*condition.r#type));
            let marks =
                ours.map(|condition| &mut condition.observed_generation).chain([&mut status.rolled_back_generation]);
            marks.filter(|mark| **mark == Some(last)).for_each(|mark| *mark = Some(generation));
        } else {
            status.drop_rollout(SUPERSEDED);
            status.request.take_if(|request| request.generation != generation);
        }
        status.rolled_back_generation.take_if(|rolled_back| *rolled_back != generation);
        Status { observed_generation: generation, spec_digest: Some(digest), ..status }
    }
}

impl Status {
    /// The rollout to promote. An error says why nothing can be promoted.
    pub fn promotable(&self, kind: Kind, to_all: bool) -> Result<&Rollout> {
        match &self.rollout {
            None => refuse!("Policy {kind} has no rollout to promote; see `reeve policy history {kind}`"),
            Some(rollout) if !rollout.is_under_way() => refuse!("{}; apply it again to retry", rollout.message),
            Some(rollout) if rollout.phase == Reason::NoNodes && !to_all => {
                refuse!("{}, or promote with --all", rollout.message)
            }
            Some(rollout) => Ok(rollout),
        }
    }

    /// The revision that a rollback puts in force, and its number. None means that the current revision stays and only
    /// the spec is set aside, as when the spec never went in force.
    pub fn rollback_target(&self, kind: Kind, to: Option<u32>) -> Result<Option<(PinnedRevision, Option<u32>)>> {
        let revision = match (to, self.spec_state()) {
            (Some(number), _) => match self.history.iter().find(|entry| entry.number == number) {
                Some(entry) if entry.outcome != FAILING => &entry.revision,
                Some(_) => refuse!("revision {number} failed its trial; apply it again to retry"),
                None => refuse!("Policy {kind} has no revision {number}; see `reeve policy history {kind}`"),
            },
            (None, SpecState::Untried | SpecState::NotLoaded | SpecState::RollingOut) => return Ok(None),
            (None, _) if let Some(previous) = &self.previous => previous,
            (None, _) => fail!("Policy {kind} has no earlier revision to go back to"),
        };
        let is_current = self.current.as_ref().is_some_and(|current| current.is_same(revision, kind));
        Ok((!is_current).then(|| (revision.clone(), to.or(self.number_of(kind, revision)))))
    }
}

struct Transition<'a> {
    kind: Kind,
    policy: &'a Policy,
    /// None if the Policy has no `rollout`, or it is invalid.
    rollout_spec: Option<RolloutSpec>,
    seen: &'a Observation,
    now: Instant,
    status: Status,
    /// Why the trial of the rollout's step could not run.
    trouble: Option<String>,
}

impl<'a> Transition<'a> {
    /// The fresh trial of `candidate`, or why it could not run. The outer error asks the leader to run the trial.
    fn trial(&self, candidate: &PinnedRevision) -> Result<Result<&'a TrialResult>, Need> {
        let Some((_, trial)) = self.seen.trials.iter().find(|(tried, _)| tried == candidate) else {
            let in_force = self.status.current.clone().map(Box::new);
            return Err(Need::Trial { candidate: candidate.clone().into(), in_force });
        };
        let cannot_run = |error| Error::Unavailable(format!("the trial of {candidate} cannot run: {error}"));
        Ok(trial.as_deref().map_err(cannot_run))
    }

    fn answer_request(&mut self) -> Result<(), Need> {
        let Some(request) = self.status.request.clone().filter(|request| !request.answered) else { return Ok(()) };
        let outcome = match request.action {
            Action::Promote | Action::PromoteAll => self.promote_on_request(request.action == Action::PromoteAll)?,
            Action::Rollback => self.roll_back(request.to)?,
            Action::Unknown => Err(Error::Refused("the controller does not know this request; upgrade it".into())),
        };
        let untrusted = outcome.as_ref().is_err_and(Error::is_untrusted);
        let error = outcome.err().map(|error| one_line(&error.to_string()));
        self.status.request = Some(Request { answered: true, error, untrusted, ..request });
        Ok(())
    }

    /// The inner result is the answer to the request.
    fn promote_on_request(&mut self, to_all: bool) -> Result<Result<()>, Need> {
        let suspended = Error::Refused(format!("it is suspended; run `reeve policy resume {}` first", self.kind));
        let rollout = match self.status.promotable(self.kind, to_all) {
            Err(refusal) => return Ok(Err(refusal)),
            // A held fix must be able to go in place before the kind resumes.
            Ok(rollout) if self.policy.spec.is_suspended() && rollout.phase != Reason::Held => {
                return Ok(Err(suspended));
            }
            Ok(rollout) => rollout.clone(),
        };
        Ok(self.trial(&rollout.revision)?.map(|trial| self.promote(rollout, trial, to_all)))
    }

    /// Sets the spec aside, unless the rollback leads back to the spec's own revision. A revision that has never been in
    /// force everywhere is rolled out like a new revision.
    fn roll_back(&mut self, to: Option<u32>) -> Result<Result<()>, Need> {
        let target = match (self.status.rollback_target(self.kind, to), &self.seen.target) {
            (Ok(Some((revision, _))), None) => return Err(Need::Target(revision.into())),
            (Ok(Some(_)), Some(Err(error))) => return Ok(Err(error.clone())),
            (Err(refusal), _) => return Ok(Err(refusal)),
            (Ok(target), _) => target,
        };
        let unproven =
            target.as_ref().filter(|_| to.is_some_and(|number| !self.status.was_in_force(self.kind, number)));
        let trial = match unproven.map(|(revision, _)| self.trial(revision)).transpose()?.transpose() {
            Ok(trial) => trial,
            Err(error) => return Ok(Err(error)),
        };
        self.begin_with_builtin();
        self.status.drop_rollout(ROLLED_BACK);
        let wanted = target.as_ref().map(|(revision, _)| revision).or(self.status.current.as_ref());
        self.status.rolled_back_generation = None;
        let is_spec = wanted.is_some_and(|wanted| self.status.spec_is(wanted)) && self.status.spec_failure().is_none();
        self.status.rolled_back_generation = (!is_spec).then_some(self.policy.generation);
        match (target, trial) {
            (Some((revision, Some(number))), Some(trial)) => self.roll_out(number, revision, trial),
            (Some((revision, number)), _) => self.status.put_in_force(revision, number, ROLLED_BACK),
            (None, _) => {}
        }
        Ok(Ok(()))
    }

    fn begin_with_builtin(&mut self) {
        self.status.current = self.status.current.take().or_else(|| self.seen.builtin.clone());
        self.status.begin_history();
    }

    /// Begins the rollout of a new revision, and sets `Accepted`.
    fn take_up_spec(&mut self) -> Result<(), Need> {
        let (spec, last) = (&self.policy.spec, self.status.condition(ACCEPTED).map(Reason::of));
        // A tag is resolved once for each change of the spec, not at each restart.
        let is_resolved =
            matches!((&spec.source, last), (ModuleSource::Oci(_), Some(Reason::Loaded | Reason::Failing)));
        if self.status.is_rolled_back() || is_resolved {
            return Ok(());
        }
        let loaded = self.seen.spec.clone().ok_or(Need::Spec)?;
        // A first spec that does not load must not stop a built-in that runs, nor start one that the spec was to replace.
        if loaded.is_ok() || self.seen.leader.origin == Origin::BuiltIn {
            self.begin_with_builtin();
        }
        let is_gone = matches!(loaded, Err(Error::Unavailable(_))) && self.status.spec_is_current();
        let started = match spec.rollout().and(loaded) {
            Ok((revision, by)) => self.start(&revision, by)?.map(|()| revision),
            Err(error) => Err(error),
        };
        let (reason, message) = match (started, &self.status.rollout, &self.status.current) {
            (Ok(_), Some(rollout), _) if rollout.phase == Reason::Failing => (Reason::Failing, rollout.message.clone()),
            (Ok(revision), ..) => (Reason::Loaded, accepted(&revision)),
            (Err(error @ Error::Unavailable(_)), _, Some(current)) if is_gone => {
                (Reason::Unavailable, format!("{}, but now {error}", accepted(current)))
            }
            (Err(error), ..) => (reason_for(&error), error.to_string()),
        };
        // Editing the source ConfigMap does not change the generation, so `observed` has not ended the rollout.
        if reason == Reason::Refused {
            self.status.drop_rollout(SUPERSEDED);
        }
        self.status.set_condition(ACCEPTED, reason, &message, self.now);
        Ok(())
    }

    /// Tries the spec's revision, unless it is already in force or rolling out.
    fn start(&mut self, revision: &PinnedRevision, by: Attribution) -> Result<Result<()>, Need> {
        self.status.repin(self.kind, revision);
        if self.status.rollout.as_ref().is_some_and(|rollout| rollout.revision == *revision) {
            return Ok(Ok(()));
        }
        self.status.drop_rollout(SUPERSEDED);
        if self.status.current.as_ref() == Some(revision) {
            return Ok(Ok(()));
        }
        let trial = match self.policy.spec.check_size() {
            Ok(()) => self.trial(revision)?,
            Err(too_large) => Err(too_large),
        };
        Ok(trial.map(|trial| {
            let number = self.status.record(self.kind, revision.clone(), by, self.now);
            self.roll_out(number, revision.clone(), trial);
        }))
    }

    /// Refuses or holds a revision by its first trial, or else promotes it.
    fn roll_out(&mut self, number: u32, revision: PinnedRevision, trial: &TrialResult) {
        let rollout = Rollout { number, revision: revision.clone(), ..Rollout::default() };
        let bounds = self.rollout_spec.clone().unwrap_or_default();
        if let Some(why) = bounds.too_many_failures(trial, |_| true) {
            self.store(rollout, Reason::Failing, format!("{revision} {why}"));
        } else if let Some(why) = bounds.hold(trial) {
            let message = format!("{revision} waits for `reeve policy promote {}`: it {why}", self.kind);
            self.store(rollout, Reason::Held, message);
        } else {
            self.promote(rollout, trial, false);
        }
    }

    /// Moves the rollout to its next step; after the last step, or with `to_all`, to the whole fleet.
    fn promote(&mut self, mut rollout: Rollout, trial: &TrialResult, to_all: bool) {
        let spec = self.rollout_spec.as_ref();
        if let Some(step) = spec.and_then(|spec| spec.steps.get(rollout.steps.len())).filter(|_| !to_all) {
            rollout.steps.push(ReachedStep { selector: step.selector.clone(), percent: step.percent, up_to: None });
            self.stay(Rollout { since: None, ..rollout }, trial);
        } else if let Some(why) = spec.and_then(|spec| spec.fault(trial, |_| true)) {
            self.undo(rollout, "on the whole fleet", &why);
        } else {
            self.status.rollout = None;
            self.status.put_in_force(rollout.revision, Some(rollout.number), REPLACED);
        }
    }

    /// Keeps a rollout at its step, or undoes it.
    fn stay(&mut self, mut rollout: Rollout, trial: &TrialResult) {
        let (spec, kind) = (self.rollout_spec.clone().unwrap_or_default(), self.kind);
        rollout.steps.iter_mut().for_each(|step| step.fit_to(trial));
        let Some(step) = rollout.steps.last() else { return };
        let at = format!("step {} of {} ({})", rollout.steps.len(), spec.steps.len(), step.describe());
        if let Some(why) = spec.fault(trial, |node| rollout.selects(node)) {
            return self.undo(rollout, &format!("at {at}"), &why);
        }
        if !trial.nodes.iter().any(|result| step.selects(&result.node)) {
            let advice = match trial.nodes.is_empty() {
                true => format!("The controller asks {kind} about no {} at all; see its flags", trial.unit),
                false => "Label one, or change the step".into(),
            };
            let message = format!("{} waits: {at} selects no {}. {advice}", rollout.revision, trial.unit);
            return self.store(Rollout { since: None, ..rollout }, Reason::NoNodes, message);
        }
        let count = trial.nodes.iter().filter(|result| rollout.selects(&result.node)).count();
        let decides =
            format!("{} decides for {count} of {} {}s at {at}", rollout.revision, trial.nodes.len(), trial.unit);
        match self.wait_of(&rollout).map(humantime::format_duration) {
            Some(wait) => self.store(rollout, Reason::Progressing, format!("{decides}, for {wait}")),
            None => self.store(rollout, Reason::Paused, format!("{decides}, until `reeve policy promote {kind}`")),
        }
    }

    fn wait_of(&self, rollout: &Rollout) -> Option<Duration> {
        self.rollout_spec.as_ref()?.steps.get(rollout.steps.len().checked_sub(1)?)?.wait
    }

    fn undo(&mut self, rollout: Rollout, place: &str, why: &str) {
        let message = format!("The rollout of {} is undone: {place} it {why}", rollout.revision);
        self.store(Rollout { steps: Vec::new(), since: None, ..rollout }, Reason::Undone, message);
    }

    fn store(&mut self, rollout: Rollout, phase: Reason, message: String) {
        self.status.set_outcome(rollout.number, &format!("{phase:?}"));
        self.status.rollout = Some(Rollout { phase, message: one_line(&message), ..rollout });
    }

    /// Repeats the trial of a rollout that is at a step, and moves on when the step's wait is over.
    fn check_step(&mut self) -> Result<(), Need> {
        let Some(rollout) = self.status.at_a_step().cloned() else { return Ok(()) };
        // The step's wait counts only while the leader runs the new revision. Otherwise the wait starts again.
        if self.policy.spec.is_suspended()
            || self.seen.leader.canary.as_ref() != Some(&rollout.revision.id_here(self.kind))
        {
            self.status.rollout = Some(Rollout { since: None, ..rollout });
            return Ok(());
        }
        let has_new_trial = self.seen.trials.iter().any(|(tried, _)| *tried == rollout.revision);
        let recent = self.seen.recent_trial.as_deref().filter(|_| !has_new_trial);
        let trial = recent.map_or_else(|| self.trial(&rollout.revision), |recent| Ok(Ok(recent)))?;
        let Ok(trial) = trial.map_err(|error| self.trouble = Some(error.to_string())) else { return Ok(()) };
        self.stay(rollout, trial);

        // The wait begins once the leader has given the revision the step's nodes.
        let is_running = |rollout: &&mut Rollout| self.seen.leader.canary_nodes == Some(rollout.nodes());
        let progressing = self.status.rollout.as_mut().filter(|rollout| rollout.phase == Reason::Progressing);
        let Some(rollout) = progressing.filter(is_running) else { return Ok(()) };
        let since = parse_instant(rollout.since.get_or_insert_with(|| format_instant(self.now))).unwrap_or(self.now);
        let (rollout, waited) = (rollout.clone(), Duration::from_nanos((self.now - since).try_into().unwrap_or(0)));
        // Before the leader started, there may have been no controller at all.
        if self.wait_of(&rollout).is_some_and(|wait| waited.min(self.seen.leader.uptime) >= wait) {
            match self.trial(&rollout.revision)? {
                Ok(trial) => self.promote(rollout, trial, false),
                Err(error) => self.trouble = Some(error.to_string()),
            }
        }
        Ok(())
    }

    fn set_ready(&mut self) {
        let (leader, kind) = (&self.seen.leader, self.kind);
        let running = leader.revision.as_ref().zip(self.status.current.clone());
        let running = running.filter(|(running, current)| running.id == current.id_here(kind));
        // Refresh the signer here: an OCI spec or a rollback's target is not loaded again when the keys change.
        if let Some((running, mut current)) = running.clone().filter(|_| leader.origin == Origin::PolicyObject)
            && !matches!(current.source, ModuleSource::Builtin { .. })
        {
            current.info.signed_by = running.signed_by.clone();
            self.status.repin(kind, &current);
        }
        let (reason, message) = self.readiness(running.map(|(running, _)| running));
        self.status.set_condition(READY, reason, &message, self.now);
        match self.seen.missing {
            Some(missing) => self.status.set_condition(USED, Reason::NothingAsks, missing, self.now),
            None => self.status.conditions.retain(|condition| condition.r#type != USED),
        }
    }

    /// `running` is the current revision, if the leader runs it. The leader's built-in can be newer than the status.
    fn readiness(&self, running: Option<&RevisionInfo>) -> (Reason, String) {
        let (status, leader, kind) = (&self.status, &self.seen.leader, self.kind);
        let (failure, is_overridden) = (status.spec_failure(), leader.origin == Origin::PolicyDir);
        let is_suspended = self.policy.spec.is_suspended();
        if is_suspended && !is_overridden && leader.revision.is_none() {
            let mut sentences = vec![format!("No decisions are made until `reeve policy resume {kind}`")];
            sentences.extend(status.current.iter().map(|current| format!("Then {current} is in force")));
            sentences.extend(failure.map(|it| &it.message).or(status.rollout.as_ref().map(|it| &it.message)).cloned());
            return (Reason::Suspended, sentences.join(". "));
        }
        let step = status.at_a_step();
        let runs_the_step = leader.canary == step.map(|rollout| rollout.revision.id_here(kind))
            && leader.canary_nodes == step.map(Rollout::nodes);
        let mut wanted = status.current.iter().chain(step.map(|rollout| &rollout.revision));
        let unloadable = leader.unloadable.as_ref().filter(|failed| wanted.any(|pinned| *pinned == failed.revision));
        let unloadable =
            unloadable.filter(|_| !is_overridden && !is_suspended).map(|failed| match failed.is_untrusted {
                true if leader.revision.is_none() => {
                    (Reason::Refused, format!("No decisions are made: {}", failed.why))
                }
                true => (Reason::Refused, failed.why.clone()),
                false => (Reason::Unavailable, failed.why.clone()),
            });
        let loading = (Reason::Loading, "The revision is being put in force".into());
        match (failure, &status.rollout, unloadable, running) {
            (Some(failure), _, Some((Reason::Refused, why)), _) => match why.ends_with(&failure.message) {
                true => (Reason::of(failure), why),
                false => (Reason::of(failure), format!("{why}. The spec: {}", failure.message)),
            },
            (Some(failure), ..) => (Reason::of(failure), failure.message.clone()),
            _ if is_overridden => {
                (Reason::Overridden, "The controller's --policy-dir has a file for this kind, which wins".into())
            }
            (_, _, unloadable, _) if is_suspended || !runs_the_step => unloadable.unwrap_or(loading),
            _ if let Some(trouble) = &self.trouble => (Reason::Unavailable, trouble.clone()),
            // A fix rolls out even while the revision in force does not load.
            (_, Some(rollout), Some((_, why)), _) => {
                (rollout.phase, format!("{}. On the other nodes: {why}", rollout.message))
            }
            (_, None, Some(unloadable), _) => unloadable,
            (.., None) => loading,
            (_, Some(rollout), ..) => (rollout.phase, rollout.message.clone()),
            (.., Some(running)) if status.is_rolled_back() => {
                (Reason::RolledBack, format!("Rolled back to {running}, until the spec changes"))
            }
            (.., Some(running)) if let Some(missing) = self.seen.missing => {
                (Reason::Running, format!("{running} is loaded, but nothing asks it: {missing}"))
            }
            (.., Some(running)) => (Reason::Running, format!("{running} is in force")),
        }
    }
}

#[cfg(test)]
mod tests;
