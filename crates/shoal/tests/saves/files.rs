//! Writers that fail, files that stay whole, and saves in the background.

use std::fs;
use std::io::{self, Write};

use serde::{Deserialize, Serialize, Serializer};
use shoal_ecs::prelude::*;
use shoal_ecs::{Limits, SaveError, SaveOptions, SaveSummary};

use crate::game::{self, both_options, bytes, save_with};

/// Fails once, after taking this many bytes, so that an ignored error would go unnoticed.
struct FailsAt(Option<usize>);

impl Write for FailsAt {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.take() {
            None => Ok(bytes.len()),
            Some(0) => Err(io::ErrorKind::StorageFull.into()),
            Some(left) => {
                self.0 = Some(left.saturating_sub(bytes.len()));
                Ok(left.min(bytes.len()))
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.write(&[]).map(drop)
    }
}

#[derive(Component, Clone, Deserialize)]
#[component(save)]
struct Cursed {
    panics: bool,
}

impl Serialize for Cursed {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        assert!(!self.panics, "the curse");
        Err(serde::ser::Error::custom("the curse"))
    }
}

#[test]
fn a_writer_that_fails_at_any_offset_fails_the_save() {
    let (world, _) = game::played(4);
    for options in both_options() {
        for offset in 0..=save_with(&world, &options).unwrap().len() {
            let result = world.save_with(FailsAt(Some(offset)), &options);
            assert!(matches!(result, Err(SaveError::Io(_))), "at {offset}");
        }
    }
}

#[test]
fn a_failed_save_leaves_the_previous_file_whole_and_no_litter() {
    let folder = tempfile::tempdir().unwrap();
    let (path, (mut world, _)) = (folder.path().join("slot.shoal"), game::played(9));
    world.save_file(&path).unwrap();
    let saved = bytes(&world);

    let cursed = world.spawn(Cursed { panics: false });
    assert_eq!(
        world.save_file(&path).unwrap_err().to_string(),
        "`cursed` cannot be saved: the curse"
    );
    world.insert(cursed, Cursed { panics: true }).unwrap();
    let error = world.save_in_background(&path, &SaveOptions::new()).unwrap().wait().unwrap_err();
    assert!(error.to_string().contains("panicked"));

    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    world.load_file(&path).unwrap();
    assert!(bytes(&world) == saved);
    assert!(matches!(world.save_file(folder.path().join("no/slot")), Err(SaveError::Io(_))));
    assert!(matches!(world.load_file(folder.path().join("none")), Err(SaveError::Io(_))));
}

#[test]
fn a_background_save_holds_the_moment_of_the_call() {
    let folder = tempfile::tempdir().unwrap();
    let (path, (mut world, mut schedule)) = (folder.path().join("auto.shoal"), game::played(20));
    let expected = bytes(&world);
    let mut saving = world.save_in_background(&path, &SaveOptions::new().uncompressed()).unwrap();
    (0..20).for_each(|seed| game::step(&mut world, &mut schedule, seed));
    let report = std::iter::repeat_with(|| saving.poll()).flatten().next().unwrap().unwrap();
    assert!(fs::read(&path).unwrap() == expected && report.bytes() == expected.len() as u64);
    assert!(saving.poll().is_none());
}

#[test]
fn a_summary_needs_no_types() {
    let mut world = World::new();
    world.spawn_batch((0..100).map(|n| game::Pos(n as f32, 0.0)));
    world.spawn((game::Pos(0.0, 0.0), game::Stunned(1)));
    world.insert_resource(game::Score(300));
    let save = save_with(&world, &SaveOptions::new()).unwrap();
    let summary = SaveSummary::read(&save[..], Limits::new()).unwrap();
    let types = summary.types().iter().filter(|found| found.section != "readers");
    let types: Vec<_> = types.map(|found| (&*found.name, found.values, found.bytes)).collect();
    assert_eq!(
        (summary.entities(), &types[..]),
        (101, &[("score", 1, 2), ("stunned", 1, 1), ("pos", 101, 808)][..])
    );
    assert!(summary.to_string().contains("stunned"));
}

#[test]
fn the_previous_file_is_whole_while_a_save_is_under_way() {
    /// Looks at the file from within the save, as a crash at that point would leave it.
    #[derive(Component, Deserialize)]
    #[component(save, sparse)]
    struct Witness(std::path::PathBuf);

    impl Serialize for Witness {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            assert_eq!(fs::read(&self.0).unwrap(), b"previous");
            self.0.serialize(serializer)
        }
    }

    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    let path = folder.path().join("slot.shoal");
    fs::write(&path, "previous").unwrap();
    world.spawn_batch((0..40_000).map(|n| game::Pos(n as f32, 0.0)));
    world.spawn(Witness(path.clone()));
    let report = world.save_file(&path).unwrap();
    assert_eq!(fs::metadata(&path).unwrap().len(), report.bytes());
}
