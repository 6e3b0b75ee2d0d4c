//! The operations that stay out of the main loop.

use php2rs::classes::Closure;
use php2rs::diagnostic::Silence;
use php2rs::{
    Arguments, File, FunctionDecl, Here, Ref, RefIter, Result, Symbols, Throw, Value, array_literal, call, class,
    constants, convert, functions, ini, ops, place, script, ticks,
};
use php2rs_ir::{CaptureMode, CastType};
use smallvec::SmallVec;

use super::{Held, Machine};
use crate::code::{ClassOperand, Operand, Rare, Register, Selector};

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn rare(&mut self, op: &Rare) -> Result<Value> {
        Ok(match op {
            Rare::BitwiseNot(value) => ops::bitwise_not(Here, &self.load_any(value)?)?,
            Rare::Cast(to, value) => cast(*to, &self.load_any(value)?)?,
            Rare::InstanceOf(value, class) => self.is_instance(&self.load_any(value)?, class)?.into(),
            Rare::Directory => self.callee.decl.file.map(File::directory).into(),
            Rare::ScopeName => self.callee.scope.map(|scope| scope.name.to_str()).unwrap_or_default().into(),
            Rare::ClosureName => self.callee.decl.display_name().into(),
            Rare::ClassConstant(class, name) => self.class(class)?.constant_named(&self.load_any(name)?)?,
            Rare::NameOfClass(ClassOperand::Value(value)) => self.load_any(value)?.class_name()?.into(),
            Rare::NameOfClass(ClassOperand::Scope) => class::name_of(self.callee.scope, "self")?.into(),
            Rare::NameOfClass(ClassOperand::Static) => class::name_of(self.callee.called, "static")?.into(),
            Rare::NameOfClass(ClassOperand::Parent) => class::name_of_parent(self.callee.scope)?.into(),
            Rare::NameOfClass(class) => self.class(class)?.name.into(),
            Rare::Globals => Symbols::globals().to_array().into(),
            Rare::AssertionsEnabled => ini::settings().assertions.into(),
            Rare::Spread(array, source) => {
                self.build(*array, |array| array_literal::spread(array, self.load_any(source)?))?.into()
            }
            Rare::ReadAppend => place::read(Here, &Value::NULL, place::Append)?,
            Rare::ExpectReference(value, notice) => place::expect_reference(self.load_any(value)?, notice)?.into(),
            Rare::CheckReturnedReference(reference) => call::check_returned_reference(self.reference(reference)?)?,
            Rare::MissingReturn => return Err(call::missing_return()),
            Rare::Gather(selector, value) => {
                let value = self.load_any(value)?;
                self.gather(|arguments| add(arguments, *selector, value))?.into()
            }
            Rare::GatherSpread(source) => {
                let source = self.load_any(source)?;
                self.gather(|arguments| arguments.spread(source))?.into()
            }
            Rare::SpreadsReferences => Arguments::new(&self.pending().callable).spreads_references().into(),
            Rare::Clone(value) => self.load_any(value)?.duplicate()?.into(),
            Rare::Closure(decl, captures) => self.closure(decl, captures)?,
            Rare::ClosureOf => Closure::of_callable(self.take_pending().callable).into(),
            Rare::Throw(value) => return Err(Throw::value(self.load_any(value)?)),
            Rare::UnhandledMatch(subject) => return Err(ops::unhandled_match(&self.load_any(subject)?)),
            Rare::Silence => self.hold(Held::Silence(Silence::begin())),
            Rare::IterateByReference(subject) => {
                self.hold(Held::RefIter(RefIter::new(Here, self.reference(subject)?)?))
            }
            Rare::Include(kind, path) => script::include(*kind, &self.load_any(path)?, self.symbols())?,
            Rare::Eval(code) => script::eval(&self.load_any(code)?, self.symbols())?,
            Rare::BindStatic(variable, index, initial) => {
                let reference =
                    call::bind_static(*index, initial.as_ref().map(|value| self.load_any(value)).transpose()?);
                reference.map(|reference| self.slot(*variable).bind(reference)).is_some().into()
            }
            Rare::DeclareFunction(decl) => functions::declare(decl)?.into(),
            Rare::DeclareClass(decl) => class::declare(decl)?.into(),
            Rare::DeclareHoistedClass(decl) => class::declare_once(decl).map(|_| Value::NULL)?,
            Rare::DeclareConstant(name, value, annotations) => {
                constants::define(name, self.load_any(value)?, annotations)?.into()
            }
            Rare::Tick(interval) => ticks::tick(Here, *interval)?.into(),
            Rare::Unwrap(variable) => {
                self.slot(*variable).unwrap_reference();
                Value::NULL
            }
        })
    }

    fn hold(&mut self, held: Held) -> Value {
        self.stack.push(held);
        Value::NULL
    }

    fn reference(&self, operand: &Operand) -> Result<Ref> {
        Ok(self.load_any(operand)?.make_reference())
    }

    fn is_instance(&self, value: &Value, class: &ClassOperand) -> Result<bool> {
        let class = match class {
            ClassOperand::Named(site) => return Ok(value.is_instance(site)),
            ClassOperand::Value(name) => class::named_by(&self.load_any(name)?)?,
            class => Some(self.class(class)?),
        };
        Ok(value.as_object().zip(class).is_some_and(|(object, class)| object.class().is_a(class)))
    }

    fn closure(&self, decl: &'static FunctionDecl, captures: &[(Register, CaptureMode)]) -> Result<Value> {
        let capture = |&(variable, mode): &(Register, CaptureMode)| match mode {
            CaptureMode::Value => self.load_any(&Operand::Variable(variable)),
            CaptureMode::Reference => Ok(self.slot(variable).reference().into()),
            CaptureMode::Implicit => Ok(self.slot(variable).raw().dereferenced()),
        };
        let mut captures = captures.iter().map(capture).collect::<Result<SmallVec<[Value; 4]>>>()?;
        Ok(Closure::declare(decl, &mut captures).into())
    }
}

fn add(arguments: &mut Arguments<'_>, selector: Selector, value: Value) -> Result<()> {
    match selector {
        Selector::Position(_) => arguments.push(value),
        Selector::Name(name) => arguments.name(&name, value)?,
    }
    Ok(())
}

fn cast(to: CastType, value: &Value) -> Result<Value> {
    Ok(match to {
        CastType::Bool => value.to_bool()?.into(),
        CastType::Int => convert::to_int(Here, value)?.into(),
        CastType::Float => value.to_float()?.into(),
        CastType::String => value.to_str()?.into(),
        CastType::Array => value.to_array()?.into(),
        CastType::Object => value.to_object()?.into(),
    })
}
