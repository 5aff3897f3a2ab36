//! Remembers verdicts, so that a sentence is checked once however often it comes.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use quick_cache::sync::Cache;
use sentval_check::{Finding, Settings, Verdict};
use sentval_text::Sentence;

/// What the cache spends on an entry, and the allocator on a string, besides their contents.
const ENTRY_BYTES: usize = 160;
const STRING_BYTES: usize = size_of::<String>() + 16;

static HASHERS: LazyLock<[RandomState; 2]> = LazyLock::new(Default::default);

/// Stands for all that a model's verdict depends on, without holding the text. The hash has a secret key, so that
/// nobody can write a sentence that gets the verdict of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint([u64; 2]);

impl Fingerprint {
    /// That of a sentence under these settings.
    pub fn of(sentence: &Sentence, &Settings { dialect, min_confidence }: &Settings) -> Self {
        let settings = (dialect as u8, min_confidence.map(f32::to_bits));
        let facts = (&sentence.text, sentence.tokens.len(), sentence.role as u8, settings);
        Self(HASHERS.each_ref().map(|hasher| hasher.hash_one(facts)))
    }
}

/// The recent verdicts of one model. Its size is bounded, and threads may share it.
pub struct Memo(Cache<Fingerprint, Verdict, HeapSize>);

impl Default for Memo {
    /// One with room for several books.
    fn default() -> Self {
        Self::new(16 << 20)
    }
}

impl Memo {
    /// One that takes about so much memory at the most. With none it remembers nothing.
    pub fn new(bytes: usize) -> Self {
        Self(Cache::with_weighter(bytes / ENTRY_BYTES, bytes as u64, HeapSize))
    }

    /// A verdict on each sentence. `check` gives them under `settings`, and is called at most once, with one of each
    /// sentence that is not remembered.
    pub fn check(
        &self,
        sentences: &[Sentence],
        settings: &Settings,
        check: impl FnOnce(&[Sentence]) -> Vec<Verdict>,
    ) -> Vec<Verdict> {
        let keys: Vec<_> = sentences.iter().map(|sentence| Fingerprint::of(sentence, settings)).collect();
        let known: Vec<_> = keys.iter().map(|&key| self.recall(key)).collect();
        let mut asked = HashSet::default();
        let unseen: Vec<usize> = (0..keys.len()).filter(|&at| known[at].is_none() && asked.insert(keys[at])).collect();
        let verdicts = match unseen.len() {
            0 => Vec::new(),
            count if count == sentences.len() => check(sentences),
            _ => check(&unseen.iter().map(|&at| sentences[at].clone()).collect::<Vec<_>>()),
        };
        let fresh: HashMap<_, _> = unseen.iter().map(|&at| keys[at]).zip(verdicts).collect();
        let all =
            known.into_iter().zip(&keys).map(|(known, key)| known.unwrap_or_else(|| fresh[key].clone())).collect();
        fresh.into_iter().for_each(|(key, verdict)| self.keep(key, verdict));
        all
    }

    /// A verdict, if it is remembered.
    pub fn recall(&self, fingerprint: Fingerprint) -> Option<Verdict> {
        self.0.get(&fingerprint)
    }

    /// Remembers a verdict, at the cost of an older one if need be.
    pub fn keep(&self, fingerprint: Fingerprint, verdict: Verdict) {
        self.0.insert(fingerprint, verdict);
    }
}

#[derive(Clone)]
struct HeapSize;

impl quick_cache::Weighter<Fingerprint, Verdict> for HeapSize {
    fn weight(&self, _: &Fingerprint, verdict: &Verdict) -> u64 {
        let size = |Finding { kind, message, fixes, .. }: &Finding| {
            let strings = fixes.iter().chain([kind, message]);
            size_of::<Finding>() + strings.map(|text| STRING_BYTES + text.len()).sum::<usize>()
        };
        (ENTRY_BYTES + verdict.findings.iter().map(size).sum::<usize>()) as u64
    }
}
