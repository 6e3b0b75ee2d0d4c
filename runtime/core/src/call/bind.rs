//! Binds a call's arguments to a declaration's parameters.

use smallvec::SmallVec;

use super::enter::enter_builtin;
use super::{Callee, describe_argument};
use crate::{
    Array, Flags, Frame, FunctionDecl, Here, Initializer, ParameterDecl, Result, Str, Tag, Throw, TypeMask, TypeScope,
    Typing, Value, check_stack, diagnose, diagnostic, frame, text, throw,
};

#[inline(always)]
pub(super) fn has_class(callee: &Callee, parameter: &ParameterDecl, argument: &Value) -> bool {
    parameter.ty.accepts_by_class(argument, type_scope(callee))
}

fn type_scope(callee: &Callee) -> TypeScope {
    TypeScope { scope: callee.scope, called: callee.called }
}

/// Runs `action` as if within the callee, which has these arguments as they were passed.
#[inline]
pub(super) fn within<R>(callee: &Callee, arguments: &[Value], line: u32, action: impl FnOnce() -> R) -> R {
    let frame = Frame::new(callee.decl, callee, arguments).as_passed();
    frame.set_line(line);
    frame!(frame);
    action()
}

/// An undefined argument is one that names skipped. `named` holds those that match no parameter.
#[inline(never)]
pub(super) fn call_with_names(callee: &Callee, arguments: &mut [Value], named: Array) -> Result<Value> {
    let decl = callee.decl;
    check_stack(Here)?;
    if !decl.annotations.attributes.is_empty() {
        let noun = if callee.method.is_some() { "Method" } else { "Function" };
        decl.annotations.warn_if_deprecated(decl.is_builtin(), callee.scope, || {
            text!("{noun} {}()", callee.describe_as_called())
        })?;
    }
    if let Some(name) = &callee.magic_name {
        let mut arguments = [name.into(), rest(arguments.iter().cloned(), &named).into()];
        let callee = Callee { magic_name: None, ..callee.clone() };
        return if decl.is_builtin() {
            enter_builtin(&callee, &arguments)
        } else {
            (decl.entry)(&callee, &mut arguments)
        };
    }
    for (index, argument) in arguments.iter_mut().enumerate().filter(|(_, argument)| !argument.is_undef()) {
        if !callee.takes_reference(index) {
            *argument = argument.take().dereferenced();
        } else if argument.tag() != Tag::Ref && callee.needs_reference(index) {
            let subject = super::argument_subject(&callee.describe(), decl, index);
            diagnose!(WARNING, "{subject} must be passed by reference, value given")?;
            argument.make_reference();
        }
    }
    if decl.is_builtin() { bind_builtin(callee, arguments, &named) } else { bind_user(callee, arguments, named) }
}

fn rest(positional: impl Iterator<Item = Value>, named: &Array) -> Array {
    let mut rest: Array = positional.collect();
    named.entries().for_each(|(key, value)| rest.insert(key, value.clone()));
    rest
}

fn bind_user(callee: &Callee, arguments: &mut [Value], mut named: Array) -> Result<Value> {
    let (decl, typing) = (callee.decl, frame::typing());
    let fixed = decl.fixed_parameters();
    let mut bound: SmallVec<[Value; 8]> = SmallVec::new();
    for (index, parameter) in fixed.iter().enumerate() {
        let value = match arguments.get(index).filter(|argument| !argument.is_undef()) {
            Some(argument) => check(callee, arguments, index, passed_to(parameter, argument.clone()), typing)?,
            None => bind_default(callee, arguments, index)?,
        };
        // The backtrace of a later argument's error shows this one converted.
        if let Some(argument) = arguments.get_mut(index).filter(|argument| argument.tag() != value.tag()) {
            *argument = value.clone();
        }
        bound.push(value);
    }
    let omitted = fixed.len().saturating_sub(arguments.len());
    let extra = arguments.get(fixed.len()..).unwrap_or_default();
    if decl.flags.contains(Flags::VARIADIC) {
        let checked =
            |(index, value): (usize, &Value)| check(callee, arguments, fixed.len() + index, value.clone(), typing);
        let values = extra.iter().enumerate().map(checked).collect::<Result<SmallVec<[Value; 8]>>>()?;
        for (key, value) in named.clone().entries() {
            named.insert(key, checked((extra.len(), value))?);
        }
        bound.push(rest(values.into_iter(), &named).into());
    }
    // The parameters alone hold the values now, so that the function can release them, or change them without a copy.
    let taken = if decl.flags.contains(Flags::VARIADIC) { arguments.len() } else { fixed.len().min(arguments.len()) };
    arguments[..taken].fill(Value::NULL);
    frame!(Frame::binding(omitted, &arguments[taken..]));
    (decl.entry)(callee, &mut bound)
}

/// The value of a parameter that has no argument.
#[inline(never)]
pub(super) fn bind_default(callee: &Callee, arguments: &[Value], index: usize) -> Result<Value> {
    let parameter = &callee.decl.parameters[index];
    let value = within(callee, arguments, parameter.line, || match parameter.default {
        Some(default) => default.evaluate(callee.scope),
        None => Err(missing(callee, index, arguments.len())),
    })?;
    check(callee, arguments, index, passed_to(parameter, value), frame::typing())
}

fn passed_to(parameter: &ParameterDecl, mut value: Value) -> Value {
    if parameter.is_by_reference() {
        value.make_reference();
    }
    value
}

/// Where the callee, which is the top frame, was called from, unless that was a builtin.
fn call_site() -> Option<(crate::Literal, u32)> {
    frame::with_top(crate::backtrace::call_site)
}

