//! An instance lives for one call, so memory is handed out in order and only the newest block is ever taken back.
//! The host calls the allocator once for each string of an input, which makes it most of a decision's work.

use std::alloc::{GlobalAlloc, Layout};
use std::arch::wasm32::{memory_grow, memory_size};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const PAGE: usize = 64 * 1024;

unsafe extern "C" {
    /// Where the linker's layout ends.
    static __heap_base: u8;
}

struct Bump {
    next: AtomicUsize,
}

#[global_allocator]
static ALLOCATOR: Bump = Bump { next: AtomicUsize::new(0) };

impl Bump {
    fn claim(&self, start: usize, size: usize) -> Option<*mut u8> {
        let end = start.checked_add(size)?;
        let missing = end.div_ceil(PAGE).saturating_sub(memory_size::<0>());
        // Each growth costs the host a system call, so take a little more than is missing.
        if missing > 0 && memory_grow::<0>(missing.max(4)) == usize::MAX {
            return None;
        }
        self.next.store(end, Relaxed);
        Some(start as *mut u8)
    }

    fn is_newest(&self, block: *mut u8, layout: Layout) -> bool {
        block as usize + layout.size() == self.next.load(Relaxed)
    }
}

// SAFETY: a guest has one thread, and `next` moves back only over a block that was just freed or shrunk.
unsafe impl GlobalAlloc for Bump {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let free = self.next.load(Relaxed).max(&raw const __heap_base as usize);
        let start = free.checked_add(layout.align() - 1).map(|padded| padded & !(layout.align() - 1));
        start.and_then(|start| self.claim(start, layout.size())).unwrap_or_default()
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if self.is_newest(block, layout) {
            self.next.store(block as usize, Relaxed);
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if self.is_newest(block, layout) {
            return self.claim(block as usize, size).unwrap_or_default();
        }
        // SAFETY: the caller vouches for `size` and `block`, and a new block overlaps no live one.
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
            }
            moved
        }
    }
}
