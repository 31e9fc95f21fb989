//! The columns, and the untimed operations on them. An entity is its row number.

use workload::V3;
use workload::data::{self, Columns};
use workload::digest::Digest;
use workload::store::{Shape, Store};

pub type Fixture = workload::store::Fixture<Plain>;

#[derive(Default)]
pub struct Plain {
    pub columns: Columns,
    pub extra: Vec<Option<V3>>,
    pub scalars: [Vec<f32>; 6],
}

impl Store for Plain {
    type Id = u32;

    fn new() -> Self {
        Self::default()
    }

    fn spawn(&mut self, shape: Shape, i: usize) -> u32 {
        let (pos, vel) = (data::pos(i), data::vel(i));
        if let Shape::Scalars = shape {
            let values = pos.into_iter().chain(vel);
            self.scalars.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
            return i as u32;
        }
        self.columns.pos.push(pos);
        self.columns.vel.push(vel);
        self.extra.push(matches!(shape, Shape::Marked).then_some(data::EXTRA));
        if let Shape::Quad = shape {
            self.columns.acc.push(data::acc(i));
            self.columns.rot.push(data::rot(i));
        }
        i as u32
    }

    // With no archetypes, a column that nothing reads costs no time.
    fn fill(&mut self, _: u32, _: usize) {}

    fn unmark(&mut self, id: u32) {
        self.extra[id as usize] = None;
    }

    fn list(&mut self) -> Vec<u32> {
        (0..self.columns.pos.len() as u32).collect()
    }

    fn clear(&mut self) {
        let Columns { pos, vel, acc, rot } = &mut self.columns;
        [pos, vel, acc, rot].into_iter().for_each(Vec::clear);
        self.extra.clear();
    }

    fn digest(&mut self, digest: &mut Digest) {
        let Columns { pos, vel, .. } = &self.columns;
        pos.iter().zip(vel).for_each(|(pos, vel)| digest.add(&[*pos, *vel]));
        for (pos, extra) in pos.iter().zip(&self.extra) {
            if let Some(extra) = extra {
                digest.add(&[*pos, *extra]);
            }
        }
        self.columns.rows().for_each(|(pos, _, acc, rot)| digest.add(&[pos, acc, rot]));
        let [x, y, z, ..] = &self.scalars;
        x.iter().zip(y).zip(z).for_each(|((x, y), z)| digest.add(&[[*x, *y, *z]]));
    }
}
