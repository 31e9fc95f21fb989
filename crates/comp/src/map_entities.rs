//! Finding the entity handles inside a value.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque};
use alloc::string::String;
use alloc::vec::Vec;
use core::num::NonZero;

use shoal_ids::Entity;

use crate::for_each_tuple;

/// A value whose entity handles can be replaced, as when a save is imported under new ids.
///
/// Derive it, marking the fields that hold handles with `#[entity]`. Plain numbers and strings
/// implement it by doing nothing, so that they can sit beside handles in maps and tuples.
///
/// ```
/// # use shoal_comp::MapEntities;
/// # use shoal_ids::Entity;
/// # let [old, new] = [1 << 32, 5 << 32].map(|bits| Entity::from_bits(bits).unwrap());
/// let mut squad = vec![(old, 3u32)];
/// squad.map_entities(&mut |entity| if entity == old { new } else { entity });
/// assert_eq!(squad, [(new, 3)]);
/// ```
pub trait MapEntities {
    /// Replaces each handle within `self` by what `map` gives for it.
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity);
}

impl MapEntities for Entity {
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        *self = map(*self);
    }
}

impl<T: MapEntities + ?Sized> MapEntities for Box<T> {
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        (**self).map_entities(map);
    }
}

macro_rules! without_handles {
    ($($type:ty)*) => {$(
        impl MapEntities for $type {
            fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}
        }
    )*};
}
without_handles!(bool char u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 String);
without_handles!(core::time::Duration &str alloc::borrow::Cow<'_, str>);
without_handles!(NonZero<u8> NonZero<u16> NonZero<u32> NonZero<u64> NonZero<usize>);

macro_rules! in_place {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<T: MapEntities, $($generics)*> MapEntities for $type {
            fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                self.iter_mut().for_each(|item| item.map_entities(map));
            }
        }
    )*};
}
in_place! {
    [] Option<T>;
    [] [T];
    [const N: usize] [T; N];
    [] Vec<T>;
    [] VecDeque<T>;
    [] LinkedList<T>;
}

/// For collections that place an item by its value.
macro_rules! rebuilt {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<$($generics)*> MapEntities for $type {
            fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                let items = core::mem::take(self).into_iter();
                self.extend(items.map(|mut item| {
                    item.map_entities(map);
                    item
                }));
            }
        }
    )*};
}
rebuilt! {
    [T: MapEntities + Ord] BTreeSet<T>;
    [T: MapEntities + Ord] BinaryHeap<T>;
    [K: MapEntities + Ord, V: MapEntities] BTreeMap<K, V>;
}

#[cfg(feature = "std")]
mod hashed {
    use core::hash::{BuildHasher, Hash};
    use std::collections::{HashMap, HashSet};

    use super::{Entity, MapEntities, Vec};

    impl<T: MapEntities + Eq + Hash, S: BuildHasher + Default> MapEntities for HashSet<T, S> {
        fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
            let items = core::mem::take(self);
            self.extend(map_in_order(items, map));
        }
    }

    impl<K: MapEntities + Eq + Hash, V: MapEntities, S: BuildHasher + Default> MapEntities
        for HashMap<K, V, S>
    {
        fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
            let entries = core::mem::take(self);
            self.extend(map_in_order(entries, map));
        }
    }

    /// Maps the items, and sorts them by the handles that they had. Several keys can become one,
    /// such as the placeholder, and which entry then stays must not depend on hash order.
    fn map_in_order<T: MapEntities>(
        items: impl IntoIterator<Item = T>,
        map: &mut dyn FnMut(Entity) -> Entity,
    ) -> impl Iterator<Item = T> {
        let (mut old, mut mapped) = (Vec::new(), Vec::new());
        for mut item in items {
            let start = old.len();
            item.map_entities(&mut |entity| {
                old.push(entity);
                map(entity)
            });
            mapped.push((start..old.len(), item));
        }
        mapped.sort_by(|(a, _), (b, _)| old[a.clone()].cmp(&old[b.clone()]));
        mapped.into_iter().map(|(_, item)| item)
    }

    #[test]
    fn of_keys_that_become_one_the_highest_keeps_its_value() {
        for _ in 0..20 {
            let entry = |index: u64| (Entity::from_bits(1 << 32 | index).unwrap(), index);
            let mut scores: HashMap<_, _> = (0..8).map(entry).collect();
            scores.map_entities(&mut |_| Entity::PLACEHOLDER);
            assert_eq!(scores, HashMap::from([(Entity::PLACEHOLDER, 7)]));
        }
    }
}

macro_rules! tuple_map {
    ($($name:ident $index:tt)*) => {
        #[allow(unused_variables)]
        impl<$($name: MapEntities),*> MapEntities for ($($name,)*) {
            fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                $(self.$index.map_entities(map);)*
            }
        }
    };
}
for_each_tuple!(tuple_map);
