//! WGSL, as current naga, the older naga inside wgpu and Tint all take it.

use std::sync::LazyLock;

use naga::keywords::wgsl::{BUILTIN_IDENTIFIERS, RESERVED};
use rustc_hash::FxHashSet;

use super::{Dialect, Spelling, integer};
use crate::codegen::tree::Operation;
use crate::ir::{Math, Scalar, Type};

pub static WGSL: Dialect = Dialect {
    name: "wgsl",
    has_vectors: true,
    is_wide: false,
    for_points: None,
    is_keyword: |name| KEYWORDS.contains(name),
    is_predeclared: |name| PREDECLARED.contains(name),
    prelude: "",
    line_width: 120,
    indent: "    ",
    type_name: Type::name,
    number: |scalar, number| match scalar {
        Scalar::Float => format!("{:?}", number as f32),
        Scalar::Uint => integer(number) + "u",
        Scalar::Bool => (number != 0.0).to_string(),
    },
    operation,
    // The naga inside wgpu cannot index a `const` at run time.
    table: ["var<private> $0: array<$1, $2> = array<$1, $2>(", ");"],
    declare_struct: ["struct $0 {", "$0: $1,", "}"],
    make_struct: ["$0(", "", ")"],
    function: ["fn $0(", ") -> $0 {", ") {"],
    parameter: "$0: $1",
    constant: "let $0 = ",
    variable: "var $0 = ",
    references: ["$0", "$0"],
    loop_start: "for (var i = 0u; i < $0u; i++) {",
    if_start: ["if ", " {"],
    returned: ["return ", ";"],
};

/// The older naga also reserves these words, and the names of types.
static KEYWORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    let older = "CompileShader ComputeShader DomainShader GeometryShader Hullshader binding_array handle inout signed";
    let type_stems = "array atomic bitcast bool f16 f32 i32 i64 u32 u64 mat vec ptr sampler texture_";
    let is_type = |name: &&&str| type_stems.split(' ').any(|stem| name.starts_with(stem));
    RESERVED
        .iter()
        .chain(BUILTIN_IDENTIFIERS.iter().filter(is_type))
        .copied()
        .chain(older.split(' '))
        .collect()
});

static PREDECLARED: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| BUILTIN_IDENTIFIERS.iter().copied().collect());

fn operation(operation: Operation, ty: Type) -> Option<Spelling> {
    let (own, by_width) = (ty.name(), usize::from(ty.width) - 1);
    let signed = ["i32", "vec2i", "vec3i", "vec4i"][by_width];
    let math = match operation {
        Operation::Math(math) => math,
        Operation::Vector => return Spelling::call(own),
        Operation::Length => return Spelling::call("length"),
        Operation::InverseSqrt => return Spelling::call("inverseSqrt"),
        Operation::ScreenSlope(axis) => return Spelling::call(["dpdx", "dpdy"][usize::from(axis)]),
        _ => return None,
    };
    Spelling::call(match math {
        Math::Abs => "abs",
        Math::Floor => "floor",
        Math::Round => "round",
        Math::Sqrt => "sqrt",
        Math::Sin => "sin",
        Math::Cos => "cos",
        Math::Exp => "exp",
        Math::Log => "log",
        Math::Log2 => "log2",
        Math::Pow => "pow",
        Math::Atan2 => "atan2",
        Math::Min => "min",
        Math::Max => "max",
        Math::Sign => "sign",
        Math::Ceil => "ceil",
        Math::Trunc => "trunc",
        Math::Fract => "fract",
        Math::Saturate => "saturate",
        Math::Step => "step",
        Math::Smoothstep => "smoothstep",
        Math::Mix => "mix",
        Math::Dot => "dot",
        Math::Cross => "cross",
        Math::ToFloat => own,
        // A shader declares those that it calls.
        Math::Narrow => ["exact", "exact2", "exact3", "exact4"][by_width],
        Math::Log10 => return Spelling::closed("(0.4342945 * log($0))"),
        Math::ToUint => return Spelling::closed(format!("bitcast<{own}>({signed}($0))")),
        Math::SignedToFloat => return Spelling::closed(format!("{own}(bitcast<{signed}>($0))")),
        Math::ToBits | Math::FromBits => return Spelling::call(format!("bitcast<{own}>")),
        Math::Select => return Some(Spelling::Reordered("select", [2, 1, 0])),
        _ => return None,
    })
}
