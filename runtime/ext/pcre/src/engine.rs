//! A safe interface to PCRE2.

use std::cell::Cell;
use std::ffi::CStr;
use std::ops::Range;
use std::ptr::{NonNull, null_mut};
use std::rc::Rc;
use std::slice;

use pcre2_sys::*;
use php2rs::{Str, ini, request_local};

/// A compiled pattern.
pub struct Code {
    raw: NonNull<pcre2_code_8>,
    is_jitted: bool,
    is_utf: bool,
    /// How many groups there are, counting the whole match.
    groups: usize,
    /// The last search's block, which the next one reuses.
    spare: Cell<Option<NonNull<pcre2_match_data_8>>>,
}

/// Why a pattern did not compile, and where.
pub struct Rejection {
    pub code: i32,
    pub message: Str,
    pub offset: usize,
}

impl Code {
    pub fn compile(pattern: &[u8], options: u32, extra_options: u32, jit: bool) -> Result<Self, Rejection> {
        // `\C` could leave a search in the middle of a character, which the unchecked searches must never see.
        let options = if options & PCRE2_UTF == 0 { options } else { options | PCRE2_NEVER_BACKSLASH_C };
        let (mut code, mut offset, mut message) = (0, 0, [0; 256]);
        // SAFETY: Every pointer is valid for the length that goes with it, and the context outlives its use.
        unsafe {
            let context = pcre2_compile_context_create_8(null_mut());
            assert!(!context.is_null(), "out of memory");
            pcre2_set_compile_extra_options_8(context, extra_options);
            let raw = pcre2_compile_8(pattern.as_ptr(), pattern.len(), options, &mut code, &mut offset, context);
            pcre2_compile_context_free_8(context);
            let Some(raw) = NonNull::new(raw) else {
                let length = pcre2_get_error_message_8(code, message.as_mut_ptr(), message.len());
                return Err(Rejection { code, message: message[..length.max(0) as usize].into(), offset });
            };
            let is_jitted = jit
                && pcre2_jit_compile_8(raw.as_ptr(), PCRE2_JIT_COMPLETE) == 0
                && info::<usize>(raw, PCRE2_INFO_JITSIZE) > 0;
            let is_utf = info::<u32>(raw, PCRE2_INFO_ALLOPTIONS) & PCRE2_UTF != 0;
            let groups = info::<u32>(raw, PCRE2_INFO_CAPTURECOUNT) as usize + 1;
            Ok(Self { raw, is_jitted, is_utf, groups, spare: Cell::new(None) })
        }
    }

    pub fn groups(&self) -> usize {
        self.groups
    }

    /// The named groups, with their numbers.
    pub fn names(&self) -> impl Iterator<Item = (usize, &[u8])> {
        // SAFETY: The types are the documented ones, and the table lives as long as the code.
        let (table, size) = unsafe {
            let [count, size] =
                [PCRE2_INFO_NAMECOUNT, PCRE2_INFO_NAMEENTRYSIZE].map(|what| info::<u32>(self.raw, what) as usize);
            (slice::from_raw_parts(info::<*const u8>(self.raw, PCRE2_INFO_NAMETABLE), count * size), size)
        };
        table.chunks(size.max(1)).map(|entry| {
            let name = CStr::from_bytes_until_nul(&entry[2..]).unwrap_or_default();
            (u16::from_be_bytes([entry[0], entry[1]]).into(), name.to_bytes())
        })
    }

    /// Prepares to find the matches in `subject` from `start`.
    #[inline]
    pub fn search<'a>(&'a self, subject: &'a Str, start: usize) -> Search<'a> {
        let data = self.spare.take().unwrap_or_else(|| {
            // SAFETY: The code is alive.
            NonNull::new(unsafe { pcre2_match_data_create_from_pattern_8(self.raw.as_ptr(), null_mut()) })
                .expect("out of memory")
        });
        let is_checked = !self.is_utf || is_utf8(subject);
        let context = CONTEXT.with(|context| context.get_or_insert_with(|| Context::new().into()).clone());
        // SAFETY: The block is alive.
        let pairs = unsafe { pcre2_get_ovector_pointer_8(data.as_ptr()) }.cast();
        Search {
            code: self,
            subject,
            context,
            data,
            pairs,
            offsets: &[],
            position: start,
            is_after_empty: false,
            is_checked,
        }
    }
}

