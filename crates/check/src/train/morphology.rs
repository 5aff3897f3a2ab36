//! Word families: which words are forms of one another.

use std::collections::{BTreeMap, BTreeSet};

use compact_str::{CompactString, format_compact};

use super::lists::Lists;
use crate::language::{Form, Morphology, rows};
use crate::lexicon::{Lexicon, WordId, class, flag};
use crate::tables::Multimap;

/// Only words with smaller ids are linked by derivation.
const DERIVED_IDS: WordId = 20_000;

/// The words that each form of one lemma has.
type Paradigm = Vec<(Form, Vec<WordId>)>;

pub struct Families {
    /// The forms that each word can be.
    pub forms: Vec<u16>,
    pub links: Multimap,
    /// Non-words that the rules make from irregular lemmas ("runned"), with their fixes.
    pub over_regular: Vec<(CompactString, WordId)>,
}

impl Families {
    pub fn new(lexicon: &Lexicon, lists: &Lists, rules: &Morphology) -> Self {
        let mut inflector = Inflector {
            lexicon,
            rules,
            function_words: rules.function_words.split_whitespace().collect(),
            claimed: BTreeSet::new(),
            over_regular: Vec::new(),
        };
        let mut paradigms: BTreeMap<(Form, CompactString), Paradigm> = BTreeMap::new();
        for table in &rules.irregular {
            for row in rows(&table.rows) {
                paradigms.insert((table.forms[0], row[0].into()), inflector.irregular(&table.forms, &row));
            }
        }
        for (&part, lemmas) in &lists.lemmas {
            let mut lemmas: Vec<_> =
                lemmas.iter().filter_map(|lemma| Some((lemma, inflector.open_word(lemma)?))).collect();
            // "hope" must take "hoped" before "hop" can.
            lemmas.sort_by_key(|(lemma, _)| std::cmp::Reverse(lemma.len()));
            for (lemma, id) in lemmas {
                paradigms.entry((part, lemma.clone())).or_insert_with(|| {
                    let inflected = forms_of(part).iter().map(|&form| (form, inflector.regular(lemma, form)));
                    [(part, vec![id])].into_iter().chain(inflected).collect()
                });
            }
        }

        let (mut forms, mut links) = (vec![0; lexicon.entries.len()], BTreeSet::new());
        for paradigm in paradigms.values() {
            let members = || paradigm.iter().flat_map(|(form, ids)| ids.iter().map(move |&id| (id, *form)));
            let are_variants = |a, b| paradigm.iter().any(|(_, ids)| ids.contains(&a) && ids.contains(&b));
            for (id, form) in members() {
                forms[id as usize] |= form.bit();
                links.extend(
                    members().filter(|&(other, _)| !are_variants(id, other)).map(|(other, form)| (id, other, form)),
                );
            }
        }
        let is_base = |id: WordId| forms[id as usize] & (Form::Plural.bit() | Form::ThirdPerson.bit()) == 0;
        for family in inflector.derivations().values() {
            let pairs = family.iter().flat_map(|&id| family.iter().map(move |&other| (id, other)));
            links.extend(pairs.filter(|&(a, b)| a != b && is_base(b)).map(|(a, b)| (a, b, Form::Derived)));
        }
        // One link for each pair: the first form that fits.
        let mut links: Vec<_> = links.into_iter().collect();
        links.dedup_by_key(|&mut (id, other, _)| (id, other));
        let links = Multimap::new(links.into_iter().map(|(id, other, form)| (id.into(), other * 16 + form as u32)));
        Self { forms, links, over_regular: inflector.over_regular }
    }
}

/// The forms that rules make from a lemma of one part of speech.
fn forms_of(part: Form) -> &'static [Form] {
    match part {
        Form::Noun => &[Form::Plural],
        Form::Verb => &[Form::ThirdPerson, Form::Past, Form::Participle, Form::Gerund],
        Form::Adjective => &[Form::Comparative, Form::Superlative, Form::Adverb],
        _ => &[],
    }
}

struct Inflector<'a> {
    lexicon: &'a Lexicon,
    rules: &'a Morphology,
    function_words: BTreeSet<&'a str>,
    claimed: BTreeSet<(Form, WordId)>,
    over_regular: Vec<(CompactString, WordId)>,
}

impl Inflector<'_> {
    fn open_word(&self, key: &str) -> Option<WordId> {
        let id = self.lexicon.find(key).filter(|_| !self.function_words.contains(key))?;
        self.lexicon.entry(id).has(flag::WORD).then_some(id)
    }

    /// Every spelling that the rules allow for a form of `lemma`.
    fn spellings(&self, lemma: &str, form: Form) -> Vec<CompactString> {
        let last: String = lemma.chars().rev().take(1).collect();
        let endings = self.rules.endings.get(&form).into_iter().flatten();
        let inflect = |(old, new): &(String, String)| {
            Some(format_compact!("{}{}", lemma.strip_suffix(old)?, new.replace('*', &last)))
        };
        endings.filter_map(inflect).collect()
    }

    /// Those that are words, less any that a longer lemma has, if that leaves some.
    fn regular(&mut self, lemma: &str, form: Form) -> Vec<WordId> {
        let mut ids: Vec<WordId> = self.spellings(lemma, form).iter().filter_map(|key| self.open_word(key)).collect();
        if ids.iter().any(|&id| !self.claimed.contains(&(form, id))) {
            ids.retain(|&id| !self.claimed.contains(&(form, id)));
        }
        self.claimed.extend(ids.iter().map(|&id| (form, id)));
        ids
    }

    /// A row of a table. Forms that the table has no column for are regular.
    fn irregular(&mut self, columns: &[Form], row: &[&str]) -> Paradigm {
        let mut paradigm = Paradigm::new();
        for (&form, &cell) in columns.iter().zip(row).filter(|&(_, &cell)| cell != "-") {
            let ids: Vec<WordId> = cell.split('/').filter_map(|key| self.lexicon.find(key)).collect();
            for base in [row[0], cell] {
                let non_words = self.spellings(base, form).into_iter().filter(|key| !self.lexicon.is_word(key));
                let pairs: Vec<_> = non_words.flat_map(|key| ids.iter().map(move |&id| (key.clone(), id))).collect();
                self.over_regular.extend(pairs);
            }
            paradigm.push((form, ids));
        }
        let stated: Vec<Form> = paradigm.iter().map(|&(form, _)| form).collect();
        for &form in forms_of(columns[0]).iter().filter(|form| !stated.contains(form)) {
            paradigm.push((form, self.regular(row[0], form)));
        }
        paradigm
    }

    /// The common words that share each stem.
    fn derivations(&self) -> BTreeMap<&str, Vec<WordId>> {
        let mut families: BTreeMap<&str, Vec<WordId>> = BTreeMap::new();
        for word in (class::COUNT..DERIVED_IDS).map(|id| self.lexicon.text(id)) {
            let Some(id) = self.open_word(word) else { continue };
            let stems = self.rules.derivations.split_whitespace().filter_map(|ending| word.strip_suffix(ending));
            stems
                .chain([word])
                .filter(|stem| stem.chars().count() > 3)
                .for_each(|stem| families.entry(stem).or_default().push(id));
        }
        families
    }
}
