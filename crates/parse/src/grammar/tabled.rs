//! The parser for grammars with arguments: resolution with a table of answers for each call at each position, so that
//! left recursion ends and no work is done twice.

use foldhash::{HashMap, HashMapExt};

use super::forest::{Builder, Forest, Label, NOTHING, NodeId};
use super::program::{Clause, Program};
use super::rules::{Element, RuleId, SymbolId};
use super::term::{Name, Term};
use super::unify::{Framed, Overrun, STORING_STEPS, Unifier};
use super::{Error, Grammar, Notation};

/// A call that says nothing about its arguments.
const OPEN_CALL: Term = Term::variable(0);
/// The values of a rule's variables while none has one.
const NO_VALUES: Term = Term::constant(0);
/// How many ever larger calls a symbol may make of itself at one position, before they are made open calls.
const GROWING_CALLS: u32 = 64;
const CLASHES_KEPT: usize = 32;
const MEETINGS_KEPT: usize = 1 << 16;
/// Tables start with room for a short sentence, on which growing them would take a third of the time.
const FIRST_ROOM: usize = 28;

/// What there is to read.
#[derive(Clone, Copy)]
pub(super) enum Text<'a> {
    Words(&'a [Name]),
    /// Words after which anything may come.
    Prefix(&'a [Name]),
    /// Every sentence of this length; the forest has a [`Label::Word`] for each word.
    Length(usize),
    /// Every sentence, with no track kept of words or positions.
    Anything,
}

#[derive(Clone, Copy)]
pub(super) struct Settings {
    /// Whether a call passes its arguments down. If not, answers are found bottom-up and tested afterwards, which is
    /// far less work where categories have dozens of features.
    pub passes_arguments: bool,
    pub records_clashes: bool,
    /// Whether one parse is enough.
    pub stops_at_first: bool,
    pub steps: usize,
}

/// A failed unification: the call, what it met, and the innermost pair that differed, as the arguments of `terms`.
pub(super) struct Clash {
    pub rule: RuleId,
    pub terms: Term,
    /// The table whose call it was, if the clash was with the head of the rule.
    table: Option<u32>,
}

struct Table {
    symbol: SymbolId,
    position: u32,
    call: Term,
    /// The table that first made this call.
    caller: Option<u32>,
    answers: Vec<Answer>,
    waiting: Vec<Item>,
}

#[derive(Clone, Copy)]
struct Answer {
    end: u32,
    term: Term,
    node: NodeId,
}

/// A rule that has been read up to `dot`, which is at the position `end`.
#[derive(Clone, Copy)]
struct Item {
    table: u32,
    rule: RuleId,
    dot: u32,
    end: u32,
    values: Term,
    node: NodeId,
}

/// A rule that meets a term: an answer at its dot, or without a dot the call that starts it. What comes of that is
/// the same wherever in the sentence it happens.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Meeting {
    rule: RuleId,
    dot: Option<u32>,
    values: Term,
    term: Term,
}

enum Task {
    Start(u32),
    Item(Item),
    Answer(u32, Answer),
}

pub(super) struct Tabled<'a> {
    grammar: &'a Grammar,
    program: &'a Program,
    text: Text<'a>,
    settings: Settings,
    pub unifier: Unifier<'a>,
    forest: Builder,
    tasks: Vec<Task>,
    tables: Vec<Table>,
    table_numbers: HashMap<(SymbolId, u32, Term), u32>,
    growing_calls: HashMap<(SymbolId, u32), u32>,
    item_nodes: HashMap<(u32, RuleId, u32, u32, Term), NodeId>,
    answer_nodes: HashMap<(u32, u32, Term), NodeId>,
    word_nodes: HashMap<(u32, Name), NodeId>,
    /// What the rule [carries](Self::carried) on from each recent meeting; `None` if it did not unify.
    meetings: HashMap<Meeting, Option<Term>>,
    /// The rule being worked on, to name if a limit is met.
    current_rule: RuleId,
    /// The position and the word of each [`Label::Word`].
    pub words: Vec<(u32, Name)>,
    /// How many words some analysis has read.
    pub furthest: u32,
    /// The words that could follow a [`Text::Prefix`], each with its rule. `None` is any word.
    pub expected: Vec<(RuleId, Option<Name>)>,
    /// By position.
    clashes: HashMap<u32, Vec<Clash>>,
}

