//! Readers and writers: what survives a round trip, and what a faulty file is told.

use proptest::prelude::*;
use sentval_corpus::{Cut, Format, ReadOptions, Sentence, Tree, Writer, spans};

use crate::{error, read, try_read, write};

const CONLLU: &str = "# newdoc id = a
# text = Ann won't go.
1\tAnn\tAnn\tPROPN\tNNP\tNumber=Sing\t4\tnsubj\t4:nsubj\t_
2-3\twon't\t_\t_\t_\t_\t_\t_\t_\t_
2\two\twill\tAUX\tMD\t_\t4\taux\t_\t_
3\tn't\tnot\tPART\tRB\t_\t4\tadvmod\t_\t_
4\tgo\tgo\tVERB\tVB\t_\t0\troot\t_\tSpaceAfter=No
4.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t4:conj\t_

1\t10 000\t_\tNUM\tCD\t_\t0\troot\t_\t_

";

fn fields(names: &[&str]) -> ReadOptions {
    ReadOptions { fields: names.iter().map(|name| name.to_string()).collect(), ..ReadOptions::default() }
}

#[test]
fn every_format_is_recognised_and_survives_a_round_trip() {
    let samples = [
        (Format::Conllu, CONLLU),
        (Format::Columns, "-DOCSTART-\tO\n\n#fun\tO\nAnn\tB-PER\n\n(\tO\n\n"),
        (Format::Columns, "# sent_id = 1\n1\tAnn\tB-PER\t-\n2\t#\tO\t-\n\n"),
        (Format::Tagged, "It/pps is/bez 1/2/cd ./.\nYes/rb\n"),
        (Format::Tagged, "(/( (/( grilled/vbn )/) )/)\n"),
        (Format::Inline, "From: <ann@example.org>\n\n  At <time>3:30 pm</time> in <place>Hall\n B</place>.\n"),
        (Format::Fasta, ">one a protein\nGVGT\n>one a protein:labels\n_he_\n>two\nMK\n"),
        (Format::Brackets, "( (S (NP-SBJ-1 (-NONE- *)) (VP (VB Go) (-LRB- -LRB-))))\n(NN a\u{200A}b)\n"),
    ];
    for (format, text) in samples {
        let (found, sentences) = try_read(text, &ReadOptions::default()).unwrap();
        assert_eq!((found, write(&sentences, format).as_str()), (format, text));
    }
}

#[test]
fn conllu_words_leave_out_ranges_and_empty_nodes() {
    let sentence = &read(CONLLU)[0];
    assert_eq!(sentence.words(), ["Ann", "wo", "n't", "go"]);
    assert_eq!(sentence.heads(), Some(vec![4, 4, 4, 0]));
    assert_eq!(sentence.column("4"), sentence.column("UPOS"));
    assert_eq!((sentence.line, sentence.starts_document(), sentence.text().as_str()), (3, true, "Ann won't go."));
}

#[test]
fn columns_that_conllu_lacks_go_into_misc() {
    let sentences = [read(CONLLU).remove(0).with("name", ["B-PER", "O", "O", "O"])];
    let misc = read(write(&sentences, Format::Conllu))[0].column("misc").unwrap().to_vec();
    assert_eq!(misc, ["name=B-PER", "name=O", "name=O", "SpaceAfter=No|name=O"]);
}

