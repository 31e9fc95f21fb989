//! What a level holds once its prefabs have expanded.
//!
//! Its entities have no handles yet. So within a value, a handle of generation 1 is a number: the
//! position of a node. Any other handle is one that is never alive.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use shoal_ids::Entity;
use shoal_value::Value;

use crate::error::Origin;

#[derive(Debug, Default)]
pub(crate) struct Content {
    /// Each comes before its children.
    pub(crate) nodes: Vec<Node>,
    /// Each label that can be referred to, such as `tank/turret`, with the position of its node.
    pub(crate) labels: HashMap<Arc<str>, u32>,
    /// In the order of their types.
    pub(crate) resources: Vec<Entry>,
}

/// One entity.
#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    pub(crate) parent: Option<u32>,
    /// Its label in the file that it comes from.
    pub(crate) label: Option<Arc<str>>,
    /// In the order of their types.
    pub(crate) components: Vec<Entry>,
    /// In the order of their kinds, and then as given.
    pub(crate) links: Vec<Link>,
}

/// The value of a component, a resource or a link.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// The position of its type among those of its kind.
    pub(crate) of_type: u32,
    pub(crate) value: Value,
    pub(crate) has_references: bool,
    /// The last place that had a say in it.
    pub(crate) origin: Origin,
}

#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub(crate) target: Entity,
    pub(crate) data: Entry,
}

/// The handle that stands for a position.
pub(crate) fn numbered(position: usize) -> Entity {
    Entity::from_bits(1 << 32 | position as u64).expect("the generation is 1")
}

/// The position that a handle stands for, unless it is one that is never alive.
pub(crate) fn number(entity: Entity) -> Option<usize> {
    (entity.generation() == 1).then_some(entity.index() as usize)
}

/// What `handles` has for a numbered handle. Any other stays as it is.
pub(crate) fn look_up(handles: &[Entity], entity: Entity) -> Entity {
    number(entity).and_then(|at| handles.get(at).copied()).unwrap_or(entity)
}

/// The handle of a reference to no entity: `-` is the placeholder, and `-2`, `-3` and so on are others.
pub(crate) fn nobody(reference: &str) -> Option<Entity> {
    let count: u32 = match reference.strip_prefix('-')? {
        "" => 1,
        digits => digits.parse().ok()?,
    };
    Entity::from_bits(Entity::PLACEHOLDER.to_bits() - u64::from(count.checked_sub(1)?))
}

/// Why `label` cannot be one, if it cannot.
pub(crate) fn check_label(label: &str) -> Result<(), &'static str> {
    let is_sized = (1..=crate::limits::LONGEST_LABEL).contains(&label.len());
    match is_sized
        && !label.starts_with('-')
        && !label.contains(|c: char| c == '/' || c.is_control())
    {
        true => Ok(()),
        false => {
            Err("expected a label of 1 to 128 bytes, with no `/` in it and no `-` at its start")
        }
    }
}

impl Entry {
    pub(crate) fn map_entities(&mut self, map: impl Fn(Entity) -> Entity) {
        if self.has_references {
            self.value.map_entities(&mut |entity| map(entity));
        }
    }

    /// The value, with each node's handle in place of its number.
    pub(crate) fn with_handles(&self, handles: &[Entity]) -> Cow<'_, Value> {
        let mut value = Cow::Borrowed(&self.value);
        if self.has_references {
            value.to_mut().map_entities(&mut |entity| look_up(handles, entity));
        }
        value
    }
}

impl Link {
    pub(crate) fn map_entities(&mut self, map: impl Fn(Entity) -> Entity) {
        self.target = map(self.target);
        self.data.map_entities(map);
    }
}
