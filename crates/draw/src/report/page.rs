//! A report's HTML.

use super::curves::BANDS;
use super::plots::Plots;
use super::{Entry, Report, Scored};
use crate::label::escaped;
use crate::plot::Plot;

const STYLE: &str = include_str!("style.css");
const NO_VALUE: &str = "–";
/// The most messages under one of the worst sentences.
const MESSAGES: usize = 5;

struct Section {
    id: &'static str,
    heading: &'static str,
    body: String,
}

impl Report {
    /// The names of the models, and last the checker's.
    pub(super) fn judges(&self) -> impl Iterator<Item = &str> {
        self.models.iter().map(|model| model.name.as_str()).chain(["Checker"])
    }
}

/// With commas between the thousands.
fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

fn percent(part: f64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part / whole.max(1) as f64)
}

fn figure(plot: Plot, caption: &str) -> String {
    let caption =
        if caption.is_empty() { String::new() } else { format!("<figcaption>{}</figcaption>", escaped(caption)) };
    format!("<figure>{}{caption}</figure>\n", plot.svg())
}

fn gallery(figures: impl IntoIterator<Item = String>) -> String {
    format!("<div class=\"plots\">\n{}</div>\n", figures.into_iter().collect::<String>())
}

/// The headings and each row's name are text, and the cells are HTML.
fn table<'a>(
    class: &str,
    headings: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = (String, Vec<String>)>,
) -> String {
    let headings: String =
        headings.into_iter().map(|text| format!("<th scope=\"col\">{}</th>", escaped(text))).collect();
    let row = |(name, cells): (String, Vec<String>)| {
        let cells: String = cells.iter().map(|cell| format!("<td>{cell}</td>")).collect();
        format!("<tr><th scope=\"row\">{}</th>{cells}</tr>\n", escaped(&name))
    };
    let rows: String = rows.into_iter().map(row).collect();
    format!(
        "<div class=\"table {class}\"><table>\n<thead><tr>{headings}</tr></thead>\n<tbody>\n{rows}</tbody></table></div>\n"
    )
}

fn summary(report: &Report, plots: &Plots) -> String {
    let tally = &report.tally;
    let flagged = tally.judged.last().map_or(0, |checker| checker.flagged);
    let mut facts = vec![
        (grouped(tally.sentences), if tally.sentences == 1 { "sentence" } else { "sentences" }),
        (grouped(tally.words), if tally.words == 1 { "word" } else { "words" }),
        (percent(flagged as f64, tally.sentences), "have a finding"),
    ];
    facts.extend((tally.labelled > 0).then(|| (percent(tally.wrong as f64, tally.labelled), "are labelled wrong")));
    let facts: String = facts.iter().map(|(value, name)| format!("<li><b>{value}</b> {name}</li>")).collect();
    let mut note = String::from("Point at a dot to see its line and its sentence.");
    if (plots.points() as u64) < tally.sentences {
        note += &format!(
            " The dots are an even sample of {}; the counts are of all sentences.",
            grouped(plots.points() as u64)
        );
    }
    note.extend(plots.cut_at.map(|tokens| format!(" Lines of more than {tokens} words and marks are not drawn.")));
    format!("<ul class=\"facts\">{facts}</ul>\n<p>{note}</p>\n")
}

fn by_length(report: &Report, plots: &Plots) -> Section {
    let figures = report.models.iter().zip(&report.tally.judged).enumerate().map(|(number, (model, judged))| {
        let below = percent(judged.flagged as f64, report.tally.sentences);
        figure(plots.by_length(number), &format!("{} {below} are below the threshold.", model.description))
    });
    let introduction =
        "<p>Higher is better. One good sentence in twenty falls below the threshold for its length.</p>\n";
    Section { id: "length", heading: "Each model by length", body: format!("{introduction}{}", gallery(figures)) }
}

fn against_each_other(report: &Report, plots: &Plots) -> Option<Section> {
    let models = 0..Some(report.models.len()).filter(|&count| count > 1)?;
    let alike: Vec<usize> = models.clone().filter(|&model| report.models[model].is_language_model).collect();
    let medians = "Each line is a median, and its band holds the middle nine tenths of the sentences.";
    let overview = (alike.len() > 1).then(|| figure(plots.language_models(&alike), medians));
    let pairs = models.clone().skip(1).map(|model| figure(plots.against(0, model), ""));
    let cell = |one, other| {
        report.tally.correlation(one, other).map_or(NO_VALUE.into(), |value| format!("{value:.2}").replace('-', "−"))
    };
    let row = |one: usize| (report.models[one].name.clone(), models.clone().map(|other| cell(one, other)).collect());
    let body = format!(
        "<p>A sentence far from the diagonal is one that two models disagree about.</p>\n{}\
         <h3>Correlation of the percentiles</h3>\n{}",
        gallery(overview.into_iter().chain(pairs)),
        table("", [""].into_iter().chain(report.judges().take(models.len())), models.clone().map(row)),
    );
    Some(Section { id: "models", heading: "The models against each other", body })
}

