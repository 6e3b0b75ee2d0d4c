//! Attributes, and the checks on those that PHP's compiler knows.

use php2rs_syntax::ast;

use super::constant::Objects;
use super::{Lowerer, Result, is_any, show};
use crate::{Annotations, Attribute, Bytes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Class,
    Function,
    Method,
    Property,
    ClassConstant,
    Parameter,
    Constant,
    /// Either side of a promoted parameter, which passes on what suits only the other side.
    PromotedParameter,
    PromotedProperty,
}

const KNOWN: [(&str, &[Target]); 7] = [
    ("Attribute", &[Target::Class]),
    ("AllowDynamicProperties", &[Target::Class]),
    ("ReturnTypeWillChange", &[Target::Method]),
    ("SensitiveParameter", &[Target::Parameter]),
    ("Override", &[Target::Method, Target::Property]),
    ("NoDiscard", &[Target::Function, Target::Method]),
    ("Deprecated", &[Target::Class, Target::Function, Target::Method, Target::ClassConstant, Target::Constant]),
];

impl Target {
    fn noun(self) -> &'static str {
        match self {
            Self::Class => "class",
            Self::Function => "function",
            Self::Method => "method",
            Self::Property | Self::PromotedProperty => "property",
            Self::ClassConstant => "class constant",
            Self::Parameter | Self::PromotedParameter => "parameter",
            Self::Constant => "constant",
        }
    }

    fn is_among(self, targets: &[Self]) -> bool {
        match self {
            Self::PromotedParameter | Self::PromotedProperty => {
                targets.contains(&Self::Parameter) || targets.contains(&Self::Property)
            }
            _ => targets.contains(&self),
        }
    }
}

pub(super) fn has_attribute(annotations: &Annotations, name: &str) -> bool {
    annotations.attributes.iter().any(|attribute| is_any(&attribute.name, &[name]))
}

/// Whether a misplaced attribute is an error now. `#[\DelayedTargetValidation]` leaves that to reflection.
pub(super) fn is_validated(annotations: &Annotations) -> bool {
    !has_attribute(annotations, "DelayedTargetValidation")
}

impl Lowerer {
    pub(super) fn annotations(
        &mut self,
        attributes: &[ast::Attribute],
        doc_comment: &Option<Bytes>,
        target: Target,
    ) -> Result<Annotations> {
        let mut annotations =
            Annotations { doc_comment: doc_comment.clone(), attributes: self.each(attributes, Self::attribute)? };
        for attribute in &annotations.attributes {
            let Some((word, targets)) = KNOWN.iter().find(|(word, _)| is_any(&attribute.name, &[word])) else {
                continue;
            };
            let name = show(&attribute.name);
            if is_validated(&annotations) && !target.is_among(targets) {
                let allowed = targets.iter().map(|target| target.noun()).collect::<Vec<_>>().join(", ");
                return Err(self.error(format!(
                    "Attribute \"{name}\" cannot target {} (allowed targets: {allowed})",
                    target.noun()
                )));
            }
            let count = annotations.attributes.iter().filter(|other| is_any(&other.name, &[word])).count();
            refuse_if!(self, count > 1, "Attribute \"{name}\" must not be repeated");
        }
        let side = match target {
            Target::PromotedParameter => Target::Parameter,
            Target::PromotedProperty => Target::Property,
            _ => return Ok(annotations),
        };
        let suits_other_side = |attribute: &Attribute| {
            KNOWN.iter().any(|(word, targets)| {
                is_any(&attribute.name, &[word]) && target.is_among(targets) && !side.is_among(targets)
            })
        };
        annotations.attributes.retain(|attribute| !suits_other_side(attribute));
        Ok(annotations)
    }

    fn attribute(&mut self, attribute: &ast::Attribute) -> Result<Attribute> {
        let list = match &attribute.arguments {
            Some(ast::Arguments::Placeholder) => return Err(self.error("Cannot create Closure as attribute argument")),
            Some(ast::Arguments::List(list)) => list.as_slice(),
            None => &[],
        };
        let mut names = Vec::new();
        let arguments = self.each(list, |this, argument| {
            refuse_if!(this, argument.is_spread, "Cannot use unpacking in attribute argument list");
            refuse_if!(
                this,
                argument.name.is_none() && !names.is_empty(),
                "Cannot use positional argument after named argument"
            );
            if let Some(name) = &argument.name {
                refuse_if!(this, names.contains(&name), "Duplicate named parameter ${}", show(name));
                names.push(name);
            }
            Ok((argument.name.clone(), this.initializer(&argument.value, Objects::Allowed)?.initializer))
        })?;
        Ok(Attribute { name: self.resolve_class(&attribute.name)?, arguments, line: attribute.name.at.line })
    }

    pub(super) fn check_class_attributes(
        &self,
        class: &ast::Class,
        name: &[u8],
        annotations: &Annotations,
    ) -> Result<()> {
        let noun = match class.kind {
            ast::ClassKind::Class => "class",
            ast::ClassKind::Interface => "interface",
            ast::ClassKind::Trait => "trait",
            ast::ClassKind::Enum => "enum",
        };
        let not_a_class = (class.kind != ast::ClassKind::Class).then_some(noun);
        let refusals = [
            ("Attribute", not_a_class.or(class.modifiers.is_abstract.then_some("abstract class"))),
            ("AllowDynamicProperties", not_a_class.or(class.modifiers.is_readonly.then_some("readonly class"))),
            ("Deprecated", (class.kind != ast::ClassKind::Trait).then_some(noun)),
        ];
        for (word, noun) in refusals.into_iter().filter_map(|(word, noun)| Some((word, noun?))) {
            refuse_if!(
                self,
                is_validated(annotations) && has_attribute(annotations, word),
                "Cannot apply #[\\{word}] to {noun} {}",
                show(name)
            );
        }
        Ok(())
    }
}
