//! `sentval parse`, run as a user runs it.

mod dependencies;
#[cfg(feature = "english")]
mod english;
#[path = "../tag/folder.rs"]
mod folder;
mod phrases;

use folder::Folder;

#[test]
fn every_help_has_an_example() {
    for command in ["parse", "parse train", "parse run", "parse draw", "parse select", "parse rerank"] {
        assert!(Folder::with(&[]).run(&format!("{command} --help"), "").contains("Example"), "{command}");
    }
}
