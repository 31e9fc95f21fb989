//! The rows that spawn, despawn, add and remove, and the memory rows.

use bytemuck::cast_slice;
use legion::storage::Component;
use legion::systems::CommandBuffer;
use legion::{Entity, IntoQuery, IntoSoa, Resources, World, component};
use workload::data::EXTRA;
use workload::store::{direct, memory, prepared, round_trip};
use workload::{Route, rows};

use crate::store::*;

pub fn routes() -> Vec<Route> {
    let buffer = |store: &mut Legion| (CommandBuffer::new(&store.0), Resources::default());
    let mut routes = vec![
        direct(&rows::SPAWN_BATCH, "extend by columns", spawn_columns),
        direct(&rows::SPAWN_BATCH, "extend", spawn_batch),
        direct(&rows::SPAWN_EACH, "push", spawn_each),
        direct(&rows::DESPAWN_EACH, "remove", despawn_each),
        prepared(&rows::DESPAWN_ALL, "collected, backwards", |_| Vec::new(), despawn_all),
        prepared(&rows::DEFERRED, "CommandBuffer", buffer, defer),
    ];
    for row in [&rows::TOGGLE_2, &rows::TOGGLE_10, &rows::TOGGLE_SPARSE] {
        routes.push(round_trip(row, "add_component", |_| Vec::new(), add_listed, remove_listed));
    }
    for row in [&rows::BULK_2, &rows::BULK_10] {
        routes.push(round_trip(row, "collected, backwards", |_| Vec::new(), add_all, remove_all));
    }
    for row in [&rows::HALF_2, &rows::HALF_10] {
        routes.push(round_trip(row, "backwards", |_| Vec::new(), add_picked, remove_all));
    }
    routes.extend(memory::<Legion>());
    routes
}

fn spawn_columns(f: &mut Fixture) {
    let columns = (
        cast_slice::<_, Pos>(&f.input.pos).to_vec(),
        cast_slice::<_, Vel>(&f.input.vel).to_vec(),
        cast_slice::<_, Acc>(&f.input.acc).to_vec(),
        cast_slice::<_, Rot>(&f.input.rot).to_vec(),
    );
    f.store.0.extend(columns.into_soa());
}

fn spawn_batch(f: &mut Fixture) {
    f.store.0.extend(f.input.rows().map(|(p, v, a, r)| (Pos(p), Vel(v), Acc(a), Rot(r))));
}

fn spawn_each(f: &mut Fixture) {
    for (p, v, a, r) in f.input.rows() {
        f.store.0.push((Pos(p), Vel(v), Acc(a), Rot(r)));
    }
}

fn despawn_each(f: &mut Fixture) {
    f.ids.iter().for_each(|&id| assert!(f.store.0.remove(id)));
}

/// Edits the last row first, so that no row has to move into a hole.
fn backwards<T: Component>(
    f: &mut Fixture,
    ids: &mut Vec<Entity>,
    edit: impl Fn(&mut World, Entity),
) {
    ids.clear();
    Entity::query().filter(component::<T>()).for_each(&f.store.0, |&id| ids.push(id));
    ids.iter().rev().for_each(|&id| edit(&mut f.store.0, id));
}

fn despawn_all(f: &mut Fixture, ids: &mut Vec<Entity>) {
    backwards::<Extra>(f, ids, |world, id| assert!(world.remove(id)));
}

fn add(world: &mut World, id: Entity) {
    world.entry(id).unwrap().add_component(Extra(EXTRA));
}

fn remove(world: &mut World, id: Entity) {
    world.entry(id).unwrap().remove_component::<Extra>();
}

fn add_listed(f: &mut Fixture, _: &mut Vec<Entity>) {
    f.ids.iter().for_each(|&id| add(&mut f.store.0, id));
}

fn remove_listed(f: &mut Fixture, _: &mut Vec<Entity>) {
    f.ids.iter().for_each(|&id| remove(&mut f.store.0, id));
}

fn add_picked(f: &mut Fixture, _: &mut Vec<Entity>) {
    f.ids.iter().rev().for_each(|&id| add(&mut f.store.0, id));
}

fn add_all(f: &mut Fixture, ids: &mut Vec<Entity>) {
    backwards::<Pos>(f, ids, add);
}

fn remove_all(f: &mut Fixture, ids: &mut Vec<Entity>) {
    backwards::<Extra>(f, ids, remove);
}

fn defer(f: &mut Fixture, (buffer, resources): &mut (CommandBuffer, Resources)) {
    f.ids.iter().for_each(|&id| buffer.add_component(id, Extra(EXTRA)));
    buffer.flush(&mut f.store.0, resources);
}
