//! A destructor that panics does not leave a world half at one moment and half at another.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

use crate::game::{self, Score, bytes};

thread_local!(static ARMED: Cell<bool> = const { Cell::new(false) });

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        assert!(!ARMED.replace(false), "the bomb");
    }
}

#[test]
fn a_restore_load_or_patch_is_finished_before_the_panic_goes_on() {
    for route in ["restore", "load", "patch"] {
        let mut world = game::world();
        let [parent, child] = [(); 2].map(|()| world.spawn(()));
        world.set_parent(child, parent).unwrap();
        world.insert_resource(Score(1));
        let (snapshot, save, mut source) =
            (world.snapshot().unwrap(), bytes(&world), world.fork().unwrap());

        let bomb = world.spawn(Bomb);
        world.set_parent(child, bomb).unwrap();
        world.insert_resource(Score(2));
        source.register::<Bomb>();
        source.load(&bytes(&world)[..]).unwrap();
        let base = source.snapshot().unwrap();
        source.load(&save[..]).unwrap();
        let patch = source.patch_since(&base).unwrap();

        ARMED.set(true);
        let outcome = catch_unwind(AssertUnwindSafe(|| match route {
            "restore" => world.restore(&snapshot).unwrap(),
            "load" => drop(world.load(&save[..]).unwrap()),
            _ => drop(world.apply_patch(&patch).unwrap()),
        }));
        assert!(outcome.is_err() && !ARMED.get(), "{route}");
        assert_eq!(world.first_difference(&source).unwrap(), None, "{route}");
        assert!(world.children(parent).eq([child]), "{route}");
    }
}
