//! The checks that every request passes before it is routed, and the headers on every answer.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use constant_time_eq::constant_time_eq;

use crate::page;
use crate::refusal::{Code, Refusal};

const REQUESTS_A_SECOND: u32 = 200;
/// How many requests may come at once after a quiet spell.
const BURST: u32 = 300;

/// The page may load only its own files, and its scripts cannot turn text into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // The address holds the token. `no-referrer` would also make browsers send `Origin: null`.
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub(crate) struct Guard {
    token: String,
    rate: Mutex<Rate>,
}

pub(crate) async fn guard(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match guard.check(&request) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

impl Guard {
    pub(crate) fn new(token: String) -> Self {
        Self { token, rate: Mutex::new(Rate { paid_until: Instant::now() }) }
    }

    fn check(&self, request: &Request) -> Result<(), Refusal> {
        let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or(""));
        // Another site can point its own name at this machine, but the browser still sends that name.
        let host = header(header::HOST).filter(|host| is_loopback(host)).ok_or_else(|| {
            Refusal::new(Code::BadHost, "the `Host` must be 127.0.0.1 or localhost")
        })?;
        if header(header::ORIGIN).is_some_and(|origin| origin.strip_prefix("http://") != Some(host))
        {
            return Err(Refusal::new(
                Code::BadOrigin,
                "pages from elsewhere may not use the explorer",
            ));
        }
        // A browser cannot send a token for these, and they are the same for every game.
        if page::file(request.uri().path()).is_some() {
            return Ok(());
        }

        let mut query = request.uri().query().unwrap_or("").split('&');
        let token = header(header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
        let token = token.or_else(|| query.find_map(|pair| pair.strip_prefix("token=")));
        if !constant_time_eq(token.unwrap_or("").as_bytes(), self.token.as_bytes()) {
            let message = "the token is missing or wrong; use the address that the game printed";
            return Err(Refusal::new(Code::BadToken, message));
        }
        // Counted last, so that whoever lacks the token cannot use up the owner's share.
        if !self.rate.lock().unwrap_or_else(PoisonError::into_inner).admits(Instant::now()) {
            let message = format!("there were more than {REQUESTS_A_SECOND} requests a second");
            return Err(Refusal::new(Code::TooMany, message));
        }
        Ok(())
    }
}

/// Any port will do, so that the explorer can be reached through an SSH tunnel.
fn is_loopback(host: &str) -> bool {
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let names = ["127.0.0.1", "localhost", "[::1]"];
    !host.contains('@') && names.iter().any(|name| authority.host().eq_ignore_ascii_case(name))
}

struct Rate {
    /// When the requests so far would have ended, had they come at the steady rate.
    paid_until: Instant,
}

impl Rate {
    fn admits(&mut self, now: Instant) -> bool {
        let spacing = Duration::from_secs(1) / REQUESTS_A_SECOND;
        let next = self.paid_until.max(now) + spacing;
        let is_admitted = next - now <= spacing * BURST;
        if is_admitted {
            self.paid_until = next;
        }
        is_admitted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_admitted_and_then_the_steady_rate() {
        let start = Instant::now();
        let mut rate = Rate { paid_until: start };
        let mut admitted = |seconds| {
            (0..1000).filter(|_| rate.admits(start + Duration::from_secs(seconds))).count()
        };
        assert_eq!([0, 0, 1, 60].map(&mut admitted), [300, 0, 200, 300]);
    }
}
