//! How a job asks a policy.

use std::sync::Arc;

use parking_lot::Mutex;
use reeve_engine::{Call, Decision, Fact, InForce, Instant, Kind, NodeFacts, Policies, Record, Revision, fingerprint};
use serde::Serialize;
use serde_json::json;
use tokio::sync::OnceCell;

use crate::api::Client;
use crate::metrics::observe_decision;
use crate::objects::Mix;
use crate::state::answers::{Answers, Key, MAX_ANSWER, Question};
use crate::state::{NodeState, Source, imports};
use crate::{Error, Result};

/// What becomes of the answers.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// The host acts on the answers, so the calls are counted and logged.
    Act,
    /// The answers are only compared, and are neither counted nor logged. The policies are told this time.
    Trial(Instant),
    /// Each call is added to this list.
    Explain(&'a Mutex<Vec<Explained>>),
}

/// A call as the decision log would have it.
#[derive(Serialize)]
pub struct Explained {
    #[serde(flatten)]
    pub record: Record,
    pub printed: String,
    /// What the host does with the answer, or why it waits.
    pub host: Vec<String>,
}

/// Asks the revisions of one kind. It keeps a snapshot of them, so a swap cannot affect an outcome midway.
#[derive(Clone)]
pub(crate) struct Asker<'a> {
    pub in_force: InForce,
    pub purpose: Purpose<'a>,
    /// The watches from which imported facts come. With None, they are read live.
    pub watches: Option<&'a Source>,
    /// Set at the first call that needs it, so that all nodes are judged by the same mix.
    mix: Arc<OnceCell<Arc<Mix>>>,
    kind: Kind,
    client: &'a Client,
    policies: &'a Policies,
}

impl<'a> Asker<'a> {
    /// Asks the revisions in force, to act on their answers. Imported facts are read live.
    pub fn live(client: &'a Client, policies: &'a Policies, kind: Kind) -> Self {
        let (in_force, mix) = (policies.in_force(kind), Arc::default());
        Self { in_force, purpose: Purpose::Act, watches: None, mix, kind, client, policies }
    }

    pub fn watching(source: &'a Source, policies: &'a Policies, kind: Kind) -> Self {
        Self { watches: Some(source), ..Self::live(&source.client, policies, kind) }
    }

    /// Uses `mix`, unless that is None.
    pub fn with_mix(self, mix: Option<Arc<Mix>>) -> Self {
        Self { mix: mix.map_or(self.mix.clone(), |mix| OnceCell::from(mix).into()), ..self }
    }

    /// Asks the revisions in force of another kind, for the same purpose.
    pub fn of(&self, kind: Kind) -> Self {
        let mut in_force = self.policies.in_force(kind);
        // A trial must show differences even while that other kind is suspended.
        if in_force.revision.is_none() && matches!(self.purpose, Purpose::Trial(_)) {
            in_force.revision = self.policies.engine.builtin(kind).ok();
        }
        Self { in_force, kind, mix: self.mix.clone(), ..*self }
    }

    /// An asker that uses `revision` for every node, whatever is in force.
    pub fn with(&self, revision: Option<Arc<Revision>>) -> Self {
        Self { in_force: InForce { revision, ..InForce::default() }, mix: self.mix.clone(), ..*self }
    }

    pub fn now(&self) -> Instant {
        if let Purpose::Trial(now) = self.purpose { now } else { self.client.now() }
    }

    /// The revision that decides about the node of `state`.
    pub fn revision(&self, state: &NodeState) -> Result<&Arc<Revision>> {
        self.in_force.for_node(&state.node.facts).ok_or_else(|| self.suspended())
    }

    /// Why there is no revision to ask.
    pub fn suspended(&self) -> Error {
        let problem = self.in_force.problem.clone().unwrap_or_else(|| "this process does not load that kind".into());
        Error::Suspended { kind: self.kind, problem }
    }

    /// The mix by which all of this asker's calls are judged.
    pub async fn mix(&self) -> Result<&Arc<Mix>> {
        let watched = || self.watches.and_then(|source| source.imports.mix());
        let read = || async { if let Some(mix) = watched() { Ok(mix) } else { imports::read_mix(self.client).await } };
        self.mix.get_or_try_init(read).await
    }