impl Grammar {
    pub(super) fn settings(&self, steps: usize) -> Settings {
        let passes_arguments = self.rules.notation != Notation::Features;
        Settings { passes_arguments, records_clashes: false, stops_at_first: false, steps }
    }
}

impl<'a> Tabled<'a> {
    pub fn run(grammar: &'a Grammar, text: Text<'a>, settings: Settings) -> Result<Self, Error> {
        let program = grammar.program();
        let mut parser = Self {
            grammar,
            program,
            text,
            settings,
            unifier: Unifier::new(&program.terms, settings.steps),
            forest: Builder::new(),
            tasks: Vec::with_capacity(FIRST_ROOM),
            tables: Vec::new(),
            table_numbers: HashMap::with_capacity(FIRST_ROOM),
            growing_calls: HashMap::new(),
            item_nodes: HashMap::with_capacity(FIRST_ROOM),
            answer_nodes: HashMap::with_capacity(FIRST_ROOM),
            word_nodes: HashMap::new(),
            meetings: HashMap::with_capacity(FIRST_ROOM),
            current_rule: 0,
            words: Vec::new(),
            furthest: 0,
            expected: Vec::new(),
            clashes: HashMap::new(),
        };
        parser.table(grammar.rules.start.symbol, 0, program.goal, None);
        // Last in, first out, so that terms that grow meet the limit on depth before they fill the memory.
        while let Some(task) = parser.tasks.pop() {
            parser.perform(task).map_err(|overrun| grammar.rules.overrun(parser.current_rule, overrun))?;
            parser.forest.check_size()?;
            if settings.stops_at_first
                && parser.tables[0].answers.last().is_some_and(|last| last.end == parser.length())
            {
                break;
            }
        }
        Ok(parser)
    }

    fn length(&self) -> u32 {
        match self.text {
            Text::Words(words) | Text::Prefix(words) => words.len() as u32,
            Text::Length(length) => length as u32,
            Text::Anything => 0,
        }
    }

    pub fn accepts(&self) -> bool {
        self.tables[0].answers.iter().any(|answer| answer.end == self.length())
    }

    /// The clashes where the last analyses died. Trying a rule that reads nothing, or one of several for a call that
    /// succeeded, is the normal course of parsing and is left out.
    pub fn last_clashes(&self) -> impl Iterator<Item = &Clash> {
        self.clashes.get(&self.furthest).into_iter().flatten().filter(|clash| {
            let Some(table) = clash.table.map(|table| &self.tables[table as usize]) else { return true };
            match self.grammar.rules.rule(clash.rule).body.first() {
                Some(Element::Word(_)) => true,
                None if !self.grammar.rules.symbol(table.symbol).is_condition => false,
                _ => table.answers.is_empty(),
            }
        })
    }

    pub fn into_forest(mut self) -> Forest {
        if !self.accepts() {
            return Forest::default();
        }
        let (root, length) = (self.forest.node(), self.length());
        for answer in self.tables[0].answers.iter().filter(|answer| answer.end == length) {
            self.forest.edge(root, Label::Join, [NOTHING, answer.node]);
        }
        self.forest.finish(root)
    }

    /// The word at a position, or `Some(None)` at the end; `None` if it might be any.
    fn next_word(&self, position: u32) -> Option<Option<Name>> {
        match self.text {
            Text::Words(words) => Some(words.get(position as usize).copied()),
            Text::Prefix(words) => words.get(position as usize).map(|&word| Some(word)),
            Text::Length(length) => (position as usize == length).then_some(None),
            Text::Anything => None,
        }
    }

