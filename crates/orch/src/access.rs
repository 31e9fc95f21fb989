//! What a system reads and writes, and when two such sets conflict.

use std::any::{TypeId, type_name};
use std::hash::{Hash, Hasher};

/// The things that a system reads and writes.
///
/// ```
/// use shoal_orch::{Access, Filter, Key};
///
/// let (hp, boss) = (Key::of::<u32>("component"), Key::of::<bool>("component"));
/// let bosses = Access::new().write(hp, &Filter::with(boss));
/// assert_eq!(bosses.conflict(&Access::new().read(hp, &Filter::any())), Some(hp));
/// assert_eq!(bosses.conflict(&Access::new().read(hp, &Filter::without(boss))), None);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Access {
    pub(crate) uses: Vec<Use>,
    pub(crate) reads_all: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Use {
    pub(crate) key: Key,
    pub(crate) write: bool,
    pub(crate) filter: Filter,
}

impl Use {
    pub(crate) fn conflicts(&self, other: &Self) -> bool {
        self.key == other.key && (self.write || other.write) && self.filter.overlaps(&other.filter)
    }
}

impl Access {
    /// Touches nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also reads `key`, on the items that pass `filter`.
    #[must_use]
    pub fn read(mut self, key: Key, filter: &Filter) -> Self {
        self.uses.push(Use { key, write: false, filter: filter.clone() });
        self
    }

    /// Also writes `key`, on the items that pass `filter`.
    #[must_use]
    pub fn write(mut self, key: Key, filter: &Filter) -> Self {
        self.uses.push(Use { key, write: true, filter: filter.clone() });
        self
    }

    /// Also reads everything, and so conflicts with every write.
    #[must_use]
    pub fn read_all(mut self) -> Self {
        self.reads_all = true;
        self
    }

    /// The keys that are read, in the order declared.
    pub fn reads(&self) -> impl Iterator<Item = Key> {
        self.uses.iter().filter(|used| !used.write).map(|used| used.key)
    }

    /// The keys that are written, in the order declared.
    pub fn writes(&self) -> impl Iterator<Item = Key> {
        self.uses.iter().filter(|used| used.write).map(|used| used.key)
    }

    /// Whether everything is read, beyond the keys that are listed.
    pub fn reads_all(&self) -> bool {
        self.reads_all
    }

    /// A key that one side writes and the other touches, on items that both can reach.
    pub fn conflict(&self, other: &Self) -> Option<Key> {
        let against_all = |all: &Self, rest: &Self| rest.writes().find(|_| all.reads_all);
        let direct = self.uses.iter().find(|a| other.uses.iter().any(|b| a.conflicts(b)));
        direct
            .map(|used| used.key)
            .or_else(|| against_all(self, other))
            .or_else(|| against_all(other, self))
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.reads_all |= other.reads_all;
        for used in other.uses {
            if !self.uses.contains(&used) {
                self.uses.push(used);
            }
        }
    }
}

/// One thing that can be read or written: a type in some role.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    id: TypeId,
    role: &'static str,
    name: &'static str,
}

impl Key {
    /// The key of `T` in a role such as `"component"`. Keys in different roles never conflict.
    pub fn of<T: ?Sized + 'static>(role: &'static str) -> Self {
        Self::new(TypeId::of::<T>(), role, type_name::<T>())
    }

    /// As [`of`](Self::of), for a type known only at run time. The name is for messages.
    pub fn new(id: TypeId, role: &'static str, name: &'static str) -> Self {
        Self { id, role, name }
    }

    /// The name of the type.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The role of the type.
    pub fn role(&self) -> &'static str {
        self.role
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.role == other.role
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// Which items an access can reach, by the keys that they have or lack.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    /// Alternatives, each a list of keys with whether they must be present.
    clauses: Vec<Vec<(Key, bool)>>,
}

impl Filter {
    /// Every item.
    pub fn any() -> Self {
        Self { clauses: vec![Vec::new()] }
    }

    /// The items that have `key`.
    pub fn with(key: Key) -> Self {
        Self { clauses: vec![vec![(key, true)]] }
    }

    /// The items that lack `key`.
    pub fn without(key: Key) -> Self {
        Self { clauses: vec![vec![(key, false)]] }
    }

    /// The items that pass both filters.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        let pairs = self.clauses.iter().flat_map(|a| other.clauses.iter().map(move |b| (a, b)));
        Self { clauses: pairs.map(|(a, b)| [&a[..], b].concat()).collect() }
    }

    /// The items that pass either filter.
    #[must_use]
    pub fn or(mut self, other: Self) -> Self {
        self.clauses.extend(other.clauses);
        self
    }

    pub(crate) fn is_any(&self) -> bool {
        self.clauses.iter().any(Vec::is_empty)
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.clauses.iter().any(|a| {
            other.clauses.iter().any(|b| !a.iter().any(|&(key, has)| b.contains(&(key, !has))))
        })
    }
}
