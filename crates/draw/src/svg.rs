//! An SVG document that grows to hold what is put in it.

use crate::label::{columns, escaped};

/// The width of a character, in pixels. The font is monospaced, so text can be measured without it.
pub(crate) const COLUMN: f64 = 8.5;
const CAPTION_PIXELS: f64 = 33.0;
const MARGIN: f64 = 16.0;
const INK: &str = "#1f2328";

#[derive(Clone, Copy)]
pub(crate) enum Style {
    Category,
    Word,
    Caption,
}

#[derive(Default)]
pub(crate) struct Svg {
    shapes: String,
    texts: String,
    /// The least and the greatest x and y so far.
    low: [f64; 2],
    high: [f64; 2],
}

impl Svg {
    fn cover(&mut self, [x, y]: [f64; 2], [half_width, half_height]: [f64; 2]) {
        self.low = [self.low[0].min(x - half_width), self.low[1].min(y - half_height)];
        self.high = [self.high[0].max(x + half_width), self.high[1].max(y + half_height)];
    }

    /// Text around its centre.
    pub fn text(&mut self, [x, y]: [f64; 2], text: &str, style: Style) {
        self.cover([x, y], [columns(text) as f64 * COLUMN / 2.0, 9.0]);
        let style = match style {
            Style::Category => r##" fill="#0550ae""##,
            Style::Word => "",
            Style::Caption => r#" font-weight="bold""#,
        };
        let text = escaped(text);
        if !text.is_empty() {
            self.texts += &format!("<text x=\"{x:.1}\" y=\"{:.1}\"{style}>{text}</text>\n", y + 5.0);
        }
    }

    /// A caption at the left edge, unless it is empty. Returns the height that it takes.
    pub fn caption(&mut self, y: f64, caption: &str) -> f64 {
        if caption.is_empty() {
            return 0.0;
        }
        self.text([columns(caption) as f64 * COLUMN / 2.0, y], caption, Style::Caption);
        CAPTION_PIXELS
    }

    /// Straight lines through some points, perhaps with an arrowhead at the last.
    pub fn line(&mut self, points: &[[f64; 2]], has_arrow: bool) {
        points.iter().for_each(|&point| self.cover(point, [0.0; 2]));
        let points: Vec<String> = points.iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect();
        let arrow = if has_arrow { r#" marker-end="url(#arrow)""# } else { "" };
        self.shapes += &format!("<polyline points=\"{}\"{arrow}/>\n", points.join(" "));
    }

    pub fn circle(&mut self, [x, y]: [f64; 2], radius: f64) {
        self.cover([x, y], [radius; 2]);
        self.shapes += &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\"/>\n");
    }

    pub fn finish(self) -> String {
        let Self { shapes, texts, low, high } = self;
        let [x, y] = low.map(|low| (low - MARGIN).floor());
        let [width, height] = [(high[0] + MARGIN - x).ceil(), (high[1] + MARGIN - y).ceil()];
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="{x} {y} {width} {height}">
<defs><marker id="arrow" markerWidth="8" markerHeight="8" refX="8" refY="4" orient="auto"><path d="M0,0 8,4 0,8z" fill="{INK}"/></marker></defs>
<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="white"/>
<g fill="none" stroke="{INK}" stroke-linejoin="round">
{shapes}</g>
<g font-family="monospace" font-size="14" text-anchor="middle" fill="{INK}">
{texts}</g>
</svg>
"#
        )
    }
}
