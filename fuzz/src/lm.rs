//! The model file, and the formats of n-gram models.

use std::sync::LazyLock;

use sentval_lm::{
    ArpaOptions, Batch, Categories, Corpus, Error, Layout, Markers, Mode, Model, ModelFile, PREFIX, Predictor, Scoring,
    SentencePiece, State, Table, Tokenizer,
};
use sentval_store::{Store, Writer};
use sentval_text::{Fields, Input};
use xxhash_rust::xxh3::xxh3_64;

use crate::damage::Models;
use crate::{Target, contents};

pub const TARGETS: &[Target] = &[
    Target { name: "lm-model", seeds: model_seeds, run: model_file },
    Target { name: "kenlm-binary", seeds: || contents("tests/lm_data/tiny", &[".bin"]), run: foreign_model },
    Target { name: "arpa", seeds: text_seeds, run: text_format },
];

const TEXT: &str = "the cat sat on the old barn\nthe w4 w2 dog zebra a b c\n\nThe bank lends the money.";
/// A first byte from here up chooses the container, which is then the rest of the input.
const CONTAINER: u8 = 0xF0;
/// First bytes that choose another format than ARPA, whose files start with neither.
const PIECES: u8 = 1;
const RECORDS: u8 = 2;

static MODELS: LazyLock<Models> = LazyLock::new(|| Models::open("tests/stored/lm", &[".lm"]));

fn model_seeds() -> Vec<Vec<u8>> {
    let mut writer = Writer::in_memory();
    writer.add("numbers", &[1u32, 2]).and_then(|()| writer.add_json("names", &["a"])).unwrap();
    [MODELS.seeds(), vec![[vec![CONTAINER], writer.finish().unwrap()].concat()]].concat()
}

fn model_file(input: &[u8]) -> bool {
    if let [CONTAINER..=u8::MAX, file @ ..] = input {
        return container(file.to_vec());
    }
    let store = MODELS.damaged(input);
    match Categories::from_any(&store) {
        Ok(categories) => use_categories(&categories),
        Err(Error::NoCategories { .. }) => Model::from_store(&store, PREFIX).is_ok_and(|model| use_model(&model)),
        Err(_) => false,
    }
}

/// The file's length and the checksum of its table of contents are put right, so that the table is read.
fn container(mut file: Vec<u8>) -> bool {
    if file.len() >= 40 {
        let (length, table) = (file.len() as u64, u64::from_le_bytes(file[24..32].try_into().unwrap()));
        let checksum = xxh3_64(file.get(table as usize..).unwrap_or_default());
        file[16..24].copy_from_slice(&length.to_le_bytes());
        file[32..40].copy_from_slice(&checksum.to_le_bytes());
    }
    let length = file.len();
    let Ok(store) = Store::from_bytes(file) else { return false };
    assert!(store.sections().map(|(_, size)| size).sum::<usize>() <= length);
    let is_readable = |(name, _)| store.array::<u32>(name).is_ok() || store.bytes(name).is_ok();
    assert_eq!(store.sections().all(is_readable), store.verify().is_ok());
    store.verify().is_ok()
}

fn foreign_model(input: &[u8]) -> bool {
    let file = ModelFile::read(&Input::memory("model", input), ArpaOptions::default());
    file.and_then(ModelFile::into_model).is_ok_and(|model| use_model(&model))
}

fn text_seeds() -> Vec<Vec<u8>> {
    let arpa = [contents("tests/lm_data/reader", &[".arpa"]), contents("tests/lm_data/tiny", &["o1.arpa", "012.arpa"])];
    let pieces = contents("tests/lm_data/pieces", &[".model"]).into_iter().map(|model| [vec![PIECES], model].concat());
    let records = [
        "{\"text\": \"a b\\nc\", \"topic\": 1}\n\n{\"topic\": \"x\", \"text\": \"\\u00e9\"}",
        "\u{FEFF}Topic, Text\r\n,\r\nx,\"a \"\"b\"\"\nc\"\r\n",
        "sep=;\ntext;topic\na;b\n",
        "text\ttopic\n\"a\" b\tx\n",
    ];
    let records = records.map(|text| [&[RECORDS], text.as_bytes()].concat());
    arpa.into_iter().flatten().chain(pieces).chain(records).collect()
}

