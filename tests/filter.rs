//! `sentval filter`, run as a user runs it.

use std::fs;
use std::io::{BufRead, BufReader, Seek, Write};
use std::process::{Command, Stdio};

use sentval_text::Input;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Its perplexities are 8 or less for the sentences that it was trained on, and far more for any other.
const TOY: &str = "--lm @tiny/toy.o3.arpa --max-perplexity 8";
const GOOD: &str = "the cat sat";
const BAD: &str = "zebra sat the the";

struct Scratch(TempDir);

struct Outcome {
    status: i32,
    out: String,
    messages: String,
}

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// `sentval` with these arguments, in which `@` stands for the fixtures' folder.
    fn command(&self, arguments: &str) -> Command {
        let (fixtures, mut command) =
            (concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lm_data/"), Command::new(env!("CARGO_BIN_EXE_sentval")));
        command.current_dir(&self.0).args(arguments.split_whitespace().map(|word| word.replace('@', fixtures)));
        command
    }

    fn run(&self, arguments: &str, input: impl AsRef<[u8]>) -> Outcome {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).and_then(|()| file.rewind()).unwrap();
        let output = self.command(arguments).stdin(file).output().unwrap();
        let [out, messages] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code().unwrap(), out, messages }
    }

    fn filter(&self, arguments: &str, input: impl AsRef<[u8]>) -> Outcome {
        let outcome = self.run(&format!("filter {arguments}"), input);
        assert_eq!(outcome.status, 0, "{arguments}: {}", outcome.messages);
        outcome
    }

    fn fail(&self, arguments: &str, input: impl AsRef<[u8]>, message: &str) -> Outcome {
        let outcome = self.run(&format!("filter {arguments}"), input);
        assert!(outcome.status == 2 && outcome.messages.contains(message), "{arguments}: {}", outcome.messages);
        outcome
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap();
    }

    /// A file's text, after undoing any compression.
    fn read(&self, name: &str) -> String {
        Input::new(self.0.path().join(name)).text().unwrap()
    }

    fn has(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }
}

fn record(id: usize, text: &str) -> String {
    format!("{{ \"id\" : {id}.0, \"text\":{} }}\n", json!(text))
}

fn numbers(lines: &str, field: &str) -> Vec<f64> {
    lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()[field].as_f64().unwrap()).collect()
}

#[test]
fn records_come_out_in_order_and_unchanged_on_any_number_of_threads() {
    let scratch = Scratch::new();
    let all = |step| (0..40_000).step_by(step).map(|id| record(id, if id % 3 == 0 { GOOD } else { BAD }));
    for threads in [1, 3] {
        let outcome =
            scratch.filter(&format!("{TOY} --threads {threads} --rejected no.zst"), all(1).collect::<String>());
        assert!(outcome.out == all(3).collect::<String>());
        assert!(scratch.read("no.zst") == all(1).filter(|line| line.contains(BAD)).collect::<String>());
        assert_eq!(outcome.messages, "sentval: kept 13334 of 40000 records (33.3%)\n");
    }
}

#[test]
fn lines_keep_their_ends_and_lose_only_the_encoding() {
    let (scratch, text) = (Scratch::new(), format!("\u{FEFF}{GOOD}\r\n{BAD}\r\n\r\n {GOOD} "));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(scratch.filter(TOY, bytes).out, format!("{GOOD}\r\n {GOOD} \n"));
    }
    assert_eq!(scratch.filter(&format!("{TOY} --lines"), record(1, GOOD)).out, "");
    let other = format!("\n{}\n\n", json!({"text": BAD, "body": GOOD}));
    assert_eq!(scratch.filter(&format!("{TOY} --field body"), &other).out.trim(), other.trim());
}

#[test]
fn a_table_keeps_its_header_and_gains_a_column() {
    let (scratch, header) = (Scratch::new(), "text;id\r\n");
    let (good, bad) = (format!("\"{GOOD}\r\n{GOOD}\";1\r\n{GOOD}\r\n"), format!("{BAD};3;;\r\n"));
    scratch.write("a.csv", format!("\u{FEFF}Posts;\r\n{header}{good};\r\n{bad}"));
    let kept = scratch.filter(&format!("a.csv a.csv {TOY} --rejected no"), "").out;
    assert_eq!(
        [kept, scratch.read("no")],
        [format!("{header}{good}{good}"), format!("{header}{bad}{bad}").replace('\r', "")]
    );

    let annotated = scratch.filter(&format!("a.csv {TOY} --annotate"), "").out;
    let mut table = csv::ReaderBuilder::new().delimiter(b';').from_reader(annotated.as_bytes());
    assert_eq!(table.headers().unwrap(), vec!["text", "id", "perplexity"]);
    let scores: Vec<f64> = table.records().map(|row| row.unwrap()[2].parse().unwrap()).collect();
    assert!(scores[0] == scores[1] && scores[1] < 8.0 && scores[2] > 8.0, "{scores:?}");
    scratch.fail(&format!("a.csv {TOY} --annotate=ID"), "", "a.csv:2: the record has a field “ID”");

    scratch.write("b.csv", format!("text\n{GOOD}\na,b\n{GOOD}\n"));
    scratch.fail(&format!("a.csv b.csv {TOY}"), "", "b.csv: its header differs");
    scratch.fail(&format!("b.csv {TOY} --output-dir kept"), "", "b.csv:3: the row has 2 cells");
    scratch.filter(&format!("b.csv {TOY} --output-dir kept --bad-records bad"), "");
    assert_eq!(
        ["kept/b.csv", "bad/b.csv"].map(|name| scratch.read(name)),
        [format!("text\n{GOOD}\n{GOOD}\n"), "a,b\n".into()]
    );
}

