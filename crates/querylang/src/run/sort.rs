//! Sorting rows by their entities, and dropping those that repeat.

use shoal_ids::Entity;

use crate::error::Result;
use crate::limits::Meter;

/// The bits that one pass of the radix sort goes by. Its counters then fit the first-level cache.
const DIGIT_BITS: u32 = 11;

/// Whether the `len` rows are in order and distinct. A column is looked at only where those before tie.
pub(super) fn is_in_order(columns: &[&[Option<Entity>]], len: usize) -> bool {
    let Some((first, rest)) = columns.split_first() else { return len < 2 };
    // As in `Table::retain`, the ties are listed with no branch.
    let (mut ties, mut count, mut falls) = (vec![0; len], 0, false);
    for (pair, row) in first.windows(2).zip(0_u32..) {
        ties[count] = row;
        count += usize::from(pair[0] == pair[1]);
        falls |= sort_key(pair[0]) > sort_key(pair[1]);
    }
    for column in rest {
        for index in 0..std::mem::take(&mut count) {
            let row = ties[index];
            let (this, next) = (column[row as usize], column[row as usize + 1]);
            ties[count] = row;
            count += usize::from(this == next);
            falls |= sort_key(this) > sort_key(next);
        }
    }
    !falls && count == 0
}

/// Live entities are in different slots, so the slot alone orders them as their handles do.
#[inline]
pub(super) fn sort_key(entity: Option<Entity>) -> u32 {
    entity.map_or(0, |entity| entity.index() + 1)
}

/// The numbers of the distinct rows, ordered by `keys` and then by each of `columns`.
pub(super) fn distinct_rows(
    keys: &[u32],
    columns: &[&[Option<Entity>]],
    meter: &mut Meter,
) -> Result<Vec<u32>> {
    meter.charge(keys.len())?;
    let mut rows: Vec<u32> = (0..keys.len() as u32).collect();
    if keys.is_sorted_by(|a, b| a < b) {
        return Ok(rows);
    }
    if !keys.is_sorted() {
        sort_by_radix(&mut rows, keys, meter)?;
    }
    let entities = |row: u32| columns.iter().map(move |column| column[row as usize]);
    let compare = |a: &u32, b: &u32| entities(*a).cmp(entities(*b));
    let has_same_key = |a: &u32, b: &u32| keys[*a as usize] == keys[*b as usize];
    let mut may_repeat = false;
    for run in rows.chunk_by_mut(has_same_key) {
        if !run.is_sorted_by(|a, b| compare(a, b).is_lt()) {
            meter.charge(run.len().saturating_mul(run.len().ilog2() as usize * columns.len()))?;
            run.sort_unstable_by(compare);
            may_repeat = true;
        }
    }
    if may_repeat {
        rows.dedup_by(|a, b| has_same_key(a, b) && compare(a, b).is_eq());
    }
    Ok(rows)
}

/// A stable sort, in time that is linear in the number of rows.
fn sort_by_radix(rows: &mut Vec<u32>, keys: &[u32], meter: &mut Meter) -> Result<()> {
    let bits = u32::BITS - keys.iter().fold(0, |all, key| all | key).leading_zeros();
    meter.charge(rows.len().saturating_mul(bits.div_ceil(DIGIT_BITS) as usize))?;
    if rows.len() < 256 {
        rows.sort_by_key(|&row| keys[row as usize]);
        return Ok(());
    }
    let mut sorted = vec![0; rows.len()];
    for shift in (0..bits).step_by(DIGIT_BITS as usize) {
        let digit = |key: u32| (key >> shift) as usize % (1 << DIGIT_BITS);
        let mut places = [0_u32; 1 << DIGIT_BITS];
        keys.iter().for_each(|&key| places[digit(key)] += 1);
        places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
        for &row in rows.iter() {
            let place = &mut places[digit(keys[row as usize])];
            sorted[*place as usize] = row;
            *place += 1;
        }
        std::mem::swap(rows, &mut sorted);
    }
    Ok(())
}
