//! Backtrace frames: a linked list on the native stack.
//!
//! A function either pushes its frame on entry ([`frame!`]), or keeps a [`Lazy`] description in registers and pushes
//! that only around a call or a slow path. Operations take an [`At`] and so serve both.

use std::cell::{Cell, UnsafeCell};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr;

use crate::{
    Arg, Callee, Class, ClassData, Flags, FunctionDecl, FunctionKind, Object, Slot, Tag, Typing, Value, local,
};

thread_local! {
    static TOP: Cell<*const Frame<'static>> = const { Cell::new(ptr::null()) };
}

/// What a running body knows of `$this`, `self` and `static`, in one word.
#[derive(Clone, Copy)]
pub struct Context<'a>(*const (), PhantomData<&'a ()>);

impl Context<'_> {
    pub const NONE: Self = Self(ptr::null(), PhantomData);
    const CLASS: usize = 1;
    const CALLEE: usize = 2;
}

impl<'a> From<&'a Object> for Context<'a> {
    #[inline(always)]
    fn from(this: &'a Object) -> Self {
        // SAFETY: An object is a transparent pointer.
        Self(unsafe { *ptr::from_ref(this).cast() }, PhantomData)
    }
}

impl From<Class> for Context<'_> {
    #[inline(always)]
    fn from(called: Class) -> Self {
        Self(ptr::from_ref::<ClassData>(&called).wrapping_byte_add(Self::CLASS).cast(), PhantomData)
    }
}

impl<'a> From<&'a Callee> for Context<'a> {
    #[inline(always)]
    fn from(callee: &'a Callee) -> Self {
        Self(ptr::from_ref(callee).wrapping_byte_add(Self::CALLEE).cast(), PhantomData)
    }
}

impl From<()> for Context<'_> {
    #[inline(always)]
    fn from((): ()) -> Self {
        Self::NONE
    }
}

/// A line, and above it how many trailing arguments the call on that line leaves to their defaults.
#[derive(Clone, Copy)]
struct Position(u32);

impl Position {
    const LINE_BITS: u32 = 24;

    #[inline(always)]
    fn omitting(self, count: u8) -> Self {
        Self(self.0 | u32::from(count) << Self::LINE_BITS)
    }
}

/// One running function.
pub struct Frame<'a> {
    parent: Cell<*const Frame<'static>>,
    decl: &'static FunctionDecl,
    context: Context<'a>,
    arguments: Cell<*const Value>,
    position: Cell<Position>,
    /// How many arguments there are, below the `AS_PASSED` bit.
    count: u32,
}

/// Says that a frame's arguments are the caller's, not one for each parameter.
const AS_PASSED: u32 = 1 << 31;

/// The mark of a frame that only records what a dynamic call passed beyond, or left out of, the parameters.
static BINDING: FunctionDecl = FunctionDecl { kind: FunctionKind::Builtin, ..FunctionDecl::DEFAULT };

/// Where a frame finds its arguments.
pub trait Parameters {
    #[doc(hidden)]
    fn as_raw(&self) -> *const [Value];
}

macro_rules! parameters {
    ($($ty:ty),*) => {$(
        impl Parameters for [$ty] {
            #[inline(always)]
            fn as_raw(&self) -> *const [Value] {
                ptr::from_ref(self) as *const [Value]
            }
        }
    )*};
}

