//! Training a model and using it.

use serde_json::json;

use crate::{CHUNKS, Folder, TREEBANK};

#[test]
fn conllu_comes_back_with_only_the_column_filled() {
    let folder = Folder::with(&[("train", &TREEBANK.repeat(3))]);
    let without = |tags: [&str; 5]| tags.iter().fold(TREEBANK.to_owned(), |text, tag| text.replace(tag, "\t_\t"));
    let no_upos = without(["\tNOUN\t", "\tAUX\t", "\tPART\t", "\tVERB\t", "\tPUNCT\t"]);
    for method in ["hmm", "crf"] {
        folder.run(&format!("tag train train --method {method} --column upos --output model"), "");
        assert_eq!(folder.run("tag run --model model", &no_upos), TREEBANK);
        assert_eq!(
            folder.run("tag run --model model --format tagged", "Dogs don’t bark."),
            "Dogs/NOUN do/AUX n’t/PART bark/VERB ./PUNCT\n"
        );
    }
}

#[test]
fn columns_come_back_with_one_added_whether_or_not_they_have_labels() {
    let folder = Folder::with(&[("train", &CHUNKS.repeat(3)), ("gold", CHUNKS)]);
    folder.run("tag train train -o model", "");
    assert_eq!(folder.run("tag run -m model", "the DT\ndog NN\n"), "the DT B-NP\ndog NN I-NP\n\n");
    let predicted = folder.run("tag run -m model gold", "");
    assert!(predicted.starts_with("the DT B-NP B-NP\ndog NN I-NP I-NP\n"));
    assert_eq!(folder.json("tag eval gold - --format json", &predicted)["f1"], 100.0);
    folder.fail("tag run -m model", "The dog runs.", "<stdin>:1: there is no column `2`; the columns are form");
}

#[test]
fn columns_after_the_labels_are_no_features() {
    let folder = Folder::with(&[("train", &"# sent_id = 1\n1\tAnn\tB-PER\tx\n2\tran\tO\ty\n\n".repeat(3))]);
    folder.run("tag train train --column 3 -o model", "");
    assert_eq!(folder.run("tag run -m model --tokenized", "Ann ran"), "Ann\tB-PER\nran\tO\n\n");
}

#[test]
fn probabilities_come_as_a_column_or_as_json() {
    let folder = Folder::with(&[("train", "a/X b/Y\na/Y b/Y\na/X b/Y\n")]);
    folder.run("tag train train --method hmm -o model", "");
    let record = folder.json("tag run -m model --tokenized --marginals --n-best 9", "a b");
    let (best, first) = (record["n_best"]["xpos"].as_array().unwrap(), &record["marginals"]["xpos"][0]);
    assert_eq!((&record["tokens"], &best[0]["labels"]), (&json!(["a", "b"]), &record["labels"]["xpos"]));
    assert!((best.iter().map(|one| one["probability"].as_f64().unwrap()).sum::<f64>() - 1.0).abs() < 1e-4);
    assert!((first["X"].as_f64().unwrap() + first["Y"].as_f64().unwrap() - 1.0).abs() < 1e-3);
    let expected = format!("a\tX\t{:.3}\n", first["X"].as_f64().unwrap());
    assert!(folder.run("tag run -m model --tokenized --marginals", "a b").starts_with(&expected));
}