    /// Whether the next word allows a rule to go on from `dot`, whatever its arguments.
    fn may_go_on(&self, rule: RuleId, dot: u32, position: u32) -> bool {
        let (backbone, rule) = (&self.grammar.backbone, self.grammar.rules.rule(rule));
        let rest = &rule.body[dot as usize..];
        let Some(next) = self.next_word(position) else {
            return !matches!(self.text, Text::Length(length) if position as usize + backbone.fewest_words(rest) > length);
        };
        let lookahead = backbone.lookahead(next);
        for &element in rest {
            match element {
                Element::Word(word) => return next == Some(word),
                Element::Slot(_) => return next.is_some(),
                Element::Call(symbol, _) if lookahead.starts.contains(symbol as usize) => return true,
                Element::Call(symbol, _) if !backbone.is_nullable(symbol) => return false,
                Element::Call(..) => {}
            }
        }
        lookahead.ends.contains(rule.symbol as usize)
    }

    fn clause(&self, rule: RuleId) -> &'a Clause {
        &self.program.clauses[rule as usize]
    }

    fn perform(&mut self, task: Task) -> Result<(), Overrun> {
        match task {
            Task::Start(table) => self.start(table),
            Task::Item(item) => {
                self.current_rule = item.rule;
                match self.clause(item.rule).body[item.dot as usize] {
                    Element::Call(symbol, call) => self.call(item, symbol, call),
                    word => self.read(item, word.term()),
                }
            }
            Task::Answer(table, answer) => {
                self.tables[table as usize].answers.push(answer);
                let waiting = 0..self.tables[table as usize].waiting.len();
                waiting.into_iter().try_for_each(|index| self.take(self.tables[table as usize].waiting[index], answer))
            }
        }
    }

    fn table(&mut self, symbol: SymbolId, position: u32, call: Term, caller: Option<u32>) -> u32 {
        *self.table_numbers.entry((symbol, position, call)).or_insert_with(|| {
            self.tasks.push(Task::Start(self.tables.len() as u32));
            self.tables.push(Table { symbol, position, call, caller, answers: Vec::new(), waiting: Vec::new() });
            self.tables.len() as u32 - 1
        })
    }

    fn start(&mut self, table: u32) -> Result<(), Overrun> {
        let Table { symbol, position, call, .. } = self.tables[table as usize];
        let (grammar, program) = (self.grammar, self.program);
        let candidates: [&[RuleId]; 2] = match self.next_word(position) {
            Some(next) => {
                let by_word = next.and_then(|word| program.by_word.get(&(symbol, word)));
                [&program.others[symbol as usize], by_word.map_or(&[], Vec::as_slice)]
            }
            None => [&grammar.rules.symbol(symbol).rules, &[]],
        };
        for &rule in candidates.into_iter().flatten().rev() {
            self.unifier.spend(1)?;
            if !(self.may_go_on(rule, 0, position) && grammar.backbone.is_usable(grammar.rules.rule(rule))) {
                continue;
            }
            let (clause, item) =
                (self.clause(rule), Item { table, rule, dot: 0, end: position, values: NO_VALUES, node: NOTHING });
            if call == OPEN_CALL && !clause.body.is_empty() {
                self.tasks.push(Task::Item(item));
            } else if self.may_unify(clause.head, call) {
                self.current_rule = rule;
                if let Some(carried) = self.meet(Meeting { rule, dot: None, values: NO_VALUES, term: call }, item)? {
                    self.arrive(item, carried, [NOTHING; 2])?;
                }
            }
        }
        Ok(())
    }

    /// What the item that follows from a meeting carries, if the terms unify.
    fn meet(&mut self, meeting: Meeting, next: Item) -> Result<Option<Term>, Overrun> {
        if let Some(&carried) = self.meetings.get(&meeting) {
            return Ok(carried);
        }
        let Meeting { rule, dot, values, term } = meeting;
        let head = self.resume(Item { dot: dot.unwrap_or(0), values, ..next });
        let term = self.unifier.alone(term);
        let fits = match dot {
            None => self.unify(rule, Some(next.table), next.end, [term, head]),
            Some(dot) => {
                self.unify(rule, None, next.end, [head.with(self.clause(rule).body[dot as usize].term()), term])
            }
        };
        let carried = if fits? { Some(self.carried(next, head)?) } else { None };
        if self.meetings.len() == MEETINGS_KEPT {
            self.meetings.clear();
        }
        // A clash has to be recorded at each place.
        if carried.is_some() || !self.settings.records_clashes {
            self.meetings.insert(meeting, carried);
        }
        Ok(carried)
    }

    /// The head of an item's rule, in a frame where the variables have their values.
    fn resume(&mut self, item: Item) -> Framed {
        let clause = self.clause(item.rule);
        self.unifier.clear();
        let head = self.unifier.fresh(clause.head, clause.variables);
        if item.values != NO_VALUES {
            self.unifier.restore(head.frame, &clause.live[item.dot as usize], item.values);
        }
        head
    }

    /// A quick look at the outermost arguments, which spares most unifications that would fail.
    fn may_unify(&self, one: Term, other: Term) -> bool {
        let terms = &self.unifier.terms;
        let differ =
            |(one, other): (&Term, &Term)| one != other && one.as_constant().and(other.as_constant()).is_some();
        self.settings.records_clashes || !terms.arguments(one).iter().zip(terms.arguments(other)).any(differ)
    }

    fn unify(&mut self, rule: RuleId, table: Option<u32>, position: u32, pair: [Framed; 2]) -> Result<bool, Overrun> {
        let [wanted, found] = pair;
        let fits = self.unifier.unify(wanted, found)?;
        if !fits && self.settings.records_clashes && position + 1 >= self.furthest {
            // Finding another word in a lexicon of facts is no clash.
            let [left, right] = self.unifier.clash;
            let is_about_word = |word: Name| [left.term, right.term].contains(&Term::constant(word));
            let last_word = position.checked_sub(1).and_then(|last| self.next_word(last)?);
            let clashes = self.clashes.entry(position).or_default();
            if clashes.len() < CLASHES_KEPT
                && !(self.grammar.vocabulary.has_slots && last_word.is_some_and(is_about_word))
            {
                self.unifier.undo();
                clashes.push(Clash { rule, table, terms: self.unifier.copy_all([wanted, found, left, right])? });
            }
        }
        Ok(fits)
    }

    fn call(&mut self, item: Item, symbol: SymbolId, pattern: Term) -> Result<(), Overrun> {
        let mut call = OPEN_CALL;
        if self.settings.passes_arguments && pattern.as_constant().is_none() {
            let head = self.resume(item);
            call = self.unifier.copy(head.with(pattern))?;
            if !self.table_numbers.contains_key(&(symbol, item.end, call)) && self.keeps_growing(item, symbol, call)? {
                call = OPEN_CALL;
            }
        }
        let table = self.table(symbol, item.end, call, Some(item.table)) as usize;
        self.unifier.spend(STORING_STEPS)?;
        self.tables[table].waiting.push(item);
        (0..self.tables[table].answers.len()).try_for_each(|index| self.take(item, self.tables[table].answers[index]))
    }

    /// Whether a new call is one too many of those like `a(N) --> a(s(N)), …`, which tabling alone would never end.
    fn keeps_growing(&mut self, item: Item, symbol: SymbolId, call: Term) -> Result<bool, Overrun> {
        let mut caller = Some(item.table);
        while let Some(table) =
            caller.map(|table| &self.tables[table as usize]).filter(|table| table.position == item.end)
        {
            if table.symbol == symbol {
                let count = self.growing_calls.entry((symbol, item.end)).or_default();
                let grows =
                    self.unifier.terms.size(call) > self.unifier.terms.size(table.call) || table.call == OPEN_CALL;
                *count += u32::from(grows);
                return Ok(grows && *count > GROWING_CALLS);
            }
            caller = table.caller;
            self.unifier.spend(1)?;
        }
        Ok(false)
    }

    fn take(&mut self, item: Item, answer: Answer) -> Result<(), Overrun> {
        self.current_rule = item.rule;
        self.unifier.spend(1)?;
        let pattern = self.clause(item.rule).body[item.dot as usize].term();
        let may_go_on = self.may_go_on(item.rule, item.dot + 1, answer.end);
        if !((may_go_on || self.settings.records_clashes) && self.may_unify(pattern, answer.term)) {
            return Ok(());
        }
        let meeting = Meeting { rule: item.rule, dot: Some(item.dot), values: item.values, term: answer.term };
        let next = Item { dot: item.dot + 1, end: answer.end, ..item };
        match self.meet(meeting, next)? {
            Some(carried) if may_go_on => self.arrive(next, carried, [item.node, answer.node]),
            _ => Ok(()),
        }
    }

    fn read(&mut self, item: Item, pattern: Term) -> Result<(), Overrun> {
        let head = self.resume(item);
        let wanted = self.unifier.resolve(head.with(pattern)).term;
        let word = wanted.as_constant();
        match (self.text, self.next_word(item.end)) {
            _ if word.is_none() && wanted.as_variable().is_none() => Ok(()),
            (_, Some(next)) => next.map_or(Ok(()), |next| self.read_word(item, pattern, next)),
            (Text::Anything, _) => {
                let next = Item { dot: item.dot + 1, ..item };
                let carried = self.carried(next, head)?;
                self.arrive(next, carried, [item.node, NOTHING])
            }
            (Text::Length(_), _) => match word {
                Some(word) => self.read_word(item, pattern, word),
                None => self.grammar.vocabulary.iter().try_for_each(|word| self.read_word(item, pattern, word)),
            },
            _ => {
                self.expected.push((item.rule, word));
                Ok(())
            }
        }
    }

    fn read_word(&mut self, item: Item, pattern: Term, word: Name) -> Result<(), Overrun> {
        let head = self.resume(item);
        if !self.unifier.unify(head.with(pattern), head.with(Term::constant(word)))? {
            return Ok(());
        }
        let next = Item { dot: item.dot + 1, end: item.end + 1, ..item };
        self.furthest = self.furthest.max(next.end);
        // A variable's word is tested by what comes after it, and the test may be the clash to report.
        if !(self.may_go_on(next.rule, next.dot, next.end) || self.settings.records_clashes) {
            return Ok(());
        }
        let mut node = NOTHING;
        if let Text::Length(_) = self.text {
            node = *self.word_nodes.entry((item.end, word)).or_insert_with(|| {
                let node = self.forest.node();
                self.forest.edge(node, Label::Word(self.words.len() as u32), [NOTHING; 2]);
                self.words.push((item.end, word));
                node
            });
        }
        let carried = self.carried(next, head)?;
        self.arrive(next, carried, [item.node, node])
    }

    /// The values of the variables that an item still needs, or at the end of its rule its answer.
    fn carried(&mut self, item: Item, head: Framed) -> Result<Term, Overrun> {
        match self.clause(item.rule).live.get(item.dot as usize) {
            Some(live) => self.unifier.save(head.frame, live),
            None => self.unifier.copy(head),
        }
    }

    /// Stores an item, or the answer that it completes, with one more way to get there.
    fn arrive(&mut self, item: Item, carried: Term, parts: [NodeId; 2]) -> Result<(), Overrun> {
        let (Item { table, rule, dot, end, .. }, tasks) = (item, self.tasks.len());
        if dot as usize == self.clause(rule).body.len() {
            let node = *self.answer_nodes.entry((table, end, carried)).or_insert_with(|| {
                let node = self.forest.node();
                self.tasks.push(Task::Answer(table, Answer { end, term: carried, node }));
                node
            });
            self.forest.edge(node, Label::Rule(rule), parts);
        } else if dot == 0 {
            self.tasks.push(Task::Item(Item { values: carried, ..item }));
        } else {
            let node = *self.item_nodes.entry((table, rule, dot, end, carried)).or_insert_with(|| {
                let node = self.forest.node();
                self.tasks.push(Task::Item(Item { values: carried, node, ..item }));
                node
            });
            self.forest.edge(node, Label::Join, parts);
        }
        self.unifier.spend((self.tasks.len() - tasks) * STORING_STEPS)
    }
}