parameters!(Value, Slot, Arg<'_>);

impl<'a> Frame<'a> {
    /// A frame with one argument for each parameter.
    #[inline(always)]
    pub fn new(
        decl: &'static FunctionDecl,
        context: impl Into<Context<'a>>,
        arguments: &'a (impl Parameters + ?Sized),
    ) -> Self {
        let arguments = arguments.as_raw();
        Self {
            parent: Cell::new(ptr::null()),
            decl,
            context: context.into(),
            arguments: Cell::new(arguments.cast()),
            position: Cell::new(Position(decl.line)),
            count: arguments.len() as u32,
        }
    }

    /// Says that the arguments are just what the caller passed.
    #[inline(always)]
    pub fn as_passed(mut self) -> Self {
        self.count |= AS_PASSED;
        self
    }

    #[inline(always)]
    pub(crate) fn binding(omitted: usize, extra: &'a [Value]) -> Self {
        let frame = Self::new(&BINDING, (), extra);
        frame.position.set(Position(0).omitting(omitted.try_into().unwrap_or(u8::MAX)));
        frame
    }

    /// Makes this the top frame until the guard is dropped. Use [`frame!`] or [`at!`], which cannot leak the guard.
    #[doc(hidden)]
    #[inline(always)]
    pub fn push(&self) -> Pushed<'_> {
        let parent = local::with(&TOP, |top| top.replace(ptr::from_ref(self).cast()));
        self.parent.set(parent);
        Pushed(parent, PhantomData)
    }

    #[inline(always)]
    pub fn decl(&self) -> &'static FunctionDecl {
        self.decl
    }

    #[inline(always)]
    pub fn line(&self) -> u32 {
        self.position.get().0 & ((1 << Position::LINE_BITS) - 1)
    }

    #[inline(always)]
    pub fn set_line(&self, line: u32) {
        self.position.set(Position(line));
    }

    #[inline(always)]
    fn raw_parent(&self) -> Option<&Frame<'_>> {
        // SAFETY: A frame outlives those above it.
        unsafe { self.parent.get().as_ref() }
    }

    /// # Safety
    /// `parent` stays alive while this frame can be reached from the top.
    pub(crate) unsafe fn set_parent(&self, parent: *const Frame<'static>) {
        self.parent.set(parent);
    }

    /// The frame that called this one.
    #[inline]
    pub fn parent(&self) -> Option<&Frame<'_>> {
        self.raw_parent()?.ancestry().next()
    }

    /// This frame and its callers.
    #[inline]
    pub fn ancestry(&self) -> impl Iterator<Item = &Frame<'_>> {
        // SAFETY: A frame outlives those above it.
        std::iter::successors(Some(self), |frame| unsafe { frame.parent.get().cast::<Frame<'_>>().as_ref() })
            .filter(|frame| !ptr::eq(frame.decl, &BINDING))
    }

    #[inline]
    pub fn callee(&self) -> Option<&Callee> {
        // SAFETY: The low bits say what the context points at.
        (self.context.0.addr() & 3 == Context::CALLEE)
            .then(|| unsafe { &*self.context.0.byte_sub(Context::CALLEE).cast() })
    }

    #[inline]
    pub fn this(&self) -> Option<Object> {
        if self.context.0.is_null() || self.context.0.addr() & 3 != 0 {
            return self.callee()?.this.clone();
        }
        // SAFETY: An untagged context is an object, which the frame's owner keeps alive.
        Some((*unsafe { std::mem::transmute::<*const (), ManuallyDrop<Object>>(self.context.0) }).clone())
    }

    /// The class that `self` names.
    #[inline]
    pub fn scope(&self) -> Option<Class> {
        self.callee().map_or_else(|| self.decl.class?.loaded(), |callee| callee.scope)
    }

    /// The class that `static` names.
    #[inline]
    pub fn called(&self) -> Option<Class> {
        if self.context.0.addr() & 3 == Context::CLASS {
            // SAFETY: The low bits say what the context points at.
            return Some(unsafe { &*self.context.0.byte_sub(Context::CLASS).cast::<ClassData>() }.into());
        }
        self.callee().map_or_else(|| Some(self.this()?.class()), |callee| callee.called)
    }

    fn stored(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        // SAFETY: The frame's owner keeps that many values in place, and each is copied at once.
        (0..(self.count & !AS_PASSED) as usize).map(|index| unsafe { (*self.arguments.get().add(index)).get() })
    }

    pub(crate) fn has_arguments(&self) -> bool {
        self.count & !AS_PASSED > 0
    }

    /// How many of the parameters the caller passed.
    pub(crate) fn passed(&self) -> usize {
        let omitted = self.raw_parent().map_or(0, |parent| parent.position.get().0 >> Position::LINE_BITS);
        self.decl.fixed_parameters().len().saturating_sub(omitted as usize)
    }

    /// The current values of what the caller passed. Named arguments that a variadic took keep their names.
    pub fn arguments(&self) -> crate::Array {
        if self.count & AS_PASSED != 0 {
            return self.stored().collect();
        }
        let mut arguments: crate::Array = self.stored().take(self.passed()).collect();
        if self.decl.flags.contains(Flags::VARIADIC) {
            if let Some(rest) = self.stored().next_back().filter(|rest| rest.tag() == Tag::Array) {
                for (key, value) in rest.as_array().into_iter().flat_map(crate::Array::iter) {
                    if key.as_int().is_some() { arguments.push(value) } else { arguments.insert(key, value) }
                }
            }
        } else if let Some(binding) = self.raw_parent().filter(|parent| ptr::eq(parent.decl, &BINDING)) {
            binding.stored().for_each(|extra| arguments.push(extra));
        }
        arguments
    }

    /// How many of [`Frame::arguments`] have no name.
    pub fn argument_count(&self) -> usize {
        let stored = self.stored().len();
        if self.count & AS_PASSED != 0 {
            return stored;
        }
        let extra = if self.decl.flags.contains(Flags::VARIADIC) {
            let rest = self.stored().next_back().and_then(Value::into_array).unwrap_or_default();
            rest.as_list().map_or_else(|| rest.keys().filter_map(crate::Key::as_int).count(), <[Value]>::len)
        } else {
            self.raw_parent().filter(|parent| ptr::eq(parent.decl, &BINDING)).map_or(0, |it| it.stored().len())
        };
        stored.min(self.passed()) + extra
    }

    /// How calls from this frame treat scalar arguments.
    pub fn typing(&self) -> Typing {
        if self.decl.file.is_some_and(|file| file.strict_types) { Typing::Strict } else { Typing::Weak }
    }
}

