//! Queries on a mesh, against a search of every triangle in `f64`, and against what is drawn.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DMat2, DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use serde_json::{Value as Json, json};
use tideforge::compile::{Geometry, Options, compile};
use tideforge::surface::{MeshVertex, WaterMesh};
use tideforge::{Surface, SurfacePoint};

use super::sample::parsed;
use crate::support::{compiled, file, graph, tideforge};

const SECONDS: f64 = 3.25;

#[derive(Default)]
pub struct Sheets(Vec<MeshVertex>, Vec<u32>);

impl Sheets {
    /// Adds a sheet 4 m wide that runs through these z and y. Its UVs are in metres.
    pub fn with(mut self, corners: &[[f32; 2]]) -> Self {
        let mut profile = vec![Vec2::from(corners[0])];
        for [from, to] in corners.array_windows().map(|ends| ends.map(Vec2::from)) {
            let count = (from.distance(to) * 2.0).ceil();
            profile.extend((1..=count as u32).map(|step| from.lerp(to, step as f32 / count)));
        }
        let (first, mut v) = (self.0.len() as u32, 0.0);
        for (row, point) in profile.iter().enumerate() {
            let (before, after) = (profile[row.max(1) - 1], *profile.get(row + 1).unwrap_or(point));
            let along = (after - before).normalize();
            v += point.distance(before);
            self.0.extend((-4..=4).map(|column| column as f32 * 0.5).map(|x| MeshVertex {
                position: Vec3::new(x, point.y, point.x),
                normal: Vec3::new(0.0, along.x, -along.y),
                uv: Vec2::new(x, v),
                position_per_u: Vec3::X,
                position_per_v: Vec3::new(0.0, along.y, along.x),
                color: [0.8 + 0.1 * x, 0.5 + 0.3 * v.sin(), 0.0, 1.0],
                cell_m: 0.5,
            }));
        }
        let cells = (0..9 * (profile.len() as u32 - 1)).filter(|corner| corner % 9 < 8);
        self.1.extend(cells.flat_map(|corner| [0, 9, 10, 0, 10, 1].map(|step| first + corner + step)));
        self
    }

    pub fn surface(&self, nodes: Json) -> Surface {
        let compiled = compile(&graph(nodes), &Options { geometry: Geometry::Mesh, ..Options::default() });
        Surface::on_mesh(&compiled.unwrap(), Arc::new(WaterMesh::new(&self.0, &self.1))).unwrap()
    }

    /// The height of every point over `xz` of the water that [`waves`] makes, from the top down.
    fn crossings(&self, xz: DVec2) -> Vec<f64> {
        let mut heights = Vec::new();
        for corners in
            self.1.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| self.0[index as usize]))
        {
            if corners.iter().all(|corner| corner.position.xz().as_dvec2().distance(xz) > 0.7) {
                continue;
            }
            let moved = |weights: DVec2| {
                let [a, b, c] = corners;
                let blend = |part: fn(MeshVertex) -> Vec3| {
                    let [a, b, c] = [a, b, c].map(|corner| part(corner).as_dvec3());
                    a + (b - a) * weights.x + (c - a) * weights.y
                };
                let (rest, v, red) = (
                    blend(|at| at.position),
                    blend(|at| at.uv.extend(0.0)).y,
                    blend(|at| Vec3::from_slice(&at.color)).x,
                );
                let phase = rest.xz().dot(DVec2::new(0.6, 0.8)) * 1.5 - (9.81_f64 * 1.5).sqrt() * SECONDS;
                rest + DVec3::new(0.6 * phase.cos(), phase.sin(), 0.8 * phase.cos()) * 0.15 * red
                    + blend(|at| at.normal).normalize() * 0.02 * (2.0 * v - SECONDS).sin()
            };
            // Waves bend a triangle's edges by far less than this.
            let [a, b, c] = [DVec2::ZERO, DVec2::X, DVec2::Y].map(|corner| moved(corner).xz());
            if xz.clamp(a.min(b).min(c), a.max(b).max(c)).distance(xz) > 0.05 {
                continue;
            }
            for mut weights in [[0.1, 0.1], [0.8, 0.1], [0.1, 0.8]].map(DVec2::from) {
                for _ in 0..8 {
                    let slope = |way: DVec2| (moved(weights + way * 1e-6) - moved(weights)).xz() * 1e6;
                    weights -= DMat2::from_cols(slope(DVec2::X), slope(DVec2::Y)).inverse()
                        * (moved(weights).xz() - xz);
                }
                let is_inside = weights.min_element() >= 0.0 && weights.element_sum() <= 1.0;
                heights
                    .extend((is_inside && moved(weights).xz().distance(xz) < 1e-8).then(|| moved(weights).y));
            }
        }
        heights.sort_by(|a, b| b.total_cmp(a));
        heights
    }
}

