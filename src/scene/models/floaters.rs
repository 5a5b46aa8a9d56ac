//! The floaters' models, centred on their bodies, with the boat's bow towards -z.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::sync::LazyLock;

use glam::{Quat, Vec2, Vec3};

use super::batch::Batch;
use super::model::{Material, Model, color, level, on_sphere};
use crate::graph::FloaterShape;
use crate::scene::noise::{Random, lerp, smoothstep};

impl FloaterShape {
    /// The box around the part that floats, centred on the floater's position. A file's is not known here, and is 0.
    pub const fn size_m(&self) -> Vec3 {
        Vec3::from_array(match self {
            Self::Crate => [1.0; 3],
            Self::Buoy => [1.0, 0.66, 1.0],
            Self::Ball => [0.7; 3],
            Self::Boat => [1.4, 0.6, 3.4],
            Self::Leaf => [0.16, 0.02, 0.24],
            Self::File(_) => [0.0; 3],
        })
    }
}

const CRATE_SIDE_M: f32 = FloaterShape::Crate.size_m().x;
const BALL_RADIUS_M: f32 = 0.5 * FloaterShape::Ball.size_m().x;
const LEAF_SIZE_M: Vec3 = FloaterShape::Leaf.size_m();
const BOAT_SIZE_M: Vec3 = FloaterShape::Boat.size_m();

fn wooden_crate() -> Model {
    const PLANKS: u32 = 5;
    let (mut model, mut random) = (Model::default(), Random(4));
    let (half, batten) = (0.5 * CRATE_SIDE_M, 0.115 * CRATE_SIDE_M);
    let wood = |axis: usize, hex| [Material::WoodX, Material::WoodY, Material::WoodZ][axis].colored(hex);
    let mut board = |model: &mut Model, centre, size, turn, axis, hex| {
        model.block(centre, size, turn, wood(axis, hex).brightened(random.range(0.88, 1.08)));
    };
    model.block(Vec3::ZERO, Vec3::splat(CRATE_SIDE_M - 0.1), Quat::IDENTITY, wood(1, 0x2a2018).shaded(0.3));
    for (face, along, across) in [(0, 2, 1), (1, 0, 2), (2, 0, 1)] {
        let [out, length, width] = [face, along, across].map(|axis| Vec3::AXES[axis]);
        let span = CRATE_SIDE_M - batten;
        for side in [-1.0, 1.0] {
            for plank in 0..PLANKS {
                let centre =
                    out * side * (half - 0.04) + width * span * ((plank as f32 + 0.5) / PLANKS as f32 - 0.5);
                let size = out * 0.025 + length * span + width * (span / PLANKS as f32 - 0.008);
                board(&mut model, centre, size, Quat::IDENTITY, along, 0xb8905c);
            }
            if face != 1 {
                let size = out * 0.03 + length * span * 1.3 + width * 0.9 * batten;
                let turn = Quat::from_axis_angle(out, side * 0.25 * PI);
                board(&mut model, out * side * (half - 0.02), size, turn, along, 0x997246);
            }
        }
        for [a, b] in [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]] {
            let edge = (length * a + width * b) * (half - 0.5 * batten);
            let size = out * (CRATE_SIDE_M - 2.0 * batten) + (length + width) * (batten - 0.004);
            board(&mut model, edge, size, Quat::IDENTITY, face, 0x997246);
            for end in [-1.0, 1.0].into_iter().filter(|_| face == 0) {
                let iron = Material::WornPaint.colored(0x55524e);
                model.block(
                    edge + out * end * (half - 0.5 * batten),
                    Vec3::splat(batten + 0.004),
                    Quat::IDENTITY,
                    iron,
                );
            }
        }
    }
    model
}

