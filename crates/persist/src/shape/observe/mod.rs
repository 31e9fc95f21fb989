//! Finding a shape from values: a serializer that writes nothing, and notes what it is shown.

mod place;

use std::any::type_name;

use place::{Fields, Place};
use serde::Serialize;

use super::{Field, MAX_PARTS, Part, PartId, Shape, Variant};
use crate::encode::Encoder;
use crate::error::ValueError;
use crate::{Limits, SaveError};

impl Shape {
    /// The shape that `value` shows when it is serialized, as a save records it.
    ///
    /// It has only the variants that the value holds, and what is within a `None` or an empty
    /// collection is [unknown](Part::Unknown). It costs about as much as serializing twice.
    ///
    /// # Errors
    /// If the value could not be written to a save with the default limits.
    ///
    /// ```
    /// use shoal_persist::shape::Shape;
    ///
    /// let shape = Shape::of_value(&(vec![None, Some(1.5f32)], "name"))?;
    /// assert_eq!(shape.to_string(), "([Option<f32>], String)");
    /// # Ok::<(), shoal_persist::SaveError>(())
    /// ```
    pub fn of_value<T: Serialize + ?Sized>(value: &T) -> Result<Self, SaveError> {
        let mut observer = Observer::new();
        // The observer has no limit of depth, so the encoder applies that.
        let encoded = Encoder::new(Limits::new().depth).value(&value);
        let observed = encoded.and_then(|()| observer.add(value));
        observed.map(|_| observer.shape).map_err(|error| error.writing(type_name::<T>()))
    }
}

