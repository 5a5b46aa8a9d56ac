//! Which nodes of a grid are inside a model.

use glam::{USizeVec3, Vec3};

use super::skin::{Skin, Span};
use crate::scene::view::Bounds;

/// A seam may be a node wide for each so many across the lattice.
const SEAM_CELLS: usize = 64;

/// Its outermost nodes are all outside.
pub struct Lattice {
    /// In nodes.
    pub size: USizeVec3,
    pub cell_m: Vec3,
    origin: Vec3,
    is_inside: Vec<bool>,
}

impl Lattice {
    pub fn filled(skin: &Skin, bounds: Bounds, cells: USizeVec3) -> Self {
        let (size, cell_m) = (cells + 2, (bounds.max - bounds.min) / cells.as_vec3());
        // Uneven, so that no node lies in a face that was modelled at a round number.
        let origin = bounds.min - cell_m * Vec3::new(0.513, 0.471, 0.537);
        let mut lattice = Self { size, cell_m, origin, is_inside: vec![false; size.element_product()] };
        let mut spans = [0, 1, 2].map(|axis| vec![None::<Span>; size.element_product() / size[axis]]);
        for node in lattice.inner_nodes() {
            let place = lattice.place(node);
            let span = |axis: usize| {
                let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
                *spans[axis][node[v] * size[u] + node[u]].get_or_insert_with(|| skin.span(place, axis))
            };
            lattice.set(node, skin.is_within(place, [0, 1, 2].map(span)));
        }
        lattice.caulk();
        lattice.drop_what_hovers(skin);
        lattice
    }

    /// Fills what was missed by lines that went between two planks.
    fn caulk(&mut self) {
        for (axis, step) in USizeVec3::AXES.into_iter().enumerate() {
            let widest = self.size[axis].div_ceil(SEAM_CELLS);
            for node in self.inner_nodes() {
                if self.is_inside(node) && !self.is_inside(node - step) {
                    let far_side =
                        (2..node[axis].min(widest + 2)).find(|&back| self.is_inside(node - step * back));
                    (1..far_side.unwrap_or(0)).for_each(|back| self.set(node - step * back, true));
                }
            }
        }
    }

    /// A railing surrounds a slice of air, which does not rest on the deck under it.
    fn drop_what_hovers(&mut self, skin: &Skin) {
        for node in self.inner_nodes() {
            if self.is_inside(node) && !self.is_inside(node - USizeVec3::Y) {
                let place = self.place(node);
                let drops_m = skin.crossings(place, 1).map(|crossing| place.y - crossing.at_m);
                let drop_m = drops_m.filter(|&drop_m| drop_m >= 0.0).reduce(f32::min);
                self.set(node, drop_m.is_none_or(|drop_m| drop_m < 2.0 * self.cell_m.y));
            }
        }
    }

    /// Layer by layer, upwards.
    fn inner_nodes(&self) -> impl Iterator<Item = USizeVec3> + use<> {
        let USizeVec3 { x, y, z } = self.size - 1;
        (1..y).flat_map(move |y| (1..z).flat_map(move |z| (1..x).map(move |x| USizeVec3::new(x, y, z))))
    }

    pub fn inside_nodes(&self) -> impl Iterator<Item = USizeVec3> {
        self.inner_nodes().filter(|&node| self.is_inside(node))
    }

    pub fn place(&self, node: USizeVec3) -> Vec3 {
        self.origin + node.as_vec3() * self.cell_m
    }

    pub fn is_inside(&self, node: USizeVec3) -> bool {
        self.is_inside[self.index(node)]
    }

    fn set(&mut self, node: USizeVec3, is_inside: bool) {
        let index = self.index(node);
        self.is_inside[index] = is_inside;
    }

    fn index(&self, node: USizeVec3) -> usize {
        (node.y * self.size.z + node.z) * self.size.x + node.x
    }
}
