//! Builds files from `docs/save-format.md` alone, so that bad ones get past the checksums.

#![allow(dead_code, reason = "the facade's tests share this file, and each uses a part")]

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub(crate) fn number(value: u64) -> Vec<u8> {
    match value {
        0..0x80 => vec![value as u8],
        _ => [vec![value as u8 | 0x80], number(value >> 7)].concat(),
    }
}

pub(crate) fn text(text: &str) -> Vec<u8> {
    [&number(text.len() as u64), text.as_bytes()].concat()
}

fn span(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), bytes].concat()
}

/// Each is an index and a generation.
pub(crate) fn entities(list: &[(u32, u32)]) -> Vec<u8> {
    let (mut bytes, mut last) = (number(list.len() as u64), 0);
    for &(index, generation) in list {
        let step = index.wrapping_sub(std::mem::replace(&mut last, index)) as i32;
        bytes.extend(number(u64::from(((step << 1) ^ (step >> 31)) as u32)));
        bytes.extend(number(generation.into()));
    }
    bytes
}

fn record(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    [vec![tag], span(&parts.concat())].concat()
}

/// A table or sparse set of one chunk. Each column is a name and the bytes of its values.
pub(crate) fn table(ids: &[(u32, u32)], columns: &[(&str, &[u8])]) -> Vec<u8> {
    let (mut head, mut chunk) = (number(columns.len() as u64), entities(ids));
    for (name, values) in columns {
        head.extend([text(name), number(1)].concat());
        chunk.extend([span(&[]), span(&[&[0], *values].concat())].concat());
    }
    [record(2, &[&head]), record(3, &[&chunk])].concat()
}

/// As [`table`], in format 2. Each column also has the bytes of its shape.
pub(crate) fn shaped_table(ids: &[(u32, u32)], columns: &[(&str, &[u8], &[u8])]) -> Vec<u8> {
    let (mut head, mut chunk) = (number(columns.len() as u64), entities(ids));
    for &(name, values, shape) in columns {
        head.extend([text(name), number(1)].concat());
        chunk.extend(
            [span(&[]), span(&[&[0], values].concat()), number(shape.len() as u64)].concat(),
        );
        chunk.extend(shape);
    }
    [record(2, &[&head]), record(3, &[&chunk])].concat()
}

/// The records of a whole save.
pub(crate) fn body(slots: u32, free: &[(u32, u32)], tables: &[u8], sparse: &[u8]) -> Vec<u8> {
    let section = |name| record(1, &[&text(name)]);
    let ids = record(2, &[&[0], &number(slots.into()), &entities(free), &entities(&[])]);
    let end = record(0, &[]);
    [&section("ids"), &ids, &section("tables"), tables, &section("sparse"), sparse, &end].concat()
}

/// The `changes` of one component: the entities that lose it, and those that get these values.
pub(crate) fn change(
    name: &str,
    lost: &[(u32, u32)],
    ids: &[(u32, u32)],
    values: &[u8],
) -> Vec<u8> {
    let head = record(2, &[&text(name), &number(1), &entities(lost)]);
    [head, record(3, &[&entities(ids), values])].concat()
}

/// A patch for the base of the uncompressed `model`. It empties the free list, and drops entries by
/// section and name.
pub(crate) fn patch(
    model: &[u8],
    slots: u32,
    despawned: &[(u32, u32)],
    dropped: &[[&str; 2]],
    changes: &[u8],
) -> Vec<u8> {
    let section = |name| record(1, &[&text(name)]);
    let base = &model[19 + section("ids").len() + 5..][..8];
    let head = record(2, &[base, &number(slots.into()), &[0; 3], &entities(despawned), &[0]]);
    let dropped =
        dropped.iter().flat_map(|[section, name]| record(3, &[&text(section), &text(name)]));
    let ids = [section("ids"), head, dropped.collect()].concat();
    let body = [&ids, &section("changes"), changes, &record(0, &[])].concat();
    file(b"SHOALPAT", 0, &body, body.len() as u32)
}

/// A file of format 1 in one block, which claims to hold `plain` bytes.
pub(crate) fn file(magic: &[u8], compression: u8, stored: &[u8], plain: u32) -> Vec<u8> {
    one_block(&[magic, &[1, 0, compression]].concat(), stored, plain)
}

fn one_block(header: &[u8], stored: &[u8], plain: u32) -> Vec<u8> {
    let lengths = [(stored.len() as u32).to_le_bytes(), plain.to_le_bytes()].concat();
    let hash = xxh3_64_with_seed(stored, xxh3_64_with_seed(&lengths, xxh3_64(header)));
    [header, &lengths, stored, &hash.to_le_bytes()].concat()
}

pub(crate) fn save(body: &[u8]) -> Vec<u8> {
    file(b"SHOALSAV", 0, body, body.len() as u32)
}

pub(crate) fn save_2(body: &[u8]) -> Vec<u8> {
    one_block(b"SHOALSAV\x02\0\0", body, body.len() as u32)
}

/// An uncompressed file of one block, with a few bytes changed and its checksum put right.
pub(crate) fn mutated(original: &[u8], rng: &mut fastrand::Rng) -> Vec<u8> {
    let mut body = original[19..original.len() - 8].to_vec();
    for _ in 0..rng.usize(1..3) {
        let at = rng.usize(..body.len());
        body[at] = [0, 1, 0xff, body[at].wrapping_add(1), rng.u8(..)][rng.usize(..5)];
    }
    one_block(&original[..11], &body, body.len() as u32)
}
