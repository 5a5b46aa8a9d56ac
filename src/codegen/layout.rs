//! Where the values that a shader reads instead of computing are kept: its uniform struct, and tables.

use rustc_hash::FxHashMap;

use super::block::name_in_graph;
use super::names::Namer;
use super::{push, type_name};
use crate::ir::{Op, Program, Type, Value};

/// A member of the graph's uniform struct.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    /// One value; or, in a table, those that lie side by side in each row.
    pub values: Vec<Value>,
    /// Of the value; 4 for a table.
    pub width: u8,
    /// For a table, which is an `array<vec4f, rows>`.
    pub rows: Option<u32>,
    pub offset_bytes: u32,
}

impl Field {
    pub fn wgsl_type(&self) -> String {
        let element = type_name(Type::float(self.width));
        self.rows.map_or_else(|| element.to_owned(), |rows| format!("array<{element}, {rows}>"))
    }
}

/// The graph's uniform struct. With no fields, the shader declares none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub fields: Vec<Field>,
    /// A multiple of 16, and never 0.
    pub size_bytes: u32,
}

impl Layout {
    /// Lays out `values` in order, by WGSL's alignment rules.
    pub(super) fn new(program: &Program, values: &[Value], namer: &mut Namer) -> Self {
        let mut fields: Vec<Field> = Vec::with_capacity(values.len());
        let mut tables: Vec<usize> = Vec::new();
        for &value in values {
            let width = program.ty(value).width;
            let rows = program.is_indexed(value).then(|| row_count(program, value));
            let has_room = |&&table: &&usize| {
                let filled: u8 = fields[table].values.iter().map(|&value| program.ty(value).width).sum();
                fields[table].rows == rows && filled + width <= 4
            };
            // Only recent tables are tried, so that this stays linear.
            if let Some(&table) = tables.iter().rev().take(8).find(has_room) {
                fields[table].values.push(value);
                continue;
            }
            let name = match rows {
                Some(_) => namer.name(&format!("{}_table", program.node_id(program.origin(value)))),
                None => namer.name(&name_in_graph(program, value)),
            };
            tables.extend(rows.map(|_| fields.len()));
            let width = rows.map_or(width, |_| 4);
            fields.push(Field { name, values: vec![value], width, rows, offset_bytes: 0 });
        }
        let mut end_bytes = 0_u32;
        for field in &mut fields {
            let size_bytes = 4 * u32::from(field.width);
            field.offset_bytes = end_bytes.next_multiple_of(size_bytes.next_power_of_two());
            end_bytes = field.offset_bytes + size_bytes * field.rows.unwrap_or(1);
        }
        Self { fields, size_bytes: end_bytes.max(1).next_multiple_of(16) }
    }

    pub fn push_struct(&self, out: &mut String, name: &str) {
        push!(out, "struct ", name, " {\n");
        self.fields.iter().for_each(|field| push!(out, "    ", &field.name, ": ", &field.wgsl_type(), ",\n"));
        out.push_str("}\n\n");
    }

    /// Adds the expression that reads each value. `prefix` is the struct's variable and a dot, or nothing.
    pub(super) fn add_readers(
        &self,
        program: &Program,
        prefix: &str,
        readers: &mut FxHashMap<Value, String>,
    ) {
        for field in &self.fields {
            let mut column = 0;
            for &value in &field.values {
                let width = usize::from(program.ty(value).width);
                let mut reader = String::with_capacity(prefix.len() + field.name.len() + 8);
                push!(reader, prefix, &field.name);
                match field.rows {
                    Some(_) if width == 4 => reader.push_str("[i]"),
                    Some(_) => push!(reader, "[i].", &"xyzw"[column..column + width]),
                    None => {}
                }
                readers.insert(value, reader);
                column += width;
            }
        }
    }
}

/// The number of terms in the sum that an indexed value belongs to.
pub(super) fn row_count(program: &Program, mut value: Value) -> u32 {
    while let Some(&operand) = program.operands(value).iter().find(|&&operand| program.is_indexed(operand)) {
        value = operand;
    }
    if let Op::Index(count) = program.op(value) { count } else { 1 }
}
