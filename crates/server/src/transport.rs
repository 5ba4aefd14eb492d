//! Reads the editor's messages. One that is malformed costs no other, which `lsp_server`'s own reader cannot promise.

use std::{
    borrow::Cow,
    io::{self, BufRead, Read},
    sync::{LazyLock, mpsc::Sender},
};

use blanketops_contract::manifest::Source;
use lsp_server::{ErrorCode, Message};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::Event;

/// A file at the limit, even if JSON has to escape each of its characters.
const MAX_BYTES: u64 = 2 * Source::MAX_BYTES as u64;

/// A message, or else the error that answers what came in its place.
pub type Received = Result<Message, Value>;

/// Reads standard input on a thread of its own, until that ends.
pub fn listen(events: Sender<Event>) {
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(body)) = next_body(&mut input) {
            if events.send(Event::Received(message_in(&body))).is_err() {
                break;
            }
        }
        _ = events.send(Event::Closed);
    });
}

/// Whatever comes before a length is skipped, so that a wrong length is got over at the next message.
fn next_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut bytes = Vec::new();
        if input.take(MAX_BYTES).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
        if let Some((_, digits)) = line.rsplit_once("content-length:") {
            length = digits.trim().parse().ok().filter(|&length| length <= MAX_BYTES);
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body)?;
            return Ok(Some(body));
        }
    }
}

fn message_in(body: &[u8]) -> Received {
    let refusal = |id: &Value, code: ErrorCode, cause: serde_json::Error| json!({"jsonrpc": "2.0", "id": id, "error": {"code": code as i32, "message": cause.to_string()}});
    let text = String::from_utf8_lossy(body);
    let value: Value = serde_json::from_str(&text)
        .or_else(|_| serde_json::from_str(&without_half_characters(&text)))
        .map_err(|cause| refusal(&Value::Null, ErrorCode::ParseError, cause))?;
    let id = value["id"].clone();
    serde_json::from_value(value).map_err(|cause| refusal(&id, ErrorCode::InvalidRequest, cause))
}

/// An editor's text may have half of a surrogate pair. Its stand-in is as wide, so the columns stay true.
fn without_half_characters(json: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\ud[89ab]..\\ud[c-f]..|(?<half>\\ud[89a-f]..)|\\.").expect("a valid pattern")
    });
    ESCAPE.replace_all(json, |escape: &Captures<'_>| {
        escape.name("half").map_or(&escape[0], |_| "\u{fffd}").to_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_message_after_a_malformed_one_is_read() {
        let good = r#"{"method":"a","params":"\ud83d\ude00 \ud83d \\ud83d"}"#;
        for bad in [
            "Content-Length: 1\r\n\r\n{",
            "Content-Length: 2\r\n\r\n[]",
            "Content-Length: 2\r\n\r\n{\"method\": \"longer\"}",
            "Content-Length: 99999999999999\r\n\r\n{}",
            "Content-Length: x\r\n\r\n{}",
            "no header\n\n",
        ] {
            let stream = format!("{bad}Content-Length: {}\r\n\r\n{good}", good.len());
            let mut input = stream.as_bytes();
            let bodies = std::iter::from_fn(|| next_body(&mut input).unwrap());
            let messages: Vec<_> = bodies.filter_map(|body| message_in(&body).ok()).collect();
            let [Message::Notification(read)] = &messages[..] else { panic!("{bad}: {messages:?}") };
            assert_eq!(read.params, "😀 \u{fffd} \\ud83d");
        }
    }
}
