//! Turns a fuzzer's input into a file with right checksums, so that it reaches the parsers.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The magic, the format's version and the compression flag.
const HEADER: usize = 11;

/// The file for an input, whose first byte says what the rest is, and of which format.
pub(super) fn build(magic: &[u8; 8], input: &[u8]) -> Vec<u8> {
    let (&form, rest) = input.split_first().unwrap_or((&0, &[]));
    let format = if form & 4 == 0 { 2 } else { 1 };
    let header = |compression| [&magic[..], &[format, 0, compression]].concat();
    let mut file = match form % 4 {
        // Records, in one block.
        0 => [header(0), block(rest, rest)].concat(),
        // Records, in a block each.
        1 => header(0).into_iter().chain(records(rest).flat_map(|one| block(one, one))).collect(),
        // Records, which are compressed here.
        2 => [header(1), block(&zstd::bulk::compress(rest, 1).unwrap(), rest)].concat(),
        // A whole file, with whatever header, lengths and zstd frames.
        _ => rest.to_vec(),
    };
    seal(&mut file);
    file
}

/// The input of each form that stands for a compressed file.
pub(super) fn inputs(file: &[u8]) -> [Vec<u8>; 4] {
    let (mut rest, mut records) = (&file[HEADER..], Vec::new());
    while let Some(&length) = rest.first_chunk() {
        let end = 8 + u32::from_le_bytes(length) as usize;
        zstd::stream::copy_decode(&rest[8..end], &mut records).unwrap();
        rest = &rest[end + 8..];
    }
    [0, 1, 2, 3].map(|form| [&[form][..], if form < 3 { &records } else { file }].concat())
}

/// A block with room for its hash.
fn block(stored: &[u8], plain: &[u8]) -> Vec<u8> {
    let [stored_length, plain_length] = [stored, plain].map(|it| (it.len() as u32).to_le_bytes());
    [&stored_length[..], &plain_length, stored, &[0; 8]].concat()
}

/// Each is a tag, a length and that many bytes. What does not fit is the last.
fn records(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = rest.get(1..)?.first_chunk().map_or(u32::MAX, |&it| u32::from_le_bytes(it));
        rest.split_off(..rest.len().min((length as usize).saturating_add(5)))
    })
}

/// Puts right the hash of every whole block.
fn seal(file: &mut [u8]) -> Option<()> {
    let (header, mut rest) = file.split_at_mut_checked(HEADER)?;
    let mut hash = xxh3_64(header);
    loop {
        let lengths = rest.split_off_mut(..8)?;
        let stored = rest.split_off_mut(..u32::from_le_bytes(*lengths.first_chunk()?) as usize)?;
        hash = xxh3_64_with_seed(stored, xxh3_64_with_seed(lengths, hash));
        rest.split_off_mut(..8)?.copy_from_slice(&hash.to_le_bytes());
    }
}
