//! Asking the policy in force.

use std::convert::Infallible;
use std::sync::Arc;

use reeve_engine::facts::NodeFacts;
use reeve_engine::{Decision, InForce, Kind, Node, Policies, Revision};

use crate::api::Client;
use crate::error::{Error, Result};
use crate::state::imports::live_facts;
use crate::tasks::all_of;

/// The revision that decides about `node`.
pub(crate) fn revision(policies: &Policies, kind: Kind, node: &Node) -> Result<Arc<Revision>> {
    let in_force = policies.in_force(kind);
    in_force.for_node(node).cloned().ok_or_else(|| suspended(kind, &in_force))
}

/// Why `in_force` lacks a revision.
pub(crate) fn suspended(kind: Kind, in_force: &InForce) -> Error {
    let problem = in_force.problem.clone().unwrap_or_else(|| "this process does not load that kind".into());
    Error::Suspended { kind, problem }
}

/// Asks the revision of `node`, which gets the facts that it imports by live reads.
pub(crate) async fn decide<D: Decision>(
    client: &Client,
    policies: &Policies,
    node: &Node,
    input: D,
) -> Result<D::Answer> {
    let revision = revision(policies, D::KIND, node)?;
    let facts = live_facts(client, &revision, &node.name).await?;
    ask(client, policies, &revision, input, [facts]).await
}

pub(crate) async fn ask<D: Decision>(
    client: &Client,
    policies: &Policies,
    revision: &Arc<Revision>,
    input: D,
    facts: impl IntoIterator<Item = NodeFacts>,
) -> Result<D::Answer> {
    let (now, recorder, asked) = (client.now(), policies.clone(), revision.clone());
    let record = move |input: &D, call: &reeve_engine::Call<D::Answer>| {
        recorder.record(&asked, now, input, call);
        crate::metrics::observe_decision(D::KIND, call.answer.as_ref().err(), call.took);
    };
    let answer = policies.ask(revision, now, input, facts.into_iter().collect(), record).await;
    answer.map_err(|cause| Error::Decision { kind: D::KIND, revision: revision.info().to_string(), cause })
}

/// Calls `decide_again` now, and whenever a node gets another revision of `kind`.
pub(crate) async fn on_each_revision(policies: &Policies, kind: Kind, decide_again: impl Fn()) -> Infallible {
    let mut in_force = policies.subscribe(kind);
    loop {
        let seen = in_force.borrow_and_update().clone();
        decide_again();
        let _ = in_force.wait_for(|next| !next.decides_like(&seen)).await;
    }
}

/// Logs each swap and each refusal.
pub(crate) async fn log_swaps(policies: &Policies) -> Infallible {
    let log_kind = async |kind: Kind| -> Infallible {
        let mut changes = policies.subscribe(kind);
        loop {
            let in_force = changes.borrow_and_update().clone();
            let origin = in_force.origin.name();
            if let Some((canary, revision)) = in_force.canary.as_ref().and_then(|it| Some((it, it.revision.as_ref()?)))
            {
                tracing::info!(%kind, "{} decides for {}", revision.info(), canary.nodes);
            }
            match (in_force.revision.map(|revision| revision.info()), in_force.problem) {
                (Some(revision), None) => tracing::info!(%kind, origin, "{revision} is in force"),
                (Some(revision), Some(problem)) => tracing::error!(%kind, "refused: {problem}; {revision} goes on"),
                (None, Some(problem)) => tracing::warn!(%kind, "no decisions are made: {problem}"),
                (None, None) => {}
            }
            let _ = changes.changed().await;
        }
    };
    all_of(policies.kinds().iter().map(|kind| log_kind(*kind))).await
}
