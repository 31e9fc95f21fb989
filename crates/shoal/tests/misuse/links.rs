//! A restore trusts a page's link, so safe code cannot forge one.

fn forge(page: &shoal_chunk::Page) {
    page.set_link(1);
}

fn main() {}
