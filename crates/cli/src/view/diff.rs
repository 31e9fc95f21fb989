//! `shoal diff`: what differs between two saves, by entity and field.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::value::RawValue;
use shoal_ids::Entity;
use shoal_persist::shape::Shape;
use shoal_persist::{SaveError, SaveReader, SavedColumn, SavedRows};

use super::{is_raw, json, printable};

/// The most JSON of one value that is held in order to compare it by field.
const MAX_JSON: usize = 16 << 20;

/// All of a save, in memory.
pub(crate) struct Save {
    chunks: Vec<SavedRows>,
    /// Each row's entity, its place in `chunks` and its number there. They are sorted.
    rows: Vec<(Entity, u32, u32)>,
    entries: Vec<SavedRows>,
}

impl Save {
    pub(crate) fn read(reader: SaveReader<'_>) -> Result<Self, SaveError> {
        let all = reader.collect::<Result<Vec<_>, _>>()?.into_iter();
        let (entries, chunks): (_, Vec<_>) = all.partition(|rows| rows.entities.is_empty());
        let rows = chunks.iter().zip(0..).flat_map(|(chunk, at)| {
            chunk.entities.iter().zip(0..).map(move |(&entity, row)| (entity, at, row))
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_unstable();
        Ok(Self { chunks, rows, entries })
    }

    /// Takes the rows of `entity` from the front of `rest`, and gives its components if it has rows.
    fn take(&self, rest: &mut &[(Entity, u32, u32)], entity: Entity) -> Option<Cells<'_>> {
        let own = rest.split_off(..rest.iter().take_while(|row| row.0 == entity).count())?;
        let cells = own.iter().flat_map(|&(_, at, row)| {
            self.chunks[at as usize].columns.iter().map(move |it| (it.name(), (it, row as usize)))
        });
        (!own.is_empty()).then(|| cells.collect())
    }

    /// Each component's columns, with their entities.
    fn components(&self) -> BTreeMap<&str, Vec<(&SavedColumn, &[Entity])>> {
        let mut components = BTreeMap::<_, Vec<_>>::new();
        for SavedRows { columns, entities, .. } in &self.chunks {
            columns
                .iter()
                .for_each(|it| components.entry(it.name()).or_default().push((it, &entities[..])));
        }
        components
    }

    fn entries(&self) -> BTreeMap<(&str, &str), &SavedColumn> {
        self.entries
            .iter()
            .map(|it| ((&*it.section, it.columns[0].name()), &it.columns[0]))
            .collect()
    }
}

/// One entity's components by name, each as a column and a row.
type Cells<'a> = BTreeMap<&'a str, (&'a SavedColumn, usize)>;

/// Each key of either map in order, with its value in each.
fn pairs<'m, K: Ord, V>(
    old: &'m BTreeMap<K, V>,
    new: &'m BTreeMap<K, V>,
) -> impl Iterator<Item = (&'m K, Option<&'m V>, Option<&'m V>)> {
    let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    keys.into_iter().map(|key| (key, old.get(key), new.get(key)))
}

/// Prints a line for each difference, and counts them.
pub(crate) fn diff(old: &Save, new: &Save, out: &mut dyn Write) -> io::Result<u64> {
    let mut report = Report { out, lines: 0, same_shapes: HashMap::new() };
    let (mut raw, components) = (BTreeSet::new(), [old, new].map(Save::components));
    for (&name, old, new) in pairs(&components[0], &components[1]) {
        let (Some(old), Some(new)) = (old, new) else { continue };
        report.versions(format_args!("{name}"), old[0].0, new[0].0)?;
        if old.iter().chain(new).any(|(column, _)| is_raw(column)) {
            raw.insert(name);
            let [bytes, other_bytes] = [old, new].map(|all| all.iter().flat_map(|it| it.0.bytes()));
            let [ids, other_ids] = [old, new].map(|all| all.iter().flat_map(|it| it.1));
            if !(bytes.eq(other_bytes) && ids.eq(other_ids)) {
                report.line(format_args!("~ {name}: its rows differ, and no shape tells where"))?;
            }
        }
    }

    let (mut old_rows, mut new_rows) = (&old.rows[..], &new.rows[..]);
    while let Some(entity) =
        old_rows.first().into_iter().chain(new_rows.first()).map(|it| it.0).min()
    {
        let (before, after) = (old.take(&mut old_rows, entity), new.take(&mut new_rows, entity));
        let Some(after) = after else {
            report.line(format_args!("- {entity}"))?;
            continue;
        };
        if before.is_none() {
            report.line(format_args!("+ {entity}"))?;
        }
        for (name, before, after) in pairs(&before.unwrap_or_default(), &after) {
            let [old, new] =
                [before, after].map(|cell| cell.map(|(column, row)| column.value(*row)));
            if let (Some(before), Some(after)) = (before, after) {
                let [bytes, other] = [old, new].map(|value| value.flatten().map(|it| it.bytes()));
                if raw.contains(name) || bytes == other && report.is_same_shape(before.0, after.0) {
                    continue;
                }
            }
            report.values(format!("{entity} {name}"), [old, new])?;
        }
    }

    for (&(section, name), old, new) in pairs(&old.entries(), &new.entries()) {
        if let (Some(old), Some(new)) = (old, new) {
            report.versions(format_args!("{section} {name}"), old, new)?;
            let is_same = old.bytes() == new.bytes() && old.count() == new.count();
            if is_same && (is_raw(old) || is_raw(new) || old.shape() == new.shape()) {
                continue;
            }
        }
        let shown = |column| (!is_raw(column)).then_some(json::Entry { section, column });
        report.values(format!("{section} {name}"), [old, new].map(|it| it.copied().map(shown)))?;
    }
    Ok(report.lines)
}

struct Report<'a> {
    out: &'a mut dyn Write,
    lines: u64,
    /// Shapes are compared once for each pair, by address.
    same_shapes: HashMap<[Option<*const Shape>; 2], bool>,
}

