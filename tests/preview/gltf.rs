//! Each way that glTF can place a triangle, against a plain file of the triangles that the specification gives.
//!
//! In `meshes/`, `dome_draco.glb` is `dome.glb` after glTF Transform's `draco`, and `dome_meshopt.glb` after `gltfpack -cc`.

use std::path::Path;

use base64::Engine;
use glam::{Mat4, Vec3};
use serde_json::{Value as Json, json};
use tideforge::graph::Document;
use tideforge::render::{Frame, Preview};
use tideforge::scene::files::SceneFiles;

use super::{GPU, SIZE, document, drawn, plain, points, show};
use crate::support::tideforge;

/// It faces up.
const SQUARE: [[f32; 3]; 4] = [[-1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, -1.0]];

pub struct Gltf {
    pub json: Json,
}

impl Gltf {
    pub fn square() -> Self {
        Self::quads(&[SQUARE])
    }

    pub fn quads(quads: &[[[f32; 3]; 4]]) -> Self {
        let mut gltf = Self {
            json: json!({
                "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
                "accessors": [], "bufferViews": [], "buffers": [],
            }),
        };
        let indices: Vec<u8> = (0..quads.len() as u8)
            .flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad + corner))
            .collect();
        let (positions, indices) =
            (gltf.floats("VEC3", quads.as_flattened()), gltf.accessor("SCALAR", 5121, &indices));
        gltf.json["meshes"] =
            json!([{ "primitives": [{ "attributes": { "POSITION": positions }, "indices": indices }] }]);
        gltf
    }

    fn push(&mut self, list: &str, item: Json) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let uri =
            format!("data:application/gltf-buffer;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
        let buffer = self.push("buffers", json!({ "byteLength": bytes.len(), "uri": uri }));
        self.push("bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }))
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, shape: &str, component: u32, values: &[T]) -> usize {
        let view = self.view(bytemuck::cast_slice(values));
        self.push(
            "accessors",
            json!({ "bufferView": view, "type": shape, "componentType": component, "count": values.len() }),
        )
    }

    pub fn floats<T: bytemuck::Pod>(&mut self, shape: &str, values: &[T]) -> usize {
        self.accessor(shape, 5126, values)
    }

    pub fn primitive(&mut self) -> &mut Json {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn saved(&self, folder: &Path) -> std::path::PathBuf {
        let path = tempfile::Builder::new().suffix(".gltf").tempfile_in(folder).unwrap().keep().unwrap().1;
        std::fs::write(&path, self.json.to_string()).unwrap();
        path
    }

    pub fn drawn(&self, camera: Json, nodes: Json) -> Preview {
        let folder = tempfile::tempdir().unwrap();
        drawn(&on_mesh(&self.saved(folder.path()), camera, nodes), SIZE)
    }
}

fn on_mesh(path: &Path, camera: Json, nodes: Json) -> Document {
    document(json!({ "name": "mesh", "mesh": path, "camera": camera, "sky": { "clouds": 0 } }), nodes)
}

fn fixture(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/preview/meshes").join(name)
}

/// Draws the front faces of meshes in the colour that `wire` gives.
struct Viewer {
    preview: Preview,
    nodes: Json,
    distance_m: f32,
}

impl Viewer {
    fn new(wire: &str, distance_m: f32) -> Self {
        let nodes = json!({
            "normal": { "type": "normal" },
            "uv": { "type": "uv" },
            "parts": { "type": "split", "inputs": { "x": "uv" } },
            "mapped": { "type": "vec3", "inputs": { "x": "parts.x", "y": "parts.y" } },
            "painted": { "type": "vertex_color" },
            "shown": { "type": "multiply_add", "inputs": { "x": wire, "scale": 0.3, "offset": 0.4 } },
            "out": { "type": "output", "inputs": { "color": "shown" }, "settings": { "cull": "back", "blend": "opaque" } },
        });
        let mut preview = Preview::new(&GPU);
        show(&mut preview, &on_mesh(Path::new("none"), Json::Null, nodes.clone()));
        Self { preview, nodes, distance_m }
    }

    fn assert_alike(&mut self, name: &str, paths: [&Path; 2]) {
        let camera =
            json!({ "target": [0, 0, 0], "pitch_deg": 55, "yaw_deg": 20, "distance_m": self.distance_m });
        let [seen, expected] = paths.map(|path| {
            let document = on_mesh(path, camera.clone(), self.nodes.clone());
            self.preview.draw(&Frame::new(&document, SIZE)).unwrap_or_else(|error| panic!("{name}: {error}"));
            let colors = self.preview.read_image().unwrap();
            points(&self.preview, SIZE).into_iter().zip(colors.pixels().copied()).collect::<Vec<_>>()
        });
        type Seen = (Option<Vec3>, image::Rgba<u8>);
        let differs = |((a, a_color), (b, b_color)): &(&Seen, &Seen)| {
            a.is_some() != b.is_some()
                || a.zip(*b).is_some_and(|(a, b)| a.distance(b) > 0.005)
                || a_color.0.iter().zip(b_color.0).any(|(a, b)| a.abs_diff(b) > 2)
        };
        let covered = expected.iter().filter(|pixel| pixel.0.is_some()).count();
        // Rounding may tip a pixel or two at an edge, and the edge filter spreads that.
        let wrong = seen.iter().zip(&expected).filter(differs).count();
        assert!(covered > 200 && wrong * 100 < covered, "{name}: {wrong} of {covered} pixels differ");
    }
}

fn moved(by: impl Fn(Vec3) -> Vec3) -> [[f32; 3]; 4] {
    SQUARE.map(|corner| by(corner.into()).into())
}

#[test]
fn files_with_extensions_are_drawn_as_specified() {
    let (folder, mut viewer) = (tempfile::tempdir().unwrap(), Viewer::new("normal", 9.0));
    let mut raised = SQUARE;
    raised[0][1] = 2.0;
    let three = [-3.0, 0.0, 3.0].map(|x| moved(|corner| corner + Vec3::X * x));
    let plain = [
        "animation_pointer",
        "primitive_without_position",
        "quantized",
        "skinned_rotated_node",
        "webp_texture",
    ];
    let cases = plain.map(|name| (name, &[SQUARE][..]));
    for (name, quads) in
        cases.into_iter().chain([("morph_weight_1", &[raised][..]), ("instanced_x3", &three)])
    {
        viewer.assert_alike(
            name,
            [&fixture(&format!("{name}.gltf")), &Gltf::quads(quads).saved(folder.path())],
        );
    }
}

#[test]
fn compressed_geometry_keeps_its_shape_normals_uvs_and_colours() {
    for wire in ["normal", "mapped", "painted"] {
        let mut viewer = Viewer::new(wire, 3.0);
        for name in ["dome_draco.glb", "dome_meshopt.glb"] {
            viewer.assert_alike(&format!("{name} {wire}"), [&fixture(name), &fixture("dome.glb")]);
        }
    }
}

#[test]
fn the_buffer_that_meshopt_fills_need_not_be_marked() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut bytes) =
        (folder.path().join("unmarked.glb"), std::fs::read(fixture("dome_meshopt.glb")).unwrap());
    let mark = br#""fallback":true"#;
    let at = bytes.windows(mark.len()).position(|text| text == mark).unwrap();
    bytes[at..at + mark.len()].fill(b' ');
    std::fs::write(&path, bytes).unwrap();
    Viewer::new("normal", 3.0).assert_alike("unmarked", [&path, &fixture("dome.glb")]);
}

