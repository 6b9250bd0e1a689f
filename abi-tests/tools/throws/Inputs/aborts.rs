use std::hint::black_box;

struct Loud;

impl Drop for Loud {
    #[inline(never)]
    fn drop(&mut self) {
        assert!(black_box(false));
    }
}

#[inline(never)]
extern "C" fn callback() {
    assert!(black_box(false));
}

fn main() {
    if std::env::args().count() > 1 {
        let _loud = Loud;
        assert!(black_box(false));
    }
    callback();
}
