//! The rows that save, load, snapshot and restore, all column by column.

use hecs::serialize::column::{self, DeserializeContext, SerializeContext};
use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, World};
use serde::de::SeqAccess;
use serde::ser::SerializeTuple;
use serde::{Serialize, Serializer};
use workload::Route;
use workload::data::Columns;
use workload::digest::Digest;
use workload::persist::{Archive, Rollback, archive_routes, rollback_routes};

use crate::edits::{quad_batch, write_column};
use crate::store::*;

pub fn routes() -> Vec<Route> {
    let saves = archive_routes::<Hecs>("serialize::column");
    saves.into_iter().chain(rollback_routes::<Rewound>("column batches")).collect()
}

impl Archive for Hecs {
    fn new(input: &Columns) -> Self {
        let mut world = World::new();
        world.spawn_batch(input.rows().map(|(p, v, a, _)| (Pos(p), Vel(v), Acc(a))));
        Self(world)
    }

    fn save(&mut self, bytes: &mut Vec<u8>) {
        *bytes = postcard::to_extend(self, std::mem::take(bytes)).unwrap();
    }

    fn load(bytes: &[u8]) -> Self {
        let mut reader = postcard::Deserializer::from_bytes(bytes);
        Self(column::deserialize(&mut ThreeColumns, &mut reader).unwrap())
    }

    fn digest(&mut self, digest: &mut Digest) {
        for (pos, vel, acc) in self.0.query_mut::<(&Pos, &Vel, &Acc)>() {
            digest.add(&[pos.0, vel.0, acc.0]);
        }
    }
}

impl Serialize for Hecs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        column::serialize(&self.0, &mut ThreeColumns, serializer)
    }
}

/// The format of a world whose one archetype has `Pos`, `Vel` and `Acc`.
struct ThreeColumns;

impl SerializeContext for ThreeColumns {
    fn component_count(&self, _: &Archetype) -> usize {
        3
    }

    fn serialize_component_ids<S: SerializeTuple>(
        &mut self,
        _: &Archetype,
        mut out: S,
    ) -> Result<S::Ok, S::Error> {
        (0..3u8).try_for_each(|id| out.serialize_element(&id))?;
        out.end()
    }

    fn serialize_components<S: SerializeTuple>(
        &mut self,
        archetype: &Archetype,
        mut out: S,
    ) -> Result<S::Ok, S::Error> {
        column::try_serialize::<Pos, _>(archetype, &mut out)?;
        column::try_serialize::<Vel, _>(archetype, &mut out)?;
        column::try_serialize::<Acc, _>(archetype, &mut out)?;
        out.end()
    }
}

impl DeserializeContext for ThreeColumns {
    fn deserialize_component_ids<'de, A: SeqAccess<'de>>(
        &mut self,
        mut ids: A,
    ) -> Result<ColumnBatchType, A::Error> {
        while ids.next_element::<u8>()?.is_some() {}
        let mut types = ColumnBatchType::new();
        types.add::<Pos>().add::<Vel>().add::<Acc>();
        Ok(types)
    }

    fn deserialize_components<'de, A: SeqAccess<'de>>(
        &mut self,
        count: u32,
        mut columns: A,
        batch: &mut ColumnBatchBuilder,
    ) -> Result<(), A::Error> {
        column::deserialize_column::<Pos, _>(count, &mut columns, batch)?;
        column::deserialize_column::<Vel, _>(count, &mut columns, batch)?;
        column::deserialize_column::<Acc, _>(count, &mut columns, batch)
    }
}

struct Rewound {
    world: World,
    /// The world that a restore replaced. hecs is slow to drop one, and a game could put that off.
    retired: Option<World>,
}

impl Rollback for Rewound {
    type Snapshot = World;

    fn new(input: &Columns) -> Self {
        let mut world = World::new();
        world.spawn_batch(input.rows().map(|(p, v, a, r)| (Pos(p), Vel(v), Acc(a), Rot(r))));
        Self { world, retired: None }
    }

    fn write_pos(&mut self, value: f32) {
        self.retired = None;
        self.world.query_mut::<&mut Pos>().into_iter().for_each(|pos| pos.0[0] = value);
    }

    fn write_rest(&mut self, value: f32) {
        for (vel, acc, rot) in self.world.query_mut::<(&mut Vel, &mut Acc, &mut Rot)>() {
            [vel.0[0], acc.0[0], rot.0[0]] = [value; 3];
        }
    }

    fn snapshot(&mut self) -> World {
        duplicate(&self.world)
    }

    fn restore(&mut self, snapshot: &World) {
        self.retired = Some(std::mem::replace(&mut self.world, duplicate(snapshot)));
    }

    fn digest(&mut self, digest: &mut Digest) {
        for (pos, vel, acc, rot) in self.world.query_mut::<(&Pos, &Vel, &Acc, &Rot)>() {
            digest.add(&[pos.0, vel.0, acc.0, rot.0]);
        }
    }
}

/// Copies a world of one archetype. Nothing was ever despawned, so the copy deals out the same ids
/// without `spawn_column_batch_at`, which is several times slower.
fn duplicate(world: &World) -> World {
    let archetype = world.archetypes().find(|archetype| !archetype.is_empty()).unwrap();
    let batch = quad_batch(world.len() as usize);
    write_column(&batch, &archetype.get::<&Pos>().unwrap());
    write_column(&batch, &archetype.get::<&Vel>().unwrap());
    write_column(&batch, &archetype.get::<&Acc>().unwrap());
    write_column(&batch, &archetype.get::<&Rot>().unwrap());
    let mut copy = World::new();
    copy.spawn_column_batch(batch.build().unwrap());
    copy
}
