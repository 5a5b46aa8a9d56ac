#[allow(unused_imports)]
pub use bed::HeightMap;

#[allow(dead_code)]
impl Surface {
    /// The same water over a game's own ground, in place of the bed that was exported.
    pub fn over(mut self, ground: &HeightMap) -> Self {
        self.0.own_bed = Some(ground.clone());
        self.0.fill_grids();
        self.2.limits.take();
        self
    }

    /// From the surface down to the bed, waves included. It is negative on land. `None` where a
    /// mesh has no water, or if no bed was exported or given.
    pub fn bed_depth(&self, xz: Vec2) -> Option<f32> {
        let ground = self.0.own_bed.as_ref().or_else(|| bed::exported())?;
        let depth_m = self.height(xz) - ground.height_from(self.0.host_origin_m, xz);
        depth_m.is_finite().then_some(depth_m)
    }
}
