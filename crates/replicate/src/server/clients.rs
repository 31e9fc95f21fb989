//! The resource through which a server's systems say what each client sees.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use shoal_ids::Entity;
use shoal_reg::{Resource, World};

use crate::{ClientId, Room};

const DEFAULT_BUDGET: usize = 16 << 10;
const SMALLEST_BUDGET: usize = 256;
const LARGEST_BUDGET: usize = 1 << 20;

/// A set of entities that are seen together.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Group {
    /// First in order, so that a client that joins gets its own entities before the others.
    OwnedBy(ClientId),
    /// The entities that have no room and no scene.
    #[default]
    Public,
    Room(Room),
    Scene(Arc<str>),
}

/// The clients that have joined a [`Server`](crate::Server), each with its view. It is transient.
///
/// ```
/// # use {shoal_macros::*, shoal_reg::*, shoal_replicate::*};
/// fn welcome(mut events: EventReader<ClientEvent>, mut clients: ResMut<Clients>) {
///     for event in events.read() {
///         if let ClientEvent::Joined(client) = *event
///             && let Some(view) = clients.get_mut(client)
///         {
///             view.enter(Room(1)).set_budget(4000);
///         }
///     }
/// }
/// # let mut world = World::new();
/// # world.run_system(welcome).unwrap();
/// # assert!(world.resource::<Clients>().is_empty());
/// ```
#[derive(Debug, Default)]
pub struct Clients {
    pub(super) views: BTreeMap<ClientId, View>,
}

impl Clients {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.views.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.views.is_empty()
    }

    /// The client's view, unless it has left.
    pub fn get(&self, client: ClientId) -> Option<&View> {
        self.views.get(&client)
    }

    /// The client's view, to change. Changes count from the end of this step.
    pub fn get_mut(&mut self, client: ClientId) -> Option<&mut View> {
        self.views.get_mut(&client)
    }

    /// Each client with its view, by rising id.
    pub fn iter(&self) -> impl Iterator<Item = (ClientId, &View)> {
        self.views.iter().map(|(&client, view)| (client, view))
    }

    /// As [`iter`](Self::iter), to change the views.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (ClientId, &mut View)> {
        self.views.iter_mut().map(|(&client, view)| (client, view))
    }
}

impl Resource for Clients {
    const TRANSIENT: bool = true;

    fn on_first_use(_: &mut World) -> Option<Self> {
        Some(Self::default())
    }
}

/// What one client sees of the [`Replicated`](crate::Replicated) entities, and how fast it is told.
///
/// It sees those that have no room and no scene, those of the rooms and scenes that it has entered,
/// those that it is shown, and those that it owns.
#[derive(Clone, Debug)]
pub struct View {
    pub(super) groups: BTreeSet<Group>,
    /// Sorted.
    pub(super) shown: Vec<Entity>,
    /// Whether `groups` or `shown` may differ from what the server last read.
    pub(super) is_edited: bool,
    pub(super) budget: usize,
    pub(super) kicked_for: Option<String>,
    pub(super) round_trip: Duration,
    pub(super) bytes_sent: u64,
}

impl View {
    pub(super) fn new(client: ClientId) -> Self {
        Self {
            groups: [Group::OwnedBy(client), Group::Public].into(),
            shown: Vec::new(),
            is_edited: true,
            budget: DEFAULT_BUDGET,
            kicked_for: None,
            round_trip: Duration::ZERO,
            bytes_sent: 0,
        }
    }

    fn set(&mut self, group: Group, is_seen: bool) -> &mut Self {
        self.is_edited |=
            if is_seen { self.groups.insert(group) } else { self.groups.remove(&group) };
        self
    }

    /// Lets the client see a room, beside those that it sees already.
    pub fn enter(&mut self, room: Room) -> &mut Self {
        self.set(Group::Room(room), room != Room::PRIVATE)
    }

    /// Undoes [`enter`](Self::enter).
    pub fn leave(&mut self, room: Room) -> &mut Self {
        self.set(Group::Room(room), false)
    }

    /// The rooms that it has entered, in rising order.
    pub fn rooms(&self) -> impl Iterator<Item = Room> {
        self.groups.iter().filter_map(|group| match group {
            Group::Room(room) => Some(*room),
            _ => None,
        })
    }

    /// Lets the client see the scene at `path`, but not the scenes within it.
    pub fn enter_scene(&mut self, path: &str) -> &mut Self {
        self.set(Group::Scene(path.into()), true)
    }

    /// Undoes [`enter_scene`](Self::enter_scene).
    pub fn leave_scene(&mut self, path: &str) -> &mut Self {
        self.set(Group::Scene(path.into()), false)
    }

    /// Lets the client see these entities wherever they are, in place of those of the last call.
    ///
    /// For a rule such as distance, put entities in [`Room::PRIVATE`], and show each client those
    /// that pass. It costs a sort of the list.
    pub fn show(&mut self, entities: impl IntoIterator<Item = Entity>) -> &mut Self {
        self.shown.clear();
        self.shown.extend(entities);
        self.shown.sort_unstable();
        self.is_edited = true;
        self
    }

    /// Sets how many bytes the client is sent in a step, on average. It starts at 16 KiB, and is
    /// kept between 256 bytes and 1 MiB.
    pub fn set_budget(&mut self, bytes: usize) -> &mut Self {
        self.budget = bytes.clamp(SMALLEST_BUDGET, LARGEST_BUDGET);
        self
    }

    /// Drops the client at the end of this step, and tells it why.
    pub fn kick(&mut self, reason: impl Into<String>) {
        self.kicked_for = Some(reason.into());
    }

    /// How long a packet takes to be acknowledged, smoothed. It includes the wait for a step.
    pub fn round_trip(&self) -> Duration {
        self.round_trip
    }

    /// The bytes of all the packets that the client was sent since it joined.
    pub fn bytes_sent(&self) -> u64 {
        self.bytes_sent
    }
}
