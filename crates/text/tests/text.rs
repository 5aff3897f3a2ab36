//! Tokens, sentences and positions through the public interface.

use std::io::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sentval_text::*;

fn split(text: &str) -> String {
    Sentence::new(text).words().collect::<Vec<_>>().join("|")
}

fn texts(source: &str, format: Format) -> Vec<String> {
    Passage::new(source, format).sentences.into_iter().map(|sentence| sentence.text).collect()
}

fn lines(bytes: &[u8]) -> Result<Vec<String>, String> {
    Input::memory("in.txt", bytes).lines().unwrap().collect::<Result<_, _>>().map_err(|error| error.to_string())
}

#[test]
fn words_keep_their_apostrophes_and_lose_their_punctuation() {
    assert_eq!(split("“Don’t,” she said (twice)."), "“|Don’t|,|”|she|said|(|twice|)|.");
    assert_eq!(split("A well-known fact—really--yes...no?!"), "A|well|-|known|fact|—|really|--|yes|...|no|?!");
    assert_eq!(split("It cost $1,200.50 at 10:30, i.e. 5% more"), "It|cost|$|1,200.50|at|10:30|,|i.e.|5|%|more");
    assert_eq!(split("We left.Then we ate,slowly"), "We|left|.|Then|we|ate|,|slowly");
    assert_eq!(split("``` a `b c` `` d ` e ``"), "```|a|`b c`|`` d ` e ``");
    assert_eq!(split("यह किताब है।"), "यह|किताब|है|।");
}

#[test]
fn what_is_not_language_is_one_opaque_token() {
    let opaque = [
        "https://example.org/a--b?q=1,2",
        "www.example.org",
        "kim@example.org",
        "src/main.rs",
        "/etc/hosts",
        r"C:\Users\me",
        "snake_case",
        "camelCase",
        "run()",
        "std::fmt",
        "--dry-run",
        ".gitignore",
        "$HOME",
        "C++",
        "`teh teh`",
        "``a ` b``",
    ];
    for text in opaque {
        let sentence = Sentence::new(format!("See ({text})."));
        assert_eq!(sentence.words().collect::<Vec<_>>(), ["See", "(", text, ")", "."]);
        assert_eq!(sentence.tokens[2].kind, TokenKind::Opaque, "{text}");
    }
}

#[test]
fn the_treebank_view_splits_clitics() {
    let sentence = Sentence::new("I cannot, don’t and won't take Ann's pen and/or ink");
    let view = treebank_tokens(&sentence.text, &sentence.tokens);
    let words: Vec<_> = view.iter().map(|token| token.text(&sentence.text)).collect();
    assert_eq!(words.join("|"), "I|can|not|,|do|n’t|and|wo|n't|take|Ann|'s|pen|and|/|or|ink");
}

#[test]
fn look_alike_spellings_normalize_alike() {
    assert_eq!(normalize("cafe\u{301}’s"), "café's");
    assert_eq!(normalize("of\u{AD}ﬁce"), "office");
}

#[test]
fn sentences_end_where_a_reader_stops() {
    let paragraphs: [&[&str]; 7] = [
        &["Dr. J. R. Okafor lives in the U.S. now.", "She left the U.K.", "The move took 3.5 days."],
        &["Bring approx. two litres, incl. some for tea.", "See Fig. 3 and No. 5.", "I said no.", "Nobody asked."],
        &["“Why?” he asked.", "“Because I can.”", "(She could.)", "Really?!", "Yes."],
        &["Pens, ink, etc. are cheap.", "We sell pens, ink, etc.", "Buy some."],
        &["Well... maybe not.", "Open main.rs.", "`make` builds it."],
        &["I went home.", "then I slept."],
        &["यह डॉ. एस.के. राव का घर है।", "वह पेड़ है |", "यह फल है॥", "वह फूल है।"],
    ];
    for expected in paragraphs {
        assert_eq!(texts(&expected.join(" "), Format::Plain), expected);
    }
}

#[test]
fn plain_text_joins_wrapped_lines_but_not_headings_or_lists() {
    let source =
        "A short title\nThe ferry that leaves every morning goes to\nOslo and comes\n  back.\n- one key\n2. two keys\n";
    let expected =
        ["A short title", "The ferry that leaves every morning goes to Oslo and comes back.", "one key", "two keys"];
    assert_eq!(texts(source, Format::Plain), expected);
    assert_eq!(Passage::new(source, Format::Plain).sentences[2].role, Role::Fragment);
    assert_eq!(texts("It is a well-\n  known port -\nor was.", Format::Plain), ["It is a well-known port - or was."]);
}

#[test]
fn markdown_gives_only_prose() {
    let source = "---\ntitle: teh\n---\n# A *title*\n\nIt is **un**likely[^1] to\nrain &amp; [snow](http://x.y).\n\n\
                  ```\nteh\n```\n\n    teh\n\n<!-- teh -->\n\n> - an item\n\n| a cell |\n|---|\n\n\
                  Press <kbd>teh</kbd> for $x^2$.\n\n[^1]: A note.\n";
    let expected =
        ["A title", "It is unlikely to rain & snow.", "an item", "a cell", "Press `teh` for \u{FFFC}.", "A note."];
    assert_eq!(texts(source, Format::Markdown), expected);
}

