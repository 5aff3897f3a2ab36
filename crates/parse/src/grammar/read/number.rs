//! From drafts to rules: names, terms, variables and symbols get their numbers, and every rule a probability.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use super::scanner::{Read, within};
use super::syntax::{Draft, Drafts, Part, Role, Structure, Syntax};
use crate::grammar::rules::{Element, Fault, Rule, RuleId, Rules, Source, Spot, Symbol, SymbolId};
use crate::grammar::term::{FALSE, Name, Names, RESERVED, SLASH, STRUCTURE, TYPE, Term, Terms};
use crate::grammar::{Notation, Problem, limits};

struct Numbering<'a> {
    names: Names,
    terms: Terms<'static>,
    features: HashMap<Name, Vec<Name>>,
    /// Whether every inner structure has a fixed name. If not, any two might meet, so all get the same features.
    has_named_structures: bool,
    symbols: Vec<Symbol>,
    symbol_numbers: HashMap<(Name, usize, bool), SymbolId>,
    /// The variables and the marked structures of the current rule.
    variables: Vec<Option<Name>>,
    variable_numbers: HashMap<&'a str, Term>,
    marked: HashMap<&'a str, Term>,
    first_semantics: Option<Spot>,
    /// Where the current rule is, and how many values the structures of all rules have been filled up with.
    spot: Spot,
    values: usize,
}

pub(super) fn rules(mut drafts: Drafts, notation: Notation, sources: Arc<[Source]>) -> Read<Rules> {
    let first = drafts.rules.iter().find(|draft| draft.head.role == Role::Category);
    let first = first.ok_or(Fault(Spot::default(), Problem::NoRules))?.head.clone();
    drafts.rules.extend(equality(&drafts));
    let mut numbering = Numbering {
        names: Names::new(),
        terms: Terms::default(),
        features: HashMap::new(),
        has_named_structures: true,
        symbols: Vec::new(),
        symbol_numbers: HashMap::new(),
        variables: Vec::new(),
        variable_numbers: HashMap::new(),
        marked: HashMap::new(),
        first_semantics: None,
        spot: Spot::default(),
        values: 0,
    };
    if notation == Notation::Features {
        numbering.lay_out_features(&drafts);
    }
    let all = drafts.rules.iter().map(|draft| numbering.rule(&draft.head, &draft.body)).collect::<Read<Vec<Rule>>>()?;
    let start = match &drafts.start {
        Some(start) => numbering.start(start, &all)?,
        None if notation == Notation::Features => numbering.start(&first, &all)?,
        None => numbering
            .any_instance(&all[drafts.rules.iter().position(|draft| draft.head.role == first.role).unwrap_or(0)]),
    };
    let Numbering { names, terms, features, symbols, first_semantics, .. } = numbering;
    let given: Vec<Option<f64>> = drafts.rules.iter().map(|draft| draft.probability).collect();
    let has_probabilities = given.iter().any(Option::is_some);
    let remarks = Vec::from_iter(first_semantics.map(|spot| Fault(spot, Problem::Semantics)));
    let steps = limits::STEPS;
    let mut rules =
        Rules { notation, sources, names, terms, features, symbols, all, start, has_probabilities, steps, remarks };
    let given = drop_repeats(&mut rules, given);
    share_out_probabilities(&mut rules, &given);
    Ok(rules)
}

/// The fact `X = X`, if a rule calls it and the grammar does not have it.
fn equality<'a>(drafts: &Drafts<'a>) -> Option<Draft<'a>> {
    let is_equality = |part: &Part| {
        part.role == Role::Condition
            && matches!(&part.syntax, Syntax::Compound(name, sides) if name == "=" && sides.len() == 2)
    };
    let call = drafts.rules.iter().flat_map(|draft| &draft.body).find(|part| is_equality(part))?;
    let syntax = Syntax::Compound("=".into(), vec![Syntax::Variable("X"); 2]);
    let draft = Draft { head: Part { syntax, ..*call }, body: Vec::new(), probability: None };
    (!drafts.rules.iter().any(|draft| is_equality(&draft.head))).then_some(draft)
}