/// # Safety
/// `raw` is alive, and `T` is the type that PCRE2 documents for `what`.
unsafe fn info<T: Default>(raw: NonNull<pcre2_code_8>, what: u32) -> T {
    let mut answer = T::default();
    // SAFETY: The caller promises it.
    unsafe { pcre2_pattern_info_8(raw.as_ptr(), what, (&raw mut answer).cast()) };
    answer
}

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: Both are owned, and a null block is ignored.
        unsafe {
            pcre2_match_data_free_8(self.spare.get().map_or(null_mut(), NonNull::as_ptr));
            pcre2_code_free_8(self.raw.as_ptr());
        }
    }
}

/// The limits and the JIT's stack.
struct Context(*mut pcre2_match_context_8, *mut pcre2_jit_stack_8);

request_local! {
    static CONTEXT: Option<Rc<Context>>;
    /// The last long subject that was valid UTF-8. A lexer searches one subject from many offsets.
    static VALID: Str;
}

impl Context {
    #[cold]
    fn new() -> Self {
        // SAFETY: The context is not null, and it is freed together with its stack.
        unsafe {
            let (context, stack) =
                (pcre2_match_context_create_8(null_mut()), pcre2_jit_stack_create_8(32 << 10, 192 << 10, null_mut()));
            assert!(!context.is_null(), "out of memory");
            pcre2_set_match_limit_8(context, ini::int("pcre.backtrack_limit") as u32);
            pcre2_set_depth_limit_8(context, ini::int("pcre.recursion_limit") as u32);
            pcre2_jit_stack_assign_8(context, None, stack.cast());
            Self(context, stack)
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: Both are owned, and no match is under way, because a match runs no PHP code.
        unsafe {
            pcre2_match_context_free_8(self.0);
            pcre2_jit_stack_free_8(self.1);
        }
    }
}

/// Makes the next search read the settings again.
pub(crate) fn forget_limits() {
    CONTEXT.with(Option::take);
}

fn is_utf8(subject: &Str) -> bool {
    let is_valid = || simdutf8::basic::from_utf8(subject).is_ok();
    if subject.len() < 512 {
        return is_valid();
    }
    VALID.with(|valid| valid.as_ptr() == subject.as_ptr() || is_valid().then(|| *valid = subject.clone()).is_some())
}

/// The successive matches in one subject.
pub struct Search<'a> {
    code: &'a Code,
    subject: &'a Str,
    context: Rc<Context>,
    data: NonNull<pcre2_match_data_8>,
    /// Where `data` keeps its offsets.
    pairs: *const [usize; 2],
    /// The current match's groups, up to the last one that took part. They lie in `data`.
    offsets: &'a [[usize; 2]],
    position: usize,
    is_after_empty: bool,
    /// The subject needs no check for valid UTF-8.
    is_checked: bool,
}

/// PCRE2's error code.
pub type Failure = i32;

