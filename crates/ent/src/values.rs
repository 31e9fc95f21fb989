//! Columns and chunks that are outside any store.

use alloc::vec::Vec;
use core::any::TypeId;
use core::mem::ManuallyDrop;
use core::ops::Range;

use shoal_chunk::{Page, PageKind, PagePool};
use shoal_colstore::{Column, ColumnMut, ColumnRef, capacity_for};
use shoal_comp::{Descriptor, Registry};
use shoal_ids::{CHUNK_ROWS, ComponentId, Entity, Tick};

use crate::ContentsError;

/// Up to 4,096 values of one component, with their stamps, in a page that a store can take over.
///
/// ```
/// # use shoal_ent::*;
/// # use shoal_macros::Component;
/// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
/// # struct Hp(u32);
/// # let mut store = Store::new();
/// let (entity, hp) = (store.spawn(()), store.register::<Hp>());
/// let mut values = Values::new(hp, store.registry().descriptor(hp), 1);
/// values.try_extend(1, || Ok::<_, ()>(Hp(7))).unwrap();
/// store.insert_values(&[entity], vec![values]).unwrap();
/// assert_eq!(store.get::<Hp>(entity), Some(&Hp(7)));
/// ```
#[derive(Debug)]
pub struct Values {
    pub(crate) page: Page,
    /// The rows before this one are written.
    pub(crate) len: usize,
    /// `None` for a page of entity handles.
    column: Option<Column>,
    type_id: Option<TypeId>,
}

/// Some entities, and a column of values for each of their components.
#[derive(Debug)]
#[non_exhaustive]
pub struct OwnedChunk {
    /// The entity of each row.
    pub entities: Vec<Entity>,
    /// An archetype's columns in any order, or the one column of a sparse component.
    pub columns: Vec<Values>,
    /// When rows last came or went.
    pub moved: Tick,
}

impl OwnedChunk {
    /// Puts the parts together. They are checked when they are used.
    pub fn new(entities: Vec<Entity>, columns: Vec<Values>, moved: Tick) -> Self {
        Self { entities, columns, moved }
    }
}

impl Values {
    /// No values yet, with room for `rows` of the component that `descriptor` describes.
    ///
    /// # Panics
    /// If `rows` is above 4,096.
    pub fn new(component: ComponentId, descriptor: &Descriptor, rows: usize) -> Self {
        Self::from_pool(component, descriptor, rows, &mut PagePool::new())
    }

    /// The component.
    pub fn component(&self) -> ComponentId {
        self.page.kind().component()
    }

    /// Gives the values the id that their component has in another store.
    pub fn set_component(&mut self, component: ComponentId) {
        self.page.set_component(component);
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Takes out the last value, if there is one and it is a `T`.
    #[doc(hidden)]
    pub fn pop<T: 'static>(&mut self) -> Option<T> {
        let last: *const T = self.as_mut_slice::<T>()?.last()?;
        self.len -= 1;
        // SAFETY: the row is written, and is no longer counted.
        Some(unsafe { last.read() })
    }

