//! From values to pixels, with round numbers for ticks.

/// A range of values, widened to whole ticks and laid over a range of pixels.
pub(super) struct Scale {
    /// The first and the last tick, in steps.
    ends: [f64; 2],
    step: f64,
    pixels: [f64; 2],
}

impl Scale {
    /// The scale that holds all `values`, with about `ticks` ticks that are 1, 2 or 5 times a power of ten apart.
    pub fn new(values: impl Iterator<Item = f64> + Clone, pixels: [f64; 2], ticks: f64) -> Self {
        let (low, high) = (values.clone().reduce(f64::min), values.reduce(f64::max));
        let (mut low, mut high) = (low.unwrap_or(0.0), high.unwrap_or(1.0));
        if high - low <= (high.abs() * 1e-9).max(1e-100) {
            let room = (high.abs() / 10.0).max(1.0);
            (low, high) = (low - room, high + room);
        }
        let rough = (high - low) / ticks;
        let power = 10f64.powi(rough.log10().floor() as i32);
        let step = power * [1.0, 2.0, 5.0].into_iter().find(|times| times * power * 1.2 >= rough).unwrap_or(10.0);
        // The slack keeps 0.3 / 0.1 from asking for one more tick.
        Self { ends: [(low / step + 1e-9).floor(), (high / step - 1e-9).ceil()], step, pixels }
    }

    /// The least and the greatest value shown.
    pub fn range(&self) -> [f64; 2] {
        self.ends.map(|end| end * self.step)
    }

    pub fn pixel(&self, value: f64) -> f64 {
        let share = (value / self.step - self.ends[0]) / (self.ends[1] - self.ends[0]);
        self.pixels[0] + share * (self.pixels[1] - self.pixels[0])
    }

    /// Each tick's value and text.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let [low, high] = self.range();
        let (unit, suffix) = match high.max(-low) {
            1e6.. if self.step >= 1e5 => (1e6, "M"),
            1e4.. if self.step >= 1e3 => (1e3, "k"),
            _ => (1.0, ""),
        };
        let decimals = (-(self.step / unit).log10() - 1e-9).ceil().max(0.0) as usize;
        (self.ends[0] as i64..=self.ends[1] as i64).map(move |steps| {
            let value = steps as f64 * self.step;
            let text = if steps == 0 { "0".into() } else { format!("{:.decimals$}{suffix}", value / unit) };
            (value, text.replace('-', "−"))
        })
    }
}
