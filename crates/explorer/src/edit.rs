//! The edits that a request can make, in the form in which recordings keep them.

use serde::Deserialize;
use shoal_app::App;
use shoal_ids::Entity;
use shoal_reflect::{Types, Value};
use shoal_reg::{Resource, Tree, World};
use shoal_rollback::{RollbackError, define_edit};

use crate::handle::Handle;
use crate::refusal::{Code, Refusal};
use crate::session::Session;

/// Recordings keep this name beside each edit's JSON, so a change in what an edit means needs a new number.
pub(crate) const EDIT_NAME: &str = "shoal:explorer-1";

impl crate::Explorer {
    /// Lets an app that has no explorer play a recording which holds the explorer's edits.
    ///
    /// ```
    /// # use {shoal_app::App, shoal_rollback::History};
    /// let mut app = App::new();
    /// shoal_explorer::Explorer::define_edits(&mut app);
    /// let spawn = serde_json::json!({ "op": "spawn" });
    /// History::<()>::new(&mut app, 1)?.edit(&mut app, "shoal:explorer-1", &spawn)?;
    /// assert_eq!(app.world().len(), 1);
    /// # Ok::<(), shoal_rollback::RollbackError>(())
    /// ```
    pub fn define_edits(app: &mut App) {
        define_edit(app, EDIT_NAME, |world, edit: Edit| {
            let outcome = edit.apply(world);
            world.insert_resource(LastOutcome(outcome.clone()));
            outcome.map(drop).map_err(|refusal| refusal.message.into())
        });
    }
}

/// Makes an edit, through the timeline if that is on. Gives the entity that it spawned, if any.
pub(crate) fn make(
    app: &mut App,
    session: &mut Session,
    edit: &serde_json::Value,
) -> Result<Option<Entity>, Refusal> {
    let parsed = Edit::deserialize(edit)?;
    session.follow(app);
    let Some(timeline) = &mut session.timeline else { return parsed.apply(app.world_mut()) };
    let outcome = timeline.edit(app, edit);
    match (outcome, app.world_mut().remove_resource()) {
        (Ok(()) | Err(RollbackError::EditFailed { .. }), Some(LastOutcome(outcome))) => outcome,
        (outcome, _) => Ok(outcome.map(|()| None)?),
    }
}

/// Carries an edit's result past the history, which only passes on the text of an error.
struct LastOutcome(Result<Option<Entity>, Refusal>);

impl Resource for LastOutcome {
    const TRANSIENT: bool = true;
}

/// Where `entity` is optional, an edit without one is of a resource.
#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase", deny_unknown_fields)]
enum Edit {
    Set {
        entity: Option<Handle>,
        target: Option<Handle>,
        scene: Option<String>,
        r#type: String,
        #[serde(default)]
        path: String,
        value: Value,
    },
    Insert {
        entity: Option<Handle>,
        r#type: String,
        value: Value,
    },
    Remove {
        entity: Option<Handle>,
        r#type: String,
    },
    Spawn {
        parent: Option<Handle>,
    },
    Despawn {
        entity: Handle,
    },
    Link {
        entity: Handle,
        target: Handle,
        r#type: String,
        value: Option<Value>,
    },
    Unlink {
        entity: Handle,
        target: Handle,
        r#type: String,
    },
}

impl Edit {
    fn apply(self, world: &mut World) -> Result<Option<Entity>, Refusal> {
        let types = Types::of(world);
        match self {
            Self::Set { entity, target, scene, r#type, path, value } => {
                match (entity, target, scene) {
                    (None, None, None) => types.resource(&r#type)?.set(world, &path, value)?,
                    (None, None, Some(scene)) => {
                        types.resource(&r#type)?.in_scene(&scene).set(world, &path, value)?;
                    }
                    (Some(entity), None, None) => {
                        types.component(&r#type)?.set(world, entity.0, &path, value)?
                    }
                    (Some(entity), Some(target), None) => {
                        types.link(&r#type)?.set(world, entity.0, target.0, &path, value)?;
                    }
                    _ => {
                        let message =
                            "a `target` needs an `entity`, and a `scene` is only for a resource";
                        return Err(Refusal::new(Code::BadRequest, message));
                    }
                }
            }
            Self::Insert { entity: Some(entity), r#type, value } => {
                types.component(&r#type)?.insert(world, entity.0, value)?;
            }
            Self::Insert { entity: None, r#type, value } => {
                types.resource(&r#type)?.insert(world, value)?;
            }
            Self::Remove { entity: Some(entity), r#type } => {
                types.component(&r#type)?.remove(world, entity.0)?;
            }
            Self::Remove { entity: None, r#type } => _ = types.resource(&r#type)?.remove(world),
            Self::Spawn { parent: None } => return Ok(Some(world.spawn(()))),
            Self::Spawn { parent: Some(parent) } => {
                let child = world.spawn_child(parent.alive(world)?, Tree::new(()));
                return child.map(Some).map_err(|error| Refusal::new(Code::Refused, error));
            }
            Self::Despawn { entity } => world.despawn(entity.0).map_err(|_| entity.gone())?,
            Self::Link { entity, target, r#type, value } => {
                types.link(&r#type)?.link(
                    world,
                    entity.0,
                    target.0,
                    value.unwrap_or(Value::Unit),
                )?;
            }
            Self::Unlink { entity, target, r#type } => {
                if !types.link(&r#type)?.unlink(world, entity.alive(world)?, target.0) {
                    let message = format!("entity {} has no such link to {}", entity.0, target.0);
                    return Err(Refusal::new(Code::Refused, message));
                }
            }
        }
        Ok(None)
    }
}
