//! Each crate depends only on the layers that it may know.

use std::collections::BTreeSet;
use std::process::Command;

/// What each layer may use, along with whatever those may use.
const MAY_USE: &[(&str, &[&str])] = &[
    ("ids", &[]),
    ("comp", &["ids"]),
    ("chunk", &["ids"]),
    ("colstore", &["comp", "chunk"]),
    ("arch", &["colstore"]),
    ("addr", &["ids"]),
    ("bulk", &["arch", "addr"]),
    ("ent", &["bulk"]),
    ("query", &["ent"]),
    ("rel", &["ent"]),
    ("value", &["ids"]),
    ("persist", &["ent", "value"]),
    ("orch", &["ids"]),
    ("reg", &["query", "rel", "persist", "orch"]),
    ("app", &["reg"]),
    ("rollback", &["app"]),
    ("replicate", &["app"]),
    ("reflect", &["reg"]),
    ("querylang", &["reflect", "macros"]),
    ("explorer", &["querylang", "rollback"]),
    ("text", &["app", "reflect"]),
    ("cli", &["persist"]),
    ("macros", &[]),
    ("spatial", &["reg", "macros"]),
    (
        "ecs",
        &[
            "app",
            "explorer",
            "macros",
            "querylang",
            "reflect",
            "replicate",
            "rollback",
            "spatial",
            "text",
        ],
    ),
];

fn below(layer: &str) -> BTreeSet<&'static str> {
    let (_, direct) = MAY_USE.iter().find(|(name, _)| *name == layer).unwrap_or_else(|| {
        panic!("`shoal-{layer}` is not in the table of layers; give it a row");
    });
    direct.iter().flat_map(|&used| below(used).into_iter().chain([used])).collect()
}

fn layer(package: &serde_json::Value) -> Option<&str> {
    package["name"].as_str()?.strip_prefix("shoal-")
}

#[test]
fn no_crate_uses_a_layer_above_or_beside_it() {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();

    let mut edges = 0;
    for package in metadata["packages"].as_array().unwrap() {
        let Some(user) = layer(package) else { continue };
        let allowed = below(user);
        for dependency in package["dependencies"].as_array().unwrap() {
            let Some(used) = layer(dependency) else { continue };
            // Tests may use the derives, and the derives' tests the layers that they serve.
            let is_served = used == "app" || below("app").contains(used);
            let in_tests =
                dependency["kind"] == "dev" && (used == "macros" || user == "macros" && is_served);
            assert!(allowed.contains(used) || in_tests, "`{user}` may not use `{used}`");
            edges += 1;
        }
    }
    assert!(edges > MAY_USE.len(), "the manifests were not understood");
}
