//! Light on the surface.

use super::definition::{NodeType, node};
use crate::ir::Input;

pub fn nodes() -> Vec<NodeType> {
    vec![
        node("lambert", "Lambert", "Matte light from the sun and the sky.")
            .aliases(&["diffuse"])
            .color("color", [0.8, 0.8, 0.8], "")
            .normal()
            .value(|n| {
                let [color, normal] = n.inputs();
                let facing = normal.dot(n.site.input(Input::SunDirection)).max(0.0);
                color * (n.site.input(Input::SunColor) * facing + n.site.input(Input::AmbientColor))
            }),
    ]
}
