//! Finds a sentence's subject–verb and verb–object pairs, by a chunk grammar that the language file holds.

use std::collections::BTreeMap;
use std::ops::Range;

use compact_str::CompactString;
use foldhash::HashMap;
use regex_automata::meta::Regex;
use regex_automata::{Anchored, Input, PatternID};
use serde::{Deserialize, Serialize};

use super::analysis::Analysis;
use crate::language::Form;
use crate::lexicon::{Lexicon, WordId};
use crate::reading::key_of;

/// A sentence is matched as a string with one byte for each token or chunk. This one is for a token without a symbol,
/// and the symbols and chunks follow it.
const OTHER: u8 = b'!';
const MAX_SYMBOLS: usize = 90;

/// How a noun stands to a verb. The subject of a passive is its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    /// It does the deed.
    Subject,
    /// The deed is done to it.
    Object,
}

impl Relation {
    pub(crate) const ALL: [Self; 2] = [Self::Subject, Self::Object];

    /// `subject` or `object`.
    pub fn name(self) -> &'static str {
        ["subject", "object"][self as usize]
    }
}

/// The table `pairs` of a language file.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    /// A token has the first symbol that suits it.
    symbols: Vec<Symbol>,
    /// The symbol of a whole name.
    name: String,
    /// Each chunk's name and its pattern of symbols. Its head is its last token.
    chunks: Vec<(String, String)>,
    /// Short names for parts of patterns.
    #[serde(default)]
    parts: BTreeMap<String, String>,
    /// Patterns of chunks and symbols, each with the groups `verb` and `subject` or `object`.
    patterns: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Symbol {
    name: String,
    tags: String,
    /// Any word suits if there are none.
    #[serde(default)]
    words: String,
    /// The lemma of these words, or else the form to turn them into.
    lemma: Option<String>,
    base: Option<Form>,
}

pub struct Grammar {
    rules: Rules,
    /// For each tag, the symbols that may suit, in order.
    by_tag: HashMap<String, Vec<usize>>,
    /// The byte of each symbol, of each chunk, and of a name.
    symbol_bytes: Vec<u8>,
    chunk_bytes: Vec<u8>,
    name_byte: u8,
    chunks: Regex,
    patterns: Vec<(Regex, Relation)>,
}

/// A noun or verb chunk, or a token outside any.
pub struct Chunk<'a> {
    /// Its symbol.
    pub byte: u8,
    pub tokens: Range<usize>,
    head: Head<'a>,
}

#[derive(Clone)]
struct Head<'a> {
    tokens: Range<usize>,
    symbol: Option<usize>,
    kind: Option<&'a str>,
    is_name: bool,
}

pub struct Pair<'a> {
    pub relation: Relation,
    /// The lemmas. A name goes by its last word, with its capital.
    pub noun: CompactString,
    pub verb: CompactString,
    /// The kind of name that the noun is.
    pub kind: Option<&'a str>,
    pub noun_tokens: Range<usize>,
    pub verb_token: usize,
}

