//! Lists and sets: the library of Kubernetes, and CEL's extensions.

use std::cmp::Ordering;

use crate::language::Value::{self, *};
use crate::language::{Error, Outcome, fail, sum};

pub const SIGNATURES: &str = "list<T>.isSorted()bool list<T>.min()T list<T>.max()T list<int>.sum()int list<uint>.sum()uint \
    list<double>.sum()double list<duration>.sum()duration list<T>.indexOf(T)int list<T>.lastIndexOf(T)int \
    list<T>.first()optional<T> list<T>.last()optional<T> list<T>.slice(int,int)list<T> list<T>.reverse()list<T> \
    list<T>.distinct()list<T> list<T>.sort()list<T> list<list<T>>.flatten()list<T> list<T>.flatten(int)list<dyn> \
    .lists.range(int)list<int> .sets.contains(list<T>,list<T>)bool .sets.equivalent(list<T>,list<T>)bool \
    .sets.intersects(list<T>,list<T>)bool";

const MAX_RANGE: i64 = 100_000;

pub fn call<'a>(name: &str, arguments: &[Value<'a>]) -> Outcome<'a> {
    let (items, rest) = match *arguments {
        [List(items), ref rest @ ..] => (items, rest),
        [Int(count @ ..=MAX_RANGE)] if name == "lists.range" => return Ok(Value::list((0..count).map(Int))),
        [Int(_)] if name == "lists.range" => return fail(format!("lists.range gives at most {MAX_RANGE} numbers")),
        _ => return Err(Error::NoOverload),
    };
    let index = |found: Option<usize>| Int(found.map_or(-1, |index| index as i64));
    let has_all = |items: &[Value<'a>], others: &[Value<'a>]| others.iter().all(|other| items.contains(other));
    Ok(match (name, rest) {
        ("isSorted", []) => {
            Bool(items.windows(2).try_fold(true, |all, pair| Ok(all && order(pair[0], pair[1])?.is_le()))?)
        }
        ("min" | "max", []) => {
            let better = if name == "min" { Ordering::Less } else { Ordering::Greater };
            let first = items.first().map_or_else(|| fail(format!("{name}: the list is empty")), |first| Ok(*first))?;
            items.iter().try_fold(first, |best, item| Ok(if order(*item, best)? == better { *item } else { best }))?
        }
        ("sum", []) => sum(Int(0), items)?,
        ("sum of uints", []) => sum(Uint(0), items)?,
        ("sum of doubles", []) => sum(Double(0.0), items)?,
        ("sum of durations", []) => sum(Duration(0), items)?,
        ("indexOf", [wanted]) => index(items.iter().position(|item| item == wanted)),
        ("lastIndexOf", [wanted]) => index(items.iter().rposition(|item| item == wanted)),
        ("first", []) => Optional(items.first()),
        ("last", []) => Optional(items.last()),
        ("slice", [Int(start), Int(end)]) => {
            let part = usize::try_from(*start)
                .ok()
                .zip(usize::try_from(*end).ok())
                .and_then(|(start, end)| items.get(start..end));
            List(
                part.map_or_else(|| fail(format!("a list of {} has no slice from {start} to {end}", items.len())), Ok)?,
            )
        }
        ("reverse", []) => Value::list(items.iter().rev().copied()),
        ("distinct", []) => Value::list(
            items.iter().enumerate().filter(|(at, item)| !items[..*at].contains(item)).map(|(_, item)| *item),
        ),
        ("sort", []) => sorted_by_key(items.iter().map(|item| (*item, *item)).collect())?,
        ("flatten", []) => Value::list(flattened(items, 1)),
        ("flatten", [Int(levels @ 0..)]) => Value::list(flattened(items, *levels)),
        ("flatten", [Int(_)]) => return fail("flatten: the number of levels is negative"),
        ("sets.contains", [List(others)]) => Bool(has_all(items, others)),
        ("sets.equivalent", [List(others)]) => Bool(has_all(items, others) && has_all(others, items)),
        ("sets.intersects", [List(others)]) => Bool(others.iter().any(|other| items.contains(other))),
        _ => return Err(Error::NoOverload),
    })
}

fn order<'a>(one: Value<'a>, other: Value<'a>) -> Result<Ordering, Error> {
    one.compare(&other).map_or_else(|| fail(format!("{one} and {other} have no order")), Ok)
}

/// `items` each come with their key.
pub fn sorted_by_key<'a>(mut items: Vec<(Value<'a>, Value<'a>)>) -> Outcome<'a> {
    // Numbers of two types can be equal to a third and not to each other, and the sort needs a total order.
    for (_, key) in &items {
        let first = items[0].1;
        if key.type_name() == first.type_name() {
            order(*key, first).map(drop)
        } else {
            key.mismatch(first.type_name())
        }?;
    }
    items.sort_by(|(_, one), (_, other)| one.compare(other).unwrap_or(Ordering::Equal));
    Ok(Value::list(items.into_iter().map(|(item, _)| item)))
}

fn flattened<'a>(items: &[Value<'a>], levels: i64) -> Vec<Value<'a>> {
    let inner = |item: &Value<'a>| match item {
        List(inner) if levels > 0 => flattened(inner, levels - 1),
        _ => vec![*item],
    };
    items.iter().flat_map(inner).collect()
}
