//! Compiles each kind's built-in, so that a process with no other policy never starts the compiler.

#[path = "src/compiler.rs"]
mod compiler;

use std::path::Path;
use std::{env, fs};

use sha2::{Digest, Sha256};

fn main() -> wasmtime::Result<()> {
    // The default of --policy-max-memory. With a target named, the code suits every processor of that architecture.
    let engine = compiler::config(64 << 20).target(&env::var("TARGET")?).and_then(|it| wasmtime::Engine::new(it)).ok();
    for entry in fs::read_dir("../../policies")? {
        let (name, file) = entry.map(|entry| (entry.file_name(), entry.path().join("policy.wasm")))?;
        if file.exists() && name != "cel" {
            println!("cargo::rerun-if-changed={}", file.display());
            // A build for another architecture has no compiler for that, and leaves the work to each start.
            let bytes = fs::read(file)?;
            let code = engine.as_ref().and_then(|engine| engine.precompile_component(&bytes).ok());
            // Cargo goes by file times, so only the digest shows which bytes the code is for.
            let digest = format!("sha256:{}", hex::encode(Sha256::digest(bytes)));
            fs::write(Path::new(&env::var("OUT_DIR")?).join(name), [digest.into(), code.unwrap_or_default()].concat())?;
        }
    }
    println!("cargo::rerun-if-changed=src/decision.rs");
    Ok(())
}
