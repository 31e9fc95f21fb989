//! One library's way of doing one row.

use crate::rows::Row;

/// A named way to do a row. A library may offer several, and is judged by its fastest.
pub struct Route {
    pub(crate) row: &'static Row,
    pub(crate) name: &'static str,
    pub(crate) work: Work,
}

pub(crate) enum Work {
    /// Sets up a case of the given size.
    Timed(Box<dyn Fn(usize) -> Box<dyn Case>>),
    /// Builds a world and returns the bytes it holds, or the allocations it makes.
    Weighed(Box<dyn Fn() -> u64>),
}

impl Route {
    /// A route whose case is made by `open`, only when its row is run.
    pub fn new<C: Case + 'static>(
        row: &'static Row,
        name: &'static str,
        open: impl Fn() -> C + 'static,
    ) -> Self {
        Self::sized(row, name, move |count| {
            assert_eq!(count, row.count, "`{}` has only one size", row.id);
            open()
        })
    }

    /// A route that also serves its row's [`variants`](crate::variants): `open` is told the count.
    pub fn sized<C: Case + 'static>(
        row: &'static Row,
        name: &'static str,
        open: impl Fn(usize) -> C + 'static,
    ) -> Self {
        Self { row, name, work: Work::Timed(Box::new(move |count| Box::new(open(count)))) }
    }

    /// A route that reports a figure from [`heap`](crate::heap) rather than a time.
    pub fn weighed(
        row: &'static Row,
        name: &'static str,
        weigh: impl Fn() -> u64 + 'static,
    ) -> Self {
        Self { row, name, work: Work::Weighed(Box::new(weigh)) }
    }
}

/// A route that is set up and ready to be timed.
pub trait Case {
    /// Untimed work before each step, on rows that are [`Stepping::Reset`](crate::rows::Stepping).
    fn reset(&mut self) {}

    /// The timed work.
    fn step(&mut self);

    /// Ends the run with a number that every library must agree on.
    fn checksum(&mut self) -> u64;
}

/// A case made of a state and plain functions.
pub struct Steps<S> {
    pub state: S,
    pub step: fn(&mut S),
    pub checksum: fn(&mut S) -> u64,
}

impl<S> Case for Steps<S> {
    fn step(&mut self) {
        (self.step)(&mut self.state);
    }

    fn checksum(&mut self) -> u64 {
        (self.checksum)(&mut self.state)
    }
}

impl<S> Steps<S> {
    /// The same case, with untimed work before each step.
    pub fn with_reset(self, reset: fn(&mut S)) -> impl Case {
        Resetting(self, reset)
    }
}

struct Resetting<S>(Steps<S>, fn(&mut S));

impl<S> Case for Resetting<S> {
    fn reset(&mut self) {
        (self.1)(&mut self.0.state);
    }

    fn step(&mut self) {
        self.0.step();
    }

    fn checksum(&mut self) -> u64 {
        self.0.checksum()
    }
}
