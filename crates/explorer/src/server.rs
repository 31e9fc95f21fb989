//! The thread that serves HTTP.

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use axum::routing::get;
use axum::{Router, middleware};
use tokio::runtime::Builder;
use tokio::sync::oneshot;

use crate::game::Game;
use crate::guard::{Guard, guard};
use crate::{api, page};

/// Serves until it is dropped, and has given up its port by the end of that.
pub(crate) struct Server {
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    pub(crate) fn start(listener: TcpListener, checks: Guard, game: Game) -> io::Result<Self> {
        let router = Router::new()
            .route("/", get(page::index))
            .nest("/api", api::routes(game))
            .fallback(page::serve_file)
            .layer(middleware::from_fn_with_state(Arc::new(checks), guard));
        listener.set_nonblocking(true)?;

        // The runtime is made and dropped on its own thread, since the game's may be within another.
        let (report, started) = std::sync::mpsc::channel();
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().name("shoal-explorer".into()).spawn(move || {
            let runtime =
                Builder::new_current_thread().enable_all().max_blocking_threads(2).build();
            let serving = runtime.and_then(|runtime| {
                let listener =
                    runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
                runtime.spawn(axum::serve(listener, router).into_future());
                Ok(runtime)
            });
            match serving {
                Ok(runtime) => {
                    _ = report.send(Ok(()));
                    _ = runtime.block_on(stopped);
                    runtime.shutdown_background();
                }
                Err(error) => _ = report.send(Err(error)),
            }
        })?;
        started.recv().map_err(io::Error::other)??;
        Ok(Self { running: Some((stop, thread)) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}
