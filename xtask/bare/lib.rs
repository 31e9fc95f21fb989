//! Uses the lower layers and their derives without `std`.
//!
//! With `--cfg alone` it has a panic handler, which clashes with that of `std` if any layer, or any
//! of their dependencies, links it.

#![no_std]

use shoal_macros::{Bundle, Component, Fields, QueryData, Relation};

#[derive(Component)]
#[component(sparse, tracked)]
pub struct Hp(pub u32);

#[derive(Fields)]
pub struct Pos {
    pub x: f32,
}

#[derive(Bundle)]
pub struct Unit(pub Hp, pub Pos);

#[derive(QueryData)]
pub struct Health<'a>(pub shoal_ids::Entity, pub &'a Hp);

#[derive(Relation, Clone)]
pub struct Follows;

pub fn spawn(store: &mut shoal_ent::Store) -> shoal_ids::Entity {
    store.spawn(Unit(Hp(1), Pos { x: 0.0 }))
}

#[cfg(alone)]
#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
