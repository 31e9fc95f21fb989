//! The components of unknown types can be carried through a load and the next save.

use serde::{Deserialize, Serialize};
use shoal_ent::Store;
use shoal_ids::Entity;
use shoal_macros::Component;
use shoal_persist::{LoadOptions, Migrations, SaveError, SaveOptions, checksum};

use crate::common::{Outer, bytes, load, load_with};
use crate::forge;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
enum Spell {
    Ward,
    Bolt { at: Entity, power: u32 },
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, sparse)]
struct Cursed;

const KEEP: LoadOptions = LoadOptions::new().keep_unknown();

fn modded() -> (Store, Vec<Entity>) {
    let mut store = Store::new();
    let mut all: Vec<_> = (0..5000).map(|n| store.spawn((Outer(n as u32), Spell::Ward))).collect();
    all.push(store.spawn((Spell::Bolt { at: all[300], power: 9 }, Cursed)));
    (store, all)
}

fn plain(file: &[u8]) -> Store {
    let mut store = Store::new();
    store.register::<Outer<u32>>();
    assert_eq!(load_with(&mut store, file, KEEP).unwrap().kept(), ["cursed", "spell"]);
    store
}

#[test]
fn kept_values_come_back_but_for_those_of_despawned_entities() {
    let (mut store, all) = modded();
    let mut without = plain(&bytes(&store));
    for store in [&mut store, &mut without] {
        store.despawn(all[7]).unwrap();
        store.spawn(Outer(1u32));
    }
    let (expected, mut file) = (checksum(&store).unwrap(), Vec::new());
    let report = shoal_persist::save(&without, &mut file, &SaveOptions::new().uncompressed());
    assert!(report.unwrap().left_out().is_empty());
    assert!(bytes(&plain(&file)) == file, "a second trip changes the file");
    load(&mut store, &file).unwrap();
    assert_eq!(checksum(&store).unwrap(), expected);
}

#[test]
fn the_handles_in_kept_values_follow_an_import() {
    let (mut store, all) = modded();
    let mut host = plain(&bytes(&store));
    let imported = shoal_persist::import(&mut host, &bytes(&store)[..], &Migrations::new(), &KEEP);
    let new = |old| imported.as_ref().unwrap().0.get(old).unwrap();
    load(&mut store, &bytes(&host)).unwrap();
    assert_eq!(store.get(all[5000]), Some(&Spell::Bolt { at: all[300], power: 9 }));
    assert_eq!(store.get(new(all[5000])), Some(&Spell::Bolt { at: new(all[300]), power: 9 }));
}

#[test]
fn a_real_value_wins_over_a_kept_one() {
    let (mut store, all) = modded();
    let mut late = plain(&bytes(&store));
    late.insert(all[5000], Spell::Ward).unwrap();
    load(&mut store, &bytes(&late)).unwrap();
    assert_eq!([all[0], all[5000]].map(|id| store.get(id)), [Some(&Spell::Ward); 2]);
}

#[test]
fn a_column_of_format_1_cannot_be_kept_and_says_so() {
    let file = forge::save(&forge::body(1, &[], &forge::table(&[(0, 1)], &[("spell", &[0])]), &[]));
    let error = load_with(&mut Store::new(), &file, KEEP).unwrap_err();
    assert!(matches!(error, SaveError::UnknownType { name, .. } if name == "spell"));
    let report = load_with(&mut Store::new(), &file, KEEP.skip_unknown()).unwrap();
    assert_eq!((report.skipped(), report.kept()), (&["spell".into()][..], &[][..]));
}
