//! Writing the records of a save or a patch.

use std::io::Write;

use crate::buffer::Buffer;
use crate::container::{BLOCK_BYTES, BlockWriter, Kind, tag};
use crate::encode::Encoder;
use crate::{SaveError, SaveOptions};

/// Gathers records, and passes them on in blocks.
pub(crate) struct Output<'a> {
    blocks: BlockWriter<'a>,
    encoder: Encoder,
}

impl<'a> Output<'a> {
    pub(crate) fn new(
        output: &'a mut dyn Write,
        kind: Kind,
        options: &SaveOptions,
    ) -> Result<Self, SaveError> {
        let blocks = BlockWriter::new(output, kind, options)?;
        Ok(Self { blocks, encoder: Encoder::new(options.limits.depth) })
    }

    pub(crate) fn record(
        &mut self,
        tag: u8,
        fill: impl FnOnce(&mut Encoder) -> Result<(), SaveError>,
    ) -> Result<(), SaveError> {
        self.encoder.bytes.put(&[tag]);
        let start = self.encoder.bytes.open_span();
        fill(&mut self.encoder)?;
        let bytes = &mut self.encoder.bytes;
        bytes.close_span(start)?;
        if bytes.len() >= BLOCK_BYTES || tag == tag::END {
            self.blocks.write(bytes)?;
            bytes.clear();
        }
        Ok(())
    }

    pub(crate) fn plain(
        &mut self,
        tag: u8,
        fill: impl FnOnce(&mut Buffer),
    ) -> Result<(), SaveError> {
        self.record(tag, |encoder| {
            fill(&mut encoder.bytes);
            Ok(())
        })
    }

    /// Counts `bytes` towards the limit, as a reader will.
    pub(crate) fn charge(&mut self, bytes: u64) -> Result<(), SaveError> {
        self.blocks.charge(bytes)
    }

    pub(crate) fn section(&mut self, name: &str) -> Result<(), SaveError> {
        self.plain(tag::SECTION, |bytes| bytes.text(name))
    }

    /// Ends the stream, and tells its length.
    pub(crate) fn finish(mut self) -> Result<u64, SaveError> {
        self.plain(tag::END, |_| {})?;
        self.blocks.flush()?;
        Ok(self.blocks.written)
    }
}
