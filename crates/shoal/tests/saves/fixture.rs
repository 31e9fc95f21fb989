//! Files of format 1, which must load for ever. They are never written again.

use shoal_ecs::prelude::*;

use crate::game::{self, Frozen, Hit, Hp, Name, Pos, Score, Spark, Stunned, Target};

fn check(file: &[u8]) {
    let mut world = game::loaded(file);
    assert_eq!((world.len(), world.resource::<Score>()), (100, &Score(42)));
    let hero = world.query::<(&Name, &Target, &Spark, &Frozen)>();
    let (name, target, spark, _) = hero.single().unwrap();
    assert_eq!((&*name.0, *spark.heat, *spark.age), ("Ada", 1.5, 300));
    let foe = world.query::<(&Pos, &Hp, &Stunned)>().get(target.0).unwrap();
    assert_eq!(foe, (&Pos(7.0, 0.5), &Hp(7), &Stunned(2)));
    assert_eq!(world.checksum().unwrap(), 0x2164_8c70_c68a_082d);
    let read =
        |mut hits: EventReader<Hit>| hits.read().map(|hit| hit.0.index()).collect::<Vec<_>>();
    assert_eq!(world.run_system(read).unwrap(), [7, 100]);
    assert_eq!(world.spawn(()).to_string(), "3v2");
}

#[test]
fn format_1_loads() {
    check(include_bytes!("fixtures/format-1.shoal"));
}

#[test]
fn format_1_with_zstd_loads_or_asks_for_the_feature() {
    let file = include_bytes!("fixtures/format-1-zstd.shoal");
    if cfg!(feature = "zstd") {
        check(file);
    } else {
        assert!(game::refusal(&mut game::world(), file).to_string().contains("`zstd` feature"));
    }
}
