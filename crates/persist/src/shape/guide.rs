//! A recorded shape made ready for reading, and what reading values by it has shown of their type.

use std::cell::OnceCell;
use std::collections::{BTreeSet, VecDeque};
use std::fmt::Write;

use super::{Part, PartId, Shape};

/// How a type may differ from the recorded shape.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rules {
    /// The type is the old form in a migration, so where names do not fit, position counts.
    pub(crate) by_position: bool,
    /// A stored field that a struct has lost was not renamed, whatever the struct has gained.
    pub(crate) drop_unmatched: bool,
}

#[derive(Debug)]
pub(crate) struct Guide {
    pub(super) shape: Shape,
    /// By part: every value of it has the same form, so one value shows all of that.
    pub(super) is_uniform: Vec<bool>,
    /// About the most bytes that a part takes in place, which is what an array takes on the stack.
    pub(crate) largest_part: u64,
    /// By part: the part that it is first found in, and its position there.
    parents: OnceCell<Vec<Option<(PartId, usize)>>>,
    pub(crate) findings: Findings,
}

/// What the values that were read by the shape have shown.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    /// The first part that the type does not read just as it was written. While there is none,
    /// reading by position gives the same values.
    pub(crate) differs_at: Option<PartId>,
    /// The stored fields that the type lacks: each a struct, and a position in it.
    pub(crate) dropped: BTreeSet<(PartId, usize)>,
    /// A hash of the requests that were made within irregular parts.
    pub(crate) requests: u64,
    /// The most that one item of a collection was charged.
    pub(crate) heaviest_item: u64,
    /// By part: the name of the visitor that read it.
    pub(super) visitors: Vec<&'static str>,
}

impl Guide {
    pub(crate) fn new(shape: Shape) -> Self {
        let len = shape.parts.len();
        let (mut is_uniform, mut sizes) = (vec![false; len], vec![0u64; len]);
        // A part's children come after it, unless they lead back to an enclosing part.
        for (index, part) in shape.parts.iter().enumerate().rev() {
            let child_sizes = part.children().map(|child| sizes[child.index()]);
            (is_uniform[index], sizes[index]) = match part {
                Part::Primitive(primitive) => (true, primitive.size()),
                Part::Entity => (true, 8),
                Part::Option(_) | Part::Enum { .. } => (false, child_sizes.max().unwrap_or(0)),
                Part::Tuple(_) | Part::TupleStruct { .. } | Part::Struct { .. } => (
                    part.children().all(|child| is_uniform[child.index()]),
                    child_sizes.fold(0, u64::saturating_add),
                ),
                _ => (false, 24),
            };
        }
        let largest_part = sizes.into_iter().max().unwrap_or(0);
        let findings = Findings { visitors: vec![""; len], ..Findings::default() };
        Self { shape, is_uniform, largest_part, parents: OnceCell::new(), findings }
    }

    /// Where a part, or one of its fields, lies within a value: `.slots[].count`, say.
    pub(crate) fn path(&self, id: PartId, field: Option<usize>) -> String {
        let parents = self.parents.get_or_init(|| self.find_parents());
        let first = field.map(|field| (id, field)).or(parents[id.index()]);
        let steps: Vec<_> = std::iter::successors(first, |(id, _)| parents[id.index()]).collect();
        let mut path = String::new();
        for &(id, at) in steps.iter().rev() {
            let _ = match &self.shape[id] {
                Part::Struct { fields, .. } => write!(path, ".{}", fields[at].name.escape_debug()),
                Part::Enum { variants, .. } => {
                    write!(path, ".{}", variants[at].name.escape_debug())
                }
                Part::TupleStruct { fields, .. } if fields.len() == 1 => Ok(()),
                Part::Tuple(items) if items.iter().all(|it| *it == items[0]) => write!(path, "[]"),
                Part::Tuple(_) | Part::TupleStruct { .. } => write!(path, ".{at}"),
                Part::Option(_) => Ok(()),
                _ => write!(path, "[]"),
            };
        }
        path
    }

    fn find_parents(&self) -> Vec<Option<(PartId, usize)>> {
        let mut parents = vec![None; self.shape.parts.len()];
        let mut queue = VecDeque::from([Shape::ROOT]);
        while let Some(id) = queue.pop_front() {
            for (at, child) in self.shape[id].children().enumerate() {
                if child != Shape::ROOT && parents[child.index()].is_none() {
                    parents[child.index()] = Some((id, at));
                    queue.push_back(child);
                }
            }
        }
        parents
    }
}