fn missing(callee: &Callee, index: usize, passed: usize) -> Throw {
    let (decl, name) = (callee.decl, callee.describe());
    if index < passed {
        return throw!(ArgumentCountError, "{} not passed", super::argument_subject(&name, decl, index));
    }
    let place = call_site().map(|(file, line)| text!(" in {file} on line {line}")).unwrap_or_default();
    let (required, bound) =
        (decl.required(), if decl.required() == decl.fixed_parameters().len() { "exactly" } else { "at least" });
    throw!(
        ArgumentCountError,
        "Too few arguments to function {name}(), {passed} passed{place} and {bound} {required} expected"
    )
}

/// `value`, which may be a reference, as the type of the parameter for argument `index`.
fn check(callee: &Callee, arguments: &[Value], index: usize, value: Value, typing: Typing) -> Result<Value> {
    let Some(parameter) = callee.decl.parameter_for(index) else { return Ok(value) };
    let (ty, plain, is_builtin) = (&parameter.ty, value.get(), callee.decl.is_builtin());
    // A builtin resolves its callbacks itself, and has its own message for them.
    if ty.mask.has(plain.tag())
        || has_class(callee, parameter, &plain)
        || is_builtin && plain.tag() == crate::Tag::Int && ty.mask == TypeMask::FLOAT
        || parameter.flags.contains(Flags::UNCHECKED)
        || is_builtin && ty.mask.contains(TypeMask::CALLABLE)
    {
        return Ok(value);
    }
    within(callee, arguments, parameter.line, || {
        let typing = if parameter.flags.contains(Flags::UNCOERCED) { Typing::Strict } else { typing };
        let may_convert = !value.as_reference().is_some_and(crate::Ref::is_typed);
        let coerced = match plain.is_null() && is_builtin && typing == Typing::Weak {
            true => null_as_scalar(callee, parameter, index)?,
            false => ty
                .coerce(&plain, typing, type_scope(callee))?
                .filter(|coerced| may_convert || coerced.tag() == plain.tag()),
        };
        let Some(coerced) = coerced else {
            let subject = frame::with_top(|frame| Some(describe_argument(frame, index))).unwrap_or_default();
            let place =
                call_site().filter(|_| !is_builtin).map(|(file, line)| text!(", called in {file} on line {line}"));
            return Err(throw!(
                TypeError,
                "{subject} must be of type {}, {} given{}",
                ty.spell(type_scope(callee)),
                plain.given_name(),
                place.unwrap_or_default()
            ));
        };
        match value.as_reference() {
            Some(reference) => reference.set(coerced).map(|_| value.clone()),
            None => Ok(coerced),
        }
    })
}

fn null_as_scalar(callee: &Callee, parameter: &ParameterDecl, index: usize) -> Result<Option<Value>> {
    let Some(coerced) = parameter.ty.convert_scalar(&Value::NULL)?.filter(|_| !parameter.is_by_reference()) else {
        return Ok(None);
    };
    let name = if parameter.flags.contains(Flags::VARIADIC) { Str::default() } else { text!(" (${})", parameter.name) };
    let (function, number, ty) = (callee.describe(), index + 1, parameter.ty);
    diagnostic::raise(
        crate::Level::DEPRECATED,
        text!("{function}(): Passing null to parameter #{number}{name} of type {ty} is deprecated"),
    )?;
    Ok(Some(coerced))
}

fn bind_builtin(callee: &Callee, arguments: &mut [Value], named: &Array) -> Result<Value> {
    let (decl, typing) = (callee.decl, frame::typing());
    let fail = |arguments: &[Value], complaint: Str| {
        within(callee, arguments, 0, || Err(throw!(ArgumentCountError, "{complaint}")))
    };
    for index in 0..arguments.len() {
        if arguments[index].is_undef() {
            let subject = super::argument_subject(&callee.describe(), decl, index);
            arguments[index] = match decl.parameters[index].default {
                None => return fail(arguments, text!("{subject} not passed")),
                Some(Initializer::Unknown) => {
                    return fail(
                        arguments,
                        text!("{subject} must be passed explicitly, because the default value is not known"),
                    );
                }
                Some(default) if decl.parameters[index].is_by_reference() => {
                    crate::Ref::new(default.evaluate(callee.scope)?).into()
                }
                Some(default) => default.evaluate(callee.scope)?,
            };
        }
    }
    if let Some(complaint) = wrong_count(decl, arguments.len()) {
        return fail(arguments, text!("{}() {complaint}", callee.describe()));
    } else if !named.is_empty() && !decl.flags.contains(Flags::TAKES_NAMED) {
        return fail(arguments, text!("{}() does not accept unknown named parameters", callee.describe()));
    }
    for index in 0..arguments.len() {
        arguments[index] = check(callee, arguments, index, arguments[index].clone(), typing)?;
    }
    if !decl.flags.contains(Flags::TAKES_NAMED) {
        return enter_builtin(callee, arguments);
    }
    let fixed = decl.fixed_parameters().len();
    let mut bound: SmallVec<[Value; 4]> =
        (0..fixed).map(|index| arguments.get(index).cloned().unwrap_or(Value::UNDEF)).collect();
    bound.push(rest(arguments.iter().skip(fixed).cloned(), named).into());
    within(callee, arguments, 0, || (decl.builtin_entry)(callee, &bound))
}

fn wrong_count(decl: &FunctionDecl, given: usize) -> Option<Str> {
    let (least, most) =
        (decl.required(), if decl.flags.contains(Flags::VARIADIC) { usize::MAX } else { decl.parameters.len() });
    let (bound, expected) = match given {
        _ if (least..=most).contains(&given) => return None,
        _ if least == most => ("exactly", least),
        _ if given < least => ("at least", least),
        _ => ("at most", most),
    };
    Some(text!("expects {bound} {expected} argument{}, {given} given", if expected == 1 { "" } else { "s" }))
}
