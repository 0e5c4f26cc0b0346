//! Before a rule goes live: does each name in it exist, do its plain parts fit, and which facts does it read?

use std::collections::BTreeSet;

use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, operators};
use cel::common::types::{CelList, CelString};
use cel::common::value::{CowVal, Val};
use cel::parser::Expression;
use cel::parser::pratt_parser::{Lexer, TokenKind};
use cel::{Context, ExecutionError};

use crate::functions::{ALL, DURATION, is_operator};
use crate::record::{Record, Value, is_record};
use crate::rule::{Rule, mismatch};
use crate::variables::kept;

/// Each level takes a part of the guest's small stack.
const MAX_DEPTH: usize = 40;

/// `variables` are samples of those that the rule will see.
pub fn check(rule: &Rule<'_>, variables: &Record<'_>) -> Result<BTreeSet<&'static str>, String> {
    let mut checker = Checker { rule, variables, locals: Vec::new(), facts: BTreeSet::new() };
    let sample = checker.visit(&rule.expression, 0)?;
    let fitting: &[&str] = match rule.setting {
        "add" => &["map"],
        "request" => &["map", "null_type"],
        "replaces" => &["list"],
        "reason" => &["string"],
        "ttl" | "max-wait" => &["google.protobuf.Duration"],
        "score" | "fine-score" => &["int", "double"],
        _ => &["bool"],
    };
    if let Some(unfit) = sample.filter(|sample| !fitting.contains(&sample.get_type().name())) {
        return Err(rule.failure(mismatch(&*unfit, &fitting.join(" or "))));
    }
    Ok(checker.facts)
}

/// A value of the shape that an expression has; None where that cannot be told.
type Sample<'v> = Option<Value<'v>>;

struct Checker<'a, 'v> {
    rule: &'a Rule<'a>,
    variables: &'a Record<'v>,
    /// The variables of the macros around the expression, such as `t` in `exists(t, …)`.
    locals: Vec<(&'a str, Sample<'v>)>,
    facts: BTreeSet<&'static str>,
}

impl<'a, 'v> Checker<'a, 'v> {
    fn visit(&mut self, expression: &'a Expression, depth: usize) -> Result<Sample<'v>, String> {
        if depth > MAX_DEPTH {
            return Err(self
                .rule
                .failure(format!("it is more than {MAX_DEPTH} operations deep; try `in` with a list")));
        }
        let inner: Vec<&Expression> = match &expression.expr {
            Expr::Ident(name) => return self.variable(name),
            Expr::Select(select) if select.test => return self.has(&select.operand, &select.field, depth),
            Expr::Select(select) => return self.field(&select.operand, &select.field, depth),
            Expr::Call(call) => return self.call(call, depth),
            Expr::Comprehension(macro_call) => {
                let range = self.visit(&macro_call.iter_range, depth + 1)?;
                let item = range.as_deref().and_then(first_item);
                let outer = self.locals.len();
                self.locals.extend([(&*macro_call.iter_var, item), (&*macro_call.accu_var, None)]);
                self.visit(&macro_call.loop_step, depth + 1)?;
                self.locals.truncate(outer);
                return Ok(range.filter(|range| first_item(&**range).is_some() && is_filter(macro_call)));
            }
            Expr::List(list) => list.elements.iter().collect(),
            Expr::Map(map) => map.entries.iter().flat_map(|entry| key_and_value(&entry.expr)).collect(),
            Expr::Struct(message) => return Err(self.unknown("type", &message.type_name, "")),
            Expr::Literal(_) => return Ok(constant(expression).ok()),
            Expr::Unspecified => Vec::new(),
        };
        inner.into_iter().try_for_each(|inner| self.visit(inner, depth + 1).map(drop)).map(|()| None)
    }

    fn variable(&mut self, name: &str) -> Result<Sample<'v>, String> {
        if let Some((_, local)) = self.locals.iter().rfind(|(local, _)| *local == name) {
            return Ok(local.clone());
        }
        self.facts.extend(match name {
            "cnr" => &["cnr"][..],
            "free" => &["free"],
            "links" => &["links"],
            "mix" => &["mix", "excluded"],
            _ => &[],
        });
        match self.variables.field(name) {
            Some(value) => Ok(Some(value.clone_as_boxed())),
            // The name of a type, such as `int`.
            None if exists(Expr::Ident(name.into())) => Ok(None),
            None => Err(self.unknown("variable", name, &format!("; there are {}", self.variables.names()))),
        }
    }

