//! The list of types that a game sends, which its server and its clients share.

mod access;
mod messages;
mod schema;
mod watcher;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

pub(crate) use access::EncodedPage;
pub(crate) use messages::{Collected, EventKind, InputKind, OutgoingEvent, checked, message, tag};
pub(crate) use schema::{Digest, Schema};
use shoal_comp::storage::{self, Storage};
use shoal_comp::{Component, Descriptor, StorageKind, tracking};
use shoal_ids::Entity;
use shoal_persist::Saveable;
use shoal_persist::shape::Shape;
use shoal_reg::{Event, Resource};
use shoal_rel::Relation;
pub(crate) use watcher::Watcher;

use self::access::{Access, OfComponent, OfLinks, OfResource};
use crate::client::{Interpolator, interpolator};
use crate::words::{Quantizer, fixed_len};

/// What a game sends, by type. Values of any other type never leave the server.
///
/// Write one function that makes it, for the server and the clients alike. The order of the calls
/// does not matter. A type goes by its Rust name without the module, and needs serde's two traits.
///
/// ```
/// # use {serde::*, shoal_macros::*, shoal_reg::*, shoal_replicate::*};
/// # #[derive(Component, Clone, Serialize, Deserialize)] struct Pos { x: f32, y: f32 }
/// # #[derive(Component, Serialize, Deserialize)] struct Gold(u32);
/// # #[derive(Event, Serialize, Deserialize)] struct Chat(String);
/// let mut protocol = Protocol::new();
/// protocol.component::<Pos>().quantize("x", 0.01).quantize("y", 0.5);
/// protocol.component::<Gold>().owner_only();
/// protocol.link::<ChildOf>().client_event::<Chat>();
/// assert_eq!(format!("{protocol:?}"), r#"{"Pos", "Gold", "ChildOf", "Chat"}"#);
/// ```
#[derive(Clone, Default)]
pub struct Protocol {
    kinds: Vec<Kind>,
    server_events: Vec<EventKind>,
    client_events: Vec<EventKind>,
    input: Option<InputKind>,
}

impl Protocol {
    /// A protocol with no types.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sends the `T` of each [`Replicated`](crate::Replicated) entity to the clients that see it.
    ///
    /// # Panics
    /// If `T` is transient.
    #[track_caller]
    pub fn component<T: Component + Saveable>(&mut self) -> ComponentOptions<'_, T> {
        let info = TypeInfo::of::<T, T>("component");
        assert!(
            T::Storage::KIND != StorageKind::Transient,
            "`{}` is transient, so its changes are not kept; make it `sparse` to replicate it",
            info.name
        );
        let kind = Kind::new(info, Role::Component, OfComponent::<T>(PhantomData));
        ComponentOptions { kind: self.kinds.push_mut(kind), of: PhantomData }
    }

    /// Sends links of kind `R` along with their sources. A client has a link while it sees both
    /// ends. `link::<ChildOf>()` sends the hierarchy.
    pub fn link<R: Relation + Saveable>(&mut self) -> &mut Self {
        let info = TypeInfo::of::<R, Vec<(Entity, R)>>("link");
        self.kinds.push(Kind::new(info, Role::Link, OfLinks::<R>(PhantomData)));
        self
    }

    /// Sends the resource to every client.
    pub fn resource<T: Resource + Saveable>(&mut self) -> &mut Self {
        let info = TypeInfo::of::<T, T>("resource");
        self.kinds.push(Kind::new(info, Role::Resource, OfResource::<T>(PhantomData)));
        self
    }

    /// Sends each `E` of the server to the clients that see every entity in it, and each
    /// [`ToClient<E>`](crate::ToClient) to its client. They arrive once, in order, and after those
    /// entities.
    pub fn server_event<E: Event + Saveable>(&mut self) -> &mut Self {
        self.server_events.push(EventKind::of_server::<E>());
        self
    }

    /// Sends each `E` of a client to the server, once and in order, as a
    /// [`FromClient<E>`](crate::FromClient). One that names an entity out of that client's view is
    /// discarded.
    pub fn client_event<E: Event + Saveable>(&mut self) -> &mut Self {
        self.client_events.push(EventKind::of_client::<E>());
        self
    }

    /// Sends the value that a client's resource `I` has at the start of each of its steps. Systems
    /// on both sides read [`ClientInputs<I>`](crate::ClientInputs).
    ///
    /// # Panics
    /// If the protocol has an input already.
    #[track_caller]
    pub fn input<I: Resource + Saveable>(&mut self) -> &mut Self {
        assert!(self.input.is_none(), "a protocol has one type of input; put both in one struct");
        self.input = Some(InputKind::of::<I>());
        self
    }
}

impl fmt::Debug for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let events = self.server_events.iter().chain(&self.client_events).map(|event| &event.info);
        let infos = self.kinds.iter().map(|kind| &kind.info).chain(events);
        let infos = infos.chain(self.input.iter().map(|input| &input.info));
        f.debug_set().entries(infos.map(|info| &info.name)).finish()
    }
}

