//! Reading one type's values in batches: by their recorded shape until the type is seen to fit it,
//! and from then on by position, which is faster.

use std::collections::BTreeSet;

use crate::SaveError;
use crate::decode::{Budget, Decoder};
use crate::error::ValueError;
use crate::shape::PartId;
use crate::shape::guide::{Guide, Rules};
use crate::shape::guided::Guided;
use crate::shape::stored::ShapeUpdate;
use crate::stack::with_room_for;

/// Where decoded values go.
pub(crate) trait Sink: Send {
    /// Decodes one value by its shape.
    fn guided(&mut self, from: &mut Guided<'_, '_>) -> Result<(), ValueError>;

    /// Decodes `count` values by position.
    fn plain(&mut self, from: &mut Decoder<'_>, count: usize) -> Result<(), ValueError>;
}

/// Some values of one type, as a file holds them.
#[derive(Clone, Copy)]
pub(crate) struct Encoded<'a> {
    /// An encoded [`ShapeUpdate`], or nothing.
    pub(crate) shape: &'a [u8],
    pub(crate) count: usize,
    pub(crate) bytes: &'a [u8],
}

/// What is known of one type in one file. With no shape, as in format 1, it reads by position.
#[derive(Debug, Default)]
pub(crate) struct TypeReader {
    guide: Option<Guide>,
    /// How many more values must be read by the shape, before they have shown all of it.
    witnesses: usize,
    /// The type differs from the shape, so every value is read by that.
    is_edited: bool,
    reported: BTreeSet<(PartId, usize)>,
}

impl TypeReader {
    /// Decodes a batch of the type called `name`, one of whose values takes `size` bytes.
    pub(crate) fn read(
        &mut self,
        (name, size): (&str, usize),
        batch: Encoded<'_>,
        rules: Rules,
        budget: &mut Budget,
        sink: &mut dyn Sink,
    ) -> Result<(), SaveError> {
        budget.charge(ShapeUpdate::memory(batch.shape)).map_err(|error| error.reading(name))?;
        let mut requests = None;
        if let Some(update) = ShapeUpdate::decode(batch.shape)? {
            // A migration's old type is the user's word for what was saved.
            requests = update.requests.filter(|_| !rules.by_position);
            (self.guide, self.witnesses) =
                (Some(Guide::new(update.shape)), update.witnesses as usize);
        }
        // A shape may claim a large array that is not there: a real one takes bytes too.
        let largest = self.guide.as_ref().map_or(0, |guide| guide.largest_part);
        let largest = largest.min(256 * batch.bytes.len() as u64).max(size as u64);
        with_room_for(largest, &mut || {
            Decoder::exactly(batch.bytes, budget, |from| {
                self.decode(name, batch.count, rules, from, sink)
            })
        })
        .map_err(|error| error.reading(name))?;
        match (requests, &self.guide) {
            (Some(saved), Some(guide)) if saved != guide.findings.requests => {
                let why = "it is read in another way than when it was saved, within a part that \
                           has hand-written serde code and no recorded shape";
                Err(ValueError::new(why).reading(name))
            }
            _ => Ok(()),
        }
    }

    fn decode(
        &mut self,
        name: &str,
        mut count: usize,
        rules: Rules,
        from: &mut Decoder<'_>,
        sink: &mut dyn Sink,
    ) -> Result<(), ValueError> {
        while let Some(guide) = self.guide.as_mut().filter(|_| count > 0)
            && (self.is_edited || self.witnesses > 0)
        {
            guide.read(from, rules, name, &mut |from| sink.guided(from))?;
            self.is_edited |= guide.findings.differs_at.is_some();
            (count, self.witnesses) = (count - 1, self.witnesses.saturating_sub(1));
        }
        sink.plain(from, count)
    }

    /// The paths of the stored fields that have been dropped since this was last asked.
    pub(crate) fn newly_dropped(&mut self) -> impl Iterator<Item = String> {
        let dropped = self.guide.as_mut().map(|guide| std::mem::take(&mut guide.findings.dropped));
        let Self { guide, reported, .. } = self;
        let new = dropped.into_iter().flatten().filter(|&field| reported.insert(field));
        new.filter_map(|(id, field)| Some(guide.as_ref()?.path(id, Some(field))))
    }
}
