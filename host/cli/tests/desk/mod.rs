//! Runs the binary where it can reach no cluster.

use std::path::{Path, PathBuf};
use std::process::Command;

pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// An empty folder to work in, with no kubeconfig in reach, and at most 8 GiB of address space.
pub struct Desk(pub tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(source(""), desk.0.path().join("repo")).unwrap();
        desk
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.0.path().join(name), content).unwrap();
        self
    }

    /// Expects the exit code, and returns all that was printed.
    #[track_caller]
    pub fn run(&self, code: i32, arguments: &str) -> String {
        let mut reeve = Command::new("sh");
        reeve.args(["-c", r#"ulimit -v 8388608 && exec "$0" "$@""#, env!("CARGO_BIN_EXE_reeve")]);
        reeve.args(arguments.split_whitespace()).current_dir(&self.0).env_clear();
        let output = reeve.env("HOME", self.0.path()).env("NVML_SCRIPT", "nvml").output().unwrap();
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(code), "{arguments}: {printed}");
        printed
    }

    #[track_caller]
    pub fn says(&self, code: i32, arguments: &str, part: &str) {
        let printed = self.run(code, arguments);
        assert!(printed.contains(part), "{arguments}: expected {part:?} in:\n{printed}");
    }
}
