//! Which floater the user sails, and which the camera follows.

/// Each is an index into the scene's floaters.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Sailing {
    pub steered: Option<usize>,
    pub followed: Option<usize>,
    /// How many floaters there were when these were chosen.
    pub count: usize,
}

impl Sailing {
    /// Takes a floater's helm with the camera behind it, or gives up both.
    pub fn steer(&mut self, index: Option<usize>) {
        (self.steered, self.followed) = (index, index);
    }

    /// Lets go once a floater has been removed, since the others have then moved up.
    pub fn keep_within(&mut self, count: usize) {
        if std::mem::replace(&mut self.count, count) > count {
            self.steer(None);
        }
    }
}
