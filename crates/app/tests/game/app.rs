//! Plugins, phases and time.

use std::time::Duration;

use crate::prelude::*;

use crate::Cell;

#[derive(Resource, Default)]
#[resource(transient)]
struct Log(String);

fn note(text: &'static str) -> Systems {
    (move |mut log: ResMut<Log>| log.0 += text).into_systems()
}

fn take_log(app: &mut App) -> String {
    std::mem::take(&mut app.world_mut().resource_mut::<Log>().0)
}

macro_rules! plugins {
    ($($name:ident needs [$($need:ident),*];)*) => {$(
        struct $name;

        impl Plugin for $name {
            fn build(&self, app: &mut App) {
                app.world_mut().resource_mut::<Log>().0 += stringify!($name);
            }

            fn needs(&self) -> Vec<PluginId> {
                vec![$(PluginId::of::<$need>()),*]
            }
        }
    )*};
}

plugins! {
    A needs [C];
    B needs [];
    C needs [B];
    D needs [];
    W needs [X];
    X needs [Y];
    Y needs [X];
}

fn built(plugins: Plugins) -> Result<String, AppError> {
    let mut app = App::new();
    app.insert_resource(Log::default()).add_plugins(plugins).build()?;
    Ok(take_log(&mut app))
}

#[test]
fn plugins_build_by_need_and_then_by_name() {
    let group = Plugins::from(D).with(A).with(B).with(C);
    assert_eq!(built(group.clone()).unwrap(), "BCAD");
    assert_eq!(built(Plugins::from(C).with(B).with(A).with(D)).unwrap(), "BCAD");
    assert_eq!(built(group.without::<D>().replace::<B>(D)).unwrap(), "DCA");
}

#[test]
fn a_fault_among_plugins_names_them() {
    let fault = |plugins| built(plugins).unwrap_err().to_string().replace("game::app::", "");
    assert!(fault(Plugins::from(A)).starts_with("plugin `A` needs `C`"));
    assert!(fault(Plugins::from(B).with(B)).starts_with("plugin `B` was added twice"));
    assert!(fault(Plugins::from(W).with(Y).with(X)).starts_with("plugins `X`, `Y` need"));
}

fn logging_app() -> App {
    let mut app = App::new();
    app.insert_resource(Log::default()).set_step(Duration::from_millis(10)).set_max_steps(3);
    app.add_systems(Startup, (note("s"), |mut commands: Commands| commands.spawn(Cell(0))));
    app.add_systems(FixedUpdate, note("f")).add_systems(Update, note("u"));
    app.add_systems(Render, note("r")).add_systems(Phase::Named("net"), note("n"));
    app
}

fn tick(app: &mut App, millis: u64) -> String {
    app.tick(Duration::from_millis(millis)).unwrap();
    take_log(app)
}

#[test]
fn fixed_steps_accumulate_up_to_the_cap() {
    let mut app = logging_app();
    assert_eq!(
        [5, 20, 1000, 0].map(|millis| tick(&mut app, millis)),
        ["sur", "ffur", "fffur", "ur"]
    );
    let time = app.world().resource::<Time>();
    assert_eq!((time.steps(), time.fraction(), time.elapsed().as_millis()), (5, 0.5, 55));
}

#[test]
fn a_paused_app_steps_only_when_asked() {
    let mut app = logging_app();
    app.pause();
    assert_eq!(tick(&mut app, 50), "sur");
    app.step().unwrap();
    app.run_phase(Phase::Named("net")).unwrap();
    app.resume();
    assert_eq!(tick(&mut app, 10), "fnfur");
}

#[test]
fn startup_runs_again_after_a_reset_but_not_after_a_load() {
    let (mut app, mut resumed) = (logging_app(), logging_app());
    tick(&mut app, 15);

    resumed.world_mut().register::<Cell>();
    resumed.world_mut().load(&crate::saved(app.world())[..]).unwrap();
    assert_eq!(tick(&mut resumed, 5), "fur");
    resumed.reset();
    assert_eq!((tick(&mut resumed, 5), resumed.world().len()), ("sur".into(), 1));
}

