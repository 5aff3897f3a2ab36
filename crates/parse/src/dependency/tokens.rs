//! A sentence as features see it.

use sentval_corpus::{GROUP_JOINER, match_key};
use sentval_tag::{Decoding, Tagger, WordClasses};

use super::inventory::{Kind, Relations, Role, Tags, key_of};
use super::transitions::SLOTS;
use super::weights::{Key, entropy, mix};

/// The search chooses among so many tags for a word.
pub(super) const CHOICES: usize = 3;
/// A tag that is less likely than this is no choice, unless it is the likeliest.
const LEAST_PROBABILITY: f32 = 0.02;
const STEM_LETTERS: usize = 4;
const ENDING_LETTERS: usize = 2;
/// Features look so many tokens past the end.
const PADDING: usize = 4;

/// A tag that a word may have.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Choice {
    /// Its number plus one; 0 for none.
    pub tag: Key,
    pub coarse: Key,
    /// Twice the tagger's log odds for it, rounded.
    pub odds: i32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Token {
    pub word: Key,
    pub stem: Key,
    pub ending: Key,
    /// Whether it has capitals, small letters and digits.
    pub shape: Key,
    pub classes: [Key; 2],
    /// In a group such as `राम_ने`, all after the first word; else 0.
    pub marker: Key,
    /// The likeliest first.
    pub choices: [Choice; CHOICES],
    /// The two likeliest tags, if the second has a fair chance.
    pub ambiguity: Key,
    /// That of the likeliest tag.
    pub kind: Kind,
    /// That of its tags, in bits.
    pub entropy: f32,
    pub is_punctuation: bool,
    /// The position of the first verb from here on, or 0.
    pub next_verb: u32,
    /// The same for the first mark.
    pub next_mark: u32,
    /// The position of the likely head of the next phrase: a verb, a pronoun, or the last of a run of nouns.
    pub next_head: u32,
    /// How many marks and verbs there are up to here.
    pub marks: u32,
    pub verbs: u32,
}

fn shape_bit(letter: char) -> Key {
    Key::from(letter.is_uppercase()) | Key::from(letter.is_lowercase()) << 1 | Key::from(letter.is_numeric()) << 2
}

impl Token {
    fn new(word: &str, classes: Option<&WordClasses>) -> Self {
        let lower = match_key(word).to_lowercase().replace(char::is_numeric, "0");
        let stem_end = lower.char_indices().nth(STEM_LETTERS).map_or(lower.len(), |(end, _)| end);
        let ending_start = lower.char_indices().nth_back(ENDING_LETTERS - 1).map_or(0, |(start, _)| start);
        let group = lower.split_once(GROUP_JOINER).filter(|(first, _)| !first.is_empty());
        let classes = classes.and_then(|classes| classes.of(word));
        Self {
            word: key_of(group.map_or(&lower, |(first, _)| first)),
            marker: group.map_or(0, |(_, rest)| key_of(rest)),
            stem: key_of(&lower[..stem_end]),
            ending: key_of(&lower[ending_start..]),
            classes: classes.map_or([0; 2], |classes| [classes[0], classes[1]].map(|class| Key::from(class) + 1)),
            shape: word.chars().fold(8, |shape, letter| shape | shape_bit(letter)),
            is_punctuation: !lower.contains(char::is_alphanumeric),
            ..Self::default()
        }
    }

    /// Takes its choices from the probability of each tag.
    fn offer(&mut self, probabilities: impl Iterator<Item = (usize, f32)>, tags: &Tags) {
        let mut best = [(0, -1.0); CHOICES];
        for (number, probability) in probabilities {
            if probability > best[CHOICES - 1].1 {
                best[CHOICES - 1] = (number, probability);
                best.sort_by(|a, b| b.1.total_cmp(&a.1));
            }
        }
        for (rank, (number, probability)) in best.into_iter().enumerate() {
            if rank == 0 || probability >= LEAST_PROBABILITY {
                let odds = (2.0 * (probability / (1.001 - probability)).ln()).round() as i32;
                self.choices[rank] = Choice { tag: number as Key + 1, coarse: tags.all[number].coarse, odds };
            }
        }
        self.kind = tags.all[best[0].0].kind;
        self.entropy = entropy(best.iter().map(|&(_, probability)| probability));
        self.ambiguity = mix(self.tag(), if best[1].1 > 0.1 { self.choices[1].tag } else { 0 });
    }

    /// The likeliest tag.
    #[inline]
    pub fn tag(&self) -> Key {
        self.choices[0].tag
    }

    #[inline]
    pub fn coarse(&self) -> Key {
        self.choices[0].coarse
    }

    #[inline]
    pub fn is_ambiguous(&self) -> bool {
        self.choices[1].tag != 0
    }

    /// The rank of a tag among its choices, or else that of the likeliest.
    pub fn rank_of(&self, number: u8) -> u8 {
        self.choices.iter().position(|choice| choice.tag == Key::from(number) + 1).unwrap_or(0) as u8
    }
}

/// The name by which the tagger knows a tag. Its labels are sorted, so these keep their order.
pub(super) fn tagger_label(number: u8) -> String {
    format!("{number:03}")
}

/// The words with the tags that the tagger offers.
pub(super) fn tagged(words: &[impl AsRef<str>], tagger: &Tagger, tags: &Tags) -> Vec<Token> {
    let marginals = tagger.marginals(&[words], Decoding::Path);
    let token = |(position, word): (usize, &str)| {
        let mut token = Token::new(word, tagger.classes());
        let least = LEAST_PROBABILITY.min(marginals.confidences[position]);
        let likely = marginals.at(position).filter(|&(_, probability)| probability >= least);
        token.offer(likely.filter_map(|(label, probability)| Some((label.parse().ok()?, probability))), tags);
        token
    };
    words.iter().map(AsRef::as_ref).enumerate().map(token).collect()
}

/// A sentence whose tokens know what lies ahead. Positions count from 1, and blank tokens stand before and after.
pub(super) struct Reading {
    pub tokens: Vec<Token>,
    pub words: usize,
    pub has_classes: bool,
    pub roles: [[Role; SLOTS]; 2],
}

impl Reading {
    pub fn new(words: &[Token], relations: &Relations, has_classes: bool) -> Self {
        let mut tokens = [&[Token::default()], words, &[Token::default(); PADDING]].concat();
        let is_verb = |token: &Token| matches!(token.kind, Kind::Verb | Kind::Auxiliary);
        for position in 1..tokens.len() {
            tokens[position].marks = tokens[position - 1].marks + u32::from(tokens[position].is_punctuation);
            tokens[position].verbs = tokens[position - 1].verbs + u32::from(is_verb(&tokens[position]));
        }
        for position in (1..=words.len()).rev() {
            let (next, token) = (tokens[position + 1], &mut tokens[position]);
            let here_or = |is_here: bool, later: u32| if is_here { position as u32 } else { later };
            let ends_nouns = token.kind == Kind::Noun && next.kind != Kind::Noun;
            token.next_verb = here_or(is_verb(token), next.next_verb);
            token.next_mark = here_or(token.is_punctuation, next.next_mark);
            token.next_head = here_or(ends_nouns || matches!(token.kind, Kind::Verb | Kind::Pronoun), next.next_head);
        }
        Self { tokens, words: words.len(), has_classes, roles: relations.roles }
    }
}
