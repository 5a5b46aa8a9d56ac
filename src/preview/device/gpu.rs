//! The device, and the one place where wgpu's failures become errors instead of panics.

use std::cell::RefCell;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock, mpsc};

use super::pipelines::{Kernel, Raster, Sampler, ScenePipelines};
use crate::preview::error::RenderError;

thread_local! {
    /// wgpu reports an error on the thread that caused it, whereas its error scopes are shared by
    /// all threads. `Some` while this thread is inside [`Gpu::checked`].
    static FIRST_ERROR: RefCell<Option<Option<String>>> = const { RefCell::new(None) };
}

/// A wgpu device and what previews share on it. Cloning is cheap.
#[derive(Clone)]
pub struct Gpu {
    pub device: Arc<wgpu::Device>,
    pub queue: Arc<wgpu::Queue>,
    shared: Arc<Shared>,
}

struct Shared {
    adapter: wgpu::AdapterInfo,
    lost: Arc<OnceLock<String>>,
    pipelines: ScenePipelines,
}

impl Gpu {
    /// Opens the best adapter for off-screen work. A software one serves.
    pub fn new() -> Result<Self, RenderError> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::util::backend_bits_from_env().unwrap_or(wgpu::Backends::PRIMARY),
            flags: wgpu::InstanceFlags::empty().with_env(),
            ..Default::default()
        });
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::util::power_preference_from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).ok_or(RenderError::NoAdapter)?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Self::device_descriptor(&adapter), None))
                .map_err(|error| RenderError::Gpu(error.to_string()))?;
        Ok(Self::from_device(Arc::new(device), Arc::new(queue), adapter.get_info()))
    }

    /// What to ask of an adapter when something else, such as a window, creates the device.
    pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            label: Some("tideforge"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::default(),
        }
    }

    /// Adopts an existing device, and takes over its error and device-lost handlers.
    pub fn from_device(
        device: Arc<wgpu::Device>,
        queue: Arc<wgpu::Queue>,
        adapter: wgpu::AdapterInfo,
    ) -> Self {
        device.on_uncaptured_error(Box::new(|error| {
            FIRST_ERROR.with_borrow_mut(|slot| match slot {
                Some(first) => drop(first.get_or_insert_with(|| error.to_string())),
                None => drop(writeln!(std::io::stderr(), "graphics error: {error}")),
            });
        }));
        let lost = Arc::new(OnceLock::new());
        let report = Arc::clone(&lost);
        device.set_device_lost_callback(move |_, message| {
            report.get_or_init(|| message);
        });
        let shared = Shared { adapter, lost, pipelines: ScenePipelines::default() };
        Self { device, queue, shared: Arc::new(shared) }
    }

    /// The adapter's name, as its driver gives it.
    pub fn name(&self) -> &str {
        &self.shared.adapter.name
    }

    /// Whether the CPU does the drawing, as with lavapipe.
    pub fn is_software(&self) -> bool {
        self.shared.adapter.device_type == wgpu::DeviceType::Cpu
    }

    /// Metal has the feature, but gives 0 for a pass with no work, such as those that mark a frame's ends.
    pub(crate) fn has_timestamps(&self) -> bool {
        self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY)
            && self.shared.adapter.backend != wgpu::Backend::Metal
    }

    pub(crate) fn kernel(&self, kernel: Kernel) -> &wgpu::ComputePipeline {
        self.shared.pipelines.kernel(&self.device, kernel)
    }

    pub(crate) fn raster(&self, raster: Raster) -> &wgpu::RenderPipeline {
        self.shared.pipelines.raster(&self.device, raster)
    }

    pub(crate) fn sampler(&self, sampler: Sampler) -> wgpu::BindingResource<'_> {
        self.shared.pipelines.sampler(&self.device, sampler)
    }

    /// Runs wgpu calls and returns the first error that they raise on this thread.
    pub fn checked<T>(&self, work: impl FnOnce() -> T) -> Result<T, RenderError> {
        self.ensure_alive()?;
        let outer = FIRST_ERROR.replace(Some(None));
        // wgpu 22 panics when `submit` or `poll` fails, as they do on a lost device.
        let outcome = catch_unwind(AssertUnwindSafe(work));
        let error = FIRST_ERROR.replace(outer).flatten();
        self.ensure_alive()?;
        match (outcome, error) {
            (_, Some(message)) => Err(RenderError::Gpu(message)),
            (Ok(value), None) => Ok(value),
            (Err(panic), None) => Err(RenderError::Gpu(
                panic.downcast_ref::<String>().cloned().unwrap_or_else(|| "drawing failed".into()),
            )),
        }
    }

    fn ensure_alive(&self) -> Result<(), RenderError> {
        self.shared.lost.get().map_or(Ok(()), |cause| Err(RenderError::DeviceLost(cause.clone())))
    }

    /// Waits for the GPU and returns the contents of a buffer that has `MAP_READ` usage.
    pub(crate) fn read_buffer<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>, RenderError> {
        self.checked(|| {
            let (sender, receiver) = mpsc::channel();
            buffer.slice(..).map_async(wgpu::MapMode::Read, move |result| drop(sender.send(result)));
            self.device.poll(wgpu::Maintain::Wait);
            let Ok(Ok(())) = receiver.recv() else {
                return Err(RenderError::Gpu("the result could not be read back".into()));
            };
            let values = bytemuck::pod_collect_to_vec(&buffer.slice(..).get_mapped_range());
            buffer.unmap();
            Ok(values)
        })?
    }

    /// Waits for the GPU and returns a 2D texture's channels, row by row from the top.
    pub fn read_texture<T: bytemuck::Pod>(&self, texture: &wgpu::Texture) -> Result<Vec<T>, RenderError> {
        let row_bytes = texture.width() * texture.format().block_copy_size(None).unwrap_or(4);
        let padded_bytes = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.checked(|| {
            let bytes = u64::from(padded_bytes) * u64::from(texture.height());
            let buffer = self.buffer("read back", bytes, wgpu::BufferUsages::MAP_READ);
            let layout = wgpu::ImageDataLayout { bytes_per_row: Some(padded_bytes), ..Default::default() };
            self.submit(|encoder| {
                let destination = wgpu::ImageCopyBuffer { buffer: &buffer, layout };
                encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
            });
            buffer
        })?;
        let padded: Vec<T> = self.read_buffer(&buffer)?;
        let rows = padded.chunks(padded_bytes as usize / size_of::<T>());
        Ok(rows.flat_map(|row| &row[..row_bytes as usize / size_of::<T>()]).copied().collect())
    }
}
