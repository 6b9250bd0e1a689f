use std::panic::{catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static DROPPED: AtomicUsize = AtomicUsize::new(0);

struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        DROPPED.fetch_add(1, Relaxed);
    }
}

fn fail() {
    let _guard = Guard;
    resume_unwind(Box::new(1));
}

fn main() {
    let caught = (0..server::PANICS).filter(|_| catch_unwind(fail).is_err()).count();
    println!("{caught} caught, {} dropped", DROPPED.load(Relaxed));
}
