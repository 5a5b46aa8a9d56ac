//! Hulls, and the forces on them. None of it needs a physics engine.

mod forces;
mod shapes;
mod vessel;
mod wrap;

use glam::Vec3;

pub use forces::{Body, Drag, Forces, Hull, HullError};
#[cfg(feature = "floaters")]
pub use forces::{GRAVITY_M_S2, WATER_KG_M3};
pub use vessel::Vessel;

use super::query::{Surface, SurfacePoint};

impl Hull {
    /// A closed hull of about 250 triangles round any model, however it is wound, split or open at the top.
    /// Masts and sails are left out.
    pub fn around(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Result<Self, HullError> {
        Ok(wrap::wrap(triangles.into_iter().collect())?.hull)
    }
}

impl Surface {
    /// What the water does to a hull over the step that starts at `seconds`. Apply the result as it is, with gravity.
    /// A `step_s` of 0 gives the forces at this instant, which are not safe to integrate.
    ///
    /// ```
    /// use glam::Vec3;
    /// use tideforge::Surface;
    /// use tideforge::surface::Hull;
    ///
    /// let sea = Surface::open("mirror_lake")?;
    /// let corners = [[-1.0, 0.5, 1.0], [1.0, 0.5, 1.0], [0.0, 0.5, -2.0], [0.0, -0.5, 0.0]].map(Vec3::from);
    /// let mut hull = Hull::new(&corners, &[0, 3, 1, 1, 3, 2, 2, 3, 0])?;
    /// let (mut body, step_s) = (hull.body(0.125), 0.02);
    /// for step in 0..500 {
    ///     let forces = sea.hull_forces(&mut hull, &body, 0.02 * f64::from(step), step_s);
    ///     body.velocity += (forces.force / body.mass_kg - Vec3::Y * 9.81) * step_s;
    ///     body.position += body.velocity * step_s;
    /// }
    /// // An eighth of a pyramid is half of its height.
    /// assert!(body.position.y.abs() < 0.05);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn hull_forces(&self, hull: &mut Hull, body: &Body, seconds: f64, step_s: f32) -> Forces {
        hull.forces(body, step_s, self.lies_level(), |places, water| {
            self.points_at_depth(places, seconds, water)
        })
    }

    pub(super) fn lies_level(&self) -> bool {
        forces::is_level(self.mesh().iter().flat_map(|mesh| mesh.bounds()).map(|corner| corner.y))
    }
}
