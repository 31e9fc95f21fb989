//! Saving some values as one type, and loading them as another.

use serde::{Deserialize, Serialize};
use shoal_ent::Store;
use shoal_macros::Component;
use shoal_persist::{LoadOptions, LoadReport, Migrations, SaveError, SaveOptions, Saveable};

/// Saves any type under one name, and hides its attributes from the derive.
#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
#[component(save = "outer")]
#[serde(transparent)]
pub(crate) struct Outer<T>(pub(crate) T);

pub(crate) fn save_with(store: &Store, options: &SaveOptions) -> Result<Vec<u8>, SaveError> {
    let mut bytes = Vec::new();
    shoal_persist::save(store, &mut bytes, options).map(|_| bytes)
}

pub(crate) fn bytes(store: &Store) -> Vec<u8> {
    save_with(store, &SaveOptions::new().uncompressed()).unwrap()
}

pub(crate) fn load_with(
    store: &mut Store,
    file: &[u8],
    options: LoadOptions,
) -> Result<LoadReport, SaveError> {
    shoal_persist::load(store, file, &Migrations::new(), &options)
}

pub(crate) fn load(store: &mut Store, file: &[u8]) -> Result<LoadReport, SaveError> {
    load_with(store, file, LoadOptions::new())
}

/// A store with an entity for each value.
pub(crate) fn store_of<T: Saveable>(values: impl IntoIterator<Item = T>) -> Store {
    let mut store = Store::new();
    store.spawn_batch(values.into_iter().map(Outer), &mut Vec::new());
    store
}

/// Takes out each entity's `C`, in the order of the rows.
pub(crate) fn take_all<C: shoal_comp::Component>(store: &mut Store) -> Vec<C> {
    let tables = store.contents().tables;
    let chunks = tables.iter().flat_map(|table| &table.chunks);
    let entities: Vec<_> = chunks.flat_map(|chunk| chunk.entities).copied().collect();
    entities.into_iter().map(|entity| store.take::<C>(entity).unwrap()).collect()
}

/// Saves the `old` values, and loads them as `New`s.
pub(crate) fn reload_with<New: Saveable>(
    old: impl IntoIterator<Item: Saveable>,
    options: LoadOptions,
) -> Result<(Vec<New>, LoadReport), SaveError> {
    let mut store = Store::new();
    store.register::<Outer<New>>();
    let report = load_with(&mut store, &bytes(&store_of(old)), options)?;
    Ok((take_all::<Outer<New>>(&mut store).into_iter().map(|outer| outer.0).collect(), report))
}

#[track_caller]
pub(crate) fn reload<New: Saveable>(old: impl IntoIterator<Item: Saveable>) -> Vec<New> {
    reload_with(old, LoadOptions::new()).unwrap().0
}

/// Checks that the `old` values do not load as `New`s, and gives the message.
#[track_caller]
pub(crate) fn refused<New: Saveable>(
    old: impl IntoIterator<Item: Saveable>,
    cause: &str,
) -> String {
    let error = reload_with::<New>(old, LoadOptions::new()).err().expect("it loaded");
    let message = error.to_string();
    assert!(matches!(error, SaveError::Unreadable { .. }) && message.contains(cause), "{message}");
    message
}

/// Declares types with serde's derives.
macro_rules! types {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        $item
    )*};
}
pub(crate) use types;