#[test]
fn fields_learned_from_marks_are_extracted_with_offsets() {
    let folder = Folder::with(&[]);
    let rooms = ["Hall 5", "Room 21", "Studio B", "Hall 310", "Annex 7", "Room 9"];
    for (hour, room) in rooms.iter().enumerate() {
        let text =
            format!("Time: <time>{}:30 pm</time>\nPlace: <place>{room}</place>\n\n<p>All are welcome.</p>\n", hour + 1);
        folder.write(&hour.to_string(), text);
    }
    folder.run("tag train 0 1 2 3 4 5 --fields time,place -o model", "");
    folder.write("=new", "\u{FEFF}Café:\r\nTime: 9:30 pm\r\nPlace: Hall 77\r\n\r\nAll are welcome.\r\n");
    let spans = &folder.json("tag extract -m model =new", "")["spans"];
    let fields =
        |span: usize| ["label", "text", "start", "end", "line", "column"].map(|key| spans[span][key].to_string());
    assert_eq!(fields(0), ["\"time\"", "\"9:30 pm\"", "12", "19", "2", "7"]);
    assert_eq!(fields(1), ["\"place\"", "\"Hall 77\"", "27", "34", "3", "8"]);
    let csv = folder.run("tag extract -m model =new --format csv", "");
    assert!(
        csv.starts_with("path,record,label,text,start,end,line,column,confidence\n'=new,,time,9:30 pm,12,19,2,7,"),
        "{csv}"
    );
    assert!(folder.run("tag run -m model --format inline =new", "").contains("\nPlace: <place>Hall 77</place>\n"));
}

#[test]
fn fasta_comes_back_with_a_record_of_labels() {
    let folder = Folder::with(&[("train", &">p\nAAAAGGGGVVVVGG\n>p:labels\nhhhh____eeee__\n".repeat(8))]);
    folder.run("tag train train -o model", "");
    let labelled = folder.run("tag run -m model --decode marginals", ">q one\naaaagg\nggvvvvgg\n");
    assert_eq!(labelled, ">q one\nAAAAGGGGVVVVGG\n>q one:labels\nhhhh____eeee__\n");
    let record = folder.json("tag extract -m model", ">q\nAAAAGG\nGGVVVVGG\n");
    assert_eq!(
        [&record["record"], &record["spans"][2]["text"], &record["spans"][2]["start"]],
        [&json!("q"), &json!("VVVV"), &json!(8)]
    );
}

#[test]
fn a_later_tagger_reads_what_an_earlier_one_wrote() {
    let folder = Folder::with(&[("train", &CHUNKS.repeat(3))]);
    folder.run("tag train train --columns form,pos,chunk --column pos -o model", "");
    folder.run("tag train train --columns form,pos,chunk --after model -o model", "");
    assert_eq!(folder.run("tag run -m model", "the dog runs"), "the\tDT\tB-NP\ndog\tNN\tI-NP\nruns\tVBZ\tB-VP\n\n");
    assert_eq!(folder.run("tag run -m model --column chunk", "it\nbites\n"), "it\tB-NP\nbites\tB-VP\n\n");
}

#[test]
fn threads_change_neither_classes_nor_model_nor_output() {
    let text: String = (0..3000)
        .map(|line| format!("The {} saw a {}.\n", "w".repeat(line % 23 + 1), "o".repeat(line % 7 + 4)))
        .collect();
    let folder = Folder::with(&[("train", &TREEBANK.repeat(40)), ("text", &text)]);
    let [one, three] = [1, 3].map(|threads| {
        folder.run(&format!("tag classes text -o classes --threads {threads}"), "");
        folder.run(&format!("tag train train --classes classes -o model --threads {threads}"), "");
        (folder.read("model"), folder.run(&format!("tag run -m model text --marginals --threads {threads}"), ""))
    });
    assert!(one == three && one.1.lines().count() == 3000 * 7);
}

#[test]
fn eval_scores_the_column_that_changed_and_shows_confusions() {
    let folder = Folder::with(&[("gold", TREEBANK)]);
    let predicted = TREEBANK.replace("\tVERB\t", "\tNOUN\t");
    let record = folder.json("tag eval gold - --format json --confusion", &predicted);
    assert_eq!(
        [&record["column"], &record["accuracy"], &record["confusion"]["VERB"]],
        [&json!("upos"), &json!(80.0), &json!({"NOUN": 1})]
    );
    let table = folder.run("tag eval gold - --confusion", &predicted);
    assert!(
        table.contains("accuracy 80.00") && table.ends_with("VERB               .    1    .     .    .\n"),
        "{table}"
    );
}
