//! Which image a unit runs.

use super::{Catalog, Health, ResourceId, references};
use crate::{
    diagnostic::{FieldPath, Violations},
    model::resource::{AsResource, Kind},
    validation::Validate,
};

/// Why a ServiceUnit has no image to run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// The resource is no ServiceUnit.
    #[error("the resource names neither an image nor a Build")]
    NoSource,
    /// The unit is malformed or invalid, or so is the Build whose contract would have to name the image.
    #[error("{resource} is not valid: {violations}")]
    #[non_exhaustive]
    Invalid {
        /// The unit or the Build.
        resource: ResourceId,
        /// What is wrong with it.
        violations: Violations,
    },
    /// The unit is not in the catalog.
    #[error("{0} does not exist")]
    NoSuchUnit(ResourceId),
    /// Its Build is not in the catalog.
    #[error("{0} does not exist")]
    NoSuchBuild(ResourceId),
    /// Its Build has pushed nothing yet.
    #[error("{build} is {health}, and has pushed no image yet")]
    #[non_exhaustive]
    NotBuilt {
        /// The Build.
        build: ResourceId,
        /// How it is doing.
        health: Health,
        /// The image that its contract says it will push.
        image: String,
    },
}

/// One unit of a Deployment, and what it runs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnitImage {
    /// The ServiceUnit.
    pub unit: ResourceId,
    /// Its image, or why it has none.
    pub image: Result<String, ImageError>,
}

impl Catalog {
    /// Returns the image that a ServiceUnit runs: its own, or the last one that its Build pushed.
    ///
    /// A Build that is Ready without naming an image in its status has pushed the one in its contract.
    ///
    /// ```
    /// use blanketops_contract::{delivery::Catalog, environments::v1::ServiceUnit, manifest};
    ///
    /// let unit: ServiceUnit = manifest::from_str("
    /// apiVersion: environments.blanketops.dev/v1
    /// kind: ServiceUnit
    /// metadata: {name: api}
    /// spec: {contract: {type: static, image: nginx, containerPort: 80, size: 1}}
    /// ")?;
    /// assert_eq!(Catalog::new().image_of(&unit)?, "nginx");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the unit is invalid, or its Build is missing, invalid or has pushed nothing yet.
    pub fn image_of(&self, unit: &impl AsResource) -> Result<String, ImageError> {
        if unit.parts().of_type.kind != Kind::ServiceUnit {
            return Err(ImageError::NoSource);
        }
        self.ensure_valid(unit)?;
        match references(unit).into_iter().find(|reference| reference.target.kind == Kind::Build) {
            Some(build) => self.image_pushed_by(build.target),
            None => Ok(unit.parts().view().at("spec.contract.image").text().to_owned()),
        }
    }

    /// Returns the image of each unit that a Deployment names, in its order.
    ///
    /// # Errors
    ///
    /// Fails if a value of the Deployment could not be read, as that might have named a unit.
    pub fn images_of(&self, deployment: &impl AsResource) -> Result<Vec<UnitImage>, Violations> {
        Violations::refuse_errors(deployment.parts().problems.to_vec())?;
        let mut images = Vec::new();
        for reference in references(deployment) {
            if reference.target.kind == Kind::ServiceUnit {
                let unit = self.placed(&reference.target);
                let image = match self.stored(&unit) {
                    Some(stored) => self.image_of(stored),
                    None => Err(ImageError::NoSuchUnit(unit.clone())),
                };
                images.push(UnitImage { unit, image });
            }
        }
        Ok(images)
    }

    fn image_pushed_by(&self, id: ResourceId) -> Result<String, ImageError> {
        let Some(build) = self.stored(&id) else { return Err(ImageError::NoSuchBuild(id)) };
        let parts = build.parts();
        // What it has pushed stays pushed, whatever has become of its contract since.
        let pushed = parts.view().at("status.image").text();
        if !pushed.is_empty() {
            return Ok(pushed.to_owned());
        }
        self.ensure_valid(build)?;
        let planned = parts.view().at("spec.contract.image").text().to_owned();
        let may_name_another = parts.unread.covers(&FieldPath::dotted("status.image"));
        match self.health_of(&id) {
            Health::Ready if !may_name_another => Ok(planned),
            health => Err(ImageError::NotBuilt { build: id, health, image: planned }),
        }
    }

    fn health_of(&self, id: &ResourceId) -> Health {
        self.look_up(id).map_or(Health::Pending, |position| self.summaries[position].observed.health)
    }

    fn ensure_valid(&self, resource: &impl AsResource) -> Result<(), ImageError> {
        let invalid =
            |violations| ImageError::Invalid { resource: self.placed(&ResourceId::of(resource)), violations };
        resource.validate().map_err(invalid)
    }
}
