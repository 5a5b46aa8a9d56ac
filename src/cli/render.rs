//! `tideforge render`

use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::codecs::gif::{GifEncoder, Repeat};
use image::{ImageFormat, RgbaImage};
use indicatif::{ProgressBar, ProgressStyle};
use tideforge::graph::{Camera, FileError, Scene, SceneName};
use tideforge::render::{Frame, Gpu, MAX_SAMPLES, Preview};
use tideforge::scene::files::companions;
use tideforge::{export, files};

use super::{GraphArgs, Outcome, parse_number};

/// Browsers slow down GIFs that ask for more.
const MAX_GIF_FPS: f64 = 50.0;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    #[command(flatten)]
    graph: GraphArgs,
    /// A .png or .jpg picture, or a .gif animation
    #[arg(short, long, value_name = "PATH", value_parser = parse_output)]
    output: (PathBuf, ImageFormat),
    /// The time of the first frame, in seconds
    #[arg(long, value_name = "S", default_value = "0", value_parser = number_in(-1e9, 4e9))]
    time: f64,
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = super::parse_size)]
    size: [u32; 2],
    /// Samples a pixel; 1 draws exactly what the running editor does
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SAMPLES)))]
    samples: u32,
    /// Draw the water's triangles over it
    #[arg(long)]
    wireframe: bool,
    /// How many frames to draw: X.png becomes X_0000.png and so on [default: 1, or 50 for a GIF]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    frames: Option<u32>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value = "25", value_parser = number_in(0.01, 1000.0))]
    fps: f64,
    #[command(flatten)]
    scene: SceneArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Scene (each defaults to what the graph saved)")]
struct SceneArgs {
    #[arg(long, value_name = "NAME")]
    scene: Option<SceneName>,
    /// A glTF file to draw the water on
    #[arg(long, value_name = "PATH", conflicts_with = "scene")]
    mesh: Option<PathBuf>,
    /// A glTF file to stand as land and bed. Round it the scene is `sea`, unless it is `mesh` or is given
    #[arg(long, value_name = "PATH")]
    scenery: Option<PathBuf>,
    /// The time of day: the sun sets at 18, and the moon is high at 0
    #[arg(long, value_name = "H", value_parser = number_in(0.0, 24.0))]
    hour: Option<f64>,
    /// From 0, clear, to 1, overcast
    #[arg(long, value_name = "SHARE", value_parser = number_in(0.0, 1.0))]
    clouds: Option<f64>,
    /// An equirectangular image to use as the sky
    #[arg(long, value_name = "PATH", conflicts_with_all = ["hour", "clouds"])]
    panorama: Option<PathBuf>,
    #[arg(long, value_name = "NAME", default_value = "default")]
    view: ViewName,
    /// The world x and z of the camera's target
    #[arg(long, value_name = "X,Z", value_parser = parse_place, allow_hyphen_values = true)]
    at: Option<[f64; 2]>,
    /// Degrees round the target, anticlockwise from looking along -z
    #[arg(long, value_name = "DEG", value_parser = number_in(-3600.0, 3600.0))]
    yaw: Option<f64>,
    /// Degrees above the horizon
    #[arg(long, value_name = "DEG", value_parser = number_in(-90.0, 90.0))]
    pitch: Option<f64>,
    /// Metres from the target
    #[arg(long, value_name = "M", value_parser = parse_number)]
    distance: Option<f64>,
    /// Use parallel rays
    #[arg(long)]
    orthographic: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ViewName {
    Default,
    /// From just above the water
    Grazing,
    /// From straight above
    Overhead,
}

fn number_in(min: f64, max: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        Some(parse_number(text)?)
            .filter(|number| (min..=max).contains(number))
            .ok_or(format!("it must be from {min} to {max}"))
    }
}

fn parse_place(text: &str) -> Result<[f64; 2], String> {
    let (x, z) = text.split_once(',').ok_or("it must be two numbers with a comma between them")?;
    Ok([parse_number(x.trim())?, parse_number(z.trim())?])
}

fn parse_output(text: &str) -> Result<(PathBuf, ImageFormat), String> {
    match ImageFormat::from_path(text) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Gif)) => Ok((text.into(), format)),
        _ => Err("the name must end in .png, .jpg or .gif".into()),
    }
}

impl SceneArgs {
    fn scene(&self, saved: &Scene) -> Outcome<Scene> {
        // Typed paths start from the working folder, whereas saved ones start from the graph's.
        let absolute = |path: &Option<PathBuf>| -> Outcome<Option<String>> {
            Ok(path.as_ref().map(std::path::absolute).transpose()?.map(|path| path.display().to_string()))
        };
        let mut scene = saved.clone();
        if let Some(name) = self.scene.filter(|&name| name != saved.name) {
            scene.move_to(name);
        }
        if let Some(mesh) = absolute(&self.mesh)? {
            scene.show_mesh(mesh);
        }
        if let Some(scenery) = absolute(&self.scenery)? {
            if !matches!(scene.name, SceneName::Sea | SceneName::Mesh) {
                scene.move_to(SceneName::Sea);
            }
            scene.show_scenery(scenery);
            scene.name = self.scene.unwrap_or(scene.name);
        }
        let keeps_panorama = self.hour.is_none() && self.clouds.is_none();
        scene.sky.panorama = absolute(&self.panorama)?.or(scene.sky.panorama.filter(|_| keeps_panorama));
        replace(&mut scene.sky.hour, self.hour);
        replace(&mut scene.sky.clouds, self.clouds);
        Ok(scene)
    }

