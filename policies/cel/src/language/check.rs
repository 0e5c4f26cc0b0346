//! Before an expression goes live: does each name in it exist, can its types and constants work, and which facts does it read?

use std::cell::Cell;
use std::collections::BTreeSet;

use super::parser::{MAX_DEPTH, too_deep};
use super::syntax::{Entry, Macro, MacroKind, Operator};
use super::types::Signature;
use super::{Expression, Flaw, Form, Record, TYPE_NAMES, Type, Value, evaluate, kept, operators};
use crate::library;

/// What is known of one of `variables`.
#[derive(Clone)]
pub struct Definition<'a> {
    pub name: &'a str,
    /// An error says why the variable cannot be read here.
    pub checked: Result<Type<'a>, String>,
    /// With the levels of the variables that it reads.
    pub depth: usize,
    pub facts: BTreeSet<&'static str>,
}

pub struct Checker<'a, 'd> {
    /// Samples of those that the expression will see.
    variables: Record<'a>,
    definitions: &'d [Definition<'a>],
    /// The variables of the macros around the expression, such as `t` in `exists(t, …)`.
    locals: Vec<(&'a str, Type<'a>)>,
    /// The outermost variable that the part being visited has read: 0 for the input, or else a local's position plus 1.
    outermost_read: usize,
    /// The largest parts that read no variable.
    constants: Vec<&'a Expression<'a>>,
    /// The levels of the deepest of `definitions` that the expression reads.
    pub depth_read: usize,
    pub facts: BTreeSet<&'static str>,
}

type Checked<'a> = Result<Type<'a>, Flaw>;

fn constant<'a>(expression: &Expression<'a>) -> Result<Value<'a>, Flaw> {
    evaluate(expression, Record::default()).map_err(|error| expression.flaw(error))
}

impl<'a, 'd> Checker<'a, 'd> {
    pub fn new(variables: Record<'a>, definitions: &'d [Definition<'a>]) -> Self {
        let (locals, constants, facts) = Default::default();
        Self { variables, definitions, locals, outermost_read: usize::MAX, constants, depth_read: 0, facts }
    }

    pub fn check(&mut self, expression: &'a Expression<'a>) -> Checked<'a> {
        let checked = self.visit(expression)?;
        if expression.depth + self.depth_read > MAX_DEPTH {
            return Err(too_deep(expression.at));
        }
        self.constants.drain(..).try_for_each(|part| constant(part).map(drop)).map(|()| checked)
    }

