//! `SplFileObject` and `SplTempFileObject`.

use std::cell::{Cell, RefCell};

use php2rs::{
    Array, Given, Object, OrFalse, Ref, Resource, Rest, Result, Str, Value, complain, literal, php_class, text, throw,
    value_error,
};
use php2rs_ext_standard::file::handle::{SEEK_SET, scan_line};
use php2rs_ext_standard::file::status::{self, FileType};
use php2rs_ext_standard::file::{Dialect, PathArg};
use php2rs_ext_standard::stream::context::ContextArg;
use php2rs_ext_standard::stream::wrapper::{self, Request};
use php2rs_ext_standard::stream::{Handle, running};

use super::{Path, State, unconstructed};
use crate::exceptions::{LogicException, RuntimeException};
use crate::support::overridden;

php2rs::export! {
    classes: [SplFileObject, SplTempFileObject],
}

pub(super) struct OpenFile {
    stream: Handle,
    name: Str,
    pub(super) mode: Str,
    pub(super) dialect: Cell<Dialect>,
    has_chosen_escape: Cell<bool>,
    flags: Cell<i64>,
    /// 0 is no limit.
    max_length: Cell<usize>,
    number: Cell<i64>,
    line: RefCell<Option<Str>>,
    fields: RefCell<Option<Array>>,
}

pub(super) fn open(
    this: &Object,
    name: &Str,
    mode: &Str,
    use_include_path: bool,
    context: Option<&Resource>,
) -> Result<()> {
    let state = State::raw(this)?;
    if state.file.get().is_some() {
        return Err(throw!(Error, "Cannot call constructor twice"));
    }
    if status::has_kind(name, FileType::Directory)? {
        return Err(throw!(LogicException, "Cannot use SplFileObject with directories"));
    }
    let stream = wrapper::try_open(name, &Request::new(mode.clone(), use_include_path, context))?
        .map_err(|reason| throw!(RuntimeException, "{}({name}): Failed to open stream: {reason}", running()))?;
    stream.refuses_fclose.set(true);
    state.path.replace(Some(Path::new(stream.uri.as_ref().filter(|_| use_include_path).unwrap_or(name))));
    _ = state.file.set(Box::new(OpenFile {
        stream,
        name: name.clone(),
        mode: mode.clone(),
        dialect: Cell::new(Dialect { separator: b',', enclosure: b'"', escape: Some(b'\\') }),
        has_chosen_escape: Cell::new(false),
        flags: Cell::new(0),
        max_length: Cell::new(0),
        number: Cell::new(0),
        line: RefCell::default(),
        fields: RefCell::default(),
    }));
    Ok(())
}

fn file(this: &Object) -> Result<&OpenFile> {
    State::raw(this)?.file.get().map(|file| &**file).ok_or_else(unconstructed)
}

fn without_ending(line: &Str) -> Str {
    match line.as_bytes() {
        [text @ .., b'\r', b'\n'] | [text @ .., b'\n'] => text.into(),
        _ => line.clone(),
    }
}

impl OpenFile {
    fn has(&self, flag: i64) -> bool {
        self.flags.get() & flag != 0
    }

    /// Forgets the current line, and says whether there was one.
    fn forget(&self) -> bool {
        self.fields.take();
        self.line.take().is_some()
    }

    fn has_current(&self) -> bool {
        self.line.borrow().is_some() || self.fields.borrow().is_some()
    }

    /// Makes the next line, with its ending, the current one.
    fn read_raw(&self) -> Result<Option<Str>> {
        let had_line = self.forget();
        if self.stream.is_at_end()? {
            return Ok(None);
        }
        let line = self.stream.line(Some(self.max_length.get()).filter(|&most| most > 0))?.unwrap_or_default();
        self.number.update(|number| number + i64::from(had_line));
        self.line.replace(Some(line.clone()));
        Ok(Some(line))
    }

    fn read_text(&self) -> Result<Option<Str>> {
        let line = self
            .read_raw()?
            .map(|line| if self.has(SplFileObject::DROP_NEW_LINE) { without_ending(&line) } else { line });
        self.line.replace(line.clone());
        Ok(line)
    }

    fn demand_text(&self) -> Result<Str> {
        self.read_text()?.ok_or_else(|| throw!(RuntimeException, "Cannot read from file {}", self.name))
    }

    fn read_fields(&self, dialect: Dialect) -> Result<Option<Array>> {
        let drops_ending = self.has(SplFileObject::READ_CSV) && self.has(SplFileObject::DROP_NEW_LINE);
        while let Some(line) = self.read_raw()? {
            if !self.has(SplFileObject::SKIP_EMPTY)
                || !(line.is_empty() || (drops_ending && matches!(&line[..], b"\n" | b"\r\n")))
            {
                let fields = dialect.parse(line, || self.stream.line(None))?;
                self.fields.replace(Some(fields.clone()));
                return Ok(Some(fields));
            }
        }
        Ok(None)
    }

