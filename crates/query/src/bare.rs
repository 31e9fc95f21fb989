//! Query data and filters with their spelling taken away.

use core::marker::PhantomData;

use crate::term::{Condition, Term};
use crate::{QueryData, QueryFilter};

/// Stands for any data or filter whose term is `T`. Unlike `&'a Pos`, it is always `'static`, so a
/// system can keep a state of it whatever lifetimes its signature names.
#[derive(Debug)]
pub struct Bare<T>(PhantomData<fn() -> T>);

impl<T: Term> QueryData for Bare<T> {
    type Item<'a> = T::Item<'a>;
    type ReadOnly = Bare<T::ReadOnly>;
    type Term = T;

    #[inline(always)]
    fn item<'a>(raw: T::Item<'a>) -> T::Item<'a> {
        raw
    }
}

impl<T: Condition> QueryFilter for Bare<T> {
    type Term = T;
}
