//! Runs the editor without a window: it sends input events, and reads what is painted.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::epaint::ClippedShape;
use eframe::egui::{
    ColorImage, Context, DroppedFile, Event, ImageData, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2,
    RawInput, Rect, Shape, Vec2, ViewportCommand, ViewportEvent, ViewportId, mutex::RwLock, pos2, vec2,
};
use serde_json::{Value as Json, json};
use tempfile::TempDir;
use tideforge::editor::{Editor, Graphics};
use tideforge::render::Gpu;

pub const NONE: Modifiers = Modifiers::NONE;
pub const SHIFT: Modifiers = Modifiers::SHIFT;
pub const ALT: Modifiers = Modifiers::ALT;
pub const CTRL: Modifiers = Modifiers::CTRL.plus(Modifiers::COMMAND);
/// A place on the canvas that the tests' graphs leave empty.
pub const EMPTY: Pos2 = pos2(200.0, 800.0);

pub struct Driver {
    pub editor: Editor,
    pub ctx: Context,
    /// Holds `graph.json`, and the editor's state in `state`.
    pub folder: Arc<TempDir>,
    pub size: Vec2,
    pub modifiers: Modifiers,
    pub pointer: Pos2,
    pub clipboard: String,
    pub shapes: Vec<ClippedShape>,
    /// The newest sheet of thumbnails.
    pub thumbnails: Option<Arc<ColorImage>>,
    pub commands: Vec<ViewportCommand>,
    pub repaint_delay: Duration,
    time_s: f64,
}

/// As a window has it on a software adapter.
pub fn graphics() -> Graphics {
    Graphics::Apart(Gpu::new().unwrap())
}

/// As a window has it on a GPU.
pub fn shared_graphics() -> Graphics {
    let gpu = Gpu::new().unwrap();
    let renderer =
        eframe::egui_wgpu::Renderer::new(&gpu.device, wgpu::TextureFormat::Rgba8Unorm, None, 1, false);
    Graphics::Shared(gpu, Arc::new(RwLock::new(renderer)))
}

/// A folder with a graph of these nodes, saved as the editor would.
pub fn folder_with(nodes: Json) -> Arc<TempDir> {
    let folder = TempDir::new().unwrap();
    let text = json!({ "format": 1, "scene": { "name": "flat" }, "nodes": nodes }).to_string();
    tideforge::graph::Document::parse(&text, "test").unwrap().save(folder.path().join("graph.json")).unwrap();
    Arc::new(folder)
}

/// `uv`, split and mixed into the colour, and a `sin` with no wires.
pub fn sample_nodes() -> Json {
    json!({
        "uv": { "type": "uv", "at": [0, 0] },
        "parts": { "type": "split", "inputs": { "x": "uv" }, "at": [220, 0] },
        "mix": { "type": "lerp", "inputs": { "a": [1, 0, 0], "b": [0, 0, 1], "t": "parts.y" }, "at": [480, 0] },
        "out": { "type": "output", "inputs": { "color": "mix" }, "at": [720, 0] },
        "wave": { "type": "sin", "at": [220, 260] },
    })
}

impl Driver {
    pub fn sample() -> Self {
        Self::with(sample_nodes())
    }

    pub fn with(nodes: Json) -> Self {
        Self::open(folder_with(nodes), None)
    }

    pub fn open(folder: Arc<TempDir>, graphics: Option<Graphics>) -> Self {
        Self::start(&folder.path().join("graph.json"), folder, graphics)
    }

