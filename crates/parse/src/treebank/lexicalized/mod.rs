//! A generative head-driven model.
//!
//! A sentence starts with its head word and that word's tag. Each phrase then chooses the child that passes its head
//! down, and modifiers on each side with their own head tags and words, until it chooses to stop. The model searches
//! among the edges that a PCFG finds likely, and the PCFG's grammars join it in choosing the surest parse.

mod events;
mod search;
mod table;

use sentval_corpus::{Problem, Sentence};
use sentval_store::{Store, Writer};
use sentval_tag::{Decoding, WordClasses};

use self::events::{Event, generate};
use self::search::Expansion;
use self::table::{Counts, Table};
use super::forest::Forest;
use super::pcfg::{Choice, Weighed, spare};
use super::{Error, Parses, Pcfg, PcfgOptions, Search};

const SECTION: &str = "parse.lexicalized";
/// What its log probabilities count for in a vote, beside the mean of the grammars' log posteriors.
const WEIGHT: f32 = 0.8;

pub(super) struct Lexicalized {
    pub pcfg: Pcfg,
    table: Table,
}

impl Lexicalized {
    pub fn train(sentences: &[Sentence], options: &PcfgOptions, classes: Option<&WordClasses>) -> Result<Self, Error> {
        let (pcfg, mut counts) = (Pcfg::train(sentences, options, classes)?, Counts::default());
        for (tokens, tree) in sentences.iter().filter_map(|sentence| pcfg.read(sentence).ok()?) {
            generate(&pcfg, &tree, &tokens, &mut |event| {
                let (contexts, outcome) = event.parts();
                counts.add(contexts, outcome);
            });
        }
        Ok(Self { pcfg, table: Table::new(counts) })
    }

    fn probability(&self, event: &Event) -> f32 {
        let (labels, tags) = (self.pcfg.symbols.labels.len() as f32, self.pcfg.symbols.tags as f32);
        let base = match event {
            Event::HeadChild(_) => 1.0 / (labels - tags + 1.0),
            Event::Modifier(..) => 1.0 / (labels + 1.0),
            Event::Tag(..) => 1.0 / tags,
            Event::Word(_, _, word) => self.pcfg.rules.all[word.rule as usize].probability,
        };
        let (contexts, outcome) = event.parts();
        self.table.probability(contexts, outcome, base)
    }

    fn choose(&self, forest: &Forest, weighed: &Weighed, search: &Search) -> Choice {
        let likely = self.pcfg.likely(forest, weighed, search);
        let expanded = Expansion::of(self, &likely);
        let ranked = if search.count == 1 && search.decoding == Decoding::Marginals {
            let votes = self.pcfg.votes(&likely);
            let cost = |(&origin, cost): (&u32, &f32)| votes[origin as usize] + WEIGHT * cost;
            vec![expanded.forest.cheapest(&Vec::from_iter(expanded.origins.iter().zip(&expanded.costs).map(cost)))]
        } else {
            expanded.forest.ranked(&expanded.costs, spare(search.count))
        };
        let derivations = ranked.iter().map(|edges| (expanded.forest.derivation(edges), expanded.log10_of(edges)));
        Choice { derivations: derivations.collect(), log10: expanded.log10() }
    }

    pub fn parse(&self, words: &[&str], search: &Search) -> Parses {
        self.pcfg.parse_by(words, search, |forest, weighed, search| self.choose(forest, weighed, search))
    }

    pub fn log10_of(&self, sentence: &Sentence) -> Result<f64, Problem> {
        let mut log10 = 0.0;
        let emit = &mut |event| log10 += f64::from(self.probability(&event)).log10();
        let of_words = self.pcfg.read(sentence)?.and_then(|(tokens, tree)| generate(&self.pcfg, &tree, &tokens, emit));
        Ok(of_words.map_or(f64::NEG_INFINITY, |of_words| log10 + of_words))
    }

    pub fn save(&self, writer: &mut Writer) -> Result<(), Error> {
        self.pcfg.save(writer)?;
        Ok(self.table.save(writer, SECTION)?)
    }

    pub fn load(store: &Store, classes: Option<&WordClasses>) -> Result<Self, Error> {
        Ok(Self { pcfg: Pcfg::load(store, classes)?, table: Table::load(store, SECTION)? })
    }
}

#[cfg(test)]
mod tests {
    use sentval_corpus::{ReadOptions, Reader};
    use sentval_text::Input;

    use super::events::{Growing, NO_LABEL, Word};
    use super::*;

    #[test]
    fn every_choice_sums_to_one() {
        let trees = "(S (NP (D the) (N owl)) (VP (V saw) (NP (N mice))))\n".repeat(5) + "(S (NP (N cats)) (V hid))";
        let reader = Reader::open(&Input::memory("trees", trees), &ReadOptions::default()).unwrap();
        let sentences: Vec<Sentence> = reader.map(Result::unwrap).collect();
        let model = Lexicalized::train(&sentences, &PcfgOptions::default(), None).unwrap();
        let (rules, symbols) = (&model.pcfg.rules, &model.pcfg.symbols);
        let (tags, labels) = (symbols.tags as u16, symbols.labels.len() as u16);
        let words = (rules.phrasal().len()..rules.all.len())
            .map(|rule| Word { tag: rules.all[rule].shape.parent, rule: rule as u32 });
        let choices_like = |event| -> Vec<Event> {
            match event {
                Event::HeadChild(phrase) => (tags..labels)
                    .chain([NO_LABEL])
                    .map(|head_child| Event::HeadChild(Growing { head_child, ..phrase }))
                    .collect(),
                Event::Modifier(phrase, _) => {
                    (0..labels).chain([NO_LABEL]).map(|label| Event::Modifier(phrase, label)).collect()
                }
                Event::Tag(phrase, label, word) => {
                    (0..tags).map(|tag| Event::Tag(phrase, label, Word { tag, ..word })).collect()
                }
                Event::Word(phrase, label, own) => words
                    .clone()
                    .filter(|word| word.tag == own.tag)
                    .map(|word| Event::Word(phrase, label, word))
                    .collect(),
            }
        };
        for (tokens, tree) in sentences.iter().map(|sentence| model.pcfg.read(sentence).unwrap().unwrap()) {
            let check = &mut |event| {
                let mass: f32 = choices_like(event).iter().map(|choice| model.probability(choice)).sum();
                assert!((mass - 1.0).abs() < 1e-5, "{event:?} has {mass}");
            };
            generate(&model.pcfg, &tree, &tokens, check).unwrap();
        }
    }
}
