//! Plain code addresses for internal procedures, with no page that is both writable and executable.
//!
//! Trampolines are made a page at a time. Each loads its chain and its target from the same offset in the next page,
//! so the code is written once, before it becomes executable.

use std::ptr;
use std::sync::Mutex;

use crate::program;

/// Bytes of code in a trampoline, and of data: the chain, then the target.
const SLOT: usize = 16;

static FREE: Mutex<Vec<usize>> = Mutex::new(Vec::new());

fn page_size() -> usize {
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// `mov r10, [chain]; jmp [target]`
#[cfg(target_arch = "x86_64")]
fn code(page: u32) -> [u8; SLOT] {
    let mut code = [0x4c, 0x8b, 0x15, 0, 0, 0, 0, 0xff, 0x25, 0, 0, 0, 0, 0xcc, 0xcc, 0xcc];
    code[3..7].copy_from_slice(&(page - 7).to_le_bytes());
    code[9..13].copy_from_slice(&(page + 8 - 13).to_le_bytes());
    code
}

/// `ldr x15, chain; ldr x17, target; br x17`
#[cfg(target_arch = "aarch64")]
fn code(page: u32) -> [u8; SLOT] {
    let load = |register: u32, distance: u32| 0x5800_0000 | (distance / 4) << 5 | register;
    let words = [load(15, page), load(17, page + 4), 0xd61f_0220, 0].map(u32::to_le_bytes);
    words.as_flattened().try_into().expect("four instructions fill a slot")
}

/// `auipc t1, data; ld t2, 0(t1); ld t1, 8(t1); jr t1`
#[cfg(target_arch = "riscv64")]
fn code(page: u32) -> [u8; SLOT] {
    let words = [page | 0x317, 0x0003_3383, 0x0083_3303, 0x0003_0067].map(u32::to_le_bytes);
    words.as_flattened().try_into().expect("four instructions fill a slot")
}

/// The kernel makes the instruction cache coherent when the page first becomes executable.
unsafe fn new_page() -> impl Iterator<Item = usize> {
    let page = page_size();
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let pages = libc::mmap(ptr::null_mut(), 2 * page, access, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0);
    if pages == libc::MAP_FAILED {
        program::out_of_memory(ptr::null(), 0, 2 * page as i64);
    }
    std::slice::from_raw_parts_mut(pages.cast(), page / SLOT).fill(code(page as u32));
    if libc::mprotect(pages, page, libc::PROT_READ | libc::PROT_EXEC) != 0 {
        program::fail("Cannot map the code that calls an internal procedure");
    }
    (pages as usize..pages as usize + page).step_by(SLOT)
}

entries! {
    fn trampoline_new(target: *const u8, chain: *const u8) -> *const u8 {
        let mut free = program::lock(&FREE);
        if free.is_empty() {
            free.extend(new_page());
        }
        let trampoline = free.pop().expect("a page holds trampolines");
        ((trampoline + page_size()) as *mut [*const u8; 2]).write([chain, target]);
        trampoline as *const u8
    }

    fn trampoline_free(trampoline: *const u8) {
        if !trampoline.is_null() {
            program::lock(&FREE).push(trampoline as usize);
        }
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    #[unsafe(naked)]
    extern "C" fn chain() -> usize {
        std::arch::naked_asm!("mov rax, r10", "ret")
    }

    #[test]
    fn each_trampoline_passes_its_own_chain() {
        let made: Vec<_> = (0..600).map(|value| unsafe { super::trampoline_new(chain as _, value as _) }).collect();
        for (value, trampoline) in made.into_iter().enumerate() {
            assert_eq!(unsafe { std::mem::transmute::<*const u8, extern "C" fn() -> usize>(trampoline) }(), value);
        }
    }
}