impl Report<'_> {
    fn line(&mut self, text: fmt::Arguments<'_>) -> io::Result<()> {
        self.lines += 1;
        writeln!(self.out, "{}", printable(text))
    }

    fn versions(
        &mut self,
        place: fmt::Arguments<'_>,
        old: &SavedColumn,
        new: &SavedColumn,
    ) -> io::Result<()> {
        match (old.version(), new.version()) {
            (old, new) if old != new => {
                self.line(format_args!("~ {place}: version {old} -> {new}"))
            }
            _ => Ok(()),
        }
    }

    fn is_same_shape(&mut self, old: &SavedColumn, new: &SavedColumn) -> bool {
        let addresses = [old, new].map(|column| column.shape().map(std::ptr::from_ref));
        *self.same_shapes.entry(addresses).or_insert_with(|| old.shape() == new.shape())
    }

    /// Each side is `None` if it has no value, and `Some(None)` if its value has no shape.
    fn values(
        &mut self,
        mut place: String,
        sides: [Option<Option<impl Serialize>>; 2],
    ) -> io::Result<()> {
        let text = |value: Option<_>| {
            let mut text = Capped(Vec::new());
            json::write(&mut text, &value?).ok().and_then(|()| String::from_utf8(text.0).ok())
        };
        match sides.map(|side| side.map(text)) {
            [Some(Some(old)), Some(Some(new))] => self.fields(&mut place, Some(&old), Some(&new)),
            [Some(_), Some(_)] => self.line(format_args!("~ {place}: its bytes differ")),
            [old, new] => {
                let [old, new] =
                    [old, new].map(|side| side.map(|it| it.unwrap_or("(not shown)".into())));
                self.fields(&mut place, old.as_deref(), new.as_deref())
            }
        }
    }

    /// Compares two pieces of JSON. Numbers are compared as text, so that no digit is lost.
    fn fields(
        &mut self,
        place: &mut String,
        old: Option<&str>,
        new: Option<&str>,
    ) -> io::Result<()> {
        let (old, new) = match (old, new) {
            _ if old == new => return Ok(()),
            (Some(old), Some(new)) => (old, new),
            (Some(old), None) => return self.line(format_args!("- {place}: {old}")),
            (None, new) => {
                return self.line(format_args!("+ {place}: {}", new.unwrap_or_default()));
            }
        };
        let len = place.len();
        let mut within =
            |step: fmt::Arguments<'_>, old: Option<&&RawValue>, new: Option<&&RawValue>| {
                place.replace_range(len.., &step.to_string());
                self.fields(place, old.map(|it| it.get()), new.map(|it| it.get()))
            };
        let lists = [old, new].map(serde_json::from_str::<Vec<&RawValue>>);
        if let [Ok(old), Ok(new)] = lists {
            let mut places = 0..old.len().max(new.len());
            return places
                .try_for_each(|at| within(format_args!("[{at}]"), old.get(at), new.get(at)));
        }
        match [old, new].map(serde_json::from_str::<BTreeMap<String, &RawValue>>) {
            [Ok(old), Ok(new)] => pairs(&old, &new)
                .try_for_each(|(key, old, new)| within(format_args!(".{key}"), old, new)),
            _ => self.line(format_args!("~ {place}: {old} -> {new}")),
        }
    }
}

/// Takes [`MAX_JSON`] bytes at most. A value's names can make its JSON far larger than its bytes.
struct Capped(Vec<u8>);

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(&bytes[..bytes.len().min(MAX_JSON - self.0.len())])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
