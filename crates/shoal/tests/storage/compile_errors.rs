//! Misuse that must not compile, with the messages that it gets.
//!
//! After a change of wording, run this with `TRYBUILD=overwrite` and read the difference.

#[test]
fn misuse_is_refused_with_a_readable_message() {
    trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
}
