//! Training and using both sorts of model.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use sentval_corpus::{Cut, Scheme, Sentence, spans};
use sentval_store::{Store, Writer};
use sentval_tag::{
    ClassOptions, CrfOptions, Decoding, Method, Pipeline, Subkinds, Tagger, Templates, Training, WordClasses,
};
use sentval_text::Input;

const METHODS: [Method; 2] = [Method::Hmm, Method::Crf];
const NAMES: &str = "Ann/B-PER Lee/I-PER met/O Bo/B-PER in/O Old/B-LOC Town/I-LOC
we/O gave/O Bo/B-PER Ann/B-PER
Old/B-LOC Town/I-LOC Bridge/I-LOC is/O in/O Rome/B-LOC";

/// A sentence for each line of `word/LABEL`.
fn corpus(text: &str) -> Vec<Sentence> {
    let sentence = |line: &str| {
        let (words, labels): (Vec<_>, Vec<_>) = line.split(' ').map(|token| token.split_once('/').unwrap()).unzip();
        Sentence::new(words).with("label", labels)
    };
    text.lines().map(sentence).collect()
}

fn train(sentences: &[Sentence], training: &Training) -> Tagger {
    Tagger::train(sentences, training, |_| {}).unwrap()
}

fn by(method: Method) -> Training {
    Training { method, ..Training::default() }
}

fn with_templates(text: &str) -> Training {
    Training { templates: Some(Templates::parse("templates", text).unwrap()), ..Training::default() }
}

fn tag(tagger: &Tagger, text: &str) -> String {
    tagger.tag(&[&text.split(' ').collect::<Vec<_>>()]).join(" ")
}

fn saved(pipeline: &Pipeline) -> Vec<u8> {
    let mut writer = Writer::in_memory();
    pipeline.save(&mut writer).unwrap();
    writer.finish().unwrap()
}

/// Sentences of random words, each labelled by `label(words, position)`.
fn generated(seed: u64, count: usize, words: &[&str], label: impl Fn(&[&str], usize) -> String) -> Vec<Sentence> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let sentence = |_| {
        let own: Vec<&str> = (0..random.random_range(4..12)).map(|_| *words.choose(&mut random).unwrap()).collect();
        Sentence::new(own.clone()).with("label", (0..own.len()).map(|position| label(&own, position)))
    };
    (0..count).map(sentence).collect()
}

fn is_always_right(tagger: &Tagger, sentences: &[Sentence]) -> bool {
    sentences.iter().all(|one| tagger.tag(&tagger.inputs_of(one).unwrap()) == one.column("label").unwrap())
}

#[test]
fn context_decides_an_ambiguous_word_and_a_suffix_an_unknown_one() {
    let text = "the/D run/N ended/V\nwe/P run/V quickly/R\nthe/D walk/N started/V slowly/R\nwe/P jumped/V\n";
    for method in METHODS {
        let tagger = train(&corpus(&text.repeat(3)), &by(method));
        assert_eq!(tag(&tagger, "the run stopped loudly"), "D N V R");
        assert_eq!(tag(&tagger, "We run"), "P V");
        assert!(tagger.tag::<&str>(&[&[]]).is_empty());
    }
}

#[test]
fn the_hmm_looks_two_labels_back() {
    let tagger = train(&corpus(&"a/A x/X y/P\nb/B x/X y/Q\n".repeat(5)), &by(Method::Hmm));
    assert_eq!((tag(&tagger, "a x y"), tag(&tagger, "b x y")), ("A X P".into(), "B X Q".into()));
}

#[test]
fn the_hmm_keeps_short_words_apart() {
    let words: Vec<String> =
        (b'a'..=b'z').flat_map(|x| (b'a'..=b'z').map(move |y| format!("{}{}", x as char, y as char))).collect();
    let labelled: Vec<Sentence> =
        (0..).zip(&words).map(|(at, word)| Sentence::new([word]).with("label", [format!("L{}", at % 5)])).collect();
    let tagger = train(&[&labelled[..]; 4].concat(), &by(Method::Hmm));
    for sentence in &labelled {
        let marginals = tagger.marginals(&[sentence.words()], Decoding::Path);
        assert!(marginals.best == sentence.column("label").unwrap() && marginals.confidences[0] > 0.8, "{sentence:?}");
    }
}

