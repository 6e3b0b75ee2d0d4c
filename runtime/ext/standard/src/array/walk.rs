//! `array_walk`, which lets a callback change each element.

use php2rs::{
    Callable, Callee, Given, Here, Key, Object, Ref, RefIter, Result, Tag, Value, check_stack, php_function, throw,
};

php2rs::export! {
    functions: [array_walk, array_walk_recursive],
}

#[php_function(returns = "true")]
fn array_walk(
    #[ty("object|array")]
    #[unchecked]
    array: &Ref,
    callback: Callable,
    arg: Given<&Value>,
) -> Result<bool> {
    Walker { callback: &callback, extra: arg.0, ancestors: None }.walk(array).map(|()| true)
}

#[php_function(returns = "true")]
fn array_walk_recursive(
    #[ty("object|array")]
    #[unchecked]
    array: &Ref,
    callback: Callable,
    arg: Given<&Value>,
) -> Result<bool> {
    Walker { callback: &callback, extra: arg.0, ancestors: Some(Vec::new()) }.walk(array).map(|()| true)
}

struct Walker<'a> {
    callback: &'a Callee,
    extra: Option<&'a Value>,
    /// The references that lead to the current element, if the walk descends.
    ancestors: Option<Vec<usize>>,
}

impl Walker<'_> {
    fn walk(&mut self, subject: &Ref) -> Result<()> {
        if subject.get().tag() != Tag::Array {
            let object = super::object_argument(&subject.get())?.clone();
            return self.walk_properties(&object);
        }
        let mut elements = RefIter::new(Here, subject.clone())?;
        while let Some(element) = elements.next(Here)? {
            let key = elements.key(Here)?;
            self.visit(element, &key)?;
            if !matches!(subject.get().tag(), Tag::Array | Tag::Object) {
                return Err(throw!(TypeError, "Iterated value is no longer an array or object"));
            }
            // A reference that only the walk made would slow every later use of the element.
            subject.edit(|array| {
                let slot = array.as_array_mut()?.get_mut(Key::exact(&key))?;
                *slot = slot.copy_element();
                Some(())
            });
        }
        Ok(())
    }

    fn walk_properties(&mut self, object: &Object) -> Result<()> {
        let native = object.any_native().and_then(|native| Some((native, native.to_array(object)?)));
        if let Some((native, elements)) = native {
            for key in elements.keys().map(Value::from).collect::<Vec<_>>() {
                native.element_for_change(object, &key).map_or(Ok(()), |element| self.visit(element?, &key))?;
            }
            return Ok(());
        }
        for (property, slot) in object.class().slots.iter().zip(object.slots()).filter(|(_, slot)| !slot.is_undef()) {
            self.visit(property.reference_in(slot)?, &property.mangled_name().into())?;
        }
        let names: Vec<_> = object.dynamic_properties().iter().flat_map(php2rs::Array::keys).map(Key::to_str).collect();
        for name in names {
            if object.dynamic_properties().is_some_and(|dynamic| dynamic.get(Key::Str(&name)).is_some()) {
                self.visit(php2rs::place::reference(Here, object, php2rs::place::named(&name))?, &name.into())?;
            }
        }
        Ok(())
    }

    fn visit(&mut self, element: Ref, key: &Value) -> Result<()> {
        let argument = Value::from(&element);
        if let Some(ancestors) = &mut self.ancestors
            && element.get().tag() == Tag::Array
        {
            if ancestors.contains(&argument.address()) {
                return Err(throw!(Error, "Recursion detected"));
            }
            check_stack(Here)?;
            ancestors.push(argument.address());
            self.walk(&element)?;
            self.ancestors.as_mut().and_then(Vec::pop);
            return Ok(());
        }
        let mut arguments = [argument, key.clone(), self.extra.into()];
        self.callback.call(Here, &mut arguments[..2 + usize::from(self.extra.is_some())]).map(drop)
    }
}
