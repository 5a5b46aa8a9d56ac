//! The two uniform buffers. They change in the order of an encoder's commands, so each pass sees its own values.

use wgpu::BufferUsages;

use super::plan::{Plan, Resource};

/// Enough for a few seconds of frames.
const STAGING_BYTES: u64 = 256 << 10;

pub const HOST_GROUP: usize = 0;
pub const GRAPH_GROUP: usize = 1;

pub struct Uniforms {
    /// By group, each with what it holds. A graph may have no uniform.
    buffers: [Option<(wgpu::Buffer, Vec<u8>)>; 2],
    /// No part of it is written twice, since commands that copy from it may be yet to be submitted.
    staging: wgpu::Buffer,
    staged_bytes: u64,
}

fn buffer(device: &wgpu::Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let (label, usage) = (Some("water uniforms"), usage | BufferUsages::COPY_DST);
    device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false })
}

impl Uniforms {
    pub fn new(device: &wgpu::Device, plan: &Plan) -> Self {
        let buffers = [0, 1].map(|group| {
            plan.bindings.iter().find_map(|binding| match binding.resource {
                Resource::Uniform { size_bytes, .. } if binding.group == group => {
                    Some((buffer(device, size_bytes.into(), BufferUsages::UNIFORM), Vec::new()))
                }
                _ => None,
            })
        });
        Self { buffers, staging: buffer(device, STAGING_BYTES, BufferUsages::COPY_SRC), staged_bytes: 0 }
    }

    pub fn buffer(&self, group: usize) -> Option<&wgpu::Buffer> {
        self.buffers.get(group)?.as_ref().map(|(buffer, _)| buffer)
    }

    /// Has the next writes made, whatever they hold.
    pub fn forget(&mut self) {
        self.buffers.iter_mut().flatten().for_each(|(_, held)| held.clear());
    }

    /// Does nothing if the buffer holds these bytes already.
    pub fn write(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        group: usize,
        bytes: &[u8],
    ) {
        let Some((uniform, held)) = self.buffers[group].as_mut().filter(|(_, held)| held != bytes) else {
            return;
        };
        bytes.clone_into(held);
        let size = bytes.len() as u64;
        if self.staged_bytes + size > self.staging.size() {
            self.staging = buffer(device, STAGING_BYTES.max(size), BufferUsages::COPY_SRC);
            self.staged_bytes = 0;
        }
        queue.write_buffer(&self.staging, self.staged_bytes, bytes);
        encoder.copy_buffer_to_buffer(&self.staging, self.staged_bytes, uniform, 0, size);
        self.staged_bytes += size;
    }
}
