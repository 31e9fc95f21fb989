//! Draws each row's speed-up over the best peer as an SVG bar chart, on a logarithmic scale.

use crate::build::Build;
use crate::measure::Outcome;
use crate::verdict::{Verdict, figure};

const WIDTH: f64 = 900.0;
/// The bars' area, between the titles and the figures.
const LEFT: f64 = 400.0;
const RIGHT: f64 = 815.0;
const TOP: f64 = 84.0;
const PITCH: f64 = 20.0;

const INK: &str = "#1f2328";
const MET: &str = "#0072b2";
const SHORT: &str = "#e69f00";
const LOST: &str = "#b3261e";

/// The chart of the rows on which Shoal and a peer were both timed.
pub fn render(outcomes: &[Outcome], build: Build) -> String {
    let bar = |outcome: &Outcome| {
        let verdict = Verdict::new(outcome, build);
        Some((outcome.row.title, verdict.speedup?, verdict.needed?))
    };
    let bars: Vec<_> = outcomes.iter().filter_map(bar).collect();
    // One outlier must not flatten the rest, so bars stop at the ends of a bounded axis.
    let powers = || bars.iter().flat_map(|&(_, speedup, needed)| [speedup, needed]).map(f64::log2);
    let least = powers().fold(-1.0, f64::min).floor().max(-3.0);
    let most = powers().fold(1.0, f64::max).ceil().min(6.0);
    let x = |ratio: f64| {
        LEFT + (ratio.log2().clamp(least, most) - least) / (most - least) * (RIGHT - LEFT)
    };
    let bottom = TOP + bars.len() as f64 * PITCH;

    let mut shapes = vec![rect(0.0, 0.0, WIDTH, bottom + 16.0, "#ffffff")];
    shapes.push(text(16.0, 24.0, "start", "Shoal's speed, as a multiple of the best peer's"));
    shapes.extend(legend());
    for ratio in (least as i32..=most as i32).map(|power| 2f64.powi(power)) {
        let colour = if ratio == 1.0 { INK } else { "#d8dee4" };
        shapes.push(rect(x(ratio) - 0.5, TOP - 4.0, 1.0, bottom - TOP + 4.0, colour));
        shapes.push(text(x(ratio), TOP - 10.0, "middle", &format!("{ratio}×")));
    }
    for (line, &(title, speedup, needed)) in bars.iter().enumerate() {
        let y = TOP + line as f64 * PITCH;
        let colour = match speedup {
            _ if speedup >= needed => MET,
            1.0.. => SHORT,
            _ => LOST,
        };
        let (from, to) = (x(speedup.min(1.0)), x(speedup.max(1.0)));
        shapes.push(text(LEFT - 12.0, y + 14.0, "end", &title.replace('`', "")));
        shapes.push(rect(from, y + 4.0, to - from, 12.0, colour));
        shapes.push(rect(x(needed) - 1.0, y + 2.0, 2.0, 16.0, INK));
        shapes.push(text(WIDTH - 16.0, y + 14.0, "end", &(figure(speedup) + "×")));
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
         viewBox=\"0 0 {WIDTH} {height}\" font-family=\"sans-serif\" font-size=\"12\" \
         fill=\"{INK}\">\n{}\n</svg>\n",
        shapes.join("\n"),
        height = bottom + 16.0,
    )
}

fn legend() -> impl Iterator<Item = String> {
    let keys = [
        (16.0, 12.0, MET, "target met"),
        (120.0, 12.0, SHORT, "faster, but short of the target"),
        (340.0, 12.0, LOST, "slower"),
        (424.0, 2.0, INK, "target"),
    ];
    keys.into_iter().flat_map(|(x, width, colour, label)| {
        [rect(x, 36.0, width, 12.0, colour), text(x + width + 6.0, 46.0, "start", label)]
    })
}

fn rect(x: f64, y: f64, width: f64, height: f64, fill: &str) -> String {
    format!(r#"<rect x="{x:.1}" y="{y}" width="{width:.1}" height="{height}" fill="{fill}"/>"#)
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!(r#"<text x="{x:.1}" y="{y}" text-anchor="{anchor}">{words}</text>"#)
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_is_escaped() {
        assert!(super::text(0.0, 0.0, "end", "Has<&T>").contains(">Has&lt;&amp;T&gt;<"));
    }
}
