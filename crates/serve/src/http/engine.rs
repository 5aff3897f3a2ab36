//! Checks the sentences of all open requests together.
//!
//! Requests take turns, a sentence at a time, to fill a batch. So a short request never waits for a long one, and the
//! models get full batches even when each client sends one sentence.

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::ThreadPoolBuilder;
use sentval_check::{Checker, Settings, Verdict};
use sentval_project::{Fingerprint, Memo};
use sentval_text::Sentence;
use tokio::sync::oneshot;

use super::{Limits, Refusal};

/// A batch is filled up to this many tokens, which is about what the checker runs through its models at once.
const BATCH_TOKENS: usize = 350;
/// How many texts of the greatest length may wait for each thread before another long one is refused.
const BACKLOG_TEXTS: usize = 4;
/// A request with no more than this left to check is let in whatever the backlog.
const SHORT_BYTES: usize = 2000;

/// Gives a verdict on each sentence of a request, or fails if the checker did. Dropping it drops the work not yet begun.
pub(super) type Ticket = oneshot::Receiver<Vec<Verdict>>;

/// The queue and the threads that serve it, which end when this is dropped.
pub(super) struct Engine {
    shared: Arc<Shared>,
    max_backlog_bytes: usize,
}

struct Shared {
    checker: Checker,
    memo: Memo,
    queue: Mutex<Queue>,
    work_came: Condvar,
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    closed: bool,
}

/// What is left to check of one request.
struct Job {
    settings: Settings,
    tasks: VecDeque<Task>,
    bytes: usize,
    answer: Arc<Answer>,
}

struct Task {
    index: usize,
    fingerprint: Fingerprint,
    sentence: Sentence,
}

/// Sends its verdicts when neither the queue nor a batch holds it any more, if they are all there.
struct Answer {
    verdicts: Vec<OnceLock<Verdict>>,
    sender: Option<oneshot::Sender<Vec<Verdict>>>,
}

#[derive(Default)]
struct Batch {
    settings: Settings,
    sentences: Vec<Sentence>,
    destinations: Vec<(Arc<Answer>, usize, Fingerprint)>,
}

impl Engine {
    pub fn start(checker: Checker, limits: &Limits) -> io::Result<Self> {
        let (threads, memo) = (limits.threads.get(), Memo::new(limits.cache_bytes));
        let shared = Arc::new(Shared { checker, memo, queue: Mutex::default(), work_came: Condvar::new() });
        let (pool, own) = (ThreadPoolBuilder::new().num_threads(threads).build(), shared.clone());
        // The checker runs in the pool of its caller, so a batch stays on the thread that took it.
        pool.map_err(io::Error::other)?.spawn_broadcast(move |_| own.work());
        Ok(Self { shared, max_backlog_bytes: limits.max_length.saturating_mul(BACKLOG_TEXTS * threads) })
    }

    /// Puts the sentences that are not remembered in the queue.
    pub fn submit(&self, sentences: &[Sentence], settings: Settings) -> Result<Ticket, Refusal> {
        let mut tasks = VecDeque::new();
        let recall = |(index, sentence): (usize, &Sentence)| {
            let fingerprint = Fingerprint::of(sentence, &settings);
            let known = self.shared.memo.recall(fingerprint);
            if known.is_none() {
                tasks.push_back(Task { index, fingerprint, sentence: sentence.clone() });
            }
            known.map(OnceLock::from).unwrap_or_default()
        };
        let (sender, ticket) = oneshot::channel();
        let answer =
            Arc::new(Answer { verdicts: sentences.iter().enumerate().map(recall).collect(), sender: Some(sender) });
        let bytes = tasks.iter().map(|task| task.sentence.text.len()).sum();
        self.admit(Job { settings, tasks, bytes, answer })?;
        Ok(ticket)
    }

    fn admit(&self, job: Job) -> Result<(), Refusal> {
        if job.tasks.is_empty() {
            return Ok(());
        }
        let mut queue = lock(&self.shared.queue);
        if job.bytes > SHORT_BYTES && queue.jobs.iter().map(|job| job.bytes).sum::<usize>() >= self.max_backlog_bytes {
            return Err(Refusal::Busy("too much text is waiting to be checked"));
        }
        queue.jobs.push_back(job);
        drop(queue);
        self.shared.work_came.notify_one();
        Ok(())
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        lock(&self.shared.queue).closed = true;
        self.shared.work_came.notify_all();
    }
}

