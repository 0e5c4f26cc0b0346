//! Leader election on a Lease.
//!
//! Expiry is timed on this process's monotonic clock, from when it saw the Lease change. kube has no election, and
//! kube-lease-manager compares `renewTime` with the local wall clock, so a skewed clock would give two leaders.
//!
//! A replica is *unfit* while it cannot load a policy, and then gives the others a head start at a free Lease. An unfit
//! leader offers the Lease in an annotation, and gives the Lease up once a fit standby has accepted. A standby can
//! accept and then fail to lead, so a pause follows each handover: see [`BETWEEN_HANDOVERS`].

use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::ResourceExt;
use parking_lot::Mutex;
use reeve_engine::flags::{Switch, period};
use tokio::sync::{RwLock, RwLockReadGuard};
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use super::{Client, LEASES, Path, Write, named, timestamp};
use crate::{Error, Never, Result};

/// How long a stop waits for writes under way, and then for the Lease to be given up.
const HANDOVER: Duration = Duration::from_secs(3);
/// In lease durations. During the first, a replica that has handed over and is still unfit does not try to lead.
const BETWEEN_HANDOVERS: u32 = 10;
pub const DEFAULT_LEASE: &str = "reeve";
const HANDOVER_KEY: &str = "reeve.dev/handover";
const OFFERED: &str = "offered";
const ACCEPTED: &str = "accepted";

#[derive(Clone, Args)]
#[command(next_help_heading = "Leader election")]
pub(crate) struct Election {
    /// Reconcile only while holding the Lease. Turn it off only for a single replica
    #[arg(long, switch = "true")]
    pub leader_elect: bool,
    /// The Lease's name
    #[arg(long, default_value = DEFAULT_LEASE, value_name = "NAME")]
    lease: String,
    /// How long the other replicas wait for a leader that has gone quiet
    #[arg(long = "leader-elect-lease-duration", default_value = "15s", value_parser = period, value_name = "DURATION")]
    lease_duration: Duration,
    /// How long after its last renewal the leader stops writing
    #[arg(long = "leader-elect-renew-deadline", default_value = "10s", value_parser = period, value_name = "DURATION")]
    renew_deadline: Duration,
    /// The time between renewals
    #[arg(long = "leader-elect-retry-period", default_value = "2s", value_parser = period, value_name = "DURATION")]
    retry_period: Duration,
}

impl Election {
    pub(crate) fn check(&self) -> Result<()> {
        crate::api::checked_name("Lease", &self.lease)?;
        if !self.leader_elect || self.retry_period < self.renew_deadline && self.renew_deadline < self.lease_duration {
            return Ok(());
        }
        Err(Error::Invalid("leader election needs retry period < renew deadline < lease duration".into()))
    }

    /// Runs `lead` in each term that this process wins, with a client that cannot write outside that term.
    pub async fn run<F>(&self, client: &Client, stop: &CancellationToken, is_fit: IsFit<'_>, lead: impl Fn(Client) -> F)
    where
        F: Future<Output = Never>,
    {
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "reeve".into());
        let identity = format!("{host}_{:08x}", fastrand::u32(..));
        let mut elector = Elector { election: self, client, identity, is_fit, observed: None, handed_over: None };
        while let Some(won) = stop.run_until_cancelled(elector.acquire()).await {
            tracing::info!(identity = elector.identity, "leading");
            let write_deadline = Arc::new(WriteDeadline::default());
            write_deadline.set(won + self.renew_deadline);
            let handover = async {
                stop.cancelled().await;
                timeout(HANDOVER, write_deadline.drain()).await.is_ok()
            };
            tokio::select! {
                never = lead(Client { write_deadline: Some(write_deadline.clone()), ..client.clone() }) => match never {},
                () = elector.hold(won, &write_deadline, stop) => {}
                // With a write still under way, the Lease is left to lapse.
                drained = handover => if !drained { return },
            }
            write_deadline.set(Instant::now());
        }
        if !matches!(timeout(HANDOVER, client.retry(|| elector.release())).await, Ok(Ok(()))) {
            tracing::warn!("could not give up the Lease; it will lapse");
        }
    }
}

type IsFit<'a> = &'a (dyn Fn() -> bool + Sync);

/// The result of one attempt to acquire or renew the Lease.
enum LeaseOutcome {
    /// We hold the Lease, by a write that was sent at this time.
    Won(Instant),
    Lost,
    /// We hold the Lease, and a fit standby has accepted our offer to hand over.
    HandOver,
}

