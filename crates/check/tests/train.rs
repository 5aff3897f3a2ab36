//! Training a checker for a small made-up language, of which it is told nothing.

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use sentval_check::train::{Options, Sources, train, write_part};
use sentval_check::{Checker, Marked, Settings};
use sentval_store::{Store, Writer};
use sentval_text::{Input, Sentence};

fn corpus(sentences: usize) -> Input {
    let slots: [&[&str]; 6] = [
        &["Mirel", "Tovan", "Kesta", "Orun"],
        &["dalumi", "berakto", "solivan", "tremoka", "fulnari"],
        &["ga", "pe"],
        &["hostrel", "vinkado", "marubel", "zentiro", "quolama", "jaspiro"],
        &["nu"],
        &["welpara.", "ristona.", "yombeki.", "crafeno."],
    ];
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(1);
    let mut line = |_| slots.map(|words| *words.choose(&mut random).unwrap()).join(" ") + "\n";
    Input::memory("corpus.txt", (0..sentences).map(&mut line).collect::<String>())
}

fn trained(sources: &Sources, threads: usize) -> sentval_check::Result<Vec<u8>> {
    let options = Options { passes: 2.0, false_alarms: 0.02, checkpoints: None };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let mut writer = Writer::in_memory();
    pool.install(|| train(sources, &options, &|_| ()))?.iter().try_for_each(|part| write_part(part, &mut writer))?;
    Ok(writer.finish()?)
}

#[test]
fn text_alone_makes_a_checker_and_threads_do_not_change_it() {
    let sources = Sources { corpus: vec![corpus(40_000)], ..Sources::default() };
    let model = trained(&sources, 1).unwrap();
    assert!(model == trained(&sources, 3).unwrap());

    let checker = Checker::new(&Store::from_bytes(model).unwrap()).unwrap();
    let first_fix = |text: &str| {
        let verdict = checker.check(&[Sentence::new(text)], &Settings::default()).remove(0);
        verdict
            .findings
            .first()
            .map(|finding| [&text[..finding.span.start], &finding.fixes[0], &text[finding.span.end..]].concat())
    };
    let right = "Mirel dalumi ga hostrel nu welpara.";
    assert_eq!(first_fix(right), None);
    for wrong in [
        "Mirel dalumi ga hosterl nu welpara.",
        "Mirel dalumi ga hostrel welpara.",
        "Mirel dalumi ga ga hostrel nu welpara.",
    ] {
        assert_eq!(first_fix(wrong).as_deref(), Some(right), "{wrong}");
    }
}

#[test]
fn bad_sources_name_their_file_and_cause() {
    let error =
        |sources: Sources| trained(&Sources { corpus: vec![corpus(10)], ..sources }, 1).unwrap_err().to_string();
    let language = |text: &str| Sources { language: Some(Input::memory("xx.toml", text)), ..Sources::default() };
    assert_eq!(error(Sources::default()), "the corpus has 60 words, and training needs at least 20000");
    assert!(error(language("[orthography]\nvowls = 'a'")).starts_with("xx.toml:2: unknown field `vowls`"));
    let misspellings = vec![Input::memory("typos.tsv", "teh\tthe\nadn and\n")];
    assert_eq!(
        error(Sources { misspellings, ..Sources::default() }),
        "typos.tsv:2: expected a misspelling, a tab and its fix"
    );
    let marked = vec![Input::memory("marked.txt", "No marks here.")];
    assert!(error(Sources { marked, ..Sources::default() }).starts_with("marked.txt: no error is marked"));
}

#[test]
fn marks_give_both_sentences() {
    let marked = Marked::parse("See [1]: she [go→goes] to [→the ]shop[ again→].");
    assert_eq!(marked.text, "See [1]: she go to shop again.");
    assert_eq!(marked.reversed().text, "See [1]: she goes to the shop.");
    assert_eq!(marked.reversed().reversed(), marked);
}
