//! Writing the frame of a level.

use serde::ser::{Serialize, SerializeStruct, Serializer};
use shoal_reflect::shape::Shape;
use shoal_value::Value;

use super::outline::Outline;
use super::value::ValueText;
use crate::Format;
use crate::content::numbered;
use crate::format::VERSION;
use crate::grammar::{Grammar, Syntax, Syntaxes};

#[derive(Clone, Copy)]
pub(super) struct LevelText<'a> {
    pub(super) outline: &'a Outline,
    pub(super) grammar: &'a Grammar<'a>,
    pub(super) format: Format,
}

/// One part of the frame.
#[derive(Clone, Copy)]
enum Section<'a> {
    /// Components or resources.
    Entries(&'a Syntaxes<'a>, &'a [(usize, Value)]),
    Entities(&'a [usize]),
    Entity(usize),
    Links(usize),
    Targets(&'a Syntax, &'a [(usize, Value)]),
}

struct Frame<'a>(LevelText<'a>, Section<'a>);

impl<'a> LevelText<'a> {
    fn value(self, syntax: &'a Syntax, value: &'a Value) -> ValueText<'a> {
        ValueText { level: self, syntax, part: Some(Shape::ROOT), value, depth: 0 }
    }
}

impl Serialize for LevelText<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Outline { resources, roots, .. } = self.outline;
        let mut level = to.serialize_struct("Level", 2 + usize::from(!resources.is_empty()))?;
        level.serialize_field("version", &VERSION)?;
        if !resources.is_empty() {
            level.serialize_field(
                "resources",
                &Frame(*self, Section::Entries(&self.grammar.resources, resources)),
            )?;
        }
        level.serialize_field("entities", &Frame(*self, Section::Entities(roots)))?;
        level.end()
    }
}

impl Serialize for Frame<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(level @ LevelText { outline, grammar, .. }, section) = *self;
        let label = |at: usize| outline.reference(numbered(at));
        match section {
            Section::Entries(syntaxes, entries) => {
                to.collect_map(entries.iter().map(|(of_type, value)| {
                    let syntax = syntaxes.get(*of_type);
                    (syntax.name, level.value(syntax, value))
                }))
            }
            Section::Entities(positions) => {
                to.collect_seq(positions.iter().map(|&at| Frame(level, Section::Entity(at))))
            }
            Section::Entity(at) => {
                let item = &outline.items[at];
                let sections = [
                    (
                        "components",
                        item.components.len(),
                        Section::Entries(&grammar.components, &item.components),
                    ),
                    ("links", item.links.len(), Section::Links(at)),
                    ("children", item.children.len(), Section::Entities(&item.children)),
                ];
                let mut sections = sections.iter().filter(|(_, len, _)| *len > 0);
                let mut entity = to.serialize_struct(
                    "Entity",
                    sections.clone().count() + item.label.iter().len(),
                )?;
                item.label.iter().try_for_each(|label| entity.serialize_field("label", label))?;
                sections.try_for_each(|&(name, _, section)| {
                    entity.serialize_field(name, &Frame(level, section))
                })?;
                entity.end()
            }
            Section::Links(at) => {
                to.collect_map(outline.items[at].links.iter().map(|(kind, links)| {
                    let syntax = grammar.links.get(*kind);
                    (syntax.name, Frame(level, Section::Targets(syntax, links)))
                }))
            }
            Section::Targets(syntax, links) if syntax.is_unit(Shape::ROOT) => {
                to.collect_seq(links.iter().map(|link| label(link.0)))
            }
            Section::Targets(syntax, links) => to.collect_map(
                links.iter().map(|(target, data)| (label(*target), level.value(syntax, data))),
            ),
        }
    }
}
