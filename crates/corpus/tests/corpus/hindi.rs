//! AnnCorra, SSF, the tagger's form, word groups and scripts.

use proptest::prelude::*;
use sentval_corpus::{Cut, Format, ReadOptions, Reader, Script, Sentence, SupertagScores, column, match_key};
use sentval_text::Input;

use crate::dependencies::{any_tree, arcs, sentence};
use crate::{corpus, error, read, try_read, write};

const GARDEN: &str = "{ [dasa miniTa_meM]/k7.1 [harA-bharA bAga]/k1 naShTa_ho_gayA::v }\n";
const HEADMASTER: &str = "{[tahasIla madarasA barA.Nva_ke]/6 [prathamAdhyApaka muMshI bhavAnIsahAya_ko]/k1
bAgavAnI_kA/6 kuchha::adv vyasana_thA::v}";
const FRUIT: &str = "{ rAma_ne/k1->i phala/k2 kATakara/vmod::v pAnI/k2 piyA::v:i }\n";
const TWO_CLAUSES: &str = "{ rAma/k1 AyA::v } { sItA/k1 gayI::v }\n";

/// Each word's head and relation, as `2:adj`.
fn links(sentence: &Sentence) -> String {
    let (_, heads, relations) = arcs(sentence);
    heads.iter().zip(relations).map(|(head, relation)| format!("{head}:{relation}")).collect::<Vec<_>>().join(" ")
}

/// The sentences that were read, and why the others were skipped.
fn read_some(text: &str) -> (Vec<Sentence>, Vec<String>) {
    let mut reader = Reader::open(&Input::memory("file", text), &ReadOptions::default()).unwrap();
    (reader.by_ref().map(Result::unwrap).collect(), reader.take_skipped().iter().map(ToString::to_string).collect())
}

#[test]
fn the_default_rules_find_the_parents() {
    let cases = [
        (GARDEN, "2:adj 5:k7.1 4:adj 5:k1 0:v"),
        (HEADMASTER, "3:adj 3:adj 6:6 6:adj 6:adj 9:k1 9:6 9:adv 0:v"),
        (FRUIT, "5:k1 3:k2 5:vmod 5:k2 0:v"),
        (TWO_CLAUSES, "2:k1 0:v 4:k1 2:yo:v"),
        ("{ rAma/k1 AyA::v } aura { sItA/k1 gayI::v }", "2:k1 3:v 0:yo 5:k1 3:v"),
        ("rAma/k1 AyA::v para::yo sItA/k1 gayI::v", "2:k1 3:v 0:yo 5:k1 3:v"),
        ("{ AyA::v rAma/k1 }", "0:v 1:k1"),
        ("{ usakA/6 bahuta::adv ghara::n hE::v }", "3:6 4:adv 4:n 0:v"),
        ("{ usane/k1 { vaha/k1 AyegA::v }/k2 kahA::v }", "4:k1 3:k1 4:k2 0:v"),
        ("{ usane/k1 { phala/k2 khAkara/vmod::v } kahA::v }", "4:k1 3:k2 4:vmod 0:v"),
        ("{ अत:::adv 10:30/k7 आया::v }।", "3:adv 3:k7 0:v 3:rsym"),
    ];
    for (text, expected) in cases {
        let (format, sentences) = try_read(text, &ReadOptions::default()).unwrap();
        assert_eq!((format, sentences.len(), links(&sentences[0]).as_str()), (Format::Anncorra, 1, expected), "{text}");
        for format in [Format::Anncorra, Format::Conllu, Format::Brackets, Format::Ssf] {
            let back = read(write(&read(write(&sentences, format)), Format::Anncorra));
            assert_eq!(arcs(&back[0]), arcs(&sentences[0]), "{text} through {format}");
        }
    }
}

#[test]
fn the_notation_comes_back_as_it_was_written() {
    for text in [GARDEN, FRUIT, TWO_CLAUSES] {
        for format in [Format::Anncorra, Format::Conllu, Format::Brackets, Format::Ssf] {
            let back = write(&read(write(&read(text), format)), Format::Anncorra);
            assert_eq!(back.trim_start_matches("# sent_id = 1\n"), text, "through {format}");
        }
    }
    let nested = "# From a story.\n{ [usane]/k1 { vaha/k1 AyegA::v }/k2 kahA::v } ।\n";
    assert_eq!(write(&read(write(&read(nested), Format::Conllu)), Format::Anncorra), nested);
}

