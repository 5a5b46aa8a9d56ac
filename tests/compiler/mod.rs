mod code;
mod diagnostics;
mod file;
mod ir;
mod subgraphs;
mod wgsl;
