//! What generated images are painted with, both those for graphs and the scenery's.

use glam::{IVec2, UVec2, Vec2, Vec4, Vec4Swizzles};

use super::Level;
use crate::support::parallel;

/// Fewer are painted in less time than it takes to start a thread.
const TEXELS_A_THREAD: u32 = 16_384;

/// The byte for a value from 0 to 1.
#[inline]
pub fn unorm(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

/// [`unorm`] of each channel.
#[inline]
fn bytes(color: Vec4) -> [u8; 4] {
    [unorm(color.x), unorm(color.y), unorm(color.z), unorm(color.w)]
}

/// The whole number at or below a value. `f32::floor` is a call on the oldest x86-64, which builds are for.
#[inline]
pub fn floor(value: f32) -> i32 {
    let truncated = value as i32;
    truncated.wrapping_sub((value < truncated as f32).into())
}

/// The rows of a grid, end to end.
pub fn rows<R>([width, height]: [u32; 2], row: impl Fn(u32) -> R + Sync) -> Vec<R::Item>
where
    R: IntoIterator<Item: Send>,
{
    parallel::flat_map(height, TEXELS_A_THREAD / width, row)
}

/// An image from its rows of RGBA bytes.
pub fn level_of_rows<R>(size: [u32; 2], row: impl Fn(u32) -> R + Sync) -> Level
where
    R: IntoIterator<Item = [u8; 4]>,
{
    Level::from_raw(size[0], size[1], rows(size, row).into_flattened()).unwrap_or_default()
}

/// The UV of the centre of each texel of a row.
fn centres(size: [u32; 2], y: u32) -> impl Iterator<Item = Vec2> {
    (0..size[0]).map(move |x| (UVec2::new(x, y).as_vec2() + 0.5) / UVec2::from(size).as_vec2())
}

/// A value at the centre of each texel, row by row.
pub fn at_texels<T: Send>(size: [u32; 2], value: impl Fn(Vec2) -> T + Sync) -> Vec<T> {
    rows(size, |y| centres(size, y).map(&value))
}

/// An image from its stored RGBA, from 0 to 1, at each UV.
pub fn paint(size: [u32; 2], color: impl Fn(Vec2) -> Vec4 + Sync) -> Level {
    level_of_rows(size, |y| centres(size, y).map(|uv| bytes(color(uv))))
}

/// A scattering of points that tiles over the unit square, with one in each cell of a lattice.
pub struct Scattering {
    cells: i32,
    /// For each cell, row by row with one more row above and below: the x and the y, from its corner,
    /// of the points to its left, in it and to its right. The fourth is out of reach.
    rows: Vec<[Vec4; 2]>,
}

/// The distances, in cells, to the nearest point of a [`Scattering`] and to the next.
pub struct Nearest {
    pub first: f32,
    pub second: f32,
}

impl Scattering {
    /// `place` gives a cell's point, from 0 to 1 within it.
    pub fn new(cells: i32, place: impl Fn(IVec2) -> Vec2) -> Self {
        let row = |cell: IVec2| {
            let [left, own, right] =
                [-1, 0, 1].map(|step| place((cell + IVec2::X * step).rem_euclid(IVec2::splat(cells))));
            [Vec4::new(left.x - 1.0, own.x, right.x + 1.0, 9.0), Vec4::new(left.y, own.y, right.y, 9.0)]
        };
        let lattice = (-1..=cells).flat_map(|y| (0..cells).map(move |x| IVec2::new(x, y)));
        Self { cells, rows: lattice.map(row).collect() }
    }

    /// The cell that holds a UV, and the squares of the distances to the three rows of points round it.
    #[inline(always)]
    fn around(&self, uv: Vec2) -> (IVec2, [Vec4; 3]) {
        let point = uv * self.cells as f32;
        let corner = IVec2::new(floor(point.x), floor(point.y));
        let wrap =
            |cell: i32| if (0..self.cells).contains(&cell) { cell } else { cell.rem_euclid(self.cells) };
        let (home, inside) = (IVec2::new(wrap(corner.x), wrap(corner.y)), point - corner.as_vec2());
        let squares = |down: i32| {
            let [xs, ys] = self.rows[((home.y + 1 + down) * self.cells + home.x) as usize];
            let (dx, dy) = (xs - inside.x, ys - (inside.y - down as f32));
            dx * dx + dy * dy
        };
        (home, [squares(-1), squares(0), squares(1)])
    }

    #[inline]
    pub fn nearest(&self, uv: Vec2) -> Nearest {
        let (_, [above, level, below]) = self.around(uv);
        let least_two = |a: Vec4, b: Vec4, c: Vec4| (a.min(b).min(c), a.min(b).max(c).min(a.max(b)));
        // Down each column, and then across the columns' nearest.
        let (firsts, seconds) = least_two(above, level, below);
        let (first, second) = least_two(firsts, firsts.yyyy(), firsts.zzzz());
        let second = second.min(seconds).min(seconds.yyyy().min(seconds.zzzz()));
        Nearest { first: first.x.sqrt(), second: second.x.sqrt() }
    }

    /// The cell of the nearest point.
    pub fn cell(&self, uv: Vec2) -> IVec2 {
        let (home, squares) = self.around(uv);
        let row = glam::Vec3::from(squares.map(Vec4::min_element)).min_position();
        let step = IVec2::new(squares[row].min_position() as i32, row as i32) - 1;
        (home + step).rem_euclid(IVec2::splat(self.cells))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_points_are_those_that_a_plain_search_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let places: Vec<Vec2> = (0..25).map(|_| Vec2::new(random.f32(), random.f32())).collect();
        let place = |cell: IVec2| places[(cell.y.rem_euclid(5) * 5 + cell.x.rem_euclid(5)) as usize];
        let scattering = Scattering::new(5, place);
        for _ in 0..500 {
            let uv = Vec2::new(random.f32(), random.f32()) * 4.0 - 2.0;
            let cells = (0..9).map(|step| (uv * 5.0).floor().as_ivec2() + IVec2::new(step % 3, step / 3) - 1);
            let mut found: Vec<_> =
                cells.map(|cell| ((cell.as_vec2() + place(cell)).distance(uv * 5.0), cell)).collect();
            found.sort_by(|a, b| a.0.total_cmp(&b.0));
            let Nearest { first, second } = scattering.nearest(uv);
            assert!((first - found[0].0).abs() < 1e-5 && (second - found[1].0).abs() < 1e-5, "{uv}");
            assert_eq!(scattering.cell(uv), found[0].1.rem_euclid(IVec2::splat(5)));
        }
    }
}
