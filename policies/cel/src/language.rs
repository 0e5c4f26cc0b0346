//! CEL itself, with nothing of reeve in it. Each call of the policy parses its rules anew, so types are checked only once,
//! when a revision is loaded.

mod check;
mod evaluate;
mod lexer;
mod operators;
mod parser;
mod record;
mod syntax;
mod types;
mod value;

pub use check::{Checker, Definition};
pub use evaluate::evaluate;
pub use operators::sum;
pub use parser::parse;
pub use record::Record;
pub use syntax::{Expression, Flaw, Form};
pub use types::Type;
pub use value::{Error, Map, Outcome, TYPE_NAMES, Value, fail, kept, kept_text};
