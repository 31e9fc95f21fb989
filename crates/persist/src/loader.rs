//! Turning encoded values into this build's types.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use shoal_comp::{Descriptor, Registry};
use shoal_ent::Values;
use shoal_ids::ComponentId;

use crate::codec::{AnyValue, Codec, check_names, save_names};
use crate::decode::{Budget, Decoder};
use crate::error::ValueError;
use crate::memory::{boxed_memory, column_memory};
use crate::migrate::{Step, run, run_guided};
use crate::report::insert_sorted;
use crate::sections::{Entry, Sections, kept_entry_memory};
use crate::shape::guide::Rules;
use crate::shape::guided::Guided;
use crate::type_reader::{Encoded, Sink, TypeReader};
use crate::{LoadOptions, LoadReport, Migrations, SaveError};

const MAX_NEW_TAGS: usize = 1 << 14;

/// Decodes the values of one save or patch, migrating them and keeping within the limits.
#[derive(Debug)]
pub struct Loader<'a> {
    pub(crate) registry: &'a Registry,
    components: HashMap<&'a str, ComponentId>,
    migrations: &'a Migrations,
    pub(crate) options: LoadOptions,
    pub(crate) budget: Budget,
    pub(crate) report: LoadReport,
    /// How the names of run-time tags start, and those met that the registry lacks.
    tag_prefix: Option<&'a str>,
    new_tags: Vec<String>,
    tag_indices: HashMap<String, usize>,
    /// What is known of each type that columns hold. A shape lasts from one table to the next.
    readers: Vec<TypeReader>,
    reader_indices: HashMap<(String, u32), usize>,
    kept_entries: Sections,
}

/// How to decode the columns of one saved name and version.
pub(crate) struct Column<'a> {
    pub(crate) component: ComponentId,
    pub(crate) descriptor: &'a Descriptor,
    codec: &'a Codec,
    chain: Vec<&'a Step>,
    reader: usize,
}

impl<'a> Loader<'a> {
    /// Knows the components of `registry`. It fails if two share a save name.
    pub fn new(
        registry: &'a Registry,
        migrations: &'a Migrations,
        options: &LoadOptions,
    ) -> Result<Self, SaveError> {
        check_names(registry.iter().map(|(_, descriptor)| descriptor))?;
        let names = |(id, descriptor)| save_names(descriptor).map(move |name| (name, id));
        Ok(Self {
            registry,
            components: registry.iter().flat_map(names).collect(),
            migrations,
            options: *options,
            budget: Budget::new(&options.limits),
            report: LoadReport::default(),
            tag_prefix: None,
            new_tags: Vec::new(),
            tag_indices: HashMap::new(),
            readers: Vec::new(),
            reader_indices: HashMap::new(),
            kept_entries: Sections::default(),
        })
    }

    /// Takes unknown columns whose names start with `prefix` for run-time tags.
    pub fn with_tags(self, prefix: &'a str) -> Self {
        Self { tag_prefix: Some(prefix), ..self }
    }

    /// The tags met so, whose ids follow the registry's in this order. The caller registers them.
    pub fn new_tags(&self) -> &[String] {
        &self.new_tags
    }

    /// The component that has or had this save name.
    pub fn component(&self, name: &str) -> Option<ComponentId> {
        self.components.get(name).copied()
    }

    /// Decodes what [`Sections::add`](crate::sections::Sections::add) encoded, as the described type.
    pub fn values(
        &mut self,
        entry: &Entry,
        descriptor: &Descriptor,
    ) -> Result<Vec<AnyValue>, SaveError> {
        let name = descriptor.name();
        let codec =
            Codec::of(descriptor)?.ok_or_else(|| SaveError::UnknownType { name: name.into() })?;
        let chain = self.chain(name, entry.version, codec)?;
        self.charge(boxed_memory(descriptor, entry.count))?;
        let mut sink = Boxes { descriptor, codec, chain: &chain, values: Vec::new() };
        self.read(
            &mut TypeReader::default(),
            descriptor,
            !chain.is_empty(),
            entry.encoded(),
            &mut sink,
        )?;
        Ok(sink.values)
    }

