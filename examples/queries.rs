//! A game's view of the water, with no window or GPU: `cargo run --example queries --no-default-features`.
//!
//! It places a lake, rocks a raft on it by the heights under its corners, and follows a leaf.

use glam::{Vec2, Vec3Swizzles};
use tideforge::Surface;

const RAFT_SIZE_M: Vec2 = Vec2::new(2.0, 3.0);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut lake = Surface::open("gerstner_floaters")?;
    lake.set("wave_scale", &[0.4])?;
    lake.set_level(40.0);

    let raft = Vec2::new(5.0, -3.0);
    let corners = [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5], [0.5, 0.5]]
        .map(|corner| raft + Vec2::from(corner) * RAFT_SIZE_M);
    // A leaf that lands on the water stays with the particle that it lands on.
    let leaf_rest = lake.rest_xz(Vec2::new(1.0, 2.0), 0.0);

    println!("time   raft y   roll  pitch   leaf x, z     leaf speed");
    for frame in 0..12 {
        let seconds = f64::from(frame) * 0.25;
        let mut heights = [0.0; 4];
        lake.heights(&corners, seconds, &mut heights);
        let [bow_port, bow_starboard, stern_port, stern_starboard] = heights;
        let rise = Vec2::new(
            bow_starboard + stern_starboard - bow_port - stern_port,
            bow_port + bow_starboard - stern_port - stern_starboard,
        );
        let [roll_deg, pitch_deg] =
            (0.5 * rise / RAFT_SIZE_M).to_array().map(|slope| slope.atan().to_degrees());
        let height_m = heights.iter().sum::<f32>() / 4.0;

        let leaf = lake.particle(leaf_rest, seconds);
        let (leaf_xz, speed_m_s) = (leaf.position.xz(), leaf.velocity.length());
        println!(
            "{seconds:4.2} {height_m:8.3} {roll_deg:6.1} {pitch_deg:6.1}   {leaf_xz:.2}  {speed_m_s:.2} m/s"
        );
    }
    Ok(())
}
