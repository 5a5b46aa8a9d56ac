//! Making grids, and finding those that a value reads.

use std::collections::BTreeSet;

use super::builder::Builder;
use super::expr::Expr;
use super::op::{Fetch, GridId, Needs, Op};
use super::program::{Grid, Program, Value};

impl Builder {
    /// The grid that holds `texel` at each cell.
    pub fn grid(&self, size: [u32; 2], texel: Expr) -> GridId {
        self.find_or_add_grid(size, false, &[texel], |_| texel)
    }

    /// A grid that starts as zeros, and at each step takes what `step` gives. That is handed the grid itself, to
    /// read its last step from. `inputs` are all else that it depends on.
    pub fn memory<'a>(
        &'a self,
        size: [u32; 2],
        inputs: &[Expr],
        step: impl FnOnce(GridId) -> Expr<'a>,
    ) -> GridId {
        self.find_or_add_grid(size, true, inputs, step)
    }

    fn find_or_add_grid<'a>(
        &self,
        size: [u32; 2],
        keeps_last_step: bool,
        inputs: &[Expr],
        texel: impl FnOnce(GridId) -> Expr<'a>,
    ) -> GridId {
        let identity: Vec<Value> = inputs.iter().map(|input| self.outside_functions(input.value)).collect();
        let is_same = |grid: &&Grid| {
            (grid.size, grid.keeps_last_step, &grid.identity) == (size, keeps_last_step, &identity)
        };
        if let Some(known) = self.program().grids.iter().find(is_same) {
            return known.id;
        }
        let own = if keeps_last_step { Needs::MEMORY | Needs::TIME } else { Needs::empty() };
        let needs = inputs.iter().map(|input| input.needs()).fold(own, Needs::union);
        let id = GridId { index: self.program().grids.len() as u32, needs };
        let texel = self.outside_functions(texel(id).value);
        let grid = Grid { id, size, texel, keeps_last_step, origin: self.origin(), identity };
        self.state.borrow_mut().program.grids.push(grid);
        id
    }
}

impl Program {
    /// The grids that computing `roots` reads itself.
    pub fn grids_read(&self, roots: &[Value]) -> BTreeSet<GridId> {
        let reached = if self.grids.is_empty() { Vec::new() } else { self.within_reach(roots) };
        let grid = |value| if let Op::Fetch(Fetch::Grid(id)) = self.op(value) { Some(id) } else { None };
        reached.into_iter().filter_map(grid).collect()
    }

    /// Those, and the grids that they are filled from. Each reads only itself and earlier ones.
    pub fn grids_behind(&self, roots: &[Value]) -> BTreeSet<GridId> {
        let mut grids = self.grids_read(roots);
        for grid in self.grids.iter().rev() {
            if grids.contains(&grid.id) {
                grids.extend(self.grids_read(&[grid.texel]));
            }
        }
        grids
    }
}
