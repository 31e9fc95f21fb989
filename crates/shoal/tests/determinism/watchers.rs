//! What a client may add to a game without changing it.

use std::collections::BTreeMap;

use fastrand::Rng;
use shoal_ecs::Confirmed;
use shoal_ecs::game::{
    Add, Despawn, IncludeDisabled, Link, Name, Names, On, Ref, Remove, Unlink, run_once,
};
use shoal_ecs::prelude::*;

use crate::game::*;

#[derive(Component, Clone)]
#[component(transient)]
struct Sprite(Entity);

#[derive(Event)]
#[event(transient)]
struct Click;

pub(crate) const WATCHERS: &[fn(&mut App, &mut Rng)] = &[
    |app, _| app.world_mut().on_remove::<Sprite>(|_, _, _, _| {}),
    |app, _| app.world_mut().on_add::<Pos>(|id, _, commands| commands.insert(id, Sprite(id))),
    |app, _| app.world_mut().on_add::<Frozen>(|_, _, commands| commands.send(Click)),
    |app, _| {
        app.world_mut().on_remove::<Frozen>(|id, _, _, commands| commands.remove::<Sprite>(id))
    },
    |app, _| app.world_mut().on_replace::<Hp>(|_, _, _, _| {}),
    |app, _| {
        app.world_mut().add_observer(|on: On<Add<Hp>>, mut commands: Commands| {
            commands.insert(on.entity(), Sprite(on.entity()))
        });
    },
    |app, _| _ = app.world_mut().add_observer(|_: On<Remove<Pos>>| {}),
    |app, _| {
        _ = app
            .world_mut()
            .add_observer(|_: On<Despawn<Hp>>, mut clicks: EventWriter<Click>| clicks.send(Click))
    },
    |app, _| _ = app.world_mut().add_observer(|_: On<Link<ChildOf>>| {}),
    |app, _| _ = app.world_mut().add_observer(|_: On<Unlink<Likes>>| {}),
    |app, _| {
        _ = app.add_systems(Render, |names: Names, _: Query<Ref<Name>>| _ = names.find("ship"))
    },
    |app, _| _ = app.add_systems(Update, (|| {}).run_if(run_once)),
    |app, _| {
        let (early, late) = (Phase::Named("before frame"), Phase::Named("after render"));
        app.add_phase_before(early, Update).add_phase_after(late, Render);
        app.add_systems(early, |mut bells: EventReader<Bell>| bells.clear());
        app.add_systems(late, |mut shots: EventReader<Shot>| shots.clear());
    },
    |app, _| app.world_mut().recycle::<Bag>(8, |bag| bag.0.clear()),
    |app, _| _ = app.add_systems(Render, |index: Indexed<Hp>| _ = index.first(&1)),
    #[cfg(feature = "querylang")]
    crate::text_queries::watch,
    |app, _| _ = app.add_systems(Render, dress),
    #[cfg(feature = "replicate")]
    crate::replication::serve,
    |app, _| _ = app.add_systems(Update, |_: Query<&Pos, ChunkChanged<Pos>>, _: ResRef<Fired>| {}),
    |app, _| _ = app.add_systems(Update, |_: Removed<Hp>, _: Removed<Stunned>| {}),
    |app, rng| {
        // It falls far behind, and so keeps events that the steps have let go of.
        let mut rng = rng.fork();
        let read = |mut bells: EventReader<Bell>, mut shots: EventReader<Shot>| {
            (bells.clear(), shots.clear()).0
        };
        app.add_systems(Update, read.run_if(move || rng.u8(..30) == 0));
    },
    #[cfg(feature = "explorer")]
    explore,
];

/// An explorer with a row of requests waiting, which it answers one by one between the game's steps.
#[cfg(feature = "explorer")]
fn explore(app: &mut App, rng: &mut Rng) {
    use std::io::Write;

    let address = shoal_ecs::explorer::Explorer::new().port(0).attach(app).unwrap();
    let (host, query) = address["http://".len()..].split_once('/').unwrap();
    let mut connection = std::net::TcpStream::connect(host).unwrap();
    for _ in 0..40 {
        let (path, body) = match rng.u8(..5) {
            0 => ("entity", format!(r#"{{"entity":"{}v1"}}"#, rng.u8(..20))),
            1 => ("query", r#"{"query":"Pos, ?Hp, ?ChildOf($this, $parent)"}"#.into()),
            _ => (rng.choice(["tree", "resources", "systems", "storage"]).unwrap(), String::new()),
        };
        let head = format!("Host: {host}\r\nContent-Length: {}", body.len());
        write!(connection, "POST /api/{path}{query} HTTP/1.1\r\n{head}\r\n\r\n{body}").unwrap();
    }
    // The connection must stay open for as long as the app lives.
    app.add_systems(Render, move || assert!(connection.peer_addr().is_ok()));
}

fn dress(
    bare: Query<Entity, Without<Sprite>>,
    dressed: Query<(Entity, &Sprite)>,
    mut commands: Commands,
) {
    assert!(dressed.iter().all(|(id, sprite)| sprite.0 == id));
    bare.iter().step_by(2).for_each(|id| commands.insert(id, Sprite(id)));
}

/// What a renderer knows of the game from change filters, removals and events alone.
#[derive(Resource, Default)]
#[resource(transient, init)]
pub(crate) struct Screen {
    hp: BTreeMap<Entity, u64>,
    stunned: BTreeMap<Entity, u64>,
    pub(crate) shots: Vec<u64>,
    pub(crate) confirmed_shots: Vec<u64>,
}

/// A reader that skipped disabled entities would miss what is written to them meanwhile.
type Any<'w, 's, D, F = ()> = Query<'w, 's, D, (F, IncludeDisabled)>;

/// Keeps the screen up to date, and fails if it has missed a difference.
pub(crate) fn draw(
    hp: (Any<(Entity, &Hp), Changed<Hp>>, Any<Entity, Added<Hp>>, Removed<Hp>),
    stunned: (Any<(Entity, &Stunned), Changed<Stunned>>, Removed<Stunned>),
    all: (Any<(Entity, &Hp)>, Any<(Entity, &Stunned)>),
    mut shots: (EventReader<Shot>, Confirmed<Shot>),
    mut screen: ResMut<Screen>,
) {
    let (changed, added, mut removed) = hp;
    removed.read().for_each(|id| _ = screen.hp.remove(&id));
    screen.hp.extend(added.iter().map(|id| (id, 0)));
    for (id, hp) in &changed {
        *screen.hp.get_mut(&id).expect("a row is added before it changes") = hp.0;
    }
    assert!(screen.hp == all.0.iter().map(|(id, hp)| (id, hp.0)).collect());

    let (changed, mut removed) = stunned;
    removed.read().for_each(|id| _ = screen.stunned.remove(&id));
    screen.stunned.extend(changed.iter().map(|(id, stunned)| (id, stunned.0)));
    assert!(screen.stunned == all.1.iter().map(|(id, stunned)| (id, stunned.0)).collect());

    screen.shots.extend(shots.0.read().map(|shot| shot.0));
    screen.confirmed_shots.extend(shots.1.read().map(|shot| shot.0));
}
