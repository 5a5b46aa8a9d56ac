#[allow(unused_imports)]
pub use hull::{Body, Drag, Forces, Hull, HullError};

#[allow(dead_code)]
impl Surface {
    /// What the water does to a hull over a step that starts now. Apply the result as it is, with gravity.
    /// A `step_s` of 0 gives the forces at this instant, which are not safe to integrate.
    pub fn hull_forces(&self, hull: &mut Hull, body: &Body, step_s: f32) -> Forces {
        static LIES_LEVEL: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
            let vertices = Surface::triangles().unwrap_or_default().0;
            hull::is_level(vertices.iter().map(|vertex| vertex[1]))
        });
        hull.forces(body, step_s, *LIES_LEVEL, |places, water| {
            for (point, &place) in water.iter_mut().zip(places) {
                *point = self.at_depth(place);
            }
        })
    }
}
