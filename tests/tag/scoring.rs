//! `sentval parse eval`.

use crate::{Folder, TREEBANK};

const GOLD: &str = "( (S (NP-SBJ (NNS Dogs))\n    (VP (VBP bite) (NP (NNS men))) (. .)))\n( (S (VP (VB Run))))\n";
const FLAT: &str = "(ROOT (S (NP (NNS Dogs)) (VBP bite) (NP (NNS men)) (. .)))\n";

#[test]
fn brackets_get_evalbs_figures() {
    let folder = Folder::with(&[("gold", GOLD), ("prm", "DELETE_LABEL ROOT\nMAX_ERROR 0\n")]);
    let both = format!("{FLAT}(S (VP (VB Run)))\n");
    let figures = folder.json("parse eval gold - --format json", &both);
    assert_eq!([&figures["recall"], &figures["precision"], &figures["complete_match"]], [500.0 / 6.0, 100.0, 50.0]);
    // By evalb's own rules, the outer bracket without a label counts.
    assert!(
        folder.run("parse eval gold - -p prm --format evalb", &both).contains("Bracketing Recall         =  62.50")
    );
    for failed in ["\n", "(())\n"] {
        let figures = folder.json("parse eval gold - --format json", &format!("{FLAT}{failed}"));
        assert_eq!([&figures["skipped_sentences"], &figures["valid_sentences"]], [1, 1]);
    }
    folder.fail("parse eval gold -", FLAT, "has 1 trees, but gold has 2");
    folder.fail("parse eval gold - -p prm", &both.replace("Run", "Go"), ":2: not scored: the gold tree has `Run`");
    folder.fail(
        "parse eval gold -",
        &format!("{FLAT}(S (VP (VB Run))\n"),
        ":2: the bracket opened here is never closed",
    );
    folder.fail("parse eval gold -", TREEBANK, "gold has phrases");
}

#[test]
fn dependencies_get_attachment_scores() {
    let folder = Folder::with(&[("gold", TREEBANK)]);
    let predicted = TREEBANK.replace("4\tadvmod", "2\tadvmod").replace("nsubj", "obj").replace("\taux", "\taux:pass");
    let figures = folder.json("parse eval gold - --format json", &predicted);
    assert_eq!([&figures["uas"], &figures["las"]], [80.0, 60.0]);
    folder.fail("parse eval gold -", &TREEBANK.replace("0\troot", "1\troot"), ":2: the heads form a cycle");
    folder.fail(
        "parse eval gold -",
        &TREEBANK.replace("\tDogs", "\tCats"),
        "`Dogs` (line 2) where the other has `Cats`",
    );
}
