//! One type of event, to send.

use std::ops::Deref;
use std::sync::Arc;

use shoal_reg::World;
use shoal_value::Value;

use crate::{ReflectError, ReflectErrorKind, TypeInfo};

/// A type of event. It is cheap to clone.
///
/// ```
/// # use {shoal_macros::Event, shoal_reflect::*, shoal_reg::*};
/// #[derive(Event, serde::Serialize, serde::Deserialize)]
/// #[event(reflect)]
/// struct Hit(u32);
///
/// let mut world = World::new();
/// world.register::<Hit>();
/// Types::of(&world).event("Hit")?.send(&mut world, 5)?;
/// assert_eq!(world.run_system(|mut hits: EventReader<Hit>| hits.read().count()).unwrap(), 1);
/// # Ok::<(), ReflectError>(())
/// ```
#[derive(Clone, Debug)]
pub struct EventType(Arc<TypeInfo>);

impl Deref for EventType {
    type Target = TypeInfo;

    fn deref(&self) -> &TypeInfo {
        &self.0
    }
}

impl EventType {
    pub(crate) fn new(info: TypeInfo) -> Self {
        Self(info.into())
    }

    /// Queues an event for every reader of the type.
    pub fn send(&self, world: &mut World, value: impl Into<Value>) -> Result<(), ReflectError> {
        let unknown = |_| {
            ReflectError::new(
                ReflectErrorKind::Refused,
                format_args!("this world has not registered `{}`", self.name()),
            )
        };
        world.send_any(self.build(&value.into())?).map_err(unknown)
    }
}