    /// Decodes what [`Sections::add_value`](crate::sections::Sections::add_value) encoded.
    pub fn value<T: DeserializeOwned>(&mut self, entry: &Entry) -> Result<T, SaveError> {
        if entry.version > 1 {
            let (name, found) = (entry.name.clone(), entry.version);
            return Err(SaveError::NewerVersion { name, found, current: 1 });
        }
        Decoder::exactly(&entry.bytes, &mut self.budget, |decoder| T::deserialize(decoder))
            .map_err(|error| error.reading(&entry.name))
    }

    /// Fails because of an unknown type or section or, if the options say so, notes it as skipped.
    pub fn unknown(&mut self, name: &str) -> Result<(), SaveError> {
        if !self.options.skip_unknown {
            return Err(SaveError::UnknownType { name: name.into() });
        }
        self.report.skipped.push(name.into());
        self.charge(32 + name.len() as u64)
    }

    /// Keeps an entry of an unknown type or section, called `name`, if the options say so.
    /// Otherwise it is [unknown](Self::unknown).
    pub fn keep_or_skip(
        &mut self,
        name: &str,
        section: &str,
        entry: &Entry,
    ) -> Result<(), SaveError> {
        if !self.options.keep_unknown {
            return self.unknown(name);
        }
        self.charge(kept_entry_memory(section, entry))?;
        self.report.kept.push(name.into());
        self.kept_entries.add_kept(section, entry);
        Ok(())
    }

    /// Whether the options ask to keep the values of unknown types.
    pub fn keeps_unknown(&self) -> bool {
        self.options.keep_unknown
    }

    /// The entries that were kept, for the caller to add to its next save.
    pub fn take_kept(&mut self) -> Sections {
        std::mem::take(&mut self.kept_entries)
    }

    /// Notes that the load will take away the world's resource of this save name.
    pub fn note_removed_resource(&mut self, name: &str) {
        insert_sorted(&mut self.report.removed_resources, name);
    }

    /// What was skipped, kept, dropped and migrated.
    pub fn finish(mut self) -> LoadReport {
        let LoadReport { skipped, kept, dropped_fields, .. } = &mut self.report;
        for names in [skipped, kept, dropped_fields] {
            names.sort_unstable();
            names.dedup();
        }
        self.report
    }

    pub(crate) fn charge(&mut self, bytes: u64) -> Result<(), SaveError> {
        self.budget.charge(bytes).map_err(|error| error.reading(""))
    }

