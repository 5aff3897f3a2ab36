//! `sentval.toml`, and which one governs a file.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use sentval_check::{Dialect, Settings};
use sentval_text::{Input, Macros};
use serde::Deserialize;
use toml::Spanned;

use crate::error::unknown;
use crate::{Error, Result, Words, confidence, dialect_named, kinds};

/// The name of a project's configuration.
pub const CONFIG_FILE: &str = "sentval.toml";
/// The name of a project's word list, unless its configuration gives another.
pub const WORDS_FILE: &str = "sentval-words.txt";
/// What stands for the built-in model in place of a path.
const BUILT_IN: &str = "english";
/// The largest configuration, word list or baseline.
const MAX_FILE_BYTES: usize = 64 << 20;

/// How the documents of a project are checked. The default has no word lists and reads no files.
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// The dialect and the least confidence.
    pub settings: Settings,
    /// The model's file or folder; `None` for the built-in one.
    pub model: Option<PathBuf>,
    /// The project's words and the user's.
    pub words: Words,
    /// Where the project's word list is, or would be.
    pub words_path: PathBuf,
    /// Whether prose that is not English is skipped. By default it is, with the built-in model.
    pub skip_other_languages: Option<bool>,
    /// Whether a name is reported that is one slip from a listed name, or from one that its document uses often.
    pub check_names: bool,
    /// The project's own LaTeX commands.
    pub macros: Macros,
    /// The kinds of error that are not reported.
    pub(crate) disabled: HashSet<String>,
    excluded: Option<Gitignore>,
}

/// What the command line says, in place of any file.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// Which spellings pass.
    pub dialect: Option<Dialect>,
    /// The least confidence to report.
    pub min_confidence: Option<f32>,
    /// A model's path, or `english` for the built-in one.
    pub model: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Keys {
    dialect: Option<Spanned<String>>,
    min_confidence: Option<Spanned<f32>>,
    disable: Vec<Spanned<String>>,
    exclude: Vec<Spanned<String>>,
    model: Option<PathBuf>,
    words: Option<Spanned<PathBuf>>,
    skip_other_languages: Option<bool>,
    check_names: bool,
    latex: LatexKeys,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LatexKeys {
    text: Vec<String>,
    skip: Vec<String>,
}

/// Bytes of a configuration, and what is wrong with them.
type Flaw = (Range<usize>, String);

impl Config {
    /// Stops reporting a kind of error. Under the built-in model it must be one of the [`KINDS`](crate::KINDS).
    pub fn disable(&mut self, kind: &str) -> Result<()> {
        if let Some(problem) = self.model.is_none().then(|| kinds::fault(kind)).flatten() {
            return Err(Error::Setting(problem));
        }
        self.disabled.insert(kind.into());
        Ok(())
    }

    /// Whether `exclude` leaves out a file or a folder, or any folder above it.
    pub fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        self.excluded.as_ref().is_some_and(|patterns| {
            let path = absolute(path);
            path.starts_with(patterns.path()) && patterns.matched_path_or_any_parents(path, is_folder).is_ignore()
        })
    }

    /// The configuration and the word list in the folder `root`; either may be missing.
    fn read(root: &Path) -> Result<Self> {
        let path = root.join(CONFIG_FILE);
        let text = if path.exists() { read_text(&path)? } else { String::new() };
        let mut config = Self::from_toml(&text, root).map_err(|(span, problem)| {
            let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
            Error::Content { path, line, problem }
        })?;
        config.words.read(&config.words_path)?;
        Ok(config)
    }

    fn from_toml(text: &str, root: &Path) -> Result<Self, Flaw> {
        let keys: Keys = toml::from_str(text).map_err(|error| (error.span().unwrap_or_default(), explain(&error)))?;
        let dialect = keys.dialect.map(|name| dialect_named(name.get_ref()).map_err(flaw_in(&name))).transpose()?;
        let least = |value: Spanned<f32>| confidence("min-confidence", *value.get_ref()).map_err(flaw_in(&value));
        let min_confidence = keys.min_confidence.map(least).transpose()?;
        if let Some(words) = keys.words.as_ref().filter(|words| !root.join(words.get_ref()).exists()) {
            return Err((words.span(), format!("there is no word list {}", words.get_ref().display())));
        }
        let bare = |names: Vec<String>| names.iter().map(|name| name.trim_start_matches('\\').into()).collect();
        let mut config = Self {
            settings: Settings { dialect: dialect.unwrap_or_default(), min_confidence },
            model: keys.model.filter(|model| model != Path::new(BUILT_IN)).map(|model| root.join(model)),
            disabled: HashSet::default(),
            words: Words::default(),
            words_path: root.join(keys.words.map_or(WORDS_FILE.into(), Spanned::into_inner)),
            skip_other_languages: keys.skip_other_languages,
            check_names: keys.check_names,
            macros: Macros { text: bare(keys.latex.text), skip: bare(keys.latex.skip) },
            excluded: patterns(&keys.exclude, root)?,
        };
        keys.disable.iter().try_for_each(|kind| config.disable(kind.get_ref()).map_err(flaw_in(kind)))?;
        Ok(config)
    }
}

