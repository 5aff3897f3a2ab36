//! Word lists: the words that a project or a user knows to be right.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use foldhash::HashMap;
use sentval_store::write_atomically;
use sentval_text::{Sentence, normalize};

use crate::config::read_text;
use crate::{Error, Result};

/// How a plural or a possessive ends, and how the word itself does.
const ENDINGS: [(&str, &str); 5] = [("", ""), ("'s", ""), ("s", ""), ("es", ""), ("ies", "y")];
/// A longer phrase never matches, since looking for one takes time for the square of its length.
const MAX_PHRASE_TOKENS: usize = 16;

/// Words and phrases that pass in any letter case, and in the plural and the possessive.
#[derive(Clone, Debug, Default)]
pub struct Words {
    /// Each entry as it was written, by its [`key`].
    entries: HashMap<String, String>,
    /// The most tokens that an entry has.
    longest: usize,
}

/// The form in which words are compared.
pub(crate) fn key(text: &str) -> String {
    normalize(text).to_lowercase()
}

impl Words {
    /// Adds a word, or a phrase of up to 16 words and marks.
    pub fn insert(&mut self, entry: &str) {
        let entry = entry.split_whitespace().collect::<Vec<_>>().join(" ");
        self.longest = self.longest.max(sentval_text::tokenize(&entry).len().min(MAX_PHRASE_TOKENS));
        self.entries.insert(key(&entry), entry);
    }

    /// Whether `text` is an entry, or the plural or possessive of one.
    pub fn contains(&self, text: &str) -> bool {
        let key = key(text);
        let has = |(ending, own): &(&str, &str)| {
            key.strip_suffix(ending).is_some_and(|stem| self.entries.contains_key(&[stem, own].concat()))
        };
        ENDINGS.iter().any(has)
    }

    /// Adds the entries of a list, if it exists: one a line, with comments after `#`.
    pub(crate) fn read(&mut self, path: &Path) -> Result<()> {
        let text = if path.exists() { read_text(path)? } else { String::new() };
        let entries = text.lines().map(|line| without_comment(line).trim());
        entries.filter(|entry| !entry.is_empty()).for_each(|entry| self.insert(entry));
        Ok(())
    }

    pub(crate) fn as_written(&self) -> impl Iterator<Item = &str> {
        self.entries.values().map(String::as_str)
    }

    /// Whether the bytes `span` of a sentence overlap an entry.
    pub(crate) fn overlap(&self, sentence: &Sentence, span: &Range<usize>) -> bool {
        let tokens = &sentence.tokens;
        let first = tokens.partition_point(|token| token.end <= span.start);
        let after = tokens.partition_point(|token| token.start < span.end);
        (first.saturating_sub(self.longest.saturating_sub(1))..after).any(|start| {
            let mut ends = tokens[start..].iter().take(self.longest).skip(first.saturating_sub(start));
            ends.any(|last| self.contains(&sentence.text[tokens[start].start..last.end]))
        })
    }
}

/// A `#` that is joined to a word, as in "C#", starts no comment.
fn without_comment(line: &str) -> &str {
    let comment = line.match_indices('#').find(|&(at, _)| at == 0 || line[..at].ends_with(char::is_whitespace));
    comment.map_or(line, |(at, _)| &line[..at])
}

/// Where the user's own word list is, or would be: `sentval/words.txt` in their folder for configuration.
pub fn user_words_path() -> Option<PathBuf> {
    let folder = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let base = folder("XDG_CONFIG_HOME").or(folder("APPDATA")).or(env::home_dir().map(|home| home.join(".config")));
    Some(base?.join("sentval").join("words.txt"))
}

/// Adds a word to the list at `path`, unless it passes already. The list and its folder are made if need be.
pub fn add_word(path: &Path, word: &str) -> Result<()> {
    let (word, mut listed) = (word.trim(), Words::default());
    if word.is_empty() || without_comment(word) != word || word.contains(char::is_control) {
        return Err(Error::NotAWord(word.into()));
    }
    listed.read(path)?;
    if listed.contains(word) {
        return Ok(());
    }
    let mut text = match fs::read_to_string(path) {
        Ok(text) => text,
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        // A list in UTF-16 is written back as UTF-8.
        Err(_) => read_text(path)?,
    };
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let is_open = !text.is_empty() && !text.ends_with('\n');
    text.extend([if is_open { line_end } else { "" }, word, line_end]);
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| write_atomically(path, text))
        .map_err(Error::io(path))
}
