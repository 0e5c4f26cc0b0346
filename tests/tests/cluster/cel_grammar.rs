//! Makes random expressions in the CEL of Kubernetes, each of which gives a string or an error. They leave out
//! CEL's list extension, which an API server of 1.34 has but refuses in a new expression, and a sum of quantities on the
//! right of `==`, which that server cannot compare.

use fastrand::Rng;

/// For each type, the forms without parts, and the forms in which each `<type>` is filled in.
#[rustfmt::skip]
const GRAMMAR: [(&str, &[&str], &[&str]); 14] = [
    ("int", &["0", "1", "2", "3", "-1", "7", "-12", "0x10", "9223372036854775807", "-9223372036854775808"], &[
        "(<int> + <int>)", "(<int> - <int>)", "(<int> * <int>)", "(<int> / <int>)", "(<int> % <int>)", "-(<int>)",
        "(<bool> ? <int> : <int>)", "size(<string>)", "<ints>.size()", "size(<map>)", "size(bytes(<string>))",
        "int(<double> + 0.0)", "int(<uint> + 0u)", "int(<time>)", "<ints>[<int> + 0]", "<map>[<string> + '']", "<ints>.sum()",
        "<ints>.min()", "<ints>.max()", "<ints>.indexOf(<int>)", "<strings>.lastIndexOf(<string>)", "<optional>.value()",
        "<optional>.orValue(<int>)", "<string>.indexOf(<string>)", "<string>.lastIndexOf(<string>)",
        "('abcabcab' + <string>).indexOf(<string>, 2)", "('abcabcab' + <string>).lastIndexOf(<string>, 4)",
        "<time>.getFullYear()", "<time>.getMonth(<zone>)", "<time>.getDate(<zone>)", "<time>.getDayOfMonth()",
        "<time>.getDayOfWeek(<zone>)", "<time>.getDayOfYear(<zone>)", "<time>.getHours()", "<time>.getHours(<zone>)",
        "<time>.getMinutes(<zone>)", "<time>.getSeconds()", "<time>.getMilliseconds()", "<duration>.getHours()",
        "<duration>.getMinutes()", "<duration>.getSeconds()", "<duration>.getMilliseconds()", "sign(<quantity>)",
        "<quantity>.asInteger()", "<quantity>.compareTo(<quantity>)",
    ]),
    ("uint", &["0u", "1u", "5u", "18446744073709551615u"], &[
        "(<uint> + <uint>)", "(<uint> - <uint>)", "(<uint> * <uint>)", "(<uint> / <uint>)", "(<uint> % <uint>)",
        "uint(<int> + 0)", "uint(<double> + 0.0)",
    ]),
    ("double", &["0.0", "1.0", "-2.5", "0.1", "1e6", "123456.789", ".00001", "1e300", "9007199254740993.0"], &[
        "(<double> + <double>)", "(<double> - <double>)", "(<double> * <double>)", "(<double> / <double>)", "-(<double>)",
        "double(<int>)", "double(<uint>)", "<ints>.map(x, double(x)).sum()",
    ]),
    ("bool", &["true", "false"], &[
        "(<bool> && <bool>)", "(<bool> || <bool>)", "!(<bool>)", "(<int> == <int>)", "(<int> < <double>)", "(<uint> >= <int>)",
        "(<double> <= <uint>)", "(dyn(<int>) == <double>)", "(<string> < <string>)", "(<string> != <string>)", "(<bool> < <bool>)",
        "(<ints> == <ints>)", "(<map> == <map>)", "(<optional> == <optional>)", "(<time> > <time>)", "(<duration> <= <duration>)",
        "(<int> in <ints> + [4])", "(<string> in <map>)", "has(<map>.a)", "<optional>.hasValue()", "<ints>.isSorted()",
        "<strings>.isSorted()", "<string>.startsWith(<string>)", "<string>.endsWith(<string>)", "<string>.contains(<string>)",
        "<ints>.all(x, 6 / x > <int>)", "<ints>.exists(x, 6 / x == <int>)", "<ints>.exists_one(x, x > <int>)",
        "<ints>.all(i, x, x >= i)", "<map>.exists(k, v, size(k) == v)", "<ints>.existsOne(i, x, x == i + <int>)",
        "sets.contains(<ints>, <ints>)", "sets.equivalent(<ints>, <ints>)", "sets.intersects(<strings>, <strings>)",
        "<quantity>.isInteger()", "(<quantity> == quantity('4100k'))", "<quantity>.isLessThan(<quantity>)",
        "<quantity>.isGreaterThan(<quantity>)", "(type(dyn(<int>)) == type(dyn(<double>)))",
    ]),
    ("string", &["''", "'a'", "'b'", "'ab'", "\"a,b,,c\"", "' Ab\\t'", "'é😀'", "r'a\\b'", "'''x\"y'''", "'\\u00e9\\101\\x42'"], &[
        "(<string> + <string>)", "string(<int>)", "string(<uint>)", "string(<double>)", "string(<bool>)", "string(<duration>)",
        "string(<time>)", "<string>.charAt(<int>)", "<string>.lowerAscii()", "<string>.upperAscii()", "<string>.trim()",
        "<string>.replace(<string>, <string>)", "<string>.replace(<string>, <string>, <int>)", "<string>.substring(<int>)",
        "<string>.substring(<int>, <int>)", "<strings>.join()", "<strings>.join(<string>)", "<strings>.max()",
        "strings.quote(<string>)", "'%s and %d, %x, %o, %b%%'.format([<string>, <int>, <int>, <uint>, <bool>])",
        "<ints>.map(x, string(x)).join(' ')", "<map>.transformList(k, v, k + string(v)).max()", "<map>.map(k, k).min()",
    ]),
    ("ints", &["[1]", "[3, 1, 2]", "[0, 0, 1]", "[1, 2, 3, 6]", "[1].filter(x, false)"], &[
        "[<int>, <int>]", "(<ints> + <ints>)", "<ints>.map(x, x * <int>)", "<ints>.map(x, x > 0, <int> / x)",
        "<ints>.filter(x, x != <int>)", "<ints>.transformList(i, x, i + x)", "<ints>.transformList(i, x, i > 0, <int>)",
        "[?<optional>, ?<optional>]", "[<optional>, <optional>].unwrapOpt()",
        "<strings>.map(s, size(s))",
    ]),
    ("strings", &["['a']", "['b', 'a', 'b']"], &[
        "[<string>, <string>]", "<string>.split(<string>)", "<string>.split(<string>, <int>)",
    ]),
    ("map", &["{'a': 1}", "{'b': 1, 'ab': 2}"], &[
        "{<string>: <int>}", "{'z': <int>, ?'a': <optional>}", "<map>.transformMap(k, v, v + <int>)",
        "<map>.transformMap(k, v, v > 1, size(k))", "<strings>.transformMapEntry(i, s, {s: i})",
    ]),
    ("optional", &["optional.of(1)", "optional.ofNonZeroValue(0)"], &[
        "optional.ofNonZeroValue(<int>)", "<map>.?a", "<map>[?<string> + '']", "<ints>[?<int> + 0]", "<optional>.or(<optional>)",
        "<optional>.optMap(x, x + <int>)", "<optional>.optFlatMap(x, <ints>[?x])", "<ints>.first()", "<ints>.last()",
    ]),
    ("time", &[
        "timestamp('2026-03-29T00:30:00Z')", "timestamp('2026-11-01T06:59:59.25Z')", "timestamp('1999-12-31T23:59:59Z')",
        "timestamp('2024-02-29T12:00:00.000000001Z')", "timestamp('2100-07-01T00:00:00Z')", "timestamp('1971-06-15T03:00:00Z')",
    ], &["(<time> + <duration>)", "(<time> - <duration>)"]),
    ("duration", &["duration('0s')", "duration('1h30m')", "duration('-90.5s')", "duration('1.5ms')", "duration('4000h')"], &[
        "(<duration> + <duration>)", "(<duration> - <duration>)", "(<time> - <time>)", "[<duration>, <duration>].sum()",
    ]),
    ("zone", &[
        "'UTC'", "'Europe/Berlin'", "'America/New_York'", "'Asia/Kathmandu'", "'Australia/Lord_Howe'", "'Pacific/Apia'",
        "'+05:30'", "'-00:45'",
    ], &[]),
    ("quantity", &[
        "quantity('0')", "quantity('4.1M')", "quantity('4100k')", "quantity('500m')", "quantity('1000m')", "quantity('1.5Gi')",
        "quantity('1536Mi')", "quantity('-2e3')", "quantity('9007199254740993')", "quantity('0.1n')",
    ], &["<quantity>.add(<quantity>)", "<quantity>.sub(<quantity>)", "<quantity>.add(<int> % 100)", "<quantity>.sub(3)"]),
    ("top", &[], &["<string>", "string(<int>)", "string(<int>)", "string(<bool>)", "string(<bool>)", "<ints>.map(x, string(x)).join(' ')"]),
];

