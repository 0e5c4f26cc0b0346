//! A record, whose fields are worked out when an expression first reads them. The variables of an expression are one too.

use std::cell::OnceCell;
use std::iter::successors;

use super::{Outcome, Value, kept};

/// Its last field.
#[derive(Clone, Copy, Default)]
pub struct Record<'a>(Option<&'a Field<'a>>);

pub struct Field<'a> {
    pub name: &'a str,
    /// What the host must watch for a rule that reads the field.
    pub facts: &'static [&'static str],
    work_out: &'a (dyn Fn() -> Outcome<'a> + 'a),
    value: OnceCell<Outcome<'a>>,
    before: Record<'a>,
}

impl<'a> Field<'a> {
    pub fn value(&self) -> Outcome<'a> {
        *self.value.get_or_init(self.work_out)
    }
}

impl<'a> Record<'a> {
    pub fn with<V: Into<Value<'a>>>(self, name: &'a str, value: impl Fn() -> V + 'a) -> Self {
        self.with_fact(name, &[], value)
    }

    pub fn with_fact<V: Into<Value<'a>>>(
        self,
        name: &'a str,
        facts: &'static [&'static str],
        value: impl Fn() -> V + 'a,
    ) -> Self {
        self.with_outcome(name, facts, kept(move || Ok(value().into())))
    }

    /// A field that is null for None.
    pub fn with_optional<V: Into<Value<'a>>>(self, name: &'a str, value: impl Fn() -> Option<V> + 'a) -> Self {
        self.with(name, move || value().map_or(Value::Null, Into::into))
    }

    pub fn with_outcome(
        self,
        name: &'a str,
        facts: &'static [&'static str],
        work_out: &'a (dyn Fn() -> Outcome<'a> + 'a),
    ) -> Self {
        Self(Some(kept(Field { name, facts, work_out, value: OnceCell::new(), before: self })))
    }

    /// The last first.
    pub fn fields(self) -> impl Iterator<Item = &'a Field<'a>> {
        successors(self.0, |field| field.before.0)
    }

    pub fn field(self, name: &str) -> Option<&'a Field<'a>> {
        self.fields().find(|field| field.name == name)
    }

    pub fn names(self) -> String {
        let mut names = Vec::from_iter(self.fields().map(|field| field.name));
        names.reverse();
        names.join(", ")
    }
}

/// Comparing two records reads no fact, since no rule has named one.
impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        let inputs =
            |record: Self| record.fields().filter(|it| it.facts.is_empty()).map(|it| (it.name, it.value().ok()));
        inputs(*self).eq(inputs(*other))
    }
}
