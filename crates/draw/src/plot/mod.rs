//! Plots as SVG, for a file of their own or for the inside of a page.
//!
//! Text and axes take the colour of the text around them, and the series' colours suit light and dark pages. Series
//! of one name share a colour and an entry in the legend; one without a name has no entry. Points that are not finite
//! are left out. All text is escaped.
//!
//! ```
//! use sentval_draw::plot::{Plot, Threshold};
//!
//! let svg = Plot::new("Longer sentences are less likely", "Words", "Log probability")
//!     .scatter("sentences", [([2.0, -7.5], "Owls hoot."), ([4.0, -19.0], "Owls hoot at <b>.")])
//!     .threshold("threshold", Threshold::Horizontal(-15.0))
//!     .svg();
//! assert!(svg.contains("<title>Owls hoot at &lt;b&gt;.</title>"));
//! ```

mod render;
mod scale;

/// Anything greater counts as infinite, so that differences cannot overflow.
const LARGEST: f64 = 1e100;

/// A dashed line to compare the data with.
#[derive(Clone, Debug, PartialEq)]
pub enum Threshold {
    /// Across the plot at this y.
    Horizontal(f64),
    /// Where x equals y.
    Diagonal,
    /// Through these points.
    Through(Vec<[f64; 2]>),
}

#[derive(Clone, Debug)]
enum Marks {
    Line(Vec<[f64; 2]>),
    Band(Vec<[f64; 3]>),
    Scatter(Vec<([f64; 2], String)>),
    Threshold(Threshold),
}

/// Series over two linear axes, drawn in the order in which they were added.
#[derive(Clone, Debug)]
#[must_use]
pub struct Plot {
    title: String,
    axes: [String; 2],
    series: Vec<(String, Marks)>,
    included: [Vec<f64>; 2],
}

fn are_finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.abs() < LARGEST)
}

impl Plot {
    /// An empty plot with the names of its axes.
    pub fn new(title: &str, x: &str, y: &str) -> Self {
        let axes = [x.into(), y.into()];
        Self { title: title.into(), axes, series: Vec::new(), included: Default::default() }
    }

    fn with(mut self, name: &str, marks: Marks) -> Self {
        self.series.push((name.into(), marks));
        self
    }

    /// A line through points `[x, y]`, which get dots if they are few.
    pub fn line(self, name: &str, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        self.with(name, Marks::Line(points.into_iter().filter(|point| are_finite(point)).collect()))
    }

    /// A pale band through `[x, low, high]`, such as the spread around the line of the same name.
    pub fn band(self, name: &str, ranges: impl IntoIterator<Item = [f64; 3]>) -> Self {
        self.with(name, Marks::Band(ranges.into_iter().filter(|range| are_finite(range)).collect()))
    }

    /// Points `[x, y]`, each of which shows its text under the pointer.
    pub fn scatter(self, name: &str, points: impl IntoIterator<Item = ([f64; 2], impl Into<String>)>) -> Self {
        let points = points.into_iter().filter(|(point, _)| are_finite(point));
        self.with(name, Marks::Scatter(points.map(|(point, text)| (point, text.into())).collect()))
    }

    /// A dashed line in the colour of the text.
    pub fn threshold(self, name: &str, mut threshold: Threshold) -> Self {
        match &mut threshold {
            Threshold::Horizontal(at) if !are_finite(&[*at]) => return self,
            Threshold::Through(points) => points.retain(|point| are_finite(point)),
            _ => {}
        }
        self.with(name, Marks::Threshold(threshold))
    }

    /// Makes the x axis reach these values too.
    pub fn include_x(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        self.included[0].extend(values.into_iter().filter(|&value| are_finite(&[value])));
        self
    }

    /// Makes the y axis reach these values too, such as 0 and 100 for a percentage.
    pub fn include_y(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        self.included[1].extend(values.into_iter().filter(|&value| are_finite(&[value])));
        self
    }

    /// An `<svg>` element of 640 by about 400 pixels, without ids or scripts. CSS may scale it.
    pub fn svg(&self) -> String {
        render::svg(self)
    }

    /// Every value that an axis must hold; x is axis 0.
    fn values(&self, axis: usize) -> Vec<f64> {
        let mut values = self.included[axis].clone();
        for (_, marks) in &self.series {
            match marks {
                Marks::Line(points) | Marks::Threshold(Threshold::Through(points)) => {
                    values.extend(points.iter().map(|point| point[axis]));
                }
                Marks::Band(ranges) => values.extend(ranges.iter().flat_map(|range| [range[axis], range[2 * axis]])),
                Marks::Scatter(points) => values.extend(points.iter().map(|(point, _)| point[axis])),
                Marks::Threshold(Threshold::Horizontal(y)) if axis == 1 => values.push(*y),
                Marks::Threshold(_) => {}
            }
        }
        values
    }
}
