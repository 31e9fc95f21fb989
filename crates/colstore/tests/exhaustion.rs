//! Running out of chunks cannot be caught, since it may come in the middle of a row move.

use std::process::Command;

use shoal_colstore::Arena;

#[test]
fn running_out_of_chunks_aborts_with_a_remedy() {
    if std::env::var_os("SHOAL_TEST_CHILD").is_some() {
        let mut arena = Arena::new();
        return (0..1 << 20).for_each(|_| _ = arena.allocate());
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child.arg("--nocapture").env("SHOAL_TEST_CHILD", "1").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("use fewer archetypes"));
    assert!(!String::from_utf8_lossy(&output.stdout).contains("test result"), "it unwound");
}
