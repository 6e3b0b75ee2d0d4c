//! `Random\Randomizer`.

use php2rs::{
    Array, BuiltinClass, Here, Instance, Native, Object, Result, Str, StrBuf, Value, literal, php_class, throw,
    value_error,
};

use crate::engines::{AnyEngine, Mt19937, Secure, invalid_data};
use crate::functions::{blank, check_order};
use crate::generator::{ATTEMPTS, Engine, gave_up};
use crate::{Generator, interval, sampling};

php2rs::export! {
    classes: [Randomizer, IntervalBoundary],
}

struct IntervalBoundary;

#[php_class(name = "Random\\IntervalBoundary", enum)]
impl IntervalBoundary {
    case!(ClosedOpen);
    case!(ClosedClosed);
    case!(OpenClosed);
    case!(OpenOpen);
}

impl IntervalBoundary {
    /// Stands for the case where it is a default, so that a call makes no object.
    #[allow(non_upper_case_globals, reason = "reflection shows this name")]
    const ClosedOpen: i64 = 0;
}

/// Having a state keeps it from being cloned.
#[derive(Default)]
struct Randomizer;

impl Native for Randomizer {}

fn engine_of(this: &Object) -> Result<AnyEngine> {
    let engine = this.slots()[0].get().into_object();
    engine.map_or_else(|| this.get(&literal!("engine"), None)?.to_object(), Ok).map(AnyEngine)
}

#[php_class(name = "Random\\Randomizer", final, sealed, native)]
impl Randomizer {
    property!(public readonly protected_set engine: "Random\\Engine");

    fn __construct(this: &Object, #[default(null)] engine: Option<Instance<'_, Engine>>) -> Result<()> {
        let engine = engine.map_or_else(|| Secure::class().instantiate(Here), |engine| Ok(engine.clone()))?;
        this.set(&literal!("engine"), engine.into(), Some(Self::class())).map(drop)
    }

    fn next_int(this: &Object) -> Result<i64> {
        Ok((engine_of(this)?.draw()?.0 >> 1) as i64)
    }

    fn next_float(this: &Object) -> Result<f64> {
        Ok((engine_of(this)?.word(8)? >> 11) as f64 / (1_u64 << 53) as f64)
    }

    fn get_float(
        this: &Object,
        min: f64,
        max: f64,
        #[ty("Random\\IntervalBoundary")]
        #[default(IntervalBoundary::ClosedOpen)]
        boundary: &Value,
    ) -> Result<f64> {
        if let Some(index) = [min, max].iter().position(|bound| !bound.is_finite()) {
            return Err(value_error!(index + 1, "must be finite"));
        }
        let case = boundary.as_object().and_then(Object::case_name).unwrap_or_else(|| literal!("ClosedOpen").to_str());
        let (has_min, has_max) = (case.starts_with(b"Closed"), case.ends_with(b"Closed"));
        if max < min || max == min && !(has_min && has_max) {
            return Err(value_error!(
                2,
                "must be greater than {}argument #1 ($min)",
                if has_min && has_max { "or equal to " } else { "" }
            ));
        }
        interval::float_within(&mut engine_of(this)?, (min, has_min), (max, has_max))?.ok_or_else(|| {
            throw!(
                ValueError,
                "The given interval is empty, there are no floats between argument #1 ($min) and argument #2 ($max)"
            )
        })
    }

    fn get_int(this: &Object, min: i64, max: i64) -> Result<i64> {
        check_order(min, max)?;
        let mut engine = engine_of(this)?;
        match engine.0.native::<Mt19937>() {
            Some(twister) => twister.0.borrow_mut().integer(min, max),
            None => engine.between(min, max),
        }
    }

    fn get_bytes(this: &Object, length: i64) -> Result<StrBuf> {
        let (mut bytes, mut engine, mut filled) = (blank(length, 1)?, engine_of(this)?, 0);
        while filled < bytes.len() {
            let (bits, size) = engine.draw()?;
            let size = size.min(bytes.len() - filled);
            bytes[filled..filled + size].copy_from_slice(&bits.to_le_bytes()[..size]);
            filled += size;
        }
        Ok(bytes)
    }

    fn get_bytes_from_string(this: &Object, string: &Str, length: i64) -> Result<StrBuf> {
        if string.is_empty() {
            return Err(value_error!(1, "must not be empty"));
        }
        let (mut bytes, mut engine) = (blank(length, 2)?, engine_of(this)?);
        let (mut filled, mut failures, mask) = (0, 0, string.len().next_power_of_two() - 1);
        while filled < bytes.len() {
            // A short alphabet takes one random byte for each choice.
            let (bits, size) =
                if mask > 0xff { (engine.between(0, string.len() as i64 - 1)? as u64, 1) } else { engine.draw()? };
            for index in (0..size).map(|byte| (bits >> (8 * byte)) as usize & mask) {
                match (string.get(index), bytes.get_mut(filled)) {
                    (_, None) => break,
                    (Some(&chosen), Some(byte)) => (*byte, filled, failures) = (chosen, filled + 1, 0),
                    _ if failures == ATTEMPTS => return Err(gave_up()),
                    _ => failures += 1,
                }
            }
        }
        Ok(bytes)
    }

    fn shuffle_array(this: &Object, array: &Array) -> Result<Array> {
        let mut shuffled = array.clone();
        sampling::shuffle_array(&mut engine_of(this)?, &mut shuffled).map(|()| shuffled)
    }

    fn shuffle_bytes(this: &Object, bytes: &Str) -> Result<Str> {
        let mut shuffled = bytes.clone();
        sampling::shuffle(&mut engine_of(this)?, shuffled.edit(0)).map(|()| shuffled)
    }

    fn pick_array_keys(this: &Object, array: &Array, num: i64) -> Result<Array> {
        sampling::pick_keys(&mut engine_of(this)?, array, num)
    }

    fn __serialize(this: &Object) -> Array {
        Array::list([this.to_array().into()])
    }

    fn __unserialize(this: &Object, data: &Array) -> Result<()> {
        let engine = data
            .value(0)
            .filter(|_| data.len() == 1)
            .and_then(|members| members.as_array()?.value(&literal!("engine")));
        let engine = engine
            .filter(|engine| engine.as_object().is_some_and(|engine| engine.class().is::<Engine>()))
            .ok_or_else(|| invalid_data(this))?;
        this.set(&literal!("engine"), engine, Some(Self::class())).map(drop)
    }
}
