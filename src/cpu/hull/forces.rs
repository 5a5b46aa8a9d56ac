//! What the water does to a hull: pressure and drag on each of its wet triangles.

use glam::{Mat3, Quat, Vec3};

use super::SurfacePoint;

pub const WATER_KG_M3: f32 = 1000.0;
pub const GRAVITY_M_S2: f32 = 9.81;
/// Real waves break before they accelerate or lean more than this.
const MOST_HEAVE_G: f32 = 0.5;
const MOST_SLOPE: f32 = 0.75;
/// A hull whose top is this deep feels half of the surface's slope.
const CALM_DEPTH_M: f32 = 3.0;

/// A rigid body, as a physics engine knows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    /// Of the hull's origin, in the world.
    pub position: Vec3,
    pub rotation: Quat,
    /// Of the centre of mass, in the world.
    pub velocity: Vec3,
    /// In the world, in radians a second.
    pub angular_velocity: Vec3,
    pub mass_kg: f32,
    /// In the hull's space.
    pub center_of_mass: Vec3,
    /// About the centre of mass, in the hull's space.
    pub inertia_kg_m2: Mat3,
}

/// What the water does to a body, in the world. Its weight is not included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Forces {
    /// In newtons, at the centre of mass.
    pub force: Vec3,
    /// In newton metres, about the centre of mass.
    pub torque: Vec3,
    pub displaced_m3: f32,
}

/// Coefficients of drag. None has a unit, so they suit a hull of any size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drag {
    /// Stands for the waves that a hull makes. It grows with speed, and the next four with its square.
    pub radiation: f32,
    pub skin_friction: f32,
    /// On faces that advance into the water.
    pub pressure: f32,
    /// On faces that draw back from it.
    pub suction: f32,
    /// On a bottom that strikes the surface.
    pub slamming: f32,
    /// Damps turning, as keels too thin to be in the mesh do.
    pub keel: f32,
}

impl Drag {
    pub const NONE: Self =
        Self { radiation: 0.0, skin_friction: 0.0, pressure: 0.0, suction: 0.0, slamming: 0.0, keel: 0.0 };
}

impl Default for Drag {
    fn default() -> Self {
        Self { radiation: 0.3, skin_friction: 0.02, pressure: 0.8, suction: 0.3, slamming: 5.0, keel: 0.3 }
    }
}

/// Why triangles make no hull.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HullError(pub String);

impl std::fmt::Display for HullError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for HullError {}

/// The outer skin of one body. It remembers the water of its last step, so each body needs its own clone.
#[derive(Clone, Debug)]
pub struct Hull {
    pub drag: Drag,
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    size_m: Vec3,
    /// Made of water.
    solid: Body,
    /// How fast the water round it rose at the last step.
    rise_m_s: Option<f32>,
    // For each vertex, kept so that no step allocates.
    places: Vec<Vec3>,
    water: Vec<SurfacePoint>,
    corners: Vec<Corner>,
}

/// A point of the skin, along the world's axes.
#[derive(Clone, Copy, Debug)]
struct Corner {
    /// From the centre of mass.
    arm: Vec3,
    depth_m: f32,
    /// Through the water.
    velocity: Vec3,
}

