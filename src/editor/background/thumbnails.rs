//! Pictures of the nodes on the screen, and the numbers at a port. One CPU pass computes them all.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use eframe::egui::{
    Color32, ColorImage, Context, Rect, TextureHandle, TextureId, TextureOptions, Vec2, pos2,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::{Analysis, Compiler};
use crate::compile::Parameters;
use crate::cpu::{Evaluator, StandInHost};
use crate::editor::session::Revision;
use crate::editor::storage::preferences::Preferences;
use crate::editor::worker::Worker;
use crate::ir::Value;
use crate::nodes::Signal;

const MOST_NODES: usize = 600;
/// Moving thumbnails are redrawn no more often than this, and rest several times as long as they work.
const LEAST_REST: Duration = Duration::from_millis(80);

pub struct Tile {
    pub uv: Rect,
    /// The least and greatest number, unless it is a colour and is shown as one.
    pub range: Option<[f32; 2]>,
}

#[derive(Default)]
pub struct Sheet {
    pub texture: TextureId,
    pub tiles: FxHashMap<String, Tile>,
    /// The nodes that have no tile, because only the preview can show them.
    pub gpu_only: FxHashSet<String>,
    reading: Option<(Probe, Reading)>,
    is_animated: bool,
    cost: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    pub node: String,
    pub is_input: bool,
    pub index: usize,
}

/// Each component in the middle of the water, and its extremes over the whole square.
pub struct Reading {
    pub value: Vec<f32>,
    pub min: Vec<f32>,
    pub max: Vec<f32>,
}

/// Everything but time that a sheet depends on.
#[derive(Clone, Default, PartialEq)]
struct Request {
    structure: Revision,
    values: Revision,
    nodes: Vec<String>,
    probe: Option<Probe>,
    side_px: usize,
    auto_range: bool,
}

struct Job {
    request: Request,
    analysis: Arc<Analysis>,
    parameters: Parameters,
    seconds: f64,
}

pub struct Thumbnails {
    worker: Worker<Job, (Sheet, ColorImage)>,
    /// One for good: egui destroys a freed texture before it draws the frame that freed it.
    texture: TextureHandle,
    sheet: Arc<Sheet>,
    /// What this frame has asked for.
    wanted: Request,
    /// With the graph's time, and ours.
    submitted: (Request, f64, Instant),
    /// Whether that job differed from the one before only in its time.
    is_following_time: bool,
}

impl Thumbnails {
    pub fn new(ctx: &Context) -> Self {
        let mut cached = None;
        Self {
            worker: Worker::new(ctx, move |job| draw(&job, &mut cached)),
            texture: ctx.load_texture(
                "thumbnails",
                ColorImage::new([1, 1], Color32::BLACK),
                TextureOptions::LINEAR,
            ),
            sheet: Arc::default(),
            wanted: Request::default(),
            submitted: (Request::default(), 0.0, Instant::now()),
            is_following_time: false,
        }
    }

    pub fn sheet(&self) -> &Arc<Sheet> {
        &self.sheet
    }

    /// Whether an edit has yet to reach the thumbnails. Playing does not count.
    pub fn is_busy(&self, is_playing: bool) -> bool {
        self.worker.is_busy() && !(is_playing && self.is_following_time)
    }

