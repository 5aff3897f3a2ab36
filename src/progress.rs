//! Progress on standard error.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

/// A spinner that names the current stage. It shows only on a terminal, and only once the work has taken a second.
pub struct Progress {
    spinner: ProgressBar,
    began: Instant,
}

impl Progress {
    pub fn start() -> Self {
        let draw = |state: &indicatif::ProgressState, out: &mut dyn std::fmt::Write| {
            let _ = write!(out, "{}s", state.elapsed().as_secs());
        };
        let blank = ProgressStyle::with_template("").expect("the template is valid");
        let style = ProgressStyle::with_template("{spinner} {seconds} {wide_msg}").expect("the template is valid");
        let spinner = ProgressBar::new_spinner().with_style(blank);
        if !spinner.is_hidden() {
            let waiting = spinner.downgrade();
            std::thread::spawn(move || {
                std::thread::sleep(Duration::from_secs(1));
                if let Some(spinner) = waiting.upgrade() {
                    spinner.set_style(style.with_key("seconds", draw));
                    spinner.enable_steady_tick(Duration::from_millis(100));
                }
            });
        }
        Self { spinner, began: Instant::now() }
    }

    /// Says what is being done now.
    pub fn stage(&self, message: impl Into<String>) {
        self.spinner.set_message(message.into());
    }

    /// Takes the spinner off the screen while `write` prints.
    pub fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        self.spinner.suspend(write)
    }

    /// Writes a line that stays, in a log file too.
    pub fn log(&self, message: &str) {
        let seconds = self.began.elapsed().as_secs();
        self.spinner.suspend(|| writeln!(io::stderr(), "[{:>2}:{:02}] {message}", seconds / 60, seconds % 60).ok());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.spinner.finish_and_clear();
    }
}
