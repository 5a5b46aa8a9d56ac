//! The bed under the water, and the flow that it shapes. Both are images that are baked from the scene.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::ir::{Expr, Fetch, Input, Tangents, TextureId};
use crate::nodes::texture::spline;
use crate::nodes::uv_slopes::{READ_BED, READ_FLOW};
use crate::nodes::{Build, Fallback, NodeType, PortKind, SettingKind, node};
use crate::texture::{Baked, Flow, HEADING_COUNT, Heading, Texture};

/// How far the bed falls beyond the edge of its map, as in `HeightMap::height`.
const OPEN_SEA_M: f64 = 1000.0;
/// The flow comes to rest within this depth of the waterline.
const WATERLINE_M: f64 = 0.02;

/// A point, and the map that it is looked up in.
#[derive(Clone, Copy)]
struct Place<'a> {
    /// From the map's centre.
    away_m: Expr<'a>,
    cell_m: Expr<'a>,
    growth: Expr<'a>,
    size: Expr<'a>,
}

impl<'a> Place<'a> {
    /// The rest position, on a map that lies where the first two texels of an image say.
    fn at_rest(n: &Build<'a>, placement: TextureId, noun: &str) -> Self {
        let [first, second] = [(0.0, "centre_and_cell_m"), (1.0, "growth_and_size")].map(|(column, name)| {
            n.b.fetch(Fetch::Texel(placement), &[n.b.floats(&[column, 0.0])]).named(&format!("{noun}_{name}"))
        });
        let away_m = (n.site.rest_position().pick("xz") - first.pick("xy")).named(&format!("{noun}_away_m"));
        Self { away_m, cell_m: first.pick("zw"), growth: second.pick("xy"), size: second.pick("zw") }
    }

    /// A function of this place and of one more number.
    fn function(
        self,
        name: &str,
        other: (&str, Expr<'a>),
        body: impl FnOnce(Self, Expr<'a>) -> Expr<'a>,
    ) -> Expr<'a> {
        let Self { away_m, cell_m, growth, size } = self;
        let arguments = [("away_m", away_m), ("cell_m", cell_m), ("growth", growth), ("size", size), other];
        away_m.builder.helper(name, arguments, |[away_m, cell_m, growth, size, other]| {
            body(Self { away_m, cell_m, growth, size }, other)
        })
    }

    /// `corner` is where the map starts in its image, and `name` is for the function that blends its texels.
    fn read(self, name: &str, corner: Expr<'a>, texel: impl Fn(Expr<'a>) -> Expr<'a>) -> Expr<'a> {
        let from_middle = self.away_m / (self.cell_m + self.growth * self.away_m.abs());
        let cell = (from_middle.named("from_middle") + 0.5 * self.size).clamp(0.0, self.size);
        let arguments = [("cell", cell.named("cell")), ("corner", corner), ("last", self.size - 1.0)];
        cell.builder.helper(name, arguments, |[cell, corner, last]| {
            let nearest = cell.floor().named("nearest");
            let taps = [(-1.0, "before"), (0.0, "middle"), (1.0, "after")]
                .map(|(step, name)| ((nearest + step).clamp(0.0, last) + corner).named(name));
            spline((cell - nearest).named("t"), taps, texel)
        })
    }

    /// How far outside the map it is, or less than 0.
    fn beyond_m(self) -> Expr<'a> {
        let half = (0.5 * self.size).named("half_size");
        let edge_m = (half * self.cell_m / (1.0 - self.growth * half)).named("edge_m");
        let outside_m = (self.away_m.abs() - edge_m).named("outside_m");
        outside_m.x().max(outside_m.y())
    }
}

fn baked(n: &Build, map: Baked) -> TextureId {
    n.site.resources.texture(Texture::baked(map), n.id)
}

/// The bed's world y at the rest position.
fn bed_m<'a>(n: &Build<'a>) -> Expr<'a> {
    let (heights, placement) = (baked(n, Baked::Bed), baked(n, Baked::BedPlacement));
    let height_m = |place: Place<'a>, most_fall_m| {
        let on_map_m = place
            .read("blend_heights", n.b.floats(&[0.0; 2]), |at| n.b.fetch(Fetch::Texel(heights), &[at]).x())
            .named("on_map_m");
        on_map_m - place.beyond_m().clamp(0.0, most_fall_m)
    };
    let most_fall_m = ("most_fall_m", n.b.float(OPEN_SEA_M));
    Place::at_rest(n, placement, "bed").function(READ_BED, most_fall_m, height_m).named("bed_m")
}

