//! Copies the members of a class's traits into it.

use std::ptr;

use super::link::{Ancestry, Members, OwnMethod, method_key};
use super::table::refuse;
use crate::{
    Class, ClassDecl, ClassSite, Flags, Here, Initializer, Literal, NameTable, Result, Str, Throw, TraitRule, TypeDecl,
    ops, text,
};

struct Importer<'a> {
    decl: &'a ClassDecl,
    ancestry: &'a Ancestry,
    /// The trait that gave each imported method, and the method's name there.
    origins: NameTable<(Class, Literal), Literal>,
}

pub(super) fn import(decl: &ClassDecl, ancestry: &Ancestry, members: &mut Members) -> Result<()> {
    let mut importer = Importer { decl, ancestry, origins: NameTable::default() };
    let sources = decl.trait_rules.iter().map(|rule| importer.source_of(rule)).collect::<Result<Vec<_>>>()?;
    for &source in &ancestry.traits {
        importer.import_methods(source, &sources, members)?;
        importer.import_data(source, members)?;
    }
    Ok(())
}

impl Importer<'_> {
    fn refuse(&self, message: Str) -> Throw {
        refuse(self.decl, self.decl.line, message)
    }

    fn used_trait(&self, site: &ClassSite) -> Result<Class> {
        let class = site.loaded().ok_or_else(|| self.refuse(text!("Could not find trait {}", site.name)))?;
        if class.kind() != crate::ClassKind::Trait {
            let name = class.name;
            return Err(self.refuse(text!(
                "Class {name} is not a trait, Only traits may be used in 'as' and 'insteadof' statements"
            )));
        } else if !self.ancestry.traits.contains(&class) {
            return Err(self.refuse(text!("Required Trait {} wasn't added to {}", class.name, self.decl.site.name)));
        }
        Ok(class)
    }

    /// Checks a rule, and gives the trait whose method it is about.
    fn source_of(&self, rule: &TraitRule) -> Result<Class> {
        let (TraitRule::InsteadOf { method, .. } | TraitRule::Alias { method, .. }) = rule;
        let (kind, source) = match rule {
            TraitRule::InsteadOf { from, excluded, .. } => {
                let source = self.used_trait(from)?;
                for site in *excluded {
                    if self.used_trait(site)? == source {
                        return Err(self.refuse(text!(
                            "Inconsistent insteadof definition. The method {method} is to be used from {0}, but {0} is also on the exclude list",
                            source.name
                        )));
                    }
                }
                ("A precedence rule", source)
            }
            TraitRule::Alias { from: Some(from), .. } => ("An alias", self.used_trait(from)?),
            TraitRule::Alias { from: None, alias, .. } => {
                let mut owners = self.ancestry.traits.iter().filter(|source| source.method(method).is_some());
                return match (owners.next(), owners.next()) {
                    (Some(&source), None) => Ok(source),
                    (Some(first), Some(second)) => Err(self.refuse(text!(
                        "An alias was defined for method {method}(), which exists in both {0} and {1}. Use {0}::{method} or {1}::{method} to resolve the ambiguity",
                        first.name,
                        second.name
                    ))),
                    (None, _) => Err(self.refuse(match alias {
Some(alias) => text!("An alias ({alias}) was defined for method {method}(), but this method does not exist"),
None => text!("The modifiers of the trait method {method}() are changed, but this method does not exist. Error"),
})),
                };
            }
        };
        match source.method(method) {
            Some(_) => Ok(source),
            None => {
                Err(self
                    .refuse(text!("{kind} was defined for {}::{method} but this method does not exist", source.name)))
            }
        }
    }

    fn import_methods(&mut self, source: Class, rule_sources: &[Class], members: &mut Members) -> Result<()> {
        for (key, method) in &source.methods {
            let mut own = Some(OwnMethod { decl: method.decl, name: method.name, flags: method.flags });
            for (rule, &rule_source) in self.decl.trait_rules.iter().zip(rule_sources) {
                match rule {
                    TraitRule::InsteadOf { method, excluded, .. }
                        if method.eq_ignore_ascii_case(key)
                            && excluded.iter().any(|site| site.loaded() == Some(source)) =>
                    {
                        let complaint = "was defined to be excluded multiple times";
                        own.take().ok_or_else(|| {
                            self.refuse(text!(
                                "Failed to evaluate a trait precedence ({method}). Method of trait {} {complaint}",
                                source.name
                            ))
                        })?;
                    }
                    TraitRule::Alias { method: name, alias, flags, .. }
                        if name.eq_ignore_ascii_case(key) && rule_source == source =>
                    {
                        let replaced =
                            if flags.intersects(Flags::VISIBILITY) { Flags::VISIBILITY } else { Flags::empty() };
                        let (adds_final, flags) = (flags.contains(Flags::FINAL), (method.flags - replaced) | *flags);
                        if adds_final && flags.contains(Flags::PRIVATE) && **key != *"__construct" {
                            crate::diagnose!(
                                COMPILE_WARNING,
                                "Private methods cannot be final as they are never overridden by other classes"
                            )?;
                        }
                        match *alias {
                            Some(name) => {
                                self.add(source, method.name, OwnMethod { decl: method.decl, name, flags }, members)?
                            }
                            None => own = own.map(|own| OwnMethod { flags, ..own }),
                        }
                    }
                    _ => {}
                }
            }
            own.map_or(Ok(()), |own| self.add(source, method.name, own, members))?;
        }
        Ok(())
    }

    fn add(&mut self, source: Class, original: Literal, method: OwnMethod, members: &mut Members) -> Result<()> {
        let key = method_key(method.name);
        let is_abstract = method.flags.contains(Flags::ABSTRACT);
        match (members.methods.get(&key), self.origins.get(&key)) {
            (Some(_), None) => return Ok(()),
            (Some(existing), _) if is_abstract || ptr::eq(existing.decl, method.decl) => return Ok(()),
            (Some(existing), Some((other, name))) if !existing.flags.contains(Flags::ABSTRACT) => {
                return Err(self.refuse(text!(
                    "Trait method {}::{original} has not been applied as {}::{}, because of collision with {}::{name}",
                    source.name,
                    self.decl.site.name,
                    method.name,
                    other.name
                )));
            }
            (None, _)
                if is_abstract && self.ancestry.parent.is_some_and(|parent| parent.methods.contains_key(&key)) =>
            {
                return Ok(());
            }
            _ => {}
        }
        members.methods.insert(key, method);
        self.origins.insert(key, (source, method.name));
        Ok(())
    }

    fn import_data(&self, source: Class, members: &mut Members) -> Result<()> {
        let conflict = |what: Str, first: Option<&Class>| {
            let class = self.decl.site.name;
            self.refuse(text!(
                "{} and {} define the same {what} in the composition of {class}. However, the definition differs and is considered incompatible. Class was composed",
                first.map_or(class, |first| first.name),
                source.name
            ))
        };
        let earlier = || self.ancestry.traits.iter().take_while(|other| **other != source);
        for (&name, constant) in &source.constants {
            let (old, new) = (*members.constants.entry(name).or_insert(constant.decl), constant.decl);
            if !ptr::eq(old, new)
                && !agree(source, (old.flags, old.ty, Some(old.value)), (new.flags, new.ty, Some(new.value)))?
            {
                return Err(conflict(
                    text!("constant ({name})"),
                    earlier().find(|other| other.constants.contains_key(&name)),
                ));
            }
        }
        for (&name, property) in &source.properties {
            let (old, new) = (*members.properties.entry(name).or_insert(property.decl), property.decl);
            if !ptr::eq(old, new) && [old, new].iter().any(|it| it.get.is_some() || it.set.is_some()) {
                let class = self.decl.site.name;
                let first =
                    earlier().find(|other| other.properties.contains_key(&name)).map_or(class, |first| first.name);
                return Err(self.refuse(text!("{first} and {} define the same hooked property (${name}) in the composition of {class}. Conflict resolution between hooked properties is currently not supported. Class was composed", source.name)));
            } else if !ptr::eq(old, new)
                && !agree(source, (old.flags, old.ty, old.default), (new.flags, new.ty, new.default))?
            {
                return Err(conflict(
                    text!("property (${name})"),
                    earlier().find(|other| other.properties.contains_key(&name)),
                ));
            }
        }
        Ok(())
    }
}

type Definition = (Flags, TypeDecl, Option<Initializer>);

fn agree(scope: Class, old: Definition, new: Definition) -> Result<bool> {
    let spelling = |ty: TypeDecl| {
        let mut parts: Vec<_> = ty.alternatives().iter().map(|part| part.to_ascii_lowercase()).collect();
        parts.sort();
        (ty.is_declared(), parts)
    };
    if old.0 - Flags::PROMOTED != new.0 - Flags::PROMOTED || spelling(old.1) != spelling(new.1) {
        return Ok(false);
    }
    // The same text may name constants of the class, which does not exist yet.
    if let (Some(Initializer::Code(_, old)), Some(Initializer::Code(_, new))) = (old.2, new.2)
        && old == new
    {
        return Ok(true);
    }
    let value = |(_, ty, default): Definition| {
        let default = default.or((!ty.is_declared()).then_some(Initializer::Null));
        default.map_or(Ok(crate::Value::UNDEF), |default| default.evaluate(Some(scope)))
    };
    ops::identical(Here, &value(old)?, &value(new)?)
}
