//! Trees and grasses, mostly of cut-out cards. Farther from the origin they have fewer, larger ones.

use std::f32::consts::TAU;

use glam::{Vec3, Vec3Swizzles};

use crate::scene::models::Card;
use crate::scene::models::{Material, Model, Paint, color, level};
use crate::scene::noise::{Random, lerp, smoothstep};

/// Roughly the share of a picture's height that something of `size_m` at `foot` fills.
fn prominence(foot: Vec3, size_m: f32) -> f32 {
    size_m / (foot.xz().length() + 10.0)
}

/// A pointed leaf from its two base corners to its tip, darker at the base.
fn blade(model: &mut Model, base: [Vec3; 2], tip: Vec3, normal: Vec3, paint: Paint) {
    let root = paint.brightened(0.82).shaded(0.55 * paint.openness);
    let corners = [
        model.vertex(base[0], normal, root),
        model.vertex(base[1], normal, root),
        model.vertex(tip, normal, paint),
    ];
    model.indices.extend(corners);
}

pub fn palm(foot: Vec3, height_m: f32, lean: Vec3, random: &mut Random) -> Model {
    let mut model = Model::default();
    let spine =
        |along: f32| foot + (Vec3::Y * along + lean * along * (1.7 - 0.7 * along)) * height_m - Vec3::Y * 0.2;
    let near = prominence(foot, height_m) > 0.12;
    let bark = Material::Rock.colored(0x93826a);
    model.tube(7, if near { 24 } else { 5 }, bark, |along| {
        let ring = if near { 0.012 * (along * 12.0 * TAU).cos() } else { 0.0 };
        (spine(along), 0.085 + 0.05 * (1.0 - along) + 0.09 * (1.0 - along).powi(10) + ring)
    });
    let (fronds, bends) = if near { (26, 6) } else { (18, 3) };
    for frond in 0..fronds {
        let age = frond as f32 / fronds as f32;
        let (outward, rise) = (level(2.4 * frond as f32 + random.range(0.0, 0.5)), lerp(1.25, -0.45, age));
        let (length_m, side) = (random.range(2.7, 3.4), outward.cross(Vec3::Y));
        let rib = |along: f32| {
            spine(1.0) + (outward * rise.cos() + Vec3::Y * (rise.sin() - 0.5 * along)) * along * length_m
        };
        let leaf = Material::Leaf
            .colored(0x4d732d)
            .mixed(color(0x9a9440), age.powi(4))
            .brightened(random.range(0.85, 1.1));
        for side in [side, -side] {
            let leaflet = (side - Vec3::Y * (random.range(0.2, 0.5) + 0.6 * age)).normalize() * 0.8;
            model.bent_card(Card::Frond, bends, |uv| {
                let openness = lerp(0.55, 1.0, uv.x.max(1.0 - uv.y)) - 0.25 * age;
                (
                    rib(1.0 - uv.y) + leaflet * uv.x,
                    Vec3::Y + 0.6 * side + 0.4 * outward,
                    leaf.shaded(openness),
                )
            });
        }
    }
    model
}

