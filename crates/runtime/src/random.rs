//! RANDOM_NUMBER, from a xoshiro256++ generator in each thread, and GNU's older generator.

use std::cell::Cell;
use std::sync::Mutex;

use abi::descriptor::Category;
use abi::format::Round;

use crate::array::{Array, Run};
use crate::program;
use crate::real::Real;

type State = [u64; 4];

/// Not a state that the generator can reach.
const UNSEEDED: State = [0; 4];
/// Mixed into a seed, so that the small integers that people choose make a good state. The fraction of pi.
const SCRAMBLE: State = [0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7344, 0xa409_3822_299f_31d0, 0x082e_fa98_ec4e_6c89];
/// Default integers in a seed.
const SEED_SIZE: usize = 8;

thread_local! {
    static STATE: Cell<State> = const { Cell::new(UNSEEDED) };
}

/// Generates the states of threads that have none yet. Until the program gives a seed, the system does.
static PARENT: Mutex<State> = Mutex::new(UNSEEDED);

#[inline(always)]
fn next(state: &mut State) -> u64 {
    let [a, b, c, d] = *state;
    *state = [a ^ d ^ b, b ^ c ^ a, c ^ a ^ (b << 17), (d ^ b).rotate_left(45)];
    a.wrapping_add(d).rotate_left(23).wrapping_add(a)
}

fn entropy() -> State {
    let mut state = SCRAMBLE;
    unsafe { libc::getrandom(state.as_mut_ptr().cast(), size_of::<State>(), 0) };
    state
}

#[cold]
fn first_state() -> State {
    let mut parent = program::lock(&PARENT);
    if *parent == UNSEEDED { entropy() } else { SCRAMBLE.map(|odd| next(&mut parent).wrapping_mul(odd | 1)) }
}

fn seed(state: State) {
    *program::lock(&PARENT) = state;
    STATE.set(state);
}

#[inline(always)]
fn with_state<T>(draw: impl FnOnce(&mut State) -> T) -> T {
    // Word by word: a vector load of what was just stored as words would stall for longer than a draw takes.
    let words = STATE.with(Cell::as_ptr).cast::<u64>();
    let mut state = std::array::from_fn(|index| unsafe { words.add(index).read_volatile() });
    if state[0] == 0 && STATE.get() == UNSEEDED {
        state = first_state();
    }
    let result = draw(&mut state);
    for (index, word) in state.into_iter().enumerate() {
        unsafe { words.add(index).write_volatile(word) };
    }
    result
}

fn single(state: &mut State) -> f32 {
    (next(state) >> 40) as i32 as f32 / (1 << 24) as f32
}

fn double(state: &mut State) -> f64 {
    (next(state) >> 11) as i64 as f64 / (1u64 << 53) as f64
}

/// Enough random bits for a kind, at the high end.
fn leading_bits(kind: u8) -> u128 {
    with_state(|state| u128::from(next(state)) << 64 | u128::from(if kind == 16 { next(state) } else { 0 }))
}

unsafe fn fill<T>(harvest: Array, draw: impl Fn(&mut State) -> T) {
    for run in harvest.runs() {
        with_state(|state| Run::addresses(run).for_each(|element| element.cast::<T>().write_unaligned(draw(state))));
    }
}

/// The state of the Park-Miller generator behind RAND and IRAND.
static LEGACY: Mutex<u64> = Mutex::new(1);
const LEGACY_MODULUS: u64 = 0x7fff_ffff;

fn seed_legacy(seed: i32) {
    *program::lock(&LEGACY) = if seed == 0 { 123_459_876 } else { seed as u64 };
}

fn next_legacy(flag: Option<Array>) -> u64 {
    match flag.map_or(0, |flag| flag.scalar().integer() as i32) {
        0 => {}
        1 => seed_legacy(0),
        seed => seed_legacy(seed),
    }
    let mut state = program::lock(&LEGACY);
    *state = state.wrapping_mul(16807) % LEGACY_MODULUS;
    *state
}

fn legacy_fraction(flag: Option<Array>) -> f64 {
    (next_legacy(flag).saturating_sub(1) >> 8) as f64 / f64::from(1 << 23)
}

fn seed_elements(name: &str, seed: Array) -> impl Iterator<Item = crate::scalar::Scalar> {
    let needed = size_of::<State>() / seed.ty().size.min(8);
    if seed.size() < needed {
        program::fail(&format!("Array size of {name} in RANDOM_SEED is too small"));
    }
    seed.elements().take(needed)
}

entries! {
    fn random_4() -> f32 {
        with_state(single)
    }

    fn random_8() -> f64 {
        with_state(double)
    }
}

subroutines! {
    fn random_number(harvest: Array) {
        match (harvest.ty().category, harvest.ty().kind) {
            (Category::Unsigned, kind) => harvest.elements().for_each(|element| {
                element.set_integer((leading_bits(kind) >> (128 - 8 * element.ty.size)) as i128);
            }),
            (_, 4) => fill(harvest, single),
            (_, 8) => fill(harvest, double),
            (_, kind) => harvest.elements().for_each(|element| {
                Real::finite(false, leading_bits(kind), -128).store(element, Round::Zero);
            }),
        }
    }

    fn random_seed(size: Option<Array>, put: Option<Array>, get: Option<Array>) {
        match (size, put, get) {
            (None, None, None) => seed(entropy()),
            (Some(size), None, None) => {
                size.scalar().set_integer((if size.ty().size == 8 { SEED_SIZE / 2 } else { SEED_SIZE }) as i128);
            }
            (None, Some(put), None) => {
                let (mut state, bits) = (SCRAMBLE, 8 * put.ty().size.min(8));
                for (index, element) in seed_elements("PUT", put).enumerate() {
                    state[index * bits / 64] ^= (element.integer() as u64 & u64::MAX >> (64 - bits)) << (index * bits % 64);
                }
                seed(state);
            }
            (None, None, Some(get)) => {
                let (state, bits) = (with_state(|state| *state), 8 * get.ty().size.min(8));
                for (index, element) in seed_elements("GET", get).enumerate() {
                    let word = index * bits / 64;
                    element.set_integer(((state[word] ^ SCRAMBLE[word]) >> (index * bits % 64)).into());
                }
            }
            _ => program::fail("RANDOM_SEED should have at most one argument present"),
        }
    }

    fn random_init(repeatable: Array, _image_distinct: Array) {
        seed(if repeatable.scalar().integer() != 0 { SCRAMBLE } else { entropy() });
    }

    fn srand(seed: Array) {
        seed_legacy(seed.scalar().integer() as i32);
    }
}

functions! {
    fn irand(flag: Option<Array>) {
        next_legacy(flag) as i64
    }

    fn rand(flag: Option<Array>) {
        legacy_fraction(flag)
    }

    fn ran(flag: Option<Array>) {
        legacy_fraction(flag)
    }
}
