//! Whether a chart's `values.schema.json` makes helm read anything else. helm follows its references to any URL or file.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// A reference that leaves the document, a meta-schema that helm has no copy of, or an escape that may hide either.
static WAY_OUT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r##"(?i-u)"\$(?:ref|dynamicRef|recursiveRef)"\s*:\s*"([^#"][^"]*)"|"\$schema"\s*:\s*"([^"]*)"|"([^"\n]*\\u00[2-7][^"\n]*)"\s*:"##)
        .expect("a valid pattern")
});
static BUILT_IN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^https?://json-schema\.org/(draft-0[467]/|draft/(2019-09|2020-12)/)?schema#?$")
        .expect("a valid pattern")
});

/// The first such reference in the text of a schema, or in an unpacked chart.
pub fn outside_reference(text: &[u8]) -> Option<String> {
    let targets = WAY_OUT.captures_iter(text).filter_map(|found| {
        let is_built_in = found.get(2).is_some_and(|schema| BUILT_IN.is_match(schema.as_bytes()));
        found.iter().skip(1).flatten().next().filter(|_| !is_built_in)
    });
    targets.map(|target| String::from_utf8_lossy(target.as_bytes()).into_owned()).next()
}

#[test]
fn only_a_schema_that_is_whole_in_itself_passes() {
    let whole =
        r##"{"$schema": "http://json-schema.org/draft-07/schema#", "a": {"$ref": "#/definitions/a"}}"##;
    assert_eq!(outside_reference(whole.as_bytes()), None);
    for leaving in [r#"{"$ref" : "size.json"}"#, r#"{"$schema": "file:///a"}"#, r#"{"$r\u0065f": "a"}"#] {
        assert!(outside_reference(leaving.as_bytes()).is_some(), "{leaving}");
    }
}
