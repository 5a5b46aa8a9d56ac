//! How long the GPU takes over a frame, and the resolution that keeps that short.

use std::sync::mpsc;
use std::time::Instant;

use wgpu::BufferUsages;

use super::gpu::Gpu;
use crate::support::timing::median;

/// Times frames by the GPU's own clock where that works, and elsewhere by waiting for each.
pub struct Timer {
    stamps: Option<Stamps>,
    pub last_ms: Option<f64>,
}

impl Timer {
    pub fn new(gpu: &Gpu) -> Self {
        Self { stamps: gpu.has_timestamps().then(|| Stamps::new(gpu)), last_ms: None }
    }

    /// Submits what `record` records, and times it.
    pub fn submit(&mut self, gpu: &Gpu, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        self.collect(gpu);
        match &mut self.stamps {
            Some(stamps) => stamps.submit(gpu, record),
            None => {
                gpu.device.poll(wgpu::Maintain::Wait);
                let start = Instant::now();
                gpu.submit(record);
                gpu.device.poll(wgpu::Maintain::Wait);
                self.last_ms = Some(start.elapsed().as_secs_f64() * 1e3);
            }
        }
    }

    /// The time of the newest frame that is known, after taking any reading that has arrived.
    pub fn collect(&mut self, gpu: &Gpu) -> Option<f64> {
        self.last_ms = self.stamps.as_mut().and_then(|stamps| stamps.read_ms(gpu)).or(self.last_ms);
        self.last_ms
    }
}

/// A pair of timestamp queries. A frame drawn while the last reading is still on its way goes untimed.
struct Stamps {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    reading: Option<mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>>,
}

impl Stamps {
    fn new(gpu: &Gpu) -> Self {
        Self {
            queries: gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("frame time"),
                ty: wgpu::QueryType::Timestamp,
                count: 2,
            }),
            resolved: gpu.buffer("timestamps", 16, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: gpu.buffer("timestamps", 16, BufferUsages::MAP_READ),
            reading: None,
        }
    }

    fn stamp(&self, encoder: &mut wgpu::CommandEncoder, index: u32) {
        let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(index),
        });
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    }

    /// Submits what `record` records, between two timestamps.
    fn submit(&mut self, gpu: &Gpu, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        if self.reading.is_some() {
            return gpu.submit(record);
        }
        gpu.submit(|encoder| {
            self.stamp(encoder, 0);
            record(encoder);
            self.stamp(encoder, 1);
            encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, 16);
        });
        let (sender, receiver) = mpsc::channel();
        self.readable.slice(..).map_async(wgpu::MapMode::Read, move |result| drop(sender.send(result)));
        self.reading = Some(receiver);
    }

    /// Takes the reading if it has arrived.
    fn read_ms(&mut self, gpu: &Gpu) -> Option<f64> {
        gpu.device.poll(wgpu::Maintain::Poll);
        let result = self.reading.as_ref()?.try_recv().ok()?;
        self.reading = None;
        result.ok()?;
        let [start, end]: [u64; 2] =
            bytemuck::pod_read_unaligned(&self.readable.slice(..).get_mapped_range());
        self.readable.unmap();
        Some(end.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period()) / 1e6)
    }
}

/// Chooses a [`Frame::scale`](crate::preview::Frame::scale) that keeps a live preview responsive on a slow adapter.
pub struct AutoScale {
    step: usize,
    budget_ms: f64,
    recent_ms: Vec<f64>,
}

impl AutoScale {
    const SCALES: [f32; 5] = [1.0, 0.8, 0.64, 0.5, 0.4];
    /// Enough frames for their median to ignore one that also baked the sky or compiled a shader.
    const FRAMES: usize = 5;

    pub fn new(gpu: &Gpu) -> Self {
        let (step, budget_ms) = if gpu.is_software() { (3, 100.0) } else { (0, 30.0) };
        Self { step, budget_ms, recent_ms: Vec::new() }
    }

    /// Takes the time of the last frame, and returns the scale for the next.
    pub fn update(&mut self, frame_ms: Option<f64>) -> f32 {
        self.recent_ms.extend(frame_ms);
        if self.recent_ms.len() == Self::FRAMES {
            let typical_ms = median(self.recent_ms.drain(..));
            if typical_ms > self.budget_ms {
                self.step = (self.step + 1).min(Self::SCALES.len() - 1);
            } else if typical_ms < 0.5 * self.budget_ms {
                // A step up costs at most 1.8 times as much, so it does not overshoot.
                self.step = self.step.saturating_sub(1);
            }
        }
        Self::SCALES[self.step]
    }
}
