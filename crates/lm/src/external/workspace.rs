//! Pages of memory up to a budget, and a temporary file for the rest.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use memmap2::MmapMut;

use crate::error::{SpillError, Spilled};

const MEGABYTE: usize = 1 << 20;
const SLAB_BYTES: usize = 4 * MEGABYTE;
/// What the tables with a row for each word take, for each word: those that are shared, and each worker's own.
const SHARED_BYTES_A_WORD: usize = 48;
const WORKER_BYTES_A_WORD: usize = 16;
/// Enough partitions to balance the threads and to sort near the cache, few enough to write to all at once.
const USUAL_PARTITIONS: usize = 256;

/// How much memory training may use, and where the rest goes. Neither changes the model.
#[derive(Clone, Debug)]
pub struct Budget {
    /// The most memory to use, in bytes. It is taken only as the data needs it.
    pub memory: usize,
    /// The folder for the temporary file, which has no name, so that it is gone however the process ends.
    pub temporary_folder: PathBuf,
}

impl Default for Budget {
    /// No limit on memory.
    fn default() -> Self {
        Self { memory: usize::MAX, temporary_folder: std::env::temp_dir() }
    }
}

/// The pages that [`Spool`](super::Spool)s are made of. Pages are reused, so memory is touched for the first time
/// only once, and in huge pages.
pub(crate) struct Workspace {
    folder: PathBuf,
    /// The part of the budget that is not for full pages: the vocabulary, open pages and sorting.
    reserve: usize,
    page_bytes: usize,
    page_limit: usize,
    pool: Mutex<Pool>,
    disk: Mutex<Disk>,
}

#[derive(Default)]
struct Pool {
    slabs: Vec<MmapMut>,
    free: Vec<PageStart>,
    in_use: usize,
}

struct PageStart(NonNull<u8>);

// SAFETY: the pointer is the only way to its page, like a `Box`.
unsafe impl Send for PageStart {}
// SAFETY: a shared `PageStart` gives only its address; `Page` lends the bytes by the usual rules.
unsafe impl Sync for PageStart {}

#[derive(Default)]
struct Disk {
    file: Option<File>,
    length: u64,
    free: Vec<u64>,
}

/// How to share the work on a vocabulary of some size.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    /// How many tasks with tables of their own may exist at once, or are worth making.
    pub lanes: usize,
    /// The most that one task may sort in memory.
    pub run_bytes: usize,
    /// The most that a partition of several words should hold.
    pub partition_bytes: usize,
    /// A budget that would hold the vocabulary's tables, if this one does not.
    pub needed_memory: Option<usize>,
}

impl Workspace {
    pub fn new(budget: &Budget) -> Arc<Self> {
        let reserve = (budget.memory / 8 * 7).min(512 * MEGABYTE).max(budget.memory / 4);
        let page_bytes = (budget.memory / 8192).next_power_of_two().clamp(4 << 10, 32 << 10);
        let page_limit = (budget.memory - reserve) / page_bytes;
        let folder = budget.temporary_folder.clone();
        Arc::new(Self { folder, reserve, page_bytes, page_limit, pool: Mutex::default(), disk: Mutex::default() })
    }

    /// Plans the sorting of `total_bytes` of records about `words` different words.
    pub fn plan(&self, words: usize, total_bytes: usize) -> Plan {
        let threads = rayon::current_num_threads();
        let shared = words * SHARED_BYTES_A_WORD + 8 * MEGABYTE;
        let each = words * WORKER_BYTES_A_WORD + 2 * USUAL_PARTITIONS * self.page_bytes;
        let working = self.reserve.saturating_sub(shared);
        let workers = (working / (each + each / 4)).clamp(1, threads);
        // Shorter runs would save less than the open page of each further partition costs.
        let shortest_run = (total_bytes.saturating_mul(self.page_bytes)).isqrt().max(self.page_bytes);
        let run_bytes = ((working / workers).saturating_sub(each) / 2).max(shortest_run);
        Plan {
            lanes: if workers < threads || threads == 1 { workers } else { 4 * threads },
            run_bytes,
            partition_bytes: run_bytes.min((total_bytes / USUAL_PARTITIONS).max(32 * self.page_bytes)),
            needed_memory: (working < each).then_some((shared + 2 * each) / 7 * 8),
        }
    }

