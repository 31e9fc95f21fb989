//! Numbers that keep apart the cursors of schedules which share a name.

use std::sync::{Arc, Weak};

use hashbrown::HashMap;

use super::Cursors;

/// By schedule name. They never rewind, since the schedules are outside the world.
pub(super) type ScheduleNumbers = HashMap<String, Numbers>;

#[derive(Default)]
pub(super) struct Numbers {
    /// How many were given out.
    issued: u32,
    /// Those that a schedule holds or can take over, in order.
    leases: Vec<Lease>,
}

/// A schedule's hold on its number.
struct Lease {
    number: u32,
    holder: Weak<()>,
    /// Whether the number passes to another schedule once the holder is dropped.
    named: bool,
}

impl Cursors {
    /// The number of the schedule called `name` that lives as long as `alive` does.
    ///
    /// The cursors of dropped schedules of that name are forgotten, unless the user `named` them.
    pub(crate) fn schedule_number(&mut self, name: &str, alive: &Arc<()>, named: bool) -> u32 {
        let Numbers { issued, leases } = self.schedules.entry_ref(name).or_default();
        let holder = Arc::downgrade(alive);
        if let Some(own) = leases.iter().find(|lease| lease.holder.ptr_eq(&holder)) {
            return own.number;
        }
        let ended = |lease: &Lease| lease.holder.strong_count() == 0;
        leases.retain(|lease| lease.named || !ended(lease));
        if leases.len() < *issued as usize {
            let is_held = |n| leases.binary_search_by_key(&n, |lease| lease.number).is_ok();
            for table in &mut self.tables {
                table.forget(|key| {
                    key.schedule == name && key.number < *issued && !is_held(key.number)
                });
            }
        }
        if let Some(free) = leases.iter_mut().find(|lease| named && ended(lease)) {
            free.holder = holder;
            return free.number;
        }
        leases.push(Lease { number: *issued, holder, named });
        std::mem::replace(issued, *issued + 1)
    }
}
