//! The target for the `shoal` command. What it prints must be JSON, with no control character.

use serde::de::IgnoredAny;
use shoal_ecs::SaveReader;

use super::file;
use super::saves::LIMITS;
use super::view::{self, Failure, Filter, Save};

/// Long names can make the text of a small file very long, so it is cut off here.
const MAX_OUTPUT: usize = 1 << 18;

/// The first byte picks a filter. The rest is as for a load.
pub(super) fn show(input: &[u8]) -> bool {
    let Some((&way, input)) = input.split_first() else { return false };
    let file = file::build(b"SHOALSAV", input);
    let open = || SaveReader::new(&file[..], LIMITS);
    let mut filter = Filter::default();
    filter.entities.extend((way & 4 != 0).then(|| "1".parse::<view::Wanted>().unwrap()));
    filter.types.extend((way & 16 != 0).then(|| "grudge".into()));

    let mut text = vec![0; MAX_OUTPUT];
    let mut room = &mut text[..];
    let (shown, len) = (view::show(&open, &filter, &mut room), MAX_OUTPUT - room.len());
    match shown {
        Ok(()) => {}
        Err(Failure::Output(error)) => {
            assert_eq!(len, MAX_OUTPUT, "{error}");
            return true;
        }
        Err(_) => {
            assert_eq!(len, 0, "a refused file printed something");
            return false;
        }
    }
    let json = str::from_utf8(&text[..len]).unwrap();
    assert!(!json.contains(|it: char| it.is_control() && it != '\n'));
    serde_json::from_str::<IgnoredAny>(json).unwrap();

    let save = Save::read(open().unwrap()).unwrap();
    assert_eq!(view::diff(&save, &save, &mut &mut text[..]).unwrap(), 0);
    // Running out of room is the only way that this can fail.
    let _ = REFERENCE.with(|reference| view::diff(reference, &save, &mut &mut text[..]));
    true
}

thread_local! {
    static REFERENCE: Save = {
        let file = super::saves::save(super::saves::base().world());
        Save::read(SaveReader::new(&file[..], LIMITS).unwrap()).unwrap()
    };
}
