//! The part of a save that says how far the simulation has got, and what each system has read.

use shoal_ids::Tick;
use shoal_persist::__private::{Sections, Timeline, save_names};
use shoal_persist::SaveError;

use super::{StateView, names};
use crate::World;
use crate::change::{CursorKey, CursorTable, Subject};
use crate::event::SavedQueue;

/// A counter from a file must be below this, so that it can go on counting for ever.
pub(crate) const MAX_COUNT: u64 = 1 << 62;

/// The count of runs, the cursors by key, the resources' stamps by name, and the queues.
pub(super) type Progress = (u64, Vec<(String, u64)>, Vec<(String, u32)>, Vec<SavedQueue>);

impl StateView<'_> {
    /// Adds the events and the progress to `sections`, and gives the saved form of every tick.
    pub(super) fn save_progress(&self, sections: &mut Sections) -> Result<Timeline<'_>, SaveError> {
        let key = |subject: &Subject, reader: &shoal_orch::ReaderKey| CursorKey {
            subject: subject.clone(),
            reader: reader.clone(),
        };
        let saved = self.resources.iter().filter(|it| it.descriptor.save_name().is_some());
        let stamps = saved.clone().map(|it| (Subject::resource_name(it.descriptor), it.changed));
        let stamps: Vec<_> = stamps.collect();
        let (mut keys, mut readers) = (Vec::new(), Vec::new());
        for (subject, reader, at) in self.cursors.iter() {
            if let Subject::Changes(watched) = subject {
                keys.push(key(subject, reader));
                readers.push((Tick::new(at), watched.iter().map(String::as_str).collect()));
            }
        }
        let timeline = Timeline::new(&self.contents, &readers, &stamps);

        let mut cursors = self.cursors.clone();
        keys.iter().zip(timeline.cursors()).for_each(|(key, &at)| cursors.set(key, at.into()));
        let (runs, mut queues) = self.queues.save(&mut cursors, sections)?;
        self.add_kept_events(sections, &mut queues);
        let cursors =
            cursors.iter().map(|(subject, reader, at)| (key(subject, reader).to_string(), at));
        let stamps =
            saved.zip(&stamps).map(|(it, (name, at))| (it.stamp_name(), timeline.stamp(name, *at)));
        let mut progress: Progress =
            (runs, cursors.collect(), stamps.filter(|&(_, at)| at > 1).collect(), queues);
        progress.1.sort_unstable();
        progress.2.sort_unstable();
        sections.add_value(names::READERS, names::PROGRESS, &progress)?;
        Ok(timeline)
    }
}

impl World {
    /// The systems that had a place in events or changes when the last load's save was made, and
    /// that nothing has taken the place of. It has their names as they were saved, sorted.
    ///
    /// A system takes its place when its schedule first runs, so ask once each has run. One that has
    /// only moved to another module keeps its place. One that was renamed starts afresh, and so may
    /// read events twice: give it its old name with `named`.
    ///
    /// ```
    /// # use {shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
    /// #[derive(Event, Clone, serde::Serialize, serde::Deserialize)]
    /// #[event(save)]
    /// struct Paid;
    ///
    /// let schedule = |name| {
    ///     let mut schedule = Schedule::named("tick");
    ///     schedule.add_systems((|mut paid: EventReader<Paid>| paid.clear()).named(name));
    ///     schedule
    /// };
    /// let (mut world, mut file) = (World::new(), Vec::new());
    /// schedule("bank::count").run(&mut world)?;
    /// world.save(&mut file)?;
    ///
    /// world.load(&file[..])?;
    /// schedule("town::bank::count").run(&mut world)?;
    /// assert!(world.unmatched_readers().is_empty());
    /// world.load(&file[..])?;
    /// schedule("bank::tally").run(&mut world)?;
    /// assert_eq!(world.unmatched_readers(), ["bank::count"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn unmatched_readers(&self) -> Vec<String> {
        let systems = self.cursors.table(false).unmatched().map(|key| key.reader.system.clone());
        systems.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// Builds the table of a save's cursors, with the present names of types that were renamed.
    pub(super) fn read_cursors(&self, saved: Vec<(String, u64)>) -> Result<CursorTable, SaveError> {
        let renames = self.all_types().flat_map(|descriptor| {
            save_names(descriptor).skip(1).map(|old| (old, descriptor.name()))
        });
        let renames: hashbrown::HashMap<_, _> = renames.collect();
        let mut cursors = CursorTable::default();
        for (text, at) in saved {
            let mut key = CursorKey::parse(&text)
                .ok_or_else(|| SaveError::damaged("a reader's key is malformed"))?;
            let limit = match &mut key.subject {
                Subject::Changes(_) => 1 << 32,
                Subject::Events(name) | Subject::Removals(name) => {
                    if let Some(&new) = renames.get(&**name) {
                        *name = new.to_owned();
                    }
                    MAX_COUNT
                }
            };
            if at >= limit {
                return Err(SaveError::damaged("a reader's cursor is out of range"));
            }
            cursors.set(&key, at);
        }
        cursors.await_readers();
        Ok(cursors)
    }
}
