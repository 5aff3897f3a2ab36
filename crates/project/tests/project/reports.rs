//! The kinds of complaint that users make of other checkers, as far as they are about a text and its findings.
//! `[wrong→right]` marks an error and its first fix; a text with no mark must pass.

use sentval_check::Marked;
use sentval_project::Config;
use sentval_text::Format;

use crate::{configured, flagged, review};

/// The source after the first fix of each finding that has one.
fn mended(config: &Config, format: Format, source: &str) -> String {
    let (review, mut text) = (review(config, format, source), source.to_owned());
    let mut edits: Vec<_> = review.findings().filter_map(|found| found.edit(found.finding.fixes.first()?)).collect();
    edits.sort_by_key(|edit| edit.span.start);
    edits.iter().rev().for_each(|edit| text.replace_range(edit.span.clone(), &edit.fix));
    text
}

#[track_caller]
fn assert_under(config: &Config, format: Format, texts: &[&str]) {
    for text in texts.iter().flat_map(|text| [text.to_string(), text.replace('\n', "\r\n")]) {
        let marked = Marked::parse(&text);
        let right = marked.reversed().text;
        assert_eq!(mended(config, format, &marked.text), right);
        assert_eq!(flagged(&review(config, format, &right)), [""; 0], "{right}");
    }
}

macro_rules! kinds {
    ($($name:ident, $format:ident: $texts:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_under(&Config::default(), Format::$format, &$texts);
        }
    )*};
}

kinds! {
    plainly_broken_sentences_are_caught, Plain: ["She has [wrote→written] to the council.", "She [have→has] a [beutiful→beautiful] garden."];
    agreement_is_found_in_questions_and_across_a_phrase, Plain: ["Why [do→does] the kettle leak?", "The boxes under the stair [was→were] damp."];
    a_verb_that_is_also_a_noun_is_judged_in_context, Plain: ["They were [paint→painting] the fence.", "That is paint from the shed."];
    a_real_word_in_the_wrong_place_is_caught, Plain: ["The parcel came [form→from] abroad."];
    word_order_and_missing_words_are_seen, Plain: ["We [the bus missed→missed the bus].", "I saw [→a ]fox outside."];

    a_right_word_is_not_swapped_for_its_look_alike, Plain: ["Which were the cheaper seats?", "Were there stairs at the back?"];
    neighbours_are_not_taken_for_subject_and_verb, Plain: ["People who notice this are rare.", "Could this break the seal?"];
    a_verb_is_not_taken_for_a_noun, Plain: ["We need to book a van."];
    words_are_not_joined_because_they_spell_a_third, Plain: ["The rooms are as cold as ever.", "She played a part in it."];
    a_and_an_go_by_sound, Plain: ["Fit an RF filter to a UHF aerial.", "It was a HUGE relief.", "We waited for [a→an] hour."];
    some_doubled_words_are_right, Plain: ["He said that that door had had a lock.", "Open the [the →]gate."];
    an_abbreviation_does_not_end_the_sentence, Plain: ["Bring approx. two litres, incl. some for tea."];
    a_rarer_word_is_not_wrong, Plain: ["Your turn comes next."];
    names_pass, Plain: ["We cycled from Ystradgynlais to Crynant."];
    derived_words_pass, Plain: ["The unsharded index is rebuildable."];
    a_foreign_phrase_does_not_break_its_sentence, Plain: ["The sign read स्वागत है in red paint."];

    the_obvious_fix_comes_first, Plain: ["Please [cal→call] me at noon."];
    a_correction_beats_a_split_and_keeps_its_capital, Plain: ["[Prefered→Preferred] seats cost more."];
    a_fix_is_not_itself_flagged, Plain: ["We have [being→been] waiting."];

    code_front_matter_and_comments_are_not_prose, Markdown: ["---\ntitle: teh teh\n---\n```\nteh teh\n```\n<!-- teh teh -->\n"];
    inline_code_leaves_no_hole, Markdown: ["Pass it to the `run` step, then call `stop`."];
    cells_and_items_are_not_held_to_sentence_rules, Markdown: ["- two spare keys for the side door\n\n| a [beutiful→beautiful] door |\n|---|"];
    inline_tags_split_no_words, Html: ["<p>It is <em>un</em>likely to rain.</p>", "<p>It is <em>un</em>[beleivable→believable].</p>"];
    wrapped_lines_and_footnotes_break_no_sentence, Latex: ["The yield\\footnote{In [seperate→separate] fields.} rose\n  in May."];
    macros_neither_vanish_nor_leak, Latex: ["We ran \\toolname, as before \\autocite[ch.~2]{key}."];
    stand_ins_cause_no_findings, Latex: ["Take an $n$ by $m$ grid and an \\gls{api}."];

    no_dialect_is_forced, Plain: ["They realize the harbour is closed.", "They realise the harbor is closed."];
    regional_words_pass, Plain: ["The flat cost two crore rupees."];

    places_do_not_drift_after_emoji, Markdown: ["☀️ 🙂\n\n☀️ 🙂 It is [beutiful→beautiful].", "𝐀 team is [beutiful→beautiful]."];
    what_stands_around_a_sentence_hides_no_error, Plain: ["☀️ 🙂 We [is→are] late.", "→ She [have→has] two cats.", "(She [have→has] two cats.)"];
    a_span_covers_the_invisible_characters_of_its_word, Plain: ["It is a [beu\u{AD}tiful→beautiful] day 👩\u{200D}🌾."];
}

#[test]
fn an_added_word_passes_in_every_form() {
    assert_under(
        &configured("", "recieve\nzorbit"),
        Format::Plain,
        &["Both zorbits use the zorbit's cable.", "She recieves it."],
    );
}

#[test]
fn british_english_takes_ize_and_the_message_names_the_dialect() {
    let british = configured("dialect = 'gb'", "");
    assert_under(&british, Format::Plain, &["They realize the [harbor→harbour] is closed."]);
    let review = review(&british, Format::Plain, "The harbor is closed.");
    assert!(review.findings().next().unwrap().finding.message.contains("British"));
}
