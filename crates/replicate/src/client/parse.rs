//! Reading and checking all of a packet's records, before any of them changes the world.

use std::ops::Range;

use shoal_ids::Entity;

use super::replicas::{Held, Replicas};
use crate::DisconnectReason;
use crate::bits::BitReader;
use crate::error::Malformed;
use crate::limits::{MAX_ENTITIES, MAX_WORDS};
use crate::protocol::{Role, Schema};
use crate::record::{Head, MAX_DELTA_WORDS, RESOURCES, extrapolate, form, nearest};
use crate::state::KindId;
use crate::words::{WordReader, take_value};

const UNFOUNDED: Malformed = Malformed("an update rests on a value that the client does not have");

pub(super) struct Update {
    pub(super) id: u32,
    pub(super) head: Head,
    pub(super) values: Range<u32>,
}

pub(super) struct Value {
    pub(super) kind: KindId,
    pub(super) is_omitted: bool,
    pub(super) words: Range<u32>,
    pub(super) handles: Range<u32>,
}

/// The records of one packet. Each range is of the list that has its name.
#[derive(Default)]
pub(super) struct Parsed {
    pub(super) updates: Vec<Update>,
    pub(super) values: Vec<Value>,
    pub(super) words: Vec<u32>,
    pub(super) handles: Vec<Entity>,
    /// Whether a record was left out, because a later one has overtaken it.
    pub(super) has_stale: bool,
    scratch: Vec<u32>,
}

#[inline(always)]
pub(super) fn within<'a, T>(list: &'a [T], range: &Range<u32>) -> &'a [T] {
    &list[range.start as usize..range.end as usize]
}

impl Parsed {
    /// Reads records of the server's `step`, up to the end of `bits`.
    pub(super) fn read(
        &mut self,
        mut bits: BitReader<'_>,
        step: u32,
        schema: &Schema,
        replicas: &Replicas,
    ) -> Result<(), DisconnectReason> {
        self.updates.clear();
        self.values.clear();
        self.words.clear();
        self.handles.clear();
        self.has_stale = false;
        let (nothing, mut lowest) = (Held::default(), 0u32);
        while !bits.is_done() {
            let id = lowest.saturating_add(bits.small()?);
            if id >= MAX_ENTITIES {
                return Err(Malformed("an entity's number is too high").into());
            }
            lowest = id + 1;
            let (head, held) = (Head::take(&mut bits)?, replicas.get(id).unwrap_or(&nothing));
            // An entity that left the view and came back has a new id, which may have come first.
            let is_superseded = matches!(head, Head::Whole { entity, .. }
                if replicas.ids.get(&entity).and_then(|&id| replicas.get(id)).is_some_and(|it| it.step >= step));
            let held = (step > held.step && !is_superseded).then_some(held);
            held.iter().try_for_each(|held| check_head(id, head, held))?;

            let start = self.values.len() as u32;
            if head != Head::Despawn {
                self.read_values(&mut bits, Target { id, head, step, held }, schema)?;
            }
            self.has_stale |= held.is_none();
            if held.is_some() {
                self.updates.push(Update { id, head, values: start..self.values.len() as u32 });
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn read_values(
        &mut self,
        bits: &mut BitReader<'_>,
        target: Target<'_>,
        schema: &Schema,
    ) -> Result<(), DisconnectReason> {
        let mut lowest = 0;
        while bits.flag()? {
            let prefix = bits.take(schema.kind_bits + 2)?;
            let (kind, form) = (prefix & ((1 << schema.kind_bits) - 1), prefix >> schema.kind_bits);
            let about = schema.kinds.get(kind as usize).filter(|about| {
                kind >= lowest && (about.role == Role::Resource) == (target.id == RESOURCES)
            });
            let about = about.ok_or(Malformed("a value is of a type that cannot be there"))?;
            lowest = kind + 1;

            let (kind, start, first_handle) =
                (kind as KindId, self.words.len(), self.handles.len());
            match form {
                form::OMITTED => {}
                form::WHOLE => take_value(bits, MAX_WORDS, &mut self.words)?,
                _ => self.read_low_bits(bits, target, kind, form == form::NEAR_LINE)?,
            }
            let Some(held) = target.held else { continue };
            let is_omitted = form == form::OMITTED;
            if !is_omitted {
                let mut note_handle = |entity| *self.handles.push_mut(entity);
                let words = about.readable(&self.words[start..], &mut self.scratch);
                let checked = about.access.check(WordReader::new(words, &mut note_handle));
                checked.map_err(|error| error.received_as(&about.info.name))?;
            } else if target.head != Head::Update && held.state.get(kind).is_none() {
                return Err(UNFOUNDED.into());
            }
            let words = start as u32..self.words.len() as u32;
            let handles = first_handle as u32..self.handles.len() as u32;
            self.values.push(Value { kind, is_omitted, words, handles });
        }
        Ok(())
    }

    #[inline(always)]
    fn read_low_bits(
        &mut self,
        bits: &mut BitReader<'_>,
        target: Target<'_>,
        kind: KindId,
        is_line: bool,
    ) -> Result<(), Malformed> {
        let (mut mask, width) = (u64::from(bits.small()?) + 1, bits.small()?);
        if width > 32 {
            return Err(Malformed("a number is wider than 32 bits"));
        }
        let Some(held) = target.held else {
            return (0..mask.count_ones()).try_for_each(|_| bits.take(width).map(drop));
        };
        let last = held.state.get(kind);
        let last = last.filter(|it| it.len() <= MAX_DELTA_WORDS && mask >> it.len() == 0);
        let last = last.ok_or(UNFOUNDED)?;
        // With the last value on both ends, the line is flat.
        let before = if is_line { held.previous.get(kind) } else { Some(last) };
        let before = before.filter(|before| before.len() == last.len()).ok_or(UNFOUNDED)?;
        let (behind, ahead) = (held.step - held.previous_step, target.step - held.step);
        for (&before, &last) in before.iter().zip(last) {
            self.words.push(match mask & 1 {
                0 => last,
                _ => nearest(
                    extrapolate(before, last, behind, ahead),
                    bits.take(width)? as u32,
                    width,
                ),
            });
            mask >>= 1;
        }
        Ok(())
    }
}

/// The entity that a record is of.
#[derive(Clone, Copy)]
struct Target<'a> {
    id: u32,
    head: Head,
    step: u32,
    /// `None` if the record is stale, and is only to be skipped.
    held: Option<&'a Held>,
}

#[inline(always)]
fn check_head(id: u32, head: Head, held: &Held) -> Result<(), Malformed> {
    let is_sound = match head {
        Head::Update => held.handles.is_some(),
        Head::Despawn => id != RESOURCES,
        Head::Whole { entity, is_owned } => {
            (id == RESOURCES) == (entity == Entity::PLACEHOLDER)
                && !(id == RESOURCES && is_owned)
                && held.handles.is_none_or(|handles| handles.server == entity)
        }
    };
    if is_sound { Ok(()) } else { Err(Malformed("a record does not fit the entity of its number")) }
}
