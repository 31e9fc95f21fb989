//! Shapes as text. Names may come from a file, so control characters in them are escaped.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};

use super::{Part, PartId, Shape};

/// Beyond this depth, or this many parts, the rest is shown as `..`.
const MAX_DEPTH: u32 = 24;
const MAX_SHOWN: u32 = 400;

impl Display for Shape {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.display_part(Self::ROOT).fmt(f)
    }
}

impl Shape {
    pub(super) fn display_part(&self, id: PartId) -> impl Display {
        fmt::from_fn(move |f| {
            Printer { shape: self, f, open: HashSet::new(), depth: 0, shown: 0 }.part(id)
        })
    }
}

struct Printer<'a, 'f> {
    shape: &'a Shape,
    f: &'a mut Formatter<'f>,
    /// The parts that enclose the present one. A type within itself is shown by its name alone.
    open: HashSet<PartId>,
    depth: u32,
    shown: u32,
}

impl Printer<'_, '_> {
    fn part(&mut self, id: PartId) -> fmt::Result {
        self.shown += 1;
        if self.depth == MAX_DEPTH {
            return self.f.write_str("..");
        }
        let part = &self.shape[id];
        if let Part::Struct { name, .. }
        | Part::TupleStruct { name, .. }
        | Part::Enum { name, .. } = part
        {
            write!(self.f, "{}", name.escape_debug())?;
            if !self.open.insert(id) {
                return Ok(());
            }
        }
        self.depth += 1;
        let unnamed = part.children().map(|child| (None, child));
        match part {
            Part::Unknown => self.f.write_str("_"),
            Part::Irregular => self.f.write_str("?"),
            Part::Primitive(primitive) => write!(self.f, "{primitive}"),
            Part::Entity => self.f.write_str("Entity"),
            Part::Option(_) => self.list(["Option<", "", ">"], unnamed),
            Part::List(_) => self.list(["[", "", "]"], unnamed),
            Part::Set(_) => self.list(["Set<", "", ">"], unnamed),
            Part::Map(..) => self.list(["Map<", ", ", ">"], unnamed),
            Part::Tuple(items) if items.len() > 1 && items.iter().all(|it| *it == items[0]) => {
                self.list(["[", "", &format!("; {}]", items.len())], unnamed.take(1))
            }
            Part::TupleStruct { fields, .. } if fields.is_empty() => Ok(()),
            Part::Tuple(_) | Part::TupleStruct { .. } => self.list(["(", ", ", ")"], unnamed),
            Part::Struct { fields, .. } => {
                self.list([" { ", ", ", " }"], fields.iter().map(|it| (Some(&*it.name), it.part)))
            }
            Part::Enum { .. } => self.list([" { ", " | ", " }"], unnamed),
        }?;
        self.depth -= 1;
        self.open.remove(&id);
        Ok(())
    }

    fn list<'n>(
        &mut self,
        [start, between, end]: [&str; 3],
        items: impl Iterator<Item = (Option<&'n str>, PartId)>,
    ) -> fmt::Result {
        self.f.write_str(start)?;
        for (index, (name, id)) in items.enumerate() {
            self.f.write_str(if index == 0 { "" } else { between })?;
            if self.shown >= MAX_SHOWN {
                self.f.write_str("..")?;
                break;
            }
            name.map_or(Ok(()), |name| write!(self.f, "{}: ", name.escape_debug()))?;
            self.part(id)?;
        }
        self.f.write_str(end)
    }
}
