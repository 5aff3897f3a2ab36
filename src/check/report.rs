//! What becomes of each review: the baseline, the output and the exit status.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};

use sentval_project::{Baseline, Review};

use super::Arguments;
use super::jobs::Job;
use super::output::{Printer, printable};
use super::tally::Tally;
use crate::Status;
use crate::progress::Progress;

pub struct Report<'a> {
    arguments: &'a Arguments,
    out: BufWriter<Stdout>,
    /// `None` when standard output has something other than findings.
    printer: Option<Box<dyn Printer>>,
    baseline: Option<Baseline>,
    failures: Vec<String>,
    pub progress: Progress,
    pub tally: Tally,
}

impl<'a> Report<'a> {
    pub fn new(arguments: &'a Arguments) -> anyhow::Result<Self> {
        let baseline = match (arguments.baseline_to_write(), arguments.baseline.as_deref()) {
            (Some(path), _) => {
                let hint =
                    "the baseline's name comes straight after --write-baseline, and the paths to check before it";
                Some(Baseline::read_or_start(path).map_err(|error| anyhow::anyhow!("{error}; {hint}"))?)
            }
            (None, read) => read.map(Baseline::read).transpose()?,
        };
        let returns_text =
            arguments.fix && (arguments.text.is_some() || arguments.paths().iter().any(|path| path == "-"));
        let has_findings = !(arguments.diff || returns_text || arguments.write_baseline.is_some());
        Ok(Self {
            arguments,
            out: BufWriter::with_capacity(1 << 16, io::stdout()),
            printer: has_findings.then(|| arguments.format.printer(arguments.hints)),
            baseline,
            failures: Vec::new(),
            progress: Progress::start(),
            tally: Tally::default(),
        })
    }

    /// Reports an input that could not be checked. A broken configuration is named once, not for each of its files.
    pub fn fail(&mut self, error: impl Display) {
        let message = error.to_string();
        if !self.failures.contains(&message) {
            self.tell(message.clone());
            self.failures.push(message);
        }
    }

    pub fn tell(&self, message: String) {
        self.progress.suspend(|| crate::report(&anyhow::Error::msg(printable(&message))));
    }

    /// Writes something other than findings to standard output.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.progress.suspend(|| self.out.write_all(bytes).and_then(|()| self.out.flush()))
    }

    pub fn document(
        &mut self,
        job: &Job,
        reviews: impl IntoIterator<Item = sentval_project::Result<Review>>,
    ) -> io::Result<()> {
        let (before, mut reviews) = (self.tally.kinds.total(), reviews.into_iter().peekable());
        if reviews.peek().is_none_or(Result::is_ok) {
            self.tally.files += 1;
            if let (Some(baseline), Some(_)) = (&mut self.baseline, &self.arguments.write_baseline) {
                baseline.forget(job.path());
            }
        }
        for review in reviews {
            match review {
                Ok(review) => self.passage(job, review)?,
                Err(error) => self.fail(error),
            }
        }
        self.tally.files_with_findings += usize::from(self.tally.kinds.total() > before);
        Ok(())
    }

    fn passage(&mut self, job: &Job, mut review: Review) -> io::Result<()> {
        let (name, mut locator) = (job.input.name(), review.passage.locator());
        self.progress.stage(format!("{name}, line {}", review.passage.start.line));
        for warning in &review.warnings {
            self.tell(format!("{name}:{}: warning: {}", locator.locate(warning.span.start).line, warning.message));
        }
        match &mut self.baseline {
            Some(baseline) if self.arguments.write_baseline.is_some() => baseline.accept(job.path(), &review),
            Some(baseline) => self.tally.accepted += baseline.subtract(job.path(), &mut review),
            None => {}
        }
        self.tally.kinds.add(&review);
        self.tally.foreign_paragraphs += review.foreign_paragraphs;
        if self.printer.is_some() && !self.arguments.fix && !self.arguments.lines && super::fix::obstacle(job).is_none()
        {
            self.tally.fixable += review.safe_fixes().len();
        }
        let Some(printer) = &mut self.printer else { return Ok(()) };
        self.progress.suspend(|| printer.passage(&mut self.out, name, &review).and_then(|()| self.out.flush()))
    }

    pub fn finish(self) -> anyhow::Result<Status> {
        let Self { arguments, mut out, printer, baseline, failures, progress, tally } = self;
        drop(progress);
        printer.map_or(Ok(()), |mut printer| printer.finish(&mut out, &failures))?;
        match baseline.zip(arguments.baseline_to_write()) {
            Some((baseline, path)) if path == "-" => out.write_all(baseline.into_text().as_bytes())?,
            Some((baseline, _)) => baseline.write()?,
            None => {}
        }
        out.flush()?;
        let accepts = arguments.write_baseline.is_some();
        if !arguments.quiet && !arguments.lines && (tally.files > 0 || failures.is_empty()) {
            let _ = writeln!(io::stderr(), "{}", tally.summary(arguments, failures.len()));
        }
        let has_findings = !accepts && tally.kinds.total() > 0 || arguments.diff && tally.fixed > 0;
        Ok(match failures[..] {
            [] if has_findings => Status::Findings,
            [] => Status::Fine,
            _ => Status::Failed,
        })
    }
}
