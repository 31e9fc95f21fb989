//! ggrs sessions, over a network in memory whose delay is counted in frames.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use shoal_app::Phase::{FixedUpdate, Render};
use shoal_app::{App, AppError, Time};
use shoal_macros::Resource;
use shoal_orch::{IntoSystems, Local};
use shoal_reg::{Confirmed, Res, ResMut, World};
use shoal_rollback::ggrs::{GgrsEvent, Message, NonBlockingSocket, PlayerType, SessionBuilder};
use shoal_rollback::{Detail, GgrsConfig, Netplay, SelfCheck, Session, session_builder};

use crate::game::{Hit, Input, Pos, Score, game, game_with_damage, inputs, ship};
use crate::{Tape, desync_in, fingerprint, record};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

type Builder = SessionBuilder<GgrsConfig<Input, u8>>;
type Hook = Netplay<Input, u8>;

/// Each message on its way: the frames that it still takes, its sender and its receiver.
#[derive(Clone, Default)]
struct Network(Arc<Mutex<Vec<(u32, u8, u8, Message)>>>);

struct Socket(Network, u8);

impl NonBlockingSocket<u8> for Socket {
    fn send_to(&mut self, message: &Message, to: &u8) {
        self.0.0.lock().unwrap().push((3 + u32::from(self.1), self.1, *to, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(u8, Message)> {
        let mut all = self.0.0.lock().unwrap();
        all.extract_if(.., |it| it.0 == 0 && it.2 == self.1).map(|it| (it.1, it.3)).collect()
    }
}

#[derive(Resource, Default)]
#[resource(transient)]
struct Heard(usize);

struct Peer {
    app: App,
    tape: Tape,
}

impl Peer {
    fn new(mut app: App, session: impl Into<Session<GgrsConfig<Input, u8>>>) -> Self {
        let listen =
            |mut hits: Confirmed<Hit>, mut heard: ResMut<Heard>| heard.0 += hits.read().count();
        app.insert_resource(Heard(0)).add_systems(Render, listen);
        let read = |world: &mut World, player| inputs(world.resource::<Time>().steps() + 1)[player];
        let (mut netplay, tape) = (Netplay::new(&mut app, session, read).unwrap(), Tape::default());
        netplay.record(&mut app, tape.clone(), Detail::Changes).unwrap();
        app.add_hook(netplay);
        Self { app, tape }
    }

    fn netplay(&self) -> &Hook {
        self.app.hook().unwrap()
    }
}

/// A slow machine must not look like a lost peer.
fn patient() -> Builder {
    session_builder().with_disconnect_timeout(Duration::from_secs(600))
}

fn duel(
    network: &Network,
    games: [App; 2],
    configure: impl Fn(u8, Builder) -> Builder,
) -> Vec<Peer> {
    let peers = games.into_iter().zip(0..).map(|(app, me): (_, u8)| {
        let builder = configure(me, patient()).add_player(PlayerType::Local, me.into()).unwrap();
        let builder = builder.add_player(PlayerType::Remote(1 - me), (1 - me).into()).unwrap();
        Peer::new(app, builder.start_p2p_session(Socket(network.clone(), me)).unwrap())
    });
    peers.collect()
}

/// Ticks until every peer has confirmed `steps` steps. Each has its own frame rate.
fn play(network: &Network, peers: &mut [Peer], steps: u64) -> Result<(), AppError> {
    for _ in 0..5000 {
        if peers.iter().all(|peer| peer.netplay().history().confirmed() >= steps) {
            return Ok(());
        }
        // ggrs sends a discarded input again by the wall clock, which quick ticks would outrun.
        if network.0.lock().unwrap().is_empty() {
            std::thread::sleep(Duration::from_millis(5));
        }
        network.0.lock().unwrap().iter_mut().for_each(|it| it.0 = it.0.saturating_sub(1));
        for (peer, rate) in peers.iter_mut().zip(1..) {
            (0..rate).try_for_each(|_| peer.app.tick(FRAME / rate))?;
        }
    }
    panic!("the peers are stuck");
}

#[test]
fn peers_and_a_spectator_play_the_game_of_the_true_inputs() {
    let network = Network::default();
    let mut peers = duel(&network, [game(), game()], |me, builder| match me {
        0 => builder.add_player(PlayerType::Spectator(2), 2).unwrap(),
        _ => builder,
    });
    peers.push(Peer::new(game(), patient().start_spectator_session(0, Socket(network.clone(), 2))));
    play(&network, &mut peers, 120).unwrap();

    let local = record(game(), 200, Detail::Fingerprints).read();
    for (peer, rolls_back) in peers.iter().zip([true, true, false]) {
        assert_eq!(peer.netplay().replayed_steps() > 30, rolls_back);
        let recording = peer.tape.read();
        assert!(*recording.steps().end() >= 120);
        assert_eq!(recording.compare(&local).unwrap(), None);

        // A hit is scored in the step after it was sent.
        let mut replay = game();
        local
            .play::<Input>(&mut replay)
            .unwrap()
            .seek(&mut replay, recording.steps().end() + 1)
            .unwrap();
        assert_eq!(peer.app.world().resource::<Heard>().0, replay.world().resource::<Score>().hits);
    }
    let events =
        peers[1].app.with_hook(|netplay: &mut Hook, _| Vec::from_iter(netplay.events())).unwrap();
    assert!(events.iter().any(|event| matches!(event, GgrsEvent::Synchronized { addr: 0 })));
}

#[test]
fn sparse_saving_lockstep_and_a_short_window_agree_too() {
    let modes: [fn(u8, Builder) -> Builder; 4] = [
        |_, builder| builder.with_sparse_saving_mode(true),
        |_, builder| builder.with_max_prediction_window(0),
        |_, builder| builder.with_max_prediction_window(2),
        |me, builder| builder.with_input_delay(2 + usize::from(me)),
    ];
    for mode in modes {
        let network = Network::default();
        let mut peers = duel(&network, [game(), game()], mode);
        play(&network, &mut peers, 50).unwrap();
        assert_eq!(peers[0].tape.read().compare(&peers[1].tape.read()).unwrap(), None);
        assert_eq!(peers[0].tape.read().verify::<Input>(&mut game()).unwrap(), None);
    }
}

#[test]
fn a_desync_fails_one_tick_and_the_recordings_name_the_system() {
    let network = Network::default();
    let mut peers = duel(&network, [game(), game_with_damage(4)], |_, builder| builder);
    let detected = desync_in(play(&network, &mut peers, 100).unwrap_err());
    assert!(detected.to_string().contains("record both with `Detail::Changes`"), "{detected}");

    let traced = peers[0].tape.read().compare(&peers[1].tape.read()).unwrap().unwrap();
    assert!(detected.steps().contains(traced.steps().start()), "{detected}; {traced}");
    assert_eq!(traced.writer().unwrap().system(), Some("hurt"));
    desync_in(play(&network, &mut peers, 100).unwrap_err());
    play(&network, &mut peers, 100).unwrap();
}

#[test]
fn the_game_goes_on_without_a_player_who_left_and_the_recording_says_when() {
    let network = Network::default();
    let mut peers = duel(&network, [game(), game()], |_, builder| builder);
    play(&network, &mut peers, 30).unwrap();
    peers.truncate(1);
    peers[0].app.with_hook(|netplay: &mut Hook, _| match netplay.session_mut() {
        Session::P2P(session) => session.disconnect_player(1).unwrap(),
        _ => unreachable!(),
    });
    play(&network, &mut peers, 60).unwrap();

    let Peer { mut app, tape } = peers.remove(0);
    assert_eq!(app.world().get::<Pos>(ship(&app, 1)).unwrap().x, -100);
    app.remove_hook::<Hook>().unwrap().close(&mut app).unwrap();
    assert!(tape.read().is_complete());
    assert_eq!(tape.read().verify::<Input>(&mut game()).unwrap(), None);
}

#[test]
fn a_peer_that_is_ahead_sits_out_steps() {
    let network = Network::default();
    let mut peers =
        duel(&network, [game(), game()], |_, builder| builder.with_max_prediction_window(40));
    play(&network, &mut peers, 10).unwrap();
    (0..15).for_each(|_| peers[0].app.step().unwrap());
    let lead = |peers: &[Peer]| {
        let [ours, theirs] = [0, 1].map(|at| peers[at].netplay().history().present());
        ours.abs_diff(theirs)
    };
    assert!(lead(&peers) >= 12);
    // ggrs measures the lead by reports that it sends every 200 ms of real time.
    for steps in (20..2000).step_by(20) {
        std::thread::sleep(Duration::from_millis(60));
        play(&network, &mut peers, steps).unwrap();
        if lead(&peers) < 8 {
            return;
        }
    }
    panic!("the lead is still {}", lead(&peers));
}

#[test]
fn a_sync_test_from_mid_game_plays_as_a_plain_run() {
    for distance in [0, 1, 7] {
        let (expected, mut app) = (record(game(), 60, Detail::Fingerprints).read(), game());
        expected.play::<Input>(&mut app).unwrap().seek(&mut app, 6).unwrap();
        let session = patient().with_check_distance(distance).start_synctest_session().unwrap();
        let mut peer = Peer::new(app, session);
        (6..60).for_each(|_| peer.app.tick(FRAME).unwrap());
        assert_eq!(Some(fingerprint(&peer.app)), expected.fingerprint(60));
        assert_eq!(peer.tape.read().steps(), 6..=60 - distance as u64);
    }
}

#[test]
fn a_sync_test_finds_a_local_and_the_self_check_inside_it_names_the_system() {
    let report = |has_self_check: bool| {
        let count = |mut runs: Local<usize>, time: Res<Time>, mut score: ResMut<Score>| {
            *runs += 1;
            score.hits += *runs * usize::from(time.steps() == 12);
        };
        let mut peer = Peer::new(game(), patient().start_synctest_session().unwrap());
        peer.app.add_systems(FixedUpdate, count.named("count"));
        if has_self_check {
            peer.app.add_hook(SelfCheck::new());
        }
        desync_in((0..20).find_map(|_| peer.app.tick(FRAME).err()).unwrap())
    };
    let (plain, checked) = (report(false), report(true));
    assert!(
        plain.steps() == (12..=12) && plain.to_string().ends_with("add the `SelfCheck` hook"),
        "{plain}"
    );
    assert_eq!((checked.steps(), checked.writer().unwrap().system()), (12..=12, Some("count")));
}
