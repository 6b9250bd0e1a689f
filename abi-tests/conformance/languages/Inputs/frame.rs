//! Rust frames that clean up, panic and catch.
#![allow(stable_features)]
#![feature(c_unwind)] // Stable from 1.71; Debian 12 has 1.63.
use std::os::raw::c_char;
use std::panic;

type Next = extern "C-unwind" fn();

extern "C" {
    fn say(format: *const c_char, ...);
}

struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        unsafe { say(b"Rust drop\0".as_ptr().cast()) }
    }
}

#[no_mangle]
pub extern "C-unwind" fn rust_frame(next: Next) {
    let _guard = Guard;
    next();
}

#[no_mangle]
pub extern "C-unwind" fn rust_throw() {
    panic::resume_unwind(Box::new(42));
}

#[no_mangle]
pub extern "C-unwind" fn rust_catch(next: Next) {
    if let Err(payload) = panic::catch_unwind(|| next()) {
        let number: i32 = payload.downcast_ref().copied().unwrap_or(0);
        unsafe { say(b"Rust caught %d\0".as_ptr().cast(), number) }
    }
}
