//! What parallel loops write to, so that their results come out in a repeatable order.

use alloc::vec::Vec;

use shoal_comp::for_each_tuple;

/// An output of a parallel loop, which lends a part to each chunk and joins the parts in order.
///
/// Chunks do not depend on the number of threads, so neither does the result: even a sum of floats
/// is repeatable. See [`par_for_each_with`](crate::Query::par_for_each_with).
pub trait Split {
    /// What one chunk's entities share.
    type Part: Send;

    /// Lends exactly `count` parts, in the chunks' visiting order.
    fn split(&mut self, count: usize) -> &mut [Self::Part];

    /// Takes in the parts lent last. It is not called if the loop panics.
    fn join(&mut self) {}
}

/// Each chunk gets a new element at the end.
impl<T: Default + Send> Split for Vec<T> {
    type Part = T;

    fn split(&mut self, count: usize) -> &mut [T] {
        let start = self.len();
        self.resize_with(start + count, T::default);
        &mut self[start..]
    }
}

/// Folds a value in a parallel loop. Each chunk starts from the identity, and the chunks' values
/// are combined in visiting order.
///
/// ```
/// # use {shoal_ent::Store as World, shoal_macros::Component, shoal_query::*};
/// #[derive(Component)]
/// struct Mass(f32);
///
/// let mut world = World::new();
/// (0..10_000).for_each(|_| _ = world.spawn(Mass(0.5)));
/// let mut masses = QueryState::<&Mass>::new(&mut world);
///
/// let mut total = Fold::new(0.0, |a, b| a + b);
/// masses.query(&world).par_for_each_with(&mut total, |sum, mass| *sum += mass.0);
/// assert_eq!(total.into_inner(), 5_000.0);
/// ```
#[derive(Debug)]
pub struct Fold<T, F> {
    identity: T,
    /// The values of the chunks of every loop so far.
    parts: Vec<T>,
    combine: F,
}

impl<T: Clone + Send, F: FnMut(T, T) -> T> Fold<T, F> {
    /// A fold whose `identity`, such as zero for a sum, changes nothing that it is combined with.
    pub fn new(identity: T, combine: F) -> Self {
        Self { identity, parts: Vec::new(), combine }
    }

    /// The folded value.
    pub fn into_inner(self) -> T {
        self.parts.into_iter().fold(self.identity, self.combine)
    }
}

impl<T: Clone + Send, F> Split for Fold<T, F> {
    type Part = T;

    fn split(&mut self, count: usize) -> &mut [T] {
        let start = self.parts.len();
        self.parts.resize(start + count, self.identity.clone());
        &mut self.parts[start..]
    }
}

/// A tuple of up to 16 `&mut` to [`Split`]s, for
/// [`par_for_each_into`](crate::Query::par_for_each_into). Sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of a parallel loop's outputs",
    note = "pass each by `&mut`, as in `(&mut commands, &mut hits, &mut total)`"
)]
pub trait Outputs: sealed::Sealed {
    /// A `&mut` to one chunk's part of each output.
    type Parts<'a>;

    #[doc(hidden)]
    type Lent: Sync;

    #[doc(hidden)]
    fn split(&mut self, count: usize) -> Self::Lent;

    /// # Safety
    /// `index` is below the count that was lent, the outputs have not been used since, and nothing
    /// else uses these parts during `'a`.
    #[doc(hidden)]
    unsafe fn parts<'a>(lent: &Self::Lent, index: usize) -> Self::Parts<'a>;

    #[doc(hidden)]
    fn join(&mut self);
}

/// The parts that one output has lent, which threads share out by chunk.
pub struct LentParts<T>(*mut T);

// SAFETY: the callers of `get` give each part to one thread at a time, and parts are `Send`.
unsafe impl<T: Send> Sync for LentParts<T> {}

impl<T> LentParts<T> {
    pub(crate) fn of(output: &mut impl Split<Part = T>, count: usize) -> Self {
        let parts = output.split(count);
        assert!(parts.len() == count, "`Split::split` must lend as many parts as it is asked for");
        Self(parts.as_mut_ptr())
    }

    /// # Safety
    /// As for [`Outputs::parts`].
    #[inline(always)]
    pub(crate) unsafe fn get<'a>(&self, index: usize) -> &'a mut T {
        // SAFETY: the part is within the lent slice, and is the caller's alone.
        unsafe { &mut *self.0.add(index) }
    }
}

macro_rules! tuple_outputs {
    ($($name:ident $index:tt)*) => {
        impl<$($name),*> sealed::Sealed for ($(&mut $name,)*) {}

        #[allow(clippy::unused_unit, unused_variables, unused_unsafe)]
        impl<$($name: Split<Part: 'static>),*> Outputs for ($(&mut $name,)*) {
            type Parts<'a> = ($(&'a mut $name::Part,)*);
            type Lent = ($(LentParts<$name::Part>,)*);

            fn split(&mut self, count: usize) -> Self::Lent {
                ($(LentParts::of(self.$index, count),)*)
            }

            #[inline(always)]
            unsafe fn parts<'a>(lent: &Self::Lent, index: usize) -> Self::Parts<'a> {
                // SAFETY: the caller's promise covers each output.
                unsafe { ($(lent.$index.get(index),)*) }
            }

            fn join(&mut self) {
                $(self.$index.join();)*
            }
        }
    };
}
for_each_tuple!(tuple_outputs);

mod sealed {
    pub trait Sealed {}
}
