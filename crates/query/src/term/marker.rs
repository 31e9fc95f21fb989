//! The filter terms that name no component type.

use shoal_chunk::Chunk;
use shoal_comp::ComponentKey;
use shoal_ids::{ComponentId, Entity};

use super::sealed::Sealed;
use super::{ChunkTerm, FilterTerm, Lends, ReadOnlyTerm, Structural, Term, View};
use crate::signature::Signature;

macro_rules! declare {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[allow(unreachable_pub)]
        pub struct $name;

        impl Sealed for $name {}
        impl Lends<'_, '_> for $name {}
        impl ReadOnlyTerm for $name {}
        impl Structural for $name {}
        impl FilterTerm for $name {}

        impl ChunkTerm for $name {
            type Slices<'a> = ();

            #[inline(always)]
            unsafe fn slices<'a>((): Self::Columns<'a>, _: View<'a>, _: &'a Chunk) -> Self::Slices<'a> {}
        }
    )*};
}

declare! {
    /// `InScene`.
    SceneTag;
    /// `UseAvx512`.
    WideVectors;
    /// Part of every query: it skips disabled entities, if the view says to.
    Enabled;
}

impl Term for SceneTag {
    type Ids = Option<ComponentId>;
    type Columns<'w> = ();
    type Item<'a> = ();
    type ReadOnly = Self;

    const BY_ROW: bool = false;

    fn resolve(_: &mut impl FnMut(ComponentKey) -> ComponentId) -> Self::Ids {
        None
    }

    // Matches are shared by type, so they cannot depend on the tag.
    fn describe(_: Self::Ids, _: &mut Signature) {}

    #[inline(always)]
    fn enter<'w>(tag: Self::Ids, _: View<'w>, chunk: &'w Chunk) -> Option<Self::Columns<'w>> {
        tag.is_none_or(|tag| chunk.page(tag).is_some()).then_some(())
    }

    #[inline(always)]
    unsafe fn fetch<'a>((): Self::Columns<'a>, _: View<'a>, _: Entity, _: usize) -> Self::Item<'a> {
    }
}

impl Term for WideVectors {
    type Ids = ();
    type Columns<'w> = ();
    type Item<'a> = ();
    type ReadOnly = Self;

    const BY_ROW: bool = false;
    const USE_AVX512: bool = true;

    fn resolve(_: &mut impl FnMut(ComponentKey) -> ComponentId) {}

    fn describe((): (), _: &mut Signature) {}

    #[inline(always)]
    fn enter<'w>((): (), _: View<'w>, _: &'w Chunk) -> Option<Self::Columns<'w>> {
        Some(())
    }

    #[inline(always)]
    unsafe fn fetch<'a>((): Self::Columns<'a>, _: View<'a>, _: Entity, _: usize) -> Self::Item<'a> {
    }
}

impl Term for Enabled {
    type Ids = ();
    type Columns<'w> = ();
    type Item<'a> = ();
    type ReadOnly = Self;

    const BY_ROW: bool = false;

    #[inline(always)]
    fn resolve(_: &mut impl FnMut(ComponentKey) -> ComponentId) {}

    // The tag is tested as each chunk is entered, so that `filter` can still ask for it.
    fn describe((): (), _: &mut Signature) {}

    #[inline(always)]
    fn enter<'w>((): (), view: View<'w>, chunk: &'w Chunk) -> Option<Self::Columns<'w>> {
        if view.skipped == ComponentId::UNREGISTERED {
            return Some(());
        }
        // In line, since a call would keep a caller's loop from holding anything in registers.
        core::hint::cold_path();
        chunk.page(view.skipped).is_none().then_some(())
    }

    #[inline(always)]
    unsafe fn fetch<'a>((): Self::Columns<'a>, _: View<'a>, _: Entity, _: usize) -> Self::Item<'a> {
    }
}
