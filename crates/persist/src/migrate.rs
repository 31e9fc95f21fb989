//! The steps that bring a saved value up to its type's version.

use std::any::{TypeId, type_name};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::SaveError;
use crate::codec::{AnyValue, Codec, unbox};
use crate::decode::Decoder;
use crate::error::ValueError;
use crate::shape::guided::Guided;

/// A type that serde can read, such as the old form of a saved type.
pub trait Readable: DeserializeOwned + Send + Sync + 'static {}

impl<T: DeserializeOwned + Send + Sync + 'static> Readable for T {}

/// Conversions from each old version of a saved type to the next.
#[derive(Clone, Default)]
pub struct Migrations {
    steps: BTreeMap<String, BTreeMap<u32, Arc<Step>>>,
}

pub(crate) struct Step {
    takes: (TypeId, &'static str),
    gives: (TypeId, &'static str),
    decode: fn(&mut Decoder<'_>) -> Result<AnyValue, ValueError>,
    decode_guided: fn(&mut Guided<'_, '_>) -> Result<AnyValue, ValueError>,
    convert: Box<dyn Fn(AnyValue) -> AnyValue + Send + Sync>,
}

impl Migrations {
    /// No steps.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says how the type now saved as `name` goes from version `from` to the next.
    pub fn add<Old, New>(
        &mut self,
        name: &str,
        from: u32,
        convert: impl Fn(Old) -> New + Send + Sync + 'static,
    ) where
        Old: Readable,
        New: Send + Sync + 'static,
    {
        let step = Step {
            takes: (TypeId::of::<Old>(), type_name::<Old>()),
            gives: (TypeId::of::<New>(), type_name::<New>()),
            decode: |decoder| Ok(Box::new(Old::deserialize(decoder)?)),
            decode_guided: |from| Ok(Box::new(Old::deserialize(from)?)),
            convert: Box::new(move |old| Box::new(convert(unbox(old)))),
        };
        self.steps.entry(name.into()).or_default().insert(from, Arc::new(step));
    }

    /// The steps from version `found` to the codec's, each of which takes what the last gives.
    pub(crate) fn chain(
        &self,
        name: &str,
        found: u32,
        codec: &Codec,
    ) -> Result<Vec<&Step>, SaveError> {
        let current = codec.version;
        if found > current {
            return Err(SaveError::NewerVersion { name: name.into(), found, current });
        }
        let step = |from| {
            let step = self.steps.get(name).and_then(|steps| steps.get(&from));
            step.map(|step| &**step)
                .ok_or_else(|| SaveError::NoMigration { name: name.into(), from })
        };
        let chain = (found..current).map(step).collect::<Result<Vec<_>, _>>()?;
        let needs = chain.iter().skip(1).map(|step| step.takes).chain([codec.migrated]);
        for ((step, needed), from) in chain.iter().zip(needs).zip(found..) {
            if step.gives.0 != needed.0 {
                let (gives, needed) = (step.gives.1.into(), needed.1.into());
                return Err(SaveError::BrokenChain { name: name.into(), from, gives, needed });
            }
        }
        Ok(chain)
    }
}

/// Decodes one value as the first step's type, and passes it along the chain.
pub(crate) fn run(chain: &[&Step], decoder: &mut Decoder<'_>) -> Result<AnyValue, ValueError> {
    (chain[0].decode)(decoder).map(|oldest| convert(chain, oldest))
}

/// As [`run`], for a value that is read by its recorded shape.
pub(crate) fn run_guided(
    chain: &[&Step],
    from: &mut Guided<'_, '_>,
) -> Result<AnyValue, ValueError> {
    (chain[0].decode_guided)(from).map(|oldest| convert(chain, oldest))
}

fn convert(chain: &[&Step], oldest: AnyValue) -> AnyValue {
    chain.iter().fold(oldest, |value, step| (step.convert)(value))
}

impl fmt::Debug for Migrations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.steps.iter().map(|(name, steps)| (name, steps.keys()))).finish()
    }
}
