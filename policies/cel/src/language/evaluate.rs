//! From an expression to its value.

use super::syntax::{Entry, Macro, MacroKind};
use super::{Error, Expression, Form, Map, Outcome, Record, TYPE_NAMES, Value, fail, kept_text, operators};
use crate::library;

pub fn evaluate<'a>(expression: &Expression<'a>, variables: Record<'a>) -> Outcome<'a> {
    Evaluator { variables, locals: Vec::new() }.value(expression)
}

struct Evaluator<'a> {
    variables: Record<'a>,
    /// The variables of the macros around the expression, such as `t` in `exists(t, …)`.
    locals: Vec<(&'a str, Value<'a>)>,
}

impl<'a> Evaluator<'a> {
    fn value(&mut self, expression: &Expression<'a>) -> Outcome<'a> {
        match &expression.form {
            Form::Literal(value) => Ok(*value),
            Form::Variable(name) => self.variable(name),
            Form::Select { owner, field, optional } => member(self.value(owner)?, Value::String(field), *optional),
            Form::Index { owner, key, optional } => member(self.value(owner)?, self.value(key)?, *optional),
            Form::Has { owner, field } => match self.value(owner)? {
                owner @ (Value::Map(_) | Value::Record(_) | Value::Optional(_)) => {
                    Ok(Value::Bool(member(owner, Value::String(field), true)? != Value::Optional(None)))
                }
                owner => owner.mismatch("a map"),
            },
            Form::List(entries) => Ok(Value::list(self.entries(entries)?.into_iter().map(|(_, item)| item))),
            Form::Map(entries) => Map::of(self.entries(entries)?),
            Form::Binary(operator, left, right) => {
                let operands = &mut [self.value(left)?, self.value(right)?];
                overloaded(operator.symbol(), operands, |it| operators::apply(*operator, it[0], it[1]))
            }
            Form::Logical { decisive, operands } => {
                settle(*decisive, operands.iter().map(|operand| self.value(operand)?.bool()))
            }
            Form::Conditional([condition, then, otherwise]) => {
                let holds = self.value(condition)?.bool()?;
                self.value(if holds { then } else { otherwise })
            }
            Form::Call { name, arguments, .. } => self.call(name.get(), arguments),
            Form::Macro(call) => self.run(call),
        }
    }

    fn variable(&self, name: &str) -> Outcome<'a> {
        if let Some((_, value)) = self.locals.iter().rfind(|(local, _)| *local == name) {
            return Ok(*value);
        }
        match self.variables.field(name) {
            Some(variable) => variable.value(),
            None => {
                TYPE_NAMES.into_iter().find(|it| *it == name).map(Value::Type).ok_or(Error::Failed("no such variable"))
            }
        }
    }

