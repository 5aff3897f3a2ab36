//! Terms and rules as text, in the grammar's own notation, which reads back the same.

use std::fmt;

use foldhash::{HashMap, HashMapExt};

use super::read::{ARGUMENT_PRIORITY, OPERATORS, is_name_character};
use super::rules::{Element, Rule, Rules, Symbol};
use super::term::{BLANK, EMPTY_LIST, FALSE, LIST, Name, SLASH, STRUCTURE, TRUE, TYPE, Term, Terms};
use super::{Notation, limits};

pub(super) struct Writer<'a> {
    pub rules: &'a Rules,
    pub terms: &'a Terms<'a>,
    /// A sentence's words that the grammar does not have, numbered after its names.
    pub new_words: &'a [String],
    /// The variables that are written by name. Any other is `_`, or a feature left out.
    pub variables: HashMap<u32, String>,
}

impl<'a> Writer<'a> {
    pub fn new(rules: &'a Rules, terms: &'a Terms<'a>, new_words: &'a [String]) -> Self {
        Self { rules, terms, new_words, variables: HashMap::new() }
    }

    /// Gives a number to each variable without a name that the terms hold twice.
    pub fn name_shared_variables(&mut self, terms: impl IntoIterator<Item = Term>) {
        let (mut unvisited, mut visits) = (Vec::from_iter(terms), HashMap::new());
        while let Some(term) = unvisited.pop() {
            let visits = visits.entry(term).and_modify(|visits| *visits += 1).or_insert(1);
            match term.as_variable() {
                Some(number) if *visits == 2 => _ = self.variables.entry(number).or_insert(format!("_{}", number + 1)),
                None if *visits <= 2 && self.terms.variables(term) > 0 => unvisited.extend(self.terms.arguments(term)),
                _ => {}
            }
        }
    }