/// A frame that is pushed many times and keeps its line in between, as a generator's is.
pub(crate) struct Resident(UnsafeCell<Frame<'static>>);

impl Resident {
    pub(crate) fn new(decl: &'static FunctionDecl) -> Self {
        let empty: &[Value] = &[];
        Self(UnsafeCell::new(Frame { count: decl.parameters.len() as u32, ..Frame::new(decl, (), empty) }))
    }

    pub(crate) fn line(&self) -> u32 {
        // SAFETY: Only `push` writes, and that is not running.
        unsafe { &*self.0.get() }.line()
    }

    /// The frame must not be on the stack already. `variables` start with the parameters.
    #[inline(always)]
    pub(crate) fn push<'a>(&'a self, callee: &'a Callee, variables: &'a [Slot]) -> Pushed<'a> {
        let frame = self.0.get();
        // SAFETY: Nothing borrows a frame that is not on the stack, and what it points at outlives the guard.
        unsafe {
            debug_assert!(variables.len() >= (*frame).count as usize);
            (*frame).context = Context(Context::from(callee).0, PhantomData);
            (*frame).arguments.set(variables.as_ptr().cast());
            (*frame).push()
        }
    }
}

/// Restores the top frame.
#[doc(hidden)]
pub struct Pushed<'a>(*const Frame<'static>, PhantomData<&'a ()>);

impl Drop for Pushed<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        local::with(&TOP, |top| top.set(self.0));
    }
}

/// The top frame as it is, for a fiber to come back to.
#[inline(always)]
pub(crate) fn top() -> *const Frame<'static> {
    local::with(&TOP, Cell::get)
}

/// # Safety
/// `frame` is null, or it and its callers stay alive until the top frame is next set.
pub(crate) unsafe fn set_top(frame: *const Frame<'static>) {
    TOP.set(frame);
}