/// How one [component](Protocol::component) is sent.
pub struct ComponentOptions<'a, T> {
    kind: &'a mut Kind,
    of: PhantomData<T>,
}

impl<T: Component> ComponentOptions<'_, T> {
    /// Sends it only to the entity's [`Owner`](crate::Owner).
    pub fn owner_only(self) -> Self {
        self.kind.audience = Audience::Owner;
        self
    }

    /// Rounds the floats at `path` to multiples of `step` for sending. The server keeps its own.
    ///
    /// A path is field names or tuple positions with dots between, such as `"translation.x"`, and
    /// covers every float within. `""` is the whole value. An `f32` is clamped to 2³¹ steps either
    /// way, an `f64` to 2⁶³, and NaN arrives as zero.
    ///
    /// # Panics
    /// If `step` is not positive, or the path leads to no float, or a list, text, option or enum
    /// comes before or within it.
    #[track_caller]
    pub fn quantize(self, path: &str, step: f64) -> Self {
        let Kind { info, quantizer, .. } = &mut *self.kind;
        assert!(step > 0.0 && step.is_finite(), "the step for `{}` must be positive", info.name);
        if let Err(reason) = quantizer.add(&info.shape, path, step) {
            panic!("`{path}` of `{}` cannot be quantized: {reason}", info.name);
        }
        self
    }

    /// Has a client work out this component of its own entities ahead of the server, with the
    /// systems of [`PREDICT`](crate::PREDICT). The owner gets it unrounded.
    pub fn predict(self) -> Self {
        self.kind.is_predicted = true;
        self
    }

    /// Keeps an [`Interpolated<T>`](crate::Interpolated) beside each `T` on a client. `blend` is
    /// given two values, and how far to go from the first to the second, from 0 to 1.
    pub fn interpolate(self, blend: fn(&T, &T, f32) -> T) -> Self
    where
        T: Clone,
    {
        self.kind.interpolator = Some(interpolator(blend));
        self
    }
}

impl<T> fmt::Debug for ComponentOptions<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.kind.info.name, self.kind.options())
    }
}

/// What the handshake knows of a type.
#[derive(Clone)]
pub(crate) struct TypeInfo {
    pub(crate) name: String,
    role: &'static str,
    shape: Shape,
}

impl TypeInfo {
    /// For the type `T`, whose values are sent as `Sent`s.
    fn of<T: Saveable, Sent: Saveable>(role: &'static str) -> Self {
        // Only a component has a descriptor to ask for its short name.
        struct Named<T>(PhantomData<T>);
        impl<T: Saveable> Component for Named<T> {
            type Storage = storage::Table;
            type Tracking = tracking::Untracked;
        }
        let name = Descriptor::of::<Named<T>>().short_name();
        let name = name["Named<".len()..name.len() - ">".len()].to_owned();
        Self { name, role, shape: Shape::of::<Sent>() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Component,
    Link,
    Resource,
}

/// Which of the clients that see an entity get a value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Audience {
    All,
    Owner,
    Others,
}

impl Audience {
    #[inline]
    pub(crate) fn includes(self, is_owner: bool) -> bool {
        self == Self::All || (self == Self::Owner) == is_owner
    }
}

/// A component, kind of link or resource that is replicated.
#[derive(Clone)]
pub(crate) struct Kind {
    pub(crate) info: TypeInfo,
    pub(crate) role: Role,
    pub(crate) access: Arc<dyn Access>,
    pub(crate) audience: Audience,
    pub(crate) quantizer: Quantizer,
    pub(crate) is_predicted: bool,
    pub(crate) interpolator: Option<Arc<dyn Interpolator>>,
    /// How many words each value takes, if that is always the same.
    pub(crate) fixed_len: Option<usize>,
}

impl Kind {
    fn new(info: TypeInfo, role: Role, access: impl Access + 'static) -> Self {
        Self {
            fixed_len: fixed_len(&info.shape),
            info,
            role,
            access: Arc::new(access),
            audience: Audience::All,
            quantizer: Quantizer::default(),
            is_predicted: false,
            interpolator: None,
        }
    }

    /// The options that both sides must have, as text.
    fn options(&self) -> String {
        let owner_only = if self.audience == Audience::Owner { ", owner only" } else { "" };
        let predicted = if self.is_predicted { ", predicted" } else { "" };
        [owner_only, predicted, &self.quantizer.describe()].concat()
    }

    /// The words of a value as its type reads them, which are in `scratch` if any were rounded.
    #[inline(always)]
    pub(crate) fn readable<'a>(&self, words: &'a [u32], scratch: &'a mut Vec<u32>) -> &'a [u32] {
        if self.quantizer.is_empty() {
            return words;
        }
        scratch.clear();
        scratch.extend_from_slice(words);
        self.quantizer.restore(scratch);
        scratch
    }
}
