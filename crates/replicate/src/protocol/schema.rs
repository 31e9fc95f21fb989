//! A finished protocol: its types in their order on the wire, and how two sides compare them.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_64;

use super::{Audience, EventKind, InputKind, Kind, Protocol, Role};
use crate::limits::MAX_TYPES;
use crate::state::KindId;
use crate::words::Quantizer;

/// Each type's name, with a hash of its description.
pub(crate) type Digest = Vec<(String, u64)>;

pub(crate) struct Schema {
    /// Components, links and resources.
    pub(crate) kinds: Vec<Kind>,
    pub(crate) server_events: Vec<EventKind>,
    pub(crate) client_events: Vec<EventKind>,
    pub(crate) input: Option<InputKind>,
    /// How many bits a [`KindId`] takes.
    pub(crate) kind_bits: u32,
    pub(crate) predicts: bool,
    /// By name: all about a type that the two sides must agree on.
    descriptions: BTreeMap<String, String>,
}

impl Schema {
    #[track_caller]
    pub(crate) fn new(protocol: &Protocol) -> Self {
        let Protocol { mut kinds, mut server_events, mut client_events, input } = protocol.clone();
        let events = server_events.iter().chain(&client_events).map(|event| &event.info);
        let messages = events.chain(input.iter().map(|input| &input.info));
        let all = messages.map(|info| (info, String::new()));
        let mut descriptions = BTreeMap::new();
        for (info, options) in all.chain(kinds.iter().map(|kind| (&kind.info, kind.options()))) {
            let description = format!("{} {}{options}", info.role, info.shape);
            let is_new = descriptions.insert(info.name.clone(), description).is_none();
            assert!(is_new, "the protocol has two types named `{}`; rename or drop one", info.name);
        }
        assert!(descriptions.len() <= MAX_TYPES, "a protocol has at most {MAX_TYPES} types");

        // A replay must start from the server's very values, so an owner gets them unrounded.
        let mut exact = Vec::new();
        for kind in kinds.iter_mut().filter(|kind| kind.is_predicted && !kind.quantizer.is_empty())
        {
            let (audience, quantizer) = (Audience::Owner, Quantizer::default());
            let for_owner = Kind { audience, quantizer, ..kind.clone() };
            if kind.audience == Audience::Owner {
                *kind = for_owner;
            } else {
                (kind.audience, kind.is_predicted) = (Audience::Others, false);
                exact.push(for_owner);
            }
        }
        kinds.append(&mut exact);
        kinds.sort_by(|a, b| a.info.name.cmp(&b.info.name));
        for events in [&mut server_events, &mut client_events] {
            events.sort_by(|a, b| a.info.name.cmp(&b.info.name));
        }
        let kind_bits = kinds.len().next_power_of_two().ilog2();
        let predicts = kinds.iter().any(|kind| kind.is_predicted);
        Self { kinds, server_events, client_events, input, kind_bits, predicts, descriptions }
    }

    #[inline(always)]
    pub(crate) fn kind(&self, id: KindId) -> &Kind {
        &self.kinds[usize::from(id)]
    }

    pub(crate) fn kinds(&self) -> impl Iterator<Item = (KindId, &Kind)> {
        (0..).zip(&self.kinds)
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = &Kind> {
        self.kinds.iter().filter(|kind| kind.role == Role::Link)
    }

    /// The other kind of the same type, if an owner gets it in another form than the others do.
    pub(crate) fn twin(&self, id: KindId) -> Option<KindId> {
        let is_others = |id| self.kind(id).audience == Audience::Others;
        if is_others(id) { Some(id + 1) } else { id.checked_sub(1).filter(|&id| is_others(id)) }
    }

    pub(crate) fn digest(&self) -> Digest {
        let types = self.descriptions.iter();
        types.map(|(name, description)| (name.clone(), xxh3_64(description.as_bytes()))).collect()
    }

    /// On the server: the first way in which a client's types differ from its own.
    pub(crate) fn compare(&self, client: &Digest) -> Result<(), String> {
        let theirs: BTreeMap<_, _> = client.iter().map(|(name, hash)| (name, *hash)).collect();
        for (name, description) in &self.descriptions {
            match theirs.get(name) {
                None => return Err(format!("the client's protocol lacks `{name}`")),
                Some(&hash) if hash != xxh3_64(description.as_bytes()) => {
                    return Err(format!("`{name}` differs; the server has the {description}"));
                }
                Some(_) => {}
            }
        }
        match theirs.keys().find(|&&name| !self.descriptions.contains_key(name)) {
            Some(name) => {
                let name = name[..name.floor_char_boundary(200)].escape_debug();
                Err(format!("the server's protocol lacks `{name}`"))
            }
            None => Ok(()),
        }
    }
}
