//! The names that types go by.

use shoal_macros::Component;
use shoal_reflect::{ReflectErrorKind, Types};
use shoal_reg::{Register, World};

mod land {
    #[derive(shoal_macros::Component, serde::Serialize, serde::Deserialize)]
    #[component(save = "walking-speed")]
    pub(super) struct Speed(f32);
}

mod sea {
    #[derive(shoal_macros::Component, serde::Serialize, serde::Deserialize)]
    #[component(reflect)]
    pub(super) struct Speed(f32);
}

#[test]
fn a_shared_short_name_is_refused_and_the_longer_ones_are_offered() {
    let mut world = World::new();
    world.register::<(sea::Speed, land::Speed)>();
    let types = Types::of(&world);
    let names = ["reflect::names::sea::Speed", "walking-speed"];
    assert!(types.components().iter().map(|it| it.name()).eq(names));
    assert!(names.iter().all(|name| types.component(name).unwrap().name() == *name));
    let error = types.component("Speed").unwrap_err().to_string();
    assert!(names.iter().all(|name| error.contains(name)), "{error}");
}

#[test]
fn a_type_that_does_not_opt_in_is_listed_and_can_be_removed() {
    #[derive(Component)]
    struct Secret;

    let mut world = World::new();
    world.load_scene("vault", "room").unwrap();
    let safe = world.in_scene("vault", |world| world.spawn(Secret)).unwrap();
    let types = Types::of(&world);
    assert!(types.resources().is_empty());
    let [secret] = types.components_of(&world, safe).unwrap()[..] else { panic!("one is listed") };
    assert_eq!((secret.is_reflected(), secret.shape().to_string()), (false, "_".into()));
    assert_eq!(secret.get(&world, safe, "").unwrap_err().kind(), ReflectErrorKind::NotReflected);
    assert_eq!(
        secret.insert(&mut world, safe, ()).unwrap_err().kind(),
        ReflectErrorKind::NotReflected
    );
    secret.remove(&mut world, safe).unwrap();
    assert!(!world.has::<Secret>(safe));
}
