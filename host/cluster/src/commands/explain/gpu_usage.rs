//! Explains `gpu-usage`.

use std::sync::Arc;

use reeve_engine::gpu_usage::{Gpu, Tenant, Verdict};

use super::Explainer;
use crate::error::Result;
use crate::jobs::gpu_usage::{obstacle, victim};
use crate::objects::{PodId, inventory};
use crate::state::readings;

impl Explainer<'_> {
    pub(crate) async fn usage(&mut self, only: Option<&PodId>) -> Result<()> {
        let (reading, now) = (readings::read(self.client, &self.node).await?, self.client.now());
        let Some(reading) = reading.filter(|reading| now < reading.expires) else {
            self.notes.push("The node has no recent reading. Its agent makes them with --usage.".into());
            return Ok(());
        };
        let flaws = reading.gpus.iter().filter_map(|gpu| Some((gpu.index, gpu.flaw.as_ref()?)));
        self.notes.extend(flaws.map(|(gpu, flaw)| format!("No policy is asked about GPU {gpu}: {flaw}.")));
        let live = inventory::read_pods(self.client, &self.node.facts.name).await?;
        let pods = Vec::from_iter(live.into_iter().map(Arc::new));
        let is_named = |it: &Tenant| only.is_none_or(|pod| pod.is(&PodId::new(&it.pod.namespace, &it.pod.name)));
        for input in readings::inputs(&self.node, &pods, &reading, now) {
            let waits = match self.report.scope.gpu_evict_qps > 0.0 {
                true => obstacle(&reading, input.gpu.index, &pods, now),
                false => Some("the controller runs without --gpu-evict-qps"),
            };
            if input.gpu.tenants.iter().any(is_named) {
                self.ask(&input, &pods, |verdicts| consequences(&input.gpu, verdicts.map_or(&[], |all| all), waits))
                    .await?;
            }
        }
        if self.decisions.is_empty() {
            self.notes
                .push(format!("The reading has no {}pod with a share.", if only.is_some() { "such " } else { "" }));
        }
        Ok(())
    }
}

fn consequences(gpu: &Gpu, verdicts: &[Verdict], waits: Option<&str>) -> Vec<String> {
    let name = |tenant: &Tenant| format!("{}/{}", tenant.pod.namespace, tenant.pod.name);
    let warned = gpu.tenants.iter().zip(verdicts).filter(|(_, verdict)| **verdict != Verdict::Allow);
    let mut lines = Vec::from_iter(warned.map(|(tenant, _)| format!("Pod {} gets an Event.", name(tenant))));
    lines.extend(victim(gpu, verdicts, |_| true).map(|(tenant, _)| match waits {
        Some(why) => format!("Pod {} is not evicted now: {why}.", name(tenant)),
        None => format!("The leader evicts pod {}, as its rate and the pod's disruption budget allow.", name(tenant)),
    }));
    lines.extend(lines.is_empty().then(|| "Nothing is done.".into()));
    lines
}
