use super::Audit;
use crate::{
    delivery::summary::Facts,
    diagnostic::{FieldPath, Rule, Violation},
    model::resource::Kind,
};

pub fn automation(audit: &mut Audit<'_>) {
    for (position, deployment) in audit.of_kind(Kind::Deployment) {
        let Facts::Deployment { automates_images: true } = deployment.facts else { continue };
        for (unit_position, unit) in audit.referred_to(position) {
            let (rule, what) = match &unit.facts {
                Facts::ServiceUnit { static_image, .. } if static_image.contains('@') => {
                    (Rule::PinnedImage, "pins a digest")
                }
                Facts::ServiceUnit { static_image, .. } if !static_image.is_empty() => {
                    (Rule::StaticImage, "names a static image")
                }
                _ => continue,
            };
            let message = format!("images are automated, but {} {what}", unit.id);
            let violation = Violation::new(rule, FieldPath::in_contract("imageAutomation"), message)
                .with_help("turn `imageAutomation` off, or give the unit `type: build`");
            audit.report(position, violation, Some((unit_position, FieldPath::in_contract("image"))));
        }
    }
}
