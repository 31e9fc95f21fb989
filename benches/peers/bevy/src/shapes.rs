//! The rows for other shapes of query: a list of entities, a long closure, and 1 to 10 terms.

use bevy_ecs::prelude::*;
use workload::digest::tally;
use workload::kernel::{push, voyage};
use workload::store::prepared;
use workload::{Route, rows};

use crate::queries::{Orbiting, query};
use crate::store::*;

macro_rules! terms {
    ($row:expr, $($value:ident $term:ident)*) => {
        prepared($row, "for_each", query::<(&mut Pos, $(&$term),*)>, |fixture, query| {
            query.iter_mut(&mut fixture.store.0).for_each(|(mut pos, $($value),*)| {
                push(&mut pos.bypass_change_detection().0, [$(&$value.0),*]);
            });
        })
    };
}

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        prepared(&rows::PICK, "iter_many", query, pick),
        prepared(&rows::CLOSURE, "for_each", query, long_closure),
    ];
    routes.extend(workload::with_terms!(terms));
    routes
}

fn pick(f: &mut Fixture, state: &mut QueryState<&'static Pos>) {
    let picked = state.iter_many(&f.store.0, &f.ids).flatten();
    f.found = picked.fold(0, |sum, pos| tally(sum, &pos.0));
}

fn long_closure(f: &mut Fixture, query: &mut Orbiting) {
    query.iter_mut(&mut f.store.0).for_each(|mut row| {
        voyage(
            &mut row.0.bypass_change_detection().0,
            &mut row.1.bypass_change_detection().0,
            &mut row.2.bypass_change_detection().0,
            &mut row.3.bypass_change_detection().0,
            &mut row.4.bypass_change_detection().0,
            &mut row.5.bypass_change_detection().0,
        );
    });
}
