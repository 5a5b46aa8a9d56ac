//! The water on the CPU: queries, floaters, and the value of any node.
//!
//! All of it is derived from the IR that the shader is written from, so none of it can drift from
//! the picture. Start with [`Surface`].

mod environment;
mod evaluator;
#[cfg(feature = "floaters")]
mod floaters;
mod grids;
mod hull;
mod query;
pub(crate) mod rays;
mod stand_in_host;
mod vector;

pub use crate::scene::water::{mesh::MeshVertex, queried::WaterMesh};
pub use crate::support::origin::origin_near;
#[doc(hidden)]
pub use environment::HostInputs;
#[doc(hidden)]
pub use evaluator::Evaluator;
#[cfg(feature = "editor")]
pub(crate) use floaters::pick;
#[cfg(feature = "floaters")]
pub use floaters::{Floaters, Ground, Helm, Obstacle, Pose};
#[doc(hidden)]
pub use hull::Vessel;
pub use hull::{Body, Drag, Forces, Hull, HullError};
pub(crate) use query::offset_bounds;
pub use query::{OpenError, Surface, SurfacePoint};
pub use rays::{OffsetBounds, RayHit};
#[doc(hidden)]
pub use stand_in_host::StandInHost;
