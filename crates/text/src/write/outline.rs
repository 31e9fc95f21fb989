//! What is to be written: the entities in order, their values, and their labels.

use std::collections::{BTreeSet, HashMap, HashSet};

use shoal_comp::StorageKind;
use shoal_ids::Entity;
use shoal_reflect::{ReflectError, TypeInfo, Types};
use shoal_reg::World;
use shoal_value::Value;

use super::{Resources, Writer};
use crate::content::{check_label, number, numbered};

/// Deeper children start again at the top, with a link to their parent.
const INLINE_DEPTH: usize = 12;

/// Within its values a handle is numbered as in a level's content, by the position of its item.
#[derive(Default)]
pub(super) struct Outline {
    /// In the order written.
    pub(super) items: Vec<Item>,
    /// The positions of the items that are no inline children.
    pub(super) roots: Vec<usize>,
    /// Each after the position of its type, as are components and links.
    pub(super) resources: Vec<(usize, Value)>,
    pub(super) skipped: BTreeSet<String>,
}

#[derive(Default)]
pub(super) struct Item {
    pub(super) label: Option<String>,
    pub(super) components: Vec<(usize, Value)>,
    /// For each kind: the position of each target, with the link's data.
    pub(super) links: Vec<(usize, Vec<(usize, Value)>)>,
    pub(super) children: Vec<usize>,
    is_inline: bool,
}

/// Gives handles their numbers.
struct Numbering {
    of_written: HashMap<Entity, usize>,
    is_referred_to: Vec<bool>,
    /// Handles of entities that are not written. They stay distinct, since they may be a map's keys.
    of_others: HashMap<Entity, Entity>,
}

impl Numbering {
    fn refer(&mut self, entity: Entity) -> Option<usize> {
        self.of_written.get(&entity).copied().inspect(|&at| self.is_referred_to[at] = true)
    }

    fn convert(&mut self, mut value: Value) -> Value {
        value.map_entities(&mut |entity| {
            self.refer(entity).map(numbered).unwrap_or_else(|| {
                let next =
                    Entity::from_bits(Entity::PLACEHOLDER.to_bits() - self.of_others.len() as u64);
                *self.of_others.entry(entity).or_insert(next.expect("the generation is the last"))
            })
        });
        value
    }
}

impl Outline {
    pub(super) fn of(writer: &Writer<'_>, types: &Types) -> Result<Self, ReflectError> {
        let (world, mut outline) = (writer.world, Self::default());
        let order = outline.arrange(world, &writer.entities);
        let mut numbering = Numbering {
            of_written: order.iter().copied().zip(0..).collect(),
            is_referred_to: vec![false; order.len()],
            of_others: [(Entity::PLACEHOLDER, Entity::PLACEHOLDER)].into(),
        };
        for (at, of_root) in types.resources().iter().enumerate() {
            let resource = match writer.resources {
                Resources::None => break,
                Resources::OfRoot => of_root.clone(),
                Resources::OfScene(path) => of_root.in_scene(path),
            };
            if resource.exists(world) && outline.takes(&resource, true) {
                outline.resources.push((at, numbering.convert(resource.get(world, "")?)));
            }
        }
        let positions: HashMap<_, _> =
            types.components().iter().map(|it| it.id()).zip(0..).collect();
        for (at, &entity) in order.iter().enumerate() {
            for component in types.components_of(world, entity)? {
                let is_lasting = world
                    .descriptor(component.id())
                    .is_some_and(|it| it.storage() != StorageKind::Transient);
                if outline.takes(component, is_lasting) {
                    let value = numbering.convert(component.get(world, entity, "")?);
                    outline.items[at].components.push((positions[&component.id()], value));
                }
            }
            outline.add_links(world, types, (at, entity), &mut numbering)?;
        }
        outline.label(writer, &order, &numbering);
        Ok(outline)
    }

    /// Whether the type is written. If not, it is noted.
    fn takes(&mut self, info: &TypeInfo, is_lasting: bool) -> bool {
        let own = info.save_name().and_then(|name| name.strip_prefix("shoal:"));
        let takes = is_lasting
            && info.is_reflected()
            && matches!(own, None | Some("name" | "disabled" | "child-of"));
        if !takes && !self.skipped.contains(info.name()) {
            self.skipped.insert(info.name().into());
        }
        takes
    }

