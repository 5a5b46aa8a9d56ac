//! A model's triangles, as seen along the three axes.

use glam::{USizeVec2, Vec2, Vec3};

use crate::scene::view::Bounds;

pub struct Skin {
    pub bounds: Bounds,
    triangles: Vec<[Vec3; 3]>,
    views: [View; 3],
}

/// The triangles that may cover each square of a picture taken along one axis.
struct View {
    corner: Vec2,
    squares_per_m: Vec2,
    side: usize,
    squares: Vec<Vec<u32>>,
}

/// Where a line along an axis meets a triangle.
pub struct Crossing {
    /// The coordinate on that axis.
    pub at_m: f32,
    pub normal: Vec3,
}

/// The first and last crossing of a line.
#[derive(Clone, Copy)]
pub struct Span(f32, f32);

fn across(point: Vec3, axis: usize) -> Vec2 {
    Vec2::new(point[(axis + 1) % 3], point[(axis + 2) % 3])
}

impl Skin {
    pub fn new(triangles: Vec<[Vec3; 3]>) -> Self {
        let bounds = Bounds::of(triangles.as_flattened().iter().copied());
        Self { bounds, views: [0, 1, 2].map(|axis| View::new(&triangles, bounds, axis)), triangles }
    }

    pub fn crossings(&self, through: Vec3, axis: usize) -> impl Iterator<Item = Crossing> {
        let (view, point) = (&self.views[axis], across(through, axis));
        let square = view.square(point);
        view.squares[square.y * view.side + square.x].iter().filter_map(move |&index| {
            let [a, b, c] = self.triangles[index as usize];
            let (p, q, r) = (across(a, axis) - point, across(b, axis) - point, across(c, axis) - point);
            // Neighbours work out the very same number for the edge that they share, so no line slips between them.
            let (u, v, w) = (q.perp_dot(r), r.perp_dot(p), p.perp_dot(q));
            let is_within = (u >= 0.0 && v >= 0.0 && w >= 0.0) != (u <= 0.0 && v <= 0.0 && w <= 0.0);
            is_within.then(|| Crossing {
                at_m: (u * a[axis] + v * b[axis] + w * c[axis]) / (u + v + w),
                normal: (b - a).cross(c - a).normalize_or(Vec3::AXES[axis]),
            })
        })
    }

    pub fn span(&self, through: Vec3, axis: usize) -> Span {
        let widen = |Span(first, last), Crossing { at_m, .. }| Span(first.min(at_m), last.max(at_m));
        self.crossings(through, axis).fold(Span(f32::MAX, f32::MIN), widen)
    }

    pub fn surrounds(&self, point: Vec3) -> bool {
        self.is_within(point, [0, 1, 2].map(|axis| self.span(point, axis)))
    }

    /// Whether a point is inside, given the spans of the three lines through it. It needs a floor, both sides and one
    /// end, as in a boat with a low transom; or else a roof and four walls.
    pub fn is_within(&self, point: Vec3, spans: [Span; 3]) -> bool {
        let walls = |axis: usize| (spans[axis].0 < point[axis], point[axis] < spans[axis].1);
        let size_m = self.bounds.max - self.bounds.min;
        let (beam, length) = if size_m.x <= size_m.z { (0, 2) } else { (2, 0) };
        let ((floor, roof), (port, starboard), (bow, stern)) = (walls(1), walls(beam), walls(length));
        port && starboard && if floor { bow || stern } else { roof && bow && stern }
    }
}

impl View {
    fn new(triangles: &[[Vec3; 3]], bounds: Bounds, axis: usize) -> Self {
        let extents: Vec<[Vec2; 2]> = (triangles.iter())
            .map(|&[a, b, c]| [across(a.min(b).min(c), axis), across(a.max(b).max(c), axis)])
            .collect();
        let size_m = across(bounds.max - bounds.min, axis).max(Vec2::splat(1e-9));
        let with_side = |side: usize| Self {
            corner: across(bounds.min, axis),
            squares_per_m: side as f32 / size_m,
            side,
            squares: Vec::new(),
        };
        // Long slivers cover many squares, so they get larger ones.
        let fits = |view: &Self| {
            let covered =
                |&[min, max]: &[Vec2; 2]| (view.square(max) - view.square(min) + 1).element_product();
            extents.iter().map(covered).sum::<usize>() <= 16 * extents.len() + 20_000
        };
        let mut view = [256, 64, 16].into_iter().map(with_side).find(fits).unwrap_or_else(|| with_side(4));
        view.squares = vec![Vec::new(); view.side * view.side];
        for (&[min, max], index) in extents.iter().zip(0..) {
            let (first, last) = (view.square(min), view.square(max));
            for row in (first.y..=last.y).map(|y| y * view.side) {
                view.squares[row + first.x..=row + last.x].iter_mut().for_each(|square| square.push(index));
            }
        }
        view
    }

    fn square(&self, point: Vec2) -> USizeVec2 {
        ((point - self.corner) * self.squares_per_m).as_usizevec2().min(USizeVec2::splat(self.side - 1))
    }
}
