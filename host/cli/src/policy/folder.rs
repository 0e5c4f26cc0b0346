//! What `apply` asks of a policy's folder: its cases pass, and no file that belongs to the policy goes unread.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use reeve_engine::cases::{self, Options};
use reeve_engine::{Kind, Module};
use serde_json::Value;

use crate::input;
use crate::output::count;

const CASES: &str = "cases.yaml";

/// `given` has the kind, if the policy was read from the folder's `KIND.wasm` and `KIND.yaml`.
pub fn check(folder: &Path, (module, given): &(Arc<Module>, Options)) -> Result<()> {
    let stem = given.kind.map_or("policy", Kind::name);
    let read = [CASES.into(), format!("{stem}.wasm")].into_iter().chain(given.kind.map(|kind| format!("{kind}.yaml")));
    let read = Vec::from_iter(read.map(|name| folder.join(name)));
    for entry in folder.read_dir()? {
        let file = entry?.path();
        if !read.contains(&file) && is_part_of_a_policy(&file) {
            let names = format!("a folder has {CASES}, and either policy.wasm or else KIND.wasm and KIND.yaml");
            bail!("{} would be left out; rename or move it: {names}", file.display());
        }
    }
    if folder.join(CASES).exists() {
        let results = cases::run(module, &input::read(&folder.join(CASES))?, given);
        let results = results.map_err(|why| anyhow!("the cases cannot be run: {why}"))?;
        if let [first, others @ ..] = &Vec::from_iter(results.iter().filter(|case| !case.passed))[..] {
            let (failed, all) = (others.len() + 1, count(results.len(), "case"));
            bail!("{failed} of {all} failed, first {:?}; see `reeve policy test {}`", first.name, folder.display());
        }
    }
    Ok(())
}

/// Whether `file` is a module, cases or settings. Other YAML, such as a manifest, may lie beside a policy.
fn is_part_of_a_policy(file: &Path) -> bool {
    let [stem, extension] =
        [file.file_stem(), file.extension()].map(|part| part.unwrap_or_default().to_string_lossy().to_lowercase());
    let content = || input::document::<BTreeMap<String, Value>>(file);
    match &*extension {
        _ if stem.starts_with('.') => false,
        "wasm" => true,
        "yaml" | "yml" => {
            let is_flat = |map: BTreeMap<_, Value>| map.values().all(|value| !value.is_object() && !value.is_array());
            stem == "cases" || stem.parse::<Kind>().is_ok() || content().is_ok_and(is_flat)
        }
        _ => false,
    }
}
