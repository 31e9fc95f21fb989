//! Where values lie in memory: alignment, odd sizes and very many columns.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

use crate::copies::REBUILDS;
use crate::model::{Plain, Tag};

#[test]
fn over_aligned_components_are_aligned_on_every_route() {
    macro_rules! check {
        ($($align:literal $($storage:ident)?),*) => {$({
            #[derive(Component, Default, Serialize, Deserialize)]
            #[cfg_attr(feature = "persist", component(save))]
            $(#[component($storage)])?
            #[repr(align($align))]
            struct Wide(u8);
            impl Clone for Wide {
                fn clone(&self) -> Self {
                    assert!(std::ptr::from_ref(self).is_aligned());
                    Self(self.0)
                }
            }
            impl Drop for Wide {
                fn drop(&mut self) {
                    assert!(std::ptr::from_ref(self).is_aligned());
                }
            }

            let mut world = World::new();
            let e = world.spawn((Plain(0), Wide(7)));
            world.spawn_batch((0..70).map(|_| Wide(7)));
            world.factory::<Wide>().spawn(9, |_, wide| wide.fill(Wide(7)));
            world.spawn_built(BundleBuilder::new().add(Plain(1)).add(Wide(7))).unwrap();
            world.insert(e, (Tag, Wide(7))).unwrap();
            world.select::<With<Plain>>().insert(Wide(7));
            world.shrink();
            for apply in [false, true] {
                let mut commands = CommandBuffer::new();
                commands.spawn(Wide(7));
                commands.insert(e, (Tag, Wide(7)));
                commands.select::<With<Plain>>().insert(Wide(7));
                let captured = Wide(7);
                commands.queue(move |world| _ = world.spawn(captured.clone()));
                if apply {
                    world.apply(&mut commands);
                }
            }
            REBUILDS.iter().for_each(|rebuild| rebuild(&mut world));
            let whole = |wide: &&Wide| std::ptr::from_ref(*wide).is_aligned() && wide.0 == 7;
            assert_eq!(world.query::<&Wide>().iter().filter(whole).count(), 83);
            world.clear();
        })*};
    }
    check!(32, 256, 4096, 256 sparse, 4096 sparse);
}

#[test]
fn a_component_of_a_megabyte_moves_intact_and_takes_memory_in_proportion() {
    const SIZE: usize = 1 << 20;
    macro_rules! check {
        ($($storage:ident)?) => {|| {
            #[derive(Component, Clone)]
            $(#[component($storage)])?
            struct Huge([u8; SIZE]);

            let (mut world, mut commands) = (World::new(), CommandBuffer::new());
            let ids = [1, 2, 3, 4, 0].map(|n| world.spawn(Huge([n; SIZE])));
            commands.insert(ids[4], Huge([5; SIZE]));
            world.apply(&mut commands);
            world.insert(ids[1], Tag).unwrap();
            world.despawn(ids[0]).unwrap();
            world.select_entities(&ids[2..4]).insert(Plain(0));
            // serde has no arrays this long, so the load is left out.
            REBUILDS[..2].iter().for_each(|rebuild| {
                let storage = world.inspect_storage();
                let bytes: usize = storage.tables().iter().map(|table| table.bytes()).sum();
                assert!((4 * SIZE..20 * SIZE).contains(&bytes), "{bytes} bytes");
                rebuild(&mut world);
            });
            for (n, &entity) in (2..).zip(&ids[1..]) {
                assert!(world.get::<Huge>(entity).unwrap().0 == [n; SIZE]);
            }
        }};
    }
    for check in [check!(), check!(sparse)] {
        // A debug build copies the value on the stack several times.
        std::thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap();
    }
}

#[test]
fn values_of_odd_sizes_survive_single_and_bulk_moves() {
    #[derive(Component)]
    struct Bytes<const N: usize>([u8; N]);

    fn check<const N: usize>() {
        let value = |n: usize| std::array::from_fn(|at| (n * 7 + at) as u8);
        let mut world = World::new();
        let ids: Vec<_> = world.spawn_batch((0..200).map(|n| Bytes::<N>(value(n)))).collect();
        ids.iter().step_by(7).for_each(|&entity| world.insert(entity, Plain(0)).unwrap());
        world.select::<()>().matching::<Entity>(|entity| entity.index() % 3 == 0).insert(Tag);
        assert!((0..200).all(|n| world.get::<Bytes<N>>(ids[n]).unwrap().0 == value(n)));
    }
    for check in [check::<1>, check::<3>, check::<7>, check::<12>, check::<17>, check::<33>] {
        check();
    }
}

#[test]
fn chunk_slices_start_on_64_bytes_and_hold_at_most_4096_rows() {
    #[derive(Component)]
    struct Byte(#[expect(dead_code)] u8);

    let mut world = World::new();
    world.spawn_batch((0..9_000).map(|n| (Plain(n), Byte(0))));
    world.spawn((Plain(0), Byte(0), Tag));
    world.shrink();
    let mut lens = Vec::new();
    world.query_mut::<(Entity, &mut Plain, &Byte)>().for_each_chunk(|(ids, plain, bytes)| {
        let starts = [ids.as_ptr().addr(), plain.as_ptr().addr(), bytes.as_ptr().addr()];
        assert_eq!(starts.map(|start| start % 64), [0; 3]);
        assert_eq!([plain.len(), bytes.len()], [ids.len(); 2]);
        lens.push(ids.len());
    });
    assert_eq!(lens, [4096, 4096, 808, 1]);
}