    fn field(&mut self, operand: &'a Expression, name: &str, depth: usize) -> Result<Sample<'v>, String> {
        let owner = self.visit(operand, depth + 1)?;
        // Where the owner is unknown, it may be the one whose field is a fact.
        let has = |field: &str| owner.as_deref().is_none_or(|owner| field_of(owner, field).is_some());
        self.facts.extend(match name {
            "capacity" | "allocatable" | "taints" if has("labels") => Some("node"),
            "model" | "uuid" if has("tenants") => Some("gpu"),
            "labels" | "annotations" if has("memory") && self.variables.field("gpus").is_some() => Some("tenants"),
            _ => None,
        });
        match owner.as_deref().filter(|owner| is_record(*owner)) {
            Some(record) => field_of(record, name)
                .map(Some)
                .ok_or_else(|| self.unknown("field", name, &format!("; there are {record:?}"))),
            None => Ok(None),
        }
    }

    fn has(&mut self, operand: &'a Expression, name: &str, depth: usize) -> Result<Sample<'v>, String> {
        match self.field(operand, name, depth)? {
            Some(_) => {
                Err(self.rule.failure(format!("has() is for maps; the field `{name}` is always there, or null")))
            }
            None => Ok(None),
        }
    }

    /// CEL would say false for ever.
    fn equality(&mut self, sides: &'a [Expression], depth: usize) -> Result<Sample<'v>, String> {
        let mut types = BTreeSet::new();
        for side in sides {
            types.extend(self.visit(side, depth + 1)?.map(|sample| match sample.get_type().name() {
                "int" | "uint" | "double" => "number".to_owned(),
                name => name.to_owned(),
            }));
        }
        types.remove("null_type");
        match Vec::from_iter(types).as_slice() {
            [one, other] => Err(self.rule.failure(format!("a {one} is never equal to a {other}"))),
            _ => Ok(None),
        }
    }

    fn arithmetic(&mut self, sides: &'a [Expression], depth: usize) -> Result<Sample<'v>, String> {
        let samples = sides.iter().map(|side| self.visit(side, depth + 1)).collect::<Result<Vec<_>, _>>()?;
        match Vec::from_iter(samples.iter().flatten().map(|sample| sample.get_type().name()))[..] {
            ["int", "double"] | ["double", "int"] => {
                Err(self.rule.failure("CEL does not calculate with an int and a double; put the int in double(…)"))
            }
            ["int", "int"] | ["double", "double"] => Ok(samples[0].clone()),
            _ => Ok(None),
        }
    }

    fn call(&mut self, call: &'a CallExpr, depth: usize) -> Result<Sample<'v>, String> {
        if let ([operand, index], operators::INDEX | operators::OPT_INDEX | operators::OPT_SELECT) =
            (&call.args[..], &*call.func_name)
        {
            if let Expr::Literal(LiteralValue::String(name)) = &index.expr {
                return self.field(operand, name.inner(), depth);
            }
            self.visit(index, depth + 1)?;
            return match self.visit(operand, depth + 1)?.as_deref() {
                Some(owner) if is_record(owner) => Err(self.rule.failure("a field must be named, not computed")),
                list => Ok(list.and_then(first_item)),
            };
        }
        match (&*call.func_name, call.args.last().map(|last| (last, &last.expr))) {
            (operators::EQUALS | operators::NOT_EQUALS, _) => return self.equality(&call.args, depth),
            (operators::ADD | operators::SUBSTRACT | operators::MULTIPLY | operators::DIVIDE, _) => {
                return self.arithmetic(&call.args, depth);
            }
            (name @ (DURATION | "quantity" | "matches"), Some((text, Expr::Literal(_)))) => {
                let target = (name == "matches").then(|| text.clone().into());
                let alone = Expr::Call(CallExpr { func_name: name.into(), target, args: vec![text.clone()] });
                constant(&Expression { id: 0, expr: alone }).map_err(|error| self.rule.failure(error))?;
            }
            _ => {}
        }
        // A function such as `optional.of` has a namespace where others have a value.
        let is_namespace =
            |name: &str| ["optional", "strings"].contains(&name) && self.locals.iter().all(|(local, _)| *local != name);
        let namespace = call.target.as_ref().filter(|it| matches!(&it.expr, Expr::Ident(name) if is_namespace(name)));
        for inner in call.target.as_deref().filter(|_| namespace.is_none()).into_iter().chain(&call.args) {
            self.visit(inner, depth + 1)?;
        }
        let null = || Expression { id: 0, expr: Expr::Literal(LiteralValue::Null) };
        let target = namespace.cloned().or_else(|| call.target.as_ref().map(|_| null().into()));
        let probe = CallExpr { func_name: call.func_name.clone(), target, args: Vec::new() };
        if is_operator(&call.func_name) || exists(Expr::Call(probe)) {
            Ok(None)
        } else {
            Err(self.unknown("function", &call.func_name, ""))
        }
    }

    /// The parser keeps no positions, so this looks for the name's first use.
    fn unknown(&self, what: &str, name: &str, advice: &str) -> String {
        let (source, mut lexer) = (self.rule.source, Lexer::new(self.rule.source));
        let tokens = std::iter::repeat_with(|| lexer.lex()).take(source.len());
        let is_it = |text: &str| text.trim_matches(['"', '\'']) == name;
        let uses = tokens.filter(|token| source.get(token.start..token.end).is_some_and(is_it));
        let is_after_dot = |start: usize| source[..start].trim_end().ends_with(['.', '?']);
        let first = uses
            .min_by_key(|token| (token.kind != TokenKind::TokIdent, is_after_dot(token.start) == (what == "variable")));
        let before = &source[..first.map_or(0, |token| token.start)];
        let line = before.split('\n').count();
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        format!("{}, line {line}, column {column}: unknown {what} `{name}`{advice}", self.rule.setting)
    }
}

/// Whether CEL knows the name, with whatever arguments.
fn exists(expr: Expr) -> bool {
    !matches!(constant(&Expression { id: 0, expr }), Err(ExecutionError::UndeclaredReference(_)))
}

fn constant<'v>(expression: &Expression) -> Result<Value<'v>, ExecutionError> {
    let context = kept(Context::with_env(ALL.clone()));
    cel::Value::resolve_val(kept(expression.clone()), context).map(CowVal::into_owned)
}

/// `filter` becomes `condition ? result + [item] : result`.
fn is_filter(macro_call: &ComprehensionExpr) -> bool {
    let second = |expression: &Expression| {
        if let Expr::Call(call) = &expression.expr { call.args.get(1).cloned() } else { None }
    };
    let Some(Expr::List(added)) = second(&macro_call.loop_step).as_ref().and_then(second).map(|it| it.expr) else {
        return false;
    };
    matches!(&added.elements[..], [item] if item.expr == Expr::Ident(macro_call.iter_var.clone()))
}

fn field_of<'v>(record: &(dyn Val + 'v), name: &str) -> Sample<'v> {
    Some(record.as_indexer()?.get(&CelString::from(name)).ok()?.into_owned())
}

fn first_item<'v>(list: &(dyn Val + 'v)) -> Sample<'v> {
    list.downcast_ref::<CelList>()?.inner().first().cloned()
}

fn key_and_value(entry: &EntryExpr) -> Vec<&Expression> {
    match entry {
        EntryExpr::MapEntry(entry) => vec![&entry.key, &entry.value],
        EntryExpr::StructField(field) => vec![&field.value],
    }
}
