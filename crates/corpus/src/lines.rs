//! Lines that can be looked at before they are read, since standard input cannot be opened twice.

use std::collections::VecDeque;

use sentval_text::Input;

use crate::{Error, Problem};

const HEAD_LINES: usize = 400;
const HEAD_BYTES: usize = 1 << 16;

pub(crate) struct Lines {
    name: String,
    rest: Option<sentval_text::Lines>,
    head: VecDeque<String>,
    current: String,
    is_repeated: bool,
    number: usize,
}

impl Lines {
    pub fn open(input: &Input) -> Result<Self, Error> {
        let (mut rest, mut head, mut bytes) = (input.lines()?, VecDeque::new(), 0);
        while head.len() < HEAD_LINES && bytes < HEAD_BYTES {
            let Some(line) = rest.next_line()? else { break };
            bytes += line.len();
            head.push_back(line.to_owned());
        }
        Ok(Self { head, rest: Some(rest), ..Self::of_text(input.name(), "", 1) })
    }

    /// The lines of a text that starts at a line of its file.
    pub fn of_text(name: &str, text: &str, first_line: usize) -> Self {
        let head = text.lines().map(String::from).collect();
        Self { name: name.into(), rest: None, head, current: String::new(), is_repeated: false, number: first_line - 1 }
    }

    /// The first lines that are not blank, until reading starts.
    pub fn head(&self) -> Vec<&str> {
        self.head.iter().take(HEAD_LINES).map(|line| line.trim_ascii_end()).filter(|line| !line.is_empty()).collect()
    }

    /// Moves to the next line; false at the end.
    pub fn advance(&mut self) -> Result<bool, Error> {
        if std::mem::take(&mut self.is_repeated) {
            return Ok(true);
        }
        if let Some(line) = self.head.pop_front() {
            self.current = line;
        } else if let Some(line) = self.rest.as_mut().map_or(Ok(None), sentval_text::Lines::next_line)? {
            line.clone_into(&mut self.current);
        } else {
            return Ok(false);
        }
        self.number += 1;
        Ok(true)
    }

    /// Makes the next [`advance`](Self::advance) stay on this line.
    pub fn repeat(&mut self) {
        self.is_repeated = true;
    }

    pub fn raw(&self) -> &str {
        &self.current
    }

    /// The current line without white space at its end.
    pub fn line(&self) -> &str {
        self.current.trim_ascii_end()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn number(&self) -> usize {
        self.number
    }

    /// This problem on the current line.
    pub fn error(&self, problem: Problem) -> Error {
        self.error_at(self.number, problem)
    }

    pub fn error_at(&self, line: usize, problem: Problem) -> Error {
        problem.at(self.name(), line)
    }
}
