//! The type of an enum field.

use std::{fmt, marker::PhantomData};

/// A field that holds a value of the enum `E`, or a number that only a later release knows.
///
/// Read the field through its accessor, which applies the default. Set it with its setter, or with `into()`.
///
/// ```
/// use blanketops_contract::{common::v1::DeploymentPhase, environments::v1::DeploymentStatus};
///
/// let status = DeploymentStatus { phase: DeploymentPhase::Ready.into(), ..Default::default() };
/// assert_eq!(status.phase(), DeploymentPhase::Ready);
/// ```
///
/// A value of another enum does not compile.
///
/// ```compile_fail,E0277
/// use blanketops_contract::{common::v1::BuildPhase, environments::v1::DeploymentStatus};
///
/// let status = DeploymentStatus { phase: BuildPhase::Failed.into(), ..Default::default() };
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OpenEnum<E> {
    pub(crate) number: i32,
    enumeration: PhantomData<E>,
}

impl<E> OpenEnum<E> {
    /// Makes the value that has this number in the proto, whether or not this release knows it.
    pub const fn from_number(number: i32) -> Self {
        Self { number, enumeration: PhantomData }
    }

    /// Returns the value's number in the proto, which is 0 for an unset field.
    pub const fn number(self) -> i32 {
        self.number
    }
}

impl<E: Into<i32>> From<E> for OpenEnum<E> {
    fn from(value: E) -> Self {
        Self::from_number(value.into())
    }
}

impl<E: Copy + Into<i32>> PartialEq<E> for OpenEnum<E> {
    fn eq(&self, value: &E) -> bool {
        self.number == (*value).into()
    }
}

impl<E: TryFrom<i32> + fmt::Debug> fmt::Debug for OpenEnum<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match E::try_from(self.number) {
            Ok(value) => value.fmt(f),
            Err(_) => write!(f, "unknown({})", self.number),
        }
    }
}

/// Writes the manifest spelling, or the number if this release knows none.
impl<E: TryFrom<i32> + fmt::Display> fmt::Display for OpenEnum<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match E::try_from(self.number) {
            Ok(value) => value.fmt(f),
            Err(_) => self.number.fmt(f),
        }
    }
}
