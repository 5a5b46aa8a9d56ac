//! The typed expression IR that every node builds and every back end reads.
//!
//! - A [`Program`] is an arena. A [`Value`] only refers to earlier values, so there are no cycles.
//! - A [`Builder`] folds constants and shares equal work as it inserts.
//! - A function's body lives in the same arena: it is whatever its results reach.
//! - The operations of [`Expr`] are defined for all inputs. They guard the raw [`Math`] primitives,
//!   so back ends spell those plainly and still agree at the edges.

mod bounds;
mod builder;
mod clock;
mod composite;
mod derive;
mod expr;
mod flatten;
mod fold;
mod function;
mod guarded;
mod op;
mod program;
mod rewrite;
mod tape;
mod twins;

pub use builder::Builder;
pub use derive::Tangents;
pub use expr::{Expr, IntoExpr};
pub use flatten::Flattener;
pub use op::{
    Fetch, ForeignId, FunctionId, Input, Math, Op, Scalar, SceneRead, Stage, TextureId, Type, type_name,
};
pub use program::{Function, Origin, Program, Value, post_order};
pub use rewrite::{Rewrite, Rewriter};
pub use tape::{Environment, Step, StepOp, Tape, cycle};
