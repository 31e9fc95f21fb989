//! The outer layer of saves and patches: a header, then checked blocks that hold records.
//!
//! A block's hash covers its stored bytes, so damage is found before zstd or serde sees any.

use std::io::{self, Read, Write};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::wire::{RecordReader, span_length};
use crate::{Limits, SaveError, SaveOptions};

/// The format that is written. Every earlier one is read too.
const FORMAT: u16 = 2;
/// A block is written once it holds this much, which still fits in cache.
pub(crate) const BLOCK_BYTES: usize = 128 << 10;

/// The first byte of a record.
pub(crate) mod tag {
    pub(crate) const END: u8 = 0;
    pub(crate) const SECTION: u8 = 1;
    pub(crate) const HEAD: u8 = 2;
    pub(crate) const DATA: u8 = 3;
}

/// A kind of file.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    magic: &'static [u8; 8],
    name: &'static str,
}

impl Kind {
    pub(crate) const SAVE: Self = Self { magic: b"SHOALSAV", name: "save" };
    pub(crate) const PATCH: Self = Self { magic: b"SHOALPAT", name: "patch" };
}

/// The hash of a block, which also covers its lengths and every earlier block.
fn block_hash(previous: u64, lengths: [u8; 8], stored: &[u8]) -> u64 {
    xxh3_64_with_seed(stored, xxh3_64_with_seed(&lengths, previous))
}

pub(crate) struct BlockWriter<'a> {
    output: &'a mut dyn Write,
    hash: u64,
    limits: Limits,
    plain_bytes: u64,
    pub(crate) written: u64,
    #[cfg(feature = "zstd")]
    compressor: Option<zstd::bulk::Compressor<'static>>,
}

impl<'a> BlockWriter<'a> {
    pub(crate) fn new(
        output: &'a mut dyn Write,
        kind: Kind,
        options: &SaveOptions,
    ) -> Result<Self, SaveError> {
        let compressed = u8::from(options.level.is_some());
        let header = [&kind.magic[..], &FORMAT.to_le_bytes(), &[compressed]].concat();
        output.write_all(&header)?;
        Ok(Self {
            output,
            hash: xxh3_64(&header),
            limits: options.limits,
            plain_bytes: 0,
            written: header.len() as u64,
            #[cfg(feature = "zstd")]
            compressor: options.level.map(zstd::bulk::Compressor::new).transpose()?,
        })
    }

    /// Counts `bytes` towards the limit, as a reader will.
    pub(crate) fn charge(&mut self, bytes: u64) -> Result<(), SaveError> {
        self.plain_bytes += bytes;
        self.limits.check_bytes(self.plain_bytes)
    }

    /// Writes whole records as one block.
    pub(crate) fn write(&mut self, plain: &[u8]) -> Result<(), SaveError> {
        self.charge(plain.len() as u64)?;
        #[cfg(feature = "zstd")]
        if let Some(compressor) = &mut self.compressor {
            let stored = compressor.compress(plain)?;
            return self.write_stored(&stored, plain.len());
        }
        self.write_stored(plain, plain.len())
    }

    fn write_stored(&mut self, stored: &[u8], plain: usize) -> Result<(), SaveError> {
        let mut lengths = [0; 8];
        lengths[..4].copy_from_slice(&span_length(stored.len())?);
        lengths[4..].copy_from_slice(&span_length(plain)?);
        self.hash = block_hash(self.hash, lengths, stored);
        self.output.write_all(&lengths)?;
        self.output.write_all(stored)?;
        self.output.write_all(&self.hash.to_le_bytes())?;
        self.written += stored.len() as u64 + 16;
        Ok(())
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

/// Hands out the records of a stream, each only after its block has passed its check.
pub(crate) struct Records<'a> {
    input: Box<dyn Read + 'a>,
    pub(crate) format: u16,
    pub(crate) is_compressed: bool,
    hash: u64,
    limits: Limits,
    plain_bytes: u64,
    block: Vec<u8>,
    at: usize,
    #[cfg(feature = "zstd")]
    decompressor: Option<zstd::bulk::Decompressor<'static>>,
}

impl<'a> Records<'a> {
    pub(crate) fn new(
        mut input: Box<dyn Read + 'a>,
        kind: Kind,
        limits: Limits,
    ) -> Result<Self, SaveError> {
        let mut header = Vec::new();
        input.by_ref().take(11).read_to_end(&mut header)?;
        if !kind.magic.starts_with(&header[..header.len().min(8)]) {
            return Err(SaveError::Foreign { expected: kind.name });
        }
        let Some(&[low, high, compression]) = header.get(8..) else {
            return Err(SaveError::Truncated);
        };
        let format = u16::from_le_bytes([low, high]);
        match (format, compression) {
            (found, _) if found > FORMAT => return Err(SaveError::NewerFormat { found }),
            (0, _) | (_, 2..) => return Err(SaveError::damaged("the header is malformed")),
            (_, 1) if !cfg!(feature = "zstd") => return Err(SaveError::Compressed),
            _ => {}
        }
        Ok(Self {
            input,
            format,
            is_compressed: compression == 1,
            hash: xxh3_64(&header),
            limits,
            plain_bytes: 0,
            block: Vec::new(),
            at: 0,
            #[cfg(feature = "zstd")]
            decompressor: (compression == 1).then(zstd::bulk::Decompressor::new).transpose()?,
        })
    }

