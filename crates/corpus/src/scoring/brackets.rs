//! Bracket scoring, with the figures of evalb.

use super::flat::{Flat, Omissions, Word, has};
use crate::key::letters;
use crate::metrics::percent;
use crate::tree::unescape;
use crate::{BracketParameters, Matches, Problem, Tree};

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

/// Why a text holds no tree, and which of the two it is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Malformed {
    Gold(Problem),
    Predicted(Problem),
}

/// Predicted trees against gold ones, gathered sentence by sentence. It is displayed as evalb's report.
#[derive(Clone, Debug)]
pub struct BracketScorer {
    parameters: BracketParameters,
    omissions: Omissions,
    sentences: Vec<SentenceScore>,
}

impl Default for BracketScorer {
    fn default() -> Self {
        Self::new(BracketParameters::default())
    }
}

/// For the gold and the predicted words, where each starts and the last ends, on a scale that both share.
type Boundaries = [Vec<usize>; 2];

/// A label, and where on that scale it starts and ends.
type Placed<'a> = ([usize; 2], &'a str);

fn are_equal(one: &str, other: &str, pairs: &[[String; 2]]) -> bool {
    one == other || pairs.iter().any(|pair| *pair == [one, other] || *pair == [other, one])
}

fn running_totals(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    let (mut totals, mut total) = (Vec::with_capacity(lengths.size_hint().0 + 1), 0);
    totals.push(0);
    totals.extend(lengths.map(|length| {
        total += length;
        total
    }));
    totals
}

/// The scale of the words that are kept.
fn kept_before(flat: &Flat) -> Vec<usize> {
    running_totals(flat.words.iter().map(|word| word.is_kept.into()))
}

/// The brackets that hold something, by their ends and then from the inside out.
fn placed_brackets<'a>(flat: &Flat<'a>, boundaries: &[usize]) -> Vec<Placed<'a>> {
    let place =
        |(words, label): &(std::ops::Range<usize>, _)| ([boundaries[words.start], boundaries[words.end]], *label);
    let mut placed: Vec<Placed> = flat.brackets.iter().map(place).collect();
    placed.retain(|([start, end], _)| start < end);
    placed
}

/// The tags of the words that are kept, in order.
fn placed_tags<'a>(flat: &Flat<'a>, boundaries: &[usize]) -> Vec<Placed<'a>> {
    let place = |(word, ends): (&Word<'a>, &[usize])| ([ends[0], ends[1]], word.tag);
    let mut placed: Vec<Placed> = flat.words.iter().zip(boundaries.windows(2)).map(place).collect();
    placed.retain(|([start, end], _)| start < end);
    placed
}

impl BracketScorer {
    /// A scorer without sentences.
    pub fn new(parameters: BracketParameters) -> Self {
        let (tags, equals) = (parameters.deleted.clone(), &parameters.equal_labels);
        let is_deleted = |label: &&String| tags.iter().any(|deleted| are_equal(label, deleted, equals));
        let phrases = tags.iter().chain(equals.iter().flatten().filter(is_deleted)).cloned().collect();
        let omissions = Omissions { cleans: parameters.aligns_text, tags, phrases };
        Self { parameters, omissions, sentences: Vec::new() }
    }

    /// Its parameters.
    pub fn parameters(&self) -> &BracketParameters {
        &self.parameters
    }

    /// Adds a sentence.
    pub fn add(&mut self, gold: &Tree, predicted: &Tree) -> &SentenceScore {
        let score = self.score(Flat::of_tree(gold, &self.omissions), Flat::of_tree(predicted, &self.omissions));
        self.sentences.push_mut(score)
    }

    /// Scores a sentence that is written in brackets, without building its trees. Its parse may be in several
    /// pieces, or missing.
    pub fn score_written(&self, gold: &str, predicted: &str) -> Result<SentenceScore, Malformed> {
        let gold = Flat::of_text(gold, &self.omissions).map_err(Malformed::Gold)?;
        Ok(self.score(gold, Flat::of_text(predicted, &self.omissions).map_err(Malformed::Predicted)?))
    }

    /// Adds a sentence that has been [scored](Self::score_written).
    pub fn add_score(&mut self, score: SentenceScore) {
        self.sentences.push(score);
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

    fn score(&self, mut gold: Flat, mut predicted: Flat) -> SentenceScore {
        let parameters = &self.parameters;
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
        let (gold_tags, predicted_tags) = (placed_tags(&gold, &gold_at), placed_tags(&predicted, &predicted_at));
        let (gold, predicted) = (placed_brackets(&gold, &gold_at), placed_brackets(&predicted, &predicted_at));
        let correct = count_matches(&gold, &predicted, |one, other| !parameters.is_labelled || same_label(one, other));
        SentenceScore {
            brackets: Matches { gold: gold.len(), predicted: predicted.len(), correct },
            crossing: count_crossing(&gold, &predicted, gold_at[gold_at.len() - 1]),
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
            None => Ok([kept_before(gold), kept_before(predicted)]),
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

/// The scale is the gold words that are kept, or their bytes if the parse has other words.
fn align_letters(gold: &Flat, predicted: &Flat) -> Result<Boundaries, String> {
    if gold.words.iter().map(|word| word.text).eq(predicted.words.iter().map(|word| word.text)) {
        return Ok([kept_before(gold), kept_before(gold)]);
    }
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

/// How many gold items have a predicted one of their own, with the same span. Both are in the order of [`placed_brackets`].
fn count_matches(gold: &[Placed], predicted: &[Placed], fit: impl Fn(&str, &str) -> bool) -> usize {
    let order = |[start, end]: [usize; 2]| (end, std::cmp::Reverse(start));
    let (mut is_used, mut first) = (vec![false; predicted.len()], 0);
    for &(span, label) in gold {
        first += predicted[first..].iter().take_while(|(other, _)| order(*other) < order(span)).count();
        let mut same_span = (first..predicted.len()).take_while(|&index| predicted[index].0 == span);
        if let Some(index) = same_span.find(|&index| !is_used[index] && fit(label, predicted[index].1)) {
            is_used[index] = true;
        }
    }
    is_used.into_iter().filter(|&is_used| is_used).count()
}

/// A bracket crosses a gold one if it leaves the innermost gold bracket that holds one of its ends.
fn count_crossing(gold: &[Placed], predicted: &[Placed], length: usize) -> usize {
    let mut innermost = vec![[0, length]; length + 1];
    gold.iter().rev().for_each(|&([start, end], _)| innermost[start + 1..end].fill([start, end]));
    predicted.iter().filter(|&&([start, end], _)| innermost[start][1] < end || innermost[end][0] > start).count()
}
