//! A query in a system declares just the values that it reads.

use shoal_query::Query;
use shoal_querylang::{Matches, QueryText, TextQuery, TextQueryError, TextQueryErrorKind};
use shoal_reg::{Name, World};

use crate::game::*;

struct Text<const N: usize>;

impl<const N: usize> QueryText for Text<N> {
    fn compile(world: &mut World) -> Result<TextQuery, TextQueryError> {
        let texts = [
            "Mode, Hp.now == 15, OwnedBy($this, \"Ann\"), Owes(_, _).amount > 0 order by Cargo.label",
            "Shop",
        ];
        TextQuery::compile(world, texts[N])
    }
}

#[test]
fn a_system_can_write_what_its_query_only_tests_for() {
    fn flee(weak: Matches<Text<0>>, mut modes: Query<&mut Mode>) {
        for row in &weak.run().unwrap() {
            *modes.get_mut(row["this"]).unwrap() = Mode::Fleeing;
        }
    }
    let mut world = small_world();
    world.add_index::<Hp>();
    world.add_index::<Name>();
    world.run_system(flee).unwrap();
    assert_eq!(ask(&world, "Mode == Fleeing"), "hauler");
}

#[test]
#[should_panic(expected = "both reads and writes component `querylang::game::Hp`")]
fn writing_a_compared_component_is_a_conflict() {
    _ = small_world().run_system(|_: Matches<Text<0>>, _: Query<&mut Hp>| {});
}

#[test]
#[should_panic(expected = "both reads and writes component `querylang::game::Cargo`")]
fn writing_a_key_is_a_conflict() {
    _ = small_world().run_system(|_: Matches<Text<0>>, _: Query<&mut Cargo>| {});
}

#[test]
fn a_query_that_does_not_compile_says_so_at_each_run() {
    let result = small_world().run_system(|bad: Matches<Text<1>>| bad.run()).unwrap();
    assert_eq!(result.unwrap_err().kind(), TextQueryErrorKind::UnknownName);
}
