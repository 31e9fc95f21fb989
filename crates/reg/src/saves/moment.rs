//! One view of a live world or of a snapshot, and its saved form.

use std::any::Any;
use std::io::Write;
use std::sync::atomic::Ordering::Relaxed;

use shoal_comp::Descriptor;
use shoal_ent::Contents;
use shoal_ids::{Entity, Tick};
use shoal_persist::__private::{Scope, Sections, Timeline, check_names, write_save};
use shoal_persist::{SaveError, SaveOptions, SaveReport};

use super::{Progress, SavedQueue, names};
use crate::cursors::{Cursors, TICK, resource_subject};
use crate::queue::{AnyQueue, Queue};
use crate::{Snapshot, World};

pub(super) struct Moment<'a> {
    pub(super) contents: Contents<'a>,
    /// By slot: the type, the value unless absent or transient, the tick of its last write, and its
    /// scene.
    pub(super) resources: Vec<(&'a Descriptor, Option<&'a dyn Any>, u64, Option<&'a str>)>,
    /// The type, and the queue unless it is transient.
    queues: Vec<(&'a Descriptor, Option<&'a dyn AnyQueue>)>,
    cursors: &'a Cursors,
    runs: u64,
}

impl<'a> Moment<'a> {
    pub(super) fn of_world(world: &'a World) -> Result<Self, SaveError> {
        let resources = world.lasting_resources();
        let resources = resources.map(|(slot, value)| {
            (&*slot.descriptor, value, slot.changed.load(Relaxed), slot.scene.as_deref())
        });
        let queues = world.all_queues();
        let queues =
            queues.map(|(slot, queue)| (&*slot.descriptor, (!slot.transient).then_some(queue)));
        let contents = (world.copies(), world.store.contents()).1;
        let (cursors, runs) = (&world.cursors, world.queues.runs);
        world.check_save_names()?;
        Ok(Self {
            contents,
            resources: resources.collect(),
            queues: queues.collect(),
            cursors,
            runs,
        })
    }

    /// The names are not checked: the world has all the same types, and is checked instead.
    pub(super) fn of_snapshot(Snapshot { store, rest }: &'a Snapshot) -> Self {
        let resources = rest.resources.iter().map(|copy| {
            (
                &*copy.descriptor,
                copy.value.as_deref().map(|value| value as &dyn Any),
                copy.changed,
                copy.scene.as_deref(),
            )
        });
        Self {
            contents: store.contents(),
            resources: resources.collect(),
            queues: rest
                .queues
                .iter()
                .map(|copy| (&*copy.descriptor, copy.queue.as_deref()))
                .collect(),
            cursors: &rest.cursors,
            runs: rest.runs,
        }
    }

    /// Adds the resources to `sections`.
    pub(super) fn with_resources(&self, mut sections: Sections) -> Result<Sections, SaveError> {
        for &(descriptor, value, _, scene) in
            self.resources.iter().filter(|(_, value, ..)| value.is_some())
        {
            sections.add(&super::scenes::section(scene), descriptor, value)?;
        }
        Ok(sections)
    }

