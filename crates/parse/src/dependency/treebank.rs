//! Annotated sentences, checked and numbered for training.

use sentval_corpus::{Cell, Sentence};

use super::crossing::lift;
use super::inventory::{Relations, Side, Tags};
use super::tokens::Reading;
use super::transitions::Link;
use crate::treebank::Error;

const MAX_RELATIONS: usize = 512;
/// Lifting the arcs of a sentence takes more than linear time.
pub(crate) const MAX_WORDS: usize = 1000;
/// Arcs of a kind are worth lowering if one in so many was lifted.
const LIFTED_ONE_IN: usize = 150;

/// One sentence. Its heads and relations are by position from 1.
pub(super) struct Example<'a> {
    pub words: &'a [Cell],
    pub tags: Vec<u8>,
    pub heads: Vec<usize>,
    /// The heads once no arcs cross.
    pub lifted: Vec<usize>,
    pub relations: Vec<usize>,
}

impl Example<'_> {
    /// The tree without crossing arcs. A word whose tag is not among its choices gets the likeliest.
    pub fn links(&self, reading: &Reading, relations: &Relations) -> Vec<Link> {
        let link = |word: usize| {
            let (head, rank) = (self.lifted[word], reading.tokens[word].rank_of(self.tags[word - 1]));
            Link { head, slot: relations.all[self.relations[word]].slot(word, head), rank }
        };
        [Link::default()].into_iter().chain((1..self.heads.len()).map(link)).collect()
    }
}

pub(super) struct Treebank<'a> {
    pub examples: Vec<Example<'a>>,
    pub tags: Tags,
    pub relations: Relations,
}

impl<'a> Treebank<'a> {
    /// Leaves out the sentences that have no words or too many.
    pub fn new(sentences: &'a [Sentence]) -> Result<Self, Error> {
        let mut trees = Vec::new();
        for (index, sentence) in sentences.iter().enumerate().filter(|(_, one)| (1..=MAX_WORDS).contains(&one.len())) {
            let mut heads = sentence.tree_heads().map_err(|problem| Error::Sentence { index, problem })?;
            heads.insert(0, 0);
            let lifted = lift(&heads);
            trees.push((sentence, heads, lifted));
        }
        if trees.is_empty() {
            return Err(Error::NoTrees);
        }
        let tags = Tags::of(&trees.iter().map(|&(sentence, ..)| sentence).collect::<Vec<_>>());
        let arcs = trees.iter().flat_map(|(sentence, _, lifted)| {
            let side = |word: usize| (lifted[word] != 0).then(|| Side::of(word, lifted[word]));
            sentence.relations().into_iter().zip((1..).map(side))
        });
        let mut relations = Relations::of(arcs);
        if relations.all.len() > MAX_RELATIONS {
            return Err(Error::TooManyRelations { found: relations.all.len(), limit: MAX_RELATIONS });
        }
        let example = |(sentence, heads, lifted): (&'a Sentence, _, _)| {
            let numbers = sentence.relations().into_iter().map(|name| relations.find(name).expect("all were counted"));
            let tags = tags.numbers(sentence);
            Example {
                words: sentence.words(),
                tags,
                heads,
                lifted,
                relations: [0].into_iter().chain(numbers).collect(),
            }
        };
        let examples: Vec<_> = trees.into_iter().map(example).collect();
        mark_lifted(&examples, &mut relations);
        Ok(Self { examples, tags, relations })
    }
}

fn mark_lifted(examples: &[Example], relations: &mut Relations) {
    let mut counts = vec![[(0, 0); 2]; relations.all.len()];
    for example in examples {
        for (word, &head) in example.lifted.iter().enumerate().filter(|&(_, &head)| head != 0) {
            let (lifted, all) = &mut counts[example.relations[word]][Side::of(word, head) as usize];
            (*lifted, *all) = (*lifted + usize::from(head != example.heads[word]), *all + 1);
        }
    }
    for (relation, counts) in relations.all.iter_mut().zip(counts) {
        relation.may_be_lifted = counts.map(|(lifted, all)| lifted > 0 && lifted * LIFTED_ONE_IN >= all);
    }
}
