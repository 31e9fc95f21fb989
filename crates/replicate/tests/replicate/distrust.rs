//! Peers that differ, misbehave or fall silent.

use serde::{Deserialize, Serialize};
use shoal_ids::Entity;
use shoal_macros::Component;
use shoal_replicate::*;

use crate::game::*;
use crate::network::{ANN, BEN, Network, heard};

/// Why the server dropped the first client. It checks that the second one still gets updates.
#[track_caller]
fn reason_for_dropping(network: &mut Network) -> DisconnectReason {
    let probe = network.world().spawn((Replicated, Hp(77)));
    network.run(3);
    assert_eq!(network.get(BEN, probe), Some(&Hp(77)));
    assert!(network.world().resource::<Clients>().get(ANN).is_none());
    match heard::<ClientEvent>(network.world()).last() {
        Some(ClientEvent::Left(ANN, reason) | ClientEvent::Refused(ANN, reason)) => reason.clone(),
        other => panic!("{other:?}"),
    }
}

/// What both sides are told when a client comes with another protocol.
#[track_caller]
fn mismatch(edit_server: fn(&mut Protocol), edit_client: fn(&mut Protocol)) -> String {
    let [mut server, mut client] = [protocol(), protocol()];
    edit_server(&mut server);
    edit_client(&mut client);
    let mut network = Network::with_clients(server, &[BEN]);
    network.protocol = client;
    network.connect(ANN);
    network.run(5);
    let reason = reason_for_dropping(&mut network);
    assert_eq!(network.client(ANN).status(), ClientStatus::Disconnected(reason.clone()));
    assert!(network.seen_by(ANN).is_empty());
    let DisconnectReason::Mismatch(text) = reason else { panic!("{reason}") };
    text
}

#[test]
fn a_handshake_names_the_type_that_differs() {
    fn old(protocol: &mut Protocol) {
        #[derive(Component, Serialize, Deserialize)]
        struct Mana(u32, f32);
        protocol.component::<Mana>();
    }
    fn new(protocol: &mut Protocol) {
        #[derive(Component, Serialize, Deserialize)]
        struct Mana(i32, f32);
        protocol.component::<Mana>();
    }
    #[derive(Component, Serialize, Deserialize)]
    struct Mana(u32, f32);
    let differs = "`Mana` differs; the server has the component Mana(u32, f32)";
    assert_eq!(mismatch(old, new), differs);
    assert_eq!(mismatch(old, |it| _ = it.component::<Mana>().quantize("1", 0.5)), differs);
    assert_eq!(mismatch(old, |_| {}), "the client's protocol lacks `Mana`");
    assert_eq!(mismatch(|_| {}, new), "the server's protocol lacks `Mana`");
}

#[test]
fn a_handshake_names_both_versions() {
    let mut network = Network::with_clients(protocol(), &[BEN]);
    network.connect(ANN).step().unwrap();
    let mut hello = Vec::new();
    network.on_client(ANN, |client| client.drain_packets(|packet| hello = packet.to_vec()));
    hello[5] = 9;
    network.on_server(|server| server.receive(ANN, &hello));
    let reason = reason_for_dropping(&mut network);
    assert!(reason.to_string().ends_with("the server has wire format 1, and the client 9"));
    assert_eq!(network.client(ANN).status(), ClientStatus::Disconnected(reason));
}

/// The last packet that went one way, on the first client's connection.
fn last_packet(network: &Network, is_for_server: bool) -> Vec<u8> {
    let mut packets =
        network.made.iter().filter(|it| it.client == ANN && it.is_for_server == is_for_server);
    packets.next_back().unwrap().bytes.clone()
}

#[test]
fn a_malformed_or_oversized_packet_drops_its_sender_alone() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        Vec::clear,
        |it| it.truncate(6),
        |it| it.resize(MAX_PACKET_BYTES + 1, 0),
        |it| it[0] = 200,
    ];
    for (damage, is_for_server) in damages.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let mut network = Network::with_clients(protocol(), &[ANN, BEN]);
        let mut packet = last_packet(&network, is_for_server);
        damage(&mut packet);
        match is_for_server {
            true => network.on_server(|server| server.receive(ANN, &packet)),
            false => network.on_client(ANN, |client| client.receive(&packet)),
        }
        let reason = reason_for_dropping(&mut network);
        assert!(matches!(reason, DisconnectReason::Malformed(_)), "{reason}");
        assert_eq!(network.client(ANN).status(), ClientStatus::Disconnected(reason));
    }
}

