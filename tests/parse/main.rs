//! `sentval parse`, run as a user runs it.

mod dependencies;
#[cfg(feature = "english")]
mod english;
#[path = "../tag/folder.rs"]
mod folder;
mod phrases;

use folder::Folder;
