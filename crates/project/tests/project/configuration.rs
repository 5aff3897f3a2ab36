//! Finding and reading `sentval.toml`, word lists and the documents of a folder.

use std::fs;

use sentval_check::Dialect;
use sentval_project::{Configs, KINDS, Overrides, add_word};

use crate::{configs, configured, folder};

#[test]
fn the_nearest_configuration_governs_and_options_overrule_it() {
    let root = folder(&[
        ("sentval.toml", "\u{FEFF}dialect = 'GB'\r\nmin-confidence = 0.8\r\nmodel = 'own.model'\r\n"),
        ("sentval-words.txt", "zorbit"),
        ("inner/sentval.toml", "words = 'list'"),
        ("inner/list", "# Ours\n\nquux  # a tool\n"),
        ("mine.txt", "blorp"),
    ]);
    let user_words = Some(root.path().join("mine.txt"));
    let of = |overrides, name| Configs::new(overrides, user_words.clone()).for_file(&root.path().join(name)).unwrap();
    let (outer, inner) = (of(Overrides::default(), "inner/../a/b/c.md"), of(Overrides::default(), "inner/a/c.md"));
    assert_eq!((outer.settings.dialect, outer.settings.min_confidence), (Dialect::Gb, Some(0.8)));
    assert_eq!((&outer.model, &inner.model), (&Some(root.path().join("own.model")), &None));
    assert_eq!(["zorbit", "quux", "blorp"].map(|word| outer.words.contains(word)), [true, false, true]);
    assert_eq!(["zorbit", "quux", "blorp"].map(|word| inner.words.contains(word)), [false, true, true]);
    let overruled =
        of(Overrides { dialect: Some(Dialect::Us), min_confidence: None, model: Some("english".into()) }, "c.md");
    assert_eq!((overruled.settings.dialect, overruled.settings.min_confidence), (Dialect::Us, Some(0.8)));
    assert_eq!(overruled.model, None);
}

#[test]
fn a_mistake_in_the_configuration_is_named_with_its_line() {
    let cases = [
        ("\ndialet = 'us'", ":2: unknown key “dialet”; the nearest is “dialect”"),
        ("min_confidence = 0.5", ":1: unknown key “min_confidence”; the nearest is “min-confidence”"),
        ("confidence = 0.5", "the nearest is “min-confidence”"),
        ("[latex]\nskips = []", ":2: unknown key “skips”; the nearest is “skip”"),
        ("disable = [\n'speling']", ":2: unknown kind “speling”; the nearest is “spelling”"),
        ("dialect = 'uk'", ":1: the dialect is “any”, “us” or “gb”, not “uk”"),
        ("min-confidence = 80", ":1: min-confidence is a number from 0 to 1"),
        ("words = 'gone.txt'", ":1: there is no word list gone.txt"),
        ("exclude = ['a{b']", ":1: error parsing glob"),
        ("\n\ndisable = 'spelling'", ":3: invalid type"),
        ("dialect = us", ":1: "),
    ];
    for (toml, message) in cases {
        let error = configs().for_folder(folder(&[("sentval.toml", toml)]).path()).unwrap_err().to_string();
        assert!(error.contains("sentval.toml:") && error.contains(message), "{error}");
    }
}

#[test]
fn the_listed_kinds_are_those_of_the_built_in_model() {
    let language = include_str!("../../../english/data/language.toml");
    let mut named: Vec<_> = language.split("kind = \"").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    named.retain(|name| KINDS.iter().all(|(kind, _)| kind != name));
    assert_eq!(named, [""; 0]);
}

#[test]
fn a_listed_word_passes_in_any_case_and_in_the_plural_and_possessive() {
    let words = &configured("", "zorbit\nfoobox\nGlimmery\ncafe\u{301}let").words;
    for word in ["Zorbit", "ZORBITS", "zorbit’s", "fooboxes", "glimmeries", "cafélet"] {
        assert!(words.contains(word), "{word}");
    }
    assert!(!words.contains("zorbited") && !words.contains("zorbi") && !words.contains("s"));
}

#[test]
fn a_comment_follows_any_white_space_but_not_a_word() {
    let words = &configured("", "zorbit\t# a tool\nquux\u{A0}# another\n  # blorp\nF#").words;
    assert_eq!(
        ["zorbit", "quux", "blorp", "F#", "F"].map(|word| words.contains(word)),
        [true, true, false, true, false]
    );
}

#[test]
fn adding_a_word_keeps_the_list_as_it_was() {
    let root = folder(&[("list", "# Ours\r\nzorbit")]);
    let (old, new) = (root.path().join("list"), root.path().join("new/list"));
    ["quux", "Zorbits", "quux"].into_iter().for_each(|word| add_word(&old, word).unwrap());
    add_word(&new, "quux").unwrap();
    assert!(add_word(&new, "two\nlines").is_err());
    assert_eq!([old, new].map(|path| fs::read_to_string(path).unwrap()), ["# Ours\r\nzorbit\r\nquux\r\n", "quux\n"]);
}

#[test]
fn a_walk_takes_only_the_projects_prose_and_in_a_stable_order() {
    let taken = ["README", "a/b.TEX", "a/c/d.rst", "a.md", "keep/drafts.md", "notes.txt", "z.html"];
    let left = [
        "main.rs",
        "requirements.txt",
        "sentval-words.txt",
        "~$open.docx",
        ".hidden/a.md",
        "built/a.md",
        "a/gone.md",
        "node_modules/a.md",
        "drafts/a.md",
        "a/old.md",
        "a/c/theirs.md",
    ];
    let mut files: Vec<_> = taken.iter().chain(&left).map(|name| (*name, "")).collect();
    files.extend([
        (".gitignore", "built/"),
        ("a/.gitignore", "gone.md"),
        ("sentval.toml", "exclude = ['./drafts', 'old.*']"),
    ]);
    files.push(("a/c/sentval.toml", "exclude = ['theirs.md']"));
    let root = folder(&files);
    #[cfg(unix)]
    std::os::unix::fs::symlink(root.path(), root.path().join("loop")).unwrap();
    for threads in [1, 4] {
        let found: Vec<_> = configs().documents_in(root.path(), threads).into_iter().map(Result::unwrap).collect();
        assert_eq!(found, taken.map(|name| root.path().join(name)));
    }
}