/// Keeps the first of equal rules, with the sum of their probabilities. Returns the probabilities of those kept.
fn drop_repeats(rules: &mut Rules, given: Vec<Option<f64>>) -> Vec<Option<f64>> {
    let (mut kept, mut is_kept) = (Vec::<Option<f64>>::new(), Vec::new());
    let mut numbers = HashMap::with_capacity(rules.all.len());
    for (rule, probability) in rules.all.iter().zip(given) {
        let entry = numbers.entry((rule.symbol, rule.head, &rule.body));
        is_kept.push(matches!(entry, Entry::Vacant(_)));
        let number = *entry.or_insert(kept.len());
        if number == kept.len() {
            rules.symbols[rule.symbol as usize].rules.push(number as RuleId);
            kept.push(probability);
        } else {
            rules.remarks.push(Fault(rule.spot, Problem::Repeated));
            kept[number] = kept[number].into_iter().chain(probability).reduce(|one, other| (one + other).min(1.0));
        }
    }
    let mut is_kept = is_kept.into_iter();
    rules.all.retain(|_| is_kept.next() == Some(true));
    kept
}

/// The rules without a probability share equally what the others of their symbol leave.
fn share_out_probabilities(rules: &mut Rules, given: &[Option<f64>]) {
    for symbol in &rules.symbols {
        let own = || symbol.rules.iter().map(|&rule| given[rule as usize]);
        let left = (1.0 - own().flatten().sum::<f64>()).max(0.0);
        let share = left / own().filter(Option::is_none).count().max(1) as f64;
        for &number in &symbol.rules {
            let rule = &mut rules.all[number as usize];
            rule.probability = given[number as usize].unwrap_or(share);
            if given[number as usize].is_none() && left < 1e-9 {
                rules.remarks.push(Fault(rule.spot, Problem::NothingLeft(rules.names.text(symbol.name).into())));
            }
        }
    }
}

/// Collects the structures in some syntax, each with whether it is inside another.
fn collect_structures<'s, 'a>(syntax: &'s Syntax<'a>, is_inner: bool, found: &mut Vec<(&'s Structure<'a>, bool)>) {
    if let Syntax::Structure(structure) = syntax {
        found.push((structure, is_inner));
        structure.features.iter().for_each(|(_, value)| collect_structures(value, true, found));
    }
}

impl<'a> Numbering<'a> {
    fn lay_out_features(&mut self, drafts: &Drafts<'a>) {
        let parts = drafts.rules.iter().flat_map(|draft| draft.body.iter().chain([&draft.head])).chain(&drafts.start);
        let mut structures = Vec::new();
        parts.for_each(|part| collect_structures(&part.syntax, false, &mut structures));
        self.has_named_structures = structures.iter().all(|(one, _)| matches!(one.kind, Some(Syntax::Compound(..))));
        let mut layouts: HashMap<Name, BTreeSet<&str>> = HashMap::new();
        for (structure, is_inner) in structures {
            let name = self.structure_name(structure, is_inner);
            let layout = layouts.entry(name).or_default();
            layout.extend(structure.features.iter().map(|(feature, _)| *feature));
            layout.extend((name == STRUCTURE).then_some(RESERVED[TYPE as usize]));
        }
        let mut layouts = Vec::from_iter(layouts);
        layouts.sort();
        for (name, layout) in layouts {
            self.features.insert(name, layout.into_iter().map(|feature| self.names.add(feature)).collect());
        }
    }

    fn structure_name(&mut self, structure: &Structure, is_inner: bool) -> Name {
        match &structure.kind {
            Some(Syntax::Compound(name, _)) if !is_inner || self.has_named_structures => self.names.add(name),
            _ => STRUCTURE,
        }
    }