    fn camera(&self, mut camera: Camera, scene: &Scene) -> Camera {
        match self.view {
            ViewName::Default => {}
            ViewName::Grazing => camera.pitch_deg = (camera.pitch_deg / 4.0).min(3.5),
            ViewName::Overhead => {
                (camera.pitch_deg, camera.distance_m) = (90.0, 1.4 * camera.distance_m);
                camera.keep_within(scene);
            }
        }
        replace(&mut camera.target.x, self.at.map(|[x, _]| x));
        replace(&mut camera.target.z, self.at.map(|[_, z]| z));
        replace(&mut camera.yaw_deg, self.yaw);
        replace(&mut camera.pitch_deg, self.pitch);
        replace(&mut camera.distance_m, self.distance);
        camera.orthographic |= self.orthographic;
        camera
    }
}

fn replace(value: &mut f32, given: Option<f64>) {
    *value = given.map_or(*value, |given| given as f32);
}

pub fn run(args: Args) -> Outcome {
    let mut document = args.graph.open()?;
    // A panorama that an option sets aside is the artist's work all the same.
    let mut inputs = export::inputs(&document);
    document.scene = args.scene.scene(&document.scene)?;
    inputs.extend(document.named_files().into_iter().chain(companions(&document)));
    let _held = super::read_scene_files(&document)?;
    let compiled = args.graph.compile(&document, document.scene.name.geometry())?;
    let images = compiled.load_textures()?;

    let (path, format) = (&args.output.0, args.output.1);
    let frames = args.frames.unwrap_or(if format == ImageFormat::Gif { 50 } else { 1 });
    let outputs: Vec<PathBuf> = match args.frames {
        Some(frames) if format != ImageFormat::Gif => {
            (0..frames).map(|index| numbered(path, index)).collect()
        }
        _ => vec![path.clone()],
    };
    refuse_to_overwrite(&outputs, &inputs)?;
    if format == ImageFormat::Gif && args.fps > MAX_GIF_FPS {
        return Err(format!(
            "a GIF plays at most {MAX_GIF_FPS} frames a second; lower --fps, or write .png frames"
        )
        .into());
    }

    let gpu = Gpu::new()?;
    Frame::new(&document, args.size).check(&gpu)?;
    let mut preview = Preview::new(&gpu);
    preview.set_water(images, compiled)?;
    let camera = args.scene.camera(preview.camera(&Frame::new(&document, args.size))?, &document.scene);
    let scene = Scene { camera: Some(camera), ..document.scene.clone() };
    let progress = if frames > 1 { ProgressBar::new(frames.into()) } else { ProgressBar::hidden() };
    progress.set_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left")?);
    let mut draw = |index: u32| -> Outcome<RgbaImage> {
        let seconds = args.time + f64::from(index) / args.fps;
        let (samples, wireframe) = (args.samples, args.wireframe);
        preview.draw(&Frame {
            scene: &scene,
            seconds,
            samples,
            wireframe,
            ..Frame::new(&document, args.size)
        })?;
        let image = preview.read_image()?;
        progress.inc(1);
        Ok(image)
    };
    for (output, index) in outputs.iter().zip(0..) {
        let bytes = match format {
            ImageFormat::Gif => animate(frames, args.fps, &mut draw)?,
            _ => encode(draw(index)?, format)?,
        };
        files::write(output, &bytes).map_err(|error| FileError::new(output, error))?;
    }
    progress.finish_and_clear();
    Ok(())
}

fn numbered(path: &Path, index: u32) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{index:04}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

/// Also finds a missing folder now, rather than after the last frame.
fn refuse_to_overwrite(outputs: &[PathBuf], inputs: &[PathBuf]) -> Outcome {
    let is_input = files::among(inputs);
    for output in outputs {
        if is_input(output) {
            return Err(FileError::new(output, "the graph reads this image; choose another name").into());
        }
    }
    outputs.iter().take(1).try_for_each(|first| {
        files::stage(first, &[]).map(drop).map_err(|error| FileError::new(first, error).into())
    })
}

fn encode(image: RgbaImage, format: ImageFormat) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    match format {
        ImageFormat::Jpeg => {
            image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 92).encode_image(&image)?
        }
        _ => image.write_to(&mut Cursor::new(&mut bytes), format)?,
    }
    Ok(bytes)
}

fn animate(frames: u32, fps: f64, mut draw: impl FnMut(u32) -> Outcome<RgbaImage>) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = GifEncoder::new_with_speed(&mut bytes, 10);
    encoder.set_repeat(Repeat::Infinite)?;
    // A GIF counts in hundredths of a second. Rounding each frame's start keeps the whole to length.
    let start_ms = |index: u32| 10 * (f64::from(index) * 100.0 / fps).round() as u32;
    for index in 0..frames {
        let delay = image::Delay::from_numer_denom_ms(start_ms(index + 1) - start_ms(index), 1);
        encoder.encode_frame(image::Frame::from_parts(draw(index)?, 0, 0, delay))?;
    }
    drop(encoder);
    Ok(bytes)
}
