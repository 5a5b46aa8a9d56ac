//! Rules for the nodes that read the mesh, the camera, the light and the scene.

use crate::import::draft::{Form, Value, sketch};
use crate::import::shader_forge::parse::Record;
use crate::import::shader_forge::rule::{Outputs, Rule, out};

const UP: [f64; 4] = [0.0, 1.0, 0.0, 0.0];
const SPACES: [&str; 4] = ["world", "object", "tangent", "view"];

/// The nodes that floaters and queries cannot evaluate, each with what stands in for it in the offset.
const PIXEL_ONLY: &[(&str, [f64; 4])] = &[
    ("AmbientLight", [0.25; 4]),
    ("Cubemap", [0.5; 4]),
    ("DDX", [0.0; 4]),
    ("DDXY", [0.0; 4]),
    ("DDY", [0.0; 4]),
    ("Depth", [10.0; 4]),
    ("DepthBlend", [1.0; 4]),
    ("FaceSign", [1.0; 4]),
    ("FogColor", [0.5; 4]),
    ("Fresnel", [0.5; 4]),
    ("HalfVector", UP),
    ("LightAttenuation", [1.0; 4]),
    ("LightColor", [1.0; 4]),
    ("LightPosition", UP),
    ("LightVector", UP),
    ("PixelSize", [0.001; 4]),
    ("ProjectionParameters", [1.0; 4]),
    ("SceneColor", [0.5; 4]),
    ("SceneDepth", [20.0; 4]),
    ("ScreenParameters", [1000.0; 4]),
    ("ScreenPos", [0.5; 4]),
    ("ViewPosition", [0.0, 10.0, 0.0, 0.0]),
    ("ViewReflectionVector", UP),
    ("ViewVector", UP),
];

pub fn stand_in_at_rest(record: &Record) -> Option<[f64; 4]> {
    PIXEL_ONLY.iter().find(|row| row.0 == record.kind).map(|row| row.1)
}

/// Whether the offset needs a copy of this node that differs from the one that shades.
pub fn differs_at_rest(record: &Record) -> bool {
    let by_stage = ["NormalVector", "Tangent", "Bitangent", "Binormal", "Transform", "Parallax", "Noise"];
    by_stage.contains(&record.kind) || stand_in_at_rest(record).is_some()
}

impl Rule<'_> {
    /// UV set 0, with V running up.
    /// The normal that Unity would interpolate. `None` where that is a port's default.
    pub fn mesh_normal(&self) -> Option<Value> {
        let context = self.context;
        let is_plain = self.at_rest || (!context.is_displaced && context.source.pass.code("culm", 0) == 0);
        (!is_plain).then(|| self.facing(self.read("normal", "rest", 3)))
    }

    /// Turns a normal over on the faces that are seen from behind.
    fn facing(&self, normal: Value) -> Value {
        let turned = match self.context.source.pass.code("culm", 0) {
            1 => self.of("negate", normal),
            2 => self.apply("multiply", normal, self.read("face", "sign", 1)),
            _ => normal,
        };
        turned.held_as(Form::World)
    }

    /// The normal after Main's normal input, for the nodes that do not feed that.
    pub fn bumped_normal(&self) -> Option<Value> {
        self.context.normal.clone().filter(|_| !self.at_rest).or_else(|| self.mesh_normal())
    }
}