impl Search<'_> {
    /// Moves to the next match, and says whether there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> Result<bool, Failure> {
        if self.is_after_empty {
            return self.advance_after_empty();
        }
        if self.run(0)? { self.accept() } else { Ok(false) }
    }

    #[inline(never)]
    fn advance_after_empty(&mut self) -> Result<bool, Failure> {
        // Only a longer match may start in the same place.
        if self.run(PCRE2_NOTEMPTY_ATSTART | PCRE2_ANCHORED)? {
            return self.accept();
        } else if self.position == self.subject.len() {
            return Ok(false);
        }
        self.position += 1;
        while self.is_inside_character() {
            self.position += 1;
        }
        if self.run(0)? { self.accept() } else { Ok(false) }
    }

    fn is_inside_character(&self) -> bool {
        self.code.is_utf && self.subject.get(self.position).is_some_and(|byte| byte & 0xc0 == 0x80)
    }

    #[inline]
    fn accept(&mut self) -> Result<bool, Failure> {
        let [start, end] = self.offsets[0];
        // `\K` in a lookaround can put the start after the end, or before the search.
        if start > end || start < self.position {
            return Err(PCRE2_ERROR_INTERNAL);
        }
        (self.position, self.is_after_empty) = (end, start == end);
        Ok(true)
    }

    #[inline(always)]
    fn run(&mut self, options: u32) -> Result<bool, Failure> {
        let context = self.context.0;
        let is_safe = self.is_checked && self.position <= self.subject.len() && !self.is_inside_character();
        let (code, subject, data) = (self.code.raw.as_ptr(), self.subject.as_bytes(), self.data.as_ptr());
        // The JIT cannot anchor a single search.
        let search = if is_safe && self.code.is_jitted && options == 0 { pcre2_jit_match_8 } else { pcre2_match_8 };
        let options = if is_safe { options | PCRE2_NO_UTF_CHECK } else { options };
        self.offsets = &[];
        // SAFETY: All are alive and the block is this search's own. PCRE2 checks the subject and the offset unless
        // `is_safe`. A match sets as many pairs as its result says, and they stay until the next call here.
        unsafe {
            match search(code, subject.as_ptr(), subject.len(), self.position, options, data, context) {
                PCRE2_ERROR_NOMATCH => return Ok(false),
                failure @ ..=0 => return Err(failure),
                count => self.offsets = slice::from_raw_parts(self.pairs, count as usize),
            }
        }
        // PCRE2 has checked all that later searches can reach.
        self.is_checked = true;
        Ok(true)
    }

    pub(crate) fn subject(&self) -> &Str {
        self.subject
    }

    /// The number of groups up to the last one that took part.
    pub(crate) fn count(&self) -> usize {
        self.offsets.len()
    }

    #[inline]
    pub fn whole(&self) -> Range<usize> {
        self.offsets[0][0]..self.offsets[0][1]
    }

    #[inline]
    pub fn group(&self, number: usize) -> Option<Range<usize>> {
        self.offsets.get(number).filter(|[start, _]| *start != usize::MAX).map(|&[start, end]| start..end)
    }

    /// The name of the match's last `(*MARK)`.
    pub(crate) fn mark(&self) -> Option<&[u8]> {
        // SAFETY: The block holds a match, and a mark is a C string within the code.
        unsafe {
            let mark = self.offsets.first().map(|_| pcre2_get_mark_8(self.data.as_ptr()));
            mark.filter(|mark| !mark.is_null()).map(|mark| CStr::from_ptr(mark.cast()).to_bytes())
        }
    }
}

impl Drop for Search<'_> {
    fn drop(&mut self) {
        if let Some(other) = self.code.spare.replace(Some(self.data)) {
            // SAFETY: A nested search has returned this block, and no longer uses it.
            unsafe { pcre2_match_data_free_8(other.as_ptr()) };
        }
    }
}

/// As in `10.45 2025-02-05`.
pub(crate) fn version() -> Str {
    let mut text = [0; 64];
    // SAFETY: The documentation says that 24 bytes are enough.
    let length = unsafe { pcre2_config_8(PCRE2_CONFIG_VERSION, text.as_mut_ptr().cast()) };
    text[..length as usize - 1].into()
}

pub(crate) fn has_jit() -> bool {
    let mut answer = 0u32;
    // SAFETY: The answer is documented as a `uint32_t`.
    unsafe { pcre2_config_8(PCRE2_CONFIG_JIT, (&raw mut answer).cast()) };
    answer != 0
}
