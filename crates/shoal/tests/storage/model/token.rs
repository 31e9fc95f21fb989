//! A value that knows whether it was dropped, and a fuse that makes user code panic.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use serde::{Deserialize, Serialize};

/// A number whose every copy is in its thread's ledger. It owns no memory, so it can be leaked.
#[derive(Debug, Serialize, Deserialize)]
#[serde(from = "u32", into = "u32")]
pub(crate) struct Token {
    value: u32,
    line: usize,
    serial: u64,
}

#[derive(Default)]
struct Ledger {
    /// The serial of the live token on each line, or zero.
    lines: Vec<u64>,
    free: Vec<usize>,
    issued: u64,
}

thread_local! {
    static LEDGER: RefCell<Ledger> = RefCell::default();
    static FUSE: Cell<usize> = const { Cell::new(0) };
}

/// The payload of the fuse's panic.
struct Blown;

/// Makes the `nth` piece of user code from now panic, or none for zero.
pub(crate) fn light_fuse(nth: usize) {
    FUSE.set(nth);
}

/// Marks a piece of user code.
pub(crate) fn burn_fuse() {
    if FUSE.replace(FUSE.get().saturating_sub(1)) == 1 {
        resume_unwind(Box::new(Blown));
    }
}

/// Runs `action` with its `nth` piece of user code panicking, and tells whether it did.
pub(crate) fn panics(nth: usize, action: impl FnOnce()) -> bool {
    light_fuse(nth);
    let outcome = catch_unwind(AssertUnwindSafe(action));
    light_fuse(0);
    match outcome {
        Err(payload) if !payload.is::<Blown>() => resume_unwind(payload),
        _ => outcome.is_err(),
    }
}

impl Token {
    pub(crate) fn new(value: u32) -> Self {
        burn_fuse();
        LEDGER.with_borrow_mut(|ledger| {
            let line = ledger.free.pop().unwrap_or(ledger.lines.len());
            ledger.lines.resize(ledger.lines.len().max(line + 1), 0);
            ledger.issued += 1;
            ledger.lines[line] = ledger.issued;
            Self { value, line, serial: ledger.issued }
        })
    }

    /// How many tokens this thread has made and not dropped.
    pub(crate) fn live() -> usize {
        LEDGER.with_borrow(|ledger| ledger.lines.len() - ledger.free.len())
    }

    /// Returns the ledger's memory, which follows the most tokens that were ever alive.
    pub(super) fn shrink_ledger() {
        LEDGER.with_borrow_mut(|Ledger { lines, free, .. }| {
            lines.truncate(lines.iter().rposition(|&serial| serial != 0).map_or(0, |at| at + 1));
            free.retain(|&line| line < lines.len());
            lines.shrink_to_fit();
            free.shrink_to_fit();
        });
    }

    /// Panics if this is a token that was dropped, or bytes that never were one.
    pub(crate) fn value(&self) -> u32 {
        let serial = LEDGER.with_borrow(|ledger| ledger.lines.get(self.line).copied());
        assert!(self.serial != 0 && serial == Some(self.serial), "{self:?} is not alive");
        self.value
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        Self::new(self.value())
    }
}

impl From<u32> for Token {
    fn from(value: u32) -> Self {
        Self::new(value)
    }
}

impl From<Token> for u32 {
    fn from(token: Token) -> Self {
        token.value()
    }
}

impl Default for Token {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        self.value();
        LEDGER.with_borrow_mut(|ledger| {
            ledger.lines[self.line] = 0;
            ledger.free.push(self.line);
        });
        burn_fuse();
    }
}
