//! Making vectors, taking them apart and measuring them.

use super::build::{Build, Signal};
use super::{Fallback, NodeType, PortKind, SettingKind, node};
use crate::ir::Expr;

const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

fn vector<const N: usize>(name: &'static str, title: &'static str) -> NodeType {
    let start = node(name, title, "Makes a vector from single numbers.").aliases(&["combine", "make"]);
    let with_ports = COMPONENTS[..N].iter().fold(start, |node, component| node.input(component, 0.0, ""));
    with_ports.value(|n| n.b.compose(&std::array::from_fn::<_, N, _>(|index| n.get(COMPONENTS[index]))))
}

fn swizzle<'a>(n: &Build<'a>) -> Result<Expr<'a>, String> {
    let (x, pattern) = (n.get("x"), n.text("pick").trim().to_ascii_lowercase());
    let component = |letter: char| match "xyzwrgba".find(letter).map(|index| index as u8 % 4) {
        Some(index) if index < x.width() || x.width() == 1 => Ok(x.at(index)),
        Some(_) => Err(format!("its input has width {}, so there is no `{letter}` to pick", x.width())),
        None if matches!(letter, '0' | '1') => Ok(n.b.float(f64::from(letter == '1'))),
        None => Err(format!("`pick` may hold x, y, z, w, r, g, b, a, 0 and 1, but not `{letter}`")),
    };
    match pattern.chars().count() {
        1..=4 => Ok(n.b.compose(&pattern.chars().map(component).collect::<Result<Vec<_>, _>>()?)),
        count => Err(format!("`pick` takes 1 to 4 letters, not {count}")),
    }
}