#[test]
fn spans_lead_back_to_lines_and_columns() {
    let passage = Passage::new("# T\n\n> Café &amp; *the*\n> wrng word.\n", Format::Markdown);
    let sentence = &passage.sentences[1];
    let place = |index: usize| {
        let span = sentence.source_span(sentence.tokens[index].span());
        let Position { line, column } = passage.locator().locate(span.start);
        (&passage.source[span], line, column)
    };
    assert_eq!([place(1), place(2), place(3)], [("&amp;", 3, 8), ("the", 3, 15), ("wrng", 4, 3)]);
}

#[test]
fn saved_forms_of_a_file_give_the_same_lines() {
    let expected = Ok(vec!["één".to_string(), String::new(), "two".into()]);
    let utf16: Vec<u8> = "\u{FEFF}één\r\n\r\ntwo".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all("één\n\ntwo\n".as_bytes()).unwrap();
    let zstd = zstd::encode_all("één\n\ntwo\n".as_bytes(), 1).unwrap();
    for bytes in ["\u{FEFF}één\n\ntwo".as_bytes(), "één\r\rtwo\r".as_bytes(), &utf16, &gzip.finish().unwrap(), &zstd]
    {
        assert_eq!(lines(bytes), expected);
    }
}

#[test]
fn bad_bytes_name_their_line_and_cause() {
    assert!(lines(b"ok\ncaf\xE9\n").unwrap_err().starts_with("in.txt:2: this is not UTF-8 text (byte 0xE9)"));
    assert!(lines(b"\x89PNG\r\n\x1a\n\0\0").unwrap_err().starts_with("in.txt:1: this is a binary file"));
    let refusal = |bytes: &[u8]| Input::memory("in.txt", bytes).as_saved().unwrap_err().to_string();
    assert!(refusal(b"ok\ncaf\xE9\n").starts_with("in.txt:2: this is not UTF-8 text"));
    assert_eq!(refusal(b"\xFF\xFEa\0\0\xD8"), "in.txt: its UTF-16 is damaged");
}

#[test]
fn reading_whole_stops_at_its_limit() {
    let input = Input::memory("in.txt", "a\n".repeat(1 << 19));
    assert_eq!([input.text_within(1 << 20).unwrap().len(), input.whole("list", 1 << 20).unwrap().len()], [1 << 20; 2]);
    let input = Input::memory("in.txt", "a\n".repeat((1 << 19) + 1));
    let errors = [input.text_within(1 << 20).unwrap_err(), input.whole("file", 1 << 20).unwrap_err()];
    assert_eq!(errors.map(|error| error.to_string()), ["in.txt: the file is larger than the limit of 1 MiB"; 2]);
}

#[test]
fn streaming_gives_the_sentences_and_places_of_reading_whole() {
    let sentence = "Où the ferry leaves every morning and comes\nback at night.";
    for source in [" ", "\n", "\n\n"].map(|gap| [sentence; 15_000].join(gap)) {
        for source in [source.replace('\n', " "), source] {
            let places = |passage: &Passage| {
                let mut locator = passage.locator();
                let place = |s: &Sentence| (s.text.clone(), locator.locate(s.source_span(0..1).start));
                passage.sentences.iter().map(place).collect::<Vec<_>>()
            };
            let document = Document::open(&Input::memory("big", &source), Format::Plain).unwrap();
            let passages: Vec<_> = document.map(Result::unwrap).collect();
            assert!(passages.len() > 2);
            assert!(passages.iter().flat_map(places).eq(places(&Passage::new(source, Format::Plain))));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn tokens_cover_all_that_is_visible(text in "[a-cA1é\u{301}😀—’`'\"().,:!/_$\\-\\[\\] ]{0,30}") {
        let tokens = tokenize(&text);
        prop_assert!(tokens.iter().all(|token| token.start < token.end));
        let joined: String = tokens.iter().map(|token| token.text(&text)).collect();
        prop_assert_eq!(joined.replace(' ', ""), text.replace(' ', ""));
    }

    #[test]
    fn places_come_in_any_order(text in "[aé😀\n]{0,20}", picks: Vec<prop::sample::Index>) {
        let offsets: Vec<_> = (0..=text.len()).filter(|&at| text.is_char_boundary(at)).collect();
        let mut locator = Locator::new(&text, Position::START);
        let (mut points, mut units) = (Offsets::in_code_points(&text), Offsets::in_utf16(&text));
        for &offset in picks.iter().map(|pick| pick.get(&offsets)) {
            let lines: Vec<_> = text[..offset].split('\n').collect();
            let column = 1 + lines[lines.len() - 1].chars().count() as u64;
            prop_assert_eq!(locator.locate(offset), Position { line: lines.len() as u64, column });
            prop_assert_eq!(points.before(offset), text[..offset].chars().count());
            prop_assert_eq!(units.before(offset), text[..offset].encode_utf16().count());
        }
    }

    #[test]
    fn every_token_has_a_place_in_the_source(source in "([a-cAé`*_#>|$.!\\\\\\[\\]()\n\t -]|&amp;|<br>){0,40}") {
        for format in [Format::Plain, Format::Markdown, Format::Lines] {
            let passage = Passage::new(source.clone(), format);
            for sentence in &passage.sentences {
                for token in &sentence.tokens {
                    prop_assert!(passage.source.get(sentence.source_span(token.span())).is_some());
                }
            }
        }
    }
}
