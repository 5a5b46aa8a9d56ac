//! Matrices, and moving between spaces.

use super::normals::surface_frame;
use super::site::Site;
use super::{Fallback, NodeType, PortKind, node};
use crate::ir::{Expr, Input};

/// Four columns.
type Matrix<'a> = [Expr<'a>; 4];

pub(super) fn row(matrix: Matrix, index: u8) -> Expr {
    matrix[0].builder.compose(&matrix.map(|column| column.at(index)))
}

fn transposed(matrix: Matrix) -> Matrix {
    [0, 1, 2, 3].map(|index| row(matrix, index))
}

/// The three axes of a space and its origin, all in world space.
fn space<'a>(site: &Site<'a>, name: &str, normal: Expr<'a>) -> Matrix<'a> {
    match name {
        "object" => site.matrix(Input::WorldFromModel).map(|column| column.pick("xyz")),
        "view" => {
            let [right, up, backward] = [0, 1, 2].map(|axis| site.camera_axis(axis));
            [right, up, backward, site.input(Input::CameraPosition)]
        }
        "tangent" => {
            let [tangent, bitangent, normal] = surface_frame(site, normal);
            [tangent, bitangent, normal, site.position()]
        }
        _ => [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]].map(|axis| site.b.of(axis)),
    }
}

/// What `x` is in terms of three axes. Only an object's may be stretched or skewed.
fn components<'a>(x: Expr<'a>, [a, b, c, _]: Matrix<'a>, orthonormal: bool) -> Expr<'a> {
    let along = |axes: [Expr<'a>; 3]| x.builder.compose(&axes.map(|axis| axis.dot(x)));
    if orthonormal {
        along([a, b, c])
    } else {
        along([b.cross(c), c.cross(a), a.cross(b)]) / a.dot(b.cross(c))
    }
}

fn with_matrix(node: NodeType, port: &'static str) -> NodeType {
    node.port(port, PortKind::Matrix, Fallback::Absent, "Left empty, it changes nothing.")
}

pub fn nodes() -> Vec<NodeType> {
    const SPACES: &str =
        "Tangent space is right, up and out of the picture on the surface. View space looks down -z.";
    let multiply =
        node("matrix_multiply", "Matrix Multiply", "`a * b`: the matrix that does `b` and then `a`.");
    let apply = node("matrix_apply", "Apply Matrix", "`matrix * x`, with `x` as a column.")
        .aliases(&["multiply matrix", "mul"]);
    vec![
        node(
            "transform",
            "Transform",
            "Takes a direction or a position from one space to another. It is not normalised.",
        )
        .aliases(&["space", "tangent to world", "world to view", "object to world"])
        .input("x", [0.0, 0.0, 1.0], "")
        .port("normal", PortKind::Width(3), Fallback::NORMAL, "The z axis of tangent space.")
        .choice("from", &["world", "object", "tangent", "view"], SPACES)
        .choice("to", &["object", "world", "tangent", "view"], "")
        .choice("kind", &["direction", "position"], "A position also follows the origin.")
        .value(|n| {
            inputs!(n, x, normal);
            if n.text("from") == n.text("to") {
                return x;
            }
            let [from, to] = ["from", "to"].map(|end| space(n.site, n.text(end), normal));
            let world = x.transformed_by(&from[..3]);
            let world = if n.text("kind") == "position" { world + from[3] - to[3] } else { world };
            components(world, to, n.text("to") != "object")
        }),
        node("matrix", "Matrix", "Makes a 4x4 matrix from its rows.")
            .aliases(&["matrix4x4", "matrix construction"])
            .input("row_0", [1.0, 0.0, 0.0, 0.0], "")
            .input("row_1", [0.0, 1.0, 0.0, 0.0], "")
            .input("row_2", [0.0, 0.0, 1.0, 0.0], "")
            .input("row_3", [0.0, 0.0, 0.0, 1.0], "")
            .output("matrix", "")
            .build(|n| {
                n.give_matrix(
                    "matrix",
                    transposed(["row_0", "row_1", "row_2", "row_3"].map(|row| n.get(row))),
                )
            }),
        node("host_matrix", "Host Matrix", "One of the matrices that place the mesh and the camera.")
            .aliases(&["transformation matrix", "model matrix", "view matrix"])
            .choice("name", &["world_from_model", "view_from_world", "clip_from_world"], "")
            .output("matrix", "")
            .build(|n| {
                n.give_matrix(
                    "matrix",
                    n.site.matrix(match n.text("name") {
                        "view_from_world" => Input::ViewFromWorld,
                        "clip_from_world" => Input::ClipFromWorld,
                        _ => Input::WorldFromModel,
                    }),
                );
            }),
        with_matrix(with_matrix(multiply, "a"), "b").output("matrix", "").build(|n| {
            let a = n.matrix("a");
            n.give_matrix("matrix", n.matrix("b").map(|column| column.transformed_by(&a)));
        }),
        with_matrix(apply, "matrix")
            .input("x", [0.0, 0.0, 0.0, 1.0], "w is 1 for a position and 0 for a direction.")
            .value(|n| n.get("x").transformed_by(&n.matrix("matrix"))),
        with_matrix(node("transpose", "Transpose", "Swaps a matrix's rows and columns."), "matrix")
            .output("matrix", "")
            .build(|n| n.give_matrix("matrix", transposed(n.matrix("matrix")))),
    ]
}
