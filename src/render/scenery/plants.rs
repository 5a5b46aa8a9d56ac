//! Trees and grasses, made of many small opaque leaves. Farther from the origin they have fewer, larger ones.

use std::f32::consts::TAU;

use glam::{Vec3, Vec3Swizzles};

use crate::render::model::{Material, Model, Paint, color, level, on_sphere};
use crate::render::noise::{Random, lerp, smoothstep};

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
    model.tube(7, if near { 40 } else { 6 }, bark, |along| {
        let ring = if near { 0.012 * (along * 20.0 * TAU).cos() } else { 0.0 };
        (spine(along), 0.1 + 0.05 * (1.0 - along) + 0.1 * (1.0 - along).powi(10) + ring)
    });
    let (fronds, leaflets) = if near { (24, 28) } else { (17, 10) };
    for frond in 0..fronds {
        let age = frond as f32 / fronds as f32;
        let (outward, rise) = (level(2.4 * frond as f32 + random.range(0.0, 0.5)), lerp(1.25, -0.45, age));
        let (length_m, side) = (random.range(2.5, 3.2), outward.cross(Vec3::Y));
        let rib = |along: f32| {
            spine(1.0) + (outward * rise.cos() + Vec3::Y * (rise.sin() - 0.5 * along)) * along * length_m
        };
        let leaf = Material::Leaf
            .colored(0x5c8a2e)
            .mixed(color(0x9a9440), age.powi(4))
            .brightened(random.range(0.85, 1.1));
        for index in 0..leaflets {
            let along = lerp(0.12, 0.98, index as f32 / leaflets as f32);
            let base = [rib(along), rib(along + 1.25 / leaflets as f32)];
            let (forward, reach_m) =
                ((base[1] - base[0]).normalize(), 0.2 + 0.62 * (3.0 * along.powf(0.7)).sin());
            for side in [side, -side] {
                let tip = base[0]
                    + (side + forward * 0.55 - Vec3::Y * random.range(0.3, 0.8)).normalize() * reach_m;
                blade(
                    &mut model,
                    base,
                    tip,
                    Vec3::Y + 0.6 * side + 0.4 * outward,
                    leaf.shaded(1.0 - 0.3 * age),
                );
            }
        }
    }
    model
}

pub fn conifer(foot: Vec3, height_m: f32, random: &mut Random) -> Model {
    let mut model = Model::default();
    let boughs = (prominence(foot, height_m) * 1500.0).clamp(22.0, 420.0) as u32;
    let needles = Material::Leaf.colored(0x35552f).mixed(color(0x5d7233), random.unit().powi(2));
    let needles = needles.brightened(random.range(0.85, 1.12));
    let spread_m = height_m * random.range(0.19, 0.25);
    if boughs > 80 {
        model.tube(5, 1, Material::WoodY.colored(0x54463a).shaded(0.5), |along| {
            (foot + Vec3::Y * (0.6 * along * height_m - 0.5), height_m * lerp(0.016, 0.008, along))
        });
    }
    // A dark heart stops the sky showing through.
    let heart = [[0.42 * spread_m, 0.16 * height_m], [0.0, height_m]];
    model.lathe(foot, 4, &heart, needles.brightened(0.8).shaded(0.45));
    let sprays = if boughs > 200 { 4 } else { 1 };
    for bough in 0..boughs {
        let up = (bough as f32 / boughs as f32).powf(1.25);
        let outward = level(2.4 * bough as f32 + random.range(0.0, 0.8));
        let reach_m = spread_m * (1.03 - up) * random.range(0.7, 1.15);
        let root = foot + Vec3::Y * height_m * lerp(0.2, 0.99, up);
        let tip = root + (outward - Vec3::Y * lerp(0.6, 0.3, up)) * reach_m;
        let paint = needles.brightened(random.range(0.85, 1.2)).shaded(lerp(0.7, 1.0, up));
        for spray in 0..sprays {
            let width_m = (reach_m + 0.1 * spread_m) * (3.4 / (boughs as f32).sqrt()).min(0.6)
                / (sprays as f32).powf(0.3);
            let across =
                (outward.cross(Vec3::Y) * random.range(-1.0, 1.0) + Vec3::Y * 0.7).normalize() * width_m;
            let start = root.lerp(tip, spray as f32 / sprays as f32 * 0.9);
            let end = start.lerp(tip, if spray == 0 { 1.0 } else { 0.8 })
                + random.direction() * width_m * spray.min(1) as f32 * 1.6;
            blade(
                &mut model,
                [start + across, start - across],
                end,
                outward + Vec3::Y * 0.7 + random.direction() * 0.3,
                paint,
            );
        }
    }
    model
}

