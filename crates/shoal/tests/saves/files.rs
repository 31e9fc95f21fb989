//! Writers that fail, files that stay whole, and saves in the background.

use std::fs;
use std::io::{self, BufRead, Write};
use std::process::{Command, Stdio};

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
fn a_killed_save_leaves_the_previous_file_whole() {
    /// Says that the save is under way, and waits there to be killed.
    #[derive(Component, Deserialize)]
    #[component(save, sparse)]
    struct Stall;

    impl Serialize for Stall {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            println!("stalled");
            io::stdin().lines().next();
            serializer.serialize_unit()
        }
    }

    let mut world = game::world();
    world.spawn_batch((0..40_000).map(|n| game::Pos(n as f32, 0.0)));
    if let Some(path) = std::env::var_os("SHOAL_STALLED_SAVE") {
        world.spawn(Stall);
        world.save_file_with(path, &SaveOptions::new().uncompressed()).unwrap();
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slot.shoal");
    fs::write(&path, "previous").unwrap();
    let mut saver = Command::new(std::env::current_exe().unwrap())
        .args(["a_killed_save_leaves_the_previous_file_whole", "--nocapture"])
        .env("SHOAL_STALLED_SAVE", &path)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = io::BufReader::new(saver.stdout.take().unwrap()).lines();
    let stalled = lines.any(|line| line.unwrap().ends_with("stalled"));
    saver.kill().unwrap();
    assert!(!saver.wait().unwrap().success() && stalled);

    assert_eq!(fs::read(&path).unwrap(), b"previous");
    let mut files = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path());
    let left = files.find(|file| *file != path).unwrap();
    assert!(fs::metadata(&left).unwrap().len() > 100_000);
    assert!(matches!(world.load_file(left), Err(SaveError::Truncated)));
    let report = world.save_file(&path).unwrap();
    assert_eq!(fs::metadata(&path).unwrap().len(), report.bytes());
}

#[test]
fn a_slow_background_save_does_not_replace_a_later_one() {
    #[derive(Component, Clone, Deserialize)]
    #[component(save)]
    struct Slow;

    impl Serialize for Slow {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            std::thread::sleep(std::time::Duration::from_millis(100));
            serializer.serialize_unit()
        }
    }

    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    let (path, options) = (folder.path().join("slot.shoal"), SaveOptions::new().uncompressed());
    world.spawn(Slow);
    let earlier = world.save_in_background(&path, &options).unwrap();
    world.clear();
    world.save_file_with(&path, &options).unwrap();
    assert_eq!(earlier.wait().unwrap().entities(), 1);
    assert!(fs::read(&path).unwrap() == bytes(&world));
}

#[cfg(unix)]
#[test]
fn what_is_not_a_plain_file_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("special");
    drop(std::os::unix::net::UnixListener::bind(&path).unwrap());
    assert!(World::new().save_file(&path).unwrap_err().to_string().contains("not a plain file"));
    assert!(!path.is_file());
}

#[test]
fn the_report_names_the_types_left_out() {
    #[derive(Component)]
    struct Cache;
    #[derive(Resource)]
    struct Mixer;
    #[derive(Event)]
    struct Ping;

    let mut world = World::new();
    let entities = [
        world.spawn((game::Pos(1.0, 0.0), Cache, game::Sprite(1))),
        world.spawn(game::Pos(2.0, 0.0)),
    ];
    world.insert_resource(Mixer);
    world.send(Ping);
    let mut save = Vec::new();
    let report = world.save(&mut save).unwrap();
    assert!(
        report
            .left_out()
            .iter()
            .map(|name| name.rsplit("::").next().unwrap())
            .eq(["Cache", "Mixer", "Ping"])
    );
    world.load(&save[..]).unwrap();
    assert_eq!(entities.map(|id| world.get::<game::Pos>(id).unwrap().0), [1.0, 2.0]);
    assert!(!world.has::<Cache>(entities[0]));
}

#[test]
fn the_name_of_a_folder_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["slots/", "slots/.", "."] {
        let error = World::new().save_file(folder.path().join(name)).unwrap_err();
        assert!(error.to_string().contains("names a folder"), "{error}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_although_its_target_is_not_there_yet() {
    use std::os::unix::fs::symlink;

    let folder = tempfile::tempdir().unwrap();
    let [latest, second, slot, circle] =
        ["latest", "second", "slot", "circle"].map(|it| folder.path().join(it));
    for (target, link) in [("second", &latest), ("slot", &second), ("circle", &circle)] {
        symlink(target, link).unwrap();
    }
    World::new().save_file(&latest).unwrap();
    assert!(latest.is_symlink() && second.is_symlink() && slot.is_file());
    assert!(World::new().save_file(&circle).is_err() && circle.is_symlink());
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_owner_and_mode() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slot");
    fs::write(&path, "previous").unwrap();
    // Only root can give the file away. Anyone else checks the mode, and their own ids.
    let _ = chown(&path, Some(4321), Some(4321));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    let facts = || fs::metadata(&path).map(|it| (it.uid(), it.gid(), it.mode())).unwrap();
    let before = facts();
    World::new().save_file(&path).unwrap();
    assert_eq!(facts(), before);
}
