//! `php!` and the embedding API, as a Rust user meets them.
#![cfg(test)]

mod callbacks;
mod conversions;
mod forms;
mod requests;

fn output(code: impl FnOnce() -> Result<(), php2rs::Error>) -> String {
    let (result, bytes) = php2rs::capture(code);
    assert_eq!(result, Ok(()));
    String::from_utf8(bytes).unwrap()
}

#[track_caller]
fn check_error<T>(result: Result<T, php2rs::Error>, words: &str) {
    let message = result.err().expect("it fails").to_string();
    assert!(message.contains(words), "{message}");
}
