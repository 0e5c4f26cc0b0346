//! One setting's expression: parsing it, and evaluating it to the type that the setting needs.

use std::sync::Arc;
use std::time::Duration;

use cel::common::types::{CelBool, CelDouble, CelDuration, CelInt, CelList, CelString};
use cel::common::value::{CowVal, Val};
use cel::parser::{Expression, PrattParser};
use cel::{Context, Env, ExecutionError, Value};

use crate::functions;
use crate::record::Record;

/// Each level of brackets takes a part of the guest's small stack.
const MAX_NESTING: u16 = 24;
/// A Policy's status holds the settings of a dozen revisions.
const MAX_LENGTH: usize = 16 << 10;
/// The host asks again when a fact changes, but the time is no fact.
const WHEN_TIME_PASSES: Duration = Duration::from_secs(15);

pub struct Rule<'a> {
    pub setting: &'a str,
    pub source: &'a str,
    pub expression: Expression,
    functions: Arc<Env>,
}

impl<'a> Rule<'a> {
    /// None for a setting that is left out.
    pub fn parse(setting: &'a str, source: &'a str) -> Result<Option<Self>, String> {
        if source.trim().is_empty() {
            return Ok(None);
        }
        if source.len() > MAX_LENGTH {
            return Err(format!("{setting} is longer than the limit of {} KiB", MAX_LENGTH >> 10));
        }
        let parser = PrattParser::new().enable_optional_syntax(true).max_recursion_depth(MAX_NESTING);
        let mut expression = parser.parse(source).map_err(|failure| match failure.errors.first() {
            Some(first) if first.pos.0 == 0 => format!("{setting}: {}", first.msg),
            Some(first) => format!("{setting}, line {}, column {}: {}", first.pos.0, first.pos.1, first.msg),
            None => format!("{setting} is not CEL"),
        })?;
        functions::replace_duration(&mut expression);
        Ok(Some(Self { setting, source, functions: functions::environment(&expression), expression }))
    }

    pub fn failure(&self, cause: impl std::fmt::Display) -> String {
        format!("{}: {cause}", self.setting)
    }

    /// Evaluates `expression`, which is this rule's or a part of it.
    pub fn part<T>(
        &self,
        expression: &Expression,
        variables: &Record<'_>,
        read: impl FnOnce(&dyn Val) -> T,
    ) -> Result<T, ExecutionError> {
        let mut context = Context::with_env(self.functions.clone());
        context.set_variable_resolver(variables);
        Value::resolve_val(expression, &context).map(|value: CowVal<'_, '_>| read(&*value))
    }

    pub fn evaluate<T>(
        &self,
        variables: &Record<'_>,
        wanted: &str,
        read: impl FnOnce(&dyn Val) -> Option<T>,
    ) -> Result<T, String> {
        let typed = |value: &dyn Val| read(value).ok_or_else(|| mismatch(value, wanted));
        let value = self.part(&self.expression, variables, typed).map_err(|error| self.failure(error))?;
        value.map_err(|mismatch| self.failure(mismatch))
    }

    pub fn bool(&self, variables: &Record<'_>) -> Result<bool, String> {
        self.evaluate(variables, "true or false", |value| Some(*value.downcast_ref::<CelBool>()?.inner()))
    }

    pub fn text(&self, variables: &Record<'_>) -> Result<String, String> {
        self.evaluate(variables, "a string", as_text)
    }

    pub fn texts(&self, variables: &Record<'_>) -> Result<Vec<String>, String> {
        let read = |value: &dyn Val| value.downcast_ref::<CelList>()?.iter().map(|item| as_text(&**item)).collect();
        self.evaluate(variables, "a list of strings", read)
    }

    pub fn duration(&self, variables: &Record<'_>) -> Result<Duration, String> {
        let read = |value: &dyn Val| Some(value.downcast_ref::<CelDuration>()?.inner().to_std().unwrap_or_default());
        self.evaluate(variables, "a duration, such as duration(\"5m\")", read)
    }

    pub fn number(&self, variables: &Record<'_>) -> Result<f64, String> {
        let whole = |value: &dyn Val| Some(*value.downcast_ref::<CelInt>()?.inner() as f64);
        self.evaluate(variables, "a number", |value| {
            whole(value).or_else(|| Some(*value.downcast_ref::<CelDouble>()?.inner()))
        })
    }
}

pub fn as_text(value: &dyn Val) -> Option<String> {
    Some(value.downcast_ref::<CelString>()?.inner().into())
}

pub fn mismatch(value: &dyn Val, wanted: &str) -> String {
    format!("expected {wanted}, but got a value of type {}", value.get_type().name())
}

/// When to ask again, if any of the rules reads the time.
pub fn when_time_passes(rules: &[&Option<Rule<'_>>]) -> Option<Duration> {
    let reads_it = |rule: &Rule<'_>| {
        let named = rule.expression.references();
        named.has_variable("now") || named.has_variable("context")
    };
    rules
        .iter()
        .copied()
        .flatten()
        .any(|rule| rule.source.contains("now") && reads_it(rule))
        .then_some(WHEN_TIME_PASSES)
}
