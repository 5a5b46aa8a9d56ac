//! Builds water pipelines on a thread of their own. Of the requests waiting, only the newest is built.

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, mpsc};

use super::loaded::{LoadedWater, Uploads};
use crate::compile::Compiled;
use crate::preview::device::Gpu;
use crate::preview::error::RenderError;
use crate::texture::Image;

/// naga recurses through expressions, and drivers through whole shaders.
const STACK_BYTES: usize = 256 << 20;

pub struct Request {
    pub compiled: Arc<Compiled>,
    pub images: Vec<Arc<Image>>,
    /// Those of the water on show, which may serve again.
    pub previous: Option<Uploads>,
    pub on_done: Box<dyn FnOnce() + Send>,
}

type Answer = Result<LoadedWater, RenderError>;

pub struct Builder {
    pub pipelines_built: Arc<AtomicUsize>,
    requests: mpsc::Sender<(Request, mpsc::Sender<Answer>)>,
    thread: Option<std::thread::JoinHandle<()>>,
}

impl Drop for Builder {
    /// A thread that is still inside the driver when the process exits would crash it.
    fn drop(&mut self) {
        self.requests = mpsc::channel().0;
        drop(self.thread.take().map(std::thread::JoinHandle::join));
    }
}

impl Builder {
    pub fn new(gpu: Gpu) -> Self {
        let (requests, waiting) = mpsc::channel::<(Request, mpsc::Sender<Answer>)>();
        let pipelines_built = Arc::default();
        let counter = Arc::clone(&pipelines_built);
        let work = move || {
            while let Ok(first) = waiting.recv() {
                let (request, answer) = waiting.try_iter().last().unwrap_or(first);
                let Request { compiled, images, previous, on_done } = request;
                if answer.send(LoadedWater::new(&gpu, compiled, &images, previous.as_ref(), &counter)).is_ok()
                {
                    on_done();
                }
            }
        };
        // If the thread cannot start, every answer's channel is closed, which reports it.
        let thread = std::thread::Builder::new()
            .name("water pipelines".into())
            .stack_size(STACK_BYTES)
            .spawn(work)
            .ok();
        Self { pipelines_built, requests, thread }
    }

    /// Dropping the receiver discards the answer.
    pub fn request(&self, request: Request) -> mpsc::Receiver<Answer> {
        let (answer, receiver) = mpsc::channel();
        drop(self.requests.send((request, answer)));
        receiver
    }
}
