//! Draws how much of the fleet each policy gives out.

use anyhow::Result;
use plotters::prelude::*;

use crate::{Experiment, Summary};

const COLOURS: [RGBColor; 2] = [RGBColor(0x2b, 0x6c, 0xb0), RGBColor(0xc0, 0x56, 0x21)];

/// An SVG with a named curve for each of up to two policies.
pub fn plot(experiment: Experiment, curves: &[(String, &Summary)]) -> Result<String> {
    let (end, axis) = match experiment {
        Experiment::Fill { load } => (load, "GPU memory asked for, in percent of the fleet's"),
        Experiment::Replay => (100, "Recorded time, in percent"),
    };
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (720, 400)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(52)
            .build_cartesian_2d(0.0..end as f64, 0.0..100.0)?;
        let (whole, font) = (|percent: &f64| format!("{percent:.0}"), ("sans-serif", 16));
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).x_label_formatter(&whole).y_label_formatter(&whole).label_style(font);
        mesh.x_desc(axis).y_desc("Given out, in percent").draw()?;
        for ((name, summary), colour) in curves.iter().zip(COLOURS) {
            let points = summary.curve.iter().enumerate().map(|(percent, allocated)| (percent as f64, *allocated));
            let line = chart.draw_series(LineSeries::new(points, colour.stroke_width(2)))?;
            line.label(name).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2)));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::LowerRight)
            .background_style(WHITE)
            .label_font(font)
            .draw()?;
        area.present()?;
    }
    Ok(svg)
}
