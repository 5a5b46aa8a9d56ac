//! Making wires, and refusing those that the compiler would. Only other threads compile, so the verdict on a
//! wire comes while it is held over its port or, if it was dropped sooner, just after it is made.

use std::sync::Arc;

use eframe::egui::Context;

use super::Workspace;
use crate::compile::{Diagnostic, Options, compile_leniently};
use crate::editor::background::analysis::Analysis;
use crate::editor::session::Revisions;
use crate::editor::worker::Worker;
use crate::graph::{Document, Graph, Input};

/// A new value for one input.
#[derive(Clone, Debug, PartialEq)]
pub struct Plug {
    pub node: String,
    pub port: String,
    /// `None` is the default.
    pub input: Option<Input>,
}

/// Applies the plugs, and gives those that reverse them.
fn plug_in(graph: &mut Graph, plugs: &[Plug]) -> Vec<Plug> {
    let apply = |plug: &Plug| Plug {
        input: graph.set_input(&plug.node, &plug.port, plug.input.clone()),
        ..plug.clone()
    };
    let mut reversal: Vec<Plug> = plugs.iter().map(apply).collect();
    reversal.reverse();
    reversal
}

/// Plugs for one graph, and what was wrong before them.
struct Trial {
    scope: Option<String>,
    plugs: Vec<Plug>,
    before: Option<Arc<Analysis>>,
}

impl Trial {
    /// Why the wires are refused, given the errors with them in place. Errors that they only lead to further
    /// on are no reason, since the user may be about to rewire that part too.
    fn refusal(&self, errors: &[Diagnostic]) -> Option<String> {
        let is_reason = |error: &&Diagnostic| {
            let is_at = |plug: &Plug| {
                plug.input.is_some() && error.node.as_ref() == Some(&plug.node) && error.port.is_some()
            };
            let is_of_the_path =
                ["part of a cycle", "fragment-only"].iter().any(|words| error.cause.contains(words));
            error.subgraph == self.scope
                && (self.plugs.iter().any(is_at) || is_of_the_path)
                && self.before.as_ref().is_none_or(|before| before.errors.binary_search(error).is_err())
        };
        let error = errors.iter().find(is_reason)?;
        Some(format!("`{}`: {}", error.port.as_ref().or(error.node.as_ref())?, error.cause))
    }
}

/// Wires that were made before their verdict.
struct Made {
    trial: Trial,
    reversal: Vec<Plug>,
    revisions: Revisions,
}

type Verdict = (Vec<Plug>, Option<String>);

pub struct Rewiring {
    worker: Worker<(Arc<Document>, Trial), Verdict>,
    /// On the wire that is being held.
    verdict: Option<Verdict>,
    made: Option<Made>,
}

impl Rewiring {
    pub fn new(ctx: &Context) -> Self {
        let try_out = |(document, trial): (Arc<Document>, Trial)| {
            let mut document = Arc::unwrap_or_clone(document);
            plug_in(document.graph_in_mut(trial.scope.as_deref()), &trial.plugs);
            let options = Options { subgraph: trial.scope.clone(), ..Options::default() };
            let refusal = trial.refusal(&compile_leniently(&document, &options).1.0);
            (trial.plugs, refusal)
        };
        Self { worker: Worker::new(ctx, try_out), verdict: None, made: None }
    }

    /// Why the plugs that were offered cannot be applied, once that is known.
    pub fn refusal(&self, plugs: &[Plug]) -> Option<&str> {
        self.verdict.as_ref().filter(|(tried, _)| tried == plugs)?.1.as_deref()
    }

    pub fn is_busy(&self) -> bool {
        self.worker.is_busy()
    }
}

impl Workspace {
    fn trial(&self, plugs: Vec<Plug>) -> Trial {
        Trial {
            scope: self.session.scope().map(str::to_owned),
            plugs,
            before: self.compiler.latest().cloned(),
        }
    }

    /// Asks for [`Rewiring::refusal`] of plugs for the graph on the canvas.
    pub fn offer(&mut self, plugs: Vec<Plug>) {
        let job = (self.session.document().clone(), self.trial(plugs));
        self.rewiring.verdict = None;
        self.rewiring.worker.submit(job);
    }

    /// Applies plugs to the graph on the canvas, unless or until they are refused.
    pub fn rewire(&mut self, plugs: Vec<Plug>) {
        let reversal = self.session.edit_graph(|graph| plug_in(graph, &plugs));
        self.rewiring.made =
            Some(Made { trial: self.trial(plugs), reversal, revisions: self.session.revisions() });
    }

    pub fn refuse_wire(&mut self, reason: &str) {
        self.complain(format!("That wire was refused. {reason}"));
    }

    /// Takes in verdicts. Once the user has gone on to another edit or a save, a bad wire stays, with its error.
    pub fn judge_wires(&mut self) {
        let rewiring = &mut self.rewiring;
        // While a newer job runs, this one was for an earlier offer.
        if let Some(outcome) = rewiring.worker.poll().filter(|_| !rewiring.worker.is_busy()) {
            rewiring.verdict = outcome.ok();
        }
        rewiring.made.take_if(|made| made.revisions.anything != self.session.revisions().anything);
        let Some(analysis) = self.compiler.latest() else { return };
        let Some(made) = rewiring.made.take_if(|made| made.revisions.structure == analysis.structure) else {
            return;
        };
        if let Some(reason) = made.trial.refusal(&analysis.errors) {
            self.session.reopen();
            self.session.edit_graph(|graph| plug_in(graph, &made.reversal));
            self.refuse_wire(&reason);
        }
    }
}
