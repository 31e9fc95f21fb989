//! The rows for other shapes of query: a long closure, and 1 to 10 terms.

use hecs::PreparedQuery;
use workload::kernel::{push, voyage};
use workload::store::{direct, prepared};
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

macro_rules! sliced_terms {
    ($row:expr, $($value:ident $term:ident)*) => {
        direct($row, "archetype columns", |fixture: &mut Fixture| {
            // As arguments, the slices are known not to overlap.
            #[allow(clippy::too_many_arguments)]
            fn push_rows(pos: &mut [Pos], $($value: &[$term]),*) {
                $(let $value = &$value[..pos.len()];)*
                for row in 0..pos.len() {
                    push(&mut pos[row].0, [$(&$value[row].0),*]);
                }
            }
            for table in fixture.store.0.archetypes().filter(|table| !table.is_empty()) {
                let mut pos = table.get::<&mut Pos>().unwrap();
                push_rows(&mut pos, $(&table.get::<&$term>().unwrap()),*);
            }
        })
    };
}

pub fn routes() -> Vec<Route> {
    let closure = prepared(&rows::CLOSURE, "PreparedQuery", |_| Orbiting::new(), long_closure);
    let terms = [workload::with_terms!(terms), workload::with_terms!(sliced_terms)];
    terms.into_iter().flatten().chain([closure]).collect()
}

fn long_closure(f: &mut Fixture, query: &mut Orbiting) {
    query.query_mut(&mut f.store.0).for_each(|(x, y, z, dx, dy, dz)| {
        voyage(&mut x.0, &mut y.0, &mut z.0, &mut dx.0, &mut dy.0, &mut dz.0);
    });
}
