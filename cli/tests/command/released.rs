//! Every release's commands still end as they did, with the same JSON.

use serde_json::{Value, json};
use testkit::transcript::{answers, keeps};

use crate::BINARY;

#[test]
fn each_transcript_holds() {
    for release in testkit::releases() {
        let folder = release.join("transcript");
        let recorded = testkit::read(folder.join("answers.jsonl"));
        let today = answers(BINARY.as_ref(), &folder);
        assert!(today.len() > 40 && today.len() == recorded.lines().count(), "{folder:?}");
        for (line, today) in recorded.lines().zip(today) {
            assert!(keeps(&line.parse::<Value>().unwrap(), &today), "released: {line}\n   today: {today}");
        }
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
