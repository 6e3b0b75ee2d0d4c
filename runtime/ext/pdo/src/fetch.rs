//! The shapes that a row can be fetched in.

use php2rs::classes::StdClass;
use php2rs::{
    Array, BuiltinClass, Callable, Callee, Class, Here, Object, Result, Str, Value, View, class, throw, type_error,
    value_error,
};

use crate::connection::PDO;

const FLAGS: i64 = !0xf;

/// One of `PDO::FETCH_*`, with its flags and its arguments.
#[derive(Clone, Default)]
pub(crate) struct Mode {
    bits: i64,
    /// A column's number, a class's name, an object or a callable, or null.
    pub(crate) subject: Value,
    /// For a constructor.
    pub(crate) arguments: Array,
}

impl Mode {
    pub(crate) fn plain(bits: i64) -> Self {
        Self { bits, subject: Value::NULL, arguments: Array::new() }
    }

    /// `current` stands in for `FETCH_DEFAULT`, and lends its arguments to a mode of its own kind that has none.
    pub(crate) fn new(bits: i64, given: &[Value], current: Self) -> Result<Self> {
        let kind = bits & !FLAGS;
        let mode = match given {
            _ if !matches!(kind, PDO::FETCH_DEFAULT | PDO::FETCH_ASSOC..=PDO::FETCH_KEY_PAIR) => {
                return Err(if kind == PDO::FETCH_LAZY {
                    value_error!(1, "cannot be PDO::FETCH_LAZY, which php2rs lacks")
                } else {
                    value_error!(1, "must be a bitmask of PDO::FETCH_* constants")
                });
            }
            [] if kind == PDO::FETCH_DEFAULT => Self { bits: current.bits | bits, ..current },
            [] if kind == current.kind() => Self { bits, ..current },
            [] => Self::plain(bits),
            [subject, rest @ ..] => {
                let arguments = rest.first().and_then(Value::as_array).cloned().unwrap_or_default();
                Self { bits, subject: subject.clone(), arguments }
            }
        };
        match (mode.kind(), mode.subject.view()) {
            (PDO::FETCH_CLASS, View::Str(name)) if class::load(name)?.is_none() => {
                Err(type_error!(2, "must be a valid class"))
            }
            (PDO::FETCH_COLUMN, View::Int(..0)) => Err(value_error!(2, "must be greater than or equal to 0")),
            _ => Ok(mode),
        }
    }

    pub(crate) fn kind(&self) -> i64 {
        self.bits & !FLAGS
    }

    pub(crate) fn has(&self, flag: i64) -> bool {
        self.bits & flag != 0
    }

    /// Why this mode cannot shape a row of this width.
    pub(crate) fn objection(&self, width: usize) -> Option<&'static str> {
        match self.kind() {
            PDO::FETCH_KEY_PAIR if width != 2 => {
                Some("PDO::FETCH_KEY_PAIR fetch mode requires the result set to contain exactly 2 columns.")
            }
            PDO::FETCH_INTO if self.subject.as_object().is_none() => Some("No fetch-into object specified."),
            PDO::FETCH_FUNC if self.subject.is_null() => Some("No fetch function specified"),
            _ => None,
        }
    }

    /// Shapes the columns from `start` on. The one before, if any, is the key of a group.
    pub(crate) fn shape(&self, names: &[Str], row: &mut [Value], start: usize) -> Result<Value> {
        let mut array = Array::new();
        let columns = names.iter().zip(&*row).skip(start);
        match self.kind() {
            PDO::FETCH_BOUND => return Ok(Value::TRUE),
            PDO::FETCH_NUM => array = row.iter_mut().skip(start).map(Value::take).collect(),
            PDO::FETCH_KEY_PAIR => array.insert(&row[0].to_str()?, &row[1]),
            PDO::FETCH_COLUMN => {
                let column = self.subject.as_int().map_or(start, |column| column as usize);
                return row.get(column).cloned().ok_or_else(|| throw!(ValueError, "Invalid column index"));
            }
            PDO::FETCH_FUNC => return Callable::of_value(Here, &self.subject)?.call(Here, &mut row[start..]),
            PDO::FETCH_CLASS | PDO::FETCH_INTO => return self.object(&names[start..], &row[start..]).map(Value::from),
            PDO::FETCH_NAMED => {
                for (name, value) in columns {
                    match array.get_mut(name) {
                        None => array.insert(name, value),
                        Some(earlier) => match earlier.as_array_mut() {
                            Some(list) => list.push(value),
                            None => *earlier = Array::list([earlier.take(), value.clone()]).into(),
                        },
                    }
                }
            }
            kind => {
                let is_both = kind == PDO::FETCH_BOTH;
                array = Array::with_hash_capacity(row.len() << usize::from(is_both));
                for (index, (name, value)) in (start as i64..).zip(columns) {
                    array.insert(name, value);
                    if is_both && array.get(index).is_none() {
                        array.insert(index, value);
                    }
                }
            }
        }
        if self.kind() == PDO::FETCH_OBJ { Object::standard(array).map(Value::from) } else { Ok(array.into()) }
    }

    fn object(&self, names: &[Str], row: &[Value]) -> Result<Object> {
        let skipped = usize::from(self.has(PDO::FETCH_CLASSTYPE));
        let fill = |object: &Object, scope: Option<Class>| {
            names
                .iter()
                .zip(row)
                .skip(skipped)
                .try_for_each(|(name, value)| object.set(name, value.clone(), scope).map(drop))
        };
        if let Some(object) = self.subject.as_object().filter(|_| self.kind() == PDO::FETCH_INTO) {
            return fill(object, None).map(|()| object.clone());
        }
        let name = row[..skipped.min(row.len())].first().unwrap_or(&self.subject).as_str();
        let class = name.map(class::load).transpose()?.flatten().unwrap_or_else(StdClass::class);
        let object = class.instantiate(Here)?;
        let construct = || construct(&object, &self.arguments);
        let outcome = if self.has(PDO::FETCH_PROPS_LATE) {
            construct().and_then(|()| fill(&object, Some(class)))
        } else {
            fill(&object, Some(class)).and_then(|()| construct())
        };
        object.constructed(outcome)
    }
}

/// Runs a constructor, whatever its visibility.
pub(crate) fn construct(object: &Object, arguments: &Array) -> Result<()> {
    match object.class().magic.construct {
        Some(method) => Callee::bound(method, object).apply(arguments).map(drop),
        None if arguments.is_empty() => Ok(()),
        None => Err(throw!(Error, "User-supplied statement does not accept constructor arguments")),
    }
}
