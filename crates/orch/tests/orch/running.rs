//! Parameters, failures and threads.

use std::rc::Rc;
use std::thread;
use std::time::Duration;

use shoal_orch::{
    Arg, ArgMut, IntoSystems, Local, ParamSet, RunErrorKind, Schedule, Systems, run_system,
};

use super::*;

fn stall() {
    thread::sleep(Duration::from_micros(300));
}

fn on_threads<R: Send>(count: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}

#[test]
fn conflicting_parameters_are_refused_at_every_run_unless_in_a_set() {
    fn greedy(_: Cell<0>, _: Cell<0>) {}
    let mut board = Board::default();
    let mut schedule = Schedule::new();
    schedule.add_systems(greedy);
    for _ in 0..2 {
        let message = panic_message(|| drop(schedule.run(&mut board)));
        assert!(["greedy", "Cell<", "ParamSet"].iter().all(|part| message.contains(part)));
    }

    fn polite(mut set: ParamSet<(Cell<0>, Cell<0>), Board>) {
        set.p0().0.push(1);
        set.p1().0.push(2);
    }
    run_system(&mut board, &mut (), polite).unwrap();
    assert_eq!(board.cell(0), [1, 2]);

    fn sly(_: ParamSet<(Cell<0>, Cell<1>), Board>, _: Cell<0>) {}
    assert!(panic_message(|| drop(run_system(&mut board, &mut (), sly))).contains("sly"));
}

#[test]
fn failures_name_their_systems_and_the_rest_run() {
    fn broken() -> Result<(), &'static str> {
        Err("no fuel")
    }
    let mut board = Board::default();
    let systems = (broken, |_: Arg<u8>| {}, defer::<1>);
    let error = Schedule::new().add_systems(systems).run(&mut board).unwrap_err();
    assert!(error.system().unwrap().ends_with("broken") && error.to_string().contains("no fuel"));
    assert_eq!(error.others()[0].kind(), RunErrorKind::Param);
    assert_eq!(board.applied, [1]);
}

#[test]
fn work_deferred_before_a_panic_never_lands() {
    let mut board = Board::default();
    let mut schedule = Schedule::new();
    schedule.add_systems((defer::<1>, |fail: Arg<bool>| assert!(!*fail, "asked to")));
    assert_eq!(panic_message(|| drop(schedule.run_with(&mut board, &mut true))), "asked to");
    schedule.run_with(&mut board, &mut false).unwrap();
    assert_eq!(board.applied, [1]);
}

#[test]
fn a_closure_that_only_panics_is_a_system() {
    let mut schedule = Schedule::new();
    schedule.add_systems(|| panic!("always"));
    assert_eq!(panic_message(|| drop(schedule.run(&mut Board::default()))), "always");
}

#[test]
fn another_state_starts_afresh_and_a_swap_stops_the_run() {
    let count = |mut runs: Local<u32>, mut cell: Cell<0>| {
        *runs += 1;
        cell.0.push(*runs);
    };
    let mut schedule = Schedule::new();
    schedule.add_systems(count).run(&mut Board::default()).unwrap();
    let mut other = Board { id: 1, ..Board::default() };
    schedule.run(&mut other).unwrap();
    schedule.add_systems((|board: &mut Board| board.id += 1).before(count));
    assert_eq!(schedule.run(&mut other).unwrap_err().kind(), RunErrorKind::Replaced);
    assert_eq!(other.cell(0), [1]);
}

#[test]
fn a_new_epoch_refreshes_parameters_even_within_a_run() {
    let mut board = Board::default();
    let load = |board: &mut Board| board.epoch += 1;
    Schedule::new().add_systems((load, push::<0, 1>)).run(&mut board).unwrap();
    assert_eq!(board.cell(0), [REFRESHED, 1]);
}

#[test]
fn light_systems_stay_on_the_calling_thread() {
    let (caller, visits) = (thread::current().id(), std::sync::Arc::new(Mutex::new(Vec::new())));
    let (mut board, mut schedule) = (Board::default(), Schedule::new());
    let note = visits.clone();
    schedule.add_systems((|| {}, move || note.lock().unwrap().push(thread::current().id())));
    (0..500).for_each(|_| schedule.run(&mut board).unwrap());
    // A busy machine can make one sample look heavy, but not most of them.
    assert!(visits.lock().unwrap().iter().filter(|&&id| id == caller).count() > 250);
}

#[test]
fn pinned_systems_stay_on_the_calling_thread_among_heavy_ones() {
    let caller = thread::current().id();
    let here = move || assert_eq!(thread::current().id(), caller);
    let draw = move |mut canvas: ArgMut<Rc<u32>>| {
        here();
        *canvas = Rc::new(**canvas + 1);
    };
    let mut schedule = Schedule::new();
    schedule.add_systems((stall, stall, draw, stall, stall, (here, here).pinned()));
    let mut canvas = Rc::new(0_u32);
    (0..4).for_each(|_| schedule.run_with(&mut Board::default(), &mut canvas).unwrap());
    assert_eq!(*canvas, 4);
}

#[test]
fn a_workers_panic_reaches_the_caller() {
    let fragile = |mut runs: Local<u32>| {
        stall();
        *runs += 1;
        assert!(*runs != 3, "third run");
    };
    on_threads(2, || {
        let (mut board, mut schedule) = (Board::default(), Schedule::new());
        schedule.add_systems((stall, fragile, stall));
        (0..2).for_each(|_| schedule.run(&mut board).unwrap());
        assert_eq!(panic_message(|| drop(schedule.run(&mut board))), "third run");
        schedule.run(&mut board).unwrap();
    });
}

fn random_system(rng: &mut fastrand::Rng, value: u32) -> Systems<Board> {
    let heavy = rng.bool();
    let write = move |cell: &mut Vec<u32>| {
        heavy.then(stall);
        cell.push(value);
    };
    match rng.u8(0..6) {
        0 => (move |mut a: Cell<0>| write(&mut a.0)).into_systems(),
        1 => (move |mut a: Cell<1>| write(&mut a.0)).into_systems(),
        2 => (move |mut a: Cell<2>, _: Cell<1>| write(&mut a.0))
            .run_if(|cell: Cell<0>| cell.0.len().is_multiple_of(2)),
        3 => (move |later: Later| write(later.0)).into_systems(),
        4 => copy_applied.into_systems(),
        _ => vec![random_system(rng, value + 100), random_system(rng, value + 200)].chain(),
    }
}

#[test]
fn random_schedules_give_one_result_on_any_number_of_threads() {
    for seed in 0..12 {
        let outcome = |threads| {
            on_threads(threads, || {
                let mut rng = fastrand::Rng::with_seed(seed);
                let (mut board, mut schedule) = (Board::default(), Schedule::new());
                for value in 0..12 {
                    schedule.add_systems(random_system(&mut rng, value));
                }
                (0..4).for_each(|_| schedule.run(&mut board).unwrap());
                ([0, 1, 2].map(|cell| board.cell(cell)), board.applied)
            })
        };
        let alone = outcome(1);
        assert_eq!(alone, outcome(2), "seed {seed}");
        assert_eq!(alone, outcome(8), "seed {seed}");
    }
}
