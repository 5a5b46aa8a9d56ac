//! Whatever a file holds, it is refused or it becomes a graph that compiles.
//! `TIDEFORGE_FUZZ=100` makes each test that many times longer.

use std::cell::Cell;

use fastrand::Rng;
use proptest::collection::vec;
use proptest::prelude::{Strategy, any, prop_oneof, proptest};
use proptest::sample::{Index, select};
use tideforge::codegen::{FrameWork, validate};
use tideforge::compile::{Geometry, Options, compile};
use tideforge::import::shader_forge_text;

use super::files::POND;
use super::shader;
use crate::support::cases;

/// Each type with its inputs and then its outputs, where those are not just `OUT`.
const TYPES: &str = "Vector1;Vector2;Vector3;Vector4;Pi;Matrix4x4;Matrix4x4Property;ValueProperty;Slider;\
    ToggleProperty;SwitchProperty A B;Color>RGB G A;Vector4Property>XYZ W;Tex2dAsset>TEX;Tex2d UVIN MIP TEX>RGB R A;\
    Cubemap DIR MIP>RGB B A;Add A B C D;Multiply A B C E;Min A B;Max A B C;Subtract A B;Divide A B;Fmod A B;\
    Power VAL EXP;Abs IN;Frac IN;Sqrt IN;Negate IN;Tan IN;ArcCos IN;Reciprocal IN;Exp IN;Log IN;ArcTan2 A B;\
    Clamp IN MIN MAX;ConstantClamp IN;Lerp A B T;ConstantLerp IN;InverseLerp A B V;ConstantInverseLerp IN;\
    Smoothstep A B V;Step A B;If A B GT EQ LT;RemapRange IN;RemapRangeAdvanced IN IMIN IMAX OMIN OMAX;\
    Posterize IN STPS;Noise XY;DDX IN;DDY IN;DDXY IN;Hue IN;HsvToRgb H S V;RgbToHsv IN>HOUT VOUT;Desaturate COL DES;\
    ChannelBlend M R G B A BTM;BlendOver SRC DST>OUT OUT_RGB OUT_A;Blend SRC DST;Append A B C D;\
    ComponentMask IN>OUT R G;Dot A B;Cross A B;Distance A B;Length IN;Normalize IN;Reflect A B;VectorProjection A B;\
    VectorRejection A B;NormalBlend BSE DTL;Transform IN>XYZ;MultiplyMatrix A B;Transpose IN;Panner UVIN DIST>UVOUT;\
    Rotator UVIN PIV ANG SPD>UVOUT;Parallax UVIN HEI DEP REF>UVOUT;UVTile UVIN WDT HGT TILE>UVOUT;Time>TSL T;\
    TexCoord>UVOUT V Z;VertexColor>RGB A;FragmentPosition>XYZ Z W;ObjectPosition>XYZ Y;ObjectScale>XYZ X;\
    ViewPosition>XYZ Z;NormalVector;Tangent;Bitangent;ViewVector;ViewReflectionVector;Fresnel NRM EXP;FaceSign>VFACE;\
    ScreenPos>UVOUT V;Depth;SceneDepth UV;DepthBlend DIST;SceneColor UVIN>RGB A;LightVector;HalfVector;LightColor>RGB A;\
    AmbientLight>RGB;FogColor>RGB;LightAttenuation;LightPosition>XYZ PNT;PixelSize>PXWH PXW;ScreenParameters>PXW RCH;\
    ProjectionParameters>SGN RFAR;Relay IN;Get IN;Code,input:1,input:12,input:0 A B C;Unheard A";
const MAIN: &str = "diff diffpow spec gloss normal emission transm lwrap amdfl amspl difocc spcocc custl alpha clip \
    refract olwid voffset disp tess";
const NODE_CODES: &str =
    "v1 v2 v3 a b min max frmx et lt attp chbt blmd dt cc1 cc2 cc3 cc4 tffrom tfto sctp ntxv output ptin";
const NODE_FLAGS: &str = "on isnm gmcr clmp uaff rcp pt taghdr";
const PASS_CODES: &str = "limd spmd grmd trmd culm nrsp vomd vtps dith bsrc bdst";
const PASS_FLAGS: &str = "uamb rmgx enco rprd dbil ufog fgoc";

fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("TIDEFORGE_FUZZ").map_or(1, |times| times.parse().unwrap())
}

/// Whether it was imported.
fn survives(text: &str, random: &mut Rng) -> bool {
    let Ok(imported) = shader_forge_text(text, "fuzz.shader") else { return false };
    let geometry = if random.bool() { Geometry::Plane } else { Geometry::Mesh };
    let options = Options { live: random.bool(), geometry, ..Options::default() };
    let compiled = compile(&imported.document, &options).unwrap_or_else(|errors| panic!("{errors}\n{text}"));
    validate(&compiled.shader(FrameWork::Shader).wgsl).unwrap_or_else(|error| panic!("{error}\n{text}"));
    true
}

fn fields(random: &mut Rng, codes: &str, flags: &str) -> String {
    let mut fields: Vec<String> = codes.split(' ').map(|key| format!("{key}:{}", random.i8(-1..5))).collect();
    fields.extend(
        flags.split(' ').map(|key| format!("{key}:{}", if random.bool() { "True" } else { "False" })),
    );
    fields.retain(|_| random.u8(..4) > 0);
    fields.join(",")
}

#[test]
fn any_wiring_of_any_nodes_compiles() {
    let types: Vec<&str> = TYPES.split(';').collect();
    for seed in rounds(120) {
        let random = &mut Rng::with_seed(seed);
        let (mut nodes, mut outputs) = (Vec::new(), Vec::<String>::new());
        let links = |inputs: &str, outputs: &[String], random: &mut Rng, share: u8| {
            let link = |input| {
                Some(format!("{input}-{}", random.choice(outputs).filter(|_| random.u8(..10) < share)?))
            };
            inputs.split_whitespace().filter_map(link).collect::<Vec<_>>().join(",")
        };
        for id in 1..25 {
            let row = types[random.usize(..types.len())];
            let (head, gives) = row.split_once('>').unwrap_or((row, "OUT"));
            let (kind, inputs) = head.split_once(' ').unwrap_or((head, ""));
            let fields = fields(random, NODE_CODES, NODE_FLAGS);
            nodes.push(format!("{kind},id:{id},{fields}|{}", links(inputs, &outputs, random, 8)));
            outputs.extend(gives.split(' ').map(|output| format!("{id}-{output}")));
        }
        nodes.push(format!("Final,id:0|{}", links(MAIN, &outputs, random, 6)));
        let text = shader(
            ["0.16", "1.06", "1.42"][random.usize(..3)],
            &fields(random, PASS_CODES, PASS_FLAGS),
            &nodes,
        );
        assert!(survives(&text, random), "{text}");
    }
}

#[test]
fn damaged_files_are_refused_or_compile() {
    let signs: Vec<&str> = "; , : | - . \0 \n 水 1E38 -0 99999999999 sub:END n: */ ".split(' ').collect();
    let copied =
        (0..POND.len() - 40, 0..40_usize).prop_map(|(from, length)| &POND.as_bytes()[from..][..length]);
    // Where, how many bytes go, and what takes their place.
    let splice = (any::<Index>(), 0..12_usize, prop_oneof![select(signs).prop_map(str::as_bytes), copied]);
    let imported = Cell::new(0);
    proptest!(cases(rounds(300).end as u32), |(splices in vec(splice, 1..6), seed in any::<u64>())| {
        let mut bytes = POND.as_bytes().to_vec();
        for (start, length, piece) in splices {
            let start = start.index(bytes.len() - 40);
            bytes.splice(start..start + length, piece.iter().copied());
        }
        let is_imported = survives(&String::from_utf8_lossy(&bytes), &mut Rng::with_seed(seed));
        imported.update(|count| count + u64::from(is_imported));
    });
    assert!(
        (30..rounds(270).end).contains(&imported.get()),
        "{imported:?} is too few or too many to test both ends"
    );
}

#[test]
fn every_truncation_before_the_end_of_the_graph_is_refused() {
    let end = POND.find("sub:END").unwrap();
    assert!(
        (0..end).filter_map(|length| POND.get(..length)).all(|text| shader_forge_text(text, "cut").is_err())
    );
}
