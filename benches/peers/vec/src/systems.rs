//! Stand-ins for a schedule: boxed closures, one thread of loops, and a bit for each change.

use workload::digest::tally;
use workload::kernel::tumble;
use workload::store::direct;
use workload::{Case, Route, V3, data, rows};

use crate::store::Fixture;

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(&rows::SYSTEMS_TRIVIAL, "boxed closures", Calls::new),
        direct(&rows::SYSTEMS_HEAVY, "one thread", heavy),
        Route::new(&rows::CHANGED, "bit set", Changes::new),
    ]
}

struct Calls {
    systems: Vec<Box<dyn Fn(&mut u64)>>,
    total: u64,
}

impl Calls {
    fn new() -> Self {
        let system = |_| Box::new(|total: &mut u64| *total += 1) as Box<dyn Fn(&mut u64)>;
        Self { systems: (0..rows::SYSTEMS_TRIVIAL.count).map(system).collect(), total: 0 }
    }
}

impl Case for Calls {
    fn step(&mut self) {
        self.systems.iter().for_each(|system| system(&mut self.total));
    }

    fn checksum(&mut self) -> u64 {
        self.total
    }
}

fn heavy(f: &mut Fixture) {
    let columns = &mut f.store.columns;
    for column in [&mut columns.pos, &mut columns.vel, &mut columns.acc] {
        column.iter_mut().for_each(tumble);
    }
}

struct Changes {
    pos: Vec<V3>,
    bits: Vec<u64>,
    written: Vec<usize>,
    total: u64,
}

impl Changes {
    fn new() -> Self {
        let count = rows::CHANGED.count;
        let pos = (0..count).map(data::pos).collect();
        Self { pos, bits: vec![0; count.div_ceil(64)], written: data::written(count), total: 0 }
    }
}

impl Case for Changes {
    fn reset(&mut self) {
        for &row in &self.written {
            self.pos[row][1] = 1.0;
            self.bits[row / 64] |= 1 << (row % 64);
        }
    }

    fn step(&mut self) {
        self.total = 0;
        for (index, word) in self.bits.iter_mut().enumerate() {
            while *word != 0 {
                let row = index * 64 + word.trailing_zeros() as usize;
                self.total = tally(self.total, &self.pos[row]);
                *word &= *word - 1;
            }
        }
    }

    fn checksum(&mut self) -> u64 {
        self.total
    }
}
