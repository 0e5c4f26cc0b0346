//! From tokens to an expression.

use super::lexer::{Lexer, Token};
use super::syntax::{Entry, Macro, MacroKind, Operator};
use super::{Expression, Flaw, Form, Value, kept};

/// Each level takes a part of the guest's small stack.
pub const MAX_DEPTH: usize = 64;

type Parsed<'a> = Result<&'a Expression<'a>, Flaw>;

pub fn parse(source: &str) -> Parsed<'_> {
    let mut parser = Parser { lexer: Lexer::new(source), token: Token::End, nesting: 0 };
    parser.advance()?;
    let expression = parser.expression()?;
    if matches!(parser.token, Token::End) { Ok(expression) } else { parser.unexpected("an operator") }
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    nesting: usize,
}

pub fn too_deep(at: usize) -> Flaw {
    let message = format!("the expression is past the limit of {MAX_DEPTH} levels of brackets and operations");
    Flaw { at, message }
}

fn new<'a>(at: usize, form: Form<'a>) -> Parsed<'a> {
    let mut depth = 1;
    form.for_each_part(|part| depth = depth.max(part.depth + 1));
    if depth > MAX_DEPTH { Err(too_deep(at)) } else { Ok(kept(Expression { at, depth, form })) }
}

fn call<'a>(at: usize, name: &'a str, is_method: bool, arguments: Vec<&'a Expression<'a>>) -> Parsed<'a> {
    new(at, Form::Call { name: name.into(), is_method, arguments: arguments.leak() })
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Result<(), Flaw> {
        self.lexer.next().map(|token| self.token = token)
    }

    fn unexpected<T>(&self, wanted: &str) -> Result<T, Flaw> {
        match self.token {
            Token::End => self.lexer.flaw(format!("expected {wanted}, but the expression ends")),
            _ => self.lexer.flaw(format!("expected {wanted}, but got `{:.40}`", self.lexer.text())),
        }
    }

    fn takes(&mut self, wanted: u8) -> Result<bool, Flaw> {
        if matches!(self.token, Token::Sign(sign) if sign == wanted) {
            self.advance().map(|()| true)
        } else {
            Ok(false)
        }
    }

    fn expect(&mut self, wanted: u8) -> Result<(), Flaw> {
        if self.takes(wanted)? { Ok(()) } else { self.unexpected(&format!("`{}`", char::from(wanted))) }
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<'a>) -> Parsed<'a> {
        self.nesting += 1;
        let parsed = if self.nesting > MAX_DEPTH { Err(too_deep(self.lexer.start)) } else { parse(self) };
        self.nesting -= 1;
        parsed
    }

    fn expression(&mut self) -> Parsed<'a> {
        self.nested(|parser| {
            let (condition, at) = (parser.logical(true)?, parser.lexer.start);
            if !parser.takes(b'?')? {
                return Ok(condition);
            }
            let then = parser.logical(true)?;
            parser.expect(b':')?;
            new(at, Form::Conditional([condition, then, parser.expression()?]))
        })
    }

    fn logical(&mut self, decisive: bool) -> Parsed<'a> {
        let operand = |parser: &mut Self| if decisive { parser.logical(false) } else { parser.binary(0) };
        let is_next =
            |parser: &Self| matches!(parser.token, Token::Pair(it) if it == if decisive { b'|' } else { b'&' });
        let first = operand(self)?;
        if !is_next(self) {
            return Ok(first);
        }
        let (at, mut operands) = (self.lexer.start, vec![first]);
        while is_next(self) {
            self.advance()?;
            operands.push(operand(self)?);
        }
        new(at, Form::Logical { decisive, operands: operands.leak() })
    }

    /// Takes the operators from the precedence `lowest` up.
    fn binary(&mut self, lowest: u8) -> Parsed<'a> {
        let mut left = self.unary()?;
        loop {
            let (operator, precedence) = match self.token {
                Token::Pair(b'=') => (Operator::Equal, 0),
                Token::Pair(b'!') => (Operator::NotEqual, 0),
                Token::Pair(b'<') => (Operator::LessOrEqual, 0),
                Token::Pair(b'>') => (Operator::GreaterOrEqual, 0),
                Token::Sign(b'<') => (Operator::Less, 0),
                Token::Sign(b'>') => (Operator::Greater, 0),
                Token::Name("in") => (Operator::In, 0),
                Token::Sign(b'+') => (Operator::Add, 1),
                Token::Sign(b'-') => (Operator::Subtract, 1),
                Token::Sign(b'*') => (Operator::Multiply, 2),
                Token::Sign(b'/') => (Operator::Divide, 2),
                Token::Sign(b'%') => (Operator::Remainder, 2),
                _ => return Ok(left),
            };
            if precedence < lowest {
                return Ok(left);
            }
            let at = self.lexer.start;
            self.advance()?;
            left = new(at, Form::Binary(operator, left, self.binary(precedence + 1)?))?;
        }
    }

    fn unary(&mut self) -> Parsed<'a> {
        let (at, name) = (self.lexer.start, self.lexer.text());
        let Token::Sign(sign @ (b'!' | b'-')) = self.token else {
            let primary = self.primary()?;
            return self.members(primary);
        };
        self.advance()?;
        if let (b'-', Token::Int(number @ ..=0x8000_0000_0000_0000)) = (sign, self.token) {
            self.advance()?;
            return self.members(new(at, Form::Literal(Value::Int((number as i64).wrapping_neg())))?);
        }
        call(at, name, false, vec![self.nested(Self::unary)?])
    }

    fn primary(&mut self) -> Parsed<'a> {
        let at = self.lexer.start;
        let literal = match self.token {
            Token::Int(number) => match number.try_into() {
                Ok(number) => Value::Int(number),
                Err(_) => return self.lexer.flaw(format!("{number} is out of range")),
            },
            Token::Literal(value) => value,
            Token::Name("true") => Value::Bool(true),
            Token::Name("false") => Value::Bool(false),
            Token::Name("null") => Value::Null,
            Token::Name(name) if name != "in" => {
                self.advance()?;
                return if self.takes(b'(')? { self.function(at, name) } else { new(at, Form::Variable(name)) };
            }
            Token::Sign(b'(') => {
                self.advance()?;
                let inner = self.expression()?;
                return self.expect(b')').map(|()| inner);
            }
            Token::Sign(b'[') => return new(at, Form::List(self.entries(b']')?)),
            Token::Sign(b'{') => return new(at, Form::Map(self.entries(b'}')?)),
            _ => return self.unexpected("a value"),
        };
        self.advance()?;
        new(at, Form::Literal(literal))
    }

    fn entries(&mut self, closing: u8) -> Result<&'a [Entry<'a>], Flaw> {
        self.advance()?;
        let mut entries = Vec::new();
        while !self.takes(closing)? {
            let (optional, mut value, mut key) = (self.takes(b'?')?, self.expression()?, None);
            if closing == b'}' {
                self.expect(b':')?;
                (key, value) = (Some(value), self.expression()?);
            }
            entries.push(Entry { key, value, optional });
            if !self.takes(b',')? {
                self.expect(closing)?;
                break;
            }
        }
        Ok(entries.leak())
    }

    /// Adds the arguments after an opening bracket.
    fn arguments(&mut self, mut arguments: Vec<&'a Expression<'a>>) -> Result<Vec<&'a Expression<'a>>, Flaw> {
        let mut has_more = !matches!(self.token, Token::Sign(b')'));
        while has_more {
            arguments.push(self.expression()?);
            has_more = self.takes(b',')?;
        }
        self.expect(b')').map(|()| arguments)
    }

    fn function(&mut self, at: usize, name: &'a str) -> Parsed<'a> {
        match (name, self.arguments(Vec::new())?) {
            ("has", arguments) => match arguments[..] {
                [&Expression { at, form: Form::Select { owner, field, .. }, .. }] => {
                    new(at, Form::Has { owner, field })
                }
                _ => {
                    Err(Flaw { at, message: "has() takes a field, as in has(map.key); or write \"key\" in map".into() })
                }
            },
            (_, arguments) => call(at, name, false, arguments),
        }
    }

    fn members(&mut self, mut owner: &'a Expression<'a>) -> Parsed<'a> {
        while let Token::Sign(sign @ (b'.' | b'[')) = self.token {
            self.advance()?;
            let (optional, at) = (self.takes(b'?')?, self.lexer.start);
            if sign == b'[' {
                let key = self.expression()?;
                self.expect(b']')?;
                owner = new(at, Form::Index { owner, key, optional })?;
                continue;
            }
            let (Token::Name(field) | Token::Quoted(field)) = self.token else { return self.unexpected("a field") };
            self.advance()?;
            owner = match !optional && self.takes(b'(')? {
                true => method(at, field, self.arguments(vec![owner])?)?,
                false => new(at, Form::Select { owner, field, optional })?,
            };
        }
        Ok(owner)
    }
}

