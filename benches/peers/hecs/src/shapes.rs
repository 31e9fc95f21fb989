//! The rows for other shapes of query: a long closure, and 1 to 10 terms.

use hecs::PreparedQuery;
use workload::kernel::{push, voyage};
use workload::store::prepared;
use workload::{Route, rows};

use crate::queries::Orbiting;
use crate::store::*;

macro_rules! terms {
    ($row:expr, $($value:ident $term:ident)*) => {{
        let prepare = |_: &mut Hecs| PreparedQuery::<(&mut Pos, $(&$term),*)>::new();
        prepared($row, "PreparedQuery", prepare, |fixture, query| {
            let rows = query.query_mut(&mut fixture.store.0);
            rows.for_each(|(pos, $($value),*)| push(&mut pos.0, [$(&$value.0),*]));
        })
    }};
}

pub fn routes() -> Vec<Route> {
    let closure = prepared(&rows::CLOSURE, "PreparedQuery", |_| Orbiting::new(), long_closure);
    workload::with_terms!(terms).into_iter().chain([closure]).collect()
}

fn long_closure(f: &mut Fixture, query: &mut Orbiting) {
    query.query_mut(&mut f.store.0).for_each(|(x, y, z, dx, dy, dz)| {
        voyage(&mut x.0, &mut y.0, &mut z.0, &mut dx.0, &mut dy.0, &mut dz.0);
    });
}