    fn visit(&mut self, expression: &'a Expression<'a>) -> Checked<'a> {
        let (before, constants) = (std::mem::replace(&mut self.outermost_read, usize::MAX), self.constants.len());
        let checked = self.type_of(expression)?;
        if self.outermost_read > self.locals.len() {
            self.constants.truncate(constants);
            self.constants.push(expression);
        }
        self.outermost_read = self.outermost_read.min(before);
        Ok(checked)
    }

    fn expect(&mut self, expression: &'a Expression<'a>, wanted: &'static str) -> Checked<'a> {
        let checked = self.visit(expression)?;
        let is_taken = Type::written(wanted).takes(checked, &mut Vec::new());
        if is_taken {
            Ok(checked)
        } else {
            Err(expression.flaw(format!("expected {wanted}, but got a value of type {checked}")))
        }
    }

    fn type_of(&mut self, expression: &'a Expression<'a>) -> Checked<'a> {
        match &expression.form {
            Form::Literal(value) => Ok(Type::of(*value)),
            Form::Variable(name) => self.variable(name).map_err(|why| expression.flaw(why)),
            Form::Select { owner: Expression { form: Form::Variable("variables"), .. }, field, optional: false }
                if self.locals.iter().all(|(local, _)| *local != "variables") =>
            {
                self.definition(field).map_err(|why| expression.flaw(why))
            }
            Form::Select { owner, field, optional } => {
                let owner = self.visit(owner)?;
                self.member(owner, Type::Plain("string"), Some(field), *optional).map_err(|why| expression.flaw(why))
            }
            Form::Index { owner, key, optional } => {
                let name = if let Form::Literal(Value::String(name)) = key.form { Some(name) } else { None };
                let (owner, key) = (self.visit(owner)?, self.visit(key)?);
                self.member(owner, key, name, *optional).map_err(|why| expression.flaw(why))
            }
            Form::Has { owner, field } => {
                let owner = self.visit(owner)?;
                self.member(owner, Type::Plain("string"), Some(field), false).map_err(|why| expression.flaw(why))?;
                let always = format!("has() is for maps; the field `{field}` is always there, or null");
                if let Type::Record(_) = owner { Err(expression.flaw(always)) } else { Ok(Type::BOOL) }
            }
            Form::List(entries) => Ok(Type::List(kept(self.entries(entries)?.1))),
            Form::Map(entries) => self.entries(entries).map(|(keys, values)| Type::Map(kept(keys), kept(values))),
            Form::Binary(operator, left, right) => self.binary(expression, *operator, [left, right]),
            Form::Logical { operands, .. } => {
                operands.iter().try_for_each(|operand| self.expect(operand, "bool").map(drop)).map(|()| Type::BOOL)
            }
            Form::Conditional([condition, then, otherwise]) => {
                self.expect(condition, "bool")?;
                Ok(self.visit(then)?.or(self.visit(otherwise)?))
            }
            Form::Call { name, is_method, arguments } => self.call(expression, name, *is_method, arguments),
            Form::Macro(call) => self.macro_call(call),
        }
    }

    fn variable(&mut self, name: &str) -> Result<Type<'a>, String> {
        if let Some(position) = self.locals.iter().rposition(|(local, _)| *local == name) {
            self.outermost_read = position + 1;
            return Ok(self.locals[position].1);
        }
        if TYPE_NAMES.contains(&name) {
            return Ok(Type::Plain("type"));
        }
        self.outermost_read = 0;
        let known = self.field(self.variables, name);
        known.ok_or_else(|| format!("unknown variable `{name}`; there are {}", self.variables.names()))
    }

    fn definition(&mut self, name: &str) -> Result<Type<'a>, String> {
        let Some(definition) = self.definitions.iter().find(|definition| definition.name == name) else {
            let known = Vec::from_iter(self.definitions.iter().map(|definition| definition.name)).join(", ");
            return Err(format!("unknown variable `variables.{name}`; those before it are [{known}]"));
        };
        (self.outermost_read, self.depth_read) = (0, self.depth_read.max(definition.depth));
        self.facts.extend(&definition.facts);
        definition.checked.clone()
    }

    fn field(&mut self, record: Record<'a>, name: &str) -> Option<Type<'a>> {
        let field = record.field(name)?;
        self.facts.extend(field.facts);
        Some(field.value().map_or(Type::Dyn, Type::of))
    }

    /// `name` is the key, if that is a literal string.
    fn member(
        &mut self,
        owner: Type<'a>,
        key: Type<'a>,
        name: Option<&str>,
        optional: bool,
    ) -> Result<Type<'a>, String> {
        let member = match (owner, name) {
            (Type::Optional(owner), _) => return self.member(*owner, key, name, true),
            (Type::Record(record), Some(name)) => self
                .field(record, name)
                .ok_or_else(|| format!("unknown field `{name}`; there are {}", record.names()))?,
            (Type::Record(_), None) => return Err("a field must be named, not computed".into()),
            (Type::Map(keys, values), _) if keys.can_equal(key) => *values,
            (Type::List(items), _) if key.can_equal(Type::Plain("int")) => *items,
            (Type::Dyn, _) => {
                if !key.is_number() {
                    self.variables.fields().for_each(|variable| self.may_read(variable.value().ok(), name));
                }
                Type::Dyn
            }
            (_, Some(name)) => return Err(format!("a value of type {owner} has no field `{name}`")),
            (_, None) => return Err(format!("a value of type {owner} has no key of type {key}")),
        };
        Ok(if optional { Type::Optional(kept(member)) } else { member })
    }

    /// An owner of no known type may be any record within `sample`. Without `name`, any of its fields may be read.
    fn may_read(&mut self, sample: Option<Value<'a>>, name: Option<&str>) {
        match sample {
            Some(Value::List(items)) => self.may_read(items.first().copied(), name),
            Some(Value::Record(record)) => record.fields().for_each(|field| {
                self.facts.extend(field.facts.iter().filter(|_| name.is_none_or(|name| name == field.name)));
                self.may_read(field.value().ok(), name);
            }),
            _ => {}
        }
    }

    /// The types of the keys and of the values.
    fn entries(&mut self, entries: &'a [Entry<'a>]) -> Result<(Type<'a>, Type<'a>), Flaw> {
        let mut all: Option<(Type<'a>, Type<'a>)> = None;
        for entry in entries {
            let key = entry.key.map_or(Ok(Type::Dyn), |key| self.visit(key))?;
            let value = match self.expect(entry.value, if entry.optional { "optional<dyn>" } else { "dyn" })? {
                Type::Optional(value) if entry.optional => *value,
                value => value,
            };
            all = Some(all.map_or((key, value), |(keys, values)| (keys.or(key), values.or(value))));
        }
        Ok(all.unwrap_or((Type::Dyn, Type::Dyn)))
    }

    fn binary(&mut self, whole: &Expression<'a>, operator: Operator, operands: [&'a Expression<'a>; 2]) -> Checked<'a> {
        let (left, right, symbol) = (self.visit(operands[0])?, self.visit(operands[1])?, operator.symbol());
        let can_equal = |other: Type<'a>| match left.can_equal(other) {
            true => Ok(Type::BOOL),
            false => Err(whole.flaw(format!("a value of type {left} is never equal to one of type {other}"))),
        };
        let checked = match (operator, right) {
            (Operator::Equal | Operator::NotEqual, _) => return can_equal(right),
            (Operator::In, Type::List(members) | Type::Map(members, _)) => return can_equal(*members),
            (Operator::In, _) => matches!(right, Type::Dyn).then_some(Type::BOOL),
            (Operator::Less | Operator::LessOrEqual | Operator::Greater | Operator::GreaterOrEqual, _) => {
                (left.has_order() && right.has_order() && left.can_equal(right)).then_some(Type::BOOL)
            }
            _ => result(&named(symbol), false, &[left, right]),
        };
        let advice = if left.is_number() && right.is_number() { "; convert one, as with double(…)" } else { "" };
        let checked =
            checked.ok_or_else(|| whole.flaw(format!("`{symbol}` does not take ({left}, {right}){advice}")))?;
        let is_division = matches!(operator, Operator::Divide | Operator::Remainder);
        match self.constant_part(operands[1]) {
            Some(Value::Int(0) | Value::Uint(0)) if is_division && self.outermost_read <= self.locals.len() => {
                Err(whole.flaw("division by zero"))
            }
            _ => Ok(checked),
        }
    }

    /// The value of a part that has been visited, if that is constant.
    fn constant_part(&self, part: &Expression<'a>) -> Option<Value<'a>> {
        constant(self.constants.iter().rfind(|it| std::ptr::eq(**it, part))?).ok()
    }

    fn call(
        &mut self,
        whole: &Expression<'a>,
        called: &Cell<&'a str>,
        is_method: bool,
        arguments: &[&'a Expression<'a>],
    ) -> Checked<'a> {
        let (name, signatures) = (called.get(), named(called.get()));
        if signatures.is_empty() {
            return Err(whole.flaw(format!("unknown function `{name}`")));
        }
        let types = arguments.iter().map(|argument| self.visit(argument)).collect::<Result<Vec<_>, _>>()?;
        let Some(checked) = result(&signatures, is_method, &types) else {
            let given = Vec::from_iter(types.iter().map(ToString::to_string)).join(", ");
            let known =
                Vec::from_iter(signatures.iter().filter_map(|it| it.text.split_inclusive(')').next())).join(", ");
            return Err(whole.flaw(format!("`{name}` does not take ({given}); there is {known}")));
        };
        if let Some(argument) = arguments.get(1).and_then(|argument| self.constant_part(argument)) {
            library::check_constant(name, argument).map_err(|error| arguments[1].flaw(error))?;
        }
        called.set(library::overload(name, checked));
        Ok(checked)
    }

    fn macro_call(&mut self, call: &'a Macro<'a>) -> Checked<'a> {
        let (range, is_of_optional) =
            (self.visit(call.range)?, matches!(call.kind, MacroKind::OptMap | MacroKind::OptFlatMap));
        let (first, second) = match (range, is_of_optional) {
            (Type::Dyn, _) => (Type::Dyn, Type::Dyn),
            (Type::List(items), false) if call.second.is_some() => (Type::Plain("int"), *items),
            (Type::List(inner), false) | (Type::Optional(inner), true) => (*inner, Type::Dyn),
            (Type::Map(keys, values), false) if call.kind != MacroKind::SortBy => (*keys, *values),
            _ => {
                let wanted = if is_of_optional { "an optional value" } else { "a list or a map" };
                return Err(call.range.flaw(format!("expected {wanted}, but got a value of type {range}")));
            }
        };
        let outer = self.locals.len();
        self.locals.extend([(call.first, first)].into_iter().chain(call.second.map(|name| (name, second))));
        call.filter.map(|filter| self.expect(filter, "bool")).transpose()?;
        let checked = match call.kind {
            MacroKind::All | MacroKind::Exists | MacroKind::ExistsOne => {
                self.expect(call.body, "bool").and(Ok(Type::BOOL))?
            }
            MacroKind::TransformList => Type::List(kept(self.visit(call.body)?)),
            MacroKind::TransformMap => Type::Map(kept(first), kept(self.visit(call.body)?)),
            MacroKind::TransformMapEntry => self.expect(call.body, "map<dyn,dyn>")?,
            MacroKind::OptMap => Type::Optional(kept(self.visit(call.body)?)),
            MacroKind::OptFlatMap => self.expect(call.body, "optional<dyn>")?,
            MacroKind::SortBy => match self.visit(call.body)? {
                key if key.has_order() => range,
                key => return Err(call.body.flaw(format!("values of type {key} have no order"))),
            },
        };
        self.locals.truncate(outer);
        Ok(checked)
    }
}

fn named(name: &str) -> Vec<Signature> {
    let all = library::SIGNATURES.into_iter().chain([operators::SIGNATURES]).flat_map(|all| all.split(' '));
    all.filter(|text| text.contains(name)).filter_map(Signature::read).filter(|it| it.name == name).collect()
}

/// The type of a call's result. A quantity serves as a double where no signature takes a quantity.
fn result<'a>(signatures: &[Signature], is_method: bool, arguments: &[Type<'a>]) -> Option<Type<'a>> {
    let with = |arguments: &[Type<'a>]| {
        let results = signatures.iter().filter_map(|it| it.result(is_method, arguments, library::compares(it.name)));
        results.reduce(Type::or)
    };
    let as_double = |it: &Type<'a>| if let Type::Plain("quantity") = it { Type::Plain("double") } else { *it };
    with(arguments).or_else(|| with(&Vec::from_iter(arguments.iter().map(as_double))))
}
