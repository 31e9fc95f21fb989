//! What the derives tell the lowest layer about a type.

use shoal_comp::__private::Entity;
use shoal_comp::{Descriptor, MapEntities, Registry, StorageKind};
use shoal_macros::{Bundle, Component, MapEntities};

#[derive(Component)]
struct Bare;
#[derive(Component, Clone)]
#[component(sparse, tracked)]
struct Target(#[entity] Option<Entity>);
#[derive(Component)]
#[component(transient)]
struct Sprite;
#[derive(Component, Clone)]
#[component(clone)]
struct Wrapper<T>(T);

#[test]
fn options_and_traits_reach_the_descriptor() {
    let facts =
        |of: Descriptor| (of.storage(), of.is_tracked(), of.is_cloneable(), of.maps_entities());
    assert_eq!(facts(Descriptor::of::<Bare>()), (StorageKind::Table, false, false, false));
    assert_eq!(facts(Descriptor::of::<Target>()), (StorageKind::Sparse, true, true, true));
    assert_eq!(facts(Descriptor::of::<Sprite>()), (StorageKind::Transient, false, false, false));
    assert_eq!(facts(Descriptor::of::<Wrapper<u8>>()), (StorageKind::Table, false, true, false));
}

#[test]
fn a_derived_bundle_may_be_generic_and_nested() {
    #[derive(Bundle)]
    struct Inner<T>(Wrapper<T>, Sprite);
    #[derive(Bundle)]
    struct Outer {
        bare: Bare,
        inner: (Inner<u8>, Wrapper<u16>),
    }

    let mut registry = Registry::new();
    registry.register_bundle::<Outer>();
    assert_eq!(registry.iter().len(), 4);
    assert!(registry.id::<Wrapper<u8>>().is_some());
}

#[test]
fn only_marked_fields_are_mapped() {
    #[derive(MapEntities, Debug, PartialEq)]
    enum Order {
        Wait,
        Follow(#[entity] Vec<Entity>, Entity),
    }

    let (old, new) = (Entity::PLACEHOLDER, Entity::from_bits(1 << 32).unwrap());
    let mut orders = [Order::Wait, Order::Follow(vec![old], old)];
    orders.map_entities(&mut |_| new);
    assert_eq!(orders, [Order::Wait, Order::Follow(vec![new], old)]);
}
