//! The types of one kind, by each of their names.

use std::collections::HashMap;
use std::ops::Deref;

use shoal_value::ValueError;

use crate::{ReflectError, ReflectErrorKind, TypeInfo};

#[derive(Clone, Debug)]
pub(crate) struct Catalog<T> {
    /// A word such as "component".
    kind: &'static str,
    /// Sorted by name.
    pub(crate) all: Vec<T>,
    /// The positions of the types that have the best claim to each name.
    by_name: HashMap<String, Vec<usize>>,
}

impl<T: Deref<Target = TypeInfo>> Catalog<T> {
    /// `wrap` makes a handle of each type, once its name is settled.
    pub(crate) fn new<X>(
        kind: &'static str,
        found: Vec<(TypeInfo, X)>,
        wrap: impl Fn(TypeInfo, X) -> T,
    ) -> Self {
        // A name that the user chose to be unique comes before one that is merely short.
        let ranks: [fn(&TypeInfo) -> Option<&str>; 3] =
            [TypeInfo::save_name, |info| Some(info.type_name()), |info| Some(info.name())];
        let mut by_name = HashMap::<String, Vec<usize>>::new();
        for name_of in ranks {
            let mut claims = HashMap::<&str, Vec<usize>>::new();
            for (at, (info, _)) in found.iter().enumerate() {
                name_of(info).into_iter().for_each(|name| claims.entry(name).or_default().push(at));
            }
            claims
                .into_iter()
                .for_each(|(name, owners)| _ = by_name.entry(name.into()).or_insert(owners));
        }
        let settle = |(at, (mut info, rest)): (usize, (TypeInfo, X))| {
            let names = [Some(info.name()), info.save_name()];
            let unique = names.into_iter().flatten().find(|name| by_name[*name] == [at]);
            info.name = unique.unwrap_or(info.type_name()).to_owned();
            (at, wrap(info, rest))
        };
        let mut all: Vec<_> = found.into_iter().enumerate().map(settle).collect();
        all.sort_by(|a, b| a.1.name().cmp(b.1.name()));
        let mut sorted_at = vec![0; all.len()];
        all.iter().enumerate().for_each(|(now, &(before, _))| sorted_at[before] = now);
        by_name.values_mut().flatten().for_each(|at| *at = sorted_at[*at]);
        Self { kind, all: all.into_iter().map(|(_, handle)| handle).collect(), by_name }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub(crate) fn get(&self, name: &str) -> Result<&T, ReflectError> {
        let error = match self.by_name.get(name).map(Vec::as_slice) {
            Some(&[only]) => return Ok(&self.all[only]),
            Some(several) => {
                let mut names: Vec<_> = several.iter().map(|&at| self.all[at].name()).collect();
                names.sort_unstable();
                ValueError::new(format_args!(
                    "`{name}` names several types; write `{}`",
                    names.join("` or `")
                ))
            }
            None => ValueError::unknown(self.kind, name, self.all.iter().map(|it| it.name())),
        };
        Err(ReflectError::of_value(ReflectErrorKind::UnknownName, "", error))
    }
}