    /// `None` if the type is unknown.
    pub(crate) fn column(
        &mut self,
        name: &str,
        version: u32,
    ) -> Result<Option<Column<'a>>, SaveError> {
        static NEW_TAG: LazyLock<Descriptor> = LazyLock::new(|| Descriptor::scene_tag("a tag"));
        let Some(component) = self.component(name).or_else(|| self.new_tag(name)) else {
            return Ok(None);
        };
        let descriptor = self.registry.get(component).unwrap_or(&NEW_TAG);
        self.column_of(component, descriptor, name, version).map(Some)
    }

    /// How to decode the columns that were saved under `name` as the described type.
    pub(crate) fn column_of(
        &mut self,
        component: ComponentId,
        descriptor: &'a Descriptor,
        name: &str,
        version: u32,
    ) -> Result<Column<'a>, SaveError> {
        let codec = Codec::of(descriptor)?.expect("the component has a save name");
        let chain = self.chain(descriptor.name(), version, codec)?;
        let reader = *self.reader_indices.entry((name.into(), version)).or_insert_with(|| {
            self.readers.push(TypeReader::default());
            self.readers.len() - 1
        });
        Ok(Column { component, descriptor, codec, chain, reader })
    }

    pub(crate) fn rows(
        &mut self,
        column: &Column<'_>,
        batch: Encoded<'_>,
    ) -> Result<Values, SaveError> {
        let Column { component, descriptor, chain, reader, .. } = column;
        self.charge(column_memory(descriptor, batch.count))?;
        let mut sink = Rows { column, values: Values::new(*component, descriptor, batch.count) };
        let mut state = std::mem::take(&mut self.readers[*reader]);
        self.read(&mut state, descriptor, !chain.is_empty(), batch, &mut sink)?;
        self.readers[*reader] = state;
        Ok(sink.values)
    }

    fn read(
        &mut self,
        reader: &mut TypeReader,
        descriptor: &Descriptor,
        is_migrated: bool,
        batch: Encoded<'_>,
        sink: &mut dyn Sink,
    ) -> Result<(), SaveError> {
        let (name, drop_unmatched) = (descriptor.name(), self.options.drop_unmatched_fields);
        let rules = Rules { by_position: is_migrated, drop_unmatched };
        reader.read((name, descriptor.layout().size()), batch, rules, &mut self.budget, sink)?;
        for path in reader.newly_dropped() {
            self.charge((64 + name.len() + path.len()) as u64)?;
            self.report.dropped_fields.push([name, &path].concat());
        }
        Ok(())
    }

    fn new_tag(&mut self, name: &str) -> Option<ComponentId> {
        self.tag_prefix.filter(|prefix| name.starts_with(prefix))?;
        let index = self.tag_indices.get(name).copied().or_else(|| {
            // Each becomes a component for good, so a file may bring only so many.
            (self.new_tags.len() < MAX_NEW_TAGS).then(|| self.new_tags.push(name.into()))?;
            Some(*self.tag_indices.entry(name.into()).or_insert(self.new_tags.len() - 1))
        })?;
        Some(ComponentId::new((self.registry.iter().len() + index) as u32))
    }

    fn chain(
        &mut self,
        name: &str,
        version: u32,
        codec: &Codec,
    ) -> Result<Vec<&'a Step>, SaveError> {
        let chain = self.migrations.chain(name, version, codec)?;
        if !chain.is_empty() {
            insert_sorted(&mut self.report.migrated, name);
        }
        Ok(chain)
    }
}

/// Decodes into a column.
struct Rows<'a> {
    column: &'a Column<'a>,
    values: Values,
}

impl Sink for Rows<'_> {
    fn guided(&mut self, from: &mut Guided<'_, '_>) -> Result<(), ValueError> {
        match self.column {
            Column { codec, chain, .. } if chain.is_empty() => {
                (codec.decode_guided)(from, &mut self.values)
            }
            Column { codec, chain, .. } => (codec.push)(run_guided(chain, from)?, &mut self.values),
        }
    }

    fn plain(&mut self, from: &mut Decoder<'_>, count: usize) -> Result<(), ValueError> {
        let Column { codec, chain, .. } = self.column;
        if chain.is_empty() {
            return (codec.decode_rows)(from, count, &mut self.values);
        }
        (0..count).try_for_each(|_| (codec.push)(run(chain, from)?, &mut self.values))
    }
}

/// Decodes into a box for each value.
struct Boxes<'a> {
    descriptor: &'a Descriptor,
    codec: &'a Codec,
    chain: &'a [&'a Step],
    values: Vec<AnyValue>,
}

impl Sink for Boxes<'_> {
    fn guided(&mut self, from: &mut Guided<'_, '_>) -> Result<(), ValueError> {
        self.values.push(match self.chain {
            [] => self.codec.decode_one_guided(self.descriptor, from)?,
            chain => run_guided(chain, from)?,
        });
        Ok(())
    }

    fn plain(&mut self, from: &mut Decoder<'_>, count: usize) -> Result<(), ValueError> {
        for _ in 0..count {
            self.values.push(match self.chain {
                [] => self.codec.decode(self.descriptor, from)?,
                chain => run(chain, from)?,
            });
        }
        Ok(())
    }
}
