//! The engine: a store for a world, and the system parameters that reach it.

use std::collections::BTreeSet;
use std::sync::Mutex;

use shoal_ent::Store;
use shoal_ids::ComponentId;
use shoal_orch::{Access, Context, Filter, Key, Setup, State, SystemParam};
use shoal_query::{Query, QueryData, QueryFilter, QueryState};

/// What systems run on. A system that takes `&mut Engine` runs alone.
#[derive(Default)]
pub(crate) struct Engine {
    pub(crate) store: Store,
}

impl State for Engine {}

// SAFETY: `init` declares every component that the query reads or writes.
unsafe impl<D: QueryData + 'static, F: QueryFilter + 'static> SystemParam<Engine>
    for Query<'_, '_, D, F>
{
    type Cache = QueryState<D, F>;
    type Item<'a> = Query<'a, 'a, D, F>;

    fn init(engine: &mut Engine, setup: &mut Setup) -> Self::Cache {
        let state = QueryState::<D, F>::new(&mut engine.store);
        let key = |id: ComponentId| {
            let descriptor = engine.store.registry().descriptor(id);
            let name = intern(descriptor.short_name());
            Key::new(descriptor.type_id().expect("queries name Rust types"), "component", name)
        };
        // With this filter, a query `With<T>` does not conflict with one `Without<T>`.
        let required = state.required().map(key).map(Filter::with);
        let excluded = state.excluded().map(key).map(Filter::without);
        let matches = required.chain(excluded).fold(Filter::any(), Filter::and);

        let reads = state.reads().fold(Access::new(), |all, id| all.read(key(id), &matches));
        // A term that follows a link reads entities that need not match.
        let reads = state.linked_reads().fold(reads, |all, id| all.read(key(id), &Filter::any()));
        setup.declare(state.writes().fold(reads, |all, id| all.write(key(id), &matches)));
        state
    }

    unsafe fn fetch<'a>(
        state: &'a mut Self::Cache,
        context: Context<'a, Engine>,
    ) -> Self::Item<'a> {
        // SAFETY: the schedule runs nothing that conflicts with the declared access.
        unsafe { state.query_unchecked(&context.state().store) }
    }
}

type Edit = Box<dyn FnOnce(&mut Store) + Send>;

/// Edits that wait for the next sync point.
pub(crate) struct Later<'a>(&'a mut Vec<Edit>);

impl Later<'_> {
    pub(crate) fn push(&mut self, edit: impl FnOnce(&mut Store) + Send + 'static) {
        self.0.push(Box::new(edit));
    }
}

// SAFETY: the item touches nothing but its cache.
unsafe impl SystemParam<Engine> for Later<'_> {
    type Cache = Vec<Edit>;
    type Item<'a> = Later<'a>;

    fn init(_: &mut Engine, setup: &mut Setup) -> Vec<Edit> {
        setup.defer();
        Vec::new()
    }

    unsafe fn fetch<'a>(edits: &'a mut Vec<Edit>, _: Context<'a, Engine>) -> Later<'a> {
        Later(edits)
    }

    fn apply(edits: &mut Vec<Edit>, engine: &mut Engine) {
        edits.drain(..).for_each(|edit| edit(&mut engine.store));
    }

    fn discard(edits: &mut Vec<Edit>) {
        edits.clear();
    }
}

/// Keeps one copy of each name for good, since a key borrows its name for `'static`.
fn intern(name: String) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap();
    names.get(&*name).copied().unwrap_or_else(|| {
        let kept = &*name.leak();
        names.insert(kept);
        kept
    })
}
