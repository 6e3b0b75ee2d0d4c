//! The builtins that only a server has.

use php2rs::{Extension, Module};

php2rs::modules!(declared);

pub(crate) struct Functions;

impl Extension for Functions {
    fn name(&self) -> &'static str {
        "cgi-fcgi"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

mod declared {
    use php2rs::output::buffers::{self, Mode};
    use php2rs::{Array, Result, Str, php_function, request_local};
    use php2rs_ext_standard::http;

    php2rs::export! {
        functions: [getallheaders, apache_request_headers, fastcgi_finish_request],
    }

    request_local! {
        static IS_FINISHED: bool;
    }

    #[php_function(alias = "apache_request_headers")]
    fn getallheaders() -> Array {
        let mut headers = Array::new();
        for (name, value) in http::incoming().iter().flat_map(|incoming| incoming.variables.iter()) {
            let is_about_body = matches!(name, b"CONTENT_TYPE" | b"CONTENT_LENGTH") && !value.is_empty();
            let Some(name) = name.strip_prefix(b"HTTP_").or(is_about_body.then_some(name)) else { continue };
            let mut words: Vec<_> = name.split(|&byte| byte == b'_').map(<[u8]>::to_ascii_lowercase).collect();
            words.iter_mut().filter_map(|word| word.first_mut()).for_each(u8::make_ascii_uppercase);
            headers.insert(&Str::new(&words.join(&b'-')), value);
        }
        headers
    }

    #[php_function]
    fn fastcgi_finish_request() -> Result<bool> {
        if IS_FINISHED.with(|is_finished| std::mem::replace(is_finished, true)) {
            return Ok(false);
        }
        (0..buffers::depth()).try_for_each(|_| buffers::drain(Mode::FINAL))?;
        http::headers::send()?;
        crate::execute::finish();
        crate::worker::tend_connections();
        Ok(true)
    }
}
