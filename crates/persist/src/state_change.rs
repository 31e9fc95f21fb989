//! Each value in which two states differ, in a form that can be shown.

use std::any::Any;
use std::collections::BTreeMap;

use shoal_comp::Descriptor;
use shoal_ent::{ColumnView, Delta, RowDelta, TableView};
use shoal_ids::Entity;

use crate::codec::{Codec, Row};
use crate::encode::Encoder;
use crate::shape::observe::Observer;
use crate::{Limits, SaveError, SavedValue};

/// One way in which a state differs from an earlier one. A value is `None` where it is absent.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum StateChange<'a> {
    /// The entity is alive only in the later state. Its components are changes of their own.
    Spawned(Entity),
    /// The entity is alive only in the earlier state. Its components are changes of their own.
    Despawned(Entity),
    /// A saved component, or a saved kind of link, of one entity.
    #[non_exhaustive]
    Component {
        /// The entity.
        entity: Entity,
        /// The type's save name.
        name: &'a str,
        /// The value in the earlier state.
        before: Option<SavedValue<'a>>,
        /// The value in the later state.
        after: Option<SavedValue<'a>>,
    },
    /// A saved resource.
    #[non_exhaustive]
    Resource {
        /// The type's save name.
        name: &'a str,
        /// The path of the scene that has it, unless the root does.
        scene: Option<&'a str>,
        /// The value in the earlier state.
        before: Option<SavedValue<'a>>,
        /// The value in the later state.
        after: Option<SavedValue<'a>>,
    },
}

type Visit<'v> = &'v mut dyn FnMut(StateChange<'_>);
/// A value with its type.
type Typed<'a> = (&'a Descriptor, &'a dyn Any);

/// Visits the despawns, the spawns, and then the values by type.
pub fn visit_row_changes(delta: Delta<'_>, visit: Visit<'_>) -> Result<(), SaveError> {
    let (despawned, spawned) = delta.entities();
    despawned.into_iter().for_each(|entity| visit(StateChange::Despawned(entity)));
    spawned.into_iter().for_each(|entity| visit(StateChange::Spawned(entity)));

    let (mut comparer, mut outcome) = (Comparer::new(), Ok(()));
    for (name, pages) in delta.columns(|column| column.descriptor().save_name()) {
        let mut compare = |RowDelta { entity, before, after, .. }| {
            let rows = [before.map(row).transpose()?, after.map(row).transpose()?];
            let sides = rows.each_ref().map(|side| side.as_ref().map(|it| (it.0, it.1.get())));
            comparer.if_unequal(sides, |before, after| {
                visit(StateChange::Component { entity, name, before, after });
            })
        };
        pages.for_each_row(|row| {
            if outcome.is_ok() {
                outcome = compare(row);
            }
        });
    }
    outcome
}

/// Visits the resources by name and scene. Each state lists its saved ones, each after its scene.
pub fn visit_resource_changes<'a>(
    states: [Vec<(Option<&'a str>, Typed<'a>)>; 2],
    visit: Visit<'_>,
) -> Result<(), SaveError> {
    let mut paired = BTreeMap::<_, [Option<Typed<'_>>; 2]>::new();
    for (side, resources) in states.into_iter().enumerate() {
        for (scene, typed) in resources {
            paired.entry((typed.0.name(), scene)).or_default()[side] = Some(typed);
        }
    }
    let mut comparer = Comparer::new();
    paired.into_iter().try_for_each(|((name, scene), sides)| {
        comparer.if_unequal(sides, |before, after| {
            visit(StateChange::Resource { name, scene, before, after });
        })
    })
}

/// Visits the entity's value in the column of this save name, if it has one.
pub fn visit_row(
    rows: [&[TableView<'_>]; 2],
    (entity, name): (Entity, &str),
    visit: &mut dyn FnMut(&str, SavedValue<'_>),
) -> Result<(), SaveError> {
    let mut chunks = rows.into_iter().flatten().flat_map(|table| &table.chunks);
    let found = chunks.find_map(|chunk| {
        let column = chunk.columns.iter().find(|it| it.descriptor().save_name() == Some(name))?;
        Some((column, chunk.entities.iter().position(|&it| it == entity)?))
    });
    let Some((descriptor, value)) = found.map(row).transpose()? else { return Ok(()) };
    visit_values(vec![(descriptor, vec![value.get()])], visit)
}

/// Visits values of saved types, each after its type's name.
pub fn visit_values(
    types: Vec<(&Descriptor, Vec<&dyn Any>)>,
    visit: &mut dyn FnMut(&str, SavedValue<'_>),
) -> Result<(), SaveError> {
    let mut comparer = Comparer::new();
    for (descriptor, values) in types {
        for value in values {
            comparer.if_unequal([None, Some((descriptor, value))], |_, shown| {
                shown.into_iter().for_each(|shown| visit(descriptor.name(), shown));
            })?;
        }
    }
    Ok(())
}

fn row<'a>(
    (column, row): (&ColumnView<'a>, usize),
) -> Result<(&'a Descriptor, Row<'a>), SaveError> {
    Ok((column.descriptor(), (codec(column.descriptor())?.row)(column, row)))
}

fn codec(descriptor: &Descriptor) -> Result<&Codec, SaveError> {
    Ok(Codec::of(descriptor)?.expect("only saved types are compared"))
}

/// Compares values by their canonical bytes, as the hashes do.
struct Comparer([Encoder; 2]);

impl Comparer {
    fn new() -> Self {
        Self([(); 2].map(|()| Encoder::canonical(Limits::new().depth)))
    }

    fn if_unequal(
        &mut self,
        sides: [Option<Typed<'_>>; 2],
        visit: impl FnOnce(Option<SavedValue<'_>>, Option<SavedValue<'_>>),
    ) -> Result<(), SaveError> {
        for (side, encoder) in sides.into_iter().zip(&mut self.0) {
            encoder.bytes.clear();
            if let Some((descriptor, value)) = side {
                let encoded = (codec(descriptor)?.encode)(value, encoder);
                encoded.map_err(|error| error.writing(descriptor.name()))?;
            }
        }
        let bytes = [0, 1].map(|side| sides[side].map(|_| &*self.0[side].bytes));
        if bytes[0] == bytes[1] {
            return Ok(());
        }
        // Each value gets a shape of its own, so that how it is shown depends on no other value.
        let observers = [sides[0].map(observe).transpose()?, sides[1].map(observe).transpose()?];
        let shown =
            |side: usize| Some(SavedValue::new(observers[side].as_ref()?.shape(), bytes[side]?));
        visit(shown(0), shown(1));
        Ok(())
    }
}

fn observe((descriptor, value): Typed<'_>) -> Result<Observer, SaveError> {
    let mut observer = Observer::new();
    let observed = (codec(descriptor)?.observe)(value, &mut observer);
    observed.map(|_| observer).map_err(|error| error.writing(descriptor.name()))
}
