//! A report's plots.

use std::collections::BTreeMap;

use super::curves::BANDS;
use super::{Entry, MAX_POINTS, Report, Scored};
use crate::plot::{Plot, Threshold};

/// Lines up to this long are always drawn. Of longer ones the longest hundredth are not, or they would squash the rest.
const USUAL_TOKENS: usize = 60;
/// Lengths are grouped until a group has this many sentences, or the plot this many groups.
const LEAST_GROUP: usize = 20;
const MOST_GROUPS: usize = 25;
const LENGTH: &str = "Length in words and marks";

/// The sentences that are drawn.
pub(super) struct Plots<'a> {
    report: &'a Report,
    sample: Vec<&'a Entry>,
    /// The length that some sampled sentences were left out for exceeding.
    pub cut_at: Option<usize>,
}

fn per_token(scored: &Scored, model: usize) -> f64 {
    scored.measures[model].value / (scored.tokens + 1) as f64
}

fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    let place = share * values.len().saturating_sub(1) as f64;
    values.get(place.round() as usize).copied().unwrap_or(f64::NAN)
}

impl<'a> Plots<'a> {
    pub fn new(report: &'a Report) -> Self {
        let mut lengths: Vec<usize> = report.sample.values().map(|entry| entry.original.tokens).collect();
        lengths.sort_unstable();
        let longest = lengths.get(lengths.len().saturating_sub(1) * 99 / 100).map_or(0, |&most| most).max(USUAL_TOKENS);
        let sample: Vec<_> = report.sample.values().filter(|entry| entry.original.tokens <= longest).collect();
        Self { report, cut_at: (sample.len() < lengths.len()).then_some(longest), sample }
    }

    /// How many sentences a scatter plot shows.
    pub fn points(&self) -> usize {
        self.sample.len().min(MAX_POINTS)
    }

    /// The sentences in two colours: by their labels if they have any, and otherwise by the checker's verdict.
    fn scatter(&self, plot: Plot, place: impl Fn(&Scored) -> Option<[f64; 2]>) -> Plot {
        let names = if self.report.tally.labelled > 0 {
            ["labelled right", "labelled wrong"]
        } else {
            ["no finding", "has a finding"]
        };
        [true, false].into_iter().zip(names).fold(plot, |plot, (wanted, name)| {
            let is_wanted = |entry: &&&Entry| entry.is_right.unwrap_or(entry.original.findings.is_empty()) == wanted;
            let point =
                |entry: &&Entry| Some((place(&entry.original)?, format!("{}: {}", entry.line, entry.original.text)));
            plot.scatter(name, self.sample[..self.points()].iter().filter(is_wanted).filter_map(point))
        })
    }

    pub fn by_length(&self, model: usize) -> Plot {
        let threshold = |entry: &&Entry| (entry.original.tokens, entry.original.measures[model].threshold);
        let thresholds: BTreeMap<usize, f64> = self.sample.iter().map(threshold).collect();
        let course = match Vec::from_iter(thresholds.into_iter().map(|(tokens, value)| [tokens as f64, value])) {
            points if points.len() == 1 => Threshold::Horizontal(points[0][1]),
            points => Threshold::Through(points),
        };
        let plot = Plot::new(&self.report.models[model].name, LENGTH, &self.report.models[model].unit).include_x([0.0]);
        self.scatter(plot, |scored| Some([scored.tokens as f64, scored.measures[model].value]))
            .threshold("threshold", course)
    }

