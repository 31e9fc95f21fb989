//! The format's own numbers, names and id lists.

use shoal_ids::Entity;

use crate::SaveError;

/// Appends the format's primitives to a buffer.
pub(crate) trait Put {
    fn number(&mut self, number: u64);
    fn text(&mut self, text: &str);
    fn entities(&mut self, entities: &[Entity]);
    /// Leaves room for a length, and tells where the bytes that it counts start.
    fn open_span(&mut self) -> usize;
    fn close_span(&mut self, start: usize) -> Result<(), SaveError>;
}

impl Put for Vec<u8> {
    #[inline]
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    fn text(&mut self, text: &str) {
        self.number(text.len() as u64);
        self.extend_from_slice(text.as_bytes());
    }

    fn entities(&mut self, entities: &[Entity]) {
        self.number(entities.len() as u64);
        let mut previous = 0;
        for entity in entities {
            let step = entity.index().wrapping_sub(previous) as i32;
            self.number(u64::from(((step << 1) ^ (step >> 31)) as u32));
            self.number(entity.generation().into());
            previous = entity.index();
        }
    }

    fn open_span(&mut self) -> usize {
        self.extend_from_slice(&[0; 4]);
        self.len()
    }

    fn close_span(&mut self, start: usize) -> Result<(), SaveError> {
        let len = span_length(self.len() - start)?;
        self[start - 4..start].copy_from_slice(&len);
        Ok(())
    }
}

pub(crate) fn span_length(len: usize) -> Result<[u8; 4], SaveError> {
    let too_long = |_| SaveError::unwritable("a chunk or resource", "it takes 4 GiB or more");
    u32::try_from(len).map(u32::to_le_bytes).map_err(too_long)
}

/// Takes the format's primitives from the front of a record.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Take<'a>(pub(crate) &'a [u8]);

impl<'a> Take<'a> {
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
        let len = self.count()?;
        let bytes = self.0.split_off(..len).ok_or_else(short)?;
        str::from_utf8(bytes).map_err(|_| SaveError::damaged("a name is not UTF-8"))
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
        let (mut entities, mut index, mut rest) = (vec![Entity::PLACEHOLDER; count], 0u32, self.0);
        for entity in &mut entities {
            let (step, generation);
            (step, generation, rest) = match rest {
                [step @ 0..0x80, generation @ 0..0x80, rest @ ..] => {
                    (u32::from(*step), u32::from(*generation), rest)
                }
                _ => {
                    let mut long = Take(rest);
                    (long.number()?, long.number()?, long.0)
                }
            };
            index = index.wrapping_add((step >> 1) ^ (step & 1).wrapping_neg());
            *entity = Entity::from_bits(u64::from(generation) << 32 | u64::from(index))
                .ok_or_else(|| SaveError::damaged("an entity has generation 0"))?;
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
