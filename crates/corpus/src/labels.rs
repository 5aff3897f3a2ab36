//! What the tags and relations of AnnCorra, SSF and Universal Dependencies say about a word's part in its sentence.

/// The node tag of a verb in AnnCorra.
pub(crate) const VERB: &str = "v";
/// The relation of a chunk's words to its head.
pub(crate) const MODIFIER: &str = "adj";
/// The wordless node over several sentence units. A table has no row for it: the first unit is the root, and the
/// others depend on that as `yo:LABEL`.
pub(crate) const CONNECTIVE: &str = "yo";
/// The relation of a word about which nothing is known.
pub(crate) const UNKNOWN: &str = "dep";
pub(crate) const ROOT: &str = "root";
pub(crate) const PUNCTUATION: &str = "rsym";
/// The relations of a postposition and of an auxiliary to the head of their group.
pub(crate) const POSTPOSITION: &str = "lwg__psp";
pub(crate) const AUXILIARY: &str = "lwg__vaux";
pub(crate) const COPULA: &str = "cop";

/// The label of a sentence unit after the first.
pub(crate) fn connected_label(relation: &str) -> Option<&str> {
    relation.strip_prefix(CONNECTIVE)?.strip_prefix(':').filter(|label| !label.is_empty())
}

/// `k7` for `k7.1`, and `nmod` for `nmod:poss`.
pub(crate) fn coarse(label: &str) -> &str {
    label.split(['.', ':']).next().filter(|first| !first.is_empty()).unwrap_or(label)
}

pub(crate) fn is_verb(tag: &str) -> bool {
    matches!(coarse(tag), VERB | "VERB" | "VM") || tag.starts_with("VB") || tag.starts_with("VG")
}

pub(crate) fn is_noun(tag: &str) -> bool {
    matches!(coarse(tag), "n" | "NOUN" | "PROPN" | "PRON" | "PRP" | "NP") || tag.starts_with("NN")
}

pub(crate) fn is_karaka(relation: &str) -> bool {
    relation.starts_with('k')
}

pub(crate) fn is_genitive(relation: &str) -> bool {
    coarse(relation) == "6" || relation.starts_with("r6")
}

/// Whether a word with this relation joins the group of a head that it follows.
pub(crate) fn joins_group(relation: &str) -> bool {
    matches!(coarse(relation), "case" | "mark" | "aux" | "auxpass" | COPULA | "lwg__nst" | POSTPOSITION)
        || relation.starts_with(AUXILIARY)
}

/// Whether a word with this relation joins the chunk of a head that it precedes.
pub(crate) fn joins_chunk(relation: &str, is_of_verb: bool) -> bool {
    match coarse(relation) {
        MODIFIER | "neg" | "lwg__neg" | "lwg__rp" => true,
        "amod" | "det" | "nummod" | "compound" | "nmod__adj" | "pof__cn" | "jjmod__intf" => !is_of_verb,
        _ => false,
    }
}

pub(crate) fn is_punctuation(word: &str) -> bool {
    !word.contains(char::is_alphanumeric)
}
