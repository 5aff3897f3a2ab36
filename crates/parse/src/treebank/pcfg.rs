//! A probabilistic context-free grammar from a treebank.
//!
//! The chart finds the likely edges with the plain symbols. Grammars whose symbols are split into states then weigh
//! them. The first of those gives every probability, and all vote on which parts of a tree are surest.

use std::cell::RefCell;

use foldhash::HashSet;
use rayon::prelude::*;
use sentval_corpus::{Problem, Sentence};
use sentval_store::{Store, Writer};
use sentval_tag::{Decoding, WordClasses};
use serde::{Deserialize, Serialize};

use super::chart::{Cells, Chart, Index};
use super::forest::{Forest, Node};
use super::headed::{Example, FALLBACK, Headed, Notation};
use super::lexicon::{Lexicon, Token};
use super::rules::Rules;
use super::states::{Splitting, States};
use super::symbols::Symbols;
use super::{Error, HeadRules, Parse, Parses, Search, Stemming};

const SECTION: &str = "parse.pcfg";
/// A longer sentence is parsed in pieces.
pub const MAX_WORDS: usize = 200;
/// A large grammar takes fewer words, so that a thread's chart stays within this.
const MAX_CHART_BYTES: usize = 256 << 20;
/// A tag is pruned at so many times the beam.
const TAG_BEAM: f32 = 3.0;
/// The other grammars vote only on the edges that the first gives so many times the beam.
const VOTE_BEAM: f32 = 3.0;

thread_local! {
    static CELLS: RefCell<Cells> = RefCell::default();
}

/// The settings of a PCFG.
#[derive(Clone, Debug)]
pub struct PcfgOptions {
    /// How many of its ancestors each phrase is annotated with.
    pub parents: usize,
    /// How many of its latest children a phrase remembers while it is built.
    pub siblings: usize,
    /// How many grammars with learned states there are. With none, the symbols are not split.
    pub grammars: usize,
    /// What the words are stemmed by, if they are.
    pub stemming: Option<Stemming>,
    /// What finds the heads of phrases whose trees do not mark them.
    pub heads: HeadRules,
}

impl Default for PcfgOptions {
    fn default() -> Self {
        Self { parents: 0, siblings: 0, grammars: 4, stemming: None, heads: HeadRules::default() }
    }
}

#[derive(Serialize, Deserialize)]
struct Description {
    notation: Notation,
    symbols: Symbols,
    grammars: usize,
}

/// A probabilistic context-free grammar with its parser.
pub struct Pcfg {
    pub(super) notation: Notation,
    pub(super) symbols: Symbols,
    pub(super) rules: Rules,
    pub(super) grammars: Vec<States>,
    lexicon: Lexicon,
    index: Index,
}

/// The forest of a sentence, or of a part of one that is too long or has no parse.
pub(super) struct Piece {
    pub forest: Forest,
    /// How many words come before those that its nodes count.
    pub offset: usize,
    pub is_whole: bool,
    /// Of the symbol at its top.
    pub log10_prior: f64,
}

/// A forest as one grammar sees it.
pub(super) struct Weighed {
    pub posteriors: Vec<f32>,
    pub log10: f64,
}

/// A model's best derivations of a piece, with their log10 probabilities, and that of its words.
pub(super) struct Choice {
    pub derivations: Vec<(Forest, f64)>,
    pub log10: f64,
}

impl Weighed {
    /// For each edge, minus the logarithm of its posterior; for a whole path, given its node.
    pub fn costs(&self, forest: &Forest, decoding: Decoding) -> Vec<f32> {
        let mut costs = Vec::with_capacity(forest.edges.len());
        for node in forest.upwards() {
            let own = self.posteriors[forest.edges_of(node)].iter().map(|posterior| posterior.max(1e-30));
            let whole = if decoding == Decoding::Path { own.clone().sum() } else { 1.0 };
            costs.extend(own.map(|posterior| (whole / posterior).ln().max(0.0)));
        }
        costs
    }

