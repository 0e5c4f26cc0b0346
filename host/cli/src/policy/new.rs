//! `reeve policy new`. The folder gets its own copy of the WIT, and of the SDK, so it builds anywhere.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use reeve_engine::Kind;
use rust_embed::Embed;
use serde_json::{Value, json};

use crate::flags::Global;
use crate::output::usage;

const WIT: &str = include_str!("../../../../wit/policy.wit");
const WITHOUT: &str = "const WITHOUT: &[&str] = ";

/// The templates, the examples and the SDK, embedded so that `new` needs no checkout of reeve.
#[derive(Embed)]
#[folder = "../../policies"]
#[include = "{*/src/*.rs,*.py,*.yaml,sdk/Cargo.toml}"]
#[exclude = "{cel/*,*/target/*}"]
struct Sources;

/// In order of preference: the default is the first language that has the template.
#[derive(Clone, Copy, derive_more::Display, PartialEq, ValueEnum)]
#[display(rename_all = "lowercase")]
enum Language {
    Rust,
    Cel,
    Python,
}

#[derive(Args)]
#[command(allow_missing_positional = true)]
pub struct NewFlags {
    #[arg(required_unless_present = "from", help = format!("One of {}", Kind::list(Kind::ALL)))]
    kind: Option<Kind>,
    /// A new or empty folder
    dir: PathBuf,
    /// cel needs no compiler. The default is rust, or the example's own
    #[arg(long)]
    language: Option<Language>,
    /// Start from this example
    #[arg(long, value_name = "EXAMPLE", value_parser = examples())]
    from: Option<String>,
}

fn examples() -> PossibleValuesParser {
    let example = |path: Cow<str>| Some(path.strip_prefix("examples/")?.split_once('/')?.0.to_owned());
    PossibleValuesParser::new(BTreeSet::from_iter(Sources::iter().filter_map(example)))
}

fn source(path: &str) -> Option<String> {
    Sources::get(path).map(|file| String::from_utf8_lossy(&file.data).into())
}

impl NewFlags {
    pub fn run(self, global: &Global) -> Result<()> {
        let (kind, folder) = (self.kind()?, &self.dir);
        let what = self.from.clone().unwrap_or(kind.to_string());
        let templates =
            Language::value_variants().iter().filter_map(|&language| Some((language, self.template(kind, language)?)));
        let mut templates = Vec::from_iter(templates);
        let languages = Vec::from_iter(templates.iter().map(|(language, _)| language.to_string())).join(" and ");
        templates.retain(|(language, _)| self.language.is_none_or(|wanted| wanted == *language));
        let (language, own_files) =
            templates.first().ok_or_else(|| usage(format!("{what} comes only in {languages}")))?;

        let unwritable = || format!("cannot write to {}", folder.display());
        std::fs::create_dir_all(folder).with_context(unwritable)?;
        let is_empty = folder.read_dir().with_context(unwritable)?.flatten().all(|entry| entry.file_name() == ".git");
        ensure!(is_empty, "{} is not empty; name a new folder", folder.display());
        let name = crate_name(&folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy());
        for (path, text) in own_files.iter().chain(&project_files(kind, *language, &name)) {
            let file = folder.join(path);
            std::fs::create_dir_all(file.parent().unwrap_or(folder)).with_context(unwritable)?;
            std::fs::write(file, text).with_context(unwritable)?;
        }
        let (shown, (source, _)) = (folder.display(), &own_files[0]);
        let next = format!("Edit {shown}/{source} and {shown}/cases.yaml, then run: reeve policy test {shown}");
        global.output.show(&json!({"dir": folder}), |_| next)
    }

    /// The kind that was named, or the kind in the example's `cases.yaml`.
    fn kind(&self) -> Result<Kind> {
        let Some(example) = &self.from else { return self.kind.context("name a kind") };
        let cases = source(&format!("examples/{example}/cases.yaml")).unwrap_or_default();
        let kind =
            serde_json::from_value(reeve_engine::yaml::read::<Value>(cases.as_bytes()).map_err(usage)?["kind"].take())?;
        let other_kind = || usage(format!("{example} is of another kind; leave the kind out"));
        self.kind.is_none_or(|given| given == kind).then_some(kind).ok_or_else(other_kind)
    }

    /// The main source file, the case file and any further source, each as its path and text. None if there is no such template.
    fn template(&self, kind: Kind, language: Language) -> Option<Vec<(String, String)>> {
        let folder = match (&self.from, language) {
            (Some(example), _) => format!("examples/{example}"),
            (None, Language::Rust) => kind.to_string(),
            (None, _) => format!("templates/{language}/{kind}"),
        };
        let file = match language {
            Language::Rust => "src/lib.rs".into(),
            Language::Cel => format!("{kind}.yaml"),
            Language::Python => "policy.py".into(),
        };
        let text = source(&format!("{folder}/{file}")).or_else(|| source(&format!("{folder}/{language}/{file}")))?;
        // A copy will be changed, and may come to read an input that its original does without.
        let blanks = text.lines().find(|line| line.starts_with(WITHOUT));
        let text = blanks.map_or(text.clone(), |line| text.replace(line, &format!("{WITHOUT}&[];")));
        let paths = Sources::iter().filter_map(|path| Some(path.strip_prefix(&folder)?.strip_prefix('/')?.to_owned()));
        let more = paths.filter(|path| path == "cases.yaml" || language == Language::Rust && path.starts_with("src/"));
        let more =
            more.filter(|path| *path != file).filter_map(|path| Some((source(&format!("{folder}/{path}"))?, path)));
        Some([(file.clone(), text)].into_iter().chain(more.map(|(text, path)| (path, text))).collect())
    }
}

/// The other files that a language needs, each with its path.
fn project_files(kind: Kind, language: Language, name: &str) -> Vec<(String, String)> {
    let owned = |(path, text): (&str, &str)| (path.into(), text.into());
    match language {
        Language::Cel => Vec::new(),
        Language::Python => {
            let world = format!(
                "package local:policy;\n\nworld policy {{\n    include reeve:policy/{kind}-policy@0.1.0;\n    \
                 // For more facts, which the host then watches:\n    // import reeve:policy/facts@0.1.0;\n}}\n"
            );
            let wit = [("wit/world.wit", &*world), ("wit/deps/reeve/policy.wit", WIT)];
            wit.into_iter().chain([(".gitignore", "__pycache__\n")]).map(owned).collect()
        }
        Language::Rust => {
            let manifest = format!(
                "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\npublish = false\n\n\
                 [dependencies]\nreeve-policy = {{ path = \"reeve/policies/sdk\" }}\n\n[workspace]\n"
            );
            let own = [("Cargo.toml", &*manifest), (".gitignore", "/target\n"), ("reeve/wit/policy.wit", WIT)];
            let sdk = Sources::iter().filter(|path| path.starts_with("sdk/"));
            let sdk = sdk.filter_map(|path| Some((format!("reeve/policies/{path}"), source(&path)?)));
            sdk.chain(own.map(owned)).collect()
        }
    }
}

/// A name that Cargo takes, and that does not shadow the SDK.
fn crate_name(folder: &str) -> String {
    let words = folder.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = Vec::from_iter(words).join("-").to_lowercase();
    let is_usable = name.starts_with(|letter: char| letter.is_ascii_alphabetic()) && name != "reeve-policy";
    if is_usable { name } else { format!("my-{name}").trim_end_matches('-').into() }
}
