//! Puts realistic errors into clean text.
//!
//! Most come from the patterns of the marked texts, at the rates seen there. The slips that those texts hold too few
//! of to learn from, such as stray spaces and doubled words, have rates of their own.

use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};
use sentval_text::{Sentence, TokenKind};

use crate::change::{Action, Change};
use crate::language::Form;
use crate::lexicon::{Lexicon, WordId, class};
use crate::marked::{Example, Marked};
use crate::patterns::{Context, Patterns};
use crate::reading::{COMMONEST, Case, Reading, Word, phrase};
use crate::realize::realize;
use crate::render::{Edit, render};
use crate::tables::Multimap;
use crate::typos::{Letters, Slip};

/// How careless the writer of a sentence is; 1 is the mean of the marked texts.
const CARELESSNESS: [f32; 10] = [0.0, 0.0, 0.4, 0.4, 0.8, 0.8, 1.3, 1.3, 2.0, 3.0];
/// No pattern's rate counts for more, or the right form would hardly be seen.
const MAX_RATE: f32 = 0.3;

pub struct Generator<'a> {
    lexicon: &'a Lexicon,
    patterns: Patterns,
    /// The letters of the commonest words, and the chance of each slip.
    alphabet: Vec<char>,
    chances: Vec<f32>,
    /// From a word to those that get written for it.
    mistaken: Multimap,
}

/// An error that could be made at a token.
#[derive(Clone, Copy)]
enum Error<'a> {
    Put {
        width: usize,
        text: &'a str,
        action: Action,
    },
    Do(Action),
    /// Two sentences run together.
    RunOn,
    /// The other form of the article.
    Article,
    Omit,
}

