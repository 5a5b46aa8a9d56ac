//! Rules for textures, and the images that stand in for those that are not found.

use crate::import::draft::sampling::normal_from_height;
use crate::import::draft::{Added, Form, Shape, Sketch, Value, sketch};
use crate::import::shader_forge::parse::excerpt;
use crate::import::shader_forge::rule::{Outputs, Rule};
use crate::import::unity::TextureSettings;
use crate::texture::{BUILTIN_PREFIX, builtin};

/// Built-in images, by the words in a label that call for each.
const BY_LABEL: &[(&[&str], &str)] = &[
    (&["foam"], "foam"),
    (&["caustic"], "caustics"),
    (&["flow"], "flow"),
    (&["distort", "refract"], "distortion"),
    (&["ramp", "gradient", "brdf"], "ramp"),
    (&["reflect"], "day_sky"),
    (&["noise", "wave", "ripple", "height", "displace"], "noise"),
    (&["water", "ocean"], "water"),
];
/// By `ntxv`: what Unity uses when no texture is assigned.
const UNASSIGNED: [&str; 4] = ["white", "grey", "black", "flat_normal"];
/// A cube map of the usual 128 texels has this many mips below the first.
const CUBE_MIPS: f64 = 7.0;

/// A material usually fills a texture that the graph leaves empty, and a plain one would hide the effect.
fn stand_in(r: &Rule, was_assigned: bool) -> &'static str {
    let label = r.fields.text("ptlb").unwrap_or_default().to_lowercase();
    let named =
        BY_LABEL.iter().find(|(words, _)| words.iter().any(|word| label.contains(word))).map(|row| row.1);
    let named = named.or(r.context.is_lookup[r.index].then_some("ramp"));
    let is_paint = ["color", "diffuse", "albedo", "main"].iter().any(|word| label.contains(word));
    let plain = r.choice("ntxv", 0, &UNASSIGNED);
    let is_patterned = was_assigned || named.is_some() || r.context.is_moving[r.index];
    match (r.fields.flag("isnm", false) || plain == "flat_normal", is_patterned) {
        (true, true) => "ripple_normal",
        (true, false) => "flat_normal",
        (false, true) if label.contains("mask") => "spots",
        (false, true) if r.context.is_water && is_paint => named.unwrap_or("water"),
        (false, true) => named.unwrap_or("toon_noise"),
        (false, false) => plain,
    }
}

fn image(r: &Rule) -> (Sketch, TextureSettings) {
    let is_normal_map = r.fields.flag("isnm", false);
    let (node, guid) = (sketch("texture"), r.fields.text("tex"));
    let cause = match guid.map(|guid| (guid, r.context.project.images.get(guid))) {
        Some((_, Some(Ok(image)))) => {
            if image.settings.bumpiness.is_some() {
                r.remark("its normals come from its greys, as in Unity, but their strength is an estimate");
            }
            let is_decoded =
                image.is_srgb && !is_normal_map && image.settings.bumpiness.is_none() && !r.is_gamma();
            let transfer = (is_decoded && image.settings.mixes_channels()).then_some("srgb_to_linear");
            let content = if is_decoded && transfer.is_none() { "color" } else { "data" };
            let node = node.set("image", image.path.as_str()).set("content", content);
            let node = node.set("wrap", image.settings.node_wrap()).set("filter", image.filter);
            return (node, TextureSettings { is_normal_map, transfer, ..image.settings });
        }
        Some((_, Some(Err(cause)))) => cause.clone(),
        Some((guid, None)) => format!("the texture {} was not found", excerpt(guid)),
        None => "no texture was assigned".to_owned(),
    };
    let name = stand_in(r, guid.is_some());
    r.remark(format!("{cause}; `{BUILTIN_PREFIX}{name}` stands in"));
    let is_encoded = r.is_gamma() && builtin::find(name).is_some_and(|image| image.srgb);
    let settings = TextureSettings {
        is_normal_map,
        transfer: is_encoded.then_some("linear_to_srgb"),
        ..TextureSettings::default()
    };
    let node = node.set("image", format!("{BUILTIN_PREFIX}{name}"));
    (if name == "ramp" { node.set("wrap", "clamp") } else { node }, settings)
}

fn uv_and_mip(r: &Rule, settings: &TextureSettings) -> [Option<Value>; 2] {
    [settings.uv(r, r.numbers("UVIN")), if settings.lacks_mips { Some(0.0.into()) } else { r.input("MIP") }]
}

fn sampled(r: &Rule, node: &Added, settings: &TextureSettings) -> Outputs {
    if let Some(bumpiness) = settings.bumpiness {
        let asset = r.raw("TEX").filter(|asset| matches!(asset.shape, Shape::Texture(_)));
        let texture = asset.unwrap_or_else(|| node.output("texture", 0).shaped(Shape::Texture(*settings)));
        let normal = normal_from_height(r, &texture, uv_and_mip(r, settings), bumpiness);
        let packed = || r.apply("multiply", r.apply("add", &normal, 1.0), 0.5);
        return r.channels(if settings.is_normal_map { normal.clone() } else { packed() }, 1.0);
    }
    let (rgb, channels) = settings.channels(r, node);
    if settings.is_normal_map {
        return r.channels(r.helper(sketch("normal_map").with("rgb", rgb)).output("tangent_space", 3), 1.0);
    }
    [("RGB", rgb)].into_iter().chain(["R", "G", "B", "A"].into_iter().zip(channels)).collect()
}

/// Unity's water has a script draw the mirrored scene into a texture, which is then read at screen UVs.
fn is_mirror(r: &Rule) -> bool {
    let fields = r.source_of("TEX").map_or(r.fields, |asset| &asset.fields);
    let is_reflection = fields.text("ptlb").is_some_and(|label| label.to_lowercase().contains("reflect"));
    is_reflection && fields.text("tex").is_none() && r.context.follows_screen[r.index] && !r.at_rest
}

pub fn translate(r: &Rule) -> Option<Outputs> {
    Some(match r.record.kind {
        "Tex2dAsset" => {
            let (node, settings) = image(r);
            vec![("TEX", r.main(node).output("texture", 0).shaped(Shape::Texture(settings)))]
        }
        "Tex2d" if is_mirror(r) => {
            r.lose(
                "a planar reflection, bent by the normal, stands in for this script-drawn texture",
                r.record.text,
            );
            r.light_channels(r.main(sketch("planar_reflection").maybe("normal", r.bumped_normal())).first(3))
        }
        "Tex2d" => {
            let (node, settings) = match r.raw("TEX").map(|asset| (asset.shape, asset)) {
                Some((Shape::Texture(settings), asset)) => {
                    (sketch("sample_texture").with("texture", asset), settings)
                }
                _ => image(r),
            };
            if r.has("MIP") && r.context.feeds_offset[r.index] {
                r.remark("for the offset it is read at full size, whatever its mip level");
            }
            let [uv, mip] = uv_and_mip(r, &settings);
            let node = node.maybe("uv", uv).maybe("mip", mip);
            sampled(r, &r.main(node), &settings)
        }
        "Cubemap" => {
            r.lose("the scene's sky stands in for this cube map", r.record.text);
            let mirrored =
                || Some(r.helper(sketch("view_reflection").with("normal", r.bumped_normal()?)).first(3));
            let direction = r.input_as("DIR", Form::World).or_else(mirrored);
            let blur = r.input("MIP").map(|mip| r.apply("divide", mip, CUBE_MIPS));
            r.light_channels(r.main(sketch("sky").maybe("direction", direction).maybe("blur", blur)).first(3))
        }
        _ => return None,
    })
}
