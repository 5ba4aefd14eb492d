//! Changes the patches that name a key or a version of a resource, together with that resource.

use std::collections::{BTreeMap, BTreeSet};

use blanketops_contract::{
    FieldPath, Release,
    check::{Input, TextEdit},
    manifest::{Document, Source},
    transcode::{Conversion, Converted},
};
use serde_json::Value;

use super::Draft;
use crate::{
    data::{below, items, name_of, text},
    files::{File, Location, Part, paths},
    findings::Workspace,
    tools::kustomize::{Applied, Body, Target},
};

/// A key that gets another name or place, by the pointers of both in a resource.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    pub from: String,
    pub to: String,
}

/// What becomes of a resource, as far as a patch must follow.
#[derive(Clone, Default)]
pub struct Rename {
    pub moves: Vec<Move>,
    /// Its old and its new `apiVersion`.
    pub api_version: Option<[String; 2]>,
    /// Whether a patch that is a resource itself is converted as one.
    pub converts: bool,
}

/// One change to one document.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Amendment {
    pub file: File,
    document: usize,
    /// For a patch that is written in that document, the pointer of its text and its position in that.
    inline: Option<(String, usize)>,
    operation: Operation,
}

/// Amendments are sorted, so operations are made in the order of these variants.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Operation {
    Convert,
    Move(Move),
    Set { pointer: String, text: String },
}

impl Amendment {
    fn new(file: &File, document: usize, operation: Operation) -> Self {
        Self { file: file.clone(), document, inline: None, operation }
    }
}

impl Rename {
    /// The spellings and the version in which a resource differs from what it was.
    pub fn between(before: &Value, after: &Value) -> Self {
        let mut moves = BTreeSet::new();
        for pair in SPELLINGS.iter() {
            for [from, to] in [[&pair[0], &pair[1]], [&pair[1], &pair[0]]] {
                if before.pointer(from).is_some()
                    && after.pointer(from).is_none()
                    && after.pointer(to).is_some()
                {
                    moves.insert(Move { from: from.clone(), to: to.clone() });
                }
            }
        }
        let versions = [before, after].map(|resource| text(&resource["apiVersion"]).to_owned());
        let api_version = (versions[0] != versions[1]).then_some(versions);
        Self { moves: moves.into_iter().collect(), api_version, converts: false }
    }

    /// The words by which something can name what is renamed.
    pub fn old_words(&self) -> impl Iterator<Item = &str> {
        let old =
            self.moves.iter().map(|moved| &moved.from).chain(self.api_version.iter().map(|[old, _]| old));
        old.filter_map(|name| name.rsplit('/').next())
    }

    /// The amendments of one document, which is a resource or a patch.
    pub fn amend_document(&self, file: &File, document: usize, data: &Value) -> Vec<Amendment> {
        self.operations_on(data).into_iter().map(|one| Amendment::new(file, document, one)).collect()
    }

    pub fn amend_patch(&self, patch: &Applied<'_>) -> Vec<Amendment> {
        let listed = patch.listed;
        let mut amendments = Vec::new();
        if let Some(file) = &listed.file {
            amendments = self.amend_document(file, patch.document, patch.data);
        }
        let Location { file, part: Part::Field { document, pointer: holder, .. } } = &listed.listed_in else {
            return amendments;
        };
        if let Body::Inline { pointer, .. } = &listed.patch.body {
            let inline = Some((format!("{holder}{pointer}"), patch.document));
            let of_patch = self.amend_document(file, *document, patch.data).into_iter();
            amendments.extend(of_patch.map(|amendment| Amendment { inline: inline.clone(), ..amendment }));
        }
        if let Some([old, new]) =
            self.api_version.as_ref().map(|versions| versions.each_ref().map(|text| version_of(text)))
            && listed.patch.target.as_ref().is_some_and(|target| target.version() == old)
        {
            let pointer = format!("{holder}{}/target/version", listed.patch.entry);
            let operation = Operation::Set { pointer, text: new.to_owned() };
            amendments.push(Amendment::new(file, *document, operation));
        }
        amendments
    }