/// A Gerstner wave that the vertices' red scales, and a ripple along the normal that runs down the UVs.
fn waves() -> Json {
    let code = "fn moved(wave: vec3f, paint: vec3f, up: vec3f, uv: vec2f, time: f32) -> vec3f {
        return wave * paint.r + up * 0.02 * sin(2.0 * uv.y - time);
    }";
    let wave =
        json!({ "wavelength_m": std::f64::consts::TAU / 1.5, "amplitude_m": 0.15, "direction": [0.6, 0.8] });
    json!({
        "wave": { "type": "gerstner", "inputs": wave },
        "paint": { "type": "vertex_color" },
        "up": { "type": "normal" },
        "moved": { "type": "code", "inputs": { "wave": "wave", "paint": "paint", "up": "up" }, "settings": { "code": code } },
        "out": { "type": "output", "inputs": { "offset": "moved" } },
    })
}

/// A pool that pours over a lip at z = 0, onto one 3 m lower that starts at this z.
pub fn fall(foot_z: f32) -> Sheets {
    Sheets::default().with(&[[-3.0, 3.2], [0.0, 3.0], [foot_z, 0.0], [3.0, -0.2]])
}

/// Over each sheet's whole width and past its edges, and for half of them close to z = 0.
fn places(count: usize) -> Vec<Vec2> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut signed = move || 2.0 * random.f32() - 1.0;
    (0..count).map(|index| Vec2::new(2.3 * signed(), [3.3, 0.3][index % 2] * signed())).collect()
}

#[test]
fn the_highest_water_is_found_on_slopes_falls_and_sheets_over_sheets() {
    let mut face_down = fall(0.15);
    face_down.1.reverse();
    let shapes = [
        ("slope", Sheets::default().with(&[[-3.0, 7.0], [3.0, 4.0]])),
        ("fall", fall(0.15)),
        ("face down", face_down),
        ("wall", fall(0.0)),
        ("overhang", fall(-0.2)),
        ("step", Sheets::default().with(&[[-3.0, 1.0], [0.0, 1.0]]).with(&[[0.0, 0.0], [3.0, 0.0]])),
        ("aqueduct", Sheets::default().with(&[[-3.0, 0.0], [3.0, 0.0]]).with(&[[0.0, 2.0], [2.0, 1.5]])),
    ];
    for (name, sheets) in shapes {
        let (surface, xz) = (sheets.surface(waves()), places(400));
        let mut points = vec![SurfacePoint::default(); xz.len()];
        surface.points(&xz, SECONDS, &mut points);
        let (mut dry, mut faults) = (0, Vec::new());
        for (&xz, point) in xz.iter().zip(points) {
            assert_eq!(point, surface.at(xz, SECONDS), "{name}: a batch differs");
            let (crossings, found) =
                (sheets.crossings(xz.as_dvec2()), f64::from(surface.height(xz, SECONDS)));
            dry += usize::from(crossings.is_empty());
            let is_right = match crossings.first() {
                Some(highest) => (found - highest).abs() < 1e-3 && point.position.xz().distance(xz) < 1e-3,
                // The edge itself may be a millimetre out.
                None if !point.is_dry() => [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].iter().any(|way| {
                    sheets
                        .crossings(xz.as_dvec2() + way * 1e-3)
                        .first()
                        .is_some_and(|near| (found - near).abs() < 1e-3)
                }),
                None => point == SurfacePoint::dry(xz) && found == f64::NEG_INFINITY,
            };
            faults.extend((!is_right).then(|| format!("{xz}: {found} for {crossings:?}")));
        }
        assert!(faults.is_empty() && (20..150).contains(&dry), "{name}: {dry} dry, {faults:#?}");
    }
}

