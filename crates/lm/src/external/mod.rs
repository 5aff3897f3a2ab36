//! Streams, sorting and scheduling for data that may not fit the memory budget.

mod key;
mod partition;
mod sort;
mod spool;
mod workspace;

pub(crate) use key::{Key, Wide, with_key};
pub(crate) use partition::{Mailbag, Partitions};
use rayon::prelude::*;
pub(crate) use sort::sort;
pub(crate) use spool::{Reader, Spool, SpoolWriter};
pub use workspace::Budget;
pub(crate) use workspace::{Plan, Workspace};

/// Does `work` on `width` items at a time and hands the results to `sink` in order. Fetching the next items and
/// sinking the last results overlap the work.
pub(crate) fn pipeline<Item: Send, Done: Send, E: Send>(
    mut items: impl Iterator<Item = Result<Item, E>> + Send,
    width: usize,
    work: impl Fn(Item) -> Result<Done, E> + Sync,
    mut sink: impl FnMut(Done) -> Result<(), E> + Send,
) -> Result<(), E> {
    let mut wave: Vec<_> = items.by_ref().take(width).collect();
    let mut done: Vec<Result<Done, E>> = Vec::new();
    while !wave.is_empty() {
        let exchange = || {
            done.into_iter().try_for_each(|result| sink(result?))?;
            Ok(items.by_ref().take(width).collect())
        };
        let (next, results) = rayon::join(exchange, || wave.into_par_iter().map(|item| work(item?)).collect());
        (wave, done) = (next?, results);
    }
    done.into_iter().try_for_each(|result| sink(result?))
}
