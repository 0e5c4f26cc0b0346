//! CEL's conformance tests, from github.com/google/cel-spec, through the component `builtin:cel`.

use std::iter::Peekable;
use std::path::Path;
use std::str::Chars;
use std::sync::Arc;

use reeve_engine::{Builtin, Engine, Kind, Limits, Module, Revision, cases};

/// Beside the checkout, the folder `tests/simple/testdata` of that repository, or some of its files.
const FOLDER: &str = "../../../shared/cel-spec";

/// Kubernetes refuses these too: the last two when they run, and the others when it checks them.
const REFUSED: [&str; 9] = [
    "false && 32",
    "'horses' && false",
    "true || 32",
    "'horses' || true",
    "['one'] == [2, 3]",
    "x || true",
    "f_unknown(17) || true",
    "ip('::ffff:c0a8:1') == ip('192.168.0.1')",
    "ip('::ffff:c0a8:1') == ip('192.168.10.1')",
];

/// A message or a scalar in protobuf's text format.
#[derive(Default)]
struct Proto {
    fields: Vec<(String, Proto)>,
    scalar: Vec<u8>,
}

type Input<'a> = Peekable<Chars<'a>>;

fn take(input: &mut Input<'_>, is_taken: impl Fn(char) -> bool) -> String {
    std::iter::from_fn(|| input.next_if(|letter| is_taken(*letter))).collect()
}

fn skip_blanks(input: &mut Input<'_>) {
    while !take(input, |letter| letter.is_whitespace() || ",;:".contains(letter)).is_empty()
        || input.peek() == Some(&'#')
    {
        if input.peek() == Some(&'#') {
            take(input, |letter| letter != '\n');
        }
    }
}

fn escape(input: &mut Input<'_>) -> Vec<u8> {
    let mut number = |most, radix| {
        let digits = String::from_iter(std::iter::from_fn(|| input.next_if(|it| it.is_digit(radix))).take(most));
        u32::from_str_radix(&digits, radix).ok()
    };
    if let Some(octal) = number(3, 8) {
        return vec![octal as u8];
    }
    let letter = input.next().unwrap();
    let mut hexadecimal = |digits| u32::from_str_radix(&String::from_iter(input.take(digits)), 16).unwrap();
    match (letter, "abtnvfr".find(letter)) {
        (_, Some(position)) => vec![7 + position as u8],
        ('x', _) => vec![hexadecimal(2) as u8],
        ('u' | 'U', _) => char::from_u32(hexadecimal(if letter == 'u' { 4 } else { 8 })).unwrap().to_string().into(),
        _ => letter.to_string().into(),
    }
}

impl Proto {
    fn read_fields(input: &mut Input<'_>) -> Self {
        let mut message = Self::default();
        loop {
            skip_blanks(input);
            if input.peek().is_none() || input.next_if_eq(&'}').is_some() {
                return message;
            }
            let name = take(input, |letter| !letter.is_whitespace() && !":{".contains(letter));
            skip_blanks(input);
            message.fields.push((name, Self::read_value(input)));
        }
    }

    fn read_value(input: &mut Input<'_>) -> Self {
        if input.next_if_eq(&'{').is_some() {
            return Self::read_fields(input);
        }
        let mut scalar = take(input, |letter| letter.is_alphanumeric() || "+-._".contains(letter)).into_bytes();
        while let Some(quote) = input.next_if(|letter| "\"'".contains(*letter)) {
            loop {
                scalar.extend(take(input, |letter| letter != quote && letter != '\\').bytes());
                if input.next() == Some(quote) {
                    break;
                }
                scalar.extend(escape(input));
            }
            skip_blanks(input);
        }
        Self { scalar, ..Self::default() }
    }

    fn all(&self, name: &'static str) -> impl Iterator<Item = &Self> {
        self.fields.iter().filter(move |(each, _)| each == name).map(|(_, value)| value)
    }

    fn get(&self, name: &'static str) -> Option<&Self> {
        self.all(name).next()
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.scalar).into()
    }

    /// A `cel.expr.Value` as an expression. None for a protobuf message.
    fn literal(&self) -> Option<String> {
        let (kind, value) = self.fields.first()?;
        let joined = |parts: Vec<String>| parts.join(", ");
        let entry =
            |entry: &Self| Some(format!("{}: {}", entry.get("key")?.literal()?, entry.get("value")?.literal()?));
        Some(match kind.as_str() {
            "null_value" => "null".into(),
            "bool_value" | "int64_value" | "type_value" => value.text(),
            "uint64_value" => format!("{}u", value.text()),
            "double_value" => match value.text().parse::<f64>().unwrap() {
                number if number.is_finite() => format!("{number:?}"),
                number => format!("({:?} / 0.0)", if number.is_nan() { 0.0 } else { number.signum() }),
            },
            "string_value" => serde_json::to_string(&value.text()).unwrap(),
            "bytes_value" => {
                format!("b'{}'", String::from_iter(value.scalar.iter().map(|byte| format!("\\x{byte:02x}"))))
            }
            "list_value" => format!("[{}]", joined(value.all("values").map(Self::literal).collect::<Option<_>>()?)),
            "map_value" => format!("{{{}}}", joined(value.all("entries").map(entry).collect::<Option<_>>()?)),
            _ => return None,
        })
    }

    /// What [`shown`] gives for a scalar, worked out here, so that the component is not compared only with itself.
    fn shown(&self) -> Option<String> {
        let (kind, value) = self.fields.first()?;
        let text = match kind.as_str() {
            "bool_value" | "int64_value" | "uint64_value" | "string_value" | "type_value" | "bytes_value" => {
                value.text()
            }
            "double_value" => value.text().parse::<f64>().unwrap().to_string().replace("inf", "Infinity"),
            _ => return None,
        };
        Some(format!("{} {text}", kind.trim_end_matches("_value").trim_end_matches("64")))
    }
}