#[test]
fn curly_quotes_and_decomposed_letters_are_the_same_words() {
    for method in METHODS {
        let tagger = train(&corpus(&"n't/A\n\"/B\nzo\u{EB}/C\nzoe/D\nnot/D\n;/D\n".repeat(3)), &by(method));
        assert_eq!(["n’t", "“", "zoe\u{308}"].map(|word| tag(&tagger, word)), ["A", "B", "C"]);
    }
}

#[test]
fn every_labelling_is_well_formed_and_their_probabilities_give_the_marginals() {
    for (method, scheme) in
        METHODS.into_iter().flat_map(|m| [Scheme::Iob1, Scheme::Iob2, Scheme::Bioes].map(|s| (m, s)))
    {
        let respell = |labels: &[sentval_corpus::Cell]| scheme.labels(&spans(labels), labels.len());
        let respelled = |one: Sentence| one.clone().with("label", respell(one.column("label").unwrap()));
        let tagger = train(&corpus(NAMES).into_iter().map(respelled).collect::<Vec<_>>(), &by(method));
        let words: &[&[&str]] = &[&["Town", "Lee", "Zed", "Old"]];
        let (all, marginals) = (tagger.n_best(words, 1000), tagger.marginals(words, Decoding::Marginals));
        assert_eq!(all[0].labels, tagger.tag(words));
        assert!(all.len() > 10 && all.is_sorted_by(|better, worse| better.log_probability >= worse.log_probability));
        for labels in all.iter().map(|one| &one.labels).chain([&marginals.best]) {
            assert_eq!(scheme.labels(&spans(labels), 4), *labels, "{method:?}");
        }
        assert!((all.iter().map(|one| one.log_probability.exp()).sum::<f64>() - 1.0).abs() < 1e-4);
        for (position, (label, probability)) in (0..4).flat_map(|at| marginals.at(at).map(move |one| (at, one))) {
            let mass: f64 =
                all.iter().filter(|one| one.labels[position] == label).map(|one| one.log_probability.exp()).sum();
            assert!((mass - f64::from(probability)).abs() < 1e-4, "{method:?} {scheme} {position} {label}");
        }
    }
}

#[test]
fn a_sequence_of_a_million_items_is_labelled_with_sound_probabilities() {
    let words: Vec<&str> = ["a", "b", "b", "c"].into_iter().cycle().take(1_000_000).collect();
    for method in METHODS {
        let tagger = train(&corpus(&["a/X b/Y b/Z c/X"; 100].join(" ")), &by(method));
        let marginals = tagger.marginals(&[&words], Decoding::Path);
        assert!(marginals.best.chunks(4).all(|four| four == ["X", "Y", "Z", "X"]));
        assert!(marginals.confidences.iter().all(|confidence| (0.5..=1.0).contains(confidence)));
    }
}

#[test]
fn default_features_read_every_column_before_the_labels() {
    let hinted = |seed| {
        let hints = generated(seed, 60, &["up", "down"], |hints, position| hints[position].to_uppercase());
        let hide = |one: Sentence| {
            Sentence::new(vec!["word"; one.len()]).with("hint", one.words()).with("label", one.column("label").unwrap())
        };
        hints.into_iter().map(hide).collect::<Vec<_>>()
    };
    let tagger = train(&hinted(1), &Training::default());
    assert!(is_always_right(&tagger, &hinted(2)));
    let error = tagger.inputs_of(&Sentence::new(["word"])).unwrap_err();
    assert_eq!(error.to_string(), "there is no column `hint`; the columns are form");
}

#[test]
fn templates_reach_what_the_defaults_do_not() {
    type Rule = fn(&[&str], usize) -> String;
    let far: Rule = |words, at| (words.get(at + 4) == Some(&"aa")).to_string();
    let near: Rule = |words, at| words[at.saturating_sub(5)..at].contains(&"aa").to_string();
    for (template, rule) in [("defaults\nform[4] # far ahead", far), ("bias\nword[0].prefix1 @ any -5..-1", near)] {
        let [training, test] = [1, 2].map(|seed| generated(seed, 300, &["aa", "bb", "cc", "dd"], rule));
        let mut options = with_templates(template);
        options.crf.dropout = 0.0;
        assert!(is_always_right(&train(&training, &options), &test), "{template}");
        assert!(!is_always_right(&train(&training, &Training::default()), &test), "{template}");
    }
}

