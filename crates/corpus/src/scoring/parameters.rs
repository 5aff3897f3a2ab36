//! What bracket scoring leaves out or takes for equal.

use sentval_text::Input;

use crate::{Error, Problem};

/// The settings of an evalb parameter file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BracketParameters {
    /// `MAX_ERROR`: how many sentences may have other words than the gold ones.
    pub max_errors: usize,
    /// `CUTOFF_LEN`: sentences up to this length are also summed apart.
    pub cutoff: usize,
    /// `LABELED`: whether brackets match only if their labels do.
    pub is_labelled: bool,
    /// `DELETE_LABEL`: tags whose words are left out, and categories whose brackets are.
    pub deleted: Vec<String>,
    /// `DELETE_LABEL_FOR_LENGTH`: tags whose words do not count towards the cut-off.
    pub deleted_for_length: Vec<String>,
    /// `QUOTE_LABEL`: tags of a quotation mark that is kept on both sides if one side keeps it.
    pub quotes: Vec<String>,
    /// `EQ_LABEL`.
    pub equal_labels: Vec<[String; 2]>,
    /// `EQ_WORD`.
    pub equal_words: Vec<[String; 2]>,
    /// Cleans both trees, compares them letter by letter, and lets the gold tags say what is left out. So a sentence
    /// with a mistagged comma, or cut into other words, is scored, where evalb would set it aside.
    pub aligns_text: bool,
}

/// Collins's parameters, with any outer bracket left out and with [`aligns_text`](Self::aligns_text).
impl Default for BracketParameters {
    fn default() -> Self {
        Self {
            max_errors: usize::MAX,
            deleted: ["", "ROOT", "TOP", "S1", "-NONE-", ",", ":", "``", "''", "."].map(String::from).into(),
            deleted_for_length: vec!["-NONE-".into()],
            equal_labels: vec![["ADVP".into(), "PRT".into()]],
            aligns_text: true,
            ..Self::evalb()
        }
    }
}

impl BracketParameters {
    /// What evalb does without a parameter file.
    fn evalb() -> Self {
        Self {
            max_errors: 10,
            cutoff: 40,
            is_labelled: true,
            deleted: Vec::new(),
            deleted_for_length: Vec::new(),
            quotes: Vec::new(),
            equal_labels: Vec::new(),
            equal_words: Vec::new(),
            aligns_text: false,
        }
    }

    /// Reads an evalb parameter file.
    pub fn read(input: &Input) -> Result<Self, Error> {
        let (mut parameters, mut lines) = (Self::evalb(), crate::lines::Lines::open(input)?);
        while lines.advance()? {
            let line = lines.line().trim();
            if !line.is_empty() && !line.starts_with('#') {
                parameters.set(line).ok_or_else(|| lines.error(Problem::Parameter(line.into())))?;
            }
        }
        Ok(parameters)
    }

    fn set(&mut self, line: &str) -> Option<()> {
        let mut words = line.split_whitespace();
        match (words.next()?.to_ascii_uppercase().as_str(), &words.collect::<Vec<_>>()[..]) {
            ("DEBUG", [_]) => {}
            ("MAX_ERROR", [count]) => self.max_errors = count.parse().ok()?,
            ("CUTOFF_LEN", [length]) => self.cutoff = length.parse().ok()?,
            ("LABELED", [flag]) => self.is_labelled = flag.parse::<u8>().ok()? != 0,
            ("DELETE_LABEL", &[label]) => self.deleted.push(label.into()),
            ("DELETE_LABEL_FOR_LENGTH", &[label]) => self.deleted_for_length.push(label.into()),
            ("QUOTE_LABEL", &[label]) => self.quotes.push(label.into()),
            ("EQ_LABEL", &[one, other]) => self.equal_labels.push([one.into(), other.into()]),
            ("EQ_WORD", &[one, other]) => self.equal_words.push([one.into(), other.into()]),
            _ => return None,
        }
        Some(())
    }
}
