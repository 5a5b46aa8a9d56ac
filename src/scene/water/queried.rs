//! A water mesh as queries read it: a tree of boxes round its triangles, and places on those.
//!
//! The Rust exports ship this file, so it uses only glam, and the 2021 edition.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

/// Position (3 numbers), normal (3), UV (2), position per U (3) and per V (3), and colour (4).
pub type Attributes = [f32; 18];

const MOST_IN_A_LEAF: usize = 4;

/// The triangles that water lies on, at rest.
#[derive(Debug)]
pub struct WaterMesh {
    vertices: Vec<Attributes>,
    /// A node of the tree holds a run of these, and each of its two children half of that.
    triangles: Vec<[u32; 3]>,
    /// The least and the greatest corner of each node. The root is 1, and the children of n are 2n and 2n + 1.
    boxes: Vec<[Vec3; 2]>,
}

/// A point of a [`WaterMesh`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    corners: [u32; 3],
    /// Of the second and third corners.
    weights: DVec2,
    pub position: DVec3,
    /// Unit vectors in the triangle, square to each other. The second crossed with the first points up.
    pub ways: [Vec3; 2],
    /// How the weights change for each metre along each way.
    rates: [Vec2; 2],
}

impl WaterMesh {
    /// Builds the tree. It panics if an index is not that of a vertex.
    pub fn from_attributes(mut vertices: Vec<Attributes>, indices: &[u32]) -> Self {
        // A default place reads the first.
        vertices.resize(vertices.len().max(1), [0.0; 18]);
        let mut mesh = Self { vertices, triangles: Vec::new(), boxes: Vec::new() };
        let with_centre = |corners: &[u32; 3]| {
            let [a, b, c] = mesh.corners(*corners);
            ((b - a).cross(c - a).length_squared() > 0.0).then(|| (((a + b + c) / 3.0).as_vec3(), *corners))
        };
        let mut triangles: Vec<_> = indices.as_chunks().0.iter().filter_map(with_centre).collect();
        mesh.boxes = vec![[Vec3::ZERO; 2]; 2 * triangles.len().div_ceil(MOST_IN_A_LEAF).next_power_of_two()];
        mesh.split(1, &mut triangles);
        mesh.triangles = triangles.into_iter().map(|(_, corners)| corners).collect();
        mesh
    }

    fn split(&mut self, node: usize, triangles: &mut [(Vec3, [u32; 3])]) {
        self.boxes[node] = if triangles.len() <= MOST_IN_A_LEAF {
            around(triangles.iter().flat_map(|(_, corners)| corners.map(|corner| self.position(corner))))
        } else {
            let [low, high] = around(triangles.iter().map(|(centre, _)| *centre));
            let (axis, middle) = ((high - low).max_position(), triangles.len() / 2);
            triangles.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
            self.split(2 * node, &mut triangles[..middle]);
            self.split(2 * node + 1, &mut triangles[middle..]);
            around(self.boxes[2 * node].into_iter().chain(self.boxes[2 * node + 1]))
        };
    }

    /// The least and the greatest corner of the box round it.
    pub fn bounds(&self) -> [Vec3; 2] {
        self.boxes[1]
    }

