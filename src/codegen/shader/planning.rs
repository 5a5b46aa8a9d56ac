//! The plan that goes with a shader.

use super::bindings::Bindings;
use super::readers::reader;
use super::{COLOR, Entries, OFFSET};
use crate::compile::Compiled;
use crate::ir::{Program, SceneRead, Value};
use crate::plan::{Draws, EntryPoints, Pass, Plan, RenderState, Runs, STEP_S, VertexAttribute, WARM_UP_S};

pub fn plan(
    compiled: &Compiled,
    program: &Program,
    entries: &Entries,
    bindings: &Bindings,
    vertex_attributes: Vec<VertexAttribute>,
) -> Plan {
    let pass =
        |name: &str, draws, runs, [vertex, fragment]: [&str; 2], called: &[usize], pictures: &[SceneRead]| {
            let roots: Vec<Value> = called.iter().flat_map(|&entry| entries.list[entry].roots()).collect();
            let entry_points = EntryPoints { vertex: vertex.into(), fragment: fragment.into() };
            Pass {
                name: name.into(),
                draws,
                runs,
                entry_points,
                reads: bindings.read_by(compiled, program, &roots, pictures),
            }
        };
    let grid_pass = |&(id, runs, entry): &(_, Runs, usize)| {
        let (grid, main) = (bindings.grid(id), format!("{}_main", entries.list[entry].name));
        let name = if runs == Runs::EachStep { format!("step_{grid}") } else { format!("fill_{grid}") };
        pass(&name, Draws::Grid { grid: grid.into() }, runs, ["cover_main", &main], &[entry], &[])
    };
    // Whoever appends entry points that ask for heights binds the surface's groups.
    let called: Vec<usize> =
        [OFFSET, COLOR].into_iter().chain(entries.search).chain(entries.particle).collect();
    let surface =
        pass("surface", Draws::Surface, Runs::EachFrame, ["vertex_main", "fragment_main"], &called, &[]);
    let screen = entries.screen.map(|entry| {
        pass(
            "screen",
            Draws::Screen,
            Runs::EachFrame,
            ["cover_main", "screen_main"],
            &[entry],
            &[SceneRead::Drawn],
        )
    });
    let [src_factor, dst_factor] = compiled.state.blend.factors();
    Plan {
        geometry: compiled.geometry,
        size_m: compiled.size_m,
        entry_points: surface.entry_points.clone(),
        vertex_attributes,
        scene_inputs: bindings.scene_reads.iter().map(|&read| reader(read).picture).collect(),
        bindings: bindings.list.clone(),
        render_state: RenderState {
            topology: "triangle-list".into(),
            front_face: "ccw".into(),
            cull_mode: compiled.state.cull,
            src_factor,
            dst_factor,
            depth_write: compiled.state.depth_write,
            depth_prepass: compiled.state.needs_depth_prepass(),
            discards: entries.list[COLOR].discard.is_some()
                || compiled.foreign.iter().any(|foreign| foreign.discards),
        },
        passes: entries.grids.iter().map(grid_pass).chain([surface]).chain(screen).collect(),
        step_s: STEP_S,
        warm_up_s: WARM_UP_S,
    }
}
