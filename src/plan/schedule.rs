//! Which grid passes are due. Every runtime in Rust asks here, so that they all step alike.

use super::{Draws, Pass, Plan, Runs};

/// The step of memory, and of floaters.
pub const STEP_S: f64 = 1.0 / 60.0;
pub const WARM_UP_S: f64 = 5.0;

/// Something to do before the surface is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Job {
    /// Sets every grid that keeps its last step to zero.
    Forget,
    /// Runs a grid pass, by its place in the plan, with the uniforms of this time.
    Fill { pass: usize, seconds: f64 },
}

/// How far one set of grids has got.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    is_filled: bool,
    last_step: Option<i64>,
}

impl Schedule {
    /// Says that a parameter or the water's level has changed. Memory is kept.
    pub fn invalidate(&mut self) {
        self.is_filled = false;
    }

    /// What brings the grids to a time, in order. The jobs are taken as done.
    pub fn advance(&mut self, plan: &Plan, seconds: f64) -> Vec<Job> {
        let runs = |pass: &Pass| matches!(pass.draws, Draws::Grid { .. }).then_some(pass.runs);
        self.advance_passes(plan.passes.iter().map(runs), [plan.step_s, plan.warm_up_s], seconds)
    }

    /// The same, given only when each pass runs, or `None` for one that fills no grid.
    pub fn advance_passes(
        &mut self,
        passes: impl Iterator<Item = Option<Runs>> + Clone,
        [step_s, warm_up_s]: [f64; 2],
        seconds: f64,
    ) -> Vec<Job> {
        let fills = |runs: Runs, seconds: f64| {
            let due = passes.clone().enumerate().filter(move |(_, pass)| *pass == Some(runs));
            due.map(move |(pass, _)| Job::Fill { pass, seconds })
        };
        let mut jobs = Vec::new();
        if !std::mem::replace(&mut self.is_filled, true) {
            jobs.extend(fills(Runs::OnChange, seconds));
        }
        if passes.clone().any(|runs| runs == Some(Runs::EachStep)) {
            // A time that is meant to lie on a step may fall just short of it.
            let due = (seconds / step_s + 1e-6).floor() as i64;
            let earliest = due.saturating_sub((warm_up_s / step_s).round() as i64);
            let last = self.last_step.replace(due).filter(|last| (earliest..=due).contains(last));
            jobs.extend(last.is_none().then_some(Job::Forget));
            for step in last.unwrap_or(earliest)..due {
                jobs.extend(fills(Runs::EachStep, (step + 1) as f64 * step_s));
            }
        }
        jobs.extend(fills(Runs::EachFrame, seconds));
        jobs
    }
}
