//! Sequences that are written once and read in order, in memory while the budget lasts and on disk after that.

use std::sync::Arc;

use bytemuck::Pod;
use sentval_store::Array;

use super::workspace::{DiskPage, Page, Workspace};
use crate::error::Spilled;

/// A finished sequence. Reading it frees it page by page; to read it twice, clone it, which shares the pages.
#[derive(Clone)]
pub(crate) struct Spool<T: Pod> {
    chunks: Vec<Chunk<T>>,
    len: usize,
}

#[derive(Clone)]
enum Chunk<T: Pod> {
    Memory(Array<T>),
    Disk(Arc<DiskPage>),
}

impl<T: Pod> Chunk<T> {
    fn in_memory(page: Page, filled: usize) -> Array<T> {
        Array::from_owner(page).slice(0..filled).cast().expect("pages are aligned and hold whole items")
    }

    fn load(self) -> Spilled<Array<T>> {
        match self {
            Self::Memory(items) => Ok(items),
            Self::Disk(page) => page.load().map(|(page, filled)| Self::in_memory(page, filled)),
        }
    }
}

impl<T: Pod> Default for Spool<T> {
    fn default() -> Self {
        Self { chunks: Vec::new(), len: 0 }
    }
}

impl<T: Pod> From<Array<T>> for Spool<T> {
    fn from(items: Array<T>) -> Self {
        Self { len: items.len(), chunks: vec![Chunk::Memory(items)] }
    }
}

impl<T: Pod> FromIterator<Self> for Spool<T> {
    fn from_iter<I: IntoIterator<Item = Self>>(spools: I) -> Self {
        let mut all = Self::default();
        spools.into_iter().for_each(|spool| all.append(spool));
        all
    }
}

impl<T: Pod> Spool<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn append(&mut self, other: Self) {
        self.chunks.extend(other.chunks);
        self.len += other.len;
    }

    pub fn chunks(self) -> impl Iterator<Item = Spilled<Array<T>>> {
        self.chunks.into_iter().map(Chunk::load)
    }

    #[inline]
    pub fn for_each(self, mut visit: impl FnMut(T)) -> Spilled {
        self.try_for_each(|item| {
            visit(item);
            Ok(())
        })
    }

    #[inline]
    pub fn try_for_each(self, mut visit: impl FnMut(T) -> Spilled) -> Spilled {
        self.chunks().try_for_each(|chunk| chunk?.iter().try_for_each(|&item| visit(item)))
    }

    pub fn reader(self) -> Reader<T> {
        Reader { chunk: Array::default(), position: 0, later: self.chunks.into_iter() }
    }

    /// Adds the items to a model file as one section.
    pub fn write(self, writer: &mut sentval_store::Writer, name: &str) -> crate::Result<()> {
        let mut section = writer.section(name)?;
        self.chunks().try_for_each(|chunk| Ok(section.extend(&chunk?)?))
    }
}

/// Reads a spool whose length the caller knows.
pub(crate) struct Reader<T: Pod> {
    chunk: Array<T>,
    position: usize,
    later: std::vec::IntoIter<Chunk<T>>,
}

impl<T: Pod> Reader<T> {
    /// # Panics
    /// Past the end.
    #[inline(always)]
    pub fn read(&mut self) -> Spilled<T> {
        loop {
            if let Some(&item) = self.chunk.get(self.position) {
                self.position += 1;
                return Ok(item);
            }
            self.turn_page()?;
        }
    }

    /// Replaces the contents of `items` by the next `count`.
    #[inline(always)]
    pub fn read_into(&mut self, items: &mut Vec<T>, count: usize) -> Spilled {
        items.clear();
        (0..count).try_for_each(|_| self.read().map(|item| items.push(item)))
    }

    #[cold]
    fn turn_page(&mut self) -> Spilled {
        (self.chunk, self.position) = (self.later.next().expect("the spool has another item").load()?, 0);
        Ok(())
    }
}

/// Writes a spool. It takes no page until the first item.
pub(crate) struct SpoolWriter<T: Pod> {
    /// The unfilled part of `page`; both are null without one.
    next: *mut T,
    end: *mut T,
    page: Option<Page>,
    spool: Spool<T>,
    workspace: Arc<Workspace>,
}

// SAFETY: the pointers lead only into `page`, which the writer owns.
unsafe impl<T: Pod + Sync> Send for SpoolWriter<T> {}

impl<T: Pod> SpoolWriter<T> {
    pub fn new(workspace: &Arc<Workspace>) -> Self {
        let null = std::ptr::null_mut();
        Self { next: null, end: null, page: None, spool: Spool::default(), workspace: workspace.clone() }
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> Spilled {
        if self.next == self.end {
            self.turn_page()?;
        }
        // SAFETY: `next` is aligned and before `end`, so there is room for an item in our page.
        unsafe {
            self.next.write(item);
            self.next = self.next.add(1);
        }
        Ok(())
    }

    pub fn extend(&mut self, mut items: &[T]) -> Spilled {
        while !items.is_empty() {
            if self.next == self.end {
                self.turn_page()?;
            }
            let count = items.len().min((self.end.addr() - self.next.addr()) / size_of::<T>());
            // SAFETY: `count` items fit between `next` and `end`, and nobody else can borrow from our page.
            unsafe {
                self.next.copy_from_nonoverlapping(items.as_ptr(), count);
                self.next = self.next.add(count);
            }
            items = &items[count..];
        }
        Ok(())
    }

    /// Returns what has been written, and starts afresh.
    pub fn take(&mut self) -> Spilled<Spool<T>> {
        self.close_page()?;
        Ok(std::mem::take(&mut self.spool))
    }

    #[cold]
    fn turn_page(&mut self) -> Spilled {
        self.close_page()?;
        let page = self.page.insert(self.workspace.page()?);
        self.next = page.start().cast();
        self.end = self.next.wrapping_add(self.workspace.page_bytes() / size_of::<T>());
        Ok(())
    }

    fn close_page(&mut self) -> Spilled {
        let Some(page) = self.page.take() else { return Ok(()) };
        let filled = self.next.addr() - page.start().addr();
        (self.next, self.end) = (std::ptr::null_mut(), std::ptr::null_mut());
        self.spool.len += filled / size_of::<T>();
        self.spool.chunks.push(if self.workspace.is_full() {
            Chunk::Disk(Arc::new(self.workspace.spill(&page[..filled])?))
        } else {
            Chunk::Memory(Chunk::in_memory(page, filled))
        });
        Ok(())
    }
}
