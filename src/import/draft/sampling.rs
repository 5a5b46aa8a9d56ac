//! A texture's import settings that our texture node lacks, spelled out as nodes round it.

use super::{Added, Draft, Form, Value, sketch};
use crate::import::unity::{Alpha, Swizzle, TextureSettings, Wrap};

/// The mean of the red, green and blue that a node reads.
fn grey(draft: &Draft, node: &Added) -> Value {
    draft.helper(sketch("dot").with("a", node.first(3)).with("b", [1.0 / 3.0; 3])).first(1)
}

impl TextureSettings {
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

    /// The UV to read at, given the one that is wired. `None` is the mesh's.
    pub fn uv(&self, draft: &Draft, wired: Option<Value>) -> Option<Value> {
        if self.plain_wrap().is_some() {
            return wired.map(|uv| draft.convert(uv, Form::Uv));
        }
        let uv = wired.map_or_else(|| draft.unity_uv(), |uv| draft.cast(draft.convert(uv, Form::Unity), 2));
        let [u, v] = [0, 1].map(|axis| {
            let along = if uv.width() == 1 { uv.clone() } else { draft.component(&uv, axis) };
            match self.wrap[axis] {
                Wrap::Repeat => draft.of("fract", along),
                Wrap::Clamp => along,
                Wrap::Mirror => {
                    let period = draft.helper(sketch("modulo").with("a", along).with("b", 2.0)).value();
                    draft.of("one_minus", draft.of("abs", draft.of("one_minus", period)))
                }
                Wrap::MirrorOnce => draft.of("abs", along),
            }
        });
        Some(draft.convert(draft.helper(sketch("vec2").with("x", u).with("y", v)).first(2), Form::Uv))
    }

    /// RGB, and then each of the four channels, from the node that reads the image.
    pub fn channels(&self, draft: &Draft, node: &Added) -> (Value, [Value; 4]) {
        let mut stored = ["r", "g", "b", "a"].map(|port| node.output(port, 1));
        match self.alpha {
            Alpha::Own => {}
            Alpha::Opaque => stored[3] = 1.0.into(),
            Alpha::FromGrey => stored[3] = grey(draft, node),
        }
        let mut channels = self.swizzle.0.map(|code| match usize::from(code) {
            own @ 0..4 => stored[own].clone(),
            inverted @ 4..8 => draft.of("one_minus", &stored[inverted - 4]),
            constant => f64::from(constant > 8).into(),
        });
        let mut rgb = node.first(3);
        if self.swizzle.0[..3] != [0, 1, 2] {
            let [red, green, blue, _] = &channels;
            rgb = draft.helper(sketch("vec3").with("x", red).with("y", green).with("z", blue)).first(3);
        }
        if let Some(transfer) = self.transfer {
            rgb = draft.of(transfer, rgb);
            (0..3).for_each(|index| channels[index] = draft.component(&rgb, index));
        }
        (rgb, channels)
    }
}

/// The normal in tangent space of a height map, from the texels on each side of a UV.
pub fn normal_from_height(
    draft: &Draft,
    texture: &Value,
    [uv, mip]: [Option<Value>; 2],
    bumpiness: f64,
) -> Value {
    let uv = uv.unwrap_or_else(|| draft.read("uv", "uv", 2));
    let texel_uv = draft.helper(sketch("texture_size").with("texture", texture)).output("texel_uv", 2);
    let height_at = |texels: [f64; 2]| {
        let beside = draft
            .helper(sketch("multiply_add").with("x", &texel_uv).with("scale", texels).with("offset", &uv));
        let sample = sketch("sample_texture").with("texture", texture).with("uv", beside.value());
        grey(draft, &draft.helper(sample.maybe("mip", mip.clone())))
    };
    // Tangent space has y up, and our V runs down.
    let [x, y] = [[1.0, 0.0], [0.0, -1.0]]
        .map(|ahead: [f64; 2]| draft.apply("subtract", height_at(ahead.map(|step| -step)), height_at(ahead)));
    let fall = draft.helper(sketch("vec2").with("x", x).with("y", y)).first(2);
    let lean = draft.apply("multiply", draft.apply("divide", fall, texel_uv), bumpiness / 2.0);
    draft.of("normalize", draft.helper(sketch("swizzle").with("x", lean).set("pick", "xy1")).first(3))
}