#[test]
fn the_ready_loop_ticks_until_it_is_done() {
    let mut app = logging_app();
    app.set_step(Duration::from_micros(100));
    app.run_until(|world| world.resource::<Time>().steps() >= 4).unwrap();
    assert!(take_log(&mut app).matches('f').count() >= 4);
}

#[test]
fn a_scene_that_a_plugin_loads_starts_after_every_plugin_has_built() {
    struct Early;
    struct Late;

    impl Plugin for Early {
        fn build(&self, app: &mut App) {
            app.load_scene("a", "room").unwrap();
        }
    }

    impl Plugin for Late {
        fn build(&self, app: &mut App) {
            app.define_scene("room", |scene| _ = scene.add_systems(Startup, note("a")));
            app.add_systems(Startup, note("l"));
        }
    }

    let mut app = logging_app();
    app.add_plugins(Early).add_plugins(Late);
    assert_eq!(tick(&mut app, 0), "slaur");
}

#[test]
#[should_panic = "a plugin cannot run the app"]
fn a_plugin_cannot_start_the_app_before_the_others_build() {
    struct Hasty;

    impl Plugin for Hasty {
        fn build(&self, app: &mut App) {
            app.step().unwrap();
        }
    }

    App::new().add_plugins(Hasty).build().unwrap();
}

#[test]
fn a_snapshot_from_within_a_step_does_not_prolong_the_step() {
    let (mut app, (sender, taken)) = (App::new(), std::sync::mpsc::channel());
    app.add_systems(FixedUpdate, move |world: &World| {
        sender.send(world.snapshot().unwrap()).unwrap()
    });
    app.step().unwrap();
    app.world_mut().restore(&taken.recv().unwrap()).unwrap();
    app.tick(Duration::from_millis(1)).unwrap();
    assert_eq!(app.world().resource::<Time>().delta(), Duration::from_millis(1));
}

#[derive(SystemSet)]
enum Part {
    First,
    Second,
    Outer,
}

#[test]
fn a_scene_configures_sets_for_its_own_systems_and_only_while_it_is_loaded() {
    use Part::{First, Outer, Second};

    let mut app = App::new();
    app.insert_resource(Log::default()).configure_sets(Update, Second.in_set(Outer));
    app.add_systems(Update, (note("1").in_set(First), note("2").in_set(Second)));
    let kinds: [(_, fn() -> _); 3] = [
        ("forwards", || (First, Second).chain()),
        ("backwards", || (Second, First).chain()),
        ("gated", || Outer.run_if(|| false)),
    ];
    for (name, sets) in kinds {
        app.define_scene(name, move |scene| {
            scene.add_systems(Update, (note("a").in_set(First), note("b").in_set(Second)));
            scene.configure_sets(Update, sets());
        });
    }
    for (name, expected) in [("forwards", "12ab"), ("backwards", "12ba"), ("gated", "12a")] {
        app.load_scene("level", name).unwrap();
        assert_eq!(tick(&mut app, 0), expected);
        app.world_mut().pause_scene("level").unwrap();
        assert_eq!(tick(&mut app, 0), "12");
        app.world_mut().resume_scene("level").unwrap();
        assert_eq!(tick(&mut app, 0), expected);
        app.world_mut().unload_scene("level").unwrap();
        assert_eq!(tick(&mut app, 0), "12");
    }
}

#[test]
fn the_apps_systems_come_before_a_scenes_whenever_they_were_added() {
    let mut app = App::new();
    app.insert_resource(Log::default());
    app.define_scene("room", |scene| _ = scene.add_systems(Update, (note("a"), note("b")).chain()));
    app.load_scene("level", "room").unwrap();
    app.add_systems(Update, (note("2").in_set(Part::Second), note("1").before(Part::Second)));
    let start = app.world().snapshot().unwrap();
    let first = tick(&mut app, 0);
    app.world_mut().unload_scene("level").unwrap();
    assert_eq!(tick(&mut app, 0), "12");
    app.world_mut().restore(&start).unwrap();
    assert_eq!([first, tick(&mut app, 0)], ["12ab"; 2]);
}