    fn operations_on(&self, patch: &Value) -> Vec<Operation> {
        let mut operations = Vec::new();
        if self.converts && patch.get("apiVersion").is_some() {
            operations.push(Operation::Convert);
        }
        if let Some([old, new]) = &self.api_version
            && patch["apiVersion"] == **old
        {
            operations.push(Operation::Set { pointer: "/apiVersion".to_owned(), text: new.clone() });
        }
        for moved in &self.moves {
            if patch.pointer(&moved.from).is_some() {
                operations.push(Operation::Move(moved.clone()));
            }
            for (index, step) in items(patch).iter().enumerate() {
                operations.extend(moved.in_json_patch(index, step));
            }
        }
        operations
    }
}

/// The amendments of a patch that selects a resource by its name, when that changes.
pub fn of_name(patch: &Applied<'_>, old: &str, new: &str) -> Vec<Amendment> {
    let set = |pointer: String| Operation::Set { pointer, text: new.to_owned() };
    let listed = patch.listed;
    let own = (name_of(patch.data) == old).then(|| set("/metadata/name".to_owned()));
    let mut amendments = Vec::new();
    if let Some((file, own)) = listed.file.as_ref().zip(own.clone()) {
        amendments.push(Amendment::new(file, patch.document, own));
    }
    let Location { file, part: Part::Field { document, pointer: holder, .. } } = &listed.listed_in else {
        return amendments;
    };
    if let (Body::Inline { pointer, .. }, Some(own)) = (&listed.patch.body, own) {
        let inline = Some((format!("{holder}{pointer}"), patch.document));
        amendments.push(Amendment { inline, ..Amendment::new(file, *document, own) });
    }
    // The name may have the prefix of a lower layer.
    if let Some(name) = listed.patch.target.as_ref().and_then(Target::only_name) {
        let pointer = format!("{holder}{}/target/name", listed.patch.entry);
        amendments.push(Amendment::new(
            file,
            *document,
            Operation::Set { pointer, text: name.replacen(old, new, 1) },
        ));
    }
    amendments
}

/// The pointers of both spellings of each field that has two.
static SPELLINGS: std::sync::LazyLock<BTreeSet<[String; 2]>> = std::sync::LazyLock::new(|| {
    let notes = Release::ALL.iter().flat_map(|release| release.notes());
    notes.filter_map(|note| Some([note.path.to_pointer(), note.spelled?.to_pointer()])).collect()
});

fn version_of(api_version: &str) -> &str {
    api_version.rsplit('/').next().unwrap_or_default()
}

impl Move {
    /// One operation of a JSON patch may name the key in its paths, or have it in its value.
    fn in_json_patch(&self, index: usize, step: &Value) -> Vec<Operation> {
        let mut operations = Vec::new();
        for key in ["path", "from"] {
            if let Some(rest) = below(text(&step[key]), &self.from) {
                let text = format!("{}{rest}", self.to);
                operations.push(Operation::Set { pointer: format!("/{index}/{key}"), text });
            }
        }
        let path = text(&step["path"]);
        if let Some((from, to)) = below(&self.from, path).zip(below(&self.to, path))
            && step["value"].pointer(from).is_some()
        {
            let [from, to] = [from, to].map(|inner| format!("/{index}/value{inner}"));
            operations.push(Operation::Move(Self { from, to }));
        }
        operations
    }
}

