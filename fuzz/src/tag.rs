//! Annotated files, and the taggers' models.

use std::sync::LazyLock;

use sentval_corpus::{
    AttachmentScores, BracketParameters, BracketScorer, Cut, Evaluation, Format, ReadOptions, Reader, Script, Sentence,
    SupertagScores, Writer, lint, mends,
};
use sentval_tag::{
    CrfOptions, Decoding, Grouper, Method, Pipeline, Subkinds, Tagger, Templates, Training, WordClasses,
};
use sentval_text::Input;

use crate::damage::Models;
use crate::{Target, contents};

const STORED: &str = "tests/stored/tag";
/// A file with more tokens is not trained on.
const MAX_TRAINING_TOKENS: usize = 60;

pub const TARGETS: &[Target] = &[
    Target { name: "sequences", seeds: || seeds(SEQUENCES), run: |input| run(SEQUENCES, input) },
    Target { name: "treebanks", seeds: || seeds(TREEBANKS), run: |input| run(TREEBANKS, input) },
    Target { name: "tagger-model", seeds: || MODELS.seeds(), run: |input| use_model(input).is_some() },
];

/// How the name of a seed ends, and what reads it.
type Choice = (&'static str, fn(&Input) -> Option<()>);

const SEQUENCES: &[Choice] = &[
    (".conllu", |input| use_file(input, Some(Format::Conllu)).map(drop)),
    (".conll", |input| use_file(input, Some(Format::Columns)).map(drop)),
    (".tagged", |input| use_file(input, Some(Format::Tagged)).map(drop)),
    (".inline", |input| use_file(input, Some(Format::Inline)).map(drop)),
    (".fasta", |input| use_file(input, Some(Format::Fasta)).map(drop)),
    (".txt", |input| use_file(input, None).map(drop)),
    (".conll", |input| train(&read(input, None)?, Training::default())),
    (".tagged", |input| train(&read(input, None)?, Training { method: Method::Hmm, ..Training::default() })),
    (".templates", |input| {
        let templates = Some(Templates::parse("", &input.text().ok()?).ok()?);
        train(&NAMES, Training { templates, classes: Some(CLASSES.clone()), ..Training::default() })
    }),
    (".subkinds", |input| {
        let subkinds = Subkinds::parse("", &input.text().ok()?).ok()?;
        train(&NAMES, Training { subkinds, method: Method::Hmm, ..Training::default() })
    }),
];

const TREEBANKS: &[Choice] = &[
    (".mrg", |input| use_treebank(input, Some(Format::Brackets))),
    (".ssf", |input| use_treebank(input, Some(Format::Ssf))),
    (".anncorra", |input| use_treebank(input, Some(Format::Anncorra))),
    (".chunked", |input| use_treebank(input, Some(Format::Chunked))),
    (".conllu", |input| use_treebank(input, None)),
    (".prm", |input| BracketParameters::read(input).ok().map(|parameters| score_brackets(&TREES, parameters))),
];

static MODELS: LazyLock<Models> = LazyLock::new(|| Models::open(STORED, &[".sentval"]));
static NAMES: LazyLock<Vec<Sentence>> = LazyLock::new(|| stored(".conll"));
static TREES: LazyLock<Vec<Sentence>> = LazyLock::new(|| stored(".mrg"));
static CLASSES: LazyLock<WordClasses> = LazyLock::new(|| {
    WordClasses::load(&Models::open(STORED, &["classes.sentval"]).damaged(&[])).expect("stored models keep opening")
});

fn stored(ending: &str) -> Vec<Sentence> {
    read(&Input::memory("", &contents(STORED, &[ending])[0]), None).expect("stored files keep being read")
}

fn seeds(choices: &[Choice]) -> Vec<Vec<u8>> {
    let seeds = |(choice, (ending, _)): (u8, &Choice)| {
        contents(STORED, &[ending]).into_iter().map(move |file| [vec![choice], file].concat())
    };
    (0..).zip(choices).flat_map(seeds).collect()
}

fn run(choices: &[Choice], input: &[u8]) -> bool {
    let Some((&choice, file)) = input.split_first() else { return false };
    choices[usize::from(choice) % choices.len()].1(&Input::memory("input", file)).is_some()
}

fn options(format: Option<Format>) -> ReadOptions {
    ReadOptions { format, chunks: true, cut: Some(Cut::Document), ..ReadOptions::default() }
}

fn read(input: &Input, format: Option<Format>) -> Option<Vec<Sentence>> {
    Reader::open(input, &options(format)).ok()?.collect::<Result<_, _>>().ok()
}

/// Lints a file, reads it, and writes its first sentences in every format.
fn use_file(input: &Input, format: Option<Format>) -> Option<Vec<Sentence>> {
    let mut text = input.text().ok()?;
    let findings = lint("input", &text, &options(format), None).unwrap_or_default();
    mends(&findings).into_iter().rev().for_each(|(bytes, mended)| text.replace_range(bytes, &mended));
    let sentences = read(input, format)?;
    for sentence in sentences.iter().take(3) {
        Format::ALL.into_iter().for_each(|format| write_back(sentence, format));
        if let Some(labels) = sentence.label_column() {
            Evaluation::default().add(&labels.values, sentence.words());
        }
    }
    Some(sentences)
}

fn write_back(sentence: &Sentence, format: Format) {
    // The blank line keeps a first word from passing for a byte-order mark.
    let mut text = String::from("\n");
    let is_written = Writer::new(format).write(sentence, &mut text).is_ok() && !sentence.is_empty();
    if is_written && matches!(format, Format::Conllu | Format::Anncorra) {
        let again = read(&Input::memory("written", &text), Some(format)).unwrap_or_default();
        let shapes: Vec<_> = again.iter().map(|again| (again.len(), again.heads())).collect();
        assert_eq!(shapes, [(sentence.len(), sentence.heads())], "{text}");
    }
}

fn use_treebank(input: &Input, format: Option<Format>) -> Option<()> {
    let mut sentences = use_file(input, format)?;
    sentences.truncate(3);
    score_brackets(&sentences, BracketParameters::default());
    for (gold, predicted) in sentences.chunks(1).zip(sentences.chunks(1).rev()) {
        let _ = (AttachmentScores::new(gold, predicted), SupertagScores::new(gold, predicted));
    }
    let Some(mut sentence) = sentences.into_iter().next().filter(|sentence| !sentence.is_empty()) else {
        return Some(());
    };
    if sentence.heads().is_none() {
        let _ = sentence.attach_by_default_rules();
    }
    for changed in [sentence.joined_into_groups(), sentence.simplified(), Ok(sentence.split_into_words())] {
        let Ok(changed) = changed else { continue };
        let _ = AttachmentScores::new(std::slice::from_ref(&sentence), std::slice::from_ref(&changed));
        write_back(&changed, Format::Ssf);
    }
    let script = Script::detect(sentence.words().iter().map(AsRef::as_ref)).unwrap_or(Script::Wx);
    sentence.transliterate(script, if script == Script::Itrans { Script::Devanagari } else { Script::Itrans });
    Some(())
}

fn score_brackets(sentences: &[Sentence], parameters: BracketParameters) {
    let trees: Vec<_> = sentences.iter().filter_map(|sentence| sentence.bracketed().ok()).collect();
    let mut scorer = BracketScorer::new(parameters);
    for (gold, predicted) in trees.iter().zip(trees.iter().rev()) {
        let score = scorer.add(gold, gold);
        assert_eq!((score.crossing, score.brackets.correct), (0, score.brackets.gold), "{gold}");
        scorer.add(gold, predicted);
    }
    assert!(scorer.to_string().contains("Summary"));
}

fn train(sentences: &[Sentence], training: Training) -> Option<()> {
    (sentences.iter().map(Sentence::len).sum::<usize>() <= MAX_TRAINING_TOKENS).then_some(())?;
    let training = Training { crf: CrfOptions { epochs: 1, ..training.crf }, ..training };
    use_tagger(&Tagger::train(sentences, &training, |_| {}).ok()?, &sentences[0]);
    Some(())
}

fn use_tagger(tagger: &Tagger, sentence: &Sentence) {
    let Ok(inputs) = tagger.inputs_of(sentence) else { return };
    assert_eq!(tagger.tag(&inputs).len(), sentence.len());
    assert_eq!(tagger.marginals(&inputs, Decoding::Marginals).best.len(), sentence.len());
    assert!((1..=3).contains(&tagger.n_best(&inputs, 3).len()));
}

fn use_model(input: &[u8]) -> Option<()> {
    const TEXT: &str = "Ada flew to Oslo Airport, rAma ne 3:30 to";
    let store = MODELS.damaged(input);
    let classes = WordClasses::load(&store).ok();
    let found = classes.map(|classes| TEXT.split(' ').filter_map(|word| classes.of(word)).count());
    let Ok(pipeline) = Pipeline::load(&store) else { return found.map(drop) };
    let mut sentence = pipeline.cut().apply(TEXT).into_iter().next()?;
    if let Some(grouper) = Grouper::load(&store).ok()? {
        grouper.transliterated(&["राम", "ने"]);
        sentence = grouper.group(sentence);
    }
    sentence.set("2", sentence.words().to_vec());
    for extract in pipeline.extract(sentence.clone(), Decoding::Path).ok()? {
        assert!(TEXT.get(extract.bytes).is_some());
    }
    pipeline.annotate(&mut sentence).ok()?;
    pipeline.taggers().iter().for_each(|tagger| use_tagger(tagger, &sentence));
    Some(())
}
