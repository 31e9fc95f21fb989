//! Draws the boxes to a PNG image.

use std::io::Write;

use shoal_ecs::prelude::*;

use crate::simulation::{Floor, Half, Hit, Pos, Simulation};

const PIXELS: usize = 2048;
const FLOOR: [u8; 3] = [14, 22, 36];
const CALM: [u8; 3] = [84, 150, 200];
const HIT: [u8; 3] = [255, 150, 40];

pub(crate) fn draw(simulation: &Simulation, file: impl Write) -> Result<(), png::EncodingError> {
    let scale = PIXELS as f32 / simulation.world.resource::<Floor>().side;
    let mut image = vec![FLOOR; PIXELS * PIXELS];
    for (pos, half, hit) in simulation.world.query::<(&Pos, &Half, Has<Hit>)>() {
        let pixel = |at: f32| ((at * scale) as usize).min(PIXELS - 1);
        let [columns, rows] =
            [0, 1].map(|n| pixel(pos.0[n] - half.0[n])..=pixel(pos.0[n] + half.0[n]));
        for row in rows {
            image[row * PIXELS..][columns.clone()].fill(if hit { HIT } else { CALM });
        }
    }

    let mut encoder = png::Encoder::new(file, PIXELS as u32, PIXELS as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.as_flattened())?;
    writer.finish()
}
