//! Running futures side by side, and blocking work beside them.

use futures::future::BoxFuture;
use futures::stream::{FuturesUnordered, StreamExt};

use crate::{Error, Result};

/// What a task returns that runs until it is dropped.
pub(crate) type Never = std::convert::Infallible;

/// Tasks that never end. They run concurrently until dropped, and are not spawned, so they may borrow from the caller.
#[derive(Default)]
pub(crate) struct Tasks<'a>(FuturesUnordered<BoxFuture<'a, Never>>);

impl<'a> Tasks<'a> {
    pub fn add(&mut self, task: impl Future<Output = Never> + Send + 'a) {
        self.0.push(Box::pin(task));
    }

    pub async fn run(mut self) -> Never {
        // Unlike `select!` and `join_all`, this polls only the task that was woken.
        match self.0.next().await {
            Some(never) => never,
            None => std::future::pending().await,
        }
    }
}

/// Runs futures of different types as [`Tasks`].
macro_rules! together {
    ($($task:expr),+ $(,)?) => {{
        let mut tasks = $crate::tasks::Tasks::default();
        $(tasks.add($task);)+
        tasks.run().await
    }};
}
pub(crate) use together;

/// Runs any number of tasks of one type as [`Tasks`].
pub(crate) fn all_of<'a>(each: impl IntoIterator<Item: Future<Output = Never> + Send + 'a>) -> BoxFuture<'a, Never> {
    let mut tasks = Tasks::default();
    each.into_iter().for_each(|task| tasks.add(task));
    Box::pin(tasks.run())
}

/// Runs work that takes seconds, such as compiling, on a blocking thread.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::Failed(error.to_string()))?
}
