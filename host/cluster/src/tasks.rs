//! Running futures side by side, and blocking work beside them.

use futures::future::BoxFuture;
use futures::stream::{FuturesUnordered, StreamExt};

use crate::{Error, Result};

/// What a task returns that runs until it is dropped.
pub(crate) type Never = std::convert::Infallible;

/// Runs tasks that never end, until the caller drops them. They are not spawned, so they may borrow from the caller.
pub(crate) fn all_of<'a>(tasks: impl IntoIterator<Item: Future<Output = Never> + Send + 'a>) -> BoxFuture<'a, Never> {
    // Unlike `select!` and `join_all`, this polls only the task that was woken.
    let mut running = FuturesUnordered::from_iter(tasks).chain(futures::stream::pending()).fuse();
    Box::pin(async move { running.select_next_some().await })
}

/// Like [`all_of`], for tasks of different types.
macro_rules! together {
    ($($task:expr),+ $(,)?) => { $crate::all_of([$(futures::FutureExt::boxed($task)),+]).await };
}
pub(crate) use together;

/// Runs work that takes seconds, such as compiling, on a blocking thread.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::Failed(error.to_string()))?
}
