//! Whatever is asked of the explorer, short of an edit, the game goes as it would without one.

use serde_json::json;
use shoal_explorer::Explorer;

use crate::game::{HERO, ORC, STEP, game, served};

#[test]
fn a_watched_game_has_the_fingerprints_of_a_bare_one() {
    for seed in 0..4 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut bare, mut watched) = (game(), served(Explorer::new()));
        for step in 0..30_u64 {
            let (entity, earlier) =
                ([HERO, ORC][rng.usize(..2)], step.saturating_sub(rng.u64(..4)));
            let field = json!({ "entity": entity, "type": "Hp", "path": "now" });
            let requests = [
                ("types", json!({})),
                ("resources", json!({})),
                ("systems", json!({})),
                ("storage", json!({})),
                ("tree", json!({ "reveal": entity })),
                ("entity", json!({ "entity": entity })),
                ("query", json!({ "query": "Hp.now < 40, ?Owes($this, $other)" })),
                ("map", json!({ "query": "Hp", "x": "Pos.x", "y": "Pos.y" })),
                ("edit", json!({ "op": "spawn", "parent": "99v1" })),
                ("timeline/start", json!({})),
                ("timeline/start", json!({})),
                ("timeline/stop", json!({})),
                ("timeline/diff", json!({ "from": earlier, "to": step })),
                ("timeline/plot", field.clone()),
                ("timeline/writer", field),
                ("timeline/seek", json!({ "step": earlier })),
            ];
            for _ in 0..2 {
                let (path, body) = &requests[rng.usize(..requests.len())];
                let response = watched.request(path, &body.to_string());
                assert!([200, 404, 409].contains(&response.status), "{response:?}");
                if *path == "timeline/seek" && response.status == 200 {
                    watched.ask("resume", json!({}));
                    watched.steps((step - earlier) as usize);
                }
            }
            bare.tick(STEP).unwrap();
            watched.steps(1);
            assert_eq!(
                watched.fingerprint(),
                bare.world().fingerprint().unwrap(),
                "seed {seed}, step {step}"
            );
        }
    }
}
