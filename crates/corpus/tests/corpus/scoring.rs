//! The scorers of parses, against evalb's sample and against counts that are easy to follow.

use sentval_corpus::{
    AttachmentScores, BracketParameters, BracketScorer, BracketStatus, Malformed, Matches, Problem, SentenceScore,
    Spread, folds, forests_by_line, written_trees,
};
use sentval_text::Input;

use crate::dependencies::sentence;
use crate::{input, read};

fn scored(parameters: BracketParameters, gold: &str, predicted: &str) -> BracketScorer {
    let mut scorer = BracketScorer::new(parameters);
    for (gold, predicted) in gold.lines().zip(predicted.lines()) {
        let score = scorer.score_written(gold, predicted).unwrap();
        if let ([gold], [predicted]) =
            (&forests_by_line(gold).unwrap().concat()[..], &forests_by_line(predicted).unwrap().concat()[..])
        {
            assert_eq!(*BracketScorer::new(scorer.parameters().clone()).add(gold, predicted), score);
        }
        scorer.add_score(score);
    }
    scorer
}

fn score(parameters: Option<&str>, gold: &str, predicted: &str) -> SentenceScore {
    let parameters = parameters.map(|text| BracketParameters::read(&Input::memory("prm", text)).unwrap());
    scored(parameters.unwrap_or_default(), gold, predicted).sentences()[0].clone()
}

fn counts(Matches { gold, predicted, correct }: Matches) -> [usize; 3] {
    [gold, predicted, correct]
}

#[test]
fn the_report_is_that_of_evalbs_sample() {
    let Some(parameters) = input("evalb/sample.prm") else { return };
    let text = |extension| input(&format!("evalb/sample.{extension}")).unwrap().text().unwrap();
    let report = scored(BracketParameters::read(&parameters).unwrap(), &text("gld"), &text("tst")).to_string();
    // The sample is older than evalb's line for F1.
    let report: Vec<&str> = report.lines().filter(|line| !line.contains("FMeasure")).collect();
    assert_eq!(report, text("rsl").lines().collect::<Vec<_>>());
    for name in ["COLLINS", "new", "nk"] {
        assert!(BracketParameters::read(&input(&format!("evalb/{name}.prm")).unwrap()).unwrap().is_labelled);
    }
}

#[test]
fn by_default_wrappers_traces_function_tags_and_punctuation_do_not_count() {
    let gold = "( (S (NP-SBJ (-NONE- *)) (VP (VB Get) (PRT (RP up) (, ,)) (NP=1 (NN man))) (. .)))";
    let score = score(None, gold, "(ROOT (S (VP (VB Get) (ADVP (RB up))) (NP (NN ,) (NN man) (. .))))");
    assert_eq!((counts(score.brackets), score.words, score.correct_tags, score.length), ([4, 4, 3], 3, 2, 5));
}

#[test]
fn crossing_and_repeated_brackets_are_counted() {
    let (gold, predicted) = ("(S (A (X a) (X b)) (X c))", "(T (T (X a) (A (X b) (X c))))");
    assert_eq!(counts(score(None, gold, predicted).brackets), [2, 3, 0]);
    let unlabelled = score(Some("LABELED 0"), gold, predicted);
    assert_eq!((counts(unlabelled.brackets), unlabelled.crossing), ([2, 3, 1], 1));
}

#[test]
fn a_bracket_crosses_at_either_end_but_not_by_touching() {
    let crossing = |predicted| score(None, "(S (A a b) (B c (C d e)))", predicted).crossing;
    assert_eq!(["(S a (X b c) d e)", "(S (X a b c) d e)", "(S a (X b c d e))"].map(crossing), [1, 1, 1]);
    assert_eq!(["(S (X a b) (X c d e))", "(S a b (X c d) e)", "(S (X (X a b c) d) e)"].map(crossing), [0, 1, 2]);
}

#[test]
fn a_text_is_cut_into_its_trees() {
    let trees = written_trees("# (a comment\n(S (N a)\n  (V b)) (N c)\n\n(())").unwrap();
    let expected = [("(S (N a)\n  (V b))", 2), ("(N c)", 3), ("(())", 5)];
    assert_eq!(Vec::from_iter(trees.iter().map(|tree| (tree.text, tree.line))), expected);
    for faulty in ["(S (N a)", "(N a))", "(N a) b", &format!("{}a{}", "(N ".repeat(501), ")".repeat(501))] {
        assert_eq!(written_trees(faulty), None);
    }
    let empty = BracketScorer::default().score_written("(S (N a))", "(S (N a) (V))");
    assert_eq!(empty, Err(Malformed::Predicted(Problem::EmptyBracket("V".into()))));
}

