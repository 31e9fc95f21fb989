//! The frame of a level or prefab: its entities, and their lists of components, links and children.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Unexpected, Visitor};
use shoal_reflect::TypeInfo;
use shoal_reflect::shape::{PartId, Shape};
use shoal_value::{Path, Step, Value, ValueError};

use super::value::EntrySeed;
use super::{Identifier, Parser, Text};
use crate::content::{Entry, Link, check_label};
use crate::document::{EntityText, Placement, Role, Settings, Word};
use crate::format::VERSION;
use crate::grammar::Syntax;
use crate::limits::{MAX_CHILD_DEPTH, MAX_SETTINGS, Size};

const LEVEL_FIELDS: &[&str] = &["version", "include", "resources", "entities"];
/// Only the top of a prefab's file may have the last.
const ENTITY_FIELDS: &[&str] = &[
    "label",
    "prefab",
    "extends",
    "components",
    "remove",
    "overrides",
    "links",
    "children",
    "version",
];

/// One part of the frame. A `usize` is the position of the entity that it belongs to.
#[derive(Clone, Copy)]
pub(super) enum Section {
    Level,
    Version,
    Includes,
    Include,
    Resources,
    Entities {
        parent: Option<u32>,
        depth: u32,
    },
    Entity {
        parent: Option<u32>,
        depth: u32,
    },
    Label(usize),
    Prefab(usize),
    Components(usize),
    Removals(usize),
    Removal(usize),
    Overrides(usize),
    /// The components of the entity's last override.
    Override(usize),
    Links(usize),
    /// The targets of one kind of link.
    Targets(usize, u32),
    Target(usize, u32),
}

/// What a key among an entity's components stands for.
#[derive(Clone)]
pub(super) struct ComponentKey<'g> {
    of_type: u32,
    syntax: &'g Syntax,
    part: Option<PartId>,
    path: Path,
}

impl Section {
    pub(super) fn top(role: Role) -> Self {
        match role {
            Role::Level => Self::Level,
            Role::Prefab => Self::Entity { parent: None, depth: 0 },
        }
    }

    pub(super) fn of<'p, 'g>(self, parser: &'p mut Parser<'g>) -> Frame<'p, 'g> {
        Frame { parser, section: self }
    }
}

/// Reads one section into the parser's document.
pub(super) struct Frame<'p, 'g> {
    parser: &'p mut Parser<'g>,
    section: Section,
}

impl<'de> DeserializeSeed<'de> for Frame<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        let parser = &mut *self.parser;
        match self.section {
            Section::Level => from.deserialize_struct("Level", LEVEL_FIELDS, self)?,
            Section::Entity { depth: 0, .. } => {
                from.deserialize_struct("Prefab", ENTITY_FIELDS, self)?
            }
            Section::Entity { .. } => from.deserialize_struct("Entity", ENTITY_FIELDS, self)?,
            Section::Includes | Section::Entities { .. } | Section::Removals(_) => {
                from.deserialize_seq(self)?
            }
            Section::Resources
            | Section::Components(_)
            | Section::Overrides(_)
            | Section::Override(_)
            | Section::Links(_) => from.deserialize_map(self)?,
            Section::Targets(..) => from.deserialize_any(self)?,
            Section::Version => match u32::deserialize(from)? {
                VERSION => {}
                other => {
                    return Err(Error::custom(format_args!(
                        "expected version {VERSION}, found {other}"
                    )));
                }
            },
            Section::Include => {
                let file = parser.word(from, "a file's name")?;
                parser.document.includes.push(file);
            }
            Section::Label(at) => {
                let label = parser.word(from, "a label")?;
                check_label(&label.text).map_err(D::Error::custom)?;
                parser.document.entities[at].label = Some(label);
            }
            Section::Prefab(at) => {
                let file = parser.word(from, "a file's name")?;
                if parser.placement(at).prefab.replace(file).is_some() {
                    return Err(Error::custom("`prefab` and `extends` mean the same; keep one"));
                }
            }
            Section::Removal(at) => {
                let Word { text, origin } = parser.word(from, "a component's name")?;
                let found = parser.grammar.types.component(&text).map_err(D::Error::custom)?;
                let of_type = parser.grammar.components.position(found) as u32;
                parser.placement(at).removed.push((of_type, origin));
            }
            Section::Target(at, kind) => {
                let target = parser.word(from, "a label")?;
                let data = Entry {
                    of_type: kind,
                    value: Value::Unit,
                    has_references: false,
                    origin: target.origin,
                };
                parser.add_link(at, target, data)?;
            }
        }
        Ok(())
    }
}

