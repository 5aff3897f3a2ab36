//! `--fix` and `--diff`.

use std::io;

use sentval_project::{Draft, Result, Review};
use sentval_text::Format;
use similar::TextDiff;

use super::interactive::Interview;
use super::jobs::Job;
use super::report::Report;

/// A document with its safe fixes made, in memory.
pub struct Fixed {
    pub draft: Draft,
    pub count: usize,
    /// What is left.
    pub reviews: Vec<Review>,
}

/// Why a document can only be checked, if so.
pub fn obstacle(job: &Job) -> Option<&'static str> {
    match job.input.path() {
        _ if job.format == Format::Docx => Some("Word documents are only read"),
        Some(path) if job.bytes.is_none() && path.exists() => Some("it is compressed, or not a regular file"),
        _ => None,
    }
}

pub fn prepare(job: &Job) -> Result<Option<Fixed>> {
    if obstacle(job).is_some() {
        return Ok(None);
    }
    let mut draft = Draft::read(&job.input, job.format)?;
    let (count, reviews) = draft.fix(&job.config, |sentences| job.check(sentences))?;
    Ok(Some(Fixed { draft, count, reviews }))
}

/// Saves or shows the fixes, and reports what is left.
pub fn finish(
    job: &Job,
    fixed: Result<Option<Fixed>>,
    as_diff: bool,
    interview: Option<&mut Interview>,
    report: &mut Report<'_>,
) -> anyhow::Result<()> {
    let mut fixed = match fixed {
        Ok(Some(fixed)) => fixed,
        Ok(None) => {
            report.tell(format!("{}: not fixed, because {}", job.input.name(), obstacle(job).unwrap_or_default()));
            return Ok(report.document(job, job.reviews())?);
        }
        Err(error) => return Ok(report.document(job, [Err(error)])?),
    };
    if let Some(interview) = interview {
        report.progress.suspend(|| interview.go_through(job, &mut fixed))?;
    }
    match job.input.path() {
        _ if as_diff => write_diff(job, &fixed.draft, report)?,
        None => report.write(&fixed.draft.bytes())?,
        Some(path) => {
            if let Err(error) = fixed.draft.save(path) {
                return Ok(report.document(job, job.reviews().chain([Err(error)]))?);
            }
        }
    }
    report.tally.fixed += fixed.count;
    Ok(report.document(job, fixed.reviews.into_iter().map(Ok))?)
}

/// In the form that `git apply` and `patch -p1` take.
fn write_diff(job: &Job, draft: &Draft, report: &mut Report<'_>) -> io::Result<()> {
    let name = job.input.name().trim_start_matches("./").trim_start_matches('/');
    // A tab marks the end of a name that has spaces.
    let [old, new] = ["a", "b"].map(|side| format!("{side}/{name}{}", if name.contains(' ') { "\t" } else { "" }));
    let diff = TextDiff::configure().algorithm(similar::Algorithm::Patience).diff_lines(draft.original(), draft.text());
    report.write(diff.unified_diff().header(&old, &new).to_string().as_bytes())
}
