//! A recording of format 1, which every later release must play. Neither the file nor its game may change.

use serde::{Deserialize, Serialize};
use shoal_app::App;
use shoal_app::Phase::FixedUpdate;
use shoal_ids::Entity;
use shoal_macros::{Component, Resource};
use shoal_orch::IntoSystems;
use shoal_query::Query;
use shoal_reg::{Commands, Res, ResMut};
use shoal_rollback::{Inputs, Recording, Writer, define_edit};

/// Steps 3 to 8 of the race, with changes. The second player leaves in step 7, and an edit precedes step 5.
const FORMAT_1: &[u8] = include_bytes!("fixtures/format-1.recording");

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Runner {
    player: usize,
    at: f32,
}

#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
struct Wind(f32);

fn race(stride: f32) -> App {
    let run = move |paces: Res<Inputs<u8>>, wind: Res<Wind>, mut all: Query<&mut Runner>| {
        all.for_each(|runner| runner.at += f32::from(paces[runner.player]) * stride + wind.0);
    };
    let retire = |paces: Res<Inputs<u8>>, all: Query<(Entity, &Runner)>, mut commands: Commands| {
        let gone = all.iter().filter(|(_, runner)| !paces.is_connected(runner.player));
        gone.for_each(|(entity, _)| commands.despawn(entity));
    };
    let ease = |mut wind: ResMut<Wind>| wind.0 /= 2.0;
    let mut app = App::new();
    app.world_mut().spawn_batch([0, 1].map(|player| Runner { player, at: 0.0 }));
    app.insert_resource(Wind(0.0));
    app.add_systems(
        FixedUpdate,
        (run.named("run"), retire.named("retire"), ease.named("ease")).chain(),
    );
    define_edit(&mut app, "gust", |world, wind: f32| {
        world.insert_resource(Wind(wind));
        Ok(())
    });
    app
}

#[test]
fn format_1_plays_verifies_and_explains() {
    let (recording, mut app) = (Recording::read(FORMAT_1).unwrap(), race(0.5));
    assert!(recording.is_complete() && recording.steps() == (2..=8));
    assert_eq!(recording.verify::<u8>(&mut app).unwrap(), None);
    assert_eq!(app.world().query::<&Runner>().single().unwrap().at, 18.0 + 15.0);

    assert_eq!(
        recording.changes(5).unwrap().iter().next().unwrap().0,
        &Writer::Edit("gust".into())
    );
    let last = recording.changes(7).unwrap();
    assert!(last.iter().any(|(writer, _)| *writer == Writer::Commands("retire".into())));
    assert_eq!(
        recording.verify::<u8>(&mut race(1.0)).unwrap().unwrap().to_string(),
        "desync at step 3: after system `run`, `runner` of entity 0v1 is {\"player\":0,\"at\":3.0} in the \
         recording, but {\"player\":0,\"at\":4.5} in this program",
    );
}

#[test]
fn format_1_reads_as_its_specification_says() {
    #[derive(Debug, PartialEq, Deserialize)]
    enum By {
        System(String),
        Commands(String),
        Edit(String),
        App,
    }
    type Text = Option<String>;
    type Change = (Option<(u32, u32)>, Text, Text, Text, Text, bool);
    type Write = (By, u32, [u8; 8], Vec<Change>);
    type Step = (Vec<(String, String)>, Vec<(String, bool)>, [u8; 8], Option<Vec<Write>>);

    let (recording, frames) = (Recording::read(FORMAT_1).unwrap(), crate::damage::frames(FORMAT_1));
    assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame.0)), [1, 2, 2, 2, 2, 2, 2, 3]);
    let fingerprint = |step| recording.fingerprint(step).unwrap().to_le_bytes();
    let start = postcard::take_from_bytes::<(u64, [u8; 8])>(&frames[0].1).unwrap();
    assert_eq!(start, ((2, fingerprint(2)), recording.starting_save()));

    let step = |number: usize| postcard::from_bytes::<Step>(&frames[number - 2].1).unwrap();
    assert_eq!((step(5).0, step(5).2), (vec![("gust".into(), "8.0".into())], fingerprint(5)));
    assert_eq!(step(7).1, [("7".into(), true), ("1".into(), false)]);
    let writes = step(7).3.unwrap();
    let retire = writes.iter().find(|write| write.0 == By::Commands("retire".into())).unwrap();
    assert_eq!(retire.3[0], (Some((1, 1)), None, None, Some("\"alive\"".into()), None, false));
}
