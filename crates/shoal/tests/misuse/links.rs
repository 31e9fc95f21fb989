//! A restore trusts a page's identity, so safe code cannot forge one.

fn forge(page: &shoal_chunk::Page) {
    page.set_identity(1);
}

fn main() {}
