//! Nanoseconds per panic through ten frames that each drop a value.
//! usage: panic [--operations=N]

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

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

fn time_batch(count: f64) -> f64 {
    let start = Instant::now();
    (0..count as u64).for_each(|_| panic_and_catch());
    start.elapsed().as_secs_f64() * 1e9
}

/// harness.h's way of timing.
fn median_batch() -> f64 {
    let (mut figures, mut count, mut spent) = (Vec::new(), 1.0, 0.0);
    while spent < 14e6 || figures.len() < 3 {
        let time = time_batch(count);
        if spent >= 4e6 {
            figures.push(time / count);
        }
        spent += time;
        count = (count * (1e6 / time).min(4.0)).ceil();
    }
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

fn main() {
    let operations: Option<f64> =
        std::env::args().find_map(|word| word.strip_prefix("--operations=")?.parse().ok());
    panic::set_hook(Box::new(|_| {}));
    println!("{:.2}", operations.map_or_else(median_batch, |count| time_batch(count) / count));
}