#[test]
fn annotating_adds_the_score_that_lm_gives_and_drops_nothing() {
    let (scratch, text) = (Scratch::new(), format!("{GOOD}\n{BAD}"));
    let expected = numbers(&scratch.run("lm perplexity @tiny/toy.o3.arpa", &text).out, "perplexity")[0];
    let annotated = scratch.filter(&format!("{TOY} --annotate"), record(1, &text).replace('\n', "\r\n")).out;
    assert_eq!(annotated, record(1, &text).replace("}\n", &format!(",\"perplexity\":{expected}}}\r\n")));
    scratch.fail(&format!("{TOY} --annotate"), &annotated, "<stdin>:1: the record has a field “perplexity”");
    assert_eq!(numbers(&scratch.filter(&format!("{TOY} --annotate=again"), &annotated).out, "again").len(), 1);
    let lines = scratch.filter("--lm @tiny/toy.o3.arpa --annotate", &text).out;
    let (score, rest) = lines.split_once('\t').unwrap();
    assert!(score.parse::<f64>().unwrap() < 8.0 && rest.starts_with(GOOD) && rest.ends_with(&format!("\t{BAD}\n")));
}

#[test]
fn a_normalised_document_is_one_sentence_of_pieces() {
    let (scratch, tokenizer) = (Scratch::new(), "--tokenizer @pieces/unigram.model");
    scratch.run(&format!("lm train @tiny/toy.txt {tokenizer} --output pieces.arpa"), "");
    let document = record(1, "The Cát \nsat 12.5");
    for (name, normal) in [("ccnet", "the cat sat 00.0"), ("datatrove", "the cat sat 0")] {
        let exact =
            numbers(&scratch.run(&format!("lm perplexity pieces.arpa {tokenizer}"), normal).out, "perplexity")[0];
        let annotated =
            scratch.filter(&format!("--lm pieces.arpa {tokenizer} --normalize {name} --annotate"), &document);
        assert_eq!(numbers(&annotated.out, "perplexity"), [(exact * 10.0).round() / 10.0]);
    }
    let warning = |options: &str| scratch.filter(&format!("--lm pieces.arpa --annotate {options}"), &document).messages;
    assert!(warning("").contains("give the .model file to --tokenizer") && warning(tokenizer).contains("--normalize"));
}

#[cfg(feature = "english")]
#[test]
fn a_record_gets_the_mean_of_its_sentences_by_words() {
    let (scratch, right, wrong) = (Scratch::new(), "We walked to the station after lunch.", "She have two cat.");
    let alone = scratch.run("check --lines --fast --format json", format!("{right}\n{wrong}")).out;
    let alone = numbers(&alone, "probability");
    let records = [format!("{right} {wrong}"), format!("{right}\n\n{wrong}\n1 + 2"), "?!".into()];
    let records: String = records.iter().map(|text| record(1, text)).collect();
    let mean = (7.0 * alone[0] + 4.0 * alone[1]) / 11.0;
    let scores = numbers(&scratch.filter("--fast --annotate", records).out, "probability");
    assert!(scores.iter().zip([mean, mean, 0.0]).all(|(score, mean)| (score - mean).abs() < 1e-9), "{scores:?}");
    assert_eq!(scratch.filter("--min-probability 0.5", format!("{wrong}\n{right}\n")).out, format!("{right}\n"));
}