/// Lends the innermost frame.
#[inline]
pub fn with_top<R>(action: impl FnOnce(&Frame<'_>) -> Option<R>) -> Option<R> {
    // SAFETY: The top frame belongs to a caller, so it outlives this call.
    action(unsafe { top().as_ref() }?.ancestry().next()?)
}

/// How many parameters the call that is being made leaves to their defaults, and the arguments beyond them.
pub(crate) fn pending_binding() -> (usize, Box<[Value]>) {
    // SAFETY: The top frame belongs to a caller.
    let Some(top) = (unsafe { top().as_ref() }) else { return Default::default() };
    let extra = if ptr::eq(top.decl, &BINDING) { top.stored().collect() } else { Box::default() };
    ((top.position.get().0 >> Position::LINE_BITS) as usize, extra)
}

/// Lends the innermost frame of PHP code.
#[inline]
pub fn with_user<R>(action: impl FnOnce(&Frame<'_>) -> Option<R>) -> Option<R> {
    with_top(|top| action(top.ancestry().find(|frame| !frame.decl.is_builtin())?))
}

/// The class whose private members the running code may use.
#[inline]
pub fn scope() -> Option<Class> {
    with_user(|frame| frame.scope())
}

/// Whether the running code is a constant expression.
pub(crate) fn is_in_constant() -> bool {
    with_top(|frame| Some(frame.decl.kind)) == Some(FunctionKind::Initializer)
}

/// How the running code treats scalars that it passes or assigns. A builtin is always weak.
pub fn typing() -> Typing {
    with_top(|frame| {
        Some(
            if frame.decl.is_builtin() && crate::backtrace::is_compiled_away(frame) { frame.parent()? } else { frame }
                .typing(),
        )
    })
    .unwrap_or(Typing::Weak)
}

/// Pushes a frame until the end of the enclosing block.
#[macro_export]
macro_rules! frame {
    ($frame:expr) => {
        let frame = $frame;
        let _pushed = frame.push();
    };
    ($decl:expr, $context:expr, $arguments:expr) => {
        $crate::frame!($crate::Frame::new($decl, $context, $arguments));
    };
}

/// Evaluates an expression that may warn, throw or call, with the frames saying that it is at `$at`.
#[macro_export]
macro_rules! at {
    ($at:expr, $operation:expr) => {{
        let position = $crate::At::prepare($at);
        let _entered = $crate::frame::Enter::enter(&position);
        $operation
    }};
}

/// Where an operation is, for use only if it leaves its fast path.
pub trait At: Copy {
    #[doc(hidden)]
    type Prepared: Enter;

    #[doc(hidden)]
    fn prepare(self) -> Self::Prepared;
}

#[doc(hidden)]
pub trait Enter {
    fn enter(&self) -> Option<Pushed<'_>>;
}

/// The place that the frames already tell. Builtins and the runtime use it.
#[derive(Clone, Copy)]
pub struct Here;

impl At for Here {
    type Prepared = Self;

    #[inline(always)]
    fn prepare(self) -> Self {
        self
    }
}

impl Enter for Here {
    #[inline(always)]
    fn enter(&self) -> Option<Pushed<'_>> {
        None
    }
}

/// A line of the function whose frame is on top.
#[derive(Clone, Copy)]
pub struct Line(Position);

#[inline(always)]
pub fn line(line: u32) -> Line {
    Line(Position(line))
}

impl Line {
    /// For a direct call that fills in `count` trailing defaults, which backtraces leave out.
    #[inline(always)]
    pub fn omitting(self, count: u8) -> Self {
        Self(self.0.omitting(count))
    }
}

impl At for Line {
    type Prepared = Self;

    #[inline(always)]
    fn prepare(self) -> Self {
        self
    }
}

impl Enter for Line {
    #[inline(always)]
    fn enter(&self) -> Option<Pushed<'_>> {
        // SAFETY: The top frame belongs to a caller.
        unsafe { top().as_ref() }?.position.set(self.0);
        None
    }
}

/// A frame that is not pushed yet.
#[derive(Clone, Copy)]
pub struct Lazy<'a, const N: usize> {
    decl: &'static FunctionDecl,
    context: Context<'a>,
    arguments: [Arg<'a>; N],
    position: Position,
}

impl<'a, const N: usize> Lazy<'a, N> {
    #[inline(always)]
    pub fn new(decl: &'static FunctionDecl, context: impl Into<Context<'a>>, arguments: [Arg<'a>; N]) -> Self {
        Self { decl, context: context.into(), arguments, position: Position(0) }
    }

    #[inline(always)]
    pub fn line(self, line: u32) -> Self {
        Self { position: Position(line), ..self }
    }

    /// See [`Line::omitting`].
    #[inline(always)]
    pub fn omitting(self, count: u8) -> Self {
        Self { position: self.position.omitting(count), ..self }
    }
}

impl<'a, const N: usize> At for Lazy<'a, N> {
    type Prepared = (Frame<'a>, [Arg<'a>; N]);

    #[inline(always)]
    fn prepare(self) -> Self::Prepared {
        let Self { decl, context, arguments, position } = self;
        let (parent, position) = (Cell::new(ptr::null()), Cell::new(position));
        (Frame { parent, decl, context, arguments: Cell::new(ptr::null()), position, count: N as u32 }, arguments)
    }
}

impl<const N: usize> Enter for (Frame<'_>, [Arg<'_>; N]) {
    #[inline(always)]
    fn enter(&self) -> Option<Pushed<'_>> {
        self.0.arguments.set(self.1.as_ptr().cast());
        Some(self.0.push())
    }
}
