//! Bracket scoring, with the figures of evalb.

use std::ops::Range;

use crate::headed::unmarked;
use crate::key::letters;
use crate::metrics::percent;
use crate::tree::unescape;
use crate::{BracketParameters, Matches, Tree};

/// Whether a sentence was scored.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum BracketStatus {
    /// It was.
    #[default]
    Valid,
    /// The trees have different words, as this says.
    Error(String),
    /// There was no parse.
    Skipped,
}

/// The counts of one sentence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct SentenceScore {
    pub status: BracketStatus,
    /// The length that the cut-off goes by.
    pub length: usize,
    pub brackets: Matches,
    /// Predicted brackets that cross a gold one.
    pub crossing: usize,
    /// Gold words that are not left out.
    pub words: usize,
    pub correct_tags: usize,
}

/// The counts of many sentences. Those with an error and those skipped count in nothing else.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct BracketTotals {
    pub sentences: usize,
    pub errors: usize,
    pub skipped: usize,
    pub brackets: Matches,
    pub crossing: usize,
    pub words: usize,
    pub correct_tags: usize,
    complete: usize,
    pub(super) uncrossed: usize,
    barely_crossed: usize,
}

impl BracketTotals {
    fn add(&mut self, score: &SentenceScore) {
        self.sentences += 1;
        match score.status {
            BracketStatus::Error(_) => self.errors += 1,
            BracketStatus::Skipped => self.skipped += 1,
            BracketStatus::Valid => {
                let Matches { gold, predicted, correct } = score.brackets;
                self.brackets = [self.brackets, score.brackets].into_iter().sum();
                self.crossing += score.crossing;
                self.words += score.words;
                self.correct_tags += score.correct_tags;
                self.complete += usize::from(gold == correct && predicted == correct);
                self.uncrossed += usize::from(score.crossing == 0);
                self.barely_crossed += usize::from(score.crossing <= 2);
            }
        }
    }

    /// How many sentences were scored.
    pub fn valid(&self) -> usize {
        self.sentences - self.errors - self.skipped
    }

    /// The percentage of them with exactly the gold brackets.
    pub fn complete_match(&self) -> f64 {
        percent(self.complete, self.valid())
    }

    /// Crossing brackets for each of them.
    pub fn average_crossing(&self) -> f64 {
        self.crossing as f64 / self.valid().max(1) as f64
    }

    /// The percentage with no crossing bracket.
    pub fn no_crossing(&self) -> f64 {
        percent(self.uncrossed, self.valid())
    }

    /// The percentage with at most two.
    pub fn two_or_less_crossing(&self) -> f64 {
        percent(self.barely_crossed, self.valid())
    }

    /// The percentage of words with the right tag.
    pub fn tagging_accuracy(&self) -> f64 {
        percent(self.correct_tags, self.words)
    }
}

/// Predicted trees against gold ones, gathered sentence by sentence. It is displayed as evalb's report.
#[derive(Clone, Debug, Default)]
pub struct BracketScorer {
    parameters: BracketParameters,
    sentences: Vec<SentenceScore>,
}

struct Word<'a> {
    text: &'a str,
    tag: &'a str,
    is_kept: bool,
}

/// The words of some trees, and their brackets as ranges of words.
#[derive(Default)]
struct Flat<'a> {
    words: Vec<Word<'a>>,
    brackets: Vec<(Range<usize>, &'a str)>,
}

/// For the gold and the predicted words, where each starts and the last ends, on a scale that both share.
type Boundaries = [Vec<usize>; 2];

fn has(labels: &[String], label: &str) -> bool {
    labels.iter().any(|listed| listed == label)
}

fn are_equal(one: &str, other: &str, pairs: &[[String; 2]]) -> bool {
    one == other || pairs.iter().any(|pair| *pair == [one, other] || *pair == [other, one])
}

fn running_totals(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut totals = vec![0];
    lengths.for_each(|length| totals.push(totals[totals.len() - 1] + length));
    totals
}

impl<'a> Flat<'a> {
    fn new(trees: &'a [Tree], parameters: &BracketParameters) -> Self {
        let mut flat = Self::default();
        trees.iter().for_each(|tree| flat.add(tree, parameters));
        flat
    }

