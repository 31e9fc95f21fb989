//! The renet adapter, over loopback UDP.

use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, SystemTime};

use shoal_app::App;
use shoal_replicate::renet_netcode::{ClientAuthentication, ConnectToken, ServerAuthentication};
use shoal_replicate::*;

use crate::game::*;
use crate::network::{ANN, BEN, heard, listen};

const GAME: u64 = 7;
const KEY: [u8; 32] = [42; 32];

fn socket() -> UdpSocket {
    UdpSocket::bind("127.0.0.1:0").unwrap()
}

fn token(client: ClientId, server: SocketAddr, key: &[u8; 32]) -> ClientAuthentication {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap();
    let token = ConnectToken::generate(now, GAME, 300, client.0, 15, vec![server], None, key);
    ClientAuthentication::Secure { connect_token: token.unwrap() }
}

fn client(authentication: ClientAuthentication) -> App {
    let mut app = App::new();
    app.add_hook(NetcodeClient::new(Client::new(&protocol()), socket(), authentication).unwrap());
    app
}

#[track_caller]
fn run_until<const N: usize>(apps: &mut [App; N], is_done: impl Fn(&[App; N]) -> bool) {
    for _ in 0..5000 {
        apps.iter_mut().for_each(|app| app.tick(Duration::from_secs(1) / 60).unwrap());
        if is_done(apps) {
            return;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    panic!("it never happened");
}

#[test]
fn only_a_true_token_gets_in_and_a_client_can_be_kicked_return_and_leave() {
    let (socket_of_server, mut server) = (socket(), App::new());
    let (address, secure) =
        (socket_of_server.local_addr().unwrap(), ServerAuthentication::Secure { private_key: KEY });
    let hook =
        NetcodeServer::new(Server::new(&protocol()), socket_of_server, &[address], GAME, 4, secure);
    listen::<ClientEvent>(server.add_hook(hook.unwrap()));
    let cargo = Cargo(vec![u64::MAX / 3; 2000]);
    server.world_mut().spawn((Replicated, cargo.clone()));
    let unsigned = ClientAuthentication::Unsecure {
        protocol_id: GAME,
        client_id: 3,
        server_addr: address,
        user_data: None,
    };
    let mut apps = [
        server,
        client(token(ANN, address, &KEY)),
        client(token(BEN, address, &[1; 32])),
        client(unsigned),
    ];
    let has_cargo = |apps: &[App; 4]| apps[1].world().query::<&Cargo>().iter().eq([&cargo]);
    run_until(&mut apps, has_cargo);

    apps[0].world_mut().resource_mut::<Clients>().get_mut(ANN).unwrap().kick("rest");
    let kicked = DisconnectReason::Kicked("rest".into());
    run_until(&mut apps, |apps| {
        apps[1].world().resource::<ClientStatus>() == &ClientStatus::Disconnected(kicked.clone())
    });
    run_until(&mut apps, |apps| {
        apps[0].hook::<NetcodeServer>().unwrap().transport().connected_clients() == 0
    });

    apps[1]
        .with_hook(|it: &mut NetcodeClient, _| it.reconnect(socket(), token(ANN, address, &KEY)))
        .unwrap()
        .unwrap();
    run_until(&mut apps, |apps| apps[1].world().is_empty());
    run_until(&mut apps, has_cargo);
    apps[1] = App::new();
    run_until(&mut apps, |apps| heard::<ClientEvent>(apps[0].world()).len() == 4);

    use ClientEvent::{Joined, Left};
    let expected =
        [Joined(ANN), Left(ANN, kicked), Joined(ANN), Left(ANN, DisconnectReason::Closed)];
    assert_eq!(heard::<ClientEvent>(apps[0].world()), expected);
    assert!(apps[2..].iter().all(|app| app.world().is_empty()));
}