#[test]
fn normals_and_velocities_are_those_of_the_heights() {
    let surface = Sheets::default().with(&[[-3.0, 7.0], [3.0, 4.0]]).surface(waves());
    for rest in [[0.15, 1.3], [-1.3, -2.0], [1.2, 0.1]].map(Vec2::from) {
        let moved = |by: Vec2, later_s: f64| surface.particle(rest + by, SECONDS + later_s).position;
        let [along_x, along_z] =
            [Vec2::X, Vec2::Y].map(|way| moved(way * 0.004, 0.0) - moved(way * -0.004, 0.0));
        let point = surface.particle(rest, SECONDS);
        assert!(point.normal.distance(along_z.cross(along_x).normalize()) < 1e-3, "{rest}: {point:?}");
        assert!(
            point.velocity.distance((moved(Vec2::ZERO, 0.005) - moved(Vec2::ZERO, -0.005)) * 100.0) < 1e-3
        );
        assert!(surface.rest_xz(point.position.xz(), SECONDS).distance(rest) < 1e-4);
    }
}

#[test]
fn a_mesh_has_water_to_its_very_edge_and_can_be_lifted() {
    let mut surface = fall(0.0).surface(json!({ "out": { "type": "output" } }));
    surface.set_level(40.0);
    assert_eq!(surface.mesh().unwrap().bounds(), [Vec3::new(-2.0, -0.2, -3.0), Vec3::new(2.0, 3.2, 3.0)]);
    for (xz, expected) in [([-2.0, -3.0], 43.2), ([0.5, 0.0], 43.0), ([0.5, 1e-4], 40.0), ([2.0, 3.0], 39.8)]
    {
        assert!((surface.height(xz.into(), 0.0) - expected).abs() < 1e-4, "{xz:?}");
    }
    for xz in [[2.0001, 0.0], [0.0, 1e30], [f32::NAN, 0.0], [f32::INFINITY, 0.0]].map(Vec2::from) {
        assert!(surface.at(xz, 0.0).is_dry() && surface.particle(xz, 0.0).is_dry(), "{xz}");
        assert!(fall(0.1).surface(waves()).at_depth(xz.extend(-1.0).xzy(), 0.0).is_dry(), "{xz}");
    }
    assert!(Sheets::default().surface(waves()).at(Vec2::ZERO, 0.0).is_dry());
}

#[test]
fn a_graph_and_a_mesh_that_do_not_fit_are_refused() {
    let on_plane = compiled(&graph(waves()));
    let error = Surface::on_mesh(&on_plane, Arc::new(WaterMesh::new(&[], &[]))).unwrap_err();
    assert_eq!(error.to_string(), "test.json: queries on a mesh need a graph that is compiled for one");
}

#[test]
fn steady_queries_on_a_mesh_allocate_nothing() {
    let (surface, xz) = (fall(0.15).surface(waves()), places(300));
    let below: Vec<Vec3> = xz.iter().map(|xz| xz.extend(-1.0).xzy()).collect();
    let mut points = vec![SurfacePoint::default(); xz.len()];
    surface.at_depth(Vec3::ZERO, 0.0);
    let allocations = allocation_counter::measure(|| {
        surface.points(&xz, 1.0, &mut points);
        surface.points_at_depth(&below, 2.0, &mut points);
    });
    assert_eq!(allocations.count_total, 0);
}