pub fn conifer(foot: Vec3, height_m: f32, random: &mut Random) -> Model {
    let mut model = Model::default();
    let needles = Material::Leaf.colored(0x37532f).mixed(color(0x586a34), random.unit().powi(2));
    let needles = needles.brightened(random.range(0.88, 1.1));
    let (spread_m, prominence) = (height_m * random.range(0.21, 0.27), prominence(foot, height_m));
    let shade = |point: Vec3, paint: Paint| {
        let (outward, up) = ((point - foot).with_y(0.0), (point.y - foot.y) / height_m);
        let exposed = outward.length() / (spread_m * (1.05 - up)) * smoothstep(0.08, 0.09, prominence);
        (outward / spread_m + Vec3::Y * 0.55, paint.shaded(0.12 + 0.55 * exposed.min(1.0) + 0.6 * up))
    };
    // The first card faces the origin, where the camera usually is.
    let heading = foot.xz().perp().to_angle();
    let heart_m = if prominence < 0.09 { spread_m } else { 0.6 * spread_m };
    for turn in [0.0, 0.25 * TAU] {
        model.card(Card::Fir, foot, Vec3::Y * height_m, level(heading + turn) * heart_m, |point| {
            shade(point, needles)
        });
    }
    if prominence < 0.09 {
        return model;
    }
    model.tube(5, 1, Material::WoodY.colored(0x54463a).shaded(0.5), |along| {
        (foot + Vec3::Y * (0.3 * along * height_m - 0.5), height_m * lerp(0.016, 0.01, along))
    });
    let boughs = (prominence * 450.0).clamp(50.0, 130.0) as u32;
    for bough in 0..boughs {
        let up = (bough as f32 / boughs as f32).powf(1.1);
        let outward = level(2.4 * bough as f32 + random.range(0.0, 0.8));
        let reach_m = spread_m * (1.08 - up) * random.range(0.75, 1.1);
        let root = foot + Vec3::Y * height_m * lerp(0.18, 0.95, up);
        let length = (outward - Vec3::Y * (lerp(0.5, 0.1, up) + random.range(-0.1, 0.1))) * reach_m;
        let across =
            (outward.cross(Vec3::Y) + Vec3::Y * random.range(-1.3, 1.3)).normalize() * 0.45 * reach_m;
        let paint = needles.brightened(random.range(0.92, 1.12));
        model.card(Card::Bough, root, length, across, |point| shade(point, paint));
    }
    model
}

/// A ball of leaves, lit as part of the crown round `crown`.
fn foliage(model: &mut Model, centre: Vec3, radius_m: f32, crown: Vec3, paint: Paint, random: &mut Random) {
    let cards = (prominence(centre, radius_m) * 260.0).clamp(4.0, 12.0);
    let half_m = radius_m * 1.9 / cards.sqrt();
    for _ in 0..cards as u32 {
        let outward = random.direction();
        let middle = centre + outward * Vec3::new(1.0, 0.7, 1.0) * (1.1 * radius_m - 0.75 * half_m);
        let facing = (outward + random.direction() * 0.8).normalize();
        let across = facing.cross(random.direction()).normalize() * half_m;
        let (up, paint) = (facing.cross(across), paint.brightened(random.range(0.93, 1.08)));
        model.card(Card::Leaves, middle - up, 2.0 * up, across, |point| {
            let (from_clump, from_crown) =
                ((point - centre) / radius_m, (point - crown).normalize_or(Vec3::Y));
            let openness = lerp(0.3, 1.0, smoothstep(-0.8, 0.7, 0.55 * from_clump.y + 0.55 * from_crown.y));
            (0.7 * from_clump + from_crown + 0.2 * Vec3::Y, paint.shaded(openness))
        });
    }
}

fn leaf_paint(random: &mut Random) -> Paint {
    Material::Leaf
        .colored(0x44662e)
        .mixed(color(0x6f8236), random.unit().powi(2))
        .brightened(random.range(0.88, 1.06))
}

