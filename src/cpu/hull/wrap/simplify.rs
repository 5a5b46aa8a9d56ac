//! Fewer triangles, by collapsing the edges that matter least. No collapse can open a closed mesh.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;

use super::quadric::Quadric;

/// The cost of a long edge, even on a flat face. It keeps vertices spread out, for they are what feels the waves.
const LENGTH_COST: f64 = 2e-3;

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: DVec3,
    /// Of the part of the model that it stands for.
    pub planes: Quadric,
}

pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[usize; 3]>,
}

fn is_whole([a, b, c]: [usize; 3]) -> bool {
    a != b && b != c && c != a
}

impl Mesh {
    pub fn simplify(&mut self, most_triangles: usize) {
        let volume_m3 = self.volume_m3();
        let mut fans = vec![Vec::new(); self.vertices.len()];
        for (index, triangle) in self.triangles.iter().enumerate() {
            triangle.iter().for_each(|&vertex| fans[vertex].push(index));
        }
        // An offer is stale once either of its ends has changed. Costs are positive, so their bits sort as they do.
        let mut changes = vec![0_u32; self.vertices.len()];
        let offer = |mesh: &Self, changes: &[u32], a: usize, b: usize| {
            Reverse((mesh.merged(a, b).1.to_bits(), a, b, changes[a] + changes[b]))
        };
        let edges =
            self.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).filter(|(a, b)| a < b);
        let mut offers: BinaryHeap<_> = edges.map(|(a, b)| offer(self, &changes, a, b)).collect();
        let mut count = self.triangles.len();
        while count > most_triangles
            && let Some(Reverse((_, a, b, seen))) = offers.pop()
        {
            if seen != changes[a] + changes[b] {
                continue;
            }
            let (vertex, _) = self.merged(a, b);
            let mut fan = [fans[a].as_slice(), &fans[b]].concat();
            fan.retain(|&index| is_whole(self.triangles[index]));
            fan.sort_unstable();
            fan.dedup();
            if fan.iter().any(|&index| self.would_fold(self.triangles[index], [a, b], vertex.position)) {
                continue;
            }
            self.vertices[a] = vertex;
            changes[a] += 1;
            changes[b] += 1;
            count -= fan.len();
            fan.retain(|&index| {
                self.triangles[index] = self.triangles[index].map(|end| if end == b { a } else { end });
                is_whole(self.triangles[index])
            });
            count += fan.len();
            let mut ring: Vec<usize> = fan.iter().flat_map(|&index| self.triangles[index]).collect();
            ring.sort_unstable();
            ring.dedup();
            offers.extend(ring.into_iter().filter(|&end| end != a).map(|end| offer(self, &changes, a, end)));
            fans[a] = fan;
        }
        self.tidy();

        // Flat faces cut inside a round hull.
        let growth = (volume_m3 / self.volume_m3()).cbrt();
        let middle =
            self.vertices.iter().map(|vertex| vertex.position).sum::<DVec3>() / self.vertices.len() as f64;
        self.vertices.iter_mut().for_each(|vertex| vertex.position = middle.lerp(vertex.position, growth));
    }

    fn volume_m3(&self) -> f64 {
        let corners =
            self.triangles.iter().map(|triangle| triangle.map(|index| self.vertices[index].position));
        corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    }

    /// The vertex that would replace two, and what that would cost.
    fn merged(&self, a: usize, b: usize) -> (Vertex, f64) {
        let (a, b) = (&self.vertices[a], &self.vertices[b]);
        let planes = a.planes.plus(&b.planes);
        let length_m2 = a.position.distance_squared(b.position);
        let mut position = planes.best_near(a.position.midpoint(b.position));
        let mut error = planes.error(position);
        // A corner stays exactly where it is.
        for end in [a.position, b.position] {
            if planes.error(end) < 0.5 * error - 1e-12 * length_m2 * length_m2 {
                (position, error) = (end, planes.error(end));
            }
        }
        (Vertex { position, planes }, error.max(0.0) + LENGTH_COST * length_m2 * length_m2)
    }

    /// Whether a triangle that outlives a collapse would be turned over by it.
    fn would_fold(&self, triangle: [usize; 3], ends: [usize; 2], to: DVec3) -> bool {
        let area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a);
        let before = triangle.map(|index| self.vertices[index].position);
        let after =
            triangle.map(|index| if ends.contains(&index) { to } else { self.vertices[index].position });
        let (before, after) = (area(before), area(after));
        // A sliver's normal means nothing.
        before.dot(after) < 0.0 && before.length_squared() > 1e-4 * after.length_squared()
    }

    /// Drops collapsed triangles, and the vertices that are no longer used.
    fn tidy(&mut self) {
        self.triangles.retain(|&triangle| is_whole(triangle));
        let (mut kept, mut numbers) = (Vec::new(), vec![None; self.vertices.len()]);
        for index in self.triangles.as_flattened_mut() {
            *index = *numbers[*index].get_or_insert_with(|| {
                kept.push(self.vertices[*index]);
                kept.len() - 1
            });
        }
        self.vertices = kept;
    }
}
