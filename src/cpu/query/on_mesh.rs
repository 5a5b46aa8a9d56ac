//! Queries on a mesh: a [`Hunt`] for each point, whose steps are worked out a block at a time.

use std::ops::Range;

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use pulp::Simd;

use super::answers::{Particles, Query};
use super::hunt::Hunt;
use super::routines::SEARCH;
use crate::compile::queries::MeshRead;
use crate::cpu::vector::{Block, Job, MOST_LANES};
use crate::scene::water::queried::WaterMesh;

pub struct OnMesh<'a> {
    pub query: Query<'a>,
    pub mesh: &'a WaterMesh,
    /// Where the mesh's origin is.
    pub shift: DVec3,
    pub sways: bool,
    /// By register.
    pub reads: &'a [MeshRead],
    pub hunts: &'a mut Vec<Hunt>,
}

impl OnMesh<'_> {
    fn load<S: Simd, const N: usize>(&self, block: &mut Block<S, N>, xz: &[Vec2]) {
        let (mesh, hunts) = (self.mesh, self.hunts.as_slice());
        for (register, &read) in (0..).zip(self.reads) {
            match read {
                MeshRead::Attribute { column: axis @ 0..3 } => {
                    let shift = self.shift[axis];
                    block.load(register, hunts, |hunt| (hunt.place.position[axis] + shift) as f32);
                }
                MeshRead::Attribute { column } => {
                    block.load(register, hunts, |hunt| mesh.attribute(&hunt.place, column));
                }
                MeshRead::Rate { way, column } => {
                    block.load(register, hunts, |hunt| mesh.rate(&hunt.place, way, column));
                }
                MeshRead::Target(axis) => block.load(register, xz, |xz| xz[axis]),
                MeshRead::LastStep(way) => block.load(register, hunts, |hunt| hunt.last_step(way)),
                MeshRead::Depth => {}
            }
        }
    }
}

impl Job for OnMesh<'_> {
    fn block<S: Simd, const N: usize>(&mut self, block: &mut Block<S, N>, points: Range<usize>) {
        let (mesh, xz) = (self.mesh, &self.query.xz[points.clone()]);
        let on_mesh = xz.iter().map(|xz| xz.as_dvec2() - self.shift.xz());
        self.hunts.clear();
        self.hunts.reserve(MOST_LANES);
        self.hunts.extend(on_mesh.zip(points.clone()).map(|(xz, point)| match self.query.particles {
            Particles::There => Hunt::new(mesh, xz, self.sways),
            Particles::Resting => Hunt::ended(mesh.over(xz, f64::INFINITY)),
            Particles::Placed(places) => Hunt::ended(Some(places[point])),
        }));
        self.load(block, xz);
        while self.hunts.iter().any(Hunt::goes_on) {
            let outputs = block.run(SEARCH);
            for (lane, hunt) in self.hunts.iter_mut().enumerate().filter(|(_, hunt)| hunt.goes_on()) {
                let [along, across, is_long, x, y, z] =
                    std::array::from_fn(|i| block.numbers(outputs[i])[lane]);
                hunt.step(mesh, Vec2::new(along, across), is_long != 0.0, Vec3::new(x, y, z));
            }
            self.load(block, xz);
        }
        self.query.answers.read(block, points.clone());
        for (point, _) in points.zip(self.hunts.iter()).filter(|(_, hunt)| !hunt.has_found()) {
            self.query.answers.set_dry(point, self.query.xz[point]);
        }
    }
}
