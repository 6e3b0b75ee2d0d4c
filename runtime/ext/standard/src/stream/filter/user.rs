//! Filters that are a program's own classes.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use php2rs::{
    BuiltinClass, Here, Instance, Lookup, NameTable, Object, Ref, Resource, Result, Str, Value, View, complain,
    literal, php_class, php_function, request_local, throw, value_error,
};

use super::{Filter, Flush, Verdict, builtins};
use crate::constants;
use crate::stream::user::send;
use crate::stream::{Handle, Stream, invalid_resource};

constants! {
    functions: [stream_filter_register, stream_bucket_make_writeable, stream_bucket_append, stream_bucket_prepend, stream_bucket_new],
    classes: [UserFilter, StreamBucket],
    ;
    PSFS_PASS_ON = 2, PSFS_FEED_ME = 1, PSFS_ERR_FATAL = 0, PSFS_FLAG_NORMAL = 0, PSFS_FLAG_FLUSH_INC = 1, PSFS_FLAG_FLUSH_CLOSE = 2,
}

request_local! {
    static CLASSES: NameTable<Str>;
}

pub(super) fn names() -> Vec<Str> {
    CLASSES.with(|classes| classes.keys().cloned().collect())
}

pub(super) fn class_for(pattern: &Str) -> Option<Str> {
    CLASSES.with(|classes| classes.get(pattern).cloned())
}

#[php_function]
fn stream_filter_register(filter_name: &Str, class: &Str) -> Result<bool> {
    if let Some(index) = [filter_name, class].iter().position(|name| name.is_empty()) {
        return Err(value_error!(index + 1, "must be a non-empty string"));
    }
    let is_new = class_for(filter_name).is_none() && builtins().iter().all(|(name, _)| *filter_name != **name);
    if is_new {
        CLASSES.with(|classes| classes.insert(filter_name.clone(), class.clone()));
    }
    Ok(is_new)
}

struct UserFilter;

#[php_class(name = "php_user_filter", tentative)]
impl UserFilter {
    property!(public filtername: "string" = "");
    property!(public params: "mixed" = "");
    property!(public stream: "" = null);

    fn filter(_this: &Object, _in: &Resource, _out: &Resource, _consumed: &Ref, _closing: bool) -> i64 {
        PSFS_ERR_FATAL
    }

    fn on_create(_this: &Object) -> bool {
        true
    }

    fn on_close(_this: &Object) {}
}

struct StreamBucket;

#[php_class(final)]
impl StreamBucket {
    property!(public bucket: "" = null);
    property!(public data: "string");
    property!(public datalen: "int");
    property!(public dataLength: "int");
}

struct Running(Object);

pub(super) fn create(class: &Str, name: &Str, params: Option<&Value>) -> Result<Option<Rc<dyn Filter>>> {
    let Some(class) = php2rs::class::load(class)? else {
        return complain!(WARNING, "User-filter \"{name}\" requires class \"{class}\", but that class is not defined")
            .map(|()| None);
    };
    let object = class.instantiate(Here)?;
    object.set(&literal!("filtername"), name.into(), Some(class))?;
    if let Some(params) = params {
        object.set(&literal!("params"), params.clone(), Some(class))?;
    }
    let is_refused =
        send(&object, "oncreate", &mut [])?.is_some_and(|result| matches!(result.view(), View::Bool(false)));
    Ok((!is_refused).then(|| Rc::new(Running(object)) as Rc<dyn Filter>))
}

/// A resource number, which is 0 until a program has seen the bucket, and its bytes.
type Bucket = (i64, Str);

#[derive(Default)]
struct Brigade(RefCell<VecDeque<Bucket>>);

impl Brigade {
    fn of(resource: &Resource) -> Result<Rc<Self>> {
        resource.state().ok_or_else(|| invalid_resource("userfilter.bucket brigade"))
    }
}