    pub(super) fn save(
        &self,
        output: &mut dyn Write,
        options: &SaveOptions,
    ) -> Result<SaveReport, SaveError> {
        let mut sections = self.with_resources(Sections::for_save(options))?;
        let saved = self
            .resources
            .iter()
            .filter(|(descriptor, value, ..)| value.is_some() && descriptor.save_name().is_some());
        let stamps = saved
            .clone()
            .map(|&(descriptor, _, at, _)| (resource_subject(descriptor), Tick::new(at)));
        let stamps: Vec<_> = stamps.collect();
        let readers = self.cursors.starting_with(TICK).map(|(key, at)| {
            let watched = key[TICK.len()..].split('\n').take_while(|line| !line.starts_with('|'));
            let mut watched: Vec<_> = watched.collect();
            // A key that came from a file may repeat a name.
            watched.sort_unstable();
            watched.dedup();
            (Tick::new(at), watched)
        });
        let timeline = Timeline::new(&self.contents, &readers.collect::<Vec<_>>(), &stamps);

        let mut cursors = self.cursors.clone();
        for ((key, _), &at) in self.cursors.starting_with(TICK).zip(timeline.cursors()) {
            cursors.set(key, at.into());
        }
        let (mut queues, mut transient) = (Vec::new(), Vec::new());
        for &(descriptor, queue) in &self.queues {
            match queue {
                Some(queue) => queues.extend(self.save_queue(
                    descriptor,
                    queue,
                    &mut cursors,
                    &mut sections,
                )?),
                None => transient.extend([false, true].map(|log| prefix(log, descriptor.name()))),
            }
        }
        queues.sort_unstable();
        let lasting =
            |(key, _): &(&str, u64)| !transient.iter().any(|prefix| key.starts_with(prefix));
        let cursors = cursors.starting_with("").filter(lasting).map(|(key, at)| (key.into(), at));
        let stamps = saved.zip(&stamps).map(|((descriptor, .., scene), (subject, at))| {
            (stamp_name(descriptor.name(), *scene), timeline.stamp(subject, *at))
        });
        let mut stamps: Vec<_> = stamps.filter(|&(_, at)| at > 1).collect();
        stamps.sort_unstable();
        let progress: Progress = (self.runs, cursors.collect(), stamps, queues);
        sections.add_value(names::READERS, names::PROGRESS, &progress)?;
        write_save(output, &self.contents, Scope::Whole(&timeline), &sections, options)
    }

    /// Numbers a queue and its readers from zero, since a presentation reader can shift the numbers.
    fn save_queue(
        &self,
        descriptor: &Descriptor,
        queue: &dyn AnyQueue,
        cursors: &mut Cursors,
        sections: &mut Sections,
    ) -> Result<Option<SavedQueue>, SaveError> {
        let is_log = (queue as &dyn Any).is::<Queue<Entity>>();
        let ((items, ages), prefix) = (queue.parts(), prefix(is_log, descriptor.name()));
        let readers = || self.cursors.starting_with(&prefix);
        let end = ages.first + items.len() as u64;
        let slowest = readers().map(|(_, at)| at).fold(end, u64::min);
        // A new reader of events starts at the oldest, but one of removals at the newest.
        let (zero, first) = match (descriptor.save_name(), is_log) {
            (None, _) => (end, end),
            (_, true) => (slowest, slowest.max(ages.first)),
            (_, false) => (slowest.min(ages.first), ages.first),
        };
        readers().for_each(|(key, at)| cursors.set(key, at.saturating_sub(zero)));
        if !is_log && !items.is_empty() {
            sections.add(names::EVENTS, descriptor, items.iter().copied())?;
        }
        let kept = items[(first - ages.first) as usize..].iter();
        let removed = kept.filter_map(|item| item.downcast_ref().copied()).collect();
        let marks =
            ages.marks.iter().filter(|mark| mark.1 > first).map(|&(run, at)| (run, at - zero));
        Ok((end > zero)
            .then(|| (is_log, descriptor.name().into(), first - zero, marks.collect(), removed)))
    }
}

/// The name under which a resource's stamp is saved.
pub(super) fn stamp_name(name: &str, scene: Option<&str>) -> String {
    scene.map_or_else(|| name.into(), |path| format!("{name}\n{path}"))
}

/// How the cursor keys of a queue's readers start.
pub(super) fn prefix(is_log: bool, name: &str) -> String {
    format!("{}:{name}|", if is_log { "removed" } else { "event" })
}

impl World {
    /// The descriptor of every component, resource and event.
    pub(super) fn all_types(&self) -> impl Iterator<Item = &Descriptor> {
        let components = self.store.registry().iter().map(|(_, descriptor)| descriptor);
        let resources = self.resources.slots.iter().map(|slot| &*slot.descriptor);
        components.chain(resources).chain(self.queues.slots.iter().map(|slot| &*slot.descriptor))
    }

    pub(super) fn check_save_names(&self) -> Result<(), SaveError> {
        check_names(self.all_types())
    }
}