    /// The entropy of the choices of edges, in bits.
    fn entropy(&self, forest: &Forest) -> f64 {
        let nats: f32 = self
            .posteriors
            .iter()
            .zip(self.costs(forest, Decoding::Path))
            .map(|(posterior, cost)| posterior * cost)
            .sum();
        f64::from(nats) / std::f64::consts::LN_2
    }
}

/// The marked tree over some pieces.
pub(super) fn joined(pieces: Vec<Headed>) -> Headed {
    let unwrapped = |piece: Headed| if piece.label.is_empty() { piece.children } else { vec![piece] };
    let children: Vec<Headed> = pieces.into_iter().flat_map(unwrapped).collect();
    let head = (0..children.len()).rev().max_by_key(|&child| children[child].tags().len());
    let marked = head.map(|head| Headed { label: FALLBACK.into(), head, children });
    Headed { label: String::new(), head: 0, children: marked.into_iter().collect() }
}

impl Pcfg {
    pub(super) fn train(
        sentences: &[Sentence],
        options: &PcfgOptions,
        classes: Option<&WordClasses>,
    ) -> Result<Self, Error> {
        let fault = |index| move |problem| Error::Sentence { index, problem };
        let first = sentences.iter().position(|sentence| !sentence.is_empty()).ok_or(Error::NoTrees)?;
        let notation = Notation::of(&sentences[first], options.heads.clone()).map_err(fault(first))?;
        let read = sentences
            .iter()
            .enumerate()
            .filter_map(|(index, sentence)| notation.read(sentence).map_err(fault(index)).transpose());
        let examples: Vec<Example> = read.collect::<Result<_, _>>()?;
        let symbols = Symbols::new(
            &Vec::from_iter(examples.iter().map(|example| &example.tree)),
            options.parents,
            options.siblings,
        )?;

        let tags_of =
            |example: &Example| example.tree.tags().iter().filter_map(|tag| symbols.tag_number(tag)).collect();
        let tagged = Vec::from_iter(examples.iter().map(|example| (example.words, tags_of(example))));
        let (lexicon, groups) = Lexicon::train(&tagged, symbols.tags, options.stemming, classes)?;
        let tokens: Vec<Vec<Token>> =
            tagged.par_iter().map(|(words, tags)| lexicon.tagged_tokens(words, tags)).collect();
        let steps = Vec::from_iter(
            examples.iter().map(|example| symbols.steps(&example.tree).expect("its labels were counted")),
        );
        let rules = Rules::new(&steps, &symbols, &groups);
        let derive = |(steps, tokens): (Vec<_>, &Vec<_>)| {
            rules.derivation(&steps, tokens, &symbols).expect("its rules were counted")
        };
        let derivations: Vec<Forest> = steps.into_iter().zip(&tokens).map(derive).collect();

        let splittings = if options.grammars == 0 {
            vec![Splitting::None]
        } else {
            (0..options.grammars).map(Splitting::Learned).collect()
        };
        let grammars =
            splittings.into_par_iter().map(|splitting| States::train(&derivations, &rules, splitting)).collect();
        Ok(Self { index: Index::new(&rules, &symbols), notation, symbols, rules, grammars, lexicon })
    }

    /// A longer sentence is parsed in pieces: [`MAX_WORDS`], or fewer if the grammar is very large.
    fn max_words(&self) -> usize {
        (2 * MAX_CHART_BYTES / self.index.cell_bytes()).isqrt().clamp(2, MAX_WORDS)
    }

    pub(super) fn tokens(&self, words: &[&str], beam: f32) -> Vec<Token> {
        self.lexicon.tokens(words, (TAG_BEAM * beam).min(1.0))
    }

