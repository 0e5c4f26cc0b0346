//! The checks around `pod-order`: an Allocate names no pod, and a wrong guess gives a wrong GPU. No I/O.

use std::sync::Arc;

use reeve_engine::Instant;

use super::checkpoint::Entry;
use crate::objects::inventory::{shares, whole_units};
use crate::objects::{Container, Cordons, GpuResource, Pod, Row};

/// How far our estimate of the API server's clock can lag, in nanoseconds.
const CLOCK_ERROR: Instant = 2_000_000_000;

/// One Allocate call, and the node's GPU pods.
pub(crate) struct AllocateCall<'a> {
    pub resource: GpuResource,
    pub request: u64,
    pub pods: &'a [Arc<Pod>],
    pub gpus: &'a [Row],
    pub cordons: Cordons,
    pub kubelet_started: Instant,
    /// None if the kubelet's checkpoint cannot be read.
    pub checkpoint: Option<Vec<Entry>>,
    /// The pods' statuses may not show yet that a container has stopped.
    pub may_lag: bool,
}

pub(crate) struct Choice<'a> {
    pub pod: &'a Pod,
    pub gpus: Vec<&'a Row>,
    /// The container was served before, and the kubelet has forgotten.
    pub repeated: bool,
}

impl<'a> AllocateCall<'a> {
    fn pods(&self) -> impl Iterator<Item = &'a Pod> {
        self.pods.iter().map(Arc::as_ref)
    }

    /// Whether the kubelet may ask for `pod` although the pod is marked as served. Either the previous kubelet died
    /// between our response and its checkpoint, or the pod's annotations were copied from a served pod.
    fn is_in_doubt(&self, pod: &Pod) -> bool {
        let earliest = self.kubelet_started.max(pod.facts.created.saturating_sub(CLOCK_ERROR));
        !pod.admitted && !pod.served().is_empty() && pod.assume_time().is_none_or(|time| time < earliest)
    }

    /// The containers of a running pod that the kubelet has lost from its checkpoint. It asks for each again when that restarts.
    fn forgotten(&self, pod: &'a Pod) -> impl Iterator<Item = &'a Container> {
        let is_older =
            pod.admitted && !pod.terminating && pod.assume_time().is_none_or(|time| time < self.kubelet_started);
        let lacks =
            |entries: &[Entry], name: &str| !entries.iter().any(|it| it.pod == *pod.facts.uid && it.container == name);
        let entries = self.checkpoint.as_deref().filter(|_| is_older && pod.gpu_resource == self.resource);
        let containers = pod.served().iter().filter(|container| container.gpu_amount == self.request);
        Vec::from_iter(containers.filter(|it| entries.is_some_and(|entries| lacks(entries, &it.name)))).into_iter()
    }

    /// The running pods that the call may be for: those with a forgotten container that has stopped. All that are forgotten
    /// count while their statuses may lag, and if no other pod is left.
    fn restarting(&self, has_waiting: bool) -> Vec<&'a Pod> {
        let has_stopped = |pod: &Pod, it: &Container| {
            (it.position.is_some() || it.is_sidecar) && pod.running.iter().all(|(name, _)| *name != it.name)
        };
        let stopped = Vec::from_iter(self.pods().filter(|pod| self.forgotten(pod).any(|it| has_stopped(pod, it))));
        match self.may_lag || stopped.is_empty() && !has_waiting {
            true => self.pods().filter(|pod| self.forgotten(pod).next().is_some()).collect(),
            false => stopped,
        }
    }

    /// `ranked` is the pod that `pod-order` put first. An error says why no GPU may be handed out.
    pub fn choose(&self, ranked: Option<&'a Pod>) -> Result<Choice<'a>, String> {
        let request = self.request;
        let is_meant = |pod: &Pod, it: &Container| (pod.gpu_resource, it.gpu_amount) == (self.resource, request);
        let asks_next = |pod: &Pod| pod.awaits_memory() && pod.next_container().is_some_and(|next| is_meant(pod, next));
        let skipper = self.pods().find(|pod| asks_next(pod) && shares(pod, self.gpus).is_empty());
        let may_ask_again =
            |pod: &&Pod| self.is_in_doubt(pod) && pod.served().iter().any(|served| is_meant(pod, served));
        let doubtful = Vec::from_iter(self.pods().filter(may_ask_again).chain(self.restarting(ranked.is_some())));

        // With one GPU the agent guesses, so it may have counted a restarting container's call for this pod.
        let is_miscounted = |pod: &&Pod| !pod.admitted && pod.served().iter().any(|served| is_meant(pod, served));
        let miscounted =
            self.pods().find(is_miscounted).filter(|_| self.gpus.len() == 1 && !self.may_lag && skipper.is_none());

        let Some(pod) = ranked.or(doubtful.first().copied()).or(miscounted) else {
            return Err(match skipper {
                Some(skipper) => format!(
                    "pod {skipper} skipped the GPU scheduler extender, and this node has {} GPUs; \
                     leave its nodeName unset, and use a scheduler that calls the extender",
                    self.gpus.len()
                ),
                None => format!("no pod on this node awaits {request} of {}", self.resource),
            });
        };
        // A pod's containers are served in one go, so no other pod can come between them.
        let is_under_way = ranked.is_some() && !pod.served().is_empty() && !self.is_in_doubt(pod);
        let skipped = skipper.map(|other| (other, "skipped the GPU scheduler extender"));
        let gets_the_same =
            |other: &Pod| ranked.is_none() && other.admitted && shares(other, self.gpus) == shares(pod, self.gpus);
        let unstarted = doubtful.iter().find(|other| other.facts.uid != pod.facts.uid && !gets_the_same(other));
        let rival = skipped.or(unstarted.map(|other| {
            (
                *other,
                if other.admitted { "the kubelet has forgotten" } else { "is marked as served and has not started" },
            )
        }));
        if let Some((other, why)) = rival.filter(|_| self.gpus.len() > 1 && !is_under_way) {
            return Err(format!("cannot tell pod {pod} from pod {other}, which {why}"));
        }
        Ok(Choice { pod, gpus: self.gpus_with_room(pod)?, repeated: ranked.is_none() })
    }

    /// The patch that marks the next container of `pod` as served.
    pub fn mark_served(&self, pod: &Pod, gpus: &[&Row], now: Instant) -> serde_json::Value {
        // Keep the old time: a new time would hide that the kubelet may still ask for the pod's earlier containers.
        let time = pod.assume_time().filter(|_| self.is_in_doubt(pod)).unwrap_or(now);
        pod.annotating(pod.advanced(gpus, time))
    }

    fn gpus_with_room(&self, pod: &Pod) -> Result<Vec<&'a Row>, String> {
        // A pod that has run before may get its memory again, as after a reboot.
        if let Some(why) = pod.too_large().filter(|_| pod.served().is_empty()) {
            return Err(why);
        }
        // Only the extender holds such a pod to its namespace's quota.
        if pod.gpu_resource == GpuResource::Percent && pod.shares().is_empty() {
            return Err(format!("pod {pod} asks by percent, and skipped the GPU scheduler extender"));
        }
        let (request, shares) = (pod.request()?, shares(pod, self.gpus));
        if shares.len() as u64 != request.gpus {
            return Err(format!("pod {pod} asks for {} GPUs, and was placed on {}", request.gpus, shares.len()));
        }
        shares.into_keys().map(|index| self.gpu_with_room(pod, index, request.share)).collect()
    }

    fn gpu_with_room(&self, pod: &Pod, index: u32, share: u64) -> Result<&'a Row, String> {
        let gpu = self.gpus.iter().find(|gpu| gpu.index == index);
        let gpu = gpu.ok_or_else(|| format!("pod {pod} names GPU {index}, which this node lacks"))?;
        let holds = |other: &&Pod| other.facts.uid != pod.facts.uid && (other.admitted || !other.served().is_empty());
        let held =
            self.pods().filter(holds).filter_map(|other| Some((other, shares(other, self.gpus).remove(&index)?)));
        let (held, asked) = (Vec::from_iter(held), pod.gpu_resource.hundredths(share, gpu.size));
        let has_percents = self.pods().any(|pod| pod.gpu_resource == GpuResource::Percent);
        // The extender may have placed the pod while another device plugin also offered the driver's reserved memory.
        let size = if pod.shares().is_empty() || has_percents { gpu.size } else { gpu.physical_size() };
        let (room, share) =
            (whole_units(gpu, &held, asked).into_iter().fold(size, u64::saturating_sub), asked.div_ceil(100));
        // A pod that was placed, or served, before the cordon came may still start. A copy has its original's time.
        let was_placed = pod.assume_time().is_some_and(|time| time >= pod.facts.created.saturating_sub(CLOCK_ERROR));
        match gpu.healthy {
            true if !was_placed && self.cordons.reason(gpu).is_some() => {
                Err(format!("GPU {index} is cordoned, and pod {pod} skipped the GPU scheduler extender"))
            }
            false => Err(format!("GPU {index}, which pod {pod} was placed on, is unhealthy: {}", gpu.problem)),
            true if room < share => {
                Err(format!("GPU {index} has no room for pod {pod}: it asks for {share}, and {room} is free"))
            }
            true => Ok(gpu),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::objects::Reduced;

    const KUBELET_STARTED: Instant = 100;

    fn pod(name: &str, size: u64, annotations: impl serde::Serialize) -> Pod {
        let container = json!({"name": "main", "resources": {"limits": {"aliyun.com/gpu-mem": size.to_string()}}});
        let metadata = json!({"name": name, "uid": name, "annotations": annotations});
        Pod::reduce(serde_json::from_value(json!({"metadata": metadata, "spec": {"containers": [container]}})).unwrap())
    }

    fn placed(name: &str, size: u64, gpu: u32) -> Pod {
        pod(name, size, pod(name, size, Value::Null).placed(&[&Row::of(gpu, 8)], KUBELET_STARTED + 1))
    }

    fn served(name: &str, size: u64, gpu: u32, at: Instant) -> Pod {
        pod(name, size, placed(name, size, gpu).advanced(&[&Row::of(gpu, 8)], at))
    }

    fn allocate(gpus: u32, request: u64, pods: &[Pod]) -> Result<u32, String> {
        let gpus = Vec::from_iter((0..gpus).map(|index| Row { index, size: 8, healthy: true, ..Row::default() }));
        let pods = &Vec::from_iter(pods.iter().cloned().map(Arc::new));
        let call = AllocateCall {
            resource: GpuResource::Memory,
            request,
            pods,
            gpus: &gpus,
            cordons: Cordons::of(&Default::default()),
            kubelet_started: KUBELET_STARTED,
            checkpoint: Some(Vec::new()),
            may_lag: false,
        };
        let ranked =
            call.pods().find(|pod| pod.awaits_memory() && !shares(pod, &gpus).is_empty() && pod.gpu_amount == request);
        call.choose(ranked).map(|choice| choice.gpus[0].index)
    }

    #[test]
    fn a_pod_that_the_last_kubelet_may_have_forgotten_never_gets_the_next_pods_gpu() {
        let (before, after) = (KUBELET_STARTED - 1, KUBELET_STARTED + 1);
        assert_eq!(allocate(2, 4, &[served("a", 4, 0, after), placed("b", 4, 1)]), Ok(1));
        assert_eq!(allocate(2, 4, &[served("a", 4, 0, before)]), Ok(0));
        assert_eq!(allocate(2, 3, &[served("a", 4, 0, before), placed("b", 3, 1)]), Ok(1));
        assert!(allocate(2, 4, &[served("a", 4, 0, before), placed("b", 4, 1)]).unwrap_err().contains("cannot tell"));
    }

    #[test]
    fn a_running_pod_that_the_kubelet_has_forgotten_gets_its_own_gpu_and_holds_up_no_other_while_it_runs() {
        let stopped = |name, gpu| Pod { admitted: true, ..served(name, 4, gpu, KUBELET_STARTED - 1) };
        let running = |name, gpu| Pod { running: vec![("main".into(), "id".into())], ..stopped(name, gpu) };
        assert_eq!(allocate(2, 4, &[running("a", 0), stopped("b", 1)]), Ok(1));
        assert_eq!(allocate(2, 4, &[running("a", 0), placed("b", 4, 1)]), Ok(1));
        assert!(allocate(2, 4, &[stopped("a", 0), placed("b", 4, 1)]).unwrap_err().contains("has forgotten"));
        assert!(allocate(2, 4, &[running("a", 0), running("b", 1)]).unwrap_err().contains("cannot tell"));
        assert_eq!(allocate(2, 4, &[stopped("a", 1), stopped("b", 1)]), Ok(1));
        assert_eq!(allocate(1, 4, &[served("b", 4, 0, KUBELET_STARTED + 1)]), Ok(0));

        let mut with_sidecar = stopped("a", 0);
        with_sidecar.gpu_containers[0] = Container { position: None, is_sidecar: true, ..Container::only(4) };
        assert!(allocate(2, 4, &[with_sidecar, placed("b", 4, 1)]).unwrap_err().contains("has forgotten"));
    }

    #[test]
    fn a_pod_that_asks_for_two_gpus_needs_two_with_room() {
        let on = |gpus: &[u32]| {
            let rows = Vec::from_iter(gpus.iter().map(|gpu| Row::of(*gpu, 8)));
            let mut pod = pod("p", 8, pod("p", 8, Value::Null).placed(&Vec::from_iter(&rows), 0));
            pod.facts.labels = reeve_engine::pairs([("aliyun.com/gpu-count", "2")]);
            pod
        };
        assert_eq!(allocate(3, 8, &[served("a", 4, 2, 101), on(&[1, 2])]), Ok(1));
        assert!(allocate(3, 8, &[served("a", 5, 2, 101), on(&[1, 2])]).unwrap_err().contains("GPU 2 has no room"));
        assert!(allocate(3, 8, &[on(&[1])]).unwrap_err().contains("asks for 2 GPUs, and was placed on 1"));
    }

    #[test]
    fn a_copy_of_a_served_pod_never_gets_the_next_pods_gpu() {
        let mut copy = served("copy", 4, 0, KUBELET_STARTED + 1);
        copy.facts.created = KUBELET_STARTED + 2 * CLOCK_ERROR;
        assert_eq!(allocate(2, 4, &[copy.clone()]), Ok(0));
        assert!(allocate(2, 4, &[copy, placed("b", 4, 1)]).unwrap_err().contains("cannot tell"));
    }

    #[test]
    fn a_pod_that_skipped_the_extender_is_served_only_by_a_lone_gpu_with_room() {
        let skipper = || pod("s", 4, Value::Null);
        assert_eq!(allocate(1, 4, &[skipper()]), Ok(0));
        assert!(
            allocate(1, 4, &[Pod { gpu_resource: GpuResource::Percent, ..skipper() }])
                .unwrap_err()
                .contains("by percent")
        );
        assert!(allocate(1, 4, &[served("a", 5, 0, 101), skipper()]).unwrap_err().contains("no room"));
        assert!(allocate(2, 4, &[skipper()]).unwrap_err().contains("skipped"));
        assert!(allocate(2, 4, &[skipper(), placed("b", 4, 1)]).unwrap_err().contains("cannot tell"));
    }
}
