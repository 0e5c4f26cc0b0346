//! One expression of the settings: parsing it, checking it, and evaluating it to the type that its setting needs.

use std::fmt::Display;
use std::time::Duration;

use crate::language::{Checker, Expression, Flaw, Form, Record, Type, Value, evaluate, parse};

/// Each call parses its expressions anew.
const MAX_LENGTH: usize = 16 << 10;

#[derive(Clone, Copy)]
pub struct Rule<'a> {
    /// Where the expression stands, such as `allow` or `rule big-gpus: allow`.
    pub place: &'a str,
    pub source: &'a str,
    pub expression: &'a Expression<'a>,
}

fn located(place: &str, source: &str, Flaw { at, message }: Flaw) -> String {
    let before = source.get(..at).unwrap_or_default();
    let (line, column) =
        (before.split('\n').count(), before.rsplit('\n').next().unwrap_or_default().chars().count() + 1);
    format!("{place}, line {line}, column {column}: {message}")
}

impl<'a> Rule<'a> {
    pub fn parse(place: &'a str, source: &'a str) -> Result<Self, String> {
        if source.len() > MAX_LENGTH {
            return Err(format!("{place} is longer than the limit of {} KiB", MAX_LENGTH >> 10));
        }
        Ok(Self { place, source, expression: parse(source).map_err(|flaw| located(place, source, flaw))? })
    }

    /// `fitting` has the types that the expression may have.
    pub fn check(&self, checker: &mut Checker<'a, '_>, fitting: &[&'static str]) -> Result<Type<'a>, String> {
        let checked = checker.check(self.expression).map_err(|flaw| located(self.place, self.source, flaw))?;
        match fitting.iter().any(|wanted| Type::written(wanted).takes(checked, &mut Vec::new())) {
            true => Ok(checked),
            false => Err(self.failure(format!("expected {}, but got a value of type {checked}", fitting.join(" or ")))),
        }
    }

    pub fn reads(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.expression.has_part(&|form| matches!(form, Form::Variable(name) if is_wanted(name)))
    }

    pub fn failure(&self, cause: impl Display) -> String {
        format!("{}: {cause}", self.place)
    }

    pub fn value(&self, variables: Record<'a>) -> Result<Value<'a>, String> {
        evaluate(self.expression, variables).map_err(|error| self.failure(error))
    }

    fn typed<T>(&self, variables: Record<'a>, wanted: &str, read: fn(Value<'a>) -> Option<T>) -> Result<T, String> {
        let value = self.value(variables)?;
        read(value).map_or_else(|| value.mismatch(wanted), Ok).map_err(|error| self.failure(error))
    }

    pub fn bool(&self, variables: Record<'a>) -> Result<bool, String> {
        self.value(variables)?.bool().map_err(|error| self.failure(error))
    }

    pub fn text(&self, variables: Record<'a>) -> Result<String, String> {
        self.typed(variables, "a string", as_text)
    }

    pub fn texts(&self, variables: Record<'a>) -> Result<Vec<String>, String> {
        let read =
            |value| if let Value::List(items) = value { items.iter().copied().map(as_text).collect() } else { None };
        self.typed(variables, "a list of strings", read)
    }

    pub fn duration(&self, variables: Record<'a>) -> Result<Duration, String> {
        let read = |value| if let Value::Duration(nanos) = value { Some(nanos.max(0) as u64) } else { None };
        self.typed(variables, "a duration, such as duration(\"5m\")", read).map(Duration::from_nanos)
    }

    pub fn score(&self, variables: Record<'a>) -> Result<f64, String> {
        let score = self.typed(variables, "a number", |value| value.number())?;
        (0.0..=10.0)
            .contains(&score)
            .then_some(score)
            .ok_or_else(|| self.failure(format!("{score} is not from 0 to 10")))
    }
}

pub fn as_text(value: Value<'_>) -> Option<String> {
    if let Value::String(text) = value { Some(text.into()) } else { None }
}
