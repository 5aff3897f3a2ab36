//! The prose of each format, its places in the source, and what broken markup gives.

use std::io::{Cursor, Write};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sentval_text::*;
use zip::write::{SimpleFileOptions, ZipWriter};

const WITH_MARKUP: [Format; 5] = [Format::Markdown, Format::Mdx, Format::Html, Format::Latex, Format::Rst];

/// The sentences, parted by `|`, with `§` for an object and `-` before a fragment.
fn shown(passage: &Passage) -> String {
    let show = |one: &Sentence| [if one.role == Role::Fragment { "-" } else { "" }, &one.text].concat();
    passage.sentences.iter().map(show).collect::<Vec<_>>().join("|").replace(OBJECT, "§")
}

#[track_caller]
fn assert_prose(format: Format, cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        for source in [source.to_string(), source.replace('\n', "\r\n")] {
            let passage = Passage::new(&*source, format);
            assert_eq!(shown(&passage), *expected, "{source}");
            assert!(passage.fault.is_none(), "{source}: {:?}", passage.fault);
        }
    }
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Passage, String> {
    let document = Document::open(&Input::memory(name, bytes), Format::of(name.as_ref()));
    let passages = document.and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(|error| error.to_string())?;
    Ok(passages.into_iter().next().unwrap())
}