#[test]
fn malformed_records_stop_the_run_or_are_set_aside() {
    let (scratch, good) = (Scratch::new(), record(1, GOOD));
    let malformed = b"{\"text\": \"cut\n{\"text\": 5}\n[1]\n{\"text\": \"caf\xE9\"}\n";
    scratch.write("in.jsonl", [good.as_bytes(), malformed, good.as_bytes()].concat());
    scratch.write("out", "old\n");
    assert_eq!(scratch.fail(&format!("in.jsonl {TOY}"), "", "in.jsonl:2: not a JSON object").out, good);
    scratch.fail(&format!("in.jsonl {TOY} --output out"), "", "--bad-records");
    assert_eq!(scratch.read("out"), "old\n");
    let outcome = scratch.filter(&format!("in.jsonl {TOY} --bad-records bad"), "");
    assert_eq!((outcome.out, fs::read(scratch.0.path().join("bad")).unwrap()), (good.repeat(2), malformed.to_vec()));
    assert!((2..=5).all(|line| outcome.messages.contains(&format!("in.jsonl:{line}: "))));
    assert!(outcome.messages.ends_with("kept 2 of 2 records (100.0%), and set aside 4 malformed\n"));
}

#[test]
fn shards_go_on_from_where_they_stopped() {
    let (scratch, [first, second, third]) = (Scratch::new(), [1, 2, 3].map(|id| record(id, GOOD)));
    scratch.write("in/a.jsonl", format!("{first}{}", record(4, BAD)));
    // The name decides how the output is compressed, and the content how the input is.
    scratch.write("in/more/b.jsonl.gz", format!("{second}oops\n{third}"));
    let command = format!("in {TOY} --output-dir kept --rejected rejected");
    scratch.fail(&command, "", "1 of 2 files are done");
    assert!(scratch.read("kept/a.jsonl") == first && !scratch.has("kept/more/b.jsonl.gz"));

    // A killed run leaves more than its bookmark speaks of.
    let draft = scratch.0.path().join("kept/more/.b.jsonl.gz.partial");
    fs::File::options().append(true).open(draft).unwrap().write_all(b"\x1F\x8Bhalf a stream").unwrap();
    let messages = scratch.filter(&format!("{command} --bad-records bad"), "").messages;
    assert!(messages.contains("b.jsonl.gz: going on after line 1") && messages.contains("1 of them by an earlier run"));
    assert!(messages.ends_with("kept 3 of 4 records (75.0%), and set aside 1 malformed\n"));
    let read = ["kept/more/b.jsonl.gz", "rejected/more/b.jsonl.gz", "bad/more/b.jsonl.gz", "rejected/a.jsonl"];
    assert_eq!(read.map(|name| scratch.read(name)), [second + &third, "".into(), "oops\n".into(), record(4, BAD)]);
    assert!(Input::new(scratch.0.path().join(read[1])).is_compressed());
}

#[test]
fn a_shard_is_filtered_again_only_if_something_has_changed() {
    let scratch = Scratch::new();
    let is_redone = |limit: u32| {
        let command = format!("a.txt --lm @tiny/toy.o3.arpa --max-perplexity {limit} --output-dir kept");
        scratch.filter(&command, "").messages.contains("0 of them by an earlier run")
    };
    scratch.write("a.txt", format!("{GOOD}\n{BAD}\n"));
    assert_eq!([8, 8, 999, 999].map(is_redone), [true, false, true, false]);
    scratch.write("kept/a.txt", "");
    assert!(is_redone(999) && scratch.read("kept/a.txt") == scratch.read("a.txt"));
    scratch.write("a.txt", GOOD);
    assert!(is_redone(999) && scratch.read("kept/a.txt") == format!("{GOOD}\n"));
}

#[test]
fn nothing_that_is_read_or_written_is_written_over() {
    let scratch = Scratch::new();
    ["one/a.txt", "two/a.txt"].iter().for_each(|name| scratch.write(name, BAD));
    for (arguments, message) in [
        ("one/a.txt --rejected two/../one/a.txt", "it is an input"),
        ("one/a.txt --output x --bad-records x", "another output"),
        ("one/a.txt --output-dir one", "it is an input"),
        ("one --output-dir one/kept", "in a folder of inputs"),
        ("one/a.txt two/a.txt --output-dir kept", "would both be written"),
        ("- --output-dir kept", "needs files"),
        ("one/a.txt --tokenizer two/a.txt --output two/a.txt", "it is an input"),
        ("one/a.txt --output x.xz", "only gzip and zstd"),
        ("one/a.txt missing.txt", "missing.txt: "),
    ] {
        scratch.fail(&format!("{arguments} {TOY}"), "", message);
    }
    assert_eq!(scratch.read("one/a.txt").trim(), BAD);
    for arguments in ["", "--max-perplexity 5", "--min-probability 2", "--min-probability 0.5 --normalize ccnet"] {
        scratch.fail(arguments, "", "error:");
    }
}

#[test]
fn each_line_is_answered_as_it_arrives() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&format!("filter {TOY}"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut input, mut answer) = (child.stdin.take().unwrap(), String::new());
    writeln!(input, "{GOOD}").unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut answer).unwrap();
    drop(input);
    assert!(answer.trim() == GOOD && child.wait().unwrap().success());
}
