//! Documents in every format, and the files of a project. The first byte of an input says which it is.

use std::fs;
use std::io::{Cursor, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use sentval_check::{Finding, Verdict};
use sentval_project::{Baseline, CONFIG_FILE, Config, Configs, Draft, Overrides, Review, WORDS_FILE};
use sentval_text::{Document, Format, Input, Passage, Sentence, Token, treebank_tokens};
use tempfile::TempDir;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::{Target, contents};

pub const TARGETS: &[Target] = &[
    Target { name: "latex-rst", seeds: || seeds(LATEX_AND_RST), run: |input| run(LATEX_AND_RST, input) },
    Target { name: "documents", seeds: || seeds(DOCUMENTS), run: |input| run(DOCUMENTS, input) },
];

/// Where the seeds of one syntax are, how their names end, and what reads them.
type Reader = (&'static str, &'static str, fn(&[u8]) -> bool);

const PROJECT: &str = "tests/stored/text";
const DOCS: &str = "tests/stored/text/docs";

const LATEX_AND_RST: &[Reader] =
    &[(DOCS, ".tex", |bytes| document(bytes, Format::Latex)), (DOCS, ".rst", |bytes| document(bytes, Format::Rst))];

const DOCUMENTS: &[Reader] = &[
    (DOCS, ".txt", |bytes| document(bytes, Format::Plain)),
    (DOCS, ".md", |bytes| document(bytes, Format::Markdown)),
    (DOCS, ".mdx", |bytes| document(bytes, Format::Mdx)),
    (DOCS, ".html", |bytes| document(bytes, Format::Html)),
    (DOCS, ".txt", |bytes| document(bytes, Format::Lines)),
    ("tests/fixtures", ".docx", |bytes| document(bytes, Format::Docx)),
    ("tests/fixtures", "word.xml", |xml| document(&packed(xml), Format::Docx)),
    (PROJECT, ".toml", |bytes| configuration(bytes, b"")),
    (PROJECT, ".txt", |bytes| configuration(b"check-names = true", bytes)),
    (PROJECT, ".jsonl", baseline),
];

/// Editing every token of a long document would leave few runs a second.
const EDITED_TOKENS: usize = 60;
const PROSE: &str = "We met Okafor at the caf\u{E9}, and he did not recieve \"it\".";

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().expect("there is a temporary folder"));

fn seeds(readers: &[Reader]) -> Vec<Vec<u8>> {
    let own = |(choice, &(folder, ending, _)): (u8, &Reader)| {
        contents(folder, &[ending]).into_iter().map(move |bytes| [vec![choice], bytes].concat())
    };
    (0..).zip(readers).flat_map(own).collect()
}

fn run(readers: &[Reader], input: &[u8]) -> bool {
    input.split_first().is_some_and(|(&choice, bytes)| readers[usize::from(choice) % readers.len()].2(bytes))
}

/// Reads a document as the command does, and as the servers do, which keep its line ends. Then fixes it.
fn document(bytes: &[u8], format: Format) -> bool {
    let (input, config) = (Input::memory("input", bytes), Config::default());
    let use_passage = |passage: Passage| {
        assert_places(&passage);
        use_review(&config.review(passage, doubt));
    };
    if let Some(text) = str::from_utf8(bytes).ok().filter(|text| text.contains(['\r', '\0'])) {
        use_passage(Passage::new(text, format));
    }
    let passages = Document::open(&input, format);
    if passages.and_then(|mut passages| passages.try_for_each(|passage| passage.map(use_passage))).is_err() {
        return false;
    }
    if let Some(mut draft) = Draft::read(&input, format).ok().filter(|_| format != Format::Docx) {
        let reviews = draft.review(&config, doubt).expect("it was read before");
        let edits =
            |review: &Review| review.findings().filter_map(|found| found.edit(&found.finding.fixes[0])).collect();
        draft.apply(reviews.iter().map(|review| (review, edits(review))));
    }
    true
}

