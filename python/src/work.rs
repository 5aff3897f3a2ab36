//! Running work without the GIL: on all cores, open to Ctrl-C, and with any failure as an ordinary exception.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;
use std::{io, mem, process};

use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const MAX_THREADS: usize = 1024;
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Rayon's global pool would have no threads in a forked process, so the module never uses it.
struct Threads {
    /// 0 is all the cores.
    count: usize,
    /// With the process that made it.
    pool: Option<(u32, Arc<ThreadPool>)>,
}

static THREADS: Mutex<Threads> = Mutex::new(Threads { count: 0, pool: None });

/// Takes a lock that is held only with the GIL, and so is free whenever Python forks.
pub fn lock<'a, T>(_: Python<'a>, mutex: &'a Mutex<T>) -> MutexGuard<'a, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn own_threads(py: Python<'_>) -> MutexGuard<'_, Threads> {
    let mut threads = lock(py, &THREADS);
    // Dropping a parent's pool would wait for locks that its threads may have held.
    mem::forget(threads.pool.take_if(|(owner, _)| *owner != process::id()));
    threads
}

fn pool(py: Python<'_>) -> PyResult<Arc<ThreadPool>> {
    let mut threads = own_threads(py);
    if let Some((_, pool)) = &threads.pool {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads.count).build();
    let pool = Arc::new(pool.map_err(|error| PyOSError::new_err(format!("cannot start threads: {error}")))?);
    threads.pool = Some((process::id(), pool.clone()));
    Ok(pool)
}

/// Set how many cores this process uses; None is all of them. It never changes a result.
#[pyfunction]
pub fn set_threads(py: Python<'_>, count: Option<i64>) -> PyResult<()> {
    if count.is_some_and(|count| !(1..=MAX_THREADS as i64).contains(&count)) {
        return Err(PyValueError::new_err(format!("the number of threads is from 1 to {MAX_THREADS}, or None")));
    }
    let (mut threads, count) = (own_threads(py), count.unwrap_or(0) as usize);
    if threads.count != count {
        *threads = Threads { count, pool: None };
    }
    Ok(())
}

/// Tells long work that its result is no longer wanted.
#[derive(Default)]
pub struct Interruption(AtomicBool);

impl Interruption {
    pub fn check(&self) -> anyhow::Result<()> {
        anyhow::ensure!(!self.0.load(Ordering::Relaxed), "interrupted");
        Ok(())
    }
}

/// Runs `work` in the pool, while this thread lets Python handle signals.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce(&Interruption) -> anyhow::Result<T> + Send) -> PyResult<T> {
    let (pool, interruption) = (pool(py)?, &Interruption::default());
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move |_| _ = sender.send(guarded(|| work(interruption))));
            loop {
                if let Ok(result) = receiver.recv_timeout(SIGNAL_INTERVAL) {
                    return result;
                }
                if let Some(Err(signal)) = Python::try_attach(|py| py.check_signals()) {
                    interruption.0.store(true, Ordering::Relaxed);
                    return Err(signal);
                }
            }
        })
    })
}

/// Runs short work, which must not use rayon, on this thread.
pub fn here<T: Send>(py: Python<'_>, work: impl FnOnce() -> anyhow::Result<T> + Send) -> PyResult<T> {
    py.detach(|| guarded(work))
}

/// Does short work for each item, in the pool if there are several. The error is that of the first that fails.
pub fn each<Item: Sync, T: Send>(
    py: Python<'_>,
    items: &[Item],
    work: impl Fn(usize, &Item) -> anyhow::Result<T> + Sync,
) -> PyResult<Vec<T>> {
    if let [only] = items {
        return here(py, || Ok(vec![work(0, only)?]));
    }
    run(py, |interruption| {
        let results = items.par_iter().enumerate().map(|(at, item)| interruption.check().map(|()| work(at, item)));
        results.collect::<anyhow::Result<Vec<_>>>()?.into_iter().collect()
    })
}

/// Cuts items into runs that each end where their sizes reach `size`.
pub fn shares<T>(items: &[T], size: usize, size_of: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let mut filled = 0;
    let is_last = |item: &T| {
        filled += size_of(item) + 1;
        let is_full = filled >= size;
        filled *= usize::from(!is_full);
        is_full
    };
    items.split_inclusive(is_last).collect()
}

/// PyO3 would raise a panic as an exception that `except Exception` misses.
pub fn guarded<T>(work: impl FnOnce() -> anyhow::Result<T>) -> PyResult<T> {
    let result = catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        PyRuntimeError::new_err(format!("a fault in sentval or in its model: {}", cause.unwrap_or("unknown")))
    })?;
    result.map_err(|error| {
        let message = format!("{error:#}");
        match error.chain().find_map(|cause| cause.downcast_ref::<io::Error>()?.raw_os_error()) {
            Some(number) if cfg!(unix) => PyOSError::new_err((number, message)),
            Some(_) => PyOSError::new_err(message),
            None => PyValueError::new_err(message),
        }
    })
}
