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

#[derive(Clone)]
pub(super) struct Update {
    pub(super) id: u32,
    pub(super) head: Head,
    /// The replica that it is of, if there is one yet.
    pub(super) local: Option<Entity>,
    pub(super) values: Range<u32>,
}

pub(super) struct Value {
    pub(super) kind: KindId,
    form: u8,
    /// For low bits: how many each word has, which words have any, and where in the packet they are.
    width: u8,
    mask: u32,
    position: u32,
    pub(super) words: Range<u32>,
    pub(super) handles: Range<u32>,
}

impl Value {
    #[inline(always)]
    pub(super) fn is_omitted(&self) -> bool {
        u64::from(self.form) == form::OMITTED
    }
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
        let mut lowest = 0u32;
        while !bits.is_done() {
            let id = lowest.saturating_add(bits.small()?);
            if id >= MAX_ENTITIES {
                return Err(Malformed("an entity's number is too high").into());
            }
            lowest = id + 1;
            let (head, start) = (Head::take(&mut bits)?, self.values.len() as u32);
            if head != Head::Despawn {
                self.read_values(&mut bits, id, schema)?;
            }
            let values = start..self.values.len() as u32;
            self.updates.push(Update { id, head, local: None, values });
        }

        // In a loop this short the cache misses overlap, where the next would meet them one by one.
        let held = self.updates.iter().filter_map(|update| replicas.get(update.id));
        std::hint::black_box(held.map(|held| held.state.len() ^ held.step as usize).max());

        let (nothing, mut fresh) = (Held::default(), 0);
        for index in 0..self.updates.len() {
            let Update { id, head, values, .. } = self.updates[index].clone();
            let held = replicas.get(id).unwrap_or(&nothing);
            if held.step >= step || is_superseded(head, step, replicas) {
                continue;
            }
            check_head(id, head, held)?;
            for value in values.clone() {
                self.complete_value(value as usize, &bits, head, (held, step), schema)?;
            }
            let local = held.handles.map(|handles| handles.local);
            self.updates[fresh] = Update { id, head, local, values };
            fresh += 1;
        }
        self.has_stale = fresh < self.updates.len();
        self.updates.truncate(fresh);
        Ok(())
    }

    /// Reads a record's values as far as that needs nothing of its entity.
    #[inline(always)]
    fn read_values(
        &mut self,
        bits: &mut BitReader<'_>,
        id: u32,
        schema: &Schema,
    ) -> Result<(), Malformed> {
        let mut lowest = 0;
        while bits.flag()? {
            let prefix = bits.take(schema.kind_bits + 2)?;
            let (kind, form) = (prefix & ((1 << schema.kind_bits) - 1), prefix >> schema.kind_bits);
            let is_resource = schema.kinds.get(kind as usize).map(|it| it.role == Role::Resource);
            if kind < lowest || is_resource != Some(id == RESOURCES) {
                return Err(Malformed("a value is of a type that cannot be there"));
            }
            lowest = kind + 1;

            let (start, mut mask, mut width, mut position) = (self.words.len() as u32, 0, 0, 0);
            match form {
                form::OMITTED => {}
                form::WHOLE => take_value(bits, MAX_WORDS, &mut self.words)?,
                _ => {
                    (mask, width) = (bits.small()?.wrapping_add(1), bits.small()?);
                    if mask == 0 || width > 32 {
                        return Err(Malformed("a mask or a number is wider than 32 bits"));
                    }
                    position = bits.skip(mask.count_ones() * width)? as u32;
                }
            }
            let (kind, form, width) = (kind as KindId, form as u8, width as u8);
            let words = start..self.words.len() as u32;
            self.values.push(Value { kind, form, width, mask, position, words, handles: 0..0 });
        }
        Ok(())
    }

    /// Works out a value's words from what is `held`, and checks that its type can read them.
    #[inline(always)]
    fn complete_value(
        &mut self,
        index: usize,
        bits: &BitReader<'_>,
        head: Head,
        (held, step): (&Held, u32),
        schema: &Schema,
    ) -> Result<(), DisconnectReason> {
        let value = &mut self.values[index];
        match value.form.into() {
            form::OMITTED if head == Head::Update || held.state.get(value.kind).is_some() => {
                return Ok(());
            }
            form::OMITTED => return Err(UNFOUNDED.into()),
            form::WHOLE => {}
            _ => {
                let start = self.words.len() as u32;
                complete_low_bits(
                    value,
                    bits.at(value.position as usize),
                    held,
                    step,
                    &mut self.words,
                )?;
                value.words = start..self.words.len() as u32;
            }
        }
        let (about, first_handle) = (schema.kind(value.kind), self.handles.len() as u32);
        let mut note_handle = |entity| *self.handles.push_mut(entity);
        let words = about.readable(within(&self.words, &value.words), &mut self.scratch);
        let checked = about.access.check(WordReader::new(words, &mut note_handle));
        value.handles = first_handle..self.handles.len() as u32;
        checked.map_err(|error| error.received_as(&about.info.name))
    }
}

#[inline(always)]
fn complete_low_bits(
    value: &Value,
    mut bits: BitReader<'_>,
    held: &Held,
    step: u32,
    words: &mut Vec<u32>,
) -> Result<(), Malformed> {
    let (mut mask, width) = (value.mask, u32::from(value.width));
    let last = held.state.get(value.kind);
    let last = last.filter(|it| it.len() <= MAX_DELTA_WORDS && u64::from(mask) >> it.len() == 0);
    let last = last.ok_or(UNFOUNDED)?;
    // With the last value on both ends, the line is flat.
    let is_line = u64::from(value.form) == form::NEAR_LINE;
    let before = held.previous.get(value.kind).filter(|_| is_line).unwrap_or(last);
    if before.len() != last.len() {
        return Err(UNFOUNDED);
    }
    let (behind, ahead) = (held.step - held.previous_step, step - held.step);
    for (&before, &last) in before.iter().zip(last) {
        let guess = extrapolate(before, last, behind, ahead);
        words.push(if mask & 1 == 0 {
            last
        } else {
            nearest(guess, bits.take(width)? as u32, width)
        });
        mask >>= 1;
    }
    Ok(())
}

/// An entity that left the view and came back has a new id, whose records may have come first.
#[inline(always)]
fn is_superseded(head: Head, step: u32, replicas: &Replicas) -> bool {
    let Head::Whole { entity, .. } = head else { return false };
    replicas.ids.get(&entity).and_then(|&id| replicas.get(id)).is_some_and(|held| held.step >= step)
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