#[test]
fn other_word_groups_are_aligned_but_other_words_are_an_error() {
    let gold = "(v (k1 (>n< rAma_ne)) (>v< khAyA))";
    let regrouped = score(None, gold, "(v (k1 (adj rAma) (>n< ne)) (>v< khAyA))");
    assert_eq!((counts(regrouped.brackets), regrouped.correct_tags), ([2, 2, 2], 1));
    let cause = "the gold tree has `khAyA` where the parse has `piyA`";
    assert_eq!(score(None, gold, &gold.replace("khAyA", "piyA")).status, BracketStatus::Error(cause.into()));
    assert_eq!(score(None, gold, "(())").status, BracketStatus::Skipped);
}

#[test]
fn a_quote_taken_for_a_possessive_is_kept_only_with_quote_labels() {
    let (gold, predicted) = ("(S (NP (NNS dogs) (POS ')) (NN food))", "(S (NP (NNS dogs)) ('' ') (NN food))");
    assert!(matches!(score(Some("DELETE_LABEL ''"), gold, predicted).status, BracketStatus::Error(_)));
    let restored = score(Some("DELETE_LABEL ''\nQUOTE_LABEL ''\nQUOTE_LABEL POS"), gold, predicted);
    assert_eq!((counts(restored.brackets), restored.words), ([2, 2, 1], 3));
}

#[test]
fn a_faulty_parameter_gets_its_line() {
    let error = BracketParameters::read(&Input::memory("prm", "# Ours\nEQ_LABEL A")).unwrap_err();
    assert_eq!(error.to_string(), "prm:2: `EQ_LABEL A` is not an evalb parameter with its values");
}

#[test]
fn attachment_ignores_subtypes_and_counts_punctuation() {
    let gold = [sentence("my/P/2/nmod:poss dog/N/3/nsubj ran/V/0/root ./X/3/punct")];
    let scores = AttachmentScores::new(&gold, &[sentence("my/P/2/nmod dog/V/3/obj ran/V/0/root ./X/2/punct")]).unwrap();
    assert_eq!(
        [scores.uas, scores.las, scores.xpos, scores.clas].map(counts),
        [[4, 4, 3], [4, 4, 2], [4, 4, 3], [3, 3, 2]]
    );
    let error = AttachmentScores::new(&gold, &[sentence("my/P/0/root cat/N/1/obj")]).unwrap_err().to_string();
    assert!(error.contains("`dog`") && error.contains("`cat`"), "{error}");
}

/// Tokens are separated by `|`; a multiword token is followed by its words.
fn tokenised(tokens: &str) -> Vec<sentval_corpus::Sentence> {
    let (mut text, mut count) = (String::new(), 0);
    for token in tokens.split('|') {
        let forms: Vec<&str> = token.split(' ').collect();
        let words = &forms[usize::from(forms.len() > 1)..];
        if forms.len() > 1 {
            text += &format!("{}-{}\t{}{}\n", count + 1, count + words.len(), forms[0], "\t_".repeat(8));
        }
        for word in words {
            text += &format!("{}\t{word}\t_\t_\t_\t_\t{count}\tdep\t_\t_\n", count + 1);
            count += 1;
        }
    }
    read(text)
}

#[test]
fn different_tokenisations_are_aligned() {
    let cases = [
        ("won't wo n't|go", "wo|n't|go", [3, 3, 3]),
        ("won't wo n't|go", "won't|go", [3, 2, 1]),
        ("del De el|rey", "delrey de rey", [3, 2, 2]),
        ("up|stairs|now", "upstairs|now", [3, 2, 1]),
        ("x|yz y z|w", "xy x y|zw z w", [4, 4, 4]),
        ("rAma_ne|ज़रा", "rAma|ne|जरा", [2, 3, 1]),
    ];
    for (gold, predicted, words) in cases {
        let scores = AttachmentScores::new(&tokenised(gold), &tokenised(predicted)).unwrap();
        assert_eq!(counts(scores.words), words, "{gold} against {predicted}");
    }
}

#[test]
fn folds_test_each_item_once() {
    let parts: Vec<_> = folds(&[1, 2, 3, 4, 5], 2).unwrap().collect();
    assert_eq!(parts, [(vec![3, 4, 5], &[1, 2][..]), (vec![1, 2], &[3, 4, 5][..])]);
    assert!(folds(&[1, 2], 3).is_err() && folds(&[1, 2], 1).is_err());
    assert_eq!(Spread::of(&[2.0, 4.0, 6.0]).to_string(), "4.00 ± 2.00 (2.00 to 6.00)");
}