#[test]
fn column_files_read_alike_however_they_were_saved() {
    let columns = |text: &[u8]| read(text).iter().map(|sentence| sentence.columns().to_vec()).collect::<Vec<_>>();
    let clean = "Zoë\tNNP\tB-PER\nran\tVBD\tO\n\n#\t#\tO\n";
    let utf16: Vec<u8> = "\u{FEFF}".encode_utf16().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let texts = [
        clean.replace('\t', " "),
        clean.replace('\t', "   "),
        clean.replace('\n', " \r\n"),
        clean.replace("\n\n", "\n\t\t\n\n"),
        clean.replacen('\t', " ", 2),
        format!("\u{FEFF}\n{}", clean.trim_end()),
        format!("Word\tPOS\tTag\n{clean}"),
        format!("# made today\n{clean}"),
    ];
    for variant in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(columns(&variant), columns(clean.as_bytes()), "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn words_between_tabs_may_hold_spaces_or_be_blank() {
    assert_eq!(read("New York\tB-LOC\n\tO\nis\tO\n")[0].words(), ["New York", "", "is"]);
}

#[test]
fn protein_markers_end_sequences() {
    let sentences = read("<>\nG _\nV h\n<end>\n<>\nM e\n<>\nK _\n");
    assert_eq!(sentences.iter().map(|sentence| sentence.words().concat()).collect::<Vec<_>>(), ["GV", "M", "K"]);
}

#[test]
fn chosen_marks_are_labels_and_others_may_cross_or_stay_open() {
    let text = "<s>Hear <WHO>Dr. Lee</who> at <time>7pm</s></time> <s>sharp <b>\n";
    let (_, sentences) = try_read(text, &fields(&["who", "time"])).unwrap();
    let found: Vec<_> = spans(sentences[0].column("label").unwrap()).into_iter().map(|s| (s.kind, s.tokens)).collect();
    assert_eq!(sentences[0].text(), "Hear Dr. Lee at 7pm sharp <b>\n");
    assert_eq!(found, [("who", 1..4), ("time", 5..7)]);
}

#[test]
fn a_document_has_its_layout_in_columns() {
    let document = &Cut::Document.apply("Time:  7pm\n  Hall B\n\nEnd")[0];
    assert_eq!(document.column("gap").unwrap(), ["blank", "none", "spaces", "none", "indent", "space", "blank"]);
    assert_eq!(document.column("line").unwrap(), ["Time", "Time", "Time", "Time", "Hall", "Hall", "End"]);
}

#[test]
fn times_and_abbreviations_are_tokens_of_a_document() {
    let document = &Cut::Document.apply("At 3:30-4:15p.m., room 5: 2 talks.")[0];
    assert_eq!(document.words().join(" "), "At 3:30 - 4:15 p.m. , room 5 : 2 talks .");
}

#[test]
fn prose_is_told_from_columns() {
    let options = ReadOptions { cut: Some(Cut::Sentences), ..ReadOptions::default() };
    let prose = ["Mary flew to Paris.", "He ran.\nShe sat.\n", "Dogs bark\nCats sleep\n", "(See below) now.", "and/or"];
    for text in prose.into_iter().chain(["\tIndented text here.\n", "> Quoted text\nhere\n", "Use <b>bold</b> text."]) {
        assert_eq!(try_read(text, &options).unwrap().0, Format::Text, "{text}");
    }
    for text in ["Dogs NNS\nbark VBP\n. .\n", "Dogs\nbark\n.\n", "Dogs\tnoun\n", "G _\nV h\n", "( ( O\nx NN B-NP\n"] {
        assert_eq!(try_read(text, &options).unwrap().0, Format::Columns, "{text}");
    }
}

#[test]
fn raw_text_keeps_its_lines_and_offsets_across_passages() {
    let text = "Zoë doesn't mind.\n\n".repeat(5000);
    let (_, sentences) = try_read(&text, &ReadOptions { cut: Some(Cut::Sentences), ..Default::default() }).unwrap();
    let (last, source) = (&sentences[4999], sentences[4999].source.as_ref().unwrap());
    assert_eq!((last.line, source.offset), (9999, 4999 * 20));
    assert_eq!(last.words(), ["Zoë", "does", "n't", "mind", "."]);
}

#[test]
fn faults_name_file_line_and_cause() {
    let deep = "(X ".repeat(100_000);
    let cases = [
        ("a DT O\nb NN\nc NN O\n", "file:2: expected 3 columns, but this row has 2"),
        ("a DT\nb NN O\nc NN O\n", "file:1: expected 3 columns, but this row has 2"),
        ("dogs;NN\nbark;VB\n", "file:1: the columns seem to be separated by `;`"),
        ("\"dogs\"\t\"NN\"\n", "file:1: every cell is in quotes"),
        (&"cell ".repeat(101), "file:1: the rows have more than 100 columns"),
        (&CONLLU.replace("\tAUX", ""), "file:5: expected 10 columns, but this row has 9"),
        (&CONLLU.replace("\n\n1", "\n1"), "file:9: expected word number 5, but found `1`"),
        (&CONLLU.replace("4\taux", "9\taux"), "file:5: the head `9` is not a number from 0 to 4"),
        ("a/DT b/NN\nc/NN d\n", "file:2: `d` is not written word/TAG"),
        ("(S (NN a))\n(S\n (NN b)\n", "file:2: the bracket opened here is never closed"),
        ("(S (NN a)))\n", "file:1: this closing bracket has no opening one"),
        ("(S (NN a))\nb\n", "file:2: `b` stands outside any bracket"),
        ("(S (NN a) (VP))\n", "file:1: the bracket `(VP)` holds no word"),
        (&deep, "file:1: the tree is nested more than 500 deep"),
        ("<a>x</a> and\nso <a>y too\n", "file:2: `<a>` is never closed"),
        ("<a>x</a> and\nso y</a>\n", "file:2: `</a>` closes nothing"),
        ("<a>x and\nso <b>y</b></a> z\n", "file:2: `<b>` overlaps `<a>`"),
        (">a\nGV\n>a:labels\nh\n", "file:3: the record has 1 labels for 2 letters"),
        (">a\nGV\n>b\n>c\nM\n", "file:3: the record has no sequence"),
    ];
    for (text, expected) in cases {
        assert!(error(text).starts_with(expected), "{}\ninstead of\n{expected}", error(text));
    }
}

fn trees() -> impl Strategy<Value = Tree> {
    let word = ("[A-Z]{1,3}", "[a-zé(). ]{0,4}").prop_map(|(tag, word)| Tree::tagged_word(&tag, &word));
    let phrase =
        |below| ("[A-Z]{0,2}", prop::collection::vec(below, 1..4)).prop_map(|(label, all)| Tree::node(label, all));
    word.prop_recursive(5, 30, 3, phrase)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_tree_survives_a_round_trip(tree in trees()) {
        prop_assert_eq!(read(tree.to_string()).remove(0).tree, Some(tree));
    }

    #[test]
    fn words_and_tags_survive_every_tabular_format(
        rows in prop::collection::vec(("[a-zक#/(<>_]{1,4}", "[A-Z$]{1,3}"), 1..8),
    ) {
        let (words, tags): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let sentence = Sentence::new(&words).with("xpos", &tags);
        for format in [Format::Conllu, Format::Columns, Format::Tagged] {
            let options = ReadOptions { format: Some(format), ..Default::default() };
            let (_, again) = try_read(write(std::slice::from_ref(&sentence), format), &options).unwrap();
            prop_assert_eq!(again[0].words(), &words);
prop_assert_eq!(&again[0].label_column().unwrap().values, &tags);
        }
    }

    #[test]
    fn no_text_makes_a_reader_or_writer_panic(text in "([a1é_#/()<>\t\n -]|<a>|</a>|\n>|:labels\n){0,40}") {
        for format in Format::ALL.map(Some).into_iter().chain([None]) {
            let result = try_read(&text, &ReadOptions { format, cut: Some(Cut::Document), ..Default::default() });
            prop_assert!(result.as_ref().err().is_none_or(|error| error.starts_with("file:")));
            for sentence in result.iter().flat_map(|(_, all)| all) {
                let _ = Format::ALL.map(|to| Writer::new(to).write(sentence, &mut String::new()));
            }
        }
    }
}
