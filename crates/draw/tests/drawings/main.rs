//! Drawings, read back.

mod report;

use proptest::prelude::*;
use sentval_corpus::{Sentence, Tree};
use sentval_draw::automaton::{Arrow, Diagram};
use sentval_draw::plot::{Plot, Threshold};
use sentval_draw::{arcs, tree};

fn sample() -> Tree {
    let phrase = Tree::node("NP", vec![Tree::tagged_word("Det", "the"), Tree::tagged_word("N", "鷺")]);
    Tree::node("S", vec![phrase, Tree::node("waits", Vec::new()), Tree::tagged_word("Adv", "now")])
}

fn labels(tree: &Tree) -> Vec<&str> {
    [tree.label.as_str()].into_iter().chain(tree.children.iter().flat_map(labels)).collect()
}

fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    document.descendants().filter(|node| node.has_tag_name("text")).map(|node| node.text().unwrap().into()).collect()
}

#[test]
fn words_stand_in_one_row_under_their_categories() {
    let expected = "          S
   ┌──────┴┬─────┐
  NP       │     │
 ┌─┴──┐    │     │
Det   N    │    Adv
 │    │    │     │
the  鷺  waits  now
";
    assert_eq!(tree::text(&sample(), 19), expected);
}

#[test]
fn a_tree_too_wide_becomes_an_outline() {
    assert_eq!(tree::text(&sample(), 18), "S\n├─ NP\n│  ├─ Det ─ the\n│  └─ N ─ 鷺\n├─ waits\n└─ Adv ─ now\n");
}

#[test]
fn markup_and_escapes_in_labels_stay_text() {
    let tree = Tree::node("<script>&", vec![Tree::node("\u{1B}[2J\n", Vec::new())]);
    assert_eq!(texts(&tree::svg([("]]>", &tree)])), ["]]>", "<script>&", "\u{FFFD}[2J\u{FFFD}"]);
    assert!(!tree::text(&tree, 80).contains('\u{1B}') && !tree::outline(&tree).contains('\u{1B}'));
}

#[test]
fn an_automaton_shows_every_arrow() {
    let arrow = |from, to, label: &str| Arrow { from, to, label: label.into() };
    let arrows =
        vec![arrow(0, 1, "det"), arrow(0, 2, "\"<\""), arrow(1, 1, "adj"), arrow(1, 2, "n"), arrow(2, 0, "and")];
    let diagram = Diagram { accepting: vec![false, false, true], arrows };
    let expected = "▶   (0) ─┬─ det ─▶ (1)
         └─ \"<\" ─▶ ((2))
    (1) ─┬─ adj ─▶ (1)
         └─ n ───▶ ((2))
  ((2)) ─── and ─▶ (0)
";
    assert_eq!(diagram.text(), expected);
    assert_eq!(texts(&diagram.svg()), ["0", "1", "2", "adj", "det", "n", "\"<\"", "and"]);
    assert!(diagram.dot().contains(r#"0 -> 2 [label="\"<\""]"#) && diagram.dot().contains("2 [shape=doublecircle]"));
}

/// The centre of each dot of a plot, and the text that it shows.
fn dots(svg: &str) -> Vec<([f64; 2], String)> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let dot = |node: roxmltree::Node| {
        let centre = ["cx", "cy"].map(|name| node.attribute(name).unwrap().parse().unwrap());
        (centre, node.first_child().and_then(|title| title.text()).unwrap_or("").into())
    };
    document.descendants().filter(|node| node.has_tag_name("circle")).map(dot).collect()
}

#[test]
fn a_plot_has_round_ticks_and_one_legend_entry_for_each_name() {
    let plot = Plot::new("Title", "Tokens", "Score")
        .band("random", [[0.0, -0.1, 0.1], [30_000.0, 0.2, 0.3]])
        .line("random", [[0.0, 0.0], [30_000.0, 0.25]])
        .threshold("", Threshold::Horizontal(0.2));
    let expected = "Title random 0 5k 10k 15k 20k 25k 30k −0.1 0 0.1 0.2 0.3 Tokens Score";
    assert_eq!(texts(&plot.svg()).join(" "), expected);
    assert_eq!(dots(&plot.svg())[1].1, "30000, 0.25");
}

#[test]
fn points_stand_where_their_values_say_and_their_texts_stay_text() {
    let hostile = "\"><script>&";
    let points = [([0.0, 0.0], "a"), ([1.0, 10.0], hostile), ([f64::NAN, 1.0], "lost"), ([0.25, 5.0], "")];
    let svg = Plot::new(hostile, hostile, hostile).scatter(hostile, points).svg();
    let [([left, bottom], _), ([right, top], text), ([x, y], _)] = &dots(&svg)[..] else { panic!("{svg}") };
    assert_eq!([(x - left) / (right - left), (bottom - y) / (bottom - top)], [0.25, 0.5]);
    assert!(left < right && top < bottom && text == hostile && !svg.contains("<script"));
}

fn any_tree() -> impl Strategy<Value = Tree> {
    let label = || "[a-z鷺<&]{1,12}";
    label().prop_map(|word| Tree::node(word, Vec::new())).prop_recursive(6, 40, 4, move |inner| {
        (label(), prop::collection::vec(inner, 1..4)).prop_map(|(label, children)| Tree::node(label, children))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn no_label_is_lost_or_runs_into_another(tree in any_tree()) {
        let mut expected = labels(&tree);
        prop_assert_eq!(&texts(&tree::svg([("", &tree)])), &expected);
        let drawing = tree::text(&tree, usize::MAX);
        let mut found: Vec<&str> = drawing.split_whitespace().filter(|piece| !piece.starts_with(['│', '┌'])).collect();
        found.sort_unstable();
        expected.sort_unstable();
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn any_numbers_stay_inside_the_plot(points in prop::collection::vec(any::<[f64; 2]>(), 0..4)) {
        let svg = Plot::new("T", "X", "Y").line("", points).threshold("", Threshold::Diagonal).svg();
        prop_assert!(texts(&svg).len() < 30 && !svg.contains("NaN"));
        prop_assert!(dots(&svg).iter().all(|([x, y], _)| (60.0..620.0).contains(x) && (30.0..330.0).contains(y)));
    }
}

#[test]
fn arcs_point_from_heads_and_may_cross() {
    let sentence = Sentence::new(["a", "<b>", "c", "d"])
        .with("head", ["3", "4", "0", "3"])
        .with("deprel", ["x", "yy", "root", "z"]);
    let expected = "  ┌>── x     a\n┌>┼─── yy    <b>\n│ └─┬─ root  c\n└───┴> z     d\n";
    assert_eq!(arcs::text(&sentence).unwrap(), expected);
    let svg = arcs::svg([("", &sentence)]).unwrap();
    assert!(["a", "<b>", "yy", "root"].iter().all(|text| texts(&svg).contains(&text.to_string())));
    assert_eq!(svg.matches("marker-end").count(), 4);
    assert!(arcs::text(&sentence.with("head", ["2", "1", "0", "3"])).is_err());
}
