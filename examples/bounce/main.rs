//! Click to drop a ball, which falls and bounces. Hold Space to pause.
//!
//! Run it with `cargo run --release --features window --example bounce`.

#[path = "../window/mod.rs"]
mod window;

use macroquad::prelude as mq;
use shoal_ecs::prelude::*;

const RADIUS: f32 = 14.0;
const GRAVITY: f32 = 900.0;

#[derive(Component)]
struct Pos(mq::Vec2);
/// Downwards, in pixels a second.
#[derive(Component)]
struct Speed(f32);
#[derive(Component)]
struct Sprite(mq::Color);

fn drop_ball(mut commands: Commands) {
    let colour = macroquad::color::hsl_to_rgb(mq::rand::gen_range(0.0, 1.0), 0.7, 0.6);
    commands.spawn((Pos(mq::mouse_position().into()), Speed(0.0), Sprite(colour)));
}

fn fall(mut balls: Query<(&mut Pos, &mut Speed)>, dt: Arg<f32>) {
    balls.for_each(|(pos, speed)| {
        speed.0 += GRAVITY * *dt;
        pos.0.y += speed.0 * *dt;
    });
}

fn bounce(pos: &mut Pos, speed: &mut Speed) {
    pos.0.y = floor();
    speed.0 = -0.8 * speed.0.abs();
}

fn floor() -> f32 {
    mq::screen_height() - RADIUS
}

fn draw(balls: Query<(&Pos, &Sprite)>) {
    for (pos, sprite) in balls.iter() {
        mq::draw_circle(pos.0.x, pos.0.y, RADIUS, sprite.0);
    }
    window::caption(&format!("{} balls. Click to drop one; hold Space to pause.", balls.count()));
}

fn main() -> anyhow::Result<()> {
    let input = drop_ball.run_if(|| mq::is_mouse_button_pressed(mq::MouseButton::Left));
    let landed = per_entity(bounce).matching::<&Pos>(|pos| pos.0.y > floor());
    let physics = (fall, landed).chain().run_if(|| !mq::is_key_down(mq::KeyCode::Space));

    let (mut world, mut schedule) = (World::new(), Schedule::new());
    // macroquad must be called on its own thread.
    schedule.add_systems((input, physics, draw).chain().pinned());
    window::show("Shoal: bounce", move || {
        Ok(schedule.run_with(&mut world, &mut mq::get_frame_time().min(0.05))?)
    })
}
