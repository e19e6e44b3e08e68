//! The only `unsafe` and processor-specific code. Each fast path has a portable twin that the tests compare it with.
#![allow(unsafe_code)]

mod scan;

pub use scan::{Classes, classify, padded_prefix};

const HUGE_PAGE: usize = 2 << 20;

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

/// An empty vector that asks for huge pages, whose first use costs a tenth as much. Its first 2 MiB stay
/// ordinary pages, so a small job never pays for a huge one.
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

/// Zeroed memory that goes back to the system when dropped. A large block lies wholly on huge pages.
pub enum Block {
    Heap(Vec<u8>),
    Mapped(memmap2::MmapMut),
}

impl Block {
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

/// Whether a signal was set to be ignored when the process started, as `nohup` does for SIGHUP.
pub fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills in the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Waits for a child. Returns its status and its peak memory in bytes, or 0 where ours hides that: a child starts
/// out with its parent's peak.
pub fn reap(child: rustix::process::Pid) -> std::io::Result<(std::process::ExitStatus, u64)> {
    let mut status = 0;
    // SAFETY: all zeros is a valid `rusage`, and the calls only write to the places that they are given.
    let (theirs, ours) = unsafe {
        let (mut theirs, mut ours): (libc::rusage, libc::rusage) = std::mem::zeroed();
        while libc::wait4(
            child.as_raw_nonzero().get(),
            &raw mut status,
            0,
            &raw mut theirs,
        ) < 0
        {
            let error = std::io::Error::last_os_error();
            if error.kind() != std::io::ErrorKind::Interrupted {
                return Err(error);
            }
        }
        libc::getrusage(libc::RUSAGE_SELF, &raw mut ours);
        (theirs.ru_maxrss as u64, ours.ru_maxrss as u64)
    };
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    Ok((
        std::os::unix::process::ExitStatusExt::from_raw(status),
        if theirs > ours { theirs * unit } else { 0 },
    ))
}

/// Widens a pipe where the system allows it, so that both ends switch less often.
pub fn widen_pipe(pipe: impl std::os::fd::AsFd) {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(pipe.as_fd(), 512 << 10);
    let _ = pipe;
}

/// Asks the system to start writing these bytes to the disk, without waiting for it. Only Linux can be asked.
pub fn start_write_back(file: &std::fs::File, range: std::ops::Range<u64>) {
    #[cfg(target_os = "linux")]
    {
        use std::os::fd::AsRawFd;
        let length = range.end - range.start;
        // SAFETY: the call takes no pointer, and the descriptor is open for as long as `file` is borrowed.
        unsafe {
            libc::sync_file_range(
                file.as_raw_fd(),
                range.start as i64,
                length as i64,
                libc::SYNC_FILE_RANGE_WRITE,
            )
        };
    }
    let _ = (file, range);
}

/// Hold this from making a child's pipes until it has started. Only Linux makes a pipe close-on-exec in one step;
/// elsewhere another thread's child could inherit the pipe in between, and keep it open for ever.
pub fn spawn_lock() -> Option<parking_lot::MutexGuard<'static, ()>> {
    static SPAWNING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    if cfg!(target_os = "linux") {
        None
    } else {
        Some(SPAWNING.lock())
    }
}
