//! Spawning many entities at once.

use alloc::vec::Vec;

use shoal_arch::{Catalog, EdgeId};
use shoal_colstore::NewValues;
use shoal_comp::__private::Parts;
use shoal_comp::{Bundle, BundleId};
use shoal_ids::{CHUNK_ROWS, Entity};

use crate::required::Completion;
use crate::{CapacityError, Store};

impl Store {
    /// Spawns an entity for each bundle, and appends their handles to `spawned`.
    ///
    /// If the iterator panics, some of the bundles that it gave may exist, and the rest are dropped.
    ///
    /// The values are written a page at a time, which is several times quicker than single spawns.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut store = Store::new();
    /// let mut spawned = Vec::new();
    /// store.spawn_batch((0..100).map(Hp), &mut spawned);
    /// assert_eq!(store.get::<Hp>(spawned[42]), Some(&Hp(42)));
    /// ```
    ///
    /// # Panics
    /// If the bundle holds a type twice.
    #[track_caller]
    pub fn spawn_batch<B: Bundle>(
        &mut self,
        bundles: impl IntoIterator<Item = B>,
        spawned: &mut Vec<Entity>,
    ) {
        self.spawn_batch_listing(bundles, spawned, u32::MAX);
    }

    /// As [`spawn_batch`](Self::spawn_batch), but lists only the handles in slots below `slots`. Given
    /// the pool's count, that leaves out the new slots, which are issued last and in order.
    #[doc(hidden)]
    #[track_caller]
    pub fn spawn_batch_listing<B: Bundle>(
        &mut self,
        bundles: impl IntoIterator<Item = B>,
        spawned: &mut Vec<Entity>,
        slots: u32,
    ) {
        let (bundle, edge, mut new_values) = self.start_batch::<B>();
        let mut bundles = bundles.into_iter();
        // The hint only sizes the pages. Where it falls short, each round is twice the last.
        let mut least = 4;
        loop {
            let limit =
                self.add_batch_pages(edge, &mut new_values, bundles.size_hint().0.max(least));
            // SAFETY: the pages were made for `B`, with room for `limit` rows.
            let count = unsafe { new_values.fill(0, limit, &mut bundles) };
            let required = B::Parts::REQUIRES.then(|| self.complete_spawn(bundle, count));
            let entities = self.allocate_ids(count, spawned);
            // SAFETY: the handles are fresh, and each has a new value of the bundle and of all that it requires.
            unsafe { self.commit_batch(entities, edge, &mut new_values, required) };
            keep_below(slots, spawned, count);
            if count < limit {
                break;
            }
            least = (least * 2).min(CHUNK_ROWS);
        }
        self.new_values = new_values;
    }

