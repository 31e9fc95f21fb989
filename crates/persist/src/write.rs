//! Writing a store, or some of its entities, as a save.

use std::io::Write;
use std::ops::Range;

use shoal_ent::{ChunkView, ColumnView, Contents, TableView};
use shoal_ids::Entity;

use crate::buffer::Buffer;
use crate::codec::{Codec, check_names};
use crate::container::{Kind, tag};
use crate::encode::Encoder;
use crate::error::ValueError;
use crate::memory::{chunk_memory, column_memory};
use crate::output::Output;
use crate::report::insert_sorted;
use crate::sections::Sections;
use crate::timeline::{SubjectTicks, Timeline, page_tick};
use crate::wire::transpose;
use crate::{SaveError, SaveOptions, SaveReport};

/// Which entities a save holds.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    /// All, with the id pool, and with stamps in this form.
    Whole(&'a Timeline<'a>),
    /// Those that the function accepts. Such a save can be imported, but not loaded.
    Only(&'a dyn Fn(Entity) -> bool),
}

/// Writes the entities in `scope`, then `sections`. If it fails, `output` holds no valid save.
pub fn write_save(
    output: &mut dyn Write,
    contents: &Contents<'_>,
    scope: Scope<'_>,
    sections: &Sections,
    options: &SaveOptions,
) -> Result<SaveReport, SaveError> {
    check_names(contents.registry.iter().map(|(_, descriptor)| descriptor))?;
    let mut saver = Saver {
        output: Output::new(output, Kind::SAVE, options)?,
        scope,
        options,
        report: SaveReport { left_out: sections.left_out.clone(), ..SaveReport::default() },
        memory: 0,
        scratch: Vec::new(),
    };
    saver.ids(contents)?;
    saver.output.section("tables")?;
    for table in &contents.tables {
        saver.report.entities += saver.table(table, false)?;
    }
    options.limits.check_entities(saver.report.entities as u64)?;
    saver.output.section("sparse")?;
    for set in &contents.sparse_sets {
        saver.table(set, true)?;
    }
    sections.write(&mut saver.output)?;
    saver.report.bytes = saver.output.finish()?;
    Ok(saver.report)
}

struct Saver<'a> {
    output: Output<'a>,
    scope: Scope<'a>,
    options: &'a SaveOptions,
    report: SaveReport,
    /// What the chunks so far will take when loaded.
    memory: u64,
    scratch: Vec<u8>,
}

impl Saver<'_> {
    fn ids(&mut self, contents: &Contents<'_>) -> Result<(), SaveError> {
        self.output.section("ids")?;
        if let Scope::Only(_) = self.scope {
            return self.output.plain(tag::HEAD, |bytes| bytes.put(&[1]));
        }
        self.options.limits.check_entities(contents.id_pool.slots().into())?;
        self.output.plain(tag::HEAD, |bytes| {
            bytes.put(&[0]);
            bytes.number(contents.id_pool.slots().into());
            bytes.entities(contents.id_pool.free_list());
            bytes.entities(contents.reserved);
        })
    }

    /// Writes the rows that are in scope, and counts them.
    fn table(&mut self, table: &TableView<'_>, sparse: bool) -> Result<usize, SaveError> {
        let chunks = table.chunks.iter().map(|chunk| (chunk, runs(chunk.entities, self.scope)));
        let chunks: Vec<_> = chunks.filter(|(_, runs)| !runs.is_empty()).collect();
        let Some((first, _)) = chunks.first() else { return Ok(0) };
        let mut saved = Vec::new();
        for (index, descriptor) in first.columns.iter().map(ColumnView::descriptor).enumerate() {
            match Codec::of(descriptor)? {
                Some(codec) => saved.push((index, descriptor, codec)),
                None => insert_sorted(&mut self.report.left_out, descriptor.type_name()),
            }
        }
        if sparse && saved.is_empty() {
            return Ok(0);
        }
        self.output.plain(tag::HEAD, |bytes| {
            bytes.number(saved.len() as u64);
            for (_, descriptor, codec) in &saved {
                bytes.text(descriptor.name());
                bytes.number(codec.version.into());
            }
        })?;

        let (mut total, mut joined) = (0, Vec::new());
        for (chunk, runs) in &chunks {
            let picked = if let [run] = &runs[..] {
                &chunk.entities[run.clone()]
            } else {
                joined.clear();
                runs.iter().for_each(|run| joined.extend_from_slice(&chunk.entities[run.clone()]));
                &joined[..]
            };
            total += picked.len();
            self.memory += chunk_memory(picked.len());
            self.options.limits.check_bytes(self.memory)?;
            self.output.record(tag::DATA, |encoder| {
                encoder.bytes.entities(picked);
                for &(index, descriptor, codec) in &saved {
                    self.memory += column_memory(descriptor, picked.len());
                    self.options.limits.check_bytes(self.memory)?;
                    let (column, name) = (&chunk.columns[index], descriptor.name());
                    let start = encoder.bytes.open_span();
                    if let Scope::Whole(timeline) = self.scope
                        && let Some(ticks) = timeline.ticks_of(name)
                    {
                        stamps(chunk, column, ticks, &mut encoder.bytes);
                    }
                    encoder.bytes.close_span(start)?;

                    let start = encoder.bytes.open_span();
                    encoder.bytes.put(&[0]);
                    let written = values(column, runs, codec, self.options, encoder);
                    written.map_err(|error| error.writing(name))?;
                    if self.options.level.is_some() {
                        split_planes(&mut encoder.bytes[start..], picked.len(), &mut self.scratch);
                    }
                    encoder.bytes.close_span(start)?;
                }
                Ok(())
            })?;
        }
        Ok(total)
    }
}

