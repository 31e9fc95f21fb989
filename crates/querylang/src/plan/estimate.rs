//! What each condition could do next, and how many rows that would leave.

use std::rc::Rc;

use hashbrown::HashMap;
use shoal_ids::{ComponentId, Entity};
use shoal_persist::Reflector;
use shoal_reflect::{Field, Value};
use shoal_reg::Name;

use super::{Action, Nested};
use crate::compile::{Class, Condition, End, Kind, Operand, Reach, Test, Variable, VariableSet};
use crate::error::Result;
use crate::run::Context;
use crate::syntax::Operator;

/// The share of rows that is guessed to pass `==`, or a test for one link.
const RARE: f64 = 0.1;
/// The share that is guessed to pass a test of which nothing is known.
const EVEN: f64 = 0.5;
/// How many links a walk is guessed to take.
const WALK_LENGTH: f64 = 4.0;

pub(super) struct Choice<'p> {
    /// A nested action has no branches yet: planning those for every candidate would take too long.
    pub(super) action: Action<'p>,
    /// Rows out for each row in.
    pub(super) fan_out: f64,
    /// Whether the condition then holds. If not, the action only finds candidates for it.
    pub(super) settles: bool,
    priority: Priority,
}

/// Filters come first, from cheap to costly.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Priority {
    TestsStructure,
    ReadsValues,
    Searches,
    AddsRows,
}

impl<'p> Choice<'p> {
    fn filter(test: &'p Test, priority: Priority, fan_out: f64) -> Self {
        Self { action: Action::Filter(test), fan_out, settles: true, priority }
    }

    fn generator(action: Action<'p>, fan_out: f64) -> Self {
        Self { action, fan_out, settles: true, priority: Priority::AddsRows }
    }

    fn for_candidates(self) -> Self {
        Self { settles: false, ..self }
    }
}

pub(super) struct Estimator<'c, 'w> {
    context: &'c mut Context<'w>,
    /// The `Disabled` tag, if any entity has it.
    pub(super) disabled: Option<ComponentId>,
    counts: HashMap<ComponentId, usize>,
    /// What an index lists for each test that was looked up, or `None` if no index serves it.
    lookups: HashMap<*const Test, Option<Rc<[Entity]>>>,
}

impl<'c, 'w> Estimator<'c, 'w> {
    pub(super) fn new(context: &'c mut Context<'w>) -> Self {
        let disabled = context.world.disabled_tag().filter(|&tag| context.world.count(tag) > 0);
        Self { context, disabled, counts: HashMap::new(), lookups: HashMap::new() }
    }

