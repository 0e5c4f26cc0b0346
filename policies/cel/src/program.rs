//! The expressions of one revision: its settings, its variables and its named rules.

use std::collections::BTreeSet;
use std::time::Duration;

use reeve_policy::{Lookup, Pairs, SettingValue};

use crate::items;
use crate::language::{Checker, Definition, Error, Form, Record, evaluate, fail, kept};
use crate::named_rules::NamedRule;
use crate::rule::Rule;

/// The host asks again when a fact changes, but the time is no fact.
const WHEN_TIME_PASSES: Duration = Duration::from_secs(15);

/// A kind's settings, each with samples of the variables that it sees. The first sees the most.
pub type Samples<'a> = Vec<(&'static str, Record<'a>)>;

pub struct Program<'a> {
    settings: Vec<Rule<'a>>,
    variables: &'a [(&'a str, Rule<'a>)],
    pub rules: Vec<NamedRule<'a>>,
}

fn fitting(setting: &str) -> &'static [&'static str] {
    match setting {
        // Text such as `string(1)` is easy to forget, so a number is refused. A null leaves a label out.
        "add" => &["map<string,string>", "map<string,null>"],
        "request" => &["map<string,int>", "null"],
        "replaces" => &["list<string>"],
        "reason" => &["string"],
        "ttl" | "max-wait" => &["duration"],
        "score" | "fine-score" => &["int", "uint", "double"],
        _ => &["bool"],
    }
}

impl<'a> Program<'a> {
    /// `samples` are made only for a revision that needs its types to run.
    pub fn new(settings: &'a Pairs, samples: fn() -> Samples<'a>) -> Result<Self, String> {
        let program = Self::parse(settings)?;
        let is_sum = |form: &Form<'_>| matches!(form, Form::Call { name, .. } if name.get() == "sum");
        if settings.iter().any(|(_, source)| source.contains("sum"))
            && program.all().any(|it| it.expression.has_part(&is_sum))
        {
            program.check(&samples())?;
        }
        Ok(program)
    }

    pub fn parse(settings: &'a Pairs) -> Result<Self, String> {
        let list = |name| settings.value(name).unwrap_or_default();
        let mut program = Self { settings: Vec::new(), variables: &[], rules: NamedRule::read(list("rules"))? };
        let variable = |item: items::Item<'a>| {
            let is_name = matches!(Rule::parse("", item.name).map(|it| &it.expression.form), Ok(Form::Variable(name)) if *name == item.name);
            let source = item.text("expression")?.ok_or_else(|| format!("{} has no expression", item.place))?;
            match is_name {
                true => Ok((item.name, Rule::parse(item.place, source)?)),
                false => Err(format!("{}: a name has letters, digits and _", item.place)),
            }
        };
        let variables = items::read("variable", list("variables"), &["expression"])?;
        program.variables = variables.into_iter().map(variable).collect::<Result<Vec<_>, String>>()?.leak();
        for (name, source) in settings.iter().filter(|(_, source)| !source.trim().is_empty()) {
            // A plain duration such as `5m` is taken as the built-in takes it.
            match (name.as_str(), matches!(name.as_str(), "ttl" | "max-wait").then(|| Duration::parse(source))) {
                ("variables" | "rules", _) | (_, Some(Ok(_))) => {}
                (_, Some(Err(expected))) if source.trim().parse::<f64>().is_ok() => {
                    return Err(format!("{name} must be {expected}"));
                }
                _ => program.settings.push(Rule::parse(name, source)?),
            }
        }
        Ok(program)
    }

    /// None for a setting that is left out.
    pub fn get(&self, setting: &str) -> Option<Rule<'a>> {
        self.settings.iter().find(|rule| rule.place == setting).copied()
    }

    fn all(&self) -> impl Iterator<Item = Rule<'a>> {
        let named = self.rules.iter().flat_map(NamedRule::expressions).map(|(_, rule)| rule);
        self.settings.iter().copied().chain(self.variables.iter().map(|(_, rule)| *rule)).chain(named)
    }

    /// Adds `variables` to what an expression sees. Each is evaluated when it is first read.
    pub fn scope(&self, inputs: Record<'a>) -> Record<'a> {
        if self.variables.is_empty() {
            return inputs;
        }
        let with = move |defined: Record<'a>| inputs.with("variables", move || defined);
        with(self.variables.iter().fold(Record::default(), |before, (name, rule)| {
            let value = move || match evaluate(rule.expression, with(before)) {
                Err(error) if !matches!(error, Error::NoSuchKey(_)) => fail(rule.failure(error)),
                outcome => outcome,
            };
            before.with_outcome(name, &[], kept(value))
        }))
    }

    /// When to ask again, if any of `settings` reads the time, or a variable does.
    pub fn when_time_passes(&self, settings: &[&str]) -> Option<Duration> {
        let reads_it =
            |rule: Rule<'a>| rule.source.contains("now") && rule.reads(|name| name == "now" || name == "context");
        let variables = self.variables.iter().map(|(_, rule)| *rule);
        settings
            .iter()
            .filter_map(|setting| self.get(setting))
            .chain(variables)
            .any(reads_it)
            .then_some(WHEN_TIME_PASSES)
    }

    /// The inputs that no expression can read, as `requirements` names them. A word in a string counts as read, which
    /// costs only speed.
    pub fn unread_inputs(&self) -> impl Iterator<Item = &'static str> {
        let reads_now = self.all().any(|rule| rule.reads(|name| name == "now" || name == "context"));
        let reads_pod_beyond = |fields: &[&str]| {
            let mut after_pod = self.all().flat_map(|rule| rule.source.split("pod").skip(1));
            after_pod.any(|rest| !fields.iter().any(|field| rest.starts_with(field)))
        };
        let others = [".labels", ".namespace", ".priority", ".annotations", ".extra"];
        let inputs = [
            ("without-now", reads_now),
            ("without-pod-name", reads_pod_beyond(&others)),
            ("without-pod-labels", reads_pod_beyond(&others[1..])),
        ];
        inputs.into_iter().filter(|(_, is_read)| !is_read).map(|(name, _)| name)
    }

    /// Checks each expression against the variables that it will see, and names the facts that they read.
    pub fn check(&self, samples: &Samples<'a>) -> Result<BTreeSet<&'static str>, String> {
        let mut facts = BTreeSet::new();
        for (position, (setting, variables)) in samples.iter().enumerate() {
            let definitions = self.definitions(*variables);
            // A variable need not work in each setting, only in those that read it.
            definitions.iter().filter(|_| position == 0).try_for_each(|it| it.checked.clone().map(drop))?;
            let own = self.get(setting).map(|rule| (*setting, rule));
            let named = self.rules.iter().flat_map(NamedRule::expressions).filter(|_| *setting == "allow");
            for (like, rule) in own.into_iter().chain(named) {
                let mut checker = Checker::new(*variables, &definitions);
                rule.check(&mut checker, fitting(like))?;
                facts.append(&mut checker.facts);
            }
        }
        Ok(facts)
    }

    fn definitions(&self, variables: Record<'a>) -> Vec<Definition<'a>> {
        let mut definitions = Vec::new();
        for (name, rule) in self.variables {
            let mut checker = Checker::new(variables, &definitions);
            let checked = rule.check(&mut checker, &["dyn"]);
            let (depth, facts) = (rule.expression.depth + checker.depth_read, checker.facts);
            definitions.push(Definition { name, checked, depth, facts });
        }
        definitions
    }
}
