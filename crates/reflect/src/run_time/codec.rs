//! A run-time component as serde sees it: a struct, each of whose fields has a default.

use std::fmt;
use std::sync::Arc;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, SerializeStruct, Serializer};
use shoal_persist::RunTimeCodec;
use shoal_value::Value;

use super::field_type::{Seed, Typed};
use super::schema::{Record, Schema};

pub(super) struct OfBytes(pub(super) Arc<Schema>);
pub(super) struct OfRecords(pub(super) Arc<Schema>);

impl RunTimeCodec for OfBytes {
    type Value = [u8];

    fn definition(&self) -> String {
        self.0.definition()
    }

    fn serialize<S: Serializer>(&self, bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
        let mut fields = to.serialize_struct(self.0.name, self.0.members.len())?;
        for member in &self.0.members {
            let value = member.of_type.unpack(&bytes[member.offset..]);
            fields.serialize_field(member.name, &Typed(&member.of_type, &value))?;
        }
        fields.end()
    }

    fn deserialize<'de, D: Deserializer<'de>>(&self, from: D) -> Result<Vec<u8>, D::Error> {
        self.0.deserialize(from).map(|members| self.0.pack(&members))
    }
}

impl RunTimeCodec for OfRecords {
    type Value = Record;

    fn definition(&self) -> String {
        self.0.definition()
    }

    fn serialize<S: Serializer>(&self, record: &Record, to: S) -> Result<S::Ok, S::Error> {
        Written(&self.0, &record.0).serialize(to)
    }

    fn deserialize<'de, D: Deserializer<'de>>(&self, from: D) -> Result<Record, D::Error> {
        self.0.deserialize(from).map(Record)
    }
}

/// The value of each member, to be written as a struct.
pub(super) struct Written<'a>(pub(super) &'a Schema, pub(super) &'a [Value]);

impl Serialize for Written<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut fields = to.serialize_struct(self.0.name, self.1.len())?;
        for (member, value) in self.0.members.iter().zip(self.1) {
            fields.serialize_field(member.name, &Typed(&member.of_type, value))?;
        }
        fields.end()
    }
}

impl Schema {
    fn definition(&self) -> String {
        self.members.iter().map(|it| format!("{}: {},", it.name, it.of_type)).collect()
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(
        &self,
        from: D,
    ) -> Result<Vec<Value>, D::Error> {
        from.deserialize_struct(self.name, self.names, Members(self))
    }
}

struct Members<'a>(&'a Schema);

impl<'de> Visitor<'de> for Members<'_> {
    type Value = Vec<Value>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "struct {}", self.0.name)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Vec<Value>, A::Error> {
        let read = self.0.members.iter().map(|member| {
            fields
                .next_element_seed(Seed(&member.of_type))?
                .ok_or_else(|| A::Error::missing_field(member.name))
        });
        read.collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Vec<Value>, A::Error> {
        let members = &self.0.members;
        let mut given = vec![None; members.len()];
        while let Some(at) = fields.next_key_seed(Position(self.0))? {
            if given[at].replace(fields.next_value_seed(Seed(&members[at].of_type))?).is_some() {
                return Err(A::Error::duplicate_field(members[at].name));
            }
        }
        let filled = given.into_iter().zip(members);
        Ok(filled.map(|(given, member)| given.unwrap_or_else(|| member.default.clone())).collect())
    }
}

/// Reads a field's name, and gives its position.
struct Position<'a>(&'a Schema);

impl<'de> DeserializeSeed<'de> for Position<'_> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<usize, D::Error> {
        from.deserialize_identifier(self)
    }
}

impl Visitor<'_> for Position<'_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a field's name")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<usize, E> {
        self.0.position(name).ok_or_else(|| E::unknown_field(name, self.0.names))
    }
}