    /// The tag of the next record.
    pub(crate) fn peek(&mut self) -> Result<u8, SaveError> {
        if self.at == self.block.len() {
            self.read_block()?;
        }
        RecordReader(&self.block[self.at..]).byte()
    }

    /// The next record, if it has this tag.
    pub(crate) fn next(&mut self, tag: u8) -> Result<Option<RecordReader<'_>>, SaveError> {
        if self.peek()? != tag {
            return Ok(None);
        }
        let record = RecordReader(&self.block[self.at + 1..]).span()?;
        self.at += 5 + record.len();
        Ok(Some(RecordReader(record)))
    }

    /// The next record, which must have this tag.
    pub(crate) fn expect(&mut self, tag: u8) -> Result<RecordReader<'_>, SaveError> {
        self.next(tag)?.ok_or_else(|| SaveError::damaged("a record is out of place"))
    }

    /// The name of the next section. After the last, it checks that the stream ends too.
    pub(crate) fn section(&mut self) -> Result<Option<String>, SaveError> {
        if let Some(mut record) = self.next(tag::SECTION)? {
            let name = record.text()?.into();
            return record.end().map(|()| Some(name));
        }
        self.expect(tag::END)?.end()?;
        if self.at < self.block.len()
            || self.input.by_ref().take(1).read_to_end(&mut Vec::new())? > 0
        {
            return Err(SaveError::damaged("bytes follow its end"));
        }
        Ok(None)
    }

    /// Counts `bytes` towards the limit.
    pub(crate) fn charge(&mut self, bytes: u64) -> Result<(), SaveError> {
        self.plain_bytes += bytes;
        self.limits.check_bytes(self.plain_bytes)
    }

    /// Passes the start of the section that must come next.
    pub(crate) fn enter(&mut self, name: &str) -> Result<(), SaveError> {
        match self.section()? {
            Some(found) if found == name => Ok(()),
            _ => Err(SaveError::damaged(format_args!("the section `{name}` is missing"))),
        }
    }

    fn read_block(&mut self) -> Result<(), SaveError> {
        let lengths = self.read_word()?;
        let both = u64::from_le_bytes(lengths);
        let (stored, plain) = (both & u64::from(u32::MAX), both >> 32);
        self.charge(plain)?;
        // zstd grows no input by more than this.
        if stored > plain + plain / 128 + 128 {
            return Err(SaveError::damaged("a block's lengths disagree"));
        }
        self.at = 0;
        self.block.clear();
        // The buffer grows with the bytes that arrive, not with the length that is claimed.
        self.input.by_ref().take(stored).read_to_end(&mut self.block)?;
        self.hash = block_hash(self.hash, lengths, &self.block);
        if self.read_word()? != self.hash.to_le_bytes() {
            return Err(SaveError::damaged("a block fails its checksum"));
        }
        #[cfg(feature = "zstd")]
        if let Some(decompressor) = &mut self.decompressor {
            let mut block = Vec::new();
            block.try_reserve_exact(plain as usize).map_err(io::Error::from)?;
            decompressor
                .decompress_to_buffer(&self.block, &mut block)
                .map_err(SaveError::damaged)?;
            self.block = block;
        }
        if self.block.len() as u64 != plain {
            return Err(SaveError::damaged("a block's lengths disagree"));
        }
        Ok(())
    }

    fn read_word(&mut self) -> Result<[u8; 8], SaveError> {
        let mut word = [0; 8];
        match self.input.read_exact(&mut word) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(SaveError::Truncated),
            result => Ok(result.map(|()| word)?),
        }
    }
}
