//! The join rows. flecs takes terms in the order written, so it gets both orders, cached and not.

use flecs_ecs::prelude::*;
use workload::Route;
use workload::join::{Galaxy, Join};

const FROM_SHIPS: &str =
    "Ship, DockedAt($this, $planet), RuledBy($planet, $faction), AtWar($faction, $enemy)";
const FROM_WARS: &str =
    "AtWar($faction, $enemy), RuledBy($planet, $faction), DockedAt($this, $planet), Ship";

pub fn routes() -> Vec<Route> {
    let ways = [
        ("from ships, cached", FROM_SHIPS, QueryCacheKind::Auto),
        ("from ships", FROM_SHIPS, QueryCacheKind::None),
        ("from wars", FROM_WARS, QueryCacheKind::None),
    ];
    let routes = |(name, text, cache)| {
        workload::join::routes(name, move |galaxy| Joined::new(galaxy, text, cache))
    };
    ways.into_iter().flat_map(routes).collect()
}

struct Joined {
    // Declared before the world, since it has to be dropped first.
    query: Query<()>,
    variables: [i32; 3],
    ids: Vec<Entity>,
    _world: World,
}

impl Joined {
    fn new(galaxy: &Galaxy, text: &str, cache: QueryCacheKind) -> Self {
        let world = World::new();
        let ship = world.entity_named("Ship").id();
        let ids: Vec<_> = (0..galaxy.entities).map(|_| world.entity().id()).collect();
        ids[..galaxy.ships].iter().for_each(|&id| _ = world.entity_from_id(id).add(ship));
        for (name, links, is_exclusive) in [
            ("DockedAt", &galaxy.docked_at, true),
            ("RuledBy", &galaxy.ruled_by, true),
            ("AtWar", &galaxy.at_war, false),
        ] {
            let relation = world.entity_named(name);
            if is_exclusive {
                relation.add(flecs::Exclusive::ID);
            }
            for &[source, target] in links {
                world.entity_from_id(ids[source]).add((relation.id(), ids[target]));
            }
        }
        let query = world.query::<()>().expr(text).set_cache_kind(cache).build();
        let variables = ["planet", "faction", "enemy"].map(|name| query.find_var(name).unwrap());
        Self { query, variables, ids, _world: world }
    }
}

impl Join for Joined {
    fn ids(&self) -> Vec<u64> {
        self.ids.iter().map(|id| id.0).collect()
    }

    fn for_each(&mut self, mut visit: impl FnMut([u64; 4])) {
        self.query.run(|mut table| {
            while table.next() {
                let [planet, faction, enemy] = self.variables.map(|it| table.get_var(it).id().0);
                table.entities().iter().for_each(|ship| visit([ship.0, planet, faction, enemy]));
            }
        });
    }
}
