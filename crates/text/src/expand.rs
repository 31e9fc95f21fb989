//! Joining documents into content: placing prefabs, looking labels up, and applying overrides.

use std::collections::HashSet;
use std::sync::Arc;

use shoal_ids::Entity;
use shoal_reflect::Types;
use shoal_value::{Value, ValueError};

use crate::content::{Content, Entry, Link, Node, look_up, number, numbered};
use crate::document::{Document, EntityText, Role, Settings, Word};
use crate::error::{Fault, Origin};

/// Expands documents that share their labels. `prefabs` has the content of each that they name.
pub(crate) fn expand(
    documents: Vec<Document>,
    role: Role,
    prefabs: &[Content],
    types: &Types,
) -> Result<Content, Fault> {
    let mut expansion = Expansion { content: Content::default(), prefabs, types };
    // Every label must be known before any is looked up.
    let lay_out = |document| expansion.lay_out(document, role);
    let positions = documents.iter().map(lay_out).collect::<Result<Vec<_>, _>>()?;
    for (document, positions) in documents.into_iter().zip(positions) {
        let find = |label| find(&expansion.content, label).map(numbered);
        let targets = document.references.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        apply_whole(&mut expansion.content.resources, document.resources, &targets);
        for (entity, at) in document.entities.into_iter().zip(positions) {
            expansion.fill(at, entity, &targets)?;
        }
    }
    Ok(expansion.content)
}

struct Expansion<'a> {
    content: Content,
    prefabs: &'a [Content],
    types: &'a Types,
}

fn find(content: &Content, label: &Word) -> Result<usize, Fault> {
    content.labels.get(&*label.text).map(|&at| at as usize).ok_or_else(|| {
        let mut known: Vec<&str> = content.labels.keys().map(|it| &**it).collect();
        known.sort_unstable();
        label.origin.invalid(ValueError::unknown("entity labelled", &label.text, known))
    })
}

impl<'a> Expansion<'a> {
    fn prefab_of(&self, entity: &EntityText) -> Option<(&'a Content, Origin)> {
        let placement = entity.placement.as_ref()?;
        placement.prefab.as_ref().map(|file| (&self.prefabs[placement.template], file.origin))
    }

    /// Adds a node for each entity, with those of its prefab, and gives their positions.
    fn lay_out(&mut self, document: &Document, role: Role) -> Result<Vec<usize>, Fault> {
        let mut positions: Vec<usize> = Vec::with_capacity(document.entities.len());
        self.content.nodes.reserve(document.entities.len());
        for entity in &document.entities {
            let (at, prefab) = (self.content.nodes.len(), self.prefab_of(entity));
            match prefab {
                Some((prefab, _)) => {
                    self.content.nodes.extend(prefab.nodes.iter().map(|it| shifted(it, at)))
                }
                None => self.content.nodes.push(Node::default()),
            }
            let label: Option<Arc<str>> = entity.label.as_ref().map(|label| label.text[..].into());
            let node = &mut self.content.nodes[at];
            (node.parent, node.label) =
                (entity.parent.map(|it| positions[it as usize] as u32), label.clone());
            positions.push(at);

            if let Some((label, word)) = label.clone().zip(entity.label.as_ref()) {
                self.add_label(label, at, word.origin)?;
            }
            // A prefab shares the labels of the one that it extends. Elsewhere they need a prefix.
            let extends = role == Role::Prefab && at == 0;
            if let Some((prefab, origin)) = prefab.filter(|_| extends || label.is_some()) {
                for (inner, &position) in &prefab.labels {
                    let outer = label.as_ref().filter(|_| !extends);
                    let full = outer
                        .map_or_else(|| inner.clone(), |outer| format!("{outer}/{inner}").into());
                    self.add_label(full, at + position as usize, origin)?;
                }
            }
        }
        Ok(positions)
    }

    fn add_label(&mut self, label: Arc<str>, at: usize, origin: Origin) -> Result<(), Fault> {
        match self.content.labels.insert(label.clone(), at as u32) {
            Some(other) if other as usize != at => {
                Err(origin.invalid(format_args!("the label `{label}` is used twice")))
            }
            _ => Ok(()),
        }
    }