#[test]
fn a_template_can_look_where_the_word_occurs_again() {
    let line = |n: usize| {
        let end = format!("./O ./O ./O who/O w{n}/YES not/O v{n}/NO");
        format!("w{n}/YES and/O v{n}/NO {end}\nv{n}/NO and/O w{n}/YES {end}\n")
    };
    let templates = "form[0] @ -1..0\nform[-1] @ elsewhere";
    let tagger = train(&corpus(&(0..40).map(line).collect::<String>()), &with_templates(templates));
    assert!(tag(&tagger, "x1 and y1 . . . who Y1 not X1").starts_with("NO O YES"));
    assert!(tag(&tagger, "x1 and y1 . . . who x1 not y1").starts_with("YES O NO"));
}

#[test]
fn faulty_templates_name_their_line() {
    let error = |text: &str| {
        let train = |templates| {
            Tagger::train(&corpus(NAMES), &Training { templates: Some(templates), ..Training::default() }, |_| {})
        };
        Templates::parse("t", text).and_then(train).err().unwrap().to_string()
    };
    let cases = [
        ("\nform", "t:2: `form` is not written like"),
        ("form[0].stem", "t:1: `.stem` is none of"),
        ("form[0] @ 2..1", "t:1: `2..1` is not a range"),
        ("form[30] @ 0..3", "t:1: a template may look at most 32"),
        ("bias\npos[0]", "t:2: there is no column `pos`; the columns are form, label"),
        ("2[-1]", "t:1: `2` is the column to learn"),
        ("form[0].class1", "t:1: this template needs word classes"),
        ("# nothing", "t:1: the file has no templates"),
    ];
    cases.iter().for_each(|(text, expected)| assert!(error(text).starts_with(expected), "{}", error(text)));
}

fn noisy_corpus() -> Vec<Sentence> {
    let words: Vec<String> = (0..200).map(|number| format!("w{number}")).collect();
    generated(3, 300, &words.iter().map(String::as_str).collect::<Vec<_>>(), |words, at| {
        format!("L{}", &words[at][1..2])
    })
}

#[test]
fn the_number_of_threads_does_not_change_a_model() {
    for method in METHODS {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                saved(
                    &train(
                        &noisy_corpus(),
                        &Training { crf: CrfOptions { epochs: 3, ..Default::default() }, ..by(method) },
                    )
                    .into(),
                )
            })
        });
        assert!(one == three, "{method:?}");
    }
}

#[test]
fn l1_makes_a_model_smaller_and_l2_less_sure() {
    let penalised = |l1, l2| {
        train(&noisy_corpus(), &Training { crf: CrfOptions { l1, l2, ..Default::default() }, ..Default::default() })
    };
    let confidence = |tagger: Tagger| tagger.marginals(&[&["w17"]], Decoding::Path).confidences[0];
    assert!(2 * saved(&penalised(1.0, 0.0).into()).len() < saved(&penalised(0.0, 0.0).into()).len());
    assert!(confidence(penalised(0.0, 100.0)) < confidence(penalised(0.0, 0.0)) - 0.05);
}

#[test]
fn a_margin_for_recall_finds_a_span_that_is_less_likely_than_not() {
    let found = [(None, 0), (Some(4.0), 0), (None, 100), (Some(0.0), 100)].map(|(recall, spanless)| {
        let lines = ["see/O may/B-PER\n".repeat(40), "see/O may/O\n".repeat(50), "it/O rains/O\n".repeat(spanless)];
        let sentences = corpus(&lines.concat());
        let training = Training { crf: CrfOptions { recall, margin: 0.0, ..Default::default() }, ..Default::default() };
        tag(&train(&sentences, &training), "see may")
    });
    assert_eq!(found, ["O O", "O B-PER", "O B-PER", "O O"]);
}

