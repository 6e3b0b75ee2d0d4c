//! `var_export`.

use php2rs::{
    BuiltinClass, Here, Key, Object, Result, StrBuf, Value, View, check_stack, classes, convert, diagnose, ini, output,
    php_function,
};

use super::dump::unmangle;

php2rs::export! {
    functions: [var_export],
}

#[php_function]
fn var_export(value: &Value, #[default(false)] r#return: bool) -> Result<Option<StrBuf>> {
    let mut exporter = Exporter::default();
    exporter.value(value)?;
    if r#return { Ok(Some(exporter.out)) } else { output::write(&exporter.out).map(|()| None) }
}

#[derive(Default)]
struct Exporter {
    out: StrBuf,
    ancestors: Vec<usize>,
}

impl Exporter {
    fn value(&mut self, value: &Value) -> Result<()> {
        match value.view() {
            View::Null | View::Resource(_) | View::Ref(_) => self.out.push(b"NULL"),
            View::Bool(flag) => write!(self.out, "{flag}"),
            // The digits alone would read back as a float.
            View::Int(i64::MIN) => write!(self.out, "{}-1", i64::MIN + 1),
            View::Int(int) => self.out.push_int(int),
            View::Float(float) => {
                convert::push_float_with_point(&mut self.out, float, ini::settings().serialize_precision)
            }
            View::Str(string) => self.string(string),
            View::Array(_) | View::Object(_) if self.ancestors.contains(&value.address()) => {
                self.out.push(b"NULL");
                diagnose!(WARNING, "var_export does not handle circular references")?;
            }
            View::Array(array) => {
                let indent = self.open(value)?;
                self.out.push(b"array (\n");
                for (key, element) in array.iter() {
                    self.entry(indent + 2, key, &element)?;
                }
                self.close(b")");
            }
            View::Object(object) => self.object(value, object)?,
        }
        Ok(())
    }

    fn object(&mut self, value: &Value, object: &Object) -> Result<()> {
        let (indent, class) = (self.open(value)?, object.class());
        if let Some(case) = object.case_name() {
            write!(self.out, "\\{}::{case}", class.name);
            self.ancestors.pop();
            return Ok(());
        }
        let is_standard = class == classes::StdClass::class();
        if is_standard {
            self.out.push(b"(object) array(\n")
        } else {
            writeln!(self.out, "\\{}::__set_state(array(", *class.name)
        }
        for (key, element) in object.exported_properties()?.iter() {
            match key {
                Key::Str(name) => self.entry(indent + 3, Key::Str(&unmangle(name).0.into()), &element)?,
                Key::Int(_) => self.entry(indent + 3, key, &element)?,
            }
        }
        self.close(if is_standard { b")" } else { b"))" });
        Ok(())
    }

    fn open(&mut self, value: &Value) -> Result<usize> {
        check_stack(Here)?;
        let indent = 2 * self.ancestors.len();
        if indent > 0 {
            self.out.push_byte(b'\n');
            self.out.push_repeated(b' ', indent);
        }
        self.ancestors.push(value.address());
        Ok(indent)
    }

    fn close(&mut self, brackets: &[u8]) {
        self.ancestors.pop();
        self.out.push_repeated(b' ', 2 * self.ancestors.len());
        self.out.push(brackets);
    }

    fn entry(&mut self, indent: usize, key: Key<'_>, value: &Value) -> Result<()> {
        self.out.push_repeated(b' ', indent);
        match key {
            Key::Int(index) => self.out.push_int(index),
            Key::Str(name) => self.string(name),
        }
        self.out.push(b" => ");
        self.value(value)?;
        self.out.push(b",\n");
        php2rs::poll(Here)
    }

    fn string(&mut self, string: &[u8]) {
        let mut start = 0;
        self.out.push_byte(b'\'');
        for at in memchr::memchr3_iter(b'\'', b'\\', 0, string) {
            self.out.push(&string[start..at]);
            if string[at] == 0 {
                self.out.push(br#"' . "\0" . '"#)
            } else {
                self.out.push(&[b'\\', string[at]])
            }
            start = at + 1;
        }
        self.out.push(&string[start..]);
        self.out.push_byte(b'\'');
    }
}
