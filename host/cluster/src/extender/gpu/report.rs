//! The leader's Events for what the scheduler's own cannot show.
//!
//! The scheduler writes none for a node that it passed over, and never asks the extender about a pod that wants more
//! than any node has.

use std::convert::Infallible;
use std::time::Duration;

use super::State;
use crate::api::events::{Events, Subject};
use crate::metrics::METRICS;
use crate::objects::inventory::{self, Row};
use crate::state::diagnosis::LargestGpu;

const PERIOD: Duration = Duration::from_secs(2);

impl State {
    pub(crate) async fn report(&self, events: &Events) -> Infallible {
        let _metric = StuckMetric;
        loop {
            self.release_overdue();
            self.report_stuck_nodes(events);
            self.report_unhealthy_gpus(events);
            self.report_impossible_pods(events);
            tokio::time::sleep(PERIOD).await;
        }
    }

    fn report_stuck_nodes(&self, events: &Events) {
        let (now, mut stuck) = (self.client.now(), 0);
        for view in self.fleet.nodes.all().iter().filter_map(|node| self.view(&node.facts.name)) {
            let Some(why) = view.obstacle.as_ref().and_then(|it| it.stuck(self.bind_timeout, now)) else { continue };
            events.warn(
                Subject::node(&view.node),
                "GpuNodeStuck",
                &format!("GPU pods pass it over, since it is {why}"),
            );
            stuck += 1;
        }
        METRICS.gpu_nodes_stuck.set(stuck);
    }

    fn report_unhealthy_gpus(&self, events: &Events) {
        let views = self.fleet.nodes.all().into_iter().filter_map(|node| self.view(&node.facts.name));
        for view in views.filter(|view| view.offer.gpus.iter().any(|gpu| !gpu.healthy)) {
            let pods = self.pods.on_node(&view.node.facts.name);
            for (gpu, tenants) in inventory::gpus(&view.node, &pods).iter().filter(|(gpu, _)| !gpu.problem.is_empty()) {
                let Row { index, uuid, problem, .. } = gpu;
                let pods = Vec::from_iter(tenants.iter().map(|(pod, _)| pod.to_string())).join(", ");
                let pods = if pods.is_empty() { "none" } else { &pods };
                let message =
                    format!("GPU {} is unhealthy: {problem}. Its pods: {pods}", format!("{index} {uuid}").trim());
                events.warn(Subject::node(&view.node).part(format!("gpu {index}")), "GpuUnhealthy", &message);
            }
        }
    }

    fn report_impossible_pods(&self, events: &Events) {
        let mut pending = self.pods.all();
        pending.retain(|pod| pod.node.is_none());
        if pending.is_empty() {
            return;
        }
        let Some(largest) = LargestGpu::of(self.fleet.nodes.all().iter().map(|node| &**node)) else { return };
        for (pod, why) in pending.iter().filter_map(|pod| Some((pod, largest.rules_out(pod)?))) {
            events.warn(Subject::pod(pod), "InvalidGpuRequest", &why);
        }
    }
}

/// Resets the metric when the leader's term ends.
struct StuckMetric;

impl Drop for StuckMetric {
    fn drop(&mut self) {
        METRICS.gpu_nodes_stuck.set(0);
    }
}
