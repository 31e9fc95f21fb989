//! The Hilbert curve, which visits every cell of a grid and steps only between neighbours.

/// A key that is close for points that are close, to sort rows by.
///
/// Points in one cell of side `cell` have one key; a side that holds a few dozen entities suits. The
/// keys repeat every 65,536 cells in two dimensions, and every 1,024 in three. NaN counts as zero.
///
/// ```
/// # use shoal_spatial::sort_key;
/// assert_eq!(sort_key([1.0, 2.0], 8.0), sort_key([7.0, 0.5], 8.0));
/// assert!(sort_key([9.0, 2.0], 8.0) < sort_key([100.0, 100.0], 8.0));
/// ```
#[inline]
pub fn sort_key<const N: usize>(point: impl Into<[f32; N]>, cell: f32) -> u32 {
    let cell_of = |x: f32| {
        let scaled = x / cell;
        // `floor` would be a call where the processor has no instruction for it.
        (scaled as i32).wrapping_sub(i32::from(scaled < 0.0)) as u32
    };
    Curve::<N>::place(point.into().map(cell_of), 32 / Curve::<N>::STEP_BITS / N as u32)
}

/// The curve in `N` dimensions.
pub(crate) struct Curve<const N: usize>;

/// Enough for 8 orientations of 256 cells in two dimensions, and for 24 of 64 in three.
const TABLE_LEN: usize = 2048;

impl<const N: usize> Curve<N> {
    /// How many bits of each coordinate one lookup takes.
    pub(crate) const STEP_BITS: u32 = match N {
        2 => 4,
        3 => 2,
        _ => panic!("neighbour search works in 2 or 3 dimensions"),
    };
    const CELL_BITS: u32 = Self::STEP_BITS * N as u32;

    /// From an orientation and a cell, to the orientation within that cell and its place on the
    /// curve. The orientation is in the bits above `CELL_BITS` of both.
    const TABLE: &'static [u16; TABLE_LEN] = &{
        let mut table = [0; TABLE_LEN];
        let mut index = 0;
        while index < (N << N) << Self::CELL_BITS {
            table[index] = Self::table_entry(index as u32) as u16;
            index += 1;
        }
        table
    };

    /// The place of `cell` on the curve, by the low `steps * STEP_BITS` bits of its coordinates.
    #[inline(always)]
    pub(crate) fn place(cell: [u32; N], steps: u32) -> u32 {
        let cell_mask = (1 << Self::CELL_BITS) - 1;
        let (mut place, mut orientation) = (0, 0);
        for step in (0..steps).rev() {
            let mut index = orientation;
            for (axis, x) in (0..).zip(cell) {
                let bits = (x >> (step * Self::STEP_BITS)) & ((1 << Self::STEP_BITS) - 1);
                index |= bits << (axis * Self::STEP_BITS);
            }
            let entry = u32::from(Self::TABLE[index as usize % TABLE_LEN]);
            place = (place << Self::CELL_BITS) | (entry & cell_mask);
            orientation = entry & !cell_mask;
        }
        place
    }

    /// Halves a box `STEP_BITS` times. An orientation is the corner at which the curve enters the
    /// box, and the axis along which its exit lies from there. The curve takes the 2^N halves in
    /// the order of the Gray code, mirrored and turned to fit.
    const fn table_entry(index: u32) -> u32 {
        let n = N as u32;
        let orientation = index >> Self::CELL_BITS;
        let (mut entrance, mut exit_axis) = (orientation % (1 << n), orientation >> n);
        let (mut place, mut bit) = (0, Self::STEP_BITS);
        while bit > 0 {
            bit -= 1;
            let (mut corner, mut axis) = (0, 0);
            while axis < n {
                corner |= ((index >> (axis * Self::STEP_BITS + bit)) & 1) << axis;
                axis += 1;
            }
            let turn = (exit_axis + 1) % n;
            let gray = Self::rotate_left(corner ^ entrance, n - turn);
            let half = gray ^ (gray >> 1) ^ (gray >> 2);
            if half > 0 {
                let even = (half - 1) & !1;
                entrance ^= Self::rotate_left(even ^ (even >> 1), turn);
                exit_axis += ((half - 1) | 1).trailing_ones();
            }
            exit_axis = (exit_axis + 1) % n;
            place = (place << n) | half;
        }
        (((exit_axis << n) | entrance) << Self::CELL_BITS) | place
    }

    const fn rotate_left(bits: u32, by: u32) -> u32 {
        ((bits << by) | (bits >> (N as u32 - by))) % (1 << N)
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::*;

    fn assert_steps_between_neighbours<const N: usize>() {
        let bits = 2 * Curve::<N>::STEP_BITS as usize;
        let cell = |n: u32| from_fn::<_, N, _>(|axis| (n >> (axis * bits)) % (1 << bits));
        let mut cells: Vec<_> = (0..1 << (bits * N)).map(cell).collect();
        cells.sort_by_cached_key(|&cell| Curve::place(cell, 2));
        for (place, pair) in (0..).zip(cells.windows(2)) {
            assert_eq!(Curve::place(pair[0], 2), place);
            assert_eq!((0..N).map(|i| pair[0][i].abs_diff(pair[1][i])).sum::<u32>(), 1);
        }
    }

    #[test]
    fn the_curve_visits_each_cell_once_and_steps_between_neighbours() {
        assert_steps_between_neighbours::<2>();
        assert_steps_between_neighbours::<3>();
    }
}
