//! The checker's model, its encoder and its training inputs.

use std::sync::LazyLock;

use sentval_check::eval::{LabelledReader, Set};
use sentval_check::score::{Relations, Scorer, Signal};
use sentval_check::train::{ExampleSources, Options, Sources, examples, train};
use sentval_check::{Checker, Dialect, Marked, Settings, Verdict};
use sentval_store::Store;
use sentval_text::{Input, Sentence};

use crate::damage::Models;
use crate::{Target, contents};

pub const TARGETS: &[Target] = &[
    Target { name: "checker-model", seeds: model_seeds, run: model },
    Target { name: "corrections", seeds: correction_seeds, run: corrections },
    Target { name: "training-lists", seeds: list_seeds, run: lists },
];

const STORED: &str = "tests/stored/check";
/// The bit of an input's first byte that asks for the signals too, whose models take long to open.
const SCORE: u8 = 128;

static MODELS: LazyLock<Models> = LazyLock::new(|| Models::open(STORED, &["checker.sentval"]));
static SOUND: LazyLock<Store> = LazyLock::new(|| MODELS.damaged(&[]));

fn model_seeds() -> Vec<Vec<u8>> {
    [MODELS.seeds(), vec![vec![SCORE]]].concat()
}

fn model(input: &[u8]) -> bool {
    let (store, settings) = (MODELS.damaged(input), Settings { dialect: Dialect::Us, min_confidence: Some(0.0) });
    let sentences = ["mary see the the old hosre ,in Paris's a apple", "The dogs chases 2 colour."].map(Sentence::new);
    let verdicts = if input.first().is_some_and(|first| first & SCORE != 0) {
        let Ok(scorer) = Scorer::new(&store, &Signal::all_in(&store)) else { return false };
        Relations::read(&store).iter().flat_map(Relations::listed).take(100).for_each(drop);
        scorer.explain(&sentences, &settings).into_iter().map(|score| score.verdict).collect()
    } else {
        let Ok(checker) = Checker::new(&store) else { return false };
        checker.check(&sentences, &settings)
    };
    sentences.iter().zip(&verdicts).for_each(|(sentence, verdict)| assert_fits(sentence, verdict));
    true
}

fn assert_fits(sentence: &Sentence, verdict: &Verdict) {
    assert!(
        verdict.findings.iter().all(|found| sentence.text.get(found.span.clone()).is_some_and(|own| !own.is_empty()))
    );
    assert!(verdict.findings.is_sorted_by(|first, second| first.span.end <= second.span.start));
}

fn correction_seeds() -> Vec<Vec<u8>> {
    let others = [
        r#"{"text": "Zoë see a apple .", "edits": [{"start": 4, "end": 7, "fix": "sees", "type": "R:VERB"}]}"#,
        "{\"text\": \"Dogs bark.\", \"paradigm\": \"a\"}\n{\"text\": \"Dogs barks.\", \"paradigm\": \"a\"}",
        r#"{"text": "Dogs barks.", "acceptable": false}"#,
        "S She do n't like \" tea \" .\nA 1 2|||R:VERB|||does|||REQUIRED|||-NONE-|||0\nA 0 0|||M|||So|||x|||y|||0",
        "# one\n[the →The ]dog [see→sees] [→the ]cat[ ,→,] well[ →-]made.[ It→]",
    ];
    others.map(Vec::from).into_iter().chain(contents(STORED, &["sentences.txt"])).collect()
}

/// Corrected and labelled sentences, in each format. Their text goes through the checker too.
fn corrections(bytes: &[u8]) -> bool {
    static CHECKER: LazyLock<Checker> = LazyLock::new(|| Checker::fast(&SOUND).expect("it is sound"));
    let (input, settings) = (|| Input::memory("fuzz", bytes), Settings::default());
    let set = Set::read(&input()).map(|set| set.score(&set.predict(&CHECKER, &settings)).overall.len());
    let labelled = LabelledReader::open(&input(), None).and_then(|mut reader| {
        while let Some(labelled) = reader.next_sentence()? {
            let sentence = [Sentence::new(labelled.text)];
            let eager = Settings { min_confidence: Some(0.0), ..settings };
            assert_fits(&sentence[0], &CHECKER.check(&sentence, &eager)[0]);
        }
        Ok(())
    });
    let marked = Marked::read_texts(&input()).map(|texts| {
        for marked in texts.iter().flatten() {
            assert_eq!(marked.reversed().reversed(), *marked);
        }
        // Making examples takes long, so few inputs go so far.
        if bytes.len().is_multiple_of(128) {
            let sources = ExampleSources { corpus: Vec::new(), marked: vec![input()], generated: 0, seed: 0 };
            let _ = examples(&SOUND, None, &sources, |_| Ok::<_, sentval_check::Error>(()));
        }
    });
    set.is_ok() || labelled.is_ok() || marked.is_ok()
}

fn list_seeds() -> Vec<Vec<u8>> {
    let language = "[orthography]\narticle = ['a', 'an']\n[[morphology.irregular]]\nforms = ['verb']\nrows = 'go'";
    [language, "teh\tthe\nadn->and\n", "read(2) R EH1 D # past\n"].map(Vec::from).into()
}

/// The language file, and the lists of words, misspellings and sounds. Training reads them before its corpus.
fn lists(bytes: &[u8]) -> bool {
    let input = || Input::memory("fuzz", bytes);
    let all = [
        Sources { language: Some(input()), ..Sources::default() },
        Sources { words: vec![input()], misspellings: vec![input()], ..Sources::default() },
        Sources { pronunciations: Some(input()), ..Sources::default() },
    ];
    let is_read = |sources| {
        let sources = Sources { corpus: vec![Input::memory("corpus", "Too short.")], ..sources };
        matches!(train(&sources, &Options::default(), &|_| ()), Err(sentval_check::Error::CorpusTooSmall { .. }))
    };
    all.map(is_read).contains(&true)
}
