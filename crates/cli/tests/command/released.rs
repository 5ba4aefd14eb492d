//! Every release's commands still end as they did, with the same JSON.

use std::{collections::HashMap, path::Path};

use serde_json::{Value, json};
use testkit::transcript::{answers, keeps};

use crate::BINARY;

/// The answers that a later default has changed, by their commands. Each must give its reason.
fn changed_answers(transcript: &Path) -> HashMap<String, Value> {
    let file = transcript.join("changed.jsonl");
    let lines = if file.exists() { testkit::read(file) } else { String::new() };
    let mut answers = HashMap::new();
    for line in lines.lines() {
        let mut answer: Value = line.parse().unwrap();
        let reason = answer.as_object_mut().unwrap().remove("because");
        assert!(reason.is_some_and(|reason| reason.as_str().is_some_and(|text| !text.is_empty())), "{line}");
        answers.insert(answer["command"].to_string(), answer);
    }
    answers
}

#[test]
fn each_transcript_holds() {
    for release in testkit::releases() {
        let folder = release.join("transcript");
        let recorded = testkit::read(folder.join("answers.jsonl"));
        let today = answers(BINARY.as_ref(), &folder);
        assert!(today.len() > 40 && today.len() == recorded.lines().count(), "{folder:?}");
        let mut changed = changed_answers(&folder);
        for (line, today) in recorded.lines().zip(today) {
            let released: Value = line.parse().unwrap();
            match changed.remove(&today["command"].to_string()) {
                None => assert!(keeps(&released, &today), "released: {line}\n   today: {today}"),
                Some(answer) => {
                    assert!(!keeps(&released, &today), "this answer has not changed: {answer}");
                    assert!(keeps(&answer, &today), " changed: {answer}\n   today: {today}");
                }
            }
        }
        assert!(changed.is_empty(), "{folder:?} has no such commands: {changed:?}");
    }
}

#[test]
fn an_answer_may_only_gain_keys() {
    let released = json!({"status": 1, "output": [{"line": 7}]});
    assert!(keeps(&released, &json!({"status": 1, "output": [{"line": 7, "roots": []}]})));
    for output in [json!([{"line": 8}]), json!([{}]), json!([]), json!([{"line": 7}, {"line": 9}])] {
        assert!(!keeps(&released, &json!({"status": 1, "output": output})), "{output}");
    }
}
