//! Schedules and plans on a small state of numbered cells.

mod combining;
mod order;
mod plans;
mod running;
mod watching;

use std::sync::{Mutex, MutexGuard};

use shoal_orch::{Access, Context, Filter, Key, Setup, State, SystemParam};

#[derive(Default)]
struct Board {
    id: u64,
    epoch: u64,
    cells: [Mutex<Vec<u32>>; 3],
    applied: Vec<u32>,
    keys: Vec<Option<String>>,
}

impl State for Board {
    fn id(&self) -> u64 {
        self.id
    }

    fn epoch(&self) -> u64 {
        self.epoch
    }
}

impl Board {
    fn cell(&self, index: usize) -> Vec<u32> {
        self.cells[index].lock().unwrap().clone()
    }
}

const REFRESHED: u32 = u32::MAX;

/// Writes one cell. Two that overlapped in time would fail to take its lock.
struct Cell<'a, const N: usize>(MutexGuard<'a, Vec<u32>>);

// SAFETY: the lock guards the value.
unsafe impl<const N: usize> SystemParam<Board> for Cell<'_, N> {
    type Cache = ();
    type Item<'a> = Cell<'a, N>;

    fn init(board: &mut Board, setup: &mut Setup) {
        board.keys.push(setup.cursor_key());
        setup.declare(Access::new().write(Key::of::<Cell<N>>("cell"), &Filter::any()));
    }

    fn refresh(_: &mut (), board: &mut Board) {
        board.cells[N].get_mut().unwrap().push(REFRESHED);
    }

    unsafe fn fetch<'a>(_: &'a mut (), context: Context<'a, Board>) -> Cell<'a, N> {
        Cell(context.state().cells[N].try_lock().unwrap())
    }
}

/// Numbers that reach `Board::applied` at the next sync point, and those that already have.
struct Later<'a>(&'a mut Vec<u32>, &'a [u32]);

// SAFETY: it reads only what is written at sync points.
unsafe impl SystemParam<Board> for Later<'_> {
    type Cache = Vec<u32>;
    type Item<'a> = Later<'a>;

    fn init(_: &mut Board, setup: &mut Setup) -> Vec<u32> {
        setup.defer();
        Vec::new()
    }

    unsafe fn fetch<'a>(cache: &'a mut Vec<u32>, context: Context<'a, Board>) -> Later<'a> {
        Later(cache, &context.state().applied)
    }

    fn apply(cache: &mut Vec<u32>, board: &mut Board) {
        board.applied.append(cache);
    }

    fn discard(cache: &mut Vec<u32>) {
        cache.clear();
    }
}

fn push<const CELL: usize, const VALUE: u32>(mut cell: Cell<CELL>) {
    cell.0.push(VALUE);
}

fn defer<const VALUE: u32>(later: Later) {
    later.0.push(VALUE);
}

fn copy_applied(mut cell: Cell<0>, later: Later) {
    cell.0.extend(later.1);
}

fn panic_message(work: impl FnOnce()) -> String {
    let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_err();
    let text = payload.downcast_ref::<&str>().map(|text| text.to_string());
    text.or_else(|| payload.downcast_ref::<String>().cloned()).unwrap()
}