    /// Visits the forest of the whole sentence if it has one, and else those of pieces that cover it from left to right.
    pub(super) fn for_each_piece(&self, tokens: &[Token], beam: f32, mut visit: impl FnMut(Piece)) {
        let length = tokens.len().div_ceil(tokens.len().div_ceil(self.max_words()).max(1)).max(1);
        for (number, part) in tokens.chunks(length).enumerate() {
            let forests = CELLS.with_borrow_mut(|cells| {
                self.forests(&mut Chart::fill(&self.index, &self.rules, part, cells), part, beam)
            });
            for forest in forests {
                let top = forest.nodes[forest.root()].symbol;
                let is_whole = top == self.symbols.root() && part.len() == tokens.len();
                let log10_prior = if is_whole { 0.0 } else { f64::from(self.rules.shares[usize::from(top)]).log10() };
                visit(Piece { forest, offset: number * length, is_whole, log10_prior });
            }
        }
    }

    fn forests(&self, chart: &mut Chart, tokens: &[Token], beam: f32) -> Vec<Forest> {
        if let Some(forest) = chart.root().and_then(|root| chart.forest(root, beam)) {
            return vec![forest];
        }
        let (mut forests, mut start) = (Vec::new(), 0);
        while let Some(token) = tokens.get(start) {
            let forest = chart.forest(chart.longest_phrase(start, &self.symbols), beam).unwrap_or_else(|| {
                let (mut word, reading) = (Forest::new(), &token.readings[0]);
                word.add(
                    Node { symbol: reading.tag, start: start as u32, end: start as u32 + 1 },
                    [self.rules.edge_of(reading)],
                );
                word
            });
            start = forest.nodes[forest.root()].end as usize;
            forests.push(forest);
        }
        forests
    }

    pub(super) fn weigh(&self, forest: &Forest) -> Weighed {
        weigh(&self.grammars[0], forest)
    }

    /// The edges that the first grammar finds likely.
    pub(super) fn likely(&self, forest: &Forest, first: &Weighed, search: &Search) -> Forest {
        let mut beams = [VOTE_BEAM * search.beam, search.beam / 100.0].into_iter();
        beams.find_map(|beam| forest.retained(|edge| first.posteriors[edge] >= beam)).unwrap_or_else(|| forest.clone())
    }

    /// For each edge, the mean over the grammars of minus the logarithm of its posterior.
    pub(super) fn votes(&self, forest: &Forest) -> Vec<f32> {
        let mut costs = vec![0.0; forest.edges.len()];
        for grammar in &self.grammars {
            let own = weigh(grammar, forest).costs(forest, Decoding::Marginals);
            costs.iter_mut().zip(own).for_each(|(cost, own)| *cost += own / self.grammars.len() as f32);
        }
        costs
    }

    fn log10_of_derivation(&self, derivation: &Forest) -> f64 {
        self.grammars[0].log10(derivation, &self.grammars[0].inside(derivation), derivation.root())
    }

    fn choose(&self, forest: &Forest, weighed: &Weighed, search: &Search) -> Choice {
        let derivations = if search.count == 1 && search.decoding == Decoding::Marginals {
            let likely = self.likely(forest, weighed, search);
            vec![likely.derivation(&likely.cheapest(&self.votes(&likely)))]
        } else {
            let ranked = forest.ranked(&weighed.costs(forest, Decoding::Path), spare(search.count));
            ranked.iter().map(|edges| forest.derivation(edges)).collect()
        };
        let with_log10 = |derivation| {
            let log10 = self.log10_of_derivation(&derivation);
            (derivation, log10)
        };
        let mut derivations = Vec::from_iter(derivations.into_iter().map(with_log10));
        derivations.sort_by(|one, other| other.1.total_cmp(&one.1));
        Choice { derivations, log10: weighed.log10 }
    }

    pub(super) fn parse(&self, words: &[&str], search: &Search) -> Parses {
        self.parse_by(words, search, |forest, weighed, search| self.choose(forest, weighed, search))
    }

