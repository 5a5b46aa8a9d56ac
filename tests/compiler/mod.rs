mod code;
mod diagnostics;
mod file;
mod fuzz;
mod images;
mod ir;
mod subgraphs;
mod wgsl;