/// A ball of leaves, lit as part of the crown round `crown`.
fn foliage(model: &mut Model, centre: Vec3, radius_m: f32, crown: Vec3, paint: Paint, random: &mut Random) {
    let leaves = (prominence(centre, radius_m).powf(1.3) * 11_000.0).clamp(14.0, 420.0) as u32;
    let leaf_m = radius_m * 2.3 / (leaves as f32).sqrt();
    let squash = Vec3::new(1.0, 0.75, 1.0) * radius_m;
    model.sheet(5, 3, |uv| {
        (centre + on_sphere(uv) * squash * 0.66, paint.brightened(0.7).shaded(0.15 + 0.35 * uv.y))
    });
    for _ in 0..leaves {
        let outward = (random.direction() + Vec3::Y * 0.25).normalize();
        let depth = random.range(0.68, 1.08);
        let point = centre + outward * squash * depth;
        let from_crown = (point - crown).normalize_or(Vec3::Y);
        let (along, across) = (outward + random.direction() * 0.9).normalize().any_orthonormal_pair();
        let (sin, cos) = random.angle().sin_cos();
        let (along, across) =
            ((along * cos + across * sin) * leaf_m, (across * cos - along * sin) * leaf_m * 0.6);
        let openness =
            lerp(0.35, 1.0, smoothstep(-0.8, 0.7, 0.6 * outward.y + 0.5 * from_crown.y + depth - 0.9));
        let normal = outward + 0.7 * from_crown + 0.45 * random.direction();
        let corners = [point + along, point - 0.5 * along + across, point - 0.5 * along - across];
        model.polygon(&corners, normal, paint.brightened(random.range(0.86, 1.16)).shaded(openness));
    }
}

fn leaf_paint(random: &mut Random) -> Paint {
    Material::Leaf
        .colored(0x47702c)
        .mixed(color(0x7f9638), random.unit().powi(2))
        .brightened(random.range(0.88, 1.08))
}

pub fn broadleaf(foot: Vec3, height_m: f32, random: &mut Random) -> Model {
    let mut model = Model::default();
    let (paint, bark) = (leaf_paint(random), Material::WoodY.colored(0x675a4a).shaded(0.6));
    let near = prominence(foot, height_m) > 0.11;
    let fork = foot + (Vec3::Y * 0.3 + level(random.angle()) * 0.03) * height_m;
    let crown = fork + Vec3::Y * 0.28 * height_m;
    model.tube(6, if near { 4 } else { 1 }, bark, |along| {
        ((foot - Vec3::Y * 0.4).lerp(fork, along), height_m * (0.02 + 0.016 * (1.0 - along).powi(3)))
    });
    let clumps = if near { 16 } else { 6 };
    for clump in 0..clumps {
        let up = lerp(-0.6, 1.0, (clump as f32 + 0.5) / clumps as f32);
        let outward = level(2.4 * clump as f32 + random.unit()) * (1.0 - up * up).sqrt() + Vec3::Y * up;
        let centre = crown + outward * height_m * random.range(0.18, 0.33);
        let radius_m = height_m * random.range(0.8, 1.2) * if near { 0.135 } else { 0.2 };
        if near {
            model.tube(4, 3, bark, |along| {
                (
                    fork.lerp(centre, along) - Vec3::Y * 0.2 * along * (1.0 - along) * radius_m,
                    height_m * lerp(0.012, 0.003, along),
                )
            });
        }
        foliage(&mut model, centre, radius_m, crown, paint.brightened(random.range(0.92, 1.1)), random);
    }
    model
}

pub fn bush(foot: Vec3, radius_m: f32, random: &mut Random) -> Model {
    let (mut model, paint) = (Model::default(), leaf_paint(random));
    for _ in 0..3 {
        let centre = foot + (level(random.angle()) * 0.5 + Vec3::Y * random.range(0.15, 0.55)) * radius_m;
        foliage(&mut model, centre, radius_m * random.range(0.55, 0.75), foot, paint, random);
    }
    model
}

pub fn flowering_bush(foot: Vec3, radius_m: f32, petals: u32, random: &mut Random) -> Model {
    let mut model = bush(foot, radius_m, random);
    for _ in 0..220 {
        let leaf = model.vertices[random.bits() as usize % model.vertices.len()].position;
        let outward = (leaf - foot).normalize();
        let (along, across) = (outward + 0.5 * random.direction()).normalize().any_orthonormal_pair();
        let corners = [along, across, -along, -across].map(|petal| leaf + 0.06 * outward + 0.045 * petal);
        model.polygon(&corners, outward + Vec3::Y, Material::Leaf.colored(petals));
    }
    model
}

/// A tuft of grass or, when tall, a stand of reeds.
pub fn tuft(foot: Vec3, height_m: f32, hex: u32, random: &mut Random) -> Model {
    let mut model = Model::default();
    let half_width_m = 0.009 + 0.0005 * foot.length();
    for _ in 0..16 {
        let (outward, height_m) = (level(random.angle()), height_m * random.range(0.55, 1.1));
        let root = foot + outward * random.range(0.0, 0.2) - Vec3::Y * 0.03;
        let sweep = outward * random.range(0.1, 0.6) * height_m.min(0.7);
        let (knee, across) =
            (root + Vec3::Y * 0.6 * height_m + 0.3 * sweep, level(random.angle()) * half_width_m);
        let paint = Material::Leaf.colored(hex).mixed(color(0xb5ab62), 0.6 * random.unit().powi(2));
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
