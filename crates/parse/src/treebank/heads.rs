//! Rules that say which child is the head of a phrase.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Error;

const ANY: &str = "*";

/// Rules that find the head of each phrase; `docs/parse.md` gives their notation. The default ones suit Penn labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeadRules {
    punctuation: Vec<String>,
    searches: BTreeMap<String, Vec<Search>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Search {
    from_right: bool,
    labels: Vec<String>,
}

impl Default for HeadRules {
    fn default() -> Self {
        Self::parse("penn.heads", include_str!("../../data/penn.heads")).expect("the default rules are well formed")
    }
}

impl HeadRules {
    /// Reads the text of a file of rules.
    pub fn parse(file: &str, text: &str) -> Result<Self, Error> {
        let mut rules = Self { punctuation: Vec::new(), searches: BTreeMap::new() };
        for (line, text) in (1..).zip(text.lines()).filter(|(_, text)| !text.trim_start().starts_with('#')) {
            let fault = |cause| Error::HeadRule { file: file.into(), line, cause };
            match text.split_whitespace().collect::<Vec<_>>()[..] {
                [] => {}
                [keyword, ref tags @ ..] if keyword.eq_ignore_ascii_case("punctuation") => {
                    rules.punctuation.extend(tags.iter().map(|&tag| tag.into()));
                }
                [_] | [_, _] => return Err(fault("a rule is a phrase, `left` or `right`, and labels or `*`")),
                [phrase, side, ref choices @ ..] => {
                    let from_right = side.eq_ignore_ascii_case("right");
                    if !from_right && !side.eq_ignore_ascii_case("left") {
                        return Err(fault("the direction must be `left` or `right`"));
                    }
                    let search =
                        |choice: &&str| Search { from_right, labels: choice.split('|').map(Into::into).collect() };
                    rules.searches.entry(phrase.into()).or_default().extend(choices.iter().map(search));
                }
            }
        }
        if rules.searches.is_empty() {
            return Err(Error::HeadRule { file: file.into(), line: 1, cause: "there is no head rule" });
        }
        Ok(rules)
    }

    /// Which of the children with these labels is the head; the first if no rule says.
    pub fn head(&self, phrase: &str, children: &[&str]) -> usize {
        let find = |search: &Search| {
            let is_wanted = |child: &&str| {
                let is_word = || !self.punctuation.iter().any(|tag| tag == child);
                search.labels.iter().any(|label| label == child || label == ANY && is_word())
            };
            if search.from_right { children.iter().rposition(is_wanted) } else { children.iter().position(is_wanted) }
        };
        [phrase, ANY].into_iter().filter_map(|phrase| self.searches.get(phrase)).flatten().find_map(find).unwrap_or(0)
    }
}