    /// Reads what iteration gives next, and says whether there was any.
    fn read_item(&self, this: &Object) -> Result<bool> {
        if self.has(SplFileObject::READ_CSV) {
            return Ok(self.read_fields(self.dialect.get())?.is_some());
        }
        loop {
            let line = match overridden(this.class(), literal!("getcurrentline")) {
                Some(method) => {
                    self.forget();
                    if self.stream.is_at_end()? {
                        return Ok(false);
                    }
                    let line = method.call(this, &mut [])?;
                    let line = line.as_str().cloned().ok_or_else(|| {
                        throw!(
                            TypeError,
                            "{}::getCurrentLine(): Return value must be of type string, {} returned",
                            this.class().name,
                            line.type_name()
                        )
                    })?;
                    self.number.update(|number| number + i64::from(self.forget()));
                    self.line.replace(Some(line.clone()));
                    Some(line)
                }
                None => self.read_text()?,
            };
            match line {
                Some(line) if line.is_empty() && self.has(SplFileObject::SKIP_EMPTY) => _ = self.forget(),
                line => return Ok(line.is_some()),
            }
        }
    }

    /// The file's dialect, with the parts that a call gave, the first of which has this `number`.
    fn dialect_with(
        &self,
        number: usize,
        separator: Given<&Str>,
        enclosure: Given<&Str>,
        escape: Given<&Str>,
    ) -> Result<Dialect> {
        let own = self.dialect.get();
        let or_own = |given: Given<&Str>, own: Option<u8>| given.0.cloned().unwrap_or_else(|| own.as_slice().into());
        let is_unchosen = escape.0.is_none() && !self.has_chosen_escape.get();
        let dialect = Dialect::new(
            number,
            &or_own(separator, Some(own.separator)),
            &or_own(enclosure, Some(own.enclosure)),
            Some(&or_own(escape, own.escape)),
        )?;
        if is_unchosen {
            complain!(
                DEPRECATED,
                "the $escape parameter must be provided, as its default value will change, either explicitly or via SplFileObject::setCsvControl()"
            )?;
        }
        Ok(dialect)
    }
}

pub(crate) struct SplFileObject;

#[php_class(extends = "SplFileInfo", implements = "RecursiveIterator, SeekableIterator", tentative)]
impl SplFileObject {
    const DROP_NEW_LINE: i64 = 1;
    const READ_AHEAD: i64 = 2;
    const SKIP_EMPTY: i64 = 4;
    const READ_CSV: i64 = 8;

    fn __construct(
        this: &Object,
        filename: PathArg<'_>,
        #[default("r")] mode: &Str,
        #[default(false)] useIncludePath: bool,
        #[default(null)] context: ContextArg,
    ) -> Result<()> {
        open(this, &filename, mode, useIncludePath, Some(&context.0))
    }

    fn rewind(this: &Object) -> Result<()> {
        let file = file(this)?;
        if !file.stream.seek(0, SEEK_SET)? {
            return Err(throw!(RuntimeException, "Cannot rewind file {}", file.name));
        }
        file.forget();
        file.number.set(0);
        if file.has(Self::READ_AHEAD) { file.read_item(this).map(drop) } else { Ok(()) }
    }

    fn eof(this: &Object) -> Result<bool> {
        file(this)?.stream.is_at_end()
    }

    fn valid(this: &Object) -> Result<bool> {
        let file = file(this)?;
        Ok(if file.has(Self::READ_AHEAD) { file.has_current() } else { !file.stream.is_at_end()? })
    }

    fn fgets(this: &Object) -> Result<Str> {
        let file = file(this)?;
        file.forget();
        file.demand_text().inspect(|_| file.number.update(|number| number + 1))
    }

    fn fread(this: &Object, length: i64) -> Result<OrFalse<Str>> {
        file(this)?.stream.fread(1, length)
    }

    fn fgetcsv(
        this: &Object,
        #[default(",")] separator: Given<&Str>,
        #[default("\"")] enclosure: Given<&Str>,
        #[default("\\")] escape: Given<&Str>,
    ) -> Result<OrFalse<Array>> {
        let file = file(this)?;
        file.read_fields(file.dialect_with(1, separator, enclosure, escape)?).map(OrFalse)
    }

    fn fputcsv(
        this: &Object,
        fields: &Array,
        #[default(",")] separator: Given<&Str>,
        #[default("\"")] enclosure: Given<&Str>,
        #[default("\\")] escape: Given<&Str>,
        #[default("\n")] eol: &Str,
    ) -> Result<OrFalse<usize>> {
        let file = file(this)?;
        file.stream.write(&file.dialect_with(2, separator, enclosure, escape)?.format(fields, eol)?).map(OrFalse)
    }

    fn set_csv_control(
        this: &Object,
        #[default(",")] separator: &Str,
        #[default("\"")] enclosure: &Str,
        #[default("\\")] escape: Given<&Str>,
    ) -> Result<()> {
        let file = file(this)?;
        file.dialect.set(Dialect::new(1, separator, enclosure, escape.0)?);
        file.has_chosen_escape.update(|has| has || escape.0.is_some());
        Ok(())
    }

    fn get_csv_control(this: &Object) -> Result<Array> {
        let Dialect { separator, enclosure, escape } = file(this)?.dialect.get();
        Ok(Array::list([Str::byte(separator).into(), Str::byte(enclosure).into(), escape.as_slice().into()]))
    }

