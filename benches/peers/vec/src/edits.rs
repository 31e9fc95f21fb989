//! The rows that spawn, despawn, add and remove. An optional component is a column of `Option`s.

use workload::data::EXTRA;
use workload::store::{direct, prepared, round_trip};
use workload::{Route, V3, rows};

use crate::store::{Fixture, Plain};

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        direct(&rows::SPAWN_BATCH, "extend_from_slice", spawn_batch),
        direct(&rows::SPAWN_EACH, "push", spawn_each),
        direct(&rows::DESPAWN_EACH, "swap_remove", despawn_each),
        direct(&rows::DESPAWN_ALL, "truncate", despawn_all),
        prepared(&rows::DEFERRED, "list", |_| Vec::new(), defer),
    ];
    let one_by_one = [&rows::TOGGLE_2, &rows::TOGGLE_10, &rows::TOGGLE_SPARSE];
    for row in one_by_one.into_iter().chain([&rows::HALF_2, &rows::HALF_10]) {
        routes.push(round_trip(row, "index", |_| (), set_listed::<true>, set_listed::<false>));
    }
    for row in [&rows::BULK_2, &rows::BULK_10] {
        routes.push(round_trip(row, "fill", |_| (), set_all::<true>, set_all::<false>));
    }
    routes
}

fn spawn_batch(f: &mut Fixture) {
    let columns = &mut f.store.columns;
    columns.pos.extend_from_slice(&f.input.pos);
    columns.vel.extend_from_slice(&f.input.vel);
    columns.acc.extend_from_slice(&f.input.acc);
    columns.rot.extend_from_slice(&f.input.rot);
}

fn spawn_each(f: &mut Fixture) {
    let columns = &mut f.store.columns;
    for (pos, vel, acc, rot) in f.input.rows() {
        columns.pos.push(pos);
        columns.vel.push(vel);
        columns.acc.push(acc);
        columns.rot.push(rot);
    }
}

/// Rows have no stable ids, so a number past the end stands for the last row.
fn despawn_each(f: &mut Fixture) {
    let Plain { columns, extra, .. } = &mut f.store;
    for &id in &f.ids {
        let row = (id as usize).min(extra.len() - 1);
        columns.pos.swap_remove(row);
        columns.vel.swap_remove(row);
        extra.swap_remove(row);
    }
}

fn despawn_all(f: &mut Fixture) {
    let Plain { columns, extra, .. } = &mut f.store;
    let kept = extra.len() - f.ids.len();
    columns.pos.truncate(kept);
    columns.vel.truncate(kept);
    extra.truncate(kept);
}

fn set_listed<const PRESENT: bool>(f: &mut Fixture, (): &mut ()) {
    f.ids.iter().for_each(|&id| f.store.extra[id as usize] = PRESENT.then_some(EXTRA));
    std::hint::black_box(&mut f.store.extra);
}

fn set_all<const PRESENT: bool>(f: &mut Fixture, (): &mut ()) {
    f.store.extra.fill(PRESENT.then_some(EXTRA));
    std::hint::black_box(&mut f.store.extra);
}

fn defer(f: &mut Fixture, list: &mut Vec<(u32, V3)>) {
    f.ids.iter().for_each(|&id| list.push((id, EXTRA)));
    list.drain(..).for_each(|(id, value)| f.store.extra[id as usize] = Some(value));
}
