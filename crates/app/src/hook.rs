//! Hooks: tools that borrow the whole app between its steps.

use std::any::{Any, TypeId};
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::{App, AppError, Phase};

/// A tool that is lent the whole app in every tick, and stands in for each of its steps.
///
/// Hooks nest in the order added: a step that a hook takes goes through the hooks added after it,
/// and the last of those runs the systems.
///
/// ```
/// # use shoal_app::*;
/// use std::{any::Any, time::Duration};
///
/// struct DoubleSpeed;
///
/// impl Hook for DoubleSpeed {
///     fn step(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), AppError> {
///         app.step_with(argument)?;
///         app.step_with(argument)
///     }
/// }
///
/// let mut app = App::new();
/// app.set_step(Duration::from_millis(10)).add_hook(DoubleSpeed).tick(Duration::from_millis(30))?;
/// assert_eq!(app.world().resource::<Time>().steps(), 6);
/// # Ok::<(), AppError>(())
/// ```
pub trait Hook: Any + Send {
    /// Called once in each tick before its steps, also while the app is paused or no step is due.
    /// Plugins have built and startup has run by then.
    ///
    /// # Errors
    /// An error, such as [`AppError::Hook`], ends the tick.
    fn tick(&mut self, app: &mut App) -> Result<(), AppError> {
        let _ = app;
        Ok(())
    }

    /// Called in place of each step that is due in a tick, or that [`App::step`] asks for. It may work
    /// before and after the step, skip it, or take several.
    ///
    /// # Errors
    /// An error ends the tick.
    fn step(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), AppError> {
        app.step_with(argument)
    }
}

#[derive(Default)]
pub(crate) struct Hooks {
    /// In the order added, which is that of their numbers.
    slots: Vec<Slot>,
    added: u64,
    /// The number of the innermost hook that is running, or 0.
    running: u64,
}

struct Slot {
    number: u64,
    type_id: TypeId,
    /// `None` while the hook runs.
    hook: Option<Box<dyn Hook>>,
}

impl Hooks {
    /// The number of the first idle hook that was added after hook `number`.
    fn after(&self, number: u64) -> Option<u64> {
        let later = self.slots.iter().find(|slot| slot.number > number && slot.hook.is_some());
        later.map(|slot| slot.number)
    }

    fn find<H: Hook>(&self) -> Option<usize> {
        self.slots.iter().position(|slot| slot.type_id == TypeId::of::<H>() && slot.hook.is_some())
    }

    fn slot(&mut self, number: u64) -> &mut Option<Box<dyn Hook>> {
        let slot = self.slots.iter_mut().find(|slot| slot.number == number);
        &mut slot.expect("a hook cannot be removed while it runs").hook
    }
}

/// The methods that take a type find the first hook of that type, unless it is the one that is running.
impl App {
    /// Adds a hook, inside those added before.
    pub fn add_hook<H: Hook>(&mut self, hook: H) -> &mut Self {
        self.hooks.added += 1;
        let (number, type_id) = (self.hooks.added, TypeId::of::<H>());
        self.hooks.slots.push(Slot { number, type_id, hook: Some(Box::new(hook)) });
        self
    }

    /// The hook of this type.
    pub fn hook<H: Hook>(&self) -> Option<&H> {
        let hook: &dyn Any = self.hooks.slots[self.hooks.find::<H>()?].hook.as_deref()?;
        hook.downcast_ref()
    }

    /// Calls `work` with the hook of this type and the app, as if in one of the hook's own turns.
    ///
    /// ```
    /// # use shoal_app::*;
    /// struct Budget(u32);
    /// impl Hook for Budget {}
    ///
    /// let mut app = App::new();
    /// app.add_hook(Budget(3));
    /// app.with_hook(|budget: &mut Budget, app| (0..budget.0).try_for_each(|_| app.step())).unwrap()?;
    /// assert_eq!(app.world().resource::<Time>().steps(), 3);
    /// assert!(app.remove_hook::<Budget>().is_some() && app.hook::<Budget>().is_none());
    /// # Ok::<(), AppError>(())
    /// ```
    pub fn with_hook<H: Hook, R>(&mut self, work: impl FnOnce(&mut H, &mut App) -> R) -> Option<R> {
        let number = self.hooks.slots[self.hooks.find::<H>()?].number;
        self.lend(number, |hook, app| {
            (hook as &mut dyn Any).downcast_mut().map(|hook| work(hook, app))
        })
    }

    /// Takes out the hook of this type.
    pub fn remove_hook<H: Hook>(&mut self) -> Option<H> {
        let hook: Box<dyn Any> = self.hooks.slots.remove(self.hooks.find::<H>()?).hook?;
        hook.downcast().ok().map(|hook| *hook)
    }

    /// As [`step`](Self::step), with an argument for `Arg` and `ArgMut` parameters.
    pub fn step_with(&mut self, argument: &mut dyn Any) -> Result<(), AppError> {
        match self.hooks.after(self.hooks.running) {
            Some(number) => {
                self.prepare(argument)?;
                self.lend(number, |hook, app| hook.step(app, argument))
            }
            None => self.run_phase_with(Phase::FixedUpdate, argument),
        }
    }

    pub(crate) fn tick_hooks(&mut self) -> Result<(), AppError> {
        let mut last = self.hooks.running;
        while let Some(number) = self.hooks.after(last) {
            self.lend(number, |hook, app| hook.tick(app))?;
            last = number;
        }
        Ok(())
    }

    /// Takes an idle hook out of the app while `work` has both, and puts it back even after a panic.
    fn lend<R>(&mut self, number: u64, work: impl FnOnce(&mut dyn Hook, &mut App) -> R) -> R {
        let mut hook = self.hooks.slot(number).take().expect("the hook is idle");
        let outer = mem::replace(&mut self.hooks.running, number);
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut *hook, self)));
        self.hooks.running = outer;
        *self.hooks.slot(number) = Some(hook);
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }
}
