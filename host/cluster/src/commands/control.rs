//! `reeve policy promote`, `rollback`, `suspend`, `resume` and `history`. The first two change only the status, so a
//! GitOps tool sees no drift.

use std::time::Duration;

use reeve_engine::{Kind, RevisionInfo};
use serde::Serialize;
use serde_json::{Value, json};

use super::wait::{Wait, user};
use crate::api::{Client, POLICIES};
use crate::policy::history::Entry;
use crate::policy::status::{Action, Request};
use crate::policy::{Backup, Condition, Policy, READY, Reason, Status};
use crate::{Error, Result, fail, refuse};

/// What `Ready` can say after a promotion or a rollback that went well.
const CARRIED_OUT: [Reason; 5] =
    [Reason::Running, Reason::RolledBack, Reason::Progressing, Reason::Paused, Reason::Suspended];

/// Moves a rollout that is held, or at a step, to its next step; with `all`, to the whole fleet.
pub async fn promote(client: &Client, kind: Kind, all: bool, patience: Duration) -> Result<String> {
    let stored = Policy::read(client, kind).await?.unwrap_or_default();
    stored.observed().promotable(kind, all)?;
    let request = Request { action: if all { Action::PromoteAll } else { Action::Promote }, ..Request::default() };
    let wait = Wait { client, kind, written: &stored, patience };
    if let Some(error) = send(&wait, request).await? {
        refuse!("Policy {kind} is not promoted: {error}");
    }
    wait.outcome(wait.ready().await?, &CARRIED_OUT)
}

/// Promotes the spec that `wait` is about, if the leader holds it.
pub(super) async fn approve(wait: &Wait<'_>) -> Result<()> {
    let stored = wait.until(|policy| Some(policy.clone())).await?;
    let is_held = stored.observed().rollout.is_some_and(|rollout| rollout.phase == Reason::Held);
    let promote = Request { action: Action::Promote, ..Request::default() };
    if is_held && let Some(error) = send(&Wait { written: &stored, ..*wait }, promote).await? {
        refuse!("Policy {} is stored, but not promoted: {error}", wait.kind);
    }
    Ok(())
}

/// Undoes a rollout; without one, returns to the previous revision. That lasts until the spec changes.
/// `number` names a revision of the [`history`].
pub async fn rollback(client: &Client, kind: Kind, number: Option<u32>, patience: Duration) -> Result<String> {
    let Some(stored) = Policy::read(client, kind).await? else {
        fail!("Policy {kind} has no earlier revision to go back to")
    };
    stored.observed().rollback_target(kind, number)?;
    let wait = Wait { client, kind, written: &stored, patience };
    if let Some(error) = send(&wait, Request { action: Action::Rollback, to: number, ..Request::default() }).await? {
        return Err(Error::Unavailable(format!("the rollback of {kind} is undone: {error}")));
    }
    wait.outcome(wait.ready().await?, &CARRIED_OUT)
}

/// Stores the request and waits for the answer. Returns the leader's error, if the request failed.
async fn send(wait: &Wait<'_>, request: Request) -> Result<Option<String>> {
    let &Wait { client, kind, written, .. } = wait;
    let (id, path) = (format!("{:016x}", fastrand::u64(..)), POLICIES.named(kind.name()));
    let request = Request { id: id.clone(), author: user(client).await, ..request };
    let stage = |policy: &Policy| policy.status.rollout.as_ref().map(|rollout| (rollout.number, rollout.steps.len()));
    let attempt = || async {
        let stored: Policy = client.read(&path).await?.reduce()?;
        // An earlier attempt may have stored the request and lost the reply.
        if stored.status.request.as_ref().is_some_and(|request| request.id == id) {
            return Ok(());
        }
        // A promotion is meant for the step that the caller saw.
        if stored.spec.digest() != written.spec.digest()
            || request.action == Action::Promote && stage(&stored) != stage(written)
        {
            return Err(Error::Superseded { kind });
        }
        let request = Some(Request { generation: stored.generation, ..request.clone() });
        stored.write_status(client, &Status { request, ..stored.status.clone() }).await
    };
    client.retry(attempt).await?;
    let answer = |policy: &Policy| match policy.status.request.as_ref().filter(|request| request.id == id) {
        Some(Request { untrusted: true, error: Some(why), .. }) => {
            Some(Err(Error::Refused(format!("that revision of {kind} is refused: {why}"))))
        }
        Some(request) => request.answered.then(|| Ok(request.error.clone())),
        None => Some(Err(Error::Superseded { kind })),
    };
    wait.until(answer).await?
}

/// Stops the decisions of `kind` on every host. Creates the Policy if the kind has none.
pub async fn suspend(client: &Client, kind: Kind, patience: Duration) -> Result<String> {
    let written = set_suspend(client, kind, true).await?;
    let wait = Wait { client, kind, written: &written, patience };
    let is_settled = |ready: &Condition| matches!(Reason::of(ready), Reason::Suspended | Reason::Overridden);
    wait.outcome(wait.until(|policy| policy.condition(READY).cloned().filter(is_settled)).await?, &[Reason::Suspended])
}

/// Ends a suspension. The message says what the Policy does now.
pub async fn resume(client: &Client, kind: Kind, patience: Duration) -> Result<String> {
    if !Policy::read(client, kind).await?.is_some_and(|stored| stored.spec.is_suspended()) {
        return Ok(format!("Policy {kind} is not suspended"));
    }
    let written = set_suspend(client, kind, false).await?;
    Policy::release_spec(client, kind).await?;
    Ok(Wait { client, kind, written: &written, patience }.ready().await?.message)
}

async fn set_suspend(client: &Client, kind: Kind, suspend: bool) -> Result<Policy> {
    let edit = |_: &Policy, object: &mut Value| object["spec"]["suspend"] = json!(suspend);
    client.retry(|| Policy::update(client, kind, edit)).await.map(|[_, written]| written)
}

/// One revision that a Policy has had. Unknown fields are None.
#[derive(Debug, Serialize)]
pub struct HistoryEntry {
    pub number: u32,
    #[serde(flatten)]
    pub revision: RevisionInfo,
    pub time: Option<String>,
    pub author: Option<String>,
    pub reason: Option<String>,
    pub outcome: String,
}

/// The last ten revisions, oldest first. They outlast the Policy.
pub async fn history(client: &Client, kind: Kind) -> Result<Vec<HistoryEntry>> {
    let mut status = match Policy::read(client, kind).await? {
        Some(policy) => policy.status,
        None => Backup::read(client, kind).await?.status,
    };
    status.begin_history();
    let known = |text: String| Some(text).filter(|text| !text.is_empty());
    let describe = |Entry { number, time, by, outcome, revision, .. }| {
        let [time, author, reason] = [time, by.author, by.reason].map(known);
        HistoryEntry { number, revision: revision.info, time, author, reason, outcome }
    };
    Ok(status.history.into_iter().map(describe).collect())
}