    /// The keys of a list's entries are null.
    fn entries(&mut self, entries: &[Entry<'a>]) -> Result<Vec<(Value<'a>, Value<'a>)>, Error> {
        let mut present = Vec::with_capacity(entries.len());
        for entry in entries {
            let key = entry.key.map_or(Ok(Value::Null), |key| self.value(key))?;
            match (entry.optional, self.value(entry.value)?) {
                (false, value) => present.push((key, value)),
                (true, Value::Optional(value)) => present.extend(value.map(|value| (key, *value))),
                (true, value) => return value.mismatch("an optional value"),
            }
        }
        Ok(present)
    }

    fn call(&mut self, name: &str, arguments: &[&Expression<'a>]) -> Outcome<'a> {
        // The checker has refused a call with more arguments than any function takes.
        let mut values = [Value::Null; 4];
        for (position, argument) in arguments.iter().enumerate().take(values.len()) {
            values[position] = self.value(argument)?;
            match (name, values[0]) {
                ("or", present @ Value::Optional(Some(_))) => return Ok(present),
                ("orValue", Value::Optional(Some(value))) => return Ok(*value),
                _ => {}
            }
        }
        overloaded(name, &mut values[..arguments.len().min(4)], |values| library::call(name, values))
    }

    /// The macro's body for one item. None if its filter leaves the item out.
    fn step(&mut self, call: &Macro<'a>, first: Value<'a>, second: Value<'a>) -> Result<Option<Value<'a>>, Error> {
        let outer = self.locals.len();
        self.locals.push((call.first, first));
        self.locals.extend(call.second.map(|name| (name, second)));
        let is_kept = call.filter.map_or(Ok(true), |filter| self.value(filter)?.bool());
        let value = is_kept.and_then(|is_kept| is_kept.then(|| self.value(call.body)).transpose());
        self.locals.truncate(outer);
        value
    }

    fn run(&mut self, call: &Macro<'a>) -> Outcome<'a> {
        let range = self.value(call.range)?;
        let count = match (call.kind, range) {
            (MacroKind::OptMap, Value::Optional(Some(value))) => {
                return self.step(call, *value, Value::Null).map(Value::optional);
            }
            (MacroKind::OptFlatMap, Value::Optional(Some(value))) => {
                return Ok(self.step(call, *value, Value::Null)?.unwrap_or(range));
            }
            (MacroKind::OptMap | MacroKind::OptFlatMap, Value::Optional(None)) => return Ok(range),
            (MacroKind::OptMap | MacroKind::OptFlatMap, _) => return range.mismatch("an optional value"),
            (_, Value::List(items)) => items.len(),
            (_, Value::Map(map)) if call.kind != MacroKind::SortBy => map.len(),
            _ => return range.mismatch("a list or a map"),
        };
        let mut steps = (0..count).filter_map(|position| {
            let (first, second) = match range {
                Value::List(items) if call.second.is_some() => (Value::Int(position as i64), items[position]),
                Value::List(items) => (items[position], Value::Null),
                Value::Map(map) => map.entry(position),
                _ => return None,
            };
            Some(self.step(call, first, second).transpose()?.map(|value| (first, value)))
        });
        match call.kind {
            MacroKind::All | MacroKind::Exists => settle(call.kind == MacroKind::Exists, steps.map(|it| it?.1.bool())),
            MacroKind::ExistsOne => {
                Ok(Value::Bool(steps.try_fold(0, |sum, it| Ok(sum + u32::from(it?.1.bool()?)))? == 1))
            }
            kind => gather(kind, steps.collect::<Result<_, _>>()?),
        }
    }
}

/// `steps` has a macro's first variable and its body, for each item.
fn gather<'a>(kind: MacroKind, steps: Vec<(Value<'a>, Value<'a>)>) -> Outcome<'a> {
    match kind {
        MacroKind::TransformMap => Map::of(steps),
        MacroKind::SortBy => library::sorted_by_key(steps),
        MacroKind::TransformMapEntry => {
            let map = |(_, body)| if let Value::Map(map) = body { Ok(map) } else { body.mismatch("a map") };
            let maps = steps.into_iter().map(map).collect::<Result<Vec<_>, _>>()?;
            Map::of(maps.into_iter().flat_map(Map::entries).collect())
        }
        _ => Ok(Value::list(steps.into_iter().map(|(_, body)| body))),
    }
}

/// `||` or `&&`: an error counts only if no operand is `decisive`.
fn settle<'a>(decisive: bool, operands: impl Iterator<Item = Result<bool, Error>>) -> Outcome<'a> {
    let mut otherwise = Ok(Value::Bool(!decisive));
    for operand in operands {
        match operand {
            Ok(operand) if operand == decisive => return Ok(Value::Bool(decisive)),
            Err(error) => otherwise = otherwise.and(Err(error)),
            Ok(_) => {}
        }
    }
    otherwise
}

/// A quantity serves as a double where no overload takes a quantity, since the facts have their resources as doubles.
fn overloaded<'a>(name: &str, arguments: &mut [Value<'a>], call: impl Fn(&[Value<'a>]) -> Outcome<'a>) -> Outcome<'a> {
    let outcome = call(arguments);
    let Err(Error::NoOverload) = outcome else { return outcome };
    let types = Vec::from_iter(arguments.iter().map(Value::type_name)).join(", ");
    for argument in &mut *arguments {
        if let Value::Quantity(amount) = argument {
            *argument = Value::Double(amount.nearest_double());
        }
    }
    match call(arguments) {
        Err(Error::NoOverload) => fail(format!("`{name}` does not take ({types})")),
        outcome => outcome,
    }
}

/// A field, a map's value, or a list's item.
fn member<'a>(owner: Value<'a>, key: Value<'a>, optional: bool) -> Outcome<'a> {
    let found = match (owner, key) {
        (Value::Optional(None), _) => return Ok(owner),
        (Value::Optional(Some(owner)), _) => return member(*owner, key, true),
        (Value::Record(record), Value::String(name)) => record.field(name).map(|field| field.value()).transpose()?,
        (Value::Map(map), _) => map.get(&key),
        (Value::List(items), _) => match key.number().filter(|index| index.fract() == 0.0) {
            Some(index) => items.get(index as usize).filter(|_| index >= 0.0).copied(),
            None => return key.mismatch("a whole number as an index"),
        },
        _ => return fail(format!("a value of type {} has no field {key}", owner.type_name())),
    };
    match (found, owner) {
        _ if optional => Ok(Value::optional(found)),
        (Some(value), _) => Ok(value),
        (None, Value::List(items)) => fail(format!("a list of {} has no index {key}", items.len())),
        (None, _) => Err(Error::NoSuchKey(kept_text(key.to_string()))),
    }
}