/// Saves a graph for the sample river, whose waves, ripples and current read each of its attributes.
pub fn river(folder: &Path) -> PathBuf {
    let code = "fn moved(wave: vec3f, paint: vec3f, up: vec3f, across: vec3f, uv: vec2f, time: f32) -> vec3f {
        return wave + up * 0.01 * sin(9.0 * uv.y - time) + across * 0.05 * uv.x + vec3f(0.0, 0.02 * paint.r, 0.0);
    }";
    let inputs = json!({ "wave": "wave", "paint": "paint", "up": "up", "across": "frame" });
    let nodes = json!({
        "wave": { "type": "gerstner", "inputs": { "wavelength_m": 14, "amplitude_m": 0.15, "direction": [0.6, 0.8] } },
        "paint": { "type": "vertex_color" },
        "up": { "type": "normal" },
        "frame": { "type": "tangent" },
        "moved": { "type": "code", "inputs": inputs, "settings": { "code": code } },
        "downstream": { "type": "swizzle", "inputs": { "x": "frame.bitangent" }, "settings": { "pick": "xz" } },
        "out": { "type": "output", "inputs": { "offset": "moved", "current": "downstream" } },
    });
    let mesh = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/levels/river.glb");
    std::fs::copy(mesh, folder.join("river.glb")).unwrap();
    let camera = json!({ "target": [0, 4, -1], "pitch_deg": 90, "distance_m": 36, "orthographic": true });
    let scene = json!({ "name": "mesh", "mesh": "river.glb", "camera": camera });
    let path = folder.join("on_mesh.json");
    std::fs::write(&path, file(json!({ "scene": scene, "nodes": nodes })).to_json()).unwrap();
    path
}

#[cfg(feature = "render")]
#[test]
fn queries_are_within_a_millimetre_of_the_drawn_river() {
    const SIZE: [u32; 2] = [96, 256];
    let folder = tempfile::tempdir().unwrap();
    let path = river(folder.path());
    let (surface, document) =
        (Surface::open(&path).unwrap(), tideforge::graph::Document::load(&path).unwrap());
    let drawn = crate::preview::points(&crate::preview::drawn(&document, SIZE), SIZE);
    let gap = |drawn: &Vec3| {
        let point = surface.at(drawn.xz(), 0.0);
        (point.position - *drawn).dot(point.normal).abs()
    };
    let mut gaps: Vec<f32> = drawn.iter().flatten().map(gap).collect();
    gaps.sort_by(f32::total_cmp);
    assert!(
        gaps.len() > 5000 && gaps[gaps.len() - 1] < 1e-3,
        "{} {:?}",
        gaps.len(),
        &gaps[gaps.len() - 60..]
    );
}

#[test]
fn sample_answers_on_the_mesh_and_says_null_off_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/levels");
    let sample = |flags: &[&str]| {
        tideforge(&folder, &[&["sample", "river.json"], flags].concat(), "0 -10\n30 0\n0 0\n")
    };
    // Above its fall, the river drops from 7 m at z = -15 to 6 m at z = 0.
    for (flags, lift) in [(&[][..], 0.0), (&["--rest", "--level", "-2"], -2.0), (&["--depth", "1"], 0.0)] {
        let ran = sample(flags);
        assert_eq!((ran.status, ran.stdout.lines().nth(1)), (Some(0), Some("null")), "{}", ran.stderr);
        let points = parsed(&ran.stdout.replace("null\n", ""));
        assert!(points[0].position.distance(Vec3::new(0.0, 20.0 / 3.0 + lift, -10.0)) < 1e-4);
        assert!(points[1].normal.distance(Vec3::new(0.0, 15.0, 1.0).normalize()) < 1e-4);
    }
    #[cfg(feature = "render")]
    assert!(sample(&["--gpu"]).stderr.contains("river.json: its water lies on a mesh"));

    let elsewhere = tempfile::tempdir().unwrap();
    std::fs::copy(folder.join("river.json"), elsewhere.path().join("river.json")).unwrap();
    let ran = tideforge(elsewhere.path(), &["sample", "river.json"], "0 0");
    assert!(ran.status == Some(1) && ran.stderr.contains("river.glb"), "{}", ran.stderr);
}
