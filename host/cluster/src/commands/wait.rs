//! Waits for the leader to report on a Policy that a command has written.

use std::time::Duration;

use k8s_openapi::api::authentication::v1::SelfSubjectReview;
use reeve_engine::Kind;
use tokio::time::{Instant, sleep};

use crate::api::{Client, SELF_REVIEWS, Write};
use crate::objects::MANAGER;
use crate::policy::{Condition, Policy, READY, Reason};
use crate::{Error, Result, fail};

const POLL: Duration = Duration::from_millis(50);
const POLL_DURING_A_STEP: Duration = Duration::from_millis(500);
/// How long the Policy may stay `Unavailable` before the command gives up.
const PASSING_FAULT: Duration = Duration::from_secs(3);

pub(super) struct Wait<'a> {
    pub client: &'a Client,
    pub kind: Kind,
    pub written: &'a Policy,
    /// The timeout of each single wait for the leader, not of the whole command.
    pub patience: Duration,
}

impl Wait<'_> {
    /// Polls the Policy until `find` returns a value. Fails if another writer replaces the spec.
    pub async fn until<T>(&self, mut find: impl FnMut(&Policy) -> Option<T>) -> Result<T> {
        let (Self { kind, patience, written, .. }, started) = (self, Instant::now());
        while started.elapsed() < *patience {
            let policy = Policy::read(self.client, *kind).await?;
            let policy = policy.filter(|live| live.uid == written.uid && live.spec.digest() == written.spec.digest());
            let policy = policy.ok_or(Error::Superseded { kind: *kind })?;
            if let Some(found) = find(&policy) {
                return Ok(found);
            }
            let is_at_a_step = policy.condition(READY).map(Reason::of) == Some(Reason::Progressing);
            sleep(if is_at_a_step { POLL_DURING_A_STEP } else { POLL }).await;
        }
        fail!("Policy {kind} is stored, but no controller took it up within {patience:?}; see `reeve status`")
    }

    /// Returns the `Ready` condition once the leader has finished loading.
    pub async fn ready(&self) -> Result<Condition> {
        self.next_ready(None).await
    }

    /// Like [`ready`](Self::ready), but also waits out each timed step, and passes its message to `progress`.
    pub async fn through_the_steps(&self, progress: &(dyn Fn(&str) + Sync)) -> Result<Condition> {
        let steps = self.written.spec.rollout().ok().flatten().unwrap_or_default().steps;
        let longest = steps.iter().filter_map(|step| step.wait).max().unwrap_or_default();
        let patient = Wait { patience: self.patience.saturating_add(longest), ..*self };
        let mut ready = self.ready().await?;
        while Reason::of(&ready) == Reason::Progressing {
            progress(&ready.message);
            ready = patient.next_ready(Some(&ready.message)).await?;
        }
        Ok(ready)
    }

    async fn next_ready(&self, last_message: Option<&str>) -> Result<Condition> {
        let mut unavailable_since = None;
        let settled = |policy: &Policy| {
            let ready = policy.condition(READY).filter(|ready| Some(&*ready.message) != last_message)?;
            let may_pass = Reason::of(ready) == Reason::Unavailable
                && unavailable_since.get_or_insert_with(Instant::now).elapsed() < PASSING_FAULT;
            (!may_pass && Reason::of(ready) != Reason::Loading).then(|| ready.clone())
        };
        self.until(settled).await
    }

    /// Returns the condition's message: as an error, unless the condition's reason is in `hoped`.
    pub fn outcome(&self, ready: Condition, hoped: &[Reason]) -> Result<String> {
        let (kind, Condition { reason, message, .. }) = (self.kind, &ready);
        if hoped.contains(&Reason::of(&ready)) {
            Ok(ready.message)
        } else if Reason::of(&ready) == Reason::Unavailable {
            Err(Error::Unavailable(format!("Policy {kind} is stored, and the leader keeps trying: {message}")))
        } else {
            Err(Error::Refused(format!("Policy {kind} is stored, but {reason}: {message}")))
        }
    }
}

/// The caller's name, as the API server knows it.
pub(super) async fn user(client: &Client) -> String {
    let path = SELF_REVIEWS.all();
    let review = client.write(Write::Create, &path, &SelfSubjectReview::default()).await;
    let review = review.and_then(|reply| reply.decode::<SelfSubjectReview>()).ok();
    review.and_then(|review| review.status?.user_info?.username).unwrap_or_else(|| MANAGER.into())
}
