//! Prints the perplexity of standard input on one thread, for `bench/categories.py` to time.
//!
//! Usage: `category_queries MODEL [progressive|pure|CATEGORY]`

use sentval_lm::{Categories, Choice, Label, Markers, Model, Records, Result, Scoring, Totals};
use sentval_text::Input;

fn perplexity(path: &str, mode: Option<&str>) -> Result<f64> {
    let categories = mode.map(|_| Categories::open(path)).transpose()?;
    let model = categories.as_ref().map_or_else(|| Model::open(path), |own| Ok(own.general().clone()))?;
    let choice = categories.as_ref().map(|model| Choice { model, pure: mode == Some("pure"), carry: false });
    let name = mode.filter(|mode| !["progressive", "pure"].contains(mode));
    let records =
        Records { corpus: Input::new("-").into(), label: name.map_or(Label::None, |name| Label::Fixed(name.into())) };
    let mut totals = Totals::default();
    let add = |lines: &[Totals]| -> Result<()> {
        lines.iter().for_each(|&line| totals += line);
        Ok(())
    };
    let scoring = Scoring { model: &model, choice, markers: Markers::Sentence };
    scoring.score_records(&records, |line, _, lines| lines.push(line.totals()), add)?;
    Ok(totals.perplexity_without_oovs())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let path = arguments.get(1).ok_or("name a model")?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    println!("{}", pool.install(|| perplexity(path, arguments.get(2).map(String::as_str)))?);
    Ok(())
}