    /// Where the answers are kept to a question about `subject`, and that question. None if each needs a new call.
    pub fn remembered(&self, subject: impl Serialize) -> Option<(&'a Answers, Question)> {
        let Self { in_force, kind, purpose, watches, .. } = self;
        let is_timeless = in_force.revisions().all(|revision| revision.without.now);
        let source = watches.filter(|_| is_timeless)?;
        let revisions = Vec::from_iter(in_force.revisions().map(|revision| &revision.id));
        let canary_nodes = in_force.canary.as_ref().map(|canary| &canary.nodes);
        // A trial's answers are kept apart, so that the decision log has each answer that the host acts on.
        let is_trial = matches!(purpose, Purpose::Trial(_));
        Some((&source.answers, fingerprint(&(kind, revisions, canary_nodes, is_trial, subject))))
    }

    /// One call about the nodes of `states`, which must all have the same revision; or the answer of an equal call.
    pub async fn ask<D: Decision>(&self, input: D, states: &[&NodeState]) -> Result<D::Answer> {
        let (revision, mut facts) = (self.revision(states[0])?, Vec::new());
        for state in states.iter().filter(|_| !revision.reads.is_empty()) {
            facts.push(self.facts(revision, state).await?);
        }
        // The filter remembers a placement for each node, whichever call it came from. The decision log is to have each
        // decision, and only a call shows that a revision no longer fails.
        let needs_a_call =
            D::KIND == Kind::GpuPlacement || self.policies.log.is_some() || self.policies.is_failing(revision);
        let Some((answers, question)) = (!needs_a_call).then(|| self.remembered(())).flatten() else {
            return self.call(revision, input, facts).await;
        };
        let given = fingerprint(&(input.seen(revision.without), &facts));
        let key = Key::new(given, given);
        if let Some(known) = answers.recall(question, [key].into_iter()).remove(0) {
            // A trial over a whole fleet must not keep the thread from its I/O.
            tokio::task::consume_budget().await;
            return Ok(known);
        }
        let answer = self.call(revision, input, facts).await?;
        if serde_json::to_vec(&answer).is_ok_and(|json| json.len() <= MAX_ANSWER) {
            answers.keep(question, [(key, answer.clone())]);
        }
        Ok(answer)
    }

    async fn call<D: Decision>(&self, revision: &Arc<Revision>, input: D, facts: Vec<NodeFacts>) -> Result<D::Answer> {
        let (now, facts) = (self.now(), facts.into_iter().collect());
        let answer = match self.purpose {
            Purpose::Act => {
                let (policies, asked) = (self.policies.clone(), revision.clone());
                let record = move |input: &D, call: &Call<D::Answer>| {
                    // The host chose to batch, so a failed batch is not recorded. The retries for single nodes are.
                    if call.answer.is_ok() || input.nodes().nth(1).is_none() {
                        policies.record(&asked, now, input, call);
                        observe_decision(D::KIND, call.answer.as_ref().err(), call.took);
                    }
                };
                self.policies.ask(revision, now, input, facts, record).await
            }
            Purpose::Trial(_) => self.policies.ask(revision, now, input, facts, |_, _| ()).await,
            Purpose::Explain(calls) => {
                let call = revision.decide(now, &input, &facts);
                let record = serde_json::from_value(json!(Record::new(revision, now, &input, &call)));
                let record = record.map_err(|error| Error::Failed(error.to_string()))?;
                calls.lock().push(Explained { record, printed: call.printed, host: Vec::new() });
                call.answer
            }
        };
        answer.map_err(|cause| Error::Decision { kind: D::KIND, revision: revision.info().to_string(), cause })
    }

    async fn facts(&self, revision: &Revision, state: &NodeState) -> Result<NodeFacts> {
        let name = state.name();
        let mut facts = self.watches.map_or_else(|| NodeFacts::new(name), |source| source.imports.watched(name));
        if self.watches.is_some_and(|source| source.cnrs.cache.get(name).is_none()) {
            facts.cnr.get_or_insert_default();
        }
        imports::read_missing(self.client, revision, &mut facts).await?;
        state.add_gpu_facts(&mut facts, revision);
        if revision.reads.contains(&Fact::Free) {
            let other_pods = match state.other_pods {
                Some(known) => known,
                None => imports::other_pods(self.client, self.watches.map(|source| &source.imports), name).await?,
            };
            facts.free = Some(state.free(other_pods).into());
        }
        if revision.reads.contains(&Fact::Mix) {
            let mix = self.mix().await?;
            (facts.mix, facts.excluded) = (Some(mix.shapes()), Some(mix.excluded(&state.node.facts.labels)));
        }
        Ok(facts)
    }
}
