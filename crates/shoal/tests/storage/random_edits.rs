//! Random edits agree with a plain map, even when user code panics part way.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::model::{Model, Step};

/// Seeded, so that a failure repeats. `PROPTEST_RNG_SEED` tries other runs.
fn cases(cases: u32) -> Config {
    let mut config = Config { cases, failure_persistence: None, ..Config::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

fn step() -> impl Strategy<Value = Step> {
    any::<(u8, u8, u32, u32)>()
        .prop_map(|(edit, bundle, pick, value)| Step::new(edit, bundle, pick, value))
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn small_worlds_agree_with_the_model_after_each_step(steps in vec(step(), 0..80)) {
        let mut model = Model::new(24);
        for step in steps {
            model.apply(step);
            model.check();
        }
        model.finish();
    }

    #[test]
    fn a_panic_in_user_code_leaves_the_world_whole_and_usable(
        steps in vec((step(), prop_oneof![1..4usize, 1..60usize]), 0..80),
    ) {
        let mut model = Model::new(24);
        for (step, nth) in steps {
            model.apply_with_panic(step, nth);
            model.check();
        }
        model.finish();
    }
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn worlds_of_many_chunks_agree_with_the_model(rounds in vec(vec(step(), 10), 5)) {
        let mut model = Model::new(10_000);
        for steps in rounds {
            steps.into_iter().for_each(|step| model.apply(step));
            model.check();
        }
        model.empty();
    }
}

#[test]
fn panics_far_into_edits_of_many_chunks_are_survived() {
    let (mut model, mut rng, mut panics) = (Model::new(9_000), fastrand::Rng::with_seed(5), 0);
    while panics < 12 {
        let step = Step::random(&mut rng, false);
        panics += usize::from(model.apply_with_panic(step, rng.usize(3_000..9_000)));
    }
    model.finish();
}