    /// Spawns `count` entities, calling `fill` with the handles and default values of each chunk.
    ///
    /// The handles are appended to `spawned`. If `fill` panics, its chunk's entities never exist.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut store = Store::new();
    /// let mut spawned = Vec::new();
    /// store.spawn_in_place::<Hp>(10_000, &mut spawned, |_, hp| hp.fill(Hp(9)));
    /// assert_eq!(store.get::<Hp>(spawned[9_999]), Some(&Hp(9)));
    /// ```
    ///
    /// # Panics
    /// If the bundle holds a type twice, or there are not `count` handles left.
    #[track_caller]
    pub fn spawn_in_place<B: Bundle + Default>(
        &mut self,
        count: usize,
        spawned: &mut Vec<Entity>,
        fill: impl FnMut(&[Entity], <B::Parts as Parts>::Slices<'_>),
    ) {
        self.spawn_in_place_listing::<B>(count, spawned, u32::MAX, fill);
    }

    /// As [`spawn_in_place`](Self::spawn_in_place), with `slots` as for [`spawn_batch_listing`](Self::spawn_batch_listing).
    #[doc(hidden)]
    #[track_caller]
    pub fn spawn_in_place_listing<B: Bundle + Default>(
        &mut self,
        count: usize,
        spawned: &mut Vec<Entity>,
        slots: u32,
        mut fill: impl FnMut(&[Entity], <B::Parts as Parts>::Slices<'_>),
    ) {
        /// Takes the handles back if `fill` panics.
        struct ReleaseOnPanic<'a>(&'a mut Store, &'a mut Vec<Entity>, usize);
        impl Drop for ReleaseOnPanic<'_> {
            fn drop(&mut self) {
                self.0.ids.get_mut().release_many(&self.1[self.2..]);
                self.1.truncate(self.2);
            }
        }

        assert!(count <= self.ids.get_mut().pool().available(), "{}", CapacityError(count));
        let (bundle, edge, mut new_values) = self.start_batch::<B>();
        let mut left = count;
        while left > 0 {
            let rows = self.add_batch_pages(edge, &mut new_values, left);
            // SAFETY: the pages were made for `B`, with room for `rows`.
            unsafe { new_values.fill_with(0, rows, B::default) };
            let required = B::Parts::REQUIRES.then(|| self.complete_spawn(bundle, rows));
            let first = spawned.len();
            self.allocate_ids(rows, spawned);
            let guard = ReleaseOnPanic(self, spawned, first);
            // SAFETY: the pages were made for `B`.
            fill(&guard.1[first..], unsafe { new_values.slices::<B::Parts>(0) });
            core::mem::forget(guard);
            // SAFETY: the handles are fresh, and each has a new value of the bundle and of all that it requires.
            unsafe { self.commit_batch(&spawned[first..], edge, &mut new_values, required) };
            keep_below(slots, spawned, rows);
            left -= rows;
        }
        self.new_values = new_values;
    }

    /// The bundle's id, the edge that adds it with all that it requires, and pages for its values.
    #[track_caller]
    fn start_batch<B: Bundle>(&mut self) -> (BundleId, EdgeId, NewValues) {
        let bundle = self.registry.register_bundle::<B>();
        let added = if B::Parts::REQUIRES { self.complete_spawn(bundle, 0).bundle } else { bundle };
        let edge =
            self.rows.catalog_mut().edge(&self.registry, Catalog::ROOT, BundleId::EMPTY, added);
        (bundle, edge, self.take_new_values(bundle))
    }

    /// Takes the pages for new values out of the store, so that a panic drops what they hold.
    pub(crate) fn take_new_values(&mut self, bundle: BundleId) -> NewValues {
        let mut new_values = core::mem::take(&mut self.new_values);
        new_values.reset(&self.registry, bundle, self.rows.arena_mut().pool_mut());
        new_values
    }

    /// Adds pages for up to `wanted` rows, stopping where the table's last chunk would be full.
    fn add_batch_pages(
        &mut self,
        edge: EdgeId,
        new_values: &mut NewValues,
        wanted: usize,
    ) -> usize {
        let table = &self.rows.catalog()[self.rows.catalog().transition(edge).target()];
        let rows = match table.room_in_last(self.rows.arena()) {
            0 => wanted.min(CHUNK_ROWS),
            room => wanted.min(room),
        };
        new_values.add_group(rows, self.rows.arena_mut().pool_mut());
        rows
    }

    fn allocate_ids<'a>(&mut self, count: usize, spawned: &'a mut Vec<Entity>) -> &'a [Entity] {
        let first = spawned.len();
        spawned.resize(first + count, Entity::PLACEHOLDER);
        self.ids.get_mut().allocate_many(&mut spawned[first..]);
        &spawned[first..]
    }

    /// # Safety
    /// The handles are fresh from the pool, and group 0 and `required` together have a value of
    /// the edge's bundle for each.
    unsafe fn commit_batch(
        &mut self,
        entities: &[Entity],
        edge: EdgeId,
        new_values: &mut NewValues,
        required: Option<Completion>,
    ) {
        let now = self.begin_change();
        let mut completed = required.map(|mut required| required.pages(new_values.give_up(0)));
        let pages = completed.as_deref_mut().unwrap_or(new_values.give_up(0));
        // SAFETY: the edge starts at the root, and the caller vouches for handles and values.
        unsafe { self.rows.append(entities, edge, pages, now) };
        self.len += entities.len();
        for (part, page) in pages.iter().enumerate() {
            let placement = self.rows.catalog().transition(edge).placements()[part];
            let component = placement.component;
            if let (None, Some(page)) = (placement.page, page) {
                for (row, &entity) in entities.iter().enumerate() {
                    // SAFETY: the entity is alive now, and its new value is given up.
                    unsafe {
                        self.insert_sparse(
                            entity,
                            component,
                            page.row(row),
                            page.kind().size(),
                            now,
                        )
                    };
                }
            } else {
                self.recorder.note_added(&self.registry, component, entities.iter().copied());
            }
        }
        completed.into_iter().for_each(|pages| self.pool_pages(pages));
        new_values.forget(self.rows.arena_mut().pool_mut());
    }
}

/// Of the last `count` handles, which were issued together, keeps those in slots below `slots`.
fn keep_below(slots: u32, spawned: &mut Vec<Entity>, count: usize) {
    let first = spawned.len() - count;
    spawned.truncate(first + spawned[first..].partition_point(|entity| entity.index() < slots));
}
