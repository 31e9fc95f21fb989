//! The names of the sections and entries that a world adds to its store's save.

pub(crate) const RESOURCES: &str = "resources";
pub(crate) const SCENE: &str = "scene";
pub(crate) const EVENTS: &str = "events";
pub(crate) const READERS: &str = "readers";
pub(crate) const PROGRESS: &str = "progress";

/// The section that holds the resources of a scene, or of the root.
pub(crate) fn resources_of(scene: Option<&str>) -> String {
    scene.map_or_else(|| RESOURCES.into(), |path| format!("{RESOURCES}/{path}"))
}

/// The path of the scene whose resources are in `section`.
pub(crate) fn scene_of_section(section: &str) -> Option<&str> {
    section.strip_prefix(RESOURCES)?.strip_prefix('/')
}
