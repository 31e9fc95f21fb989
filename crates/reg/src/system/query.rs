//! Queries as system parameters, and the access that they declare.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use shoal_comp::Registry;
use shoal_ids::{ComponentId, Tick};
use shoal_orch::{Access, Context, Filter, Key, ParamError, Setup, SystemParam};
use shoal_query::__private::{Erased, FilterTerm, Requirement, Signature, Term};
use shoal_query::{Query, QueryData, QueryFilter, QueryState};

use crate::World;
use crate::change::{Cursor, Subject};

/// What a system keeps for one query. Only one with a change filter has a cursor.
pub struct KeptQuery<D: Term, F: FilterTerm> {
    state: QueryState<Erased<D>, Erased<F>>,
    cursor: Option<Cursor>,
}

impl<D: Term, F: FilterTerm> KeptQuery<D, F> {
    pub(crate) fn keep_to_tag(&mut self, tag: ComponentId) {
        self.state.keep_to_tag(tag);
    }
}

// SAFETY: the parameter declares every component that the query reads, writes or watches, with a filter that
// all of its matches pass.
unsafe impl<D: QueryData, F: QueryFilter> SystemParam<World> for Query<'_, '_, D, F> {
    #[doc(hidden)]
    type Cache = KeptQuery<D::Term, F::Term>;
    type Item<'w> = Query<'w, 'w, D, F>;

    fn init(world: &mut World, setup: &mut Setup) -> Self::Cache {
        let state = QueryState::new(world);
        setup.declare(access(state.signature(), world.store.registry()));
        let cursor = || {
            let (signature, registry) = (state.signature(), world.store.registry());
            let watched = signature.watched_rows.iter().chain(&signature.watched_pages);
            // Filters do not part a reader from a writer: a row that later comes to match brings
            // its stamp along, and must be before or after the cursor whatever the threads did.
            for &id in watched.clone() {
                setup.order_by(Access::new().read(key(id, registry), &Filter::any()));
            }
            let subject = Subject::components(watched.map(|&id| registry.descriptor(id)));
            Cursor::in_changes(world, setup, subject)
        };
        let cursor = QueryState::<D, F>::READS_CHANGES.then(cursor);
        KeptQuery { state, cursor }
    }

    fn refresh(kept: &mut Self::Cache, world: &mut World) {
        kept.cursor.iter_mut().for_each(|cursor| cursor.refresh(world));
    }

    #[inline]
    unsafe fn fetch<'w>(kept: &'w mut Self::Cache, context: Context<'w, World>) -> Self::Item<'w> {
        let world = context.state();
        let cursor = kept.cursor.as_ref().filter(|_| QueryState::<D, F>::READS_CHANGES);
        let since = cursor.map_or(Tick::ZERO, |cursor| cursor.since(world));
        let sees_restores = cursor.is_some_and(Cursor::sees_restores);
        // SAFETY: the query's access is declared, so nothing that conflicts with it is in use.
        unsafe { kept.state.query_since(&world.store, since, world.store.tick(), sees_restores) }
            .cast()
    }

    #[inline]
    unsafe fn finish(kept: &mut Self::Cache, context: Context<'_, World>) {
        if QueryState::<D, F>::READS_CHANGES {
            kept.cursor.iter_mut().for_each(|cursor| cursor.catch_up(context.state()));
        }
    }
}

fn access(signature: &Signature, registry: &Registry) -> Access {
    let key = |id| key(id, registry);
    let (rows, chunks) = (filter(signature, registry, true), filter(signature, registry, false));
    let mut access = Access::new();
    for &id in &signature.writes {
        access = access.write(key(id), &rows);
    }
    for &id in signature.reads.iter().chain(&signature.watched_rows) {
        access = access.read(key(id), &rows);
    }
    for &id in &signature.linked_reads {
        access = access.read(key(id), &Filter::any());
    }
    // A page's mark is shared by all of its rows: those of a chunk, or any at all if it is sparse.
    for &id in &signature.watched_pages {
        let in_table = registry.descriptor(id).storage().is_table();
        access = access.read(key(id), &if in_table { chunks.clone() } else { Filter::any() });
    }
    access
}

