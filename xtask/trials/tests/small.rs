//! Each trial at a small size, so that none rots between its long runs.

use trials::churn::Churn;
use trials::crowd::Crowd;
use trials::fuzz::Target;
use trials::portable::{resume, simulate};
use trials::scale::Size;

#[test]
fn every_seed_is_accepted_and_changed_seeds_get_past_the_checksum() {
    let mut rng = fastrand::Rng::with_seed(1);
    for name in
        ["load", "patch", "show", "edits", "level", "query", "server", "client", "recording"]
    {
        let Target { run, seeds } = Target::named(name).unwrap();
        let (mut refused, mut accepted) = (0, 0);
        for seed in seeds() {
            assert!(run(&seed), "a seed of `{name}` is refused");
            for _ in 0..6 {
                let mut changed = seed.clone();
                changed[rng.usize(..seed.len())] ^= 1 << rng.u8(..8);
                *if run(&changed) { &mut accepted } else { &mut refused } += 1;
            }
        }
        assert!(accepted > 0 && (name == "edits" || refused > 0), "{name}: {accepted}, {refused}");
    }
}

#[test]
fn a_loaded_game_goes_on_as_the_saved_one_does() {
    let (mut game, _) = simulate();
    assert_eq!(resume(&game.save().unwrap()), game.play(10));
}

#[test]
fn the_model_and_the_large_world_pass_their_own_checks() {
    let mut churn = Churn::new(1);
    churn.run(10_000);
    churn.rest();
    Size::per_mille(3).exercise();
}

#[test]
fn a_small_crowd_of_clients_ends_equal_to_its_views() {
    let mut crowd = Crowd::new(4, 600);
    (0..150).for_each(|_| _ = crowd.step());
    crowd.settle_and_check();
}
