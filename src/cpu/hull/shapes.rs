//! The hulls of our own floaters. They are coarse, since each vertex is a query at each step.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::forces::Hull;

pub fn block(half_m: Vec3) -> Hull {
    let outline = [[1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1], [1, 0]];
    loft(&[-1.0, 1.0].map(|y| outline.map(|[x, z]| Vec3::new(x as f32, y, z as f32) * half_m)))
}

/// An upright cylinder.
pub fn drum(half_m: Vec3) -> Hull {
    loft(&[-1.0, 1.0].map(|y| circle(1.0, y).map(|point| point * half_m)))
}

pub fn ball(half_m: Vec3) -> Hull {
    let parallels = [0.08, 0.28, 0.5, 0.72, 0.92].map(|share| Vec2::from_angle(PI * share));
    let rings = |scale: Vec3| loft(&parallels.map(|at| circle(at.y, at.x).map(|point| point * scale)));
    rings(half_m * (4.0 / 3.0 * PI / rings(Vec3::ONE).volume_m3()).cbrt())
}

/// A round-bilged dinghy, decked over so that it cannot be swamped.
pub fn boat(half_m: Vec3) -> Hull {
    // From the transom to the stem: z, the beam and the keel's y, as shares of the half size.
    const STATIONS: [[f32; 3]; 5] =
        [[1.0, 0.76, -0.78], [0.2, 1.0, -1.0], [-0.35, 0.85, -1.0], [-0.7, 0.5, -0.85], [-1.0, 0.03, 0.2]];
    // From gunwale to gunwale: the share of the beam, and of the way down to the keel.
    const SECTION: [[f32; 2]; 7] =
        [[1.0, 0.0], [0.9, 0.55], [0.58, 0.88], [0.0, 1.0], [-0.58, 0.88], [-0.9, 0.55], [-1.0, 0.0]];
    loft(&STATIONS.map(|[z, beam, keel]| {
        SECTION.map(|[out, down]| Vec3::new(out * beam, 1.0 + (keel - 1.0) * down, z) * half_m)
    }))
}

/// A level octagon with the area of a circle.
fn circle(radius: f32, y: f32) -> [Vec3; 8] {
    let radius = radius * (PI / 8.0_f32.sqrt()).sqrt();
    std::array::from_fn(|index| {
        let out = Vec2::from_angle(TAU * index as f32 / 8.0) * radius;
        Vec3::new(out.x, y, out.y)
    })
}

/// The skin over a row of rings, closed at both ends.
fn loft<const N: usize>(rings: &[[Vec3; N]]) -> Hull {
    let mut vertices = rings.concat();
    let (last, hub) = (vertices.len() - N, vertices.len());
    vertices.extend([0, rings.len() - 1].map(|ring| rings[ring].iter().sum::<Vec3>() / N as f32));
    let mut indices = Vec::new();
    for (a, b) in (0..N).map(|a| (a, (a + 1) % N)) {
        indices.extend([hub, b, a, hub + 1, last + a, last + b]);
        for (a, b) in (0..last).step_by(N).map(|ring| (ring + a, ring + b)) {
            // Diagonals alternate, which makes its two sides alike.
            let is_odd = a % N % 2 == 1;
            indices.extend(if is_odd {
                [a, b, b + N, a, b + N, a + N]
            } else {
                [a, b, a + N, b, b + N, a + N]
            });
        }
    }
    let indices: Vec<u32> = indices.into_iter().map(|index| index as u32).collect();
    Hull::new(&vertices, &indices).expect("our own shapes are closed")
}