    fn add(&mut self, tree: &'a Tree, parameters: &BracketParameters) {
        if tree.is_leaf() || tree.is_tag() {
            let tag = if tree.is_leaf() { "" } else { unmarked(&tree.label).unwrap_or(&tree.label) };
            let is_kept = tree.is_leaf() || !has(&parameters.deleted, tag);
            return self.words.push(Word { text: &tree.children.first().unwrap_or(tree).label, tag, is_kept });
        }
        let start = self.words.len();
        tree.children.iter().for_each(|child| self.add(child, parameters));
        let label = tree.label.split(['-', '=']).next().unwrap_or_default();
        if !parameters.deleted.iter().any(|deleted| are_equal(label, deleted, &parameters.equal_labels)) {
            self.brackets.push((start..self.words.len(), label));
        }
    }

    fn kept(&self) -> impl Iterator<Item = &Word<'a>> {
        self.words.iter().filter(|word| word.is_kept)
    }

    /// The brackets that hold something, in order.
    fn placed_brackets(&self, boundaries: &[usize]) -> Vec<([usize; 2], &'a str)> {
        let placed =
            self.brackets.iter().map(|(words, label)| ([boundaries[words.start], boundaries[words.end]], *label));
        let mut placed: Vec<_> = placed.filter(|([start, end], _)| start < end).collect();
        placed.sort_by_key(|(span, _)| *span);
        placed
    }

    /// The tags of the words that are kept, in order.
    fn placed_tags(&self, boundaries: &[usize]) -> Vec<([usize; 2], &'a str)> {
        let placed = self.words.iter().zip(boundaries.windows(2)).map(|(word, ends)| ([ends[0], ends[1]], word.tag));
        placed.filter(|([start, end], _)| start < end).collect()
    }
}

impl BracketScorer {
    /// A scorer without sentences.
    pub fn new(parameters: BracketParameters) -> Self {
        Self { parameters, sentences: Vec::new() }
    }

    /// Its parameters.
    pub fn parameters(&self) -> &BracketParameters {
        &self.parameters
    }

    /// Adds a sentence.
    pub fn add(&mut self, gold: &Tree, predicted: &Tree) -> &SentenceScore {
        self.add_forests(std::slice::from_ref(gold), std::slice::from_ref(predicted))
    }

    /// Adds a sentence whose parse may be in several pieces, or missing.
    pub fn add_forests(&mut self, gold: &[Tree], predicted: &[Tree]) -> &SentenceScore {
        let cleaned = |trees: &[Tree]| trees.iter().filter_map(Tree::cleaned).collect::<Vec<_>>();
        let score = match self.parameters.aligns_text {
            true => self.score(&cleaned(gold), &cleaned(predicted)),
            false => self.score(gold, predicted),
        };
        self.sentences.push_mut(score)
    }

    /// Each sentence so far.
    pub fn sentences(&self) -> &[SentenceScore] {
        &self.sentences
    }

    /// The totals of all sentences.
    pub fn all(&self) -> BracketTotals {
        self.totals(usize::MAX)
    }

    /// The totals of the sentences up to the cut-off length.
    pub fn short(&self) -> BracketTotals {
        self.totals(self.parameters.cutoff)
    }

    fn totals(&self, longest: usize) -> BracketTotals {
        let mut totals = BracketTotals::default();
        self.sentences.iter().filter(|score| score.length <= longest).for_each(|score| totals.add(score));
        totals
    }

    fn score(&self, gold: &[Tree], predicted: &[Tree]) -> SentenceScore {
        let parameters = &self.parameters;
        let (mut gold, mut predicted) = (Flat::new(gold, parameters), Flat::new(predicted, parameters));
        let length = gold.words.iter().filter(|word| !has(&parameters.deleted_for_length, word.tag)).count();
        let unscored = SentenceScore { length, words: gold.kept().count(), ..SentenceScore::default() };
        let aligned = match parameters.aligns_text {
            true if !predicted.words.is_empty() && !gold.words.is_empty() => align_letters(&gold, &predicted),
            false if predicted.kept().next().is_some() => self.align_words(&mut gold, &mut predicted),
            _ => return SentenceScore { status: BracketStatus::Skipped, ..unscored },
        };
        let [gold_at, predicted_at] = match aligned {
            Ok(boundaries) => boundaries,
            Err(cause) => return SentenceScore { status: BracketStatus::Error(cause), ..unscored },
        };
        let same_label = |one: &str, other: &str| are_equal(one, other, &parameters.equal_labels);
        let (gold_tags, predicted_tags) = (gold.placed_tags(&gold_at), predicted.placed_tags(&predicted_at));
        let (gold, predicted) = (gold.placed_brackets(&gold_at), predicted.placed_brackets(&predicted_at));
        let correct = count_matches(&gold, &predicted, |one, other| !parameters.is_labelled || same_label(one, other));
        let crosses = |[start, end]: [usize; 2], [from, to]: [usize; 2]| start < from && from < end && end < to;
        let is_crossing = |span| gold.iter().any(|&(other, _)| crosses(span, other) || crosses(other, span));
        SentenceScore {
            brackets: Matches { gold: gold.len(), predicted: predicted.len(), correct },
            crossing: predicted.iter().filter(|(span, _)| is_crossing(*span)).count(),
            words: gold_tags.len(),
            correct_tags: count_matches(&gold_tags, &predicted_tags, same_label),
            ..unscored
        }
    }

