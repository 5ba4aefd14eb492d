//! Argo CD: its Applications, and the ApplicationSets that generate them.

mod application;
mod application_set;
mod build_variables;
mod clusters;
#[cfg(test)]
mod deletion_tests;
#[cfg(test)]
mod generator_tests;
mod generators;
mod helm;
mod source;
mod templates;
#[cfg(test)]
mod tests;

use super::Tool;

inventory::submit! {
    Tool { owners: &[&application::Application, &application_set::ApplicationSet], inputs: &[] }
}
