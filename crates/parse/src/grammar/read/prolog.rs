//! Prolog's notation: grammar rules, and the facts and clauses that they call in braces.

use super::scanner::{Read, Scanner, is_name_character, within};
use super::syntax::{Draft, Drafts, Part, Role, Syntax};
use crate::grammar::rules::Fault;
use crate::grammar::term::{EMPTY_LIST, LIST, RESERVED};
use crate::grammar::{Problem, limits};

/// The infix operators of terms: each with its priority, and the highest that its left and right sides may have.
pub(in crate::grammar) const OPERATORS: [(&str, u32, [u32; 2]); 7] = [
    ("=", 700, [699, 699]),
    ("+", 500, [500, 499]),
    ("-", 500, [500, 499]),
    ("*", 400, [400, 399]),
    ("/", 400, [400, 399]),
    (":", 200, [199, 200]),
    ("^", 200, [199, 200]),
];
pub(in crate::grammar) const ARGUMENT_PRIORITY: u32 = 999;
/// Directives that change nothing here, so that a file can serve Prolog as well.
const IGNORED_DIRECTIVES: [&str; 7] =
    ["table", "dynamic", "discontiguous", "module", "use_module", "set_prolog_flag", "encoding"];
const BUILT_INS: Problem = Problem::Unsupported("cuts, negation, if-then-else, comparisons and arithmetic");

type Alternatives<'a> = Vec<Vec<Part<'a>>>;

fn is_sign(character: char) -> bool {
    "+-*/\\^<>=~:.?@#&$".contains(character)
}

pub(super) fn read<'a>(mut scanner: Scanner<'a>, drafts: &mut Drafts<'a>) -> Read<()> {
    loop {
        scanner.skip_layout()?;
        match scanner.peek() {
            None => return Ok(()),
            Some('#') => scanner.skip_line(),
            _ if scanner.eat(":-") => scanner.directive(drafts)?,
            _ => scanner.clause(drafts)?,
        }
    }
}

impl<'a> Scanner<'a> {
    fn skip_layout(&mut self) -> Read<()> {
        loop {
            self.take_while(char::is_whitespace);
            if self.eat("%") {
                self.skip_line();
            } else if self.rest().starts_with("/*") {
                let end = self.rest()[2..].find("*/").ok_or_else(|| self.fault(Problem::Unclosed("comment")))?;
                self.take(end + 4);
            } else {
                return Ok(());
            }
        }
    }

    /// Takes `text` if it is next. Otherwise nothing is skipped, so that an error points to where it is missing.
    fn next_is(&mut self, text: &str) -> Read<bool> {
        let mut ahead = *self;
        ahead.skip_layout()?;
        let is_next = ahead.eat(text);
        if is_next {
            *self = ahead;
        }
        Ok(is_next)
    }

    fn require(&mut self, text: &str, expected: &'static str) -> Read<()> {
        if self.next_is(text)? {
            return Ok(());
        }
        self.skip_blanks();
        let is_built_in = ["->", "\\=", "==", "=<", "=:=", "=\\=", "=..", "<", ">", "is "];
        let is_built_in = text != "-->" && is_built_in.iter().any(|sign| self.rest().starts_with(sign));
        Err(if is_built_in { self.fault(BUILT_INS) } else { self.expected(expected) })
    }

    fn directive(&mut self, drafts: &mut Drafts<'a>) -> Read<()> {
        self.skip_layout()?;
        let spot = self.spot();
        match self.take_while(is_name_character) {
            "start" => {
                self.require("(", "`(`")?;
                self.skip_layout()?;
                drafts.start = Some(self.prolog_category(Role::Category)?);
                self.require(")", "`)`")?;
            }
            name if IGNORED_DIRECTIVES.contains(&name) => {
                while self.peek().is_some_and(|character| character != '.') {
                    if self.quoted(true)?.is_none() {
                        self.take_while(|character| !"'\".".contains(character));
                    }
                }
            }
            _ => return Err(Fault(spot, Problem::Unsupported("directives other than `:- start(…).`"))),
        }
        self.require(".", "`.`")
    }