    /// The condition to go on with, by its index, unless none can do anything yet.
    /// If `wanted` is given, only those that find that variable are considered.
    pub(super) fn best<'p>(
        &mut self,
        pending: &[&'p Condition],
        bound: VariableSet,
        wanted: Option<Variable>,
    ) -> Result<Option<(usize, Choice<'p>)>> {
        let rank = |choice: &Choice<'_>| (choice.priority, choice.fan_out);
        let mut best: Option<(usize, Choice<'p>)> = None;
        for (index, condition) in pending.iter().enumerate() {
            if let Some(choice) = self.choice(condition, bound)?
                && wanted.is_none_or(|wanted| choice.action.binds().contains(wanted))
                && best.as_ref().is_none_or(|(_, best)| rank(&choice) < rank(best))
            {
                best = Some((index, choice));
            }
        }
        Ok(best)
    }

    fn choice<'p>(
        &mut self,
        condition: &'p Condition,
        bound: VariableSet,
    ) -> Result<Option<Choice<'p>>> {
        let (test, unknown) = (&condition.test, condition.uses - bound);
        let nested =
            Nested { inputs: condition.uses & bound, outputs: unknown, branches: Vec::new() };
        if unknown.is_empty() {
            let searches = |action| Choice {
                action,
                fan_out: EVEN,
                settles: true,
                priority: Priority::Searches,
            };
            return Ok(Some(match test {
                Test::Not(_) => searches(Action::Not(nested)),
                Test::Any(_) => searches(Action::Any(nested)),
                _ => self.filter(test),
            }));
        }
        self.context.meter.span = condition.span.clone();
        let known_end =
            |ends| [End::Source, End::Target].into_iter().find(|end| bound.contains(end.of(ends)));
        Ok(match *test {
            Test::Has(variable, component) => Some(self.scan(variable, Some(component))),
            Test::Named { variable, component, .. } => self
                .lookup(test, variable)?
                .or_else(|| Some(self.scan(variable, Some(component)).for_candidates())),
            Test::Link { kind, ends } => Some(match known_end(ends) {
                Some(from) => {
                    Choice::generator(Action::Follow { kind, ends, from }, self.degree(kind, from))
                }
                None => self.scan(ends[0], kind).for_candidates(),
            }),
            Test::Walk { kind, ends, reach } => Some(match (known_end(ends), reach) {
                (Some(from), _) => {
                    let stops = matches!((reach, from), (Reach::Nearest(_), End::Source));
                    let fan_out = self.degree(kind, from) * if stops { 1.0 } else { WALK_LENGTH };
                    Choice::generator(Action::Walk { kind, ends, from, reach }, fan_out)
                }
                (None, Reach::AnyNumber) => self.scan(ends[0], None).for_candidates(),
                (None, _) => self.scan(ends[0], kind).for_candidates(),
            }),
            Test::Compare(ref left, Operator::Equal, ref right) => {
                let assignment =
                    [(left, right), (right, left)].into_iter().find_map(|sides| match sides {
                        (&Operand::Variable(variable), operand)
                            if (operand.variables() - bound).is_empty() =>
                        {
                            Some(Choice::generator(Action::Assign { variable, operand }, 1.0))
                        }
                        _ => None,
                    });
                match (assignment, left) {
                    (None, &Operand::Field(variable, _)) => self.lookup(test, variable)?,
                    (assignment, _) => assignment,
                }
            }
            Test::Any(ref branches) if (unknown - test.provided()).is_empty() => {
                let mut fan_out = 0.0;
                for branch in branches {
                    let choices = branch.iter().filter_map(|it| self.choice(it, bound).transpose());
                    let choices = choices.collect::<Result<Vec<_>>>()?.into_iter();
                    let adding = choices.filter(|choice| choice.priority == Priority::AddsRows);
                    fan_out += adding.map(|it| it.fan_out).fold(self.entities(), f64::min);
                }
                Some(Choice::generator(Action::Any(nested), fan_out))
            }
            _ => None,
        })
    }

    fn filter<'p>(&mut self, test: &'p Test) -> Choice<'p> {
        let (priority, fan_out) = match *test {
            Test::Has(_, component) => (Priority::TestsStructure, self.share(component)),
            Test::Lacks(_, component) => (Priority::TestsStructure, 1.0 - self.share(component)),
            Test::Enabled(_) => (Priority::TestsStructure, 1.0),
            Test::Linked { .. } => (Priority::TestsStructure, EVEN),
            Test::Link { .. } => (Priority::TestsStructure, RARE),
            Test::Named { .. } | Test::Compare(_, Operator::Equal, _) => {
                (Priority::ReadsValues, RARE)
            }
            Test::Compare(..) => (Priority::ReadsValues, EVEN),
            Test::Walk { .. } | Test::Not(_) | Test::Any(_) => (Priority::Searches, EVEN),
        };
        Choice::filter(test, priority, fan_out)
    }

    /// A scan of the entities that have `component`, or of all.
    pub(super) fn scan<'p>(
        &mut self,
        variable: Variable,
        component: Option<ComponentId>,
    ) -> Choice<'p> {
        let count = component.map_or(self.entities(), |component| self.count(component));
        let (with, without) = (Vec::from_iter(component), Vec::new());
        Choice::generator(Action::Scan { variable, with, without }, count)
    }

    /// Moves into a scan the conditions that it can test by the chunk. Gives the share that passes.
    pub(super) fn merge_into_scan(
        &mut self,
        pending: &mut Vec<&Condition>,
        scanned: Variable,
        with: &mut Vec<ComponentId>,
        without: &mut Vec<ComponentId>,
    ) -> f64 {
        let world = self.context.world;
        let is_in_tables =
            |id| world.descriptor(id).is_some_and(|found| found.storage().is_table());
        let (is_by_chunk, mut share) = (with.iter().copied().all(is_in_tables), 1.0);
        pending.retain(|condition| {
            let (variable, component, list) = match (&condition.test, self.disabled) {
                (&Test::Has(variable, component), _) => (variable, component, &mut *with),
                (&Test::Lacks(variable, component), _)
                | (&Test::Enabled(variable), Some(component)) => {
                    (variable, component, &mut *without)
                }
                _ => return true,
            };
            let merges = variable == scanned && is_by_chunk && is_in_tables(component);
            if merges && !list.contains(&component) {
                list.push(component);
                share *= self.filter(&condition.test).fan_out;
            }
            !merges
        });
        share
    }

    /// The candidates for `test` that an index has.
    fn lookup<'p>(&mut self, test: &Test, variable: Variable) -> Result<Option<Choice<'p>>> {
        let key = std::ptr::from_ref(test);
        if !self.lookups.contains_key(&key) {
            let listed = match test {
                Test::Named { component, text, is_pattern: false, .. } => {
                    self.context.world.find_by_index(*component, "", &Name::new(text.clone()))
                }
                Test::Compare(Operand::Field(_, field), _, Operand::Literal(value)) => {
                    self.find_equal(field, value)
                }
                Test::Compare(Operand::Field(_, field), _, Operand::Parameter(index)) => {
                    self.find_equal(field, self.context.parameters[*index])
                }
                _ => None,
            };
            self.context.meter.charge(listed.as_ref().map_or(0, Vec::len))?;
            self.lookups.insert(key, listed.map(Rc::from));
        }
        Ok(self.lookups[&key].clone().map(|entities| {
            let count = entities.len() as f64;
            Choice::generator(Action::Lookup { variable, entities }, count).for_candidates()
        }))
    }

    /// Asks an index of `field` for the key of a value in which that field is `wanted`.
    fn find_equal(&self, field: &Field, wanted: &Value) -> Option<Vec<Entity>> {
        let (world, component) = (self.context.world, field.component());
        // Two floats can be equal and still differ, as 0.0 and -0.0 do, and so have two keys.
        let class = Class::of_part(component.shape(), field.part());
        if matches!(class.unwrapped(), Class::Float | Class::Unknown) {
            return None;
        }
        let is_same =
            |path: &&str| component.field(path).is_ok_and(|other| other.path() == field.path());
        let indexed = world.indexed_fields(component.id()).find(is_same)?;
        let any_owner = *world.runs(Some(component.id())).flatten().next()?;
        let sample = field.sample(world, any_owner, wanted.clone()).ok()?;
        // Hand-written serde code may have clamped or tidied the value, and so changed its key.
        let kept =
            Reflector::of(world.descriptor(component.id())?)?.read(&*sample, field.path()).ok()?;
        kept?.compare(wanted).filter(|order| order.is_eq())?;
        world.find_by_index(component.id(), indexed, &*sample)
    }

    /// How many links an entity has at this end, if it has any.
    fn degree(&mut self, kind: Kind, end: End) -> f64 {
        let world = self.context.world;
        let degree = |component| {
            let links = world.link_index(component);
            let ends = if end == End::Source {
                self.count(component)
            } else {
                links.target_count() as f64
            };
            links.len() as f64 / ends.max(1.0)
        };
        match kind {
            Some(_) => kind.into_iter().map(degree).sum(),
            None => world.link_components().map(degree).sum(),
        }
    }

    pub(super) fn target_count(&self, kind: ComponentId) -> usize {
        self.context.world.link_index(kind).target_count()
    }

    fn entities(&self) -> f64 {
        self.context.world.len() as f64
    }

    fn count(&mut self, component: ComponentId) -> f64 {
        *self.counts.entry(component).or_insert_with(|| self.context.world.count(component)) as f64
    }

    fn share(&mut self, component: ComponentId) -> f64 {
        self.count(component) / self.entities().max(1.0)
    }
}
