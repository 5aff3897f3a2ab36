//! What `sentval train` prints at the end.

use std::io::{self, Write};

use sentval_check::train::{Evaluation, Trained};

use crate::output::Figures;

pub fn print(trained: &Trained, format: Figures) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    if let Figures::Json = format {
        return Ok(writeln!(out, "{}", serde_json::to_string(trained)?)?);
    }
    let Evaluation { sentences, copies, .. } = trained.evaluation;
    writeln!(out, "On {sentences} held-out sentences, and {copies} copies with one generated error:")?;
    let before = trained.base.map(rows);
    for (index, (name, share)) in rows(trained.evaluation).into_iter().enumerate() {
        let before = before.as_ref().map(|rows| format!("  (the base model: {})", rows[index].1)).unwrap_or_default();
        writeln!(out, "  {name:34}{share:>6}{before}")?;
    }
    for unchecked in &trained.unchecked {
        writeln!(out, "Not checked: {}, since {}.", unchecked.check, unchecked.reason)?;
    }
    Ok(())
}

fn rows(
    Evaluation { sentences, flagged, copies, ranked_lower, found, fixed }: Evaluation,
) -> [(&'static str, String); 4] {
    let share = |part: usize, all: usize| {
        if all == 0 { "-".into() } else { format!("{:.1}%", 100.0 * part as f64 / all as f64) }
    };
    [
        ("sentences flagged", share(flagged, sentences)),
        ("sentences preferred to their copy", share(ranked_lower, copies)),
        ("errors found", share(found, copies)),
        ("errors mended by the first fix", share(fixed, copies)),
    ]
}
