//! Hands libFuzzer's inputs to the target that `cargo xtask fuzz` names.

#![no_main]

use std::sync::LazyLock;

use trials::fuzz::Target;

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("SHOAL_FUZZ").unwrap_or_default();
    Target::named(&name).expect("start this with `cargo xtask fuzz`")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    (TARGET.run)(input);
});
