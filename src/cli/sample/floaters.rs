//! `tideforge sample --floaters`

use tideforge::surface::{Floaters, Pose};

use super::{Args, json};
use crate::cli::Outcome;

pub fn run(args: &Args) -> Outcome {
    let (document, compiled) = args.compiled()?;
    if !document.scene.name.has_floaters() {
        return Ok(());
    }
    let (surface, mut floaters) = (args.surface_of(&document, &compiled)?, Floaters::in_scene(&document)?);
    floaters.advance_to(&surface, args.time);
    let poses: Vec<Pose> = floaters.poses().collect();
    let printed = json::print(&poses, |line, pose| {
        line.numbers("position", &pose.position.to_array());
        line.numbers("rotation", &pose.rotation.to_array());
    })?;
    match printed < poses.len() {
        true => Err(format!("{}: floater {} has no finite pose", document.name, printed + 1).into()),
        false => Ok(()),
    }
}