    /// Appends `count` values from `next`, stopping at its first error. Their stamps are zero.
    ///
    /// # Panics
    /// If the values are not `T`s, or there is no room.
    #[inline]
    pub fn try_extend<T: 'static, E>(
        &mut self,
        count: usize,
        mut next: impl FnMut() -> Result<T, E>,
    ) -> Result<(), E> {
        assert!(self.type_id == Some(TypeId::of::<T>()), "these values are of another type");
        assert!(count <= self.page.capacity() - self.len, "there is no room for {count} values");
        let values = self.page.data().cast::<T>();
        for row in self.len..self.len + count {
            // SAFETY: the page is of `T`s, and has room for the row.
            unsafe { values.add(row).write(next()?) };
            self.len = row + 1;
        }
        Ok(())
    }

    /// Appends `count` values of a component that was defined at run time.
    ///
    /// # Panics
    /// If the values are of a Rust type, `bytes` are not `count` of them, or there is no room.
    pub fn extend_from_bytes(&mut self, count: usize, bytes: &[u8]) {
        assert!(self.type_id.is_none(), "these values are not plain bytes");
        assert!(
            count <= self.page.capacity() - self.len
                && bytes.len() == count * self.page.kind().size()
        );
        // SAFETY: there is room, and any bytes are valid values.
        unsafe { self.page.row(self.len).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        self.len += count;
    }

    /// The bytes of the values, if those are plain bytes.
    pub fn as_mut_bytes(&mut self) -> Option<&mut [u8]> {
        let rows = 0..self.len;
        self.column_mut().into_bytes(rows)
    }

    /// The values, if they are `T`s.
    pub fn as_mut_slice<T: 'static>(&mut self) -> Option<&mut [T]> {
        self.column_mut().into_slice()
    }

    /// Passes every entity handle within the values through `map`.
    ///
    /// # Panics
    /// If `descriptor` is of another type.
    pub fn map_entities(&mut self, descriptor: &Descriptor, map: &mut dyn FnMut(Entity) -> Entity) {
        self.column_mut().map_entities(descriptor, map);
    }

    /// Says when a row's value was added and last written, if the component is tracked.
    ///
    /// # Panics
    /// If it is, and there is no room for `row`.
    #[inline]
    pub fn set_stamps(&mut self, row: usize, added: Tick, changed: Tick) {
        self.page.set_stamps(row, added, changed.max(added));
    }

    /// Says when any of the values was last written. A later row stamp wins.
    pub fn set_written(&mut self, tick: Tick) {
        self.page.touch(tick);
    }

    pub(crate) fn from_pool(
        component: ComponentId,
        descriptor: &Descriptor,
        rows: usize,
        pool: &mut PagePool,
    ) -> Self {
        assert!(rows <= CHUNK_ROWS, "a column holds at most {CHUNK_ROWS} values, not {rows}");
        let column = Column::new(component, descriptor);
        let page = pool.take(column.kind(), capacity_for(rows));
        Self { page, len: 0, column: Some(column), type_id: descriptor.type_id() }
    }

    /// A page of handles.
    pub(crate) fn of_entities(entities: &[Entity], pool: &mut PagePool) -> Self {
        assert!(entities.len() <= CHUNK_ROWS);
        let page = pool.take(PageKind::IDS, capacity_for(entities.len()));
        // SAFETY: the page is fresh, is of handles, and has room for them all.
        unsafe {
            page.data().cast::<Entity>().copy_from_nonoverlapping(entities.as_ptr(), entities.len())
        };
        Self { page, len: entities.len(), column: None, type_id: Some(TypeId::of::<Entity>()) }
    }

    /// Appends clones of `rows` of `source`. If a `Clone` panics, those made in this call leak.
    pub(crate) fn extend_cloned(
        &mut self,
        source: ColumnRef<'_>,
        descriptor: &Descriptor,
        rows: Range<usize>,
    ) {
        assert!(descriptor.type_id() == self.type_id, "these values are of another type");
        source.clone_into(descriptor, rows.clone(), &mut self.page, self.len);
        self.len += rows.len();
    }

    fn column_mut(&mut self) -> ColumnMut<'_> {
        // SAFETY: the page holds `len` values of that type, and `self` is borrowed exclusively.
        unsafe { ColumnMut::new(ColumnRef::new(&self.page, self.len, self.type_id)) }
    }

    /// Takes over a page, so that its values are dropped with the result.
    ///
    /// # Safety
    /// The page holds `len` values of the descriptor's type, which the caller gives up.
    pub(crate) unsafe fn own(page: Page, len: usize, descriptor: &Descriptor) -> Self {
        let column = Some(Column::new(page.kind().component(), descriptor));
        Self { page, len, column, type_id: descriptor.type_id() }
    }

    /// Gives up the values, with their page.
    pub(crate) fn into_page(self) -> Page {
        // SAFETY: `self` is never dropped, and no other field owns anything.
        unsafe { core::ptr::read(&ManuallyDrop::new(self).page) }
    }

    /// Checks that `columns` are of distinct components of `registry`, with `rows` values each.
    pub(crate) fn check(
        columns: &[Self],
        rows: usize,
        registry: &Registry,
    ) -> Result<(), ContentsError> {
        if !(1..=CHUNK_ROWS).contains(&rows) || columns.iter().any(|values| values.len != rows) {
            return Err(ContentsError::Rows(rows));
        }
        for (index, values) in columns.iter().enumerate() {
            let id = values.component();
            let fits = registry.get(id).is_some_and(|descriptor| {
                descriptor.type_id() == values.type_id
                    && Column::new(id, descriptor).kind() == values.page.kind()
            });
            if !fits || columns[..index].iter().any(|other| other.component() == id) {
                return Err(ContentsError::Column(id));
            }
        }
        Ok(())
    }
}

impl Drop for Values {
    fn drop(&mut self) {
        if let Some(column) = &self.column {
            // SAFETY: the page holds `len` values of the column's type, which `self` owns.
            unsafe { column.drop_values(self.page.data(), self.len) };
        }
    }
}
