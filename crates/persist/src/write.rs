//! Writing a store, or some of its entities, as a save.

use std::any::TypeId;
use std::collections::HashMap;
use std::io::{self, Write};
use std::ops::Range;

use shoal_ent::{ChunkView, ColumnView, Contents, TableView};
use shoal_ids::{CHUNK_ROWS, ComponentId, Entity};

use crate::buffer::Buffer;
use crate::codec::{Codec, check_names};
use crate::container::{Kind, tag};
use crate::encode::Encoder;
use crate::kept::{self, KEPT_VALUE, Kept};
use crate::memory::{check_chunks, chunk_memory, column_memory};
use crate::output::Output;
use crate::report::insert_sorted;
use crate::sections::Sections;
use crate::shape::stored::ShapeUpdate;
use crate::timeline::{SubjectTicks, Timeline, page_tick};
use crate::type_writer::TypeWriter;
use crate::wire::transpose;
use crate::{Limits, SaveError, SaveOptions, SaveReport};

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
        writers: HashMap::new(),
        cost: Cost { limits: options.limits, certain: sections.memory, possible: 0, chunks: 0 },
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
    saver.kept(contents)?;
    sections.write(&mut saver.output)?;
    saver.cost.add(0)?;
    if options.limits.check_bytes(saver.cost.certain.saturating_add(saver.cost.possible)).is_err() {
        // Reading every value back tells just what a load will take.
        write_save(&mut io::sink(), contents, scope, sections, &options.verify())?;
    }
    saver.report.bytes = saver.output.finish()?;
    Ok(saver.report)
}

/// What a load of the save so far will count towards its limits.
struct Cost {
    limits: Limits,
    certain: u64,
    /// An upper bound on the rest, which is the items of collections that were not read back.
    possible: u64,
    chunks: usize,
}

impl Cost {
    fn add(&mut self, bytes: u64) -> Result<(), SaveError> {
        self.certain = self.certain.saturating_add(bytes);
        self.limits.check_bytes(self.certain)
    }

    fn add_chunk(&mut self, rows: usize) -> Result<(), SaveError> {
        self.chunks += 1;
        check_chunks(self.chunks).and_then(|()| self.add(chunk_memory(rows)))
    }
}

struct Saver<'a> {
    output: Output<'a>,
    scope: Scope<'a>,
    options: &'a SaveOptions,
    report: SaveReport,
    writers: HashMap<ComponentId, TypeWriter<'a>>,
    cost: Cost,
    scratch: Vec<u8>,
}

impl<'a> Saver<'a> {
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
    fn table(&mut self, table: &TableView<'a>, sparse: bool) -> Result<usize, SaveError> {
        let chunks = table.chunks.iter().map(|chunk| (chunk, runs(chunk.entities, self.scope)));
        let chunks: Vec<_> = chunks.filter(|(_, runs)| !runs.is_empty()).collect();
        let Some((first, _)) = chunks.first() else { return Ok(0) };
        let mut saved = Vec::new();
        for (index, descriptor) in first.columns.iter().map(ColumnView::descriptor).enumerate() {
            match Codec::of(descriptor)? {
                Some(codec) => saved.push((index, descriptor, codec)),
                None if descriptor.type_id() == Some(TypeId::of::<Kept>()) => {}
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
            self.cost.add_chunk(picked.len())?;
            self.output.record(tag::DATA, |encoder| {
                encoder.bytes.entities(picked);
                for &(index, descriptor, codec) in &saved {
                    self.cost.add(column_memory(descriptor, picked.len()))?;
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
                    let SaveOptions { limits, verify, .. } = *self.options;
                    let writer = self.writers.entry(column.component());
                    let writer =
                        writer.or_insert_with(|| TypeWriter::new(descriptor, codec, limits));
                    let written = writer.rows(
                        runs.iter().map(|run| (column, run.clone())),
                        verify,
                        encoder,
                    )?;
                    if verify {
                        self.cost.add(written.memory)?;
                    } else {
                        self.cost.possible = self.cost.possible.saturating_add(written.memory);
                    }
                    if self.options.level.is_some() {
                        split_planes(&mut encoder.bytes[start..], picked.len(), &mut self.scratch);
                    }
                    encoder.bytes.close_span(start)?;
                    encoder.bytes.counted(&written.shape);
                }
                Ok(())
            })?;
        }
        Ok(total)
    }

    /// Writes the components that a load kept, each as a sparse set whatever it was before.
    fn kept(&mut self, contents: &Contents<'_>) -> Result<(), SaveError> {
        let is_saved = match self.scope {
            Scope::Whole(_) => &|_| true,
            Scope::Only(is_saved) => is_saved,
        };
        for set in kept::sets(contents, is_saved, &self.options.limits, &mut self.cost.certain)? {
            self.cost.add(256 + 4 * set.name.len() as u64 + ShapeUpdate::memory(&set.shape))?;
            self.output.plain(tag::HEAD, |bytes| {
                bytes.number(1);
                bytes.text(set.name);
                bytes.number(set.version.into());
            })?;
            for (index, rows) in set.rows.chunks(CHUNK_ROWS).enumerate() {
                self.cost.add_chunk(rows.len())?;
                self.cost
                    .add(rows.iter().map(|(_, bytes)| KEPT_VALUE + bytes.len() as u64).sum())?;
                self.output.record(tag::DATA, |Encoder { bytes, .. }| {
                    bytes.entities(&rows.iter().map(|row| row.0).collect::<Vec<_>>());
                    // A span of no stamps.
                    bytes.open_span();
                    let start = bytes.open_span();
                    bytes.put(&[0]);
                    rows.iter().for_each(|(_, value)| bytes.put(value));
                    bytes.close_span(start)?;
                    bytes.counted(if index == 0 { &set.shape } else { &[] });
                    Ok(())
                })?;
            }
        }
        Ok(())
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