    fn clause(&mut self, drafts: &mut Drafts<'a>) -> Read<()> {
        let shared = self.probability("", "::")?;
        self.skip_layout()?;
        let mut head = self.prolog_category(Role::Category)?;
        if self.next_is(".")? {
            head.role = Role::Condition;
            drafts.rules.push(Draft { head, body: Vec::new(), probability: shared });
            return Ok(());
        } else if self.next_is(":-")? {
            head.role = Role::Condition;
        } else if !self.next_is("→")? {
            self.require("-->", "`-->`")?;
        }
        let mut bodies = Vec::new();
        loop {
            let alternatives = self.sequence(head.role, 0)?;
            self.skip_blanks();
            let own = self.probability("[", "]")?.map(|probability| probability / alternatives.len() as f64);
            self.check_copies(head.syntax.size() * alternatives.len())?;
            bodies.extend(alternatives.into_iter().map(|body| (body, own)));
            if !(self.next_is(";")? || self.next_is("|")?) {
                break;
            }
        }
        self.require(".", "`,`, `;` or the `.` that ends the rule")?;
        let share = shared.map(|probability| probability / bodies.len() as f64);
        let draft = |(body, own): (_, Option<f64>)| Draft { head: head.clone(), body, probability: own.or(share) };
        drafts.rules.extend(bodies.into_iter().map(draft));
        Ok(())
    }

