//! What makes a Go struct a Kubernetes kind.

use serde_json::Value;

use super::{
    field::{copy_methods, copy_of_list},
    items, text,
};

/// The fields before a kind's `Spec` and `Status`.
pub const HEAD: &str =
    "metav1.TypeMeta `json:\",inline\"`\nmetav1.ObjectMeta `json:\"metadata,omitzero\"`\n\n";
/// The field after them.
pub const TAIL: &str = "\n// Stored has the JSON of each part that the fields above cannot hold in full, such as a spec with an unknown\n\
    // key or a value of the wrong type. It is written back with the changes that were made to those fields.\n\
    Stored map[string]json.RawMessage `json:\"-\"`\n";
pub const COPY: &str = "x.ObjectMeta.DeepCopyInto(&out.ObjectMeta)\nout.Stored = codec.Clone(x.Stored)\n";

/// The methods of a kind, and its list.
pub fn code(kind: &Value) -> String {
    let name = text(&kind["kind"]);
    let list = format!("{name}List");
    let spelling = |row: &Value| {
        format!(
            "{{Contract: {}, Other: {}, HasTypedRef: {}}},\n",
            row["contract"], row["other"], row["hasTypedRef"]
        )
    };
    let (declaration, spellings) = match items(&kind["spellings"]).map(spelling).collect::<String>() {
        rows if rows.is_empty() => (String::new(), "nil".to_owned()),
        rows => {
            (format!("var spellingsOf{name} = []codec.Spelling{{\n{rows}}}\n"), format!("spellingsOf{name}"))
        }
    };
    let copy_of_items = format!("x.ListMeta.DeepCopyInto(&out.ListMeta)\n{}", copy_of_list("Items"));
    format!(
        "{}
        // plain{name} has no methods, so encoding/json goes by its fields.
        type plain{name} {name}

        {declaration}
        // MarshalJSON writes x as a cluster stores it.
        func (x {name}) MarshalJSON() ([]byte, error) {{
            return codec.Marshal((*plain{name})(&x), x.Stored, {spellings})
        }}

        // UnmarshalJSON reads any JSON object. What does not fit a field stays in Stored, and Validate reports it.
        func (x *{name}) UnmarshalJSON(data []byte) (err error) {{
            x.Stored, err = codec.Unmarshal(data, (*plain{name})(x), {spellings})
            return err
        }}

        // Validate returns the errors of x as a `contract.Violations`, or nil.
        func (x *{name}) Validate() error {{
            return codec.Validate((*plain{name})(x), x.Stored, {spellings}, GroupVersion.WithKind(\"{name}\"))
        }}

        // GetContract returns `spec.contract`, or nil if x is nil.
        func (x *{name}) GetContract() *{name}Contract {{ return x.GetSpec().GetContract() }}

        // {list} is a list of {name} objects.
        type {list} struct {{
            metav1.TypeMeta `json:\",inline\"`
            metav1.ListMeta `json:\"metadata,omitzero\"`
            Items []{name} `json:\"items\"`
        }}
        {}{}",
        copy_as_object(name),
        copy_methods(&list, &copy_of_items),
        copy_as_object(&list),
    )
}

fn copy_as_object(name: &str) -> String {
    format!(
        "\n// DeepCopyObject implements [runtime.Object].\n\
         func (x *{name}) DeepCopyObject() runtime.Object {{\nif x == nil {{\nreturn nil\n}}\nreturn x.DeepCopy()\n}}\n"
    )
}

/// What a package with these kinds gives to a scheme.
pub fn registration(kinds: &[&Value]) -> String {
    let (group, version) = text(&kinds[0]["apiVersion"]).split_once('/').unwrap_or_default();
    let types: String =
        kinds.iter().map(|kind| format!("&{0}{{}}, &{0}List{{}},\n", text(&kind["kind"]))).collect();
    format!(
        "
        // GroupVersion is the API group and version of this package's kinds.
        var GroupVersion = schema.GroupVersion{{Group: \"{group}\", Version: \"{version}\"}}

        // AddToScheme adds this package's kinds to a scheme.
        func AddToScheme(scheme *runtime.Scheme) error {{
            scheme.AddKnownTypes(GroupVersion,\n{types})
            metav1.AddToGroupVersion(scheme, GroupVersion)
            return nil
        }}
        "
    )
}
