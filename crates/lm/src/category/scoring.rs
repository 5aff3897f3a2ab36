//! Scoring a whole text with categories, on all threads.

use super::{Categories, Mode, Reader};
use crate::text::{Encoder, Encoders, Portion};
use crate::{Batch, Corpus, Error, Markers, Result, Scored, Tokenizer};

/// How much text a thread takes at a time.
const SHARE_BYTES: usize = 32 << 10;

/// How to score a text. A record with a category is scored as known, and one without progressively.
#[derive(Clone, Copy)]
pub struct Scoring<'a> {
    /// The model.
    pub model: &'a Categories,
    /// What splits the text: as a rule, the general model's.
    pub tokenizer: &'a Tokenizer,
    /// As in [`Mode`].
    pub pure: bool,
    /// Keep the belief from each sentence to the next, up to the end of a record or, in plain text, an empty line.
    pub carry: bool,
    /// Whether lines are whole sentences.
    pub markers: Markers,
}

/// What a thread keeps from one portion to the next.
struct Worker<'a, T> {
    batch: Batch,
    reader: Reader<'a>,
    described: Vec<T>,
}

impl<'a> Scoring<'a> {
    /// As [`Model::score_text`](crate::Model::score_text). `describe` is also given a reader at the record's start.
    pub fn score_text<T: Send, E: From<Error>>(
        &self,
        corpus: &Corpus,
        describe: impl Fn(&Scored, &Reader, &mut Vec<T>) + Sync,
        mut sink: impl FnMut(&[T]) -> Result<(), E>,
    ) -> Result<(), E> {
        let category = corpus.category.as_deref().map(|name| self.model.find(name)).transpose()?;
        let reader = self.model.reader(Mode { category, pure: self.pure })?;
        let worker = |_| Worker { batch: Batch::default(), reader: reader.clone(), described: Vec::new() };
        let mut workers = Encoders::new((0..rayon::current_num_threads()).map(worker));
        let words = (corpus, self.tokenizer, self.model.general().vocabulary());
        corpus.for_each_promptly(SHARE_BYTES * workers.0.len(), |portion| {
            // A belief that goes from line to line must stay with one thread.
            let spans_lines = self.carry && matches!(portion, Portion::Lines(_));
            if spans_lines {
                workers.0.truncate(1);
            }
            workers.encode(portion, words, |encoder, worker| {
                self.score(encoder, worker, &self.known(encoder, corpus, category)?, spans_lines, &describe);
                Ok(())
            })?;
            workers.0.iter().try_for_each(|(_, worker)| sink(&worker.described))
        })
    }

    /// The category of each of an encoder's records: the one that its label names, or else that of the whole text.
    fn known(&self, encoder: &Encoder, corpus: &Corpus, whole: Option<usize>) -> Result<Vec<Option<usize>>> {
        let category = |(record, sentences): (usize, std::ops::Range<usize>)| {
            let Some(label) = encoder.labels.get(record) else { return Ok(whole) };
            let located = |error| corpus.located(encoder.line_of(encoder.sentence(sentences.start).start), error);
            self.model.find(label).map(Some).map_err(located)
        };
        encoder.records().enumerate().map(category).collect()
    }

    fn score<T>(
        &self,
        encoder: &Encoder,
        Worker { batch, reader, described }: &mut Worker<'a, T>,
        known: &[Option<usize>],
        spans_lines: bool,
        describe: &impl Fn(&Scored, &Reader, &mut Vec<T>),
    ) {
        described.clear();
        batch.fill(encoder, self.markers);
        self.model.locate(batch, self.pure);
        let mut at_start = reader.clone();
        at_start.restart(self.markers);
        for (sentences, &category) in encoder.records().zip(known) {
            if !spans_lines {
                reader.begin_document(category);
            }
            at_start.believe_as(reader);
            for sentence in sentences.clone() {
                reader.rescore(batch, sentence, self.markers);
                let ends_document = spans_lines && encoder.sentence(sentence).is_empty();
                if self.carry && !ends_document { reader.carry() } else { reader.begin_document(category) }
            }
            describe(&Scored::new(encoder, batch, sentences), &at_start, described);
        }
    }
}
