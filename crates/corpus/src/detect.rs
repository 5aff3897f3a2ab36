//! Telling a file's format from its first lines.

use foldhash::HashSet;

use crate::formats::{anncorra, brackets, chunked, columns, inline, ssf};
use crate::{Cut, Format, is_span_label};

/// `head` holds no blank line. What fits no format is taken for columns, whose reader says what is wrong, unless
/// there is a way to `cut` raw text.
pub(crate) fn detect(head: &[&str], cut: Option<Cut>) -> Format {
    let (may_be_text, may_be_marked) = (cut.is_some(), cut.is_none_or(|cut| cut == Cut::Document));
    let rows: Vec<&str> = head.iter().copied().filter(|line| !columns::is_never_a_token(line)).collect();
    let uncommented = || rows.iter().copied().filter(|row| !row.starts_with('#'));
    let tokens = || rows.iter().flat_map(|row| row.split_ascii_whitespace());
    if mostly(uncommented(), is_conllu_row) {
        Format::Conllu
    } else if is_ssf(head) {
        Format::Ssf
    } else if chunked::is_form(uncommented()) {
        Format::Chunked
    } else if !brackets::starts_with_tree(&rows) && anncorra::is_notation(uncommented(), may_be_text) {
        Format::Anncorra
    } else if is_fasta(head) {
        Format::Fasta
    } else if mostly(tokens(), |token| token.contains('/')) && !(may_be_text && tokens().count() == 1) {
        Format::Tagged
    } else if brackets::starts_with_tree(&rows) || brackets::starts_with_flat_tree(&rows, may_be_text) {
        Format::Brackets
    } else if mostly(uncommented(), |row| row.trim_ascii_start().contains('\t')) {
        Format::Columns
    } else if may_be_marked && head.iter().any(|line| inline::has_closing_mark(line)) && !is_table(&rows) {
        Format::Inline
    } else if cut == Some(Cut::Words) || may_be_text && !is_table(&rows) {
        // Tokenized sentences of one length look like columns, with their full stops as labels.
        Format::Text
    } else {
        Format::Columns
    }
}

/// Whether two thirds pass, so that a faulty line is reported as such and does not change the format.
pub(crate) fn mostly<T>(items: impl IntoIterator<Item = T>, passes: impl Fn(T) -> bool) -> bool {
    let (all, passed) = items.into_iter().fold((0, 0), |(all, passed), item| (all + 1, passed + passes(item) as usize));
    all > 0 && 3 * passed >= 2 * all
}

fn is_conllu_row(row: &str) -> bool {
    let cells: Vec<&str> = columns::cells(row, row.contains('\t')).collect();
    let is_number = |cell: &str| cell.split(['-', '.']).all(|part| part.parse::<usize>().is_ok());
    (9..=11).contains(&cells.len()) && is_number(cells[0]) && (cells[6] == "_" || is_number(cells[6]))
}

/// Other markup has `<sentence id=…>` too, but not before numbered rows.
fn is_ssf(head: &[&str]) -> bool {
    let is_row = |line: &str| line.starts_with(|c: char| c.is_ascii_digit()) && line.contains("<fs");
    head.iter().any(|line| ssf::opens_chunk(line))
        || head.windows(2).any(|pair| ssf::starts_sentence(pair[0]) && is_row(pair[1]))
}

/// A quotation in an e-mail starts with `>` too, but goes on in words.
fn is_fasta(head: &[&str]) -> bool {
    let is_header = |line: &str| line.starts_with('>') && line.len() > 1 && !line.starts_with(">\t");
    let is_sequence = |line: &str| line.bytes().all(|byte| byte.is_ascii_alphabetic() || b"*-.".contains(&byte));
    let first_sequence = head.iter().find(|line| !is_header(line) && !line.starts_with(';'));
    let is_capitals_or_long = |line: &str| line.len() > 20 || !line.bytes().any(|byte| byte.is_ascii_lowercase());
    head.iter().find(|line| !line.starts_with(';')).is_some_and(|line| is_header(line))
        && first_sequence
            .is_some_and(|line| is_sequence(line) && (!head[0].starts_with("> ") || is_capitals_or_long(line)))
}

/// Whether rows with spaces between their cells are columns, and not short lines of prose.
fn is_table(rows: &[&str]) -> bool {
    let width = columns::commonest_width(rows, false);
    let last_cells = || rows.iter().filter_map(|row| row.split_ascii_whitespace().next_back());
    let ends_sentence = |cell: &str| cell.chars().count() > 2 && cell.ends_with(['.', '!', '?', '।', '。']);
    let is_label =
        |cell: &str| cell.len() == 1 || is_span_label(cell) || cell.is_ascii() && cell == cell.to_uppercase();
    let labels_repeat = || last_cells().collect::<HashSet<_>>().len() * 2 <= rows.len();
    rows.len() > 1
        && mostly(rows, |row| columns::cells(row, false).count() == width)
        && mostly(last_cells(), |cell| !ends_sentence(cell))
        && (width == 1 || mostly(last_cells(), is_label) || labels_repeat())
}