    /// Those that have an area, in no particular order.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> + '_ {
        self.triangles.iter().map(|corners| corners.map(|corner| self.position(corner)))
    }

    /// The vertices, and the corners of each of [`Self::triangles`].
    pub fn indexed(&self) -> (&[Attributes], &[[u32; 3]]) {
        (&self.vertices, &self.triangles)
    }

    /// Lists the corners of the triangles, but for those in boxes of the tree that are not wanted.
    pub fn list_within(&self, is_wanted: &dyn Fn([Vec3; 2]) -> bool, list: &mut dyn FnMut([u32; 3])) {
        let (mut pending, mut count) = ([(1, &self.triangles[..]); 32], 1);
        while count > 0 {
            count -= 1;
            let (node, triangles) = pending[count];
            if triangles.len() <= MOST_IN_A_LEAF {
                triangles.iter().for_each(|&corners| list(corners));
            } else if is_wanted(self.boxes[node]) {
                let (first, second) = triangles.split_at(triangles.len() / 2);
                [pending[count], pending[count + 1]] = [(2 * node, first), (2 * node + 1, second)];
                count += 2;
            }
        }
    }

    /// The upward normal of the highest sheet over a place, as it is shaded.
    pub fn rest_normal(&self, xz: Vec2) -> Option<Vec3> {
        let place = self.over(xz.as_dvec2(), f64::INFINITY)?;
        let normal = Vec3::from([3, 4, 5].map(|column| self.attribute(&place, column))).normalize_or_zero();
        Some(normal * normal.dot(place.ways[1].cross(place.ways[0])).signum())
    }

    /// One of the [`Attributes`] at a place.
    pub fn attribute(&self, place: &Place, column: usize) -> f32 {
        let [a, b, c] = place.corners.map(|corner| self.vertices[corner as usize][column]);
        a + place.weights.as_vec2().dot(Vec2::new(b - a, c - a))
    }

    /// Its change for each metre along one of the place's ways.
    pub fn rate(&self, place: &Place, way: usize, column: usize) -> f32 {
        let [a, b, c] = place.corners.map(|corner| self.vertices[corner as usize][column]);
        place.rates[way].dot(Vec2::new(b - a, c - a))
    }

    /// The highest place at an x and z that is lower than `ceiling`.
    pub fn over(&self, xz: DVec2, ceiling: f64) -> Option<Place> {
        let bound = |[low, high]: [DVec3; 2]| match low.y < ceiling && xz.clamp(low.xz(), high.xz()) == xz {
            true => high.y,
            false => f64::NEG_INFINITY,
        };
        let place = self.best(f64::NEG_INFINITY, bound, |corners| {
            // Two triangles work out the same product for the edge that they share, so none is missed between them.
            let [a, b, c] = corners.map(|corner| corner.xz() - xz);
            let areas = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let weights = areas / areas.element_sum();
            let height = weights.dot(corners.map(|corner| corner.y).into());
            (weights.cmpge(DVec3::ZERO).all() && height < ceiling).then_some((height, weights.yz()))
        })?;
        Some(Place { position: DVec3::new(xz.x, place.position.y, xz.y), ..place })
    }

    /// The place that stands highest over a cone whose tip is at an x and z, if any is over `floor` there.
    pub fn overlooking(&self, xz: DVec2, slope: f64, floor: f64) -> Option<Place> {
        let bound = |[low, high]: [DVec3; 2]| high.y - slope * xz.clamp(low.xz(), high.xz()).distance(xz);
        self.best(floor, bound, |corners| {
            let nearest =
                |from: DVec3, edge: DVec3| (xz - from.xz()).dot(edge.xz()) / edge.xz().length_squared();
            best_on_edges(corners, nearest, |point| point.y - slope * point.xz().distance(xz))
        })
    }

    /// The place that a step along the ways leads to, and whether that is in the same triangle. Off the triangle,
    /// it is the nearest to where the step ends.
    pub fn stepped(&self, from: &Place, step: Vec2) -> (Place, bool) {
        let weights = from.weights + (from.rates[0] * step.x + from.rates[1] * step.y).as_dvec2();
        let position = from.position + (from.ways[0] * step.x + from.ways[1] * step.y).as_dvec3();
        if is_inside(weights) {
            return (Place { weights, position, ..*from }, true);
        }
        let closeness = |point: DVec3| -point.distance_squared(position);
        let bound = |[low, high]: [DVec3; 2]| closeness(position.clamp(low, high));
        let nearest = self.best(closeness(from.position), bound, |corners @ [a, b, c]| {
            let weights = weights_of(position - a, [b - a, c - a]);
            if is_inside(weights) {
                return Some((closeness(a + (b - a) * weights.x + (c - a) * weights.y), weights));
            }
            best_on_edges(
                corners,
                |from, edge| (position - from).dot(edge) / edge.length_squared(),
                closeness,
            )
        });
        (nearest.unwrap_or(*from), false)
    }

    /// The place with the highest score over `floor`. `score` gives that of a triangle's best place, with its
    /// weights, and `bound` what no place in a box can beat.
    fn best(
        &self,
        mut floor: f64,
        bound: impl Fn([DVec3; 2]) -> f64,
        score: impl Fn([DVec3; 3]) -> Option<(f64, DVec2)>,
    ) -> Option<Place> {
        let opened = |node: usize, start: usize, end: usize| {
            (
                bound(self.boxes[node].map(|corner| corner.as_dvec3())),
                [node, start, end].map(|index| index as u32),
            )
        };
        let (mut found, mut pending, mut count) = (None, [(0.0, [0; 3]); 32], 0);
        if !self.triangles.is_empty() {
            (pending[0], count) = (opened(1, 0, self.triangles.len()), 1);
        }
        while count > 0 {
            count -= 1;
            let (most, [node, start, end]) = (pending[count].0, pending[count].1.map(|index| index as usize));
            if most > floor && end - start > MOST_IN_A_LEAF {
                let middle = start + (end - start) / 2;
                let (a, b) = (opened(2 * node, start, middle), opened(2 * node + 1, middle, end));
                [pending[count], pending[count + 1]] = if a.0 > b.0 { [b, a] } else { [a, b] };
                count += 2;
            } else if most > floor {
                for &corners in &self.triangles[start..end] {
                    if let Some((score, weights)) = score(self.corners(corners)).filter(|best| best.0 > floor)
                    {
                        (floor, found) = (score, Some((corners, weights)));
                    }
                }
            }
        }
        found.map(|(corners, weights)| self.place(corners, weights))
    }

    /// The point of a triangle with these weights of its second and third corners.
    pub fn place(&self, corners: [u32; 3], weights: DVec2) -> Place {
        let [a, b, c] = self.corners(corners);
        let (edges, first) = ([b - a, c - a], (b - a).normalize());
        let normal = edges[0].cross(edges[1]).normalize();
        let ways = [first, first.cross(if normal.y < 0.0 { -normal } else { normal })];
        Place {
            corners,
            weights,
            position: a + edges[0] * weights.x + edges[1] * weights.y,
            ways: ways.map(|way| way.as_vec3()),
            rates: ways.map(|way| weights_of(way, edges).as_vec2()),
        }
    }

    fn position(&self, vertex: u32) -> Vec3 {
        Vec3::from_slice(&self.vertices[vertex as usize])
    }

    fn corners(&self, corners: [u32; 3]) -> [DVec3; 3] {
        corners.map(|corner| self.position(corner).as_dvec3())
    }
}

