//! Edits from outside the simulation, named so that a replay or a recording can make them again.

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shoal_app::{App, Phase};
use shoal_reg::{Resource, World};

use crate::RollbackError;

type Outcome = Result<(), Box<dyn Error + Send + Sync>>;
type Handler = Arc<dyn Fn(&mut World, &str) -> Outcome + Send + Sync>;

/// Names a kind of edit that a console, an editor or a server makes between steps, through
/// [`History::edit`](crate::History::edit). A later definition of the name replaces this one.
///
/// Replays and recordings keep the name and the data, as JSON, and call `apply` again. So it must
/// depend on nothing but its arguments, and must check before it writes: an edit that fails is not kept.
///
/// ```
/// # use {shoal_app::*, shoal_macros::*, shoal_rollback::*};
/// # #[derive(Component, Clone)] struct Hp(i32);
/// let mut app = App::new();
/// define_edit(&mut app, "summon", |world, hp: i32| {
///     world.spawn(Hp(hp));
///     Ok(())
/// });
/// History::<()>::new(&mut app, 8)?.edit(&mut app, "summon", &40)?;
/// assert_eq!(app.world().query::<&Hp>().single()?.0, 40);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn define_edit<D: DeserializeOwned>(
    app: &mut App,
    name: impl Into<String>,
    apply: impl Fn(&mut World, D) -> Result<(), Box<dyn Error + Send + Sync>> + Send + Sync + 'static,
) {
    let handler: Handler = Arc::new(move |world, data| apply(world, serde_json::from_str(data)?));
    app.world_mut().init_resource::<Handlers>();
    app.world_mut().resource_mut::<Handlers>().0.insert(name.into(), handler);
}

#[derive(Default)]
struct Handlers(HashMap<String, Handler>);

impl Resource for Handlers {
    const TRANSIENT: bool = true;
}

/// One use of a named edit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Edit {
    pub(crate) name: String,
    /// JSON. The first use reads this too, so it sees just what a replay will.
    data: String,
}

impl Edit {
    pub(crate) fn new(name: &str, data: &impl Serialize) -> Result<Self, RollbackError> {
        let data = serde_json::to_string(data).map_err(|error| failed(name, &error))?;
        Ok(Self { name: name.into(), data })
    }

    pub(crate) fn check_defined(&self, world: &World) -> Result<(), RollbackError> {
        self.handler(world).map(drop)
    }

    pub(crate) fn apply(&self, app: &mut App) -> Result<(), RollbackError> {
        let handler = self.handler(app.world())?;
        handler(app.world_mut(), &self.data).map_err(|error| failed(&self.name, &*error))?;
        // A scene that the edit loaded starts now, and not in whichever phase happens to run next.
        Ok(app.run_phase(Phase::Startup)?)
    }

    fn handler(&self, world: &World) -> Result<Handler, RollbackError> {
        let found = world.get_resource::<Handlers>().and_then(|all| all.0.get(&self.name));
        found.cloned().ok_or_else(|| RollbackError::UnknownEdit { name: self.name.clone() })
    }
}

fn failed(name: &str, error: &dyn Error) -> RollbackError {
    RollbackError::EditFailed { name: name.into(), reason: error.to_string() }
}
