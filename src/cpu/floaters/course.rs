//! Where a floater is bound, without its rigid body. It guides buoyant floaters, carries riders, and reckons how far
//! either has come since time 0.

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

use super::ground::Terrain;
use super::water::Water;
use crate::graph::Floater;

/// A long voyage is reckoned in this many legs of [`LEG_S`], and then as many again for all the rest.
const LEGS: u32 = 2048;
const LEG_S: f64 = 0.125;
/// Under the helm, a hull of this length makes [`HELM_M_S`], and turns at [`HELM_TURN_PER_S`].
const HELM_LENGTH_M: f32 = 9.0;
const HELM_M_S: f32 = 6.0;
const HELM_TURN_PER_S: f32 = 0.6;
/// Of the speed and the rudder, as they follow the helm.
const HELM_LAG_S: Vec2 = Vec2::new(1.5, 0.3);

/// What a player asks of a floater. Each is from -1 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Helm {
    /// Ahead is positive.
    pub throttle: f32,
    /// To starboard is positive.
    pub rudder: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Moored,
    Adrift,
    Sailing,
    Steered(Helm),
}

#[derive(Clone, Copy)]
pub struct Course {
    pub way: Way,
    /// World x and z: the rest position of a rider's particle, or the place that a buoyant floater keeps to.
    pub station: DVec2,
    pub yaw: f32,
    pub speed_m_s: f32,
    pub turn_per_s: f32,
    start: Vec2,
    half_length_m: f32,
    draught_m: f32,
}

/// How a leg of a voyage ends.
#[derive(PartialEq)]
pub enum Leg {
    Made,
    Aground,
    /// It left the water, and is at its start again.
    Lost,
}

impl Course {
    pub fn new(floater: &Floater, length_m: f32, draught_m: f32) -> Self {
        let still = if floater.moored { Way::Moored } else { Way::Adrift };
        Self {
            way: if floater.speed_m_s == 0.0 { still } else { Way::Sailing },
            station: floater.at.into(),
            yaw: floater.yaw_deg.to_radians(),
            speed_m_s: floater.speed_m_s,
            turn_per_s: 0.0,
            start: floater.at,
            half_length_m: 0.5 * length_m,
            draught_m,
        }
    }

    /// Over the ground, by its own power.
    pub fn velocity(&self) -> Vec2 {
        Vec2::from_angle(-self.yaw).rotate(Vec2::NEG_Y) * self.speed_m_s
    }

    pub fn answer_helm(&mut self, step_s: f32) {
        let Way::Steered(Helm { throttle, rudder }) = self.way else { return };
        // Speeds go with the root of the length, as a hull's do.
        let scale = (2.0 * self.half_length_m / HELM_LENGTH_M).sqrt();
        let wanted_m_s = HELM_M_S * scale * throttle.clamp(-1.0, 1.0).max(0.5 * throttle.max(-1.0));
        let wanted_per_s = -HELM_TURN_PER_S * rudder.clamp(-1.0, 1.0) / scale.clamp(0.5, 3.0);
        self.speed_m_s += (wanted_m_s - self.speed_m_s) * step_s / HELM_LAG_S.x;
        self.turn_per_s += (wanted_per_s - self.turn_per_s) * step_s / HELM_LAG_S.y;
        self.yaw += self.turn_per_s * step_s;
    }

    /// Moves the station on, or back if `leg_s` is negative.
    pub fn follow(&mut self, water: Water, terrain: &Terrain, leg_s: f64) -> Leg {
        let here = self.station.as_vec2();
        let velocity = match self.way {
            Way::Moored => return Leg::Made,
            Way::Adrift => {
                let first = water.current(here);
                let midway = water.current(here + first * 0.5 * leg_s.clamp(-1.0, 1.0) as f32);
                // Past the water's end there is none.
                if midway == Vec2::ZERO { first } else { midway }
            }
            Way::Sailing | Way::Steered(_) => self.velocity(),
        };
        let run_m = velocity.as_dvec2() * leg_s;
        if run_m == DVec2::ZERO {
            return Leg::Made;
        }
        // A ship stops at the ground, and what drifts is turned aside by it.
        let turns: &[f64] = if self.way == Way::Adrift { &[0.0, 0.8, -0.8, 1.4, -1.4] } else { &[0.0] };
        let runs = turns.iter().map(|&turn| DVec2::from_angle(turn).rotate(run_m) * turn.cos());
        let under_water = |xz: Vec2| {
            let height_m = water.particle(xz).position.y;
            Vec3::new(xz.x, height_m - 0.5 * self.draught_m, xz.y)
        };
        let from = under_water(here);
        for run_m in runs {
            let to = under_water((self.station + run_m).as_vec2());
            if !to.is_finite() && leg_s > 0.0 && from.is_finite() {
                self.station = self.start.into();
                return Leg::Lost;
            }
            let bow = run_m.normalize().as_vec2() * self.half_length_m;
            let bow = under_water(to.xz() + bow);
            if (from + to).is_finite() && !terrain.blocks(from, if bow.is_finite() { bow } else { to }) {
                self.station += run_m;
                return Leg::Made;
            }
        }
        Leg::Aground
    }

    /// Follows the course from time 0 to the water's time, in a bounded number of legs.
    pub fn reckon(&mut self, water: Water, terrain: &Terrain) {
        let (whole_s, mut run_s, mut lap_s) = (water.seconds.abs(), 0.0, None);
        for count in 0..2 * LEGS {
            let left_s = whole_s - run_s;
            let even_s = left_s / f64::from(2 * LEGS - count);
            let leg_s = if count < LEGS { LEG_S } else { even_s.max(LEG_S) }.min(left_s);
            if leg_s <= 0.0 {
                return;
            }
            let now = Water { seconds: run_s.copysign(water.seconds), ..water };
            let leg = self.follow(now, terrain, leg_s.copysign(water.seconds));
            run_s += leg_s;
            match leg {
                Leg::Made => {}
                Leg::Aground if self.way == Way::Adrift && count < LEGS => {}
                Leg::Aground => return,
                // Each lap is taken to be like the first.
                Leg::Lost => run_s = whole_s - (whole_s - run_s) % *lap_s.get_or_insert(run_s),
            }
        }
    }
}