fn buoy() -> Model {
    let mut model = Model::default();
    let (red, white) = (Material::WornPaint.colored(0xc8321f), Material::WornPaint.colored(0xe6e2d8));
    let dark = Material::WornPaint.colored(0x2e2d2c);
    model.lathe(
        Vec3::ZERO,
        24,
        &[[0.0, -0.75], [0.16, -0.72], [0.14, -0.45], [0.44, -0.3], [0.5, -0.2]],
        dark.shaded(0.7),
    );
    model.lathe(Vec3::ZERO, 24, &[[0.5, -0.2], [0.5, 0.2], [0.46, 0.27], [0.3, 0.33], [0.0, 0.35]], red);
    model.tube(6, 24, dark, |along| (level(TAU * along) * 0.505 + Vec3::Y * 0.14, 0.03));
    let leg = |index: u32, up: f32| {
        level(FRAC_PI_2 * index as f32) * lerp(0.33, 0.12, up) + Vec3::Y * lerp(0.3, 1.25, up)
    };
    for index in 0..4 {
        model.rod(leg(index, 0.0), leg(index, 1.0), 0.02, red);
        model.rod(leg(index, 0.05), leg(index + 1, 0.5), 0.011, red);
        for (from, to, paint) in [(0.5, 0.66, red), (0.66, 0.82, white), (0.82, 1.0, red)] {
            let panel = [leg(index, from), leg(index + 1, from), leg(index + 1, to), leg(index, to)];
            model.polygon(&panel, level(FRAC_PI_2 * (index as f32 + 0.5)) + Vec3::Y * 0.15, paint);
        }
    }
    let top = Vec3::Y * 1.25;
    model.lathe(top, 12, &[[0.0, 0.0], [0.16, 0.0], [0.16, 0.03], [0.07, 0.04], [0.07, 0.08]], dark);
    model.lathe(top, 12, &[[0.06, 0.08], [0.068, 0.14], [0.06, 0.2]], Material::Lamp.colored(0xf2b84a));
    model.lathe(top, 12, &[[0.08, 0.2], [0.0, 0.27]], dark);
    model
}

fn ball() -> Model {
    let mut model = Model::default();
    // Tipped, so that a cap shows while it floats upright.
    let on_ball = |uv: Vec2| Quat::from_rotation_x(0.6) * on_sphere(uv) * BALL_RADIUS_M;
    let white = Material::Gloss.colored(0xf0ede6);
    for (gore, hex) in (0..).zip([0xe0382c, 0xf0ede6, 0x1f6fd0, 0xf0ede6, 0xf5c022, 0xf0ede6]) {
        let paint = Material::Gloss.colored(hex);
        model.sheet(5, 16, |uv| {
            (on_ball(Vec2::new((gore as f32 + uv.x) / 6.0, lerp(0.08, 0.92, uv.y))), paint)
        });
    }
    for start in [0.0, 0.92] {
        model.sheet(30, 2, |uv| (on_ball(uv.with_y(start + 0.08 * uv.y)), white));
    }
    model
}

/// A point of the boat's skin: `along` runs from the transom to the stem, and `girth` from the port
/// gunwale (-1) under the keel to the starboard one (1).
fn hull(along: f32, girth: f32) -> Vec3 {
    let beam =
        lerp(0.72, 1.0, smoothstep(-0.1, 0.42, along)) * (1.0 - ((along - 0.4) / 0.6).max(0.0).powf(2.4));
    let sheer = 0.42 + 0.9 * (along - 0.35).powi(2);
    let keel = -0.5 + 0.12 * (1.0 - along).powi(4) + 0.3 * along.powi(8);
    let (out, down) = (FRAC_PI_2 * girth.abs()).sin_cos();
    let rise = 1.0 - down.max(0.0).powf(0.85);
    let raked = along * (0.92 + 0.08 * rise.sqrt());
    Vec3::new(0.5 * beam.max(0.012) * out.powf(0.8).copysign(girth), lerp(keel, sheer, rise), 0.5 - raked)
        * BOAT_SIZE_M
}

