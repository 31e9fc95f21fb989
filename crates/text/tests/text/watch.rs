//! Saving a file while a game runs.

use std::fs;
use std::sync::mpsc;
use std::time::Duration;

use shoal_app::App;
use shoal_text::{Loader, Watcher};

use crate::game::{self, Hp};

fn orc(hp: u8) -> String {
    format!(r#"(components: {{"Hp": (now: 1, max: {hp})}})"#)
}

#[test]
fn a_saved_file_reaches_the_running_game() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    let place = |prefab: &str| {
        fs::write(file("level.ron"), format!("(entities: [(prefab: {prefab:?})])")).unwrap()
    };
    fs::write(file("orc.ron"), orc(10)).unwrap();
    place("orc.ron");

    let mut app = App::new();
    *app.world_mut() = game::world();
    let level = Loader::new(folder.path()).read(app.world_mut(), "level.ron").unwrap();
    let instance = level.spawn(app.world_mut()).unwrap();
    let (entity, (sender, news)) = (instance.entities()[0], mpsc::channel());
    app.world_mut().get_mut::<Hp>(entity).unwrap().now = 7;
    fs::write(file("orc.ron"), orc(11)).unwrap();
    app.add_hook(
        Watcher::new(instance).unwrap().into_hook(move |outcome| sender.send(outcome).unwrap()),
    );

    // Ticks until the watcher says this, and then until it has nothing more to read.
    let mut expect = |said: &str, max: u8| {
        let mut tick = || {
            app.tick(Duration::ZERO).unwrap();
            let outcome = news.recv_timeout(Duration::from_millis(10)).ok()?;
            Some(outcome.map_or_else(|error| error.to_string(), |update| update.to_string()))
        };
        assert!(
            (0..3000).any(|_| tick().is_some_and(|it| it.contains(said))),
            "never heard `{said}`"
        );
        (0..12).for_each(|_| drop(tick()));
        assert_eq!(app.world().get::<Hp>(entity), Some(&Hp { now: 7, max }));
    };
    expect("1 edited", 11);

    fs::write(file("orc.ron"), orc(12)).unwrap();
    expect("1 edited", 12);

    fs::write(file("orc.ron"), &orc(13)[..25]).unwrap();
    expect("orc.ron:1:", 12);

    for max in [14, 15] {
        fs::write(file("orc.ron.new"), orc(max)).unwrap();
        fs::rename(file("orc.ron.new"), file("orc.ron")).unwrap();
        expect("1 edited", max);
    }

    place("later/orc.ron");
    expect("cannot open", 15);
    fs::create_dir(file("later")).unwrap();
    fs::write(file("later/orc.ron"), orc(16)).unwrap();
    expect("1 edited", 16);
    fs::write(file("later/orc.ron"), orc(17)).unwrap();
    expect("1 edited", 17);
}