fn flaw_in<T>(value: &Spanned<T>) -> impl Fn(Error) -> Flaw {
    |error| (value.span(), error.to_string())
}

/// Serde lists the right keys after a wrong one, each between backticks; this picks the nearest.
fn explain(error: &toml::de::Error) -> String {
    let Some(listed) = error.message().strip_prefix("unknown field") else { return error.message().into() };
    let mut names = listed.split('`').skip(1).step_by(2);
    unknown("key", names.next().unwrap_or_default(), names)
}

fn patterns(lines: &[Spanned<String>], root: &Path) -> Result<Option<Gitignore>, Flaw> {
    let Some(first) = lines.first() else { return Ok(None) };
    let mut builder = GitignoreBuilder::new(root);
    for line in lines {
        let pattern = line.get_ref().strip_prefix("./").map_or(line.get_ref().clone(), |inside| format!("/{inside}"));
        builder.add_line(None, &pattern).map_err(|error| (line.span(), error.to_string()))?;
    }
    builder.build().map(Some).map_err(|error| (first.span(), error.to_string()))
}

/// Finds the configuration of each file, and reads each one once. Threads may share it.
pub struct Configs {
    overrides: Overrides,
    user_words: Option<PathBuf>,
    by_folder: Mutex<HashMap<PathBuf, Arc<Config>>>,
}

impl Configs {
    /// `user_words` is usually [`user_words_path`](crate::user_words_path).
    pub fn new(overrides: Overrides, user_words: Option<PathBuf>) -> Self {
        Self { overrides, user_words, by_folder: Mutex::default() }
    }

    /// The configuration of a file, which need not exist.
    pub fn for_file(&self, path: &Path) -> Result<Arc<Config>> {
        let path = absolute(path);
        self.for_folder(path.parent().unwrap_or(&path))
    }

    /// The configuration of the files in a folder. Its project starts at the nearest folder that holds a
    /// [`CONFIG_FILE`]; failing that a [`WORDS_FILE`], failing that `.git`, and failing that at the folder itself.
    pub fn for_folder(&self, folder: &Path) -> Result<Arc<Config>> {
        let folder = absolute(folder);
        let mut known = self.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(config) = known.get(&folder) {
            return Ok(config.clone());
        }
        let nearest = |name: &str| folder.ancestors().find(|above| above.join(name).exists());
        let root = [CONFIG_FILE, WORDS_FILE, ".git"].into_iter().find_map(nearest).unwrap_or(&folder).to_owned();
        let config = known.get(&root).cloned().map_or_else(|| self.read(&root).map(Arc::new), Ok)?;
        known.extend([(root, config.clone()), (folder, config.clone())]);
        Ok(config)
    }

    /// Makes the next calls read the files again.
    pub fn forget(&self) {
        self.by_folder.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    fn read(&self, root: &Path) -> Result<Config> {
        let (mut config, Overrides { dialect, min_confidence, model }) = (Config::read(root)?, &self.overrides);
        self.user_words.as_deref().map_or(Ok(()), |path| config.words.read(path))?;
        config.settings.dialect = dialect.unwrap_or(config.settings.dialect);
        config.settings.min_confidence = min_confidence.or(config.settings.min_confidence);
        if let Some(model) = model {
            config.model = Some(model.clone()).filter(|model| model != Path::new(BUILT_IN));
        }
        Ok(config)
    }
}

/// The text of one of a project's own files.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    Ok(Input::new(path).text_within(MAX_FILE_BYTES)?)
}

/// A path from the root, with no `.` or `..`. Symbolic links stay as they are.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into()).components() {
        if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
    }
    plain
}
