//! Working out how each state changes, and running the systems of those changes.

use std::any::{Any, type_name};
use std::marker::PhantomData;

use shoal_ids::Entity;
use shoal_orch::__private::StoredSystem;
use shoal_orch::{Role, RunErrorKind};
use shoal_reg::{IncludeDisabled, Register, Schedule, World};

use super::{AddedState, DespawnOnExit, NextState, State, States};
use crate::AppError;
use crate::run::run_startup;

/// What decides a state's value.
pub(super) enum Rule<S> {
    /// `NextState` does, from this first value on.
    Root(S),
    /// As for a root, but the state exists only while the function holds.
    Sub(S, Box<dyn Fn(&World) -> bool + Send>),
    Computed(StoredSystem<World, Option<S>>),
}

/// When a schedule of a state runs.
#[derive(PartialEq)]
pub(super) enum When<S> {
    Exit(S),
    Transition(S, S),
    Enter(S),
}

/// The parts of a change of state, in the order in which they run.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Exit,
    Transition,
    Enter,
}

pub(super) struct Machine<S> {
    /// `None` if the state has been given systems, but has not been added yet.
    rule: Option<Rule<S>>,
    schedules: Vec<(When<S>, Schedule)>,
    /// The value before and after the change that is being applied.
    change: [Option<S>; 2],
}

trait AnyMachine: Any + Send {
    fn is_root(&self) -> bool;
    fn is_computed(&self) -> bool;
    /// Gives the state its new value, and tells whether that is a change.
    fn advance(&mut self, world: &mut World) -> Result<bool, AppError>;
    fn run(
        &mut self,
        part: Part,
        world: &mut World,
        argument: &mut dyn Any,
    ) -> Result<(), AppError>;
    /// Puts the state back to before it was first entered.
    fn reset(&self, world: &mut World);
}

/// An app's states: the roots, and then the others in the order added.
#[derive(Default)]
pub(crate) struct Machines {
    all: Vec<Box<dyn AnyMachine>>,
    at_rest: Option<Rest>,
}

/// What is known after a step in which no state had anything to do.
#[derive(Clone, Copy)]
struct Rest {
    /// The world's count of changes to every `State` and `NextState`.
    changes: (u64, u64),
    /// How many states come before the first computed one. They depend on those resources alone.
    resting: usize,
}

impl Machines {
    pub(super) fn of<S: States>(&mut self) -> &mut Machine<S> {
        self.at_rest = None;
        let index = self.position::<S>();
        (&mut *self.all[index] as &mut dyn Any).downcast_mut().expect("it was found by type")
    }

    /// Sets the rule of `S`, and gives the world what the state needs if it lacks that.
    pub(super) fn add<S: States>(&mut self, world: &mut World, rule: Rule<S>) {
        world.register::<(State<S>, NextState<S>, DespawnOnExit<S>)>();
        world.insert_resource(AddedState::<S>(PhantomData));
        let machine = self.of();
        machine.rule = Some(rule);
        if !world.get_resource::<State<S>>().is_some_and(|state| state.entered) {
            machine.reset(world);
        }
        let index = self.position::<S>();
        self.all[index..].rotate_left(1);
        self.all.sort_by_key(|machine| !machine.is_root());
    }

    pub(super) fn has_rule<S: States>(&mut self) -> bool {
        self.of::<S>().rule.is_some()
    }

    /// Changes every state, runs the systems of those changes, and tells whether there were any.
    ///
    /// The systems run also after one has failed, since the states have changed already.
    pub(crate) fn apply(
        &mut self,
        world: &mut World,
        argument: &mut dyn Any,
    ) -> Result<bool, AppError> {
        let (mut changed, mut result) = (false, Ok(()));
        let changes = world.counted_changes();
        let rest = self.at_rest.take().filter(|rest| rest.changes == changes);
        let resting = rest.map_or(0, |rest| rest.resting);
        for machine in &mut self.all[resting..] {
            result = result.and(machine.advance(world).map(|advanced| changed |= advanced));
        }
        if !changed && result.is_ok() && world.counted_changes() == changes {
            let more = self.all[resting..].iter().take_while(|machine| !machine.is_computed());
            self.at_rest = Some(Rest { changes, resting: resting + more.count() });
        }
        if changed {
            // A sub-state is left before the state around it, and entered after.
            for machine in self.all.iter_mut().rev() {
                result = result.and(machine.run(Part::Exit, world, argument));
            }
            for part in [Part::Transition, Part::Enter] {
                for machine in &mut self.all {
                    result = result.and(machine.run(part, world, argument));
                }
            }
        }
        result.map(|()| changed)
    }