impl Grammar {
    /// The error says what is wrong with the rules.
    pub fn new(rules: Rules) -> Result<Self, String> {
        let mut names: Vec<&str> = rules.symbols.iter().map(|symbol| symbol.name.as_str()).collect();
        names.extend(rules.chunks.iter().map(|(name, _)| name.as_str()).chain([rules.name.as_str()]));
        names.sort_unstable();
        names.dedup();
        if names.len() > MAX_SYMBOLS {
            return Err(format!("[pairs] may have at most {MAX_SYMBOLS} symbols and chunks"));
        }
        let byte = |name: &str| names.binary_search(&name).ok().map(|index| OTHER + 1 + index as u8);
        let own_byte = |name: &String| byte(name).expect("it is among the names");
        let symbol = |name: &str| match byte(name) {
            Some(byte) => Ok(format!("\\x{byte:02X}")),
            None => Err(format!("[pairs] uses the undefined symbol {name}")),
        };
        let symbol_or_part = |name: &str| match rules.parts.get(name) {
            Some(part) => Ok(format!("(?:{})", substitute(part, symbol)?)),
            None => symbol(name),
        };
        let compile = |patterns: &[&String]| {
            let translated = patterns.iter().map(|pattern| substitute(pattern, symbol_or_part));
            Regex::new_many(&translated.collect::<Result<Vec<_>, _>>()?).map_err(|error| {
                let pattern = error.pattern().map_or("", |pattern| patterns[pattern.as_usize()]);
                format!("[pairs] has a malformed or overlarge pattern “{pattern}”")
            })
        };
        let pair_pattern = |pattern: &String| {
            let regex = compile(&[pattern])?;
            let has = |group: &str| regex.group_info().to_index(PatternID::ZERO, group).is_some();
            let relation = Relation::ALL.into_iter().find(|relation| has(relation.name()) && has("verb"));
            let missing = || format!("[pairs] needs the groups verb and subject or object in “{pattern}”");
            Ok((regex, relation.ok_or_else(missing)?))
        };
        let mut by_tag: HashMap<String, Vec<usize>> = HashMap::default();
        for (index, symbol) in rules.symbols.iter().enumerate() {
            symbol.tags.split_whitespace().for_each(|tag| by_tag.entry(tag.into()).or_default().push(index));
        }
        Ok(Self {
            by_tag,
            symbol_bytes: rules.symbols.iter().map(|symbol| own_byte(&symbol.name)).collect(),
            chunk_bytes: rules.chunks.iter().map(|(name, _)| own_byte(name)).collect(),
            name_byte: own_byte(&rules.name),
            chunks: compile(&rules.chunks.iter().map(|(_, pattern)| pattern).collect::<Vec<_>>())?,
            patterns: rules.patterns.iter().map(pair_pattern).collect::<Result<_, String>>()?,
            rules,
        })
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    fn symbol_of(&self, analysis: &Analysis<'_>, at: usize) -> Option<usize> {
        let key = key_of(analysis.words[at]);
        let suits = |&index: &usize| {
            let words = &self.rules.symbols[index].words;
            words.is_empty() || words.split_ascii_whitespace().any(|word| word == key)
        };
        self.by_tag.get(analysis.tags.get(at)?.as_ref())?.iter().copied().find(suits)
    }

    /// The whole sentence, cut into chunks and the tokens between them.
    pub fn chunks<'a>(&self, analysis: &Analysis<'a>) -> Vec<Chunk<'a>> {
        let head = |(tokens, name): (Range<usize>, Option<&super::analysis::Name<'a>>)| Head {
            symbol: name.is_none().then(|| self.symbol_of(analysis, tokens.start)).flatten(),
            kind: name.and_then(|name| name.kind),
            is_name: name.is_some(),
            tokens,
        };
        let heads: Vec<Head<'a>> = analysis.units().map(head).collect();
        let byte = |head: &Head<'_>| match head.symbol {
            Some(symbol) => self.symbol_bytes[symbol],
            None if head.is_name => self.name_byte,
            None => OTHER,
        };
        let bytes: Vec<u8> = heads.iter().map(byte).collect();
        let (mut chunks, mut at) = (Vec::with_capacity(heads.len()), 0);
        while at < heads.len() {
            let found = self.chunks.search_half(&Input::new(&bytes).range(at..).anchored(Anchored::Yes));
            let (byte, end) = match found.filter(|found| found.offset() > at) {
                Some(found) => (self.chunk_bytes[found.pattern().as_usize()], found.offset()),
                None => (bytes[at], at + 1),
            };
            let head = heads[end - 1].clone();
            chunks.push(Chunk { byte, tokens: heads[at].tokens.start..head.tokens.end, head });
            at = end;
        }
        chunks
    }

    /// The pairs, in the order of their verbs. A verb's subject is the first that any pattern finds; so is its object.
    pub fn pairs<'a>(&self, lexicon: &Lexicon, analysis: &Analysis<'a>, chunks: &[Chunk<'a>]) -> Vec<Pair<'a>> {
        let bytes: Vec<u8> = chunks.iter().map(|chunk| chunk.byte).collect();
        let mut nouns = BTreeMap::new();
        for (regex, relation) in &self.patterns {
            let (mut groups, mut from) = (None, 0);
            while from < bytes.len()
                && let Some(found) = regex.search(&Input::new(&bytes).range(from..))
            {
                let groups = groups.get_or_insert_with(|| regex.create_captures());
                regex.search_captures(&Input::new(&bytes).range(found.range()).anchored(Anchored::Yes), groups);
                let last =
                    |name| groups.get_group_by_name(name).filter(|span| !span.is_empty()).map(|span| span.end - 1);
                if let Some((verb, noun)) = last("verb").zip(last(relation.name())) {
                    nouns.entry((verb, *relation)).or_insert(noun);
                }
                from = found.start() + 1;
            }
        }
        let pair = |((verb, relation), noun): ((usize, Relation), usize)| {
            let (noun, verb) = (&chunks[noun].head, &chunks[verb].head);
            Pair {
                relation,
                noun: self.lemma(lexicon, analysis, noun),
                verb: self.lemma(lexicon, analysis, verb),
                kind: noun.kind,
                noun_tokens: noun.tokens.clone(),
                verb_token: verb.tokens.start,
            }
        };
        nouns.into_iter().map(pair).collect()
    }

    fn lemma(&self, lexicon: &Lexicon, analysis: &Analysis<'_>, head: &Head<'_>) -> CompactString {
        let word = analysis.words[head.tokens.end - 1];
        if head.is_name {
            return word.into();
        }
        let (key, symbol) = (key_of(word), head.symbol.map(|symbol| &self.rules.symbols[symbol]));
        let uninflected = || {
            let base = symbol?.base?;
            // A lemma that is both a noun and a verb is linked to its forms as only one of them.
            let is_base = |&(other, form): &(WordId, Form)| {
                matches!(form, Form::Noun | Form::Verb) && lexicon.entry(other).forms & base.bit() != 0
            };
            let others = lexicon.other_forms(lexicon.find(&key)?).filter(is_base);
            others.map(|(other, _)| other).min().map(|commonest| lexicon.text(commonest))
        };
        symbol.and_then(|symbol| symbol.lemma.as_deref()).or_else(uninflected).map_or_else(|| key.clone(), Into::into)
    }
}

/// The pattern without its white space, and with each name in capitals replaced.
fn substitute(pattern: &str, replace: impl Fn(&str) -> Result<String, String>) -> Result<String, String> {
    let is_of_name = |byte: &u8| byte.is_ascii_uppercase() || *byte == b'_';
    let mut written = String::new();
    for run in pattern.as_bytes().chunk_by(|first, second| is_of_name(first) == is_of_name(second)) {
        let text = String::from_utf8_lossy(run);
        written += &if is_of_name(&run[0]) { replace(&text)? } else { text.split_whitespace().collect() };
    }
    Ok(written)
}
