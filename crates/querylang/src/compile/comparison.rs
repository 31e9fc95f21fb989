//! Turning comparisons into conditions, and refusing those that could never hold.

use shoal_reflect::Value;

use super::lower::Lowering;
use super::{Class, Operand, Parameter, Test};
use crate::error::{Result, Span, TextQueryError};
use crate::syntax::{Arguments, Expression, Operator, Reference, Spanned};

impl Lowering<'_> {
    pub(super) fn comparison(
        &mut self,
        left: &Spanned<Expression>,
        operator: Operator,
        right: &Spanned<Expression>,
        span: &Span,
    ) -> Result<()> {
        let is_constant = |side: &Spanned<Expression>| {
            matches!(side.value, Expression::Literal(_) | Expression::Parameter(_))
        };
        if is_constant(left) {
            return match mirrored(operator).filter(|_| !is_constant(right)) {
                Some(operator) => self.comparison(right, operator, left, span),
                None => Err(TextQueryError::mismatch(&left.span, "expected a field or a variable")),
            };
        }
        let (left, class) = self.operand(left)?;
        if let (Class::Entity, Expression::Literal(Value::String(name))) =
            (class.unwrapped(), &right.value)
        {
            return self.compare_with_name(left, operator, name, span);
        }
        if operator == Operator::Like && !matches!(class.unwrapped(), Class::Text | Class::Unknown)
        {
            let message = "`~=` takes text or an entity, and then a pattern such as \"scout*\"";
            return Err(TextQueryError::mismatch(span, message));
        }
        let is_unordered =
            |class: &Class| matches!(class.unwrapped(), Class::Enum(_) | Class::Compound);
        if is_unordered(&class) && !matches!(operator, Operator::Equal | Operator::NotEqual) {
            let message = format!("{class} has no order; compare a field, or use `==` or `!=`");
            return Err(TextQueryError::mismatch(span, message));
        }
        let right = self.right_side(right, class, span)?;
        self.add(Test::Compare(left, operator, right), span)
    }

    /// A variable or a field.
    pub(super) fn operand(&mut self, side: &Spanned<Expression>) -> Result<(Operand, Class)> {
        match &side.value {
            Expression::Reference(reference) => self.field(reference, &side.span),
            Expression::Variable(name) => {
                Ok((Operand::Variable(self.variable(name, &side.span)?), Class::Entity))
            }
            _ => Err(TextQueryError::mismatch(&side.span, "expected a field or a variable")),
        }
    }

    fn right_side(
        &mut self,
        right: &Spanned<Expression>,
        left: Class,
        span: &Span,
    ) -> Result<Operand> {
        let value = match &right.value {
            Expression::Literal(value) => value.clone(),
            Expression::Parameter(name) => {
                let (name, span) = (name.clone(), right.span.clone());
                self.parameters.push(Parameter { name, span, compared_with: left });
                return Ok(Operand::Parameter(self.parameters.len() - 1));
            }
            Expression::Reference(reference) if let Some(name) = self.variant(reference, &left) => {
                Value::String(name.into())
            }
            _ => {
                let (operand, class) = self.operand(right)?;
                return left.check_against(&class, span).map(|()| operand);
            }
        };
        left.check_value(&value, &right.span)?;
        Ok(Operand::Literal(value))
    }

    /// The name in `reference`, if it is a bare one that is meant as a variant of `class`.
    fn variant<'r>(&self, reference: &'r Reference, class: &Class) -> Option<&'r str> {
        let is_bare = reference.path.is_none()
            && matches!(&reference.arguments, Arguments::Listed(all) if all.is_empty());
        let name = reference.name.value.as_ref().filter(|_| is_bare)?;
        let is_variant = match class.unwrapped() {
            Class::Enum(variants) if variants.contains(name) => true,
            Class::Enum(_) | Class::Unknown => self.types.component(name).is_err(),
            _ => false,
        };
        is_variant.then_some(name)
    }

    /// Text that is compared with an entity stands for the entity's name.
    fn compare_with_name(
        &mut self,
        entity: Operand,
        operator: Operator,
        name: &str,
        span: &Span,
    ) -> Result<()> {
        let has_name = |this: &mut Self| {
            let variable = match entity {
                Operand::Variable(variable) => variable,
                field => {
                    let held = this.unnamed(span)?;
                    this.add(Test::Compare(field, Operator::Equal, Operand::Variable(held)), span)?;
                    held
                }
            };
            match operator {
                Operator::Like => this.is_named(variable, name, true, span),
                _ => this.is_at_path(variable, name, span),
            }
        };
        match operator {
            Operator::Equal | Operator::Like => has_name(self),
            Operator::NotEqual => self.negate(span, has_name),
            _ => Err(TextQueryError::mismatch(span, "a name is compared by `==`, `!=` or `~=`")),
        }
    }
}

/// The operator that means the same once the two sides are swapped.
fn mirrored(operator: Operator) -> Option<Operator> {
    match operator {
        Operator::Equal | Operator::NotEqual => Some(operator),
        Operator::Less => Some(Operator::Greater),
        Operator::LessOrEqual => Some(Operator::GreaterOrEqual),
        Operator::Greater => Some(Operator::Less),
        Operator::GreaterOrEqual => Some(Operator::LessOrEqual),
        Operator::Like => None,
    }
}
