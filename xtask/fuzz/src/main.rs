//! Hands libFuzzer's inputs to the target that `cargo xtask fuzz` names.

#![no_main]

use std::sync::LazyLock;

use trials::fuzz::Target;

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("SHOAL_FUZZ").unwrap_or_default();
    Target::named(&name).expect("start this with `cargo xtask fuzz`")
});

libfuzzer_sys::fuzz_target!(init: write_seeds(), |input: &[u8]| {
    (TARGET.run)(input);
});

fn write_seeds() {
    let Some(folder) = std::env::var_os("SHOAL_SEEDS") else { return };
    for (number, seed) in (TARGET.seeds)().iter().enumerate() {
        std::fs::write(std::path::Path::new(&folder).join(format!("seed-{number}")), seed).unwrap();
    }
}
