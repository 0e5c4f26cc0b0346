//! A parsed expression.

use std::cell::Cell;

use super::Value;

/// Why an expression is refused.
pub struct Flaw {
    /// In bytes from the start of the source.
    pub at: usize,
    pub message: String,
}

pub struct Expression<'a> {
    /// In bytes from the start of the source.
    pub at: usize,
    /// How many levels the expression has, itself included.
    pub depth: usize,
    pub form: Form<'a>,
}

type Inner<'a> = &'a Expression<'a>;

/// `optional` is true for a part that has a `?`.
pub enum Form<'a> {
    Literal(Value<'a>),
    Variable(&'a str),
    Select {
        owner: Inner<'a>,
        field: &'a str,
        optional: bool,
    },
    Has {
        owner: Inner<'a>,
        field: &'a str,
    },
    Index {
        owner: Inner<'a>,
        key: Inner<'a>,
        optional: bool,
    },
    List(&'a [Entry<'a>]),
    Map(&'a [Entry<'a>]),
    Binary(Operator, Inner<'a>, Inner<'a>),
    /// `||` if `decisive`, or else `&&`. One operand that is `decisive` settles the result, even if another fails.
    Logical {
        decisive: bool,
        operands: &'a [Inner<'a>],
    },
    Conditional([Inner<'a>; 3]),
    /// A method's receiver is the first argument. The checker may change `name` to that of one overload.
    Call {
        name: Cell<&'a str>,
        is_method: bool,
        arguments: &'a [Inner<'a>],
    },
    Macro(&'a Macro<'a>),
}

pub struct Entry<'a> {
    /// None in a list.
    pub key: Option<Inner<'a>>,
    pub value: Inner<'a>,
    pub optional: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        ["==", "!=", "<", "<=", ">", ">=", "in", "+", "-", "*", "/", "%"][self as usize]
    }
}

pub struct Macro<'a> {
    pub kind: MacroKind,
    pub range: Inner<'a>,
    /// A list's item or a map's key. With `second`, a list's index or a map's key.
    pub first: &'a str,
    /// A list's item or a map's value.
    pub second: Option<&'a str>,
    pub filter: Option<Inner<'a>>,
    pub body: Inner<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MacroKind {
    All,
    Exists,
    ExistsOne,
    /// `map`, `filter` and `transformList`.
    TransformList,
    TransformMap,
    TransformMapEntry,
    SortBy,
    OptMap,
    OptFlatMap,
}

impl<'a> Form<'a> {
    pub fn for_each_part(&self, mut visit: impl FnMut(Inner<'a>)) {
        match self {
            Self::Literal(_) | Self::Variable(_) => {}
            Self::Select { owner, .. } | Self::Has { owner, .. } => visit(owner),
            Self::Index { owner: one, key: other, .. } | Self::Binary(_, one, other) => {
                [*one, *other].into_iter().for_each(visit)
            }
            Self::List(entries) | Self::Map(entries) => {
                entries.iter().flat_map(|entry| entry.key.into_iter().chain([entry.value])).for_each(visit)
            }
            Self::Logical { operands: parts, .. } | Self::Call { arguments: parts, .. } => {
                parts.iter().copied().for_each(visit)
            }
            Self::Conditional(parts) => parts.iter().copied().for_each(visit),
            Self::Macro(call) => [call.range, call.body].into_iter().chain(call.filter).for_each(visit),
        }
    }
}

impl Expression<'_> {
    pub fn has_part(&self, is_wanted: &dyn Fn(&Form<'_>) -> bool) -> bool {
        let mut found = is_wanted(&self.form);
        self.form.for_each_part(|part| found = found || part.has_part(is_wanted));
        found
    }

    pub fn flaw(&self, message: impl ToString) -> Flaw {
        Flaw { at: self.at, message: message.to_string() }
    }
}
