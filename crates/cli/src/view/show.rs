//! `shoal show`: a save as JSON, written as it is read.
//!
//! A first reading checks the file, and keeps the sparse components, which come after their
//! entities there. Nothing else is held in memory.

use std::io::{self, Write};
use std::str::FromStr;

use shoal_ids::Entity;
use shoal_persist::{SaveError, SaveReader, SavedColumn, SavedRows};

use super::{Failure, is_raw, json};

/// Reads the save from its start.
type Open<'o, 'a> = &'o dyn Fn() -> Result<SaveReader<'a>, SaveError>;

/// What to show. An empty list stands for all.
#[derive(Default)]
pub(crate) struct Filter {
    pub(crate) entities: Vec<Wanted>,
    pub(crate) types: Vec<String>,
}

/// An entity's index, and its generation if that was given.
#[derive(Clone, Copy)]
pub(crate) struct Wanted(u32, Option<u32>);

impl FromStr for Wanted {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number =
            |text: &str| text.parse().map_err(|_| "give a handle such as `3v1`, or an index");
        let (index, generation) =
            text.split_once('v').map_or((text, None), |it| (it.0, Some(it.1)));
        Ok(Self(number(index)?, generation.map(number).transpose()?))
    }
}

impl Wanted {
    fn is(self, entity: Entity) -> bool {
        self.0 == entity.index() && self.1.is_none_or(|it| it == entity.generation())
    }
}

