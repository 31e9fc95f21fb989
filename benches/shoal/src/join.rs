//! The join rows.

use shoal_ecs::prelude::*;
use shoal_ecs::querylang::TextQuery;
use workload::Route;
use workload::join::{Galaxy, Join};

const TEXT: &str =
    "Ship, DockedAt($this, $planet), RuledBy($planet, $faction), AtWar($faction, $enemy)";

pub fn routes() -> Vec<Route> {
    workload::join::routes("TextQuery::run", Joined::new).into()
}

#[derive(Component)]
struct Ship;

#[derive(Relation, Clone)]
#[relation(exclusive)]
struct DockedAt;

#[derive(Relation, Clone)]
#[relation(exclusive)]
struct RuledBy;

#[derive(Relation, Clone)]
struct AtWar;

struct Joined {
    world: World,
    ids: Vec<Entity>,
    query: TextQuery,
}

impl Joined {
    fn new(galaxy: &Galaxy) -> Self {
        let mut world = World::new();
        let spawn =
            |number| if number < galaxy.ships { world.spawn(Ship) } else { world.spawn(()) };
        let ids: Vec<_> = (0..galaxy.entities).map(spawn).collect();
        link_all(&mut world, &ids, &galaxy.docked_at, DockedAt);
        link_all(&mut world, &ids, &galaxy.ruled_by, RuledBy);
        link_all(&mut world, &ids, &galaxy.at_war, AtWar);
        Self { query: TextQuery::compile(&world, TEXT).unwrap(), world, ids }
    }
}

fn link_all(world: &mut World, ids: &[Entity], links: &[[usize; 2]], data: impl Relation) {
    for &[source, target] in links {
        world.link(ids[source], ids[target], data.clone()).unwrap();
    }
}

impl Join for Joined {
    fn ids(&self) -> Vec<u64> {
        self.ids.iter().map(|id| id.to_bits()).collect()
    }

    fn for_each(&mut self, mut visit: impl FnMut([u64; 4])) {
        for row in &self.query.run(&self.world).unwrap() {
            visit([0, 1, 2, 3].map(|column| row.get(column).map_or(0, Entity::to_bits)));
        }
    }
}
