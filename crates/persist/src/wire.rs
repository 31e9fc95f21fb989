//! The format's own numbers, names and id lists.

use shoal_ent::ColumnView;
use shoal_ids::Entity;

use crate::SaveError;
use crate::buffer::Buffer;
use crate::serializer::zigzag;

/// Most ids follow on from the one before, so lists are tested for runs of this many at a time.
const RUN: usize = 16;
/// The stored step from an index to the next.
const NEXT: u8 = 2;

impl Buffer {
    pub(crate) fn number(&mut self, number: u64) {
        let written = put_number(self.room(10), 0, number);
        self.advance(written);
    }

    pub(crate) fn text(&mut self, text: &str) {
        self.counted(text.as_bytes());
    }

    /// The number of `bytes`, and then the bytes.
    pub(crate) fn counted(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.put(bytes);
    }

    pub(crate) fn entities(&mut self, entities: &[Entity]) {
        self.number(entities.len() as u64);
        let mut previous = 0u32;
        for block in entities.chunks(RUN) {
            block.iter().step_by(8).for_each(|entity| ColumnView::prefetch_past(entity));
            if let Ok(run) = block.try_into()
                && let Some(generation) = run_after(previous, run)
            {
                self.put([[NEXT, generation]; RUN].as_flattened());
                previous = block[RUN - 1].index();
                continue;
            }
            let (room, mut written) = (self.room(10 * RUN), 0);
            for entity in block {
                let step = entity.index().wrapping_sub(previous) as i32;
                written = put_number(room, written, zigzag(step.into()));
                written = put_number(room, written, entity.generation().into());
                previous = entity.index();
            }
            self.advance(written);
        }
    }

    /// Leaves room for a length, and tells where the bytes that it counts start.
    pub(crate) fn open_span(&mut self) -> usize {
        self.put(&[0; 4]);
        self.len()
    }

    pub(crate) fn close_span(&mut self, start: usize) -> Result<(), SaveError> {
        let len = span_length(self.len() - start)?;
        self[start - 4..start].copy_from_slice(&len);
        Ok(())
    }
}

/// Writes `number` from `at` on, and tells where it ends.
#[inline(always)]
fn put_number(room: &mut [u8], mut at: usize, mut number: u64) -> usize {
    while number >= 0x80 {
        room[at] = number as u8 | 0x80;
        (at, number) = (at + 1, number >> 7);
    }
    room[at] = number as u8;
    at + 1
}

/// The generation of `run`, if it has one that takes a byte, and counts on from `index`.
fn run_after(index: u32, run: &[Entity; RUN]) -> Option<u8> {
    let (first, generation) = (run[0].to_bits(), run[0].generation());
    let starts = run.iter().zip(0..).map(|(entity, step)| entity.to_bits().wrapping_sub(step));
    let is_run = starts.fold(0, |strays, start| strays | (start ^ first)) == 0
        && run[0].index() == index.wrapping_add(1)
        && run[RUN - 1].generation() == generation;
    (is_run && generation < 0x80).then_some(generation as u8)
}

pub(crate) fn span_length(len: usize) -> Result<[u8; 4], SaveError> {
    let too_long = |_| SaveError::unwritable("a chunk or resource", "it takes 4 GiB or more");
    u32::try_from(len).map(u32::to_le_bytes).map_err(too_long)
}

/// Takes the format's primitives from the front of a record.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RecordReader<'a>(pub(crate) &'a [u8]);

