//! Ways to spell a type that the derives must accept.

use std::collections::HashMap;
use std::time::Duration;

use shoal_comp::MapEntities;
use shoal_ids::Entity;
use shoal_macros::{Component, MapEntities, QueryData, Resource};
use shoal_reg::{Res, World};

/// Public structs whose fields have private types.
pub mod library {
    use shoal_macros::{Bundle, Component, Fields, QueryData};

    #[derive(Component, Default)]
    struct Secret(u32);

    /// A bundle.
    #[derive(Bundle, Default)]
    pub struct Spy {
        secret: Secret,
    }

    /// A generic one.
    #[derive(Bundle, Default)]
    pub struct Undercover<T>(Secret, T);

    /// A query that writes.
    #[derive(QueryData)]
    pub struct Interrogation<'a> {
        secret: &'a mut Secret,
    }

    impl Interrogation<'_> {
        pub(crate) fn ask(self) -> u32 {
            self.secret.0 += 1;
            self.secret.0
        }
    }

    /// A struct of columns.
    #[derive(Fields, Default)]
    pub struct Dossier {
        secret: Secret,
        /// Its public part.
        pub pages: [u8; Self::LEN],
    }

    impl Dossier {
        const LEN: usize = 3;
    }
}

#[derive(Component, Default)]
struct Hp(u32);

#[test]
fn a_public_struct_may_have_fields_of_private_types() {
    let mut world = World::new();
    let spy = world.spawn((library::Spy::default(), library::Dossier::default()));
    world.spawn(library::Undercover::<Hp>::default());
    let mut query = world.query_mut::<library::Interrogation>();
    assert_eq!(query.iter_mut().map(library::Interrogation::ask).sum::<u32>(), 2);
    assert_eq!(query.iter().count(), 2);
    assert_eq!(world.get::<library::Dossier>(spy).unwrap().pages, &[0; 3]);
}

#[test]
fn a_writing_tuple_struct_may_have_a_where_clause() {
    #[derive(QueryData)]
    struct With<'a, T>(&'a mut Hp, &'a T)
    where
        T: shoal_comp::Component;
    #[derive(Component)]
    struct Potion(u32);

    let mut world = World::new();
    world.spawn((Hp(1), Potion(2)));
    let mut query = world.query_mut::<With<Potion>>();
    query.for_each(|With(hp, potion)| hp.0 += potion.0);
    assert_eq!(query.single().unwrap().0.0, 3);
}

#[test]
fn a_generic_resource_may_be_built_on_first_use() {
    #[derive(Resource, Default)]
    #[resource(init)]
    struct Stock<T>(T);

    assert_eq!(World::new().run_system(|stock: Res<Stock<u32>>| stock.0).unwrap(), 0);
}

#[test]
fn plain_values_may_sit_beside_handles() {
    #[derive(MapEntities, Debug, PartialEq)]
    enum Mood {
        Angry,
    }
    #[derive(MapEntities)]
    struct Memory(#[entity] HashMap<Entity, Mood>, #[entity] Vec<(Entity, Duration)>);

    let (old, new) = (Entity::PLACEHOLDER, World::new().spawn(()));
    let mut memory = Memory([(old, Mood::Angry)].into(), vec![(old, Duration::MAX)]);
    memory.map_entities(&mut |_| new);
    assert_eq!((&memory.0[&new], memory.1[0]), (&Mood::Angry, (new, Duration::MAX)));
}
