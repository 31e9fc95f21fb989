//! A checked definition, and the values of its component.

use std::alloc::Layout;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use shoal_comp::{Describe, Descriptor, MapEntities, StorageKind};
use shoal_ent::BundleBuilder;
use shoal_ids::{ComponentId, Entity};
use shoal_persist::shape::Shape;
use shoal_persist::{run_time_codec, saveable_bytes, saveable_values};
use shoal_reg::WorldReader;
use shoal_value::{Path, Value, ValueError};

use super::codec::{OfBytes, OfRecords, Written};
use crate::FieldType;

#[derive(Debug, PartialEq)]
pub(crate) struct Schema {
    pub(super) name: &'static str,
    pub(super) members: Vec<Member>,
    /// The members' names, as serde asks for them.
    pub(super) names: &'static [&'static str],
    /// The bytes of one value, if the component is plain bytes.
    pub(super) size: Option<usize>,
    storage: StorageKind,
}

#[derive(Debug, PartialEq)]
pub(super) struct Member {
    pub(super) name: &'static str,
    pub(super) of_type: FieldType,
    pub(super) default: Value,
    /// Where it starts, if the component is plain bytes.
    pub(super) offset: usize,
}

/// The value of a component that is not plain bytes: that of each member, in turn.
#[derive(Clone)]
pub(super) struct Record(pub(super) Vec<Value>);

impl MapEntities for Record {
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.0.iter_mut().for_each(|value| value.map_entities(map));
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Value::List(self.0.clone()))
    }
}

impl Schema {
    pub(super) fn new(name: &'static str, mut members: Vec<Member>, storage: StorageKind) -> Self {
        let size = members.iter_mut().try_fold(0, |offset, member| {
            member.offset = offset;
            Some(offset + member.of_type.size()?)
        });
        let names = intern_list(members.iter().map(|member| member.name).collect());
        Self { name, members, names, size, storage }
    }

    pub(super) fn describe(self) -> Descriptor {
        let Self { name, storage, size, .. } = self;
        match size {
            Some(size) => {
                let layout = Layout::array::<u8>(size).expect("the number of fields has a bound");
                saveable_bytes(Descriptor::dynamic(name, layout, storage), OfBytes(self.into()))
            }
            None => {
                let record = Describe::<Record>::new().cloneable().debuggable().maps_entities();
                saveable_values(record.at_run_time(name, storage), OfRecords(self.into()))
            }
        }
    }

    /// The schema that `descriptor` was made from, if any was.
    pub(crate) fn of(descriptor: &Descriptor) -> Option<Arc<Self>> {
        let of_bytes = run_time_codec::<OfBytes>(descriptor).map(|codec| &codec.0);
        of_bytes.or_else(|| Some(&run_time_codec::<OfRecords>(descriptor)?.0)).cloned()
    }

    pub(crate) fn shape(&self) -> Shape {
        let filled: Vec<_> = self.members.iter().map(|it| it.of_type.simplest(true)).collect();
        Shape::of_value(&Written(self, &filled)).expect("a definition's values can be written")
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|own| *own == name)
    }

    /// The value of each member, with defaults for those that `value` leaves out.
    pub(crate) fn members(&self, value: &Value) -> Result<Vec<Value>, ValueError> {
        self.deserialize(value.deserializer())
    }

    pub(crate) fn join(&self, members: Vec<Value>) -> Value {
        Value::from_fields(self.names.iter().copied().zip(members))
    }

    pub(super) fn unpack(&self, bytes: &[u8]) -> Vec<Value> {
        self.members.iter().map(|it| it.of_type.unpack(&bytes[it.offset..])).collect()
    }

    pub(super) fn pack(&self, members: &[Value]) -> Vec<u8> {
        let mut bytes = vec![0; self.size.unwrap_or(0)];
        for (member, value) in self.members.iter().zip(members) {
            member.of_type.pack(value, &mut bytes[member.offset..]);
        }
        bytes
    }

    pub(crate) fn add(
        &self,
        value: &Value,
        id: ComponentId,
        builder: &mut BundleBuilder,
    ) -> Result<(), ValueError> {
        let members = self.members(value)?;
        match self.size {
            Some(_) => builder.add_by_id(id, &self.pack(&members)),
            None => builder.add_as(id, Record(members)),
        };
        Ok(())
    }

    /// Reads all of the entity's component, or what lies at `rest` within one member.
    #[inline]
    pub(crate) fn read(
        &self,
        world: WorldReader<'_>,
        entity: Entity,
        id: ComponentId,
        member: Option<usize>,
        rest: &Path,
    ) -> Option<Value> {
        if let Some(size) = self.size {
            let bytes = world.get_by_id(entity, id).filter(|bytes| bytes.len() == size)?;
            return Some(match member.map(|at| &self.members[at]) {
                Some(member) => member.of_type.unpack(&bytes[member.offset..]),
                None => self.join(self.unpack(bytes)),
            });
        }
        let Record(members) = world.get_any(entity, id)?.downcast_ref()?;
        match member {
            Some(at) => members.get(at)?.get(rest).ok().cloned(),
            None => Some(self.join(members.clone())),
        }
    }
}

/// As [`shoal_value::intern`], for a list of names.
fn intern_list(names: Vec<&'static str>) -> &'static [&'static str] {
    static LISTS: Mutex<BTreeSet<&[&str]>> = Mutex::new(BTreeSet::new());
    let mut lists = LISTS.lock().unwrap_or_else(PoisonError::into_inner);
    lists.get(&names[..]).copied().unwrap_or_else(|| {
        let kept = &*names.leak();
        lists.insert(kept);
        kept
    })
}
