//! The figures of the scorer of the CoNLL 2018 shared task, which aligns two tokenisations of one text.

use std::ops::Range;

use crate::key::letters;
use crate::{BLANK, Matches, Problem, Sentence, column};

const CONTENT_RELATIONS: &str = "nsubj obj iobj csubj ccomp xcomp obl vocative expl dislocated advcl advmod discourse \
    nmod appos nummod acl amod conj fixed flat compound list parataxis orphan goeswith reparandum root dep";
const FUNCTIONAL_RELATIONS: [&str; 7] = ["aux", "cop", "mark", "det", "clf", "case", "cc"];
const UNIVERSAL_FEATURES: &str = "PronType NumType Poss Reflex Foreign Abbr Gender Animacy Number Case Definite Degree \
    VerbForm Mood Tense Aspect Voice Evident Polarity Person Polite";
/// The words of overlapping multiword tokens are aligned by a table, unless it would have more cells than this.
const MAX_TABLE: usize = 1 << 22;

/// Predicted dependency trees against gold ones. The usual figure is each one's [`f1`](Matches::f1).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct AttachmentScores {
    pub tokens: Matches,
    pub sentences: Matches,
    pub words: Matches,
    pub upos: Matches,
    pub xpos: Matches,
    pub features: Matches,
    pub all_tags: Matches,
    pub lemmas: Matches,
    /// Words with the right head.
    pub uas: Matches,
    /// Words with the right head and relation, without its subtype.
    pub las: Matches,
    /// The same for content words.
    pub clas: Matches,
    /// Content words whose tags and function words are right too.
    pub mlas: Matches,
    /// Content words whose lemma is right too.
    pub blex: Matches,
}

#[derive(Clone, Copy, PartialEq)]
enum Head {
    Missing,
    Root,
    Word(usize),
}

struct Word<'a> {
    /// Its token's bytes in the text.
    span: Range<usize>,
    is_in_multiword: bool,
    form: &'a str,
    lemma: &'a str,
    upos: &'a str,
    xpos: &'a str,
    features: Vec<&'a str>,
    head: Head,
    relation: &'a str,
    function_words: Vec<usize>,
}

#[derive(Default)]
struct Treebank<'a> {
    text: String,
    tokens: Vec<Range<usize>>,
    sentences: Vec<Range<usize>>,
    words: Vec<Word<'a>>,
}

fn is_listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

/// The words, from 0, and the form of each multiword token.
fn multiword_tokens(sentence: &Sentence) -> impl Iterator<Item = (Range<usize>, &str)> {
    sentence.extra_rows.iter().filter_map(|row| {
        let mut cells = row.text.split('\t');
        let last: usize = cells.next()?.split_once('-')?.1.parse().ok()?;
        Some((row.position..last, cells.next()?)).filter(|(words, _)| !words.is_empty())
    })
}

impl<'a> Treebank<'a> {
    fn new(sentences: &'a [Sentence], spelled: fn(&str) -> String) -> Self {
        let mut treebank = Self::default();
        sentences.iter().for_each(|sentence| treebank.add(sentence, spelled));
        treebank
    }

    fn add(&mut self, sentence: &'a Sentence, spelled: fn(&str) -> String) {
        let (first_word, first_byte) = (self.words.len(), self.text.len());
        let columns = column::CONLLU.map(|name| sentence.column(name));
        let mut multiwords = multiword_tokens(sentence).peekable();
        let (mut multiword_end, mut span) = (0, 0..0);
        for position in 0..sentence.len() {
            let [form, lemma, upos, xpos, features, head, relation, ..] =
                columns.map(|values| values.map_or(BLANK, |values| &values[position]));
            if position >= multiword_end {
                let multiword = multiwords.next_if(|(words, _)| words.start <= position);
                multiword_end = multiword.as_ref().map_or(0, |(words, _)| words.end);
                let start = self.text.len();
                self.text += &spelled(multiword.map_or(form, |(_, form)| form));
                span = start..self.text.len();
                self.tokens.push(span.clone());
            }
            let is_universal = |feature: &&str| is_listed(UNIVERSAL_FEATURES, feature.split('=').next().unwrap_or(""));
            let mut features: Vec<&str> = features.split('|').filter(is_universal).collect();
            features.sort_unstable();
            let head = match head.parse::<usize>() {
                Ok(0) => Head::Root,
                Ok(head) if head <= sentence.len() => Head::Word(first_word + head - 1),
                _ => Head::Missing,
            };
            let (relation, is_in_multiword) = (relation.split(':').next().unwrap_or(""), position < multiword_end);
            let (span, function_words) = (span.clone(), Vec::new());
            self.words.push(Word {
                span,
                is_in_multiword,
                form,
                lemma,
                upos,
                xpos,
                features,
                head,
                relation,
                function_words,
            });
        }
        for word in first_word..self.words.len() {
            if let Head::Word(head) = self.words[word].head
                && FUNCTIONAL_RELATIONS.contains(&self.words[word].relation)
            {
                self.words[head].function_words.push(word);
            }
        }
        self.sentences.push(first_byte..self.text.len());
    }
}

