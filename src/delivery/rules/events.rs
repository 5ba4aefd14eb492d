use foldhash::{HashMap, HashSet};

use super::Audit;
use crate::{
    delivery::summary::Facts,
    diagnostic::{FieldPath, Rule, Violation, text::quoted},
    model::resource::Kind,
};

/// Finds each GitHubEvent's repository, in any namespace, and checks that it sends such events.
pub fn subscriptions(audit: &mut Audit<'_>) {
    let mut repositories = HashMap::default();
    // A repository with an event that it sends, or with `None` if its webhooks could not be read.
    let mut subscriptions = HashSet::default();
    for (position, summary) in audit.set.of_kind(Kind::GitRepository) {
        let Facts::GitRepository { repository, events } = &summary.facts else { continue };
        repositories.entry(&**repository).or_insert(position);
        match events {
            Some(events) => subscriptions.extend(events.iter().map(|event| (repository, Some(event)))),
            None => subscriptions.extend([(repository, None)]),
        }
    }

    for (position, summary) in audit.of_kind(Kind::GitHubEvent) {
        let Facts::GitHubEvent { repository, event } = &summary.facts else { continue };
        let is_sent = [Some(event), None].iter().any(|&event| subscriptions.contains(&(repository, event)));
        match repositories.get(&**repository) {
            _ if repository.is_empty() => {}
            // A repository whose name could not be read may be the one.
            None if repositories.contains_key("") => {}
            None => {
                let message =
                    format!("there is no GitRepository for {} in any namespace", quoted(repository));
                let violation =
                    Violation::new(Rule::MissingReference, FieldPath::in_contract("repository"), message)
                        .with_help(
                            "add one with that `owner` and `name` to the input, or correct this field",
                        );
                audit.report_missing(position, violation);
            }
            Some(&source) if !is_sent && !matches!(&**event, "" | "manual") => {
                let message = format!("no webhook of {} sends `{event}` events", audit.id(source));
                let violation =
                    Violation::new(Rule::EventNotSubscribed, FieldPath::in_contract("eventType"), message)
                        .with_help(format!("add `{event}` to the `events` of one of its `webhooks`"));
                audit.report(position, violation, Some((source, FieldPath::in_contract("webhooks"))));
            }
            Some(_) => {}
        }
    }
}
