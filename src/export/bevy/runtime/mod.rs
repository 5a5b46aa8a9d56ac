//! Water for Bevy 0.20. Add [`WaterPlugin`], spawn a [`Water`], and give a boat a [`Floater`].
//!
//! `graph.rs`, `surface.rs`, `water.wesl` and the images come from the graph. The rest is the
//! same for every graph, and does what the plan in `graph.rs` says.

// No graph or game uses all of this.
#![allow(dead_code, unused_imports)]
#![allow(clippy::module_inception, clippy::type_complexity)]

mod bindings;
mod cameras;
mod component;
mod floater;
mod graph;
mod grids;
mod images;
mod material;
mod mesh;
mod passes;
mod plan;
mod schedule;
mod screen;
mod shaders;
mod sky;
pub mod surface;
mod twin;
mod update;

use bevy::asset::AssetEventSystems;
use bevy::camera::CameraUpdateSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;

pub use cameras::WaterCamera;
pub use component::Water;
pub use floater::Floater;
use graph::PLAN;
pub use material::WaterMaterial;
// For `schedule`.
use plan::{Draws, Pass, Plan, Runs};
pub use sky::{WaterSky, sun};
pub use surface::{Body, Drag, Forces, HeightMap, Hull, Parameters, Surface, SurfacePoint};

pub struct WaterPlugin;

impl Plugin for WaterPlugin {
    fn build(&self, app: &mut App) {
        let before_transforms = (
            update::equip_waters,
            twin::place,
            sky::equip_cameras,
            cameras::equip,
            cameras::place_mirrors,
            floater::float,
        );
        if PLAN.passes.len() > 1 {
            app.add_plugins((passes::plugin, grids::plugin, screen::plugin));
        }
        app.add_plugins((shaders::plugin, bindings::plugin))
            .add_plugins(MaterialPlugin::<WaterMaterial>::default())
            .add_systems(PreStartup, images::load)
            .add_systems(PreUpdate, component::advance)
            .add_systems(
                PostUpdate,
                (
                    before_transforms
                        .chain()
                        .before(CameraUpdateSystems)
                        .before(TransformSystems::Propagate),
                    (update::fill_materials, twin::update)
                        .chain()
                        .after(TransformSystems::Propagate)
                        .before(AssetEventSystems),
                    cameras::hide_water_from_mirrors.after(VisibilitySystems::CheckVisibility),
                ),
            );
    }
}
