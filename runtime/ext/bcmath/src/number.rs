//! `BcMath\Number` and its operators.

use std::cell::OnceCell;
use std::cmp::Ordering;

use php2rs::ops::BinaryOp;
use php2rs::{
    Access, Array, BuiltinClass, Here, Native, Object, Probe, Result, Str, Throw, Value, View, complain, diagnose,
    literal, php_class, throw, type_error, value_error,
};

use crate::decimal::{Decimal, checked_scale};
use crate::functions::{RoundingMode, check_scale, modular_power, parse, round};

php2rs::export! {
    classes: [Number],
}

/// How many more decimals a result gets where it cannot be exact.
const EXTRA_SCALE: u64 = 10;

#[derive(Default)]
struct Number(OnceCell<Decimal>);

fn object(decimal: Decimal) -> Result<Object> {
    let object = Number::class().instantiate(Here)?;
    object.native::<Number>().into_iter().for_each(|state| _ = state.0.set(decimal.clone()));
    Ok(object)
}

/// A number, an integer or what converts to one without a string's help.
fn operand(value: &Value) -> Result<Option<Decimal>> {
    Ok(match value.view() {
        View::Object(object) => object.native::<Number>().map(Number::decimal),
        View::Int(_) | View::Bool(_) => Some(value.to_int()?.into()),
        View::Float(float) if php2rs::convert::fits_int(float) => {
            if float.fract() != 0.0 {
                diagnose!(DEPRECATED, "Implicit conversion from float {} to int loses precision", value.to_str()?)?;
            }
            Some((float as i64).into())
        }
        _ => None,
    })
}

fn argument(value: &Value, number: usize, name: &str) -> Result<Decimal> {
    match value.view() {
        View::Null => complain!(
            DEPRECATED,
            "Passing null to parameter #{number} (${name}) of type BcMath\\Number|string|int is deprecated"
        )
        .map(|()| 0.into()),
        View::Str(text) => parse(text, number),
        _ => operand(value)?.ok_or_else(|| {
            type_error!(number, "must be of type int, string, or BcMath\\Number, {} given", value.given_name())
        }),
    }
}

/// A result that may never end: to `scale`, or else with up to ten more decimals than `base`.
fn inexact(base: &Decimal, scale: Option<u32>, compute: impl FnOnce(u32) -> Result<Decimal>) -> Result<Decimal> {
    match scale {
        Some(scale) => compute(scale),
        None => Ok(compute(checked_scale(u64::from(base.scale) + EXTRA_SCALE)?)?.trimmed(base.scale)),
    }
}

/// `refuse` makes the error for a bad exponent.
fn calculate(
    op: BinaryOp,
    left: &Decimal,
    right: &Decimal,
    scale: Option<u32>,
    refuse: fn(&str) -> Throw,
) -> Result<Object> {
    let result = match op {
        BinaryOp::Add => left.add(right)?,
        BinaryOp::Subtract => left.subtract(right)?,
        BinaryOp::Multiply => left.multiply(right)?,
        BinaryOp::Divide => inexact(left, scale, |scale| left.divide(right, scale))?,
        BinaryOp::Modulo => left.remainder(right)?,
        _ => {
            let exponent = right.to_integer()?.ok_or_else(|| refuse("exponent cannot have a fractional part"))?;
            let exponent = i64::try_from(exponent).map_err(|_| refuse("exponent is too large"))?;
            let power = |scale| {
                left.power(exponent, scale)?
                    .ok_or_else(|| refuse("exponent is too large, the number of digits overflowed"))
            };
            match u64::try_from(exponent) {
                Ok(times) => {
                    let scale = scale.map_or_else(|| checked_scale(times.saturating_mul(left.scale.into())), Ok)?;
                    power(scale)?.with_scale(scale)?
                }
                Err(_) => inexact(left, scale, power)?,
            }
        }
    };
    object(scale.map_or(Ok(None), |scale| result.with_scale(scale).map(Some))?.unwrap_or(result))
}

fn given_scale(scale: Option<i64>, number: usize) -> Result<Option<u32>> {
    scale.map(|scale| check_scale(scale, number)).transpose()
}

impl Number {
    fn decimal(&self) -> Decimal {
        self.0.get().cloned().unwrap_or_default()
    }

    fn fill(&self, decimal: Decimal) -> Result<()> {
        self.0.set(decimal).map_err(|_| throw!(Error, "Cannot modify readonly property BcMath\\Number::$value"))
    }

