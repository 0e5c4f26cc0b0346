//! The leader's Events for what the scheduler's own cannot show.
//!
//! The scheduler writes none for a node that it passed over, and never asks the extender about a pod that wants more
//! than any node has.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use super::GpuExtender;
use crate::METRICS;
use crate::api::{Events, Subject};
use crate::objects::{Node, Row};
use crate::state::{LargestGpu, NodeState};

const PERIOD: Duration = Duration::from_secs(2);

impl GpuExtender {
    pub async fn report(&self, events: &Events) -> Infallible {
        loop {
            self.release_overdue();
            let states = Vec::from_iter(self.source.nodes.all().iter().filter_map(|node| self.state(&node.facts.name)));
            let stuck = states.iter().filter_map(|state| Some((&state.node, state.stuck(None, self.client.now())?)));
            let warn = |(node, why): &(&Arc<Node>, String)| {
                events.warn(Subject::node(node), "GpuNodeStuck", &format!("GPU pods pass it over, since it is {why}"))
            };
            METRICS.gpu_nodes_stuck.set(stuck.inspect(warn).count() as i64);
            states.iter().for_each(|state| report_unhealthy_gpus(state, events));
            self.report_impossible_pods(events);
            sleep(PERIOD).await;
        }
    }

    fn report_impossible_pods(&self, events: &Events) {
        let mut pending = self.source.gpu_pods.all();
        pending.retain(|pod| pod.node.is_none());
        if pending.is_empty() {
            return;
        }
        let Some(largest) = LargestGpu::of(self.source.nodes.all().iter().map(|node| &**node)) else { return };
        for (pod, why) in pending.iter().filter_map(|pod| Some((pod, largest.rules_out(pod)?))) {
            events.warn(Subject::pod(&pod.facts), "InvalidGpuRequest", &why);
        }
    }
}

fn report_unhealthy_gpus(state: &NodeState, events: &Events) {
    if state.offer().is_some_and(|offer| offer.gpus.iter().all(|gpu| gpu.healthy)) {
        return;
    }
    for (Row { index, uuid, problem, .. }, tenants) in state.gpus().iter().filter(|(gpu, _)| !gpu.problem.is_empty()) {
        let pods = Vec::from_iter(tenants.iter().map(|(pod, _)| pod.to_string())).join(", ");
        let pods = if pods.is_empty() { "none" } else { &pods };
        let message = format!("GPU {} is unhealthy: {problem}. Its pods: {pods}", format!("{index} {uuid}").trim());
        let mut subject = Subject::node(&state.node);
        subject.field_path = Some(format!("gpu {index}"));
        events.warn(subject, "GpuUnhealthy", &message);
    }
}
