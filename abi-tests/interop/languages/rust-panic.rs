// Rust's panics, its personality and its backtraces.
//
// REQUIRES: rustc
// RUN: rustc --crate-name panics -C debuginfo=1 -C strip=none %s -o %t
// RUN: %preloaded RUST_BACKTRACE=1 %t 2> %t.errors | %same_rounds | FileCheck %s
// RUN: FileCheck %s --check-prefix=TRACE < %t.errors
//
// CHECK:      dropped inner
// CHECK-NEXT: dropped outer
// CHECK-NEXT: caught Some("on purpose")
// CHECK-NEXT: dropped resumer
// CHECK-NEXT: caught again: true
// CHECK-NEXT: dropped inner
// CHECK-NEXT: dropped outer
// CHECK-NEXT: the thread panicked: true
//
// TRACE: stack backtrace:
// TRACE: panics::inner
// TRACE: panics::outer
// TRACE: panics::scenario
// TRACE: stack backtrace:
// TRACE: panics::inner
// TRACE: panics::outer

use std::{panic, thread};

struct Noisy(&'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("dropped {}", self.0);
    }
}

fn inner() {
    let _local = Noisy("inner");
    panic!("on purpose");
}

fn outer() {
    let _local = Noisy("outer");
    inner();
}

fn scenario() {
    let payload = panic::catch_unwind(outer).unwrap_err();
    println!("caught {:?}", payload.downcast_ref::<&str>());

    let again = panic::catch_unwind(panic::AssertUnwindSafe(|| {
        let _local = Noisy("resumer");
        panic::resume_unwind(payload)
    }));
    println!("caught again: {}", again.is_err());

    println!("the thread panicked: {}", thread::spawn(outer).join().is_err());
}

fn main() {
    for _ in 0..5 {
        scenario();
        println!("-- end of round");
    }
}
