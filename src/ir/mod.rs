//! The typed expression IR that every node builds and every back end reads.
//!
//! - A [`Program`] is an arena. A [`Value`] only refers to earlier values, so there are no cycles.
//! - A [`Builder`] folds constants and shares equal work as it inserts.
//! - A function's body lives in the same arena: it is whatever its results reach.
//! - The operations of [`Expr`] are defined for all inputs. They guard the raw [`Math`] primitives,
//!   so back ends spell those plainly and still agree at the edges.
//! - What a [`jump`] reads is computed to the same bits on every back end.

mod bounds;
mod builder;
mod clock;
mod composite;
mod derive;
mod exact;
mod expr;
mod facts;
mod flatten;
mod fold;
mod function;
mod gpu;
mod grid;
mod guarded;
pub mod jump;
mod math;
mod op;
mod program;
mod ramps;
mod rewrite;
mod shift;
mod tape;
mod wide;

pub use builder::Builder;
pub use derive::Tangents;
pub use expr::{Expr, IntoExpr};
pub use flatten::Flattener;
pub use gpu::OwnFrameWork;
pub use math::{Math, narrow};
pub use op::{
    Fetch, ForeignId, FunctionId, GridId, Input, Needs, Op, Reason, Scalar, SceneRead, Stage, TextureId, Type,
};
pub use program::{Function, Grid, Origin, PerValue, Program, Table, Value, post_order};
pub use rewrite::{Rewrite, Rewriter};
pub use shift::{Shifter, WORLD_ORIGIN};
pub use tape::{Environment, Step, StepOp, Tape, cycle};
pub use wide::{meant, power_of_two};
