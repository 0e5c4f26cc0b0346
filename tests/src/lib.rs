//! A real control plane, a proxy that injects faults in front of it, and the `reeve` binary as users run it.

pub mod api;
pub mod awaited;
pub mod chart;
pub mod cluster;
pub mod driver;
pub mod kubelet;
pub mod objects;
pub mod process;
pub mod proxy;
pub mod replicas;
pub mod scheduler;
pub mod webhook;

use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Far beyond what anything takes. It only turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// A path in the repository.
pub fn source(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// Waits for `look` to find something.
pub async fn wait_for<T>(what: &str, mut look: impl AsyncFnMut() -> Option<T>) -> T {
    let (started, mut pause) = (Instant::now(), Duration::from_millis(10));
    loop {
        if let Some(found) = look().await {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(Duration::from_millis(200));
    }
}

pub async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    wait_for(what, async || holds().await.then_some(())).await;
}

/// Like `assert!(text.contains(part))`, showing the text.
#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}
