//! Passing values down a forest of links.

use std::collections::VecDeque;

use shoal_ids::Entity;
use shoal_query::{Query, QueryData, QueryFilter};
use shoal_rel::LinkShape;

/// Visits the query's entities, each after its parent, with what `visit` returned for that parent.
pub(crate) fn propagate<D: QueryData, F: QueryFilter, T>(
    shape: LinkShape<'_>,
    query: &mut Query<'_, '_, D, F>,
    mut visit: impl FnMut(Option<&T>, D::Item<'_>) -> T,
) {
    // Parents are mostly stored before their children, and those need no seek.
    let (is_parent, count) = shape.targeted();
    let mut parents =
        Parents { places: vec![0; is_parent.len()], values: Vec::with_capacity(count) };
    let mut early = Vec::new();
    query.reborrow().with_entity().into_iter().for_each(|(entity, item)| {
        let above = match shape.target(entity).map(|parent| parents.get(parent).ok_or(parent)) {
            Some(Err(parent)) => return early.push((entity, parent)),
            above => above.and_then(Result::ok),
        };
        let value = visit(above, item);
        if is_parent.get(entity.index() as usize) == Some(&true) {
            parents.insert(entity, value);
        }
    });
    if early.is_empty() {
        return;
    }

    // All below a child that came too early was passed over too, so it is reached by the links.
    let (mut waiting, mut seeker) = (VecDeque::new(), query.seeker());
    let mut descend = |above: &T, entity, waiting: &mut VecDeque<_>| {
        let Ok(item) = seeker.get(entity) else { return };
        let (value, children) = (visit(Some(above), item), shape.sources(entity));
        if !children.is_empty() {
            waiting.push_back((value, children));
        }
    };
    for (entity, parent) in early {
        let Some(above) = parents.get(parent) else { continue };
        descend(above, entity, &mut waiting);
        while let Some((above, children)) = waiting.pop_front() {
            children.for_each(|child| descend(&above, child, &mut waiting));
        }
    }
}

/// What was returned for the parents met so far.
struct Parents<T> {
    /// By entity slot: one more than the index into `values`, or zero.
    places: Vec<u32>,
    values: Vec<T>,
}

impl<T> Parents<T> {
    #[inline]
    fn get(&self, parent: Entity) -> Option<&T> {
        self.values.get((self.places[parent.index() as usize] as usize).wrapping_sub(1))
    }

    #[inline]
    fn insert(&mut self, parent: Entity, value: T) {
        self.values.push(value);
        self.places[parent.index() as usize] = self.values.len() as u32;
    }
}
