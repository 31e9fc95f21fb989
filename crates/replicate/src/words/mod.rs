//! Values as lists of 32-bit words, the form in which they are compared and sent.
//!
//! Each number has words of its own, so a small change to a field is a small change to a word. The
//! bytes of a save would not do: there a number that grows moves all the fields after it.

mod layout;
mod reader;
mod writer;

pub(crate) use layout::{Quantizer, fixed_len};
pub(crate) use reader::WordReader;
use shoal_ids::Entity;
pub(crate) use writer::WordWriter;

use crate::bits::{BitReader, BitWriter};
use crate::error::Malformed;

/// The name under which an `Entity` shows itself to serde, as a pair of index and generation.
const ENTITY: &str = "ShoalEntity";

/// The word that stands for a variant: the FNV-1a hash of its name. Its index would not do, since
/// serde counts skipped variants when it writes, and not when it reads.
#[inline]
fn variant_word(name: &str) -> u32 {
    name.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

pub(crate) fn entity_from(index: u32, generation: u32) -> Option<Entity> {
    Entity::from_bits(u64::from(generation) << 32 | u64::from(index))
}

/// By a word's two-bit class, how many bits follow.
const CLASS_WIDTHS: [u32; 4] = [0, 8, 16, 32];

/// Appends a whole value.
pub(crate) fn put_value(bits: &mut BitWriter, words: &[u32]) {
    bits.small(words.len() as u32);
    for &word in words {
        let class = match word {
            0 => 0,
            1..256 => 1,
            _ if i16::try_from(word as i32).is_ok() => 2,
            _ => 3,
        };
        bits.put(u64::from(word) << 2 | class, 2 + CLASS_WIDTHS[class as usize]);
    }
}

/// Appends to `words` a whole value of at most `limit` words.
pub(crate) fn take_value(
    bits: &mut BitReader<'_>,
    limit: usize,
    words: &mut Vec<u32>,
) -> Result<(), Malformed> {
    let len = bits.small()? as usize;
    if len > limit {
        return Err(Malformed("a value is too long"));
    }
    for _ in 0..len {
        let class = bits.take(2)? as usize;
        let word = bits.take(CLASS_WIDTHS[class])? as u32;
        words.push(if class == 2 { word as i16 as u32 } else { word });
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::fmt::Debug;

    use serde::de::DeserializeOwned;
    use serde::{Deserialize, Serialize};

    use super::*;
    use crate::error::ValueError;

    fn read<T: DeserializeOwned>(words: &[u32]) -> Result<T, ValueError> {
        WordReader::new(words, &mut |entity| entity).read()
    }

    #[track_caller]
    fn reads_back<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T) {
        let (mut writer, mut bits, mut words) =
            (WordWriter::default(), BitWriter::default(), vec![]);
        writer.write(&value).unwrap();
        put_value(&mut bits, &writer.words);
        bits.align();
        take_value(&mut BitReader::new(bits.bytes()), 1000, &mut words).unwrap();
        assert_eq!(read::<T>(&words).unwrap(), value);
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Gait {
        #[serde(skip)]
        #[expect(dead_code)]
        Cached,
        Walk,
        Run(f32, #[serde(skip)] u8),
        Then {
            next: Box<Gait>,
        },
    }

    #[test]
    fn every_kind_of_value_reads_back() {
        for n in (0..128).flat_map(|bit| [1u128 << bit, (1 << bit) - 1, !0 << bit]) {
            reads_back((n as u8, n as u16, n as u32, n as u64, n));
            reads_back((n as i8, n as i16, n as i32, n as i64, n as i128));
        }
        reads_back((1.5f32, f64::MIN, 'é', Some(vec![None, Some(true)]), (), Ok::<u8, ()>(3)));
        reads_back(BTreeMap::from_iter((0..9).map(|len| ("é".repeat(len) + "x", vec![(); len]))));
        reads_back(std::ffi::CString::from(c"bytes"));
        reads_back([Gait::Walk, Gait::Then { next: Box::new(Gait::Run(2.0, 0)) }]);
    }

    #[test]
    fn handles_are_found_and_mapped_wherever_they_are() {
        let [old, new] = [7, 9].map(|index| entity_from(index, 2).unwrap());
        let mut writer = WordWriter::default();
        writer.write(&(1u8, vec![old, Entity::PLACEHOLDER])).unwrap();
        let mapped = WordReader::new(&writer.words, &mut |_| new).read::<(u8, Vec<Entity>)>();
        assert_eq!(mapped.unwrap().1, [new, Entity::PLACEHOLDER]);
        writer.map_handles(|_| new);
        assert_eq!(read::<(u8, Vec<Entity>)>(&writer.words).unwrap().1, [new, Entity::PLACEHOLDER]);
    }

    #[test]
    fn values_that_would_take_unbounded_work_are_refused() {
        assert!(read::<Vec<()>>(&[u32::MAX]).is_err() && read::<String>(&[u32::MAX]).is_err());
        let deep = vec![variant_word("Then"); 100_000];
        assert!(read::<Gait>(&deep).unwrap_err().to_string().contains("nests"));
        assert!(read::<u8>(&[256]).is_err() && read::<u8>(&[1, 1]).is_err());
    }
}