#[test]
fn a_client_cannot_write_state_by_sending_records() {
    let mut network = Network::with_clients(protocol(), &[ANN, BEN]);
    let ship = network.world().spawn((Replicated, Hp(1)));
    network.step();
    let packet = last_packet(&network, false);
    network.on_server(|server| server.receive(ANN, &packet));
    assert!(matches!(reason_for_dropping(&mut network), DisconnectReason::Malformed(_)));
    assert_eq!(network.world().get::<Hp>(ship), Some(&Hp(1)));
}

#[test]
fn a_client_applies_none_of_a_packet_whose_last_record_is_cut() {
    let mut network = Network::with_clients(protocol(), &[ANN]);
    network.world().spawn_batch((0..5).map(|_| (Replicated, Hp(u32::MAX / 3))));
    network.loss = 1.0;
    network.step();
    let packet = last_packet(&network, false);
    network.on_client(ANN, |client| client.receive(&packet[..packet.len() - 2]));
    network.step();
    assert!(matches!(network.client(ANN).status(), ClientStatus::Disconnected(_)));
    assert!(network.seen_by(ANN).is_empty());
}

#[test]
fn a_burst_is_borne_and_a_lasting_flood_is_not() {
    let floods: [fn(&mut Network); 2] = [
        |network| {
            let packet = last_packet(network, true);
            (0..100).for_each(|_| network.on_server(|server| server.receive(ANN, &packet)));
        },
        |network| {
            (0..280).for_each(|_| {
                network.app(ANN).world_mut().send(Order(Entity::PLACEHOLDER, String::new()))
            });
        },
    ];
    for flood in floods {
        let mut network = Network::with_clients(protocol(), &[ANN, BEN]);
        for steps in [30, 130] {
            assert_eq!(network.client(ANN).status(), ClientStatus::Connected(ANN));
            for _ in 0..steps {
                if network.client(ANN).status() == ClientStatus::Connected(ANN) {
                    flood(&mut network);
                }
                network.step();
            }
            network.run(40);
        }
        assert_eq!(reason_for_dropping(&mut network), DisconnectReason::Flood);
    }
}

#[test]
fn a_paused_client_at_a_high_frame_rate_neither_floods_nor_times_out() {
    let mut network = Network::with_clients(protocol(), &[ANN]);
    network.app(ANN).pause();
    for _ in 0..130 {
        (0..70).for_each(|_| network.app(ANN).tick(std::time::Duration::from_micros(20)).unwrap());
        network.step();
    }
    assert_eq!(network.client(ANN).status(), ClientStatus::Connected(ANN));
}

#[test]
fn a_silent_peer_times_out_on_either_side() {
    let mut network = Network::with_clients(protocol(), &[ANN, BEN]);
    let mut silent = network.clients.remove(&ANN).unwrap();
    network.run(590);
    assert_eq!(network.world().resource::<Clients>().len(), 2);
    network.run(20);
    assert_eq!(reason_for_dropping(&mut network), DisconnectReason::TimedOut);
    network.run(30);
    assert!(!network.on_server(|server| server.has_client(ANN)));

    (0..610).for_each(|_| silent.step().unwrap());
    assert_eq!(
        silent.world().resource::<ClientStatus>(),
        &ClientStatus::Disconnected(DisconnectReason::TimedOut)
    );
}

#[test]
fn a_client_that_events_pile_up_for_is_dropped() {
    #[derive(shoal_macros::Event, Serialize, Deserialize)]
    struct Tale(String);
    let mut protocol = protocol();
    protocol.server_event::<Tale>();
    let mut network = Network::with_clients(protocol, &[ANN, BEN]);
    for _ in 0..9 {
        network.world().send(ToClient(ANN, Tale("long".repeat(250_000))));
        network.step();
    }
    assert_eq!(reason_for_dropping(&mut network), DisconnectReason::TooSlow);
}

#[test]
fn a_kicked_client_is_told_why_through_loss_and_can_come_back() {
    let mut network = Network::with_clients(protocol(), &[ANN, BEN]);
    network.view(ANN).kick("too\nloud");
    network.loss = 0.5;
    network.run(20);
    network.loss = 0.0;
    assert_eq!(reason_for_dropping(&mut network), DisconnectReason::Kicked("too\nloud".into()));
    assert_eq!(
        network.client(ANN).status(),
        ClientStatus::Disconnected(DisconnectReason::Kicked("too loud".into()))
    );

    network.on_client(ANN, Client::reconnect);
    network.on_server(|server| server.connect(ANN));
    network.run(6);
    assert_eq!(
        (network.client(ANN).status(), network.seen_by(ANN).len()),
        (ClientStatus::Connected(ANN), 1)
    );
}
