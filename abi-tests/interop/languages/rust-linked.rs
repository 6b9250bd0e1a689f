// In a program linked with uncoil, Rust's personality is asked only where a panic may be caught. Every
// event is as under libgcc_s: drops, catches, nested panics, and an abort at a frame that forbids them.
//
// REQUIRES: rustc
// RUN: for level in 0 1 3; do \
// RUN:   rustc --crate-name panics -C opt-level=$level %s -o %t.plain && %t.plain > %t.expected && \
// RUN:   rustc --crate-name panics -C opt-level=$level %s -L %build -l static=uncoil -o %t && \
// RUN:   %unwound %t | diff %t.expected - && UNCOIL_CACHE=off %t | diff %t.expected - && \
// RUN:   { not --crash %t.plain abort 2> /dev/null > %t.expected; } && \
// RUN:   { not --crash %t abort 2> /dev/null | diff %t.expected -; } || exit; \
// RUN: done
// RUN: UNCOIL_LOG=1 %t 2>&1 > /dev/null | FileCheck %s
// RUN: rustc --crate-name panics -O -C lto %s -L %build -l static=uncoil -o %t.lto
// RUN: UNCOIL_LOG=1 %t.lto 2>&1 > /dev/null | FileCheck %s
// CHECK: has a cleanup
// CHECK: has a personality to ask

use std::{env, panic};

struct Noisy(u32, bool);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("dropped {}", self.0);
        if self.1 {
            let inner = panic::catch_unwind(|| descend(3, 0));
            println!("a panic inside a drop: {}", inner.is_err());
        }
    }
}

// Each level's kind of frame comes from two bits of `plan`.
#[inline(never)]
fn descend(depth: u32, plan: u64) {
    if depth == 0 {
        panic::resume_unwind(Box::new(plan));
    }
    match plan % 4 {
        0 => descend(depth - 1, plan / 4),
        1 => {
            let _local = Noisy(depth, plan % 32 == 1);
            descend(depth - 1, plan / 4)
        }
        2 => {
            let _locals = vec![Noisy(depth, false), Noisy(100 + depth, false)];
            descend(depth - 1, plan / 4)
        }
        _ => {
            let payload = panic::catch_unwind(|| descend(depth - 1, plan / 4)).unwrap_err();
            println!("caught {:?} at {}", payload.downcast_ref::<u64>(), depth);
            panic::resume_unwind(payload)
        }
    }
    println!("returned to {}", depth);
}

struct PanicsInDrop;

impl Drop for PanicsInDrop {
    fn drop(&mut self) {
        descend(4, 0x55);
    }
}

fn main() {
    let mut plan: u64 = 1;
    for _ in 0..300 {
        plan = plan.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        assert!(panic::catch_unwind(|| descend(12, plan >> 30)).is_err());
    }
    if env::args().len() > 1 {
        let _ = panic::catch_unwind(|| {
            let _local = PanicsInDrop;
            descend(2, 5)
        });
    }
}
