//! The prose of LaTeX. Macros are not expanded: `data/latex.txt` says what the usual ones do.

use super::latex_commands::{Command, Environment, Macros, accented, symbol};
use super::{MAX_NESTING, Prose, is_among};
use crate::{Block, Problem};

/// A `[` that is not closed within this many bytes is text.
const MAX_OPTION_BYTES: usize = 1024;
const CONDITIONALS: &str = "if iffalse iftrue ifx ifnum ifdim ifodd ifcase ifdefined ifmmode";

pub(crate) fn read(source: &str, macros: &Macros) -> Prose {
    let mut scanner = Scanner { source, at: 0, macros, prose: Prose::default(), depth: 0, environments: Vec::new() };
    scanner.preamble();
    while scanner.group_body() {
        scanner.prose.fail(scanner.at - 1, Problem::Unopened("}".into()));
    }
    if let Some(&(name, start, _)) = scanner.environments.last() {
        scanner.unclosed(start, &format!("\\begin{{{name}}}"));
    }
    scanner.prose
}

struct Scanner<'a> {
    source: &'a str,
    at: usize,
    macros: &'a Macros,
    prose: Prose,
    /// How many groups are open.
    depth: usize,
    /// The name and the start of each open environment, and the kind of block around it.
    environments: Vec<(&'a str, usize, Block)>,
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn unclosed(&mut self, start: usize, what: &str) {
        self.prose.fail(start, Problem::Unclosed(what.into()));
    }

    /// Of what comes before `\begin{document}`, reads only the comments and the title.
    fn preamble(&mut self) {
        let is_live = |line: &&str| line.trim_start().starts_with("\\begin{document}");
        let Some(line) = self.source.lines().find(is_live) else { return };
        let end = line.as_ptr().addr() - self.source.as_ptr().addr();
        while let Some(skip) = self.source.get(self.at..end).and_then(|rest| rest.find(['%', '\\'])) {
            self.at += skip;
            if self.rest().starts_with('%') {
                self.comment();
            } else if self.rest().strip_prefix("\\title").is_some_and(|rest| rest.starts_with(['{', '['])) {
                self.command();
            } else {
                self.at = self.source.ceil_char_boundary(self.at + 2);
            }
        }
        self.at = self.at.max(end);
    }

    /// Reads prose up to the `}` that closes the open group; false if the source ends first.
    fn group_body(&mut self) -> bool {
        while let Some(skip) = self.rest().find(['\\', '{', '}', '%', '$', '~', '&', '`', '\'', '-', '\n']) {
            self.prose.text(&self.rest()[..skip], self.at);
            self.at += skip;
            let start = self.at;
            match self.rest().as_bytes()[0] {
                b'\\' => self.command(),
                b'{' => self.group(),
                b'}' => return self.eat("}"),
                b'%' => self.comment(),
                b'$' => {
                    let closing = if self.rest().starts_with("$$") { "$$" } else { "$" };
                    self.at += closing.len();
                    self.maths(start, closing);
                }
                b'\n' => {
                    self.at += 1;
                    self.prose.space(start..self.at);
                    self.end_paragraph_at_blank_line();
                }
                b'&' => {
                    self.at += 1;
                    self.prose.end_paragraph();
                }
                _ => {
                    let marks = [("---", "—"), ("--", "–"), ("``", "\""), ("''", "\""), ("~", " "), ("-", "-")];
                    let (written, meant) =
                        marks.into_iter().find(|(written, _)| self.rest().starts_with(written)).unwrap_or(("'", "'"));
                    self.at += written.len();
                    self.prose.decoded(meant, start..self.at);
                }
            }
        }
        self.prose.text(self.rest(), self.at);
        self.at = self.source.len();
        false
    }

    fn at_blank_line(&self) -> bool {
        self.rest().trim_start_matches([' ', '\t', '\r']).starts_with('\n')
    }

    fn end_paragraph_at_blank_line(&mut self) {
        if self.at_blank_line() {
            self.prose.end_paragraph();
        }
    }

    /// Reads the group that opens here as prose.
    fn group(&mut self) {
        let start = self.at;
        if self.depth + self.environments.len() >= MAX_NESTING {
            return self.give_up(start);
        }
        self.at += 1;
        if self.eat("\\tt ") || self.eat("\\ttfamily ") {
            self.at = start;
            let code = self.skip_group(true).split_once(' ').map_or("", |(_, code)| code);
            return self.prose.code(code, start..self.at);
        }
        self.depth += 1;
        if !self.group_body() && !self.prose.is_too_deep() {
            self.unclosed(start, "{");
        }
        self.depth -= 1;
    }

    fn give_up(&mut self, start: usize) {
        self.prose.too_deep(start);
        self.at = self.source.len();
    }

    /// A comment also takes its line's end and the next line's indentation.
    fn comment(&mut self) {
        let (start, line) = (self.at, self.rest().split('\n').next().unwrap_or_default());
        self.prose.comment(line.trim_start_matches('%'), start..start + line.trim_end().len());
        self.prose.unseen();
        self.at += line.len();
        self.eat("\n");
        self.end_paragraph_at_blank_line();
        self.at = self.source.len() - self.rest().trim_start_matches([' ', '\t']).len();
    }

    /// Passes a formula. As in TeX, none goes on past a blank line.
    fn maths(&mut self, start: usize, closing: &str) {
        let (opening, mut depth) = (&self.source[start..self.at], 0usize);
        while depth > 0 || !self.eat(closing) {
            let next = self.rest().chars().next();
            self.at += next.map_or(0, char::len_utf8);
            match next {
                Some('\\') => self.at = self.source.ceil_char_boundary(self.at + 1),
                Some('%') => self.at += self.rest().find('\n').unwrap_or(self.rest().len()),
                Some('{') => depth += 1,
                Some('}') => depth = depth.saturating_sub(1),
                Some(next) if next != '\n' || !self.at_blank_line() => {}
                _ => return self.unclosed(start, opening),
            }
        }
        let formula = &self.source[start..self.at - closing.len()];
        self.formula(start, formula, closing.len() > 1 && closing != "\\)");
    }

    /// A formula that is set on its own line often holds the punctuation of its sentence.
    fn formula(&mut self, start: usize, formula: &str, is_displayed: bool) {
        let last = formula.rsplit_once("\\label").filter(|(_, label)| label.trim_end().ends_with('}'));
        let last = last.map_or(formula, |(before, _)| before).trim_end();
        self.prose.object(start..self.at);
        if is_displayed {
            if last.ends_with(['.', ',']) {
                self.prose.implied(&last[last.len() - 1..], self.at..self.at);
            } else {
                self.prose.end_display();
            }
        }
    }

    /// Passes the group that opens here, and returns what is in it. In an address, `%` starts no comment.
    fn skip_group(&mut self, has_comments: bool) -> &'a str {
        let (start, mut depth) = (self.at, 0);
        while let Some(skip) = self.rest().find(['{', '}', '\\', '%']) {
            self.at += skip + 1;
            match self.source.as_bytes()[self.at - 1] {
                b'{' if depth == MAX_NESTING => self.give_up(self.at - 1),
                b'{' => depth += 1,
                b'}' if depth == 1 => return &self.source[start + 1..self.at - 1],
                b'}' => depth -= 1,
                b'\\' => self.at = self.source.ceil_char_boundary(self.at + 1),
                _ if has_comments => self.at += self.rest().find('\n').unwrap_or(self.rest().len()),
                _ => {}
            }
        }
        self.unclosed(start, "{");
        self.at = self.source.len();
        ""
    }

    /// Passes optional arguments in square brackets, and Beamer's overlays.
    fn skip_options(&mut self) {
        while let Some(closing) = [('[', ']'), ('<', '>')].iter().find(|pair| self.rest().starts_with(pair.0)) {
            let mut depth = 0;
            let closes = |byte: u8| {
                depth += i32::from(byte == b'{') - i32::from(byte == b'}');
                depth == 0 && char::from(byte) == closing.1
            };
            let reach = if closing.0 == '[' { MAX_OPTION_BYTES } else { 12 };
            let Some(length) = self.rest().bytes().take(reach).position(closes) else { return };
            self.at += length + 1;
        }
    }

    fn skip_arguments(&mut self) {
        self.skip_options();
        while self.rest().starts_with('{') {
            self.skip_group(true);
            self.skip_options();
        }
    }

    /// Moves to the next argument, which white space but no blank line may precede, and says whether there is one.
    fn reach_argument(&mut self) -> bool {
        self.skip_options();
        let rest = self.rest().trim_start();
        let next = self.source.len() - rest.len();
        let is_there = rest.starts_with('{') && self.source[self.at..next].matches('\n').count() < 2;
        self.at = if is_there { next } else { self.at };
        is_there
    }

    fn prose_argument(&mut self) {
        if self.reach_argument() {
            self.group();
        }
    }

    fn command(&mut self) {
        let start = self.at;
        let letters = self.rest()[1..].bytes().take_while(u8::is_ascii_alphabetic).count();
        self.at = self.source.ceil_char_boundary(start + 1 + letters.max(1));
        let name = &self.source[start + 1..self.at];
        if let Some(symbol) = symbol(name) {
            if !self.eat("{}") && symbol.starts_with(char::is_alphabetic) {
                self.eat(" ");
            }
            return self.prose.decoded(symbol, start..self.at);
        }
        if let Some((letter, length)) = accented(name, self.rest()) {
            self.at += length;
            return self.prose.decoded(letter.encode_utf8(&mut [0; 4]), start..self.at);
        }
        match name {
            "(" => self.maths(start, "\\)"),
            "[" => self.maths(start, "\\]"),
            "\\" | "newline" | "tabularnewline" => {
                self.eat("*");
                self.skip_options();
                self.prose.line_break();
            }
            "begin" if self.reach_argument() => self.begin(start),
            "end" if self.reach_argument() => self.end(),
            "item" => {
                self.at = self.source.len() - self.rest().trim_start_matches(' ').len();
                self.skip_options();
                self.prose.end_paragraph();
            }
            "iffalse" => self.skip_conditional(),
            "-" | "/" | "@" | "!" | "" => {}
            _ if letters == 0 => self.prose.space(start..self.at),
            _ => {
                self.eat("*");
                self.apply(self.macros.command(name), name, start);
            }
        }
    }

    fn apply(&mut self, command: Command, name: &str, start: usize) {
        match command {
            Command::Text(skipped) => {
                for _ in 0..skipped {
                    if self.reach_argument() {
                        self.skip_group(name != "href");
                    }
                }
                self.prose_argument();
            }
            Command::Quote => {
                self.prose.implied("\"", start..self.at);
                self.prose_argument();
                self.prose.implied("\"", self.at..self.at);
            }
            Command::Code | Command::Verbatim => {
                let code = self.code_argument(command == Command::Verbatim || name != "texttt");
                self.prose.code(&code.replace("\\_", "_"), start..self.at);
            }
            Command::Heading => {
                self.prose.end_paragraph();
                let outer = std::mem::replace(&mut self.prose.block, Block::Heading);
                self.prose_argument();
                self.prose.end_paragraph();
                self.prose.block = outer;
            }
            Command::Note => {
                let (host, outer) = (self.prose.start_note(), std::mem::take(&mut self.prose.block));
                self.prose_argument();
                self.prose.end_note(host);
                self.prose.block = outer;
            }
            Command::Definition => self.skip_definition(name),
            Command::Switch => self.prose.unseen(),
            Command::Space => self.prose.space(start..self.at),
            Command::Paragraph => self.prose.end_paragraph(),
            Command::Unseen | Command::Display | Command::Object => {
                self.skip_arguments();
                match command {
                    Command::Unseen => self.prose.unseen(),
                    Command::Display => self.prose.end_display(),
                    _ => self.prose.object(start..self.at),
                }
            }
        }
    }

    /// Passes `{code}` or, if it is verbatim, `|code|` between any two like marks.
    fn code_argument(&mut self, is_verbatim: bool) -> &'a str {
        if self.reach_argument() {
            return self.skip_group(!is_verbatim);
        }
        let mut characters = self.rest().chars();
        let Some(mark) = characters.next().filter(|mark| is_verbatim && mark.is_ascii_punctuation()) else { return "" };
        let rest = characters.as_str();
        let length = rest.find([mark, '\n']).filter(|&length| rest[length..].starts_with(mark));
        self.at += length.map_or(0, |length| length + 2);
        &rest[..length.unwrap_or(0)]
    }

    /// Passes all up to the `\else` or the `\fi` of an `\iffalse`. Conditionals inside it have their own.
    fn skip_conditional(&mut self) {
        let mut depth = 0usize;
        while let Some(skip) = self.rest().find('\\') {
            let name = &self.rest()[skip + 1..];
            let name = &name[..name.bytes().take_while(u8::is_ascii_alphabetic).count()];
            self.at = self.source.ceil_char_boundary(self.at + skip + 1 + name.len().max(1));
            match name {
                "fi" | "else" if depth == 0 => return,
                "fi" => depth -= 1,
                _ => depth += usize::from(is_among(name, CONDITIONALS)),
            }
        }
        self.at = self.source.len();
    }

    fn skip_definition(&mut self, name: &str) {
        if self.eat("\\") {
            self.at += self.rest().find(['{', '\n']).unwrap_or(self.rest().len());
        }
        while name != "let" && self.reach_argument() {
            self.skip_group(true);
        }
        self.prose.unseen();
    }

    fn begin(&mut self, start: usize) {
        let name = self.skip_group(true);
        let environment = self.macros.environment(name);
        if let Environment::Prose(block) = environment {
            if self.depth + self.environments.len() >= MAX_NESTING {
                return self.give_up(start);
            }
            if block.is_quoted() {
                self.skip_options()
            } else {
                self.skip_arguments()
            }
            self.prose.end_paragraph();
            self.environments.push((name, start, self.prose.block));
            self.prose.block = block.within(self.prose.block);
            return;
        }
        let closing = format!("\\end{{{name}}}");
        let Some((body, _)) = self.rest().split_once(&closing) else {
            self.at = self.source.len();
            return self.unclosed(start, &format!("\\begin{{{name}}}"));
        };
        self.at += body.len() + closing.len();
        if environment == Environment::Maths {
            self.formula(start, body, name != "math");
        } else {
            self.prose.end_display();
        }
    }

    fn end(&mut self) {
        let name = self.skip_group(true);
        self.prose.end_display();
        // A macro may have begun it.
        let Some(index) = self.environments.iter().rposition(|open| open.0 == name) else { return };
        if let Some(&(inner, start, _)) = self.environments.get(index + 1) {
            self.unclosed(start, &format!("\\begin{{{inner}}}"));
        }
        self.prose.block = self.environments[index].2;
        self.environments.truncate(index);
        if name == "document" {
            self.at = self.source.len();
        }
    }
}
