//! Query data and filters reduced to their terms, which have no lifetimes.

use core::marker::PhantomData;

use crate::data::QueryData;
use crate::filter::QueryFilter;
use crate::term::{FilterTerm, Term};

/// Stands for any data or filter whose term is `T`. Unlike `&'a Pos`, it is always `'static`, so a
/// system can keep a state of it whatever lifetimes its signature names.
#[derive(Debug)]
pub struct Erased<T>(PhantomData<fn() -> T>);

impl<T: Term> QueryData for Erased<T> {
    type Item<'a> = T::Item<'a>;
    type ReadOnly = Erased<T::ReadOnly>;
    type Term = T;

    #[inline(always)]
    fn item<'a>(raw: T::Item<'a>) -> T::Item<'a> {
        raw
    }
}

impl<T: FilterTerm> QueryFilter for Erased<T> {
    type Term = T;
}