/// The first of `arguments` is the receiver.
fn method<'a>(at: usize, name: &'a str, arguments: Vec<&'a Expression<'a>>) -> Parsed<'a> {
    let (kind, variables) = match (name, arguments.len() - 1) {
        ("all", count @ 2..=3) => (MacroKind::All, count - 1),
        ("exists", count @ 2..=3) => (MacroKind::Exists, count - 1),
        ("exists_one" | "existsOne", count @ 2..=3) => (MacroKind::ExistsOne, count - 1),
        ("map", 2..=3) | ("filter", 2) => (MacroKind::TransformList, 1),
        ("transformList", 3..=4) => (MacroKind::TransformList, 2),
        ("transformMap", 3..=4) => (MacroKind::TransformMap, 2),
        ("transformMapEntry", 3..=4) => (MacroKind::TransformMapEntry, 2),
        ("sortBy", 2) => (MacroKind::SortBy, 1),
        ("optMap", 2) => (MacroKind::OptMap, 1),
        ("optFlatMap", 2) => (MacroKind::OptFlatMap, 1),
        _ => return call(at, name, true, arguments),
    };
    let variable = |position: usize| match arguments[position].form {
        Form::Variable(name) => Ok(name),
        _ => Err(arguments[position].flaw(format!("expected the name of a variable for {name}()"))),
    };
    let (first, second) = (variable(1)?, (variables == 2).then(|| variable(2)).transpose()?);
    if second == Some(first) {
        return Err(arguments[2].flaw(format!("both variables are named `{first}`")));
    }
    let last = arguments[arguments.len() - 1];
    let (filter, body) = match name {
        "filter" => (Some(last), arguments[1]),
        _ => ((arguments.len() > variables + 2).then(|| arguments[variables + 1]), last),
    };
    new(at, Form::Macro(kept(Macro { kind, range: arguments[0], first, second, filter, body })))
}