    /// Adds an item for each entity, and gives the entities in that order.
    fn arrange(&mut self, world: &World, entities: &[Entity]) -> Vec<Entity> {
        // A delayed command or event waits in an entity that is not the game's own.
        let delay = world.component_named("shoal:delay");
        let is_chosen = |entity: &Entity| {
            entities.binary_search(entity).is_ok()
                && delay.is_none_or(|it| !world.has_by_id(*entity, it))
        };
        let is_root = |entity: &Entity| {
            is_chosen(entity) && !world.parent(*entity).is_some_and(|it| is_chosen(&it))
        };
        let (mut tops, mut order): (Vec<_>, _) =
            (entities.iter().copied().filter(is_root).collect(), Vec::new());
        let mut next = 0;
        while let Some(&top) = tops.get(next) {
            next += 1;
            let mut open: Vec<(Entity, Option<usize>, usize)> = vec![(top, None, 1)];
            while let Some((entity, parent, depth)) = open.pop() {
                let at = order.len();
                order.push(entity);
                self.items.push(Item { is_inline: parent.is_some(), ..Item::default() });
                parent.map_or(&mut self.roots, |parent| &mut self.items[parent].children).push(at);
                let children: Vec<_> = world.children(entity).filter(is_chosen).collect();
                match depth {
                    INLINE_DEPTH => tops.extend(children),
                    _ => open.extend(
                        children.into_iter().rev().map(|child| (child, Some(at), depth + 1)),
                    ),
                }
            }
        }
        order
    }

    fn add_links(
        &mut self,
        world: &World,
        types: &Types,
        (at, source): (usize, Entity),
        numbering: &mut Numbering,
    ) -> Result<(), ReflectError> {
        for (position, kind) in types.links().iter().enumerate() {
            let is_said_by_nesting =
                self.items[at].is_inline && kind.save_name() == Some("shoal:child-of");
            if !world.has_by_id(source, kind.id()) || is_said_by_nesting || !self.takes(kind, true)
            {
                continue;
            }
            let mut links = Vec::new();
            for target in kind.targets(world, source) {
                if let Some(number) = numbering.refer(target) {
                    links.push((number, numbering.convert(kind.get(world, source, target, "")?)));
                }
            }
            // Whichever end a symmetric link is read from first would otherwise change the other's order.
            if kind.is_symmetric() {
                links.sort_by_key(|link| link.0);
            }
            self.items[at].links.extend((!links.is_empty()).then_some((position, links)));
        }
        Ok(())
    }

    /// Labels come from the level that was read, or else from names, or else are numbered.
    fn label(&mut self, writer: &Writer<'_>, order: &[Entity], numbering: &Numbering) {
        let mut offers: Vec<(usize, String)> = Vec::new();
        if let Some(instance) = writer.labels {
            let mut labels: Vec<_> = instance.level.shared.content.labels.iter().collect();
            labels.sort_by_key(|(label, _)| (label.len(), *label));
            let written =
                |&at: &u32| numbering.of_written.get(&instance.handles[at as usize]).copied();
            offers.extend(
                labels
                    .into_iter()
                    .filter_map(|(label, at)| Some((written(at)?, label.replace('/', ".")))),
            );
        }
        let referred_to = || (0..order.len()).filter(|&at| numbering.is_referred_to[at]);
        offers.extend(
            referred_to().filter_map(|at| Some((at, writer.world.names().get(order[at])?.into()))),
        );

        let mut taken = HashSet::new();
        for (at, label) in offers {
            if self.items[at].label.is_none()
                && check_label(&label).is_ok()
                && taken.insert(label.clone())
            {
                self.items[at].label = Some(label);
            }
        }
        let mut free =
            (1..).map(|count| format!("e{count}")).filter(|label| !taken.contains(label));
        for at in referred_to() {
            self.items[at].label = self.items[at].label.take().or_else(|| free.next());
        }
    }

    /// The text that refers to a handle within a value.
    pub(super) fn reference(&self, entity: Entity) -> String {
        match (number(entity), u32::MAX - entity.index()) {
            (Some(at), _) => self.items[at].label.clone().expect("what is referred to has a label"),
            (None, 0) => "-".into(),
            (None, count) => format!("-{}", count + 1),
        }
    }
}
