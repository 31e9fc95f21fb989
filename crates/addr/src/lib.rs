#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

use alloc::vec::Vec;

use shoal_ids::{ChunkId, Entity, Location};

/// Maps live entities to their rows.
///
/// A lookup is one load. The book takes 8 bytes for every slot up to the highest in use.
///
/// ```
/// # use shoal_addr::Book;
/// # use shoal_ids::{ChunkId, IdPool};
/// let (mut pool, mut book) = (IdPool::new(), Book::new());
/// let entities = [pool.allocate(), pool.allocate()];
/// book.insert_run(&entities, ChunkId::new(0), 10);
/// assert_eq!(book.get(entities[1]).map(|at| at.row()), Some(11));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Book {
    addresses: Vec<Address>,
}

#[derive(Clone, Copy, Debug)]
#[repr(C, align(8))]
struct Address {
    location: Location,
    generation: u32,
}

/// A borrowed [`Book`].
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Addresses<'a>(&'a [Address]);

impl Addresses<'_> {
    /// See [`Book::get`].
    #[inline]
    pub fn get(self, entity: Entity) -> Option<Location> {
        let address = self.0.get(entity.index() as usize)?;
        (address.generation == entity.generation()).then_some(address.location)
    }
}

/// Runs of handles are loaded this many at a time, before any of their addresses is stored. Where
/// the processor does not let loads pass stores, one at a time is much slower.
const BLOCK: usize = 4;

const VACANT: Address = Address { location: Location::NOWHERE, generation: 0 };

impl Book {
    /// A book with no addresses.
    pub const fn new() -> Self {
        Self { addresses: Vec::new() }
    }

    /// Where `entity` is, if it is alive. Any handle may be asked for.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<Location> {
        self.view().get(entity)
    }

    /// A view for lookups, which a loop can hold in registers.
    #[doc(hidden)]
    #[inline]
    pub fn view(&self) -> Addresses<'_> {
        Addresses(&self.addresses)
    }

    /// Where in memory the entity's address would be, to prefetch it.
    #[doc(hidden)]
    #[inline(always)]
    pub fn entry(&self, entity: Entity) -> *const u8 {
        self.addresses.as_ptr().wrapping_add(entity.index() as usize).cast()
    }

    /// The live entity in slot `index`.
    pub fn occupant(&self, index: u32) -> Option<Entity> {
        let address = self.addresses.get(index as usize)?;
        Entity::from_bits(u64::from(address.generation) << 32 | u64::from(index))
    }

    /// Records that `entity` lives at `location`, in place of any other occupant of its slot.
    #[inline]
    pub fn insert(&mut self, entity: Entity, location: Location) {
        let index = entity.index() as usize;
        if index >= self.addresses.len() {
            self.grow_to_fit(index);
        }
        self.addresses[index] = Address { location, generation: entity.generation() };
    }

    /// Records that `entities` live in consecutive rows of `chunk`, from `first_row` on.
    pub fn insert_run(&mut self, entities: &[Entity], chunk: ChunkId, first_row: usize) {
        let mut done = 0;
        while done < entities.len() {
            // The book grows only here, so that the inner loop can hold it in registers.
            self.insert(entities[done], Location::new(chunk, first_row + done));
            done += 1;
            let addresses = self.addresses.as_mut_slice();
            'within_book: for block in entities[done..].as_chunks::<BLOCK>().0 {
                for bits in block.map(Entity::to_bits) {
                    let Some(slot) = addresses.get_mut(bits as u32 as usize) else {
                        break 'within_book;
                    };
                    let location = Location::new(chunk, first_row + done);
                    *slot = Address { location, generation: (bits >> 32) as u32 };
                    done += 1;
                }
            }
        }
    }

    /// Records that the live `entity` has moved to `location`.
    #[inline(always)]
    pub fn relocate(&mut self, entity: Entity, location: Location) {
        if let Some(address) = self.addresses.get_mut(entity.index() as usize) {
            address.location = location;
        }
    }

    /// Empties the slots of `entities`.
    pub fn remove_many(&mut self, entities: &[Entity]) {
        let (blocks, rest) = entities.as_chunks::<BLOCK>();
        let addresses = self.addresses.as_mut_slice();
        for block in blocks {
            for index in block.map(Entity::index) {
                if let Some(slot) = addresses.get_mut(index as usize) {
                    *slot = VACANT;
                }
            }
        }
        rest.iter().for_each(|&entity| self.remove(entity));
    }

    /// Empties the slot of `entity`.
    #[inline]
    pub fn remove(&mut self, entity: Entity) {
        if let Some(slot) = self.addresses.get_mut(entity.index() as usize) {
            *slot = VACANT;
        }
    }

    /// Makes room for every index below `slots`.
    pub fn reserve(&mut self, slots: usize) {
        if slots > self.addresses.len() {
            self.addresses.resize(slots, VACANT);
        }
    }

    /// Every live entity's index is below this.
    #[doc(hidden)]
    pub fn slots(&self) -> usize {
        self.addresses.len()
    }

    /// Returns the memory beyond the last live slot.
    pub fn shrink(&mut self) {
        let last = self.addresses.iter().rposition(|address| address.generation != 0);
        self.addresses.truncate(last.map_or(0, |last| last + 1));
        self.addresses.shrink_to_fit();
    }

    #[cold]
    fn grow_to_fit(&mut self, index: usize) {
        // 256 slots at a time, so that fresh ids take the cold path rarely.
        self.reserve((index + 1).next_multiple_of(256));
    }
}

#[cfg(test)]
mod tests {
    use shoal_ids::IdPool;

    use super::*;

    #[test]
    fn stale_and_forged_handles_have_no_address() {
        let mut pool = IdPool::new();
        let mut book = Book::new();
        let stale = pool.allocate();
        pool.release(stale);
        let live = pool.allocate();
        book.insert_run(&[live], ChunkId::new(1), 4095);
        book.shrink();
        assert_eq!(book.get(live), Some(Location::new(ChunkId::new(1), 4095)));
        assert_eq!(book.occupant(live.index()), Some(live));
        assert_eq!(book.get(stale), None);
        assert_eq!(book.get(Entity::PLACEHOLDER), None);
    }
}
