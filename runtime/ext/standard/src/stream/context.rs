//! Stream contexts: options for wrappers, by wrapper and name.

use std::cell::RefCell;
use std::rc::Rc;

use php2rs::{
    Array, Given, Key, Param, Resource, Result, Str, TypeDecl, Value, diagnose, literal, php_function, request_local,
    throw, type_error, value_error,
};

use super::{Handle, invalid_resource};

php2rs::export! {
    functions: [stream_context_create, stream_context_get_default, stream_context_set_default, stream_context_get_options, stream_context_set_option, stream_context_set_options, stream_context_get_params, stream_context_set_params],
}

#[derive(Default)]
struct Context {
    options: RefCell<Array>,
    notification: RefCell<Option<Value>>,
}

request_local! {
    static DEFAULT: Option<Resource>;
}

fn create() -> Resource {
    Resource::new("stream-context", Rc::new(Context::default()))
}

pub fn default() -> Resource {
    DEFAULT.with(|default| default.get_or_insert_with(create).clone())
}

pub fn option(context: &Resource, wrapper: &str, name: &str) -> Option<Value> {
    context.state::<Context>()?.options.borrow().value(&Str::from(wrapper))?.as_array()?.value(&Str::from(name))
}

/// A `$context` parameter, for which `null` is the default context.
pub struct ContextArg(pub Resource);

impl Param<'_> for ContextArg {
    const TYPE: TypeDecl = TypeDecl::NONE;
    const FALLIBLE: bool = true;

    fn extract(value: &Value, index: usize) -> Result<Self> {
        match value.as_resource() {
            Some(resource) if resource.state::<Context>().is_some() => Ok(Self(resource.clone())),
            Some(_) => Err(invalid_resource("Stream-Context")),
            None if value.is_null() => Ok(Self(default())),
            None => Err(type_error!(index + 1, "must be of type resource or null, {} given", value.given_name())),
        }
    }
}

impl Context {
    /// The context itself, or a stream's.
    fn of(resource: &Resource) -> Result<Rc<Self>> {
        let own = Handle::of(resource).map(|stream| stream.context.borrow_mut().get_or_insert_with(create).clone());
        own.as_ref().unwrap_or(resource).state().ok_or_else(|| type_error!(1, "must be a valid stream/context"))
    }

    fn set(&self, wrapper: &Str, name: &Str, value: Value) {
        let mut options = self.options.borrow_mut();
        let mut group = options.entry(wrapper).take().into_array().unwrap_or_default();
        group.insert(name, value);
        options.insert(wrapper, group);
    }

    fn set_all(&self, options: &Array) -> Result<bool> {
        for (wrapper, group) in options.iter() {
            let (Key::Str(wrapper), Some(group)) = (wrapper, group.as_array()) else {
                return Err(throw!(
                    ValueError,
                    "Options should have the form [\"wrappername\"][\"optionname\"] = $value"
                ));
            };
            for (name, value) in group.iter() {
                if let Key::Str(name) = name {
                    self.set(wrapper, name, value);
                }
            }
        }
        Ok(true)
    }

    fn set_params(&self, params: &Array) -> Result<bool> {
        if let Some(notification) = params.value(&literal!("notification")) {
            self.notification.replace(Some(notification));
        }
        let Some(options) = params.value(&literal!("options")) else { return Ok(true) };
        self.set_all(options.as_array().ok_or_else(|| throw!(TypeError, "Invalid stream/context parameter"))?)
    }
}

fn with_options(context: Resource, options: Option<&Array>) -> Result<Resource> {
    options.map(|options| Context::of(&context)?.set_all(options)).transpose()?;
    Ok(context)
}

#[php_function]
fn stream_context_create(
    #[default(null)] options: Option<&Array>,
    #[default(null)] params: Option<&Array>,
) -> Result<Resource> {
    let context = with_options(create(), options)?;
    params.map(|params| Context::of(&context)?.set_params(params)).transpose()?;
    Ok(context)
}

#[php_function]
fn stream_context_get_default(#[default(null)] options: Option<&Array>) -> Result<Resource> {
    with_options(default(), options)
}

#[php_function]
fn stream_context_set_default(options: &Array) -> Result<Resource> {
    with_options(default(), Some(options))
}

#[php_function]
fn stream_context_get_options(stream_or_context: &Resource) -> Result<Array> {
    Ok(Context::of(stream_or_context)?.options.borrow().clone())
}

#[php_function(returns = "true")]
fn stream_context_set_option(
    context: &Resource,
    #[ty("array|string")] wrapper_or_options: &Value,
    #[default(null)] option_name: Option<&Str>,
    value: Given<&Value>,
) -> Result<bool> {
    if php2rs::frame::with_top(|frame| Some(frame.arguments().len())) == Some(2) {
        diagnose!(
            DEPRECATED,
            "Calling stream_context_set_option() with 2 arguments is deprecated, use stream_context_set_options() instead"
        )?;
    }
    let (context, when) = (Context::of(context)?, "when argument #2 ($wrapper_or_options) is");
    match (wrapper_or_options.as_array(), option_name, value.0) {
        (Some(_), Some(_), _) => Err(value_error!(3, "must be null {when} an array")),
        (Some(_), _, Some(_)) => Err(value_error!(4, "cannot be provided {when} an array")),
        (Some(options), ..) => context.set_all(options),
        (_, None, _) => Err(value_error!(3, "cannot be null {when} a string")),
        (_, _, None) => Err(value_error!(4, "must be provided {when} a string")),
        (_, Some(name), Some(value)) => {
            context.set(&wrapper_or_options.to_str()?, name, value.clone());
            Ok(true)
        }
    }
}

#[php_function(returns = "true")]
fn stream_context_set_options(context: &Resource, options: &Array) -> Result<bool> {
    Context::of(context)?.set_all(options)
}

#[php_function]
fn stream_context_get_params(context: &Resource) -> Result<Array> {
    let (context, mut params) = (Context::of(context)?, Array::new());
    if let Some(notification) = context.notification.borrow().clone() {
        params.insert_new(literal!("notification"), notification);
    }
    params.insert_new(literal!("options"), context.options.borrow().clone());
    Ok(params)
}

#[php_function(returns = "true")]
fn stream_context_set_params(context: &Resource, params: &Array) -> Result<bool> {
    Context::of(context)?.set_params(params)
}
