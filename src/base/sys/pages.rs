//! Makes memory faster to reach, with prefetches and huge pages.

use crate::base::units::MIB;

const HUGE_PAGE: usize = 2 * MIB;

/// Asks for the cache line of `item` without waiting for it.
#[inline(always)]
pub fn prefetch<T>(item: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that never faults, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(item.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) item, options(nostack, readonly, preserves_flags));
    }
    let _ = item;
}

/// An empty vector that asks for huge pages, whose first use costs a tenth as much. Its start stays
/// on ordinary pages, so a small job never pays for a huge one.
pub fn huge_vec<T>(capacity: usize) -> Vec<T> {
    #[allow(unused_mut)]
    let mut vec = Vec::<T>::with_capacity(capacity);
    #[cfg(target_os = "linux")]
    {
        let base = vec.as_mut_ptr().cast::<u8>();
        let skipped = (base.addr() + HUGE_PAGE / 8).next_multiple_of(HUGE_PAGE) - base.addr();
        let length = (capacity * size_of::<T>()).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range lies inside the allocation, and this advice changes no contents.
            let _ = unsafe {
                rustix::mm::madvise(
                    base.add(skipped).cast(),
                    length,
                    rustix::mm::Advice::LinuxHugepage,
                )
            };
        }
    }
    vec
}

/// Zeroed memory that goes back to the system when dropped. A large block lies on huge pages.
pub enum PageBlock {
    Heap(Vec<u8>),
    Mapped(memmap2::MmapMut),
}

impl PageBlock {
    /// The bytes that a block for `length` bytes really takes.
    pub fn footprint(length: usize) -> usize {
        if length < HUGE_PAGE {
            length
        } else {
            length.next_multiple_of(HUGE_PAGE)
        }
    }

    pub fn new(length: usize) -> std::io::Result<Self> {
        if length < HUGE_PAGE {
            return Ok(Self::Heap(vec![0; length]));
        }
        let map = memmap2::MmapMut::map_anon(Self::footprint(length))?;
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self::Mapped(map))
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Heap(bytes) => bytes,
            Self::Mapped(bytes) => bytes,
        }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Heap(bytes) => bytes,
            Self::Mapped(bytes) => bytes,
        }
    }
}