#[test]
fn a_saved_pipeline_runs_its_taggers_in_turn() {
    let shout = |one: Sentence| {
        let shouted: Vec<String> = one.column("label").unwrap().iter().map(|label| format!("{label}!")).collect();
        one.with("loud", shouted)
    };
    let sentences: Vec<Sentence> = corpus(&[NAMES; 3].join("\n")).into_iter().map(shout).collect();
    let mut pipeline = Pipeline::from(train(&sentences, &Training { column: Some("label".into()), ..by(Method::Hmm) }));
    pipeline.push(train(&sentences, &with_templates("label[0]"))).unwrap();
    let mut loaded = Pipeline::load(&Store::from_bytes(saved(&pipeline)).unwrap()).unwrap();
    loaded.narrow(&["loud"]).unwrap();
    let mut sentence = Sentence::new(["Ann", "Lee", "met", "Bo"]);
    loaded.annotate(&mut sentence).unwrap();
    assert_eq!(sentence.column("loud").unwrap(), ["B-PER!", "I-PER!", "O!", "B-PER!"]);
    assert_eq!(
        loaded.narrow(&["pos"]).unwrap_err().to_string(),
        "the model has no tagger for `pos`; it has label, loud"
    );
}

#[test]
fn a_head_word_gives_a_span_its_finer_kind() {
    let subkinds = Subkinds::parse("heads", "links: of\nLOC FACILITY: bridge # built\n").unwrap();
    let text = "Old/B-LOC Bridge/I-LOC is/O\nBridge/B-LOC of/I-LOC Sighs/I-LOC is/O\nBridge/B-LOC Town/I-LOC is/O\n";
    let pipeline = Pipeline::from(train(&corpus(&text.repeat(4)), &Training { subkinds, ..Training::default() }));
    let extracts = Cut::Words.apply("Old  Bridge is\nBridge of Sighs is\nBridge Town is").into_iter();
    let extracts = extracts.flat_map(|sentence| pipeline.extract(sentence, Decoding::Path).unwrap());
    let found: Vec<_> = extracts.map(|extract| (extract.label, extract.bytes)).collect();
    assert_eq!(found, [("FACILITY".into(), 0..11), ("FACILITY".into(), 15..30), ("LOC".into(), 34..45)]);
}

#[test]
fn word_classes_carry_labels_to_words_that_training_never_saw() {
    let (animals, verbs) = (
        ["cat", "dog", "hen", "fox", "owl", "pig", "ant", "elk"],
        ["eat", "dig", "hop", "fly", "sit", "nap", "run", "beg"],
    );
    let line = |(animal, verb)| format!("Look at the {animal} there. Now we will {verb} again.\n");
    let text: String = animals.into_iter().zip(verbs).map(line).collect::<String>().repeat(20);
    let classes = WordClasses::learn(&[Input::memory("text", text)], &ClassOptions::default(), |_| {}).unwrap();
    assert_eq!((classes.of("Elk"), classes.of("yak")), (classes.of("cat"), None));

    let labelled: String = (0..5).map(|at| format!("{}/N\n{}/V\n", animals[at], verbs[at])).collect();
    let tagger = train(&corpus(&labelled.repeat(2)), &Training { classes: Some(classes), ..Training::default() });
    let loaded = Pipeline::load(&Store::from_bytes(saved(&tagger.into())).unwrap()).unwrap();
    assert_eq!(
        ["pig", "ant", "elk", "nap", "run", "beg"].map(|word| tag(&loaded.taggers()[0], word)),
        ["N", "N", "N", "V", "V", "V"]
    );
}

#[test]
fn too_many_labels_and_too_little_text_are_refused() {
    let distinct: Vec<String> = (0..2000).map(|number| format!("word/{number}")).collect();
    let error = Tagger::train(&corpus(&distinct.join(" ")), &Training::default(), |_| {}).err().unwrap();
    assert!(error.to_string().starts_with("the labels need 2000 states, but the limit is 1024"));
    let error =
        WordClasses::learn(&[Input::memory("text", "Too short.")], &ClassOptions::default(), |_| {}).unwrap_err();
    assert!(error.to_string().ends_with("but word classes need 16"));
}
