//! The shapes of a world's types, made ready to guide reading and writing.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Deref;

use shoal_reflect::shape::{Part, PartId, Primitive, Shape};
use shoal_reflect::{TypeInfo, Types};
use shoal_value::intern;

/// The keys under which an unknown part holds what neither format can say by itself.
pub(crate) const ENTITY_KEY: &str = "$entity";
pub(crate) const FLOAT_KEY: &str = "$float";
pub(crate) const PAIRS_KEY: &str = "$pairs";

pub(crate) struct Grammar<'t> {
    pub(crate) types: &'t Types,
    pub(crate) components: Syntaxes<'t>,
    pub(crate) resources: Syntaxes<'t>,
    pub(crate) links: Syntaxes<'t>,
}

/// The types of one kind, in the order of [`Types`]. Each gets its syntax when it is first used.
pub(crate) struct Syntaxes<'t>(Vec<(&'t TypeInfo, OnceCell<Syntax>)>);

/// A shape, with its names as serde wants them.
pub(crate) struct Syntax {
    pub(crate) name: &'static str,
    pub(crate) shape: Shape,
    names: BTreeMap<PartId, Names>,
}

/// The name of a struct, variant or enum, and those of its fields or variants.
#[derive(Default)]
pub(crate) struct Names {
    pub(crate) own: &'static str,
    pub(crate) members: Vec<&'static str>,
}

impl<'t> Grammar<'t> {
    pub(crate) fn new(types: &'t Types) -> Self {
        fn of<T: Deref<Target = TypeInfo>>(all: &[T]) -> Syntaxes<'_> {
            Syntaxes(all.iter().map(|it| (&**it, OnceCell::new())).collect())
        }
        let (components, resources) = (of(types.components()), of(types.resources()));
        Self { types, components, resources, links: of(types.links()) }
    }
}

impl<'t> Syntaxes<'t> {
    /// The position of a type of this kind.
    pub(crate) fn position(&self, info: &TypeInfo) -> usize {
        let first = self.0.partition_point(|(own, _)| own.name() < info.name());
        let is_it = |(own, _): &(&TypeInfo, _)| std::ptr::eq(*own, info);
        first + self.0[first..].iter().position(is_it).expect("the type is of this kind")
    }

    pub(crate) fn get(&self, position: usize) -> &Syntax {
        let (info, syntax) = &self.0[position];
        syntax.get_or_init(|| Syntax::new(info))
    }
}

impl Syntax {
    fn new(info: &TypeInfo) -> Self {
        let (shape, mut names, mut open) = (info.shape(), BTreeMap::new(), vec![Shape::ROOT]);
        while let Some(id) = open.pop() {
            if names.contains_key(&id) {
                continue;
            }
            let (own, members): (&str, Vec<(&str, PartId)>) = match &shape[id] {
                Part::Option(item) | Part::List(item) | Part::Set(item) => ("", vec![("", *item)]),
                Part::Map(key, value) => ("", vec![("", *key), ("", *value)]),
                Part::Tuple(items) => ("", items.iter().map(|&it| ("", it)).collect()),
                Part::TupleStruct { name, fields, .. } => {
                    (name, fields.iter().map(|&it| ("", it)).collect())
                }
                Part::Struct { name, fields, .. } => {
                    (name, fields.iter().map(|it| (&*it.name, it.part)).collect())
                }
                Part::Enum { name, variants, .. } => {
                    (name, variants.iter().map(|it| (&*it.name, it.part)).collect())
                }
                _ => continue,
            };
            open.extend(members.iter().map(|member| member.1));
            let members = members.iter().map(|member| intern(member.0)).collect();
            names.insert(id, Names { own: intern(own), members });
        }
        Self { name: intern(info.name()), shape: shape.clone(), names }
    }

    /// `id` is of a part that has others within it.
    #[inline]
    pub(crate) fn names(&self, id: PartId) -> &Names {
        &self.names[&id]
    }

    /// Looks through newtypes, of which a type that wraps itself has no last one.
    fn unwrapped(&self, id: PartId) -> &Part {
        let inner = |id: &PartId| match &self.shape[*id] {
            Part::TupleStruct { fields, .. } if let [only] = fields[..] => Some(only),
            _ => None,
        };
        &self.shape[std::iter::successors(Some(id), inner).take(64).last().unwrap_or(id)]
    }

    /// Whether the part has no fields.
    pub(crate) fn is_unit(&self, id: PartId) -> bool {
        matches!(&self.shape[id], Part::Tuple(items) | Part::TupleStruct { fields: items, .. } if items.is_empty())
    }

    /// Whether JSON may show a value of the part as `null`. `Some` of such a value is a list of one.
    pub(crate) fn can_be_null(&self, id: PartId) -> bool {
        match self.unwrapped(id) {
            Part::Tuple(items) | Part::TupleStruct { fields: items, .. } => items.is_empty(),
            part => matches!(part, Part::Option(_)),
        }
    }

    /// Whether JSON can have the part as the key of an object. Otherwise a map is a list of pairs.
    pub(crate) fn is_text(&self, id: PartId) -> bool {
        match self.unwrapped(id) {
            Part::Primitive(primitive) => *primitive != Primitive::Bytes,
            Part::Enum { variants, .. } => variants.iter().all(|it| self.is_unit(it.part)),
            part => matches!(part, Part::Entity | Part::Unknown),
        }
    }
}