    fn alternatives(&mut self, role: Role, depth: usize) -> Read<Alternatives<'a>> {
        self.check_nesting(depth)?;
        let mut alternatives = self.sequence(role, depth)?;
        while self.next_is(";")? || self.next_is("|")? {
            alternatives.extend(self.sequence(role, depth)?);
            within(limits::ALTERNATIVES, "alternatives in a rule", alternatives.len(), self.spot())?;
        }
        Ok(alternatives)
    }

    /// Items between commas, with the alternatives inside them multiplied out.
    fn sequence(&mut self, role: Role, depth: usize) -> Read<Alternatives<'a>> {
        let mut bodies = self.item(role, depth)?;
        while self.next_is(",")? {
            let endings = self.item(role, depth)?;
            within(limits::ALTERNATIVES, "alternatives in a rule", bodies.len() * endings.len(), self.spot())?;
            self.check_copies(
                bodies.len() * endings.len() + copies(&bodies, endings.len()) + copies(&endings, bodies.len()),
            )?;
            if let [ending] = &endings[..] {
                bodies.iter_mut().for_each(|body| body.extend_from_slice(ending));
            } else {
                let joined = |body: Vec<_>| endings.iter().map(move |ending| [&body[..], ending].concat());
                bodies = bodies.into_iter().flat_map(joined).collect();
            }
        }
        Ok(bodies)
    }

    fn item(&mut self, role: Role, depth: usize) -> Read<Alternatives<'a>> {
        self.skip_layout()?;
        for (open, close, expected, inner) in [("(", ")", "`)`", role), ("{", "}", "`}`", Role::Condition)] {
            if self.eat(open) {
                let alternatives = self.alternatives(inner, depth + 1)?;
                self.require(close, expected)?;
                return Ok(alternatives);
            }
        }
        if self.rest().starts_with('!') || self.rest().starts_with("\\+") {
            return Err(self.fault(BUILT_INS));
        }
        let spot = self.spot();
        let parts = if role == Role::Condition {
            match self.term(ARGUMENT_PRIORITY, depth)? {
                Syntax::Compound(name, arguments) if name == "true" && arguments.is_empty() => Vec::new(),
                Syntax::Variable(_) => return Err(Fault(spot, BUILT_INS)),
                syntax => vec![Part { role, syntax, spot }],
            }
        } else if self.eat("[") {
            self.words()?
        } else if self.rest().starts_with(['"', '“']) {
            let word = |word: &str| Part { role: Role::Word, syntax: Syntax::constant(word.to_owned()), spot };
            self.quoted(true)?.unwrap_or_default().split_whitespace().map(word).collect()
        } else {
            vec![self.prolog_category(role)?]
        };
        Ok(vec![parts])
    }

    fn words(&mut self) -> Read<Vec<Part<'a>>> {
        let mut words = Vec::new();
        while !self.next_is("]")? {
            if !words.is_empty() {
                self.require(",", "`,` or `]` (a word with punctuation in it needs quotes)")?;
            }
            self.skip_layout()?;
            let spot = self.spot();
            words.push(Part { role: Role::Word, syntax: self.constant_or_variable("a word")?, spot });
        }
        Ok(words)
    }

    /// A category may start with a capital, as textbooks write it, though Prolog would see a variable.
    pub fn prolog_category(&mut self, role: Role) -> Read<Part<'a>> {
        let spot = self.spot();
        let name = match self.quoted(true)? {
            Some(name) => name,
            None if self.peek().is_some_and(is_name_character) => self.take_while(is_name_character).into(),
            None => return Err(self.expected("a category, or words in `[ ]`")),
        };
        let mut ahead = *self;
        ahead.skip_blanks();
        if ahead.peek() == Some('(') {
            *self = ahead;
        }
        Ok(Part { role, syntax: Syntax::Compound(name, self.arguments(0)?), spot })
    }

    fn arguments(&mut self, depth: usize) -> Read<Vec<Syntax<'a>>> {
        let mut arguments = Vec::new();
        if self.eat("(") {
            while arguments.is_empty() || self.next_is(",")? {
                arguments.push(self.term(ARGUMENT_PRIORITY, depth + 1)?);
                within(limits::RULE_LENGTH, "arguments", arguments.len(), self.spot())?;
            }
            self.require(")", "`,` or `)`")?;
        }
        Ok(arguments)
    }

    fn term(&mut self, highest: u32, depth: usize) -> Read<Syntax<'a>> {
        self.check_nesting(depth)?;
        let (mut term, mut term_priority) = (self.operand(depth)?, 0);
        loop {
            let mut ahead = *self;
            ahead.skip_layout()?;
            let sign = ahead.take_while(is_sign);
            let fits = |(name, priority, [left, _]): &&(&str, u32, [u32; 2])| {
                *name == sign && *priority <= highest && term_priority <= *left
            };
            let Some(&(name, priority, [_, right])) = OPERATORS.iter().find(fits) else { return Ok(term) };
            *self = ahead;
            term = Syntax::Compound(name.into(), vec![term, self.term(right, depth + 1)?]);
            term_priority = priority;
            // A chain of operators nests to the left, without any recursion here.
            self.check_nesting(depth + height(&term))?;
        }
    }

    fn operand(&mut self, depth: usize) -> Read<Syntax<'a>> {
        self.skip_layout()?;
        if self.eat("(") {
            let term = self.term(ARGUMENT_PRIORITY, depth + 1)?;
            self.require(")", "`)`")?;
            return Ok(term);
        }
        if self.eat("[") {
            return self.list(depth);
        }
        Ok(match self.constant_or_variable("a term")? {
            Syntax::Compound(name, _) => Syntax::Compound(name, self.arguments(depth)?),
            variable => variable,
        })
    }

    fn list(&mut self, depth: usize) -> Read<Syntax<'a>> {
        let (mut items, mut tail) = (Vec::new(), Syntax::constant(RESERVED[EMPTY_LIST as usize]));
        if self.next_is("]")? {
            return Ok(tail);
        }
        while items.is_empty() || self.next_is(",")? {
            items.push(self.term(ARGUMENT_PRIORITY, depth + items.len() + 1)?);
        }
        if self.next_is("|")? {
            tail = self.term(ARGUMENT_PRIORITY, depth + items.len())?;
        }
        self.require("]", "`,`, `|` or `]`")?;
        Ok(items
            .into_iter()
            .rfold(tail, |tail, item| Syntax::Compound(RESERVED[LIST as usize].into(), vec![item, tail])))
    }

    fn constant_or_variable(&mut self, expected: &'static str) -> Read<Syntax<'a>> {
        if let Some(name) = self.quoted(true)? {
            return Ok(Syntax::constant(name));
        }
        let is_digit = |character: char| character.is_ascii_digit();
        let rest = self.rest();
        Ok(match self.peek() {
            Some(first) if first == '_' || first.is_uppercase() => Syntax::Variable(self.take_while(is_name_character)),
            _ if rest.strip_prefix('-').unwrap_or(rest).starts_with(is_digit) => {
                self.eat("-");
                self.take_while(is_name_character);
                if self.rest().strip_prefix('.').is_some_and(|fraction| fraction.starts_with(is_digit)) {
                    self.take(1);
                    self.take_while(is_digit);
                }
                Syntax::constant(&rest[..rest.len() - self.rest().len()])
            }
            Some(first) if is_name_character(first) => Syntax::constant(self.take_while(is_name_character)),
            Some(first) if is_sign(first) => Syntax::constant(self.take_while(is_sign)),
            Some('!' | ';') => Syntax::constant(self.take(1)),
            _ => return Err(self.expected(expected)),
        })
    }
}

/// How many names are copied when each alternative is used so many times.
fn copies(alternatives: &Alternatives, uses: usize) -> usize {
    if uses == 1 { 0 } else { (uses - 1) * alternatives.iter().flatten().map(|part| part.syntax.size()).sum::<usize>() }
}

fn height(term: &Syntax) -> usize {
    let Syntax::Compound(_, arguments) = term else { return 0 };
    arguments.iter().map(|argument| 1 + height(argument)).max().unwrap_or(0)
}
