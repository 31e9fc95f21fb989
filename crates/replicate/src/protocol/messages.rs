//! Taking events and inputs from one world, and giving them to another.

use shoal_orch::ArgMut;
use shoal_persist::Saveable;
use shoal_reg::{Event, EventReader, Resource, Schedule, World};

use super::TypeInfo;
use crate::error::{FirstError, ValueError};
use crate::state::KindId;
use crate::words::{WordReader, WordWriter};
use crate::{ClientId, ClientInputs, FromClient, ToClient};

/// What the watching systems have found since it was last emptied.
#[derive(Default)]
pub(crate) struct Collected {
    pub(crate) events: Vec<OutgoingEvent>,
    /// The resources that were written, or are absent.
    pub(crate) resources: Vec<KindId>,
}

pub(crate) struct OutgoingEvent {
    /// Its type's place among the events of its direction.
    pub(crate) kind: usize,
    /// The one client that it is for, if it is not for all.
    pub(crate) to: Option<ClientId>,
    pub(crate) value: Result<WordWriter, ValueError>,
}

impl OutgoingEvent {
    /// Its value, unless the peer would refuse it. `kinds` are the events of its direction.
    pub(crate) fn checked(
        self,
        kinds: &[EventKind],
        limit: usize,
        error: &mut FirstError,
    ) -> Option<WordWriter> {
        let kind = &kinds[self.kind];
        let value = self.value.and_then(|value| checked(value, kind.check, limit));
        value.map_err(|reason| error.note(&kind.info.name, reason)).ok()
    }
}

/// Passes a value that takes at most `limit` words and reads back.
pub(crate) fn checked(
    value: WordWriter,
    check: Check,
    limit: usize,
) -> Result<WordWriter, ValueError> {
    if value.words.len() > limit {
        return Err(ValueError::new(format_args!("it takes more than {limit} words")));
    }
    check(WordReader::new(&value.words, &mut |entity| entity)).map(|()| value)
}

impl Collected {
    fn push<E: Saveable>(&mut self, kind: usize, to: Option<ClientId>, event: &E) {
        let mut writer = WordWriter::default();
        let value = writer.write(event).map(|()| writer);
        self.events.push(OutgoingEvent { kind, to, value });
    }
}

type Check = fn(WordReader<'_>) -> Result<(), ValueError>;
/// Hands a value to the receiving world. On a client, the id is its own.
type Deliver = fn(&mut World, ClientId, WordReader<'_>) -> Result<(), ValueError>;

#[derive(Clone)]
pub(crate) struct EventKind {
    pub(crate) info: TypeInfo,
    /// Adds a system that collects the events of the sending world.
    pub(crate) watch: fn(usize, &mut Schedule),
    pub(crate) check: Check,
    pub(crate) deliver: Deliver,
}

impl EventKind {
    pub(super) fn of_server<E: Event + Saveable>() -> Self {
        Self {
            info: TypeInfo::of::<E, E>("server event"),
            watch: |kind, schedule| {
                let collect = move |mut all: EventReader<E>,
                                    mut single: EventReader<ToClient<E>>,
                                    mut found: ArgMut<Collected>| {
                    all.read().for_each(|event| found.push(kind, None, event));
                    single.read().for_each(|to| found.push(kind, Some(to.0), &to.1));
                };
                schedule.add_systems(collect);
            },
            check: |from| from.read::<E>().map(drop),
            deliver: |world, _, from| from.read::<E>().map(|event| world.send(event)),
        }
    }

    pub(super) fn of_client<E: Event + Saveable>() -> Self {
        Self {
            info: TypeInfo::of::<E, E>("client event"),
            watch: |kind, schedule| {
                schedule.add_systems(
                    move |mut all: EventReader<E>, mut found: ArgMut<Collected>| {
                        all.read().for_each(|event| found.push(kind, None, event));
                    },
                );
            },
            check: |from| from.read::<E>().map(drop),
            deliver: |world, client, from| {
                from.read::<E>().map(|event| world.send(FromClient { client, event }))
            },
        }
    }
}

#[derive(Clone)]
pub(crate) struct InputKind {
    pub(crate) info: TypeInfo,
    /// Appends the client's present input, and tells whether it has one.
    pub(crate) encode: fn(&World, &mut WordWriter) -> Result<bool, ValueError>,
    pub(crate) check: Check,
    /// Empties the step's inputs, and says whether those that follow are a replay.
    pub(crate) clear: fn(&mut World, bool),
    pub(crate) deliver: Deliver,
}

impl InputKind {
    pub(super) fn of<I: Resource + Saveable>() -> Self {
        fn inputs<I: Resource>(world: &mut World) -> &mut ClientInputs<I> {
            world.init_resource::<ClientInputs<I>>();
            world.resource_mut()
        }
        Self {
            info: TypeInfo::of::<I, I>("input"),
            encode: |world, to| {
                world.get_resource::<I>().map_or(Ok(false), |input| to.write(input).map(|()| true))
            },
            check: |from| from.read::<I>().map(drop),
            clear: |world, is_replay| {
                let step = inputs::<I>(world);
                step.inputs.clear();
                step.is_replay = is_replay;
            },
            deliver: |world, client, from| {
                from.read::<I>().map(|input| inputs(world).inputs.push((client, input)))
            },
        }
    }
}

/// The number that starts a message.
pub(crate) mod tag {
    /// From a client: its types. It is the first message, and comes once.
    pub(crate) const SCHEMA: u32 = 0;
    pub(crate) const INPUT: u32 = 1;
    pub(crate) const FIRST_CLIENT_EVENT: u32 = 2;

    /// From a server: a record that is too long for a packet.
    pub(crate) const RECORD: u32 = 0;
    pub(crate) const FIRST_SERVER_EVENT: u32 = 1;
}

/// The bytes of a message that holds one value.
pub(crate) fn message(tag: u32, words: &[u32]) -> Vec<u8> {
    let mut bits = crate::bits::BitWriter::default();
    bits.small(tag);
    crate::words::put_value(&mut bits, words);
    bits.align();
    bits.bytes().to_vec()
}