    fn flock(this: &Object, operation: i64, #[default(null)] wouldBlock: Option<&Ref>) -> Result<bool> {
        file(this)?.stream.flock(1, operation, wouldBlock)
    }

    fn fflush(this: &Object) -> Result<bool> {
        file(this)?.stream.flush()
    }

    fn ftell(this: &Object) -> Result<OrFalse<i64>> {
        Ok(OrFalse(file(this)?.stream.position()))
    }

    fn fseek(this: &Object, offset: i64, #[default(SEEK_SET)] whence: i64) -> Result<i64> {
        let file = file(this)?;
        file.forget();
        Ok(i64::from(file.stream.seek(offset, whence)?) - 1)
    }

    fn fgetc(this: &Object) -> Result<OrFalse<Str>> {
        let file = file(this)?;
        file.forget();
        let byte = file.stream.fgetc()?;
        file.number.update(|number| number + i64::from(byte.0.as_ref().is_some_and(|byte| byte[0] == b'\n')));
        Ok(byte)
    }

    fn fpassthru(this: &Object) -> Result<i64> {
        file(this)?.stream.fpassthru()
    }

    #[php(returns = "array|int|null")]
    fn fscanf(this: &Object, format: &Str, #[by_ref] vars: Rest<'_>) -> Result<Value> {
        scan_line(&file(this)?.demand_text()?, format, vars)
    }

    fn fwrite(this: &Object, data: &Str, #[default(null)] length: Option<i64>) -> Result<OrFalse<usize>> {
        file(this)?.stream.fwrite(data, length)
    }

    #[php(returns = "array")]
    fn fstat(this: &Object) -> Result<OrFalse<Array>> {
        file(this)?.stream.fstat().map(OrFalse)
    }

    fn ftruncate(this: &Object, size: i64) -> Result<bool> {
        let file = file(this)?;
        let size = u64::try_from(size).map_err(|_| value_error!(1, "must be greater than or equal to 0"))?;
        file.stream.transport.truncate(size)?.ok_or_else(|| throw!(LogicException, "Can't truncate file {}", file.name))
    }

    #[php(returns = "array|string|false")]
    fn current(this: &Object) -> Result<Value> {
        let file = file(this)?;
        if !file.has_current() {
            file.read_item(this)?;
        }
        let fields = file.fields.borrow().clone().filter(|_| file.has(Self::READ_CSV));
        Ok(fields.map(Value::from).or_else(|| file.line.borrow().clone().map(Value::from)).unwrap_or(Value::FALSE))
    }

    fn key(this: &Object) -> Result<i64> {
        Ok(file(this)?.number.get())
    }

    fn next(this: &Object) -> Result<()> {
        let file = file(this)?;
        file.forget();
        if file.has(Self::READ_AHEAD) {
            file.read_item(this)?;
        }
        file.number.update(|number| number + 1);
        Ok(())
    }

    fn set_flags(this: &Object, flags: i64) -> Result<()> {
        file(this).map(|file| file.flags.set(flags))
    }

    fn get_flags(this: &Object) -> Result<i64> {
        Ok(file(this)?.flags.get() & 15)
    }

    fn set_max_line_len(this: &Object, maxLength: i64) -> Result<()> {
        let length = usize::try_from(maxLength).map_err(|_| value_error!(1, "must be greater than or equal to 0"))?;
        file(this).map(|file| file.max_length.set(length))
    }

    fn get_max_line_len(this: &Object) -> Result<usize> {
        Ok(file(this)?.max_length.get())
    }

    #[php(returns = "false")]
    fn has_children(_this: &Object) -> bool {
        false
    }

    #[php(returns = "null")]
    fn get_children(_this: &Object) -> Value {
        Value::NULL
    }

    fn seek(this: &Object, line: i64) -> Result<()> {
        let file = file(this)?;
        if line < 0 {
            return Err(value_error!(1, "must be greater than or equal to 0"));
        }
        Self::rewind(this)?;
        for _ in 0..line {
            if !file.read_item(this)? {
                return Ok(());
            }
        }
        if line > 0 && !file.has(Self::READ_AHEAD) { Self::next(this) } else { Ok(()) }
    }

    fn get_current_line(this: &Object) -> Result<Str> {
        Self::fgets(this)
    }

    #[php(firm)]
    fn __to_string(this: &Object) -> Result<Str> {
        let file = file(this)?;
        let line = file.line.borrow().clone();
        line.map_or_else(|| file.demand_text(), Ok)
    }
}

struct SplTempFileObject;

#[php_class(extends = "SplFileObject", tentative)]
impl SplTempFileObject {
    fn __construct(this: &Object, #[default(2097152)] maxMemory: Given<i64>) -> Result<()> {
        let name = match maxMemory.0 {
            None => "php://temp".into(),
            Some(..0) => "php://memory".into(),
            Some(most) => text!("php://temp/maxmemory:{most}"),
        };
        open(this, &name, &"wb".into(), false, None)?;
        State::raw(this)?.path.replace(Some(Path { whole: name, folder: 0 }));
        Ok(())
    }
}
