//! Putting a program together, and deciding which group of conditions each variable belongs to.
//!
//! A variable belongs to the outermost group that *provides* it: that mentions it outside any `!`,
//! and in every branch of an `||`. So one that occurs only within a `!` is local to that.

use shoal_reflect::{Types, nearest};

use super::lower::Lowering;
use super::{
    Class, Condition, Operand, Optional, Program, ShownField, Test, Variable, VariableSet,
};
use crate::error::{Result, TextQueryError, TextQueryErrorKind};
use crate::syntax::{self, Arguments, Expression, Spanned};

pub(crate) fn compile(types: &Types, text: &str) -> Result<Program> {
    let query = syntax::parse(text)?;
    let mut lowering = Lowering::new(types, text);
    query.terms.iter().try_for_each(|term| lowering.term(term))?;
    let (conditions, named) = (std::mem::take(&mut lowering.conditions), lowering.named);
    let enabled = if lowering.names_disabled { VariableSet::NONE } else { named };

    // `$this` belongs to the whole query wherever it occurs, so that `!Docked` alone has rows.
    let this = VariableSet::of(named.iter().find(|&variable| lowering.labels[variable] == "$this"));
    let required_variables = provided_by_all(&conditions) | this;
    let mut scope = required_variables;
    let mut optional = Vec::new();
    for Spanned { value: mut conditions, span } in std::mem::take(&mut lowering.optional) {
        let uses = mentioned_by_all(&conditions) & scope;
        let binds = (provided_by_all(&conditions) & named) - scope;
        resolve_group(&mut conditions, scope, enabled);
        optional.push(Optional { conditions, span, uses, binds });
        scope = scope | binds;
    }
    let resolved = conditions.into_iter().map(|mut condition| {
        resolve(&mut condition, scope, enabled);
        condition
    });
    let (mut required, last): (Vec<_>, Vec<_>) =
        resolved.partition(|condition| (condition.uses - required_variables).is_empty());
    required.extend((required_variables & enabled).iter().map(is_enabled));

    let columns: Vec<Variable> = this.iter().chain(((scope & named) - this).iter()).collect();
    let column_names: Vec<String> =
        columns.iter().map(|&it| lowering.labels[it][1..].into()).collect();
    let key =
        |(key, descending): &(_, bool)| Ok((sort_key(&mut lowering, key, &columns)?, *descending));
    let order = query.order.iter().map(key).collect::<Result<_>>()?;

    let Lowering { labels, parameters, shown, mut reads, .. } = lowering;
    let shown = shown.into_iter().filter_map(|(variable, label, field)| {
        Some(ShownField { column: columns.iter().position(|&it| it == variable)?, label, field })
    });
    reads.sort_unstable_by_key(|component| component.index());
    reads.dedup();
    let components = types.components().iter().map(|it| (it.id(), it.name().into()));
    let type_names = components.chain(types.links().iter().map(|it| (it.id(), it.name().into())));
    Ok(Program {
        type_names: type_names.collect(),
        required,
        required_variables,
        optional,
        last,
        order,
        limit: query.limit,
        shown: shown.collect(),
        labels,
        columns,
        column_names,
        parameters,
        reads,
    })
}

fn sort_key(
    lowering: &mut Lowering<'_>,
    key: &Spanned<Expression>,
    columns: &[Variable],
) -> Result<Operand> {
    // A key never drops a row, so the conditions that come with its field are thrown away.
    let (operand, class) = lowering.operand(key)?;
    if *class.unwrapped() == Class::Compound {
        let message = format!("{class} has no order; name one of its fields");
        return Err(TextQueryError::mismatch(&key.span, message));
    }
    if let Expression::Reference(reference) = &key.value
        && let Arguments::Up { .. } = reference.arguments
    {
        let message = "a key cannot walk; add the term `?Team(up as $x)`, and order by `Team($x)`";
        return Err(TextQueryError::mismatch(&key.span, message));
    }
    let Some(stranger) =
        (operand.variables() - VariableSet::of(columns.iter().copied())).iter().next()
    else {
        return Ok(operand);
    };
    let label = &lowering.labels[stranger];
    let known = columns.iter().map(|&column| lowering.labels[column].as_str());
    let message = format!("`{label}` is not among the variables of the query's rows");
    let error = TextQueryError::new(TextQueryErrorKind::UnknownName, key.span.clone(), message);
    let is_alone = matches!(key.value, Expression::Variable(_));
    Err(error.offering(nearest(label, known).filter(|_| is_alone).map(Into::into)))
}

/// `outer` are the variables of the enclosing groups, and `enabled` those that skip disabled entities.
fn resolve_group(conditions: &mut Vec<Condition>, outer: VariableSet, enabled: VariableSet) {
    let own = provided_by_all(conditions) - outer;
    conditions.iter_mut().for_each(|condition| resolve(condition, outer | own, enabled));
    conditions.extend((own & enabled).iter().map(is_enabled));
}

fn resolve(condition: &mut Condition, scope: VariableSet, enabled: VariableSet) {
    condition.uses = condition.test.mentioned() & scope;
    match &mut condition.test {
        Test::Not(inner) => match inner[..] {
            [Condition { test: Test::Has(variable, component), .. }]
                if scope.contains(variable) =>
            {
                condition.test = Test::Lacks(variable, component);
            }
            _ => resolve_group(inner, scope, enabled),
        },
        Test::Any(branches) => branches.iter_mut().for_each(|it| resolve_group(it, scope, enabled)),
        _ => {}
    }
}

fn is_enabled(variable: Variable) -> Condition {
    Condition { test: Test::Enabled(variable), span: 0..0, uses: VariableSet::of([variable]) }
}

impl Test {
    fn mentioned(&self) -> VariableSet {
        match self {
            Self::Has(variable, _)
            | Self::Lacks(variable, _)
            | Self::Enabled(variable)
            | Self::Named { variable, .. }
            | Self::Linked { variable, .. } => VariableSet::of([*variable]),
            Self::Link { ends, .. } | Self::Walk { ends, .. } => VariableSet::of(*ends),
            Self::Compare(left, _, right) => left.variables() | right.variables(),
            Self::Not(inner) => mentioned_by_all(inner),
            Self::Any(branches) => branches
                .iter()
                .fold(VariableSet::NONE, |all, branch| all | mentioned_by_all(branch)),
        }
    }

    /// The variables that stand for some entity wherever the test holds.
    pub(crate) fn provided(&self) -> VariableSet {
        match self {
            Self::Not(_) | Self::Lacks(..) => VariableSet::NONE,
            Self::Any(branches) => {
                let each = branches.iter().map(|branch| provided_by_all(branch));
                each.reduce(|all, branch| all & branch).unwrap_or(VariableSet::NONE)
            }
            _ => self.mentioned(),
        }
    }
}

fn mentioned_by_all(conditions: &[Condition]) -> VariableSet {
    conditions.iter().fold(VariableSet::NONE, |all, condition| all | condition.test.mentioned())
}

fn provided_by_all(conditions: &[Condition]) -> VariableSet {
    conditions.iter().fold(VariableSet::NONE, |all, condition| all | condition.test.provided())
}
