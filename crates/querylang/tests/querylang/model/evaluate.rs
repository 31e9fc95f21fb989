//! What a query means: try every entity for every variable, through the world's typed methods.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use shoal_ids::Entity;
use shoal_reg::{ChildOf, Disabled, IncludeDisabled, Name, World};

use super::query::{Query, Subject, Term, provided};
use crate::game::*;

/// By variable: `None` if it is out of scope, and `Some(None)` if an optional term found nothing.
type Scope = [Option<Option<Entity>>; 4];

pub(super) struct Model<'w> {
    world: &'w World,
    alive: Vec<Entity>,
    /// What a variable may stand for.
    candidates: Vec<Entity>,
}

impl<'w> Model<'w> {
    pub(super) fn new(world: &'w World, query: &Query) -> Self {
        let alive = Vec::from_iter(world.query::<Entity>().filter::<IncludeDisabled>().iter());
        let names_disabled = query.to_string().contains("Disabled");
        let candidates =
            alive.iter().copied().filter(|&it| names_disabled || !world.has::<Disabled>(it));
        Self { world, candidates: candidates.collect(), alive }
    }

    /// The columns and the rows.
    pub(super) fn rows(
        &self,
        query: &Query,
        binding: Option<(usize, Entity)>,
    ) -> (Vec<usize>, Vec<Vec<Option<Entity>>>) {
        let mut scopes = self.every_way([None; 4], query.required_variables());
        scopes
            .retain(|scope| binding.is_none_or(|(variable, it)| scope[variable] == Some(Some(it))));
        for terms in &query.optional {
            let extend = |mut scope: Scope| {
                let found = self.solutions(terms, scope);
                provided(terms)
                    .into_iter()
                    .for_each(|variable| _ = scope[variable].get_or_insert(None));
                if found.is_empty() { vec![scope] } else { found }
            };
            scopes = scopes.into_iter().flat_map(extend).collect();
        }
        scopes.retain(|scope| query.required.iter().all(|term| self.holds(term, *scope)));

        let columns = query.columns();
        let row = |scope: &Scope| Vec::from_iter(columns.iter().map(|&it| scope[it].unwrap()));
        scopes.sort_by_key(row);
        for &(variable, is_descending) in query.order.iter().rev() {
            let hp = |scope: &Scope| Some(self.world.get::<Hp>(scope[variable]??)?.now);
            scopes.sort_by_key(|scope| {
                Reverse(hp(scope).map(|now| if is_descending { now } else { -now }))
            });
        }
        let rows = scopes.iter().map(row).take(query.limit.unwrap_or(usize::MAX)).collect();
        (columns, rows)
    }

    /// `scope` with every choice of entities for those of `variables` that it lacks.
    fn every_way(&self, scope: Scope, variables: impl IntoIterator<Item = usize>) -> Vec<Scope> {
        let mut scopes = vec![scope];
        for variable in variables.into_iter().filter(|&variable| scope[variable].is_none()) {
            for mut scope in std::mem::take(&mut scopes) {
                for &entity in &self.candidates {
                    scope[variable] = Some(Some(entity));
                    scopes.push(scope);
                }
            }
        }
        scopes
    }

    fn solutions(&self, terms: &[Term], scope: Scope) -> Vec<Scope> {
        let mut scopes = self.every_way(scope, provided(terms));
        scopes.retain(|scope| terms.iter().all(|term| self.holds(term, *scope)));
        scopes
    }