impl Filter for Running {
    fn apply(&self, stream: &Stream, input: Vec<Str>, consumed: &mut usize, flush: Flush) -> Result<Verdict> {
        let (object, class, name) = (&self.0, self.0.class(), literal!("stream"));
        let has_property = !matches!(class.lookup_property(&name, Some(class)), Lookup::Dynamic);
        if has_property {
            object.set(&name, Resource::by_id(stream.id.get()).into(), Some(class))?;
        }
        let (input, output) = (
            Rc::new(Brigade(RefCell::new(input.into_iter().map(|bytes| (0, bytes)).collect()))),
            Rc::new(Brigade::default()),
        );
        let [from, to] = [&input, &output].map(|brigade| Resource::new("userfilter.bucket brigade", brigade.clone()));
        let count = Ref::new(0i64.into());
        let refused = stream.refuses_fclose.replace(true);
        let result =
            send(object, "filter", &mut [from.into(), to.into(), (&count).into(), (flush == Flush::Close).into()]);
        stream.refuses_fclose.set(refused);
        let result = php2rs::finally(result, || {
            // The property would keep the stream open.
            if has_property {
                object.set(&name, Value::NULL, Some(class))?;
            }
            if input.0.borrow().is_empty() {
                Ok(())
            } else {
                complain!(WARNING, "Unprocessed filter buckets remaining on input brigade")
            }
        })?;
        let result = result.ok_or_else(|| {
            throw!(Error, "Invalid callback {0}::filter, class {0} does not have a method \"filter\"", class.name)
        })?;
        *consumed = count.get().to_int()?.max(0) as usize;
        Ok(match result.to_int()? {
            PSFS_PASS_ON => Verdict::Pass(output.0.take().into_iter().map(|(_, bytes)| bytes).collect()),
            PSFS_FEED_ME => Verdict::Hungry,
            _ => Verdict::Fatal,
        })
    }

    fn close(&self) -> Result<()> {
        send(&self.0, "onclose", &mut []).map(drop)
    }
}

fn bucket(data: &Str) -> Result<Object> {
    let object = StreamBucket::class().instantiate(Here)?;
    let fields = [
        Resource::new("userfilter.bucket", Rc::new(StreamBucket)).into(),
        data.into(),
        data.len().into(),
        Value::from(data.len()),
    ];
    object.slots().iter().zip(fields).for_each(|(slot, value)| _ = slot.replace(value));
    Ok(object)
}

#[php_function(returns = "?StreamBucket")]
fn stream_bucket_make_writeable(brigade: &Resource) -> Result<Option<Object>> {
    let first = Brigade::of(brigade)?.0.borrow_mut().pop_front();
    first.map(|(_, data)| bucket(&data)).transpose()
}

#[php_function(returns = "StreamBucket")]
fn stream_bucket_new(_stream: Handle, buffer: &Str) -> Result<Object> {
    bucket(buffer)
}

fn enqueue(brigade: &Resource, bucket: &Object, push: fn(&mut VecDeque<Bucket>, Bucket)) -> Result<()> {
    if bucket.slots()[0].is_undef() {
        return Err(value_error!(2, "must have a \"bucket\" property"));
    }
    let resource =
        bucket.slots()[0].get().into_resource().filter(|resource| resource.state::<StreamBucket>().is_some());
    let (brigade, id) = (Brigade::of(brigade)?, resource.ok_or_else(|| invalid_resource("userfilter.bucket"))?.id());
    let data = bucket.slots()[1].get().into_str().unwrap_or_default();
    let mut buckets = brigade.0.borrow_mut();
    // A bucket that is added twice in a row is there once.
    buckets.pop_back_if(|(last, _)| *last == id);
    push(&mut buckets, (id, data));
    Ok(())
}

#[php_function]
fn stream_bucket_append(brigade: &Resource, bucket: Instance<'_, StreamBucket>) -> Result<()> {
    enqueue(brigade, &bucket, VecDeque::push_back)
}

#[php_function]
fn stream_bucket_prepend(brigade: &Resource, bucket: Instance<'_, StreamBucket>) -> Result<()> {
    enqueue(brigade, &bucket, VecDeque::push_front)
}