    pub(crate) fn reset(&self, world: &mut World) {
        self.all.iter().for_each(|machine| machine.reset(world));
    }

    fn position<S: States>(&mut self) -> usize {
        self.all
            .iter()
            .position(|machine| (&**machine as &dyn Any).is::<Machine<S>>())
            .unwrap_or_else(|| {
                self.all.push(Box::new(Machine::<S> {
                    rule: None,
                    schedules: Vec::new(),
                    change: [None, None],
                }));
                self.all.len() - 1
            })
    }
}

impl<S: States> Machine<S> {
    pub(super) fn schedule(&mut self, when: When<S>) -> &mut Schedule {
        let index =
            self.schedules.iter().position(|(known, _)| *known == when).unwrap_or_else(|| {
                // As for startup, each run has new cursors, so that it reads the same in a replay.
                self.schedules.push((when, Schedule::new().with_role(Role::Startup)));
                self.schedules.len() - 1
            });
        &mut self.schedules[index].1
    }

    /// The value that the state should have now, given the one that it has.
    fn wanted(
        &mut self,
        world: &mut World,
        state: Option<&State<S>>,
    ) -> Result<Option<S>, AppError> {
        let value = state.map(|state| state.value.clone());
        Ok(match self.rule.as_mut().ok_or(AppError::UndefinedState(type_name::<S>()))? {
            // The first value is entered before any other, which waits for the next step.
            Rule::Root(first) if !state.is_some_and(|state| state.entered) => {
                if !world.has_resource::<NextState<S>>() {
                    world.insert_resource(NextState::<S>(None));
                }
                value.or(Some(first.clone()))
            }
            Rule::Root(_) => take_next(world).or(value),
            Rule::Sub(first, exists) => {
                take_next(world).or(value).or(Some(first.clone())).filter(|_| exists(world))
            }
            Rule::Computed(system) => match system.call(world, ()) {
                Err(error)
                    if matches!(error.kind(), RunErrorKind::Param | RunErrorKind::Skipped) =>
                {
                    None
                }
                value => value?,
            },
        })
    }
}

/// Takes the value that was asked for. It writes only if there is one, or the resource is absent.
fn take_next<S: States>(world: &mut World) -> Option<S> {
    match world.get_resource::<NextState<S>>() {
        Some(NextState(None)) => None,
        _ => world.insert_resource(NextState::<S>(None))?.0,
    }
}

impl<S: States> AnyMachine for Machine<S> {
    fn is_root(&self) -> bool {
        matches!(self.rule, Some(Rule::Root(_)))
    }

    fn is_computed(&self) -> bool {
        matches!(self.rule, Some(Rule::Computed(_)))
    }

    fn advance(&mut self, world: &mut World) -> Result<bool, AppError> {
        self.change = [None, None];
        let state = world.get_resource::<State<S>>().cloned();
        let new = self.wanted(world, state.as_ref())?;
        let old = state.filter(|state| state.entered).map(|state| state.value);
        if old == new {
            return Ok(false);
        }
        match new.clone() {
            Some(value) => world.insert_resource(State { value, entered: true }),
            None => world.remove_resource(),
        };
        self.change = [old, new];
        Ok(true)
    }

    fn run(
        &mut self,
        part: Part,
        world: &mut World,
        argument: &mut dyn Any,
    ) -> Result<(), AppError> {
        let when = match (part, self.change.clone()) {
            (Part::Exit, [Some(old), _]) => When::Exit(old),
            (Part::Transition, [Some(old), Some(new)]) => When::Transition(old, new),
            (Part::Enter, [_, Some(new)]) => When::Enter(new),
            _ => return Ok(()),
        };
        let schedule = self.schedules.iter_mut().find(|(known, _)| *known == when);
        let result =
            schedule.map_or(Ok(()), |(_, schedule)| run_startup(schedule, world, argument));
        if let When::Exit(old) = when {
            let tied = world.query::<(Entity, &DespawnOnExit<S>)>().filter::<IncludeDisabled>();
            let ending: Vec<_> =
                tied.iter().filter(|(_, tie)| tie.0 == old).map(|(entity, _)| entity).collect();
            world.select_entities(&ending).despawn();
        }
        result
    }

    fn reset(&self, world: &mut World) {
        match &self.rule {
            Some(Rule::Root(first)) => {
                world.insert_resource(State { value: first.clone(), entered: false })
            }
            _ => world.remove_resource(),
        };
        if matches!(self.rule, Some(Rule::Root(_) | Rule::Sub(..))) {
            world.insert_resource(NextState::<S>(None));
        }
    }
}
