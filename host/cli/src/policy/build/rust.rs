//! Builds a Rust crate into a component: the same bytes on any machine with the same compiler.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};

const TARGET: &str = "wasm32-unknown-unknown";
const PROFILE: [&str; 6] =
    ["inherits='release'", "opt-level=3", "lto=true", "codegen-units=1", "panic='abort'", "strip=true"];
/// The host wipes a guest's memory after each call, so Rust's usual 1 MiB of stack would dominate a decision's time.
const STACK: usize = 64 << 10;

pub fn build(folder: &Path) -> Result<Vec<u8>> {
    check_target(folder)?;
    if anonymous_paths().is_empty() {
        // The registry's source folder must exist to be remapped, and `cargo tree` creates it.
        let mut unpack = Command::new("cargo");
        unpack.args(["tree", "--target", TARGET]).current_dir(folder).output().context("cannot run cargo")?;
    }
    let mut cargo = Command::new("cargo");
    cargo.args(["rustc", "--lib", "--crate-type=cdylib", "--profile=policy", "--target", TARGET]);
    cargo.args(PROFILE.map(|setting| format!("--config=profile.policy.{setting}")));
    cargo.arg(format!("--config=target.{TARGET}.rustflags={}", json!(anonymous_paths())));
    cargo.args(["--message-format=json-render-diagnostics", "--", &format!("-Clink-arg=-zstack-size={STACK}")]);
    let output = cargo.current_dir(folder).stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    ensure!(output.status.success(), "{} does not build; cargo has said why", folder.display());

    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten();
    let files = messages.filter_map(|message| message["filenames"].as_array().cloned()).flatten();
    let core = files.filter_map(|file| file.as_str().filter(|file| file.ends_with(".wasm")).map(PathBuf::from)).last();
    let core = std::fs::read(core.context("cargo built no .wasm file")?)?;
    wit_component::ComponentEncoder::default().validate(true).module(&core)?.encode()
}

pub fn check_target(folder: &Path) -> Result<()> {
    let rustc = Command::new("rustc").args(["--print=target-libdir", "--target", TARGET]).current_dir(folder).output();
    let rustc = rustc.map_err(|error| anyhow!("cannot run rustc: {error}; install Rust from https://rustup.rs"))?;
    ensure!(
        Path::new(String::from_utf8_lossy(&rustc.stdout).trim()).is_dir(),
        "Rust's Wasm target is missing; run `rustup target add {TARGET}`, \
         or with conda's Rust `conda install -c conda-forge rust-std-{TARGET}`"
    );
    Ok(())
}

/// Flags for rustc that keep this machine's paths out of the component's panic messages.
fn anonymous_paths() -> Vec<String> {
    let home =
        std::env::var_os("CARGO_HOME").map(PathBuf::from).or(std::env::home_dir().map(|home| home.join(".cargo")));
    let sources = home.unwrap_or_default().join("registry/src");
    let registries = sources.read_dir().into_iter().flatten().flatten().map(|registry| registry.path());
    registries.map(|registry| format!("--remap-path-prefix={}=crates", registry.display())).collect()
}
