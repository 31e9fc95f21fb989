//! The arithmetic that every library runs.
//!
//! No kernel decays toward zero, where subnormal numbers would slow whoever ran the most steps.

use crate::V3;

const DT: f32 = 1.0 / 64.0;

/// `pos += vel * dt`.
#[inline(always)]
pub fn advance(pos: &mut V3, vel: &V3) {
    pos[0] += vel[0] * DT;
    pos[1] += vel[1] * DT;
    pos[2] += vel[2] * DT;
}

/// [`advance`] over whole columns, entity by entity.
#[inline(always)]
pub fn advance_rows(pos: &mut [V3], vel: &[V3]) {
    pos.iter_mut().zip(vel).for_each(|(pos, vel)| advance(pos, vel));
}

/// [`advance`] over whole columns, as plain numbers.
#[inline(always)]
pub fn advance_flat(pos: &mut [f32], vel: &[f32]) {
    pos.iter_mut().zip(vel).for_each(|(pos, vel)| *pos += vel * DT);
}

/// One step of an orbit in a flattened well: 30 operations, with a root and a division.
#[inline(always)]
pub fn orbit(x: &mut f32, y: &mut f32, z: &mut f32, dx: &mut f32, dy: &mut f32, dz: &mut f32) {
    let (rx, ry, rz) = (*x - 0.5, *y - 0.25, *z - 0.125);
    let inverse = 1.0 / (rx * rx + ry * ry + rz * rz * 1.5 + 1.0).sqrt();
    let pull = (inverse * inverse * inverse * 40.0 + 0.1) * DT;
    *dx -= rx * pull;
    *dy -= ry * pull;
    *dz -= rz * pull * 1.5;
    *x += *dx * DT;
    *y += *dy * DT;
    *z += *dz * DT;
}

/// [`orbit`] over whole columns.
#[inline(always)]
pub fn orbit_rows(
    x: &mut [f32],
    y: &mut [f32],
    z: &mut [f32],
    dx: &mut [f32],
    dy: &mut [f32],
    dz: &mut [f32],
) {
    let rows = x.iter_mut().zip(y).zip(z).zip(dx).zip(dy).zip(dz);
    rows.for_each(|(((((x, y), z), dx), dy), dz)| orbit(x, y, z, dx, dy, dz));
}

/// Eight steps of [`orbit`], written out: too long for a compiler to inline unasked.
#[inline(always)]
pub fn voyage(x: &mut f32, y: &mut f32, z: &mut f32, dx: &mut f32, dy: &mut f32, dz: &mut f32) {
    orbit(x, y, z, dx, dy, dz);
    orbit(y, z, x, dy, dz, dx);
    orbit(z, x, y, dz, dx, dy);
    orbit(x, z, y, dx, dz, dy);
    orbit(y, x, z, dy, dx, dz);
    orbit(z, y, x, dz, dy, dx);
    orbit(x, y, z, dx, dy, dz);
    orbit(y, z, x, dy, dz, dx);
}

/// [`advance`] by a constant drift plus the sum of any number of terms.
#[inline(always)]
pub fn push<const N: usize>(pos: &mut V3, terms: [&V3; N]) {
    let mut sum = [1.0; 3];
    for term in terms {
        sum = compose(&sum, term);
    }
    advance(pos, &sum);
}

/// The work of a heavy system: turns a vector and renormalises it, twice.
#[inline(always)]
pub fn tumble(value: &mut V3) {
    for _ in 0..2 {
        let [x, y, z] = *value;
        let [x, y, z] = [0.6 * y - 0.8 * z + 0.1, 0.8 * y + 0.6 * z, x];
        let inverse = 1.0 / (x * x + y * y + z * z + 0.01).sqrt();
        *value = [x * inverse, y * inverse, z * inverse];
    }
}

/// A child's place in the world, from its parent's and its own offset.
#[inline(always)]
pub fn compose(parent: &V3, offset: &V3) -> V3 {
    [parent[0] + offset[0], parent[1] + offset[1], parent[2] + offset[2]]
}