    /// Each side leaves words out by its own tags, and the rest must be the same.
    fn align_words(&self, gold: &mut Flat, predicted: &mut Flat) -> Result<Boundaries, String> {
        if gold.kept().count() != predicted.kept().count() {
            self.restore_quotes(&mut gold.words, &mut predicted.words);
        }
        let counts = (gold.kept().count(), predicted.kept().count());
        if counts.0 != counts.1 {
            return Err(format!("the gold tree has {} words that count, and the parse {}", counts.0, counts.1));
        }
        let differ = |(one, other): &(&Word, &Word)| !are_equal(one.text, other.text, &self.parameters.equal_words);
        match gold.kept().zip(predicted.kept()).find(differ) {
            Some((one, other)) => Err(other_word(one.text, other.text)),
            None => Ok([&gold.words, &predicted.words]
                .map(|words| running_totals(words.iter().map(|word| word.is_kept.into())))),
        }
    }

    /// A `'` that one side takes for a possessive and the other for a quotation mark is kept on both.
    fn restore_quotes(&self, gold: &mut [Word], predicted: &mut [Word]) {
        let is_quote = |word: &Word| matches!(word.text, "'" | "\"" | "/") && has(&self.parameters.quotes, word.tag);
        let (mut in_gold, mut in_predicted) = (0, 0);
        while let (Some(one), Some(other)) = (gold.get_mut(in_gold), predicted.get_mut(in_predicted)) {
            if one.is_kept != other.is_kept && is_quote(one) && is_quote(other) {
                (one.is_kept, other.is_kept) = (true, true);
            }
            let are_kept = one.is_kept && other.is_kept;
            in_gold += usize::from(are_kept || !one.is_kept);
            in_predicted += usize::from(are_kept || !other.is_kept);
        }
    }
}

fn other_word(gold: &str, predicted: &str) -> String {
    format!("the gold tree has `{gold}` where the parse has `{predicted}`")
}

/// The scale is the bytes of the gold words that are kept.
fn align_letters(gold: &Flat, predicted: &Flat) -> Result<Boundaries, String> {
    let spelled =
        |word: &Word| Some(letters(&unescape(word.text))).filter(|text| !text.is_empty()).unwrap_or("_".into());
    let texts = [&gold.words, &predicted.words].map(|words| words.iter().map(spelled).collect::<Vec<_>>());
    if texts[0].concat() != texts[1].concat() {
        let same = texts[0].iter().zip(&texts[1]).take_while(|(one, other)| one == other).count();
        return Err(match (gold.words.get(same), predicted.words.get(same)) {
            (Some(one), Some(other)) => other_word(one.text, other.text),
            _ => format!("the gold tree has {} words, and the parse {}", texts[0].len(), texts[1].len()),
        });
    }
    let bytes = gold.words.iter().zip(&texts[0]).flat_map(|(word, text)| text.bytes().map(|_| word.is_kept.into()));
    let kept_before = running_totals(bytes);
    Ok(texts.map(|text| running_totals(text.iter().map(String::len)).into_iter().map(|at| kept_before[at]).collect()))
}

/// How many gold items have a predicted one of their own, with the same span. `predicted` is sorted by span.
fn count_matches(
    gold: &[([usize; 2], &str)],
    predicted: &[([usize; 2], &str)],
    fit: impl Fn(&str, &str) -> bool,
) -> usize {
    let mut is_used = vec![false; predicted.len()];
    for (span, label) in gold {
        let first = predicted.partition_point(|(other, _)| other < span);
        let mut same_span = (first..predicted.len()).take_while(|&index| predicted[index].0 == *span);
        if let Some(index) = same_span.find(|&index| !is_used[index] && fit(label, predicted[index].1)) {
            is_used[index] = true;
        }
    }
    is_used.into_iter().filter(|&is_used| is_used).count()
}
