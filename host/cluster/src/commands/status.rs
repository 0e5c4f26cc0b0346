//! Which policy runs, who leads, what is tainted or locked, and why.

use k8s_openapi::api::coordination::v1::Lease;
use reeve_engine::{Instant, Policies, format_instant};
use serde::Serialize;

use super::list;
use crate::api::types::instant;
use crate::api::{CNRS, Client, LEASES};
use crate::error::{Error, Result};
use crate::job::report::{Report, Running};
use crate::jobs::lock_expiry::locks::Locks;
use crate::objects::cnr::Cnr;
use crate::objects::lock::Lock;
use crate::state::guard::Guard;

#[derive(Debug, Serialize)]
pub struct ClusterStatus {
    pub policies: Vec<Running>,
    /// None if nobody holds the Lease, as with `--leader-elect=false`.
    pub leader: Option<Leader>,
    /// As the last leader saw it; None if it does not watch agents.
    pub guard: Option<Guard>,
    pub taints: Vec<Tainted>,
    pub locks: Vec<Locked>,
}

#[derive(Debug, Serialize)]
pub struct Leader {
    pub identity: String,
    pub renewed: String,
    /// It has not renewed its Lease in time, and nobody has taken over.
    pub lapsed: bool,
}

#[derive(Debug, Serialize)]
pub struct Tainted {
    pub node: String,
    pub taints: Vec<Taint>,
    /// The policy's; None for a taint that Katalyst left and reeve has not adopted.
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

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Locked {
    pub node: String,
    pub key: String,
    pub value: String,
    pub owner: Option<String>,
    /// None if the value is unreadable; negative if it lies ahead.
    pub age_seconds: Option<i64>,
}

impl Locked {
    pub fn new(node: String, lock: Lock, now: Instant) -> Self {
        let age_seconds = lock.stamped.map(|stamp| now.saturating_sub(stamp) / 1_000_000_000);
        Self { node, owner: lock.owner.map(|owner| owner.to_string()), key: lock.key, value: lock.value, age_seconds }
    }
}

impl ClusterStatus {
    /// `lease` names the controller's Lease in the client's namespace. `policies` only lends its engine.
    pub async fn read(client: &Client, policies: &Policies, lease: &str) -> Result<Self> {
        let report = Report::read(client).await?;
        let locks = Locks::new(client, policies).list(&report.scope.reap_locks).await?;
        Ok(Self {
            policies: list::running(client, policies.engine(), &report).await?,
            leader: leader(client, client.namespace(), lease).await?,
            guard: report.guard,
            taints: taints(client).await?,
            locks: locks.into_iter().map(|(node, lock)| Locked::new(node, lock, client.now())).collect(),
        })
    }
}

pub(crate) async fn leader(client: &Client, namespace: &str, lease: &str) -> Result<Option<Leader>> {
    let path = LEASES.within(namespace).named(lease);
    let lease: Option<Lease> = client.retry(|| client.get_whole(&path)).await?;
    let spec = lease.and_then(|lease| lease.spec).unwrap_or_default();
    let renewed = spec.renew_time.and_then(|time| instant(time.0)).unwrap_or_default();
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
        reason: cnr.has_taint_record().then(|| cnr.taint_record().reason),
    };
    Ok(cnrs.into_iter().map(tainted).collect())
}