/// Text that is often not valid: for each place in it, the pieces to choose from, with spaces between. `~` is nothing.
/// Each `@` in a form becomes such a text.
#[rustfmt::skip]
const TEXTS: [(&[&str], &[&str]); 9] = [
    (&["~ ~ - +", "~ 0 1 12 007 999999999999", "~ ~ . .5 .125 .0", "~ m u n k K M Ki Mi Gi mi e3 E-2 e E x"], &[
        "string(isQuantity(@))", "string(quantity(@).isInteger())", "string(quantity(@).compareTo(quantity(@)))",
        "string(quantity(@).asInteger())",
    ]),
    (&["~ ~ ~ v", "0 1 01 12", "~ .0 .2 .2 .02", "~ .0 .3 .3 .x", "~ ~ -rc.1 -rc.10 -01 -a -1 -", "~ ~ +b1 +"], &[
        "string(isSemver(@))", "string(isSemver(@, true))", "string(semver(@, true).compareTo(semver(@, true)))",
        "string(semver(@, true).minor())", "string(semver(@, true) == semver('1.2.3'))",
    ]),
    (&["10.0.0 127.0.0 224.0.0 169.254.1 010.0.0 255.255.255 0.0.0 ::ffff:1.2.3 ::1.2.3 1.2", ".0 .1 .255 .256"], IP_FORMS),
    (&["~ 2001:db8 2001:DB8 fe80 ff02 ff12 0:0 1:0:0:2", ":: :: :0:0:0: :", "~ 1 0001 ffff:1:1 a:b 1%eth0"], IP_FORMS),
    (&["10.0.0.0 10.1.2.3 0.0.0.0 2001:db8:: 2001:db8::1 010.0.0.0", "/0 /8 /24 /32 /33 /128 /08 / ~"], &[
        "string(isCIDR(@))", "string(cidr(@).masked())", "string(cidr(@).ip())", "string(cidr(@).prefixLength())",
        "string(cidr(@).containsCIDR(@))", "string(cidr(@).containsIP('10.1.2.3'))", "string(cidr(@) == cidr(@))",
    ]),
    (&[
        "https:// https:// HTTP:// // / mailto: ~", "~ ~ user:pw@", "example.com [::1] Example.com é.org a_b a%20b ~",
        "~ ~ :80 : :x", "~ / /a/../b /a%2Fb /é /a|b /%zz /a(b)", "~ ~ ? ?a=1&b=2&a=%33 ?a=b+c&d ?a=1;b&c=%", "~ ~ #f",
    ], &[
        "string(isURL(@))", "url(@).getScheme()", "url(@).getHost()", "url(@).getHostname()", "url(@).getPort()",
        "url(@).getEscapedPath()", "url(@).getQuery().transformList(k, v, k + v.join('|')).min()", "string(size(url(@).getQuery()))",
    ]),
    (&["~ ~ ~ ^ (?i) (?s) (?U) (?m)^ \\b", ATOMS, REPEATS, "~ ~ ~ |", ATOMS, REPEATS, "~ ~ ~ $ \\z \\B"], &[
        "string('aB1 é{2}'.matches(@))", "'ab.c-É٣_12\\nΩ[x]'.find(@)", "'aab Abé, 42 a.b&&Ω\\n'.findAll(@).join('|')",
        "'a1b2c3'.findAll(@, 2).join('|')",
    ]),
    (&["2026 0001 26", "-01 -02 -13 -2", "-01 -28 -30", "T T T T t", "00:00:00 23:59:59 24:00:00 23:59:60 12:00", "~ ~ .5 .1234567891", "Z Z +02:00 -05:30 +0200 z ~"], &[
        "string(int(timestamp(@)))", "string(timestamp(@).getHours())", "string(timestamp(@).getMilliseconds('Asia/Tokyo'))",
    ]),
    (&["~ ~ - +", "~ 1 25 1.5 .5 2. 9999999", "~ h m s ms us µs ns x", "~ ~ 30m 0.25s"], &[
        "string(duration(@ + 's').getMilliseconds())", "string(duration(@ + '1s'))", "string(double(@))", "string(int(@))",
        "string(uint(@))",
    ]),
];
#[rustfmt::skip]
const IP_FORMS: &[&str] = &[
    "string(isIP(@))", "string(ip(@))", "string(ip.isCanonical(@))", "string(ip(@).family())", "string(ip(@).isLoopback())",
    "string(ip(@).isUnspecified())", "string(ip(@).isGlobalUnicast())", "string(ip(@).isLinkLocalUnicast())",
    "string(ip(@).isLinkLocalMulticast())",
];
const ATOMS: &str = r"a b é . \d \w \W \s \pL \p{Greek} \p{^Lu} \PN [a-c] [^a] [[:alpha:]] [\d_] [a&&b] [[x] []x] [a-] [\w-.] (a|b) (?:ab) (?P<n>a) \Q.\E \. \x61 \141 \< {2 ] ( \1 \y";
const REPEATS: &str = "~ ~ ~ ~ * + ? *? +? {2} {1,} {0,2} {,2} ** {1001}";

