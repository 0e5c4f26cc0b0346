//! Reads who uses each GPU, for the agent's metrics and for a Lease that the controller and `reeve gpus` read.
//!
//! The readings are kept off the Node, because each write there goes to every client that watches Nodes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use serde_json::json;
use tokio::sync::watch;

use super::attribution::{LONGEST_GAP, SHORTEST_GAP, attribute, has_news};
use super::limits::Limiter;
use super::nvml::{self, sample};
use crate::api::{Cache, Client, LEASES, NODES, Path, Write, timestamp};
use crate::objects::{GPU_USAGE, GpuReading, Meta, Pod, Table, inventory, lease_name};
use crate::{Error, METRICS, Never, Result, blocking, together};

#[derive(Clone)]
pub(crate) struct Meter {
    pub node: String,
    pub driver: nvml::Driver,
    pub period: Duration,
    pub table: watch::Receiver<Table>,
    pub limiter: Option<Arc<Limiter>>,
}

impl Meter {
    pub async fn run(&self, client: &Client) -> Never {
        let pods = Cache::<Pod>::new("pods", Path::pods_on(&self.node)).keeping(|pod| !pod.ended);
        together!(pods.run(client, &|_| ()), self.measure(client, &pods))
    }

    async fn measure(&self, client: &Client, pods: &Cache<Pod>) -> Never {
        pods.synced().await;
        let (mut last, mut last_read) = (Vec::new(), Instant::now());
        let (mut written, mut gap) = (Vec::new(), LONGEST_GAP);
        loop {
            let (time, since) = (client.now(), std::mem::replace(&mut last_read, Instant::now()).elapsed());
            let (meter, pods) = (self.clone(), pods.is_fresh().then(|| pods.all()));
            last = blocking(move || Ok(meter.read(pods.as_deref(), &last, since))).await.unwrap_or_default();
            if gap >= LONGEST_GAP || gap >= SHORTEST_GAP && has_news(&written, &last) {
                gap = 0;
                match self.write(client, &last, time).await {
                    Ok(()) => written.clone_from(&last),
                    Err(error) => {
                        tracing::warn!(%error, "the GPUs' use is not published");
                        written.clear();
                    }
                }
            }
            gap += 1;
            tokio::time::sleep(self.period).await;
        }
    }

    /// Reads every GPU, and blocks. `pods` is None while the pod watch is stale.
    fn read(&self, pods: Option<&[Arc<Pod>]>, last: &[GpuReading], since: Duration) -> Vec<GpuReading> {
        // Opening is cheap while NVML is open elsewhere. A kept handle would stop the health check releasing a GPU.
        let (library, table) = (nvml::open(&self.driver.library), self.table.borrow().clone());
        let placed = pods.into_iter().flatten().filter(|pod| pod.uses_gpu());
        let mut placed = Vec::from_iter(placed.map(|pod| (&**pod, inventory::shares(pod, &table.gpus))));
        placed.sort_by_key(|&(pod, _)| &pod.facts.uid);
        let mut series = Vec::new();
        let read = |row: &inventory::Row| {
            let share =
                |pod, share: Option<&u64>| Some((pod, inventory::share_in_mebibytes(pod, *share?, row, table.unit)));
            let tenants = Vec::from_iter(placed.iter().filter_map(|(pod, shares)| share(*pod, shares.get(&row.index))));
            let whole = || {
                let pods = pods.ok_or("the watch of the node's pods is stale")?;
                let library = library.as_ref().map_err(Error::to_string)?;
                row.failed.as_ref().map_or(Ok(()), |_| Err("it is unhealthy"))?;
                let gpu = self.driver.find(library, &row.uuid)?;
                let before = (last.iter().find(|gpu| gpu.index == row.index), since.as_millis() as u64);
                let mut reading = attribute(&sample(&gpu)?, &tenants, pods, before);
                for (read, (pod, _)) in reading.pods.iter_mut().zip(&tenants) {
                    read.limited = self.limiter.as_ref().and_then(|limiter| limiter.read_back(&gpu, row, pod));
                }
                Ok::<_, String>(reading)
            };
            let reading = whole().unwrap_or_else(|flaw| GpuReading { flaw: Some(flaw), ..GpuReading::default() });
            series.push(Vec::from_iter(tenants.iter().map(|(pod, share)| (pod.to_string(), *share))));
            GpuReading { index: row.index, ..reading }
        };
        let readings = Vec::from_iter(table.gpus.iter().map(read));
        set_metrics(&readings, &series);
        readings
    }

    async fn write(&self, client: &Client, gpus: &[GpuReading], time: reeve_engine::Instant) -> Result<()> {
        let (leases, name) = (LEASES.within(client.namespace()), lease_name(&self.node));
        let valid_for = self.period.saturating_mul(LONGEST_GAP * 5 / 2).as_secs().clamp(30, 86_400);
        let mut lease = json!({
            "metadata": {"name": name, "labels": {GPU_USAGE: "true"}, "annotations": {GPU_USAGE: json!(gpus).to_string()}},
            "spec": {"renewTime": MicroTime(timestamp(time)), "leaseDurationSeconds": valid_for},
        });
        match client.write(Write::Merge, &leases.clone().named(&name).metadata_only(true), &lease).await {
            Err(Error::NotFound { .. }) => {}
            written => return written.map(drop),
        }
        let node: Meta = client.read(&NODES.named(&self.node).metadata_only(true)).await?.reduce()?;
        lease["metadata"]["ownerReferences"] =
            json!([{"apiVersion": "v1", "kind": "Node", "name": node.name, "uid": node.uid}]);
        client.write(Write::Create, &leases, &lease).await.map(drop)
    }
}

/// For each reading, `tenants` has its pods as `NAMESPACE/NAME`, with their shares in MiB.
fn set_metrics(readings: &[GpuReading], tenants: &[Vec<(String, u64)>]) {
    let _whole = METRICS.hold_scrapes();
    let (used, share, unshared) = (&METRICS.gpu_used, &METRICS.gpu_share, &METRICS.gpu_unshared);
    [used, share, unshared].iter().for_each(|metric| metric.reset());
    for (reading, tenants) in readings.iter().zip(tenants) {
        METRICS.gpu_readings.with_label_values(&[if reading.flaw.is_some() { "error" } else { "ok" }]).inc();
        let gpu = reading.index.to_string();
        let add = |metric: &prometheus::IntGaugeVec, pod: &str, mebibytes: u64| {
            let (namespace, name) = pod.split_once('/').unwrap_or_default();
            metric.with_label_values(&[&*gpu, namespace, name]).add(mebibytes.saturating_mul(1 << 20) as i64);
        };
        tenants.iter().for_each(|(pod, amount)| add(share, pod, *amount));
        tenants.iter().zip(&reading.pods).for_each(|((pod, _), read)| add(used, pod, read.used));
        reading.unshared.iter().for_each(|other| add(unshared, other.pod.as_deref().unwrap_or_default(), other.used));
    }
}