fn key(component: ComponentId, registry: &Registry) -> Key {
    let (id, name) = registry.descriptor(component).rust_type().expect("the query is typed");
    Key::new(id, "component", name)
}

/// What every match of `signature` passes, leaving out sparse components unless `sparse`.
fn filter(signature: &Signature, registry: &Registry, sparse: bool) -> Filter {
    let demands = |needs: &[Requirement], demand: fn(Key) -> Filter| {
        let counted = needs.iter().filter(|need| sparse || !need.sparse);
        counted.map(|need| demand(key(need.component, registry))).fold(Filter::any(), Filter::and)
    };
    let own = demands(&signature.required, Filter::with)
        .and(demands(&signature.excluded, Filter::without));
    let either = |any: &Vec<Signature>| {
        any.iter().map(|one| filter(one, registry, sparse)).reduce(Filter::or)
    };
    signature.alternatives.iter().filter_map(either).fold(own, Filter::and)
}

/// The one entity that matches a query.
///
/// If none or several do, the system does not run and the caller gets an error; as an `Option` it
/// is then `None`.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
/// let mut world = World::new();
/// world.spawn(Hp(10));
/// assert_eq!(world.run_system(|hp: Single<&Hp>| hp.0)?, 10);
/// world.spawn(Hp(20));
/// assert!(world.run_system(|hp: Single<&Hp>| hp.0).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Single<'w, D: QueryData, F: QueryFilter = ()>(D::Item<'w>, PhantomData<F>);

impl<'w, D: QueryData, F: QueryFilter> Single<'w, D, F> {
    /// The entity's item.
    pub fn into_inner(self) -> D::Item<'w> {
        self.0
    }
}

impl<'w, D: QueryData, F: QueryFilter> Deref for Single<'w, D, F> {
    type Target = D::Item<'w>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<D: QueryData, F: QueryFilter> DerefMut for Single<'_, D, F> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// A parameter that is made from a query, and checked by `$check` if that is given.
macro_rules! single {
    ($param:ty => $item:ty, |$found:ident| $make:expr $(, $check:ident)?) => {
        // SAFETY: `Query<D, F>` declares the access, and every method here goes through that query.
        unsafe impl<D: QueryData, F: QueryFilter> SystemParam<World> for $param {
            #[doc(hidden)]
            type Cache = KeptQuery<D::Term, F::Term>;
            type Item<'w> = $item;

            fn init(world: &mut World, setup: &mut Setup) -> Self::Cache {
                Query::<D, F>::init(world, setup)
            }

            fn refresh(kept: &mut Self::Cache, world: &mut World) {
                Query::<D, F>::refresh(kept, world);
            }

            $(unsafe fn $check(
                kept: &mut Self::Cache,
                context: Context<'_, World>,
            ) -> Result<(), ParamError> {
                // SAFETY: passed on from the caller.
                let query = unsafe { Query::<D, F>::fetch(kept, context) };
                query.single().map(drop).map_err(|error| ParamError::new(format_args!("{error}")))
            })?

            unsafe fn fetch<'w>(kept: &'w mut Self::Cache, context: Context<'w, World>) -> $item {
                // SAFETY: passed on from the caller.
                let found = unsafe { Query::<D, F>::fetch(kept, context) }.into_single();
                let $found = found.map(|item| Single(item, PhantomData));
                $make
            }

            unsafe fn finish(kept: &mut Self::Cache, context: Context<'_, World>) {
                // SAFETY: passed on from the caller.
                unsafe { Query::<D, F>::finish(kept, context) }
            }
        }
    };
}

single!(Option<Single<'_, D, F>> => Option<Single<'w, D, F>>, |found| found.ok());
// The query can fail after the check only if another member of a `ParamSet` changed what it watches.
single!(Single<'_, D, F> => Single<'w, D, F>, |found| found.unwrap_or_else(|e| panic!("{e}")), check);

impl<'w, D: QueryData<Item<'w>: fmt::Debug>, F: QueryFilter> fmt::Debug for Single<'w, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Single").field(&self.0).finish()
    }
}
