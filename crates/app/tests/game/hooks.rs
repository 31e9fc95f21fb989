//! Hooks between steps.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use shoal_app::Phase::{FixedUpdate, Render};
use shoal_app::{App, AppError, Hook};
use shoal_orch::ArgMut;

type Log = Arc<Mutex<Vec<String>>>;

/// Notes its turns, and takes `N` steps for each that it is asked for.
struct Repeat<const N: usize>(Log);

impl<const N: usize> Hook for Repeat<N> {
    fn tick(&mut self, _: &mut App) -> Result<(), AppError> {
        self.0.lock().unwrap().push(format!("tick {N}"));
        Ok(())
    }

    fn step(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), AppError> {
        self.0.lock().unwrap().push(format!("step {N}"));
        (0..N).try_for_each(|_| app.step_with(argument))
    }
}

fn logging() -> (App, Log) {
    let (mut app, log) = (App::new(), Log::default());
    for (phase, word) in [(FixedUpdate, "systems"), (Render, "render")] {
        let log = log.clone();
        app.add_systems(phase, move || log.lock().unwrap().push(word.into()));
    }
    app.set_step(Duration::from_millis(10));
    (app, log)
}

fn take(log: &Log) -> String {
    std::mem::take(&mut *log.lock().unwrap()).join(", ")
}

#[test]
fn hooks_nest_in_the_order_added_and_get_a_turn_in_ticks_with_no_step() {
    let (mut app, log) = logging();
    app.add_hook(Repeat::<2>(log.clone())).add_hook(Repeat::<1>(log.clone()));
    app.tick(Duration::from_millis(10)).unwrap();
    assert_eq!(take(&log), "tick 2, tick 1, step 2, step 1, systems, step 1, systems, render");

    app.pause();
    app.tick(Duration::from_millis(10)).unwrap();
    assert_eq!(take(&log), "tick 2, tick 1, render");

    app.with_hook(|_: &mut Repeat<1>, app| app.step().unwrap()).unwrap();
    app.run_phase(FixedUpdate).unwrap();
    assert_eq!(take(&log), "systems, systems", "neither goes through an outer hook");

    app.remove_hook::<Repeat<2>>().unwrap();
    app.add_hook(Repeat::<0>(log.clone())).step().unwrap();
    assert_eq!(take(&log), "step 1, step 0");
}

#[test]
fn a_ticks_argument_reaches_the_systems_through_a_hook() {
    let (mut app, log) = logging();
    app.add_hook(Repeat::<3>(log)).add_systems(FixedUpdate, |mut runs: ArgMut<u32>| *runs += 1);
    let mut runs = 0u32;
    app.tick_with(Duration::from_millis(20), &mut runs).unwrap();
    assert_eq!(runs, 6);
}

#[test]
fn a_hook_stays_after_its_error_or_its_panic() {
    struct Moody(u32);
    impl Hook for Moody {
        fn tick(&mut self, app: &mut App) -> Result<(), AppError> {
            assert!(app.hook::<Self>().is_none() && app.remove_hook::<Self>().is_none());
            self.0 += 1;
            assert_ne!(self.0, 2);
            if self.0 == 1 { Err(AppError::Hook("not now".into())) } else { Ok(()) }
        }
    }
    let (mut app, log) = logging();
    let frame = Duration::from_millis(4);
    assert_eq!(app.add_hook(Moody(0)).tick(frame).unwrap_err().to_string(), "not now");
    assert!(catch_unwind(AssertUnwindSafe(|| app.tick(frame))).is_err());
    app.tick(frame).unwrap();
    assert_eq!((take(&log), app.hook::<Moody>().unwrap().0), ("systems, render".into(), 3));
}
