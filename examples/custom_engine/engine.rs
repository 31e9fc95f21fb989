//! The engine: a store for a world, and two system parameters of its own.

use shoal_ent::Store;
use shoal_orch::{Access, Context, Setup, State, SystemParam};
use shoal_query::{Query, QueryCache, QueryData, ReadOnlyQueryData};

/// What systems run on. One that takes `&mut Engine` runs alone, and may write.
pub(crate) struct Engine {
    pub(crate) store: Store,
    pub(crate) frame: u32,
    queries: QueryCache,
}

impl Engine {
    pub(crate) fn new() -> Self {
        let store = Store::new();
        Self { queries: QueryCache::new(&store), store, frame: 0 }
    }

    pub(crate) fn query<D: ReadOnlyQueryData>(&self) -> Query<'_, '_, D> {
        self.queries.query(&self.store)
    }

    pub(crate) fn query_mut<D: QueryData>(&mut self) -> Query<'_, '_, D> {
        self.queries.query_mut(&mut self.store)
    }
}

impl State for Engine {}

/// The engine, to read. Systems that take it can run side by side.
pub(crate) struct View<'a>(pub(crate) &'a Engine);

// SAFETY: it only reads, and declares that it reads everything.
unsafe impl SystemParam<Engine> for View<'_> {
    type Cache = ();
    type Item<'a> = View<'a>;

    fn init(_: &mut Engine, setup: &mut Setup) {
        setup.declare(Access::new().read_all());
    }

    unsafe fn fetch<'a>(_: &'a mut (), context: Context<'a, Engine>) -> View<'a> {
        View(context.state())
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
