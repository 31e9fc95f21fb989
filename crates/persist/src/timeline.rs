//! Small ticks that stand in for real ones in a save.
//!
//! Real ticks depend on thread timing. All that is repeatable is whether a write is later than a
//! reader that watches its type, so a save holds the least numbers that keep those answers.

use std::collections::HashMap;

use shoal_ent::{ChunkView, ColumnView, Contents};
use shoal_ids::Tick;

/// The saved form of every change reader's cursor and of the stamps that it watches.
///
/// The default has no readers, so that a load shows every value as new to any reader.
#[derive(Debug, Default)]
pub struct Timeline<'a> {
    subject_ticks: HashMap<&'a str, SubjectTicks>,
    cursors: Vec<u32>,
}

/// The ticks of one watched type. The cursors of its readers divide time into intervals, and all
/// stamps within an interval are saved as one tick.
#[derive(Debug, Default)]
pub(crate) struct SubjectTicks {
    cursors: Vec<Tick>,
    /// Whether any stamp lies in each interval.
    used: Vec<bool>,
    /// The saved tick of each interval, so far as it is known.
    ticks: Vec<u32>,
    /// The saved tick of the latest interval so far that holds a stamp.
    latest: u32,
}

impl SubjectTicks {
    #[inline]
    fn interval(&self, stamp: Tick) -> usize {
        self.cursors.partition_point(|&cut| cut < stamp)
    }

    #[inline]
    pub(crate) fn saved(&self, stamp: Tick) -> u32 {
        self.ticks[self.interval(stamp)]
    }

    fn mark_used(&mut self, stamp: Tick) {
        let interval = self.interval(stamp);
        self.used[interval] = true;
    }
}

/// The tick by which a chunk counts as changed: rows that arrive are as good as a write.
pub(crate) fn page_tick(chunk: &ChunkView<'_>, column: &ColumnView<'_>) -> Tick {
    column.written().max(chunk.moved)
}

impl<'a> Timeline<'a> {
    /// Each of `readers` is a cursor, with the subjects that it watches. A subject is a component's
    /// save name, or any other text that has a stamp in `stamps`.
    pub fn new(
        contents: &Contents<'_>,
        readers: &[(Tick, Vec<&'a str>)],
        stamps: &[(String, Tick)],
    ) -> Self {
        let mut order: Vec<usize> = (0..readers.len()).collect();
        order.sort_by_key(|&reader| readers[reader].0);
        let mut subject_ticks = HashMap::<_, SubjectTicks>::new();
        for (cursor, subjects) in order.iter().map(|&reader| &readers[reader]) {
            subjects
                .iter()
                .for_each(|&name| subject_ticks.entry(name).or_default().cursors.push(*cursor));
        }
        for history in subject_ticks.values_mut() {
            (history.used, history.ticks) = (vec![false; history.cursors.len() + 1], vec![1]);
        }

        for (name, stamp) in stamps {
            subject_ticks
                .get_mut(name.as_str())
                .into_iter()
                .for_each(|history| history.mark_used(*stamp));
        }
        let tables = contents.tables.iter().chain(&contents.sparse_sets);
        for chunk in tables.flat_map(|table| &table.chunks) {
            for column in &chunk.columns {
                let name = column.descriptor().save_name();
                let Some(history) = name.and_then(|name| subject_ticks.get_mut(name)) else {
                    continue;
                };
                history.mark_used(page_tick(chunk, column));
                for (added, changed) in (0..).map_while(|row| column.stamps(row)) {
                    history.mark_used(added);
                    history.mark_used(changed);
                }
            }
        }

        // In order of time: a cursor takes the highest saved tick of the stamps that it has seen,
        // and the next interval of each of its subjects starts above that.
        let mut cursors = vec![0; readers.len()];
        for reader in order {
            let (cursor, subjects) = (&mut cursors[reader], &readers[reader].1);
            for name in subjects {
                let history = subject_ticks.get_mut(name).expect("every subject was added");
                let interval = history.ticks.len() - 1;
                if history.used[interval] {
                    history.latest = history.ticks[interval];
                }
                *cursor = history.latest.max(*cursor);
            }
            for name in subjects {
                let ticks =
                    &mut subject_ticks.get_mut(name).expect("every subject was added").ticks;
                ticks.push(ticks[ticks.len() - 1].max(*cursor + 1));
            }
        }
        Self { subject_ticks, cursors }
    }

    /// The saved form of each reader's cursor, in the order given.
    pub fn cursors(&self) -> &[u32] {
        &self.cursors
    }

    /// The saved form of one of the stamps given.
    pub fn stamp(&self, subject: &str, stamp: Tick) -> u32 {
        self.ticks_of(subject).map_or(1, |history| history.saved(stamp))
    }

    pub(crate) fn ticks_of(&self, subject: &str) -> Option<&SubjectTicks> {
        self.subject_ticks.get(subject)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The saved cursors of a reader of `a`, one of both and one of `b`, then the two stamps.
    fn saved(cursors: [u64; 3], a: u64, b: u64) -> (Vec<u32>, [u32; 2]) {
        let watched = [vec!["a"], vec!["a", "b"], vec!["b"]];
        let readers: Vec<_> = cursors.map(Tick::new).into_iter().zip(watched).collect();
        let stamps = [("a".into(), Tick::new(a)), ("b".into(), Tick::new(b))];
        let timeline = Timeline::new(&shoal_ent::Store::new().contents(), &readers, &stamps);
        (timeline.cursors().into(), stamps.map(|(name, stamp)| timeline.stamp(&name, stamp)))
    }

    #[test]
    fn only_the_order_of_stamps_against_their_readers_shows() {
        assert_eq!(saved([10, 30, 50], 20, 40), (vec![0, 1, 2], [1, 2]));
        assert_eq!(saved([7, 8, 900], 8, 900), saved([10, 30, 50], 20, 40));
        // `b` is not watched by the first reader, so their order does not matter.
        assert_eq!(saved([25, 30, 5], 20, 10), saved([25, 30, 26], 20, 28));
    }
}
