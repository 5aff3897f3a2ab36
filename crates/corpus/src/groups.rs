//! Local word groups: a noun with its postpositions, or a verb with its auxiliaries, as one word.

use crate::labels::{self, AUXILIARY, COPULA, MODIFIER, POSTPOSITION, ROOT, VERB};
use crate::{BLANK, GROUP_JOINER, Problem, Sentence, column};

/// The words of a group. Anything else, such as `_` or `__init__`, is its only member.
pub fn group_members(word: &str) -> impl Iterator<Item = &str> {
    let is_group = !word.split(GROUP_JOINER).any(str::is_empty);
    word.splitn(if is_group { usize::MAX } else { 1 }, GROUP_JOINER)
}

/// A word of a new tree.
struct Row<'a> {
    word: String,
    tag: &'a str,
    head: usize,
    relation: &'a str,
}

impl Sentence {
    fn with_rows(&self, rows: &[Row]) -> Self {
        let mut sentence = Self::new(rows.iter().map(|row| &row.word))
            .with(column::HEAD, rows.iter().map(|row| row.head.to_string()))
            .with(column::DEPREL, rows.iter().map(|row| row.relation))
            .with(column::XPOS, rows.iter().map(|row| row.tag));
        (sentence.comments, sentence.line) = (self.comments.clone(), self.line);
        sentence
    }

    /// Whether any word is a group.
    pub fn has_groups(&self) -> bool {
        self.words().iter().any(|word| group_members(word).nth(1).is_some())
    }

    /// Whether it was read from AnnCorra, whose words are groups already, or converted from that.
    pub fn is_grouped(&self) -> bool {
        self.annotation(column::SUPERTAG).is_some()
    }

    /// The tree with each word joined to the postpositions, auxiliaries and copulas that follow it and depend on it.
    /// A verb, and a group with a copula, is tagged `v`. Other columns are dropped.
    pub fn joined_into_groups(&self) -> Result<Self, Problem> {
        let (heads, relations) = (self.tree_heads()?, self.relations());
        let (mut rows, mut numbers, mut first) = (Vec::<Row>::new(), vec![0], 0);
        for (word, text) in self.words().iter().enumerate() {
            let is_fixed = matches!(relations[word], "fixed" | "mwe") && heads[word] > first + 1;
            let is_member =
                (first + 1..=word).contains(&heads[word]) && (labels::joins_group(relations[word]) || is_fixed);
            match rows.last_mut().filter(|group| is_member && !labels::is_punctuation(&group.word)) {
                Some(group) => {
                    group.word.extend([GROUP_JOINER].into_iter().chain(text.chars()));
                    group.tag = if relations[word] == COPULA { VERB } else { group.tag };
                }
                None => {
                    let tag =
                        self.part_of_speech(word).map_or(BLANK, |tag| if labels::is_verb(tag) { VERB } else { tag });
                    rows.push(Row { word: text.to_string(), tag, head: heads[word], relation: relations[word] });
                    first = word;
                }
            }
            numbers.push(rows.len());
        }
        rows.iter_mut().for_each(|row| row.head = numbers[row.head]);
        Ok(self.with_rows(&rows))
    }

    /// The sentence with each group cut into its words. In a tree the first takes the group's place, and the others
    /// depend on it as auxiliaries or postpositions. Other columns are dropped.
    pub fn split_into_words(&self) -> Self {
        let (heads, relations) = (self.heads(), self.relations());
        let (mut rows, mut numbers) = (Vec::new(), vec![0]);
        for group in self.words() {
            numbers.push(numbers[numbers.len() - 1] + group_members(group).count());
        }
        let first_of =
            |number: usize| number.checked_sub(1).and_then(|group| numbers.get(group)).map_or(0, |before| before + 1);
        for (place, group) in self.words().iter().enumerate() {
            let (tag, head) =
                (self.part_of_speech(place).unwrap_or(BLANK), heads.as_ref().map_or(0, |heads| heads[place]));
            let follower = if labels::is_verb(tag) { ("VAUX", AUXILIARY) } else { ("PSP", POSTPOSITION) };
            rows.extend(group_members(group).enumerate().map(|(rank, word)| match rank {
                0 => Row { word: word.into(), tag, head: first_of(head), relation: relations[place] },
                _ => Row { word: word.into(), tag: follower.0, head: first_of(place + 1), relation: follower.1 },
            }));
        }
        let mut sentence = self.with_rows(&rows);
        if heads.is_none() {
            sentence.split_off(1);
        }
        sentence
    }

    /// The tree with no more than AnnCorra's own corpus marks: a chunk's words depend on its head as `adj`, and the only
    /// node tag is `v`, which is also the label of a root that is a verb.
    pub fn simplified(&self) -> Result<Self, Problem> {
        let (heads, relations) = (self.tree_heads()?, self.relations());
        let mut rows = Vec::new();
        for chunk in crate::formats::anncorra::chunks(self, &heads) {
            rows.extend(chunk.clone().map(|word| {
                let is_verb = self.part_of_speech(word).is_some_and(labels::is_verb) && word + 1 == chunk.end;
                let (head, relation) = match relations[word] {
                    _ if word + 1 < chunk.end => (chunk.end, MODIFIER),
                    ROOT if is_verb => (heads[word], VERB),
                    relation => (heads[word], relation),
                };
                Row { word: self.words()[word].to_string(), tag: if is_verb { VERB } else { BLANK }, head, relation }
            }));
        }
        Ok(self.with_rows(&rows))
    }
}
