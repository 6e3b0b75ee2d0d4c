//! The calls whose arguments need no conversion. The others go on to the binder.

use arrayvec::ArrayVec;

use super::Callee;
use super::bind::{bind_default, call_with_names, has_class, within};
use crate::{Array, Flags, Frame, Here, Initializer, ParameterDecl, Result, Tag, Value, check_stack, frame, interrupt};

/// Arguments with room after them for the defaults. A function with more parameters takes the binder's way.
pub type Buffer = ArrayVec<Value, 12>;

pub(super) fn call(callee: &Callee, arguments: &mut [Value]) -> Result<Value> {
    // This path ends in a jump, so it saves no registers.
    if is_ready(callee, arguments) { (callee.decl.entry)(callee, arguments) } else { adapt(callee, arguments) }
}

#[inline(always)]
pub(super) fn call_as_written(callee: &Callee, arguments: &mut [Value], results: u32) -> Result<Value> {
    #[inline(never)]
    fn pass(callee: &Callee, arguments: &mut [Value], results: u32) -> Result<Value> {
        for (index, argument) in arguments.iter_mut().enumerate() {
            if argument.tag() != Tag::Ref && callee.needs_reference(index) {
                *argument = match results.checked_shr(index as u32).is_some_and(|bits| bits & 1 == 1) {
                    true => callee.pass_result(Here, index, argument.take())?,
                    false => callee.pass_value(Here, index, argument.take())?,
                };
            }
        }
        adapt(callee, arguments)
    }
    match callee.decl.flags.contains(Flags::SIMPLE) {
        true if is_ready(callee, arguments) => (callee.decl.entry)(callee, arguments),
        true => adapt(callee, arguments),
        false => pass(callee, arguments, results),
    }
}

/// Whether there is one argument for each parameter, and each is sure to have its type. It makes no call.
#[inline(always)]
fn is_ready(callee: &Callee, arguments: &[Value]) -> bool {
    let fits = |(parameter, argument)| is_known_to_fit(callee, parameter, argument);
    callee.decl.flags.contains(Flags::SIMPLE)
        && arguments.len() == callee.decl.parameters.len()
        && callee.magic_name.is_none()
        && !interrupt::is_due()
        && callee.decl.parameters.iter().zip(arguments).all(fits)
}

#[inline(always)]
pub(super) fn is_known_to_fit(callee: &Callee, parameter: &'static ParameterDecl, argument: &Value) -> bool {
    parameter.ty.mask.has(argument.tag())
        || argument.as_object().is_some_and(|object| object.class().is_known_as(&parameter.ty, callee.scope))
}

#[inline(always)]
fn fits(callee: &Callee, parameter: &'static ParameterDecl, argument: &Value) -> bool {
    match argument.as_reference() {
        Some(reference) => parameter.is_by_reference() && parameter.ty.mask.has(reference.slot().tag()),
        None => {
            !parameter.is_by_reference()
                && (is_known_to_fit(callee, parameter, argument) || learn_to_fit(callee, parameter, argument))
        }
    }
}

#[inline(never)]
fn learn_to_fit(callee: &Callee, parameter: &'static ParameterDecl, argument: &Value) -> bool {
    let fits = has_class(callee, parameter, argument);
    argument.as_object().filter(|_| fits).inspect(|object| object.class().learn_type(&parameter.ty, callee.scope));
    fits
}

/// Calls a simple function with too few or too many arguments, which fit.
#[inline(never)]
pub(super) fn pad(callee: &Callee, arguments: &mut Buffer) -> Result<Value> {
    let (parameters, given) = (callee.decl.parameters, arguments.len());
    let Some(omitted) = parameters.get(given..) else {
        let (bound, extra) = arguments.split_at_mut(parameters.len());
        frame!(Frame::binding(0, extra));
        return (callee.decl.entry)(callee, bound);
    };
    for parameter in omitted {
        match parameter.default.and_then(Initializer::literal) {
            Some(value) if parameter.ty.mask.has(value.tag()) && !arguments.is_full() => arguments.push(value),
            _ => return adapt(callee, &mut arguments[..given]),
        }
    }
    frame!(Frame::binding(omitted.len(), &[]));
    (callee.decl.entry)(callee, arguments)
}

/// Takes the calls that have too few or too many arguments, a variadic, or a builtin as their target.
#[inline(never)]
pub(super) fn adapt(callee: &Callee, arguments: &mut [Value]) -> Result<Value> {
    check_stack(Here)?;
    let decl = callee.decl;
    let is_plain = decl.flags.contains(Flags::SIMPLE)
        || decl.annotations.attributes.is_empty() && !decl.flags.contains(Flags::TAKES_NAMED);
    let fixed = decl.fixed_parameters();
    let (given, extra) = arguments.split_at(arguments.len().min(fixed.len()));
    let is_fit = is_plain
        && callee.magic_name.is_none()
        && fixed.iter().zip(given).all(|(parameter, argument)| fits(callee, parameter, argument))
        && match decl.parameters.get(fixed.len()) {
            Some(rest) => !rest.is_by_reference() && extra.iter().all(|argument| fits(callee, rest, argument)),
            None => extra.is_empty() || !decl.is_builtin() && extra.iter().all(Value::is_plain),
        };
    let omitted = &fixed[given.len()..];
    if is_fit && decl.is_builtin() && omitted.iter().all(|parameter| parameter.default.is_some()) {
        return enter_builtin(callee, arguments);
    } else if !is_fit || decl.is_builtin() {
        return call_with_names(callee, arguments, Array::new());
    } else if !omitted.is_empty() || decl.flags.contains(Flags::VARIADIC) {
        return complete(callee, arguments);
    } else if extra.is_empty() {
        return (decl.entry)(callee, arguments);
    }
    let (bound, extra) = arguments.split_at_mut(fixed.len());
    frame!(Frame::binding(0, extra));
    (decl.entry)(callee, bound)
}

/// Adds the defaults and gathers the variadic, for arguments that fit.
#[inline(always)]
fn complete(callee: &Callee, arguments: &mut [Value]) -> Result<Value> {
    let (decl, mut bound) = (callee.decl, Buffer::new());
    let fixed = decl.fixed_parameters();
    let omitted = fixed.get(arguments.len()..).unwrap_or_default();
    if decl.parameters.len() > bound.capacity() {
        return call_with_names(callee, arguments, Array::new());
    }
    let count = arguments.len().min(fixed.len());
    for _ in 0..count {
        bound.push(Value::NULL);
    }
    for (index, parameter) in omitted.iter().enumerate() {
        bound.push(match parameter.default.and_then(Initializer::literal) {
            Some(value) if fits(callee, parameter, &value) => value,
            _ => bind_default(callee, arguments, count + index)?,
        });
    }
    let (given, rest) = arguments.split_at_mut(count);
    bound.iter_mut().zip(given).for_each(|(to, from)| std::mem::forget(std::mem::replace(to, from.take())));
    if decl.flags.contains(Flags::VARIADIC) {
        bound.push(rest.iter_mut().map(Value::take).collect::<Array>().into());
    }
    frame!(Frame::binding(omitted.len(), &[]));
    (decl.entry)(callee, &mut bound)
}

#[inline(never)]
pub(super) fn enter_builtin(callee: &Callee, arguments: &[Value]) -> Result<Value> {
    within(callee, arguments, 0, || (callee.decl.builtin_entry)(callee, arguments))
}
