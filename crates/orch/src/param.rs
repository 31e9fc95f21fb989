//! The trait through which systems reach the state, and what it is handed.

use std::any::{Any, TypeId};
use std::ptr::NonNull;

use crate::{Access, ParamError, ReaderKey, Role};

/// Something that a system can ask for. Tuples of parameters are parameters too.
///
/// One run of a system calls [`check`](Self::check), then [`fetch`](Self::fetch) (any number of
/// times inside a [`ParamSet`](crate::ParamSet)), then [`finish`](Self::finish). Their callers
/// promise that the cache came from [`init`](Self::init) on a state with the same
/// [id](crate::State::id), and that nothing which conflicts with the declared access is in use.
///
/// # Safety
/// Those three methods, and the item, must touch only what `init` declared.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a system's parameter",
    note = "wrap a resource in `Res` or `ResMut`, and derive `SystemParam` for a struct of them"
)]
pub unsafe trait SystemParam<S: 'static> {
    /// What is kept between runs. For Shoal's own parameters, the type may change.
    type Cache: Send + 'static;
    /// `Self`, borrowing for one run.
    type Item<'a>;

    /// Declares the access and builds the cache, before the first run.
    fn init(state: &mut S, setup: &mut Setup) -> Self::Cache;

    /// Brings the cache up to date after the state's [epoch](crate::State::epoch) changed.
    fn refresh(_cache: &mut Self::Cache, _state: &mut S) {}

    /// Says whether the item can be fetched. If not, the system does not run.
    ///
    /// # Safety
    /// See the trait.
    #[inline]
    unsafe fn check(_cache: &mut Self::Cache, _context: Context<'_, S>) -> Result<(), ParamError> {
        Ok(())
    }

    /// Makes the item.
    ///
    /// # Safety
    /// See the trait; `check` must have passed in this run.
    unsafe fn fetch<'a>(cache: &'a mut Self::Cache, context: Context<'a, S>) -> Self::Item<'a>;

    /// Called when the system has returned.
    ///
    /// # Safety
    /// See the trait.
    #[inline]
    unsafe fn finish(_cache: &mut Self::Cache, _context: Context<'_, S>) {}

    /// Applies [deferred](Setup::defer) work, at a sync point. Earlier work of that sync point may
    /// have swapped the state for another.
    fn apply(_cache: &mut Self::Cache, _state: &mut S) {}

    /// Drops deferred work, after a run that was cut short.
    fn discard(_cache: &mut Self::Cache) {}

    /// Takes the system's input out of a `&mut Option<T>`, if this parameter is an `In<T>`.
    #[doc(hidden)]
    fn give_input(_cache: &mut Self::Cache, _input: &mut dyn Any) {}
}

/// The parameter `P` as a system receives it.
pub type ParamItem<'a, P, S> = <P as SystemParam<S>>::Item<'a>;

/// Collects what one system's parameters declare.
#[derive(Debug)]
pub struct Setup {
    name: String,
    role: Role,
    /// The key that the next parameter gets, if the role has keys.
    key: Option<ReaderKey>,
    scope: Option<u64>,
    pub(crate) access: Access,
    /// What orders the system among others, but is no conflict within it.
    pub(crate) ordering: Access,
    pub(crate) deferred: bool,
    pub(crate) pinned: bool,
}

impl Setup {
    pub(crate) fn new(name: &str, role: Role, key: Option<ReaderKey>, scope: Option<u64>) -> Self {
        let (name, access, ordering) = (name.to_owned(), Access::new(), Access::new());
        Self { name, role, key, scope, access, ordering, deferred: false, pinned: false }
    }

    /// Adds one parameter's access.
    ///
    /// # Panics
    /// If it conflicts with an earlier parameter of the system.
    pub fn declare(&mut self, access: Access) {
        if let Some(key) = self.access.conflict(&access) {
            let both_write = [&self.access, &access].iter().all(|a| a.writes().any(|k| k == key));
            let (system, role, name) = (&self.name, key.role(), key.name());
            let problem = if both_write { "twice writes" } else { "both reads and writes" };
            let mut uses = self.access.uses.iter().chain(&access.uses);
            let filtered = uses.all(|used| used.key != key || !used.filter.is_any());
            let fix = if filtered { "add `Without<..>` to one query" } else { "ask for it once" };
            panic!("system `{system}` {problem} {role} `{name}`; {fix}, or use a `ParamSet`");
        }
        self.access.merge(access);
    }

