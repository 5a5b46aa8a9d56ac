//! Triangles in a tree of boxes, to find those near a place.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::scene::view::Bounds;

const LEAF_TRIANGLES: usize = 16;

/// Something, and where its middle is.
pub(super) type Placed<T> = (Vec3, T);

/// Halves `items` across their longest side, again and again, down to runs of at most `most`.
pub(super) fn cluster<T>(items: &mut [Placed<T>], most: usize, each: &mut impl FnMut(&[Placed<T>])) {
    if items.len() <= most {
        return each(items);
    }
    // A few of them show the longest side well enough.
    let sample = Bounds::of(items.iter().step_by(1 + items.len() / 61).map(|item| item.0));
    let (axis, middle) = ((sample.max - sample.min).max_position(), items.len() / 2);
    items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = items.split_at_mut(middle);
    cluster(low, most, each);
    cluster(high, most, each);
}

/// The runs of triangles in the two halves of a run, each with its place in the tree.
fn halves(node: usize, run: Range<usize>) -> Option<[(usize, Range<usize>); 2]> {
    let middle = run.start + run.len() / 2;
    (run.len() > LEAF_TRIANGLES).then_some([(2 * node, run.start..middle), (2 * node + 1, middle..run.end)])
}

pub struct Solids {
    triangles: Vec<[Vec3; 3]>,
    /// The root is at 1.
    boxes: Vec<Bounds>,
}

impl Solids {
    pub fn new(triangles: Vec<[Vec3; 3]>) -> Self {
        let mut order: Vec<_> = triangles.iter().map(|[a, b, c]| a + b + c).zip(0_u32..).collect();
        cluster(&mut order, LEAF_TRIANGLES, &mut |_| ());
        let triangles: Vec<_> = order.into_iter().map(|(_, index)| triangles[index as usize]).collect();
        let nodes = 2 * triangles.len().div_ceil(LEAF_TRIANGLES).next_power_of_two();
        let mut solids = Self { triangles, boxes: vec![Bounds::of([]); nodes] };
        solids.enclose(1, 0..solids.triangles.len());
        solids
    }

    fn enclose(&mut self, node: usize, run: Range<usize>) -> Bounds {
        self.boxes[node] = match halves(node, run.clone()) {
            Some([low, high]) => self.enclose(low.0, low.1).with(self.enclose(high.0, high.1)),
            None => Bounds::of(self.triangles[run].as_flattened().iter().copied()),
        };
        self.boxes[node]
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().copied()
    }

    /// The triangles whose own boxes meet this one.
    pub fn near(&self, place: Bounds) -> impl Iterator<Item = [Vec3; 3]> {
        let mut open = vec![(1, 0..self.triangles.len())];
        let leaves = std::iter::from_fn(move || {
            loop {
                let (node, run) = open.pop()?;
                match halves(node, run.clone()) {
                    _ if !self.boxes[node].meets(place) => {}
                    Some(halves) => open.extend(halves),
                    None => return Some(&self.triangles[run]),
                }
            }
        });
        leaves.flatten().copied().filter(move |&corners| Bounds::of(corners).meets(place))
    }

    /// The world y of every triangle over or under a place, in no order.
    pub fn heights_m(&self, at: Vec2) -> impl Iterator<Item = f32> {
        let column = Bounds { min: Vec3::new(at.x, f32::MIN, at.y), max: Vec3::new(at.x, f32::MAX, at.y) };
        self.near(column).filter_map(move |corners| {
            // Neighbours work out the edge between them alike, so no place falls between the two.
            let [a, b, c] = corners.map(|corner| corner.xz().as_dvec2() - at.as_dvec2());
            let areas = glam::DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let shares = areas / areas.element_sum();
            let heights_m = Vec3::from(corners.map(|corner| corner.y)).as_dvec3();
            (shares.is_finite() && shares.min_element() >= 0.0).then(|| shares.dot(heights_m) as f32)
        })
    }
}
