//! Moves of picked rows keep addresses, chunks and tables in agreement.

use shoal_arch::Catalog;
use shoal_bulk::{Picks, Rows};
use shoal_ids::{Entity, IdPool, Tick};

#[test]
fn removing_most_rows_merges_the_chunks_and_keeps_every_address() {
    let (mut rows, mut ids, mut picks, now) =
        (Rows::new(), IdPool::new(), Picks::new(), Tick::new(1));
    let entities: Vec<Entity> = (0..10_000).map(|_| ids.allocate()).collect();
    let stays = |entity: &Entity| entity.index().is_multiple_of(5);
    // SAFETY: the root table has no columns, the handles are new, and the picks are of its rows.
    unsafe {
        for entity in &entities {
            let at = rows.push_row(Catalog::ROOT, *entity, now);
            picks.extend(Some(at).filter(|_| !stays(entity)));
        }
        picks.picks().iter().for_each(|pick| rows.remove_pick(pick, now));
        rows.finish(now);
    }
    let table = &rows.catalog()[Catalog::ROOT];
    assert_eq!((table.len(), table.chunks().len()), (2_000, 1));
    for entity in &entities {
        let found =
            rows.book().get(*entity).map(|at| rows.arena()[at.chunk()].entities()[at.row()]);
        assert_eq!(found, Some(*entity).filter(stays));
    }
}
