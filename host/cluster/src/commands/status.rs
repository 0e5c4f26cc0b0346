//! `reeve status` and `reeve policy list`: which policy runs, who leads, what is tainted or locked, and why.

use k8s_openapi::api::coordination::v1::Lease;
use reeve_engine::{Engine, Kind, Origin, Policies, format_instant};
use serde::Serialize;

use crate::api::{CNRS, Client, LEASES, POLICIES};
use crate::job::Report;
use crate::job::report::Running;
use crate::jobs::{Locked, Locks};
use crate::objects::Cnr;
use crate::policy::Policy;
use crate::state::Guard;
use crate::{Error, Result};

#[derive(Debug, Serialize)]
pub struct ClusterStatus {
    pub policies: Vec<Running>,
    /// None if nobody holds the Lease, as with `--leader-elect=false`.
    pub leader: Option<Leader>,
    /// The disruption guard as the leader last reported it. None if the leader does not watch agent health.
    pub guard: Option<Guard>,
    pub taints: Vec<Tainted>,
    pub locks: Vec<Locked>,
}

#[derive(Debug, Serialize)]
pub struct Leader {
    pub identity: String,
    pub renewed: String,
    /// The Lease has expired, and no other replica has taken over.
    pub lapsed: bool,
}

#[derive(Debug, Serialize)]
pub struct Tainted {
    pub node: String,
    pub taints: Vec<Taint>,
    /// The reason that the policy gave. None for a taint that Katalyst left and reeve has not adopted.
    pub reason: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Taint {
    pub key: String,
    pub value: String,
    pub effect: String,
    pub qos_level: String,
}

impl ClusterStatus {
    /// `lease` names the controller's Lease in the client's namespace. Of `policies`, only the engine is used.
    pub async fn read(client: &Client, policies: &Policies, lease: &str) -> Result<Self> {
        let report = Report::read(client).await?;
        Ok(Self {
            policies: running(client, &policies.engine, &report).await?,
            leader: leader(client, client.namespace(), lease).await?,
            guard: report.guard,
            taints: taints(client).await?,
            locks: Locks::new(client, policies).list(&report.scope.reap_locks).await?,
        })
    }
}

pub(super) async fn leader(client: &Client, namespace: &str, lease: &str) -> Result<Option<Leader>> {
    let path = LEASES.within(namespace).named(lease);
    let lease: Option<Lease> = client.retry(|| client.get_whole(&path)).await?;
    let spec = lease.and_then(|lease| lease.spec).unwrap_or_default();
    let renewed = spec.renew_time.and_then(|time| time.0.as_nanosecond().try_into().ok()).unwrap_or_default();
    let age = client.now().saturating_sub(renewed) / 1_000_000_000;
    Ok(spec.holder_identity.filter(|holder| !holder.is_empty()).map(|identity| Leader {
        identity,
        renewed: format_instant(renewed),
        lapsed: age > spec.lease_duration_seconds.unwrap_or_default().into(),
    }))
}

async fn taints(client: &Client) -> Result<Vec<Tainted>> {
    let cnrs = match client.list(&CNRS.all(), |cnr: &Cnr| !cnr.our_taints(true, client.now()).is_empty()).await {
        Err(Error::NotInstalled { .. }) => Vec::new(),
        listed => listed?,
    };
    let taint = |reeve_engine::taints::Taint { key, value, effect, qos_level }| Taint { key, value, effect, qos_level };
    let tainted = |cnr: Cnr| Tainted {
        node: cnr.name.to_string(),
        taints: cnr.our_taints(true, client.now()).into_iter().map(taint).collect(),
        reason: cnr.taint_record.is_some().then(|| cnr.taint_record().reason),
    };
    Ok(cnrs.into_iter().map(tainted).collect())
}

/// What the leading controller runs for each kind. A built-in is described as this build has it.
pub async fn list(client: &Client, engine: &Engine) -> Result<Vec<Running>> {
    running(client, engine, &Report::read(client).await?).await
}

async fn running(client: &Client, engine: &Engine, report: &Report) -> Result<Vec<Running>> {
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
