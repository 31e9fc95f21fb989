//! Turning encoded values into this build's types.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use shoal_comp::{Descriptor, Registry};
use shoal_ent::Values;
use shoal_ids::ComponentId;

use crate::codec::{AnyValue, Codec, check_names, save_names};
use crate::decode::{Budget, Decoder};
use crate::memory::column_memory;
use crate::migrate::{Step, run};
use crate::report::insert_sorted;
use crate::sections::Entry;
use crate::{LoadOptions, LoadReport, Migrations, SaveError};

const MAX_NEW_TAGS: usize = 1 << 14;

/// Decodes the values of one save or patch, migrating them and keeping within the limits.
#[derive(Debug)]
pub struct Loader<'a> {
    registry: &'a Registry,
    components: HashMap<&'a str, ComponentId>,
    migrations: &'a Migrations,
    pub(crate) options: LoadOptions,
    budget: Budget,
    report: LoadReport,
    /// How the names of run-time tags start, and those met that the registry lacks.
    tag_prefix: Option<&'a str>,
    new_tags: Vec<String>,
    tag_indices: HashMap<String, usize>,
}

/// How to decode the columns of one saved name and version.
pub(crate) struct Column<'a> {
    pub(crate) component: ComponentId,
    pub(crate) descriptor: &'a Descriptor,
    codec: &'a Codec,
    chain: Vec<&'a Step>,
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
        self.charge((32 + descriptor.layout().size() as u64) * entry.count as u64)?;
        let values = Decoder::exactly(&entry.bytes, &mut self.budget, |decoder| {
            let one = |_| {
                if chain.is_empty() {
                    codec.decode(descriptor, decoder)
                } else {
                    run(&chain, decoder)
                }
            };
            (0..entry.count).map(one).collect()
        });
        values.map_err(|error| error.reading(name))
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

    /// What was skipped and migrated.
    pub fn finish(mut self) -> LoadReport {
        self.report.skipped.sort_unstable();
        self.report.skipped.dedup();
        self.report
    }

    pub(crate) fn charge(&mut self, bytes: u64) -> Result<(), SaveError> {
        self.budget.charge(bytes).map_err(|error| error.reading(""))
    }

    /// `None` if the column is unknown and to be skipped.
    pub(crate) fn column(
        &mut self,
        name: &str,
        version: u32,
    ) -> Result<Option<Column<'a>>, SaveError> {
        static NEW_TAG: LazyLock<Descriptor> = LazyLock::new(|| Descriptor::scene_tag("a tag"));
        let Some(component) = self.component(name).or_else(|| self.new_tag(name)) else {
            return self.unknown(name).map(|()| None);
        };
        let descriptor = self.registry.get(component).unwrap_or(&NEW_TAG);
        let codec = Codec::of(descriptor)?.expect("the component has a save name");
        let chain = self.chain(descriptor.name(), version, codec)?;
        Ok(Some(Column { component, descriptor, codec, chain }))
    }

    pub(crate) fn rows(
        &mut self,
        column: &Column<'_>,
        rows: usize,
        bytes: &[u8],
    ) -> Result<Values, SaveError> {
        let Column { component, descriptor, codec, chain } = column;
        self.charge(column_memory(descriptor, rows))?;
        let mut values = Values::new(*component, descriptor, rows);
        let decoded = Decoder::exactly(bytes, &mut self.budget, |decoder| {
            if chain.is_empty() {
                return (codec.decode_rows)(decoder, rows, &mut values);
            }
            (0..rows).try_for_each(|_| (codec.push)(run(chain, decoder)?, &mut values))
        });
        decoded.map(|()| values).map_err(|error| error.reading(descriptor.name()))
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
