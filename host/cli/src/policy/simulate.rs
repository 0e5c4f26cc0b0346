//! `reeve policy simulate`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use futures::future::try_join_all;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reeve_cluster::{SimulatedExtender, commands, policy};
use reeve_engine::{Engine, Kind, Policies, Revision, RevisionInfo, one_line};
use reeve_simulator::{Experiment, Progress, Summary, Waits, Workload, plot};
use serde::Serialize;

use super::module::{Choices, HELP, ModuleArg};
use crate::flags::Global;
use crate::from::FromFiles;
use crate::output::{count, refused, table, usage};

const KIND: Kind = Kind::GpuPlacement;
/// The length of one run on the progress bar.
const TICKS: f64 = 1e12;

#[derive(Args)]
pub struct SimulateFlags {
    #[arg(help = format!("{HELP}. Without it, the revision in force"))]
    module: Option<ModuleArg>,
    #[command(flatten)]
    choices: Choices,
    /// The module to compare with. Without it, the revision in force
    #[arg(long, value_name = "MODULE")]
    against: Option<ModuleArg>,
    #[command(flatten)]
    from: FromFiles,
    /// Pods arrive until they ask for this share of the GPUs
    #[arg(long, default_value = "130%", value_parser = load, value_name = "N%", conflicts_with = "replay")]
    load: usize,
    /// How many runs to make, each with its own order of pods
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u64).range(1..=1000), value_name = "COUNT")]
    seeds: u64,
    /// Pods come and go at their recorded times instead, and wait until they fit
    #[arg(long)]
    replay: bool,
    /// Draw what each policy gives out, as an SVG
    #[arg(long, value_parser = svg_file, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Exit 3 unless MODULE gives out at least this many more percentage points of the GPUs
    #[arg(long, allow_negative_numbers = true, value_parser = points, value_name = "POINTS")]
    min_gain: Option<f64>,
}

fn load(text: &str) -> Result<usize, &'static str> {
    let percent = text.trim().trim_end_matches('%').parse().ok();
    percent.filter(|percent| (1..=1000).contains(percent)).ok_or("expected a whole percent from 1% to 1000%")
}

fn svg_file(text: &str) -> Result<PathBuf, &'static str> {
    let file = PathBuf::from(text);
    if file.extension().is_none_or(|it| it.eq_ignore_ascii_case("svg")) { Ok(file) } else { Err("the plot is an SVG") }
}

fn points(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|points| (-100.0..=100.0).contains(points)).ok_or("expected a number from -100 to 100")
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    nodes: usize,
    gpus: usize,
    pods: usize,
    seeds: u64,
    candidate: &'a Side,
    against: Option<&'a Side>,
    /// In percentage points of the GPUs.
    gain: Option<f64>,
    conclusion: String,
    not_modelled: &'a BTreeMap<String, usize>,
}

#[derive(Serialize)]
struct Side {
    #[serde(flatten)]
    revision: RevisionInfo,
    #[serde(flatten)]
    summary: Summary,
}

impl Side {
    /// The first setting that tells this side from another of the same policy, such as `, strategy=spread`.
    fn distinction(&self, sides: &[Self]) -> String {
        let RevisionInfo { name, settings, .. } = &self.revision;
        let namesakes = || sides.iter().map(|side| &side.revision).filter(|other| other.name == *name);
        let differing = settings.iter().find(|(key, value)| namesakes().any(|it| it.settings.get(*key) != Some(value)));
        differing.map(|(key, value)| format!(", {:.40}", one_line(&format!("{key}={value}")))).unwrap_or_default()
    }
}