impl Hull {
    /// Each three `indices` are a triangle, and all must be wound the same way. The top may be open.
    pub fn new(vertices: &[Vec3], indices: &[u32]) -> Result<Self, HullError> {
        let refuse = |cause: String| Err(HullError(cause));
        let (triangles, rest) = indices.as_chunks::<3>();
        if !rest.is_empty() {
            return refuse(format!("its {} indices are not whole triangles", indices.len()));
        }
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices.len()) {
            return refuse(format!("index {index} is beyond its {} vertices", vertices.len()));
        }
        if let Some(index) = vertices.iter().position(|vertex| !vertex.is_finite()) {
            return refuse(format!("vertex {index} is not finite"));
        }
        let used = indices.iter().map(|&index| vertices[index as usize]);
        let (min, max) = used.fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
        // From the level of the rim, an open top counts as closed.
        let apex = min.midpoint(max).with_y(max.y);
        let mut triangles = triangles.to_vec();
        if solid(vertices, &triangles, apex).mass_kg < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.reverse());
        }
        let (solid, size_m) = (solid(vertices, &triangles, apex), max - min);
        if triangles.is_empty() || solid.mass_kg <= 1e-6 * WATER_KG_M3 * size_m.element_product() {
            return refuse("its triangles enclose no volume".to_owned());
        }
        Ok(Self {
            drag: Drag::default(),
            vertices: vertices.to_vec(),
            triangles,
            size_m,
            solid,
            rise_m_s: None,
            places: Vec::new(),
            water: Vec::new(),
            corners: Vec::new(),
        })
    }

    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Anticlockwise, seen from outside.
    pub fn indices(&self) -> &[u32] {
        self.triangles.as_flattened()
    }

    pub fn volume_m3(&self) -> f32 {
        self.solid.mass_kg / WATER_KG_M3
    }

    /// The hull as a uniform solid, at rest at the origin. `density` is a share of water's.
    pub fn body(&self, density: f32) -> Body {
        let Body { mass_kg, inertia_kg_m2, .. } = self.solid;
        Body { mass_kg: mass_kg * density, inertia_kg_m2: inertia_kg_m2 * density, ..self.solid }
    }

    /// The mean forces over a step, or with a `step_s` of 0 those at this instant.
    ///
    /// `ask` gives the surface over each place, with the water's velocity at the place itself. `slides` is whether
    /// slopes push the hull downhill. A wave's do; a river's is held by its bed, and does not.
    pub fn forces(
        &mut self,
        body: &Body,
        step_s: f32,
        slides: bool,
        ask: impl FnOnce(&[Vec3], &mut [SurfacePoint]),
    ) -> Forces {
        let turn = Mat3::from_quat(body.rotation);
        self.places.clear();
        // Pressure is taken from the surface, so the flow is taken no deeper than the hull's middle. The two then agree,
        // and a small floater moves as the water does.
        let middle_m = (turn * self.solid.center_of_mass).y;
        let offsets = self.vertices.iter().map(|&vertex| turn * vertex);
        self.places.extend(offsets.map(|offset| body.position + offset.with_y(offset.y.max(middle_m))));
        self.water.resize(self.places.len(), SurfacePoint::default());
        ask(&self.places, &mut self.water);
        let Some((share, rise_m_s)) = self.find_corners(body, turn) else {
            self.rise_m_s = None;
            return Forces::default();
        };
        let mut sums = Sums::ZERO;
        for &[a, b, c] in &self.triangles {
            let corners = [self.corners[a as usize], self.corners[b as usize], self.corners[c as usize]];
            clip(corners, |wet| sums.add(wet, &self.drag, self.size_m, step_s));
        }

        // Water that falls away, as on a crest, bears up less.
        let before_m_s = if step_s > 0.0 { self.rise_m_s.replace(rise_m_s) } else { None };
        let heave_g = before_m_s.map_or(0.0, |before| (rise_m_s - before) / (step_s * GRAVITY_M_S2));
        let pressure_pa_m =
            share * WATER_KG_M3 * GRAVITY_M_S2 * (1.0 + heave_g.clamp(-MOST_HEAVE_G, MOST_HEAVE_G));
        let lift = sums.upward * pressure_pa_m;
        let slope = sums.sideways.force.length() / sums.upward.force.y.max(f32::MIN_POSITIVE);
        let mut slide = sums.sideways * (pressure_pa_m * (MOST_SLOPE / slope).min(1.0));
        if !slides {
            slide.force = Vec3::ZERO;
        }
        let displaced_m3 = share * sums.upward.force.y;

        let inertia = turn * body.inertia_kg_m2 * turn.transpose();
        let afloat = (displaced_m3 * WATER_KG_M3 / body.mass_kg).clamp(0.0, 1.0);
        let beam_m = self.size_m.x.min(self.size_m.z);
        let keel = inertia * (self.drag.keel * afloat * (GRAVITY_M_S2 / beam_m).sqrt());
        sums.drag.torque -= keel * body.angular_velocity;
        sums.resistance.turning += keel;

        let total = lift + slide + sums.drag;
        let Wrench { force, torque } = sums.resistance.eased(total, body.mass_kg, inertia, step_s);
        Forces { force, torque, displaced_m3 }
    }

    /// Returns the share of the vertices that have water over or under them, and how fast that rises.
    fn find_corners(&mut self, body: &Body, turn: Mat3) -> Option<(f32, f32)> {
        let has_water = |water: &SurfacePoint| water.position.y.is_finite() && water.velocity.is_finite();
        let (mut count, mut level_m, mut flow, mut top_m) = (0.0, 0.0, Vec3::ZERO, f32::MIN);
        for (water, place) in self.water.iter().zip(&self.places).filter(|(water, _)| has_water(water)) {
            count += 1.0;
            level_m += water.position.y - body.position.y;
            flow += water.velocity;
            top_m = top_m.max(place.y - body.position.y);
        }
        if count == 0.0 {
            return None;
        }
        let (level_m, flow) = (level_m / count, flow / count);
        let liveliness = falling_off((level_m - top_m).max(0.0) / CALM_DEPTH_M);
        let center = turn * body.center_of_mass;
        self.corners.clear();
        for (&vertex, water) in self.vertices.iter().zip(&self.water) {
            // Past the water's edge it is taken to go on level, or the edge would push like a cliff.
            let (wave_m, flow) = match has_water(water) {
                true => (water.position.y - body.position.y - level_m, water.velocity),
                false => (0.0, flow),
            };
            let offset = turn * vertex;
            self.corners.push(Corner {
                arm: offset - center,
                depth_m: level_m + liveliness * wave_m - offset.y,
                velocity: body.velocity + body.angular_velocity.cross(offset - center) - flow,
            });
        }
        Some((count / self.vertices.len() as f32, flow.y))
    }
}