impl<'a> RecordReader<'a> {
    #[inline]
    pub(crate) fn byte(&mut self) -> Result<u8, SaveError> {
        self.0.split_off_first().copied().ok_or_else(short)
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N], SaveError> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or_else(short)?;
        self.0 = rest;
        Ok(*bytes)
    }

    #[inline(always)]
    pub(crate) fn number(&mut self) -> Result<u32, SaveError> {
        if let [byte @ 0..0x80, rest @ ..] = self.0 {
            self.0 = rest;
            return Ok((*byte).into());
        }
        let taken = postcard::take_from_bytes(self.0);
        let (number, rest) = taken.map_err(|_| SaveError::damaged("a number is malformed"))?;
        self.0 = rest;
        Ok(number)
    }

    /// The length of a list whose items take at least a byte each.
    pub(crate) fn count(&mut self) -> Result<usize, SaveError> {
        let count = self.number()? as usize;
        if count > self.0.len() { Err(short()) } else { Ok(count) }
    }

    pub(crate) fn text(&mut self) -> Result<&'a str, SaveError> {
        str::from_utf8(self.counted()?).map_err(|_| SaveError::damaged("a name is not UTF-8"))
    }

    pub(crate) fn counted(&mut self) -> Result<&'a [u8], SaveError> {
        let len = self.count()?;
        self.0.split_off(..len).ok_or_else(short)
    }

    /// The encoded shape that goes with a batch of values. Format 1 has none.
    pub(crate) fn shape(&mut self, format: u16) -> Result<&'a [u8], SaveError> {
        if format == 1 { Ok(&[]) } else { self.counted() }
    }

    pub(crate) fn span(&mut self) -> Result<&'a [u8], SaveError> {
        let len = u32::from_le_bytes(self.array()?) as usize;
        self.0.split_off(..len).ok_or_else(short)
    }

    pub(crate) fn entities(&mut self, most: usize) -> Result<Vec<Entity>, SaveError> {
        let count = self.count()?;
        if count > most {
            return Err(SaveError::damaged("a list of entities is too long"));
        }
        let (mut entities, mut index, mut rest) = (Vec::with_capacity(count), 0u32, self.0);
        let join =
            |index, generation| Entity::from_bits(u64::from(generation) << 32 | u64::from(index));
        while let left @ 1.. = count - entities.len() {
            let end: *const Entity = entities.as_ptr_range().end;
            [end, end.wrapping_add(8)].into_iter().for_each(ColumnView::prefetch_past::<Entity>);
            if left >= RUN
                && let Some((bytes, after)) = rest.split_first_chunk::<{ 2 * RUN }>()
                && let generation @ 1..0x80 = bytes[1]
                && bytes == [[NEXT, generation]; RUN].as_flattened()
            {
                let next = |step| join(index.wrapping_add(step), u32::from(generation));
                entities.extend(
                    (1..RUN as u32 + 1).map(|step| next(step).unwrap_or(Entity::PLACEHOLDER)),
                );
                (index, rest) = (index.wrapping_add(RUN as u32), after);
                continue;
            }
            for _ in 0..left.min(RUN) {
                let (step, generation);
                (step, generation, rest) = match rest {
                    [step @ 0..0x80, generation @ 0..0x80, rest @ ..] => {
                        (u32::from(*step), u32::from(*generation), rest)
                    }
                    _ => {
                        let mut long = RecordReader(rest);
                        (long.number()?, long.number()?, long.0)
                    }
                };
                index = index.wrapping_add((step >> 1) ^ (step & 1).wrapping_neg());
                let entity = join(index, generation);
                entities
                    .push(entity.ok_or_else(|| SaveError::damaged("an entity has generation 0"))?);
            }
        }
        self.0 = rest;
        Ok(entities)
    }

    pub(crate) fn end(self) -> Result<(), SaveError> {
        if self.0.is_empty() { Ok(()) } else { Err(SaveError::damaged("a record is too long")) }
    }
}

#[cold]
fn short() -> SaveError {
    SaveError::damaged("a record is too short for what it claims to hold")
}

/// Regroups `bytes`, a matrix of `rows` rows, column by column. Like bytes then compress together.
pub(crate) fn transpose(bytes: &[u8], rows: usize, out: &mut [u8]) {
    let width = bytes.len() / rows;
    // The longer side is the inner loop.
    if rows >= width {
        for (column, plane) in out.chunks_exact_mut(rows).enumerate() {
            plane.iter_mut().zip(bytes.chunks_exact(width)).for_each(|(to, row)| *to = row[column]);
        }
    } else {
        for (row, from) in bytes.chunks_exact(width).enumerate() {
            out.chunks_exact_mut(rows).zip(from).for_each(|(plane, &byte)| plane[row] = byte);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_of_ids_have_the_bytes_of_single_ones() {
        let starts = [0, 1, 300, u32::MAX - 20];
        for (start, generation) in starts.into_iter().flat_map(|at| [(at, 1), (at, 127), (at, 128)])
        {
            for (odd, change) in (0..50).flat_map(|odd| [(odd, (9, 0)), (odd, (0, 1))]) {
                let (mut ids, mut expected, mut last) = (Vec::new(), vec![49], 0u32);
                for row in 0..49 {
                    let (skip, age) = if row == odd { change } else { (0, 0) };
                    let (index, generation) = (start.wrapping_add(row + skip), generation + age);
                    ids.extend(Entity::from_bits(generation << 32 | u64::from(index)));
                    let pair = (index.wrapping_sub(last) as i32, generation);
                    expected.extend(postcard::to_allocvec(&pair).unwrap());
                    last = index;
                }
                let mut bytes = Buffer::default();
                bytes.entities(&ids);
                assert_eq!(*bytes, expected);
                assert_eq!(RecordReader(&bytes).entities(49).unwrap(), ids);
            }
        }
    }
}