impl<'de> Visitor<'de> for Frame<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.section {
            Section::Level => "a level",
            Section::Entity { .. } => "an entity",
            Section::Entities { .. } => "a list of entities",
            Section::Includes | Section::Removals(_) => "a list of names",
            Section::Targets(..) => "a list of labels, or a map from labels to data",
            _ => "a map by name",
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let item = match self.section {
            Section::Includes => Section::Include,
            Section::Entities { parent, depth } => Section::Entity { parent, depth },
            Section::Removals(at) => Section::Removal(at),
            Section::Targets(at, kind) => Section::Target(at, kind),
            _ => return Err(Error::invalid_type(Unexpected::Seq, &self)),
        };
        let mut index = 0;
        while self
            .parser
            .within(Step::Index(index), |it| items.next_element_seed(item.of(it)))?
            .is_some()
        {
            index += 1;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        match self.section {
            Section::Level => self.parser.level(map),
            Section::Resources => self.parser.resources(map),
            Section::Entity { parent, depth } => self.parser.entity(map, parent, depth),
            Section::Components(at) => {
                self.parser.document.entities[at].settings = self.parser.settings(map)?;
                Ok(())
            }
            Section::Overrides(at) => self.parser.overrides(map, at),
            Section::Override(at) => {
                let settings = self.parser.settings(map)?;
                self.parser.placement(at).overrides.last_mut().expect("its label came first").1 =
                    settings;
                Ok(())
            }
            Section::Links(at) => self.parser.links(map, at),
            Section::Targets(at, kind) => self.parser.targets(map, at, kind),
            _ => Err(Error::invalid_type(Unexpected::Map, &self)),
        }
    }
}

/// Reads a map's key that is a label.
struct LabelKey<'p, 'g>(&'p mut Parser<'g>);

impl<'de> DeserializeSeed<'de> for LabelKey<'_, '_> {
    type Value = Word;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Word, D::Error> {
        self.0.word(from, "a label")
    }
}

fn check_reflected<E: Error>(info: &TypeInfo) -> Result<(), E> {
    info.resolve("").map(drop).map_err(E::custom)
}

fn given_twice<E: Error>(name: &str) -> E {
    E::custom(format_args!("`{}` is given twice", name.escape_debug()))
}

impl<'g> Parser<'g> {
    /// Reads a struct of the frame. `section` says what each of its fields holds.
    fn fields<'de, A: MapAccess<'de>>(
        &mut self,
        mut map: A,
        names: &[&'static str],
        section: impl Fn(&str) -> Section,
    ) -> Result<(), A::Error> {
        let mut seen = 0u32;
        while let Some(name) = map.next_key_seed(Identifier)? {
            let Some(at) = names.iter().position(|known| *known == name) else {
                return Err(Error::custom(ValueError::unknown(
                    "field",
                    &name,
                    names.iter().copied(),
                )));
            };
            if seen & 1 << at != 0 {
                return Err(given_twice(&name));
            }
            seen |= 1 << at;
            self.within(Step::Name(names[at].into()), |it| {
                map.next_value_seed(section(&name).of(it))
            })?;
        }
        Ok(())
    }

    fn level<'de, A: MapAccess<'de>>(&mut self, map: A) -> Result<(), A::Error> {
        self.fields(map, LEVEL_FIELDS, |name| match name {
            "version" => Section::Version,
            "include" => Section::Includes,
            "resources" => Section::Resources,
            _ => Section::Entities { parent: None, depth: 1 },
        })
    }

    fn entity<'de, A: MapAccess<'de>>(
        &mut self,
        map: A,
        parent: Option<u32>,
        depth: u32,
    ) -> Result<(), A::Error> {
        if depth > MAX_CHILD_DEPTH {
            let remedy = "give the deeper ones a `ChildOf` link";
            return Err(self.over_limit(format_args!(
                "children nest more than {MAX_CHILD_DEPTH} deep; {remedy}"
            )));
        }
        self.document.size.entities += 1;
        self.count(Size::RECORD)?;
        let at = self.document.entities.len();
        self.document.entities.push(EntityText { parent, ..EntityText::default() });
        let names = &ENTITY_FIELDS[..ENTITY_FIELDS.len() - usize::from(depth > 0)];
        self.fields(map, names, |name| match name {
            "components" => Section::Components(at),
            "label" => Section::Label(at),
            "prefab" | "extends" => Section::Prefab(at),
            "remove" => Section::Removals(at),
            "overrides" => Section::Overrides(at),
            "links" => Section::Links(at),
            "children" => Section::Entities { parent: Some(at as u32), depth: depth + 1 },
            _ => Section::Version,
        })
    }

    fn placement(&mut self, at: usize) -> &mut Placement {
        self.document.entities[at].placement.get_or_insert_default()
    }

    fn resources<'de, A: MapAccess<'de>>(&mut self, mut map: A) -> Result<(), A::Error> {
        let grammar = self.grammar;
        while let Some(name) = map.next_key_seed(Text("a resource's name"))? {
            let found = grammar.types.resource(&name).map_err(A::Error::custom)?;
            check_reflected(found)?;
            let of_type = grammar.resources.position(found);
            if self.document.resources.iter().any(|it| it.of_type as usize == of_type) {
                return Err(given_twice(&name));
            }
            let syntax = grammar.resources.get(of_type);
            let entry = self.entry(
                &mut map,
                syntax.name.into(),
                of_type as u32,
                syntax,
                Some(Shape::ROOT),
            )?;
            self.document.resources.push(entry);
        }
        Ok(())
    }

    /// Reads the value of a map's entry, which is called `name` in paths.
    #[inline]
    fn entry<'de, A: MapAccess<'de>>(
        &mut self,
        map: &mut A,
        name: Cow<'static, str>,
        of_type: u32,
        syntax: &'g Syntax,
        part: Option<PartId>,
    ) -> Result<Entry, A::Error> {
        self.within(Step::Name(name), |parser| {
            map.next_value_seed(EntrySeed { parser, of_type, syntax, part })
        })
    }

    fn settings<'de, A: MapAccess<'de>>(&mut self, mut map: A) -> Result<Settings, A::Error> {
        let mut settings = Settings::default();
        while let Some(name) = map.next_key_seed(Text("a component's name"))? {
            let ComponentKey { of_type, syntax, part, path } = self.component_key(&name)?;
            if settings.whole.len() + settings.fields.len() == MAX_SETTINGS {
                return Err(self.over_limit(format_args!(
                    "an entity may be given {MAX_SETTINGS} components and fields"
                )));
            } else if path.steps().is_empty() {
                if settings.whole.iter().any(|it| it.of_type == of_type) {
                    return Err(given_twice(&name));
                }
                settings.whole.push(self.entry(
                    &mut map,
                    syntax.name.into(),
                    of_type,
                    syntax,
                    part,
                )?);
            } else {
                if settings.fields.iter().any(|it| it.1.of_type == of_type && it.0 == path) {
                    return Err(given_twice(&name));
                }
                self.count(path.steps().len() as u64 + Size::of_text(&name))?;
                let entry =
                    self.entry(&mut map, name.into_owned().into(), of_type, syntax, part)?;
                settings.fields.push((path, entry));
            }
        }
        Ok(settings)
    }

    #[inline]
    fn component_key<E: Error>(&mut self, name: &str) -> Result<ComponentKey<'g>, E> {
        if let Some(known) = self.keys.get(name) {
            return Ok(known.clone());
        }
        let grammar = self.grammar;
        let field = grammar.types.field(name).map_err(E::custom)?;
        let of_type = grammar.components.position(field.component());
        let syntax = grammar.components.get(of_type);
        let key = ComponentKey {
            of_type: of_type as u32,
            syntax,
            part: field.part(),
            path: field.path().clone(),
        };
        Ok(self.keys.entry(name.into()).or_insert(key).clone())
    }

