//! Working through a file's sentences on all cores, with the results in order.

use std::io::{self, Write};

use rayon::prelude::*;
use sentval_corpus::{Error, Problem, Reader, Sentence};

use crate::progress::Progress;

/// Small enough to stay in the cache between reading and working.
const BATCH_TOKENS_PER_THREAD: usize = 4096;

/// The next sentences, and the error that ended them early.
fn read_batch(reader: &mut Reader) -> (Vec<Sentence>, Option<Error>) {
    let (mut batch, mut tokens) = (Vec::new(), 0);
    while tokens < BATCH_TOKENS_PER_THREAD * rayon::current_num_threads() {
        match reader.next() {
            Some(Ok(sentence)) => {
                tokens += sentence.len() + 1;
                batch.push(sentence);
            }
            end => return (batch, end.and_then(Result::err)),
        }
    }
    (batch, None)
}

/// Prints the text that `work` makes of each sentence. What comes before a fault in the file is still printed.
pub fn print_each(
    reader: &mut Reader,
    progress: &Progress,
    work: impl Fn(Sentence) -> Result<String, Problem> + Sync,
) -> anyhow::Result<()> {
    let file = reader.name().to_owned();
    // A copy costs less than freeing the reader's memory on another thread, where both would wait for the allocator.
    let text_of = |sentence: &Sentence| work(sentence.clone()).map_err(|why| why.at(&file, sentence.line));
    let (mut batch, mut fault) = read_batch(reader);
    let mut count = 0;
    while let Some(first) = batch.first() {
        count += batch.len();
        progress.stage(format!("{file}:{}", first.line));
        let (next, texts) = rayon::join(|| read_batch(reader), || batch.par_iter().map(text_of).collect::<Vec<_>>());
        let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
        texts.into_iter().try_for_each(|text| anyhow::Ok(out.write_all(text?.as_bytes())?))?;
        out.flush()?;
        (batch, fault) = (next.0, fault.or(next.1));
    }
    progress.suspend(|| super::input::report_skipped(reader, count));
    fault.map_or(Ok(()), |error| Err(error.into()))
}
