//! A handle to a column refuses other types, and rows that hold no value.

use std::alloc::Layout;

use shoal_chunk::{Page, PageKind, PagePool};
use shoal_colstore::ColumnRef;
use shoal_comp::{Descriptor, StorageKind};
use shoal_ids::ComponentId;

fn page_of(bytes: [u8; 4]) -> Page {
    let page =
        PagePool::new().take(PageKind::new(ComponentId::new(0), Layout::new::<u16>(), false), 8);
    // SAFETY: the page has room for sixteen bytes.
    unsafe { page.data().cast::<[u8; 4]>().write(bytes) };
    page
}

#[test]
fn bytes_and_rust_types_are_never_read_as_each_other() {
    let page = page_of([1, 1, 2, 2]);
    // SAFETY: the page holds two values, which are valid as bytes and as `u16`s.
    let [plain, typed] = [None, Some(std::any::TypeId::of::<u16>())]
        .map(|id| unsafe { ColumnRef::new(&page, 2, id) });
    assert_eq!((plain.bytes(1..2), plain.bytes(1..3)), (Some(&[2, 2][..]), None));
    assert_eq!(typed.as_slice::<u16>(), Some(&[0x101, 0x202][..]));
    assert!(plain.as_slice::<u16>().is_none() && typed.as_slice::<i16>().is_none());
    assert_eq!(typed.bytes(0..1), None);
}

#[test]
#[should_panic(expected = "another type")]
fn a_descriptor_of_another_size_cannot_clone_a_column() {
    let (page, mut target) = (page_of([0; 4]), page_of([0; 4]));
    let wide = Descriptor::dynamic("wide", Layout::new::<[u64; 99]>(), StorageKind::Table);
    // SAFETY: the page holds two values of plain bytes.
    unsafe { ColumnRef::new(&page, 2, None) }.clone_into(&wide, 0..2, &mut target, 0);
}
