//! A namespace's pods as they were first written, which stand in for the pods that its teams will create.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::value::RawValue;

use super::source::Reads;
use crate::Result;
use crate::api::{Client, PODS};
use crate::objects::NewPod;
use crate::objects::quota::is_gpu_resource;

/// For a trial: this many workloads that have a GPU resource among their limits, and as many others.
const WORKLOADS_TRIED: usize = 25;

/// With [`Reads::Live`] every pod, and otherwise one pod each of some workloads.
pub(super) async fn read(client: &Client, namespace: &str, reads: Reads) -> Result<Vec<Arc<NewPod>>> {
    let (path, mut pods, mut workloads) = (PODS.within(namespace), Vec::new(), [HashSet::new(), HashSet::new()]);
    let add = |item: &RawValue| {
        let json = serde_json::from_str(item.get()).map_err(|cause| path.undecodable(&cause))?;
        let Ok(pod) = NewPod::new(json) else { return Ok(()) };
        let has_gpus = pod.containers().iter().flat_map(|it| it.limits.iter()).any(|(name, _)| is_gpu_resource(name));
        let seen = &mut workloads[usize::from(has_gpus)];
        if reads == Reads::Live || seen.len() < WORKLOADS_TRIED && seen.insert(pod.reduced.workload()) {
            pods.extend(pod.into_first_written().ok().map(Arc::new));
        }
        Ok(())
    };
    client.each_listed(&path, add).await?;
    Ok(pods)
}
