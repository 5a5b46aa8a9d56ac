use glam::{Vec2, Vec3, Vec3Swizzles};
use serde_json::json;
use tideforge::scene::bed::{Bed, HeightMap, StillWater};

use super::{heights, output, quad, sheet, under_level_water};
use crate::support::file;

/// Its top, its four walls and, with `has_floor`, its underside. Faces wind either way.
fn block(min: [f32; 3], max: [f32; 3], has_floor: bool) -> Vec<[Vec3; 3]> {
    let face = |axis: usize, end: [f32; 3]| {
        quad([(min, min), (min, max), (max, max), (max, min)].map(|(u, v)| {
            let mut corner = Vec3::from(end);
            (corner[(axis + 1) % 3], corner[(axis + 2) % 3]) = (u[(axis + 1) % 3], v[(axis + 2) % 3]);
            corner
        }))
    };
    let floor = if has_floor { face(1, min) } else { Vec::new() };
    [face(0, min), face(0, max), face(2, min), face(2, max), face(1, max), floor].concat()
}

#[track_caller]
fn assert_height(bed: &Bed, xz: [f32; 2], expected_m: f32, tolerance_m: f32) {
    let found_m = bed.heights().height(xz.into());
    assert!((found_m - expected_m).abs() <= tolerance_m, "at {xz:?}: {found_m}, not {expected_m}");
}

#[test]
fn what_breaks_the_surface_is_land_and_what_passes_over_it_is_not() {
    let two_sided =
        [block([4.0, -3.0, 4.0], [5.0, 0.8, 5.0], false), block([4.0, -3.0, 4.0], [5.0, 0.8, 5.0], false)];
    // One sheet that rises from the bed, leans out over the water, and goes back inland.
    let profile = [(8.0, -3.0), (8.5, 1.0), (6.0, 2.0), (10.0, 3.0)];
    let ledge = profile.windows(2).flat_map(|pair| {
        quad(
            [(0, -9.0), (0, -6.0), (1, -6.0), (1, -9.0)]
                .map(|(end, z)| Vec3::new(pair[end].0, pair[end].1, z)),
        )
    });
    let parts = [
        sheet([-10.0; 2], [10.0; 2], |_, _| -2.0),
        block([-10.0, 1.5, -1.0], [10.0, 1.8, 1.0], true),
        block([-0.5, -2.5, -0.5], [0.5, 1.6, 0.5], true),
        sheet([-8.0, 3.0], [-4.0, 6.0], |_, _| 4.0),
        block([-3.0, -2.2, 4.0], [-2.0, 0.6, 5.0], true),
        block([0.0, -2.2, 4.0], [1.0, 0.7, 5.0], false),
        block([0.0, -2.2, 7.0], [1.0, -0.5, 8.0], true),
        two_sided.concat(),
        ledge.collect(),
    ];
    let bed = Bed::from_triangles(parts.concat(), StillWater::Level(0.0));
    let expected = [
        ("under a bridge", [4.0, 0.0], -2.0),
        ("its pier, up to the deck", [0.0, 0.0], 1.8),
        ("under a canopy", [-6.0, 4.5], -2.0),
        ("a boulder", [-2.5, 4.5], 0.6),
        ("a boulder with no underside", [0.5, 4.5], 0.7),
        ("a drowned boulder", [0.5, 7.5], -0.5),
        ("a boulder of doubled faces", [4.5, 4.5], 0.8),
        ("under an overhang", [7.0, -7.5], -2.0),
        ("the cliff behind it", [9.0, -7.5], 2.75),
    ];
    for (place, xz, height_m) in expected {
        let found_m = bed.heights().height(xz.into());
        assert!((found_m - height_m).abs() < 1e-4, "{place}: {found_m}");
    }
}

#[test]
fn a_level_far_from_the_origin_keeps_its_heights_and_falls_away_beyond_its_edge() {
    let ramp = |x: f32, z: f32| 0.1 * (x - 5010.0) - 0.05 * (z + 8000.0);
    let bed = Bed::from_triangles(sheet([5000.0, -8010.0], [5030.0, -7990.0], ramp), StillWater::Level(0.0));
    assert_eq!(bed.heights().placement().cell_m, Vec2::splat(0.0625));
    for [x, z] in [[5001.3, -8009.1], [5017.77, -8000.0], [5029.0, -7991.2]] {
        assert_height(&bed, [x, z], ramp(x, z), 1e-4);
    }
    // From the level's own edge where that is under water, and from the waterline where it is land.
    assert_height(&bed, [4980.0, -8000.0], -21.0, 0.1);
    assert_height(&bed, [5050.0, -8000.0], -20.0, 0.1);
    assert_height(&bed, [0.0, 0.0], -1000.0, 2.0);
    assert_height(&Bed::from_triangles([], StillWater::Level(0.0)), [3e4, -2e5], -1000.0, 0.0);
}

