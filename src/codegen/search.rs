//! The loop that finds the particle above a place, for every language. Its step is IR.

use super::tree::{Expression, Function, Kind, Statement};
use crate::compile::queries::MOST_STEPS;
use crate::ir::{Origin, Type};

pub const STEP: &str = "surface_search";
pub const STEP_DOC: &str =
    "One damped Newton step towards the particle that is now above or below `position`.";
pub const STEP_RESULTS: [&str; 3] = ["step_x", "step_z", "goes_on"];
pub const LOOP: &str = "surface_rest_xz";
pub const LOOP_RESULT: &str = "RestXz";

/// `surface_rest_xz(x, z)`. `step` is the function for one step, unless the water only moves up and down.
/// `arguments` makes its arguments from the x and z of the target, of the rest position and of the last step.
pub fn function(
    step: Option<&Function>,
    arguments: impl Fn([[Expression; 2]; 3]) -> Vec<Expression>,
) -> Function {
    let (float, name) = (Kind::Value(Type::float(1)), Expression::name);
    let declare = |name: &str, kind: &Kind, value, is_mutable| Statement::Let {
        name: name.into(),
        kind: kind.clone(),
        value,
        is_mutable,
        origin: Origin::default(),
    };
    let [target, rest, last] = [["x", "z"], ["rest_x", "rest_z"], ["last_step_x", "last_step_z"]];
    let mut body = Vec::new();
    if let Some(Function { name: step, result: Some(kind), .. }) = step {
        let call = Expression::Call(step.clone(), arguments([target, rest, last].map(|pair| pair.map(name))));
        let mut turn = vec![declare("search", kind, call, false)];
        for axis in 0..2 {
            body.push(declare(rest[axis], &float, name(target[axis]), true));
            body.push(declare(last[axis], &float, Expression::literal(Type::float(1), &[0.0]), true));
            turn.push(Statement::Set {
                place: name(last[axis]),
                value: name("search").member(STEP_RESULTS[axis]),
            });
            turn.push(Statement::Add { place: name(rest[axis]), value: name(last[axis]) });
        }
        turn.push(Statement::BreakUnless(name("search").member(STEP_RESULTS[2])));
        body.push(Statement::Loop { count: MOST_STEPS, body: turn });
    }
    let found = if body.is_empty() { target } else { rest };
    let results = (0..2).map(|axis| (target[axis].into(), float.clone(), name(found[axis]))).collect();
    let parameters = target.map(|axis| (axis.into(), float.clone())).into();
    Function {
        doc: "Where the particle rests that is now above or below a world x and z.".into(),
        ..Function::returning(LOOP.into(), Some(LOOP_RESULT.into()), parameters, body, results)
    }
}
