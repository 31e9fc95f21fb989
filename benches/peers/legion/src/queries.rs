//! The iteration and seek rows.

use bytemuck::{cast_slice, cast_slice_mut};
use legion::{EntityStore, IntoQuery, Query, Read, Write};
use workload::digest::tally;
use workload::kernel::{advance, advance_flat, advance_rows, orbit_rows};
use workload::store::{direct, prepared};
use workload::{Route, rows};

use crate::store::*;

type Moving = Query<(Write<Pos>, Read<Vel>)>;
type Orbiting = Query<(Write<X>, Write<Y>, Write<Z>, Write<Dx>, Write<Dy>, Write<Dz>)>;

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        prepared(&rows::MOVE_FLAT, "chunk slices", |_| Moving::new(), move_flat),
        prepared(&rows::MOVE_LOOP, "iter_mut", |_| Moving::new(), move_loop),
        prepared(&rows::ORBIT, "chunk slices", |_| Orbiting::new(), orbit_slices),
        direct(&rows::GET, "entry_ref", get),
    ];
    for row in [&rows::MOVE_10K, &rows::MOVE_1M, &rows::FRAGMENTED] {
        routes.push(prepared(row, "iter_mut", |_| Moving::new(), move_loop));
        routes.push(prepared(row, "for_each_mut", |_| Moving::new(), move_each));
        routes.push(prepared(row, "chunk slices", |_| Moving::new(), move_slices));
    }
    for row in [&rows::SEEK_10K, &rows::SEEK_1M] {
        routes.push(prepared(row, "Query::get", |_| Read::<Pos>::query(), seek));
        routes.push(direct(row, "entry_ref", get));
    }
    routes
}

fn move_each(f: &mut Fixture, query: &mut Moving) {
    query.for_each_mut(&mut f.store.0, |(pos, vel)| advance(&mut pos.0, &vel.0));
}

fn move_slices(f: &mut Fixture, query: &mut Moving) {
    for chunk in query.iter_chunks_mut(&mut f.store.0) {
        let (pos, vel) = chunk.into_components();
        advance_rows(cast_slice_mut(pos), cast_slice(vel));
    }
}

fn move_flat(f: &mut Fixture, query: &mut Moving) {
    for chunk in query.iter_chunks_mut(&mut f.store.0) {
        let (pos, vel) = chunk.into_components();
        advance_flat(cast_slice_mut(pos), cast_slice(vel));
    }
}

fn move_loop(f: &mut Fixture, query: &mut Moving) {
    for (pos, vel) in query.iter_mut(&mut f.store.0) {
        advance(&mut pos.0, &vel.0);
    }
}

fn orbit_slices(f: &mut Fixture, query: &mut Orbiting) {
    for chunk in query.iter_chunks_mut(&mut f.store.0) {
        let (x, y, z, dx, dy, dz) = chunk.into_components();
        orbit_rows(
            cast_slice_mut(x),
            cast_slice_mut(y),
            cast_slice_mut(z),
            cast_slice_mut(dx),
            cast_slice_mut(dy),
            cast_slice_mut(dz),
        );
    }
}

fn seek(f: &mut Fixture, query: &mut Query<Read<Pos>>) {
    let world = &f.store.0;
    f.found = f.ids.iter().fold(0, |sum, &id| tally(sum, &query.get(world, id).unwrap().0));
}

fn get(f: &mut Fixture) {
    f.found = f.ids.iter().fold(0, |sum, &id| {
        tally(sum, &f.store.0.entry_ref(id).unwrap().get_component::<Pos>().unwrap().0)
    });
}
