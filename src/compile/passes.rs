//! The passes beside the surface's: when each grid is filled, and what covers the screen.

use crate::ir::{Expr, Fetch, GridId, Needs, Op, Program, Rewrite, SceneRead, Value};
use crate::nodes::Site;
use crate::plan::Runs;

/// The passes that fill the grids behind `roots`, in order. A grid that memory reads is filled at each step too.
pub fn grid_passes(program: &Program, roots: &[Value]) -> Vec<(GridId, Runs)> {
    let all = program.grids_behind(roots);
    let has_memory = |id: &&GridId| program.grid(**id).keeps_last_step;
    let moves = |id: &&GridId| id.needs.intersects(Needs::TIME | Needs::CAMERA);
    let remembered: Vec<Value> = all.iter().filter(has_memory).map(|&id| program.grid(id).texel).collect();
    let stepped = program.grids_behind(&remembered);
    // What only memory reads need not be filled again for the frame.
    let mut shown = program.grids_read(roots);
    for id in all.iter().rev().filter(|id| !has_memory(id)) {
        if shown.contains(id) {
            shown.extend(program.grids_read(&[program.grid(*id).texel]));
        }
    }
    let on_change = all.iter().filter(|id| !moves(id)).map(|&id| (id, Runs::OnChange));
    let each_step = all.iter().filter(|id| has_memory(id) || (moves(id) && stepped.contains(id)));
    let each_frame = shown.iter().filter(|id| moves(id) && !has_memory(id));
    on_change
        .chain(each_step.map(|&id| (id, Runs::EachStep)))
        .chain(each_frame.map(|&id| (id, Runs::EachFrame)))
        .collect()
}

/// A value built at a pixel of the water, moved to whatever the opaque scene shows at a pixel of the screen.
pub(super) fn on_screen<'a>(site: &Site<'a>, value: Expr<'a>) -> Expr<'a> {
    let position = site.b.fetch(Fetch::Scene(SceneRead::Position), &[site.screen_uv()]).named("position");
    let [right, down] = [0, 1].map(|axis| position.screen_slope(axis).length());
    let footprint_m = right.max(down).named("footprint_m");
    site.off_mesh(position, footprint_m).rewrite(value, &|program, value| match program.op(value) {
        _ if program.is_uniform(value) => Rewrite::Keep,
        Op::Fetch(Fetch::Scene(SceneRead::Color)) => {
            Rewrite::Build(Op::Fetch(Fetch::Scene(SceneRead::Drawn)))
        }
        Op::Result(_)
            if let Op::Call { function, sum_of: 0, .. } = program.op(program.operands(value)[0])
                && program
                    .function(function)
                    .results
                    .iter()
                    .any(|(_, body)| program.needs(*body).contains(Needs::SCENE)) =>
        {
            Rewrite::Inline
        }
        op => Rewrite::Build(op),
    })
}
