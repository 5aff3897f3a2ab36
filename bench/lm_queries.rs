//! Times queries on word ids on one thread, as KenLM's `kenlm_benchmark` does: reading and numbering the text are not
//! counted. Scoring is timed by the thread's processor time, which needs Linux. `bench/lm.py` runs it.
//!
//!     cargo run --release -p sentval-lm --example lm_queries -- MODEL TEXT

use std::error::Error;
use std::time::Instant;

use sentval_lm::{Batch, END, Model, Predictor, State, WordId, split_words};

const SENTENCES_A_BATCH: usize = 100;
const PREDICTED_SENTENCES: usize = 50;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, model, text] = &std::env::args().collect::<Vec<_>>()[..] else { Err("give a model and a text")? };
    let (model, text) = (Model::open(model)?, std::fs::read(text)?);
    let ids = |line| split_words(line).map(|word| model.vocabulary().id(word)).chain([END]);
    let words: Vec<WordId> = text.split_inclusive(|&byte| byte == b'\n').flat_map(ids).collect();
    let sentences: Vec<&[WordId]> = words.split_inclusive(|&word| word == END).collect();

    let (state_seconds, state_log10) = timed(|| one_at_a_time(&model, &sentences))?;
    let (batch_seconds, batch_log10) = timed(|| in_batches(&model, &sentences))?;
    if (state_log10 / batch_log10 - 1.0).abs() > 1e-6 {
        Err("the two ways of scoring disagree")?;
    }
    let (predict_seconds, slowest_seconds) = predictions(&model, &sentences)?;
    let [state, batch] = [state_seconds, batch_seconds].map(|seconds| seconds / words.len() as f64);
    print!(r#"{{"state": {state}, "batch": {batch}, "log10": {state_log10}, "#);
    println!(r#""predict": {predict_seconds}, "slowest_predict": {slowest_seconds}}}"#);
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> T) -> Result<(f64, T), Box<dyn Error>> {
    let (start, result) = (processor_seconds()?, work());
    Ok((processor_seconds()? - start, result))
}

fn processor_seconds() -> Result<f64, Box<dyn Error>> {
    let statistics = std::fs::read_to_string("/proc/thread-self/schedstat")?;
    Ok(statistics.split(' ').next().unwrap_or_default().parse::<f64>()? / 1e9)
}

fn one_at_a_time(model: &Model, sentences: &[&[WordId]]) -> f64 {
    let (begin, mut total): (State, _) = (model.begin(), 0.0);
    for &sentence in sentences {
        let mut state = begin;
        total += f64::from(sentence.iter().map(|&word| model.advance(&mut state, word).log10).sum::<f32>());
    }
    total
}

fn in_batches(model: &Model, sentences: &[&[WordId]]) -> f64 {
    let (mut batch, mut total) = (Batch::default(), 0.0);
    for sentences in sentences.chunks(SENTENCES_A_BATCH) {
        batch.clear();
        for sentence in sentences {
            batch.push_sentence(sentence[..sentence.len() - 1].iter().copied());
        }
        model.score_batch(&mut batch);
        total += (0..batch.len()).map(|sentence| f64::from(batch.log10(sentence))).sum::<f64>();
    }
    total
}

/// The mean and the longest time to find the ten likeliest next words.
fn predictions(model: &Model, sentences: &[&[WordId]]) -> sentval_lm::Result<(f64, f64)> {
    let (predictor, mut times) = (Predictor::new(model)?, Vec::new());
    for &sentence in sentences.iter().take(PREDICTED_SENTENCES) {
        let mut state = model.begin();
        for &word in sentence {
            let start = Instant::now();
            std::hint::black_box(predictor.after(&state).top(10));
            times.push(start.elapsed().as_secs_f64());
            model.advance(&mut state, word);
        }
    }
    Ok((times.iter().sum::<f64>() / times.len() as f64, times.iter().copied().fold(0.0, f64::max)))
}
