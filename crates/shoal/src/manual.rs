//! The manual, one topic a page. Begin with [getting started](getting_started).

/// Shows each page in the docs, and runs its code as doctests if the given features are on.
/// Symbolic links bring the pages into the package.
macro_rules! pages {
    ($($name:ident: $path:tt $(if $feature:literal)?,)*) => {$(
        #[cfg_attr(not(doctest), doc = shoal_macros::manual_page!($path))]
        #[cfg_attr(all(doctest, $(feature = $feature)?), doc = include_str!(concat!("../", $path)))]
        pub mod $name {}
    )*};
}

pages! {
    getting_started: "docs/getting-started.md",
    coming_from: "docs/coming-from.md",
    components: "docs/components.md",
    queries: "docs/queries.md",
    bulk_edits: "docs/bulk-edits.md",
    systems: "docs/systems.md",
    relations: "docs/relations.md",
    query_language: "docs/query-language.md" if "querylang",
    app: "docs/app.md",
    states_and_time: "docs/states-and-time.md",
    changes_and_events: "docs/changes-and-events.md",
    observers: "docs/observers.md",
    inspection: "docs/inspection.md" if "persist",
    explorer: "docs/explorer.md" if "explorer",
    explorer_api: "docs/explorer-api.md",
    saves: "docs/saves.md" if "persist",
    save_format: "docs/save-format.md" if "persist",
    levels: "docs/levels.md" if "text",
    modding: "docs/modding.md" if "reflect",
    rollback: "docs/rollback.md" if "persist",
    netplay: "docs/netplay.md" if "ggrs",
    recording_format: "docs/recording-format.md",
    replication: "docs/replication.md" if "renet",
    wire_format: "docs/wire-format.md",
    large_simulations: "docs/large-simulations.md" if "spatial",
    performance: "docs/performance.md",
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}
