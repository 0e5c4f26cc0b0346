//! What the commands that change a Policy first ask of the API server.

use k8s_openapi::api::authentication::v1::SelfSubjectReview;
use reeve_engine::Kind;

use crate::api::{Client, POLICIES, SELF_REVIEWS, Write};
use crate::error::{Error, Result};
use crate::objects::MANAGER;
use crate::policy::object::Policy;
use crate::policy::spec::{PolicyObject, Spec};

pub(crate) async fn read(client: &Client, kind: Kind) -> Result<Option<Policy>> {
    let path = POLICIES.named(kind.name());
    client.retry(|| client.get(&path)).await
}

/// The caller's name, as the API server knows it.
pub(crate) async fn user(client: &Client) -> String {
    let path = SELF_REVIEWS.all();
    let review = client.write(Write::Create, &path, &SelfSubjectReview::default()).await;
    let review = review.and_then(|reply| reply.decode::<SelfSubjectReview>()).ok();
    review.and_then(|review| review.status?.user_info?.username).unwrap_or_else(|| MANAGER.into())
}

/// Helm does not upgrade CRDs, and that of 0.1.0 would silently drop `rollout`, `suspend` and a built-in's name.
pub(crate) async fn require_rollouts(client: &Client, kind: Kind, stored: Option<&Policy>) -> Result<()> {
    let has_rollouts = match stored {
        Some(stored) => stored.spec.crd_has_rollouts(),
        None => {
            let (path, probe) = (POLICIES.all().with("dryRun", "All"), PolicyObject::new(kind.name(), Spec::default()));
            client
                .retry(|| client.write(Write::Create, &path, &probe))
                .await?
                .reduce::<Policy>()?
                .spec
                .crd_has_rollouts()
        }
    };
    if has_rollouts {
        return Ok(());
    }
    Err(Error::Refused(
        "the CRD policies.reeve.dev is that of 0.1.0, which has no rollouts, history, suspend or builtin:cel; \
         update it with `reeve crds | kubectl apply --server-side --force-conflicts -f -`"
            .into(),
    ))
}