/// The stretches of rows that are in scope.
fn runs(entities: &[Entity], scope: Scope<'_>) -> Vec<Range<usize>> {
    let Scope::Only(keep) = scope else { return std::iter::once(0..entities.len()).collect() };
    let mut runs: Vec<Range<usize>> = Vec::new();
    for row in (0..entities.len()).filter(|&row| keep(entities[row])) {
        match runs.last_mut() {
            Some(run) if run.end == row => run.end += 1,
            _ => runs.push(row..row + 1),
        }
    }
    runs
}

fn stamps(
    chunk: &ChunkView<'_>,
    column: &ColumnView<'_>,
    ticks: &SubjectTicks,
    bytes: &mut Buffer,
) {
    bytes.number(ticks.saved(page_tick(chunk, column)).into());
    let rows = (0..).map_while(|row| column.stamps(row));
    let mut rows =
        rows.map(|(added, changed)| [ticks.saved(added), ticks.saved(changed)]).peekable();
    while let Some(stamps) = rows.next() {
        let repeats = std::iter::from_fn(|| rows.next_if_eq(&stamps)).count();
        bytes.number(repeats as u64 + 1);
        stamps.into_iter().for_each(|tick| bytes.number(tick.into()));
    }
}

/// Encodes the rows, and reads back the first, or all if the options say so.
fn values(
    column: &ColumnView<'_>,
    runs: &[Range<usize>],
    codec: &Codec,
    options: &SaveOptions,
    encoder: &mut Encoder,
) -> Result<(), ValueError> {
    let mut checks = if options.verify { usize::MAX } else { 1 };
    for mut run in runs.iter().cloned() {
        for row in run.by_ref().take(checks) {
            let start = encoder.bytes.len();
            (codec.encode_rows)(column, row..row + 1, encoder)?;
            codec.read_back(column.descriptor(), &encoder.bytes[start..], &options.limits)?;
            checks -= 1;
        }
        (codec.encode_rows)(column, run, encoder)?;
    }
    Ok(())
}

/// Regroups values that seem to be of one width by byte position, and says so in the first byte.
fn split_planes(column: &mut [u8], rows: usize, scratch: &mut Vec<u8>) {
    let [layout, values @ ..] = column else { return };
    if rows >= 64 && values.len().is_multiple_of(rows) && (2..=64).contains(&(values.len() / rows))
    {
        scratch.clear();
        scratch.extend_from_slice(values);
        transpose(scratch, rows, values);
        *layout = 1;
    }
}
