//! The figures of `parse eval`, as tables and as JSON.

use sentval_corpus::{AttachmentScores, BracketScorer, BracketTotals, Matches};
use serde_json::{Value, json};

fn arc_figures(scores: &AttachmentScores) -> [(&'static str, Matches); 13] {
    [
        ("uas", scores.uas),
        ("las", scores.las),
        ("clas", scores.clas),
        ("mlas", scores.mlas),
        ("blex", scores.blex),
        ("upos", scores.upos),
        ("xpos", scores.xpos),
        ("features", scores.features),
        ("all_tags", scores.all_tags),
        ("lemmas", scores.lemmas),
        ("words", scores.words),
        ("tokens", scores.tokens),
        ("sentences", scores.sentences),
    ]
}

fn bracket_figures(totals: &BracketTotals) -> [(&'static str, Value); 12] {
    [
        ("recall", totals.brackets.recall().into()),
        ("precision", totals.brackets.precision().into()),
        ("f1", totals.brackets.f1().into()),
        ("complete_match", totals.complete_match().into()),
        ("average_crossing", totals.average_crossing().into()),
        ("no_crossing", totals.no_crossing().into()),
        ("two_or_less_crossing", totals.two_or_less_crossing().into()),
        ("tagging_accuracy", totals.tagging_accuracy().into()),
        ("sentences", totals.sentences.into()),
        ("error_sentences", totals.errors.into()),
        ("skipped_sentences", totals.skipped.into()),
        ("valid_sentences", totals.valid().into()),
    ]
}

pub fn record(brackets: Option<&BracketScorer>, arcs: Option<&AttachmentScores>) -> Value {
    let of_totals = |totals: BracketTotals| {
        let Matches { gold, predicted, correct } = totals.brackets;
        let counts =
            [("gold", gold), ("predicted", predicted), ("correct", correct)].map(|(name, count)| (name, count.into()));
        bracket_figures(&totals).into_iter().chain(counts).collect::<Value>()
    };
    let mut record = brackets.map_or(json!({}), |scorer| of_totals(scorer.all()));
    if let Some(scorer) = brackets {
        record["short"] = of_totals(scorer.short());
        record["short"]["cutoff"] = scorer.parameters().cutoff.into();
    }
    if let Some(scores) = arcs {
        (record["uas"], record["las"]) = (scores.uas.f1().into(), scores.las.f1().into());
        record["sentences"] = scores.sentences.gold.into();
        record["metrics"] =
            arc_figures(scores).into_iter().map(|(name, one)| (name, crate::corpus::matches_record(one))).collect();
    }
    record
}

pub fn tables(brackets: Option<&BracketScorer>, arcs: Option<&AttachmentScores>) -> String {
    Vec::from_iter(brackets.map(bracket_table).into_iter().chain(arcs.map(arc_table))).join("\n")
}

fn bracket_table(scorer: &BracketScorer) -> String {
    let shown = |figure: &Value| {
        figure.as_u64().map_or_else(|| format!("{:.2}", figure.as_f64().unwrap_or(0.0)), |count| count.to_string())
    };
    let mut table = format!("{:<22}{:>10}{:>10}\n", "brackets", "all", format!("up to {}", scorer.parameters().cutoff));
    for ((name, all), (_, short)) in bracket_figures(&scorer.all()).iter().zip(&bracket_figures(&scorer.short())) {
        table += &format!("{:<22}{:>10}{:>10}\n", name.replace('_', " "), shown(all), shown(short));
    }
    table
}

fn arc_table(scores: &AttachmentScores) -> String {
    let mut table = format!("{:<22}{:>10}{:>10}{:>10}\n", "dependencies", "precision", "recall", "F1");
    for (name, one) in arc_figures(scores) {
        table += &format!(
            "{:<22}{:>10.2}{:>10.2}{:>10.2}\n",
            name.replace('_', " "),
            one.precision(),
            one.recall(),
            one.f1()
        );
    }
    table
}