    fn rule(&mut self, head: &Part<'a>, body: &[Part<'a>]) -> Read<Rule> {
        within(limits::RULE_LENGTH, "words and categories in a rule", body.len(), head.spot)?;
        self.variable_numbers.clear();
        self.spot = head.spot;
        let (symbol, head) = self.call(head)?;
        let element = |part: &Part<'a>| {
            if part.role != Role::Word {
                return self.call(part).map(|(symbol, term)| Element::Call(symbol, term));
            }
            let term = self.term(&part.syntax, true)?;
            Ok(term.as_constant().map_or(Element::Slot(term), Element::Word))
        };
        let body = body.iter().map(element).collect::<Read<_>>()?;
        let (variables, spot) = (std::mem::take(&mut self.variables), self.spot);
        within(limits::VARIABLES, "variables in a rule", variables.len(), spot)?;
        Ok(Rule { symbol, head, body, variables, probability: 1.0, spot })
    }

    /// A bare name stands for the category of that name, whatever its arguments.
    fn start(&mut self, start: &Part<'a>, all: &[Rule]) -> Read<Rule> {
        let rule = self.rule(start, &[])?;
        let Symbol { name, arity, .. } = self.symbols[rule.symbol as usize];
        let has_the_name = |other: &&Rule| {
            let symbol = &self.symbols[other.symbol as usize];
            arity == 0 && symbol.name == name && !symbol.is_condition
        };
        if all.iter().any(|other| other.symbol == rule.symbol) {
            return Ok(rule);
        }
        let first = all.iter().find(has_the_name);
        let first = first.ok_or_else(|| Fault(start.spot, Problem::UndefinedStart(self.names.text(name).into())))?;
        Ok(self.any_instance(first))
    }

    /// The head of a rule with a variable for each argument, named as in the rule where it has one there.
    fn any_instance(&mut self, rule: &Rule) -> Rule {
        let (name, arguments) = self.terms.parts(rule.head);
        let mut variables = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let own = argument.as_variable().and_then(|number| rule.variables[number as usize]);
            let own = own.filter(|&own| !variables.contains(&Some(own)));
            variables.push(Some(own.unwrap_or_else(|| self.names.add(&format!("Arg{}", index + 1)))));
        }
        let arguments: Vec<Term> = (0..variables.len() as u32).map(Term::variable).collect();
        Rule { head: self.terms.add(name, &arguments), body: Vec::new(), variables, ..*rule }
    }

    fn call(&mut self, part: &Part<'a>) -> Read<(SymbolId, Term)> {
        let term = self.term(&part.syntax, false)?;
        let (name, arguments) = self.terms.parts(term);
        let (arity, is_condition) = (arguments.len(), part.role == Role::Condition);
        let symbol = *self.symbol_numbers.entry((name, arity, is_condition)).or_insert_with(|| {
            self.symbols.push(Symbol { name, arity, is_condition, rules: Vec::new(), first_mention: part.spot });
            self.symbols.len() as SymbolId - 1
        });
        Ok((symbol, term))
    }

    fn new_variable(&mut self, name: Option<Name>) -> Term {
        self.variables.push(name);
        Term::variable(self.variables.len() as u32 - 1)
    }

    fn term(&mut self, syntax: &Syntax<'a>, is_inner: bool) -> Read<Term> {
        Ok(match syntax {
            Syntax::Variable("_") => self.new_variable(None),
            Syntax::Variable(text) => self.variable_numbers.get(text).copied().unwrap_or_else(|| {
                let name = self.names.add(text);
                let variable = self.new_variable(Some(name));
                self.variable_numbers.insert(text, variable);
                variable
            }),
            Syntax::Compound(name, arguments) => {
                let arguments = arguments.iter().map(|argument| self.term(argument, true)).collect::<Read<Vec<_>>>()?;
                self.terms.add(self.names.add(name), &arguments)
            }
            Syntax::Structure(structure) => self.structure(structure, is_inner)?,
            Syntax::Reference(mark) => {
                let term = self.marked[mark];
                within(limits::NESTING, "levels of nesting", self.terms.depth(term), self.spot)?;
                self.add_values(self.terms.size(term) as usize)?;
                term
            }
            Syntax::Semantics(spot) => {
                self.first_semantics.get_or_insert(*spot);
                self.new_variable(None)
            }
        })
    }

    fn add_values(&mut self, count: usize) -> Read<()> {
        self.values += count;
        within(limits::NAMES, "values of features, given or not", self.values, self.spot)
    }

    /// A feature that is not given may have any value, except that no slash means that nothing is missing.
    fn structure(&mut self, structure: &Structure<'a>, is_inner: bool) -> Read<Term> {
        let name = self.structure_name(structure, is_inner);
        self.add_values(self.features[&name].len())?;
        let mut given = HashMap::with_capacity(structure.features.len() + 2);
        given.insert(SLASH, Term::constant(FALSE));
        if let Some(kind) = &structure.kind {
            given.insert(TYPE, self.term(kind, true)?);
        }
        for (name, value) in &structure.features {
            given.insert(self.names.add(name), self.term(value, true)?);
        }
        let argument = |feature: Name| given.get(&feature).copied();
        let arguments: Vec<Option<Term>> = self.features[&name].iter().copied().map(argument).collect();
        let arguments: Vec<Term> =
            arguments.iter().map(|term| term.unwrap_or_else(|| self.new_variable(None))).collect();
        let term = self.terms.add(name, &arguments);
        self.marked.extend(structure.mark.map(|mark| (mark, term)));
        Ok(term)
    }
}
