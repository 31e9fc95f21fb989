//! The hierarchy rows, on columns in which a parent comes before its children.

use workload::digest::Digest;
use workload::kernel::compose;
use workload::tree::{Tree, parent};
use workload::{Route, V3};

pub fn routes() -> Vec<Route> {
    workload::tree::routes::<Nodes>("parent column").into()
}

#[derive(Default)]
struct Nodes {
    offsets: Vec<V3>,
    places: Vec<V3>,
    parents: Vec<Option<u32>>,
}

impl Tree for Nodes {
    fn new() -> Self {
        Self::default()
    }

    fn build(&mut self, offsets: &[V3]) {
        for (i, &offset) in offsets.iter().enumerate() {
            self.offsets.push(offset);
            self.places.push([0.0; 3]);
            self.parents.push(parent(i).map(|parent| parent as u32));
        }
    }

    fn propagate(&mut self) {
        for (i, (offset, parent)) in self.offsets.iter().zip(&self.parents).enumerate() {
            let above = parent.map_or([0.0; 3], |parent| self.places[parent as usize]);
            self.places[i] = compose(&above, offset);
        }
    }

    fn despawn(&mut self) {
        self.offsets.clear();
        self.places.clear();
        self.parents.clear();
    }

    fn digest(&mut self, digest: &mut Digest) {
        self.offsets.iter().zip(&self.places).for_each(|(o, p)| digest.add(&[*o, *p]));
    }
}
