//! Turning terms into conditions. Names, handles and `up` become variables that have no name.

use shoal_ids::ComponentId;
use shoal_reflect::shape::{Part, Shape};
use shoal_reflect::{ComponentType, Field, Types, Value};

use super::names::{Type, find_field, find_link, find_type};
use super::{Class, Condition, End, Kind, Operand, Parameter, Reach, Test, Variable, VariableSet};
use crate::error::{Result, Span, TextQueryError, TextQueryErrorKind};
use crate::limits::{MAX_TERMS, MAX_VARIABLES};
use crate::syntax::{Arguments, Operator, Reference, Repeat, Spanned, Subject, Term, spell_name};

pub(super) struct Lowering<'a> {
    pub(super) types: &'a Types,
    text: &'a str,
    /// The group that is being built.
    pub(super) conditions: Vec<Condition>,
    pub(super) optional: Vec<Spanned<Vec<Condition>>>,
    pub(super) labels: Vec<String>,
    pub(super) named: VariableSet,
    pub(super) parameters: Vec<Parameter>,
    /// Each field that is worth showing, with its entity and its label.
    pub(super) shown: Vec<(Variable, String, Field)>,
    pub(super) reads: Vec<ComponentId>,
    pub(super) names_disabled: bool,
    count: usize,
    is_nested: bool,
    is_negated: bool,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(types: &'a Types, text: &'a str) -> Self {
        Self {
            types,
            text,
            conditions: Vec::new(),
            optional: Vec::new(),
            labels: Vec::new(),
            named: VariableSet::NONE,
            parameters: Vec::new(),
            shown: Vec::new(),
            reads: Vec::new(),
            names_disabled: false,
            count: 0,
            is_nested: false,
            is_negated: false,
        }
    }

    pub(super) fn term(&mut self, Spanned { value: term, span }: &Spanned<Term>) -> Result<()> {
        match term {
            Term::All(terms) => terms.iter().try_for_each(|term| self.term(term)),
            Term::Any(terms) => {
                let branches = terms.iter().map(|term| self.group(|this| this.term(term)));
                let branches = branches.collect::<Result<_>>()?;
                self.add(Test::Any(branches), span)
            }
            Term::Not(term) => self.negate(span, |this| this.term(term)),
            Term::Optional(_) if self.is_nested => {
                let message =
                    "an optional term cannot be inside `!`, `||` or another optional term";
                Err(TextQueryError::mismatch(span, message))
            }
            Term::Optional(term) => {
                let value = self.group(|this| this.term(term))?;
                self.optional.push(Spanned { value, span: span.clone() });
                Ok(())
            }
            Term::Holds(reference) => self.holds(reference, span),
            Term::Compare(left, operator, right) => self.comparison(left, *operator, right, span),
        }
    }

    pub(super) fn add(&mut self, test: Test, span: &Span) -> Result<()> {
        if let Test::Has(variable, id) = test
            && self
                .conditions
                .iter()
                .any(|it| matches!(it.test, Test::Has(v, c) if (v, c) == (variable, id)))
        {
            return Ok(());
        }
        self.count += 1;
        if self.count > MAX_TERMS {
            let message = format!("a query has at most {MAX_TERMS} terms");
            return Err(TextQueryError::new(TextQueryErrorKind::TooLarge, span.clone(), message));
        }
        self.conditions.push(Condition { test, span: span.clone(), uses: VariableSet::NONE });
        Ok(())
    }

    /// Adds the condition that those which `build` adds do not all hold.
    pub(super) fn negate(
        &mut self,
        span: &Span,
        build: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let was_negated = std::mem::replace(&mut self.is_negated, true);
        let inner = self.group(build)?;
        self.is_negated = was_negated;
        self.add(Test::Not(inner), span)
    }

    /// The conditions that `build` adds, kept apart from the present group.
    pub(super) fn group(
        &mut self,
        build: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Vec<Condition>> {
        let outer = std::mem::take(&mut self.conditions);
        let was_nested = std::mem::replace(&mut self.is_nested, true);
        build(self)?;
        self.is_nested = was_nested;
        Ok(std::mem::replace(&mut self.conditions, outer))
    }

    /// A component or link that stands alone as a term.
    fn holds(&mut self, reference: &Reference, span: &Span) -> Result<()> {
        if let Some(path) = &reference.path {
            self.field(reference, span)?;
            let message = "a field is no term by itself; compare it, as in `Hp.now < 20`";
            return Err(TextQueryError::mismatch(&path.span, message));
        }
        let kind = match self.type_of(reference)? {
            Some(Type::Component(component)) => {
                let variable = self.owner(reference, component, span)?;
                let is_tag = matches!(&component.shape()[Shape::ROOT],
                    Part::TupleStruct { fields, .. } | Part::Tuple(fields) if fields.is_empty());
                if let (Ok(field), false) =
                    (component.field(""), is_tag || !component.is_reflected())
                {
                    self.show(variable, &field, None);
                }
                return Ok(());
            }
            Some(Type::Link(link)) => Some(link.id()),
            None => None,
        };
        let is_wildcard = |end: &Spanned<Subject>| matches!(end.value, Subject::Wildcard);
        let is_source = |variable| match kind {
            Some(stored_links) => Test::Has(variable, stored_links),
            None => Test::Linked { kind, variable, end: End::Source },
        };
        let test = match (reference.repeat, ends_of(reference, span)?) {
            (_, None) => is_source(self.variable("this", span)?),
            (None, Some([source, target])) if is_wildcard(target) => {
                is_source(self.subject(source)?)
            }
            (None, Some([source, target])) if is_wildcard(source) => {
                Test::Linked { kind, variable: self.subject(target)?, end: End::Target }
            }
            (repeat, Some([source, target])) => {
                let ends = [self.subject(source)?, self.subject(target)?];
                match repeat {
                    None => Test::Link { kind, ends },
                    Some(Repeat::OnceOrMore) => Test::Walk { kind, ends, reach: Reach::OnceOrMore },
                    Some(Repeat::AnyNumber) => Test::Walk { kind, ends, reach: Reach::AnyNumber },
                }
            }
        };
        self.add(test, span)
    }

    /// The value that `reference` names. It also adds the condition that its component or link exists.
    pub(super) fn field(&mut self, reference: &Reference, span: &Span) -> Result<(Operand, Class)> {
        let (name_span, path) = (&reference.name.span, reference.path.as_ref());
        match self.type_of(reference)? {
            Some(Type::Component(component)) => {
                check_reflected(component, name_span)?;
                let field = find_field(|path| component.field(path), name_span, path)?;
                let variable = self.owner(reference, component, span)?;
                self.reads.extend(field.columns());
                self.show(variable, &field, path);
                let class = Class::of_part(component.shape(), field.part());
                Ok((Operand::Field(variable, field), class))
            }
            Some(Type::Link(link)) if reference.repeat.is_none() => {
                check_reflected(link, name_span)?;
                let field = find_field(|path| link.field(path), name_span, path)?;
                let ends = match ends_of(reference, span)? {
                    Some([source, target]) => [self.subject(source)?, self.subject(target)?],
                    None => [self.variable("this", span)?, self.unnamed(span)?],
                };
                self.add(Test::Link { kind: Some(link.id()), ends }, span)?;
                self.reads.push(link.id());
                let class = Class::of_part(link.shape(), field.part());
                Ok((Operand::LinkField(ends, field), class))
            }
            _ => Err(TextQueryError::mismatch(span, "only one link, of a named kind, has a value")),
        }
    }

    /// `None` stands for any kind of link.
    fn type_of(&self, reference: &Reference) -> Result<Option<Type<'a>>> {
        let is_link = matches!(&reference.arguments, Arguments::Listed(all) if all.len() == 2);
        let Spanned { value: name, span } = &reference.name;
        name.as_ref().map(|name| find_type(self.types, name, span, is_link)).transpose()
    }

    /// The entity whose component `reference` names. It also adds the condition that it has one.
    fn owner(
        &mut self,
        reference: &Reference,
        component: &ComponentType,
        span: &Span,
    ) -> Result<Variable> {
        let variable = match (&reference.arguments, reference.repeat) {
            (Arguments::Listed(all), None) if all.len() < 2 => {
                self.subject_or_this(all.first(), span)?
            }
            (Arguments::Up { link, of, holder }, None) => {
                let kind = Some(find_link(self.types, &link.value, &link.span)?.id());
                let start = self.subject_or_this(of.as_ref(), span)?;
                let holder = match holder {
                    Some(holder) => self.subject(holder)?,
                    None => self.unnamed(span)?,
                };
                let reach = Reach::Nearest(component.id());
                self.add(Test::Walk { kind, ends: [start, holder], reach }, span)?;
                holder
            }
            _ => {
                let name = component.name();
                let message =
                    format!("`{name}` is a component, which takes one entity and no walk");
                return Err(TextQueryError::mismatch(span, message));
            }
        };
        self.names_disabled |= component.save_name() == Some("shoal:disabled");
        self.add(Test::Has(variable, component.id()), span)?;
        Ok(variable)
    }

    fn show(&mut self, variable: Variable, field: &Field, path: Option<&Spanned<String>>) {
        let mut label = spell_name(field.component().name());
        if self.labels[variable] != "$this" {
            label += &format!("({})", self.labels[variable]);
        }
        if let Some(Spanned { value: path, .. }) = path {
            label += &format!("{}{path}", if path.starts_with('[') { "" } else { "." });
        }
        if !self.is_negated && self.shown.iter().all(|(_, other, _)| *other != label) {
            self.shown.push((variable, label, field.clone()));
        }
    }

    fn subject_or_this(
        &mut self,
        given: Option<&Spanned<Subject>>,
        span: &Span,
    ) -> Result<Variable> {
        match given {
            Some(subject) => self.subject(subject),
            None => self.variable("this", span),
        }
    }

    fn subject(&mut self, Spanned { value: subject, span }: &Spanned<Subject>) -> Result<Variable> {
        if let Subject::Variable(name) = subject {
            return self.variable(name, span);
        }
        let variable = self.unnamed(span)?;
        match subject {
            Subject::Name(path) => self.is_at_path(variable, path, span)?,
            Subject::Handle(entity) => {
                let handle = Operand::Literal(Value::Entity(*entity));
                self.add(
                    Test::Compare(Operand::Variable(variable), Operator::Equal, handle),
                    span,
                )?;
            }
            Subject::Variable(_) | Subject::Wildcard => {}
        }
        Ok(variable)
    }

    /// Adds the conditions that the entity is the one at the end of a path such as `ship/turret`.
    pub(super) fn is_at_path(
        &mut self,
        mut entity: Variable,
        path: &str,
        span: &Span,
    ) -> Result<()> {
        for (climbed, name) in path.rsplit('/').enumerate() {
            if climbed > 0 {
                let kind: Kind = Some(find_link(self.types, "ChildOf", span)?.id());
                let parent = self.unnamed(span)?;
                self.add(Test::Link { kind, ends: [entity, parent] }, span)?;
                entity = parent;
            }
            self.is_named(entity, name, false, span)?;
        }
        Ok(())
    }

    pub(super) fn is_named(
        &mut self,
        variable: Variable,
        text: &str,
        is_pattern: bool,
        span: &Span,
    ) -> Result<()> {
        let Ok(component) = self.types.component("shoal:name").map(ComponentType::id) else {
            let message = "no entity of this world has had a `Name`; `register` that type first";
            return Err(TextQueryError::new(
                TextQueryErrorKind::UnknownName,
                span.clone(),
                message,
            ));
        };
        self.reads.push(component);
        self.add(Test::Named { variable, component, text: text.into(), is_pattern }, span)
    }

    pub(super) fn variable(&mut self, name: &str, span: &Span) -> Result<Variable> {
        if let Some(known) = self.named.iter().find(|&known| self.labels[known][1..] == *name) {
            return Ok(known);
        }
        let variable = self.unnamed(span)?;
        self.labels[variable] = format!("${name}");
        self.named = self.named | VariableSet::of([variable]);
        Ok(variable)
    }

    pub(super) fn unnamed(&mut self, span: &Span) -> Result<Variable> {
        if self.labels.len() == MAX_VARIABLES {
            let message =
                format!("a query has at most {MAX_VARIABLES} variables, names and handles");
            return Err(TextQueryError::new(TextQueryErrorKind::TooLarge, span.clone(), message));
        }
        self.labels.push(self.text[span.clone()].into());
        Ok(self.labels.len() - 1)
    }
}

fn check_reflected(info: &shoal_reflect::TypeInfo, span: &Span) -> Result<()> {
    if info.is_reflected() {
        return Ok(());
    }
    let message = format!("`{}` has no readable value; give it `reflect` or `save`", info.name());
    Err(TextQueryError::mismatch(span, message))
}

/// The source and target that follow a relation's name, unless it stands bare.
fn ends_of<'r>(reference: &'r Reference, span: &Span) -> Result<Option<[&'r Spanned<Subject>; 2]>> {
    match &reference.arguments {
        Arguments::Listed(all) if all.is_empty() => Ok(None),
        Arguments::Listed(all) if all.len() == 2 => Ok(Some([&all[0], &all[1]])),
        _ => {
            let name = reference.name.value.as_deref().unwrap_or("*");
            let message =
                format!("a link takes a source and a target, as in `{name}($this, $other)`");
            Err(TextQueryError::mismatch(span, message))
        }
    }
}