    pub fn name(&self, name: Name) -> &'a str {
        match (name as usize).checked_sub(self.rules.names.len()) {
            Some(index) => &self.new_words[index],
            None => self.rules.names.text(name),
        }
    }

    /// A symbol with its arguments.
    pub fn category(&self, term: Term) -> String {
        let mut out = String::new();
        let (name, arguments) = self.terms.parts(term);
        match self.rules.notation {
            Notation::Prolog => self.compound(quoted(self.name(name), |_| true), arguments, &mut out),
            Notation::Nltk => out += self.name(name),
            Notation::Features => self.structure(term, false, &mut out),
        }
        shortened(out)
    }

    /// An argument, or the value of a feature.
    pub fn value(&self, term: Term) -> String {
        let mut out = String::new();
        match self.rules.notation {
            Notation::Features => self.feature_value(term, &mut out),
            _ => self.term(term, ARGUMENT_PRIORITY, &mut out),
        }
        shortened(out)
    }

    /// A term alone, or with its symbol's braces.
    pub fn element(&self, element: Element) -> String {
        match (element, self.rules.notation) {
            (Element::Call(symbol, term), _) if self.rules.symbol(symbol).is_condition => {
                format!("{{{}}}", self.value(term))
            }
            (Element::Call(_, term), _) => self.category(term),
            (Element::Word(BLANK), Notation::Prolog) => "['_']".into(),
            (Element::Word(EMPTY_LIST), Notation::Prolog) => "['[]']".into(),
            (word, Notation::Prolog) => format!("[{}]", self.value(word.term())),
            (word, _) => nltk_quoted(self.name(self.terms.parts(word.term()).0)),
        }
    }

    fn variable(&self, number: u32) -> &str {
        self.variables.get(&number).map_or("_", String::as_str)
    }

    fn compound(&self, name: String, arguments: &[Term], out: &mut String) {
        *out += &name;
        for (index, &argument) in arguments.iter().enumerate() {
            *out += if index == 0 { "(" } else { ", " };
            self.term(argument, ARGUMENT_PRIORITY, out);
        }
        *out += if arguments.is_empty() { "" } else { ")" };
    }

    fn term(&self, term: Term, highest: u32, out: &mut String) {
        if out.len() > limits::TERM_BYTES {
            return;
        } else if let Some(number) = term.as_variable() {
            return *out += self.variable(number);
        }
        let (name, arguments) = self.terms.parts(term);
        let text = self.name(name);
        match (name, arguments, OPERATORS.iter().find(|operator| operator.0 == text)) {
            (BLANK | EMPTY_LIST, [], _) => *out += text,
            (LIST, [_, _], _) => self.list(term, out),
            (_, &[left, right], Some(&(_, priority, sides))) => {
                let [open, close] = if priority > highest { ["(", ")"] } else { ["", ""] };
                *out += open;
                self.term(left, sides[0], out);
                // The spaces keep the sign apart from a minus or a comment.
                *out += &format!(" {text} ");
                self.term(right, sides[1], out);
                *out += close;
            }
            _ => self.compound(quoted(text, |first| first != '_' && !first.is_uppercase()), arguments, out),
        }
    }

    fn list(&self, mut list: Term, out: &mut String) {
        let mut before = "[";
        while let (LIST, &[item, tail]) = self.terms.parts(list) {
            *out += std::mem::replace(&mut before, ", ");
            self.term(item, ARGUMENT_PRIORITY, out);
            list = tail;
        }
        if list != Term::constant(EMPTY_LIST) {
            out.push('|');
            self.term(list, ARGUMENT_PRIORITY, out);
        }
        out.push(']');
    }

    /// The features of a structure that say something.
    pub fn features(&self, term: Term) -> impl Iterator<Item = (Name, Term)> {
        let (name, values) = self.terms.parts(term);
        let features = self.rules.features.get(&name).into_iter().flatten().copied().zip(values.iter().copied());
        features.filter(|&(feature, value)| match value.as_variable() {
            Some(number) => self.variables.contains_key(&number),
            None => (feature, value) != (SLASH, Term::constant(FALSE)),
        })
    }

    fn structure(&self, term: Term, needs_brackets: bool, out: &mut String) {
        let value_of =
            |wanted: Name| self.features(term).find(|(feature, _)| *feature == wanted).map(|(_, value)| value);
        let start = out.len();
        match (self.terms.parts(term).0, value_of(TYPE)) {
            // A category's name is never quoted, even with a hyphen.
            (_, Some(kind)) => match kind.as_constant() {
                Some(name) => *out += self.name(name),
                None => self.feature_value(kind, out),
            },
            (STRUCTURE, None) => {}
            (name, None) => *out += self.name(name),
        }
        let mut before = "[";
        for (feature, value) in self.features(term).filter(|(feature, _)| ![TYPE, SLASH].contains(feature)) {
            *out += std::mem::replace(&mut before, ", ");
            match value.as_constant() {
                Some(TRUE) => *out += &format!("+{}", self.name(feature)),
                Some(FALSE) => *out += &format!("-{}", self.name(feature)),
                _ => {
                    *out += &format!("{}=", self.name(feature));
                    self.feature_value(value, out);
                }
            }
        }
        if before != "[" {
            out.push(']');
        } else if needs_brackets || out.len() == start {
            *out += "[]";
        }
        if let Some(missing) = value_of(SLASH).filter(|_| out.len() <= limits::TERM_BYTES) {
            out.push('/');
            self.structure(missing, false, out);
        }
    }

    fn feature_value(&self, term: Term, out: &mut String) {
        match (term.as_variable(), term.as_constant().map(|name| self.name(name))) {
            _ if out.len() > limits::TERM_BYTES => {}
            (Some(number), _) => *out += &format!("?{}", self.variable(number)),
            (_, Some(text)) if !text.is_empty() && text.chars().all(is_name_character) => *out += text,
            (_, Some(text)) => *out += &nltk_quoted(text),
            _ => self.structure(term, true, out),
        }
    }
}

