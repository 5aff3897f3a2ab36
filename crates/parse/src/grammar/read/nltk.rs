//! NLTK's notation, with or without probabilities and features.

use foldhash::HashSet;

use super::scanner::{Read, Scanner, is_name_character, within};
use super::syntax::{Draft, Drafts, Part, Role, Structure, Syntax};
use crate::grammar::rules::Fault;
use crate::grammar::term::{FALSE, RESERVED, SLASH, TRUE};
use crate::grammar::{Problem, limits};

/// Whether some category has brackets or a variable. Without them, a slash is only a part of a name.
pub(super) fn has_features(text: &str) -> bool {
    let is_marked = |line: &str| {
        let mut scanner = Scanner::new(line, 0);
        loop {
            scanner.take_while(|character| !"[?#'\"‘“".contains(character));
            if scanner.is_at_line_end() {
                return false;
            }
            match (scanner.quoted(false), scanner.probability("[", "]")) {
                (Ok(None), Ok(None)) => return true,
                (Err(_), _) | (_, Err(_)) => return false,
                _ => {}
            }
        }
    };
    (text.contains('[') || text.contains('?')) && text.lines().any(is_marked)
}

pub(super) fn read<'a>(mut scanner: Scanner<'a>, has_features: bool, drafts: &mut Drafts<'a>) -> Read<()> {
    loop {
        scanner.take_while(char::is_whitespace);
        if scanner.peek().is_none() {
            return Ok(());
        } else if scanner.eat("%") {
            scanner.skip_blanks();
            if !scanner.eat("start") {
                return Err(scanner.expected("`start`, the only directive (a comment starts with `#`)"));
            }
            scanner.skip_blanks();
            drafts.start = Some(scanner.nltk_category(has_features)?);
            scanner.skip_blanks();
        } else if !scanner.is_at_line_end() {
            scanner.production(has_features, drafts)?;
        }
        if !scanner.is_at_line_end() {
            return Err(scanner.expected("the end of the line"));
        }
        scanner.skip_line();
    }
}

impl<'a> Scanner<'a> {
    fn production(&mut self, has_features: bool, drafts: &mut Drafts<'a>) -> Read<()> {
        let head = self.nltk_category(has_features)?;
        self.skip_blanks();
        if !(self.eat("->") || self.eat("→")) {
            return Err(self.expected("`->`"));
        }
        let (mut body, mut probability) = (Vec::new(), None);
        loop {
            self.skip_blanks();
            let (spot, is_last) = (self.spot(), self.is_at_line_end());
            if is_last || self.eat("|") {
                self.check_copies(head.syntax.size())?;
                let body = std::mem::take(&mut body);
                drafts.rules.push(Draft { head: head.clone(), body, probability: probability.take() });
                if is_last {
                    return Ok(());
                }
            } else if let Some(given) = self.probability("[", "]")? {
                probability = Some(given);
            } else if let Some(word) = self.quoted(false)? {
                body.push(Part { role: Role::Word, syntax: Syntax::constant(word), spot });
            } else {
                body.push(self.nltk_category(has_features)?);
            }
        }
    }

