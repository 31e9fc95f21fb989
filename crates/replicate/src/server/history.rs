//! How each entity's values changed in the last steps.

use crate::record::MAX_DELTA_WORDS;
use crate::state::KindId;

/// A client that is further behind on an entity gets its values whole.
pub(super) const KEPT_STEPS: u32 = 64;

/// Where a change is. Step 0 stands for none.
#[derive(Clone, Copy, Default)]
pub(super) struct ChangeRef {
    pub(super) step: u32,
    index: u32,
}

struct Entry {
    /// The entity's change before this one.
    earlier: ChangeRef,
    /// Where its differences start, and how many there are.
    start: u32,
    len: u8,
    kind: KindId,
}

/// One change to one value.
#[derive(Clone, Copy)]
pub(super) struct Change<'a> {
    pub(super) step: u32,
    pub(super) kind: KindId,
    /// How far each word moved. It is empty if the value came, went, changed its length or is long.
    pub(super) differences: &'a [i32],
}

#[derive(Default)]
struct StepChanges {
    entries: Vec<Entry>,
    differences: Vec<i32>,
}

pub(super) struct History {
    /// A ring, by step.
    steps: Box<[StepChanges; KEPT_STEPS as usize]>,
    pub(super) now: u32,
}

impl History {
    pub(super) fn new() -> Self {
        Self { steps: Box::new(std::array::from_fn(|_| StepChanges::default())), now: 0 }
    }

    pub(super) fn begin_step(&mut self, now: u32) {
        self.now = now;
        let StepChanges { entries, differences } = &mut self.steps[(now % KEPT_STEPS) as usize];
        // The room that a burst took is given back once the ring has gone round twice.
        entries.shrink_to(entries.len() * 4);
        differences.shrink_to(differences.len() * 4);
        entries.clear();
        differences.clear();
    }

    /// Adds a change from `old` to `new`, either of which is empty if there is no such value.
    #[inline]
    pub(super) fn push(&mut self, latest: &mut ChangeRef, kind: KindId, old: &[u32], new: &[u32]) {
        let StepChanges { entries, differences } =
            &mut self.steps[(self.now % KEPT_STEPS) as usize];
        let start = differences.len();
        if old.len() == new.len() && new.len() <= MAX_DELTA_WORDS {
            differences.extend(new.iter().zip(old).map(|(new, old)| new.wrapping_sub(*old) as i32));
        }
        let earlier =
            std::mem::replace(latest, ChangeRef { step: self.now, index: entries.len() as u32 });
        entries.push(Entry {
            earlier,
            start: start as u32,
            len: (differences.len() - start) as u8,
            kind,
        });
    }

    /// Visits the changes later than step `after`, newest first. Gives `false` if some are forgotten.
    #[inline]
    pub(super) fn visit<'a>(
        &'a self,
        mut latest: ChangeRef,
        after: u32,
        mut visit: impl FnMut(Change<'a>),
    ) -> bool {
        while latest.step > after {
            if self.now - latest.step >= KEPT_STEPS {
                return false;
            }
            let changes = &self.steps[(latest.step % KEPT_STEPS) as usize];
            let entry = &changes.entries[latest.index as usize];
            let differences = &changes.differences[entry.start as usize..][..entry.len.into()];
            visit(Change { step: latest.step, kind: entry.kind, differences });
            latest = entry.earlier;
        }
        true
    }
}