    pub fn start(graph: &Path, folder: Arc<TempDir>, graphics: Option<Graphics>) -> Self {
        let ctx = Context::default();
        let mut driver = Self {
            editor: Editor::new(&ctx, Some(graph), &folder.path().join("state"), graphics).unwrap(),
            ctx,
            folder,
            size: vec2(1600.0, 940.0),
            modifiers: NONE,
            pointer: EMPTY,
            clipboard: String::new(),
            shapes: Vec::new(),
            thumbnails: None,
            commands: Vec::new(),
            repaint_delay: Duration::ZERO,
            time_s: 0.0,
        };
        driver.send([Event::PointerMoved(EMPTY)]);
        driver.settle();
        driver
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn frame(&mut self, mut input: RawInput) {
        self.time_s += 0.016;
        (input.time, input.modifiers, input.focused) = (Some(self.time_s), self.modifiers, true);
        input.screen_rect = Some(Rect::from_min_size(Pos2::ZERO, self.size));
        input.max_texture_side = Some(8192);
        self.editor.pace(&self.ctx, &mut input);
        let mut output = self.ctx.run(input, |ctx| self.editor.show(ctx));
        if !output.platform_output.copied_text.is_empty() {
            self.clipboard = output.platform_output.copied_text;
        }
        let is_sheet =
            |id| self.ctx.tex_manager().read().meta(id).is_some_and(|meta| meta.name == "thumbnails");
        for (id, change) in output.textures_delta.set {
            if let (true, ImageData::Color(image)) = (is_sheet(id), change.image) {
                self.thumbnails = Some(image);
            }
        }
        let window = output.viewport_output.remove(&ViewportId::ROOT).unwrap();
        self.commands.extend(window.commands);
        (self.shapes, self.repaint_delay) = (output.shapes, window.repaint_delay);
    }

    /// One frame with these events.
    pub fn send(&mut self, events: impl IntoIterator<Item = Event>) {
        self.frame(RawInput { events: events.into_iter().collect(), ..RawInput::default() });
    }

    /// Runs frames until the background has nothing left to do.
    pub fn settle(&mut self) {
        let (started, mut quiet_frames) = (Instant::now(), 0);
        while quiet_frames < 2 {
            self.send([]);
            quiet_frames = if self.editor.is_busy() { 0 } else { quiet_frames + 1 };
            if quiet_frames == 0 {
                // Waiting must not age the editor's clock, or taps and double-clicks would depend on the load.
                self.time_s -= 0.0159;
                std::thread::sleep(Duration::from_millis(2));
            }
            assert!(started.elapsed().as_secs() < 120, "the editor stays busy");
        }
    }

    /// Moves the editor's clock on.
    pub fn wait(&mut self, seconds: f64) {
        self.time_s += seconds;
        self.settle();
    }

    /// For what the system reports in its own time, such as a changed file.
    pub fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        while !is_done(self) {
            assert!(started.elapsed().as_secs() < 30, "it never happened: {:?}", self.texts());
            std::thread::sleep(Duration::from_millis(10));
            self.settle();
        }
    }

    pub fn hover(&mut self, at: Pos2) {
        self.pointer = at;
        self.send([Event::PointerMoved(at)]);
        self.send([]);
    }

    pub fn button(&mut self, button: PointerButton, pressed: bool) {
        self.send([Event::PointerButton { pos: self.pointer, button, pressed, modifiers: self.modifiers }]);
    }

    pub fn clicks(&mut self, at: Pos2, button: PointerButton, count: usize) {
        self.time_s += 0.7;
        self.hover(at);
        (0..2 * count).for_each(|i| self.button(button, i % 2 == 0));
        self.settle();
    }

    pub fn click(&mut self, at: Pos2) {
        self.clicks(at, PointerButton::Primary, 1);
    }

    /// Presses and moves, but does not let go.
    pub fn drag_to(&mut self, from: Pos2, to: Pos2, button: PointerButton) {
        self.hover(from);
        self.button(button, true);
        (1..=4).for_each(|step| self.hover(from.lerp(to, step as f32 / 4.0)));
    }

    pub fn drag_with(&mut self, from: Pos2, to: Pos2, button: PointerButton) {
        self.drag_to(from, to, button);
        self.button(button, false);
        self.settle();
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.drag_with(from, to, PointerButton::Primary);
    }

    pub fn holding(&mut self, modifiers: Modifiers, act: impl FnOnce(&mut Self)) {
        self.modifiers = modifiers;
        act(self);
        self.modifiers = NONE;
    }