struct Elector<'a> {
    is_fit: IsFit<'a>,
    election: &'a Election,
    client: &'a Client,
    identity: String,
    /// The Lease's latest spec, and when this process first saw that spec.
    observed: Option<(LeaseSpec, Instant)>,
    handed_over: Option<Instant>,
}

impl Elector<'_> {
    /// Waits to win the Lease, and returns the time at which the winning write was sent.
    async fn acquire(&mut self) -> Instant {
        loop {
            let pause = match self.try_acquire_or_renew(false).await {
                Ok(LeaseOutcome::Won(won)) => return won,
                Ok(_) | Err(Error::Conflict { .. }) => self.election.retry_period / 4,
                Err(error) => {
                    tracing::warn!(%error, "cannot stand for election");
                    self.election.retry_period
                }
            };
            sleep(pause).await;
        }
    }

    /// Renews the Lease until the term is over.
    async fn hold(&mut self, mut renewed: Instant, write_deadline: &WriteDeadline, stop: &CancellationToken) {
        let Election { renew_deadline, retry_period, .. } = *self.election;
        loop {
            let renew = async {
                sleep(retry_period).await;
                loop {
                    match timeout(retry_period.max(renew_deadline / 2), self.try_acquire_or_renew(true)).await {
                        Ok(Ok(outcome)) => return outcome,
                        Ok(Err(error)) => tracing::warn!(%error, "cannot renew the Lease"),
                        Err(_) => tracing::warn!("the Lease's renewal went unanswered"),
                    }
                    sleep(retry_period / 4).await;
                }
            };
            match timeout_at(renewed + renew_deadline, renew).await {
                Ok(LeaseOutcome::Won(sent)) => renewed = sent,
                Ok(LeaseOutcome::HandOver) => return self.hand_over(write_deadline).await,
                Ok(LeaseOutcome::Lost) | Err(_) => return tracing::warn!("lost the Lease; standing by"),
            }
            if !stop.is_cancelled() {
                write_deadline.set(renewed + renew_deadline);
            }
        }
    }

    async fn hand_over(&mut self, write_deadline: &WriteDeadline) {
        tracing::warn!("handing the Lease to a replica that has loaded every policy; standing by");
        // With a write still under way, or if this fails, the Lease is left to lapse.
        if timeout(HANDOVER, write_deadline.drain()).await.is_ok() {
            let _ = timeout(HANDOVER, self.client.retry(|| self.release())).await;
        }
        self.handed_over = Some(Instant::now());
    }

    fn path(&self) -> Path {
        LEASES.within(self.client.namespace()).named(&self.election.lease)
    }

    async fn try_acquire_or_renew(&mut self, is_leading: bool) -> Result<LeaseOutcome> {
        let existing: Option<Lease> = self.client.get_whole(&self.path()).await?;
        let (spec, since) = self.observe(existing.as_ref());
        let is_fit = (self.is_fit)();
        let handed_over_within =
            |durations| self.handed_over.is_some_and(|at| at.elapsed() < self.election.lease_duration * durations);
        if !is_fit && !is_leading && (since.elapsed() < self.unfit_waits(&spec) || handed_over_within(1)) {
            return Ok(LeaseOutcome::Lost);
        }
        let (how, path) = match existing {
            // The write carries the `resourceVersion` that was read, so of two replicas only one succeeds.
            Some(_) => (Write::Replace, self.path()),
            None => (Write::Create, LEASES.within(self.client.namespace())),
        };
        let mut lease = existing.unwrap_or(Lease { metadata: named(&self.election.lease), spec: None });
        let handover = lease.annotations_mut().remove(HANDOVER_KEY);
        let now = MicroTime(timestamp(self.client.now()));
        let Some(next) = claimed(spec, since.elapsed(), &self.identity, self.election.lease_duration, now) else {
            if is_fit && handover.as_deref() == Some(OFFERED) {
                lease.annotations_mut().insert(HANDOVER_KEY.into(), ACCEPTED.into());
                self.client.write(how, &path, &lease).await?;
            }
            return Ok(LeaseOutcome::Lost);
        };
        if !is_fit && !handed_over_within(BETWEEN_HANDOVERS) {
            if is_leading && handover.as_deref() == Some(ACCEPTED) {
                return Ok(LeaseOutcome::HandOver);
            }
            lease.annotations_mut().insert(HANDOVER_KEY.into(), OFFERED.into());
        }
        let sent = Instant::now();
        self.client.write(how, &path, &Lease { spec: Some(next), ..lease }).await?;
        Ok(LeaseOutcome::Won(sent))
    }

    /// For how long the Lease must have been unchanged before an unfit replica tries for it.
    fn unfit_waits(&self, spec: &LeaseSpec) -> Duration {
        let is_held = spec.holder_identity.as_ref().is_some_and(|holder| !holder.is_empty());
        let lapse = if is_held { self.election.lease_duration } else { Duration::ZERO };
        lapse + 2 * self.election.retry_period
    }

    /// Returns the Lease's last known spec, and since when that spec has been unchanged.
    fn observe(&mut self, lease: Option<&Lease>) -> (LeaseSpec, Instant) {
        let spec = lease.map(|lease| lease.spec.clone().unwrap_or_default());
        let observed = match (spec, self.observed.take()) {
            (Some(spec), Some(last)) if spec == last.0 => last,
            (Some(spec), _) => (spec, Instant::now()),
            // Deleting the Lease does not stop its holder, so the last spec seen still has to lapse.
            (None, last) => last.unwrap_or((LeaseSpec::default(), Instant::now())),
        };
        self.observed.insert(observed).clone()
    }

    async fn release(&self) -> Result<()> {
        let Some(mut lease) = self.client.get_whole::<Lease>(&self.path()).await? else { return Ok(()) };
        let holder = &mut lease.spec.get_or_insert_default().holder_identity;
        if holder.as_ref() != Some(&self.identity) {
            return Ok(());
        }
        *holder = Some(String::new());
        self.client.write(Write::Replace, &self.path(), &lease).await.map(drop)
    }
}

