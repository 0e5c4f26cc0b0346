//! The folder in which commands keep compiled policies.

use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

/// None if the user has no cache folder, as in a pod. Fails if another user could change the folder's content.
pub fn folder() -> Result<Option<PathBuf>> {
    let Some(folder) = directories_next::BaseDirs::new().map(|dirs| dirs.cache_dir().join("reeve/compiled")) else {
        return Ok(None);
    };
    if DirBuilder::new().recursive(true).mode(0o700).create(&folder).is_err() {
        return Ok(None);
    }
    let found = folder.symlink_metadata().with_context(|| folder.display().to_string())?;
    let user = rustix::process::geteuid().as_raw();
    let is_private = found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0;
    ensure!(is_private, "{} must be a folder of yours with mode 700", folder.display());
    // Whoever can write to a parent folder can replace the whole cache.
    let folder = folder.canonicalize()?;
    for above in folder.ancestors() {
        let found = above.metadata()?;
        let is_open = found.mode() & 0o1002 == 0o002;
        ensure!([0, user].contains(&found.uid()) && !is_open, "another user can change {}", above.display());
    }
    Ok(Some(folder))
}
