//! A plot's SVG.

use super::scale::Scale;
use super::{Marks, Plot, Threshold};
use crate::label::{columns, escaped};

const WIDTH: f64 = 640.0;
const LEFT: f64 = 64.0;
const RIGHT: f64 = WIDTH - 24.0;
const FRAME_HEIGHT: f64 = 290.0;
const LEGEND_ROW: f64 = 18.0;
/// A generous guess at the width of a character, since the font is the reader's.
const CHARACTER: f64 = 7.0;
const MOST_DOTS_ON_A_LINE: usize = 30;

/// Each has a contrast of at least 3 to 1 with white and with black.
const COLOURS: [&str; 7] = ["#2f7fd6", "#d9660f", "#14967a", "#c4569f", "#9a8400", "#8a6fdf", "#808890"];
const DASHES: [&str; 3] = ["6 4", "2 3", "10 3 2 3"];
/// Only applies when the plot is a document of its own.
const OWN_PAGE: &str = "svg:root{color-scheme:light dark;background:Canvas;color:CanvasText}";

/// The series of one name and kind, which look alike.
#[derive(Clone, Copy, PartialEq)]
struct Group<'a> {
    name: &'a str,
    is_threshold: bool,
}

impl<'a> Group<'a> {
    fn of((name, marks): &'a (String, Marks)) -> Self {
        Self { name, is_threshold: matches!(marks, Marks::Threshold(_)) }
    }

