//! The attributes that make a use of something report itself.

use crate::{
    Annotations, Array, At, BuiltinClass, Callee, Class, Here, Level, Result, Str, at, classes, diagnostic, text,
};

impl Annotations {
    /// The `message` and `since` arguments of `#[\Deprecated]` or `#[\NoDiscard]`, if `attribute` is there.
    fn note<C: BuiltinClass>(&self, scope: Option<Class>) -> Result<Option<[Str; 2]>> {
        let Some(attribute) = self.attributes.iter().find(|it| it.name.eq_ignore_ascii_case(&C::SITE.name)) else {
            return Ok(None);
        };
        let mut arguments = Array::new();
        for (name, value) in attribute.arguments {
            let value = value.evaluate(scope)?;
            match name {
                Some(name) => arguments.insert(name, value),
                None => arguments.push(value),
            }
        }
        // The attribute's own constructor binds and checks the arguments.
        let object = C::class().instantiate(Here)?;
        object.constructor()?.apply(&arguments)?;
        let text = |index: usize| object.slots().get(index).and_then(|slot| slot.get().into_str()).unwrap_or_default();
        Ok(Some([text(0), text(1)]))
    }

    /// Reports the use of what has `#[\Deprecated]`. `subject` starts the message.
    pub fn warn_if_deprecated(
        &self,
        is_builtin: bool,
        scope: Option<Class>,
        subject: impl FnOnce() -> Str,
    ) -> Result<()> {
        let Some([message, since]) = self.note::<classes::Deprecated>(scope)? else { return Ok(()) };
        let level = if is_builtin { Level::DEPRECATED } else { Level::USER_DEPRECATED };
        diagnostic::raise(
            level,
            text!("{} is deprecated{}{}", subject(), prefixed(" since ", since), prefixed(", ", message)),
        )
    }
}

fn prefixed(prefix: &str, text: Str) -> Str {
    if text.is_empty() { text } else { text!("{prefix}{text}") }
}

impl Callee {
    /// Reports that a call ignores the result, if the function has `#[\NoDiscard]`.
    #[inline]
    pub fn warn_if_discarded(&self, at: impl At) -> Result<()> {
        if self.decl.flags.contains(crate::Flags::SIMPLE) || self.decl.annotations.attributes.is_empty() {
            Ok(())
        } else {
            at!(at, self.warn_of_discard())
        }
    }

    #[cold]
    fn warn_of_discard(&self) -> Result<()> {
        let Some([message, _]) = self.decl.annotations.note::<classes::NoDiscard>(self.scope)? else { return Ok(()) };
        let level = if self.decl.is_builtin() { Level::WARNING } else { Level::USER_WARNING };
        let (noun, name, message) = (
            if self.scope.is_some() { "method" } else { "function" },
            self.describe_as_called(),
            prefixed(", ", message),
        );
        diagnostic::raise(
            level,
            text!(
                "The return value of {noun} {name}() should either be used or intentionally ignored by casting it as (void){message}"
            ),
        )
    }
}
