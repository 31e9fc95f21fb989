#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod bundle;
mod component;
mod fields;
mod manual;
mod map_entities;
mod options;
mod query_data;
mod relation;
mod require;
mod resource;
mod root;
mod serde_rules;
mod states;
mod structs;
mod system_param;
mod system_set;

use proc_macro::TokenStream;
use syn::DeriveInput;

/// Makes a type a component. It notices `Clone`, `Copy` and `Debug` by itself.
///
/// | In `#[component(..)]` | Meaning |
/// |---|---|
/// | `sparse` | Lives outside the archetype, so it is cheap to add and remove. |
/// | `transient` | Sparse, and left alone by snapshots and saves. |
/// | `tracked` | Has row stamps, for `Changed` and `Added`. |
/// | `save`, `save = "name"` | Is saved, under its own name in kebab-case or the one given. |
/// | `reflect` | Tools and levels can read and write it through serde, though it is not saved. |
/// | `version = 2` | The version of its saved form. The default is 1. |
/// | `renamed_from = "old"` | An earlier save name. It may be given several times. |
/// | `clone` | For a generic type, whose `Clone` cannot be noticed. |
///
/// Fields marked `#[entity]` follow their entities to new ids. A generic type that is saved gives
/// each instance its own name, with any expression: `save = T::NAME`.
///
/// ```
/// # use {shoal_comp::MapEntities, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::Query, shoal_reg::*};
/// #[derive(Component, Clone)]
/// #[component(tracked)]
/// struct Hp(u32);
///
/// let mut world = World::new();
/// let hero = world.spawn(Hp(9));
/// assert_eq!(world.get::<Hp>(hero).unwrap().0, 9);
/// ```
///
/// `#[require(..)]` lists components that are added with this one, unless the entity has them or is
/// given them too. Each is a type, for its default, or a value. What they require comes as well.
/// They can be removed later, and a load adds none. A cycle panics at the first use, and is named.
///
/// ```
/// # use {shoal_macros::*, shoal_reg::*};
/// #[derive(Component, Default)]
/// struct Pos(f32);
/// #[derive(Component)]
/// struct Hp(u32);
/// #[derive(Component)]
/// #[require(Pos, Hp(100))]
/// struct Ship;
///
/// let mut world = World::new();
/// let ship = world.spawn((Ship, Pos(5.0)));
/// assert_eq!((world.get::<Pos>(ship).unwrap().0, world.get::<Hp>(ship).unwrap().0), (5.0, 100));
/// ```
#[proc_macro_derive(Component, attributes(component, entity, require, shoal))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    expand(input, component::expand)
}

/// Makes a struct whose fields are all bundles a bundle.
///
/// Spawning or inserting a bundle that holds one component type twice panics.
///
/// ```
/// # use {shoal_comp::MapEntities, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::Query, shoal_reg::*};
/// #[derive(Component)]
/// struct Hp(u32);
/// #[derive(Component)]
/// struct Hostile;
/// #[derive(Bundle)]
/// struct Monster {
///     hp: Hp,
///     hostile: Hostile,
/// }
///
/// let mut world = World::new();
/// let orc = world.spawn(Monster { hp: Hp(4), hostile: Hostile });
/// assert!(world.has::<Hp>(orc) && world.has::<Hostile>(orc));
/// ```
#[proc_macro_derive(Bundle, attributes(shoal))]
pub fn derive_bundle(input: TokenStream) -> TokenStream {
    expand(input, bundle::expand)
}

/// Stores each field of a struct in a column of its own.
///
/// For `Particle` it also makes `ParticleRef` and `ParticleMut`, which queries yield per entity,
/// and `ParticleSlices` and `ParticleSlicesMut`, which they yield per chunk. It takes `save`,
/// `version` and `renamed_from` in `#[component(..)]`; a field is saved as `particle.x`.
///
/// Such a struct cannot be `tracked` or `sparse`, so the change filters do not take it.
///
/// ```
/// # use {shoal_comp::MapEntities, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::Query, shoal_reg::*};
/// #[derive(Fields)]
/// struct Particle {
///     x: f32,
///     speed: f32,
/// }
///
/// let mut world = World::new();
/// let spark = world.spawn(Particle { x: 1.0, speed: 2.0 });
/// world.query_mut::<&mut Particle>().for_each(|p| *p.x += *p.speed);
/// assert_eq!(*world.get::<Particle>(spark).unwrap().x, 3.0);
/// ```
#[proc_macro_derive(Fields, attributes(component, entity, shoal))]
pub fn derive_fields(input: TokenStream) -> TokenStream {
    expand(input, fields::expand)
}

