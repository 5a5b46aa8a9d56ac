//! Rules for constants, and for the properties that become parameters.

use crate::graph::Numbers;
use crate::import::draft::{Shape, Sketch, Value, sketch};
use crate::import::shader_forge::parse::Record;
use crate::import::shader_forge::rule::{Outputs, Rule, out};
use crate::support::color::{check_scale, srgb_from_linear};

/// The name of a property's uniform, which several nodes may share.
fn uniform(record: &Record) -> Option<String> {
    let from_label =
        |label: &str| format!("_{}", label.replace(|c: char| !c.is_alphanumeric() && c != '_', ""));
    record.fields.text("ptin").map(str::to_owned).or_else(|| record.fields.text("ptlb").map(from_label))
}

/// The first `width` of the fields `v1` to `v4`.
fn vector(r: &Rule, width: usize) -> Numbers {
    Numbers::new(&["v1", "v2", "v3", "v4"].map(|key| r.fields.number(key, 0.0))[..width])
        .unwrap_or(0.0.into())
}

fn matrix_row(r: &Rule, row: usize) -> [f64; 4] {
    std::array::from_fn(|column| r.fields.number(&format!("m{row}{column}"), f64::from(row == column)))
}

/// Makes a property's value, unless an earlier node has the same uniform.
fn shared(r: &Rule, make: impl FnOnce() -> Value) -> Value {
    let key = uniform(r.record).map(|uniform| (r.record.kind.to_owned(), uniform));
    let known = key.as_ref().and_then(|key| r.context.properties.borrow().get(key).cloned());
    if let Some(value) = known {
        let reroute = r.main(sketch("reroute").with("x", &value));
        return Value { input: reroute.value().input, ..value };
    }
    if r.fields.flag("glob", false) {
        r.remark("scripts set this global in Unity; here it is a parameter");
    }
    let value = make();
    r.context.properties.borrow_mut().extend(key.map(|key| (key, value.clone())));
    value
}

fn parameter(r: &Rule, value: impl Into<Numbers>, settings: impl FnOnce(Sketch) -> Sketch) -> Value {
    let value = value.into();
    shared(r, || r.main(settings(sketch("parameter").with("value", value))).first(value.width()))
}

fn toggle(r: &Rule) -> Value {
    parameter(r, f64::from(r.fields.flag("on", false)), |node| node.set("kind", "toggle"))
}

fn color(r: &Rule) -> Outputs {
    let [red, green, blue] = ["c1", "c2", "c3"].map(|key| r.fields.number(key, 0.5));
    // A linear project takes an HDR colour as light, and decodes any other from sRGB.
    let is_light = r.fields.flag("taghdr", false) && !r.is_gamma();
    let encoded = |linear: f64| (srgb_from_linear(linear.max(0.0)) * 1e12).round() / 1e12;
    let mut rgb = [red, green, blue].map(|c| if is_light { encoded(c) } else { c });
    let alpha = r.fields.number("c4", 1.0);
    // It was as bright in Unity, and a fraction says that it is meant to be.
    if check_scale(&[rgb[0], rgb[1], rgb[2], alpha], true).is_err() {
        rgb[0] += 1e-4;
    }
    let is_rgb = alpha == 1.0 && !r.context.reads_alpha[r.index];
    let stored = if is_rgb { Numbers::from(rgb) } else { [rgb[0], rgb[1], rgb[2], alpha].into() };
    let color = parameter(r, stored, |node| node.set("kind", "color"));
    match color.width() {
        3 => r.light_channels(color),
        _ if r.is_gamma() => r.channels(r.as_numbers(r.pick(&color, "xyz")), r.component(&color, 3)),
        _ => with_fourth(r, &color, ["RGB", "R", "G", "B", "A"]),
    }
}

/// The first three components together, and then each of the four.
fn with_fourth(r: &Rule, value: &Value, names: [&'static str; 5]) -> Outputs {
    let mut outputs = r.with_components(value.clone(), &names);
    outputs[0].1 = r.pick(value, "xyz");
    outputs
}

/// For each node, whether it or a node with the same uniform has its output `A` read.
pub fn alpha_readers(nodes: &[Record]) -> Vec<bool> {
    let links = nodes.iter().flat_map(|node| &node.links).filter(|link| link.output == "A");
    let read: rustc_hash::FxHashSet<_> =
        links.filter_map(|link| link.from).map(|from| uniform(&nodes[from])).collect();
    nodes.iter().map(|node| read.contains(&uniform(node))).collect()
}

pub fn translate(r: &Rule) -> Option<Outputs> {
    let constant = |width: u8| r.main(sketch("constant").with("value", vector(r, width.into()))).first(width);
    let known = |name: &str| r.main(sketch("math_constant").set("name", name)).first(1);
    let matrix = |row: &dyn Fn(usize) -> Value| {
        let rows =
            (0..4).fold(sketch("matrix"), |node, index| node.with(&format!("row_{index}"), row(index)));
        r.main(rows).value().shaped(Shape::Matrix)
    };
    Some(out(match r.record.kind {
        "Vector1" => constant(1),
        "Vector2" => constant(2),
        "Vector3" => constant(3),
        "Vector4" => constant(4),
        "Pi" => known("pi"),
        "Tau" => known("tau"),
        "E" => known("e"),
        "Phi" => known("phi"),
        "Root2" => known("sqrt2"),
        "Matrix4x4" => matrix(&|row| matrix_row(r, row).into()),
        "Matrix4x4Property" => shared(r, || {
            matrix(&|row| {
                let id = r.reserve(&format!("{} row {row}", r.fields.text("ptlb").unwrap_or("Matrix")));
                r.keep(id, sketch("parameter").with("value", matrix_row(r, row))).first(4)
            })
        }),
        "ValueProperty" => parameter(r, vector(r, 1), |node| node),
        "Slider" => {
            let [start, end] = [r.fields.number("min", 0.0), r.fields.number("max", 1.0)];
            parameter(r, r.fields.number("cur", 0.0), |node| {
                node.set("min", start.min(end)).set("max", start.max(end))
            })
        }
        "ToggleProperty" => toggle(r),
        "SwitchProperty" => {
            let on = toggle(r);
            r.main(r.wired("switch", "A>if_off B>if_on").with("on", on)).value()
        }
        "Color" => return Some(color(r)),
        "Vector4Property" => {
            return Some(with_fourth(
                r,
                &parameter(r, vector(r, 4), |node| node),
                ["XYZ", "X", "Y", "Z", "W"],
            ));
        }
        _ => return None,
    }))
}