    pub fn key(&mut self, key: Key, pressed: bool) {
        self.send([Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: self.modifiers,
        }]);
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.holding(modifiers, |driver| {
            [true, false].into_iter().for_each(|pressed| driver.key(key, pressed))
        });
        self.settle();
    }

    pub fn write(&mut self, text: &str) {
        self.send([Event::Text(text.to_owned())]);
        self.settle();
    }

    pub fn enter(&mut self, text: &str) {
        self.write(text);
        self.press(NONE, Key::Enter);
    }

    pub fn scroll(&mut self, unit: MouseWheelUnit, delta: Vec2) {
        self.send([Event::MouseWheel { unit, delta, modifiers: self.modifiers }]);
        self.settle();
    }

    pub fn drop_file(&mut self, path: PathBuf) {
        let dropped_files = vec![DroppedFile { path: Some(path), ..DroppedFile::default() }];
        self.frame(RawInput { dropped_files, ..RawInput::default() });
        self.settle();
    }

    /// Clicks the window's close button.
    pub fn close(&mut self) {
        let mut input = RawInput::default();
        input.viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
        self.frame(input);
        self.settle();
    }

    /// Every text on the screen with its place, from the back.
    pub fn placed_texts(&self) -> Vec<(&str, Rect)> {
        let mut pending: Vec<(Rect, &Shape)> =
            self.shapes.iter().rev().map(|own| (own.clip_rect, &own.shape)).collect();
        let mut texts = Vec::new();
        while let Some((clip, shape)) = pending.pop() {
            match shape {
                Shape::Vec(shapes) => pending.extend(shapes.iter().map(|shape| (clip, shape))),
                Shape::Text(text) => {
                    texts.push((text.galley.text().trim(), text.visual_bounding_rect().intersect(clip)))
                }
                _ => {}
            }
        }
        texts.retain(|(_, rect)| rect.is_positive());
        texts
    }

    pub fn texts(&self) -> Vec<&str> {
        self.placed_texts().into_iter().map(|(text, _)| text).collect()
    }

    pub fn shows(&self, words: &str) -> bool {
        self.texts().iter().any(|text| text.contains(words))
    }

    /// The middle of the frontmost text that is exactly this.
    #[track_caller]
    pub fn find(&self, wanted: &str) -> Pos2 {
        match self.placed_texts().iter().rfind(|(text, _)| *text == wanted) {
            Some((_, rect)) => rect.center(),
            None => panic!("`{wanted}` is not among {:?}", self.texts()),
        }
    }

    /// Clicks each of these texts in turn.
    #[track_caller]
    pub fn choose(&mut self, texts: &[&str]) {
        for text in texts {
            self.click(self.find(text));
        }
    }

    /// Types a name into the file chooser, which starts beside the graph.
    pub fn name_file(&mut self, name: &str) {
        assert!(self.editor.is_choosing_file());
        self.press(CTRL, Key::A);
        self.enter(self.path(name).to_str().unwrap());
    }

    pub fn rect(&self, id: &str) -> Rect {
        self.editor.node_rect(id).unwrap()
    }

    pub fn header(&self, id: &str) -> Pos2 {
        self.rect(id).center_top() + vec2(0.0, 4.0)
    }

    /// Where `node.port` is.
    pub fn input(&self, name: &str) -> Pos2 {
        name.split_once('.').and_then(|(id, port)| self.editor.input_position(id, port)).unwrap()
    }

    pub fn output(&self, name: &str) -> Pos2 {
        name.split_once('.').and_then(|(id, port)| self.editor.output_position(id, port)).unwrap()
    }

    /// The middle of an input's row.
    pub fn field(&self, name: &str) -> Pos2 {
        pos2(self.rect(name.split('.').next().unwrap()).center().x, self.input(name).y)
    }

    pub fn wire(&mut self, from: &str, to: &str) {
        self.drag(self.output(from), self.input(to));
    }

    pub fn on_wire(&self, from: &str, to: &str) -> Pos2 {
        self.output(from).lerp(self.input(to), 0.5)
    }

    pub fn select(&mut self, ids: &[&str]) {
        self.click(EMPTY);
        self.holding(SHIFT, |driver| ids.iter().for_each(|id| driver.click(driver.header(id))));
    }

    pub fn selected(&self) -> Vec<&str> {
        self.editor.selected_nodes().iter().map(String::as_str).collect()
    }

    /// The text that saving would write.
    pub fn bytes(&self) -> String {
        self.editor.document().to_json()
    }

    pub fn json(&self) -> Json {
        serde_json::from_str(&self.bytes()).unwrap()
    }

    pub fn node(&self, id: &str) -> Json {
        self.json()["nodes"][id].clone()
    }

    /// What the file would hold for `node.port`.
    pub fn value(&self, name: &str) -> Json {
        name.split_once('.').map(|(id, port)| self.node(id)["inputs"][port].clone()).unwrap()
    }
}
