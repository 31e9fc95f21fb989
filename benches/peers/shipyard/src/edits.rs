//! The rows that spawn, despawn, add and remove, and the memory rows.
//!
//! Views are held across a whole loop, except on the sparse row, which compares calls on the
//! world. shipyard has no command buffer, so it sits out the deferred row.

use shipyard::sparse_set::SparseSet;
use shipyard::{AddComponent, Delete, EntitiesViewMut, IntoIter, View, ViewMut};
use workload::data::EXTRA;
use workload::store::{direct, memory, round_trip};
use workload::{Route, rows};

use crate::store::*;

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        direct(&rows::SPAWN_BATCH, "bulk_add_entity", spawn_batch),
        direct(&rows::SPAWN_EACH, "held views", spawn_each),
        direct(&rows::DESPAWN_EACH, "delete_entity", despawn_each),
        direct(&rows::DESPAWN_ALL, "delete_any", despawn_all),
        round_trip(&rows::TOGGLE_SPARSE, "World", |_| (), add_by_world, remove_by_world),
    ];
    for row in [&rows::TOGGLE_2, &rows::TOGGLE_10] {
        routes.push(round_trip(row, "held view", |_| (), add_listed, remove_listed));
    }
    for row in [&rows::BULK_2, &rows::BULK_10] {
        routes.push(round_trip(row, "held view, clear", |_| (), add_all, remove_all));
    }
    for row in [&rows::HALF_2, &rows::HALF_10] {
        routes.push(round_trip(row, "held view, clear", |_| (), add_listed, remove_all));
    }
    routes.extend(memory::<Shipyard>());
    routes
}

fn spawn_batch(f: &mut Fixture) {
    f.store.0.bulk_add_entity(f.input.rows().map(|(p, v, a, r)| (Pos(p), Vel(v), Acc(a), Rot(r))));
}

fn spawn_each(f: &mut Fixture) {
    type Views<'a> = (ViewMut<'a, Pos>, ViewMut<'a, Vel>, ViewMut<'a, Acc>, ViewMut<'a, Rot>);
    let (mut entities, (mut pos, mut vel, mut acc, mut rot)) =
        f.store.0.borrow::<(EntitiesViewMut, Views)>().unwrap();
    for (p, v, a, r) in f.input.rows() {
        let views = (&mut pos, &mut vel, &mut acc, &mut rot);
        entities.add_entity(views, (Pos(p), Vel(v), Acc(a), Rot(r)));
    }
}

fn despawn_each(f: &mut Fixture) {
    f.ids.iter().for_each(|&id| assert!(f.store.0.delete_entity(id)));
}

fn despawn_all(f: &mut Fixture) {
    f.store.0.delete_any::<SparseSet<Extra>>();
}

fn add_by_world(f: &mut Fixture, (): &mut ()) {
    f.ids.iter().for_each(|&id| f.store.0.add_component(id, Extra(EXTRA)));
}

fn remove_by_world(f: &mut Fixture, (): &mut ()) {
    f.ids.iter().for_each(|&id| f.store.0.delete_component::<Extra>(id));
}

fn add_listed(f: &mut Fixture, (): &mut ()) {
    let mut extra = f.store.0.borrow::<ViewMut<Extra>>().unwrap();
    f.ids.iter().for_each(|&id| extra.add_component_unchecked(id, Extra(EXTRA)));
}

fn remove_listed(f: &mut Fixture, (): &mut ()) {
    let mut extra = f.store.0.borrow::<ViewMut<Extra>>().unwrap();
    f.ids.iter().for_each(|&id| assert!(extra.delete(id)));
}

fn add_all(f: &mut Fixture, (): &mut ()) {
    f.store.0.run(|pos: View<Pos>, mut extra: ViewMut<Extra>| {
        pos.iter().with_id().for_each(|(id, _)| extra.add_component_unchecked(id, Extra(EXTRA)));
    });
}

fn remove_all(f: &mut Fixture, (): &mut ()) {
    f.store.0.run(|mut extra: ViewMut<Extra>| extra.clear());
}
