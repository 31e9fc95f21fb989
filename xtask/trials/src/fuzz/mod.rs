//! What the fuzzer runs: saves, patches, the `shoal` command, levels, queries, edits, packets
//! and recordings.

mod file;
mod levels;
mod packets;
mod query;
mod recordings;
mod saves;
mod show;
mod town;
#[expect(dead_code, reason = "the `shoal` command shares this, and uses more of it")]
mod view;

use crate::model::{Model, Step};

/// The most steps in one input. Short runs of a small world try the most cases a second.
const STEPS: usize = 24;

/// One thing to fuzz.
pub struct Target {
    /// Tries an input, panics if a promise is broken, and tells whether the input was accepted.
    pub run: fn(&[u8]) -> bool,
    /// Valid inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

impl Target {
    /// `load`, `patch`, `show`, `edits`, `level`, `query`, `server`, `client` or `recording`.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "load" => Some(Self { run: saves::load, seeds: saves::saves }),
            "patch" => Some(Self { run: saves::patch, seeds: saves::patches }),
            "show" => Some(Self { run: show::show, seeds: saves::saves }),
            "edits" => Some(Self { run: edits, seeds: steps }),
            "level" => Some(Self { run: levels::level, seeds: levels::levels }),
            "query" => Some(Self { run: query::query, seeds: query::seeds }),
            "server" => Some(Self { run: packets::server, seeds: packets::from_clients }),
            "client" => Some(Self { run: packets::client, seeds: packets::from_servers }),
            "recording" => Some(Self { run: recordings::recording, seeds: recordings::seeds }),
            _ => None,
        }
    }
}

/// Six bytes a step. The last may ask for a check, or say which piece of user code panics.
fn edits(input: &[u8]) -> bool {
    let mut model = Model::new(12);
    for &[edit, bundle, low, high, value, extra] in input.as_chunks().0.iter().take(STEPS) {
        let step = Step::new(edit, bundle, u16::from_le_bytes([low, high]).into(), value.into());
        match extra {
            ..224 => model.apply(step),
            _ => _ = model.apply_with_panic(step, usize::from(extra - 223)),
        }
        if extra.is_multiple_of(8) {
            model.check();
        }
    }
    model.finish();
    true
}

fn steps() -> Vec<Vec<u8>> {
    let mut rng = fastrand::Rng::with_seed(1);
    (1..=STEPS / 2).map(|steps| (0..steps * 6).map(|_| rng.u8(..)).collect()).collect()
}
