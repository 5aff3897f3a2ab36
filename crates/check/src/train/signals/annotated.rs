//! Tags the corpus once, and learns from that the chunked-off n-grams, the n-grams of tags and the pairs.

use rayon::prelude::*;
use sentval_lm::{Layout, Trainer};
use sentval_store::Writer;

use super::relation::{Found, Tally};
use crate::Result;
use crate::advice::{TAG_NGRAMS_PREFIX, tag_terms};
use crate::lexicon::Lexicon;
use crate::reading::Reading;
use crate::score::analysis::{Analysis, Taggers};
use crate::score::chunked::{self, NOUN_TAGS_SECTION, pieces};
use crate::score::pairs::{Grammar, Pair};
use crate::score::{Relation, Relations};
use crate::train::corpus::{Corpus, Stretch};

/// How many stretches are annotated at a time.
const BLOCK: usize = 256;
/// Tags are few, so this many words are enough for their n-grams.
const TAG_NGRAM_WORDS: usize = 16_000_000;

struct Annotator<'a> {
    lexicon: &'a Lexicon,
    taggers: &'a Taggers,
    grammar: Option<&'a Grammar>,
    noun_tags: &'a [String],
}

/// A stretch's sentences as lines of terms, and its pairs.
#[derive(Default)]
struct Annotation {
    chunked: String,
    tagged: String,
    pairs: Vec<Found>,
}

impl Annotator<'_> {
    fn annotate(&self, stretch: &Stretch) -> Annotation {
        let mut annotation = Annotation::default();
        for sentence in stretch.sentences() {
            let reading = Reading::new(self.lexicon, &sentence);
            let analysis = Analysis::new(&reading).with_names(self.taggers).with_tags(self.taggers);
            let terms = pieces(self.lexicon, &analysis, self.noun_tags).into_iter().map(|piece| piece.term);
            annotation.chunked.extend(terms.flat_map(|term| [term, " "]).chain(["\n"]));
            annotation.tagged.extend(tag_terms(self.lexicon, &analysis).flat_map(|term| [term, " "]).chain(["\n"]));
            let pairs = self.grammar.map(|grammar| grammar.pairs(self.lexicon, &analysis, &grammar.chunks(&analysis)));
            let found =
                |Pair { relation, noun, verb, kind, .. }| Found { relation, noun, verb, kind: kind.map(Into::into) };
            annotation.pairs.extend(pairs.into_iter().flatten().map(found));
        }
        annotation
    }
}

/// Writes each model that the taggers allow. The chunked-off text also has its tag for a word with one of `noun_tags`.
pub fn learn(
    lexicon: &Lexicon,
    taggers: &Taggers,
    grammar: Option<&Grammar>,
    noun_tags: &[String],
    corpus: &Corpus,
    log: &dyn Fn(&str),
    writer: &mut Writer,
) -> Result<()> {
    let grammar = grammar.filter(|_| taggers.tagger().is_some());
    let annotator = Annotator { lexicon, taggers, grammar, noun_tags };
    let trainer = |order, prune| Trainer::new(sentval_lm::Options { order, prune, ..Default::default() });
    // The larger the corpus, the more of its rare n-grams go.
    let least = (corpus.words / 14_000_000) as u64;
    let mut chunked = taggers.name_finder().map(|_| trainer(3, vec![0, least, 2 * least])).transpose()?;
    let mut tagged = taggers.tagger().map(|_| trainer(5, vec![0, 0, least / 2, least, least + 1])).transpose()?;
    if chunked.is_none() && tagged.is_none() {
        return Ok(());
    }
    let mut tally = Tally::default();
    for stretches in corpus.training.chunks(BLOCK) {
        let annotations: Vec<Annotation> = stretches.par_iter().map(|stretch| annotator.annotate(stretch)).collect();
        for (index, annotation) in annotations.into_iter().enumerate() {
            let takes_tags = index % corpus.words.div_ceil(TAG_NGRAM_WORDS) == 0;
            let lessons =
                [(chunked.as_mut(), &annotation.chunked), (tagged.as_mut().filter(|_| takes_tags), &annotation.tagged)];
            for (trainer, text) in lessons.into_iter().filter_map(|(trainer, text)| Some((trainer?, text))) {
                text.lines().try_for_each(|line| trainer.add_sentence(line.split_ascii_whitespace()))?;
            }
            annotation.pairs.into_iter().for_each(|pair| tally.add(pair));
        }
    }
    if let Some(trainer) = chunked {
        trainer.write(Layout::COMPACT, writer, chunked::PREFIX)?;
        writer.add_json(NOUN_TAGS_SECTION, noun_tags)?;
    }
    tagged.map(|trainer| trainer.write(Layout::COMPACT, writer, TAG_NGRAMS_PREFIX)).transpose()?;
    if let Some(grammar) = grammar.filter(|_| tally.len() > 0) {
        let table = tally.learn(taggers.classes());
        let real: Vec<Found> = corpus.held_out.par_iter().flat_map_iter(|own| annotator.annotate(own).pairs).collect();
        let [subjects, objects] = Relation::ALL.map(|own| 100.0 * tally.test(&table, &real, own, taggers.classes()));
        log(&format!(
            "relation: {} pairs; a held-out noun prefers its verb to one of like frequency in {subjects:.1}% as a \
             subject and {objects:.1}% as an object",
            tally.len()
        ));
        Relations::write(grammar, &table, writer)?;
    }
    Ok(())
}
