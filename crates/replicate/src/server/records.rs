//! Writing an entity's record, once for all the clients that have acknowledged the same steps.

use smallvec::SmallVec;

use super::history::{Change, KEPT_STEPS};
use super::mirror::{Mirror, Slot};
use crate::bits::BitWriter;
use crate::protocol::Schema;
use crate::record::{Head, form, width_for};
use crate::state::KindId;
use crate::words::put_value;

/// What a client is known to hold of an entity.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Baseline {
    /// The last two steps whose records it has acknowledged, or 0. It may hold later ones.
    pub(super) last: u32,
    pub(super) before: u32,
    pub(super) is_owner: bool,
}

/// Some of this step's bits.
#[derive(Clone, Copy)]
pub(super) struct Record {
    start: u32,
    pub(super) bits: u32,
}

impl Record {
    /// Each step's bits start with this one.
    pub(super) const DESPAWN: Self = Self { start: 0, bits: 2 };
}

struct Entry {
    baseline: Baseline,
    record: Record,
    slot: Slot,
    /// The entity's record for another baseline.
    next: u32,
}

/// The records of one step.
#[derive(Default)]
pub(super) struct Records {
    bits: BitWriter,
    entries: Vec<Entry>,
    /// By slot: an index in `entries`, or [`NONE`].
    first: Vec<u32>,
}

const NONE: u32 = u32::MAX;

impl Records {
    pub(super) fn begin_step(&mut self, slots: usize) {
        self.entries.drain(..).for_each(|entry| self.first[entry.slot as usize] = NONE);
        self.first.resize(slots, NONE);
        self.bits.clear();
        Head::Despawn.put(&mut self.bits);
        self.bits.align();
    }

    /// The record's bytes, and those after it.
    #[inline(always)]
    pub(super) fn bytes(&self, record: Record) -> &[u8] {
        &self.bits.bytes()[record.start as usize..]
    }

    #[inline(always)]
    pub(super) fn get(
        &mut self,
        schema: &Schema,
        mirror: &Mirror,
        slot: Slot,
        baseline: Baseline,
    ) -> Record {
        let mut index = self.first[slot as usize];
        while let Some(entry) = self.entries.get(index as usize) {
            if entry.baseline == baseline {
                return entry.record;
            }
            index = entry.next;
        }
        self.add(schema, mirror, slot, baseline)
    }

    #[inline(never)]
    fn add(&mut self, schema: &Schema, mirror: &Mirror, slot: Slot, baseline: Baseline) -> Record {
        let start = self.bits.bytes().len();
        let mut writer = RecordWriter { schema, mirror, slot, baseline, bits: &mut self.bits };
        if baseline.last == 0 || !writer.update() {
            writer.whole();
        }
        self.bits.flag(false);
        let record =
            Record { start: start as u32, bits: (self.bits.len_in_bits() - start * 8) as u32 };
        self.bits.align();
        let next = std::mem::replace(&mut self.first[slot as usize], self.entries.len() as u32);
        self.entries.push(Entry { baseline, record, slot, next });
        record
    }
}

struct RecordWriter<'a> {
    schema: &'a Schema,
    mirror: &'a Mirror,
    slot: Slot,
    baseline: Baseline,
    bits: &'a mut BitWriter,
}