impl<'a> Generator<'a> {
    pub fn new<'m>(lexicon: &'a Lexicon, marked: impl Iterator<Item = &'m Marked>) -> Self {
        let examples: Vec<Example> = marked.map(|marked| Example::verbatim(lexicon, &marked.reversed())).collect();
        let patterns = Patterns::learn(lexicon, &examples.iter().collect::<Vec<_>>(), 1);
        let chances = lexicon.speller.typos.costs.iter().map(|cost| 10f32.powf(-cost)).collect();
        let meant = |written: WordId| lexicon.confusions.get(written.into()).map(move |meant| (meant.into(), written));
        let mistaken = Multimap::new((0..lexicon.entries.len() as WordId).flat_map(meant));
        Self { lexicon, patterns, alphabet: lexicon.alphabet(), chances, mistaken }
    }

    /// `text` as a writer of random carelessness might have written it.
    pub fn corrupt(&self, text: &str, random: &mut impl Rng) -> Marked {
        let carelessness = *CARELESSNESS.choose(random).expect("there are some");
        let mut right = Marked { text: text.into(), edits: Vec::new() };
        if carelessness > 0.0 {
            let sentence = Sentence::new(text);
            let reading = Reading::new(self.lexicon, &sentence);
            for at in 0..reading.words.len() {
                let change = self
                    .draw(&reading, at, carelessness, random)
                    .and_then(|error| self.make(&reading, at, error, random));
                let edit = change.map(|change| render(self.lexicon, &reading, &change));
                let is_apart = |edit: &Edit| right.edits.last().is_none_or(|last| last.span.end <= edit.span.start);
                right.edits.extend(edit.filter(|edit| is_apart(edit) && text[edit.span.clone()] != edit.fix));
            }
        }
        right.reversed()
    }

    /// `text` with the one slip that a careful writer makes: a typing error, a look-alike or a wrong form.
    pub fn slip_once(&self, text: &str, random: &mut impl Rng) -> Marked {
        let sentence = Sentence::new(text);
        let reading = Reading::new(self.lexicon, &sentence);
        let attempt = |_| {
            let at = (0..reading.words.len()).choose(random)?;
            let word = &reading.words[at];
            let form = *[Form::Verb, Form::ThirdPerson, Form::Past].choose(random)?;
            let action = match random.random::<f32>() {
                _ if word.kind != TokenKind::Word || word.is_name() || word.is_doubtful() => return None,
                _ if word.entry.forms & Form::Comparative.bit() != 0 && !word.is_common() => {
                    return self.make(&reading, at, Error::Do(Action::Inflect(Form::Adjective)), random);
                }
                share if share < 0.05 && word.is_common() => Action::Undouble,
                share if share < 0.3 => Action::Confuse,
                share if share < 0.5 && !word.is_common() => Action::Respell,
                _ => Action::Inflect(form),
            };
            // Another tense is seldom wrong in a sentence on its own, but the other of two past forms is.
            let is_past = word.entry.forms & Form::Past.bit() != 0;
            if matches!(action, Action::Inflect(_))
                && (is_past != (form == Form::Past) || !word.is_common() && random.random_bool(0.7))
            {
                return None;
            }
            self.make(&reading, at, Error::Do(action), random)
        };
        self.with_error(&reading, (0..20).find_map(attempt))
    }

    /// `text` as hasty editing leaves it: with a small word lost or left over, or with words out of order.
    pub fn garble(&self, text: &str, random: &mut impl Rng) -> Marked {
        let sentence = Sentence::new(text);
        let reading = Reading::new(self.lexicon, &sentence);
        let share = random.random::<f32>();
        let attempt = |_| {
            let at = (1..reading.words.len()).choose(random)?;
            let word = Some(&reading.words[at]).filter(|word| word.kind == TokenKind::Word && word.spaced)?;
            // The least of three draws favours the commonest words.
            let stray = (0..3).map(|_| random.random_range(class::COUNT..COMMONEST)).min()?;
            let stray = Some(stray).filter(|&id| (id as usize) < self.lexicon.entries.len())?;
            let text = Some(self.lexicon.text(stray)).filter(|text| text.starts_with(char::is_alphabetic))?;
            let error = match share {
                ..0.35 if word.is_common() => Error::Omit,
                0.35..0.6 => Error::Put { width: 0, text, action: Action::Put },
                0.6..0.8 if word.is_common() && word.key != text => Error::Put { width: 1, text, action: Action::Put },
                0.8.. if !word.is_name() => Error::Do(Action::Reorder),
                _ => return None,
            };
            self.make(&reading, at, error, random)
        };
        self.with_error(&reading, (0..20).find_map(attempt))
    }

    /// `text` with any one word taken for another, as a recogniser may take it: mostly for a common one.
    pub fn misword(&self, text: &str, random: &mut impl Rng) -> Marked {
        let sentence = Sentence::new(text);
        let reading = Reading::new(self.lexicon, &sentence);
        let attempt = |_| {
            let at = (0..reading.words.len()).choose(random).filter(|&at| reading.words[at].kind == TokenKind::Word)?;
            // By Zipf's law, the logarithm of a word's rank is spread evenly.
            let rank = (self.lexicon.entries.len() as f32).powf(random.random()) as WordId - 1;
            let text = Some(self.lexicon.text(class::COUNT + rank)).filter(|text| self.lexicon.is_word(text))?;
            (reading.words[at].key != text).then(|| Change { span: at..at + 1, fix: text.into(), action: Action::Put })
        };
        self.with_error(&reading, (0..20).find_map(attempt))
    }

    /// `text` with one error of any of those sorts, unless it has no word that suits.
    pub fn spoil_once(&self, text: &str, random: &mut impl Rng) -> Option<Marked> {
        let copy = match random.random_range(0..3) {
            0 => self.slip_once(text, random),
            1 => self.garble(text, random),
            _ => self.misword(text, random),
        };
        (copy.text != text).then_some(copy)
    }

    fn with_error(&self, reading: &Reading<'_>, error: Option<Change>) -> Marked {
        let edits = error.map(|change| render(self.lexicon, reading, &change)).into_iter().collect();
        Marked { text: reading.sentence.text.clone(), edits }.reversed()
    }

    /// `text` with one verb put in the wrong number, if it has a word that can only be such a verb.
    pub fn misagree(&self, text: &str, random: &mut impl Rng) -> Marked {
        let sentence = Sentence::new(text);
        let reading = Reading::new(self.lexicon, &sentence);
        let other_number = |at: usize| {
            let can_be = |form: Form| reading.words[at].entry.forms & form.bit() != 0;
            let form = match [Form::ThirdPerson, Form::Verb, Form::Past].map(can_be) {
                _ if can_be(Form::Noun) || can_be(Form::Plural) || can_be(Form::Adjective) => return None,
                [true, _, _] => Form::Verb,
                [_, true, false] => Form::ThirdPerson,
                [_, false, true] if reading.words[at].is_common() && !can_be(Form::Participle) => Form::Past,
                _ => return None,
            };
            Some(realize(self.lexicon, &reading, at, Action::Inflect(form)))
        };
        self.with_error(&reading, (0..reading.words.len()).filter_map(other_number).flatten().choose(random))
    }

    fn draw(&self, reading: &Reading<'_>, at: usize, carelessness: f32, random: &mut impl Rng) -> Option<Error<'_>> {
        // The chances are laid end to end, and the one that a random point falls in is drawn.
        let (mut point, mut drawn) = (random.random::<f32>() / carelessness, None);
        if point > 2.0 * MAX_RATE {
            return None;
        }
        let mut offer = |rate: f32, error| {
            point -= rate;
            drawn = drawn.or((point < 0.0).then_some(error));
        };
        self.slips(reading, at, &mut offer);
        self.patterns.visit(reading, at, |place, rule| {
            // Each edit is found through several contexts, which share its rate.
            let share = match (place.width, place.context) {
                (Some(0), Context::ClassBefore | Context::ClassAfter) => 0.45,
                (None, _) => 0.25,
                (_, Context::None) => 0.35,
                (_, Context::ClassBefore | Context::ClassAfter) => 0.22,
                (_, Context::WordBefore | Context::WordAfter) => 0.35,
            };
            let put = |width| Error::Put { width, text: self.patterns.fix(&rule), action: rule.action() };
            offer(share * rule.rate.min(MAX_RATE), place.width.map_or(Error::Do(rule.action()), put));
        });
        drawn
    }

    /// Offers the errors that any writer makes now and then.
    fn slips(&self, reading: &Reading<'_>, at: usize, offer: &mut impl FnMut(f32, Error<'a>)) {
        let (word, next) = (&reading.words[at], reading.words.get(at + 1));
        if word.is_punctuation() != next.is_none_or(Word::is_punctuation) {
            offer(0.005, Error::Do(Action::Respace));
        }
        match word.key.as_str() {
            "." if next.is_some_and(|next| next.opens && next.case == Case::Capital) => offer(0.4, Error::RunOn),
            "," => offer(0.06, Error::Omit),
            key if self.lexicon.is_article(key) => offer(0.015, Error::Article),
            _ => {}
        }
        if word.kind != TokenKind::Word {
            return;
        }
        match word.case {
            Case::Capital if word.opens => offer(if at > 1 { 0.06 } else { 0.015 }, Error::Do(Action::Lowercase)),
            Case::Capital if word.entry.is_proper() && word.entry.frequency > 70 => {
                offer(0.025, Error::Do(Action::Lowercase))
            }
            Case::Lower if !word.is_common() && !self.lexicon.scope.ignores_case => {
                offer(0.002, Error::Do(Action::Capitalize))
            }
            _ => {}
        }
        if word.is_name() || word.is_doubtful() {
            return;
        }
        let common = f32::from(word.is_common());
        offer(0.003 * (1.0 - common) + 0.0009 * word.key.chars().count() as f32, Error::Do(Action::Respell));
        offer(0.008 - 0.002 * common, Error::Do(Action::Confuse));
        offer(0.0003 + 0.001 * common, Error::Do(Action::Undouble));
        offer(0.002 * common, Error::Omit);
        offer(0.0004, Error::Do(Action::Join));
        offer(0.001, Error::Do(Action::Split));
        offer(0.001, Error::Do(Action::Reorder));
        offer(if word.key.contains('\'') { 0.04 } else { 0.001 }, Error::Do(Action::Apostrophe));
        if word.entry.forms != 0 {
            for form in Form::ALL {
                let rate = match form {
                    Form::Verb | Form::ThirdPerson => 0.004 + 0.006 * common,
                    Form::Noun | Form::Plural => 0.004,
                    Form::Past | Form::Participle | Form::Gerund => 0.0025,
                    Form::Adjective => 0.006,
                    _ => 0.001,
                };
                offer(rate, Error::Do(Action::Inflect(form)));
            }
        }
    }

    fn make(&self, reading: &Reading<'_>, at: usize, error: Error<'_>, random: &mut impl Rng) -> Option<Change> {
        let put = |width: usize, fix: &str, action| Some(Change { span: at..at + width, fix: fix.into(), action });
        let word = &reading.words[at];
        match error {
            Error::Put { width, text, action } => put(width, text, action),
            Error::Omit => put(1, "", Action::Put).filter(|_| reading.words.len() > 2),
            Error::RunOn => put(1, [",", ",", ",", ""].choose(random)?, Action::Put),
            Error::Article => {
                let (first, second) = self.lexicon.orthography.article.as_ref()?;
                put(1, if word.key == *first { second } else { first }, Action::Put)
            }
            Error::Do(Action::Respell) => put(1, &self.misspell(&word.key, random)?, Action::Respell),
            Error::Do(Action::Confuse) => {
                // A word that the writer knows well is the likelier to slip in.
                let options: Vec<WordId> = self.mistaken.get(word.id?.into()).collect();
                let familiarity = |&id: &WordId| (f32::from(self.lexicon.entry(id).frequency) / 40.0).exp2();
                put(1, self.lexicon.text(*options.choose_weighted(random, familiarity).ok()?), Action::Confuse)
            }
            Error::Do(Action::Undouble) => put(0, &word.key, Action::Put).filter(|_| word.spaced),
            Error::Do(Action::Hyphenate) if reading.words.get(at + 1)?.key == "-" => {
                put(3, &phrase(reading.words.get(at..at + 3)?).replace('-', " "), Action::Put)
            }
            Error::Do(action) => realize(self.lexicon, reading, at, action).into_iter().choose(random),
        }
    }

    /// A word with one slip, or now and then two, each as likely as the typo model has it.
    fn misspell(&self, word: &str, random: &mut impl Rng) -> Option<String> {
        let mut letters = Letters::new(word).filter(|letters| letters.count > 2)?;
        for _ in 0..1 + usize::from(letters.count > 5 && random.random_bool(0.2)) {
            let slips_at = |at| letters.slips_at(at, self.alphabet.iter().copied()).map(move |slip| (at, slip));
            let slips: Vec<(usize, Slip)> = (0..=letters.count).flat_map(slips_at).collect();
            let chance = |(_, slip): &(usize, Slip)| self.chances[slip.index()];
            let &(at, slip) = slips.choose_weighted(random, chance).ok()?;
            letters = letters.with(at, slip)?;
        }
        Some(letters.text()).filter(|text| !self.lexicon.is_word(text) || random.random_bool(0.3))
    }
}
