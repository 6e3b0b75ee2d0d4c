//! Any body can be read as a form, and each accepted upload has the size that it states.
#![no_main]

use php2rs_ext_standard::http::{self, Incoming};

libfuzzer_sys::fuzz_target!(|body: &[u8]| php2rs_fuzz::check(|| {
    let mut incoming = Incoming::default();
    incoming.variables.push("REQUEST_METHOD", "POST");
    incoming.variables.push("CONTENT_TYPE", "multipart/form-data; boundary=B");
    incoming.body.append(body).expect("the body is stored");
    assert!(http::begin(incoming, |_| {}).is_ok());
    php2rs::php! {
        foreach ($_FILES as $file) {
            if (($file["error"] ?? null) === UPLOAD_ERR_OK && filesize($file["tmp_name"]) !== $file["size"]) {
                return false;
            }
        }
        return is_array($_POST);
    }
}));
