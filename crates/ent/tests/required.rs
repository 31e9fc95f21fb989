//! Required components come on every route, and a builder keeps the last value of a type.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use shoal_ent::{BundleBuilder, Selection, Store};
use shoal_ids::Entity;
use shoal_macros::Component;

#[derive(Component, Clone, Debug, Default, PartialEq)]
#[require(Mass(1), Team::Blue)]
struct Body;
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[require(Body, Mass = Mass(50), Label("ship".into()))]
struct Ship;
#[derive(Component, Clone, Debug, PartialEq)]
#[component(tracked)]
struct Mass(u32);
#[derive(Component, Clone, Debug, PartialEq)]
#[component(sparse)]
struct Label(String);
#[derive(Component, Clone, Debug, PartialEq)]
enum Team {
    Blue,
}

const COUNT: usize = 5_000;

#[track_caller]
fn assert_ship(store: &Store, entity: Entity, mass: u32, label: &str) {
    assert!(store.has::<Ship>(entity) && store.has::<Body>(entity));
    assert_eq!(store.get::<Team>(entity), Some(&Team::Blue));
    assert_eq!(store.get::<Mass>(entity), Some(&Mass(mass)));
    assert_eq!(store.get::<Label>(entity), Some(&Label(label.into())));
}

#[test]
fn every_spawn_adds_them_with_no_table_in_between() {
    let (mut store, mut ships) = (Store::new(), Vec::new());
    store.spawn_batch(vec![Ship; COUNT], &mut ships);
    store.spawn_in_place::<Ship>(COUNT, &mut ships, |_, _| {});
    ships.push(store.spawn(Ship));
    ships.push(store.spawn_built(BundleBuilder::new().add(Ship)).unwrap());
    ships.iter().for_each(|&ship| assert_ship(&store, ship, 50, "ship"));
    let given = store.spawn((Ship, Mass(7)));
    assert_ship(&store, given, 7, "ship");
    assert_eq!(store.rows().catalog().tables().len(), 2, "the root, and that of ships");
}

#[test]
fn every_insert_adds_only_what_an_entity_lacks() {
    let routes: [fn(&mut Store, &[Entity], &mut Selection); 4] = [
        |store, all, _| all.iter().for_each(|&entity| store.insert(entity, Ship).unwrap()),
        |store, all, _| all.iter().for_each(|&entity| store.insert_if_new(entity, Ship).unwrap()),
        |store, all, _| store.insert_each(all, &mut std::iter::repeat(Ship), &mut |_| panic!()),
        |store, _, selection| _ = store.insert_selected(selection, Ship),
    ];
    for (route, step) in routes.into_iter().flat_map(|route| [(route, 1), (route, 5)]) {
        let (mut store, mut selection) = (Store::new(), Selection::new());
        let spawn = |n: usize| match n % 3 {
            0 => store.spawn(()),
            1 => store.spawn(Mass(2)),
            _ => store.spawn(Label("own".into())),
        };
        let all: Vec<_> = (0..COUNT * 2).map(spawn).collect();
        let chosen: Vec<_> = all.iter().copied().step_by(step).collect();
        store.select_entities(&chosen, &mut selection);
        route(&mut store, &chosen, &mut selection);
        for (n, entity) in all.into_iter().enumerate() {
            match n % step {
                0 => {
                    assert_ship(&store, entity, [50, 2, 50][n % 3], ["ship", "ship", "own"][n % 3])
                }
                _ => assert!(!store.has::<Body>(entity)),
            }
        }
    }
}

#[test]
fn an_exchange_that_removes_a_requirement_makes_it_afresh() {
    let (mut store, mut selection) = (Store::new(), Selection::new());
    let entity = store.spawn((Mass(2), Label("own".into())));
    store.select_entities(&[entity], &mut selection);
    store.exchange_selected::<(Mass, Label), _>(&mut selection, Ship);
    assert_ship(&store, entity, 50, "ship");
}

#[test]
#[should_panic(expected = "cycle: `Hen` -> `Egg` -> `Hen`")]
fn a_cycle_is_named() {
    #[derive(Component, Default)]
    #[require(Egg)]
    struct Hen;
    #[derive(Component, Default)]
    #[require(Hen)]
    struct Egg;
    #[derive(Component)]
    #[require(Hen)]
    struct Farm;
    Store::new().spawn(Farm);
}

#[derive(Component, Clone)]
struct Counted(Arc<()>);

#[test]
fn a_panicking_value_changes_nothing_and_leaks_nothing() {
    fn broken() -> Mass {
        panic!("no mass")
    }
    #[derive(Component, Clone)]
    #[require(Label("first".into()), broken())]
    struct Doomed;

    let (mut store, mut selection, alive) = (Store::new(), Selection::new(), Arc::new(()));
    let entity = store.spawn(());
    store.select_entities(&[entity], &mut selection);
    let bundle = || (Doomed, Counted(alive.clone()));
    let routes: [&mut dyn FnMut(&mut Store); 4] = [
        &mut |store| _ = store.insert_selected(&mut selection, bundle()),
        &mut |store| _ = store.spawn(bundle()),
        &mut |store| _ = store.insert(entity, bundle()),
        &mut |store| store.spawn_batch([bundle()], &mut Vec::new()),
    ];
    for route in routes {
        assert!(catch_unwind(AssertUnwindSafe(|| route(&mut store))).is_err());
        assert_eq!((store.len(), store.components(entity).unwrap().count()), (1, 0));
        assert_eq!(Arc::strong_count(&alive), 1);
    }
}

#[test]
fn of_two_values_in_a_builder_the_last_wins() {
    let (mut store, mut builder, first) = (Store::new(), BundleBuilder::new(), Arc::new(()));
    builder
        .add((Mass(1), Counted(first.clone()), Team::Blue))
        .add((Counted(Arc::new(())), Mass(2)));
    let entity = store.spawn_built(&mut builder).unwrap();
    assert_eq!((store.get::<Mass>(entity), Arc::strong_count(&first)), (Some(&Mass(2)), 1));
    assert!(
        store.has::<Team>(entity) && !Arc::ptr_eq(&store.get::<Counted>(entity).unwrap().0, &first)
    );
}

#[test]
fn a_generic_type_is_told_to_declare_its_clone() {
    #[derive(Component, Clone)]
    struct Wrapper<T>(T);
    let mut store = Store::new();
    let entity = store.spawn(Wrapper(1));
    let error = store.clone_components(&[entity], &|_| true).unwrap_err().to_string();
    assert!(error.contains("#[component(clone)]"), "{error}");
}
