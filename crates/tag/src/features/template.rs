//! Template files; `docs/tag.md` gives their syntax.

use std::ops::RangeInclusive;

use sentval_corpus::{Cut, column};
use serde::{Deserialize, Serialize};

use super::view::View;
use crate::Error;

/// How far from its token a feature may look.
pub(crate) const MAX_OFFSET: i32 = 32;
const MAX_TEMPLATES: usize = 1000;
/// How many cells one template may join.
const MAX_ATOMS: usize = 20;
/// Stands for each input column but the words.
const EVERY_COLUMN: &str = "*";

/// A view of the cell at an offset from the token.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Atom {
    pub column: String,
    pub offset: i32,
    pub view: View,
}

/// A conjunction of atoms, tried at each of some shifts with the same weights.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Template {
    pub atoms: Vec<Atom>,
    pub shifts: RangeInclusive<i32>,
    /// Whether it is tried where the token's word occurs again in the sequence, and not at the token.
    pub is_elsewhere: bool,
}

/// What the choice of default templates depends on.
#[derive(Clone, Copy)]
pub(crate) struct Sort {
    pub cut: Cut,
    pub has_classes: bool,
    pub has_groups: bool,
}

/// A template file that has been checked for syntax.
#[derive(Clone, Debug, Default)]
pub struct Templates {
    file: String,
    /// Each with its line.
    templates: Vec<(usize, Template)>,
    includes_defaults: bool,
}

impl Templates {
    /// Reads the text of a template file; `file` names it in errors.
    pub fn parse(file: &str, text: &str) -> Result<Self, Error> {
        let mut parsed = Self { file: file.into(), ..Self::default() };
        for (line, text) in (1..).zip(text.lines()) {
            match text.split('#').next().unwrap_or_default().trim() {
                "" => {}
                "defaults" => parsed.includes_defaults = true,
                text => {
                    let templates = parse_line(text).map_err(|cause| parsed.error(line, cause))?;
                    parsed.templates.extend(templates.into_iter().map(|template| (line, template)));
                }
            }
            if parsed.templates.len() > MAX_TEMPLATES {
                return Err(parsed.error(line, format!("there are more than {MAX_TEMPLATES} templates")));
            }
        }
        if parsed.templates.is_empty() && !parsed.includes_defaults {
            return Err(parsed.error(1, "the file has no templates".into()));
        }
        Ok(parsed)
    }

    /// The text of the default templates for sequences of this sort.
    fn default_text(Sort { cut, has_classes, has_groups }: Sort) -> String {
        let parts = [
            (cut == Cut::Letters, include_str!("../../templates/letters.txt")),
            (cut != Cut::Letters, include_str!("../../templates/words.txt")),
            (cut == Cut::Document, include_str!("../../templates/documents.txt")),
            (has_groups, include_str!("../../templates/groups.txt")),
            (has_classes, include_str!("../../templates/classes.txt")),
            (true, include_str!("../../templates/columns.txt")),
        ];
        parts.iter().filter(|(applies, _)| *applies).map(|(_, text)| *text).collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn only_defaults() -> Self {
        Self { includes_defaults: true, ..Self::default() }
    }

    /// The templates for some data, without repeats. `name_of` gives a column's own name, or why it cannot be read.
    pub(crate) fn expand(
        &self,
        sort: Sort,
        other_columns: &[String],
        name_of: &dyn Fn(&str) -> Result<String, String>,
    ) -> Result<Vec<Template>, Error> {
        let (mut all, once) = (Vec::new(), [String::new()]);
        if self.includes_defaults {
            let defaults = Self::parse("the default templates", &Self::default_text(sort))?;
            all = defaults.expand(sort, other_columns, name_of)?;
        }
        for (line, template) in &self.templates {
            if !sort.has_classes && template.atoms.iter().any(|atom| atom.view.class().is_some()) {
                return Err(self.error(*line, "this template needs word classes".into()));
            }
            let is_for_each = template.atoms.iter().any(|atom| atom.column == EVERY_COLUMN);
            for other in if is_for_each { other_columns } else { &once } {
                let mut template = template.clone();
                for atom in &mut template.atoms {
                    let name = if atom.column == EVERY_COLUMN { other } else { &atom.column };
                    atom.column = name_of(name).map_err(|cause| self.error(*line, cause))?;
                }
                all.push(template);
            }
        }
        let mut seen = foldhash::HashSet::default();
        all.retain(|template| seen.insert(template.clone()));
        Ok(all)
    }

    fn error(&self, line: usize, cause: String) -> Error {
        Error::Rule { file: self.file.clone(), line, cause }
    }
}

fn parse_line(text: &str) -> Result<Vec<Template>, String> {
    let (atoms, shifts) = text.split_once('@').unwrap_or((text, "0..0"));
    let atoms = atoms.split_whitespace().filter(|atom| *atom != "bias").map(parse_atom);
    let atoms = atoms.collect::<Result<Vec<_>, _>>()?;
    if atoms.len() > MAX_ATOMS {
        return Err(format!("a template may join at most {MAX_ATOMS} cells"));
    }
    let is_elsewhere = shifts.trim() == "elsewhere";
    let shifts = if is_elsewhere { "0..0" } else { shifts };
    let pooled = shifts.trim().strip_prefix("any");
    let range = pooled.unwrap_or(shifts).trim();
    let ends = range.split_once("..").and_then(|(first, last)| first.parse::<i8>().ok().zip(last.parse::<i8>().ok()));
    let ends = ends.filter(|(first, last)| first <= last).ok_or(format!("`{range}` is not a range such as -2..2"))?;
    let (first, last) = (i32::from(ends.0), i32::from(ends.1));
    let mut offsets = atoms.iter().map(|atom| atom.offset).chain([0]);
    if offsets.any(|offset| offset + first < -MAX_OFFSET || offset + last > MAX_OFFSET) {
        return Err(format!("a template may look at most {MAX_OFFSET} tokens away"));
    }
    if pooled.is_some() {
        return Ok(vec![Template { atoms, shifts: first..=last, is_elsewhere }]);
    }
    let shifted = |shift| atoms.iter().map(|atom| Atom { offset: atom.offset + shift, ..atom.clone() }).collect();
    Ok((first..=last).map(|shift| Template { atoms: shifted(shift), shifts: 0..=0, is_elsewhere }).collect())
}

fn parse_atom(text: &str) -> Result<Atom, String> {
    let malformed = || format!("`{text}` is not written like form[-1] or form[0].suffix3");
    let (name, rest) = text.split_once('[').ok_or_else(malformed)?;
    let (offset, view) = rest.split_once(']').ok_or_else(malformed)?;
    let offset = offset.parse::<i16>().map_err(|_| malformed())?.into();
    let unknown = || {
        format!(
            "`{view}` is none of .lower, .folded, .shape, .kind, .first, .rest, .prefixN, .suffixN, .class1 to .class{}",
            crate::WordClasses::VIEWS
        )
    };
    let view = match view {
        "" => View::Text,
        _ => view.strip_prefix('.').and_then(View::parse).ok_or_else(unknown)?,
    };
    Ok(Atom { column: if name == "word" { column::FORM } else { name }.into(), offset, view })
}