    /// Applies what is said of the entity whose node is `at`. `targets` has what each reference means.
    fn fill(&mut self, at: usize, entity: EntityText, targets: &[Entity]) -> Result<(), Fault> {
        let prefab = self.prefab_of(&entity).map(|(prefab, _)| prefab);
        if let Some(placement) = entity.placement {
            let node = &mut self.content.nodes[at];
            for (of_type, origin) in placement.removed {
                let found = node.components.binary_search_by_key(&of_type, |it| it.of_type);
                node.components
                    .remove(found.map_err(|_| {
                        origin.invalid("no prefab gives the entity this component")
                    })?);
            }
            node.links.retain(|link| !placement.link_kinds.contains(&link.data.of_type));
            add_links(&mut node.links, entity.links, targets)?;

            let mut seen = HashSet::new();
            for (label, settings) in placement.overrides {
                let prefab = prefab.ok_or_else(|| {
                    label.origin.invalid("only an entity with a `prefab` can have `overrides`")
                })?;
                let inner = find(prefab, &label)?;
                if !seen.insert(inner) {
                    return Err(label
                        .origin
                        .invalid(format_args!("`{}` is given twice", label.text)));
                }
                self.apply(at + inner, settings, targets)?;
            }
        }
        self.apply(at, entity.settings, targets)
    }

    fn apply(
        &mut self,
        at: usize,
        mut settings: Settings,
        targets: &[Entity],
    ) -> Result<(), Fault> {
        let components = &mut self.content.nodes[at].components;
        apply_whole(components, settings.whole, targets);
        // The order of keys must not matter, so the more particular path wins.
        settings.fields.sort_by_key(|(path, _)| path.steps().len());
        for (path, mut field) in settings.fields {
            field.map_entities(|entity| look_up(targets, entity));
            let position = components
                .binary_search_by_key(&field.of_type, |it| it.of_type)
                .unwrap_or_else(|position| {
                    components
                        .insert(position, Entry { value: Value::Struct(Vec::new()), ..field });
                    position
                });
            let whole = &mut components[position];
            (whole.origin, whole.has_references) =
                (field.origin, whole.has_references || field.has_references);
            if let Err(error) = whole.value.set(&path, field.value.clone()) {
                // The path may lead through a field that was left to its default.
                let filled =
                    self.types.components()[field.of_type as usize].normalize(&whole.value);
                whole.value = filled.map_err(|_| field.origin.invalid(error))?;
                whole.value.set(&path, field.value).map_err(|error| field.origin.invalid(error))?;
            }
        }
        Ok(())
    }
}

/// A prefab's node, for a placement whose first node is at `offset`.
fn shifted(node: &Node, offset: usize) -> Node {
    let (mut node, shift) =
        (node.clone(), |entity| number(entity).map_or(entity, |at| numbered(at + offset)));
    node.parent = node.parent.map(|parent| parent + offset as u32);
    node.components.iter_mut().for_each(|it| it.map_entities(shift));
    node.links.iter_mut().for_each(|it| it.map_entities(shift));
    node
}

fn add_links(links: &mut Vec<Link>, given: Vec<Link>, targets: &[Entity]) -> Result<(), Fault> {
    let (mut seen, has_several) = (HashSet::new(), given.len() > 1);
    for mut link in given {
        link.map_entities(|entity| look_up(targets, entity));
        if has_several && !seen.insert((link.data.of_type, link.target)) {
            return Err(link.data.origin.invalid("this link is given twice"));
        }
        links.push(link);
    }
    links.sort_by_key(|link| link.data.of_type);
    Ok(())
}

/// Lays `given` over `entries`, which stay in the order of their types.
fn apply_whole(entries: &mut Vec<Entry>, mut given: Vec<Entry>, targets: &[Entity]) {
    given.iter_mut().for_each(|it| it.map_entities(|entity| look_up(targets, entity)));
    if entries.is_empty() {
        given.sort_unstable_by_key(|it| it.of_type);
        *entries = given;
        return;
    }
    for entry in given {
        match entries.binary_search_by_key(&entry.of_type, |it| it.of_type) {
            Err(position) => entries.insert(position, entry),
            Ok(position) => {
                let base = &mut entries[position];
                (base.origin, base.has_references) =
                    (entry.origin, base.has_references || entry.has_references);
                overlay(&mut base.value, entry.value);
            }
        }
    }
}

/// A struct keeps the fields that `top` leaves out. Anything else is replaced.
fn overlay(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Struct(fields), Value::Struct(given)) => {
            for (name, value) in given {
                match fields.iter_mut().find(|field| field.0 == name) {
                    Some(field) => overlay(&mut field.1, value),
                    None => fields.push((name, value)),
                }
            }
        }
        (Value::Option(Some(base)), Value::Option(Some(top))) => overlay(base, *top),
        (Value::Variant(name, base), Value::Variant(other, top)) if *name == other => {
            overlay(base, *top)
        }
        (base, top) => *base = top,
    }
}
