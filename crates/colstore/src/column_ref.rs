//! Safe access to the values in one page, whose type is known only at run time.

use core::any::TypeId;
use core::ops::Range;
use core::{fmt, slice};

use shoal_chunk::Page;
use shoal_comp::Descriptor;
use shoal_ids::Entity;

/// The written rows of one page, to read. Making one is unsafe; every method then checks its
/// type and its rows.
#[derive(Clone, Copy, Debug)]
pub struct ColumnRef<'a> {
    page: &'a Page,
    len: usize,
    /// `None` for a component that was defined at run time.
    type_id: Option<TypeId>,
}

impl<'a> ColumnRef<'a> {
    /// # Safety
    /// The page holds `len` values of the type `type_id`, or of plain bytes if that is `None`.
    /// Nothing else writes them during `'a`.
    #[inline(always)]
    pub unsafe fn new(page: &'a Page, len: usize, type_id: Option<TypeId>) -> Self {
        debug_assert!(len <= page.capacity());
        Self { page, len, type_id }
    }

    /// The page, for its kind, ticks and stamps.
    #[inline(always)]
    pub fn page(self) -> &'a Page {
        self.page
    }

    /// The rows that hold values.
    #[inline(always)]
    pub fn rows(self) -> Range<usize> {
        0..self.len
    }

    /// The values, if they are `T`s.
    #[inline(always)]
    pub fn as_slice<T: 'static>(self) -> Option<&'a [T]> {
        // SAFETY: the page holds `len` values of `T`, which nothing writes during `'a`.
        self.holds::<T>()
            .then(|| unsafe { slice::from_raw_parts(self.page.data().cast(), self.len) })
    }

    /// The bytes of `rows`, if they hold values of a component that was defined at run time.
    #[inline]
    pub fn bytes(self, rows: Range<usize>) -> Option<&'a [u8]> {
        let (start, len) = self.byte_range(rows)?;
        // SAFETY: the rows are in use, all their bytes are written, and nothing writes them.
        Some(unsafe { slice::from_raw_parts(start, len) })
    }

    /// The value in `row`, if its type is `Debug`. A run-time component shows its bytes.
    ///
    /// # Panics
    /// If `descriptor` is of another type, or `row` holds no value.
    pub fn debug(
        self,
        descriptor: &'a Descriptor,
        row: usize,
    ) -> Option<impl fmt::Debug + use<'a>> {
        self.check(descriptor, &(row..row + 1));
        let bytes = self.bytes(row..row + 1);
        let show = move |f: &mut fmt::Formatter<'_>| match bytes {
            Some(bytes) => write!(f, "{bytes:02x?}"),
            // SAFETY: the row holds a value of the descriptor's type, which nothing writes.
            None => unsafe { descriptor.format(self.page.row(row), f) }.unwrap_or(Ok(())),
        };
        (bytes.is_some() || descriptor.is_debuggable()).then(|| fmt::from_fn(show))
    }

    /// Clones the values of `rows` into `target`, from its row `first` on. The caller owns the clones.
    ///
    /// # Panics
    /// If `descriptor` is of another type or cannot clone, a row holds no value, or `target` is
    /// of another kind or too small.
    pub fn clone_into(
        self,
        descriptor: &Descriptor,
        rows: Range<usize>,
        target: &mut Page,
        first: usize,
    ) {
        self.check(descriptor, &rows);
        assert!(
            target.kind() == self.page.kind()
                && first.saturating_add(rows.len()) <= target.capacity()
        );
        // SAFETY: the rows hold values of the descriptor's type. The target has room for them, and
        // is another page, since it is borrowed exclusively.
        unsafe { descriptor.clone_values(self.page.row(rows.start), target.row(first), rows.len()) }
    }

    #[inline(always)]
    fn holds<T: 'static>(self) -> bool {
        self.type_id == Some(TypeId::of::<T>())
    }

    #[inline]
    fn byte_range(self, rows: Range<usize>) -> Option<(*mut u8, usize)> {
        let valid = self.type_id.is_none() && rows.start <= rows.end && rows.end <= self.len;
        valid.then(|| (self.page.row(rows.start), rows.len() * self.page.kind().size()))
    }

    fn check(self, descriptor: &Descriptor, rows: &Range<usize>) {
        let same_size = descriptor.layout().size() == self.page.kind().size();
        assert!(
            descriptor.type_id() == self.type_id && same_size,
            "these values are of another type"
        );
        assert!(rows.start <= rows.end && rows.end <= self.len, "rows {rows:?} hold no values");
    }
}

/// The written rows of one page, to write. The caller stamps what it writes.
#[derive(Debug)]
pub struct ColumnMut<'a>(ColumnRef<'a>);

impl<'a> ColumnMut<'a> {
    /// # Safety
    /// Nothing else reads or writes the values during `'a`, not even a copy of `column`.
    #[inline(always)]
    pub unsafe fn new(column: ColumnRef<'a>) -> Self {
        Self(column)
    }

    /// The values, if they are `T`s.
    #[inline]
    pub fn into_slice<T: 'static>(self) -> Option<&'a mut [T]> {
        let ColumnRef { page, len, .. } = self.0;
        // SAFETY: the page holds `len` values of `T`, which only `self` can reach.
        self.0.holds::<T>().then(|| unsafe { slice::from_raw_parts_mut(page.data().cast(), len) })
    }

    /// The bytes of `rows`, if they hold values of a component that was defined at run time.
    #[inline]
    pub fn into_bytes(self, rows: Range<usize>) -> Option<&'a mut [u8]> {
        let (start, len) = self.0.byte_range(rows)?;
        // SAFETY: the rows are in use, any bytes are valid values, and only `self` can reach them.
        Some(unsafe { slice::from_raw_parts_mut(start, len) })
    }

    /// Passes every entity handle within the values through `map`.
    ///
    /// # Panics
    /// If `descriptor` is of another type.
    pub fn map_entities(self, descriptor: &Descriptor, map: &mut dyn FnMut(Entity) -> Entity) {
        assert!(descriptor.type_id() == self.0.type_id, "these values are of another type");
        for row in self.0.rows().take_while(|_| descriptor.maps_entities()) {
            // SAFETY: the row holds a value of the descriptor's type, which only `self` can reach.
            unsafe { descriptor.map_entities(self.0.page.row(row), map) };
        }
    }
}