#[test]
fn a_small_place_on_a_vast_floor_keeps_its_detail() {
    let stones = (0..100).map(|index| Vec2::new((index % 10) as f32, (index / 10) as f32) * 4.0 + 700.0);
    let stones = stones.flat_map(|at| block([at.x, -6.0, at.y], [at.x + 1.0, 0.5, at.y + 1.0], false));
    let floor = sheet([-5000.0; 2], [5000.0; 2], |_, _| -5.0);
    let bed = Bed::from_triangles(stones.chain(floor), StillWater::Level(0.0));
    assert_height(&bed, [712.5, 724.5], 0.5, 1e-4);
    assert_height(&bed, [714.5, 724.5], -5.0, 1e-4);
    assert_height(&bed, [-2000.0, 2000.0], -5.0, 1e-4);
}

#[test]
fn under_a_sloping_mesh_each_place_is_judged_by_its_own_water() {
    let slope = |drop_m: f32| move |_: f32, z: f32| 5.0 - 0.25 * z - drop_m;
    let water = StillWater::Mesh(sheet([-2.0, 0.0], [2.0, 20.0], slope(0.0)));
    // The bridge is lower than the water upstream.
    let scene =
        [sheet([-5.0, -5.0], [5.0, 25.0], slope(0.5)), block([-5.0, 2.0, 15.0], [5.0, 2.2, 16.0], true)];
    let bed = Bed::from_triangles(scene.concat(), water);
    assert_height(&bed, [0.0, 15.5], 0.625, 1e-4);
    assert_height(&bed, [3.0, 2.0], 4.0, 1e-4);
}

#[test]
fn our_own_scenes_have_their_boulders_but_not_their_bridges() {
    let document = file(json!({ "scene": { "name": "river" }, "nodes": {} }));
    let (bed, scenery) =
        (Bed::of(&document).unwrap(), tideforge::scene::scenery::Scenery::of(document.scene.name));
    assert!(bed.heights().height(Vec2::new(-2.4, 2.2)) > 0.1);
    for xz in [[1.2, -15.0], [0.5, 8.0], [0.0, 0.0]] {
        assert_height(&bed, xz, (scenery.ground_m)(xz.into()), 0.04);
    }
}

#[test]
fn the_node_gives_depth_and_slope_as_the_map_does() {
    let shape = |at: Vec2| 0.02 * at.x * at.x - 0.1 * at.y - 1.0;
    let bed = under_level_water(heights(20.0, 200, shape));
    let places =
        [[0.0, 0.0], [3.33, -7.1], [9.0, 2.0], [-6.5, 8.88], [10.02, 0.0], [-30.0, 14.0]].map(Vec2::from);
    let read = |port| output(json!({ "it": { "type": "bed_depth" } }), port, &bed, &places);
    let (depths, slopes, normals) = (read("depth_m"), read("slope"), read("normal"));
    for (index, &at) in places.iter().enumerate() {
        assert!((depths[index].x + bed.heights().height(at)).abs() < 1e-5, "{at}");
        if at.abs().max_element() < 9.5 {
            let slope = Vec2::new(0.04 * at.x, -0.1);
            assert!((depths[index].x + shape(at)).abs() < 1e-4, "{at}");
            assert!(slopes[index].truncate().xy().distance(slope) < 1e-4, "{at}");
            assert!(
                normals[index].truncate().distance(Vec3::new(-slope.x, 1.0, -slope.y).normalize()) < 1e-4
            );
        }
    }
}

#[test]
fn a_height_map_that_makes_no_sense_is_refused() {
    let refusal = |spacing_m: f32, columns, heights_m: &[f32]| {
        HeightMap::new(Vec2::ZERO, Vec2::splat(spacing_m), columns, heights_m).unwrap_err()
    };
    assert_eq!(refusal(1.0, 2, &[0.0; 3]), "the bed has 3 heights, which are not whole rows of 2");
    assert_eq!(refusal(1.0, 0, &[]), "the bed has 0 heights, which are not whole rows of 0");
    assert_eq!(refusal(1.0, 2, &[0.0, f32::NAN]), "the bed's height 1 is NaN");
    assert_eq!(refusal(1.0, 1, &[0.0; 8193]), "the bed is 1x8193, and a side may be at most 8192");
    assert!(
        [0.0, -1.0, f32::NAN]
            .iter()
            .all(|&spacing_m| refusal(spacing_m, 1, &[0.0]).contains("spacing above 0"))
    );
}