/// The value of an expression that gives a string. An error at load counts as one when the rule runs.
fn text_of(cel: &Arc<Module>, expression: &str) -> Result<String, String> {
    let settings = [("taint", "true"), ("reason", expression)].map(|(name, value)| (name.into(), value.into()));
    let revision = Revision::new(cel.clone(), Kind::Taints, settings.into()).map_err(|error| error.to_string())?;
    let call = cases::evaluate(&revision, cases::DEFAULT_NOW, b"{}", &[], 1.try_into().unwrap()).unwrap();
    Ok(call.answer.map_err(|error| error.to_string())?["reason"].as_str().unwrap().into())
}

/// The type of an expression's value, and that value as text.
fn shown(expression: &str) -> String {
    format!("[{expression}\n].map(it, '%s %s'.format([type(it), type(it) == optional_type ? '' : dyn(it)]))[0]")
}

#[derive(PartialEq)]
enum Verdict {
    Right,
    Refused(String),
    Wrong(String),
}

/// None for a test that needs what no rule has: protobuf's messages, a container, or a variable with a dot in its name.
fn run(cel: &Arc<Module>, test: &Proto) -> Option<Verdict> {
    let mut expression = test.get("expr")?.text();
    let builds_a_message =
        expression.contains("TestAllTypes") || expression.contains("google.protobuf.") && expression.contains('{');
    if builds_a_message || test.get("container").is_some() {
        return None;
    }
    for binding in test.all("bindings") {
        let (name, value) = (binding.get("key")?.text(), binding.get("value")?.get("value")?.literal()?);
        if name.contains('.') || ["true", "false", "null"].contains(&&*name) {
            return None;
        }
        expression = format!("[{value}].map({name}, {expression})[0]");
    }
    let actual = text_of(cel, &shown(&expression));
    assert!(!actual.as_ref().is_err_and(|why| why.contains("trapped")), "{expression}: {actual:?}");
    if test.get("eval_error").is_some() {
        return Some(actual.map_or(Verdict::Right, Verdict::Wrong));
    }
    let is_true = Proto::read_fields(&mut "bool_value: true".chars().peekable());
    let wanted = test.get("value").unwrap_or(&is_true);
    let literal = wanted.literal()?;
    let is_equal = || text_of(cel, &format!("string(dyn({expression}) == {literal})")).is_ok_and(|it| it == "true");
    Some(match (actual, wanted.shown()) {
        (Err(why), _) => Verdict::Refused(why),
        (Ok(actual), Some(wanted)) if actual == wanted && (!actual.starts_with("bytes") || is_equal()) => {
            Verdict::Right
        }
        (Ok(actual), None) if Ok(&actual) == text_of(cel, &shown(&literal)).as_ref() && is_equal() => Verdict::Right,
        (Ok(actual), _) => Verdict::Wrong(actual),
    })
}

#[test]
fn no_test_of_the_specification_is_answered_wrongly() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(FOLDER);
    let Ok(files) = folder.read_dir() else {
        // Past the harness, which hides what a passing test prints.
        let note = format!("NOT RUN: CEL's conformance tests, since there is no {}\n", folder.display());
        return std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).unwrap();
    };
    let cel = Engine::new(Limits::default()).unwrap().load(&Builtin::Cel.module()).unwrap();
    let (mut right, mut refused, mut unexpected) = (0, 0, Vec::new());
    for file in files {
        let file = Proto::read_fields(&mut std::fs::read_to_string(file.unwrap().path()).unwrap().chars().peekable());
        for test in file.all("section").flat_map(|section| section.all("test")) {
            let expression = test.get("expr").unwrap().text();
            match run(&cel, test) {
                None => {}
                Some(Verdict::Right) => right += 1,
                Some(Verdict::Refused(_)) if REFUSED.contains(&&*expression) => refused += 1,
                Some(Verdict::Refused(why)) => unexpected.push(format!("{expression} is refused: {why}")),
                Some(Verdict::Wrong(actual)) => unexpected.push(format!("{expression} is wrongly {actual}")),
            }
        }
    }
    println!("{right} tests are right, and {refused} are refused");
    assert!(unexpected.is_empty() && right >= 1220, "{right} are right, but:\n{}", unexpected.join("\n"));
}