    /// The attributes that set it apart from the other groups.
    fn style(self, groups: &[Self]) -> String {
        let earlier = groups.iter().take_while(|&&group| group != self);
        let number = earlier.filter(|group| group.is_threshold == self.is_threshold).count();
        if self.is_threshold {
            format!(r#"stroke="currentColor" stroke-dasharray="{}""#, DASHES[number % DASHES.len()])
        } else {
            format!(r#"stroke="{0}" fill="{0}""#, COLOURS[number % COLOURS.len()])
        }
    }
}

/// The legend in as many rows as it needs, and the y below it.
fn legend(groups: &[Group], top: f64) -> (String, f64) {
    let (mut svg, mut x, mut y) = (String::new(), f64::INFINITY, top);
    for group in groups.iter().filter(|group| !group.name.is_empty()) {
        let width = 38.0 + columns(group.name) as f64 * CHARACTER;
        if x + width > WIDTH {
            (x, y) = (LEFT, y + LEGEND_ROW);
        }
        let thickness = if group.is_threshold { 1.5 } else { 8.0 };
        svg += &format!("<path d=\"M{x},{}h18\" stroke-width=\"{thickness}\" {}/>", y - 4.0, group.style(groups));
        svg += &format!("<text x=\"{}\" y=\"{y}\">{}</text>\n", x + 24.0, escaped(group.name));
        x += width;
    }
    (svg, y)
}

struct Frame {
    x: Scale,
    y: Scale,
    top: f64,
    bottom: f64,
}

impl Frame {
    fn points(&self, points: impl IntoIterator<Item = [f64; 2]>) -> String {
        let pixels = points.into_iter().map(|[x, y]| format!("{:.1},{:.1}", self.x.pixel(x), self.y.pixel(y)));
        pixels.collect::<Vec<_>>().join(" ")
    }

    fn polyline(&self, points: &[[f64; 2]], thickness: f64) -> String {
        let points = self.points(points.iter().copied());
        format!("<polyline points=\"{points}\" fill=\"none\" stroke-width=\"{thickness}\"/>\n")
    }

    fn dot(&self, [x, y]: [f64; 2], text: &str) -> String {
        let title = if text.is_empty() { String::new() } else { format!("<title>{}</title>", escaped(text)) };
        format!("<circle cx=\"{:.1}\" cy=\"{:.1}\" r=\"3\">{title}</circle>\n", self.x.pixel(x), self.y.pixel(y))
    }

    fn marks(&self, marks: &Marks) -> String {
        match marks {
            Marks::Line(points) => {
                let dots = points.iter().filter(|_| points.len() <= MOST_DOTS_ON_A_LINE);
                let dot = |&[x, y]: &[f64; 2]| self.dot([x, y], &format!("{}, {}", rounded(x), rounded(y)));
                self.polyline(points, 2.0) + &dots.map(dot).collect::<String>()
            }
            Marks::Band(ranges) => {
                let lows = ranges.iter().map(|&[x, low, _]| [x, low]);
                let points = self.points(lows.chain(ranges.iter().rev().map(|&[x, _, high]| [x, high])));
                format!("<polygon points=\"{points}\" stroke=\"none\" opacity=\"0.2\" pointer-events=\"none\"/>\n")
            }
            Marks::Scatter(points) => {
                let dots: String = points.iter().map(|(point, text)| self.dot(*point, text)).collect();
                format!("<g stroke=\"none\" fill-opacity=\"0.6\">\n{dots}</g>\n")
            }
            Marks::Threshold(threshold) => self.polyline(&self.course(threshold), 1.5),
        }
    }

    fn course(&self, threshold: &Threshold) -> Vec<[f64; 2]> {
        let ([left, right], [low, high]) = (self.x.range(), self.y.range());
        let (from, to) = (left.max(low), right.min(high));
        match *threshold {
            Threshold::Horizontal(y) => vec![[left, y], [right, y]],
            Threshold::Diagonal if from < to => vec![[from, from], [to, to]],
            Threshold::Diagonal => Vec::new(),
            Threshold::Through(ref points) => points.clone(),
        }
    }

    /// The grid, the ticks' texts and the axes' names.
    fn axes(&self, plot: &Plot) -> String {
        let Self { top, bottom, .. } = *self;
        let (mut grid, mut texts) = (String::new(), String::new());
        for (value, text) in self.x.ticks() {
            let x = self.x.pixel(value);
            grid += &format!("M{x:.1},{top}V{bottom}");
            texts += &format!("<text x=\"{x:.1}\" y=\"{}\">{text}</text>\n", bottom + 17.0);
        }
        for (value, text) in self.y.ticks() {
            let y = self.y.pixel(value);
            grid += &format!("M{LEFT},{y:.1}H{RIGHT}");
            texts += &format!("<text x=\"{}\" y=\"{:.1}\" text-anchor=\"end\">{text}</text>\n", LEFT - 7.0, y + 4.0);
        }
        let [x_name, y_name] = plot.axes.each_ref().map(|name| escaped(name));
        let (centre, middle, below) = ((LEFT + RIGHT) / 2.0, (top + bottom) / 2.0, bottom + 38.0);
        format!(
            r#"<path d="{grid}" stroke="currentColor" opacity="0.13"/>
<path d="M{LEFT},{top}V{bottom}H{RIGHT}" fill="none" stroke="currentColor" opacity="0.6"/>
<g text-anchor="middle">
{texts}<text x="{centre}" y="{below}">{x_name}</text>
<text transform="translate(16,{middle}) rotate(-90)">{y_name}</text>
</g>
"#
        )
    }
}

fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

pub(super) fn svg(plot: &Plot) -> String {
    let mut groups = Vec::new();
    for group in plot.series.iter().map(Group::of) {
        groups.extend((!groups.contains(&group)).then_some(group));
    }
    let (legend, legend_end) = legend(&groups, 24.0);
    let (top, bottom) = (legend_end + 14.0, legend_end + 14.0 + FRAME_HEIGHT);
    let x = Scale::new(plot.values(0).into_iter(), [LEFT, RIGHT], 8.0);
    let frame = Frame { x, y: Scale::new(plot.values(1).into_iter(), [bottom, top], 6.0), top, bottom };
    let draw = |series| format!("<g {}>\n{}</g>\n", Group::of(series).style(&groups), frame.marks(&series.1));
    let series: String = plot.series.iter().map(draw).collect();
    let (title, axes, height) = (escaped(&plot.title), frame.axes(plot), bottom + 48.0);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" role="img" aria-label="{title}" font-family="system-ui,sans-serif" font-size="12" fill="currentColor">
<style>{OWN_PAGE}</style>
<text x="{LEFT}" y="20" font-size="14" font-weight="600">{title}</text>
{legend}{axes}{series}</svg>
"#
    )
}
