//! Phases of the user's own.

use shoal_orch::ArgMut;

use crate::prelude::*;

#[test]
fn placed_phases_run_whenever_their_anchors_do() {
    let mut app = App::new();
    let [load, input, early, physics, ui] = ["load", "input", "early", "physics", "ui"].map(Named);
    for phase in [ui, physics, early, input, load, Render, Update, FixedUpdate, Startup] {
        app.add_systems(phase, move |mut ran: ArgMut<Vec<Phase>>| ran.push(phase));
    }
    app.add_phase_before(input, FixedUpdate).add_phase_before(early, input);
    app.add_phase_after(physics, FixedUpdate)
        .add_phase_after(ui, Render)
        .add_phase_before(load, Startup);
    let mut ran = Vec::<Phase>::new();
    app.tick_with(Time::default().step() * 2, &mut ran).unwrap();
    let step = [early, input, FixedUpdate, physics];
    assert_eq!(ran, [&[load, Startup][..], &step, &step, &[Update, Render, ui]].concat());
}

#[test]
fn a_placed_phase_does_not_age_events() {
    #[derive(Event)]
    struct Ping;
    let mut app = App::new();
    ["a", "b", "c"].into_iter().for_each(|name| _ = app.add_phase_after(Named(name), FixedUpdate));
    app.world_mut().send(Ping);
    (0..6).for_each(|_| app.step().unwrap());
    assert!(app.world_mut().run_system(on_event::<Ping>).unwrap());
}

#[test]
#[should_panic(expected = "phase `a` has a place, or is an anchor already")]
fn phases_cannot_be_placed_in_a_cycle() {
    App::new().add_phase_after(Named("b"), Named("a")).add_phase_after(Named("a"), Named("b"));
}