#[test]
fn trees_are_drawn_with_their_heads_marked() {
    let cases = [
        (GARDEN, "(v (k7.1 dasa >miniTa_meM<) (k1 harA-bharA >bAga<) >naShTa_ho_gayA<)"),
        (FRUIT, "(v (k1 >rAma_ne<) (vmod (k2 >phala<) >kATakara<) (k2 >pAnI<) >piyA<)"),
        (TWO_CLAUSES, "(yo (v (k1 >rAma<) >AyA<) (v (k1 >sItA<) >gayI<))"),
    ];
    for (text, drawn) in cases {
        let sentence = &read(text)[0];
        assert_eq!(sentence.bracketed().unwrap().without_tags().to_string(), drawn);
        assert_eq!(arcs(&read(drawn)[0]), arcs(sentence));
    }
}

#[test]
fn the_taggers_form_has_a_tag_and_a_chunk_for_each_word() {
    let form = "tahasIla//adj//cb madarasA//adj//cb barA.Nva_ke//6//cb prathamAdhyApaka//adj//cb muMshI//adj//cb \
        bhavAnIsahAya_ko//k1//cb bAgavAnI_kA//6//co kuchha//adv//co vyasana_thA//v//co\n";
    assert_eq!([Format::Chunked, Format::Tagged].map(|format| write(&read(HEADMASTER), format)), [form; 2]);
    for text in [form.to_owned(), form.replace(' ', "\n"), write(&read(form), Format::Conllu)] {
        assert_eq!(write(&read(text), Format::Chunked), form);
    }
    assert_eq!(read("1/2//adj//cb ///rsym//co")[0].words(), ["1/2", "/"]);
    let predicted =
        read("dasa//k1//cb miniTa//adj//cb meM//k7.1//cb harA-bharA//adj//co bAga//k1//cb naShTa_ho_gayA//v//co");
    let scores = SupertagScores::new(&read(GARDEN), &predicted).unwrap();
    assert_eq!([scores.groups, scores.tags, scores.chunks, scores.both].map(|one| one.correct), [4, 3, 3, 2]);
}

#[test]
fn the_taggers_form_becomes_a_tree_by_the_default_rules() {
    for text in [GARDEN, HEADMASTER, TWO_CLAUSES.replace("sItA/k1 ", "").as_str(), "{ [ek/nummod ghara]/k1 thA::v } ।"]
    {
        let mut tagged = read(write(&read(text), Format::Chunked));
        tagged[0].attach_by_default_rules().unwrap();
        assert_eq!(arcs(&tagged[0]), arcs(&read(text)[0]));
    }
    let mut tagged = read(write(&read(GARDEN), Format::Chunked));
    tagged[0].attach_by_default_rules().unwrap();
    assert_eq!(write(&tagged, Format::Anncorra), GARDEN);
    assert!(read("a//k1//co b//adj//cb")[0].attach_by_default_rules().unwrap_err().to_string().contains("no verb"));
}

#[test]
fn a_danda_ends_a_sentence() {
    for text in ["राम/k1 आया::v। सीता/k1 गई::v ।", "{ rAma/k1 AyA::v } | { sItA/k1 gaI::v } |"]
    {
        assert_eq!(read(text).iter().map(links).collect::<Vec<_>>(), ["2:k1 0:v 2:rsym"; 2]);
    }
}

#[test]
fn unresolved_sentences_are_skipped_with_their_reasons() {
    let text = "{ a/k1 b/k2 }\n{ a/k1->x b::v }\n{ a/k1:i b::v:i }\n{ a/k1 b::v }\n{ a/6->j:i b/6->i:j c::v }\n{ a/k2 b/vmod::v }";
    let (sentences, skipped) = read_some(text);
    assert_eq!(sentences.iter().map(|sentence| sentence.line).collect::<Vec<_>>(), [4]);
    let reasons = [
        "1: `a` has no parent",
        "2: nothing is named `x`",
        "3: two units are named `i`",
        "5: the heads form a cycle",
        "6: `b` has no parent",
    ];
    assert_eq!(skipped.len(), reasons.len());
    assert!(
        skipped.iter().zip(reasons).all(|(said, reason)| said.starts_with(&format!("file:{reason}"))),
        "{skipped:?}"
    );
}