/// Makes the amendments in a draft, as far as it can. The proof shows whether one that it cannot make was needed.
pub fn apply(
    amendments: &BTreeSet<&Amendment>,
    conversion: Option<Conversion>,
    workspace: &Workspace,
    draft: &mut Draft,
) {
    let amendments: Vec<_> = amendments.iter().copied().collect();
    for of_file in amendments.chunk_by(|a, b| a.file == b.file) {
        let file = &of_file[0].file;
        if workspace.options.projects.covers(&file.path) || paths::split_revision(&file.path).is_some() {
            continue;
        }
        let mut own = Operations::new();
        let mut inline = BTreeMap::<_, Operations<'_>>::new();
        for Amendment { document, inline: place, operation, .. } in of_file {
            let operations = match place {
                Some((pointer, inner)) => {
                    inline.entry((*document, pointer.as_str())).or_default().entry(*inner)
                }
                None => own.entry(*document),
            };
            operations.or_default().push(operation);
        }
        let text = draft.text(&file.path).unwrap_or_else(|| file.text().into());
        draft.apply(&file.path, file.input.name(), &text, &edits_for(&own, &text, conversion));
        if !inline.is_empty() {
            let text = draft.text(&file.path).unwrap_or(text);
            draft.apply(&file.path, file.input.name(), &text, &inline_edits(&inline, &text, conversion));
        }
    }
}

/// The operations on each document, by its position.
type Operations<'a> = BTreeMap<usize, Vec<&'a Operation>>;

/// By the position of the document that holds each patch, and the pointer of its text.
type InlinePatches<'a> = BTreeMap<(usize, &'a str), Operations<'a>>;

fn edits_for(operations: &Operations<'_>, text: &str, conversion: Option<Conversion>) -> Vec<TextEdit> {
    let mut positions = 0..;
    let edits = Source::new(text).edits(|document| {
        for operation in positions.next().and_then(|position| operations.get(&position)).into_iter().flatten()
        {
            operate(operation, document, conversion);
        }
    });
    edits.unwrap_or_default()
}

fn operate(operation: &Operation, document: &mut Document<'_>, conversion: Option<Conversion>) {
    match (operation, conversion) {
        (Operation::Move(Move { from, to }), _) => {
            _ = document.move_value(&FieldPath::from_pointer(from), &FieldPath::from_pointer(to))
        }
        (Operation::Set { pointer, text }, _) => {
            _ = document.set_text(&FieldPath::from_pointer(pointer), text)
        }
        (Operation::Convert, Some(conversion)) => {
            // What a patch would lose has not been asked about, so such a patch stays as it is.
            let mut converted = document.clone();
            let mut cost = Converted::default();
            conversion.apply(&mut converted, true, &mut cost);
            if cost.dropped.is_empty() {
                *document = converted;
            }
        }
        (Operation::Convert, None) => {}
    }
}

fn inline_edits(patches: &InlinePatches<'_>, holder: &str, conversion: Option<Conversion>) -> Vec<TextEdit> {
    let outlines = Input::unchecked("", Source::new(holder)).outlines();
    let mut edits = Vec::new();
    for (&(document, pointer), operations) in patches {
        let Some(outline) = outlines.get(document) else { continue };
        let Some(old) = outline.data.pointer(pointer).and_then(Value::as_str) else { continue };
        let Some(new) =
            TextEdit::applied(&edits_for(operations, old, conversion), old).filter(|new| new != old)
        else {
            continue;
        };
        let bytes = outline.bytes_of(&FieldPath::from_pointer(pointer));
        edits.extend(respelled_string(holder, bytes, old, &new));
    }
    edits
}

/// The edit that makes a string of YAML spell a new text, in its old style if that is a plain one.
fn respelled_string(holder: &str, bytes: std::ops::Range<usize>, old: &str, new: &str) -> Option<TextEdit> {
    let written = holder.get(bytes.clone())?;
    if written.starts_with(['"', '\'']) && !written.contains(old) {
        return Some(TextEdit::new(bytes, Value::from(new).to_string()));
    }
    // A literal block has the lines of the text, each with the block's indentation before it.
    let line_start = holder[..bytes.start].rfind('\n').map_or(0, |at| at + 1);
    let margin = &holder[line_start..bytes.start];
    let line_end = if written.contains("\r\n") { "\r\n" } else { "\n" };
    let in_block =
        |text: &str| text.trim_end().lines().collect::<Vec<_>>().join(&format!("{line_end}{margin}"));
    let start = bytes.start + written.find(&in_block(old))?;
    Some(TextEdit::new(start..start + in_block(old).len(), in_block(new)))
}
