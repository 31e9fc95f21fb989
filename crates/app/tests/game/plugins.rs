//! Plugins that add plugins, and settings that are made after a plugin is added.

use std::time::Duration;

use crate::prelude::*;

#[derive(Resource, Clone)]
struct Volume(u32);

fn audio(app: &mut App) {
    app.insert_resource(Volume(1)).set_step(Duration::from_secs(1));
    app.world_mut().insert_resource(Volume(2));
}

fn engine(app: &mut App) {
    app.add_plugins(audio);
}

fn volume(app: &mut App) -> u32 {
    app.build().unwrap();
    app.world().resource::<Volume>().0
}

#[test]
fn a_plugin_may_need_one_that_another_adds() {
    struct Game;
    impl Plugin for Game {
        fn build(&self, app: &mut App) {
            app.world_mut().resource_mut::<Volume>().0 *= 10;
        }

        fn needs(&self) -> Vec<PluginId> {
            vec![PluginId::of_val(&audio)]
        }
    }
    assert_eq!(volume(App::new().add_plugins((Game, engine))), 20);
}

#[test]
fn the_later_line_wins_between_a_plugin_and_a_setting() {
    assert_eq!(volume(App::new().insert_resource(Volume(99)).add_plugins(engine)), 2);

    let mut app = App::new();
    app.add_plugins(engine).insert_resource(Volume(99)).set_step(Duration::from_secs(5));
    let unbuilt = app.world().snapshot().unwrap();
    for _ in 0..2 {
        assert_eq!((volume(&mut app), app.world().resource::<Time>().step().as_secs()), (99, 5));
        app.world_mut().restore(&unbuilt).unwrap();
    }
    app.insert_resource(Volume(3));
    assert_eq!(app.world().resource::<Volume>().0, 3);
}
