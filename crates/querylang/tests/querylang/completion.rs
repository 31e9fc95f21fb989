//! What is suggested at a cursor.

use shoal_querylang::complete;

use crate::game::small_world;

#[test]
fn suggestions_fit_the_place_of_the_cursor() {
    let world = small_world();
    for (marked, replaced, expected) in [
        ("Ship, !do^", "do", "Docked ChildOf"),
        ("Ow^nd, Ship", "Ownd", "Owes OwnedBy"),
        ("Hp.^", "", "now max"),
        ("Hp($other).m^ < 3", "m", "max"),
        ("Mode.Moving.^", "", "speed"),
        ("Owes($a, $b).^", "", "amount"),
        ("Mode == ^", "", "Idle Fleeing Moving"),
        ("Cargo.sealed != ^", "", "true false"),
        ("Target == ^", "", "$this none"),
        ("AtWar($a, $enemy), Ship($e^", "$e", "$enemy"),
        ("Hp(^", "", "$this _ up"),
        ("Hp(up ch^", "ch", "ChildOf"),
        ("Ship ^", "", "order by limit"),
        ("Ship order by Hp.now d^", "d", "desc"),
        ("Name == \"Sh^", "Sh", ""),
        ("Ship // Sh^", "Sh", ""),
    ] {
        let (text, cursor) = (marked.replace('^', ""), marked.find('^').unwrap());
        let found = complete(&world, &text, cursor);
        let items = Vec::from_iter(found.items().iter().map(|item| item.text())).join(" ");
        assert_eq!((&text[found.span()], &*items), (replaced, expected), "{marked}");
    }
}

#[test]
fn any_cursor_gives_a_span_within_the_text() {
    let (world, text) = (small_world(), "(é, Hp(up of $ü).now) == `ß`.x ,) \"");
    for cursor in 0..text.len() + 2 {
        assert!(text.get(complete(&world, text, cursor).span()).is_some());
    }
}
