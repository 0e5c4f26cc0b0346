//! The leader's loop that keeps the stored mix close to the cluster's pods.

use std::collections::HashMap;
use std::time::Duration;

use reeve_engine::{Fact, Kind};

use crate::Never;
use crate::api::JsonConfigMap;
use crate::job::Term;
use crate::objects::mix::{CONFIG_MAP, Fleet, KEY, Shape};

const PERIOD: Duration = Duration::from_secs(2);

pub(super) async fn publish(Term { client, policies, source, .. }: &Term<'_>) -> Never {
    let (config_map, mut fleet) = (JsonConfigMap { name: CONFIG_MAP.into(), key: KEY }, Fleet::default());
    loop {
        let is_read = policies.in_force(Kind::GpuPlacement).reads(Fact::Mix);
        if let Some(stored) =
            source.imports.mix().filter(|_| is_read && !client.is_dry_run && source.gpu_pods.is_fresh())
        {
            let mut pods = HashMap::new();
            source
                .gpu_pods
                .all()
                .iter()
                .filter_map(|pod| Shape::of(pod))
                .for_each(|shape| *pods.entry(shape).or_default() += 1);
            fleet.update(source.nodes.all());
            if let Some(next) = stored.after(&pods, &mut fleet)
                && let Err(error) = config_map.write(client, &next).await
            {
                tracing::warn!(%error, "the mix of GPU pods is not updated");
            }
        }
        tokio::time::sleep(PERIOD).await;
    }
}
