//! The rows for other shapes of query: a list of entities, a long closure, and 1 to 10 terms.

use workload::digest::tally;
use workload::kernel::{push, voyage};
use workload::store::direct;
use workload::{Route, rows};

use crate::store::*;

macro_rules! terms {
    ($row:expr, $($value:ident $term:ident)*) => {
        direct($row, "for_each", |fixture: &mut Fixture| {
            let mut query = fixture.store.0.query_mut::<(&mut Pos, $(&$term),*)>();
            query.for_each(|(pos, $($value),*)| push(&mut pos.0, [$(&$value.0),*]));
        })
    };
}

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        direct(&rows::PICK, "iter_many", pick),
        direct(&rows::CLOSURE, "for_each", long_closure),
    ];
    routes.extend(workload::with_terms!(terms));
    routes
}

fn pick(f: &mut Fixture) {
    let query = f.store.0.query::<&Pos>();
    f.found = query.iter_many(&f.ids).fold(0, |sum, pos| tally(sum, &pos.0));
}

fn long_closure(f: &mut Fixture) {
    let mut query = f.store.0.query_mut::<(&mut X, &mut Y, &mut Z, &mut Dx, &mut Dy, &mut Dz)>();
    query.for_each(|(x, y, z, dx, dy, dz)| {
        voyage(&mut x.0, &mut y.0, &mut z.0, &mut dx.0, &mut dy.0, &mut dz.0);
    });
}
