//! `train --by`, `--category`, `cluster`, `classify` and `compare`.

use serde_json::{Value, json};

use crate::{Scratch, text};

const PETS: [&str; 4] =
    ["the cat purrs , softly", "my dog barks at the cat", "the dog and the cat sleep", "my cat sees a dog"];
const MONEY: [&str; 4] = ["the bank lends money", "a loan from the bank", "money for a loan", "the bank wants money"];

fn labelled() -> impl Iterator<Item = (&'static str, &'static str)> {
    PETS.map(|text| ("pets", text)).into_iter().chain(MONEY.map(|text| ("money", text))).chain([("odd", "once")])
}

fn trained() -> Scratch {
    let scratch = Scratch::new();
    let records: String =
        labelled().map(|(topic, text)| format!("{}\n", json!({"topic": topic, "text": text}))).collect();
    scratch.write("all.jsonl", records).run("train all.jsonl --by topic --output m.lm", "");
    scratch
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn records_tables_and_folders_give_one_model() {
    let scratch = trained();
    let rows = |delimiter: &str, quote: &str| -> String {
        labelled().map(|(topic, text)| format!("{topic}{delimiter}{quote}{text}{quote}\r\n")).collect()
    };
    let shouted = rows(";", "").replace("pets;my", " PETS ;my");
    let utf16 = format!("\u{feff}topic\ttext\r\n{}", rows("\t", ""));
    scratch.write("a.csv", format!("\u{feff}Topic, Text\r\n\r\n,\r\n{}", rows(",", "\"")));
    scratch.write("b.csv", format!("sep=;\ntopic;text\n{shouted}"));
    scratch.write("c.txt", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for file in ["a.csv", "b.csv", "c.txt", "-"] {
        scratch.run(&format!("train {file} --by topic --output other.lm --threads 1"), scratch.read("all.jsonl"));
        assert!(scratch.read("other.lm") == scratch.read("m.lm"), "{file}");
    }
    scratch.write("quoted.tsv", "text\tother\n\"a \"\"b\"\"\"\tx\n\"c\" d\n");
    assert_eq!(scratch.run("score m.lm quoted.tsv --words", ""), scratch.run("score m.lm --words", "a \"b\"\n\"c\" d"));
    scratch.run("train a.csv --output plain.lm", "");
    assert_eq!(scratch.run("score plain.lm a.csv", ""), scratch.run("score m.lm all.jsonl", ""));

    for (number, (topic, text)) in labelled().enumerate() {
        std::fs::create_dir_all(scratch.path().join(format!("corpus/{topic}/deep"))).unwrap();
        scratch.write(&format!("corpus/{topic}/{}{number}.txt", ["", "deep/"][number % 2]), text);
    }
    scratch.write("corpus/pets/.hidden", "<s>").run("train corpus --by folder --output folders.lm", "");
    let info = &scratch.json("info folders.lm --format json", "")[0];
    let sizes = info["categories"].as_array().unwrap().iter().map(|own| json!([own["name"], own["sentences"]]));
    assert_eq!(sizes.collect::<Value>(), json!([["money", 4], ["odd", 1], ["pets", 4]]));
    assert_eq!(
        scratch.run("score folders.lm corpus/pets/0.txt --category known", ""),
        scratch.run("score folders.lm --category pets", PETS[0])
    );
}

#[test]
fn each_mode_scores_predicts_and_samples() {
    let scratch = trained();
    let log10 =
        |options: &str, input: &str| number(&scratch.json(&format!("perplexity m.lm {options}"), input)[0]["log10"]);
    let record = r#"{"text": "my dog sees the cat", "topic": "pets"}"#;
    let modes = ["money --pure", "money", "progressive", "pets"];
    assert!(modes.map(|mode| log10(&format!("--category {mode}"), "my dog sees the cat")).is_sorted());
    assert_eq!(log10("--category known", record), log10("--category Pets --field text", record));
    assert_eq!(log10("--category none", "a cat"), log10("", "a cat"));

    let carried = |input| log10("--category progressive --carry", input);
    assert!(carried("my cat\nmy dog") > log10("--category progressive", "my cat\nmy dog"));
    assert_eq!(carried("my cat\n\nmy dog") - carried("my cat\n\n"), carried("my dog"));
    assert_eq!(
        log10("--category progressive --carry --field t", r#"{"t": "my cat\nmy dog"}"#),
        carried("my cat\nmy dog")
    );

    for mode in ["pets", "money --pure", "progressive", "progressive --pure"] {
        let next = &scratch.json(&format!("predict m.lm --category {mode} --top 99"), "my dog and the")[0]["next"];
        let best = next[0]["word"].as_str().unwrap();
        let words =
            &scratch.json(&format!("score m.lm --words --category {mode}"), format!("my dog and the {best}"))[0];
        assert_eq!(best, if mode.starts_with("money") { "bank" } else { "cat" });
        assert!((number(&next[0]["probability"]).log10() - number(&words["words"][4]["log10"])).abs() < 1e-5);
        let ranks = scratch.json(&format!("predict m.lm --ranks --category {mode}"), format!("my dog and the {best}"));
        assert_eq!(ranks[0]["words"][4]["rank"], 1);
    }
    let banks = |mode| text(&scratch.run(&format!("sample m.lm -n 200 --category {mode}"), "")).matches("bank").count();
    assert!(banks("money") > banks("progressive") && banks("progressive") > banks("pets --pure"));
}

#[test]
fn lines_are_classified_and_clustered() {
    let scratch = trained();
    let classified = scratch.json("classify m.lm", "my dog\n\nbank money");
    assert_eq!([&classified[0]["category"], &classified[2]["category"]], ["pets", "money"]);
    let mass: f64 = classified[1]["categories"].as_array().unwrap().iter().map(|own| number(&own["probability"])).sum();
    assert!((mass - 1.0).abs() < 1e-9);

    let lines = [PETS, MONEY].concat().join("\n");
    let clusters = scratch.json("cluster -k 2 --output clusters.lm --format json", &lines);
    assert!(
        clusters[0]["typical"][0] == "cat" && ["bank", "money"].map(Value::from).contains(&clusters[1]["typical"][0])
    );
    let found =
        scratch.json("classify clusters.lm", &lines).iter().map(|line| line["category"].clone()).collect::<Value>();
    assert_eq!(found, json!(["1", "1", "1", "1", "2", "2", "2", "2"]));
}

#[test]
fn a_comparison_agrees_with_the_scores() {
    let (scratch, lines) = (trained(), "my dog zebra\nthe bank\n\nmy cat purrs");
    let compared = &scratch.json("compare m.lm m.lm --category-b pets --pure-b --top 1 --format json", lines)[0];
    for (side, options) in [("a", ""), ("b", "--category pets --pure")] {
        let totals = &scratch.json(&format!("perplexity m.lm {options}"), lines.replace("\n\n", "\n"))[0];
        assert!((number(&compared[side]["perplexity"]) - number(&totals["perplexity_without_oovs"])).abs() < 1e-4);
    }
    assert_eq!(json!([compared["lines"], compared["tokens"], compared["b"]["wins"]]), json!([3, 10, 2.0 / 3.0]));
    assert_eq!(compared["a"]["best"][0]["text"], "the bank");
    assert_eq!(compared["histogram"].as_array().unwrap().iter().map(|bin| number(&bin["lines"])).sum::<f64>(), 3.0);
    let shown = text(&scratch.run("compare m.lm m.lm --category-b known", scratch.read("all.jsonl")));
    assert!(shown.starts_with("9 lines") && shown.contains("Where B is better"), "{shown}");
}

#[test]
fn categories_are_kept_or_dropped_only_when_asked() {
    let scratch = trained();
    scratch.run("convert m.lm small.lm --layout compact", "");
    let scores = |model| scratch.run(&format!("score {model} all.jsonl --category known --words"), "");
    assert_eq!(scores("small.lm"), scores("m.lm"));
    assert_eq!(scratch.json("info small.lm --format json", "")[0]["format"], "compact");
    for command in
        ["convert m.lm new.arpa", "mix m.lm m.lm --output new.arpa", "prune m.lm --ngrams 50 --output new.arpa"]
    {
        scratch.fail(command, "", "m.lm has categories");
        scratch.run(&format!("{command} --drop-categories"), "");
    }
    scratch.run("convert m.lm plain.lm --drop-categories", "");
    scratch.fail("classify plain.lm", "a", "has no categories");
    let part = &scratch.json("info - --format json", crate::fixture("../stored/lm/checker-part.lm"))[0];
    assert_eq!(json!([part["order"], part["by"]]), json!([2, "topic"]));
}

#[test]
fn mistakes_are_named_with_their_lines() {
    let (scratch, train) = (trained(), "train --by topic --output new.lm");
    let first = r#"{"text": "a", "topic": "pets"}"#;
    scratch.fail("score m.lm --category news", "a", "no category “news”; the model has pets, money, odd");
    scratch.fail(
        "score m.lm --category known",
        format!("{first}\n{}", first.replace("pets", "x")),
        ":2: there is no category “x”",
    );
    scratch.fail(
        train,
        format!("{first}\n\n{{\"text\": \"b\"}}"),
        "<stdin>:3: the record has no category in the field “topic”",
    );
    scratch.fail(train, format!("{first}\n{{\"topic\": 1}}"), "<stdin>:2: the record has no text field");
    scratch.fail(train, format!("{first}\n{}", first.replace("\"a\"", "\"<s>\"")), "<stdin>:2: the text holds `<s>`");
    scratch.fail(train, "text,topic\n\"a\nb\",x\nc,\n", "<stdin>:4: the record has no category");
    scratch.fail(train, "text,topic\na,b,c\n", "<stdin>:2: the row has 3 cells, but the header has 2");
    scratch.fail(train, "text,topic\na,b\n\"c,d\ne,f\n", "<stdin>:3: a quotation mark is never closed");
    scratch.fail(
        train,
        "plain text",
        "<stdin>:1: this is neither a JSON object nor a CSV header with the column “topic”",
    );
    scratch.fail(train, "", "there is no text");
    let many: String = (0..1001).map(|number| format!("a,{number}\n")).collect();
    scratch.fail(train, format!("text,topic\n{many}"), "<stdin>:1002: there are more than 1000 categories");
    scratch.fail("train all.jsonl --by topic --output new.arpa", "", "ARPA cannot hold categories");
    scratch.fail("cluster -k 3", "a\nb", "from 1 to 2 clusters, not 3");
    scratch.fail("sample m.lm --category known", "", "name the category");
    scratch.fail("classify @reader/base.arpa", "a", "has no categories");
    scratch.run("train all.jsonl --by topic --no-pure --layout compact --output small.lm", "");
    scratch.fail("score small.lm --category pets --pure", "a", "without the pure form");
}

#[test]
#[cfg(feature = "english")]
fn the_built_in_model_tells_its_three_kinds_of_text() {
    let lines = "The compiler reports an error if the function's argument has the wrong type.\n\
                 Yeah, I don't really know what you mean.\n\
                 The town was founded in 1820 and became the capital of the province.";
    let found =
        Scratch::new().json("classify english", lines).iter().map(|line| line["category"].clone()).collect::<Value>();
    assert_eq!(found, json!(["technical", "conversational", "encyclopaedic"]));
}
