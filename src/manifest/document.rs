//! One document: its data, the typed value read from it, and what could not be read.

use super::{
    DocumentId,
    decode::Decoder,
    duplicates,
    identify::{self, Identity},
};
use crate::{
    diagnostic::{Diagnostic, FieldPath, Rule, Trail, Unread, Violation},
    model::{
        reflect::{Reflect, Section},
        resource::{AnyResource, AsResource, Kind, Parts, Version},
    },
    syntax::{Data, Locator, Node, Parsed, Source},
};

/// One document of a [`Source`], or one item of a List.
///
/// It keeps its data beside the typed resource, so writing it loses nothing that the types cannot hold.
#[derive(Clone, Debug)]
pub struct Document<'a> {
    pub(crate) id: DocumentId,
    pub(crate) source: Option<&'a Source<'a>>,
    pub(crate) tree: Node<'a>,
    pub(crate) content: Content,
    pub(crate) problems: Vec<Violation>,
    pub(crate) unread: Unread,
}

#[derive(Clone, Debug)]
pub enum Content {
    Resource(AnyResource),
    /// A strata manifest, and the paths of the keys that only its other shape has.
    #[cfg(feature = "strata")]
    Record(crate::model::record::Manifest, Vec<FieldPath>),
    /// Meant for this contract, but wrongly named. It may have a stand-in, to which others can refer.
    Misnamed(Option<AnyResource>),
    /// Another tool's.
    Other,
    Unreadable,
}

impl<'a> Document<'a> {
    pub(crate) fn from_tree(tree: Parsed<Node<'a>>) -> Self {
        tree.map_or_else(|problem| Self::unreadable(*problem), Self::read)
    }

    pub(super) fn read(tree: Node<'a>) -> Self {
        let mut document = Self::holding(tree, Content::Other);
        match identify::identify(&document.tree) {
            Identity::Resource(of_type) => {
                let mut resource = (of_type.new)();
                document.decode(resource.message_mut(), Section::Envelope);
                document.content = Content::Resource(resource);
            }
            #[cfg(feature = "strata")]
            Identity::Record(manifest) => document.read_record(manifest),
            Identity::Misnamed(kind, violations) => {
                let mut locator = Locator::new(&document.tree);
                document.problems.extend(violations.into_iter().map(|violation| locator.place(violation)));
                document.content = Content::Misnamed(kind.map(|kind| document.stand_in(kind)));
            }
            Identity::Other if identify::names_our_group(&document.tree) => {
                if let Some(problem) = duplicates::first_at_top(&document.tree) {
                    return Self::unreadable(problem);
                }
            }
            Identity::Other => {}
        }
        document
    }

    pub(crate) fn unreadable(problem: Violation) -> Self {
        Self { problems: vec![problem], ..Self::holding(Data::Null.into(), Content::Unreadable) }
    }

    /// A resource that came without a manifest.
    #[cfg(feature = "grpc")]
    pub(crate) fn typed(resource: AnyResource) -> Self {
        Self::holding(Data::Null.into(), Content::Resource(resource))
    }

    pub(crate) fn holding(tree: Node<'a>, content: Content) -> Self {
        Self {
            id: DocumentId::default(),
            source: None,
            tree,
            content,
            problems: Vec::new(),
            unread: Unread::default(),
        }
    }

    pub(crate) fn decode(&mut self, target: &mut dyn Reflect, section: Section) {
        duplicates::remove(&mut self.tree, Some(target.table()), &mut self.problems);
        let mut decoder =
            Decoder { root: target.table(), problems: &mut self.problems, unread: &mut self.unread };
        decoder.message(&self.tree, target, section, &Trail::Root);
    }

    fn stand_in(&mut self, kind: Kind) -> AnyResource {
        let mut resource = (kind.in_version(Version::V1alpha1).new)();
        let metadata = |key| self.tree.get("metadata")?.text_at(key).map(str::to_owned);
        resource.metadata_mut().name = metadata("name").unwrap_or_default();
        resource.metadata_mut().namespace = metadata("namespace").unwrap_or_default();
        self.unread.insert(FieldPath::dotted("spec"));
        resource
    }

    /// Returns the resource, if the document is one. What [`problems`](Self::problems) names is unset in it.
    pub fn resource(&self) -> Option<&AnyResource> {
        if let Content::Resource(resource) = &self.content { Some(resource) } else { None }
    }

    /// Whether it parsed, and is either another tool's or of a kind and version that this release knows.
    pub fn is_readable(&self) -> bool {
        !matches!(self.content, Content::Unreadable | Content::Misnamed(_))
    }

    /// Returns what could not be read into the typed value.
    pub fn problems(&self) -> Vec<Diagnostic> {
        self.problems.iter().map(|problem| self.diagnostic(problem.clone())).collect()
    }

    /// Returns the paths of the keys that were written twice. Only their last values are kept.
    pub fn overwritten(&self) -> Vec<FieldPath> {
        let repeats = self.problems.iter().filter(|problem| problem.rule == Rule::DuplicateKey);
        repeats.map(|problem| problem.path.clone()).collect()
    }

    pub(crate) fn diagnostic(&self, violation: Violation) -> Diagnostic {
        Diagnostic { location: self.source.map(|source| source.location(violation.span())), violation }
    }

    /// The resource or its stand-in.
    pub(crate) fn parts(&self) -> Option<Parts<'_>> {
        let (Content::Resource(resource) | Content::Misnamed(Some(resource))) = &self.content else {
            return None;
        };
        Some(Parts { unread: &self.unread, ..resource.parts() })
    }
}