impl RecordWriter<'_> {
    #[inline(always)]
    fn begin_value(&mut self, kind: KindId, form: u64) {
        let width = self.schema.kind_bits;
        self.bits.put(1 | u64::from(kind) << 1 | form << (1 + width), width + 3);
    }

    fn whole(&mut self) {
        let Self { schema, mirror, slot, baseline, .. } = *self;
        let entity = mirror.occupants[slot as usize].entity.expect("a viewed slot is occupied");
        Head::Whole { entity, is_owned: baseline.is_owner }.put(self.bits);
        for (kind, value) in mirror.states[slot as usize].iter() {
            if !schema.kind(kind).audience.includes(baseline.is_owner) {
                continue;
            }
            // Otherwise a long value that took more steps to arrive than the history holds would
            // be sent again and again, for as long as anything else on the entity changed.
            if mirror.long_values.get(&(slot, kind)).is_some_and(|&step| step <= baseline.last) {
                self.begin_value(kind, form::OMITTED);
            } else {
                self.begin_value(kind, form::WHOLE);
                put_value(self.bits, value);
            }
        }
    }

    /// Writes what changed since the baseline, or nothing if the history no longer tells.
    fn update(&mut self) -> bool {
        let Self { schema, mirror, slot, baseline, .. } = *self;
        let has_line = baseline.before != 0 && mirror.history.now - baseline.before < KEPT_STEPS;
        let after = if has_line { baseline.before } else { baseline.last };
        let mut changes = SmallVec::<[Change<'_>; 16]>::new();
        let latest = mirror.occupants[slot as usize].latest_change;
        if !mirror.history.visit(latest, after, |change| changes.push(change)) {
            return false;
        }
        if !changes.is_sorted_by_key(|change| change.kind) {
            changes.sort_by_key(|change| change.kind);
        }

        Head::Update.put(self.bits);
        for changes in changes.chunk_by(|a, b| a.kind == b.kind) {
            let (kind, unseen) =
                (changes[0].kind, changes.partition_point(|it| it.step > baseline.last));
            if unseen == 0 || !schema.kind(kind).audience.includes(baseline.is_owner) {
                continue;
            }
            let plain = changes.iter().take_while(|change| !change.differences.is_empty()).count();
            match mirror.states[slot as usize].get(kind) {
                None => self.begin_value(kind, form::OMITTED),
                Some(value) if plain < unseen => {
                    self.begin_value(kind, form::WHOLE);
                    put_value(self.bits, value);
                }
                Some(value) => {
                    let line = (has_line && plain == changes.len()).then_some(changes);
                    self.low_bits(kind, value, &changes[..unseen], line);
                }
            }
        }
        true
    }

    /// Writes as few low bits as do for every state that the client may hold. `unseen` are the
    /// changes since the baseline's last step, and `line` those since the one before.
    #[inline]
    fn low_bits(
        &mut self,
        kind: KindId,
        value: &[u32],
        unseen: &[Change<'_>],
        line: Option<&[Change<'_>]>,
    ) {
        let (now, Baseline { last, before, .. }) = (self.mirror.history.now, self.baseline);
        let (mut mask, mut from_last, mut from_line) = (0u32, 0, 0);
        for word in 0..value.len() {
            let (mut moved, mut farthest) = (0i64, 0);
            for change in unseen {
                moved += i64::from(change.differences[word]);
                farthest = moved.unsigned_abs().max(farthest);
            }
            if farthest != 0 {
                mask |= 1 << word;
                from_last = farthest.max(from_last);
                let error = line.and_then(|line| speed_spread(line, word, now - before));
                from_line = error.map_or(u64::MAX, |it| it * u64::from(now - last)).max(from_line);
            }
        }
        let (form, width) = match [from_last, from_line].map(width_for) {
            [last, line] if line < last => (form::NEAR_LINE, line),
            [last, _] => (form::NEAR_LAST, last),
        };
        self.begin_value(kind, form);
        self.bits.small(mask - 1);
        self.bits.small(width);
        while mask != 0 {
            self.bits.put(value[mask.trailing_zeros() as usize].into(), width);
            mask &= mask - 1;
        }
    }
}

/// By how much a word's largest and smallest move in a step differ, over the last `steps`.
///
/// The slope of a client's line and the true one both lie between those two, so each step ahead
/// adds at most this to its error. There is no such bound if the word could have wrapped around.
#[inline(always)]
fn speed_spread(changes: &[Change<'_>], word: usize, steps: u32) -> Option<u64> {
    let has_rested = changes.len() < steps as usize;
    let first = if has_rested { 0 } else { changes[0].differences[word] };
    let moves = changes.iter().map(|change| change.differences[word]);
    let (low, high) = moves.fold((first, first), |(low, high), it| (low.min(it), high.max(it)));
    let fastest = low.unsigned_abs().max(high.unsigned_abs());
    (u64::from(fastest) * u64::from(steps) < 1 << 31).then_some(high.abs_diff(low).into())
}