fn bed_depth() -> NodeType {
    node(
        "bed_depth",
        "Bed Depth",
        "How deep the water is, from a height map of the scene. Unlike Water Depth it needs no camera, so it can \
         shape the waves and the current.",
    )
    .aliases(&["bathymetry", "terrain height", "height map", "sea floor", "shore", "shallows"])
    .input("shallows_m", 2.0, "The depth at which `fade` reaches 1.")
    .range(0.1, 20.0)
    .output("depth_m", "Of still water over the bed, at the rest position. It is negative on land.")
    .output("fade", "0 on land, rising smoothly to 1 in deep water. Multiply waves by it to calm the shallows.")
    .output("slope", "How far the bed rises for each metre along x and along z. It points towards the shore.")
    .output("normal", "The way the bed faces.")
    .output("height_m", "The bed's world y.")
    .build(|n| {
        let height_m = bed_m(n);
        let axes = [n.b.floats(&[1.0, 0.0, 0.0]), n.b.floats(&[0.0, 0.0, 1.0])];
        let [along_x, along_z] = Tangents::new(n.b, ["dx", "dz"]).seed(Input::RestPosition, axes).of(height_m);
        let depth_m = n.site.rest_position().y() - height_m;
        let (fade, normal) = (depth_m.smoothstep(0.0, n.get("shallows_m")), (-along_x).join(1.0).join(-along_z));
        outputs!(n, depth_m, fade, slope = along_x.join(along_z), normal = normal.normalize(), height_m);
    })
}

/// A texel of [`Baked::Flow`] at the rest position.
fn solved_flow<'a>(n: &Build<'a>) -> Expr<'a> {
    let direction = n.optional("direction");
    let typed = |direction: Expr<'a>| {
        let [x, z] = [0, 1].map(|axis| n.with_typed(direction.at(axis), Expr::number));
        let unit = DVec2::new(x?, z?).try_normalize().map(|unit| unit.as_vec2().to_array());
        Some(unit.map_or(Heading::Natural, |unit| Heading::Fixed(unit.map(f32::to_bits))))
    };
    let heading = direction.map_or(Heading::Natural, |direction| typed(direction).unwrap_or(Heading::Any));
    let image = baked(n, Baked::Flow(Flow { heading, has_wakes: n.flag("wakes") }));
    let place = Place::at_rest(n, image, "flow");
    let map = |index: Expr<'a>| {
        place.function(READ_FLOW, ("heading", index), |place, index| {
            let corner = n.b.float(0.0).join(1.0 + index * place.size.y()).named("corner");
            place.read("blend_flows", corner, |at| n.b.fetch(Fetch::Texel(image), &[at]))
        })
    };
    let (Heading::Any, Some(direction)) = (heading, direction) else { return map(n.b.float(0.0)) };
    let angle = direction.y().atan2(direction.x());
    // A sum of flows conserves water too. These weights make the two nearest headings add up to the one asked for.
    let (count, step) = (f64::from(HEADING_COUNT), TAU / f64::from(HEADING_COUNT));
    let (before, t) = ((angle / step).floor(), (angle / step).fract());
    let [first, second] = [before, before + 1.0].map(|index| map((index / count).fract() * count));
    let velocity = (first * ((1.0 - t) * step).sin() + second * (t * step).sin()) / step.sin();
    velocity.pick("xy").join(first.mix(second, t).pick("zw"))
}

fn river_flow() -> NodeType {
    node(
        "river_flow",
        "River Flow",
        "Solves how water flows between the scene's banks and round its rocks: quick in the narrows, slow in the \
         shallows, and slack in the lee. Wire it to the output's `current`.",
    )
    .aliases(&["flow field", "flow solver", "stream", "current", "rapids", "tide"])
    .input("speed_m_s", 1.0, "The typical speed: half of the water goes faster.")
    .range(0.0, 4.0)
    .port(
        "direction",
        PortKind::Width(2),
        Fallback::Absent,
        "Roughly where it goes, in x and z. Left empty, it runs downhill, and level water runs along its length.",
    )
    .setting("wakes", SettingKind::Flag(true), "Whether rocks leave slack water behind them.")
    .output("velocity", "In world x and z, in metres a second. It is zero on land.")
    .output("speed_m_s", "The length of `velocity`.")
    .output("turbulence", "From 0 to 1: white water behind rocks, over shoals and below falls. Wire it to foam.")
    .output("slack", "From 0 to 1: how sheltered the water is.")
    .build(|n| {
        inputs!(n, speed_m_s);
        let wet = (n.site.rest_position().y() - bed_m(n)).smoothstep(0.0, WATERLINE_M).named("wet");
        let solved = solved_flow(n).named("solved");
        let velocity = solved.pick("xy") * (speed_m_s * wet);
        let turbulence = (solved.z() * speed_m_s.abs().sqrt()).saturate();
        outputs!(n, velocity, speed_m_s = velocity.length(), turbulence, slack = solved.w());
    })
}

pub fn nodes() -> Vec<NodeType> {
    vec![bed_depth(), river_flow()]
}
