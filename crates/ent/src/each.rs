//! The same edit for each entity of a list, with exactly the result of single edits in that order.
//!
//! Rows, chunks, stamps and future ids all come out the same, so a caller may choose freely between
//! these and a loop. Only the order of the journal's entries for different components may differ,
//! and old values are dropped later.

use shoal_bulk::Sequence;
use shoal_colstore::NewValues;
use shoal_comp::{Bundle, BundleId};
use shoal_ids::{ComponentId, Entity};

use crate::insert::{Destination, Insert};
use crate::{EditKind, NoSuchEntity, Store};

/// Fewer entities than this are quicker to edit singly.
const MIN_SEQUENCE: usize = 32;

/// The next part of a list.
enum Step<'a> {
    One(Entity),
    /// Entities that are alive and distinct, with their rows.
    Many(&'a [Entity], &'a mut Sequence),
}

/// Each of these skips the entities that are dead by their turn, and passes them to `on_dead`.
impl Store {
    /// Inserts each value into its entity.
    ///
    /// # Panics
    /// If `values` runs out first, or the bundle holds a type twice.
    #[track_caller]
    #[doc(hidden)]
    pub fn insert_each<B: Bundle>(
        &mut self,
        entities: &[Entity],
        values: &mut impl Iterator<Item = B>,
        on_dead: &mut dyn FnMut(Entity),
    ) {
        const MISSING: &str = "there is a value for each entity";
        let bundle = self.registry.register_bundle::<B>();
        self.edit_each(entities, bundle, on_dead, &mut |store, step| match step {
            Step::One(entity) => store.insert(entity, values.next().expect(MISSING)),
            Step::Many(entities, sequence) => {
                let mut new_values = store.new_values_in_groups(sequence, bundle);
                for (group, &rows) in sequence.groups().iter().enumerate() {
                    // SAFETY: the group was made for `B`, with room for that many rows.
                    assert!(unsafe { new_values.fill(group, rows, values) } == rows, "{MISSING}");
                }
                // SAFETY: the sequence is current, `B` is all in tables, and every group is full.
                unsafe {
                    store.move_sequence(entities, sequence, [BundleId::EMPTY, bundle], new_values)
                };
                Ok(())
            }
        });
    }

    /// Gives each entity `tag`.
    ///
    /// # Panics
    /// If `tag` is not a run-time component of no size.
    #[doc(hidden)]
    pub fn tag_each(
        &mut self,
        entities: &[Entity],
        tag: ComponentId,
        on_dead: &mut dyn FnMut(Entity),
    ) {
        self.check_bytes(tag, &[]).expect("a tag has no bytes");
        let bundle = self.registry.register_parts(&[(tag, 0)]);
        self.edit_each(entities, bundle, on_dead, &mut |store, step| {
            // SAFETY: the address or the sequence is current, and a tag has no bytes to write.
            unsafe {
                match step {
                    Step::One(entity) => {
                        store.insert_raw(entity, store.locate(entity)?, bundle, [0u8; 0].as_ptr())
                    }
                    Step::Many(entities, sequence) => {
                        let new_values = store.new_values_in_groups(sequence, bundle);
                        store.move_sequence(
                            entities,
                            sequence,
                            [BundleId::EMPTY, bundle],
                            new_values,
                        );
                    }
                }
            }
            Ok(())
        });
    }

    /// Removes `B` from each entity.
    ///
    /// # Panics
    /// If the bundle holds a type twice.
    #[track_caller]
    #[doc(hidden)]
    pub fn remove_each<B: Bundle>(&mut self, entities: &[Entity], on_dead: &mut dyn FnMut(Entity)) {
        let bundle = self.registry.register_bundle::<B>();
        self.edit_each(entities, bundle, on_dead, &mut |store, step| match step {
            Step::One(entity) => store.remove::<B>(entity),
            Step::Many(entities, sequence) => {
                let none = store.new_values_in_groups(sequence, BundleId::EMPTY);
                // SAFETY: the sequence is current, `B` is all in tables, and nothing is added.
                unsafe { store.move_sequence(entities, sequence, [bundle, BundleId::EMPTY], none) };
                Ok(())
            }
        });
    }

    /// Despawns each entity.
    #[doc(hidden)]
    pub fn despawn_each(&mut self, entities: &[Entity], on_dead: &mut dyn FnMut(Entity)) {
        self.edit_each(entities, BundleId::EMPTY, on_dead, &mut |store, step| match step {
            Step::One(entity) => store.despawn(entity),
            Step::Many(entities, sequence) => {
                // SAFETY: the sequence is current, and is of these entities.
                unsafe { store.despawn_sequence(entities, sequence) };
                Ok(())
            }
        });
    }