    pub fn page_bytes(&self) -> usize {
        self.page_bytes
    }

    /// Whether a full page should go to disk.
    pub fn is_full(&self) -> bool {
        lock(&self.pool).in_use > self.page_limit
    }

    /// How large the temporary file grew.
    pub fn spilled_bytes(&self) -> u64 {
        lock(&self.disk).length
    }

    /// A page with arbitrary contents, aligned for any type.
    pub fn page(self: &Arc<Self>) -> Spilled<Page> {
        let mut pool = lock(&self.pool);
        if pool.free.is_empty() {
            let mut slab = MmapMut::map_anon(SLAB_BYTES).map_err(SpillError::Memory)?;
            // Only advice, and not worth zeroing 2 MB for the smallest jobs.
            #[cfg(target_os = "linux")]
            if !pool.slabs.is_empty() {
                let _ = slab.advise(memmap2::Advice::HugePage);
            }
            let pages = slab.chunks_exact_mut(self.page_bytes).rev();
            pool.free.extend(pages.map(|page| PageStart(NonNull::from(page).cast())));
            pool.slabs.push(slab);
        }
        pool.in_use += 1;
        Ok(Page { start: pool.free.pop().expect("a slab was just added"), workspace: self.clone() })
    }

    /// Writes at most a page to the temporary file.
    pub fn spill(self: &Arc<Self>, bytes: &[u8]) -> Spilled<DiskPage> {
        let mut disk = lock(&self.disk);
        let offset = disk.free.pop().unwrap_or(disk.length);
        disk.length = disk.length.max(offset + self.page_bytes as u64);
        self.at(&mut disk, offset, |file| file.write_all(bytes))?;
        Ok(DiskPage { offset, length: bytes.len(), workspace: self.clone() })
    }

    fn at(&self, disk: &mut Disk, offset: u64, transfer: impl FnOnce(&mut File) -> io::Result<()>) -> Spilled {
        let attempt = || {
            let file = match &mut disk.file {
                Some(file) => file,
                none => none.insert(tempfile::tempfile_in(&self.folder)?),
            };
            file.seek(SeekFrom::Start(offset))?;
            transfer(file)
        };
        attempt().map_err(|source| SpillError::Disk { folder: self.folder.display().to_string(), source }.into())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A page of memory, which returns to its workspace when dropped.
pub(crate) struct Page {
    start: PageStart,
    workspace: Arc<Workspace>,
}

impl Page {
    pub fn start(&self) -> *mut u8 {
        self.start.0.as_ptr()
    }
}

impl Deref for Page {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the page lies in a slab that `workspace` keeps mapped, and belongs to no other `Page`.
        unsafe { std::slice::from_raw_parts(self.start(), self.workspace.page_bytes) }
    }
}

impl DerefMut for Page {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: the page is mapped and is ours alone, and `&mut self` keeps it from being lent twice.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.workspace.page_bytes) }
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        let mut pool = lock(&self.workspace.pool);
        pool.in_use -= 1;
        pool.free.push(PageStart(self.start.0));
    }
}

/// A page in the temporary file, whose place is reused once this is dropped.
pub(crate) struct DiskPage {
    offset: u64,
    length: usize,
    workspace: Arc<Workspace>,
}

impl DiskPage {
    /// The page in memory, and how many of its bytes are filled.
    pub fn load(&self) -> Spilled<(Page, usize)> {
        let mut page = self.workspace.page()?;
        let read = |file: &mut File| file.read_exact(&mut page[..self.length]);
        self.workspace.at(&mut lock(&self.workspace.disk), self.offset, read)?;
        Ok((page, self.length))
    }
}

impl Drop for DiskPage {
    fn drop(&mut self) {
        lock(&self.workspace.disk).free.push(self.offset);
    }
}