    fn method(&self, op: BinaryOp, other: &Value, scale: Option<i64>) -> Result<Object> {
        let other = argument(other, 1, if op == BinaryOp::Power { "exponent" } else { "num" })?;
        calculate(op, &self.decimal(), &other, given_scale(scale, 2)?, |complaint| value_error!(1, "{complaint}"))
    }

    fn fields(&self) -> Result<Array> {
        Ok(Array::record([
            (literal!("value"), self.__to_string()?.into()),
            (literal!("scale"), i64::from(self.decimal().scale).into()),
        ]))
    }
}

impl Native for Number {
    fn copy_to(&self, clone: &Object) -> Option<Result<()>> {
        clone.native::<Self>().map(|state| state.fill(self.decimal()))
    }

    fn debug_info(&self, _: &Object) -> Option<Result<Array>> {
        Some(self.fields())
    }

    fn to_array(&self, _: &Object) -> Option<Array> {
        self.fields().ok()
    }

    fn has_virtual_property(&self, _: &Object, name: &Str) -> bool {
        matches!(&**name, b"value" | b"scale")
    }

    fn access_property(&self, _: &Object, name: &Str, access: Access<'_>) -> Result<Value> {
        let value = || Ok(self.fields()?.value(name).unwrap_or(Value::NULL));
        match access {
            Access::Get(_) => value(),
            Access::Probe(Probe::NotNull) => Ok(true.into()),
            Access::Probe(Probe::Truthy) if *name == *"value" => Ok(self.is_truthy().into()),
            Access::Probe(Probe::Truthy) => value().map(|scale| scale.is_truthy().into()),
            Access::Set(_) | Access::Change => {
                Err(throw!(Error, "Cannot modify readonly property BcMath\\Number::${name}"))
            }
            Access::Unset => Err(throw!(Error, "Cannot unset readonly property BcMath\\Number::${name}")),
        }
    }

    fn operate(&self, op: BinaryOp, left: &Value, right: &Value) -> Option<Result<Value>> {
        use BinaryOp::{Add, Divide, Modulo, Multiply, Power, Subtract};
        let side = |value: &Value, side| match value.as_str() {
            Some(text) => Decimal::parse(text)
                .map(Some)
                .ok_or_else(|| throw!(ValueError, "{side} string operand cannot be converted to BcMath\\Number")),
            None => operand(value),
        };
        let result = || {
            let Some((left, right)) = side(left, "Left")?.zip(side(right, "Right")?) else { return Ok(None) };
            calculate(op, &left, &right, None, |complaint| throw!(ValueError, "{complaint}")).map(|it| Some(it.into()))
        };
        matches!(op, Add | Subtract | Multiply | Divide | Modulo | Power).then(result)?.transpose()
    }

    fn compare_to_scalar(&self, other: &Value) -> Option<Result<Option<Ordering>>> {
        let other = other.as_str().map_or_else(|| operand(other), |text| Ok(Decimal::parse(text)));
        Some(other.and_then(|other| other.map(|other| self.decimal().compare(&other)).transpose()))
    }

    fn is_truthy(&self) -> bool {
        self.0.get().is_some_and(|decimal| decimal.sign().is_ne())
    }

    fn compare(&self, _: &Object, other: &Object) -> Option<Result<Option<Ordering>>> {
        other.native::<Self>().map(|other| self.decimal().compare(&other.decimal()).map(Some))
    }
}

#[php_class(name = "BcMath\\Number", final, readonly, sealed, native, implements = "Stringable")]
impl Number {
    fn __construct(&self, #[ty("string|int")] num: &Value) -> Result<()> {
        self.fill(argument(num, 1, "num")?)
    }

    #[php(returns = "BcMath\\Number")]
    fn add(
        &self,
        #[ty("BcMath\\Number|string|int")]
        #[unchecked]
        num: &Value,
        #[default(null)] scale: Option<i64>,
    ) -> Result<Object> {
        self.method(BinaryOp::Add, num, scale)
    }

    #[php(returns = "BcMath\\Number")]
    fn sub(
        &self,
        #[ty("BcMath\\Number|string|int")]
        #[unchecked]
        num: &Value,
        #[default(null)] scale: Option<i64>,
    ) -> Result<Object> {
        self.method(BinaryOp::Subtract, num, scale)
    }

    #[php(returns = "BcMath\\Number")]
    fn mul(
        &self,
        #[ty("BcMath\\Number|string|int")]
        #[unchecked]
        num: &Value,
        #[default(null)] scale: Option<i64>,
    ) -> Result<Object> {
        self.method(BinaryOp::Multiply, num, scale)
    }

