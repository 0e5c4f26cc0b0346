//! `reeve policy test`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use clap::Args;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use reeve_engine::cases::{self, CaseResult};
use reeve_engine::{Engine, one_line};
use serde::Serialize;

use super::module::{HELP, ModuleArg};
use crate::flags::Global;
use crate::input;
use crate::output::{Format, count, print, refused, remark, table, usage};

#[derive(Args)]
pub struct TestFlags {
    #[arg(help = HELP)]
    module: ModuleArg,
    /// The case file, or more folders. A folder's cases are in its cases.yaml
    #[arg(value_name = "CASES|DIR")]
    more: Vec<PathBuf>,
    /// Run only the cases whose name contains this
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
}

/// The results of one case file, or why the file could not be run.
struct Suite {
    file: PathBuf,
    results: Result<Vec<CaseResult>>,
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    result: &'a CaseResult,
    file: &'a Path,
}

impl TestFlags {
    pub fn run(self, global: &Global) -> Result<()> {
        let (engine, planned) = (global.engine()?, self.modules_and_files()?);
        let run =
            |(module, file): (ModuleArg, PathBuf)| Suite { results: self.run_file(&engine, &module, &file), file };
        let mut suites = Vec::from_iter(planned.into_iter().map(run));
        let results = Vec::from_iter(suites.iter().flat_map(Suite::shown));
        let (ran, failed) = (results.len(), results.iter().filter(|case| !case.result.passed).count());
        match global.output {
            Format::Junit => print(&junit(&suites).to_string()?)?,
            _ if results.is_empty() => {}
            format => format.show(&results, |_| {
                format!("{}\n\n{} of {} passed", describe(&suites), ran - failed, count(ran, "case"))
            })?,
        }
        if let [Suite { results: Err(_), .. }] = suites[..] {
            return suites.remove(0).results.map(drop);
        }
        let errors = Vec::from_iter(suites.iter().filter_map(|suite| suite.results.as_ref().err()));
        errors.iter().for_each(|error| remark(&format!("{error:#}")));
        match (errors.len(), ran, failed) {
            (unusable @ 1.., ..) => bail!("{unusable} of {} could not be tested", count(suites.len(), "folder")),
            (_, 0, _) => Err(usage(format!("no case has {:?} in its name", self.run.unwrap_or_default()))),
            (_, _, 0) => Ok(()),
            _ => Err(refused(format!("{failed} of {} failed", count(ran, "case")))),
        }
    }

    fn modules_and_files(&self) -> Result<Vec<(ModuleArg, PathBuf)>> {
        let with_its_cases = |folder: &PathBuf| (ModuleArg::Path(folder.clone()), folder.join("cases.yaml"));
        match (&self.module, &self.more[..]) {
            (module, [file]) if !file.is_dir() => Ok(vec![(module.clone(), file.clone())]),
            (ModuleArg::Path(first), more) if !first.is_file() => match more.iter().find(|path| path.is_file()) {
                Some(file) => Err(usage(format!("{} is no folder; a case file goes with one module", file.display()))),
                None => Ok([first].into_iter().chain(more).map(with_its_cases).collect()),
            },
            (module, _) => Err(usage(format!("name one case file too: reeve policy test {module} CASES"))),
        }
    }

    fn run_file(&self, engine: &Engine, module: &ModuleArg, file: &Path) -> Result<Vec<CaseResult>> {
        let (module, mut given) = module.load(engine)?;
        given.name = self.run.clone().unwrap_or_default();
        let results = cases::run(&module, &input::read(file)?, &given);
        results.map_err(|cause| anyhow!("{}: {cause}", file.display()))
    }
}

impl Suite {
    fn shown(&self) -> impl Iterator<Item = Shown<'_>> {
        self.results.iter().flatten().map(|result| Shown { result, file: &self.file })
    }
}

fn describe(suites: &[Suite]) -> String {
    let row = |case: &CaseResult| {
        let result = if case.passed { "ok" } else { "FAILED" };
        [result.into(), format!("{} µs", case.microseconds), case.fuel.to_string(), case.name.clone()]
    };
    let describe_one = |suite: &Suite| {
        let results = suite.results.as_ref().ok().filter(|results| !results.is_empty())?;
        let mut text = if suites.len() > 1 { format!("{}\n", suite.file.display()) } else { String::new() };
        text += &table(["RESULT", "TIME", "FUEL", "CASE"], results.iter().map(row));
        for case in results.iter().filter(|case| !case.passed) {
            text += &format!("\n\n{}\n{}", one_line(&case.name), difference(case));
        }
        Some(text)
    };
    Vec::from_iter(suites.iter().filter_map(describe_one)).join("\n\n")
}

fn difference(case: &CaseResult) -> String {
    let printed = case.printed.lines().map(|line| format!("\n  printed:  {}", one_line(line)));
    format!("  expected: {}\n  actual:   {}{}", case.expected, case.actual, String::from_iter(printed))
}

fn junit(suites: &[Suite]) -> Report {
    let unsuccessful = |kind, description: String| {
        let mut status = TestCaseStatus::non_success(kind);
        status.set_message(one_line(&description)).set_description(description);
        status
    };
    let mut report = Report::new("reeve policy test");
    for Suite { file, results } in suites {
        let name = file.display().to_string();
        let mut suite = TestSuite::new(&name);
        if let Err(error) = results {
            suite.add_test_case(TestCase::new(&name, unsuccessful(NonSuccessKind::Error, format!("{error:#}"))));
        }
        for result in results.iter().flatten() {
            let failure = (!result.passed).then(|| unsuccessful(NonSuccessKind::Failure, difference(result)));
            let mut case = TestCase::new(&result.name, failure.unwrap_or_else(TestCaseStatus::success));
            case.set_classname(&name).set_time(Duration::from_micros(result.microseconds as u64));
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    report
}