fn with_w(r: &Rule, position: Value, last: (&'static str, f64)) -> Outputs {
    let mut outputs = r.with_components(position.held_as(Form::World), &["XYZ", "X", "Y", "Z"]);
    outputs.push((last.0, last.1.into()));
    outputs
}

fn direction(value: Value) -> Outputs {
    out(value.held_as(Form::World))
}

fn mesh(r: &Rule) -> Option<Outputs> {
    let tangents = || r.main(sketch("tangent").maybe("normal", r.mesh_normal()));
    Some(match r.record.kind {
        "Time" => {
            let seconds = r.main(sketch("time")).first(1);
            let scaled = [("TSL", 0.05), ("TDB", 2.0), ("TTR", 3.0)]
                .map(|(id, rate)| (id, r.apply("multiply", &seconds, rate)));
            [&[("T", seconds)], &scaled[..]].concat()
        }
        "TexCoord" => {
            let uv = r.main(sketch("uv")).first(2).held_as(Form::Uv);
            let mut outputs = r.with_components(uv.clone(), &["UVOUT", "U", "V"]);
            if r.fields.code("uv", 0) != 0 {
                r.lose("there is one UV set, so it reads that", r.record.text);
            }
            if r.fields.flag("uaff", false) {
                r.lose("UVs have two components, so Z and W are 0", r.record.text);
                outputs[0].1 = r.cast(r.convert(uv, Form::Unity), 4);
            }
            [outputs, vec![("Z", 0.0.into()), ("W", 0.0.into())]].concat()
        }
        "VertexColor" => {
            let node = r.main(sketch("vertex_color"));
            r.channels(node.first(3), node.output("alpha", 1))
        }
        "FragmentPosition" => with_w(r, r.main(sketch("position")).first(3), ("W", 1.0)),
        "ObjectPosition" => with_w(r, r.main(sketch("object")).first(3), ("W", 1.0)),
        "ObjectScale" => {
            let scale = r.main(sketch("object")).output("scale", 3);
            let scale = if r.fields.flag("rcp", false) { r.of("reciprocal", scale) } else { scale };
            r.with_components(scale, &["XYZ", "X", "Y", "Z"])
        }
        "NormalVector" => direction(match (r.at_rest, &r.context.normal) {
            (true, _) => {
                let in_object = sketch("transform").with("x", r.main(sketch("normal")).first(3));
                r.of("normalize", r.helper(in_object.set("from", "world").set("to", "object")).first(3))
            }
            (false, Some(bumped)) if r.fields.flag("pt", false) => {
                r.main(sketch("reroute").with("x", bumped)).first(3)
            }
            (false, _) => r.facing(r.main(sketch("normal")).output("rest", 3)),
        }),
        "Tangent" => direction(tangents().first(3)),
        "Bitangent" | "Binormal" => direction(tangents().output("bitangent", 3)),
        "Transform" => transform(r),
        _ => return None,
    })
}

fn transform(r: &Rule) -> Outputs {
    if r.fields.text("s").is_some() && r.fields.text("tffrom").is_none() {
        r.lose("this early Transform's spaces are not known; it is taken as world to object", r.record.text);
    }
    let mut ends = [r.choice("tffrom", 0, &SPACES), r.choice("tfto", 1, &SPACES)];
    if r.at_rest && ends.contains(&"view") {
        r.remark("the offset cannot depend on the camera, so this copy takes view space as world space");
        ends = ends.map(|end| if end == "view" { "world" } else { end });
    }
    // Tangent space and view space are the same in Unity as here.
    let [from, to] =
        ends.map(|end| if matches!(end, "world" | "object") { Form::World } else { Form::Unity });
    let mut node = r.wired_as("transform", "IN>x", from).set("from", ends[0]).set("to", ends[1]);
    if ends.contains(&"tangent") {
        node = node.maybe("normal", r.mesh_normal());
    }
    if ends == ["object", "view"] {
        node = node.set("kind", "position");
    }
    vec![("XYZ", r.main(node).first(3).held_as(to))]
}

fn screen_position(r: &Rule) -> Outputs {
    let screen = r.main(sketch("screen"));
    let refracted = r.context.refracted_uv.clone().filter(|_| r.context.source.version > (1, 37));
    let uv = refracted.unwrap_or(screen.first(2)).held_as(Form::Uv);
    let centered = || {
        r.helper(
            sketch("uv_transform").with("uv", &uv).with("tiling", [2.0, -2.0]).with("offset", [-1.0, 1.0]),
        )
    };
    let position = match r.choice("sctp", 0, &["centered", "square", "uv"]) {
        "centered" => centered().first(2),
        "square" => {
            let stretch =
                r.helper(sketch("vec2").with("x", screen.output("aspect", 1)).with("y", 1.0)).first(2);
            r.apply("multiply", centered().first(2), stretch)
        }
        _ => uv,
    };
    r.with_components(position, &["UVOUT", "U", "V"])
}

fn view(r: &Rule) -> Option<Outputs> {
    let past_near_plane =
        |depth: Value| out(r.apply("max", r.apply("subtract", depth, r.read("camera", "near_m", 1)), 0.0));
    let halves = |pair: &Value| [0, 1].map(|index| r.component(pair, index));
    Some(match r.record.kind {
        "ViewPosition" => with_w(r, r.main(sketch("camera")).first(3), ("W", 1.0)),
        "ViewVector" => direction(r.main(sketch("view_direction")).first(3)),
        "ViewReflectionVector" => {
            direction(r.main(sketch("view_reflection").maybe("normal", r.bumped_normal())).first(3))
        }
        "Fresnel" => {
            let normal = r.input_as("NRM", Form::World).or_else(|| r.bumped_normal());
            let power = r.input("EXP").unwrap_or(1.0.into());
            out(r.main(sketch("fresnel_power").maybe("normal", normal).with("power", power)).first(1))
        }
        "FaceSign" => {
            vec![("VFACE", r.main(sketch("face")).output(r.choice("fstp", 0, &["front", "sign"]), 1))]
        }
        "ScreenPos" => screen_position(r),
        "Depth" => past_near_plane(r.main(sketch("view_depth")).first(1)),
        "SceneDepth" => {
            past_near_plane(r.main(r.wired_as("scene_depth", "UV?>screen_uv", Form::Uv)).first(1))
        }
        "DepthBlend" => {
            let gap =
                r.apply("subtract", r.read("scene_depth", "eye_m", 1), r.read("view_depth", "depth_m", 1));
            let fade = r.wired("remap", "DIST?>from_max").with("x", gap).with("to_min", 0.0);
            out(r.main(fade.set("clamp", true)).value())
        }
        "SceneColor" => {
            let uv = r.input_as("UVIN", Form::Uv).or_else(|| r.context.refracted_uv.clone());
            r.light_channels(r.main(sketch("scene_color").maybe("screen_uv", uv)).first(3))
        }
        "PixelSize" => {
            r.with_components(r.main(sketch("screen")).output("pixel_uv", 2), &["PXWH", "PXW", "PXH"])
        }
        "ScreenParameters" => {
            let screen = r.main(sketch("screen"));
            let sizes = [
                halves(&screen.output("size_px", 2)),
                halves(&r.apply("add", screen.output("pixel_uv", 2), 1.0)),
            ];
            ["PXW", "PXH", "RCW", "RCH"].into_iter().zip(sizes.into_iter().flatten()).collect()
        }
        "ProjectionParameters" => {
            let camera = r.main(sketch("camera"));
            let [near, far] = ["near_m", "far_m"].map(|port| camera.output(port, 1));
            vec![("SGN", 1.0.into()), ("NEAR", near), ("RFAR", r.of("reciprocal", &far)), ("FAR", far)]
        }
        _ => return None,
    })
}

fn light(r: &Rule) -> Option<Outputs> {
    let light = |port: &str| r.main(sketch("light")).output(port, 3);
    Some(match r.record.kind {
        "LightVector" => direction(light("direction")),
        "HalfVector" => direction(light("halfway")),
        "LightPosition" => with_w(r, light("direction"), ("PNT", 0.0)),
        "LightColor" => r.light_channels(light("color")),
        "AmbientLight" => r.light_channels(light("ambient")),
        "LightAttenuation" => out(super::lighting::attenuation(r, r.main(sketch("shadow")).first(1))),
        "FogColor" => r.light_channels(r.main(sketch("fog")).output("haze", 3)),
        _ => return None,
    })
}

pub fn translate(r: &Rule) -> Option<Outputs> {
    [mesh, view, light].into_iter().find_map(|rules| rules(r))
}