    #[php(returns = "BcMath\\Number")]
    fn div(
        &self,
        #[ty("BcMath\\Number|string|int")]
        #[unchecked]
        num: &Value,
        #[default(null)] scale: Option<i64>,
    ) -> Result<Object> {
        self.method(BinaryOp::Divide, num, scale)
    }

    #[php(returns = "BcMath\\Number")]
    fn r#mod(
        &self,
        #[ty("BcMath\\Number|string|int")]
        #[unchecked]
        num: &Value,
        #[default(null)] scale: Option<i64>,
    ) -> Result<Object> {
        self.method(BinaryOp::Modulo, num, scale)
    }

    #[php(returns = "BcMath\\Number")]
    fn pow(
        &self,
        #[ty("BcMath\\Number|string|int")]
        #[unchecked]
        exponent: &Value,
        #[default(null)] scale: Option<i64>,
    ) -> Result<Object> {
        self.method(BinaryOp::Power, exponent, scale)
    }

    fn divmod(
        &self,
        #[ty("BcMath\\Number|string|int")]
        #[unchecked]
        num: &Value,
        #[default(null)] scale: Option<i64>,
    ) -> Result<Array> {
        let (divisor, scale) = (argument(num, 1, "num")?, given_scale(scale, 2)?);
        let (quotient, rest) = (self.decimal().divide(&divisor, 0)?, self.decimal().remainder(&divisor)?);
        Ok(Array::list([object(quotient)?.into(), object(rest.with_scale(scale.unwrap_or(rest.scale))?)?.into()]))
    }

    #[php(returns = "BcMath\\Number")]
    fn powmod(
        &self,
        #[ty("BcMath\\Number|string|int")]
        #[unchecked]
        exponent: &Value,
        #[ty("BcMath\\Number|string|int")]
        #[unchecked]
        modulus: &Value,
        #[default(null)] scale: Option<i64>,
    ) -> Result<Object> {
        let (exponent, modulus, scale) =
            (argument(exponent, 1, "exponent")?, argument(modulus, 2, "modulus")?, given_scale(scale, 3)?);
        let base = self
            .decimal()
            .to_integer()?
            .ok_or_else(|| throw!(ValueError, "Base number cannot have a fractional part"))?;
        object(modular_power(&base, &exponent, &modulus, 1)?.with_scale(scale.unwrap_or(0))?)
    }

    #[php(returns = "BcMath\\Number")]
    fn sqrt(&self, #[default(null)] scale: Option<i64>) -> Result<Object> {
        match (given_scale(scale, 1)?, self.decimal()) {
            (_, base) if base.sign().is_lt() => {
                Err(throw!(ValueError, "Base number must be greater than or equal to 0"))
            }
            (scale, base) => object(inexact(&base, scale, |scale| base.root(scale))?),
        }
    }

    #[php(returns = "BcMath\\Number")]
    fn floor(&self) -> Result<Object> {
        object(self.decimal().round(0, b"NegativeInfinity")?)
    }

    #[php(returns = "BcMath\\Number")]
    fn ceil(&self) -> Result<Object> {
        object(self.decimal().round(0, b"PositiveInfinity")?)
    }

    #[php(returns = "BcMath\\Number")]
    fn round(
        &self,
        #[default(0)] precision: i64,
        #[ty("RoundingMode")]
        #[default(RoundingMode::HalfAwayFromZero)]
        mode: &Value,
    ) -> Result<Object> {
        object(round(&self.decimal(), precision, mode, 1)?)
    }

    #[php(name = "compare")]
    fn compare_with(
        &self,
        #[ty("BcMath\\Number|string|int")]
        #[unchecked]
        num: &Value,
        #[default(null)] scale: Option<i64>,
    ) -> Result<i64> {
        self.decimal().compare_to(&argument(num, 1, "num")?, given_scale(scale, 2)?.unwrap_or(u32::MAX))
    }

    fn __to_string(&self) -> Result<Str> {
        self.0.get().map_or_else(|| Ok("0".into()), |decimal| decimal.format(decimal.scale))
    }

    fn __serialize(&self) -> Result<Array> {
        Ok(Array::record([(literal!("value"), self.__to_string()?.into())]))
    }

    fn __unserialize(&self, data: &Array) -> Result<()> {
        let text = data.value(&literal!("value")).and_then(Value::into_str).filter(|text| !text.is_empty());
        let invalid = || throw!(Exception, "Invalid serialization data for BcMath\\Number object");
        self.fill(text.and_then(|text| Decimal::parse(&text)).ok_or_else(invalid)?)
    }
}
