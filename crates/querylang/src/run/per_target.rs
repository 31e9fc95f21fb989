//! Running steps once for each distinct entity of a column, and giving each row its entity's results.

use shoal_ids::Entity;

use super::Context;
use super::sort::distinct_rows;
use super::table::{Column, Table, gather};
use crate::error::Result;
use crate::plan::Nested;

/// Up to this many results of one row are written with no branch on their number.
const FEW: usize = 4;

impl Context<'_> {
    /// `targets` is about how many distinct entities the one input of `nested` has.
    pub(super) fn join_per_target(
        &mut self,
        nested: &Nested<'_>,
        targets: usize,
        table: &mut Table,
    ) -> Result<()> {
        let variable = nested.inputs.iter().next().expect("the steps depend on the link's target");
        let (distinct, numbers) = number_entities(table.column(variable), targets);
        let (count, span) = (distinct.len(), self.meter.span.clone());
        let mut found = table.nested_of(variable, distinct);
        self.run(&nested.branches[0], &mut found)?;
        self.meter.span = span;

        // Each target's results are put together and in order, so that sorted rows stay sorted.
        let outputs: Vec<_> = nested.outputs.iter().map(|output| found.column(output)).collect();
        let order = distinct_rows(found.origins(), &outputs, &mut self.meter)?;
        let mut ranges = vec![[0_u32; 2]; count];
        for (place, &row) in order.iter().enumerate().rev() {
            let [start, len] = &mut ranges[found.origins()[row as usize] as usize];
            (*start, *len) = (place as u32, *len + 1);
        }

        let lens = numbers.iter().map(|&number| u64::from(ranges[number as usize][1]));
        let total = usize::try_from(lens.sum::<u64>()).unwrap_or(usize::MAX);
        self.meter.charge(total.saturating_mul(outputs.len() + 1))?;
        let (rows, places) = pair_up(&numbers, &ranges, total);
        table.select(&rows, &mut self.meter)?;
        for (column, output) in outputs.iter().zip(nested.outputs.iter()) {
            table.set_column(output, gather(&gather(column, &order), &places));
        }
        Ok(())
    }
}

/// Lists the entities of `column`, and gives for each row the place of its entity in that list.
///
/// Two entities that compete for one place in the cache are listed again whenever they take turns.
/// That repeats some work and changes no result, and is much quicker than a hash map.
fn number_entities(column: &[Option<Entity>], expected: usize) -> (Column, Vec<u32>) {
    let mask = (2 * expected.min(column.len())).next_power_of_two() - 1;
    let (mut cache, mut listed) =
        (vec![0_u32; mask + 1], Column::from_iter(column.first().copied()));
    let numbers = column.iter().map(|&entity| {
        let number = &mut cache[entity.map_or(0, Entity::index) as usize & mask];
        if listed[*number as usize] != entity {
            *number = listed.len() as u32;
            listed.push(entity);
        }
        *number
    });
    let numbers = numbers.collect();
    (listed, numbers)
}

/// For each of the `total` new rows, its old row and the place of its result.
fn pair_up(numbers: &[u32], ranges: &[[u32; 2]], total: usize) -> (Vec<u32>, Vec<u32>) {
    let (mut rows, mut places, mut end) = (vec![0; total + FEW], vec![0; total + FEW], 0);
    for (&number, row) in numbers.iter().zip(0..) {
        let [start, len] = ranges[number as usize];
        // What is written beyond `len` is overwritten by the next row, or cut off at the end.
        rows[end..end + FEW].fill(row);
        places[end..end + FEW].copy_from_slice(&[0, 1, 2, 3].map(|nth| start.wrapping_add(nth)));
        for nth in FEW as u32..len {
            (rows[end + nth as usize], places[end + nth as usize]) = (row, start + nth);
        }
        end += len as usize;
    }
    rows.truncate(total);
    places.truncate(total);
    (rows, places)
}