#[test]
fn every_way_to_place_a_vertex_is_followed() {
    let (folder, mut viewer) = (tempfile::tempdir().unwrap(), Viewer::new("normal", 7.0));
    let mut check = |name: &str, expected: &[[[f32; 3]; 4]], edit: &dyn Fn(&mut Gltf)| {
        let mut gltf = Gltf::square();
        edit(&mut gltf);
        viewer.assert_alike(name, [&gltf.saved(folder.path()), &Gltf::quads(expected).saved(folder.path())]);
    };
    for (name, mode, order) in [("strip", 5, [0_u16, 1, 3, 2]), ("fan", 6, [0, 1, 2, 3])] {
        check(name, &[SQUARE], &|gltf| {
            gltf.primitive()["indices"] = gltf.accessor("SCALAR", 5123, &order).into();
            gltf.primitive()["mode"] = mode.into();
        });
    }
    for missing in [&["scenes"][..], &["scenes", "nodes"]] {
        check("no scene", &[SQUARE], &|gltf| {
            gltf.json.as_object_mut().unwrap().retain(|key, _| !missing.contains(&key.as_str()))
        });
    }
    check("the default scene, less what is hidden", &[moved(|corner| corner + Vec3::X)], &|gltf| {
        let hidden =
            json!({ "children": [3], "extensions": { "KHR_node_visibility": { "visible": false } } });
        gltf.json["nodes"] =
            json!([{ "mesh": 0 }, { "mesh": 0, "translation": [1, 0, 0] }, hidden, { "mesh": 0 }]);
        gltf.json["scenes"] = json!([{}, { "nodes": [0] }, { "nodes": [1, 2] }]);
        gltf.json["scene"] = 2.into();
    });
    check("whole numbers with a point", &[SQUARE], &|gltf| {
        gltf.json["accessors"][0]["count"] = 4.0.into();
        gltf.json["buffers"][0]["byteLength"] = 48.0.into();
        gltf.json["nodes"][0]["mesh"] = 0.0.into();
    });
    check("mirrored", &[moved(|corner| corner * Vec3::new(2.0, 1.0, 1.0))], &|gltf| {
        gltf.json["nodes"][0]["scale"] = json!([-2, 1, 1]);
    });
    check("far nodes that cancel", &[moved(|corner| corner + Vec3::X * 0.3)], &|gltf| {
        gltf.json["nodes"] = json!([{ "translation": [-5e8, 0, 0], "children": [1] }, { "mesh": 0, "translation": [500_000_000.3, 0, 0] }]);
    });
    let mut raised = SQUARE;
    raised[2][1] = 1.0;
    check("sparse and empty morph targets, weighted by the node", &[raised], &|gltf| {
        let (indices, values) = (gltf.view(&[2]), gltf.view(bytemuck::cast_slice(&[0.0_f32, 4.0, 0.0])));
        let mut accessor = json!({ "type": "VEC3", "componentType": 5126, "count": 4 });
        let empty = gltf.push("accessors", accessor.clone());
        accessor["sparse"] = json!({ "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values } });
        let sparse = gltf.push("accessors", accessor);
        gltf.primitive()["targets"] = json!([{ "POSITION": empty }, { "POSITION": sparse }]);
        gltf.json["meshes"][0]["weights"] = json!([1, 1]);
        gltf.json["nodes"][0]["weights"] = json!([1, 0.25]);
    });
    // A quarter turn about y takes +x to -z.
    let turned = |x: f32| moved(|corner| Vec3::new(corner.z + x, 1.0, -0.5 * corner.x));
    check("instances in their node", &[turned(-1.5), turned(1.5)], &|gltf| {
        let rotation = gltf.accessor("VEC4", 5122, &[[0_i16, 23170, 0, 23170]; 2]);
        gltf.json["accessors"][rotation]["normalized"] = true.into();
        let translation = gltf.floats("VEC3", &[[-3.0_f32, 0.0, 0.0], [3.0, 0.0, 0.0]]);
        let attributes = json!({ "TRANSLATION": translation, "ROTATION": rotation, "SCALE": gltf.floats("VEC3", &[[1.0_f32, 1.0, 2.0]; 2]) });
        gltf.json["nodes"][0] = json!({
            "mesh": 0, "translation": [0, 1, 0], "scale": [0.5, 0.5, 0.5],
            "extensions": { "EXT_mesh_gpu_instancing": { "attributes": attributes } },
        });
    });
    check("a skin with two sets of joints", &[moved(|corner| corner + Vec3::new(0.5, 0.75, 0.0))], &|gltf| {
        for (set, weight) in [(0_u8, 0.75_f32), (1, 0.25)] {
            gltf.primitive()["attributes"][format!("JOINTS_{set}")] =
                gltf.accessor("VEC4", 5121, &[[set, 0, 0, 0]; 4]).into();
            gltf.primitive()["attributes"][format!("WEIGHTS_{set}")] =
                gltf.floats("VEC4", &[[weight, 0.0, 0.0, 0.0]; 4]).into();
        }
        let unbinds = gltf.floats("MAT4", &[Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)]);
        gltf.json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": unbinds }]);
        gltf.json["nodes"] = json!([{ "mesh": 0, "skin": 0, "scale": [9, 9, 9] }, { "translation": [0, 1, 0], "children": [2] }, { "translation": [2, 0, 0] }]);
    });
}

#[test]
fn a_mesh_of_any_size_and_place_is_framed() {
    let folder = tempfile::tempdir().unwrap();
    let mut preview = Preview::new(&GPU);
    show(&mut preview, &on_mesh(Path::new("none"), Json::Null, plain([0.0; 3], 1.0)));
    for (half_m, x_m) in [(0.005, 0.0), (2000.0, 0.0), (6e6, 0.0), (10.0, 6000.0), (500.0, 4e6)] {
        let mut gltf = Gltf::square();
        gltf.json["nodes"][0] =
            json!({ "mesh": 0, "scale": [half_m, half_m, half_m], "translation": [x_m, 0, 0] });
        let mut document = on_mesh(&gltf.saved(folder.path()), Json::Null, plain([0.0; 3], 1.0));
        for orthographic in [false, true] {
            document.scene.camera = Some(preview.camera(&Frame::new(&document, SIZE)).unwrap());
            document.scene.camera.as_mut().unwrap().orthographic = orthographic;
            preview.draw(&Frame::new(&document, SIZE)).unwrap();
            // The square's area, foreshortened by 35 degrees, as seen from 1.05 diagonals, is 4,420 pixels with parallel rays.
            let covered = preview.read_depth().unwrap().iter().filter(|&&depth| depth > 0.0).count();
            assert!((4300..5300).contains(&covered), "{half_m} m at {x_m} m covers {covered} pixels");
        }
    }
}

#[test]
fn what_check_passes_render_draws_and_other_formats_are_named() {
    let (folder, mut gltf) = (tempfile::tempdir().unwrap(), Gltf::square());
    let folder = folder.path();
    gltf.json["nodes"][0] = json!({ "mesh": 0, "scale": [4000, 1, 4000], "translation": [6000, 0, 0] });
    let graph = json!({ "format": 1, "nodes": plain([0.0; 3], 1.0), "scene": { "name": "mesh", "mesh": gltf.saved(folder) } });
    std::fs::write(folder.join("far.json"), graph.to_string()).unwrap();
    std::fs::write(folder.join("a.obj"), "v 0 0 0\n").unwrap();
    let render = ["render", "far.json", "-o", "far.png", "--size", "32x32", "--view", "overhead"];
    for arguments in [&["check", "far.json"][..], &render] {
        let ran = tideforge(folder, arguments, "");
        assert_eq!(ran.status, Some(0), "{}", ran.stderr);
    }
    let refused = tideforge(folder, &[&render[..], &["--mesh", "a.obj"]].concat(), "").stderr;
    assert!(refused.contains("a.obj: ") && refused.contains(".gltf or .glb"), "{refused}");
}

#[test]
fn a_damaged_compressed_file_never_panics() {
    let (folder, random) = (tempfile::tempdir().unwrap(), &mut fastrand::Rng::with_seed(1));
    let path = folder.path().join("damaged.glb");
    let document = on_mesh(&path, Json::Null, plain([0.0; 3], 1.0));
    let mut refusals = 0;
    for name in ["dome.glb", "dome_draco.glb", "dome_meshopt.glb"].repeat(300) {
        let mut bytes = std::fs::read(fixture(name)).unwrap();
        let at = random.usize(..bytes.len());
        bytes[at] = if bytes[at].is_ascii_digit() { random.u8(b'0'..=b'9') } else { random.u8(..) };
        std::fs::write(&path, bytes).unwrap();
        let error = SceneFiles::default().read_all(&document, &document.scene).errors.pop();
        refusals +=
            error.inspect(|error| assert!(error.to_string().contains("damaged.glb: "))).iter().count();
    }
    assert!(refusals > 200, "{refusals}");
}
