//! Entities as requests and answers spell them.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use shoal_ids::Entity;
use shoal_reflect::Value;
use shoal_reg::World;

use crate::refusal::{Code, Refusal};

/// An entity as text, such as `"3v1"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Handle(pub(crate) Entity);

impl Handle {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        Value::from(text.trim()).to().ok().map(Self)
    }

    pub(crate) fn alive(self, world: &World) -> Result<Entity, Refusal> {
        if world.contains(self.0) { Ok(self.0) } else { Err(self.gone()) }
    }

    pub(crate) fn gone(self) -> Refusal {
        Refusal::new(Code::Gone, format_args!("entity {} is gone", self.0))
    }
}

impl Serialize for Handle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Handle {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let unfit = || D::Error::custom(format_args!("{text:?} is not an entity, such as \"3v1\""));
        Self::parse(&text).ok_or_else(unfit)
    }
}

/// The names of the living entities that an answer mentions.
#[derive(Default, Serialize)]
pub(crate) struct Names(BTreeMap<Handle, Option<String>>);

impl Names {
    pub(crate) fn note(&mut self, world: &World, entity: Entity) -> Handle {
        if world.contains(entity) {
            self.0.insert(Handle(entity), world.names().get(entity).map(str::to_owned));
        }
        Handle(entity)
    }

    pub(crate) fn note_within(&mut self, world: &World, mut value: Value) -> Value {
        value.map_entities(&mut |entity| self.note(world, entity).0);
        value
    }
}