    /// Cuts the list into steps. A bundle with a sparse part goes one entity at a time, since such
    /// a part has no columns to move.
    fn edit_each(
        &mut self,
        mut entities: &[Entity],
        bundle: BundleId,
        on_dead: &mut dyn FnMut(Entity),
        edit: &mut dyn FnMut(&mut Store, Step<'_>) -> Result<(), NoSuchEntity>,
    ) {
        let layout = self.registry.bundle(bundle);
        let moves_in_sequence = !layout.has_sparse && layout.required.is_empty();
        while !entities.is_empty() {
            let mut done = 0;
            if moves_in_sequence && entities.len() >= MIN_SEQUENCE {
                let mut sequence = core::mem::take(&mut self.sequence);
                self.rows.start_sequence(entities, &mut sequence);
                if sequence.rows().len() >= MIN_SEQUENCE {
                    done = sequence.rows().len();
                    _ = edit(self, Step::Many(&entities[..done], &mut sequence));
                }
                self.sequence = sequence;
            }
            if done == 0 {
                done = entities.len().min(MIN_SEQUENCE);
                for &entity in &entities[..done] {
                    edit(self, Step::One(entity)).unwrap_or_else(|_| on_dead(entity));
                }
            }
            entities = &entities[done..];
        }
    }

    fn new_values_in_groups(&mut self, sequence: &Sequence, bundle: BundleId) -> NewValues {
        let mut new_values = self.take_new_values(bundle);
        for &rows in sequence.groups() {
            new_values.add_group(rows, self.rows.arena_mut().pool_mut());
        }
        new_values
    }

    /// # Safety
    /// The sequence is current, and is of `entities`. One of the two bundles is empty, and the other
    /// has no sparse part. Each group has a value of `add` for each of its rows.
    unsafe fn move_sequence(
        &mut self,
        entities: &[Entity],
        sequence: &mut Sequence,
        [remove, add]: [BundleId; 2],
        mut new_values: NewValues,
    ) {
        let now = self.begin_change();
        let Self { registry, rows, recorder, .. } = self;
        rows.plan_refill(sequence, &mut |catalog, table| {
            let edge = catalog.edge(registry, table, remove, add);
            catalog.transition(edge).target() != table
        });
        for stretch in sequence.stretches() {
            let edge = rows.catalog_mut().edge(registry, stretch.table, remove, add);
            let (transition, table) =
                (rows.catalog().transition(edge), &rows.catalog()[stretch.table]);
            let owners = entities[stretch.positions.clone()].iter().copied();
            let located = owners.clone().zip(&sequence.rows()[stretch.positions.clone()]);
            let page =
                |at: &shoal_ids::Location, number: usize| &rows.arena()[at.chunk()].pages()[number];
            for number in transition.removed() {
                let old = located
                    .clone()
                    .map(|(entity, at)| (entity, page(at, number).row(at.row()).cast_const()));
                // SAFETY: the pages are the column's, and the move leaves these values behind.
                unsafe {
                    recorder.discard(registry, EditKind::Removed, &table.columns()[number - 1], old)
                };
            }
            let added = new_values.give_up(stretch.values.0);
            for (placement, values) in transition.placements().iter().zip(added.iter().flatten()) {
                let Some(number) =
                    placement.replaces.then(|| table.page_of(placement.component)).flatten()
                else {
                    recorder.note_added(registry, placement.component, owners.clone());
                    continue;
                };
                for ((entity, at), index) in located.clone().zip(stretch.values.1..) {
                    let to = Destination {
                        column: &table.columns()[number - 1],
                        page: page(at, number),
                        size: values.kind().size(),
                    };
                    let row = core::iter::once((entity, at.row(), values.row(index).cast_const()));
                    // SAFETY: the row holds a value of the column, and the new one is given up.
                    unsafe { recorder.insert(registry, Insert::Overwrite, to, row, now) };
                }
            }
            if transition.target() != stretch.table {
                // SAFETY: the refill was planned for these edges, and the stretches come in order.
                // No row enters a table that rows leave: the edit leads from its target to itself.
                unsafe { rows.move_stretch(sequence, stretch, edge, added, now) };
            }
        }
        // SAFETY: every stretch of a table that rows leave has been moved.
        unsafe { rows.refill(sequence, now) };
        new_values.forget(rows.arena_mut().pool_mut());
        self.new_values = new_values;
        self.recorder.to_drop.drop_all();
    }

    /// # Safety
    /// The sequence is current, and is of `entities`.
    unsafe fn despawn_sequence(&mut self, entities: &[Entity], sequence: &mut Sequence) {
        let now = self.begin_change();
        self.rows.plan_refill(sequence, &mut |_, _| true);
        for stretch in sequence.stretches() {
            let (arena, positions) = (self.rows.arena(), stretch.positions.clone());
            let located = entities[positions.clone()].iter().zip(&sequence.rows()[positions]);
            for (number, column) in (1..).zip(self.rows.catalog()[stretch.table].columns()) {
                let old = located.clone().map(|(&entity, at)| {
                    (entity, arena[at.chunk()].pages()[number].row(at.row()).cast_const())
                });
                // SAFETY: the pages are the column's, and the rows are forgotten below.
                unsafe { self.recorder.discard(&self.registry, EditKind::Removed, column, old) };
            }
        }
        self.remove_sparse_of_all(now, &|_, visit| visit(entities));
        self.rows.parts_mut().0.remove_many(entities);
        // SAFETY: the refill is planned, and every row of the sequence has lost its address.
        unsafe { self.rows.refill(sequence, now) };
        self.ids.get_mut().release_many(entities);
        self.len -= entities.len();
        self.recorder.to_drop.drop_all();
    }
}