    /// Asks for the nodes that are on the screen, where a thumbnail is so many pixels wide.
    pub fn want<'i>(&mut self, nodes: impl Iterator<Item = &'i str>, shown_px: f32) {
        self.wanted.nodes = nodes.take(MOST_NODES).map(str::to_owned).collect();
        self.wanted.nodes.sort();
        self.wanted.side_px = [24, 40, 56].into_iter().find(|&side| side as f32 >= shown_px).unwrap_or(96);
    }

    /// Asks for a port's numbers, and gives them once they are known.
    pub fn read(&mut self, probe: Probe) -> Option<&Reading> {
        let probe = self.wanted.probe.insert(probe);
        self.sheet.reading.as_ref().filter(|(read, _)| read == probe).map(|(_, reading)| reading)
    }

    /// Call this before any thumbnail of the frame is painted.
    pub fn poll(&mut self) {
        let Some(outcome) = self.worker.poll() else { return };
        let (sheet, atlas) = outcome.unwrap_or_default();
        if !sheet.tiles.is_empty() {
            self.texture.set(atlas, TextureOptions::LINEAR);
        }
        self.sheet = Arc::new(Sheet { texture: self.texture.id(), ..sheet });
    }

    /// Starts on what this frame asked for, unless the sheet has it.
    pub fn submit(&mut self, ctx: &Context, compiler: &Compiler, preferences: &Preferences, seconds: f64) {
        let mut request = std::mem::take(&mut self.wanted);
        let Some(analysis) = compiler.latest() else { return };
        request.nodes.retain(|_| preferences.thumbnails);
        (request.structure, request.values) = (analysis.structure, compiler.applied());
        request.auto_range = preferences.auto_range;
        let (last, last_seconds, at) = &self.submitted;
        let is_unchanged = request == *last;
        if is_unchanged {
            if !self.sheet.is_animated || seconds == *last_seconds || self.worker.is_busy() {
                return;
            }
            if let Some(wait) = LEAST_REST.max(6 * self.sheet.cost).checked_sub(at.elapsed()) {
                return ctx.request_repaint_after(wait);
            }
        }
        self.is_following_time = is_unchanged;
        self.submitted = (request.clone(), seconds, Instant::now());
        self.worker.submit(Job {
            request,
            analysis: analysis.clone(),
            parameters: compiler.parameters.clone(),
            seconds,
        });
    }
}

fn draw(job: &Job, cached: &mut Option<((Revision, Vec<Value>), Evaluator)>) -> (Sheet, ColorImage) {
    let (started, Job { request, analysis, .. }) = (Instant::now(), job);
    let compiled = &analysis.shown.compiled;
    let value_at = |node: &str, is_input: bool, index: usize| {
        let report = analysis.report(node)?;
        let Signal::Numbers(value) = (if is_input { &report.inputs } else { &report.outputs }).get(index)?
        else {
            return None;
        };
        Some(*value)
    };
    let firsts = request.nodes.iter().filter_map(|id| Some((id, value_at(id, false, 0)?)));
    let (hidden, shown): (Vec<_>, Vec<_>) = firsts.partition(|(_, value)| analysis.gpu_only.contains(value));
    let gpu_only = hidden.into_iter().map(|(id, _)| id.clone()).collect();
    let probed = request
        .probe
        .as_ref()
        .and_then(|probe| Some((probe, value_at(&probe.node, probe.is_input, probe.index)?)))
        .filter(|(_, value)| !analysis.gpu_only.contains(value));
    let values: Vec<Value> =
        shown.iter().map(|(_, value)| *value).chain(probed.map(|(_, value)| value)).collect();
    if values.is_empty() {
        return (Sheet { gpu_only, ..Sheet::default() }, ColorImage::default());
    }
    let key = (request.structure, values.clone());
    cached.take_if(|(made_for, _)| *made_for != key);
    let (_, evaluator) =
        cached.get_or_insert_with(|| (key, Evaluator::new(compiled, &values, &analysis.shown.images)));
    let side = request.side_px.max(24);
    let mut stand_in = StandInHost::new(compiled.size_m);
    stand_in.footprint_m = 0.25 * stand_in.size_m / side as f32;
    let pictures = evaluator.grid(side as u32, side as u32, &job.parameters, job.seconds, &stand_in);

    let width_of = |value: Value| usize::from(compiled.program.ty(value).width);
    let columns = (shown.len() as f32).sqrt().ceil().max(1.0) as usize;
    let mut atlas =
        ColorImage::new([columns * side, shown.len().div_ceil(columns).max(1) * side], Color32::BLACK);
    let size = Vec2::new(atlas.width() as f32, atlas.height() as f32);
    let mut sheet = Sheet {
        is_animated: values
            .iter()
            .any(|&value| compiled.program.needs(value).contains(crate::ir::Needs::TIME)),
        gpu_only,
        ..Sheet::default()
    };
    for (index, (&(id, value), pixels)) in shown.iter().zip(&pictures).enumerate() {
        let (left, top) = (index % columns * side, index / columns * side);
        let (range, color) = palette(&Reading::of(pixels, side, width_of(value).min(3)), request.auto_range);
        for (y, row) in pixels.chunks(side).enumerate() {
            let start = (top + y) * columns * side + left;
            atlas.pixels[start..start + side]
                .iter_mut()
                .zip(row)
                .for_each(|(texel, pixel)| *texel = color(pixel));
        }
        let texels = Rect::from_min_size(pos2(left as f32, top as f32), Vec2::splat(side as f32)).shrink(0.5);
        let uv = Rect::from_min_max(
            (texels.min.to_vec2() / size).to_pos2(),
            (texels.max.to_vec2() / size).to_pos2(),
        );
        sheet.tiles.insert(id.clone(), Tile { uv, range });
    }
    sheet.reading = probed
        .zip(pictures.last())
        .map(|((probe, value), pixels)| (probe.clone(), Reading::of(pixels, side, width_of(value))));
    (Sheet { cost: started.elapsed(), ..sheet }, atlas)
}

