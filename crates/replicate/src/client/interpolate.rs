//! Showing others' entities a little in the past, between two of the server's states.

use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::Arc;

use shoal_comp::{Component, storage, tracking};
use shoal_ids::Entity;
use shoal_query::Has;
use shoal_reg::World;

use crate::Owner;

/// If frames fall this many samples behind, the oldest go.
const MAX_SAMPLES: usize = 256;
/// A clock that is this many steps off jumps, where it would otherwise run a little fast or slow.
const LARGEST_DRIFT: f64 = 30.0;

/// The `T` to draw, on a client that [interpolates](crate::ComponentOptions::interpolate) it. It is
/// transient, and dereferences to the value.
///
/// It moves smoothly in each tick, a [delay](crate::Client::with_interpolation_delay) behind the
/// newest state, and stops at that state if no more come. For an entity that the client predicts,
/// it is the present `T`.
///
/// ```
/// # use {shoal_macros::*, shoal_query::*, shoal_reg::*, shoal_replicate::*};
/// # #[derive(Component)] struct Pos(f32);
/// fn draw(shown: Query<&Interpolated<Pos>>) -> Vec<f32> {
///     shown.iter().map(|pos| pos.0).collect()
/// }
/// # assert!(World::new().run_system(draw).unwrap().is_empty());
/// ```
#[derive(Debug)]
pub struct Interpolated<T> {
    value: T,
    /// Each with the server's step. Only the first is at or before the step being shown.
    samples: VecDeque<(f64, T)>,
}

impl<T> Deref for Interpolated<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Component> Component for Interpolated<T> {
    type Storage = storage::Transient;
    type Tracking = tracking::Untracked;
}

/// The interpolation of one component.
pub(crate) trait Interpolator: Send + Sync {
    /// Takes the entity's present value as that of the server's `step`, while `shown` is being shown.
    fn add_sample(&self, world: &mut World, entity: Entity, step: f64, shown: f64);

    fn remove(&self, world: &mut World, entity: Entity);

    /// Works out every value for the server's step `shown`.
    fn show(&self, world: &mut World, shown: f64, is_predicted: bool);
}

pub(crate) fn interpolator<T: Component + Clone>(
    blend: fn(&T, &T, f32) -> T,
) -> Arc<dyn Interpolator> {
    Arc::new(Blend(blend))
}

struct Blend<T>(fn(&T, &T, f32) -> T);

impl<T: Component + Clone> Interpolator for Blend<T> {
    fn add_sample(&self, world: &mut World, entity: Entity, step: f64, shown: f64) {
        let Some(value) = world.get::<T>(entity).cloned() else { return };
        let Some(Interpolated { samples, .. }) = world.get_mut::<Interpolated<T>>(entity) else {
            let samples = VecDeque::from([(step, value.clone())]);
            _ = world.insert(entity, Interpolated { value, samples });
            return;
        };
        samples.pop_back_if(|last| last.0 >= step);
        // A value that has been resting sets out from now, and not from when it last changed.
        samples.back_mut().into_iter().for_each(|last| last.0 = last.0.max(shown.min(step - 1.0)));
        if samples.len() == MAX_SAMPLES {
            samples.pop_front();
        }
        samples.push_back((step, value));
    }

    fn remove(&self, world: &mut World, entity: Entity) {
        _ = world.remove::<Interpolated<T>>(entity);
    }

    fn show(&self, world: &mut World, shown: f64, is_predicted: bool) {
        let mut entities = world.query_mut::<(&mut Interpolated<T>, &T, Has<Owner>)>();
        entities.for_each(|(Interpolated { value, samples }, present, is_owned)| {
            if is_predicted && is_owned {
                // Should the entity change hands, it goes on from here.
                samples.clear();
                samples.push_back((shown, present.clone()));
            }
            while samples.get(1).is_some_and(|next| next.0 <= shown) {
                samples.pop_front();
            }
            match (samples.front(), samples.get(1)) {
                (Some((start, from)), Some((end, to))) if *start < shown => {
                    *value = self.0(from, to, ((shown - start) / (end - start)) as f32);
                }
                (Some((_, first)), _) => value.clone_from(first),
                (None, _) => {}
            }
        });
    }
}

/// The server's step that is being shown.
#[derive(Default)]
pub(super) struct Clock {
    pub(super) shown: f64,
    /// The newest step that a packet has told of.
    pub(super) newest: u32,
}

impl Clock {
    /// Moves on by about `elapsed` steps, and a little towards being `delay` behind the newest.
    pub(super) fn advance(&mut self, elapsed: f64, delay: f64) {
        let newest = f64::from(self.newest);
        let drift = newest - delay - self.shown;
        if drift > LARGEST_DRIFT {
            self.shown = newest - delay;
        } else {
            let speed = 1.0 + (drift / 20.0).clamp(-0.25, 0.25);
            self.shown = (self.shown + elapsed * speed).min(newest);
        }
    }
}
