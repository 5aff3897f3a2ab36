//! The training text: its sentences, and the part that is held out.

use rayon::prelude::*;
use sentval_store::Store;
use sentval_text::{Input, Sentence, TokenKind};

use super::documents::sentence_lines;
use super::school::Share;
use crate::Result;
use crate::scope::Scope;

/// A stretch has about this many bytes, so that it mostly keeps to one subject.
const STRETCH_BYTES: usize = 8192;
/// A small corpus has smaller stretches, so that there are this many to share out.
const MIN_STRETCHES: usize = 256;
const MAX_HELD_OUT_WORDS: f64 = 1.2e6;
/// Holds the share that a model's training held out.
pub const SHARE_SECTION: &str = "lexicon.held-out";

/// The share that was held out when `model` was trained. One that does not say held out a fifth.
pub fn held_out_share(model: &Store) -> Result<f64> {
    Ok(if model.contains(SHARE_SECTION) { model.json(SHARE_SECTION)? } else { 0.2 })
}

/// Some consecutive sentences of one file.
pub struct Stretch {
    pub file: usize,
    /// Whether it can be taken as free of errors.
    pub is_edited: bool,
    /// One sentence a line. A line that goes on with the paragraph before it starts with a space.
    text: String,
    /// The same before it was narrowed, if it was and is held out.
    written: Option<String>,
}

impl Stretch {
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.lines()
    }

    pub fn written_lines(&self) -> impl Iterator<Item = &str> {
        self.written.as_ref().unwrap_or(&self.text).lines()
    }

    pub fn sentences(&self) -> impl Iterator<Item = Sentence> {
        self.lines().map(|line| Sentence::new(line.trim_start()))
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn words(&self) -> usize {
        self.text.split_ascii_whitespace().count()
    }

    /// Transcripts without stops or commas still have hyphens and apostrophes.
    fn has_punctuation(&self) -> bool {
        let marks = |sentence: Sentence| {
            let marks = sentence.tokens.iter().filter(|token| token.kind == TokenKind::Punctuation);
            marks.filter(|mark| !matches!(mark.text(&sentence.text), "-" | "'" | "’")).count()
        };
        50 * self.sentences().map(marks).sum::<usize>() >= self.words()
    }

    fn has_both_cases(&self) -> bool {
        let count = |test: fn(char) -> bool| self.text.chars().filter(|&letter| test(letter)).count();
        let letters = count(char::is_alphabetic);
        500 * count(char::is_uppercase) >= letters && 2 * count(char::is_lowercase) >= letters
    }

    /// Returns the text as it was.
    fn narrow(&mut self, scope: Scope) -> String {
        let mut text = String::with_capacity(self.text.len());
        for line in self.lines() {
            // Without marks, two sentences that are drawn together would be taken for one.
            let narrowed = scope.narrowed(&Sentence::new(line.trim_start())).text;
            let goes_on = line.starts_with(' ') && !scope.ignores_punctuation;
            text.extend([
                if goes_on { " " } else { "" },
                &narrowed.split_whitespace().collect::<Vec<_>>().join(" "),
                "\n",
            ]);
        }
        std::mem::replace(&mut self.text, text)
    }
}

pub struct Corpus {
    pub training: Vec<Stretch>,
    /// Text that no count or n-gram comes from, and so shows how the models meet new text.
    pub held_out: Vec<Stretch>,
    pub words: usize,
}

impl Corpus {
    /// Holds out the share `held_out` of each file. Of a large corpus it holds out less, and more of the smaller files
    /// so that every kind of text is there.
    pub fn read(edited: &[Input], unedited: &[Input], field: Option<&str>, held_out: f64) -> Result<Self> {
        let texts: Vec<_> = edited.par_iter().chain(unedited).map(|input| sentence_lines(input, field)).collect();
        let texts = texts.into_iter().collect::<Result<Vec<_>>>()?;
        let bytes = (texts.iter().map(String::len).sum::<usize>() / MIN_STRETCHES).min(STRETCH_BYTES);
        let cut = |(file, text): (usize, String)| stretches(file, file < edited.len(), &text, bytes);
        let files: Vec<_> = texts.into_iter().enumerate().map(cut).collect();
        let sizes: Vec<usize> = files.iter().map(|file| file.par_iter().map(Stretch::words).sum()).collect();
        let roots: f64 = sizes[..edited.len()].iter().map(|&words| (words as f64).sqrt()).sum();
        let mut corpus = Self { training: Vec::new(), held_out: Vec::new(), words: sizes.iter().sum() };
        let mut owed = 0.5;
        for (stretches, words) in files.into_iter().zip(sizes) {
            let share = (MAX_HELD_OUT_WORDS / roots / (words as f64).sqrt()).min(held_out);
            for stretch in stretches {
                owed += if stretch.is_edited { share } else { 0.0 };
                if owed >= 1.0 { &mut corpus.held_out } else { &mut corpus.training }.push(stretch);
                owed = owed.fract();
            }
        }
        Ok(corpus)
    }

    /// The held-out text that is kept for one job.
    pub fn held_out_for(&self, share: Share) -> impl Iterator<Item = &Stretch> {
        (0..).zip(&self.held_out).filter(move |&(index, _)| Share::of_stretch(index) == share).map(|(_, own)| own)
    }

    /// A checker can learn punctuation, and capitals, if two thirds of the corpus have them.
    pub fn scope(&self) -> Scope {
        let edited: Vec<_> = self.training.iter().filter(|stretch| stretch.is_edited).collect();
        let sample = || edited.par_iter().step_by(edited.len() / 1000 + 1);
        let all: usize = sample().map(|stretch| stretch.bytes()).sum();
        let lacks = |test: fn(&Stretch) -> bool| {
            3 * sample().filter(|stretch| test(stretch)).map(|stretch| stretch.bytes()).sum::<usize>() < 2 * all
        };
        Scope { ignores_punctuation: lacks(Stretch::has_punctuation), ignores_case: lacks(Stretch::has_both_cases) }
    }

    /// Leaves out of the text what a checker of this scope does not see.
    pub fn narrow(&mut self, scope: Scope) {
        if !scope.is_whole() {
            self.training.par_iter_mut().for_each(|stretch| drop(stretch.narrow(scope)));
            self.held_out.par_iter_mut().for_each(|stretch| stretch.written = Some(stretch.narrow(scope)));
        }
    }
}

fn stretches(file: usize, is_edited: bool, text: &str, bytes: usize) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = Vec::new();
    for line in text.lines() {
        if stretches.last().is_none_or(|last| last.text.len() >= bytes) {
            let text = String::with_capacity(text.len().min(bytes + 256));
            stretches.push(Stretch { file, is_edited, text, written: None });
        }
        stretches.last_mut().expect("one was just added").text.extend([line, "\n"]);
    }
    stretches
}
