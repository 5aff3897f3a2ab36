//! Spans of tokens, and the label schemes that spell them.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The label of a token that is in no span.
pub const OUTSIDE: &str = "O";

/// A run of tokens with one kind, such as a name or a chunk.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Span<'a> {
    /// The label without its prefix: `PER` for `B-PER`.
    pub kind: &'a str,
    /// Token positions, from 0.
    pub tokens: Range<usize>,
}

/// A token's place in its span.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Role {
    Begin,
    Inside,
    End,
    Single,
}

impl Role {
    /// The role of the token at `position` in the span over `tokens`.
    pub fn within(tokens: &Range<usize>, position: usize) -> Self {
        match (position == tokens.start, position + 1 == tokens.end) {
            (true, true) => Self::Single,
            (true, false) => Self::Begin,
            (false, true) => Self::End,
            (false, false) => Self::Inside,
        }
    }

    /// Whether the token is the first of its span.
    pub fn opens(self) -> bool {
        matches!(self, Self::Begin | Self::Single)
    }

    /// Whether the token is the last of its span.
    pub fn closes(self) -> bool {
        matches!(self, Self::End | Self::Single)
    }
}

/// Splits `B-PER` into its role and kind. BILOU's `L` and `U`, lower-case prefixes and a bare `B` or `I` count too.
fn parse_label(label: &str) -> Option<(Role, &str)> {
    let (prefix, kind) = match label {
        "B" | "I" => (label, ""),
        _ => label.split_once('-').filter(|(_, kind)| !kind.is_empty())?,
    };
    let role = match prefix {
        "B" | "b" => Role::Begin,
        "I" | "i" => Role::Inside,
        "E" | "e" | "L" | "l" => Role::End,
        "S" | "s" | "U" | "u" => Role::Single,
        _ => return None,
    };
    Some((role, kind))
}

/// Whether a label is `O` or has a span prefix.
pub fn is_span_label(label: &str) -> bool {
    label.eq_ignore_ascii_case(OUTSIDE) || parse_label(label).is_some()
}

/// The spans that labels in any [`Scheme`] spell. As in `conlleval`, a label that cannot continue a span starts one.
pub fn spans<S: AsRef<str>>(labels: &[S]) -> Vec<Span<'_>> {
    let mut spans: Vec<Span> = Vec::new();
    let mut is_open = false;
    for (position, label) in labels.iter().enumerate() {
        let Some((role, kind)) = parse_label(label.as_ref()) else {
            is_open = false;
            continue;
        };
        match spans.last_mut() {
            Some(last) if is_open && !role.opens() && last.kind == kind => last.tokens.end += 1,
            _ => spans.push(Span { kind, tokens: position..position + 1 }),
        }
        is_open = !role.closes();
    }
    spans
}

/// The longest runs of equal labels: the spans of labels that follow no [`Scheme`].
pub fn runs<S: AsRef<str>>(labels: &[S]) -> Vec<Span<'_>> {
    let mut end = 0;
    let runs = labels.chunk_by(|left, right| left.as_ref() == right.as_ref()).map(|run| {
        end += run.len();
        Span { kind: run[0].as_ref(), tokens: end - run.len()..end }
    });
    runs.collect()
}

/// A label under new names, which are for whole labels or for kinds of span. A kind renamed to `O` is dropped.
pub fn renamed(label: &str, names: &[(String, String)]) -> String {
    let new_name = |old: &str| names.iter().find(|(name, _)| name == old).map(|(_, new)| new.as_str());
    let of_kind = parse_label(label).and_then(|(_, kind)| Some((label.strip_suffix(kind)?, new_name(kind)?)));
    match (new_name(label), of_kind) {
        (Some(new), _) | (None, Some((_, new @ OUTSIDE))) => new.into(),
        (None, Some((prefix, kind))) => format!("{prefix}{kind}"),
        (None, None) => label.into(),
    }
}

/// A way to write spans as one label a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scheme {
    /// `I-` throughout; `B-` only where a span follows one of its own kind.
    Iob1,
    /// `B-` starts every span.
    Iob2,
    /// `B-`, `I-`, `E-`, and `S-` for a span of one token.
    Bioes,
}

impl Scheme {
    /// The scheme of some label sequences, or `None` if they do not spell spans.
    pub fn detect<'a, S: AsRef<str> + 'a>(sequences: impl IntoIterator<Item = &'a [S]>) -> Option<Self> {
        let (mut iob1_starts, mut iob2_starts, mut marks_ends, mut is_evident) = (0usize, 0usize, false, false);
        for labels in sequences {
            let mut kind_before = None;
            for label in labels.iter().map(AsRef::as_ref) {
                if !is_span_label(label) {
                    return None;
                }
                let parsed = parse_label(label);
                match parsed {
                    Some((Role::Inside, kind)) if kind_before != Some(kind) => iob1_starts += 1,
                    Some((Role::Begin, kind)) if kind_before != Some(kind) => iob2_starts += 1,
                    Some((role, _)) => marks_ends |= role.closes(),
                    None => {}
                }
                is_evident |= parsed.is_some() && label != "B";
                kind_before = parsed.map(|(_, kind)| kind);
            }
        }
        let without_ends = if iob1_starts > iob2_starts { Self::Iob1 } else { Self::Iob2 };
        is_evident.then_some(if marks_ends { Self::Bioes } else { without_ends })
    }

    /// One token's label. `follows_same_kind` says that its span starts where one of the same kind ends.
    pub fn label(self, kind: &str, role: Role, follows_same_kind: bool) -> String {
        let prefix = match (self, role) {
            (Self::Bioes, Role::Single) => "S",
            (Self::Bioes, Role::End) => "E",
            (Self::Iob1, _) if !follows_same_kind => "I",
            _ if role.opens() => "B",
            _ => "I",
        };
        if kind.is_empty() { prefix.into() } else { format!("{prefix}-{kind}") }
    }

    /// The labels of `length` tokens with these spans, which are in order and do not overlap.
    pub fn labels(self, spans: &[Span], length: usize) -> Vec<String> {
        let mut labels = vec![OUTSIDE.to_owned(); length];
        for (index, span) in spans.iter().enumerate() {
            let follows_same_kind = index > 0 && spans[index - 1].touches(span);
            for position in span.tokens.clone() {
                labels[position] = self.label(span.kind, Role::within(&span.tokens, position), follows_same_kind);
            }
        }
        labels
    }
}

impl Span<'_> {
    /// Whether `next` has the same kind and starts where this span ends.
    pub fn touches(&self, next: &Span) -> bool {
        self.kind == next.kind && self.tokens.end == next.tokens.start
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Iob1 => "iob1",
            Self::Iob2 => "iob2",
            Self::Bioes => "bioes",
        })
    }
}

impl FromStr for Scheme {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let mut schemes = [Self::Iob1, Self::Iob2, Self::Bioes].into_iter();
        schemes.find(|scheme| scheme.to_string().eq_ignore_ascii_case(name)).ok_or("use iob1, iob2 or bioes")
    }
}
