//! Prefabs.

use std::collections::BTreeSet;

use crate::prelude::*;

use crate::{Aim, Cell, spawn, world};

#[derive(Component, Clone)]
struct Knight;

#[derive(Component, Clone)]
#[component(sparse)]
struct Glow;

struct Weapon;
struct Shield;
struct Gem;

fn sword() -> Prefab<Slot<Gem>> {
    Prefab::of(Cell(2))
        .child(Gem, &Prefab::of(Cell(3)).with(Glow))
        .with_fn(|own| Aim(own.slot(Gem).entity()))
}

fn knight() -> Prefab<Slot<Weapon, Slot<Shield>, Slot<Gem>>> {
    let body = Prefab::of(Knight).with(Cell(1)).child(Shield, &Prefab::of(Cell(4)));
    body.child(Weapon, &sword()).with_fn(|own| Aim(own.slot(Weapon).slot(Gem).entity()))
}

#[test]
fn a_variant_replaces_single_components_of_a_bundle() {
    let mut world = world();
    let base = Prefab::of((Knight, (Cell(1), Glow)));
    for (prefab, cell, glows) in [(base.with(Cell(2)).without::<Glow>(), 2, false), (base, 1, true)]
    {
        for count in [1, 40] {
            let entity = prefab.spawn_batch(&mut world, vec![(); count])[count - 1].entity();
            assert!(world.has::<Knight>(entity) && world.has::<Glow>(entity) == glows);
            assert_eq!(world.get::<Cell>(entity), Some(&Cell(cell)));
        }
    }
    assert!(std::panic::catch_unwind(|| drop(Prefab::of((Cell(1), (Cell(2),))))).is_err());
}

#[test]
fn nested_prefabs_on_recycled_ids_make_each_child_once() {
    // One by one, by columns, and across chunks.
    for count in [0, 1, 40, 4100] {
        let mut world = world();
        let old: [_; 30] = spawn(&mut world);
        old.windows(2).for_each(|pair| world.set_parent(pair[1], pair[0]).unwrap());
        world.despawn(old[0]).unwrap();

        let knights = knight().spawn_batch(&mut world, (0..count).map(|i| Cell(i as u8)));
        let mut seen = BTreeSet::new();
        for (i, knight) in knights.iter().enumerate() {
            let (root, sword) = (knight.entity(), knight.slot(Weapon));
            let below = [knight.slot(Shield).entity(), sword.entity(), sword.slot(Gem).entity()];
            assert!(world.descendants(root).eq(below) && world.parent(below[2]) == Some(below[1]));
            assert_eq!(below.map(|id| world.get::<Cell>(id).unwrap().0), [4, 2, 3]);
            assert_eq!([root, below[1]].map(|id| world.get::<Aim>(id).unwrap().0), [below[2]; 2]);
            assert!(world.get::<Cell>(root) == Some(&Cell(i as u8)) && world.has::<Glow>(below[2]));
            seen.extend(below.into_iter().chain([root]));
        }
        assert_eq!((seen.len(), world.len()), (4 * count, 4 * count));
    }
}

#[test]
fn a_variant_leaves_its_base_as_it_was() {
    let (mut world, base) = (world(), knight());
    let variant = base.with(Cell(9)).without::<Aim>().replace_child(Weapon, &sword().with(Cell(8)));
    let [new, old] = [variant, base].map(|prefab| {
        let knight = prefab.spawn(&mut world, ());
        let (root, sword) = (knight.entity(), knight.slot(Weapon).entity());
        assert!(world.has::<Knight>(root) && world.parent(sword) == Some(root));
        ([root, sword].map(|id| world.get::<Cell>(id).unwrap().0), world.has::<Aim>(root))
    });
    assert_eq!((new, old), (([9, 8], false), ([1, 2], true)));
}

#[test]
fn observers_see_a_finished_instance() {
    let mut world = world();
    world.on_replace::<Cell>(|_, _, _, _| panic!("an override is not an overwrite"));
    world.on_add::<Knight>(|knight, world, commands| {
        let sum = world.get::<Cell>(knight).unwrap().0 + world.descendants(knight).count() as u8;
        commands.spawn(Cell(sum));
    });
    knight().spawn(&mut world, Cell(50));
    assert_eq!(world.index::<Cell>().get(&53).count(), 1);
}

#[test]
fn a_reserved_instance_can_be_used_before_it_exists() {
    let mut world = world();
    let knight = world.run_system(|mut commands: Commands, mut spawner: Spawner| {
        let knight = knight().reserve(&mut spawner, &mut commands, ());
        commands.despawn(knight.slot(Weapon).entity());
        knight
    });
    let knight = knight.unwrap();
    assert!(world.descendants(knight.entity()).eq([knight.slot(Shield).entity()]));
}

#[test]
fn an_instance_gets_what_it_requires_and_an_override_is_not_made_twice() {
    #[derive(Component, Clone)]
    #[require(Cell(5))]
    struct Ship;

    let mut world = World::new();
    world.on_replace::<Cell>(|_, _, _, _| panic!("the required value was made in vain"));
    let ship = Prefab::of(Ship).child((), &Prefab::of(Ship));
    for count in [1, 40] {
        for instance in ship.spawn_batch(&mut world, vec![Cell(1); count]) {
            let cells =
                [instance.entity(), instance.slot(()).entity()].map(|it| world.get::<Cell>(it));
            assert_eq!(cells, [Some(&Cell(1)), Some(&Cell(5))]);
        }
    }
    let overridden = Prefab::new().spawn(&mut world, Ship).entity();
    assert_eq!(world.get::<Cell>(overridden), Some(&Cell(5)));
}

#[test]
fn a_panic_leaves_no_part_of_an_instance() {
    #[derive(Component)]
    struct Brittle;
    impl Clone for Brittle {
        fn clone(&self) -> Self {
            panic!("it broke")
        }
    }

    let (mut world, prefab) = (World::new(), Prefab::of(Brittle).child((), &Prefab::of(Cell(1))));
    let reserved = prefab.clone();
    let routes: [&dyn Fn(&mut World); 2] = [&|world| _ = prefab.spawn(world, ()), &|world| {
        let prefab = reserved.clone();
        _ = world.run_system(move |mut spawner: Spawner, mut commands: Commands| {
            prefab.reserve(&mut spawner, &mut commands, ());
        });
    }];
    for route in routes {
        assert!(
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| route(&mut world))).is_err()
        );
        assert!(world.is_empty());
    }
}