#[test]
fn faulty_notation_gets_its_line_and_cause() {
    let cases = [
        ("{ [a b/k1 c::v }", "file:2: `[` is never closed"),
        ("{ a/k1 c::v\n{ a/k1 c::v }", "file:2: `{` is never closed"),
        ("{ a/k1\n b]/k2 c::v }", "file:3: `]` closes nothing"),
        ("{ a/k1/k2 c::v }", "file:2: `/k2` is the second mark of its kind on one unit"),
        ("{ a/ c::v }", "file:2: `/` lacks its tag or index"),
        ("{ []/k1 c::v }", "file:2: `[]` holds no word"),
        (&format!("{}a::v", "[".repeat(200)), "file:2: the brackets are nested more than 100 deep"),
        (&format!("{}a::v", "a/k1 ".repeat(3000)), "file:2: the sentence has more than 2000 words, which is the limit"),
    ];
    for (text, message) in cases {
        assert_eq!(error(&format!("{GARDEN}{text}")), message);
    }
    assert!(error("a//k1//co b//v//co c/v").ends_with("`c/v` is not written word//tag//cb or word//tag//co"));
}

#[test]
fn other_files_are_not_taken_for_the_notation() {
    let options = ReadOptions { cut: Some(Cut::Sentences), ..ReadOptions::default() };
    let cases = [
        ("[/-LRB- see/VB ]/-RRB- ::/: {/-LRB- it/PRP", Format::Tagged),
        ("Use std::vec here.", Format::Text),
        ("He said [sic] that and/or this would do for us.", Format::Text),
    ];
    for (text, format) in cases {
        assert_eq!(try_read(text, &options).unwrap().0, format, "{text}");
    }
}

fn ssf(id: usize, chunks: &[(&str, &str, &str)]) -> String {
    let mut text = format!("<Sentence id='{id}'>\n");
    for ((tag, features, words), number) in chunks.iter().zip(1..) {
        text += &format!("{number}\t((\t{tag}\t<fs {features}>\n");
        for ((word, tag), rank) in words.split(' ').map(|word| word.rsplit_once('/').unwrap()).zip(1..) {
            let analysis = if tag == "NN" { format!(" af='{word},n,m,sg,3,o,0,0'") } else { String::new() };
            text += &format!("{number}.{rank}\t{word}\t{tag}\t<fs{analysis} name='{word}' posn='{rank}0'>\n");
        }
        text += "\t))\n";
    }
    text + "</Sentence>\n\n"
}

fn garden_in_ssf() -> String {
    ssf(
        1,
        &[
            ("NP", "name='NP' drel='k7t:VGF'", "दस/QC मिनट/NN में/PSP"),
            ("NP", "drel='k1:VGF' name='NP2'", "हरा-भरा/JJ बाग/NN"),
            ("JJP", "name='JJP' drel='pof:VGF'", "नष्ट/JJ"),
            ("VGF", "name='VGF' stype='declarative'", "हो/VM गया/VAUX"),
            ("BLK", "name='BLK' drel='rsym:VGF'", "।/SYM"),
        ],
    )
}

#[test]
fn ssf_gives_each_word_a_head() {
    let header = "<document id=\"\">\n<head>\n<caption>a \u{85} b & <c\n</head>\n";
    let (format, sentences) =
        try_read(format!("{header}{}</document>", garden_in_ssf()), &ReadOptions::default()).unwrap();
    assert_eq!((format, sentences[0].line), (Format::Ssf, 5));
    assert_eq!(links(&sentences[0]), "2:adj 7:k7t 2:lwg__psp 5:adj 7:k1 7:pof 0:root 7:lwg__vaux 7:rsym");
    assert_eq!(sentences[0].column(column::LEMMA).unwrap()[..2], ["_", "मिनट"]);
    assert_eq!(write(&sentences, Format::Ssf), garden_in_ssf());
    let through_conllu = read(write(&read(write(&sentences, Format::Conllu)), Format::Ssf));
    assert_eq!(through_conllu[0].columns(), sentences[0].columns());
    let linear = write(&[sentences[0].joined_into_groups().unwrap().simplified().unwrap()], Format::Anncorra);
    assert_eq!(linear, "# sent_id = 1\n{ [दस मिनट_में]/k7t [हरा-भरा बाग]/k1 नष्ट/pof हो_गया::v । }\n");
    assert_eq!(read(garden_in_ssf().replace('\t', "  ").replace('\'', "\""))[0].columns(), sentences[0].columns());
}