    fn overrides<'de, A: MapAccess<'de>>(&mut self, mut map: A, at: usize) -> Result<(), A::Error> {
        while let Some(label) = map.next_key_seed(LabelKey(self))? {
            let step = Step::Name(label.text.clone().into());
            self.placement(at).overrides.push((label, Settings::default()));
            self.within(step, |it| map.next_value_seed(Section::Override(at).of(it)))?;
        }
        Ok(())
    }

    fn links<'de, A: MapAccess<'de>>(&mut self, mut map: A, at: usize) -> Result<(), A::Error> {
        let grammar = self.grammar;
        while let Some(name) = map.next_key_seed(Text("a relation's name"))? {
            let found = grammar.types.link(&name).map_err(A::Error::custom)?;
            check_reflected(found)?;
            let kind = grammar.links.position(found);
            let given = &mut self.placement(at).link_kinds;
            if given.contains(&(kind as u32)) {
                return Err(given_twice(&name));
            }
            given.push(kind as u32);
            let step = Step::Name(grammar.links.get(kind).name.into());
            self.within(step, |it| map.next_value_seed(Section::Targets(at, kind as u32).of(it)))?;
        }
        Ok(())
    }

    fn targets<'de, A: MapAccess<'de>>(
        &mut self,
        mut map: A,
        at: usize,
        kind: u32,
    ) -> Result<(), A::Error> {
        let syntax = self.grammar.links.get(kind as usize);
        while let Some(target) = map.next_key_seed(LabelKey(self))? {
            let data =
                self.entry(&mut map, target.text.clone().into(), kind, syntax, Some(Shape::ROOT))?;
            self.add_link(at, target, data)?;
        }
        Ok(())
    }

    fn add_link<E: Error>(&mut self, at: usize, target: Word, data: Entry) -> Result<(), E> {
        if target.text.starts_with('-') {
            return Err(E::custom("expected the label of an entity to link to"));
        }
        let target = self.refer(target);
        self.document.entities[at].links.push(Link { target, data });
        self.count(Size::RECORD)
    }
}