/// Lets a query yield a struct, whose one lifetime is that of its borrows.
///
/// Each field has the type that its term yields, so write access to a tracked type is `Mut<'a, T>`.
/// For a `Mover` that writes, it also makes `MoverRef`, which reading yields. If only a nested
/// struct writes, add `#[query_data(mutable)]`.
///
/// ```
/// # use {shoal_comp::MapEntities, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::Query, shoal_reg::*};
/// #[derive(Component)]
/// struct Hp(u32);
/// #[derive(Component)]
/// struct Armour(u32);
/// #[derive(QueryData)]
/// struct Victim<'a> {
///     hp: &'a mut Hp,
///     armour: Option<&'a Armour>,
/// }
///
/// let mut world = World::new();
/// let knight = world.spawn((Hp(9), Armour(2)));
/// world.query_mut::<Victim>().for_each(|v| v.hp.0 -= 5 - v.armour.map_or(0, |armour| armour.0));
/// assert_eq!(world.get::<Hp>(knight).unwrap().0, 6);
/// ```
#[proc_macro_derive(QueryData, attributes(query_data, shoal))]
pub fn derive_query_data(input: TokenStream) -> TokenStream {
    expand(input, query_data::expand)
}

/// Implements `MapEntities` by mapping each field that is marked `#[entity]`.
///
/// A type with no handles derives it too, to sit beside them, as in `HashMap<Entity, Mood>`.
///
/// ```
/// # use {shoal_comp::MapEntities, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::Query, shoal_reg::*};
/// #[derive(MapEntities)]
/// struct Order {
///     #[entity]
///     target: Entity,
/// }
///
/// let new = World::new().spawn(());
/// let mut order = Order { target: Entity::PLACEHOLDER };
/// order.map_entities(&mut |_| new);
/// assert_eq!(order.target, new);
/// ```
#[proc_macro_derive(MapEntities, attributes(entity, shoal))]
pub fn derive_map_entities(input: TokenStream) -> TokenStream {
    expand(input, map_entities::expand)
}

/// Makes a type a resource. It notices `Clone`, `Copy` and `Debug` by itself.
///
/// `#[resource(..)]` takes `transient`, `save`, `reflect`, `version`, `renamed_from` and `clone` as
/// `#[component(..)]` does. With `init`, the first run of a system that asks for the resource
/// builds it by `FromWorld` or `Default`, if it is absent.
///
/// ```
/// # use {shoal_comp::MapEntities, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::Query, shoal_reg::*};
/// #[derive(Resource, Default)]
/// #[resource(init)]
/// struct Score(u32);
///
/// let mut world = World::new();
/// world.run_system(|mut score: ResMut<Score>| score.0 += 10).unwrap();
/// assert_eq!(world.resource::<Score>().0, 10);
/// ```
#[proc_macro_derive(Resource, attributes(resource, entity, shoal))]
pub fn derive_resource(input: TokenStream) -> TokenStream {
    expand(input, resource::expand_resource)
}

/// Makes a type an event. `#[event(..)]` takes the options of `#[resource(..)]`, except `init`.
///
/// With `propagate`, a triggered event goes on to the parent of its entity, and so on up. With
/// `propagate = R` it follows the exclusive, acyclic relation `R`.
///
/// ```
/// # use {shoal_comp::MapEntities, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::Query, shoal_reg::*};
/// #[derive(Event)]
/// struct Hit(u32);
///
/// let mut world = World::new();
/// world.send(Hit(3));
/// let damage = |mut hits: EventReader<Hit>| hits.read().map(|hit| hit.0).sum::<u32>();
/// assert_eq!(world.run_system(damage).unwrap(), 3);
/// ```
#[proc_macro_derive(Event, attributes(event, entity, shoal))]
pub fn derive_event(input: TokenStream) -> TokenStream {
    expand(input, resource::expand_event)
}

