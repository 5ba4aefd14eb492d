//! A whole resource with its required fields, each as a place to type in.

use blanketops_contract::{
    Kind, Releases, Version,
    delivery::ENVIRONMENT_LABEL,
    schema::{Description, describe_for},
};

pub fn of(kind: Kind, releases: Releases, has_tab_stops: bool) -> String {
    let whole = describe_for(kind, Version::V1alpha1, releases);
    let mut snippet = Snippet {
        text: format!("apiVersion: {}\nkind: {kind}\nmetadata:\n", whole.type_name),
        stops: 0,
        has_tab_stops,
    };
    snippet.add_value("  name: ", &[]);
    // Every release finds a resource's Environment by this label.
    if !releases.is_none() {
        snippet.add_value(&format!("  labels:\n    {ENVIRONMENT_LABEL}: "), &[]);
    }
    whole.field("spec").into_iter().for_each(|spec| snippet.add_field(spec, ""));
    snippet.text.pop();
    snippet.text
}

struct Snippet {
    text: String,
    stops: usize,
    has_tab_stops: bool,
}

impl Snippet {
    fn add_field(&mut self, field: &Description, margin: &str) {
        let key = field.name;
        let choices: Vec<_> = super::choices(field).map(|(value, _)| value).collect();
        let required = || field.fields.iter().filter(|inner| inner.required);
        if field.type_name.starts_with("[]") {
            self.add_value(&format!("{margin}{key}:\n{margin}  - "), &choices);
        } else if required().next().is_some() {
            self.text += &format!("{margin}{key}:\n");
            required().for_each(|inner| self.add_field(inner, &format!("{margin}  ")));
        } else {
            self.add_value(&format!("{margin}{key}: "), &choices);
        }
    }

    fn add_value(&mut self, before: &str, choices: &[&str]) {
        self.stops += 1;
        let stop = match choices {
            _ if !self.has_tab_stops => String::new(),
            [] => format!("${}", self.stops),
            _ => format!("${{{}|{}|}}", self.stops, choices.join(",")),
        };
        self.text += &format!("{before}{stop}\n");
    }
}