    /// Keeps the system apart from those that conflict with `access`, which it need not use and
    /// which its own parameters may overlap.
    pub fn order_by(&mut self, access: Access) {
        self.ordering.merge(access);
    }

    /// Asks for [`SystemParam::apply`] to be called at the sync point after each run.
    pub fn defer(&mut self) {
        self.deferred = true;
    }

    /// Keeps the system on the thread that runs its schedule.
    pub fn pin(&mut self) {
        self.pinned = true;
    }

    /// A new key under which a parameter can keep a cursor in the state, as a [`ReaderKey`] or as
    /// its text. `None` if the system [only presents](Self::is_presentation).
    #[doc(hidden)]
    pub fn cursor_key<K: From<ReaderKey>>(&mut self) -> Option<K> {
        let next = self.key.as_mut()?;
        let key = next.clone();
        next.parameter += 1;
        Some(key.into())
    }

    /// The role of the system's schedule.
    #[doc(hidden)]
    pub fn role(&self) -> Role {
        self.role
    }

    /// Whether the system must leave no trace in the state: it only presents, or runs just once.
    pub fn is_presentation(&self) -> bool {
        self.key.is_none()
    }

    /// The value given to `in_scope`.
    #[doc(hidden)]
    pub fn scope(&self) -> Option<u64> {
        self.scope
    }

    /// The system's name, for messages.
    pub fn system_name(&self) -> &str {
        &self.name
    }
}

/// What a parameter is fetched from.
pub struct Context<'a, S> {
    pub(crate) state: &'a S,
    pub(crate) argument: Argument,
}

impl<'a, S> Context<'a, S> {
    /// The state, which other systems may be using at the same time.
    #[inline]
    pub fn state(self) -> &'a S {
        self.state
    }
}

impl<S> Clone for Context<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Context<'_, S> {}

/// The caller's argument, which the caller keeps borrowed for the whole run.
#[derive(Clone, Copy)]
pub struct Argument {
    value: NonNull<()>,
    id: TypeId,
}

// SAFETY: only `Arg`, which needs a `Sync` type, and `ArgMut`, which pins its system to the calling
// thread, follow the pointer.
unsafe impl Send for Argument {}
// SAFETY: as for `Send`.
unsafe impl Sync for Argument {}

impl Argument {
    pub(crate) fn new(value: &mut dyn Any) -> Self {
        Self { id: (*value).type_id(), value: NonNull::from(value).cast() }
    }

    #[inline]
    pub(crate) fn get<T: 'static>(self) -> Option<NonNull<T>> {
        (self.id == TypeId::of::<T>()).then_some(self.value.cast())
    }
}

macro_rules! tuple_param {
    ($($P:ident $i:tt)*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        // SAFETY: every member declares its own access, and `Setup` refuses conflicts among them.
        unsafe impl<S: 'static, $($P: SystemParam<S>),*> SystemParam<S> for ($($P,)*) {
            type Cache = ($($P::Cache,)*);
            type Item<'a> = ($($P::Item<'a>,)*);

            fn init(state: &mut S, setup: &mut Setup) -> Self::Cache {
                ($($P::init(state, setup),)*)
            }

            fn refresh(cache: &mut Self::Cache, state: &mut S) {
                $($P::refresh(&mut cache.$i, state);)*
            }

            #[inline]
            unsafe fn check(
                cache: &mut Self::Cache,
                context: Context<'_, S>,
            ) -> Result<(), ParamError> {
                // SAFETY: the caller's promise covers each member.
                $(unsafe { $P::check(&mut cache.$i, context) }?;)*
                Ok(())
            }

            #[inline]
            unsafe fn fetch<'a>(
                cache: &'a mut Self::Cache,
                context: Context<'a, S>,
            ) -> Self::Item<'a> {
                // SAFETY: the caller's promise covers each member.
                ($(unsafe { $P::fetch(&mut cache.$i, context) },)*)
            }

            #[inline]
            unsafe fn finish(cache: &mut Self::Cache, context: Context<'_, S>) {
                // SAFETY: the caller's promise covers each member.
                $(unsafe { $P::finish(&mut cache.$i, context) };)*
            }

            fn apply(cache: &mut Self::Cache, state: &mut S) {
                $($P::apply(&mut cache.$i, state);)*
            }

            fn discard(cache: &mut Self::Cache) {
                $($P::discard(&mut cache.$i);)*
            }

            fn give_input(cache: &mut Self::Cache, input: &mut dyn Any) {
                $($P::give_input(&mut cache.$i, input);)*
            }
        }
    };
}

for_tuples!(tuple_param);
