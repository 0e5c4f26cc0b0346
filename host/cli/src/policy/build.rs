//! From a policy's folder to its `policy.wasm`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, bail, ensure};
use reeve_engine::Engine;
use serde_json::{Value, json};
use walkdir::{DirEntry, WalkDir};

/// The extensions of source files, for languages other than Rust.
const SOURCES: [&str; 8] = ["py", "js", "mjs", "ts", "go", "c", "cpp", "wit"];
const TARGET: &str = "wasm32-unknown-unknown";
const PROFILE: [&str; 6] =
    ["inherits='release'", "opt-level=3", "lto=true", "codegen-units=1", "panic='abort'", "strip=true"];
/// The host wipes a guest's memory after each call, so Rust's usual 1 MiB of stack would dominate a decision's time.
const STACK: usize = 64 << 10;

pub fn makes_a_module(folder: &Path) -> bool {
    ["policy.wasm", "Cargo.toml", "policy.py"].iter().any(|file| folder.join(file).exists())
}

fn is_rust(folder: &Path) -> bool {
    folder.join("Cargo.toml").exists()
}

/// The layout of `policy new`. A build needs `wit/world.wit`, which names the policy's kind.
fn is_python(folder: &Path) -> bool {
    folder.join("policy.py").exists() && folder.join("wit/world.wit").exists()
}

/// Returns the component's file.
pub fn build(engine: &Engine, folder: &Path) -> Result<PathBuf> {
    // Write a draft and rename it, so that a controller watching this folder never reads half a file.
    let (file, draft) = (folder.join("policy.wasm"), folder.join(".policy.wasm.new"));
    let unwritable = || format!("cannot write {}", file.display());
    if is_rust(folder) {
        std::fs::write(&draft, build_rust(folder)?).with_context(unwritable)?;
    } else if is_python(folder) {
        build_python(folder, &std::path::absolute(&draft)?)?;
    } else {
        let other =
            "make a policy with `reeve policy new`; other languages build with their own tools, and CEL needs no build";
        bail!("{} has no Cargo.toml, and no policy.py with wit/world.wit; {other}", folder.display());
    }
    // A fresh build has no signature yet, so it is loaded without keys.
    let loaded = engine.read(&draft).and_then(|built| engine.clone().with_verifier(Default::default()).load(&built));
    let loaded = loaded.inspect_err(|_| drop(std::fs::remove_file(&draft)));
    loaded.with_context(|| format!("{} builds, but is no policy", folder.display()))?;
    std::fs::rename(&draft, &file).with_context(unwritable)?;
    Ok(file)
}

/// Builds a crate into a component: the same bytes on any machine with the same compiler.
fn build_rust(folder: &Path) -> Result<Vec<u8>> {
    check_rust_target(folder)?;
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

fn check_rust_target(folder: &Path) -> Result<()> {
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

fn build_python(folder: &Path, output: &Path) -> Result<()> {
    let mut tool = Command::new("componentize-py");
    tool.args(["--quiet", "-d", "wit", "componentize", "policy", "-o"]).arg(output).current_dir(folder);
    let (source, advice) = (folder.join("policy.py"), "`pip install componentize-py`");
    let missing =
        |error| anyhow!("{} needs a build, and componentize-py does not run: {error}; {advice}", source.display());
    let status = tool.stdout(std::io::stderr()).status().map_err(missing)?;
    ensure!(status.success(), "{} does not build; componentize-py has said why", folder.display());
    Ok(())
}

/// The folder's component, built first if it is missing or older than its source.
pub fn up_to_date(engine: &Engine, folder: &Path) -> Result<PathBuf> {
    let file = folder.join("policy.wasm");
    let built = file.metadata().and_then(|metadata| metadata.modified()).ok();
    let Some((_, newest)) = sources(folder).max().filter(|(changed, _)| Some(*changed) > built) else {
        return Ok(file);
    };
    let (shown, advice) = (file.display(), "build it again, or name the .wasm file to use it as it is");
    ensure!(is_rust(folder) || is_python(folder), "{shown} is missing or older than {}; {advice}", newest.display());
    build(engine, folder)
}

/// Each source file's modification time and path. Folders under `src` count too, since only they show a deletion.
fn sources(folder: &Path) -> impl Iterator<Item = (SystemTime, PathBuf)> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.') || name == "node_modules" || entry.depth() == 1 && name == "target")
    };
    let is_source = |entry: &DirEntry| match is_rust(folder) {
        true => ["Cargo.toml", "src"].iter().any(|source| entry.path().starts_with(folder.join(source))),
        false => entry.path().extension().is_some_and(|ending| SOURCES.iter().any(|source| ending == *source)),
    };
    let entries = WalkDir::new(folder).into_iter().filter_entry(is_searched).flatten().filter(is_source);
    entries.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.into_path())))
}