impl Reading {
    fn of(pixels: &[[f32; 4]], side: usize, width: usize) -> Self {
        use glam::Vec4;
        let widen =
            |(min, max): (Vec4, Vec4), pixel: &[f32; 4]| (min.min((*pixel).into()), max.max((*pixel).into()));
        let (min, max) = pixels.iter().fold((Vec4::INFINITY, Vec4::NEG_INFINITY), widen);
        let [value, min, max] =
            [pixels[side / 2 * (side + 1)], min.into(), max.into()].map(|all| all[..width].to_vec());
        Self { value, min, max }
    }
}

/// The range to print, and the colour of a pixel. Auto-ranging stretches numbers that would otherwise
/// look flat: those outside 0 to 1, and those too close together to tell apart.
fn palette(reading: &Reading, auto_range: bool) -> (Option<[f32; 2]>, impl Fn(&[f32; 4]) -> Color32 + use<>) {
    const STEPS: usize = 2048;
    static SRGB: LazyLock<[u8; STEPS]> = LazyLock::new(|| {
        std::array::from_fn(|step| {
            (255.0 * crate::support::color::srgb_from_linear(step as f64 / (STEPS - 1) as f64)).round() as u8
        })
    });
    let width = reading.value.len();
    let (low, high) = (
        reading.min.iter().copied().fold(f32::MAX, f32::min),
        reading.max.iter().copied().fold(f32::MIN, f32::max),
    );
    let is_in_view =
        low >= -0.01 && (width == 3 || high <= 1.01) && high - low > if width == 3 { 0.004 } else { 0.1 };
    let is_stretched = auto_range && !is_in_view && reading.min != reading.max;
    let (offset, gain, srgb) = (low, 1.0 / (high - low), &*SRGB);
    let byte = move |number: f32| match is_stretched {
        true => (255.0 * (number - offset) * gain) as u8,
        false => srgb[((number * (STEPS - 1) as f32) as usize).min(STEPS - 1)],
    };
    let color = move |&[r, g, b, _]: &[f32; 4]| match (r + g + b).is_nan() {
        true => Color32::from_rgb(255, 0, 255),
        false => Color32::from_rgb(byte(r), byte(g), if width == 2 { 0 } else { byte(b) }),
    };
    ((is_stretched || width == 1).then_some([low, high]), color)
}
