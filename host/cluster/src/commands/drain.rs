//! `reeve gpus drain`.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use reeve_engine::one_line;

use super::cordon;
use crate::api::Client;
use crate::objects::{BIND_KEY, Lock, Pod, inventory};
use crate::pods::Pods;
use crate::state::{Part, Scope, Source};
use crate::{Result, refuse};

const POLL: Duration = Duration::from_secs(1);

/// Cordons a GPU, evicts its pods, and returns their names once they are gone. An eviction that a budget refuses is tried again
/// until `timeout`. `progress` is told of each eviction, and of each pod's first refusal.
pub async fn drain(
    client: &Client,
    (node, gpu): (&str, &str),
    reason: &str,
    timeout: Duration,
    progress: impl Fn(&str),
) -> Result<BTreeSet<String>> {
    cordon(client, node, gpu, reason).await?;
    let (source, started) = (Source::new(client, Scope::default(), &[Part::GpuPods]), Instant::now());
    let (mut evicted, mut refusals) = (BTreeSet::new(), BTreeMap::new());
    loop {
        let state = client.retry(|| source.live(node, &[Part::GpuPods])).await?;
        let gpus = state.gpus().into_iter().filter(|(row, _)| inventory::is_named(row, gpu));
        let pods = Vec::from_iter(gpus.flat_map(|(_, tenants)| tenants).map(|(pod, _)| pod));
        for pod in pods.iter().filter(|pod| !pod.terminating) {
            match Pods(client).evict(&pod.facts).await {
                Ok(_) if evicted.insert(pod.to_string()) => progress(&format!("Pod {pod} is evicted")),
                Ok(_) => {}
                Err(error) if !error.is_transient() => return Err(error),
                Err(error) if refusals.insert(pod.to_string(), error.to_string()).is_none() => {
                    progress(&format!("Pod {pod} stays for now: {}", one_line(&error.to_string())));
                }
                Err(_) => {}
            }
        }
        // A bind that read the Node before the cordon holds the lock, and may still bring a pod.
        let is_binding =
            Lock::read(&state.node.facts.annotations, BIND_KEY).is_some() && state.stuck(None, client.now()).is_none();
        let is_late = started.elapsed() >= timeout;
        if pods.is_empty() && (!is_binding || is_late) {
            return Ok(evicted);
        }
        if is_late {
            let why = |pod: &&Pod| match refusals.get(&pod.to_string()).filter(|_| !evicted.contains(&pod.to_string()))
            {
                Some(refusal) => format!("{pod} ({})", one_line(refusal)),
                None => format!("{pod} (terminating)"),
            };
            refuse!(
                "GPU {gpu} of node {node} is cordoned, and still has {}",
                Vec::from_iter(pods.iter().map(why)).join(", ")
            );
        }
        tokio::time::sleep(POLL).await;
    }
}
