//! Scoring and classifying sentences and whole texts.

use std::ops::Range;

use rayon::prelude::*;

use super::lists::Rows;
use super::reader::{add_evidence, normalize_logs};
use super::{Categories, Label, Mode, Reader, Records};
use crate::text::{Encoder, Encoders, Lines};
use crate::{Batch, Corpus, END, Error, Markers, Model, Result, Scored, Totals, WordId};

/// How much text a thread takes at a time.
const SHARE_BYTES: usize = 32 << 10;

/// A sentence as the progressive model scores it.
#[derive(Clone, Debug, PartialEq)]
pub struct Classified {
    /// Its log10 probability and its number of tokens, with `</s>`.
    pub totals: Totals,
    /// Each category's probability after it.
    pub posterior: Vec<f32>,
}

/// How a text is scored with categories.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    /// The model. A record with a label has a known category, and one without a progressive one.
    pub model: &'a Categories,
    /// As in [`Mode`].
    pub pure: bool,
    /// Keep the belief from each sentence to the next, up to the end of a record or, in plain text, an empty line.
    pub carry: bool,
}

/// How to score a file of [`Records`].
#[derive(Clone, Copy)]
pub struct Scoring<'a> {
    /// The model that splits the text, and that scores it if there is no choice; otherwise the choice's general one.
    pub model: &'a Model,
    /// The categories, if any.
    pub choice: Option<Choice<'a>>,
    /// Whether lines are whole sentences.
    pub markers: Markers,
}

impl Categories {
    /// Tokenizes one sentence and scores it with the progressive model.
    pub fn score_sentence(&self, text: &str) -> Result<Classified> {
        let general = self.general();
        let words = general.tokenizer().words(text.as_bytes()).expect("the text is UTF-8");
        let (mut reader, mut totals) = (self.reader(Mode::default())?, Totals::default());
        for word in words.iter().map(|word| general.vocabulary().id(word)).chain([END]) {
            totals.add_word(word, reader.advance(word));
        }
        Ok(Classified { totals, posterior: reader.posterior().into() })
    }

    /// Each category's probability of having written all these sentences, which end with [`END`]. With `pure` the
    /// evidence is each word alone, and otherwise its n-grams.
    pub fn classify(&self, sentences: impl IntoIterator<Item = impl AsRef<[WordId]>>, pure: bool) -> Vec<f64> {
        let (mixture, mut rows) = (&self.0.mixture, Rows::default());
        let prior = &self.prior(None)[..self.categories().len()];
        let mut logs: Vec<f64> = prior.iter().map(|&share| f64::from(share).ln()).collect();
        for sentence in sentences {
            if !pure {
                add_evidence(self.general(), mixture, sentence.as_ref(), &mut logs);
                continue;
            }
            for &word in sentence.as_ref() {
                let likings = mixture.likings(mixture.start(0, word), &mut rows);
                logs.iter_mut().zip(likings).for_each(|(log, liking)| *log += f64::from(liking.ln()));
            }
        }
        normalize_logs(&mut logs);
        logs
    }
}

/// A thread's records.
struct Share<'a, T> {
    text: Vec<u8>,
    first_line: u64,
    /// Each record's sentences and known category.
    records: Vec<(Range<usize>, Option<usize>)>,
    encoders: Encoders<()>,
    batch: Batch,
    reader: Option<Reader<'a>>,
    described: Vec<T>,
}

impl<'a> Scoring<'a> {
    /// As [`Model::score_text`]. `describe` is also given a reader at the start of the record, if there is a choice.
    pub fn score_records<T: Send, E: From<Error>>(
        &self,
        records: &Records,
        describe: impl Fn(&Scored, Option<&Reader>, &mut Vec<T>) + Sync,
        mut sink: impl FnMut(&[T]) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.choice.is_none() && !records.is_table() && !matches!(records.label, Label::Field(_)) {
            return self.model.score_text(&records.corpus, self.markers, |line, out| describe(line, None, out), sink);
        }
        let spans_records = records.is_plain() && self.choice.is_some_and(|choice| choice.carry);
        let threads = if spans_records { 1 } else { rayon::current_num_threads() };
        let mut shares = (0..threads).map(|_| self.share(records)).collect::<Result<Vec<Share<T>>>>()?;
        let (plain, mut filling) = (Corpus::from(records.corpus.input.clone()), 0);
        records.for_each_promptly(SHARE_BYTES * threads, |record| {
            let Some(record) = record else {
                filling = 0;
                let scored = shares.par_iter_mut().map(|share| self.score(share, &plain, spans_records, &describe));
                scored.collect::<Vec<_>>().into_iter().collect::<Result<()>>()?;
                return shares.iter().try_for_each(|share| sink(&share.described));
            };
            let known = self.choice.zip(record.category).map(|(choice, name)| choice.model.find(name));
            let category = known.transpose().map_err(|error| records.malformed(record.line, error))?;
            filling = (filling + usize::from(shares[filling].text.len() >= SHARE_BYTES)).min(threads - 1);
            let share = &mut shares[filling];
            if share.records.is_empty() {
                share.first_line = record.line;
            }
            let first = share.records.last().map_or(0, |(sentences, _)| sentences.end);
            share.records.push((first..first + 1 + memchr::memchr_iter(b'\n', record.text).count(), category));
            share.text.extend_from_slice(record.text);
            share.text.push(b'\n');
            Ok(())
        })
    }

    fn share<T>(&self, records: &Records) -> Result<Share<'a, T>> {
        let reader = |Choice { model, pure, .. }: Choice<'a>| {
            let category = if let Label::Fixed(name) = &records.label { Some(model.find(name)?) } else { None };
            model.reader(Mode { category, pure })
        };
        Ok(Share {
            text: Vec::new(),
            first_line: 1,
            records: Vec::new(),
            encoders: Encoders::new(1),
            batch: Batch::default(),
            reader: self.choice.map(reader).transpose()?,
            described: Vec::new(),
        })
    }

    fn score<T>(
        &self,
        share: &mut Share<'a, T>,
        plain: &Corpus,
        spans_records: bool,
        describe: &impl Fn(&Scored, Option<&Reader>, &mut Vec<T>),
    ) -> Result<()> {
        let Share { text, first_line, records, encoders, batch, reader, described } = share;
        described.clear();
        let words = (plain, self.model.tokenizer(), self.model.vocabulary());
        encoders.encode(Lines { bytes: text, first: *first_line }, words, |_, ()| {})?;
        text.clear();
        let encoder: &Encoder = &encoders.0[0].0;
        batch.fill(encoder, self.markers);
        match self.choice {
            Some(choice) => choice.model.locate(batch, choice.pure),
            None => self.model.score_batch(batch),
        }
        let (carry, mut at_start) = (self.choice.is_some_and(|choice| choice.carry), reader.clone());
        at_start.iter_mut().for_each(|reader| reader.restart(self.markers));
        for (sentences, category) in records.drain(..) {
            if let Some((reader, at_start)) = reader.as_mut().zip(at_start.as_mut()) {
                if !spans_records {
                    reader.begin_document(category);
                }
                at_start.believe_as(reader);
                for sentence in sentences.clone() {
                    reader.rescore(batch, sentence, self.markers);
                    let ends_document = spans_records && encoder.sentence(sentence).is_empty();
                    if carry && !ends_document { reader.carry() } else { reader.begin_document(category) }
                }
            }
            describe(&Scored::new(encoder, batch, sentences), at_start.as_ref(), described);
        }
        Ok(())
    }
}
