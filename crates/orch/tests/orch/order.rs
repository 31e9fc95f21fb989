//! The order that a schedule works out.

use shoal_orch::{IntoSystems, Local, RunErrorKind, Schedule, SystemSet};

use super::*;

struct Early;
impl SystemSet for Early {}
struct Late;
impl SystemSet for Late {}

fn ran<M>(systems: impl IntoSystems<Board, M>) -> Board {
    let mut board = Board::default();
    Schedule::new().add_systems(systems).run(&mut board).unwrap();
    board
}

#[test]
fn constraints_override_the_order_of_adding() {
    assert_eq!(ran((push::<0, 1>, push::<0, 2>)).cell(0), [1, 2]);
    assert_eq!(ran((push::<0, 1>.after(push::<0, 2>), push::<0, 2>)).cell(0), [2, 1]);
    assert_eq!(ran((push::<0, 1>, push::<0, 2>.before(push::<0, 1>))).cell(0), [2, 1]);
    let sets = (Early, Late).chain();
    assert_eq!(ran((push::<0, 1>.in_set(Late), push::<0, 2>.in_set(Early), sets)).cell(0), [2, 1]);
}

#[test]
fn conflicting_systems_keep_their_order_around_an_unrelated_constraint() {
    let board = ran((push::<0, 1>.after(push::<1, 3>), push::<0, 2>, push::<1, 3>));
    assert_eq!(board.cell(0), [1, 2]);
    let board = ran((push::<0, 1>.after(push::<1, 3>), push::<1, 2>, push::<1, 3>));
    assert_eq!(board.cell(1), [2, 3]);
}

#[test]
fn sets_that_are_added_out_of_order_keep_their_members_in_order() {
    let mut board = Board::default();
    let mut schedule = Schedule::new();
    schedule.add_systems((push::<0, 3>.in_set(Late), push::<0, 1>.in_set(Early).after(defer::<0>)));
    schedule.add_systems((push::<0, 4>.in_set(Late), push::<0, 2>.in_set(Early), defer::<0>));
    schedule.configure_sets((Early, Late).chain()).run(&mut board).unwrap();
    assert_eq!(board.cell(0), [1, 2, 3, 4]);
}

#[test]
fn only_an_ordered_system_sees_deferred_work() {
    assert_eq!(ran((defer::<1>, copy_applied)).cell(0), []);
    assert_eq!(ran((defer::<1>, push::<1, 0>, copy_applied).chain()).cell(0), [1]);
    assert_eq!(ran((defer::<2>, defer::<1>)).applied, [2, 1]);
}

#[test]
fn a_cycle_is_listed_and_nothing_runs() {
    let mut board = Board::default();
    let mut schedule = Schedule::new();
    schedule.add_systems((push::<1, 0>, (defer::<1>, copy_applied).chain().in_set(Early)));
    schedule.add_systems(push::<0, 7>.after(copy_applied).before(Early));
    let error = schedule.run(&mut board).unwrap_err();
    assert_eq!(error.kind(), RunErrorKind::Cycle);
    for name in ["copy_applied", "push<0, 7>", "Early"] {
        assert!(error.to_string().contains(name), "{error}");
    }
    assert!(!error.to_string().contains("push<1, 0>"));
    assert_eq!(board.cell(1), []);
}

#[test]
fn a_sets_condition_is_asked_once_a_run_and_guards_inner_sets() {
    let alternate = |mut on: Local<bool>| {
        *on = !*on;
        *on
    };
    let mut board = Board::default();
    let mut schedule = Schedule::new();
    schedule.configure_sets((Early.run_if(alternate), Late.in_set(Early).run_if(|| true)));
    schedule.add_systems((push::<0, 1>.in_set(Early), push::<0, 2>.in_set(Late), push::<0, 3>));
    schedule.add_systems(push::<0, 4>.run_if(|| false));
    (0..3).for_each(|_| schedule.run(&mut board).unwrap());
    assert_eq!(board.cell(0), [1, 2, 3, 3, 1, 2, 3]);
}

#[test]
fn filters_separate_access_only_when_every_alternative_does() {
    let [a, b, c] = [Key::of::<u8>("k"), Key::of::<u16>("k"), Key::of::<u32>("k")];
    let conflict = |x, y| Access::new().write(b, &x).conflict(&Access::new().read(b, &y)).is_some();
    assert!(!conflict(Filter::with(a), Filter::without(a)));
    assert!(conflict(Filter::any(), Filter::without(a)));
    let either = || Filter::with(a).or(Filter::with(c));
    assert!(conflict(either(), Filter::without(a)));
    assert!(!conflict(either(), Filter::without(a).and(Filter::without(c))));
    assert_eq!(Access::new().read_all().conflict(&Access::new().write(a, &either())), Some(a));
}

#[test]
fn keys_tell_copies_apart_and_presentation_has_none() {
    let mut board = Board::default();
    let systems = || (push::<0, 1>.named("a"), push::<0, 1>.named("a"));
    Schedule::named("tick").add_systems(systems()).run(&mut board).unwrap();
    Schedule::presentation().add_systems(systems()).run(&mut board).unwrap();
    let keys: Vec<_> = board.keys.iter().map(Option::as_deref).collect();
    assert_eq!(keys, [Some("tick#0/a#0/0"), Some("tick#0/a#1/0"), None, None]);
}

#[test]
fn a_scope_runs_after_the_rest_until_it_is_removed() {
    let mut board = Board::default();
    let mut schedule = Schedule::new();
    schedule.add_systems(((push::<0, 1>, push::<0, 2>).in_scope(7), push::<0, 3>));
    schedule.run(&mut board).unwrap();
    schedule.remove_scope(7);
    schedule.run(&mut board).unwrap();
    assert_eq!(board.cell(0), [3, 1, 2, 3]);
}

#[test]
fn the_drawing_gives_reasons_and_escapes_names() {
    let mut schedule = Schedule::new();
    schedule.add_systems((push::<0, 1>.named("a \"b\" \\"), push::<0, 2>));
    schedule.add_systems((push::<1, 1>, defer::<1>, push::<2, 1>).chain());
    let dot = schedule.to_dot(&mut Board::default()).unwrap();
    for part in [r#""a \"b\" \\""#, "Cell<", "\"ordered\"", "\"sync\""] {
        assert!(dot.contains(part), "{part} in {dot}");
    }
    assert_eq!(schedule.systems().map(|info| info.access().writes().count()).sum::<usize>(), 4);
}

#[test]
fn inspection_gives_each_system_its_stage_and_all_its_conditions() {
    fn outer() -> bool {
        true
    }
    fn inner() -> bool {
        true
    }
    let mut schedule = Schedule::new();
    schedule.add_systems((defer::<1>.run_if(inner), push::<2, 1>).chain().run_if(outer));
    schedule.initialize(&mut Board::default()).unwrap();
    let last_word = |name: &str| name.rsplit("::").next().unwrap().to_owned();
    let seen = schedule
        .systems()
        .map(|info| (info.stage(), Vec::from_iter(info.conditions().map(last_word)).join(" ")));
    assert_eq!(Vec::from_iter(seen), [(0, "outer inner".into()), (1, "outer".into())]);
}

#[test]
fn on_request_every_run_is_timed() {
    let (mut board, mut schedule) = (Board::default(), Schedule::new());
    schedule.add_systems((push::<0, 1>, copy_applied)).initialize(&mut board).unwrap();
    schedule.time_next_runs(20);
    (0..20).for_each(|_| schedule.run(&mut board).unwrap());
    assert_eq!(Vec::from_iter(schedule.systems().map(|info| info.timed_runs())), [20, 20]);
}