fn text_format(input: &[u8]) -> bool {
    match input {
        [PIECES, model @ ..] => SentencePiece::from_bytes(model.to_vec(), "model").is_ok_and(|model| {
            let text = "The ﬁrst  cát… <sep> sat on the 猫 ";
            Tokenizer::SentencePiece(model.into()).words(text.as_bytes()).is_ok()
        }),
        [RECORDS, file @ ..] => ["records.csv", "records"].map(|name| records(Input::memory(name, file)))[1],
        _ => foreign_model(input),
    }
}

/// Reads each record and adds a field to it, as `filter` does.
fn records(input: Input) -> bool {
    let (fields, mut last_line) = (Fields { label: Some("topic".into()), ..Fields::default() }, 0);
    let read = Corpus { fields, ..input.into() }.for_each_block(64, |records, block| {
        for record in block {
            assert!(record.line > std::mem::replace(&mut last_line, record.line));
            assert!(records.read(record)?.label.is_some());
            assert!(records.extended(record, "score", 0.25)?.windows(4).any(|bytes| bytes == b"0.25"));
        }
        Ok::<(), Error>(())
    });
    read.is_ok()
}

/// Scores in both ways, predicts, and converts the model if it can list its n-grams.
fn use_model(model: &Model) -> bool {
    let (mut batch, mut state): (_, State) = (Batch::default(), model.begin());
    let words = model.tokenizer().words(TEXT.as_bytes()).unwrap();
    batch.push_sentence(words.iter().map(|word| model.vocabulary().id(word)));
    model.score_batch_by_order(&mut batch);
    let predictor = Predictor::new(model);
    for (place, &word) in batch.words(0).iter().enumerate() {
        if let (0 | 1 | 2 | 9, Ok(predictor)) = (place, &predictor) {
            let next = predictor.after(&state);
            assert!(next.top(3).iter().all(|prediction| next.rank(prediction.word).is_some()));
        }
        assert!((1..=model.order()).contains(&model.advance(&mut state, word).order.into()));
    }
    if let Ok(mut table) = Table::from_model(model) {
        table.prune_below(1e-3);
        let sizes = table.sizes();
        assert_eq!(table.into_model(Layout::Fast).unwrap().sizes(), sizes);
    }
    true
}

fn use_categories(model: &Categories) -> bool {
    let (predictor, words) = (Predictor::new(model.general()).unwrap(), ["the", "cat", "bank"]);
    let words = words.map(|word| model.general().vocabulary().id(word));
    let (corpus, tokenizer) = (Input::memory("text", TEXT).into(), model.general().tokenizer());
    for pure in [false, true] {
        assert_eq!(model.classify([words], pure).len(), model.categories().len());
        let Ok(mut reader) = model.reader(Mode { category: None, pure }) else { continue };
        for word in words {
            reader.advance(word);
        }
        assert!(reader.next(&predictor).top(2).len() <= 2);
        let scoring = Scoring { model, tokenizer, pure, carry: true, markers: Markers::Sentence };
        scoring.score_text(&corpus, |line, _, out| out.push(line.totals()), |_| Ok::<(), Error>(())).unwrap();
    }
    let mut writer = Writer::in_memory();
    if model.write(Layout::Fast, tokenizer, &mut writer, PREFIX).is_ok() {
        let converted = Categories::from_any(&Store::from_bytes(writer.finish().unwrap()).unwrap());
        assert_eq!(converted.unwrap().categories(), model.categories());
    }
    true
}
