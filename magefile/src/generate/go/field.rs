//! One field of a Go struct: its declaration, its getter, and how it is copied.

use serde_json::Value;

use super::{exported, text};

/// The Go type of one value of a field.
pub struct Element {
    pub name: String,
    /// Whether it has a `DeepCopyInto`, and so needs more than an assignment.
    pub is_deep: bool,
}

pub struct GoField<'t> {
    row: &'t Value,
    name: String,
    element: Element,
    /// What stands before the element's type.
    prefix: &'static str,
}

impl<'t> GoField<'t> {
    /// A pointer stands wherever Go's zero value would be a value. As in k8s.io/api, a spec and a status are no pointers.
    pub fn new(row: &'t Value, element: Element, is_in_envelope: bool) -> Self {
        let prefix = match (text(&row["shape"]), text(&row["type"])) {
            ("list", _) => "[]",
            (_, "text" | "enum" | "duration") => "",
            _ if is_in_envelope => "",
            _ => "*",
        };
        Self { row, name: exported(text(&row["key"])), element, prefix }
    }

    fn is_struct(&self) -> bool {
        self.prefix.is_empty() && self.element.is_deep
    }

    pub fn declaration(&self) -> String {
        let Self { row, name, element, prefix } = self;
        let deprecation = match row["replacedBy"].as_str() {
            Some(place) if row["deprecated"] == true => format!("//\n// Deprecated: use `{place}`.\n"),
            _ => String::new(),
        };
        let tag =
            format!("{},{}", text(&row["key"]), if self.is_struct() { "omitzero" } else { "omitempty" });
        format!("// {}\n{deprecation}{name} {prefix}{} `json:\"{tag}\"`\n", text(&row["doc"]), element.name)
    }

    /// A getter takes a nil receiver, so that calls can be chained.
    pub fn getter(&self, owner: &str) -> String {
        let Self { row, name, element: Element { name: element, is_deep }, prefix } = self;
        let default = row["default"].as_str();
        let (result, is_set, value, otherwise) = match *prefix {
            "*" if !is_deep => {
                let zero = if element == "bool" { "false" } else { "0" };
                (element.clone(), format!(" && x.{name} != nil"), "*", default.unwrap_or(zero).to_owned())
            }
            "" if *is_deep => (format!("*{element}"), String::new(), "&", "nil".to_owned()),
            "" => (
                element.clone(),
                format!(" && x.{name} != \"\""),
                "",
                format!("{:?}", default.unwrap_or_default()),
            ),
            _ => (format!("{prefix}{element}"), String::new(), "", "nil".to_owned()),
        };
        let unset = if self.is_struct() { "x is nil" } else { "it is unset" };
        format!(
            "\n// Get{name} returns {name}, or {otherwise} if {unset}.\nfunc (x *{owner}) Get{name}() {result} {{\n\
             if x != nil{is_set} {{\nreturn {value}x.{name}\n}}\nreturn {otherwise}\n}}\n"
        )
    }

    /// The statements that give `out` its own copy, once `x` has been assigned to it.
    pub fn copy(&self) -> String {
        let name = &self.name;
        match (self.prefix, self.element.is_deep) {
            ("", false) => String::new(),
            ("", true) => format!("x.{name}.DeepCopyInto(&out.{name})\n"),
            ("*", true) => format!("out.{name} = x.{name}.DeepCopy()\n"),
            ("*", false) => format!("if x.{name} != nil {{\nvalue := *x.{name}\nout.{name} = &value\n}}\n"),
            (_, false) => format!("out.{name} = slices.Clone(x.{name})\n"),
            (_, true) => copy_of_list(name),
        }
    }
}

pub fn copy_of_list(name: &str) -> String {
    format!(
        "out.{name} = slices.Clone(x.{name})\nfor index := range x.{name} {{\nx.{name}[index].DeepCopyInto(&out.{name}[index])\n}}\n"
    )
}

pub fn copy_methods(name: &str, statements: &str) -> String {
    format!(
        "\n// DeepCopyInto makes out a copy that shares no memory with x.\n\
         func (x *{name}) DeepCopyInto(out *{name}) {{\n*out = *x\n{statements}}}\n\n\
         // DeepCopy returns a copy that shares no memory with x.\n\
         func (x *{name}) DeepCopy() *{name} {{\nif x == nil {{\nreturn nil\n}}\nout := new({name})\nx.DeepCopyInto(out)\nreturn out\n}}\n"
    )
}
