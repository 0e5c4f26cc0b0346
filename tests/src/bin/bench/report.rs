//! The results, as a Markdown table and as a chart.

#[derive(Default)]
pub struct Report(Vec<Row>);

struct Row {
    work: String,
    unit: &'static str,
    ours: f64,
    /// What it is measured against, and that figure.
    against: (&'static str, f64),
    /// The highest ratio that meets the target.
    target: Option<f64>,
}

impl Row {
    fn ratio(&self) -> f64 {
        if self.ours == self.against.1 { 1.0 } else { self.ours / self.against.1 }
    }

    fn is_met(&self) -> bool {
        self.target.is_none_or(|target| self.ratio() <= target)
    }

    fn line(&self) -> String {
        let amount = |value: f64| {
            format!(
                "{value:.0$} {1}",
                usize::from(value.fract() != 0.0) + usize::from(value < 2.0 && value > 0.0),
                self.unit
            )
        };
        let target =
            self.target.map(|target| format!("{target:.2}, {}", if self.is_met() { "met" } else { "**missed**" }));
        let (ours, theirs) = (amount(self.ours), amount(self.against.1));
        format!(
            "| {} | {ours} | {}: {theirs} | {:.2} | {} |",
            self.work,
            self.against.0,
            self.ratio(),
            target.unwrap_or_default()
        )
    }
}

impl Report {
    pub fn add(
        &mut self,
        work: &str,
        unit: &'static str,
        ours: f64,
        against: (&'static str, f64),
        target: Option<f64>,
    ) {
        let row = Row { work: work.into(), unit, ours, against, target };
        eprintln!("{}", row.line());
        self.0.push(row);
    }

    pub fn table(&self) -> String {
        let header = "| Work | reeve | Against | Ratio | Target |\n|---|---|---|---|---|".to_owned();
        self.0.iter().fold(header, |table, row| format!("{table}\n{}", row.line()))
    }

    /// A bar for each comparison with a peer, as a share of the peer's figure.
    pub fn chart(&self) -> String {
        const LEFT: f64 = 420.0;
        const PEER: f64 = 240.0;
        let rows =
            Vec::from_iter(self.0.iter().filter(|row| row.against.0.starts_with("Go") || row.against.0 == "OPA"));
        let (bottom, line) = (rows.len() * 24 + 36, LEFT + PEER);
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 900 {}\" font-family=\"sans-serif\" font-size=\"13\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n\
             <text x=\"{line}\" y=\"20\" text-anchor=\"middle\">the peer; a shorter bar is better</text>\n",
            bottom + 8
        );
        for (position, row) in rows.iter().enumerate() {
            let (top, width) = (position * 24 + 34, row.ratio().min(1.8) * PEER);
            let (colour, baseline) = (if row.ratio() <= 1.0 { "#2b6cb0" } else { "#c05621" }, top + 13);
            svg += &format!(
                "<text x=\"{}\" y=\"{baseline}\" text-anchor=\"end\">{} ({})</text>\
                 <rect x=\"{LEFT}\" y=\"{top}\" width=\"{width:.0}\" height=\"17\" fill=\"{colour}\"/>\
                 <text x=\"{:.0}\" y=\"{baseline}\">{:.2}</text>\n",
                LEFT - 8.0,
                row.work,
                row.against.0,
                LEFT + 6.0 + if (0.85..1.0).contains(&row.ratio()) { PEER } else { width },
                row.ratio(),
            );
        }
        svg + &format!("<path d=\"M{line} 28V{bottom}\" stroke=\"#444\" stroke-dasharray=\"4\"/>\n</svg>\n")
    }
}
