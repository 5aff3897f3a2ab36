//! Random derivations.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::program::Program;
use super::rules::{Element, RuleId};
use super::term::{Name, Term};
use super::unify::{Framed, Overrun, Unifier};
use super::{Error, Grammar, limits};

/// The steps of unification for each rule that a derivation may use.
const STEPS_FOR_A_RULE: usize = 2_000;

pub(super) struct Sampler<'a> {
    grammar: &'a Grammar,
    program: &'a Program,
    random: Pcg64,
    /// For each symbol, the running sums of its rules' probabilities.
    sums: Vec<Vec<f64>>,
    /// Whether a rule that does not fit gives way to another. That spoils the distribution, but fails far less.
    retries: bool,
    unifier: Unifier<'a>,
    /// The steps that its derivations have taken.
    steps: usize,
    ahead: Vec<(Element, u32)>,
    /// The rules and the words of the last derivation.
    pub rules: Vec<RuleId>,
    words: Vec<Framed>,
}

impl<'a> Sampler<'a> {
    pub fn new(grammar: &'a Grammar, probabilities: &[f64], seed: u64) -> Self {
        let running_sums = |rules: &[RuleId]| {
            let add = |sum: &mut f64, &rule: &RuleId| {
                *sum += probabilities[rule as usize];
                Some(*sum)
            };
            rules.iter().scan(0.0, add).collect()
        };
        let program = grammar.program();
        Self {
            grammar,
            program,
            random: Pcg64::seed_from_u64(seed),
            sums: grammar.rules.symbols.iter().map(|symbol| running_sums(&symbol.rules)).collect(),
            retries: false,
            unifier: Unifier::new(&program.terms, 0),
            steps: 0,
            ahead: Vec::new(),
            rules: Vec::new(),
            words: Vec::new(),
        }
    }

    /// Tries one derivation. If it succeeds within the bounds, returns its weight over its chance of being drawn,
    /// which is one where each symbol's probabilities sum to one.
    pub fn derive(&mut self, max_words: usize, max_rules: usize) -> Option<f64> {
        let allowed = max_rules.saturating_mul(STEPS_FOR_A_RULE).min(self.grammar.rules.steps);
        self.unifier.steps_left = allowed;
        let weight = self.expand(max_words, max_rules).ok().flatten();
        self.steps += 1 + allowed - self.unifier.steps_left;
        weight
    }

    /// Whether it has worked as long as the parser may on a sentence.
    pub fn is_spent(&self) -> bool {
        self.steps > self.grammar.rules.steps
    }

    fn expand(&mut self, max_words: usize, max_rules: usize) -> Result<Option<f64>, Overrun> {
        let (rules, backbone) = (&self.grammar.rules, &self.grammar.backbone);
        self.unifier.clear();
        self.rules.clear();
        self.words.clear();
        self.ahead.clear();
        let start = Element::Call(rules.start.symbol, self.program.goal);
        self.ahead.push((start, self.unifier.alone(self.program.goal).frame));
        let (mut weight, mut fewest_words) = (1.0, backbone.fewest_words(&[start]));
        while let Some((element, frame)) = self.ahead.pop() {
            let call = Framed { term: element.term(), frame };
            let Some(symbol) = element.symbol() else {
                self.words.push(call);
                continue;
            };
            let (sums, own) = (&self.sums[symbol as usize], &rules.symbol(symbol).rules);
            let total = sums.last().copied().unwrap_or(0.0);
            let point = self.random.random::<f64>() * total;
            let Some(&drawn) = own.get(sums.partition_point(|&sum| sum <= point)) else { return Ok(None) };
            let others = fewest_words - backbone.fewest_words(&[element]);
            let room = max_words.saturating_sub(others);
            let mut is_applied = self.apply(drawn, call, room)?;
            if self.retries && !is_applied {
                self.steps += own.len();
                let mut untried = own.clone();
                untried.shuffle(&mut self.random);
                while let Some(rule) = untried.pop().filter(|_| !is_applied) {
                    is_applied = self.apply(rule, call, room)?;
                }
            }
            let Some(&rule) = self.rules.last().filter(|_| is_applied && self.rules.len() <= max_rules) else {
                return Ok(None);
            };
            fewest_words = others + backbone.fewest_words(&rules.rule(rule).body);
            weight *= total;
        }
        Ok(Some(weight))
    }

    fn apply(&mut self, rule: RuleId, call: Framed, room: usize) -> Result<bool, Overrun> {
        let clause = &self.program.clauses[rule as usize];
        if self.grammar.backbone.fewest_words(&clause.body) > room {
            return Ok(false);
        }
        let head = self.unifier.fresh(clause.head, clause.variables);
        if !self.unifier.unify(call, head)? {
            self.unifier.undo();
            return Ok(false);
        }
        self.rules.push(rule);
        self.ahead.extend(clause.body.iter().rev().map(|&element| (element, head.frame)));
        Ok(true)
    }

    /// The words of the last derivation, with one drawn for each variable that is still free.
    fn sentence(&mut self, vocabulary: &[Name]) -> Option<Vec<&'a str>> {
        let word = |&word: &Framed| {
            if self.unifier.resolve(word).term.as_variable().is_some() {
                let drawn = Term::constant(*vocabulary.choose(&mut self.random)?);
                self.unifier.unify(word, word.with(drawn)).ok()?;
            }
            Some(self.grammar.rules.names.text(self.unifier.resolve(word).term.as_constant()?))
        };
        self.words.iter().map(word).collect()
    }
}

impl Grammar {
    /// Random sentences of at most `max_words`, without end. With probabilities, each comes as often as its
    /// probability says. Without, each step takes any rule that fits.
    pub fn random_sentences(&self, seed: u64, max_words: usize) -> impl Iterator<Item = Result<Vec<&str>, Error>> {
        let max_words = max_words.min(limits::WORDS);
        let max_rules = 200 + 20 * max_words;
        let mut sampler =
            Sampler { retries: !self.rules.has_probabilities, ..Sampler::new(self, &self.probabilities(), seed) };
        let vocabulary: Vec<Name> = self.vocabulary.iter().collect();
        std::iter::repeat_with(move || {
            let mut tries = 0;
            sampler.steps = 0;
            while tries < limits::TRIES && !sampler.is_spent() {
                if let Some(sentence) = sampler.derive(max_words, max_rules).and_then(|_| sampler.sentence(&vocabulary))
                {
                    return Ok(sentence);
                }
                tries += 1;
            }
            Err(Error::NoSample { tries, max_words })
        })
    }
}