impl AttachmentScores {
    /// Scores two annotations of one text, which may be cut differently into sentences, tokens and words. Texts that
    /// differ only in their [keys](crate::match_key) and in the `_` of word groups count as the same.
    pub fn new(gold: &[Sentence], predicted: &[Sentence]) -> Result<Self, Problem> {
        let read = |spelled| [gold, predicted].map(|sentences| Treebank::new(sentences, spelled));
        let exact = read(|form| form.replace(char::is_whitespace, ""));
        let [expected, found] = if exact[0].text == exact[1].text { exact } else { read(letters) };
        if expected.text == found.text {
            return Ok(Self::compare(&expected, &found));
        }
        let same = expected.text.chars().zip(found.text.chars()).take_while(|(one, other)| one == other);
        let at: usize = same.map(|(letter, _)| letter.len_utf8()).sum();
        let describe = |treebank: &Treebank, sentences: &[Sentence]| {
            let word = treebank.words.iter().find(|word| word.span.end > at);
            match word.zip(treebank.sentences.iter().position(|span| span.end > at)) {
                Some((word, sentence)) => format!("`{}` (line {})", word.form, sentences[sentence].line),
                None => "nothing more".into(),
            }
        };
        Err(Problem::OtherText { gold: describe(&expected, gold), predicted: describe(&found, predicted) })
    }

    fn compare(gold: &Treebank, predicted: &Treebank) -> Self {
        let gold_of = align(&gold.words, &predicted.words);
        let score = |counts: fn(&Word) -> bool, is_right: &dyn Fn(&Word, &Word) -> bool| {
            let pairs = gold_of.iter().zip(&predicted.words).filter_map(|(at, word)| Some((&gold.words[(*at)?], word)));
            Matches {
                gold: gold.words.iter().filter(|word| counts(word)).count(),
                predicted: predicted.words.iter().filter(|word| counts(word)).count(),
                correct: pairs.filter(|(one, other)| counts(one) && is_right(one, other)).count(),
            }
        };
        let (any, content) = (|_: &Word| true, |word: &Word| is_listed(CONTENT_RELATIONS, word.relation));
        let head = |one: &Word, other: &Word| match other.head {
            Head::Missing => false,
            Head::Root => one.head == Head::Root,
            Head::Word(head) => gold_of[head].is_some_and(|head| one.head == Head::Word(head)),
        };
        let arc = |one: &Word, other: &Word| head(one, other) && one.relation == other.relation;
        let tags = |one: &Word, other: &Word| one.upos == other.upos && one.features == other.features;
        let lemma = |one: &Word, other: &Word| one.lemma == BLANK || one.lemma == other.lemma;
        let function_words = |one: &Word, other: &Word| {
            one.function_words.len() == other.function_words.len()
                && one.function_words.iter().zip(&other.function_words).all(|(&expected, &found)| {
                    let (one, other) = (&gold.words[expected], &predicted.words[found]);
                    gold_of[found] == Some(expected) && one.relation == other.relation && tags(one, other)
                })
        };
        Self {
            tokens: same_spans(&gold.tokens, &predicted.tokens),
            sentences: same_spans(&gold.sentences, &predicted.sentences),
            words: score(any, &|_, _| true),
            upos: score(any, &|one, other| one.upos == other.upos),
            xpos: score(any, &|one, other| one.xpos == other.xpos),
            features: score(any, &|one, other| one.features == other.features),
            all_tags: score(any, &|one, other| tags(one, other) && one.xpos == other.xpos),
            lemmas: score(any, &lemma),
            uas: score(any, &head),
            las: score(any, &arc),
            clas: score(content, &arc),
            mlas: score(content, &|one, other| arc(one, other) && tags(one, other) && function_words(one, other)),
            blex: score(content, &|one, other| arc(one, other) && lemma(one, other)),
        }
    }
}

