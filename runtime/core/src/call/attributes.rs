//! The attributes that make a use of something report itself.

use crate::{Annotations, Array, At, Callee, Class, Key, Level, Result, Str, at, diagnostic, text};

impl Annotations {
    /// The `message` and `since` arguments of `#[\Deprecated]` or `#[\NoDiscard]`, if `attribute` is there.
    fn note(&self, attribute: &str, scope: Option<Class>) -> Result<Option<[Str; 2]>> {
        let Some(attribute) = self.attribute(attribute) else { return Ok(None) };
        let mut arguments = Array::new();
        for (name, value) in attribute.arguments {
            let value = value.evaluate(scope)?;
            match name {
                Some(name) => arguments.insert(name, value),
                None => arguments.push(value),
            }
        }
        let text = |index: i64, name: &str| {
            arguments.value(Key::Int(index)).or(arguments.value(&Str::from(name))).unwrap_or_default().to_str()
        };
        Ok(Some([text(0, "message")?, text(1, "since")?]))
    }

    /// Reports the use of what has `#[\Deprecated]`. `subject` starts the message.
    pub fn warn_if_deprecated(
        &self,
        is_builtin: bool,
        scope: Option<Class>,
        subject: impl FnOnce() -> Str,
    ) -> Result<()> {
        let Some([message, since]) = self.note("Deprecated", scope)? else { return Ok(()) };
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
        if self.decl.annotations.attributes.is_empty() { Ok(()) } else { at!(at, self.warn_of_discard()) }
    }

    #[cold]
    fn warn_of_discard(&self) -> Result<()> {
        let Some([message, _]) = self.decl.annotations.note("NoDiscard", self.scope)? else { return Ok(()) };
        let level = if self.decl.is_builtin() { Level::WARNING } else { Level::USER_WARNING };
        let (noun, name, message) =
            (if self.scope.is_some() { "method" } else { "function" }, self.describe(), prefixed(", ", message));
        diagnostic::raise(
            level,
            text!(
                "The return value of {noun} {name}() should either be used or intentionally ignored by casting it as (void){message}"
            ),
        )
    }
}
