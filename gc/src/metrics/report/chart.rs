//! Drawing series of points as SVG.

use std::io;
use std::ops::Range;

use plotters::prelude::*;

pub(super) type Point = (f64, f64);

const HEIGHT: u32 = 210;
const PALETTE: [u32; 8] =
    [0x0072b2, 0xcc79a7, 0xd55e00, 0x009e73, 0xe69f00, 0x222222, 0x9aa5b1, 0x56b4e9];

pub(super) struct Axis {
    pub(super) range: Range<f64>,
    /// The most labels that it may have.
    pub(super) ticks: usize,
    pub(super) label: fn(f64) -> String,
}

impl Axis {
    /// An axis of base-10 logarithms, with a label at each whole one.
    pub(super) fn decades(values: impl Iterator<Item = f64>, label: fn(f64) -> String) -> Self {
        let bounds = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = bounds.unwrap_or_default();
        let range = low.floor()..high.ceil().max(low.floor() + 1.0);
        Self { ticks: (range.end - range.start) as usize + 1, range, label }
    }
}

pub(super) struct Series {
    pub(super) name: String,
    /// An index into the palette, which repeats.
    pub(super) colour: usize,
    pub(super) points: Vec<Point>,
}

impl Series {
    /// The colour as `0xRRGGBB`.
    pub(super) fn rgb(&self) -> u32 {
        PALETTE[self.colour % PALETTE.len()]
    }
}

pub(super) enum Style {
    Dots,
    Lines,
}

pub(super) struct Chart {
    pub(super) title: &'static str,
    pub(super) caption: &'static str,
    pub(super) width: u32,
    pub(super) style: Style,
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) series: Vec<Series>,
}

impl Chart {
    pub(super) fn to_svg(&self) -> io::Result<String> {
        let mut svg = String::new();
        self.draw(&mut svg).map_err(io::Error::other)?;
        Ok(svg)
    }

    fn draw(&self, svg: &mut String) -> Result<(), DrawingAreaErrorKind<io::Error>> {
        let area = SVGBackend::with_string(svg, (self.width, HEIGHT)).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin_top(10)
            .margin_right(30)
            .x_label_area_size(26)
            .y_label_area_size(68)
            .build_cartesian_2d(self.x.range.clone(), self.y.range.clone())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .axis_style(BLACK.mix(0.4))
            .label_style(("sans-serif", 15, &BLACK.mix(0.7)))
            .x_labels(self.x.ticks)
            .y_labels(self.y.ticks)
            .x_label_formatter(&|x| (self.x.label)(*x))
            .y_label_formatter(&|y| (self.y.label)(*y))
            .draw()?;
        for series in &self.series {
            let [_, red, green, blue] = series.rgb().to_be_bytes();
            let colour = RGBColor(red, green, blue);
            let points = series.points.iter().copied();
            match self.style {
                Style::Lines if points.len() > 1 => chart.draw_series([PathElement::new(
                    Vec::from_iter(points),
                    colour.stroke_width(2),
                )])?,
                _ => chart.draw_series(points.map(|at| Circle::new(at, 2, colour.filled())))?,
            };
        }
        area.present()
    }
}
