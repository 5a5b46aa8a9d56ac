//! rapier has an older glam than ours, so vectors are converted at its edge.

use glam::{Quat, Vec3};
use rapier3d::glamx;
use rapier3d::prelude as rapier;

pub fn to_rapier(vector: Vec3) -> glamx::Vec3 {
    vector.to_array().into()
}

pub fn from_rapier(vector: glamx::Vec3) -> Vec3 {
    vector.to_array().into()
}

/// Where a floater is, in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// Of its model's origin.
    pub position: Vec3,
    pub rotation: Quat,
}

impl Pose {
    /// As a floater's `yaw_deg` is measured, but in radians.
    pub fn yaw(self) -> f32 {
        let astern = self.rotation * Vec3::Z;
        astern.x.atan2(astern.z)
    }

    pub(super) fn of(body: &rapier::RigidBody) -> Self {
        Self {
            position: from_rapier(body.translation()),
            rotation: Quat::from_array(body.rotation().to_array()),
        }
    }

    pub(super) fn to_rapier(self) -> rapier::Pose {
        rapier::Pose::from_parts(
            to_rapier(self.position),
            rapier::Rotation::from_array(self.rotation.to_array()),
        )
    }
}
