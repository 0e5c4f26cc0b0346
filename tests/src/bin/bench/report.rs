//! Keeps the table in docs/performance.md, and draws the chart from it.

use reeve_tests::source;

pub struct Report;

/// A comparison with a peer.
struct Bar<'a> {
    work: &'a str,
    peer: &'a str,
    ratio: f64,
}

impl Report {
    /// `target` is the highest ratio of `ours` to the figure in `against` that meets it.
    pub fn add(&self, work: &str, unit: &str, ours: f64, against: (&str, f64), target: Option<f64>) {
        let (other, theirs) = against;
        let ratio = if ours == theirs { 1.0 } else { ours / theirs };
        let decimals = |value: f64| usize::from(value.fract() != 0.0) + usize::from(value < 2.0 && value > 0.0);
        let [ours, theirs] = [ours, theirs].map(|value| format!("{value:.0$} {unit}", decimals(value)));
        let target = target.map(|it| format!("{it:.2}, {}", if ratio <= it { "met" } else { "missed" }));
        println!("{work}: {ours}; {other}: {theirs}; ratio {ratio:.2}; target {}", target.unwrap_or("none".into()));

        // A budget is no measurement, so the page leaves it out.
        let (mark, row) = match other {
            "Budget" => ("| | |".to_owned(), format!("| {work} | {ours} | | |")),
            _ => (format!("| {other}: "), format!("| {work} | {ours} | {other}: {theirs} | {ratio:.2} |")),
        };
        let page = std::fs::read_to_string(source("docs/performance.md")).unwrap();
        let is_its_row = |line: &&str| line.starts_with(&format!("| {work} |")) && line.contains(&mark);
        let page = page.replace(page.lines().find(is_its_row).expect("the page has a row for each result"), &row);
        std::fs::write(source("docs/performance.svg"), chart(&Vec::from_iter(page.lines().filter_map(bar)))).unwrap();
        std::fs::write(source("docs/performance.md"), page).unwrap();
    }
}

fn bar(row: &str) -> Option<Bar<'_>> {
    let [_, work, _, against, ratio, ..] = Vec::from_iter(row.split('|').map(str::trim))[..] else { return None };
    let peer = against.split(':').next().filter(|peer| peer.starts_with("Go") || *peer == "OPA")?;
    Some(Bar { work, peer, ratio: ratio.parse().ok()? })
}

fn chart(rows: &[Bar]) -> String {
    const LEFT: f64 = 420.0;
    const PEER: f64 = 240.0;
    let (bottom, line) = (rows.len() * 24 + 36, LEFT + PEER);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 900 {}\" font-family=\"sans-serif\" font-size=\"13\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n\
             <text x=\"{line}\" y=\"20\" text-anchor=\"middle\">the peer; a shorter bar is better</text>\n",
        bottom + 8
    );
    for (position, row) in rows.iter().enumerate() {
        let (top, width) = (position * 24 + 34, row.ratio.min(1.8) * PEER);
        let (colour, baseline) = (if row.ratio <= 1.0 { "#2b6cb0" } else { "#c05621" }, top + 13);
        svg += &format!(
            "<text x=\"{}\" y=\"{baseline}\" text-anchor=\"end\">{} ({})</text>\
                 <rect x=\"{LEFT}\" y=\"{top}\" width=\"{width:.0}\" height=\"17\" fill=\"{colour}\"/>\
                 <text x=\"{:.0}\" y=\"{baseline}\">{:.2}</text>\n",
            LEFT - 8.0,
            row.work,
            row.peer,
            LEFT + 6.0 + if (0.85..1.0).contains(&row.ratio) { PEER } else { width },
            row.ratio,
        );
    }
    svg + &format!("<path d=\"M{line} 28V{bottom}\" stroke=\"#444\" stroke-dasharray=\"4\"/>\n</svg>\n")
}