fn boat() -> Model {
    const STRAKES: u32 = 7;
    let mut model = Model::default();
    let inside = |along: f32, girth: f32| hull(along, girth) * Vec3::new(0.91, 0.9, 0.975);
    let (teak, lining) = (Material::WoodZ.colored(0x9a6a3c), Material::DryWood.colored(0xb99a6e));
    for strake in 0..STRAKES {
        let paint = Material::PaintedWood.colored(match strake {
            0..=2 => 0x8e3226,
            6 => 0x1f5f86,
            _ => 0xe9e5da,
        });
        for side in [-1.0_f32, 1.0] {
            let girth = |v: f32| side * (strake as f32 + v) / STRAKES as f32;
            // The port side runs the other way, so that both face outwards.
            let along = |u: f32| 0.5 + side * (u - 0.5);
            model.sheet(22, 2, |uv| {
                // Clinker planking: each strake's lower edge laps over the one below.
                let lap = Vec3::new(side, -0.4, 0.0) * 0.016 * (1.0 - uv.y);
                (hull(1.0 - along(uv.x), girth(uv.y)) + lap, paint.shaded(1.0 - 0.45 * uv.y * uv.y))
            });
            let plank = lining.brightened(0.92 + 0.05 * ((strake * 5) % 3) as f32);
            model.sheet(22, 1, |uv| {
                (inside(along(uv.x), girth(uv.y)), plank.shaded(lerp(0.55, 0.9, girth(uv.y).abs())))
            });
        }
    }
    let transom: Vec<_> = (0..=16).map(|step| hull(0.0, step as f32 / 8.0 - 1.0)).collect();
    model.polygon(&transom, Vec3::Z, Material::WoodX.colored(0x9a6a3c));
    model.polygon(
        &transom.iter().map(|&point| point * 0.98).collect::<Vec<_>>(),
        Vec3::NEG_Z,
        lining.shaded(0.7),
    );
    model.rod(hull(0.0, -1.0), hull(0.0, 1.0), 0.03, teak);
    model.tube(6, 8, teak, |up| (hull(1.0, up) + Vec3::Y * 0.07 * up, 0.032));
    for side in [-1.0, 1.0] {
        model.tube(6, 22, teak, |along| (hull(along, side) * Vec3::new(0.985, 1.0, 1.0), 0.033));
        // An oar lies along each side, on the thwarts.
        let (grip, throat) = (Vec3::new(0.17 * side, 0.2, -0.95), Vec3::new(0.4 * side, 0.18, 0.75));
        let (oar, heading) = (lining.brightened(1.12), (throat - grip).normalize());
        model.rod(grip, throat, 0.022, oar);
        model.block(
            throat + heading * 0.25,
            Vec3::new(0.13, 0.018, 0.55),
            Quat::from_rotation_arc(Vec3::Z, heading),
            oar,
        );
    }
    for rib in 1..11 {
        let along = rib as f32 / 12.0;
        model.tube(4, 12, Material::DryWood.colored(0x9a6a3c).shaded(0.75), |girth| {
            (inside(along, 1.96 * girth - 0.98), 0.018)
        });
    }
    for (along, depth_m) in [(0.07, 0.36), (0.42, 0.24), (0.72, 0.2)] {
        let end = inside(along, 0.82);
        let centre = Vec3::new(0.0, 0.14, end.z);
        model.block(
            centre,
            Vec3::new(1.96 * end.x, 0.035, depth_m),
            Quat::IDENTITY,
            Material::WoodX.colored(0xa87a48),
        );
    }
    model
}

/// A fallen leaf, folded a little along its midrib and curled up at the tip, which is towards -z.
fn leaf() -> Model {
    const VEINS: u32 = 7;
    let mut model = Model::default();
    // `along` runs from the stalk to the tip, and `out` from one edge (-1) to the other.
    let blade = |along: f32, out: f32| {
        let toothed = 1.0 + 0.05 * (TAU * VEINS as f32 * along).cos();
        let x = 0.5 * out * (PI * along.powf(0.8)).sin().max(0.0).powf(0.8) * toothed;
        let y = 0.9 * x.abs() + 5.0 * (along - 0.4).abs().powi(3) - 0.1;
        Vec3::new(x, y, 0.5 - along - 0.2 * x.abs()) * LEAF_SIZE_M
    };
    let (amber, rust) = (Material::Gloss.colored(0xe0a02a), color(0xb4461a));
    for side in [-1.0_f32, 1.0] {
        model.sheet(3, 4 * VEINS, |uv| {
            let (along, out) = (uv.y, 0.5 * side + 0.5 - uv.x);
            let vein = 1.0 - 0.14 * (TAU * VEINS as f32 * along).cos().max(0.0);
            (blade(along, out), amber.mixed(rust, 0.6 * out * out + 0.4 * along).brightened(vein))
        });
    }
    model.tube(4, 8, Material::Gloss.colored(0x7a4a1e), |along| {
        (
            blade((1.2 * along - 0.25).max(0.0), 0.0) + Vec3::Z * 0.2 * (0.21 - along).max(0.0),
            0.002 - 0.0015 * along,
        )
    });
    model
}

/// Spans the boat from gunwale to gunwale.
fn boat_lid() -> Model {
    let mut model = Model::default();
    model.sheet(22, 1, |uv| (hull(uv.x, 2.0 * uv.y - 1.0), Material::Gloss.colored(0)));
    model
}

/// The part of [`BATCH`] that keeps water out of the boat. It is never seen.
pub const BOAT_LID: usize = FloaterShape::ALL.len();

/// Its parts are numbered as [`FloaterShape`] is.
pub static BATCH: LazyLock<Batch> =
    LazyLock::new(|| Batch::new(&[wooden_crate(), buoy(), ball(), boat(), leaf(), boat_lid()]));