    /// The language models' medians by length, with the range of the middle nine tenths.
    pub fn language_models(&self, models: &[usize]) -> Plot {
        let mut rest: Vec<&Scored> = self.sample.iter().map(|entry| &entry.original).collect();
        rest.sort_by_key(|scored| scored.tokens);
        let (least, mut groups) = (LEAST_GROUP.min(rest.len() / 4).max(rest.len() / MOST_GROUPS).max(1), Vec::new());
        while !rest.is_empty() {
            let longest = rest[if rest.len() < 2 * least { rest.len() } else { least } - 1].tokens;
            groups.push(rest.drain(..rest.partition_point(|scored| scored.tokens <= longest)).collect::<Vec<_>>());
        }
        let plot =
            Plot::new("The language models by length", LENGTH, "log10 probability for each token").include_x([0.0]);
        models.iter().fold(plot, |plot, &model| {
            let at = |group: &Vec<&Scored>, share| quantile(group.iter().map(|scored| per_token(scored, model)), share);
            let length = |group: &Vec<&Scored>| group[group.len() / 2].tokens as f64;
            let name = &self.report.models[model].name;
            plot.band(name, groups.iter().map(|group| [length(group), at(group, 0.05), at(group, 0.95)]))
                .line(name, groups.iter().map(|group| [length(group), at(group, 0.5)]))
        })
    }

    /// Two language models by their log probability for each token, and any others by their percentiles.
    pub fn against(&self, first: usize, second: usize) -> Plot {
        let [one, other] = [first, second].map(|model| &self.report.models[model]);
        let are_alike = one.is_language_model && other.is_language_model;
        let unit = if are_alike { "log10 for each token" } else { "percentile" };
        let [x, y] = [one, other].map(|model| format!("{}: {unit}", model.name));
        let value = |scored: &Scored, model: usize| {
            if are_alike { per_token(scored, model) } else { scored.measures[model].percentile }
        };
        let plot = Plot::new(&format!("{} against {}", other.name, one.name), &x, &y);
        self.scatter(plot, |scored| Some([value(scored, first), value(scored, second)]))
            .threshold("equal", Threshold::Diagonal)
    }

    pub fn has_parses(&self) -> bool {
        self.sample.iter().any(|entry| entry.original.parse.is_some())
    }

    pub fn expected_parses(&self) -> Plot {
        let plot = Plot::new(
            "Actual against expected parse probability",
            "Expected log10 probability",
            "Actual log10 probability",
        );
        self.scatter(plot, |scored| scored.parse.map(|parse| [parse.expected, parse.actual]))
            .threshold("as expected", Threshold::Diagonal)
    }

    /// Corrections against their originals, by a value that is higher for a better sentence.
    pub fn corrections(&self, title: &str, unit: &str, value: impl Fn(&Scored) -> Option<f64>) -> Plot {
        let point = |entry: &&Entry| {
            let (original, correction) = (&entry.original, entry.correction.as_ref()?);
            Some((
                [value(original)?, value(correction)?],
                format!("{}: {} → {}", entry.line, original.text, correction.text),
            ))
        };
        let (better, others): (Vec<_>, _) =
            self.sample.iter().filter_map(point).take(MAX_POINTS).partition(|([old, new], _)| new > old);
        Plot::new(title, &format!("Original: {unit}"), &format!("Corrected: {unit}"))
            .scatter("correction preferred", better)
            .scatter("not preferred", others)
            .threshold("equal", Threshold::Diagonal)
    }

    /// `None` unless the band has both wrong and right sentences.
    pub fn precision_and_recall(&self, band: usize) -> Option<Plot> {
        let judged = &self.report.tally.judged;
        let [wrong, right] = Some(judged[0].curves[band].totals()).filter(|totals| !totals.contains(&0))?;
        let title = format!("{} words: {wrong} wrong and {right} right", BANDS[band]);
        let plot = Plot::new(&title, "Recall (%)", "Precision (%)").include_x([0.0, 100.0]).include_y([100.0]);
        let plot = self
            .report
            .judges()
            .zip(judged)
            .fold(plot, |plot, (name, judged)| plot.line(name, judged.curves[band].points()));
        Some(plot.threshold("chance", Threshold::Horizontal(100.0 * wrong as f64 / (wrong + right) as f64)))
    }
}
