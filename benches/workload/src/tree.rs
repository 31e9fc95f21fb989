//! Sets up, resets and checks the hierarchy rows.

use crate::V3;
use crate::data;
use crate::digest::Digest;
use crate::route::{Case, Route};
use crate::rows::{TREE_BUILD, TREE_DESPAWN, TREE_PROPAGATE};

/// A world that holds at most one tree, whose nodes have an offset and a place.
pub trait Tree: 'static {
    fn new() -> Self;

    /// Spawns a node for each offset, with a zero place, under the node that [`parent`] names.
    fn build(&mut self, offsets: &[V3]);

    /// Sets every place with [`compose`](crate::kernel::compose), from the root down.
    fn propagate(&mut self);

    /// Despawns the root and all below it.
    fn despawn(&mut self);

    /// Adds the offset and place of every node.
    fn digest(&mut self, digest: &mut Digest);
}

/// The number of a node's parent; node 0 is the root.
#[inline]
pub fn parent(node: usize) -> Option<usize> {
    Some(node.checked_sub(1)? / 4)
}

/// The three hierarchy rows.
pub fn routes<T: Tree>(name: &'static str) -> [Route; 3] {
    let rows = [
        (&TREE_BUILD, Timed::Build),
        (&TREE_PROPAGATE, Timed::Propagate),
        (&TREE_DESPAWN, Timed::Despawn),
    ];
    rows.map(|(row, timed)| {
        Route::new(row, name, move || {
            let offsets: Vec<V3> = (0..row.count).map(data::pos).collect();
            let mut tree = T::new();
            if timed != Timed::Despawn {
                tree.build(&offsets);
            }
            TreeCase { tree, offsets, timed }
        })
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Timed {
    Build,
    Propagate,
    Despawn,
}

struct TreeCase<T> {
    tree: T,
    offsets: Vec<V3>,
    timed: Timed,
}

impl<T: Tree> Case for TreeCase<T> {
    fn reset(&mut self) {
        match self.timed {
            Timed::Build => self.tree.despawn(),
            Timed::Propagate => {}
            Timed::Despawn => self.tree.build(&self.offsets),
        }
    }

    fn step(&mut self) {
        match self.timed {
            Timed::Build => self.tree.build(&self.offsets),
            Timed::Propagate => self.tree.propagate(),
            Timed::Despawn => self.tree.despawn(),
        }
    }

    fn checksum(&mut self) -> u64 {
        // Places depend on every link, so they show whether the right tree was built.
        if self.timed == Timed::Build {
            self.tree.propagate();
        }
        let mut digest = Digest::default();
        self.tree.digest(&mut digest);
        digest.finish()
    }
}
