//! Binds a call's arguments to a declaration's parameters.

use smallvec::SmallVec;

use super::{Callee, describe_argument};
use crate::{
    Array, Flags, Frame, FunctionDecl, Here, Initializer, ParameterDecl, Result, Str, Tag, Throw, TypeMask, TypeScope,
    Typing, Value, check_stack, diagnose, diagnostic, frame, text, throw,
};

pub(super) fn call(callee: &Callee, arguments: &mut [Value]) -> Result<Value> {
    // This path ends in a jump, so it saves no registers.
    if is_ready(callee, arguments) { enter(callee, arguments) } else { call_with_classes(callee, arguments) }
}

#[inline(always)]
pub(super) fn call_as_written(callee: &Callee, arguments: &mut [Value], results: u32) -> Result<Value> {
    #[inline(never)]
    fn pass(callee: &Callee, arguments: &mut [Value], results: u32) -> Result<Value> {
        for (index, argument) in arguments.iter_mut().enumerate() {
            if callee.needs_reference(index) && argument.tag() != Tag::Ref {
                *argument = match results.checked_shr(index as u32).is_some_and(|bits| bits & 1 == 1) {
                    true => callee.pass_result(Here, index, argument.take())?,
                    false => callee.pass_value(Here, index, argument.take())?,
                };
            }
        }
        call_with_classes(callee, arguments)
    }
    match callee.decl.parameters.iter().any(ParameterDecl::is_by_reference) {
        true => pass(callee, arguments, results),
        false if is_ready(callee, arguments) => enter(callee, arguments),
        false => call_with_classes(callee, arguments),
    }
}

#[inline(always)]
fn enter(callee: &Callee, arguments: &mut [Value]) -> Result<Value> {
    if callee.decl.is_builtin() { enter_builtin(callee, arguments) } else { (callee.decl.entry)(callee, arguments) }
}

/// Whether the arguments need no binding, and their types no more than a test of their tags.
#[inline(always)]
fn is_ready(callee: &Callee, arguments: &[Value]) -> bool {
    let fits = |(parameter, argument): (&ParameterDecl, &Value)| {
        !parameter.is_by_reference() && parameter.ty.mask.has(argument.tag())
    };
    arguments.len() == callee.decl.parameters.len()
        && is_plain(callee)
        && !crate::interrupt::is_due()
        && callee.decl.parameters.iter().zip(arguments).all(fits)
}

#[inline(always)]
fn is_plain(callee: &Callee) -> bool {
    !callee.decl.flags.contains(Flags::VARIADIC)
        && callee.magic_name.is_none()
        && callee.decl.annotations.attributes.is_empty()
}

/// A function with more parameters than this takes its defaults on the general path.
const MAX_FILLED: usize = 6;

/// Takes the calls whose arguments need no conversion, and whose defaults are literals.
#[inline(never)]
fn call_with_classes(callee: &Callee, arguments: &mut [Value]) -> Result<Value> {
    check_stack(Here)?;
    let decl = callee.decl;
    let fits = |(parameter, argument): (&ParameterDecl, &Value)| match argument.as_reference() {
        Some(reference) => parameter.is_by_reference() && parameter.ty.mask.has(reference.slot().tag()),
        None => {
            !parameter.is_by_reference()
                && (parameter.ty.mask.has(argument.tag()) || has_class(callee, parameter, argument))
        }
    };
    if decl.flags.contains(Flags::VARIADIC)
        && let [fixed @ .., rest] = decl.parameters
        && (fixed.len()..).contains(&arguments.len())
        && fixed.len() < MAX_FILLED
        && callee.magic_name.is_none()
        && !(decl.flags.contains(Flags::TAKES_NAMED) || rest.is_by_reference())
        && decl.annotations.attributes.is_empty()
        && fixed.iter().chain(std::iter::repeat(rest)).zip(&*arguments).all(fits)
    {
        return if decl.is_builtin() { enter_builtin(callee, arguments) } else { enter_variadic(callee, arguments) };
    }
    let is_fit = is_plain(callee) && decl.parameters.iter().zip(&*arguments).all(fits);
    match decl.parameters.get(arguments.len()..).filter(|_| is_fit) {
        Some([]) => return enter(callee, arguments),
        Some(omitted) if decl.is_builtin() && omitted.iter().all(|parameter| parameter.default.is_some()) => {
            return enter_builtin(callee, arguments);
        }
        Some(omitted) if !decl.is_builtin() && decl.parameters.len() <= MAX_FILLED => {
            let mut bound = [const { Value::NULL }; MAX_FILLED];
            let (given, rest) = bound[..decl.parameters.len()].split_at_mut(arguments.len());
            let fill = |(value, parameter): (&mut Value, &ParameterDecl)| {
                *value = parameter.default.and_then(Initializer::literal).unwrap_or(Value::UNDEF);
                let fits = parameter.ty.mask.has(value.tag());
                if fits && parameter.is_by_reference() {
                    value.make_reference();
                }
                fits
            };
            if rest.iter_mut().zip(omitted).all(fill) {
                given.swap_with_slice(arguments);
                frame!(Frame::binding(omitted.len(), &[]));
                return (decl.entry)(callee, &mut bound[..decl.parameters.len()]);
            }
        }
        None if is_fit && !decl.is_builtin() && arguments[decl.parameters.len()..].iter().all(Value::is_plain) => {
            let (bound, extra) = arguments.split_at_mut(decl.parameters.len());
            frame!(Frame::binding(0, extra));
            return (decl.entry)(callee, bound);
        }
        _ => {}
    }
    call_with_names(callee, arguments, Array::new())
}

fn enter_variadic(callee: &Callee, arguments: &mut [Value]) -> Result<Value> {
    let mut bound = [const { Value::NULL }; MAX_FILLED];
    let (fixed, rest) = arguments.split_at_mut(callee.decl.parameters.len() - 1);
    bound[..fixed.len()].swap_with_slice(fixed);
    bound[fixed.len()] = rest.iter_mut().map(Value::take).collect::<Array>().into();
    (callee.decl.entry)(callee, &mut bound[..=fixed.len()])
}

#[inline(always)]
fn has_class(callee: &Callee, parameter: &ParameterDecl, argument: &Value) -> bool {
    parameter.ty.accepts_by_class(argument, type_scope(callee))
}

fn type_scope(callee: &Callee) -> TypeScope {
    TypeScope { scope: callee.scope, called: callee.called }
}

/// Runs `action` as if within the callee, which has these arguments as they were passed.
fn within<R>(callee: &Callee, arguments: &[Value], line: u32, action: impl FnOnce() -> R) -> R {
    let frame = Frame::new(callee.decl, callee, arguments).as_passed();
    frame.set_line(line);
    frame!(frame);
    action()
}

#[inline(never)]
fn enter_builtin(callee: &Callee, arguments: &[Value]) -> Result<Value> {
    within(callee, arguments, 0, || (callee.decl.builtin_entry)(callee, arguments))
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
        let mut value = match (arguments.get(index).filter(|argument| !argument.is_undef()), parameter.default) {
            (Some(argument), _) => argument.clone(),
            (None, Some(default)) => match default.literal() {
                Some(value) => value,
                None => within(callee, arguments, parameter.line, || default.evaluate(callee.scope))?,
            },
            (None, None) => {
                return Err(within(callee, arguments, parameter.line, || missing(callee, index, arguments.len())));
            }
        };
        if parameter.is_by_reference() {
            value.make_reference();
        }
        let value = check(callee, arguments, index, value, typing)?;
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