    /// Parses, and lets a model choose among the derivations of each piece.
    pub(super) fn parse_by(
        &self,
        words: &[&str],
        search: &Search,
        choose: impl Fn(&Forest, &Weighed, &Search) -> Choice,
    ) -> Parses {
        let (mut parses, mut trees, mut log10) = (Parses::default(), Vec::new(), 0.0);
        self.for_each_piece(&self.tokens(words, search.beam), search.beam, |piece| {
            let (weighed, count) = (self.weigh(&piece.forest), if piece.is_whole { search.count.max(1) } else { 1 });
            let choice = choose(&piece.forest, &weighed, &Search { count, ..*search });
            let tree = |(derivation, log10): &(Forest, f64)| (self.symbols.tree(derivation), log10 + piece.log10_prior);
            // Derivations that differ only in their heads are one tree, unless trees show their heads.
            let mut seen = HashSet::default();
            let is_new =
                |(tree, _): &(Headed, f64)| count == 1 || seen.insert(self.notation.write(tree, words).to_string());
            trees.extend(choice.derivations.iter().map(tree).filter(is_new).take(count));
            log10 += choice.log10 + piece.log10_prior;
            parses.uncertainty += weighed.entropy(&piece.forest) / words.len() as f64;
            parses.is_fallback |= !piece.is_whole;
        });
        if parses.is_fallback {
            let (pieces, log10s): (Vec<_>, Vec<f64>) = trees.into_iter().unzip();
            trees = vec![(joined(pieces), log10s.iter().sum())];
        }
        let best =
            trees.iter().map(|(tree, log10)| Parse { sentence: self.notation.sentence(tree, words), log10: *log10 });
        Parses { best: best.collect(), log10: Some(log10), ..parses }
    }

    /// A sentence's tokens with every tag, and its tree; `None` if it has no words.
    pub(super) fn read(&self, sentence: &Sentence) -> Result<Option<(Vec<Token>, Headed)>, Problem> {
        Ok(self.notation.read(sentence)?.map(|Example { words, tree }| (self.lexicon.tokens(words, 0.0), tree)))
    }

    /// The log10 probability of a sentence's tree with its words; minus infinity if the grammar lacks one of its rules.
    pub fn log10_of(&self, sentence: &Sentence) -> Result<f64, Problem> {
        let derive = |(tokens, tree): (Vec<Token>, Headed)| {
            self.rules.derivation(&self.symbols.steps(&tree)?, &tokens, &self.symbols)
        };
        Ok(self
            .read(sentence)?
            .and_then(derive)
            .map_or(f64::NEG_INFINITY, |derivation| self.log10_of_derivation(&derivation)))
    }

    pub(super) fn save(&self, writer: &mut Writer) -> Result<(), Error> {
        let (notation, symbols) = (self.notation.clone(), self.symbols.clone());
        writer.add_json(SECTION, &Description { notation, symbols, grammars: self.grammars.len() })?;
        self.rules.save(writer)?;
        self.lexicon.save(writer)?;
        (0..).zip(&self.grammars).try_for_each(|(number, grammar)| grammar.save(writer, &states_section(number)))
    }

    pub(super) fn load(store: &Store, classes: Option<&WordClasses>) -> Result<Self, Error> {
        let Description { notation, symbols, grammars } = store.json(SECTION)?;
        if grammars == 0 || !symbols.is_sound() {
            return Err(store.corrupt(SECTION, "has damaged symbols").into());
        }
        let rules = Rules::load(store, &symbols)?;
        let lexicon = Lexicon::load(store, symbols.tags, rules.groups(), classes)?;
        let grammars = (0..grammars)
            .map(|number| States::load(store, &states_section(number), &rules))
            .collect::<Result<_, _>>()?;
        Ok(Self { index: Index::new(&rules, &symbols), notation, symbols, rules, grammars, lexicon })
    }
}

/// How many derivations to find for `count` trees: some may be the same tree, and exact probabilities may reorder them.
pub(super) fn spare(count: usize) -> usize {
    2 * count + 16
}

fn states_section(number: usize) -> String {
    format!("parse.states.{number}")
}

fn weigh(grammar: &States, forest: &Forest) -> Weighed {
    let inside = grammar.inside(forest);
    Weighed { posteriors: grammar.posteriors(forest, &inside), log10: grammar.log10(forest, &inside, forest.root()) }
}
