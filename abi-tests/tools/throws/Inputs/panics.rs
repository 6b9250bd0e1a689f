#[inline(never)]
fn find(value: Option<i32>) -> i32 {
    value.unwrap()
}

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    for _ in 0..5 {
        assert!(std::panic::catch_unwind(|| find(std::hint::black_box(None))).is_err());
    }
}
