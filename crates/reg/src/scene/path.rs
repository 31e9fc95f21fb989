//! Scenes' paths, and the names of their tags.

/// What the name of a scene's tag starts with. Its path follows.
pub(crate) const TAG_PREFIX: &str = "shoal:scene:";

/// The name of the tag of the scene at `path`.
pub(super) fn tag_name(path: &str) -> String {
    [TAG_PREFIX, path].concat()
}

/// The path in the name of a scene's tag.
pub(crate) fn path_of_tag(name: &str) -> Option<&str> {
    name.strip_prefix(TAG_PREFIX)
}

/// Whether `path` has no empty name in it.
pub(super) fn is_path(path: &str) -> bool {
    !path.split('/').any(str::is_empty)
}

/// The path of the scene that the one at `path` is nested in.
pub(crate) fn outer(path: &str) -> Option<&str> {
    path.rsplit_once('/').map(|(outer, _)| outer)
}

/// Whether `path` is `scene`'s, or that of a scene within it.
pub(crate) fn is_within(path: &str, scene: &str) -> bool {
    path.strip_prefix(scene).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
