//! The explorer as a client meets it: over HTTP on the loopback address, with no browser.

mod editing;
mod game;
mod guards;
mod looking;
mod recordings;
mod timeline;
mod watching;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use shoal_app::App;
use shoal_explorer::Explorer;

/// Where a test's own explorer listens.
#[derive(Clone)]
struct Client {
    host: String,
    token: String,
}

#[derive(Debug)]
struct Response {
    status: u16,
    head: String,
    body: String,
}

impl Client {
    fn attach(app: &mut App, explorer: Explorer) -> Self {
        let address = explorer.port(0).attach(app).unwrap();
        let (host, token) = address["http://".len()..].split_once("/?token=").unwrap();
        Self { host: host.into(), token: token.into() }
    }

    fn connect(&self) -> TcpStream {
        TcpStream::connect(&self.host).unwrap()
    }

    /// Sends the headers as they are given, so that a test can get them wrong.
    fn send(&self, start: &str, headers: &str, body: &str) -> Response {
        let (mut stream, length) = (self.connect(), body.len());
        let head = format!(
            "{start} HTTP/1.1\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n"
        );
        stream.write_all([&head, body].concat().as_bytes()).unwrap();
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Response { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    fn headers(&self) -> String {
        format!("Host: {}\r\nAuthorization: Bearer {}\r\n", self.host, self.token)
    }

    /// Waits out the limit on the rate, which a quick test may reach.
    fn post(&self, path: &str, body: &str) -> Response {
        loop {
            let response = self.send(&format!("POST /api/{path}"), &self.headers(), body);
            if response.status != 429 {
                return response;
            }
            thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Response {
    fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("{self:?}"))
    }

    fn refusal(&self) -> (u16, String) {
        (self.status, self.json()["error"]["code"].as_str().unwrap_or("none").into())
    }
}

/// An app with an explorer. It only takes steps when a test does, or a request asks for them.
struct Served {
    app: App,
    client: Client,
}

impl Served {
    fn new(mut app: App, explorer: Explorer) -> Self {
        Self { client: Client::attach(&mut app, explorer), app }
    }

    /// Ticks until the request is answered.
    fn request(&mut self, path: &str, body: &str) -> Response {
        let delta = if path == "step" { game::STEP } else { Duration::ZERO };
        thread::scope(|scope| {
            let asking = scope.spawn(|| self.client.post(path, body));
            while !asking.is_finished() {
                self.app.tick(delta).unwrap();
                thread::sleep(Duration::from_micros(200));
            }
            asking.join().unwrap()
        })
    }

    #[track_caller]
    fn ask(&mut self, path: &str, body: Value) -> Value {
        let response = self.request(path, &body.to_string());
        assert_eq!(response.status, 200, "{path} {body}: {}", response.body);
        response.json()
    }

    /// The message with which the request is refused.
    #[track_caller]
    fn refused(&mut self, path: &str, body: Value, code: &str) -> String {
        let before = self.fingerprint();
        let error = self.request(path, &body.to_string()).json()["error"].take();
        assert_eq!((&error["code"], self.fingerprint()), (&json!(code), before), "{body}: {error}");
        error["message"].as_str().unwrap().into()
    }

    fn steps(&mut self, count: usize) {
        (0..count).for_each(|_| self.app.tick(game::STEP).unwrap());
    }

    fn fingerprint(&mut self) -> u64 {
        self.app.snapshot().unwrap().fingerprint().unwrap()
    }
}

/// One field of each item of a list.
fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}
