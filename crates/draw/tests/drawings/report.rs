//! The report's page, read back.

use sentval_draw::report::{Entry, Finding, MAX_POINTS, Measure, Model, Parse, Report, Scored, WORST};

fn report() -> Report {
    let model = |(name, is_language_model): (&str, bool)| Model {
        name: name.into(),
        unit: "unit".into(),
        description: String::new(),
        is_language_model,
    };
    Report::new("<i>title", [("First", true), ("Opposite", true), ("Flat", false)].map(model).into())
}

/// The first model puts it at this percentile, the second as far from the top, and the third always in the middle.
fn scored(text: &str, percentile: f64) -> Scored {
    let measure = |percentile: f64| Measure { value: percentile - 100.0, percentile, threshold: -95.0 };
    Scored {
        text: text.into(),
        tokens: text.split(' ').count(),
        probability: percentile / 100.0,
        findings: Vec::new(),
        measures: [percentile, 100.0 - percentile, 50.0].map(measure).into(),
        parse: Some(Parse { actual: percentile - 120.0, expected: -70.0 }),
    }
}

fn entry(line: u64, original: Scored, is_right: Option<bool>) -> Entry {
    Entry { line, original, is_right, correction: None }
}

/// The page's body is also XML.
fn body(html: &str) -> roxmltree::Document<'_> {
    roxmltree::Document::parse(&html[html.find("<body>").unwrap()..html.find("</html>").unwrap()]).unwrap()
}

fn text(node: roxmltree::Node) -> String {
    node.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).collect()
}

/// The rows of a section's table.
fn rows(html: &str, id: &str) -> Vec<Vec<String>> {
    let document = body(html);
    let section = document.descendants().find(|node| node.attribute("id") == Some(id)).unwrap();
    section
        .descendants()
        .filter(|node| node.has_tag_name("tr"))
        .skip(1)
        .map(|row| row.children().map(text).collect())
        .collect()
}

#[test]
fn a_users_text_stays_text() {
    let (mut report, hostile) = (report(), "</title></svg><script>alert(\"é\")</script> &amp; <img src=x>");
    let mut original = scored(hostile, 1.0);
    original.findings.push(Finding { span: 14..22, message: hostile.into() });
    report.add(Entry { correction: Some(scored(hostile, 60.0)), ..entry(7, original, Some(false)) });
    let html = report.html();
    assert!(["<script", "<img", "<i>"].iter().all(|tag| !html.contains(tag)));
    let document = body(&html);
    let texts = |tag| document.descendants().filter(|node| node.has_tag_name(tag)).map(text).collect::<Vec<_>>();
    assert_eq!(texts("mark"), ["<script>"]);
    assert!(texts("title").contains(&format!("7: {hostile}")) && texts("span") == [hostile]);
}

#[test]
fn the_figures_are_those_worked_by_hand() {
    let mut report = report();
    for (line, (percentile, is_right)) in (1..).zip([(2.0, false), (20.0, true), (30.0, false), (90.0, true)]) {
        let correction = (!is_right).then(|| scored("short", if line == 1 { 80.0 } else { 25.0 }));
        report.add(Entry { correction, ..entry(line, scored("short", percentile), Some(is_right)) });
    }
    report.add(entry(5, scored(&["word"; 12].join(" "), 50.0), Some(true)));
    let html = report.html();
    // From the lowest up, the first model meets the wrong sentences first and fourth, and the second third and sixth.
    let errors = rows(&html, "errors");
    assert_eq!(errors[0], ["First", "75.0%", "–", "–", "–", "50.0%"]);
    assert_eq!([&errors[1][1], &errors[2][1], &errors[3][1]], ["33.3%", "33.3%", "75.0%"]);
    assert_eq!(rows(&html, "models")[0], ["First", "1.00", "−1.00", "–"]);
    assert_eq!(rows(&html, "worst").iter().map(|row| &row[0][..]).collect::<String>(), "12354");
    assert!(html.contains("20.0% are below the threshold") && html.contains("0–9 words: 2 wrong and 4 right"));
}

#[test]
fn a_large_text_gives_a_bounded_page_that_still_has_its_worst() {
    let mut report = report();
    for line in 1..=20_000 {
        let words = if line % 500 == 0 { 3000 } else { 5 + line as usize % 50 };
        let percentile = if line == 17_000 { 0.0 } else { 1.0 + (line % 97) as f64 };
        report.add(entry(line, scored(&"éléphant ".repeat(words), percentile), None));
    }
    let html = report.html();
    assert!(html.len() < 1_500_000 && html.contains("<b>20,000</b> sentences") && html.contains("are not drawn"));
    let document = body(&html);
    let first_plot = document.descendants().find(|node| node.has_tag_name("svg")).unwrap();
    let line = |dot| text(dot).split(':').next().unwrap().parse::<u64>().unwrap();
    let lines: Vec<u64> = first_plot.descendants().filter(|node| node.has_tag_name("circle")).map(line).collect();
    assert_eq!(lines.len(), MAX_POINTS);
    assert!((250..350).contains(&lines.iter().filter(|&&line| line > 10_000).count()));
    let worst = rows(&html, "worst");
    assert_eq!((worst.len(), &worst[0][0][..], html.contains("id=\"errors\"")), (WORST, "17000", false));
}
