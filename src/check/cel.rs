//! Custom rules that are written in CEL.

use std::sync::Arc;

use serde_json::Value;

use super::{
    CustomRule, Findings,
    custom::{PortableRule, Scene},
};
use crate::{
    cel::{CelError, Expression},
    diagnostic::{FieldPath, Rule, Severity, Violation, text::printable},
    manifest::{self, Document},
    model::resource::Kind,
    release::{sensor, with_every_spelling},
};

/// A rule in CEL, from which [`CustomRule::from_cel`] makes one for a checker.
///
/// ```
/// use blanketops_contract::{Kind, check::{CelRule, Checker, CustomRule}};
///
/// let mut rule = CelRule::new("object.spec.contract.size >= 2".parse()?, "one replica is too few");
/// rule.kinds = vec![Kind::ServiceUnit];
/// let checker = Checker::new().rule(CustomRule::from_cel("two-replicas", rule)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CelRule {
    /// The kinds that it looks at. With none, it looks at all.
    ///
    /// A rule for several kinds spares the GitHubEvents of the platform's sensor, which no team can change.
    pub kinds: Vec<Kind>,
    /// Which of those resources it applies to.
    pub when: Option<Expression>,
    /// What must hold.
    pub require: Expression,
    /// The field that a violation points at.
    pub path: FieldPath,
    /// What a violation says.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
    /// The resources that it leaves alone, whatever `when` says.
    spared: Option<Expression>,
}

impl CelRule {
    /// Makes a rule for every resource.
    pub fn new(require: Expression, message: impl Into<String>) -> Self {
        Self {
            kinds: Vec::new(),
            when: None,
            require,
            path: FieldPath::default(),
            message: message.into(),
            help: None,
            spared: None,
        }
    }

    fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.when.iter().chain([&self.require])
    }

    fn portable(&self) -> Option<PortableRule> {
        if self.expressions().any(|expression| expression.needs_environment) {
            return None;
        }
        let unless = self.when.as_ref().map_or("false".to_owned(), |when| format!("!{}", when.enclosed()));
        let spared =
            self.spared.as_ref().map(|spared| format!("{} || ", spared.enclosed())).unwrap_or_default();
        let mut violation = Violation::new(Rule::Custom, self.path.clone(), printable(&self.message));
        violation.help = self.help.as_deref().map(|help| printable(help).into());
        Some(PortableRule {
            expression: format!("{spared}{unless} || {}", self.require.enclosed()),
            inputs: self.expressions().flat_map(|expression| expression.inputs.clone()).collect(),
            violation,
        })
    }

    fn apply(&self, scene: &Scene<'_>, findings: &mut Findings) {
        if self
            .spared
            .as_ref()
            .is_some_and(|spared| spared.holds(scene.object, scene.environment) == Ok(true))
        {
            return;
        }
        let applies = self.when.as_ref().map_or(Ok(true), |when| when.holds(scene.object, scene.environment));
        // As in `!when || require`, either side may decide it though the other fails.
        let holds = match applies {
            Ok(false) => Ok(true),
            Ok(true) => self.require.holds(scene.object, scene.environment),
            Err(reason) => {
                self.require.holds(scene.object, scene.environment).ok().filter(|&holds| holds).ok_or(reason)
            }
        };
        match holds {
            Ok(true) => {}
            Ok(false) => findings.report(&self.path, &self.message).help.clone_from(&self.help),
            // The field that it misses may be the one that could not be read, which has its own error.
            Err(_) if scene.has_gaps => {}
            Err(reason) => {
                let violation =
                    findings.report(&self.path, format!("the rule could not be evaluated: {reason}"));
                violation.severity = Severity::Error;
                violation.help =
                    Some("test a field that may be missing with `has(…)`, or read it with `.?`".to_owned());
            }
        }
    }
}

impl CustomRule {
    /// Makes a rule from CEL.
    ///
    /// An expression that fails on a resource gives an error, whatever the rule's severity.
    ///
    /// # Errors
    ///
    /// Fails for a name that a rule cannot have, and for a field or an enum's value that none of the rule's kinds
    /// has.
    pub fn from_cel(name: &str, mut rule: CelRule) -> Result<Self, CelError> {
        let kinds = if rule.kinds.is_empty() { Kind::ALL.to_vec() } else { rule.kinds.clone() };
        for expression in rule.expressions() {
            Expression::for_kinds(expression.text(), &kinds)?;
        }
        if kinds.len() > 1 && kinds.contains(&Kind::GitHubEvent) {
            rule.spared = Some(sensor::in_cel().parse()?);
        }
        let portable = rule.portable().map(Arc::new);
        let words: Vec<_> = rule.expressions().map(Expression::text).collect();
        let text = format!("{} {}", words.join(" "), rule.path);
        let summary = rule.message.clone();
        let custom = Self::new(name, &summary, Box::new(move |scene, findings| rule.apply(scene, findings)));
        let custom = custom.map_err(|error| CelError(error.to_string()))?;
        Ok(Self { kinds, needs_set: portable.is_none(), portable, text: Some(text.into()), ..custom })
    }
}

/// A resource as an API server hands it to a policy.
pub(super) fn as_stored(document: &Document<'_>, default_namespace: &str) -> Option<Value> {
    let resource = document.resource()?;
    let typed = if document.tree.is_null() { manifest::as_sent(document.parts()?).ok() } else { None };
    let mut data = with_every_spelling(resource.kind(), typed.as_ref().unwrap_or(&document.tree));
    if let Some(metadata) =
        data["metadata"].as_object_mut().filter(|_| resource.metadata().namespace.is_empty())
    {
        metadata.insert("namespace".to_owned(), default_namespace.into());
    }
    // The server drops the status of a manifest that is applied.
    if resource.metadata().uid.is_empty() {
        data.as_object_mut()?.remove("status");
    }
    Some(data)
}