/// Builds the shape that covers all the values that it is given. A part keeps its id as that grows.
pub(crate) struct Observer {
    shape: Shape,
    notes: Vec<Note>,
    /// The parts around the one being serialized, with the Rust type of each.
    enclosing: Vec<(&'static str, PartId)>,
    grew: bool,
}

/// What the observer knows of the part of the same index.
#[derive(Clone, Copy)]
struct Note {
    parent: PartId,
    /// Some value has shown all of its fields, so no more may be added.
    is_complete: bool,
}

impl Observer {
    pub(crate) fn new() -> Self {
        let notes = vec![Note { parent: Shape::ROOT, is_complete: false }];
        Self { shape: Shape::unknown(), notes, enclosing: Vec::new(), grew: false }
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Takes in one value, and tells whether the shape changed.
    pub(crate) fn add<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<bool, ValueError> {
        self.grew = false;
        self.visit(Some(Shape::ROOT), value)?;
        if self.shape.parts.len() >= MAX_PARTS {
            self.shape.parts = vec![Part::Irregular];
        }
        Ok(self.grew)
    }

    /// Gives up on describing a part or, if that was done before, the whole. It tells whether
    /// anything was left to give up on.
    pub(crate) fn give_up_on(&mut self, id: PartId) -> bool {
        self.grew = false;
        self.make_irregular(if self.shape[id] == Part::Irregular { Shape::ROOT } else { id });
        self.grew
    }

    fn make_irregular(&mut self, id: PartId) -> Option<PartId> {
        let old = std::mem::replace(&mut self.shape.parts[id.index()], Part::Irregular);
        self.grew |= old != Part::Irregular;
        None
    }

    /// `id` is `None` within an irregular part, where there is nothing more to learn.
    fn visit<T: Serialize + ?Sized>(
        &mut self,
        id: Option<PartId>,
        value: &T,
    ) -> Result<(), ValueError> {
        let Some(id) = id else { return Ok(()) };
        self.enclosing.push((type_name::<T>(), id));
        let result = value.serialize(Place { observer: self, id });
        self.enclosing.pop();
        result
    }

    fn new_part(&mut self, parent: PartId) -> PartId {
        self.grew = true;
        self.notes.push(Note { parent, is_complete: false });
        self.shape.push(Part::Unknown)
    }

    /// As [`expect`](Self::expect), for a struct or enum, which may be a type within itself. Then
    /// the enclosing part takes the place of `id`.
    fn expect_named(
        &mut self,
        id: PartId,
        fits: &dyn Fn(&Part) -> bool,
        make: &dyn Fn(&mut Self) -> Part,
    ) -> Option<PartId> {
        // Neither name is enough alone: generic types share serde's, and run-time values Rust's.
        if self.shape[id] == Part::Unknown
            && let Some(((rust_name, own), outer)) = self.enclosing.split_last_mut()
            && *own == id
            && let Some(&(_, same)) = outer.iter().find(|&&(name, part)| {
                fits(&self.shape[part]) && pointee(name) == pointee(rust_name)
            })
        {
            (*own, self.grew) = (same, true);
            self.shape.parts[self.notes[id.index()].parent.index()].replace_child(id, same);
            return Some(same);
        }
        self.expect(id, fits, make)
    }

    /// Checks that the part `fits` the value, or makes it if it is unknown.
    fn expect(
        &mut self,
        id: PartId,
        fits: &dyn Fn(&Part) -> bool,
        make: &dyn Fn(&mut Self) -> Part,
    ) -> Option<PartId> {
        if self.shape[id] == Part::Unknown {
            self.shape.parts[id.index()] = make(self);
            self.grew = true;
        }
        if fits(&self.shape[id]) { Some(id) } else { self.make_irregular(id) }
    }

    fn leaf(&mut self, id: PartId, part: Part) -> Result<(), ValueError> {
        self.expect(id, &|known| *known == part, &|_| part.clone());
        Ok(())
    }

    /// The part of field number `index`, which is added if no value has shown all the fields yet.
    fn field(
        &mut self,
        id: PartId,
        index: usize,
        key: &str,
        shared: Option<PartId>,
    ) -> Option<PartId> {
        if self.shape[id].field_count()? == index && !self.notes[id.index()].is_complete {
            let part = shared.unwrap_or_else(|| self.new_part(id));
            match &mut self.shape.parts[id.index()] {
                Part::Struct { fields, .. } => fields.push(Field { name: key.into(), part }),
                Part::Tuple(fields) | Part::TupleStruct { fields, .. } => fields.push(part),
                _ => {}
            }
        }
        let known = match &self.shape[id] {
            Part::Struct { fields, .. } => {
                fields.get(index).filter(|field| field.name == key).map(|field| field.part)
            }
            Part::Tuple(fields) | Part::TupleStruct { fields, .. } => fields.get(index).copied(),
            _ => None,
        };
        known.or_else(|| self.make_irregular(id))
    }

    /// The part that holds the fields of an enum's variant.
    fn variant(&mut self, id: PartId, name: &str, index: u32, variant: &str) -> Option<PartId> {
        let fits = |part: &Part| matches!(part, Part::Enum { name: known, .. } if known == name);
        let id = self
            .expect_named(id, &fits, &|_| Part::Enum { name: name.into(), variants: Vec::new() })?;
        let next = PartId(self.shape.parts.len() as u32);
        let Part::Enum { variants, .. } = &mut self.shape.parts[id.index()] else { return None };
        match variants.binary_search_by_key(&index, |known| known.index) {
            Ok(at) if variants[at].name == variant => Some(variants[at].part),
            Ok(_) => self.make_irregular(id),
            Err(at) => {
                variants.insert(at, Variant { index, name: variant.into(), part: next });
                Some(self.new_part(id))
            }
        }
    }

    fn tuple_struct(&mut self, id: Option<PartId>, name: &str) -> Fields<'_> {
        let fits = |part: &Part| matches!(part, Part::TupleStruct { name: it, .. } if it == name);
        let make = |_: &mut Self| Part::TupleStruct { name: name.into(), fields: Vec::new() };
        let id = id.and_then(|id| self.expect_named(id, &fits, &make));
        Fields::new(self, id)
    }

    fn named_struct(&mut self, id: Option<PartId>, name: &str) -> Fields<'_> {
        let fits = |part: &Part| matches!(part, Part::Struct { name: known, .. } if known == name);
        let make = |_: &mut Self| Part::Struct { name: name.into(), fields: Vec::new() };
        let id = id.and_then(|id| self.expect_named(id, &fits, &make));
        Fields::new(self, id)
    }
}

/// A Rust type's name without the references and smart pointers around it, which serde passes through.
fn pointee(mut name: &str) -> &str {
    let pointers = ["alloc::boxed::Box<", "alloc::sync::Arc<", "alloc::rc::Rc<"];
    loop {
        let boxed = pointers.iter().find_map(|it| name.strip_prefix(it)?.strip_suffix('>'));
        match boxed.or(name.strip_prefix('&')) {
            Some(inner) => name = inner,
            None => return name,
        }
    }
}
