//! The camera, the screen and the light, as plain values.

use super::lighting::half_vector;
use super::matrix::row;
use super::{Fallback, NodeType, PortKind, node};
use crate::ir::Input;

pub fn nodes() -> Vec<NodeType> {
    vec![
        node("camera", "Camera", "Where the viewer is, and how far it sees.")
            .aliases(&["view position", "eye", "projection parameters"])
            .output("position", "In world metres.")
            .output("forward", "The unit vector through the middle of the screen.")
            .output("near_m", "Nothing closer is drawn.")
            .output("far_m", "Nothing further is drawn.")
            .output("orthographic", "1 when rays are parallel, else 0.")
            .build(|n| {
                let forward = -n.site.camera_axis(2);
                let [position, near, far, orthographic] =
                    [Input::CameraPosition, Input::Near, Input::Far, Input::Orthographic]
                        .map(|input| n.site.input(input));
                outputs!(n, position, forward, near_m = near, far_m = far, orthographic);
            }),
        node("view_direction", "View Direction", "The unit vector from this point towards the viewer.")
            .aliases(&["view vector", "camera vector", "incoming"])
            .output("direction", "In world space.")
            .build(|n| n.give("direction", n.site.view_direction())),
        node(
            "view_reflection",
            "View Reflection",
            "The way the line of sight leaves a mirror: where to look in the sky.",
        )
        .aliases(&["reflection vector"])
        .normal()
        .output("direction", "In world space.")
        .build(|n| n.give("direction", (-n.site.view_direction()).reflect(n.get("normal")))),
        node("view_depth", "View Depth", "How far a point is from the camera.")
            .aliases(&["eye depth", "pixel depth", "camera distance"])
            .port("position", PortKind::Width(3), Fallback::POSITION, "In world metres.")
            .output("depth_m", "Along the view axis.")
            .output("distance_m", "In a straight line.")
            .build(|n| {
                inputs!(n, position);
                let depth_m = -row(n.site.matrix(Input::ViewFromWorld), 2).dot(position.join(1.0));
                outputs!(n, depth_m, distance_m = (position - n.site.input(Input::CameraPosition)).length());
            }),
        node(
            "fresnel_power",
            "Fresnel Power",
            "0 where the surface faces the viewer, rising to 1 edge-on: a rim, shaped by eye.",
        )
        .aliases(&["fresnel effect", "rim", "facing"])
        .normal()
        .input("power", 5.0, "Higher keeps it closer to the edge.")
        .range(0.0, 10.0)
        .value(|n| {
            inputs!(n, normal, power);
            (1.0 - n.site.seen_side(normal).dot(n.site.view_direction()).saturate()).signed_pow(power)
        }),
        node("face", "Face", "Which side of the surface is seen. The lighting nodes turn a back face's normal over by themselves.")
            .aliases(&["face sign", "is front face", "two sided sign", "underwater"])
            .output("front", "1 from the front or from above, else 0.")
            .output("sign", "1 from the front, else -1.")
            .build(|n| {
                let front = n.site.input(Input::FrontFacing);
                outputs!(n, front, sign = front * 2.0 - 1.0);
            }),
        node("screen", "Screen", "Where this pixel is in the picture, and how large the picture is.")
            .aliases(&["screen position", "screen uv", "viewport", "resolution"])
            .output("uv", "From (0, 0) at the top left to (1, 1).")
            .output("size_px", "The width and height.")
            .output("pixel_uv", "The size of one pixel in screen UV.")
            .output("aspect", "The width over the height.")
            .build(|n| {
                let size = n.site.input(Input::ViewportSize);
                outputs!(n, uv = n.site.screen_uv(), size_px = size, pixel_uv = 1.0 / size, aspect = size.x() / size.y());
            }),
        node("light", "Light", "The sun or moon and the sky, for lighting of your own.")
            .aliases(&["sun", "main light", "light direction", "light color", "ambient light", "half vector"])
            .output("direction", "The unit vector towards the sun.")
            .output("color", "What matte white shows when it faces the sun, before shadows.")
            .output("ambient", "What level, matte white shows from the sky alone.")
            .output("halfway", "The unit vector midway between the sun and the viewer.")
            .build(|n| {
                let [direction, color, ambient] = [Input::SunDirection, Input::SunColor, Input::AmbientColor]
                    .map(|input| n.site.input(input));
                outputs!(n, direction, color, ambient, halfway = half_vector(n.site));
            }),
    ]
}
