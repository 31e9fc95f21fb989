//! The client: the bytes that it takes and gives, and its work around each step.
//!
//! ```text
//! packet ──> parsed and checked whole ──> replicas, as words ──> edits to the world
//!                                                          └──> prediction, interpolation
//! ```

mod apply;
mod interpolate;
mod parse;
mod predict;
mod replicas;
mod session;

use std::any::Any;
use std::fmt;
use std::time::Duration;

pub use interpolate::Interpolated;
pub(crate) use interpolate::{Interpolator, interpolator};
use shoal_app::{App, AppError, Hook, Time};
use shoal_ids::Entity;
use shoal_reg::{Resource, World};

use self::predict::map_to_server;
use self::session::Session;
use crate::error::FirstError;
use crate::limits::{DEFAULT_TIMEOUT, MAX_CLIENT_WORDS};
use crate::packet::PacketQueue;
use crate::pause::PausedTime;
use crate::protocol::{Audience, Schema, Watcher, message, tag};
use crate::{ClientId, DisconnectReason, Protocol};

/// How far a [`Client`] has got. It is also a transient resource of the client's world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClientStatus {
    /// The handshake is under way.
    #[default]
    Connecting,
    /// The client has joined under this id, and has the server's resources.
    Connected(ClientId),
    /// The connection is over. Its entities stay as they last were.
    Disconnected(DisconnectReason),
}

impl Resource for ClientStatus {
    const TRANSIENT: bool = true;

    fn on_first_use(_: &mut World) -> Option<Self> {
        Some(Self::Connecting)
    }
}

/// A hook that keeps an app's world in step with its view of a [`Server`](crate::Server)'s, which
/// has an example.
///
/// Before each step it applies the packets that have come, and after it makes its own. Give the app
/// the server's length of step.
pub struct Client {
    schema: Schema,
    watcher: Watcher,
    session: Session,
    /// Earlier sessions, whose entities are still in the world.
    ended: Vec<Session>,
    packets: PacketQueue,
    error: FirstError,
    corrections: u64,
    timeout: Duration,
    delay: Duration,
    paused_time: PausedTime,
}

impl Client {
    /// A client that starts its handshake with the next step.
    ///
    /// # Panics
    /// As [`Server::new`](crate::Server::new).
    #[track_caller]
    pub fn new(protocol: &Protocol) -> Self {
        let schema = Schema::new(protocol);
        Self {
            session: Session::new(&schema),
            schema,
            watcher: Watcher::new(),
            ended: Vec::new(),
            packets: PacketQueue::default(),
            error: FirstError::default(),
            corrections: 0,
            timeout: DEFAULT_TIMEOUT,
            delay: Duration::from_millis(100),
            paused_time: PausedTime::default(),
        }
    }

    /// Gives up on a server that has acknowledged nothing for this long, in place of ten seconds.
    /// The time is counted in steps.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets how far [`Interpolated`] values are behind the newest packet, in place of 100 ms. They
    /// move smoothly through gaps between updates that are shorter than this.
    #[must_use]
    pub fn with_interpolation_delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Takes one packet of the server's, to be applied before the next step. If it is malformed,
    /// none of it is applied, and the connection ends.
    pub fn receive(&mut self, packet: &[u8]) {
        self.session.receive(packet);
    }

    /// Calls `send` with each packet that was made since the last call.
    pub fn drain_packets(&mut self, mut send: impl FnMut(&[u8])) {
        self.packets.drain(|_, packet| send(packet));
    }

    /// How far the connection has got.
    pub fn status(&self) -> ClientStatus {
        self.session.status()
    }

    /// Ends the connection, and makes a packet that tells the server.
    pub fn disconnect(&mut self) {
        self.end(DisconnectReason::Closed);
    }

    pub(crate) fn end(&mut self, reason: DisconnectReason) {
        self.session.end(reason);
        self.session.send_farewell(&mut self.packets);
    }

    /// Starts afresh, over a new connection of the transport. The next step despawns every replica
    /// and removes the server's resources, and they come again once the client has joined.
    pub fn reconnect(&mut self) {
        self.disconnect();
        self.ended.push(std::mem::replace(&mut self.session, Session::new(&self.schema)));
    }