    fn holds(&self, term: &Term, scope: Scope) -> bool {
        let world = self.world;
        let one = |subject, test: &dyn Fn(Entity) -> bool| match subject {
            Subject::Variable(variable) => scope[variable].unwrap().is_some_and(test),
            Subject::Wildcard => self.alive.iter().any(|&it| test(it)),
            Subject::Name(path) => self.alive.iter().any(|&it| self.is_at(it, path) && test(it)),
            Subject::Handle(entity) => world.contains(entity) && test(entity),
        };
        let two =
            |a, b, test: &dyn Fn(Entity, Entity) -> bool| one(a, &|a| one(b, &|b| test(a, b)));
        let (hp, target) =
            (|it| world.get::<Hp>(it), |it| world.get::<Target>(it).and_then(|it| it.0));
        match *term {
            Term::Has(name, a) => one(a, &|a| self.has(a, name)),
            Term::Link(name, "", a, b) => two(a, b, &|a, b| self.targets(name, a).contains(&b)),
            Term::Link(name, repeat, a, b) => two(a, b, &|a, b| {
                repeat == "*" && a == b || self.reached(name, a, None).contains(&b)
            }),
            Term::Up(name, link, a, b) => two(a, b, &|a, b| {
                self.has(b, name) && self.reached(link, a, Some(name)).contains(&b)
            }),
            Term::HpIs(a, operator, value) => {
                one(a, &|a| hp(a).is_some_and(|hp| compare(hp.now, operator, value)))
            }
            Term::HpAgainst(a, operator, b) => two(a, b, &|a, b| {
                hp(a).zip(hp(b)).is_some_and(|(a, b)| compare(a.now, operator, b.max))
            }),
            Term::ModeIs(a, variant) => one(a, &|a| {
                world.get::<Mode>(a).is_some_and(|mode| format!("{mode:?}").starts_with(variant))
            }),
            Term::Owes(a, b, operator, value) => two(a, b, &|a, b| {
                world
                    .links::<Owes>()
                    .get(a, b)
                    .is_some_and(|debt| compare(debt.amount, operator, value))
            }),
            // In a comparison, a handle is a plain value, which need not be alive.
            Term::Targets(a, Subject::Handle(b)) => one(a, &|a| target(a) == Some(b)),
            Term::Is(a, is, Subject::Handle(b)) => one(Subject::Variable(a), &|a| (a == b) == is),
            Term::Targets(a, b) => two(a, b, &|a, b| target(a) == Some(b)),
            Term::Is(a, is, b) => two(Subject::Variable(a), b, &|a, b| (a == b) == is),
            Term::NameStartsWith(a, start) => one(Subject::Variable(a), &|a| {
                world.get::<Name>(a).is_some_and(|it| it.starts_with(start))
            }),
            Term::Not(ref terms) => self.solutions(terms, scope).is_empty(),
            Term::Any(ref branches) => {
                branches.iter().any(|it| !self.solutions(it, scope).is_empty())
            }
        }
    }

    fn has(&self, entity: Entity, component: &str) -> bool {
        match component {
            "Ship" => self.world.has::<Ship>(entity),
            "Docked" => self.world.has::<Docked>(entity),
            "Hp" => self.world.has::<Hp>(entity),
            "Mode" => self.world.has::<Mode>(entity),
            "Name" => self.world.has::<Name>(entity),
            _ => self.world.has::<Disabled>(entity),
        }
    }

    fn is_at(&self, entity: Entity, path: &str) -> bool {
        let (above, name) =
            path.split_once('/').map_or((None, path), |(above, name)| (Some(above), name));
        self.world.names().get(entity) == Some(name)
            && above.is_none_or(|above| {
                self.world.parent(entity).is_some_and(|it| self.is_at(it, above))
            })
    }

    fn targets(&self, relation: &str, source: Entity) -> Vec<Entity> {
        match relation {
            "OwnedBy" => self.world.links::<OwnedBy>().targets(source).collect(),
            "AtWar" => self.world.links::<AtWar>().targets(source).collect(),
            "Owes" => self.world.links::<Owes>().targets(source).collect(),
            "ChildOf" => self.world.links::<ChildOf>().targets(source).collect(),
            _ => {
                ["OwnedBy", "AtWar", "Owes", "ChildOf"].map(|it| self.targets(it, source)).concat()
            }
        }
    }

    /// What one link or more lead to, going no further than an entity that has `stop`.
    fn reached(&self, relation: &str, start: Entity, stop: Option<&str>) -> BTreeSet<Entity> {
        let mut reached = BTreeSet::from_iter(self.targets(relation, start));
        loop {
            let open = reached.iter().filter(|&&it| stop.is_none_or(|stop| !self.has(it, stop)));
            let next = BTreeSet::from_iter(open.flat_map(|&it| self.targets(relation, it)));
            if next.is_subset(&reached) {
                return reached;
            }
            reached.extend(next);
        }
    }
}

fn compare(a: i32, operator: &str, b: i32) -> bool {
    match operator {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        "<=" => a <= b,
        ">" => a > b,
        _ => a >= b,
    }
}