fn docx(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        archive
            .start_file(format!("word/{name}.xml"), SimpleFileOptions::default().compression_level(Some(1)))
            .unwrap();
        write!(archive, "<?xml version='1.0'?><w:{name}>{xml}</w:{name}>").unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn the_same_prose_in_each_format_gives_the_same_sentences() {
    let body = "<w:p><w:pPr><w:pStyle w:val='berschrift1'/></w:pPr><w:r><w:t>A title</w:t></w:r></w:p><w:p><w:r><w:t>It is </w:t></w:r>\
        <w:r><w:rPr><w:i/></w:rPr><w:t>un</w:t></w:r><w:r><w:t>likely</w:t><w:footnoteReference w:id='1'/><w:t> that </w:t></w:r>\
        <w:r><w:rPr><w:rStyle w:val='VerbatimChar'/></w:rPr><w:t>run</w:t></w:r><w:r><w:t> needs R&amp;D for </w:t></w:r>\
        <m:oMath><m:r><m:t>x</m:t></m:r></m:oMath><w:r><w:t>.</w:t></w:r></w:p>\
        <w:p><w:pPr><w:numPr/></w:pPr><w:r><w:t>an item</w:t></w:r></w:p>";
    let styles = "<w:style w:styleId='berschrift1'><w:name w:val='heading 1'/></w:style>";
    let markdown = "# A title\n\nIt is *un*likely[^1] that `run`\nneeds R&amp;D for $x$.\n\n- an item\n\n[^1]:\n";
    let documents = [
        ("a.md", markdown.into()),
        ("a.mdx", b"# A title\n\nIt is <Em>un</Em>likely that `run`\nneeds R&D for {x}.\n\n- an item\n".into()),
        ("a.html", b"<h1>A title</h1><p>It is <em>un</em>likely<sup>1</sup> that <code>run</code>\n  needs R&amp;D for <math><mi>x</mi></math>.<ul><li>an item</ul>".into()),
        ("a.tex", b"\\section{A title}\nIt is \\emph{un}likely~\\citep{k} that \\texttt{run}\n  needs R\\&D for $x$.\n\\begin{itemize}\\item an item\\end{itemize}".into()),
        ("a.rst", b"A title\n=======\n\nIt is *un*\\ likely [1]_ that ``run``\nneeds R&D for :math:`x`.\n\n- an item\n".into()),
        ("a.docx", docx(&[("document", body), ("styles", styles)])),
    ];
    for (name, bytes) in documents {
        let passage = read(name, bytes).unwrap();
        assert_eq!(shown(&passage), "-A title|It is unlikely that `run` needs R&D for §.|-an item", "{name}");
        assert_eq!(
            passage.sentences.iter().map(|one| one.block).collect::<Vec<_>>(),
            [Block::Heading, Block::Text, Block::Item]
        );
        let sentence = &passage.sentences[1];
        assert_eq!(&passage.source[sentence.source_span(sentence.tokens[5].span())], "needs", "{name}");
    }
}

#[test]
fn markdown_holds_html_and_the_directives_of_site_generators() {
    assert_prose(
        Format::Markdown,
        &[
            (
                "<div align=center>\n<b>Fast</b> and\nsafe.<br>Truly.\n</div>\n\n<pre>\nteh\n\nteh\n</pre>",
                "-Fast and safe.|-Truly.",
            ),
            ("> <p>One\n> two.</p>", "One two."),
            ("Pass <path> to Vec<T> and <kbd>Ctrl</kbd>.", "Pass § to Vec§ and `Ctrl`."),
            ("An open <code>tag\n\nends here.", "An open `tag`|ends here."),
            ("See [this][gone], [`Vec`] and <https://x.y> [sic].", "See this, `Vec` and § [sic]."),
            ("Use {{ site.teh }} or {{< ref \"a_b_c\" >}}.", "Use § or §."),
            ("See [it]({{< ref \"teh\" >}}) and [it]({{ site.url }}/teh).", "See it and it."),
            ("{% if x %}\nIt is {% raw %}here{% endraw %}.\n{% endif %}", "It is here."),
            ("{% highlight c %}\nteh\n\nteh\n{% endhighlight %}\nDone.", "Done."),
            ("{{< mermaid >}}\nteh\n{{< /mermaid >}}\n\n{{% note %}}\nMind it.\n{{% /note %}}", "Mind it."),
            (
                "Type `{{` and then `}}` again.\n```\n{{\n```\nNot }} this.",
                "Type `{{` and then `}}` again.|Not }} this.",
            ),
            (
                "!!! note \"Teh\"\n\n    Mind the\n    gap.\n\n        teh\n\n=== \"Tab\"\n    Mind it.",
                "Mind the gap.|Mind it.",
            ),
            (":::tip Teh\nMind it.\n:::\n\n[TOC]\n\n## Title {#teh}\n\nText{: .teh}.", "Mind it.|-Title|Text."),
            ("> [!NOTE]\n> Mind {ref}`it`.", "Mind `it`."),
            ("##\u{A0}A title\nText.", "-A title|Text."),
            ("\u{FEFF}---\ra: teh\r---\r# A title\r\rText.", "-A title|Text."),
        ],
    );
    assert_prose(
        Format::Mdx,
        &[
            ("import A from 'teh'\nexport const b = {\n  teh: 1 }\n\nWe\nimport tea.", "We import tea."),
            ("<Tabs a={{b: c > 1}}\n  d=\">\">\n    Mind <Icon /> now.{/* teh */}\n</Tabs>", "Mind § now."),
        ],
    );
}

#[test]
fn html_joins_inline_text_and_breaks_at_blocks() {
    assert_prose(
        Format::Html,
        &[
            (
                "<!doctype html><title>A b</title><style>p{}</style><script>a<b; '<p>teh'</script><p>One<p>Two",
                "-A b|One|Two",
            ),
            ("<table><tr><td>a<td>b<tr><td>c</table>", "-a|-b|-c"),
            ("<p>Caf&eacute;&nbsp;&#8212; AT&T &lt;b&gt; 1 < 2", "Café — AT&T <b> 1 < 2"),
            (
                "<p>See <span class='math inline'><span>x</span>y</span>, \\(z\\) and {{ teh }}.<a class=headerlink>¶</a>",
                "See §, § and §.",
            ),
            (
                "<p>Run:</p><pre><code>teh</code></pre><p>and wait <!-- teh -->.<div translate=no>teh</div>",
                "Run:|-and wait.",
            ),
            ("<li><img> is an item", "-§ is an item"),
            ("<p>He said <q>no</q>.", "He said “no”."),
        ],
    );
    assert!(Passage::new("<p><font>Unclosed<li><a>tags ".repeat(5000), Format::Html).fault.is_none());
}

#[test]
fn latex_keeps_sentences_whole_around_its_commands() {
    assert_prose(
        Format::Latex,
        &[
            (
                "The yield\\footnote{In tonnes.} rose\n  in May. It fell.\n\nNext.",
                "The yield rose in May.|It fell.|In tonnes.|Next.",
            ),
            ("We ran \\toolname, as before \\autocite[ch.~2]{key}.", "We ran §, as before."),
            ("Take an $n$ by \\(m\\) grid and an \\gls{api}.", "Take an § by § grid and an §."),
            ("\\documentclass{teh}\n\\title{A b}\n\\begin{document}\nText.\n\\end{document}\nteh {", "-A b|Text."),
            ("\\title[teh]{A b}\n\\begin{document}\n\\abstract{We did it.}\\end{document}", "-A b|We did it."),
            ("Na\\\"{\\i}ve caf\\'e, ``so'' 5\\% --- un% teh\n  done.", "Naïve café, \"so\" 5% — undone."),
            (
                "So\n\\begin{equation} x. \\label{a}\\end{equation}\nThen \\[ y \\] where it ends.",
                "So §.|Then §|-where it ends.",
            ),
            ("Use \\verb|{%| at \\url{a%b} or \\href{a%b}{our site}.", "Use `{%` at `a%b` or our site."),
            (
                "\\begin{verbatim}\n{ teh\n\\end{verbatim}\\newcommand{\\a}[1]{teh}\\def\\b#1{teh}\\iffalse teh \\fi Fine.",
                "Fine.",
            ),
            ("\\begin{figure}[h]\\includegraphics{teh}\\caption[teh]{A b}\\end{figure}", "-A b"),
            ("\\begin{tabular}{ll}\\hline a & \\multicolumn{1}{c}{b} \\\\[2pt] c\\end{tabular}", "-a|-b|-c"),
            ("\\def\\a{b}\n\n{\\em One.}\\begin{quote}{\\em Two.}\\end{quote}", "One.|Two."),
            ("{\\bf Bold} and {\\tt teh}.", "Bold and `teh`."),
            ("\\iffalse \\fill \\ifx a teh \\else teh \\fi teh \\else It is \\fi fine.", "It is fine."),
        ],
    );
    let macros = Macros { text: vec!["mine".into()], skip: vec!["aside".into(), "draft".into()] };
    let source = "It is \\mine{red}\\aside{teh}.\\begin{draft}teh\\end{draft}";
    assert_eq!(shown(&Passage::with_macros(source, Format::Latex, &macros)), "It is red.");
}

#[test]
fn restructured_text_gives_only_prose() {
    assert_prose(
        Format::Rst,
        &[
            (
                "=====\nTitle\n=====\n\nRun this::\n\n  teh\n\nand wait.\n\n----\n\n>>> teh\nteh",
                "-Title|Run this:|-and wait.",
            ),
            (
                ".. note:: Mind the\n   gap.\n\n.. code-block:: c\n   :teh:\n\n   teh\n\n.. teh\n   teh\n\n.. _teh: x",
                "Mind the gap.",
            ),
            (
                ".. py:function:: teh(a)\n   :noindex:\n\n   Adds it.\n\n   :param a: the first\n      one",
                "Adds it.|-the first one",
            ),
            (
                "See `our site <http://x>`_, Python_, :py:func:`teh`, |teh| and :ref:`this <teh>`.",
                "See our site, Python, `teh`, § and this.",
            ),
            ("a_b, 2 * 3 * 4 and **bold**.\n\n.. [1] A note.", "a_b, 2 * 3 * 4 and bold.|A note."),
            (
                "1. one\n   more\n\n   - inner\n#. two\n\nterm\n  its meaning",
                "-one more|-inner|-two|-term|-its meaning",
            ),
            ("+---+---+\n| a | b |\n| c | d |\n+---+---+", "-a c|-b d"),
            ("===  ===\né    b\n===  ===\nc    d\n     e\n===  ===\n\nNext.", "-é|-b|-c|-d e|Next."),
        ],
    );
}

#[test]
fn a_word_documents_lines_are_its_paragraphs() {
    let body = "<w:p/><w:p><w:r><w:t>We </w:t></w:r><w:del><w:r><w:delText>teh</w:delText></w:r></w:del>\
        <w:ins><w:r><w:t>sp</w:t></w:r></w:ins><w:r><w:instrText>TEH</w:instrText><w:t>oke.</w:t></w:r>\
        <w:r><mc:Choice><w:p><w:r><w:t>A box.</w:t></w:r></w:p></mc:Choice><mc:Fallback><w:p><w:r><w:t>A box.</w:t></w:r></w:p></mc:Fallback></w:r></w:p>\
        <w:tbl><w:tc><w:p><w:r><w:t>a&#32;cell</w:t></w:r></w:p></w:tc></w:tbl>";
    let notes = "<w:footnote w:type='separator'><w:p/></w:footnote><w:footnote><w:p><w:r><w:t>A note.</w:t></w:r></w:p></w:footnote>";
    let passage = read("a.docx", docx(&[("document", body), ("footnotes", notes)])).unwrap();
    assert_eq!(passage.source, "\nWe spoke.\nA box.\na cell\nA note.\n");
    assert_eq!(shown(&passage), "We spoke.|A box.|-a cell|A note.");
}

#[test]
fn broken_documents_are_named_with_their_line_and_cause() {
    let sound = docx(&[("document", &"<w:p><w:r><w:t>Text.</w:t></w:r></w:p>".repeat(50))]);
    let mut damaged = sound.clone();
    damaged[60] ^= 0xFF;
    let steps: String = (0..300).map(|depth| format!("{}- a\n\n", "  ".repeat(depth))).collect();
    let cases: [(&str, Vec<u8>, &str); 18] = [
        ("a.docx", b"plain".into(), "a.docx: this cannot be read as a Word document: it is not a whole zip archive"),
        ("a.docx", sound[..sound.len() / 2].into(), "not a whole zip archive"),
        ("a.docx", damaged, "word/document.xml is damaged"),
        ("a.docx", b"\xD0\xCF\x11\xE0\xA1\xB1".into(), "it has a password or the old .doc format"),
        ("a.docx", docx(&[("styles", "")]), "it has no word/document.xml"),
        ("a.docx", docx(&[("document", "<w:p></w:r>")]), "its XML is damaged"),
        ("a.docx", docx(&[("document", &"<w:p>".repeat(300))]), "a.docx: the markup is nested more than 256 deep"),
        ("a.md", ["\n", &">".repeat(100_000)].concat().into(), "a.md:2: the markup is nested more than 256 deep"),
        ("a.md", "<div>".repeat(100_000).into(), "nested more than 256"),
        ("a.html", "<b>\n".repeat(100_000).into(), "a.html:257: the markup is nested"),
        ("a.rst", steps.into(), "nested more than 256"),
        ("a.tex", "\\emph{".repeat(100_000).into(), "a.tex:1: the markup is nested"),
        ("a.tex", ["\\mine", &"{".repeat(100_000)].concat().into(), "a.tex:1: the markup is nested"),
        ("a.tex", b"One.\n\\emph{Two {b}.\n\nThree.".into(), "a.tex:2: “{” is never closed"),
        ("a.tex", b"One.\n\\label{a\n".into(), "a.tex:2: “{” is never closed"),
        ("a.tex", b"It costs $5.\n\nOr $6.".into(), "a.tex:1: “$” is never closed"),
        (
            "a.tex",
            b"\\begin{document}\n\\begin{itemize}\n\\end{document}".into(),
            "a.tex:2: “\\begin{itemize}” is never closed",
        ),
        ("a.tex", b"One.\nTwo}.".into(), "a.tex:2: “}” closes nothing"),
    ];
    for (name, bytes, message) in cases {
        let error = read(name, bytes).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_word_document_is_not_unpacked_past_the_limit_whatever_size_it_states() {
    let mut bytes = docx(&[("document", &" ".repeat(MAX_UNPACKED_BYTES))]);
    assert_eq!(
        read("a.docx", &bytes).unwrap_err(),
        "a.docx: the unpacked Word document is larger than the limit of 128 MiB"
    );
    let directory = bytes.windows(4).rposition(|window| window == b"PK\x01\x02").unwrap();
    bytes[directory + 24..][..4].copy_from_slice(&100u32.to_le_bytes());
    assert!(read("a.docx", &bytes).is_err());
}

#[test]
fn edits_leave_the_markup_whole() {
    let cases = [
        (Format::Html, "It is <em>un</em>likly.", "unlikly", "unlikely", Some("It is <em>un</em>likely.")),
        (Format::Html, "It don&rsquo;t fit.", "don’t", "doesn’t", Some("It doesn&rsquo;t fit.")),
        (Format::Html, "Wag it&rsquo;s tail.", "it’s", "its", Some("Wag its tail.")),
        (Format::Html, "<img> is here.", "\u{FFFC}", "The \u{FFFC}", Some("The <img> is here.")),
        (Format::Html, "We <b>it</b> saw.", "it saw", "saw it", None),
        (Format::Markdown, "> Open the\n> the gate.", "the ", "", Some("> Open\n> the gate.")),
        (Format::Markdown, "See some\nthing.", "some thing", "something", Some("See something.")),
        (Format::Plain, "> See some\n> thing.", "some thing", "something", None),
        (Format::Markdown, "Run `a` step.", "`a`", "the `a`", Some("Run the `a` step.")),
        (Format::Markdown, "See [teh].\n\n[teh]: x", "teh", "the", None),
        (Format::Latex, "A caf\\'e~wich \\emph{opn}.", "opn", "open", Some("A caf\\'e~wich \\emph{open}.")),
        (Format::Html, "Run <code>mkae</code>.", "`mkae`", "`make`", None),
        (Format::Html, "He said <q>no</q>.", "“no", "no", None),
        (Format::Latex, "So \\[ x, \\] we stop.", ",", ";", None),
        (Format::Rst, "Titl\n====", "Titl", "Title", None),
        (Format::Rst, "See `teh site`_.", "teh", "the", None),
    ];
    for (format, source, wrong, fix, expected) in cases {
        let sentence = &Passage::new(source, format).sentences[0];
        let start = sentence.text.find(wrong).unwrap();
        let edit = sentence.source_edit(source, start..start + wrong.len(), fix);
        let fixed = edit.map(|(span, text)| [&source[..span.start], text, &source[span.end..]].concat());
        assert_eq!(fixed.as_deref(), expected, "{source}");
    }
}

#[test]
fn each_format_reads_its_own_comments() {
    for format in WITH_MARKUP {
        let comment = format.comment("a remark").unwrap();
        let passage = Passage::new(format!("One.\n\n{comment}\n\nTwo."), format);
        assert_eq!(passage.comments, [Comment { span: 6..6 + comment.len(), text: "a remark".into() }]);
        assert_eq!(passage.sentences.len(), 2);
    }
}

const SCRAPS: &str = "([a-cAé😀`'*_#>|$.!:%~&{}\\\\\\[\\]()<=+\n\t -]|\n\n|&amp;|</?(b|p|q|code|pre|T)>|<!--|-->|\\{\\{|\\}\\}|\\{%|%\\}|\\.\\. |::|!!! |\
    ==  ==|\\+--\\+|\\\\(emph|footnote|verb|enquote|def|href|item|'|tt )|\\\\(begin|end)\\{(quote|math)\\}){0,30}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 5000, ..ProptestConfig::default() })]

    #[test]
    fn any_markup_gives_tokens_and_edits_with_places_in_the_source(source in SCRAPS) {
        for format in WITH_MARKUP {
            let passage = Passage::new(source.clone(), format);
            let mut locator = passage.locator();
            prop_assert!(passage.comments.iter().all(|comment| source.get(comment.span.clone()).is_some()));
            for sentence in &passage.sentences {
                for token in &sentence.tokens {
                    let span = sentence.source_span(token.span());
                    prop_assert!(source.get(span.clone()).is_some(), "{format:?} {span:?}");
                    prop_assert_eq!(locator.locate(span.start), passage.locator().locate(span.start));
                    for fix in ["", "ab"] {
                        let edit = sentence.source_edit(&source, token.span(), fix);
                        prop_assert!(edit.is_none_or(|(span, _)| source.get(span).is_some()));
                    }
                }
            }
        }
    }
}
