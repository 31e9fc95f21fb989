//! Going through a save with none of its types, a chunk or an entry at a time.

use std::collections::btree_map;
use std::fmt;
use std::io::Read;
use std::sync::Arc;

use shoal_ids::Entity;

use crate::container::{Kind, Records, tag};
use crate::decode::Budget;
use crate::saved_value::SavedValue;
use crate::sections::{Entry, Sections};
use crate::shape::Shape;
use crate::tables::{StoredColumn, StoredType, StoredTypes, read_entities, read_ids};
use crate::type_reader::Encoded;
use crate::{Limits, SaveError};

/// Iterates over all that a save holds, for tools that do not have the game's types.
///
/// The chunks of `tables` come first, and list every entity once. Those of `sparse` follow, and then
/// the entries of the other sections. Each value is checked against its shape, and the iterator ends
/// after an error. It holds one block of the file at a time, or one section of entries.
///
/// ```
/// use serde::{Deserialize, Serialize};
/// use shoal_persist::{Limits, SaveOptions, SaveReader};
///
/// #[derive(shoal_macros::Component, Serialize, Deserialize)]
/// #[component(save)]
/// struct Hp { now: u8 }
///
/// let (mut store, mut file) = (shoal_ent::Store::new(), Vec::new());
/// let hero = store.spawn(Hp { now: 7 });
/// shoal_persist::save(&store, &mut file, &SaveOptions::new())?;
///
/// let rows = SaveReader::new(&file[..], Limits::new())?.next().unwrap()?;
/// let column = &rows.columns[0];
/// assert_eq!((&rows.entities[..], column.name()), (&[hero][..], "hp"));
/// assert_eq!(serde_json::to_string(&column.value(0).unwrap())?, r#"{"now":7}"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SaveReader<'a> {
    records: Records<'a>,
    budget: Budget,
    limits: Limits,
    is_selection: bool,
    /// `None` after the last section, or after an error.
    section: Option<Arc<str>>,
    types: StoredTypes,
    /// The type of each column of the present table, if one has begun.
    columns: Option<Vec<usize>>,
    entries: btree_map::IntoValues<(String, String), Entry>,
    entities: u64,
    /// Whether values are checked and told apart, which a summary does not need.
    pub(crate) splits_values: bool,
}

/// A chunk of entities with their components, or one entry such as a resource.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SavedRows {
    /// Such as `tables`, `sparse`, `events`, `resources`, or `resources/PATH` for a scene's.
    pub section: Arc<str>,
    /// The entity of each row. An entry has none.
    pub entities: Vec<Entity>,
    /// The values of each type. An entry has one type, and so has a chunk of `sparse`.
    pub columns: Vec<SavedColumn>,
}

/// The values of one type in some [`SavedRows`].
#[derive(Clone, Debug)]
pub struct SavedColumn {
    pub(crate) of: Arc<StoredType>,
    count: usize,
    bytes: Vec<u8>,
    /// Where each value ends, if the shape tells.
    ends: Vec<u32>,
}

impl SavedColumn {
    /// The type's save name.
    pub fn name(&self) -> &str {
        &self.of.name
    }

    /// The version that the values were saved at.
    pub fn version(&self) -> u32 {
        self.of.version
    }

    /// The shape of these values and of the type's earlier ones. Format 1 has none.
    pub fn shape(&self) -> Option<&Shape> {
        self.of.shape()
    }

    /// How many values there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The values back to back, as postcard.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// One value. `None` beyond the last, or if the shape is missing or irregular.
    pub fn value(&self, row: usize) -> Option<SavedValue<'_>> {
        let (end, start) = (*self.ends.get(row)?, row.checked_sub(1).map_or(0, |it| self.ends[it]));
        Some(SavedValue::new(&self.of.shape, &self.bytes[start as usize..end as usize]))
    }

    fn read(
        of: &mut Arc<StoredType>,
        batch: Encoded<'_>,
        budget: &mut Budget,
        splits_values: bool,
    ) -> Result<Self, SaveError> {
        of.update(batch.shape, budget)?;
        let mut ends = Vec::new();
        if splits_values && of.is_described {
            budget.charge(4 * batch.count as u64).map_err(|error| error.reading(""))?;
            of.split(batch, budget, |value| {
                ends.push(ends.last().unwrap_or(&0) + value.len() as u32)
            })?;
        }
        Ok(Self { of: of.clone(), count: batch.count, bytes: batch.bytes.into(), ends })
    }
}

