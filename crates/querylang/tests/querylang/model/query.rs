//! The model's own form of a query, and its text.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use shoal_ids::Entity;

pub(super) const VARIABLES: [&str; 4] = ["this", "a", "b", "c"];

pub(super) struct Query {
    pub(super) required: Vec<Term>,
    pub(super) optional: Vec<Vec<Term>>,
    /// Whose `Hp.now` to order by, and whether descending.
    pub(super) order: Vec<(usize, bool)>,
    pub(super) limit: Option<usize>,
}

pub(super) enum Term {
    Has(&'static str, Subject),
    /// The relation or `*`; nothing, `+` or `*`; and the ends.
    Link(&'static str, &'static str, Subject, Subject),
    /// The component, the relation, the start and the holder.
    Up(&'static str, &'static str, Subject, Subject),
    HpIs(Subject, &'static str, i32),
    HpAgainst(Subject, &'static str, Subject),
    ModeIs(Subject, &'static str),
    Owes(Subject, Subject, &'static str, i32),
    Targets(Subject, Subject),
    /// A variable is, or is not, the subject.
    Is(usize, bool, Subject),
    NameStartsWith(usize, &'static str),
    Not(Vec<Term>),
    Any(Vec<Vec<Term>>),
}

#[derive(Clone, Copy)]
pub(super) enum Subject {
    Variable(usize),
    Wildcard,
    Name(&'static str),
    Handle(Entity),
}

impl Term {
    /// Its variables as written, with repeats.
    pub(super) fn mentioned(&self) -> Vec<usize> {
        let subjects = match *self {
            Self::Has(_, a) | Self::HpIs(a, ..) | Self::ModeIs(a, _) => vec![a],
            Self::Link(_, _, a, b)
            | Self::Up(_, _, a, b)
            | Self::HpAgainst(a, _, b)
            | Self::Owes(a, b, ..)
            | Self::Targets(a, b) => vec![a, b],
            Self::Is(variable, _, b) => vec![Subject::Variable(variable), b],
            Self::NameStartsWith(variable, _) => return vec![variable],
            Self::Not(ref terms) => return terms.iter().flat_map(Self::mentioned).collect(),
            Self::Any(ref all) => return all.iter().flatten().flat_map(Self::mentioned).collect(),
        };
        let variable = |subject| if let Subject::Variable(it) = subject { Some(it) } else { None };
        subjects.into_iter().filter_map(variable).collect()
    }
}

/// The variables that `terms` mention outside any `!`, and in every branch of an `||`.
pub(super) fn provided(terms: &[Term]) -> BTreeSet<usize> {
    let of_term = |term: &Term| match term {
        Term::Not(_) => BTreeSet::new(),
        Term::Any(branches) => {
            branches.iter().map(|it| provided(it)).reduce(|a, b| &a & &b).unwrap()
        }
        _ => term.mentioned().into_iter().collect(),
    };
    terms.iter().flat_map(of_term).collect()
}

impl Query {
    fn mentioned(&self) -> impl Iterator<Item = usize> {
        self.required.iter().chain(self.optional.iter().flatten()).flat_map(Term::mentioned)
    }

    pub(super) fn required_variables(&self) -> Vec<usize> {
        let mut variables = provided(&self.required);
        variables.extend(self.mentioned().find(|&variable| variable == 0));
        variables.into_iter().collect()
    }

    /// `$this`, and then the other variables of the rows as first written.
    pub(super) fn columns(&self) -> Vec<usize> {
        let mut variables = BTreeSet::from_iter(self.required_variables());
        variables.extend(self.optional.iter().flat_map(|terms| provided(terms)));
        [0].into_iter()
            .chain(self.mentioned())
            .filter(|variable| variables.remove(variable))
            .collect()
    }
}

fn joined(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator)
}

impl Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", joined(&self.required, ", "))?;
        self.optional.iter().try_for_each(|terms| write!(f, ", ?({})", joined(terms, ", ")))?;
        if !self.order.is_empty() {
            let key = |&(variable, is_descending): &(usize, bool)| {
                format!(
                    "Hp(${}).now {}",
                    VARIABLES[variable],
                    if is_descending { "desc" } else { "asc" }
                )
            };
            write!(f, " order by {}", joined(self.order.iter().map(key), ", "))?;
        }
        self.limit.map_or(Ok(()), |limit| write!(f, " limit {limit}"))
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Has(name, Subject::Variable(0)) => write!(f, "{name}"),
            Self::Has(name, a) => write!(f, "{name}({a})"),
            Self::Link(name, repeat, a, b) => write!(f, "{name}{repeat}({a}, {b})"),
            Self::Up(name, link, a, b) => write!(f, "{name}(up {link} of {a} as {b})"),
            Self::HpIs(a, operator, value) => write!(f, "Hp({a}).now {operator} {value}"),
            Self::HpAgainst(a, operator, b) => write!(f, "Hp({a}).now {operator} Hp({b}).max"),
            Self::ModeIs(a, variant) => write!(f, "Mode({a}) == {variant}"),
            Self::Owes(a, b, operator, value) => {
                write!(f, "Owes({a}, {b}).amount {operator} {value}")
            }
            Self::Targets(a, b) => write!(f, "Target({a}) == {b}"),
            Self::Is(a, is, b) => {
                write!(f, "${} {} {b}", VARIABLES[*a], if *is { "==" } else { "!=" })
            }
            Self::NameStartsWith(a, start) => write!(f, "${} ~= \"{start}*\"", VARIABLES[*a]),
            Self::Not(terms) => write!(f, "!({})", joined(terms, ", ")),
            Self::Any(branches) => {
                let branches = branches.iter().map(|terms| format!("({})", joined(terms, ", ")));
                write!(f, "{}", joined(branches, " || "))
            }
        }
    }
}

impl Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(variable) => write!(f, "${}", VARIABLES[*variable]),
            Self::Wildcard => write!(f, "_"),
            Self::Name(path) => write!(f, "\"{path}\""),
            Self::Handle(entity) => write!(f, "#{entity}"),
        }
    }
}