    pub fn nltk_category(&mut self, has_features: bool) -> Read<Part<'a>> {
        let spot = self.spot();
        if self.peek() == Some('?') {
            return Err(self.fault(Problem::Unsupported("variables in place of a category")));
        } else if !self.peek().is_some_and(|first| is_name_character(first) || (first == '/' && !has_features)) {
            return Err(self.expected("a category, or a word in quotes"));
        }
        let syntax = match has_features {
            true => self.structure(&mut HashSet::default(), 0)?,
            false => Syntax::constant(self.name(|character| matches!(character, '/' | '^' | '<' | '>' | '-'))),
        };
        Ok(Part { role: Role::Category, syntax, spot })
    }

    /// A name, which ends before an arrow even if no space does.
    fn name(&mut self, is_also_allowed: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let is_end = |&(at, character): &(usize, char)| {
            !is_name_character(character) && (!is_also_allowed(character) || rest[at..].starts_with("->"))
        };
        self.take(rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at))
    }

    /// `(1)`, if it is next.
    fn mark(&mut self) -> Option<&'a str> {
        let mut ahead = *self;
        let digits = ahead.eat("(").then(|| ahead.take_while(|character| character.is_ascii_digit()))?;
        (!digits.is_empty() && ahead.eat(")")).then(|| {
            *self = ahead;
            self.skip_blanks();
            digits
        })
    }

    /// `marks` are those of the finished structures in this category.
    fn structure(&mut self, marks: &mut HashSet<&'a str>, depth: usize) -> Read<Syntax<'a>> {
        self.check_nesting(depth)?;
        let mut structure = Structure { mark: self.mark(), ..Structure::default() };
        let is_variable = self.eat("?");
        structure.kind = match self.name(|character| character == '-') {
            "" if !is_variable && self.peek() == Some('[') => None,
            "" => return Err(self.expected("a category or `[`")),
            name if is_variable => Some(Syntax::Variable(name)),
            name => Some(Syntax::constant(name)),
        };
        let is_probability = !matches!(self.clone().probability("[", "]"), Ok(None));
        if !is_probability && self.eat("[") {
            self.features(&mut structure, marks, depth)?;
        }
        if self.eat("/") {
            structure.features.push((RESERVED[SLASH as usize], self.structure(marks, depth + 1)?));
        }
        marks.extend(structure.mark);
        Ok(Syntax::Structure(Box::new(structure)))
    }

    fn features(&mut self, structure: &mut Structure<'a>, marks: &mut HashSet<&'a str>, depth: usize) -> Read<()> {
        loop {
            self.skip_blanks();
            if self.eat("]") {
                return Ok(());
            }
            let sign = [("+", TRUE), ("-", FALSE)].into_iter().find(|(sign, _)| self.eat(sign));
            let (spot, name) = (self.spot(), self.take_while(|c| is_name_character(c) || c == '.'));
            if name.is_empty() {
                return Err(self.expected("a feature or `]`"));
            } else if structure.features.iter().any(|(other, _)| *other == name) {
                return Err(Fault(spot, Problem::RepeatedFeature(name.into())));
            }
            self.skip_blanks();
            let value = if let Some((_, value)) = sign {
                Syntax::constant(RESERVED[value as usize])
            } else if self.eat("->") {
                self.skip_blanks();
                let (spot, mark) = (self.spot(), self.mark().ok_or_else(|| self.expected("a mark such as `(1)`"))?);
                if !marks.contains(mark) {
                    return Err(Fault(spot, Problem::UnknownMark(mark.into())));
                }
                Syntax::Reference(mark)
            } else if self.eat("=") {
                self.skip_blanks();
                self.value(marks, depth + 1)?
            } else {
                return Err(self.expected("`=`"));
            };
            structure.features.push((name, value));
            within(limits::RULE_LENGTH, "features", structure.features.len(), spot)?;
            self.skip_blanks();
            if !(self.eat(",") || self.peek() == Some(']')) {
                return Err(self.expected("`,` or `]`"));
            }
        }
    }

    /// Skips logic, which ends at the first `>` that is not in an arrow, or a tuple or a set with all that it holds.
    fn skip_semantics(&mut self) -> Read<()> {
        let (unclosed, mut depth) = (self.fault(Problem::Unclosed("value")), 0);
        loop {
            if self.eat("<") {
                while self.take_while(|character| character != '>' && character != '\n').ends_with('-') && self.eat(">")
                {
                }
                self.eat(">").then_some(()).ok_or_else(|| unclosed.clone())?;
            } else if self.quoted(false)?.is_none() {
                let next = self.peek().filter(|&next| next != '\n').ok_or_else(|| unclosed.clone())?;
                depth += i32::from("({".contains(next)) - i32::from(")}".contains(next));
                self.take(next.len_utf8());
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    fn value(&mut self, marks: &mut HashSet<&'a str>, depth: usize) -> Read<Syntax<'a>> {
        if let Some(text) = self.quoted(false)? {
            return Ok(Syntax::constant(text));
        }
        let mut ahead = *self;
        let (is_marked, is_variable) = (ahead.mark().is_some(), ahead.eat("?"));
        let name = ahead.name(|character| character == '-');
        if is_marked || ahead.peek() == Some('[') {
            return self.structure(marks, depth);
        } else if self.rest().starts_with(['<', '(', '{']) {
            let spot = self.spot();
            self.skip_semantics()?;
            return Ok(Syntax::Semantics(spot));
        } else if name.is_empty() {
            return Err(ahead.expected("a value"));
        }
        *self = ahead;
        Ok(if is_variable { Syntax::Variable(name) } else { Syntax::constant(name) })
    }
}