fn around(points: impl Iterator<Item = Vec3>) -> [Vec3; 2] {
    points.fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[low, high], point| [low.min(point), high.max(point)])
}

fn is_inside(weights: DVec2) -> bool {
    weights.x >= 0.0 && weights.y >= 0.0 && weights.x + weights.y <= 1.0
}

/// The multiples of two edges whose sum is nearest to a vector.
fn weights_of(vector: DVec3, [first, second]: [DVec3; 2]) -> DVec2 {
    let normal = first.cross(second);
    DVec2::new(vector.cross(second).dot(normal), first.cross(vector).dot(normal)) / normal.length_squared()
}

/// The score and the weights of the best of three points. `along` says how far along each edge to try.
fn best_on_edges(
    corners: [DVec3; 3],
    along: impl Fn(DVec3, DVec3) -> f64,
    score: impl Fn(DVec3) -> f64,
) -> Option<(f64, DVec2)> {
    const WEIGHTS: [DVec2; 3] = [DVec2::ZERO, DVec2::X, DVec2::Y];
    let tried = [(0, 1), (1, 2), (2, 0)].map(|(from, to)| {
        let edge = corners[to] - corners[from];
        let share = along(corners[from], edge);
        // From above, an upright edge has no length.
        let share = if share.is_nan() { f64::from(edge.y > 0.0) } else { share.clamp(0.0, 1.0) };
        (score(corners[from] + edge * share), WEIGHTS[from].lerp(WEIGHTS[to], share))
    });
    tried.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))
}