fn same_spans(gold: &[Range<usize>], predicted: &[Range<usize>]) -> Matches {
    let ends = |span: &Range<usize>| (span.start, span.end);
    let correct = gold.iter().filter(|span| predicted.binary_search_by_key(&ends(span), ends).is_ok()).count();
    Matches { gold: gold.len(), predicted: predicted.len(), correct }
}

/// For each predicted word, the gold word that it stands for.
fn align(gold: &[Word], predicted: &[Word]) -> Vec<Option<usize>> {
    let mut gold_of = vec![None; predicted.len()];
    let (mut in_gold, mut in_predicted) = (0, 0);
    while let (Some(one), Some(other)) = (gold.get(in_gold), predicted.get(in_predicted)) {
        if one.is_in_multiword || other.is_in_multiword {
            let [expected, found] = multiword_stretch([gold, predicted], [in_gold, in_predicted]);
            for (one, other) in common_forms(&gold[expected.clone()], &predicted[found.clone()]) {
                gold_of[found.start + other] = Some(expected.start + one);
            }
            (in_gold, in_predicted) = (expected.end, found.end);
        } else if one.span == other.span {
            gold_of[in_predicted] = Some(in_gold);
            (in_gold, in_predicted) = (in_gold + 1, in_predicted + 1);
        } else if one.span.start <= other.span.start {
            in_gold += 1;
        } else {
            in_predicted += 1;
        }
    }
    gold_of
}

/// The fewest words of both sides that hold the multiword token at one of `next`, and all those that overlap it.
fn multiword_stretch(sides: [&[Word]; 2], mut next: [usize; 2]) -> [Range<usize>; 2] {
    let opener = usize::from(!sides[0][next[0]].is_in_multiword);
    let (token, facing) = (&sides[opener][next[opener]].span, &sides[1 - opener][next[1 - opener]]);
    next[1 - opener] += usize::from(!facing.is_in_multiword && facing.span.start < token.start);
    let (first, mut end) = (next, token.end);
    loop {
        let words = [0, 1].map(|side| sides[side].get(next[side]));
        let is_within = |word: &Word| word.span.end <= end || word.is_in_multiword && word.span.start < end;
        if !words.into_iter().flatten().any(is_within) {
            return [0, 1].map(|side| first[side]..next[side]);
        }
        let [gold_start, predicted_start] = words.map(|word| word.map_or(usize::MAX, |word| word.span.start));
        let side = usize::from(predicted_start < gold_start);
        let word = &sides[side][next[side]];
        end = if word.is_in_multiword { end.max(word.span.end) } else { end };
        next[side] += 1;
    }
}

/// The pairs of a longest common subsequence of forms, in any letter case.
fn common_forms(gold: &[Word], predicted: &[Word]) -> Vec<(usize, usize)> {
    if gold.len().saturating_mul(predicted.len()) > MAX_TABLE {
        return Vec::new();
    }
    let forms = |words: &[Word]| words.iter().map(|word| word.form.to_lowercase()).collect::<Vec<_>>();
    let (gold, predicted) = (forms(gold), forms(predicted));
    let mut longest = vec![vec![0u32; predicted.len() + 1]; gold.len() + 1];
    for one in (0..gold.len()).rev() {
        for other in (0..predicted.len()).rev() {
            let paired = if gold[one] == predicted[other] { longest[one + 1][other + 1] + 1 } else { 0 };
            longest[one][other] = paired.max(longest[one + 1][other]).max(longest[one][other + 1]);
        }
    }
    let (mut pairs, mut one, mut other) = (Vec::new(), 0, 0);
    while one < gold.len() && other < predicted.len() {
        if gold[one] == predicted[other] {
            pairs.push((one, other));
            (one, other) = (one + 1, other + 1);
        } else if longest[one][other] == longest[one + 1][other] {
            one += 1;
        } else {
            other += 1;
        }
    }
    pairs
}