fn parses(report: &Report, plots: &Plots) -> Option<Section> {
    if !plots.has_parses() {
        return None;
    }
    let caption = "Below the diagonal, the best parse is less likely than those of good sentences like it.";
    let (mut figures, tally) = (vec![figure(plots.expected_parses(), caption)], &report.tally);
    if tally.corrections > 0 {
        let actual = |scored: &Scored| scored.parse.map(|parse| parse.actual);
        let gap = |scored: &Scored| scored.parse.map(|parse| parse.actual - parse.expected);
        let likelier =
            format!("{} of the corrections have a likelier parse.", percent(tally.likelier_parses, tally.corrections));
        figures.push(figure(
            plots.corrections("Corrected against original parse probability", "log10 probability", actual),
            &likelier,
        ));
        let caption = "Taking the expected probability away evens out a correction that adds or drops words.";
        figures.push(figure(plots.corrections("The same, less what is expected", "actual − expected", gap), caption));
    }
    Some(Section { id: "parses", heading: "Parse probability", body: gallery(figures) })
}

fn labelled_errors(report: &Report, plots: &Plots) -> Option<Section> {
    let tally = Some(&report.tally).filter(|tally| tally.labelled > 0)?;
    let figures: Vec<_> =
        (0..BANDS.len()).filter_map(|band| Some(figure(plots.precision_and_recall(band)?, ""))).collect();
    let mut body = String::from(if figures.is_empty() {
        "<p>Precision and recall need both wrong and right sentences of one length, which this text lacks."
    } else {
        "<p>Sentences are called wrong from the lowest percentile up; the checker’s, from the lowest probability."
    });
    body += if tally.corrections > 0 { " Each correction counts as one more right sentence.</p>\n" } else { "</p>\n" };
    body += &gallery(figures);
    let row = |(name, judged): (&str, &super::tally::Judged)| {
        let precisions = judged
            .curves
            .iter()
            .map(|curve| curve.average_precision().map_or(NO_VALUE.into(), |mean| percent(mean, 1)));
        (
            name.into(),
            precisions.chain((tally.corrections > 0).then(|| percent(judged.preferred, tally.corrections))).collect(),
        )
    };
    let bands = BANDS.map(|band| format!("{band} words"));
    let headings = [""]
        .into_iter()
        .chain(bands.iter().map(String::as_str))
        .chain((tally.corrections > 0).then_some("Corrections preferred"));
    body +=
        &format!("<h3>Average precision</h3>\n{}", table("", headings, report.judges().zip(&tally.judged).map(row)));
    Some(Section { id: "errors", heading: "Precision and recall", body })
}

/// A sentence with its findings marked and explained, and its correction.
fn marked(Entry { original: Scored { text, findings, .. }, correction, is_right, .. }: &Entry) -> String {
    let (mut html, mut done) = (String::new(), 0);
    for span in findings.iter().map(|finding| &finding.span) {
        if let Some((before, inside)) = text.get(done..span.start).zip(text.get(span.clone())) {
            html += &format!("{}<mark>{}</mark>", escaped(before), escaped(inside));
            done = span.end;
        }
    }
    let mut notes: Vec<String> = findings.iter().take(MESSAGES).map(|finding| escaped(&finding.message)).collect();
    notes.extend(correction.iter().map(|correction| format!("Corrected: {}", escaped(&correction.text))));
    notes.extend((*is_right == Some(true)).then(|| "Labelled right.".into()));
    let notes: String = notes.iter().map(|note| format!("<small>{note}</small>")).collect();
    format!("<span dir=\"auto\">{html}{}</span>{notes}", escaped(&text[done..]))
}

fn worst(report: &Report) -> Section {
    let row = |entry: &Entry| {
        let percentiles = entry.original.measures.iter().map(|measure| match measure.value < measure.threshold {
            true => format!("<b>{:.0}</b>", measure.percentile),
            false => format!("{:.0}", measure.percentile),
        });
        let first = [marked(entry), format!("{:.3}", entry.original.probability)];
        (entry.line.to_string(), first.into_iter().chain(percentiles).collect())
    };
    let headings = ["Line", "Sentence", "Probability"].into_iter().chain(report.judges().take(report.models.len()));
    let body = format!(
        "<p>By the checker’s probability that they are right, with each model’s percentile; bold is below its threshold.</p>\n{}",
        table("worst", headings, report.worst.iter().map(row))
    );
    Section { id: "worst", heading: "The worst sentences", body }
}

pub(super) fn html(report: &Report) -> String {
    let (plots, title) = (Plots::new(report), escaped(&report.title));
    let sections = [
        Some(by_length(report, &plots)),
        against_each_other(report, &plots),
        parses(report, &plots),
        labelled_errors(report, &plots),
        Some(worst(report)),
    ];
    let (mut links, mut main) = (String::new(), String::new());
    for Section { id, heading, body } in sections.into_iter().flatten() {
        links += &format!("<a href=\"#{id}\">{heading}</a>\n");
        main += &format!("<section id=\"{id}\">\n<h2>{heading}</h2>\n{body}</section>\n");
    }
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title} · sentval report</title>
<style>
{STYLE}</style>
</head>
<body>
<header>
<h1><small>sentval report</small> {title}</h1>
{}<nav>
{links}</nav>
</header>
<main>
{main}</main>
</body>
</html>
"#,
        summary(report, &plots)
    )
}
