//! From a syntax tree to a [`Program`]: conditions on numbered variables, with every name resolved.
//!
//! A program says what must hold, and nothing of the order in which to find out.

mod class;
mod comparison;
mod lower;
mod names;
mod scope;
mod variables;

use hashbrown::HashMap;
use shoal_ids::ComponentId;
use shoal_reflect::{Field, LinkField, Value};

pub(crate) use self::class::Class;
pub(crate) use self::scope::compile;
pub(crate) use self::variables::{Variable, VariableSet};
use crate::error::Span;
use crate::syntax::Operator;

#[derive(Debug)]
pub(crate) struct Program {
    /// Applied first, in any order. Afterwards each of `required_variables` has an entity.
    pub(crate) required: Vec<Condition>,
    pub(crate) required_variables: VariableSet,
    /// Applied next, in the order written.
    pub(crate) optional: Vec<Optional>,
    /// The `!` and `||` terms that look at what an optional term found.
    pub(crate) last: Vec<Condition>,
    /// Each key, with whether it is descending.
    pub(crate) order: Vec<(Operand, bool)>,
    pub(crate) limit: Option<usize>,
    /// By variable: `$name`, or for one without a name the text that it stands for.
    pub(crate) labels: Vec<String>,
    /// The variables that are the columns of a row, and their names.
    pub(crate) columns: Vec<Variable>,
    pub(crate) column_names: Vec<String>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) shown: Vec<ShownField>,
    /// The names of components and relations, for explanations.
    pub(crate) type_names: HashMap<ComponentId, String>,
    /// The components whose values are read.
    pub(crate) reads: Vec<ComponentId>,
}

#[derive(Debug)]
pub(crate) struct Condition {
    pub(crate) test: Test,
    pub(crate) span: Span,
    /// The variables that it shares with the conditions beside it.
    pub(crate) uses: VariableSet,
}

#[derive(Debug)]
pub(crate) struct Optional {
    pub(crate) conditions: Vec<Condition>,
    pub(crate) span: Span,
    /// The variables that have their entities from earlier terms.
    pub(crate) uses: VariableSet,
    /// The named variables that it introduces.
    pub(crate) binds: VariableSet,
}

#[derive(Debug)]
pub(crate) enum Test {
    Has(Variable, ComponentId),
    Lacks(Variable, ComponentId),
    Enabled(Variable),
    /// The entity's `Name`, which is the component, is this text or fits this pattern.
    Named {
        variable: Variable,
        component: ComponentId,
        text: String,
        is_pattern: bool,
    },
    /// `ends` are the source and the target.
    Link {
        kind: Kind,
        ends: [Variable; 2],
    },
    /// The entity is at this end of some link.
    Linked {
        kind: Kind,
        variable: Variable,
        end: End,
    },
    Walk {
        kind: Kind,
        ends: [Variable; 2],
        reach: Reach,
    },
    Compare(Operand, Operator, Operand),
    Not(Vec<Condition>),
    Any(Vec<Vec<Condition>>),
}

/// The component that holds the links of one kind, or `None` for links of every kind.
pub(crate) type Kind = Option<ComponentId>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Source,
    Target,
}

impl End {
    pub(crate) fn other(self) -> Self {
        if self == Self::Source { Self::Target } else { Self::Source }
    }

    pub(crate) fn of(self, ends: [Variable; 2]) -> Variable {
        ends[self as usize]
    }
}

/// Where a walk along links may stop.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reach {
    OnceOrMore,
    AnyNumber,
    /// After one link or more, at the first entity that has this component.
    Nearest(ComponentId),
}

#[derive(Debug)]
pub(crate) enum Operand {
    Variable(Variable),
    Field(Variable, Field),
    LinkField([Variable; 2], LinkField),
    Literal(Value),
    /// An index into [`Program::parameters`].
    Parameter(usize),
}

impl Operand {
    pub(crate) fn variables(&self) -> VariableSet {
        match self {
            Self::Variable(variable) | Self::Field(variable, _) => VariableSet::of([*variable]),
            Self::LinkField(ends, _) => VariableSet::of(*ends),
            Self::Literal(_) | Self::Parameter(_) => VariableSet::NONE,
        }
    }
}

/// One use of a `:parameter`.
#[derive(Debug)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) compared_with: Class,
}

/// A component or field that a query names, for a tool to show beside each row.
///
/// ```
/// # use {shoal_macros::*, shoal_querylang::*, shoal_reflect::Value, shoal_reg::*};
/// # #[derive(Component, serde::Serialize, serde::Deserialize)]
/// # #[component(reflect)]
/// # struct Hp { now: u32 }
/// # let mut world = World::new();
/// world.spawn(Hp { now: 5 });
/// let query = TextQuery::compile(&world, "Hp.now < 20")?;
/// let (rows, shown) = (query.run(&world)?, &query.fields()[0]);
/// let entity = rows.get(0).unwrap().get(shown.column()).unwrap();
/// assert_eq!((shown.label(), shown.field().read(&world, entity)), ("Hp.now", Some(Value::Int(5))));
/// # Ok::<(), TextQueryError>(())
/// ```
#[derive(Clone, Debug)]
pub struct ShownField {
    column: usize,
    label: String,
    field: Field,
}

impl ShownField {
    /// Which entity of a [`Row`](crate::Row) the field belongs to.
    pub fn column(&self) -> usize {
        self.column
    }

    /// A heading, such as `Hp.now` or `Hp($enemy)`.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Reads and writes the field.
    pub fn field(&self) -> &Field {
        &self.field
    }
}