impl Shared {
    fn work(&self) {
        while let Some(Batch { settings, sentences, destinations }) = self.next_batch() {
            // After a panic the requests of this batch get no verdicts, and the server goes on.
            let check = || self.checker.check(&sentences, &settings);
            let verdicts = catch_unwind(AssertUnwindSafe(check)).unwrap_or_default();
            for ((answer, index, fingerprint), verdict) in destinations.iter().zip(verdicts) {
                self.memo.keep(*fingerprint, verdict.clone());
                answer.verdicts[*index].get_or_init(|| verdict);
            }
        }
    }

    /// Waits for work; `None` once the engine is dropped.
    fn next_batch(&self) -> Option<Batch> {
        let idle = |queue: &mut Queue| queue.jobs.is_empty() && !queue.closed;
        let mut queue = self.work_came.wait_while(lock(&self.queue), idle).unwrap_or_else(PoisonError::into_inner);
        let batch = (!queue.closed).then(|| queue.take_batch());
        if !queue.jobs.is_empty() {
            self.work_came.notify_one();
        }
        batch
    }
}

impl Queue {
    /// Sentences from each job in turn that has the settings of the first. The others go first next time.
    fn take_batch(&mut self) -> Batch {
        let mut batch = Batch { settings: self.jobs[0].settings, ..Batch::default() };
        let (mut tokens, mut passed_over) = (0, Vec::new());
        while tokens < BATCH_TOKENS
            && let Some(mut job) = self.jobs.pop_front()
        {
            let (own, shared) = (job.settings, batch.settings);
            if (own.dialect, own.min_confidence) != (shared.dialect, shared.min_confidence) {
                passed_over.push(job);
            } else if let Some(task) = job.tasks.pop_front().filter(|_| job.answer.is_awaited()) {
                tokens += task.sentence.tokens.len() + 1;
                job.bytes -= task.sentence.text.len();
                batch.sentences.push(task.sentence);
                batch.destinations.push((job.answer.clone(), task.index, task.fingerprint));
                if !job.tasks.is_empty() {
                    self.jobs.push_back(job);
                }
            }
        }
        passed_over.into_iter().rev().for_each(|job| self.jobs.push_front(job));
        batch
    }
}

impl Answer {
    fn is_awaited(&self) -> bool {
        self.sender.as_ref().is_some_and(|sender| !sender.is_closed())
    }
}

impl Drop for Answer {
    fn drop(&mut self) {
        let verdicts: Option<_> = self.verdicts.drain(..).map(OnceLock::into_inner).collect();
        if let Some((sender, verdicts)) = self.sender.take().zip(verdicts) {
            let _ = sender.send(verdicts);
        }
    }
}

/// One thread's panic must not stop the others.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use sentval_check::Dialect;

    use super::*;

    fn job(text: &str, count: usize, dialect: Dialect) -> (Job, Ticket) {
        let (settings, sentence) = (Settings { dialect, ..Settings::default() }, Sentence::new(text));
        let fingerprint = Fingerprint::of(&sentence, &settings);
        let tasks = (0..count).map(|index| Task { index, fingerprint, sentence: sentence.clone() }).collect();
        let (sender, ticket) = oneshot::channel();
        let answer = Arc::new(Answer { verdicts: Vec::new(), sender: Some(sender) });
        (Job { settings, tasks, bytes: count * text.len(), answer }, ticket)
    }

    fn texts(batch: &Batch) -> Vec<&str> {
        batch.sentences.iter().map(|sentence| &*sentence.text).collect()
    }

    #[test]
    fn a_short_request_does_not_wait_for_a_long_one() {
        let jobs = [("long", 9000, Dialect::Any), ("British", 1, Dialect::Gb), ("short", 2, Dialect::Any)];
        let (jobs, _tickets): (_, Vec<_>) =
            jobs.into_iter().map(|(text, count, dialect)| job(text, count, dialect)).unzip();
        let mut queue = Queue { jobs, closed: false };
        let first = queue.take_batch();
        assert_eq!(texts(&first)[..6], ["long", "short", "long", "short", "long", "long"]);
        assert_eq!(first.sentences.len(), BATCH_TOKENS / 2);
        assert_eq!(texts(&queue.take_batch()), ["British"]);
    }

    #[test]
    fn the_work_of_a_client_that_hung_up_is_dropped() {
        let (gone, (here, _ticket)) = (job("gone", 9000, Dialect::Any).0, job("here", 1, Dialect::Any));
        let mut queue = Queue { jobs: [gone, here].into(), closed: false };
        assert_eq!(texts(&queue.take_batch()), ["here"]);
        assert!(queue.jobs.is_empty());
    }
}
