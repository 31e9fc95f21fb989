//! Commands from threads outside the schedule.

use std::fmt;

use crossbeam_channel::{Receiver, Sender};

use crate::{CommandBuffer, World};

pub(super) type Inbox = (Sender<CommandBuffer>, Receiver<CommandBuffer>);

/// Lets any thread send commands to a world. They apply, in the order received, at the start of the
/// next run of a simulation schedule or plan.
///
/// When they arrive depends on timing, so for a replay they count as input.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
/// let mut world = World::new();
/// let remote = world.remote();
/// std::thread::spawn(move || remote.queue(|world| _ = world.spawn(Hp(1)))).join().unwrap()?;
/// world.apply_remote();
/// assert_eq!(world.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct RemoteCommands(Sender<CommandBuffer>);

/// The world that commands were sent to no longer exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorldDropped;

impl RemoteCommands {
    /// Sends a buffer, whose commands apply together. It never blocks.
    pub fn send(&self, commands: CommandBuffer) -> Result<(), WorldDropped> {
        self.0.send(commands).map_err(|_| WorldDropped)
    }

    /// Sends one closure.
    pub fn queue(
        &self,
        command: impl FnOnce(&mut World) + Send + 'static,
    ) -> Result<(), WorldDropped> {
        let mut commands = CommandBuffer::new();
        commands.queue(command);
        self.send(commands)
    }
}

impl World {
    /// A handle by which other threads send commands to this world.
    pub fn remote(&mut self) -> RemoteCommands {
        RemoteCommands(
            self.commands.inbox.get_or_insert_with(crossbeam_channel::unbounded).0.clone(),
        )
    }

    /// Applies the commands that other threads have sent so far, as a schedule's run does.
    #[inline]
    pub fn apply_remote(&mut self) {
        // Counted first, so that a busy sender cannot hold the tick up for ever.
        for _ in 0..self.commands.inbox.as_ref().map_or(0, |inbox| inbox.1.len()) {
            if let Some(mut commands) =
                self.commands.inbox.as_ref().and_then(|inbox| inbox.1.try_recv().ok())
            {
                self.apply_for(None, &mut commands);
            }
        }
    }
}

impl fmt::Display for WorldDropped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the world was dropped, so it takes no more commands; stop sending")
    }
}

impl std::error::Error for WorldDropped {}