#[test]
fn ssf_is_read_with_the_quirks_of_its_treebank() {
    let quoted = [
        ("NP", "name='NP' drel=''k7p':VGF'", "'/SYM घर/NN '/SYM के/PSP पास/NST"),
        ("NP", "name='NP2' drel='K7a:VGF'", "ऊपर/NST ही/RP"),
        ("VGF", "name='VGF'", "नहीं/NEG था/VM"),
    ];
    let elided = [
        ("NULL__NP", "name='NULL__NP' dmrel='k1:VGF'", "NULL/PRP"),
        ("VGF", "name='VGF' drel='ccof:NULL__CCP'", "आया/VM"),
        ("NULL__CCP", "name='NULL__CCP'", "NULL/CC"),
        ("NP", "name='NP' drel='k1:NULL__VGF'", "वह/PRP"),
        ("NULL__VGF", "name='NULL__VGF' dmrel='ccof:NULL__CCP'", "NULL/VM"),
    ];
    let dialogue = [
        ("NP", "name='NP' drel='spr:BLK'", "राम/NNP"),
        ("BLK", "name='BLK'", "-/SYM"),
        ("VGF", "name='VGF' drel='spn:BLK'", "चलो/VM ./SYM"),
    ];
    let sentences = read([ssf(1, &quoted), ssf(1, &elided), ssf(2, &dialogue)].concat());
    let expected = [
        "2:rsym 9:k7p 2:rsym 2:lwg__psp 2:lwg__psp 9:K7a 6:lwg__rp 9:lwg__neg 0:root",
        "0:root 1:yo:root",
        "2:spr 0:root 2:spn 3:rsym",
    ];
    assert_eq!(sentences.iter().map(links).collect::<Vec<_>>(), expected);
    let rows: Vec<&str> = sentences[1].extra_rows.iter().map(|row| &row.text[..8]).collect();
    assert_eq!(rows, ["0.1\tNULL", "1.1\tNULL", "2.1\tNULL"]);
}

#[test]
fn ssf_sentences_that_are_no_trees_are_skipped_and_counted() {
    let pair = |one, other| ssf(1, &[("NP", one, "a/NN"), ("VGF", other, "b/VM")]);
    let faulty = [
        (pair("name='NP'", "name='VGF'"), "both roots"),
        (pair("name='NP' drel='k1:VGF'", "name='VGF' drel='nmod:NP'"), "cycle"),
        (pair("name='NP' drel='k1:VGF2'", "name='VGF'"), "nothing is named `VGF2`"),
        (pair("name='NP' drel='k1:NP'", "name='NP'"), "two units are named `NP`"),
        (garden_in_ssf().replace("</Sentence>", ""), "no `</Sentence>`"),
    ];
    for (text, reason) in faulty {
        let (sentences, skipped) = read_some(&[text.as_str(), &garden_in_ssf(), &text].concat());
        assert!(
            sentences.len() == 1 && skipped.len() == 2 && skipped.iter().all(|said| said.contains(reason)),
            "{skipped:?}"
        );
    }
    assert_eq!(error(&garden_in_ssf().replacen("\t))\n", "", 1)), "file:2: the bracket opened here is never closed");
}

#[test]
fn groups_are_joined_and_split() {
    let words =
        sentence("rAma/NNP/5/nsubj ne/PSP/1/case laDakA/NN/5/dobj Thika/JJ/5/compound kara/VM/0/root diyA/VAUX/5/aux");
    let groups = words.joined_into_groups().unwrap();
    assert_eq!(
        write(std::slice::from_ref(&groups), Format::Anncorra),
        "{ rAma_ne/nsubj::NNP laDakA/dobj::NN Thika/compound::JJ kara_diyA/root::v }\n"
    );
    let back = groups.split_into_words();
    assert_eq!((back.words(), back.heads()), (words.words(), words.heads()));
    assert_eq!(back.joined_into_groups().unwrap(), groups);
}

