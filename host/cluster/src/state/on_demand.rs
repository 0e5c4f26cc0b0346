//! A watch that runs only while some revision reads what it keeps.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use reeve_engine::Text;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::api::cache::Cache;
use crate::api::{Client, Resource};
use crate::objects::Facts;
use crate::objects::details::Details;

/// A revision goes in force a moment after its trial, and should not need a second list.
const LINGER: Duration = Duration::from_secs(3);

pub(crate) struct OnDemand<T> {
    pub cache: Cache<Details<T>>,
    demands: watch::Sender<usize>,
}

/// Keeps a watch running until it is dropped.
pub(crate) struct Demand(watch::Sender<usize>);

impl Drop for Demand {
    fn drop(&mut self) {
        self.0.send_modify(|demands| *demands -= 1);
    }
}

impl<T> OnDemand<T>
where
    Details<T>: Facts,
{
    pub fn new(name: &str, resource: Resource) -> Self {
        Self { cache: Cache::new(name, resource.all()), demands: watch::Sender::new(0) }
    }

    pub fn demand(&self) -> Demand {
        self.demands.send_modify(|demands| *demands += 1);
        Demand(self.demands.clone())
    }

    pub fn is_stale(&self) -> bool {
        *self.demands.borrow() > 0 && !self.cache.is_fresh()
    }

    pub async fn watch(&self, client: &Client, changed: impl Fn(&Text)) -> Infallible {
        let on_change = |old: Option<&Details<T>>, new: Option<&Details<T>>| {
            new.or(old).into_iter().for_each(|it| changed(&it.name))
        };
        let mut demands = self.demands.subscribe();
        loop {
            let _ = demands.wait_for(|demands| *demands > 0).await;
            tokio::select! {
                never = self.cache.run(client, &on_change) => match never {},
                () = unwanted(&mut demands) => self.cache.clear(),
            }
        }
    }

    /// None if the watch does not run, or has not seen the object.
    pub fn get(&self, name: &str) -> Option<Arc<T>> {
        self.cache.get(name).map(|details| details.value.clone())
    }
}

async fn unwanted(demands: &mut watch::Receiver<usize>) {
    loop {
        let _ = demands.wait_for(|demands| *demands == 0).await;
        if timeout(LINGER, demands.wait_for(|demands| *demands > 0)).await.is_err() {
            return;
        }
    }
}