fn shortened(mut text: String) -> String {
    if text.len() > limits::TERM_BYTES {
        text.replace_range(text.floor_char_boundary(limits::TERM_BYTES).., "…");
    }
    text
}

fn quoted(text: &str, may_start: impl Fn(char) -> bool) -> String {
    if text.starts_with(may_start) && text.chars().all(is_name_character) {
        return text.into();
    }
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n"))
}

/// NLTK has no escapes, only a choice of quotes.
fn nltk_quoted(text: &str) -> String {
    match (text.contains('\''), text.contains('"')) {
        (false, _) => format!("'{text}'"),
        (true, false) => format!("\"{text}\""),
        (true, true) => format!("“{text}”"),
    }
}

impl Rules {
    fn rule_writer(&self, rule: &Rule) -> Writer<'_> {
        let mut writer = Writer::new(self, &self.terms, &[]);
        let named =
            (0..).zip(&rule.variables).filter_map(|(number, name)| Some((number, self.names.text((*name)?).into())));
        writer.variables.extend(named);
        writer.name_shared_variables(rule.body.iter().map(|element| element.term()).chain([rule.head]));
        writer
    }

    pub fn fits(&self, notation: Notation) -> bool {
        let is_nltk_name = |name: &str| {
            let is_word = |character: char| character.is_alphanumeric() || "_/".contains(character);
            name.starts_with(is_word) && !name.contains("->") && name.chars().all(|c| is_word(c) || "^<>-".contains(c))
        };
        let is_plain =
            |symbol: &Symbol| symbol.arity == 0 && !symbol.is_condition && is_nltk_name(self.names.text(symbol.name));
        let can_be_quoted = |&element: &Element| match element {
            Element::Word(word) => [['\'', '\n'], ['"', '\n']].iter().any(|ends| !self.names.text(word).contains(ends)),
            Element::Slot(_) => false,
            Element::Call(..) => true,
        };
        match (self.notation, notation) {
            (Notation::Prolog, Notation::Nltk) => {
                self.symbols.iter().all(is_plain) && self.all.iter().flat_map(|rule| &rule.body).all(can_be_quoted)
            }
            (Notation::Nltk, Notation::Prolog) => true,
            (own, wanted) => own == wanted,
        }
    }

    pub fn head_text(&self, rule: &Rule) -> String {
        self.rule_writer(rule).category(rule.head)
    }

    /// A rule without its probability and its full stop.
    pub fn rule_text(&self, rule: &Rule) -> String {
        let writer = self.rule_writer(rule);
        let is_clause = self.symbol(rule.symbol).is_condition;
        let part = |&element: &Element| if is_clause { writer.value(element.term()) } else { writer.element(element) };
        let (head, body) = (writer.category(rule.head), Vec::from_iter(rule.body.iter().map(part)));
        match (self.notation, is_clause, body.is_empty()) {
            (Notation::Prolog, true, true) => head,
            (Notation::Prolog, true, false) => format!("{head} :- {}", body.join(", ")),
            (Notation::Prolog, false, true) => format!("{head} --> []"),
            (Notation::Prolog, false, false) => format!("{head} --> {}", body.join(", ")),
            (_, _, true) => format!("{head} ->"),
            (_, _, false) => format!("{head} -> {}", body.join(" ")),
        }
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.notation {
            Notation::Prolog => writeln!(out, ":- start({}).", self.head_text(&self.start))?,
            _ => writeln!(out, "%start {}", self.head_text(&self.start))?,
        }
        for rule in &self.all {
            // Single precision is short to read, and has no exponent, which NLTK would refuse.
            let (text, probability) = (self.rule_text(rule), rule.probability as f32);
            match (self.notation, self.has_probabilities) {
                (Notation::Prolog, true) => writeln!(out, "{probability} :: {text}."),
                (Notation::Prolog, false) => writeln!(out, "{text}."),
                (_, true) => writeln!(out, "{text} [{probability}]"),
                (_, false) => writeln!(out, "{text}"),
            }?;
        }
        Ok(())
    }
}
