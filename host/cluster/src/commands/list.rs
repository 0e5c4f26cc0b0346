//! `reeve policy list`.

use reeve_engine::{Engine, Kind, Origin};

use crate::api::{Client, POLICIES};
use crate::error::{Error, Result};
use crate::job::report::{Report, Running};
use crate::policy::Policy;

/// What the leading controller runs for each kind. A built-in is described as this build has it.
pub async fn list(client: &Client, engine: &Engine) -> Result<Vec<Running>> {
    running(client, engine, &Report::read(client).await?).await
}

pub(crate) async fn running(client: &Client, engine: &Engine, report: &Report) -> Result<Vec<Running>> {
    let objects = match client.list::<Policy>(&POLICIES.all(), |_| true).await {
        Err(Error::NotInstalled { .. }) => Vec::new(),
        listed => listed?,
    };
    let describe = |&kind: &Kind| {
        if let Some(reported) = report.policies.iter().find(|running| running.kind == kind) {
            return Ok(reported.clone());
        }
        let object = objects.iter().find(|object| *object.name == *kind.name());
        let (origin, revision) = match object {
            Some(object) if object.spec.is_suspended() => (Origin::PolicyObject, None),
            Some(object) if object.status.observed_generation > 0 => {
                (Origin::PolicyObject, object.status.current.clone().map(|current| current.info))
            }
            _ => (Origin::BuiltIn, Some(engine.builtin(kind)?.info())),
        };
        Ok(Running { kind, origin, revision: revision.unwrap_or_default(), problem: object.and_then(Policy::problem) })
    };
    Kind::ALL.iter().map(describe).collect()
}
