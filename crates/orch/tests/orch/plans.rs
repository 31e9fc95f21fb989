//! Plans and modules.

use shoal_orch::{Module, Plan, RunError, RunErrorKind, Runner, SystemId};

use super::*;

#[test]
fn deferred_work_waits_for_a_sync() {
    let (mut board, mut plan) = (Board::default(), Plan::new());
    let (write, read) = (plan.add_system(defer::<1>), plan.add_system(copy_applied));
    plan.run(&mut board, |runner| {
        runner.run_parallel(&[write, read])?;
        runner.sync()?;
        runner.run(write)?;
        runner.run(read)
    })
    .unwrap();
    assert_eq!((board.cell(0), board.applied), (vec![1], vec![1, 1]));
}

#[test]
fn bad_groups_and_foreign_ids_are_errors() {
    let (mut board, mut plan) = (Board::default(), Plan::new());
    let [a, b] = [plan.add_system(push::<0, 1>), plan.add_system(push::<0, 2>)];
    let (free, alone) = (plan.add_system(|| {}), plan.add_system(|_: &mut Board| {}));
    let foreign = Plan::new().add_system(push::<0, 3>);
    let mut kind =
        |group: &[_]| plan.run(&mut board, |r| r.run_parallel(group)).unwrap_err().kind();
    for group in [[a, b], [free, free], [a, alone]] {
        assert_eq!(kind(&group), RunErrorKind::Conflict);
    }
    assert_eq!(kind(&[a, foreign]), RunErrorKind::InvalidId);
    assert_eq!(board.cell(0), []);
}

#[test]
fn a_module_is_set_up_once() {
    struct Twice;

    impl Module<Board> for Twice {
        type Ids = SystemId;

        fn register(&mut self, plan: &mut Plan<Board>) -> SystemId {
            plan.add_system(defer::<1>)
        }

        fn init(&mut self, board: &mut Board) {
            board.applied.push(0);
        }

        fn run(&mut self, &id: &SystemId, runner: &mut Runner<Board>) -> Result<(), RunError> {
            (0..2).try_for_each(|_| runner.run(id))
        }
    }

    let (mut board, mut plan) = (Board::default(), Plan::new());
    let module = plan.add_module(Twice);
    (0..2).for_each(|_| plan.run(&mut board, |runner| runner.run_module(module)).unwrap());
    assert_eq!(board.applied, [0, 1, 1, 1, 1]);
}
