//! Shared, immutable slices that own what they point into.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::ops::{Deref, Range};
use std::path::Path;
use std::ptr::NonNull;
use std::sync::Arc;

use bytemuck::Pod;
use memmap2::{Mmap, MmapMut};

/// A slice of a mapped file, a static or a vector. Cloning shares it, and dereferencing is free.
#[derive(Clone)]
pub struct Array<T: Pod> {
    items: NonNull<[T]>,
    owner: Option<Arc<dyn Send + Sync>>,
}

/// An untyped [`Array`].
pub type Bytes = Array<u8>;

// SAFETY: an `Array` only lends `&[T]`, and its owner is `Send + Sync`.
unsafe impl<T: Pod + Sync> Send for Array<T> {}
// SAFETY: `&Array` lends nothing but `&[T]` either, and `T` is `Sync`.
unsafe impl<T: Pod + Sync> Sync for Array<T> {}

impl<T: Pod> Array<T> {
    /// Keeps `owner` alive and lends what it dereferences to.
    pub fn from_owner(owner: impl Deref<Target = [T]> + Send + Sync + 'static) -> Self {
        let owner = Arc::new(owner);
        Self { items: NonNull::from(&**owner), owner: Some(owner) }
    }

    /// A part of this array, without copying.
    ///
    /// # Panics
    /// If the range is out of bounds.
    pub fn slice(&self, range: Range<usize>) -> Self {
        Self { items: NonNull::from(&self[range]), owner: self.owner.clone() }
    }

    /// The same bytes as another type, or `None` if their length or alignment does not suit it.
    pub fn cast<U: Pod>(&self) -> Option<Array<U>> {
        let items: &[U] = if self.is_empty() { &[] } else { bytemuck::try_cast_slice(self).ok()? };
        Some(Array { items: NonNull::from(items), owner: self.owner.clone() })
    }
}

impl Bytes {
    /// Maps a file. A pipe is read instead, to its end only if it starts as a model file does.
    pub fn map(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        if !file.metadata()?.is_file() {
            let mut bytes = Vec::new();
            file.by_ref().take(crate::ALIGNMENT as u64).read_to_end(&mut bytes)?;
            if crate::is_model_file(&bytes) {
                file.read_to_end(&mut bytes)?;
            }
            return Self::from(bytes).aligned();
        }
        // SAFETY: sound while nobody changes the file in place. Models are only ever replaced by renaming.
        let pages = unsafe { Mmap::map(&file)? };
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Ok(Self::from_owner(pages))
    }

    /// These bytes, copied if they do not start on a cache line.
    pub(crate) fn aligned(self) -> io::Result<Self> {
        if self.is_empty() || self.as_ptr().addr().is_multiple_of(crate::ALIGNMENT) {
            return Ok(self);
        }
        let mut pages = MmapMut::map_anon(self.len())?;
        pages.copy_from_slice(&self);
        Ok(Self::from_owner(pages))
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `items` is static or borrowed from `owner`, which lives as long as we do and is never moved out of
        // its `Arc` or lent mutably.
        unsafe { self.items.as_ref() }
    }
}

impl<T: Pod> AsRef<[T]> for Array<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T: Pod + Send + Sync> From<Vec<T>> for Array<T> {
    fn from(items: Vec<T>) -> Self {
        Self::from_owner(items)
    }
}

impl<T: Pod> From<&'static [T]> for Array<T> {
    fn from(items: &'static [T]) -> Self {
        Self { items: NonNull::from(items), owner: None }
    }
}

impl<T: Pod> Default for Array<T> {
    fn default() -> Self {
        Self::from(&[][..])
    }
}

impl<T: Pod> fmt::Debug for Array<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Array<{}>[{}]", std::any::type_name::<T>(), self.len())
    }
}