pub fn nodes() -> Vec<NodeType> {
    let split = node("split", "Split", "Takes a vector apart. A single number comes out of all four.")
        .aliases(&["separate", "break", "channels"])
        .port("x", PortKind::Free, 0.0, "");
    vec![
        vector::<2>("vec2", "Vector 2"),
        vector::<3>("vec3", "Vector 3"),
        vector::<4>("vec4", "Vector 4"),
        COMPONENTS.iter().fold(split, |node, component| node.output(*component, "")).build(|n| {
            let vector = n.get("x");
            for (index, component) in (0..).zip(COMPONENTS) {
                let exists = vector.width() == 1 || index < vector.width();
                n.give_signal(
                    component,
                    if exists { Signal::Numbers(vector.at(index).value) } else { Signal::Absent },
                );
            }
        }),
        node("swizzle", "Swizzle", "Picks components, in any order.")
            .aliases(&["component mask", "mask", "shuffle", "pad"])
            .port("x", PortKind::Free, [0.0; 4], "")
            .setting(
                "pick",
                SettingKind::Text("xy"),
                "One to four of `xyzw` or `rgba`, and `0` or `1` for those numbers.",
            )
            .output("value", "")
            .build(|n| match swizzle(n) {
                Ok(picked) => n.give("value", picked),
                Err(cause) => n.fail(cause),
            }),
        node("append", "Append", "Joins values end to end, up to four numbers in all.")
            .aliases(&["concatenate", "join"])
            .port("a", PortKind::Free, 0.0, "")
            .port("b", PortKind::Free, 0.0, "")
            .port("c", PortKind::Free, Fallback::Absent, "Left out when empty.")
            .port("d", PortKind::Free, Fallback::Absent, "Left out when empty.")
            .output("value", "")
            .build(|n| {
                let parts: Vec<Expr> =
                    ["a", "b", "c", "d"].into_iter().filter_map(|port| n.optional(port)).collect();
                match parts.iter().map(|part| part.width()).sum::<u8>() {
                    ..=4 => n.give("value", n.b.compose(&parts)),
                    width => n.fail(format!("its inputs hold {width} numbers, and a vector has room for 4")),
                }
            }),
        node("dot", "Dot Product", "The sum of the products of the components.")
            .matched("a", 0.0, "")
            .matched("b", 0.0, "")
            .output("value", "For unit vectors, the cosine of the angle between them.")
            .output("positive", "The same, but never below 0: how much `a` faces `b`.")
            .output("negative", "The same, but never above 0.")
            .output("absolute", "The same, without its sign.")
            .output("half", "The same, taken from -1..1 to 0..1.")
            .build(|n| {
                let dot = n.get("a").dot(n.get("b"));
                outputs!(
                    n,
                    value = dot,
                    positive = dot.max(0.0),
                    negative = dot.min(0.0),
                    absolute = dot.abs(),
                    half = dot * 0.5 + 0.5
                );
            }),
        node("cross", "Cross Product", "The vector at right angles to `a` and `b`, by the right-hand rule.")
            .input("a", [1.0, 0.0, 0.0], "")
            .input("b", [0.0, 1.0, 0.0], "")
            .value(|n| n.get("a").cross(n.get("b"))),
        node("length", "Length", "How long a vector is.")
            .aliases(&["magnitude"])
            .matched("x", 0.0, "")
            .value(|n| n.get("x").length()),
        node("normalize", "Normalize", "The same direction, with length 1. Zero stays zero.")
            .matched("x", [0.0, 1.0, 0.0], "")
            .value(|n| n.get("x").normalize()),
        node("distance", "Distance", "How far apart two points are.")
            .matched("a", 0.0, "")
            .matched("b", 0.0, "")
            .value(|n| (n.get("a") - n.get("b")).length()),
        node("angle_between", "Angle Between", "The angle between two directions, from 0 to pi.")
            .matched("a", [1.0, 0.0, 0.0], "")
            .matched("b", [0.0, 1.0, 0.0], "")
            .value(|n| {
                inputs!(n, a, b);
                let (a, b) = (a.widen(b.width()).normalize(), b.widen(a.width()).normalize());
                // Unlike an arccosine, this keeps its precision near 0 and pi.
                (a - b).length().atan2((a + b).length()) * 2.0
            }),
        node("reflect", "Reflect", "A ray after it bounces off a surface.")
            .aliases(&["bounce"])
            .matched("ray", [0.0, -1.0, 0.0], "The way it travels, towards the surface.")
            .matched("normal", Fallback::NORMAL, "A unit vector.")
            .value(|n| n.get("ray").reflect(n.get("normal"))),
        node(
            "refract",
            "Refract",
            "A ray after it enters a surface, by Snell's law. Where it cannot enter, zero.",
        )
        .aliases(&["snell", "bend"])
        .input("ray", [0.0, -1.0, 0.0], "The way it travels, towards the surface: a unit vector.")
        .normal()
        .input("ior", 1.333, "The index of refraction beyond the surface, over the one before it.")
        .range(0.5, 2.5)
        .value(|n| {
            inputs!(n, ray, normal, ior);
            ray.refract(normal, 1.0 / ior)
        }),
        node("project", "Project", "Splits a vector into its parts along a direction and across it.")
            .aliases(&["vector projection", "vector rejection", "reject"])
            .matched("x", 0.0, "")
            .matched("onto", [0.0, 1.0, 0.0], "The direction, of any length.")
            .output("along", "")
            .output("across", "")
            .build(|n| {
                inputs!(n, x, onto);
                let onto = onto.widen(x.width());
                let along = onto * (x.dot(onto) / onto.dot(onto));
                outputs!(n, along, across = x - along);
            }),
        node("rotate", "Rotate About Axis", "Turns a vector anticlockwise, seen from the tip of the axis.")
            .aliases(&["rodrigues", "spin", "vector rotate"])
            .input("x", [1.0, 0.0, 0.0], "")
            .input("axis", [0.0, 1.0, 0.0], "Of any length.")
            .input("angle", 0.0, "In radians.")
            .range(-std::f64::consts::PI, std::f64::consts::PI)
            .value(|n| {
                inputs!(n, x, axis, angle);
                let axis = axis.normalize();
                (axis * axis.dot(x)).mix(x, angle.cos()) + axis.cross(x) * angle.sin()
            }),
        node(
            "flip_z",
            "Flip Z",
            "Takes a position or direction between right-handed space and a left-handed one such as Unity's.",
        )
        .aliases(&["handedness", "left-handed"])
        .input("x", [0.0; 3], "")
        .value(|n| n.get("x") * [1.0, 1.0, -1.0]),
    ]
}
