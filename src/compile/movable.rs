//! A compiled graph for a host that moves its origin.

use std::borrow::Cow;

use super::Compiled;
use crate::ir::{Builder, Shifter};
use crate::nodes::Signal;

impl Compiled {
    /// The same water, for a host that gives every position and matrix from [`Parameters::origin`](super::Parameters::origin).
    /// Queries, and shaders whose host does their frame work, are always built from this.
    pub fn movable(&self) -> Cow<'_, Self> {
        self.shifted(true)
    }

    /// The same where no host places the water, so that to the graph its mesh stays at the world's own origin.
    pub(crate) fn movable_in_place(&self) -> Cow<'_, Self> {
        self.shifted(false)
    }

    fn shifted(&self, is_model_local: bool) -> Cow<'_, Self> {
        if self.is_movable {
            return Cow::Borrowed(self);
        }
        let mut moved = Self { is_movable: true, ..self.clone() };
        let b = Builder::from(std::mem::take(&mut moved.program));
        let texture_period = |id| self.texture(id).wrap.period();
        let mut shifter = Shifter::new(&b, &texture_period, is_model_local);
        let Self { offset, current, color, discard, screen, uses, .. } = &mut moved;
        for root in [offset, current, color, discard].into_iter().chain(screen) {
            *root = shifter.world(*root);
        }
        for signal in uses.large.values_mut().flat_map(|node| node.inputs.iter_mut().chain(&mut node.outputs))
        {
            if let Signal::Numbers(value) = signal {
                *value = shifter.successor(*value);
            }
        }
        moved.program = b.finish();
        Cow::Owned(moved)
    }
}
