//! The kinds of error that the built-in model reports.

/// Each kind's name, and what it means.
pub const KINDS: &[(&str, &str)] = &[
    ("spelling", "A word is misspelt"),
    ("confused-word", "A word is mixed up with one that looks or sounds like it"),
    ("agreement", "Words do not agree in number or person"),
    ("noun-number", "A noun should be singular, or plural"),
    ("verb-form", "A verb has the wrong form or tense"),
    ("comparison", "A comparative or a superlative is wrong"),
    ("word-form", "Another form of the word is needed"),
    ("pronoun", "A pronoun is wrong"),
    ("a-an", "“A” or “an” does not suit the next sound"),
    ("article", "An article is missing, wrong or not needed"),
    ("preposition", "A preposition is missing, wrong or not needed"),
    ("missing-word", "A word is missing"),
    ("extra-word", "A word is not needed"),
    ("wrong-word", "A word does not fit"),
    ("unlikely", "Something is wrong here, and no fix is known"),
    ("doubled-word", "A word is written twice"),
    ("word-boundary", "Words should be joined, split or hyphenated"),
    ("word-order", "Words are out of order"),
    ("apostrophe", "An apostrophe is missing or misplaced"),
    ("capital", "A capital letter is missing or not needed"),
    ("spacing", "A space is missing or not needed"),
    ("punctuation", "A mark is missing, wrong or not needed"),
    ("dialect", "A spelling belongs to the other dialect"),
];

/// Why `name` is not one of the [`KINDS`], if it is not.
pub(crate) fn fault(name: &str) -> Option<String> {
    let names = || KINDS.iter().map(|&(name, _)| name);
    names().all(|known| known != name).then(|| crate::error::unknown("kind", name, names()))
}
