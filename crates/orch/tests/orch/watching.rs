//! What a state that is watched hears of its systems.

use std::sync::Mutex;

use shoal_orch::{IntoSystems, Plan, Schedule, State, SystemWork};

#[derive(Default)]
struct Diary {
    is_watched: bool,
    entries: Mutex<Vec<String>>,
}

impl State for Diary {
    fn is_watched(&self) -> bool {
        self.is_watched
    }

    fn watch(&self, work: SystemWork<'_>) {
        let edge = if work.is_done() { "end" } else { "start" };
        self.entries.lock().unwrap().push(format!("{edge} {}", work.name()));
    }
}

#[test]
fn each_system_of_a_schedule_is_reported_in_order_and_only_while_watched() {
    let (mut diary, mut schedule) = (Diary::default(), Schedule::new());
    let nested = |diary: &mut Diary| Schedule::new().add_systems((|| {}).named("inner")).run(diary);
    let skipped = ((|| {}).named("skipped"),).run_if(|| false);
    schedule.add_systems((skipped, nested.named("outer"), (|| {}).named("last")).chain());
    schedule.run(&mut diary).unwrap();
    assert!(diary.entries.lock().unwrap().is_empty());

    diary.is_watched = true;
    schedule.run(&mut diary).unwrap();
    assert_eq!(
        diary.entries.lock().unwrap().join(", "),
        "start skipped, end skipped, start outer, start inner, end inner, end outer, start last, end last",
    );
}

#[test]
fn a_plans_parallel_systems_take_turns_while_watched() {
    let (mut diary, mut plan) = (Diary { is_watched: true, ..Diary::default() }, Plan::new());
    let both = [plan.add_system((|| {}).named("a")), plan.add_system((|| {}).named("b"))];
    plan.run(&mut diary, |runner| runner.run_parallel(&both)).unwrap();
    assert_eq!(diary.entries.lock().unwrap().join(", "), "start a, end a, start b, end b");
}