/// Whether water that rests at these heights is level, so that every slope is a wave's.
pub fn is_level(heights_m: impl Iterator<Item = f32>) -> bool {
    let (low, high) = heights_m.fold((f32::MAX, f32::MIN), |(low, high), y| (low.min(y), high.max(y)));
    high - low < 0.01
}

/// Sums the tetrahedra from `apex` to each triangle.
fn solid(vertices: &[Vec3], triangles: &[[u32; 3]], apex: Vec3) -> Body {
    let (mut mass_kg, mut moment, mut spread) = (0.0, Vec3::ZERO, Mat3::ZERO);
    for triangle in triangles {
        let [a, b, c] = triangle.map(|index| vertices[index as usize] - apex);
        let (kg, sum) = (WATER_KG_M3 * a.dot(b.cross(c)) / 6.0, a + b + c);
        mass_kg += kg;
        moment += sum * (kg / 4.0);
        spread += (outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum)) * (kg / 20.0);
    }
    let center = moment / mass_kg;
    let spread = spread - outer(center, moment);
    Body {
        position: Vec3::ZERO,
        rotation: Quat::IDENTITY,
        velocity: Vec3::ZERO,
        angular_velocity: Vec3::ZERO,
        mass_kg,
        center_of_mass: apex + center,
        inertia_kg_m2: Mat3::IDENTITY * (spread.x_axis.x + spread.y_axis.y + spread.z_axis.z) - spread,
    }
}

/// 1 at 0, and a half at 1.
fn falling_off(x: f32) -> f32 {
    1.0 / (1.0 + x * x)
}

fn outer(column: Vec3, row: Vec3) -> Mat3 {
    Mat3::from_cols(column * row.x, column * row.y, column * row.z)
}

/// Gives `wet` the part of a triangle that is under water, as up to two triangles.
fn clip([a, b, c]: [Corner; 3], mut wet: impl FnMut([Corner; 3])) {
    let waterline = |under: Corner, over: Corner| {
        let share = under.depth_m / (under.depth_m - over.depth_m);
        let velocity = under.velocity.lerp(over.velocity, share);
        Corner { arm: under.arm.lerp(over.arm, share), depth_m: 0.0, velocity }
    };
    // The corner that is alone on its side comes first.
    let [a, b, c] = match (a.depth_m > 0.0, b.depth_m > 0.0, c.depth_m > 0.0) {
        (false, false, false) => return,
        (true, true, true) => return wet([a, b, c]),
        (true, false, false) | (false, true, true) => [a, b, c],
        (false, true, false) | (true, false, true) => [b, c, a],
        (false, false, true) | (true, true, false) => [c, a, b],
    };
    if a.depth_m > 0.0 {
        wet([a, waterline(a, b), waterline(a, c)]);
    } else {
        let beside_b = waterline(b, a);
        wet([beside_b, b, c]);
        wet([beside_b, c, waterline(c, a)]);
    }
}

#[derive(Clone, Copy)]
struct Wrench {
    force: Vec3,
    torque: Vec3,
}

impl Wrench {
    const ZERO: Self = Self { force: Vec3::ZERO, torque: Vec3::ZERO };
}

impl std::ops::Add for Wrench {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { force: self.force + other.force, torque: self.torque + other.torque }
    }
}

impl std::ops::Mul<f32> for Wrench {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { force: self.force * factor, torque: self.torque * factor }
    }
}

/// Totals over the wet triangles.
struct Sums {
    /// The two parts of the pressure, for water that weighs a newton a cubic metre.
    upward: Wrench,
    sideways: Wrench,
    drag: Wrench,
    resistance: Resistance,
}

