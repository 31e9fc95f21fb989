//! What the server refuses, and what it does when the game does not answer.

use std::io::{ErrorKind, Read, Write};
use std::{fs, thread};

use serde_json::json;
use shoal_app::App;
use shoal_explorer::Explorer;

use crate::Client;
use crate::game::{HERO, game, served};

fn refusal(status: u16, code: &str) -> (u16, String) {
    (status, code.into())
}

#[test]
fn it_listens_on_loopback_with_a_new_token_each_time() {
    let (mut one, mut other) = (App::new(), App::new());
    let [one, other] = [&mut one, &mut other].map(|app| Client::attach(app, Explorer::new()));
    assert!(one.host.starts_with("127.0.0.1:"));
    assert!(one.token.len() == 32 && one.token != other.token);
}

#[test]
fn an_unfit_token_or_a_taken_port_is_an_error_that_says_so() {
    for token in ["short", "long enough, but with spaces"] {
        let error = Explorer::new().port(0).token(token).attach(&mut App::new()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
    }
    let first = served(Explorer::new());
    let port = first.client.host.rsplit_once(':').unwrap().1.parse().unwrap();
    let error = Explorer::new().port(port).attach(&mut App::new()).unwrap_err();
    assert!(error.to_string().contains(&format!("port {port}")), "{error}");
}

#[test]
fn the_page_and_the_interface_need_the_token() {
    let game = served(Explorer::new());
    let Client { host, token } = &game.client;
    let bare = format!("Host: {host}\r\n");
    let wrong = [String::new(), token[1..].into(), format!("{token}0"), "0".repeat(32)];
    for (path, wrong) in ["/", "/api/status", "/api/edit", "/api/none"].into_iter().zip(wrong) {
        let bearer = format!("{bare}Authorization: Bearer {wrong}\r\n");
        for (query, headers) in [("", &bare), (&*format!("?token={wrong}"), &bare), ("", &bearer)] {
            let response = game.client.send(&format!("GET {path}{query}"), headers, "");
            assert_eq!(response.refusal(), refusal(401, "bad_token"), "{path}{query} {headers}");
        }
    }
    let page = game.client.send(&format!("GET /?token={token}"), &bare, "");
    assert!(page.status == 200 && page.body.contains("main.js"));
    assert!(page.head.contains("content-security-policy: default-src 'none'"));
}

#[test]
fn another_host_or_origin_is_refused_even_with_the_token() {
    let game = served(Explorer::new());
    let Client { host, token } = &game.client;
    let get = |headers: &str| game.client.send(&format!("GET /?token={token}"), headers, "");
    for name in ["game.invalid", "localhost.invalid:80", "127.0.0.1.invalid", "x@localhost", ""] {
        assert_eq!(get(&format!("Host: {name}\r\n")).refusal(), refusal(403, "bad_host"), "{name}");
    }
    assert_eq!(get("").refusal(), refusal(403, "bad_host"));
    for origin in ["null", "http://game.invalid", "http://127.0.0.1", &format!("https://{host}")] {
        let response = get(&format!("Host: {host}\r\nOrigin: {origin}\r\n"));
        assert_eq!(response.refusal(), refusal(403, "bad_origin"), "{origin}");
    }
    assert_eq!(get(&format!("Host: {host}\r\nOrigin: http://{host}\r\n")).status, 200);
    assert_eq!(get("Host: localhost:9000\r\nOrigin: http://localhost:9000\r\n").status, 200);
}

#[test]
fn every_file_of_the_page_is_served_and_nothing_else_is() {
    let game = served(Explorer::new());
    let get = |path: &str| game.client.send(&format!("GET {path}"), &game.client.headers(), "");
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/web/page")).unwrap();
    for path in files.map(|file| file.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        if !name.ends_with(".d.ts") {
            let response = get(&format!("/{}", name.trim_end_matches("index.html")));
            assert_eq!(response.body, fs::read_to_string(&path).unwrap(), "{name}");
        }
    }
    for path in ["/../Cargo.toml", "/api.d.ts", "/api/none"] {
        assert_eq!(get(path).refusal(), refusal(404, "not_found"), "{path}");
    }
    assert_eq!(get("/api/pause").refusal(), refusal(405, "bad_method"));
}

#[test]
fn a_malformed_or_oversized_request_is_refused_with_its_cause() {
    let mut game = served(Explorer::new());
    for (path, body, cause) in [
        ("entity", "{", "EOF"),
        ("entity", "{}", "missing field `entity`"),
        ("entity", r#"{"entity":"3"}"#, "is not an entity"),
        ("tree", r#"{"serch":""}"#, "unknown field `serch`"),
        ("tree", r#"{"limit":1001}"#, "at most 1000"),
        ("edit", r#"{"op":"explode"}"#, "unknown variant `explode`"),
        ("edit", &"[".repeat(100_000), "recursion limit"),
    ] {
        let response = game.request(path, body);
        assert_eq!(response.refusal(), refusal(400, "bad_request"), "{cause}");
        assert!(response.body.contains(cause), "{}", response.body);
    }
    assert_eq!(game.request("tree", &format!("{{}}{}", " ".repeat((1 << 20) - 2))).status, 200);
    assert_eq!(
        game.request("tree", &" ".repeat((1 << 20) + 1)).refusal(),
        refusal(413, "too_large")
    );
    assert_eq!(game.ask("tree", json!({ "offset": u64::MAX }))["rows"], json!([]));
}

#[test]
fn a_flood_of_requests_is_refused_and_later_ones_are_not() {
    let mut game = served(Explorer::new());
    let batch = format!("GET /api/none HTTP/1.1\r\n{}\r\n", game.client.headers()).repeat(100);
    let mut stream = game.client.connect();
    let is_refused = (0..200).any(|_| {
        stream.write_all(batch.as_bytes()).unwrap();
        let (mut text, mut buffer) = (String::new(), [0; 1 << 16]);
        while text.matches("\"}}").count() < 100 {
            let length = stream.read(&mut buffer).unwrap();
            assert_ne!(length, 0);
            text += str::from_utf8(&buffer[..length]).unwrap();
        }
        text.contains("HTTP/1.1 429")
    });
    assert!(is_refused);
    assert_eq!(game.ask("status", json!({}))["entities"], 4);
}

#[test]
fn read_only_mode_refuses_all_that_would_touch_the_game() {
    let mut game = served(Explorer::new().read_only().timeline());
    game.steps(4);
    let field = json!({ "entity": HERO, "type": "Hp", "path": "now" });
    game.refused("edit", json!({ "op": "despawn", "entity": HERO }), "read_only");
    game.refused("timeline/seek", json!({ "step": 1 }), "read_only");
    game.refused("timeline/writer", field.clone(), "read_only");
    for path in ["pause", "resume", "timeline/start", "timeline/stop"] {
        game.refused(path, json!({}), "read_only");
    }
    assert_eq!(game.client.post("step", "").refusal(), refusal(403, "read_only"));
    assert_eq!(game.ask("timeline/plot", field)["values"], json!([50, 50, 45, 46, 41]));
    assert_eq!(game.ask("status", json!({}))["read_only"], true);
}

#[test]
fn a_game_that_stands_still_is_reported_and_the_edits_that_waited_are_never_made() {
    let mut game = served(Explorer::new());
    let spawn = json!({ "op": "spawn" }).to_string();
    let statuses = thread::scope(|scope| {
        let send = || game.client.send("POST /api/edit", &game.client.headers(), &spawn).status;
        [(); 70].map(|()| scope.spawn(send)).map(|thread| thread.join().unwrap())
    });
    assert!(statuses.contains(&503) && statuses.iter().all(|status| [429, 503].contains(status)));
    assert_eq!(game.ask("status", json!({}))["entities"], 4);
}

#[test]
fn the_server_ends_with_the_app() {
    let mut app = game();
    let client = Client::attach(&mut app, Explorer::new());
    let mut stream = client.connect();
    assert_eq!(client.send("GET /", &client.headers(), "").status, 200);
    drop(app);
    assert_eq!(stream.read(&mut [0]).unwrap_or(0), 0);
}