fn one_of<'a>(all: impl IntoIterator<Item = &'a str>, random: &mut Rng) -> &'a str {
    random.choice(Vec::from_iter(all)).unwrap()
}

fn of_type(name: &str, depth: usize, random: &mut Rng) -> String {
    let (_, leaves, forms) = GRAMMAR.iter().find(|(each, ..)| *each == name).unwrap();
    if forms.is_empty() || !leaves.is_empty() && (depth == 0 || depth < 3 && random.u8(..4) == 0) {
        return one_of(leaves.iter().copied(), random).into();
    }
    let mut parts = one_of(forms.iter().copied(), random).split('<');
    let mut expression = parts.next().unwrap().to_owned();
    for part in parts {
        match part.split_once('>').filter(|_| part.starts_with(char::is_alphabetic)) {
            Some((inner, rest)) => expression += &(of_type(inner, depth - 1, random) + rest),
            None => expression += &format!("<{part}"),
        }
    }
    expression
}

pub fn expression(random: &mut Rng) -> String {
    if random.bool() {
        return of_type("top", random.usize(3..=4), random);
    }
    let (places, forms) = random.choice(TEXTS).unwrap();
    let mut parts = one_of(forms.iter().copied(), random).split('@');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |before, after| {
        let text = String::from_iter(places.iter().map(|pieces| one_of(pieces.split(' '), random))).replace('~', "");
        format!("{before}r'{text}'{after}")
    })
}
