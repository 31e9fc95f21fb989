//! A system that reads by id gets no value whose writers it has not kept away.

use shoal_comp::{Describe, StorageKind};
use shoal_ids::ComponentId;
use shoal_reg::__private::Outgoing;
use shoal_rel::LinkKind;

use crate::prelude::*;
use crate::{Hp, Log};

/// Declares a `ReadSet` of the one component that `$make` gives.
macro_rules! read_set {
    ($name:ident, |$world:ident| $make:expr) => {
        struct $name(ComponentId);

        impl ReadSet for $name {
            fn new($world: &mut World) -> Self {
                Self($make)
            }

            fn components(&self) -> Vec<ComponentId> {
                vec![self.0]
            }
        }
    };
}

#[test]
#[should_panic(expected = "swapped the world for another")]
fn a_set_cannot_swap_the_world_under_earlier_parameters() {
    read_set!(Swap, |world| {
        *world = World::new();
        world.insert_resource(Log::default());
        world.component_id::<Hp>()
    });
    _ = World::new().run_system(|_: Res<Log>, _: Reads<Swap>| {});
}

#[test]
fn declared_ids_do_not_carry_over_to_another_store() {
    read_set!(Health, |world| world.component_id::<Hp>());
    let (mut world, mut other, mut schedule) = (World::new(), World::new(), Schedule::new());
    schedule.add_systems(|_: Reads<Health>, _: Query<&mut Name>| {}).run(&mut world).unwrap();
    assert_eq!(other.component_id::<Name>(), world.component_id::<Hp>());
    std::mem::swap(world.host_store_mut(), other.host_store_mut());
    assert!(schedule.run(&mut world).unwrap_err().to_string().contains("no longer has"));
}

#[test]
#[should_panic(expected = "has not declared that it reads")]
fn a_run_time_copy_of_a_links_descriptor_does_not_declare_the_links() {
    read_set!(Copied, |world| {
        let links = <Outgoing<ChildOf> as shoal_comp::Component>::describe(Describe::new());
        world.define_component(links.at_run_time("copied", StorageKind::Sparse)).unwrap()
    });
    _ = World::new().run_system(|reads: Reads<Copied>| {
        reads.reader().link_data(&LinkKind::of::<ChildOf>(), [Entity::PLACEHOLDER; 2]);
    });
}

#[test]
fn a_run_time_component_does_not_reach_the_index_of_the_type_that_it_holds() {
    let (mut world, mut other) = (World::new(), World::new());
    world.add_index::<Name>();
    let alias = Describe::<Name>::new().at_run_time("alias", StorageKind::Table);
    let alias = other.define_component(alias).unwrap();
    assert_eq!(alias, world.component_id::<Name>());
    other.spawn(Name::new("Ann"));
    std::mem::swap(world.host_store_mut(), other.host_store_mut());
    let reader = shoal_reg::WorldReader::from(&world);
    assert_eq!(reader.find_by_index(alias, "", &Name::new("Ann")), None);
}
