//! Finding the faults of an annotated file, and mending those that take no judgement.

mod consistency;
mod groups;
mod records;
mod tags;

use std::ops::Range;

pub use tags::TagSet;

use self::records::Record;
use crate::lines::Lines;
use crate::{Error, Format, Problem, ReadOptions, Reader};

/// What sort of fault a [`Finding`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// A bracket without its partner.
    Brackets,
    /// Anything else that cannot be read.
    Syntax,
    /// A cycle, several roots, or a word that no rule gives a parent.
    Tree,
    /// A label outside the tag set, or a word without one.
    Tag,
    /// A faulty word group.
    Group,
    /// The same words with another label in the same context.
    Consistency,
}

impl Fault {
    /// Every sort.
    pub const ALL: [Self; 6] = [Self::Brackets, Self::Syntax, Self::Tree, Self::Tag, Self::Group, Self::Consistency];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        ["brackets", "syntax", "tree", "tag", "group", "consistency"][self as usize]
    }

    fn of(problem: &Problem) -> Self {
        match problem {
            Problem::UnclosedBracket
            | Problem::UnopenedBracket
            | Problem::UnclosedUnit(_)
            | Problem::UnopenedUnit(_) => Self::Brackets,
            Problem::OutsideBrackets(_) => Self::Brackets,
            Problem::Unfinished => Self::Syntax,
            _ if problem.is_unresolved() => Self::Tree,
            _ => Self::Syntax,
        }
    }
}

/// A fault at a line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Finding {
    pub line: usize,
    pub fault: Fault,
    pub message: String,
    /// Bytes of the text and what should stand there, if that takes no judgement.
    pub mend: Option<(Range<usize>, String)>,
}

impl Finding {
    fn new(line: usize, fault: Fault, message: String) -> Self {
        Self { line, fault, message, mend: None }
    }
}

/// The faults of a text whose lines end in `\n`, by line. Unlike a [`Reader`], it goes on after each. Without `tags`,
/// each column is held to the known tag set that most of it belongs to, if there is one.
pub fn lint(name: &str, text: &str, options: &ReadOptions, tags: Option<&TagSet>) -> Result<Vec<Finding>, Error> {
    let format = Reader::of(Lines::of_text(name, text, 1), options)?.format();
    let options = ReadOptions { format: Some(format), ..options.clone() };
    let mut findings = Vec::new();
    let mut records = records::split(text, format);
    records.iter_mut().for_each(|record| record.read(&options, &mut findings));
    if findings.is_empty() && records.iter().all(|record| record.sentences.is_empty()) {
        return Err(Problem::Empty.at(name, 1));
    }
    tags::check(&records, format, tags, &mut findings);
    if matches!(format, Format::Anncorra | Format::Chunked) {
        groups::check(&records, format, &mut findings);
    }
    consistency::check(&records, &mut findings);
    findings.sort_by_key(|finding| (finding.line, finding.fault));
    Ok(findings)
}

/// The mends of some findings in the order of the text, without those that touch an earlier one.
pub fn mends(findings: &[Finding]) -> Vec<(Range<usize>, String)> {
    let mut mends: Vec<_> = findings.iter().filter_map(|finding| finding.mend.clone()).collect();
    mends.sort_by_key(|(bytes, _)| bytes.start);
    mends.dedup_by(|(later, _), (earlier, _)| later.start <= earlier.end);
    mends
}

/// The sentences of some records that could be read, each with its record.
fn sentences<'a>(records: &'a [Record<'a>]) -> impl Iterator<Item = (&'a Record<'a>, &'a crate::Sentence)> + Clone {
    records.iter().flat_map(|record| record.sentences.iter().map(move |sentence| (record, sentence)))
}
