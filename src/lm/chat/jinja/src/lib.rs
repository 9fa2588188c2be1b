//! Renders a chat template with the settings and functions that transformers gives Jinja.
//! `../jinja.h` declares this interface.

use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Kwargs;
use minijinja::{Environment, Error, ErrorKind, Value};

/// Stops a template that loops for ever within seconds, and its memory at about 640 MB.
const FUEL: u64 = 10_000_000;

#[repr(C)]
pub struct Text {
    data: *const u8,
    size: usize,
}

#[repr(C)]
pub struct Pairs {
    data: *const [Text; 2],
    size: usize,
}

type FormatTime = extern "C" fn(*const c_char, *mut u8, usize) -> usize;

#[repr(C)]
pub struct Request {
    source: Text,
    messages: Pairs,
    variables: Pairs,
    add_generation_prompt: bool,
    format_time: FormatTime,
}

/// An empty C++ container may have a null pointer.
unsafe fn items<'a, T>(data: *const T, size: usize) -> &'a [T] {
    if size == 0 { &[] } else { unsafe { slice::from_raw_parts(data, size) } }
}

impl Text {
    fn read(&self) -> String {
        String::from_utf8_lossy(unsafe { items(self.data, self.size) }).into_owned()
    }
}

impl Pairs {
    fn read(&self) -> impl Iterator<Item = (String, Value)> {
        let pairs = unsafe { items(self.data, self.size) };
        pairs.iter().map(|[name, value]| (name.read(), value.read().into()))
    }
}

/// Jinja's own filter escapes for HTML, and transformers' does not.
fn to_json(value: &Value, options: Kwargs) -> Result<String, Error> {
    let indent: Option<Value> = options.get("indent")?;
    let no_options = Kwargs::from_iter(None::<(&str, Value)>);
    let json = minijinja::filters::tojson(value, indent, no_options)?.to_string();
    let unescape = |part: &str| {
        let marks = ['<', '>', '&', '\''].into_iter();
        marks.fold(part.to_owned(), |part, mark| {
            part.replace(&format!("\\u{:04x}", mark as u32), &mark.to_string())
        })
    };
    Ok(json.split(r"\\").map(unescape).collect::<Vec<_>>().join(r"\\"))
}

fn render(request: &Request) -> Result<String, Error> {
    let mut jinja = Environment::new();
    jinja.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    jinja.set_fuel(Some(FUEL));
    jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    jinja.add_filter("tojson", to_json);
    // As in Python, where `tools is iterable` is false without tools.
    jinja.add_test("iterable", |value: &Value| !value.is_none() && value.try_iter().is_ok());
    jinja.add_function("raise_exception", |message: String| {
        Err::<Value, _>(Error::new(ErrorKind::InvalidOperation, message))
    });
    let format_time = request.format_time;
    jinja.add_function("strftime_now", move |format: String| {
        let mut text = [0; 256];
        let format = CString::new(format).unwrap_or_default();
        let size = format_time(format.as_ptr(), text.as_mut_ptr(), text.len());
        String::from_utf8_lossy(&text[..size]).into_owned()
    });

    let messages = request
        .messages
        .read()
        .map(|(role, content)| Value::from_pairs([("role", role.into()), ("content", content)]));
    let chat = [
        ("messages", Value::from(messages.collect::<Vec<_>>())),
        ("add_generation_prompt", request.add_generation_prompt.into()),
        ("tools", ().into()),
        ("documents", ().into()),
    ];
    let context = request.variables.read().chain(chat.map(|(name, value)| (name.into(), value)));
    jinja.render_str(&request.source.read(), Value::from_pairs(context))
}

fn describe(error: &Error) -> String {
    let cause = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
    error.line().map_or(cause.clone(), |line| format!("{cause} (line {line})"))
}

#[unsafe(no_mangle)]
extern "C" fn shoal_jinja_render(request: &Request, output: &mut Text) -> bool {
    let result = catch_unwind(AssertUnwindSafe(|| render(request).map_err(|e| describe(&e))))
        .unwrap_or_else(|_| Err("the template engine panicked".into()));
    let succeeded = result.is_ok();
    let (Ok(text) | Err(text)) = result;
    let bytes = Box::leak(text.into_bytes().into_boxed_slice());
    *output = Text { data: bytes.as_mut_ptr(), size: bytes.len() };
    succeeded
}

#[unsafe(no_mangle)]
extern "C" fn shoal_jinja_free(text: &Text) {
    drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(text.data.cast_mut(), text.size)) });
}
