//! `shoal check`: whether a file is whole.

use shoal_ent::Store;
use shoal_persist::{LoadOptions, Migrations, Patch, SaveError, import, load};

use crate::input::Input;
use crate::view::Failure;

/// Says what the file is, if it is whole.
pub(crate) fn check(input: &Input) -> Result<String, Failure> {
    let (format, is_selection) = match input.read().map(|it| (it.format(), it.is_selection())) {
        Err(foreign @ SaveError::Foreign { .. }) => {
            return match Patch::read(input.bytes()?, input.limits) {
                Ok(_) => Ok("a whole patch".into()),
                Err(SaveError::Foreign { .. }) => Err(foreign.into()),
                Err(error) => Err(error.into()),
            };
        }
        start => start?,
    };

    // Loading it into a store that knows no type checks the ids.
    let (mut store, migrations) = (Store::new(), Migrations::new());
    let options = LoadOptions::new().skip_unknown().limits(input.limits);
    let imported = match is_selection {
        true => Some(import(&mut store, input.bytes()?, &migrations, &options)?.0),
        false => load(&mut store, input.bytes()?, &migrations, &options).map(|_| None)?,
    };
    let is_listed = |id| imported.as_ref().map_or(store.contains(id), |ids| ids.get(id).is_some());
    for rows in input.read()? {
        if let Some(owner) = rows?.entities.into_iter().find(|&id| !is_listed(id)) {
            return Err(Failure::Damaged(format!("entity {owner} has a value, but is not alive")));
        }
    }
    Ok(format!("a whole save of format {format}, with {} entities", store.len()))
}

/// Whether the failure tells that the file is not whole, and not just that it could not be checked.
pub(crate) fn is_verdict(failure: &Failure) -> bool {
    use SaveError::{Damaged, Foreign, Truncated};
    matches!(
        failure,
        Failure::Damaged(_) | Failure::File(Damaged { .. } | Foreign { .. } | Truncated)
    )
}