/// Whether `column` is the type `name`, or one of the fields that such a struct is stored as.
fn is_of(column: &SavedColumn, name: &str) -> bool {
    column.name().strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl Filter {
    fn wants(&self, entity: Entity) -> bool {
        self.entities.is_empty() || self.entities.iter().any(|wanted| wanted.is(entity))
    }

    /// The rows with their wanted columns alone, if they have a wanted entity. An entry has none.
    fn narrow(&self, mut rows: SavedRows) -> Option<SavedRows> {
        let is_wanted = |it: &SavedColumn| self.types.iter().any(|name| is_of(it, name));
        rows.columns.retain(|column| self.types.is_empty() || is_wanted(column));
        (self.entities.is_empty() || rows.entities.iter().any(|&id| self.wants(id))).then_some(rows)
    }
}

/// What the first reading finds.
#[derive(Default)]
struct Survey {
    sparse: Vec<SavedRows>,
    /// Each sparse value's entity, its place in `sparse`, and its row there. They are sorted.
    owners: Vec<(Entity, usize, usize)>,
    has_raw: bool,
}

fn survey(reader: SaveReader<'_>, filter: &Filter) -> Result<Survey, Failure> {
    let (mut survey, mut entities, mut types) =
        (Survey::default(), filter.entities.clone(), filter.types.clone());
    for rows in reader {
        let rows = rows?;
        entities.retain(|wanted| !rows.entities.iter().any(|&entity| wanted.is(entity)));
        types.retain(|name| !rows.columns.iter().any(|column| is_of(column, name)));
        let Some(rows) = filter.narrow(rows).filter(|rows| !rows.columns.is_empty()) else {
            continue;
        };
        survey.has_raw |= rows.columns.iter().any(is_raw);
        if &*rows.section == "sparse" {
            let owners =
                rows.entities.iter().zip(0..).map(|(&id, row)| (id, survey.sparse.len(), row));
            survey.owners.extend(owners);
            survey.sparse.push(rows);
        }
    }
    survey.owners.sort_unstable();
    match (entities.first(), types.first()) {
        (Some(Wanted(index, generation)), _) => {
            let generation = generation.map_or(String::new(), |it| format!("v{it}"));
            Err(Failure::NoMatch(format!("entity {index}{generation}")))
        }
        (_, Some(name)) => Err(Failure::NoMatch(format!("type `{name}`; `shoal info` lists them"))),
        _ => Ok(survey),
    }
}

pub(crate) fn show(
    open: Open<'_, '_>,
    filter: &Filter,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let survey = survey(open()?, filter)?;
    let mut reader = open()?;
    write!(out, "{{\"format\": {},\n\"entities\": [", reader.format())?;
    let (mut entities, mut entry) = (Separator::lines(), None);
    for rows in &mut reader {
        let Some(rows) = filter.narrow(rows?) else { continue };
        match &*rows.section {
            "tables" => write_entities(&rows, &survey, filter, &mut entities, out)?,
            "sparse" => {}
            _ => {
                entry = Some(Ok(rows));
                break;
            }
        }
    }
    write!(out, "\n],\n\"sections\": {{")?;
    write_entries(entry.into_iter().chain(reader), filter, out)?;
    write!(out, "\n}},\n\"raw\": [")?;
    let mut chunks = Separator::lines();
    for rows in survey.has_raw.then(open).transpose()?.into_iter().flatten() {
        let Some(rows) = filter.narrow(rows?) else { continue };
        for column in rows.columns.iter().filter(|column| is_raw(column)) {
            chunks.write(out).and_then(|()| write_raw(&rows, column, out))?;
        }
    }
    Ok(writeln!(out, "\n]}}")?)
}

/// Puts commas between items.
struct Separator {
    next: &'static str,
    later: &'static str,
}

impl Separator {
    fn lines() -> Self {
        Self { next: "\n  ", later: ",\n  " }
    }

    fn inline() -> Self {
        Self { next: "", later: ", " }
    }

    fn write(&mut self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(std::mem::replace(&mut self.next, self.later).as_bytes())
    }

    /// Begins a member of an object.
    fn key(&mut self, name: &str, out: &mut impl Write) -> io::Result<()> {
        self.write(out).and_then(|()| json::write(out, name))?;
        out.write_all(b": ")
    }
}

fn write_entities(
    rows: &SavedRows,
    Survey { sparse, owners, .. }: &Survey,
    filter: &Filter,
    lines: &mut Separator,
    out: &mut impl Write,
) -> io::Result<()> {
    for (row, &entity) in rows.entities.iter().enumerate().filter(|(_, id)| filter.wants(**id)) {
        let own = owners[owners.partition_point(|it| it.0 < entity)..].iter();
        let own = own.take_while(|it| it.0 == entity).map(|it| (&sparse[it.1].columns[0], it.2));
        let cells = rows.columns.iter().map(|column| (column, row)).chain(own);
        if !filter.types.is_empty() && cells.clone().next().is_none() {
            continue;
        }
        lines.write(out)?;
        write!(out, "{{\"id\": \"{entity}\", \"components\": {{")?;
        let (mut members, mut raw) = (Separator::inline(), Vec::new());
        for (column, row) in cells {
            match column.value(row) {
                Some(value) => {
                    members.key(column.name(), out).and_then(|()| json::write(out, &value))?
                }
                None => raw.push(column.name()),
            }
        }
        out.write_all(b"}")?;
        if !raw.is_empty() {
            out.write_all(b", \"raw\": ").and_then(|()| json::write(out, &raw))?;
        }
        out.write_all(b"}")?;
    }
    Ok(())
}

fn write_entries(
    entries: impl Iterator<Item = Result<SavedRows, SaveError>>,
    filter: &Filter,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let (mut sections, mut open) = (Separator::lines(), None::<(_, Separator)>);
    for rows in entries {
        let Some(SavedRows { section, columns, .. }) = filter.narrow(rows?) else { continue };
        let Some(column) = columns.first().filter(|column| !is_raw(column)) else { continue };
        if open.take_if(|(last, _)| *last != section).is_some() {
            write!(out, "\n  }}")?;
        }
        if open.is_none() {
            sections.key(&section, out).and_then(|()| write!(out, "{{"))?;
        }
        let lines = Separator { next: "\n    ", later: ",\n    " };
        open.get_or_insert((section.clone(), lines)).1.key(column.name(), out)?;
        json::write(out, &json::Entry { section: &section, column })?;
    }
    Ok(open.map_or(Ok(()), |_| write!(out, "\n  }}"))?)
}

fn write_raw(rows: &SavedRows, column: &SavedColumn, out: &mut impl Write) -> io::Result<()> {
    let mut members = Separator { next: "{", later: ", " };
    for (key, text) in [("section", &*rows.section), ("name", column.name())] {
        members.key(key, out).and_then(|()| json::write(out, text))?;
    }
    write!(
        out,
        ", \"version\": {}, \"count\": {}, \"entities\": ",
        column.version(),
        column.count()
    )?;
    json::write(out, &rows.entities.iter().map(Entity::to_string).collect::<Vec<_>>())?;
    write!(out, ", \"bytes\": \"")?;
    column.bytes().iter().try_for_each(|byte| write!(out, "{byte:02x}"))?;
    write!(out, "\"}}")
}
