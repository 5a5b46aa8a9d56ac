//! A texture's import settings that our texture node lacks, spelled out as nodes round it.

use super::draft::{Added, Form, Value, sketch};
use super::rule::Rule;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
    MirrorOnce,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Alpha {
    #[default]
    Own,
    Opaque,
    FromGrey,
}

/// Where each channel comes from, by Unity's codes: 0 to 3 for RGBA, 4 to 7 for one minus those, 8 for 0, 9 for 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Swizzle(pub [u8; 4]);

impl Default for Swizzle {
    fn default() -> Self {
        Self([0, 1, 2, 3])
    }
}

/// How Unity reads a texture. The default takes no extra nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    pub is_normal_map: bool,
    /// Along U and V.
    pub wrap: [Wrap; 2],
    pub lacks_mips: bool,
    pub alpha: Alpha,
    pub swizzle: Swizzle,
    /// If Unity makes a normal map of its greys: how high white stands, in UV.
    pub bumpiness: Option<f64>,
    /// The node that takes the RGB of the texture node to the numbers that Unity would have.
    pub transfer: Option<&'static str>,
}

/// The mean of the red, green and blue that a node reads.
fn grey(r: &Rule, node: &Added) -> Value {
    r.helper(sketch("dot").with("a", node.first(3)).with("b", [1.0 / 3.0; 3])).first(1)
}

impl Reading {
    /// The texture node's `wrap`, if it can do the whole job.
    fn plain_wrap(&self) -> Option<&'static str> {
        match self.wrap {
            [Wrap::Repeat, Wrap::Repeat] => Some("repeat"),
            [Wrap::Clamp, Wrap::Clamp] => Some("clamp"),
            [Wrap::Mirror, Wrap::Mirror] => Some("mirror"),
            _ => None,
        }
    }

    /// Otherwise it clamps, since no nodes could keep a repeating image's far edge out of its small mips.
    pub fn node_wrap(&self) -> &'static str {
        self.plain_wrap().unwrap_or("clamp")
    }

    /// Whether the channels must be moved before they are decoded from sRGB.
    pub fn mixes_channels(&self) -> bool {
        self.alpha == Alpha::FromGrey || self.swizzle != Swizzle::default()
    }

    /// The UV to read at. `None` is the mesh's.
    pub fn uv(&self, r: &Rule) -> Option<Value> {
        if self.plain_wrap().is_some() {
            return r.input_as("UVIN", Form::Uv);
        }
        let uv = r.input("UVIN").map_or_else(|| r.unity_uv(), |uv| r.cast(uv, 2));
        let [u, v] = [0, 1].map(|axis| {
            let along = if uv.width() == 1 { uv.clone() } else { r.component(&uv, axis) };
            match self.wrap[axis] {
                Wrap::Repeat => r.of("fract", along),
                Wrap::Clamp => along,
                Wrap::Mirror => {
                    let period = r.helper(sketch("modulo").with("a", along).with("b", 2.0)).value();
                    r.of("one_minus", r.of("abs", r.of("one_minus", period)))
                }
                Wrap::MirrorOnce => r.of("abs", along),
            }
        });
        Some(r.convert(r.helper(sketch("vec2").with("x", u).with("y", v)).first(2), Form::Uv))
    }

    pub fn mip(&self, r: &Rule) -> Option<Value> {
        if self.lacks_mips { Some(0.0.into()) } else { r.input("MIP") }
    }

    /// The normal in tangent space of a height map, from the texels on each side of a UV.
    pub fn normal_from_height(&self, r: &Rule, texture: &Value, bumpiness: f64) -> Value {
        let uv = self.uv(r).unwrap_or_else(|| r.read("uv", "uv", 2));
        let texel_uv = r.helper(sketch("texture_size").with("texture", texture)).output("texel_uv", 2);
        let height_at = |texels: [f64; 2]| {
            let beside = r.helper(
                sketch("multiply_add").with("x", &texel_uv).with("scale", texels).with("offset", &uv),
            );
            let sample = sketch("sample_texture").with("texture", texture).with("uv", beside.value());
            grey(r, &r.helper(sample.maybe("mip", self.mip(r))))
        };
        // Tangent space has y up, and our V runs down.
        let [x, y] = [[1.0, 0.0], [0.0, -1.0]]
            .map(|ahead: [f64; 2]| r.apply("subtract", height_at(ahead.map(|step| -step)), height_at(ahead)));
        let fall = r.helper(sketch("vec2").with("x", x).with("y", y)).first(2);
        let lean = r.apply("multiply", r.apply("divide", fall, texel_uv), bumpiness / 2.0);
        r.of("normalize", r.helper(sketch("swizzle").with("x", lean).set("pick", "xy1")).first(3))
    }

    /// RGB, and then each of the four channels, from the node that reads the image.
    pub fn channels(&self, r: &Rule, node: &Added) -> (Value, [Value; 4]) {
        let mut stored = ["r", "g", "b", "a"].map(|port| node.output(port, 1));
        match self.alpha {
            Alpha::Own => {}
            Alpha::Opaque => stored[3] = 1.0.into(),
            Alpha::FromGrey => stored[3] = grey(r, node),
        }
        let mut channels = self.swizzle.0.map(|code| match usize::from(code) {
            own @ 0..4 => stored[own].clone(),
            inverted @ 4..8 => r.of("one_minus", &stored[inverted - 4]),
            constant => f64::from(constant > 8).into(),
        });
        let mut rgb = node.first(3);
        if self.swizzle.0[..3] != [0, 1, 2] {
            let [red, green, blue, _] = &channels;
            rgb = r.helper(sketch("vec3").with("x", red).with("y", green).with("z", blue)).first(3);
        }
        if let Some(transfer) = self.transfer {
            rgb = r.of(transfer, rgb);
            (0..3).for_each(|index| channels[index] = r.component(&rgb, index));
        }
        (rgb, channels)
    }
}
