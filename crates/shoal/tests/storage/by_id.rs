//! Components that are defined at run time, and queries by id.

use std::alloc::Layout;

use shoal_ecs::prelude::*;
use shoal_ecs::{ComponentError, ComponentId, Descriptor, DynamicQuery, StorageKind};

use crate::model::{Loose, Plain, Tag};
use crate::panic_message;

fn define(world: &mut World, name: impl Into<String>, storage: StorageKind) -> ComponentId {
    world.define_component(Descriptor::dynamic(name.into(), Layout::new::<u16>(), storage)).unwrap()
}

#[test]
fn a_query_by_id_reads_and_writes_in_the_order_of_a_typed_one() {
    for storage in [StorageKind::Table, StorageKind::Sparse] {
        let mut world = World::new();
        let heat = define(&mut world, "heat", storage);
        let (plain, tag) = (world.component_id::<Plain>(), world.component_id::<Tag>());
        let mut query = DynamicQuery::new(&world, &[heat, plain], &[tag]).unwrap();
        world.spawn_batch([Plain(0); 3]);
        let tagged = world.spawn((Plain(0), Tag));
        world.select::<()>().insert_by_id(heat, &[1, 2]).unwrap();

        query.for_each_mut(&mut world, |row| row.get_mut(heat).unwrap().reverse());
        let mut seen = Vec::new();
        query.for_each(&world, |row| {
            assert_eq!(row.get(heat), Ok(&[2, 1][..]));
            seen.push(row.entity());
        });
        assert!(world.query::<Entity>().filter::<Without<Tag>>().iter().eq(seen));
        assert_eq!(world.get_by_id(tagged, heat), Ok(&[1, 2][..]));
        assert!(panic_message(|| query.for_each(&World::new(), |_| {})).contains("another world"));
    }
}

#[test]
fn bytes_never_stand_in_for_a_rust_type() {
    let mut world = World::new();
    let e = world.spawn(Plain(7));
    let plain = world.component_id::<Plain>();
    let errors = [
        world.get_by_id(e, plain).err(),
        world.get_mut_by_id(e, plain).err(),
        world.insert_by_id(e, plain, &[0; 4]).err(),
        world.select::<()>().insert_by_id(plain, &[0; 4]).err(),
        world.spawn_built(BundleBuilder::new().add_by_id(plain, &[0; 4])).err(),
    ];
    assert!(errors.iter().all(|error| matches!(error, Some(ComponentError::NotBytes { .. }))));

    // A name that is claimed before its type is met still gives a component of its own.
    let impostor = define(&mut world, std::any::type_name::<Loose>(), StorageKind::Sparse);
    world.insert_by_id(e, impostor, &[1, 2]).unwrap();
    assert_ne!(world.component_id::<Loose>(), impostor);
    assert!(world.get::<Loose>(e).is_none() && world.query::<&Loose>().is_empty());
}

#[test]
fn wrong_sizes_foreign_ids_and_taken_names_are_errors() {
    let mut world = World::new();
    let (e, heat) = (world.spawn(()), define(&mut world, "heat", StorageKind::Table));
    let error = world.insert_by_id(e, heat, &[1, 2, 3]).unwrap_err();
    assert_eq!(error.to_string(), "a `heat` takes 2 bytes, but 3 were given");
    let again = Descriptor::dynamic("heat", Layout::new::<u8>(), StorageKind::Table);
    assert!(world.define_component(again).unwrap_err().to_string().contains("`heat`"));

    for foreign in [900, u32::MAX - 1, u32::MAX].map(ComponentId::new) {
        let unregistered = Some(ComponentError::Unregistered(foreign));
        assert_eq!(world.get_by_id(e, foreign).err(), unregistered);
        assert_eq!(world.remove_by_id(e, foreign).err(), unregistered);
        assert_eq!(DynamicQuery::new(&world, &[], &[foreign]).err(), unregistered);
        assert!(!world.has_by_id(e, foreign));
    }
}