/// Every span lies inside the source, on the boundaries of characters.
fn assert_places(passage: &Passage) {
    let source = &passage.source;
    let assert_inside = |span: Range<usize>| assert!(source.get(span.clone()).is_some(), "{span:?} of {source:?}");
    passage.comments.iter().for_each(|comment| assert_inside(comment.span.clone()));
    passage.fault.iter().for_each(|fault| assert_inside(fault.offset..fault.offset));
    for sentence in &passage.sentences {
        assert_inside(sentence.source_span(0..sentence.text.len()));
        assert!(sentence.tokens.is_sorted_by(|token, next| token.end <= next.start));
        for token in treebank_tokens(&sentence.text, &sentence.tokens).iter().chain(&sentence.tokens) {
            assert!(!token.text(&sentence.text).is_empty());
            assert_inside(sentence.source_span(token.span()));
        }
    }
    let pairs = passage.sentences.iter().flat_map(|one| one.tokens.windows(2).map(move |pair| (one, pair)));
    for (sentence, pair) in pairs.take(EDITED_TOKENS) {
        let [first, second] = [pair[0], pair[1]].map(|token| token.text(&sentence.text));
        assert_inside(sentence.source_span(pair[0].start..pair[1].end));
        for (end, fix) in [
            (pair[1].start, String::new()),
            (pair[0].end, format!("a {first}")),
            (pair[0].end, first.chars().skip(1).collect()),
            (pair[1].end, [first, second].concat()),
        ] {
            let edit = sentence.source_edit(source, pair[0].start..end, &fix);
            edit.into_iter().for_each(|(span, _)| assert_inside(span));
        }
    }
}

/// Stands in for a model: it finds an error in every fifth token.
fn doubt(sentences: &[Sentence]) -> Vec<Verdict> {
    let verdict = |sentence: &Sentence| {
        let finding = |token: &Token| {
            let word = token.text(&sentence.text);
            let kind = ["spelling", "capital", "spacing", "agreement"][word.len() % 4].into();
            let fixes = vec![format!("{word}\u{E9}")];
            Finding { span: token.span(), kind, message: String::new(), confidence: 1.0, fixes }
        };
        Verdict { probability: 0.5, findings: sentence.tokens.iter().step_by(5).map(finding).collect() }
    };
    sentences.iter().map(verdict).collect()
}

fn use_review(review: &Review) {
    assert_eq!(review.records(None).count(), review.verdicts.len());
    assert!(review.safe_fixes().iter().all(|(found, edit)| found.source.get(edit.span.clone()).is_some()));
    assert!(review.warnings.iter().all(|warning| review.passage.source.get(warning.span.clone()).is_some()));
}

/// A Word document with this body. Damage to a whole archive seldom gets past its checksums.
fn packed(body: &[u8]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let unpacked = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    archive.start_file("word/document.xml", unpacked).expect("it is in memory");
    archive.write_all(body).expect("it is in memory");
    archive.finish().expect("it is in memory").into_inner()
}

fn write(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    fs::write(&path, bytes).expect("the temporary folder can be written");
    path
}

fn configuration(toml: &[u8], words: &[u8]) -> bool {
    let paths = [write(CONFIG_FILE, toml), write(WORDS_FILE, words), write("terms.txt", b"")];
    let Ok(config) = Configs::new(Overrides::default(), None).for_folder(FOLDER.path()) else { return false };
    config.excludes(&paths[0], false);
    use_review(&config.review(config.parse(PROSE, Format::Latex), doubt));
    true
}

fn baseline(bytes: &[u8]) -> bool {
    let Ok(mut baseline) = Baseline::read(&write("baseline.jsonl", bytes)) else { return false };
    let mut review = Config::default().review(Passage::new(PROSE, Format::Plain), doubt);
    let (document, found) = (FOLDER.path().join("docs/guide.md"), review.findings().count());
    baseline.accept(&document, &review);
    assert_eq!(baseline.subtract(&document, &mut review), found);
    true
}