pub fn broadleaf(foot: Vec3, height_m: f32, random: &mut Random) -> Model {
    let mut model = Model::default();
    let (paint, bark) = (leaf_paint(random), Material::WoodY.colored(0x70655a).shaded(0.7));
    let near = prominence(foot, height_m) > 0.11;
    let (sway, top) = (level(random.angle()) * 0.03 * height_m, Vec3::Y * 0.7 * height_m);
    let trunk = |along: f32| foot - Vec3::Y * 0.4 + top * along + sway * (5.0 * along).sin();
    let crown = foot + Vec3::Y * 0.53 * height_m;
    model.tube(if near { 6 } else { 4 }, if near { 5 } else { 1 }, bark, |along| {
        (trunk(along), height_m * (0.022 - 0.018 * along + 0.012 * (1.0 - along).powi(8)))
    });
    let clumps = if near { 18 } else { 7 };
    for clump in 0..clumps {
        let share = (clump as f32 + 0.5) / clumps as f32;
        let up = lerp(-0.8, 1.0, share);
        let outward =
            level(2.4 * clump as f32 + random.unit()) * (1.0 - up * up).sqrt() + Vec3::Y * 1.15 * up;
        let centre = crown + outward * height_m * random.range(0.17, 0.3);
        let radius_m = height_m * random.range(0.8, 1.2) * if near { 0.15 } else { 0.22 };
        if near && share < 0.5 {
            model.tube(3, 2, bark, |along| {
                let bow = Vec3::Y * along * (1.0 - along) * radius_m * 0.5;
                (trunk(0.3 + 0.8 * share).lerp(centre, along) - bow, height_m * lerp(0.009, 0.003, along))
            });
        }
        foliage(&mut model, centre, radius_m, crown, paint.brightened(random.range(0.94, 1.08)), random);
    }
    model
}

pub fn bush(foot: Vec3, radius_m: f32, random: &mut Random) -> Model {
    let (mut model, paint) = (Model::default(), leaf_paint(random));
    for _ in 0..4 {
        let centre = foot + (level(random.angle()) * 0.45 + Vec3::Y * random.range(0.15, 0.65)) * radius_m;
        foliage(&mut model, centre, radius_m * random.range(0.55, 0.75), foot, paint, random);
    }
    model
}

pub fn flowering_bush(foot: Vec3, radius_m: f32, petals: u32, random: &mut Random) -> Model {
    let mut model = bush(foot, radius_m, random);
    for _ in 0..16 {
        let outward = (random.direction() + 0.8 * Vec3::Y).normalize();
        let (up, across) = (outward + 0.5 * random.direction()).normalize().any_orthonormal_pair();
        let shade = |_| (outward + Vec3::Y, Material::Leaf.colored(petals));
        model.card(Card::Leaves, foot + outward * 1.1 * radius_m - 0.2 * up, 0.4 * up, 0.2 * across, shade);
    }
    model
}

pub fn tuft(foot: Vec3, height_m: f32, hex: u32, random: &mut Random) -> Model {
    let mut model = Model::default();
    let paint = Material::Leaf.colored(hex).mixed(color(0x9c9658), 0.6 * random.unit().powi(3));
    let heading = random.angle();
    for turn in 0..3 {
        let across = level(heading + TAU * turn as f32 / 3.0);
        let up = (Vec3::Y + 0.3 * across.cross(Vec3::Y)) * height_m * random.range(0.8, 1.1);
        model.card(Card::Grass, foot - Vec3::Y * 0.05, up, across * 0.85 * height_m, |point| {
            (Vec3::Y + 0.4 * (point - foot), paint.shaded(lerp(0.3, 0.95, (point.y - foot.y) / height_m)))
        });
    }
    model
}

pub fn reeds(foot: Vec3, height_m: f32, random: &mut Random) -> Model {
    let mut model = Model::default();
    let half_width_m = 0.009 + 0.0005 * foot.length();
    for _ in 0..16 {
        let (outward, height_m) = (level(random.angle()), height_m * random.range(0.55, 1.1));
        let root = foot + outward * random.range(0.0, 0.2) - Vec3::Y * 0.03;
        let sweep = outward * random.range(0.1, 0.6) * height_m.min(0.7);
        let (knee, across) =
            (root + Vec3::Y * 0.6 * height_m + 0.3 * sweep, level(random.angle()) * half_width_m);
        let paint = Material::Leaf.colored(0x637c38).mixed(color(0xa59c5c), 0.6 * random.unit().powi(2));
        let normal = Vec3::Y + 0.5 * outward;
        model.polygon(
            &[root - across, root + across, knee + across, knee - across],
            normal,
            paint.brightened(0.82).shaded(0.55),
        );
        blade(&mut model, [knee - across, knee + across], root + Vec3::Y * height_m + sweep, normal, paint);
    }
    model
}
