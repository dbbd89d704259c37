//! Clocks and calendars.

use std::mem::zeroed;
use std::sync::Mutex;

use abi::descriptor::Category;

use super::{Value, integer, set};
use crate::array::Array;
use crate::program;
use crate::real::Real;
use crate::system::copy_c_string;

fn clock(id: libc::clockid_t) -> libc::timespec {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    unsafe { libc::clock_gettime(id, &mut time) };
    time
}

fn now() -> i64 {
    clock(libc::CLOCK_REALTIME).tv_sec
}

fn local(seconds: i64) -> libc::tm {
    unsafe {
        let mut time = zeroed();
        libc::localtime_r(&seconds, &mut time);
        time
    }
}

fn fields(time: libc::tm) -> [i64; 9] {
    let libc::tm { tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst, .. } = time;
    [tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst].map(i64::from)
}

/// `Sat Aug 19 18:13:14 1995`
fn spell(seconds: i64) -> Vec<u8> {
    let mut buffer = [0; 64];
    unsafe { copy_c_string(libc::ctime_r(&seconds, buffer.as_mut_ptr())) }.trim_ascii_end().to_vec()
}

fn processor_seconds() -> f64 {
    let time = clock(libc::CLOCK_PROCESS_CPUTIME_ID);
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}

/// User and system seconds.
fn usage() -> [f64; 2] {
    let mut usage: libc::rusage = unsafe { zeroed() };
    unsafe { libc::getrusage(libc::RUSAGE_SELF, &mut usage) };
    [usage.ru_utime, usage.ru_stime].map(|time| time.tv_sec as f64 + time.tv_usec as f64 * 1e-6)
}

fn report_usage(values: Array, [user, system]: [f64; 2]) -> f64 {
    let (user, system) = (user as f32, system as f32);
    vec![Real::from(f64::from(user)), Real::from(f64::from(system))].set(values);
    (user + system).into()
}

subroutines! {
    fn date_and_time(date: Option<Array>, time: Option<Array>, zone: Option<Array>, values: Option<Array>) {
        let instant = clock(libc::CLOCK_REALTIME);
        let calendar = local(instant.tv_sec);
        let [second, minute, hour, day, month, year, ..] = fields(calendar);
        let (year, month, offset, millisecond) = (year + 1900, month + 1, calendar.tm_gmtoff / 60, instant.tv_nsec / 1_000_000);
        set(date, format!("{year:04}{month:02}{day:02}").as_bytes());
        set(time, format!("{hour:02}{minute:02}{second:02}.{millisecond:03}").as_bytes());
        set(zone, format!("{:+05}", offset / 60 * 100 + offset % 60).as_bytes());
        set(values, [year, month, day, offset, hour, minute, second, millisecond]);
    }

    // The smallest kind among the arguments picks the clock, as in gfortran: none, milliseconds or nanoseconds.
    fn system_clock(count: Option<Array>, rate: Option<Array>, most: Option<Array>) {
        let kinds = [count, rate, most].into_iter().flatten().map(|argument| argument.ty().kind);
        let (ticks, limit) = match kinds.min().unwrap_or(4) {
            ..4 => (0, 0),
            4 => (1000, i32::MAX.into()),
            _ => (1_000_000_000, i64::MAX),
        };
        let time = clock(libc::CLOCK_MONOTONIC);
        if let Some(count) = count {
            let none = || if count.ty().category == Category::Integer { -count.scalar().huge() as i64 } else { 0 };
            (if ticks == 0 { none() } else { (time.tv_sec * ticks + time.tv_nsec * ticks / 1_000_000_000) & limit }).set(count);
        }
        set(rate, ticks);
        set(most, limit);
    }

    fn cpu_time(time: Array) {
        processor_seconds().set(time);
    }

    fn gmtime(time: Array, values: Array) {
        let mut calendar = zeroed();
        libc::gmtime_r(&integer(time), &mut calendar);
        fields(calendar).set(values);
    }

    fn ltime(time: Array, values: Array) {
        fields(local(integer(time))).set(values);
    }

    fn idate(values: Array) {
        let [_, _, _, day, month, year, ..] = fields(local(now()));
        [day, month + 1, year + 1900].set(values);
    }

    fn itime(values: Array) {
        let [second, minute, hour, ..] = fields(local(now()));
        [hour, minute, second].set(values);
    }

    fn sleep(seconds: Array) {
        libc::sleep(integer(seconds).clamp(0, u32::MAX.into()) as u32);
    }
}

functions! {
    fn time() {
        now()
    }

    fn time8() {
        now()
    }

    fn mclock() {
        (processor_seconds() * 1e6) as i64
    }

    fn mclock8() {
        (processor_seconds() * 1e6) as i64
    }

    fn secnds(start: Array) {
        const DAY: f64 = 86400.0;
        let instant = clock(libc::CLOCK_REALTIME);
        let [second, minute, hour, ..] = fields(local(instant.tv_sec));
        let today = (3600 * hour + 60 * minute + second) as f64 + (instant.tv_nsec / 1_000_000) as f64 * 1e-3;
        let elapsed = f64::from(today as f32) - Real::load(start.scalar()).to_f64() % DAY;
        if elapsed < 0.0 { elapsed + DAY } else { elapsed }
    }
}

functions_and_subroutines! {
    fn second() {
        processor_seconds()
    }

    fn ctime(time: Array) {
        spell(integer(time))
    }

    fn fdate() {
        spell(now())
    }

    fn etime(values: Array) {
        report_usage(values, usage())
    }

    fn dtime(values: Array) {
        static PREVIOUS: Mutex<[f64; 2]> = Mutex::new([0.0; 2]);
        let current = usage();
        let previous = std::mem::replace(&mut *program::lock(&PREVIOUS), current);
        report_usage(values, [current[0] - previous[0], current[1] - previous[1]])
    }
}
