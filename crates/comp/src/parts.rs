//! The one shape that every bundle is reduced to, so that users' impls need no trust.

use crate::storage::Storage;
use crate::tracking::Tracking;
use crate::{Component, ComponentKey, for_each_tuple};

/// [`One`] component, or a tuple of `Parts`. Sealed: storage relies on what it reports.
///
/// Every function goes through the components in the same order.
pub trait Parts: sealed::Sealed + Send + Sync + Sized + 'static {
    /// How many components there are.
    const COUNT: usize;
    /// Whether all live in tables, with no row stamps.
    const PLAIN: bool;
    /// Whether all live in sparse sets.
    const SPARSE: bool;
    /// Whether any requires other components.
    const REQUIRES: bool;

    /// The start of a column for each component.
    type Columns: Copy;
    /// A slice for each component.
    type Slices<'a>;

    /// Reports each component with its offset, given that `Self` starts at `offset`.
    fn visit(offset: usize, visit: &mut impl FnMut(ComponentKey, usize));

    /// Gives `sink` the projection from a `Whole` to each component, given the one to `Self`.
    fn project<Whole: 'static>(
        projection: impl Projection<Whole, Self>,
        sink: &mut impl Projections<Whole>,
    );

    /// Asks `next` for each component's column.
    fn columns(next: &mut impl FnMut() -> *mut u8) -> Self::Columns;

    /// Moves each component into its column.
    ///
    /// # Safety
    /// Each column is aligned for its component and has room at `row`.
    unsafe fn write(self, columns: Self::Columns, row: usize);

    /// Writes four rows from `row` on, column by column, which lets the compiler merge the stores.
    ///
    /// # Safety
    /// As for [`Self::write`], for each of the rows.
    unsafe fn write_four(rows: [Self; 4], columns: Self::Columns, row: usize);

    /// Moves each component out of its column.
    ///
    /// # Safety
    /// Each column holds a value at `row`, which is never used again.
    unsafe fn read(columns: Self::Columns, row: usize) -> Self;

    /// Views the columns as slices.
    ///
    /// # Safety
    /// Each column holds `len` values, which nothing else refers to during `'a`.
    unsafe fn slices<'a>(columns: Self::Columns, len: usize) -> Self::Slices<'a>;
}

/// A function that takes one part out of a whole.
pub trait Projection<Whole, Part>: Fn(Whole) -> Part + Copy + Send + Sync + 'static {}

impl<Whole, Part, F: Fn(Whole) -> Part + Copy + Send + Sync + 'static> Projection<Whole, Part>
    for F
{
}

/// Receives what [`Parts::project`] finds.
pub trait Projections<Whole> {
    /// Takes the projection to one component.
    fn add<C: Component>(&mut self, projection: impl Projection<Whole, C>);
}

/// A single component, as [`Parts`].
#[derive(Debug)]
#[repr(transparent)]
pub struct One<C>(pub(crate) C);

impl<C> sealed::Sealed for One<C> {}

impl<C: Component> Parts for One<C> {
    const COUNT: usize = 1;
    const PLAIN: bool = C::Storage::KIND.is_table() && !C::Tracking::TRACKED;
    const SPARSE: bool = !C::Storage::KIND.is_table();
    const REQUIRES: bool = C::REQUIRES;

    type Columns = *mut C;
    type Slices<'a> = &'a mut [C];

    #[inline(always)]
    fn visit(offset: usize, visit: &mut impl FnMut(ComponentKey, usize)) {
        visit(ComponentKey::of::<C>(), offset);
    }

    fn project<Whole: 'static>(
        projection: impl Projection<Whole, Self>,
        sink: &mut impl Projections<Whole>,
    ) {
        sink.add::<C>(move |whole: Whole| projection(whole).0);
    }

    #[inline(always)]
    fn columns(next: &mut impl FnMut() -> *mut u8) -> *mut C {
        next().cast()
    }

    #[inline(always)]
    unsafe fn write(self, column: *mut C, row: usize) {
        // SAFETY: the caller vouches for the room.
        unsafe { column.add(row).write(self.0) }
    }

    #[inline(always)]
    unsafe fn write_four(rows: [Self; 4], column: *mut C, row: usize) {
        // SAFETY: the caller vouches for the room, and `One<C>` is laid out as `C`.
        unsafe { column.add(row).cast::<[Self; 4]>().write(rows) }
    }

    #[inline(always)]
    unsafe fn read(column: *mut C, row: usize) -> Self {
        // SAFETY: the caller gives up the value.
        Self(unsafe { column.add(row).read() })
    }

    #[inline(always)]
    unsafe fn slices<'a>(column: *mut C, len: usize) -> &'a mut [C] {
        // SAFETY: the caller vouches for the values, and for sole access.
        unsafe { core::slice::from_raw_parts_mut(column, len) }
    }
}

macro_rules! tuple_parts {
    ($($name:ident $index:tt)*) => {
        impl<$($name),*> sealed::Sealed for ($($name,)*) {}

        #[allow(clippy::unused_unit, unused_variables, unused_unsafe)]
        impl<$($name: Parts),*> Parts for ($($name,)*) {
            const COUNT: usize = 0 $(+ $name::COUNT)*;
            const PLAIN: bool = true $(&& $name::PLAIN)*;
            const SPARSE: bool = true $(&& $name::SPARSE)*;
            const REQUIRES: bool = false $(|| $name::REQUIRES)*;

            type Columns = ($($name::Columns,)*);
            type Slices<'a> = ($($name::Slices<'a>,)*);

            #[inline(always)]
            fn visit(offset: usize, visit: &mut impl FnMut(ComponentKey, usize)) {
                $($name::visit(offset + core::mem::offset_of!(Self, $index), visit);)*
            }

            fn project<Whole: 'static>(projection: impl Projection<Whole, Self>, sink: &mut impl Projections<Whole>) {
                $($name::project(move |whole: Whole| projection(whole).$index, sink);)*
            }

            #[inline(always)]
            fn columns(next: &mut impl FnMut() -> *mut u8) -> Self::Columns {
                ($($name::columns(next),)*)
            }

            #[inline(always)]
            unsafe fn write(self, columns: Self::Columns, row: usize) {
                // SAFETY: the caller's promise covers every column.
                unsafe { $(self.$index.write(columns.$index, row);)* }
            }

            #[inline(always)]
            unsafe fn write_four([a, b, c, d]: [Self; 4], columns: Self::Columns, row: usize) {
                // SAFETY: the caller's promise covers every column.
                unsafe { $($name::write_four([a.$index, b.$index, c.$index, d.$index], columns.$index, row);)* }
            }

            #[inline(always)]
            unsafe fn read(columns: Self::Columns, row: usize) -> Self {
                // SAFETY: the caller's promise covers every column.
                unsafe { ($($name::read(columns.$index, row),)*) }
            }

            #[inline(always)]
            unsafe fn slices<'a>(columns: Self::Columns, len: usize) -> Self::Slices<'a> {
                // SAFETY: the caller's promise covers every column.
                unsafe { ($($name::slices(columns.$index, len),)*) }
            }
        }
    };
}
for_each_tuple!(tuple_parts);

mod sealed {
    pub trait Sealed {}
}
