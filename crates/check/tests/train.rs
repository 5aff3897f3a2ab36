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
    let options = Options { passes: Some(2.0), ..Options::default() };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let mut writer = Writer::in_memory();
    pool.install(|| train(sources, &options, &|_| ()))?
        .parts
        .iter()
        .try_for_each(|(_, part)| write_part(part, &mut writer))?;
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
fn checkpoints_give_the_same_model_again() {
    let (sources, folder) =
        (Sources { corpus: vec![corpus(8_000)], ..Sources::default() }, tempfile::tempdir().unwrap());
    let options = Options { passes: Some(1.0), checkpoints: Some(folder.path().into()), ..Options::default() };
    let run = || {
        let (log, mut writer) = (std::sync::Mutex::new(String::new()), Writer::in_memory());
        let parts = train(&sources, &options, &|line| log.lock().unwrap().push_str(line)).unwrap().parts;
        parts.iter().for_each(|(_, part)| write_part(part, &mut writer).unwrap());
        (writer.finish().unwrap(), log.into_inner().unwrap().matches("taken from").count())
    };
    let (first, second) = (run(), run());
    assert_eq!((first.1, second.1), (0, 7));
    assert!(first.0 == second.0);
}

#[test]
fn bad_sources_name_their_file_and_cause() {
    let error =
        |sources: Sources| trained(&Sources { corpus: vec![corpus(10)], ..sources }, 1).unwrap_err().to_string();
    let language = |text: &str| Sources { language: Some(Input::memory("xx.toml", text)), ..Sources::default() };
    assert_eq!(error(Sources::default()), "the corpus has 60 words, and training needs at least 20000");
    assert!(error(language("[orthography]\nvowls = 'a'")).starts_with("xx.toml:2: unknown field `vowls`"));
    let formless = language("[[morphology.irregular]]\nforms = []\nrows = 'go went'");
    assert_eq!(error(formless), "xx.toml: a table of `morphology.irregular` has no `forms`");
    let misspellings = vec![Input::memory("typos.tsv", "teh\tthe\nadn and\n")];
    assert_eq!(
        error(Sources { misspellings, ..Sources::default() }),
        "typos.tsv:2: expected a misspelling, a tab and its fix"
    );
    let marked = vec![Input::memory("marked.txt", "No marks here.")];
    assert!(error(Sources { marked, ..Sources::default() }).starts_with("marked.txt: no error is marked"));
}

#[test]
fn misspellings_may_be_separated_in_any_usual_way() {
    let model = |list: &str| {
        let misspellings = vec![Input::memory("typos", list)];
        trained(&Sources { corpus: vec![corpus(4_000)], misspellings, ..Sources::default() }, 1).unwrap()
    };
    let tabs = model("oztrl\thostrel\nfinkato\tvinkado\nsentyro\tzentiro\n");
    assert!(tabs == model("\u{FEFF}oztrl->hostrel\r\n\r\n\"finkato\",\"vinkado\"\r\nsentyro; zentiro"));
    assert!(tabs != model("oztrl\thostrel\n"));
}

fn corrected(file: &str) -> Result<Vec<(String, String)>, String> {
    let texts = Marked::read_texts(&Input::memory("essays", file)).map_err(|error| error.to_string())?;
    Ok(texts.concat().into_iter().map(|marked| (marked.text.clone(), marked.reversed().text)).collect())
}

#[test]
fn the_three_formats_of_corrections_agree() {
    let marks =
        "# one\n[The →]Zoë [don't→doesn't] like [the →]tea[→,] so she left[ away→].\n\n[→It ]is \"well-made\".\nYes.";
    let json = r#"
        {"text": "The Zoë don't like the tea so she left away.", "edits": [{"start": 39, "end": 43, "fix": ""},
          {"start": 0, "end": 3, "fix": ""}, {"start": 8, "end": 13, "fix": "doesn't", "type": "R:VERB"},
          {"start": 19, "end": 22, "fix": ""}, {"start": 26, "end": 26, "fix": ","}]}
        {"text": "is \"well-made\".", "edits": [{"start": 0, "end": 0, "fix": "It "}]}
        {"text": "Yes.", "edits": []}"#;
    let m2 = "\u{FEFF}S The Zoë do n't like the tea so she left away .\r
        A 0 1|||U:DET|||-NONE-|||REQUIRED|||-NONE-|||0
        A 2 3|||R:VERB|||does|||REQUIRED|||-NONE-|||0
        A 4 5|||R:VERB|||love|||REQUIRED|||-NONE-|||1
        A 5 6|||U:DET||||||REQUIRED|||-NONE-|||0
        A 7 7|||M:PUNCT|||,||;|||REQUIRED|||-NONE-|||0
        A 10 11|||U:ADV||||||REQUIRED|||-NONE-|||0

        S is \" well - made \" .
        A 0 0|||M:PRON|||It|||REQUIRED|||-NONE-|||0

        S Yes .
        A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0";
    let expected = corrected(marks).unwrap();
    assert_eq!(expected[0].1, "Zoë doesn't like tea, so she left.");
    assert_eq!(corrected(&json.replace(",\n", ",")).unwrap(), expected);
    assert_eq!(corrected(m2).unwrap(), expected);
}

#[test]
fn marked_sentences_stand_alone_unless_texts_are_opened() {
    let texts = |file| Marked::read_texts(&Input::memory("essays", file)).unwrap().len();
    assert_eq!([texts("He [go→goes].\nYes.\nNo."), texts("He [go→goes].\n# two\nYes.\nNo.")], [3, 2]);
}

#[test]
fn bad_corrections_name_their_line() {
    let error = |file| corrected(file).unwrap_err();
    assert!(error("S He go .\n\nA 1 4|||R|||goes|||x|||y|||0").starts_with("essays:3: expected “A START END"));
    assert!(error("S He go .\nA 1 2|||R|||goes\nHe goes .").starts_with("essays:3: expected a line of M2"));
    let outside = r#"{"text": "He go.", "edits": [{"start": 3, "end": 7, "fix": "goes"}]}"#;
    assert!(error(outside).starts_with("essays:1: a span lies outside its text"));
}

#[test]
fn marks_give_both_sentences() {
    let marked = Marked::parse("See [1]: she [go→goes] to [→the ]shop[ again→].");
    assert_eq!(marked.text, "See [1]: she go to shop again.");
    assert_eq!(marked.reversed().text, "See [1]: she goes to the shop.");
    assert_eq!(marked.reversed().reversed(), marked);
}