/// Makes a `Clone` type a kind of link, whose values are the links' data.
///
/// | In `#[relation(..)]` | Meaning |
/// |---|---|
/// | `exclusive` | A source has at most one target: a new link replaces the old. |
/// | `acyclic` | A link that would close a cycle is refused. |
/// | `cascade` | A target's death despawns its sources, rather than unlinking them. |
/// | `symmetric` | Linking or unlinking two entities does so in both directions. |
/// | `save`, `renamed_from`, `reflect` | As in `#[component(..)]`. |
///
/// ```
/// # use {shoal_comp::MapEntities, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::Query, shoal_reg::*};
/// #[derive(Relation, Clone)]
/// #[relation(exclusive, cascade)]
/// struct CarriedBy;
///
/// let mut world = World::new();
/// let (sword, hero) = (world.spawn(()), world.spawn(()));
/// world.link(sword, hero, CarriedBy).unwrap();
/// world.despawn(hero).unwrap();
/// assert!(!world.contains(sword));
/// ```
#[proc_macro_derive(Relation, attributes(relation, entity, shoal))]
pub fn derive_relation(input: TokenStream) -> TokenStream {
    expand(input, relation::expand)
}

/// Makes a type's values the modes of a game. It needs `Clone`, `Debug` and `PartialEq`.
///
/// `#[states(save)]` or `#[states(save = "name")]` saves the state, which then needs serde's derives.
/// `version` and `renamed_from` are as in `#[component(..)]`; `App::migrate_state` takes the steps.
///
/// ```
/// # use {shoal_app::*, shoal_macros::*};
/// #[derive(States, Clone, Debug, Default, PartialEq)]
/// struct Level(u32);
///
/// let mut app = App::new();
/// app.init_state::<Level>().world_mut().resource_mut::<NextState<Level>>().set(Level(1));
/// app.step().unwrap();
/// assert_eq!(app.world().resource::<State<Level>>().0, 1);
/// ```
#[proc_macro_derive(States, attributes(states, shoal))]
pub fn derive_states(input: TokenStream) -> TokenStream {
    expand(input, states::expand)
}

/// Makes a unit struct, or each variant of a plain enum, the name of a set of systems.
///
/// ```
/// # use {shoal_comp::MapEntities, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::Query, shoal_reg::*};
/// #[derive(SystemSet)]
/// struct Cheats;
///
/// let mut schedule = Schedule::new();
/// schedule.configure_sets(Cheats.run_if(|| false));
/// schedule.add_systems((|mut commands: Commands| commands.spawn(())).in_set(Cheats));
/// let mut world = World::new();
/// schedule.run(&mut world).unwrap();
/// assert!(world.is_empty());
/// ```
#[proc_macro_derive(SystemSet, attributes(shoal))]
pub fn derive_system_set(input: TokenStream) -> TokenStream {
    expand(input, system_set::expand)
}

/// Makes a struct whose fields are all system parameters a system parameter.
///
/// Lifetimes within a query's terms or a `ParamSet`'s members are `'static`, as in
/// `Query<'w, 'w, &'static Pos>`.
///
/// ```
/// # use {shoal_comp::MapEntities, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::Query, shoal_reg::*};
/// #[derive(Component)]
/// struct Hp(u32);
/// #[derive(SystemParam)]
/// struct Reaper<'w> {
///     living: Query<'w, 'w, (Entity, &'static Hp)>,
///     commands: Commands<'w>,
/// }
///
/// fn reap(mut reaper: Reaper) {
///     for (entity, _) in reaper.living.iter().filter(|(_, hp)| hp.0 == 0) {
///         reaper.commands.despawn(entity);
///     }
/// }
///
/// let mut world = World::new();
/// world.spawn_batch([Hp(0), Hp(1)]);
/// world.run_system(reap).unwrap();
/// assert_eq!(world.len(), 1);
/// ```
#[proc_macro_derive(SystemParam, attributes(shoal))]
pub fn derive_system_param(input: TokenStream) -> TokenStream {
    expand(input, system_param::expand)
}

/// The text of a page of the facade's manual, with its links adapted to rustdoc. It is not on offer.
#[doc(hidden)]
#[proc_macro]
pub fn manual_page(path: TokenStream) -> TokenStream {
    let page = syn::parse(path).and_then(|path| manual::expand(&path));
    page.unwrap_or_else(syn::Error::into_compile_error).into()
}

fn expand(
    input: TokenStream,
    derive: fn(&DeriveInput) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    syn::parse(input)
        .and_then(|input| derive(&structs::without_self(&input)?))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
