//! Conditions, pipes, skipped systems, and the ways to spell a system.

use shoal_orch::__private::StoredSystem;
use shoal_orch::{
    Arg, Condition, If, In, IntoPipe, IntoSystems, Local, RunErrorKind, Schedule, System,
    SystemSet, not, run_system,
};

use crate::{Board, Cell, Later, defer, panic_message, push};

fn run<M>(systems: impl IntoSystems<Board, M>) -> Board {
    let mut board = Board::default();
    Schedule::new().add_systems(systems).run(&mut board).unwrap();
    board
}

/// A condition that notes in cell 1 that it was asked.
fn answers(mark: u32, answer: bool) -> impl Fn(Cell<1>) -> bool {
    move |mut cell| {
        cell.0.push(mark);
        answer
    }
}

#[test]
fn functions_that_are_returned_boxed_or_passed_on_are_systems() {
    fn writes(value: u32) -> impl FnMut(Cell<0>, Local<u32>) {
        move |mut cell, _| cell.0.push(value)
    }
    fn passed_on<F: FnMut(Cell<0>) + Send + 'static>(system: F) -> Board {
        run(system)
    }
    let boxed: Box<dyn FnMut(Cell<0>) + Send> = Box::new(push::<0, 3>);
    let pointer: fn(Cell<0>) = push::<0, 4>;
    let systems =
        (writes(1).run_if(answers(0, false)), writes(2).run_if(answers(0, true)), boxed, pointer);
    assert_eq!(run(systems).cell(0), [2, 3, 4]);
    assert_eq!(passed_on(push::<0, 5>).cell(0), [5]);
}

#[test]
fn and_or_and_not_ask_only_what_they_need() {
    for (a, b) in [(false, false), (false, true), (true, false), (true, true)] {
        let board = run(push::<0, 9>.run_if(answers(1, a).and(answers(2, b))));
        assert_eq!(
            (board.cell(0).len(), board.cell(1).len()),
            (usize::from(a && b), 1 + usize::from(a))
        );
        let board = run(push::<0, 9>.run_if(answers(1, a).or(not(answers(2, b)))));
        assert_eq!(
            (board.cell(0).len(), board.cell(1).len()),
            (usize::from(a || !b), 2 - usize::from(a))
        );
    }
}

#[test]
fn a_skipped_system_is_no_error_and_a_skipped_condition_is_false() {
    let absent = |_: If<Arg<u8>>| true;
    let board = run((
        |_: If<Arg<u8>>, mut cell: Cell<0>| cell.0.push(1),
        push::<0, 2>.run_if(absent),
        push::<0, 3>.run_if(not(absent)),
        push::<0, 4>.run_if(absent.or(|| true)),
    ));
    assert_eq!(board.cell(0), [3, 4]);
    let error = run_system(&mut Board::default(), &mut (), absent).unwrap_err();
    assert_eq!(error.kind(), RunErrorKind::Skipped);
}

#[test]
fn a_pipes_halves_share_data_and_either_names_it() {
    fn count(cell: Cell<0>, later: Later) -> u32 {
        later.0.push(1);
        cell.0.len() as u32
    }
    fn record(In(count): In<u32>, mut cell: Cell<0>, later: Later) {
        later.0.push(2);
        cell.0.push(count);
    }
    let pipe = count.pipe(|In(count): In<u32>| count * 10).pipe(record);
    let board = run((push::<0, 8>.after(record), pipe, push::<0, 7>.before(count)));
    assert_eq!((board.cell(0), board.applied), (vec![7, 10, 8], vec![1, 2]));
}

#[test]
fn a_system_with_an_input_says_so_when_it_is_given_none() {
    let error = run_system(&mut Board::default(), &mut (), |_: In<u32>| {}).unwrap_err();
    assert!(error.to_string().contains("needs an input of type `u32`"), "{error}");
}

#[test]
fn a_stored_system_keeps_its_locals_and_applies_its_deferred_work() {
    let mut total = StoredSystem::new(|In(n): In<u32>, mut sum: Local<u32>, later: Later| {
        *sum += n;
        later.0.push(n);
        *sum
    });
    let mut board = Board::default();
    assert_eq!([2_u32, 3].map(|n| total.call(&mut board, n).unwrap()), [2, 5]);
    assert_eq!(board.applied, [2, 3]);
}

#[test]
fn a_tuples_condition_sees_the_commands_that_all_its_members_wait_for() {
    let is_made = |later: Later| later.1 == [1];
    let make = defer::<1>;
    let direct = (push::<0, 1>.after(make), push::<0, 2>.after(make));
    assert_eq!(run((make, direct.run_if(is_made))).cell(0), [1, 2]);
    let chained = (push::<0, 1>.after(make), push::<0, 2>).chain();
    assert_eq!(run((chained.run_if(is_made), make)).cell(0), [1, 2]);
    let indirect = (push::<0, 1>.after(push::<1, 1>), push::<0, 2>.after(push::<2, 1>));
    let between = (push::<1, 1>, push::<2, 1>).after(make);
    assert_eq!(run((indirect.run_if(is_made), between, make)).cell(0), [1, 2]);
}

#[test]
fn an_empty_set_within_a_conditional_one_makes_no_cycle() {
    struct Empty;
    impl SystemSet for Empty {}
    let group = (Empty, push::<0, 2>.after(push::<0, 1>)).run_if(|| true);
    assert_eq!(run((group, push::<0, 1>.after(Empty))).cell(0), [1, 2]);
}

#[test]
fn configure_sets_refuses_a_system() {
    let message = panic_message(|| _ = Schedule::<Board>::new().configure_sets((push::<0, 1>,)));
    assert!(message.contains("push<0, 1>` is a system; add it with `add_systems`"), "{message}");
}

#[test]
fn a_half_that_swaps_the_state_is_caught_before_the_other_runs() {
    struct Swap;
    impl System<Board> for Swap {
        type Params = ();
        type Output = bool;

        fn init(&mut self, board: &mut Board) {
            board.id += 1;
        }

        fn run(&mut self, (): ()) -> bool {
            true
        }
    }

    let mut board = Board::default();
    let messages = [
        panic_message(|| _ = run_system(&mut board, &mut (), Swap.and(answers(1, true)))),
        panic_message(|| _ = run_system(&mut board, &mut (), answers(1, true).and(Swap))),
    ];
    assert!(messages.iter().all(|message| message.ends_with("swapped the state for another")));
    assert_eq!(board.cell(1), []);
}
