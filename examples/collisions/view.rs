//! Shows the boxes in a window as they move.

use macroquad::prelude::*;
use shoal_ecs::prelude::Has;

use crate::simulation::{Floor, Half, Hit, Pos, Simulation};
use crate::window;

/// Two ticks of 1/120 of a second make one frame of a common display.
const TICKS_PER_FRAME: usize = 2;

pub(crate) fn show(mut simulation: Simulation) -> anyhow::Result<()> {
    let mut scale = 12.0_f32;
    window::show("Shoal: collisions", move || {
        let collisions: usize = (0..TICKS_PER_FRAME).map(|_| simulation.tick()).sum();

        let whole_floor = screen_height() / simulation.world.resource::<Floor>().side;
        scale =
            (scale * 1.2_f32.powf(mouse_wheel().1.clamp(-1.0, 1.0))).min(100.0).max(whole_floor);
        let screen = Rect::new(0.0, 0.0, screen_width(), screen_height());
        for (pos, half, hit) in simulation.world.query::<(&Pos, &Half, Has<Hit>)>() {
            let (centre, half) = (Vec2::from(pos.0) * scale, Vec2::from(half.0) * scale);
            let area = Rect::new(centre.x - half.x, centre.y - half.y, half.x * 2.0, half.y * 2.0);
            if area.overlaps(&screen) {
                let colour = Color::from_hex(if hit { 0xff_96_28 } else { 0x54_96_c8 });
                draw_rectangle(area.x, area.y, area.w, area.h, colour);
            }
        }
        let (boxes, collisions) = (simulation.world.len(), collisions / TICKS_PER_FRAME);
        window::caption(&format!("{boxes} boxes, {collisions} collisions a tick. Scroll to zoom."));
        Ok(())
    })
}
