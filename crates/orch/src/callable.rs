//! One system that is kept outside any schedule, and run on demand.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use crate::config::Content;
use crate::executor::Executor;
use crate::node::{BoxedSystem, Node};
use crate::param::Argument;
use crate::state::AbandonOnPanic;
use crate::{IntoSystem, RunError, State, SystemWork, Systems};

/// A system with its conditions, which keeps its `Local`s and cursors between calls.
///
/// The cursors are kept in the state, as a simulation schedule's are, but a call is not a step.
pub struct Callable<S>(Executor<S>);

impl<S: State> Callable<S> {
    /// Keeps `system`, which plays the part that `role` names, such as "an observer".
    ///
    /// # Panics
    /// If it is a tuple or a set, or has an ordering constraint.
    #[track_caller]
    pub fn new(system: Systems<S>, role: &str) -> Self {
        let (Content::System(boxed, _), []) = (system.content, &system.rules[..]) else {
            panic!("{role} is a single system with no order; add each one by itself");
        };
        let mut node = Node::new(boxed.name.clone(), Some(boxed));
        node.add_conditions(system.conditions);
        Self::of_node(node)
    }

    fn of_node(node: Node<S>) -> Self {
        let mut executor = Executor::new(None);
        executor.push(node);
        Self(executor)
    }

    /// The system's name.
    pub fn name(&self) -> &str {
        &self.0.nodes[0].name
    }

    /// Initialises the parameters, unless they are ready for `state`.
    pub fn initialize(&mut self, state: &mut S) -> Result<(), RunError> {
        if self.0.needs_init(state) { self.0.init(state) } else { Ok(()) }
    }

    /// Runs the system if its conditions hold, and applies its deferred work.
    pub fn call(&mut self, state: &mut S, argument: &mut dyn Any) -> Result<(), RunError> {
        self.call_with_input(state, argument, &mut ())
    }

    fn call_with_input(
        &mut self,
        state: &mut S,
        argument: &mut dyn Any,
        input: &mut dyn Any,
    ) -> Result<(), RunError> {
        self.initialize(state)?;
        // Giving the input can drop an unused one, which is users' code but cannot reach the state.
        self.0.nodes[0].give_input(input);
        self.0.begin_call(state)?;
        let (state, nodes) = (&mut *AbandonOnPanic(state), &self.0.nodes);
        let end = state.is_watched().then(|| SystemWork::start(state, &nodes[0].name, false));
        // SAFETY: the executor was just validated, the node and the state are borrowed exclusively,
        // and this thread owns the argument.
        let result = unsafe { nodes[0].run_alone(nodes, state, Argument::new(argument)) };
        end.into_iter().for_each(|end| state.watch(end));
        if self.0.nodes[0].deferred {
            self.0.apply(0, state);
        }
        self.0.end();
        result
    }
}

/// A [`Callable`] that takes an input, and whose output goes to its caller.
pub struct StoredSystem<S, O> {
    callable: Callable<S>,
    /// Where the system leaves its output, since a node's body returns nothing.
    output: Arc<Mutex<Option<O>>>,
}

impl<S: State, O: Send + 'static> StoredSystem<S, O> {
    /// Keeps `system`.
    pub fn new<M, F: IntoSystem<S, M, Output = O>>(system: F) -> Self {
        Self::named(F::name(), system)
    }

    /// Keeps `system`, with `name` for its messages and cursors.
    pub fn named<M, F: IntoSystem<S, M, Output = O>>(name: &str, system: F) -> Self {
        let output = Arc::new(Mutex::new(None));
        let slot = output.clone();
        let body = system.into_body(move |value| {
            *slot.lock().unwrap_or_else(PoisonError::into_inner) = Some(value);
            Ok(())
        });
        let boxed = BoxedSystem::new(name, body, F::EXCLUSIVE);
        let mut node = Node::new(name.to_owned(), Some(boxed));
        node.skips_quietly = false;
        Self { callable: Callable::of_node(node), output }
    }

    /// See [`Callable::initialize`].
    pub fn initialize(&mut self, state: &mut S) -> Result<(), RunError> {
        self.callable.initialize(state)
    }

    /// Runs the system with `input`, applies its deferred work, and gives its output.
    pub fn call<I: 'static>(&mut self, state: &mut S, input: I) -> Result<O, RunError> {
        self.callable.call_with_input(state, &mut (), &mut Some(input))?;
        let output = self.output.lock().unwrap_or_else(PoisonError::into_inner).take();
        Ok(output.expect("the system ran"))
    }
}
