//! `reeve policy explain`: decides about one node from live reads, and says what the host would do. Writes nothing.

use parking_lot::Mutex;
use reeve_engine::taints::AgentState;
use reeve_engine::{Canary, InForce, Kind, Origin, Policies, Revision, RevisionInfo};
use serde::Serialize;

use super::plan;
use crate::api::{Client, Path};
use crate::job::ask::Explained;
use crate::job::report::NODES_REPORTED;
use crate::job::{Asker, Job, Purpose, Report};
use crate::jobs::with_job;
use crate::objects::{Pod, PodId, Reading};
use crate::state::{NodeState, Part, Source};
use crate::{Error, Result};

#[derive(Serialize)]
pub struct Explanation {
    pub kind: Kind,
    pub node: String,
    /// The revision that decides about this node, if any does.
    pub revision: Option<RevisionInfo>,
    pub origin: Origin,
    /// Most kinds make one decision. But a node can have several locks, or none, and a pod can need several GPUs.
    pub decisions: Vec<Explained>,
    pub notes: Vec<String>,
}

/// A node's name, and a pod. Kinds that place pods decide about that pod; other kinds use it to filter their decisions.
type Target<'a> = (&'a str, Option<&'a PodId>);

/// `policies` must already hold the cluster's revision of `kind`: see [`load`](crate::policy::load).
pub async fn explain(client: &Client, policies: &Policies, kind: Kind, target: Target<'_>) -> Result<Explanation> {
    with_job!(kind, J => explain_job::<J>(client, policies, target).await)
}

async fn explain_job<J: Job>(client: &Client, policies: &Policies, (node, pod): Target<'_>) -> Result<Explanation> {
    let (kind, needs_pod) = (J::KIND, J::PARTS.contains(&Part::PendingPods));
    if needs_pod && pod.is_none() {
        return Err(Error::Invalid(format!("{kind} decides about a pod; name it with --pod")));
    }
    if J::PARTS.contains(&Part::Cnr) && pod.is_some() {
        return Err(Error::Invalid(format!("{kind} decides about no pod; leave out --pod")));
    }
    let report = Report::read(client).await?;
    let source = Source::new(client, report.scope.clone(), J::PARTS);
    source.list_shared().await?;
    let mut state = client.retry(|| source.live(node, J::PARTS)).await?;
    let calls = Mutex::default();
    let mut asker = Asker::live(client, policies, kind);
    asker.purpose = Purpose::Explain(&calls);
    let (origin, decisions, notes) = (asker.in_force.origin, Vec::new(), Vec::new());
    let mut explanation = Explanation { kind, node: node.into(), revision: None, origin, decisions, notes };
    let Explanation { decisions, notes, .. } = &mut explanation;
    let Ok(revision) = asker.revision(&state) else {
        notes.push(format!("Nothing is decided, since {}.", asker.suspended()));
        return Ok(explanation);
    };
    let blanks = revision.without.names().join(", ");
    notes.extend(
        (!blanks.is_empty()).then(|| format!("The policy gets some inputs blank, since it declares {blanks}.")),
    );
    notes.extend(rollout_notes(&asker.in_force, revision));
    notes.extend(plan::notes(client, &report, asker.in_force.revision.as_ref().unwrap_or(revision)).await);
    date_agents(&mut state, &report, notes);

    let mut pending = Vec::new();
    if let Some(id) = pod.filter(|_| needs_pod) {
        let pod = read_gpu_pod(client, id).await?;
        if let Some(node) = &pod.node {
            notes.push(format!("The pod is bound to {node} already. This is what it would get now."));
        }
        state = state.with_gpu_pods(state.gpu_pods().iter().filter(|other| other.facts.uid != pod.facts.uid).cloned());
        pending.push(pod.into());
    }
    let mut subjects = J::subjects(&state, &pending, client.now());
    subjects.retain(|(about, _)| needs_pod || pod.is_none_or(|pod| about.pods.iter().any(|each| each.is(pod))));
    if subjects.is_empty() {
        notes.push(format!("{}.", if pod.is_some() { "No decision here concerns that pod" } else { J::NO_SUBJECT }));
    }
    if J::PARTS.contains(&Part::Reading) {
        notes.extend(reading_notes(state.reading.as_deref()));
    }
    for (_, subject) in subjects {
        let outcome = match subject.evaluate(&state, &asker).await {
            Err(Error::Decision { .. }) => None,
            outcome => Some(outcome?),
        };
        let host = match J::skips(&state.scope, &state.node) {
            Some(why) => vec![format!("It does not ask: {why}.")],
            None => subject.explain(&state, outcome.as_ref(), &report, client.now()),
        };
        let mut own_calls = Vec::from_iter(calls.lock().drain(..).filter(|call| call.record.kind == kind));
        own_calls.last_mut().map_or(&mut *notes, |last| &mut last.host).extend(host);
        decisions.extend(own_calls);
    }
    Ok(Explanation { revision: Some(revision.info()), ..explanation })
}

async fn read_gpu_pod(client: &Client, id: &PodId) -> Result<Pod> {
    let pod: Pod = client.fetch(&Path::pod(id)).await?.reduce()?;
    let no_memory = (pod.gpu_amount == 0).then(|| "it asks for no aliyun.com/gpu-mem or reeve.dev/gpu-percent".into());
    match pod.request().err().or(no_memory) {
        Some(flaw) => Err(Error::Refused(format!("no policy is asked about pod {pod}: {flaw}"))),
        None => Ok(pod),
    }
}

/// Sets since when each Katalyst agent has been ready or down. Only the leader's report has the real times.
fn date_agents(state: &mut NodeState, report: &Report, notes: &mut Vec<String>) {
    let reported = report.waiting.agents_down.get(&state.node.facts.name);
    for agent in &mut state.agents {
        match (&agent.name, reported.and_then(|down| down.get(&agent.name))) {
            (name, _) if agent.state == AgentState::Ready => {
                agent.since = agent.since.saturating_sub_unsigned(agent.grace);
                notes.push(format!("The leader does not report since when {name} is ready, so that is made up."));
            }
            (_, Some(since)) => agent.since = *since,
            (name, None) => notes.push(format!(
                "The leader, which reports up to {NODES_REPORTED} nodes, has not said since when {name} is down, so \
                 that counts from now."
            )),
        }
    }
}

fn reading_notes(reading: Option<&Reading>) -> Vec<String> {
    let Some(reading) = reading else {
        return vec!["The node has no recent reading. Its agent makes them with --usage.".into()];
    };
    let flaws = reading.gpus.iter().filter_map(|gpu| Some((gpu.index, gpu.flaw.as_ref()?)));
    flaws.map(|(gpu, flaw)| format!("No policy is asked about GPU {gpu}: {flaw}.")).collect()
}

fn rollout_notes(in_force: &InForce, deciding: &Revision) -> Vec<String> {
    let step = in_force.canary.as_ref().map(|Canary { revision, nodes, .. }| match revision {
        Some(new) if new.id != deciding.id => {
            format!("A rollout of {} has reached {nodes}, but not this node, which waits for a later step.", new.info())
        }
        _ => format!("This node has the revision of a rollout, which has reached {nodes}."),
    });
    let problem = in_force.problem.iter().map(|problem| format!("Another revision is not in force. {problem}"));
    step.into_iter().chain(problem).collect()
}
