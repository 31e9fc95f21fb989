//! A world's types, by name.

use std::collections::{BTreeMap, HashMap};

use shoal_comp::{Descriptor, short_type_name};
use shoal_ids::{ComponentId, Entity};
use shoal_orch::State;
use shoal_persist::Reflector;
use shoal_reg::World;
use shoal_rel::LinkKind;

use crate::catalog::Catalog;
use crate::form::{Column, Form};
use crate::run_time::Schema;
use crate::{ComponentType, EventType, Field, LinkType, ReflectError, ResourceType, TypeInfo};

/// The types that a world has met or [registered](shoal_reg::Register), by name. Make it once and keep it.
///
/// A type goes by its own name (`Hp`), its save name (`hp`) and its full name (`game::Hp`). Each
/// kind has names of its own. The handles are for this world and its forks.
///
/// ```
/// # use {shoal_reflect::*, shoal_reg::*};
/// let mut world = World::new();
/// let ship = world.spawn(Name::new("ship"));
///
/// let types = Types::of(&world);
/// let name = types.components_of(&world, ship)?[0];
/// assert_eq!((name.name(), name.shape().to_string()), ("Name", "String".into()));
/// assert_eq!(name.get(&world, ship, "")?, "ship".into());
/// # Ok::<(), ReflectError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Types {
    components: Catalog<ComponentType>,
    resources: Catalog<ResourceType>,
    events: Catalog<EventType>,
    links: Catalog<LinkType>,
    /// Each component's position, by the id of its first column.
    by_id: HashMap<ComponentId, usize>,
    edition: Edition,
}

/// A world's id, and how many types of each kind it knows. It never forgets one.
type Edition = (u64, [usize; 3]);

fn edition(world: &World) -> Edition {
    (
        world.id(),
        [
            world.component_types().len(),
            world.resource_types().count(),
            world.event_types().count(),
        ],
    )
}

impl Types {
    /// Lists the types of `world`, in time that grows with their number.
    pub fn of(world: &World) -> Self {
        let (mut components, mut links) = (Vec::new(), Vec::new());
        let mut structs = BTreeMap::<&str, Vec<_>>::new();
        for (id, descriptor) in world.component_types().filter(|(_, it)| !it.is_scene_tag()) {
            if let Some(kind) = LinkKind::stored_in(descriptor) {
                links.push((describe_link(&kind, descriptor), (kind, id)));
            } else if let Some(field) = descriptor.field() {
                structs.entry(field.owner).or_default().push((id, descriptor));
            } else {
                let mut info = TypeInfo::of(descriptor);
                info.form = Schema::of(descriptor).map_or(info.form, Form::RunTime);
                components.push((info, vec![id]));
            }
        }
        components.extend(structs.into_values().filter_map(describe_fields));
        let components =
            Catalog::new("component", components, |info, ids| ComponentType::new(info, ids, world));
        let resources =
            world.resource_types().filter_map(|it| Some((TypeInfo::of(it), it.type_id()?)));
        let events = world.event_types().map(|it| (TypeInfo::of(it), ()));
        Self {
            by_id: components.all.iter().map(ComponentType::id).zip(0..).collect(),
            components,
            resources: Catalog::new("resource", resources.collect(), ResourceType::new),
            events: Catalog::new("event", events.collect(), |info, ()| EventType::new(info)),
            links: Catalog::new("kind of link", links, |info, (kind, id)| {
                LinkType::new(info, kind, id)
            }),
            edition: edition(world),
        }
    }

    /// Lists the types again if `world` has met new ones, or is another world.
    pub fn refresh(&mut self, world: &World) {
        if self.edition != edition(world) {
            *self = Self::of(world);
        }
    }

    /// The components, by name. A `Fields` struct is one.
    pub fn components(&self) -> &[ComponentType] {
        &self.components.all
    }

    /// The resources, by name, whether or not the world has a value of them.
    pub fn resources(&self) -> &[ResourceType] {
        &self.resources.all
    }

    /// The events, by name.
    pub fn events(&self) -> &[EventType] {
        &self.events.all
    }

    /// The kinds of link, by name.
    pub fn links(&self) -> &[LinkType] {
        &self.links.all
    }

    /// The component called `name`.
    pub fn component(&self, name: &str) -> Result<&ComponentType, ReflectError> {
        self.components.get(name)
    }

    /// The resource called `name`.
    pub fn resource(&self, name: &str) -> Result<&ResourceType, ReflectError> {
        self.resources.get(name)
    }

    /// The event called `name`.
    pub fn event(&self, name: &str) -> Result<&EventType, ReflectError> {
        self.events.get(name)
    }

    /// The kind of link called `name`.
    pub fn link(&self, name: &str) -> Result<&LinkType, ReflectError> {
        self.links.get(name)
    }

    /// The components that `entity` has, by name.
    pub fn components_of(
        &self,
        world: &World,
        entity: Entity,
    ) -> Result<Vec<&ComponentType>, ReflectError> {
        let found = world.components(entity)?.filter_map(|(id, _)| self.by_id.get(&id).copied());
        let mut positions: Vec<_> = found.collect();
        positions.sort_unstable();
        Ok(positions.into_iter().map(|at| &self.components.all[at]).collect())
    }

    /// The field that a component's name and a path lead to, such as `Inventory.slots[2].count`.
    pub fn field(&self, path: &str) -> Result<Field, ReflectError> {
        // A name that was given at run time may hold dots itself, so the longest known one counts.
        let ends = path.match_indices(['.', '[']).map(|(end, _)| end).take(16).chain([path.len()]);
        let known = ends.clone().filter(|&end| self.components.has(&path[..end])).last();
        let (name, rest) = path.split_at(known.or(ends.min()).unwrap_or(0));
        self.component(name)?.field(rest)
    }
}

fn describe_link(kind: &LinkKind, storage: &Descriptor) -> TypeInfo {
    let reflector = Reflector::of(storage).filter(|it| it.value_type() == kind.relation());
    let form = reflector.map_or(Form::Opaque, Form::Rust);
    TypeInfo::new(short_type_name(kind.type_name()), kind.type_name(), storage.save_name(), form)
}

/// Describes a `Fields` struct, unless the world has met only some of its columns.
fn describe_fields(
    mut columns: Vec<(ComponentId, &Descriptor)>,
) -> Option<(TypeInfo, Vec<ComponentId>)> {
    columns.sort_by_key(|(_, it)| it.field().map(|field| field.position));
    let first = columns[0].1;
    let field = first.field().filter(|field| field.count == columns.len())?;
    let save_name = first.save_name().and_then(|name| Some(name.rsplit_once('.')?.0));
    let column = |(_, it): &(_, &Descriptor)| {
        Some(Column { name: it.field()?.name, reflector: Reflector::of(it)? })
    };
    let form =
        columns.iter().map(column).collect::<Option<_>>().map_or(Form::Opaque, Form::Columns);
    let info = TypeInfo::new(short_type_name(field.owner), field.owner, save_name, form);
    Some((info, columns.iter().map(|&(id, _)| id).collect()))
}