/// The spec with which `identity` takes or renews the Lease. None while another holder's time has not run out.
/// `age` is for how long the spec has been unchanged.
fn claimed(spec: LeaseSpec, age: Duration, identity: &str, duration: Duration, now: MicroTime) -> Option<LeaseSpec> {
    let holder = spec.holder_identity.as_deref().unwrap_or_default();
    let holders_seconds = spec.lease_duration_seconds.and_then(|seconds| seconds.try_into().ok());
    let has_lapsed = age > holders_seconds.map_or(duration, Duration::from_secs);
    let ours = if holder == identity {
        spec
    } else if holder.is_empty() || has_lapsed {
        LeaseSpec {
            holder_identity: Some(identity.into()),
            acquire_time: Some(now.clone()),
            lease_transitions: Some(spec.lease_transitions.map_or(0, |count| count.saturating_add(1))),
            ..LeaseSpec::default()
        }
    } else {
        return None;
    };
    let lease_duration_seconds = Some(duration.as_secs_f64().ceil() as i32);
    Some(LeaseSpec { renew_time: Some(now), lease_duration_seconds, ..ours })
}

/// Allows a leader's writes only while the leader certainly holds the Lease. Allows none until a deadline is set.
#[derive(Default)]
pub(crate) struct WriteDeadline {
    deadline: Mutex<Option<Instant>>,
    /// Each write under way holds a read guard, so that `drain` can wait for them all.
    writes: RwLock<()>,
}

impl WriteDeadline {
    pub fn set(&self, deadline: Instant) {
        *self.deadline.lock() = Some(deadline);
    }

    /// Returns the time left, and a guard to hold until the write has ended.
    pub async fn permit(&self) -> Result<(Duration, RwLockReadGuard<'_, ()>)> {
        let write = self.writes.read().await;
        let left = self.deadline.lock().and_then(|deadline| deadline.checked_duration_since(Instant::now()));
        Ok((left.ok_or(Error::NotLeading)?, write))
    }

    /// Allows no further write, and returns once those under way have ended.
    pub async fn drain(&self) {
        *self.deadline.lock() = None;
        drop(self.writes.write().await);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claim(spec: &LeaseSpec, unchanged_for: u64, identity: &str, lease_seconds: u64) -> Option<LeaseSpec> {
        let [unchanged_for, duration] = [unchanged_for, lease_seconds].map(Duration::from_secs);
        claimed(spec.clone(), unchanged_for, identity, duration, MicroTime(timestamp(0)))
    }

    #[test]
    fn a_lease_changes_hands_only_after_its_holders_own_duration() {
        let held = claim(&LeaseSpec::default(), 0, "a", 60).unwrap();
        assert_eq!(claim(&held, 0, "a", 60), Some(held.clone()));
        assert_eq!(claim(&held, 60, "b", 15), None);
        let taken = claim(&held, 61, "b", 15).unwrap();
        assert_eq!(taken.holder_identity.as_deref(), Some("b"));
        assert_eq!([taken.lease_transitions, taken.lease_duration_seconds], [Some(1), Some(15)]);
    }
}