impl<'a> SaveReader<'a> {
    /// Reads the start of a save.
    pub fn new(input: impl Read + 'a, limits: Limits) -> Result<Self, SaveError> {
        let mut records = Records::new(Box::new(input), Kind::SAVE, limits)?;
        let is_selection = read_ids(&mut records, &limits)?.is_none();
        records.enter("tables")?;
        Ok(Self {
            records,
            budget: Budget::new(&limits),
            limits,
            is_selection,
            section: Some("tables".into()),
            types: StoredTypes::default(),
            columns: None,
            entries: Sections::default().entries.into_values(),
            entities: 0,
            splits_values: true,
        })
    }

    /// The number of the save's format.
    pub fn format(&self) -> u16 {
        self.records.format
    }

    /// Whether its blocks are compressed.
    pub fn is_compressed(&self) -> bool {
        self.records.is_compressed
    }

    /// Whether it holds some entities or a scene alone, so that it can be imported but not loaded.
    pub fn is_selection(&self) -> bool {
        self.is_selection
    }

    fn read_next(&mut self) -> Result<Option<SavedRows>, SaveError> {
        while let Some(section) = self.section.clone() {
            let has_chunks = matches!(&*section, "tables" | "sparse");
            let rows =
                if has_chunks { self.read_chunk(&section)? } else { self.read_entry(&section)? };
            if rows.is_some() {
                return Ok(rows);
            } else if &*section == "tables" {
                self.records.enter("sparse")?;
                (self.section, self.columns) = (Some("sparse".into()), None);
                continue;
            }
            let (next, mut entries) = (self.records.section()?, Sections::default());
            next.iter().try_for_each(|section| entries.read(section, &mut self.records))?;
            (self.section, self.entries) = (next.map(Arc::from), entries.entries.into_values());
        }
        Ok(None)
    }

    fn read_entry(&mut self, section: &Arc<str>) -> Result<Option<SavedRows>, SaveError> {
        let Some(entry) = self.entries.next() else { return Ok(None) };
        let of = &mut StoredType::new(&entry.name, entry.version);
        let column = SavedColumn::read(of, entry.encoded(), &mut self.budget, self.splits_values)?;
        Ok(Some(SavedRows {
            section: section.clone(),
            entities: Vec::new(),
            columns: vec![column],
        }))
    }

    fn read_chunk(&mut self, section: &Arc<str>) -> Result<Option<SavedRows>, SaveError> {
        while let Some(mut head) = self.records.next(tag::HEAD)? {
            let count = head.count()?;
            if &**section == "sparse" && count != 1 {
                return Err(SaveError::damaged("a sparse set is not of one component"));
            }
            self.budget.charge(256 * count as u64).map_err(|error| error.reading(""))?;
            let columns = (0..count).map(|_| Ok(self.types.index(head.text()?, head.number()?)));
            self.columns = Some(columns.collect::<Result<_, SaveError>>()?);
            head.end()?;
        }
        let (format, Some(types)) = (self.records.format, &self.columns) else { return Ok(None) };
        let Some(mut record) = self.records.next(tag::DATA)? else { return Ok(None) };
        let entities = read_entities(&mut record)?;
        self.entities += if &**section == "tables" { entities.len() as u64 } else { 0 };
        self.limits.check_entities(self.entities)?;
        let (mut columns, mut scratch) = (Vec::new(), Vec::new());
        for &index in types {
            let of = &mut self.types.types[index];
            // Whoever is given the column will handle its name.
            self.budget.charge(of.name.len() as u64).map_err(|error| error.reading(""))?;
            let batch =
                StoredColumn::read(&mut record, format)?.values(entities.len(), &mut scratch)?;
            columns.push(SavedColumn::read(of, batch, &mut self.budget, self.splits_values)?);
        }
        record.end().map(|()| Some(SavedRows { section: section.clone(), entities, columns }))
    }
}

impl Iterator for SaveReader<'_> {
    type Item = Result<SavedRows, SaveError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_next().inspect_err(|_| self.section = None).transpose()
    }
}

impl fmt::Debug for SaveReader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SaveReader").field("section", &self.section).finish_non_exhaustive()
    }
}
