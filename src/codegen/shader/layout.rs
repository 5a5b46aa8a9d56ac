//! Where the values that a shader reads from its host lie in the graph's uniform.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::codegen::dialect::WGSL;
use crate::codegen::liveness::{FrameWork, Liveness};
use crate::codegen::names::Namer;
use crate::codegen::statements::name_in_graph;
use crate::codegen::tree::{COUNTER, Expression};
use crate::compile::Compiled;
use crate::ir::{Program, Type, Value};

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
        let element = Type::float(self.width).name();
        self.rows.map_or_else(|| element.to_owned(), |rows| format!("array<{element}, {rows}>"))
    }
}

/// The graph's uniform struct. With no fields, the shader declares none.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub fields: Vec<Field>,
    /// A multiple of 16, and never 0.
    pub size_bytes: u32,
    /// The program that its values are in, if that was built on from the graph's own.
    pub(super) extended: Option<Arc<Program>>,
}

impl Layout {
    /// By WGSL's alignment rules.
    pub(super) fn new(live: &Liveness, frame_work: FrameWork) -> Self {
        let (program, mut namer, mut seen) = (live.program, Namer::for_members(&WGSL), FxHashSet::default());
        let is_field =
            |&value: &Value| live.is_stored(value) && live.table_key(value).is_none() && seen.insert(value);
        let mut values: Vec<Value> = live.values().copied().filter(is_field).collect();
        if frame_work == FrameWork::Shader {
            values.sort_by_key(|&value| program.label(value));
        }
        let mut fields: Vec<Field> = Vec::with_capacity(values.len());
        let mut tables: Vec<usize> = Vec::new();
        for value in values {
            let width = program.ty(value).width;
            let rows = program.is_indexed(value).then(|| program.term_count(value));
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
            fields.push(Field { name: name.to_string(), values: vec![value], width, rows, offset_bytes: 0 });
        }
        let mut end_bytes = 0_u32;
        for field in &mut fields {
            let size_bytes = 4 * u32::from(field.width);
            field.offset_bytes = end_bytes.next_multiple_of(size_bytes.next_power_of_two());
            end_bytes = field.offset_bytes + size_bytes * field.rows.unwrap_or(1);
        }
        Self { fields, size_bytes: end_bytes.max(1).next_multiple_of(16), extended: None }
    }

    pub fn program<'a>(&'a self, compiled: &'a Compiled) -> &'a Program {
        self.extended.as_deref().unwrap_or(&compiled.program)
    }

    /// How each value is read from a uniform of this name.
    pub(super) fn readers(&self, program: &Program, uniform: &str) -> FxHashMap<Value, Expression> {
        let mut readers = FxHashMap::default();
        for field in &self.fields {
            let mut letters = "xyzw";
            for &value in &field.values {
                let own;
                (own, letters) = letters.split_at(program.ty(value).width.into());
                let reader = match field.rows {
                    Some(_) if own.len() == 4 => format!("{}[{COUNTER}]", field.name),
                    Some(_) => format!("{}[{COUNTER}].{own}", field.name),
                    None => field.name.clone(),
                };
                readers.insert(value, Expression::name(uniform).member(&reader));
            }
        }
        readers
    }
}
