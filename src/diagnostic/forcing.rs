//! The words of a refusal that make Flux delete an object.
//!
//! With `force`, Flux looks for them in the server's answer, takes them for a field that cannot be changed, and
//! deletes the object in order to create it anew.

/// Each with what is said in its place.
pub const FORCING_WORDS: [(&str, &str); 2] =
    [("is immutable", "cannot change"), ("immutable field", "fixed field")];

pub fn without_forcing_words(message: &str) -> String {
    FORCING_WORDS.iter().fold(message.to_owned(), |text, (forcing, harmless)| text.replace(forcing, harmless))
}
