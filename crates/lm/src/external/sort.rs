//! Sorting one partition.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::sync::Arc;

use super::{Key, Spool, SpoolWriter, Workspace};
use crate::error::Spilled;

const MERGED_AT_ONCE: usize = 1024;

/// Gives `visit` the records in ascending order, a slice at a time, holding at most about `run_bytes` in memory.
pub(crate) fn sort<K: Key>(
    records: Spool<K>,
    workspace: &Arc<Workspace>,
    run_bytes: usize,
    mut visit: impl FnMut(&[K]) -> Spilled,
) -> Spilled {
    let buffer = &mut Vec::new();
    let run_length = run_bytes / size_of::<K>();
    let mut runs = Vec::new();
    let mut save_run = |buffer: &mut Vec<K>| -> Spilled {
        buffer.sort_unstable();
        let mut run = SpoolWriter::new(workspace);
        run.extend(buffer)?;
        runs.push(run.take()?);
        buffer.clear();
        Ok(())
    };
    let total = records.len();
    buffer.reserve_exact(total.min(run_length));
    for chunk in records.chunks() {
        let chunk = chunk?;
        if !buffer.is_empty() && buffer.len() + chunk.len() > run_length {
            save_run(buffer)?;
        }
        buffer.extend_from_slice(&chunk);
    }
    if buffer.len() == total {
        buffer.sort_unstable();
        return visit(buffer);
    }
    save_run(buffer)?;
    merge(runs, buffer, visit)
}

fn merge<K: Key>(runs: Vec<Spool<K>>, buffer: &mut Vec<K>, mut visit: impl FnMut(&[K]) -> Spilled) -> Spilled {
    let mut runs: Vec<_> = runs.into_iter().map(|run| (run.len() - 1, run.reader())).collect();
    let mut heads = BinaryHeap::new();
    for (run, (_, reader)) in runs.iter_mut().enumerate() {
        heads.push(Reverse((reader.read()?, run)));
    }
    while let Some(mut head) = heads.peek_mut() {
        let Reverse((record, run)) = *head;
        buffer.push(record);
        match &mut runs[run] {
            (0, _) => drop(PeekMut::pop(head)),
            (left, reader) => (*left, head.0.0) = (*left - 1, reader.read()?),
        }
        if buffer.len() == MERGED_AT_ONCE {
            visit(buffer)?;
            buffer.clear();
        }
    }
    visit(buffer)
}
