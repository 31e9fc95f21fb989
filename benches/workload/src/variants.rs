//! The tables, made of the listed rows and of variants that run their routes at other sizes.

use crate::rows::{self, GROWTH, Row, Target};
use crate::{levels, network, ordinary, sizes, spatial};

/// A group of rows that is measured and published together.
#[derive(Clone, Copy, PartialEq)]
pub enum Table {
    Main,
    /// A whole game, and other sizes of component, query, closure and world.
    Extra,
    /// The basic operations from 2^10 to 2^20 entities.
    Sweep,
    /// Small, fragmented and branchy games, written with plain loops.
    Ordinary,
    /// Neighbour search.
    Spatial,
    /// Levels as text, and components that are defined at run time.
    Levels,
    /// Rollback sessions and replication.
    Network,
}

impl Table {
    /// Its rows, in order.
    pub fn rows(self) -> Vec<Row> {
        let listed = |rows: &[&Row]| rows.iter().map(|&&row| row).collect::<Vec<_>>();
        match self {
            Self::Main => [listed(rows::MAIN), scaling()].concat(),
            Self::Extra => {
                let small = OPERATIONS.map(|op| op.at(format!("small-{}", op.name), 100, "100"));
                [listed(rows::EXTRA), small.into(), sizes::ROWS.clone()].concat()
            }
            Self::Ordinary => listed(ordinary::ORDINARY),
            Self::Spatial => listed(spatial::SPATIAL),
            Self::Network => listed(network::NETWORK),
            Self::Levels => levels::all(),
            Self::Sweep => OPERATIONS.into_iter().flat_map(sweep).collect(),
        }
    }
}

#[derive(Clone, Copy)]
struct Operation {
    name: &'static str,
    title: &'static str,
    row: &'static Row,
}

static OPERATIONS: [Operation; 8] = [
    Operation { name: "move", title: "`pos += vel * dt`", row: &rows::MOVE_10K },
    Operation { name: "pick", title: "visit a shuffled list", row: &rows::PICK },
    Operation { name: "seek", title: "random seek", row: &rows::SEEK_10K },
    Operation { name: "batch", title: "batch spawn", row: &rows::SPAWN_BATCH },
    Operation { name: "spawn", title: "spawn one by one", row: &rows::SPAWN_EACH },
    Operation { name: "toggle", title: "add then remove one by one", row: &rows::TOGGLE_2 },
    Operation { name: "bulk", title: "add to all, then remove", row: &rows::BULK_2 },
    Operation { name: "despawn", title: "despawn one by one", row: &rows::DESPAWN_EACH },
];

impl Operation {
    fn at(self, id: String, count: usize, size: &str) -> Row {
        let title = format!("{}, {size} entities", self.title).leak();
        Row { id: id.leak(), title, count, target: Target::Beat(1.0), ..*self.row }
    }
}

fn sweep(op: Operation) -> impl Iterator<Item = Row> {
    let row = move |n: u32| op.at(format!("sweep-{}-{n}", op.name), 1 << n, &format!("2^{n}"));
    (10..=20).step_by(2).map(row)
}

/// The structural rows, each against itself at a tenth of the size.
fn scaling() -> Vec<Row> {
    let scaled = [
        ("scale-despawn", "despawn 100k one by one, against 10k", &rows::DESPAWN_EACH),
        ("scale-half", "edit a random half of 100k, against 10k", &rows::HALF_2),
        ("scale-deferred", "100k deferred inserts, against 10k", &rows::DEFERRED),
    ];
    let row = |(id, title, row): (_, _, &Row)| Row {
        id,
        title,
        target: Target::Within(GROWTH, row.id, row.count / 10),
        ..*row
    };
    scaled.map(row).into()
}
