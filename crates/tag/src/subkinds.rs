//! Telling a finer kind of span by its head word, where no corpus labels it: a PLACE headed by "airport" is a FACILITY.

use std::collections::{BTreeMap, BTreeSet};

use sentval_corpus::{Scheme, spans};
use serde::{Deserialize, Serialize};

use crate::{Error, Labels};

/// Head words that change the kind of a span. The head is the word before the first link, such as "of", or else the
/// last word that is not a number.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Subkinds {
    /// For each kind and each head word in lower case, the finer kind.
    heads: BTreeMap<String, BTreeMap<String, String>>,
    links: BTreeSet<String>,
}

impl Subkinds {
    /// Reads lines such as `PLACE FACILITY: airport bridge` and `links: of for`; `file` names the text in errors.
    pub fn parse(file: &str, text: &str) -> Result<Self, Error> {
        let mut subkinds = Self::default();
        for (line, text) in (1..).zip(text.lines()) {
            let text = text.split('#').next().unwrap_or_default();
            let (kinds, words) = text.split_once(':').unwrap_or((text, ""));
            let words = words.split_whitespace().map(str::to_lowercase);
            match kinds.split_whitespace().collect::<Vec<_>>()[..] {
                [] if !text.contains(':') => {}
                ["links"] => subkinds.links.extend(words),
                [kind, finer] if text.contains(':') => {
                    subkinds.heads.entry(kind.into()).or_default().extend(words.map(|word| (word, finer.into())));
                }
                _ => {
                    let cause = "expected `KIND FINER-KIND: words` or `links: words`".into();
                    return Err(Error::Rule { file: file.into(), line, cause });
                }
            }
        }
        Ok(subkinds)
    }

    /// The kinds that may be changed.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = &String> {
        self.heads.keys()
    }

    pub(crate) fn finer_kinds(&self) -> impl Iterator<Item = &str> {
        self.heads.values().flat_map(BTreeMap::values).map(String::as_str)
    }

    fn finer_kind<S: AsRef<str>>(&self, kind: &str, words: &[S]) -> Option<&str> {
        let heads = self.heads.get(kind)?;
        let words = words.iter().map(|word| word.as_ref().to_lowercase()).take_while(|word| !self.links.contains(word));
        heads.get(&words.filter(|word| word.starts_with(char::is_alphabetic)).last()?).map(String::as_str)
    }

    pub(crate) fn apply<'a, S: AsRef<str>>(&self, words: &[S], labels: Labels<'a>, scheme: Scheme) -> Labels<'a> {
        if self.heads.is_empty() {
            return labels;
        }
        let (mut spans, mut is_changed) = (spans(&labels), false);
        for span in &mut spans {
            if let Some(finer) = self.finer_kind(span.kind, &words[span.tokens.clone()]) {
                (span.kind, is_changed) = (finer, true);
            }
        }
        if is_changed { scheme.labels(&spans, words.len()).into_iter().map(Into::into).collect() } else { labels }
    }
}
