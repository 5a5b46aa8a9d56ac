mod code;
mod diagnostics;
mod file;
mod fuzz;
mod ir;
mod subgraphs;
mod wgsl;