impl Sums {
    const ZERO: Self = Self {
        upward: Wrench::ZERO,
        sideways: Wrench::ZERO,
        drag: Wrench::ZERO,
        resistance: Resistance { moving: Mat3::ZERO, coupling: Mat3::ZERO, turning: Mat3::ZERO },
    };

    fn add(&mut self, [a, b, c]: [Corner; 3], drag: &Drag, size_m: Vec3, step_s: f32) {
        let inward_m2 = 0.5 * (c.arm - a.arm).cross(b.arm - a.arm);
        let area_m2 = inward_m2.length();
        if area_m2 < 1e-12 {
            return;
        }
        let (arm, depth_m) = ((a.arm + b.arm + c.arm) / 3.0, (a.depth_m + b.depth_m + c.depth_m) / 3.0);
        // The centre of pressure times the mean depth. It lies below the centroid.
        let moment =
            (a.arm * a.depth_m + b.arm * b.depth_m + c.arm * c.depth_m) / 12.0 + arm * (0.75 * depth_m);
        let press = |area: Vec3| Wrench { force: area * depth_m, torque: moment.cross(area) };
        self.upward = self.upward + press(Vec3::Y * inward_m2.y);
        self.sideways = self.sideways + press(inward_m2.with_y(0.0));

        let (normal, velocity) = (inward_m2 / -area_m2, (a.velocity + b.velocity + c.velocity) / 3.0);
        let (advance_m_s, downward) = (velocity.dot(normal), (-normal.y).max(0.0));
        // Over this depth, slamming takes the momentum of von Kármán's added mass.
        let slam_depth_m = 0.1 * size_m.x.min(size_m.z);
        let slamming = drag.slamming * downward * downward * falling_off(depth_m / slam_depth_m);
        let form = if advance_m_s > 0.0 { drag.pressure + slamming } else { -drag.suction };
        let radiation_m_s = drag.radiation * (GRAVITY_M_S2 * depth_m.min(size_m.y)).sqrt();
        let kg_m = WATER_KG_M3 * area_m2;
        let across_kg_s = kg_m * (radiation_m_s + 0.5 * form * advance_m_s);
        let along_kg_s = kg_m * (0.05 * radiation_m_s + 0.5 * drag.skin_friction * velocity.length());
        let force = normal * (advance_m_s * (along_kg_s - across_kg_s)) - velocity * along_kg_s;
        self.drag = self.drag + Wrench { force, torque: arm.cross(force) };

        // Within a step, a bottom that sinks also meets more pressure.
        let spring_kg_s = 0.5 * step_s * kg_m * GRAVITY_M_S2 * downward;
        self.resistance.add(arm, normal, across_kg_s + spring_kg_s, along_kg_s);
    }
}

/// How much the force and torque fall as the body's velocities rise: the blocks of a symmetric 6x6 matrix.
struct Resistance {
    moving: Mat3,
    coupling: Mat3,
    turning: Mat3,
}

impl Resistance {
    fn add(&mut self, arm: Vec3, normal: Vec3, across_kg_s: f32, along_kg_s: f32) {
        let (lever, push) = (arm.cross(normal), normal * across_kg_s);
        self.moving += outer(push, normal) + Mat3::from_diagonal(Vec3::splat(along_kg_s));
        self.coupling += outer(push, lever);
        self.turning += outer(lever * across_kg_s, lever)
            + Mat3::from_diagonal(Vec3::splat(along_kg_s * arm.length_squared()));
    }

    /// The forces as they will be once they and gravity have acted for a step. That is backward Euler, under which
    /// drag can stop the lightest body but never throw it back.
    fn eased(&self, now: Wrench, mass_kg: f32, inertia: Mat3, step_s: f32) -> Wrench {
        // For each kilogram, which keeps the determinants within range.
        let step = step_s / mass_kg;
        let (moving, coupling) = ((Mat3::IDENTITY + self.moving * step).inverse(), self.coupling * step);
        let turning =
            inertia * mass_kg.recip() + self.turning * step - coupling.transpose() * moving * coupling;
        let push = now.force * step - Vec3::Y * (GRAVITY_M_S2 * step_s);
        let spin = turning.inverse() * (now.torque * step - coupling.transpose() * (moving * push));
        let speed = moving * (push - coupling * spin);
        let force = now.force - self.moving * speed - self.coupling * spin;
        let torque = now.torque - self.coupling.transpose() * speed - self.turning * spin;
        if force.is_finite() && torque.is_finite() { Wrench { force, torque } } else { now }
    }
}
