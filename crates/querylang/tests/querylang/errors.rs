//! Bad queries and bad options get an error that points at the cause.

use shoal_querylang::TextQueryErrorKind::{self, *};
use shoal_querylang::{MAX_DEPTH, MAX_LENGTH, MAX_TERMS, MAX_VARIABLES, RunOptions, TextQuery};

use crate::game::*;

#[test]
fn an_error_points_at_the_place_and_names_the_cause() {
    let world = small_world();
    let cases: &[(&str, TextQueryErrorKind, &str, &str)] = &[
        ("", Syntax, "", "expected a term"),
        ("Ship,", Syntax, "", "the query ends here"),
        ("Ship Docked", Syntax, "Docked", "expected `,`"),
        ("Ship && Docked", Syntax, "&", "write `,`"),
        ("Hp.now = 3", Syntax, "=", "write `==`"),
        ("(Ship, Docked", Syntax, "", "`)`"),
        ("OwnedBy($this, Ann)", Syntax, "Ann", "expected an entity"),
        ("Name == \"Ann", Syntax, "\"", "no closing"),
        ("$this == #3v0", Syntax, "#", "a handle is"),
        ("Ship limit -1", Syntax, "-1", "a number of rows"),
        ("Ship order Hp", Syntax, "Hp", "`by`"),
        ("Ship, é!", Syntax, "!", "expected `,`"),
        ("Asteroid", UnknownName, "Asteroid", "`register`"),
        ("Hp.now", Mismatch, "now", "compare it"),
        ("Hp.now < \"ten\"", Mismatch, "\"ten\"", "a number with text"),
        ("Hp == 3", Mismatch, "3", "name one of its fields"),
        ("Hp.now == none", Mismatch, "none", "never `none`"),
        ("Mode < Idle", Mismatch, "Mode < Idle", "no order"),
        ("Ship == 1", Mismatch, "Ship", "`reflect`"),
        ("1 < 2", Mismatch, "1", "a field or a variable"),
        ("Ship($a, $b)", Mismatch, "Ship($a, $b)", "is a component"),
        ("OwnedBy($a)", Mismatch, "OwnedBy($a)", "a source and a target"),
        ("Hp(up Ship)", Mismatch, "Ship", "not a relation"),
        ("Ship || ?Docked", Mismatch, "?Docked", "optional term"),
        ("Ship($a) order by Hp.now", UnknownName, "Hp.now", "`$this` is not among"),
    ];
    for &(text, kind, place, words) in cases {
        let error = TextQuery::compile(&world, text).unwrap_err();
        assert_eq!((error.kind(), &text[error.span()]), (kind, place), "{error}");
        assert!(error.message().contains(words), "{error}");
    }
}

#[test]
fn putting_the_nearest_name_in_its_place_mends_the_query() {
    let world = small_world();
    for (wrong, right) in [
        ("Shop, Docked", "Ship, Docked"),
        ("ownedby($this, $x)", "OwnedBy($this, $x)"),
        ("Hp.nwo < 3", "Hp.now < 3"),
        ("Cargo.weigths[0] < 3", "Cargo.weights[0] < 3"),
        ("Mode.Moving.sped < 3", "Mode.Moving.speed < 3"),
        ("Owes($a, $b).amont < 3", "Owes($a, $b).amount < 3"),
        ("Mode == Idel", "Mode == Idle"),
        ("Ship($ship) order by $shp", "Ship($ship) order by $ship"),
    ] {
        let (error, mut mended) =
            (TextQuery::compile(&world, wrong).unwrap_err(), wrong.to_owned());
        mended.replace_range(error.span(), error.nearest().unwrap());
        assert_eq!(mended, right);
        assert!(error.message().contains("did you mean"), "{error}");
    }
}

#[test]
fn the_mark_is_below_the_place_on_any_line() {
    let error =
        TextQuery::compile(&small_world(), "Ship,\r\n\tName == \"é\", Dokced\r\n").unwrap_err();
    let expected = "there is no component or relation `Dokced`; did you mean `Docked`?\n\
                    at line 2, column 15:\n Name == \"é\", Dokced\n              ^^^^^^";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn each_limit_of_size_is_reached_and_then_refused() {
    let world = small_world();
    let listed = |count, term: fn(usize) -> String| Vec::from_iter((0..count).map(term)).join(",");
    let cases: [(usize, &dyn Fn(usize) -> String); 5] = [
        (MAX_LENGTH, &|len| format!("{:len$}", "Ship")),
        (MAX_DEPTH, &|depth| format!("{}Ship{}", "(".repeat(depth), ")".repeat(depth))),
        (MAX_DEPTH, &|depth| format!("{}Ship", "!".repeat(depth))),
        (MAX_TERMS, &|count| listed(count, |_| "$a==$a".into())),
        (MAX_VARIABLES, &|count| listed(count, |n| format!("Docked(${n})"))),
    ];
    for (limit, text) in cases {
        assert!(!TextQuery::compile(&world, &text(limit)).unwrap().run(&world).unwrap().is_empty());
        assert_eq!(TextQuery::compile(&world, &text(limit + 1)).unwrap_err().kind(), TooLarge);
    }
}

#[test]
fn a_run_stops_at_its_limit_of_work() {
    let mut world = small_world();
    let query = TextQuery::compile(&world, "Ship, ChildOf+($part, $this) order by Hp.now").unwrap();
    let work = query.run(&world).unwrap().work();
    let within = |limit| query.run_with(&world, &RunOptions::new().work_limit(limit));
    assert!(within(work).is_ok());
    assert!((0..work).all(|limit| within(limit).unwrap_err().kind() == TooMuchWork));

    // The 10⁸ pairs are refused before any is made.
    world.spawn_batch((0..10_000).map(|_| Ship));
    let text = "Ship($a), Ship($b), Ship($c)";
    let error = TextQuery::compile(&world, text).unwrap().run(&world).unwrap_err();
    assert_eq!((error.kind(), &text[error.span()]), (TooMuchWork, "Ship($b)"));
}

#[test]
fn options_that_do_not_fit_are_refused() {
    let world = small_world();
    let ann = world.names().find("Ann").unwrap();
    let query =
        TextQuery::compile(&world, "Hp.now < :low, OwnedBy($this, $owner), ?Target == $prey")
            .unwrap();
    let low = || RunOptions::new().set("low", 12);
    for (options, kind, words) in [
        (RunOptions::new(), Binding, "`:low` has no value"),
        (low().set("lwo", 1), Binding, "did you mean `low`?"),
        (low().set("low", "ten"), Mismatch, "a number with text"),
        (low().bind("onwer", ann), Binding, "did you mean `owner`?"),
        (low().bind("prey", ann), Binding, "only in optional terms"),
    ] {
        let error = query.run_with(&world, &options).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(words), "{error}");
    }
    assert_eq!(query.run_with(&world, &low().bind("owner", ann)).unwrap().len(), 1);
    assert_eq!(query.run_with(&world.fork().unwrap(), &low()).unwrap_err().kind(), OtherWorld);
}
