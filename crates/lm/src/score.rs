//! Scoring a whole text on all threads.

use std::ops::{AddAssign, Range};

use sentval_text::Problem;

use crate::text::{Encoder, Encoders};
use crate::{Batch, Corpus, Error, Model, Result, Score, UNKNOWN, WordId};

/// How much text a thread takes at a time: little enough for its ids and scores to stay in the cache.
const SHARE_BYTES: usize = 64 << 10;

/// Whether lines are whole sentences.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Markers {
    /// Each line follows `<s>`, and `</s>` is scored after it.
    #[default]
    Sentence,
    /// Each line is scored from the empty context, and nothing is added.
    None,
}

/// One line of a text, or one record with all its lines, as scored.
#[derive(Clone)]
pub struct Scored<'a> {
    encoder: &'a Encoder,
    batch: &'a Batch,
    sentences: Range<usize>,
}

/// A word of a [`Scored`] line.
#[derive(Clone, Copy, Debug)]
pub struct ScoredWord<'a> {
    /// As it is in the text, after tokenizing.
    pub text: &'a [u8],
    /// Its id, which is [`UNKNOWN`] if it is out of the vocabulary.
    pub id: WordId,
    /// Its score.
    pub score: Score,
}

/// The sums from which a perplexity follows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    /// The log10 probability of the text.
    pub log10: f64,
    /// The part of it that is the scores of unknown words.
    pub oov_log10: f64,
    /// How many words were scored, each `</s>` among them.
    pub tokens: u64,
    /// How many were out of the vocabulary.
    pub oovs: u64,
}

impl Totals {
    /// Counts one more word.
    pub fn add_word(&mut self, word: WordId, score: Score) {
        let (log10, is_oov) = (f64::from(score.log10), word == UNKNOWN);
        *self += Self { log10, oov_log10: if is_oov { log10 } else { 0.0 }, tokens: 1, oovs: is_oov.into() };
    }

    /// The perplexity of all tokens; NaN if there are none. It is comparable only between models with one vocabulary.
    pub fn perplexity(&self) -> f64 {
        10f64.powf(-self.log10 / self.tokens as f64)
    }

    /// The perplexity of the known words alone.
    pub fn perplexity_without_oovs(&self) -> f64 {
        10f64.powf(-(self.log10 - self.oov_log10) / (self.tokens - self.oovs) as f64)
    }
}

impl AddAssign for Totals {
    fn add_assign(&mut self, more: Self) {
        self.log10 += more.log10;
        self.oov_log10 += more.oov_log10;
        self.tokens += more.tokens;
        self.oovs += more.oovs;
    }
}

impl<'a> Scored<'a> {
    pub(crate) fn new(encoder: &'a Encoder, batch: &'a Batch, sentences: Range<usize>) -> Self {
        Self { encoder, batch, sentences }
    }

    /// The scored words of each sentence.
    pub fn sentences(&self) -> impl Iterator<Item = impl Iterator<Item = ScoredWord<'a>> + use<'a>> + use<'a> {
        let Self { encoder, batch, .. } = *self;
        self.sentences.clone().map(move |sentence| {
            let words = (encoder.sentence(sentence).start..).zip(batch.words(sentence)).zip(batch.scores(sentence));
            words.map(|((place, &id), &score)| ScoredWord { text: encoder.word(place), id, score })
        })
    }

    /// The line's sums. As in KenLM, a sentence's words are added in `f32`.
    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        for sentence in self.sentences.clone() {
            let (words, scores) = (self.batch.words(sentence), self.batch.scores(sentence));
            totals.log10 += f64::from(self.batch.log10(sentence));
            totals.tokens += words.len() as u64;
            for (_, score) in words.iter().zip(scores).filter(|&(&word, _)| word == UNKNOWN) {
                totals.oov_log10 += f64::from(score.log10);
                totals.oovs += 1;
            }
        }
        totals
    }
}

/// Scores texts that are in memory, on the calling thread. Keep one for each thread: it remembers the common words.
///
/// ```
/// use sentval_lm::{Layout, Markers, Options, TextScorer, Trainer};
///
/// let mut trainer = Trainer::new(Options::default())?;
/// trainer.add_sentence(["the", "cat", "sat"])?;
/// let mut scorer = TextScorer::new(&trainer.into_model(Layout::Fast)?);
/// let texts = ["the cat sat", "the dog\nsat"].map(str::as_bytes);
/// let totals: Vec<_> = scorer.score(texts, Markers::Sentence)?.map(|text| text.totals()).collect();
/// assert_eq!((totals[1].tokens, totals[1].oovs), (5, 1));
/// assert!(totals[0].perplexity() < totals[1].perplexity());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct TextScorer {
    model: Model,
    encoder: Encoder,
    batch: Batch,
}

impl TextScorer {
    /// For a model, with its tokenizer.
    pub fn new(model: &Model) -> Self {
        Self { model: model.clone(), encoder: Encoder::default(), batch: Batch::default() }
    }

    /// Scores each text, whose lines are its sentences. About 64 KB at a time is quickest; the limit is 256 MiB.
    pub fn score<'t>(
        &mut self,
        texts: impl IntoIterator<Item = &'t [u8]>,
        markers: Markers,
    ) -> Result<impl Iterator<Item = Scored<'_>>, Problem> {
        self.encoder.encode_texts(texts.into_iter(), self.model.tokenizer(), self.model.vocabulary())?;
        Ok(self.model.score_encoded(&self.encoder, &mut self.batch, markers))
    }
}

impl Batch {
    /// Holds an encoder's sentences and no others.
    pub(crate) fn fill(&mut self, encoder: &Encoder, markers: Markers) {
        self.clear();
        for sentence in 0..encoder.sentences() {
            let words = encoder.ids[encoder.sentence(sentence)].iter().copied();
            if markers == Markers::Sentence {
                self.push_sentence(words)
            } else {
                self.push(words)
            };
        }
    }
}

impl Model {
    fn score_encoded<'a>(
        &self,
        encoder: &'a Encoder,
        batch: &'a mut Batch,
        markers: Markers,
    ) -> impl Iterator<Item = Scored<'a>> + use<'a> {
        batch.fill(encoder, markers);
        self.score_batch(batch);
        let batch = &*batch;
        encoder.records().map(move |sentences| Scored { encoder, batch, sentences })
    }

    /// Tokenizes and scores every line of a text. On all threads, `describe` appends what it likes about a line to a
    /// list; `sink` is given the lists in the order of the text, without waiting for lines that have not yet arrived.
    pub fn score_text<T: Send, E: From<Error>>(
        &self,
        corpus: &Corpus,
        markers: Markers,
        describe: impl Fn(&Scored, &mut Vec<T>) + Sync,
        mut sink: impl FnMut(&[T]) -> Result<(), E>,
    ) -> Result<(), E> {
        let score = |encoder: &Encoder, (batch, described): &mut (Batch, Vec<T>)| {
            described.clear();
            self.score_encoded(encoder, batch, markers).for_each(|line| describe(&line, described));
            Ok(())
        };
        let mut encoders = Encoders::new((0..rayon::current_num_threads()).map(|_| Default::default()));
        corpus.for_each_promptly(SHARE_BYTES * encoders.0.len(), |portion| {
            encoders.encode(portion, (corpus, self.tokenizer(), self.vocabulary()), score)?;
            encoders.0.iter().try_for_each(|(_, (_, described))| sink(described))
        })
    }
}
