//! Nanoseconds per panic through ten frames that each drop a value.
//! usage: panic [--operations=N]

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

const DEPTH: u32 = 10;

/// std::hint::black_box, which Debian 12's rustc lacks.
fn opaque(value: u32) -> u32 {
    unsafe { std::ptr::read_volatile(&value) }
}

struct Guard<'a>(&'a Cell<u32>);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() + 1);
    }
}

#[inline(never)]
fn descend(depth: u32, dropped: &Cell<u32>) {
    let _guard = Guard(dropped);
    if depth == 1 {
        panic::panic_any(42_i32);
    }
    descend(opaque(depth - 1), dropped);
}

fn panic_and_catch() {
    let dropped = Cell::new(0);
    let result = panic::catch_unwind(AssertUnwindSafe(|| descend(opaque(DEPTH), &dropped)));
    let caught = result.err().and_then(|payload| payload.downcast_ref::<i32>().copied());
    if caught != Some(42) || dropped.get() != DEPTH {
        eprintln!("wrong result: caught {caught:?} after {} drops", dropped.get());
        std::process::exit(1);
    }
}

fn main() {
    let operations: Option<u32> =
        std::env::args().find_map(|word| word.strip_prefix("--operations=")?.parse().ok());
    let batch = operations.unwrap_or(200);
    panic::set_hook(Box::new(|_| {}));
    let end = Instant::now() + Duration::from_millis(60);
    let mut best = Duration::MAX;
    loop {
        let start = Instant::now();
        (0..batch).for_each(|_| panic_and_catch());
        best = best.min(start.elapsed());
        if operations.is_some() || Instant::now() > end {
            break;
        }
    }
    println!("{:.1}", best.as_secs_f64() * 1e9 / f64::from(batch));
}
