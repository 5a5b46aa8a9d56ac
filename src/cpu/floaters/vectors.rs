//! rapier has an older glam than ours. Hulls and forces work in rapier's, and vectors are converted at its edge.

use rapier3d::glamx;

pub fn to_rapier(vector: glam::Vec3) -> glamx::Vec3 {
    vector.to_array().into()
}

pub fn from_rapier(vector: glamx::Vec3) -> glam::Vec3 {
    vector.to_array().into()
}
