//! Shader Forge files. Expected values come from its own formulas, worked in Unity's conventions.

mod files;
mod fuzz;
mod material;
mod maths;
mod project;
mod scene;

use glam::{DVec3, dvec3};
use tideforge::import::{Imported, shader_forge_text};

use crate::pixel::{Pixel, live};
use crate::support::{assert_close, wgsl};

/// A file with these pass settings and nodes, each written as `Type,id:1,field:value|links`.
fn shader(version: &str, pass: &str, nodes: &[impl AsRef<str>]) -> String {
    let nodes: String =
        nodes.iter().map(|node| format!("n:type:ShaderForge.SFN_{};", node.as_ref())).collect();
    format!(
        "/*SF_DATA;ver:{version};sub:START;pass:START;ps:{pass};{nodes}pass:END;sub:END;*/\n\nShader \"Test/Sample\" {{\n}}\n"
    )
}

fn import(text: &str) -> Imported {
    shader_forge_text(text, "test.shader").unwrap_or_else(|error| panic!("{error}"))
}

fn notes(imported: &Imported) -> String {
    imported.notes.iter().map(|note| format!("{note}\n")).collect()
}

/// Inputs by name, each a constant.
type Inputs<'a> = &'a [(&'a str, &'a [f64])];

/// Constant nodes for inputs, with ids from 100, and the links that lead to them.
fn constants(inputs: Inputs) -> (Vec<String>, Vec<String>) {
    let constant = |((input, numbers), id): (&(&str, &[f64]), u32)| {
        let fields: String = numbers.iter().zip(1..).map(|(number, i)| format!(",v{i}:{number}")).collect();
        (format!("Vector{},id:{id}{fields}", numbers.len()), format!("{input}-{id}-OUT"))
    };
    inputs.iter().zip(100..).map(constant).unzip()
}

/// Unity's numbers at an output of the node whose id is 1. `main` is Main's links.
fn probe(pixel: Pixel, pass: &str, main: &str, nodes: &[impl AsRef<str>], output: &str) -> Vec<f64> {
    let mut all = vec![
        format!("Final,id:0|emission-99-OUT,{main}"),
        format!("Max,id:99,varname:probe|A-1-{output},B-1-{output}"),
    ];
    all.extend(nodes.iter().map(|node| node.as_ref().to_owned()));
    let imported = import(&shader("1.38", pass, &all));
    assert!(
        !notes(&imported).contains("no output") && !notes(&imported).contains("not part of"),
        "{}",
        notes(&imported)
    );
    wgsl(&imported.document);
    pixel.output(&live(&imported.document), "probe", "")
}

/// `node` is `Type`, `Type,fields` or either followed by `.OUTPUT`.
#[track_caller]
fn gives(node: &str, inputs: Inputs, expected: impl AsRef<[f64]>) {
    let named = node.rsplit_once('.').filter(|(_, output)| output.starts_with(char::is_uppercase));
    let (node, output) = named.unwrap_or((node, "OUT"));
    let (mut nodes, links) = constants(inputs);
    nodes.push(format!("{node},id:1|{}", links.join(",")));
    println!("{nodes:?}");
    assert_close(&probe(Pixel::default(), "", "", &nodes, output), expected.as_ref(), 1e-9);
}

/// One of our vectors as Unity has it, or the other way.
fn mirrored(vector: DVec3) -> DVec3 {
    vector * dvec3(1.0, 1.0, -1.0)
}

/// Unity's UV at the default pixel.
fn unity_uv() -> [f64; 2] {
    let uv = Pixel::default().uv();
    [uv.x, 1.0 - uv.y]
}