    /// The replica of one of the server's entities, if that is in view.
    pub fn local_entity(&self, server_entity: Entity) -> Option<Entity> {
        Some(self.session.replicas.local(server_entity)).filter(|&it| it != Entity::PLACEHOLDER)
    }

    /// In how many steps the server's state has differed from what was predicted.
    pub fn corrections(&self) -> u64 {
        self.corrections
    }

    fn before_step(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), AppError> {
        let world = app.world_mut();
        self.ended.drain(..).for_each(|session| session.clear_world(&self.schema, world));
        self.session.apply_packets(&self.schema, world);
        let status = self.status();
        if world.get_resource() != Some(&status) {
            world.insert_resource(status);
        }
        let (prediction, context) = self.session.predicting(&self.schema);
        let reconciled = prediction.reconcile(app, argument, context);
        if let Some(input) = &self.schema.input {
            (input.clear)(app.world_mut(), false);
        }
        reconciled.map(|was_wrong| self.corrections += u64::from(was_wrong))
    }

    /// Makes the step's input, and tells whether there is one.
    fn send_input(&mut self, world: &mut World) -> bool {
        let is_connected = matches!(self.status(), ClientStatus::Connected(_));
        let (prediction, context) = self.session.predicting(&self.schema);
        let words = is_connected.then(|| prediction.make_input(world, context, &mut self.error));
        let input = words.flatten().map(|words| message(tag::INPUT, words));
        input.map(|input| self.session.channel.outgoing.push(&input)).is_some()
    }

    /// Handles are mapped at once, since the next packets may despawn their entities.
    fn send_events(&mut self, world: &mut World) -> Result<(), AppError> {
        self.watcher.run(world)?;
        let has_ended = self.session.has_ended();
        for event in self.watcher.found.events.drain(..).filter(|_| !has_ended) {
            let tag = tag::FIRST_CLIENT_EVENT + event.kind as u32;
            if let Some(mut value) =
                event.checked(&self.schema.client_events, MAX_CLIENT_WORDS, &mut self.error)
            {
                map_to_server(world, &mut value);
                self.session.channel.outgoing.push(&message(tag, &value.words));
            }
        }
        Ok(())
    }

    fn after_step(&mut self, world: &mut World) -> Result<(), AppError> {
        self.send_events(world)?;
        let timeout = self.timeout.div_duration_f32(world.resource::<Time>().step());
        self.session.send(&mut self.packets, timeout as u32);
        self.error.take()
    }

    fn interpolate(&self, world: &mut World, only_predicted: bool) {
        // A type that the owner gets in another form is interpolated under that form.
        for kind in self.schema.kinds.iter().filter(|kind| kind.audience != Audience::Others) {
            if let Some(interpolator) = &kind.interpolator
                && (kind.is_predicted || !only_predicted)
            {
                interpolator.show(world, self.session.clock.shown, kind.is_predicted);
            }
        }
    }
}

impl Hook for Client {
    /// While the app is paused, its ticks keep it up to date, and make no input.
    fn tick(&mut self, app: &mut App) -> Result<(), AppError> {
        self.watcher.set_up(app, &self.schema, &self.schema.client_events);
        self.send_events(app.world_mut())?;
        let time = *app.world().resource::<Time>();
        if self.paused_time.is_exchange_due(app) {
            self.before_step(app, &mut ())?;
            self.after_step(app.world_mut())?;
        }
        let [elapsed, delay] =
            [app.tick_delta(), self.delay].map(|it| it.div_duration_f64(time.step()));
        self.session.clock.advance(elapsed, delay);
        self.interpolate(app.world_mut(), false);
        Ok(())
    }

    fn step(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), AppError> {
        self.watcher.set_up(app, &self.schema, &self.schema.client_events);
        self.send_events(app.world_mut())?;
        self.before_step(app, argument)?;
        let has_input = self.send_input(app.world_mut());
        let stepped = app.step_with(argument);
        if has_input {
            let (prediction, context) = self.session.predicting(&self.schema);
            prediction.record(app.world(), context);
        }
        self.interpolate(app.world_mut(), true);
        stepped.and(self.after_step(app.world_mut()))
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("status", &self.status()).finish_non_exhaustive()
    }
}
