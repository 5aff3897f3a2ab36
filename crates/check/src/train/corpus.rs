//! The training text: its sentences, and the part that is held out.

use rayon::prelude::*;
use sentval_text::{Format, Input, Passage, Sentence};

use crate::Result;

/// A stretch has about this many bytes, so that it mostly keeps to one subject.
const STRETCH_BYTES: usize = 8192;

/// Some consecutive sentences of one file.
pub struct Stretch {
    pub file: usize,
    /// Whether it can be taken as free of errors.
    pub is_edited: bool,
    /// One sentence a line. A line that goes on with the paragraph before it starts with a space.
    text: String,
}

impl Stretch {
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.lines()
    }

    pub fn sentences(&self) -> impl Iterator<Item = Sentence> {
        self.lines().map(|line| Sentence::new(line.trim_start()))
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    fn words(&self) -> usize {
        self.text.split_ascii_whitespace().count()
    }
}

pub struct Corpus {
    pub training: Vec<Stretch>,
    /// Text that no count or n-gram comes from, and so shows how the models meet new text.
    pub held_out: Vec<Stretch>,
    pub words: usize,
}

impl Corpus {
    /// Reads Markdown files, and plain ones with a paragraph on each line. Holds out about `held_out_words`, at most
    /// a fifth, with a larger share of the smaller files so that every kind of text is there.
    pub fn read(edited: &[Input], unedited: &[Input], held_out_words: usize) -> Result<Self> {
        let inputs = edited.iter().chain(unedited).enumerate();
        let files =
            inputs.map(|(file, input)| stretches(file, file < edited.len(), input)).collect::<Result<Vec<_>>>()?;
        let sizes: Vec<usize> = files.iter().map(|file| file.par_iter().map(Stretch::words).sum()).collect();
        let roots: f64 = sizes[..edited.len()].iter().map(|&words| (words as f64).sqrt()).sum();
        let mut corpus = Self { training: Vec::new(), held_out: Vec::new(), words: sizes.iter().sum() };
        let mut owed = 0.5;
        for (stretches, words) in files.into_iter().zip(sizes) {
            let share = (held_out_words as f64 / roots / (words as f64).sqrt()).min(0.2);
            for stretch in stretches {
                owed += if stretch.is_edited { share } else { 0.0 };
                if owed >= 1.0 { &mut corpus.held_out } else { &mut corpus.training }.push(stretch);
                owed = owed.fract();
            }
        }
        Ok(corpus)
    }
}

fn stretches(file: usize, is_edited: bool, input: &Input) -> Result<Vec<Stretch>> {
    let text = input.text()?;
    let as_lines =
        |sentences: Vec<Sentence>| sentences.iter().map(|sentence| &*sentence.text).collect::<Vec<_>>().join("\n ");
    let paragraphs: Vec<String> = match input.path().map(Format::of) {
        Some(Format::Markdown) => {
            Passage::new(text, Format::Markdown).sentences.into_iter().map(|one| one.text).collect()
        }
        _ => text.par_lines().map(|line| as_lines(sentval_text::sentences(line))).collect(),
    };
    let mut stretches: Vec<Stretch> = Vec::new();
    for line in paragraphs.iter().flat_map(|paragraph| paragraph.lines()) {
        if stretches.last().is_none_or(|last| last.text.len() >= STRETCH_BYTES) {
            stretches.push(Stretch { file, is_edited, text: String::with_capacity(STRETCH_BYTES + 256) });
        }
        stretches.last_mut().expect("one was just added").text.extend([line, "\n"]);
    }
    Ok(stretches)
}