impl SimulateFlags {
    pub async fn run(mut self, global: &Global) -> Result<()> {
        ensure!(*self.choices.kind.get_or_insert(KIND) == KIND, usage(format!("only {KIND} can be simulated")));
        let engine = global.engine()?;
        let objects = Arc::new(self.from.or_snapshot(global, &engine).await?);
        let client = commands::open(objects.clone(), global.access.namespace.as_deref())?;
        let policies = Policies::builtin(engine.clone(), &[KIND])?;
        policy::load(&client, &policies).await;
        let in_force = async || match policies.in_force(KIND).revision {
            Some(revision) => Ok(revision),
            None => commands::last_in_force(&client, &policies, KIND).await,
        };
        let revisions = self.revisions(&engine, in_force).await?;
        ensure!(revisions.len() == 2 || self.min_gain.is_none(), usage("--min-gain needs a MODULE to compare"));

        let extenders =
            try_join_all(revisions.iter().map(|it| SimulatedExtender::new(&client, &policies, it.clone()))).await?;
        let workload = Arc::new(Workload::new(&objects, &extenders[0])?);
        let experiment = if self.replay { Experiment::Replay } else { Experiment::Fill { load: self.load } };
        let (progress, mut sides) = (progress_bar(self.seeds * revisions.len() as u64)?, Vec::new());
        for (revision, extender) in revisions.iter().zip(&extenders) {
            sides.push(Side {
                revision: revision.info(),
                summary: experiment.run(&workload, extender, self.seeds, &progress).await?,
            });
        }
        drop(progress);

        let (candidate, against, measure) = (&sides[0], sides.get(1), experiment.measure());
        let gain = against.map(|against| candidate.summary.allocated[&measure] - against.summary.allocated[&measure]);
        let (nodes, gpus, pods) = (workload.node_count(), workload.gpus, workload.pod_count());
        let conclusion = conclusion(&sides, &measure, gpus);
        let report = Report {
            nodes,
            gpus,
            pods,
            seeds: self.seeds,
            candidate,
            against,
            gain,
            conclusion,
            not_modelled: &workload.not_modelled,
        };
        global.output.show(&report, |report| describe(report, &sides))?;
        if let Some(file) = &self.plot {
            let curves = Vec::from_iter(TITLES.iter().zip(&sides).map(|(title, side)| {
                (format!("{title}: {}{}", one_line(&side.revision.name), side.distinction(&sides)), &side.summary)
            }));
            std::fs::write(file, plot(experiment, &curves)?)
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
        match gain.zip(self.min_gain).filter(|(gain, least)| gain < least) {
            Some((gain, least)) => Err(refused(format!("the gain is {gain:.2} points, less than --min-gain {least}"))),
            None => Ok(()),
        }
    }

    /// The candidate, and any revision to compare it with.
    async fn revisions(
        &self,
        engine: &Engine,
        in_force: impl AsyncFn() -> reeve_cluster::Result<Arc<Revision>>,
    ) -> Result<Vec<Arc<Revision>>> {
        let settings = self.choices.settings()?;
        let is_in_force = self.module.is_none() && settings.is_empty();
        let candidate = match &self.module {
            Some(module) => self.choices.revision(module, &module.load(engine)?)?,
            None => {
                let revision = in_force().await?;
                Revision::new(
                    revision.module.clone(),
                    KIND,
                    revision.settings.clone().into_iter().chain(settings).collect(),
                )?
            }
        };
        let against = match &self.against {
            Some(named) => {
                let (module, given) = named.load(engine)?;
                Some(Arc::new(Revision::new(module, KIND, given.settings).with_context(|| named.to_string())?))
            }
            None if is_in_force => None,
            None => Some(in_force().await?),
        };
        Ok([Arc::new(candidate)].into_iter().chain(against).collect())
    }
}

/// It shows only at a terminal, and goes when the result is dropped.
fn progress_bar(runs: u64) -> Result<Progress> {
    let style = ProgressStyle::with_template("Simulating {wide_bar} {percent}%, {eta} left")?;
    let bar = ProgressBar::new(runs * TICKS as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    Ok(Arc::new(move |share| bar.inc((share * TICKS) as u64)))
}

const TITLES: [&str; 2] = ["Candidate", "Against"];

fn time(seconds: f64) -> String {
    humantime::format_duration(Duration::from_secs(seconds.round() as u64)).to_string()
}

fn conclusion(sides: &[Side], measure: &str, gpus: usize) -> String {
    let work = |points: f64| points.abs() * gpus as f64 / 100.0;
    let [candidate, against] = match sides {
        [candidate, against] => [&candidate.summary, &against.summary],
        _ => {
            return format!(
                "It holds the work of {:.0} of the {gpus} GPUs.",
                work(sides[0].summary.allocated[measure])
            );
        }
    };
    let (gain, spread) = match candidate.waits.as_ref().zip(against.waits.as_ref()) {
        Some((ours, theirs)) => {
            (theirs.mean_seconds - ours.mean_seconds, ours.spread_seconds.max(theirs.spread_seconds))
        }
        None => (
            candidate.allocated[measure] - against.allocated[measure],
            candidate.spread[measure].max(against.spread[measure]),
        ),
    };
    let direction = |better, worse| if gain > 0.0 { better } else { worse };
    if gain.abs() <= spread {
        "The difference is within the spread over the seeds.".into()
    } else if candidate.waits.is_some() {
        format!("Under the candidate, the mean wait is {} {}.", time(gain.abs()), direction("shorter", "longer"))
    } else {
        let decimals = usize::from(work(gain) < 10.0);
        format!("The candidate holds the work of {:.decimals$} {} GPUs.", work(gain), direction("more", "fewer"))
    }
}

fn describe(report: &Report<'_>, sides: &[Side]) -> String {
    let mut rows = Vec::new();
    let mut row = |title: &str, cell: &dyn Fn(&Summary) -> String| {
        rows.push([
            title.into(),
            cell(&sides[0].summary),
            sides.get(1).map(|side| cell(&side.summary)).unwrap_or_default(),
        ]);
    };
    let mut keys = Vec::from_iter(sides[0].summary.allocated.keys());
    keys.sort_by_key(|key| key.parse::<usize>().ok());
    for key in keys {
        let when = if key.parse::<usize>().is_ok() { format!("at {key}% asked for") } else { key.clone() };
        row(&format!("GPU given out, {when}"), &|it| format!("{:.1}% ± {:.1}", it.allocated[key], it.spread[key]));
    }
    row("First GPU pod refused", &|it| {
        it.first_refusal.map_or("never".into(), |percent| format!("at {percent:.0}% asked for"))
    });
    if sides[0].summary.waits.is_some() {
        let waits = |cell: fn(&Waits) -> String| move |it: &Summary| it.waits.as_ref().map(cell).unwrap_or_default();
        row("Wait, mean", &waits(|it| format!("{} ± {}", time(it.mean_seconds), time(it.spread_seconds))));
        row("Wait, p99", &waits(|it| time(it.p99_seconds)));
        row(
            "Pods that waited",
            &waits(|it| format!("{:.0}, of which {:.0} never started", it.waited, it.never_started)),
        );
    }
    for (cause, title) in
        CAUSES.iter().filter(|(cause, _)| sides.iter().any(|side| side.summary.stranded.get(cause) >= Some(&0.05)))
    {
        row(&format!("Stranded {title}"), &|it| format!("{:.1}%", it.stranded.get(cause).unwrap_or(&0.0)));
    }
    row("Whole nodes free", &|it| format!("{:.0}", it.free_nodes));

    let [nodes, gpus, pods, seeds] =
        [(report.nodes, "node"), (report.gpus, "GPU"), (report.pods, "pod"), (report.seeds as usize, "seed")]
            .map(|(number, noun)| count(number, noun));
    let mut lines = Vec::from_iter(TITLES.iter().zip(sides).map(|(title, side)| {
        format!("{:11}{}{}", format!("{title}:"), one_line(&side.revision.to_string()), side.distinction(sides))
    }));
    lines.push(format!("{nodes} with {gpus}; a workload of {pods}; {seeds}.\n"));
    lines.push(match sides.len() {
        1 => table(["", "CANDIDATE"], rows.into_iter().map(|[title, cell, _]| [title, cell])),
        _ => table(["", "CANDIDATE", "AGAINST"], rows),
    });
    for (title, side) in TITLES.iter().zip(sides).filter(|(_, side)| !side.summary.most_refused.is_empty()) {
        let shapes = side.summary.most_refused.iter().map(|it| format!("\n  {:6.1} pods: {}", it.pods, it.shape));
        lines.push(format!("\n{title} refused most:{}", String::from_iter(shapes)));
    }
    let left_out =
        Vec::from_iter(report.not_modelled.iter().map(|(what, objects)| format!("{} ({objects})", one_line(what))));
    lines.extend((!left_out.is_empty()).then(|| format!("\nNot modelled: {}.", left_out.join("; "))));
    lines.push(format!("\n{}", report.conclusion));
    lines.join("\n")
}

const CAUSES: [(&str, &str); 6] = [
    ("fragments", "in pieces too small or too few"),
    ("cpu", "for lack of CPU"),
    ("memory", "for lack of memory"),
    ("pods", "by a node's limit of pods"),
    ("constraints", "by selectors and taints"),
    ("policy", "by the policy's refusals"),
];