#[test]
fn treebanks_come_back_from_anncorra_and_ssf() {
    for name in ["ud-hindi-hdtb/dev.conllu", "ud-hindi-pud/test.conllu", "ud-english-ewt/dev.conllu"] {
        let Some(mut gold) = corpus(name) else { return };
        gold.truncate(400);
        let grouped: Vec<Sentence> = gold.iter().map(|sentence| sentence.joined_into_groups().unwrap()).collect();
        for (gold, format) in [(&gold, Format::Anncorra), (&grouped, Format::Anncorra), (&gold, Format::Ssf)] {
            let back = read(write(gold, format));
            assert_eq!(back.len(), gold.len(), "{name} as {format}");
            back.iter().zip(gold).for_each(|(back, gold)| assert_eq!(arcs(back), arcs(gold), "{name} as {format}"));
        }
    }
}

#[test]
fn scripts_are_told_apart_and_turned_into_each_other() {
    let spellings = [
        (Script::Devanagari, "बराँव_के मुंशी को कुछ व्यसन था नष्ट ज़्यादा पढ़ाई कृष्ण जगत् डॉक्टर CD 12 ।"),
        (Script::Wx, "barAzva_ke muMSI ko kuCa vyasana WA naRta jZyAxA paDZAI kqRNa jagaw dOYktara @CD 12 |"),
        (
            Script::Itrans,
            "barA.Nva_ke muMshI ko kuchha vyasana thA naShTa zyAdA pa.DhAI kRRiShNa jagat.h DA.ckTara @CD 12 |",
        ),
    ];
    for (from, text) in spellings {
        assert_eq!(Script::detect(text.split(' ')), Some(from));
        for (into, expected) in spellings {
            assert_eq!(
                text.split(' ').map(|word| from.transliterate(word, into)).collect::<Vec<_>>().join(" "),
                expected
            );
        }
    }
    assert_eq!(Script::Itrans.transliterate("raam_ne", Script::Devanagari), "राम_ने");
    assert_eq!(Script::detect("The dog saw a man".split(' ')), None);
}

#[test]
fn the_words_of_a_treebank_come_back_from_each_script() {
    let Some(sentences) = corpus("ud-hindi-hdtb/dev.conllu") else { return };
    let words: std::collections::BTreeSet<_> = sentences.iter().flat_map(Sentence::words).collect();
    for script in [Script::Wx, Script::Itrans] {
        let romanised: Vec<_> = words.iter().map(|word| Script::Devanagari.transliterate(word, script)).collect();
        assert_eq!(Script::detect(romanised.iter().map(|word| &**word)), Some(script));
        let lost = words
            .iter()
            .zip(&romanised)
            .filter(|(word, roman)| match_key(&script.transliterate(roman, Script::Devanagari)) != match_key(word));
        assert_eq!(lost.collect::<Vec<_>>(), []);
    }
}

const RELATIONS: &[&str] = &["k1", "6", "adj", "v", "yo", "yo:v", "root", "rsym", "amod", "case", "a:b->c"];

proptest! {
    #[test]
    fn any_tree_comes_back_from_anncorra_and_ssf(
        tree in any_tree(RELATIONS, &["v", "n", "_", "yo", "PSP", ":"]),
        words in prop::collection::vec(r"[a:>\[}\\/।|#'-]{1,3}", 10),
    ) {
        let tree = tree.clone().with(column::FORM, &words[..tree.len()]);
        for format in [Format::Anncorra, Format::Ssf] {
            let text = write(std::slice::from_ref(&tree), format);
            let back = try_read(&text, &ReadOptions { format: Some(format), ..ReadOptions::default() }).unwrap().1;
            prop_assert_eq!(back.iter().map(arcs).collect::<Vec<_>>(), [arcs(&tree)], "{}", text);
        }
    }

    #[test]
    fn whatever_the_notation_resolves_to_comes_back(text in r"(\{ |\} |\[|\]|a |। |/k1|/6|::v|::yo|:i|->i|->0| ){1,14}") {
        let options = ReadOptions { format: Some(Format::Anncorra), ..ReadOptions::default() };
        for sentence in try_read(&text, &options).map(|(_, sentences)| sentences).unwrap_or_default() {
            let back = try_read(write(std::slice::from_ref(&sentence), Format::Anncorra), &options).unwrap().1;
            prop_assert_eq!(back.iter().map(arcs).collect::<Vec<_>>(), [arcs(&sentence)]);
        }
        let _ = sentval_corpus::lint("file", &text, &options, None);
    }
}
