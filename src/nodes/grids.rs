//! Nodes that keep a value in a grid, and the places in the world that a grid can cover.

use super::build::Build;
use super::texture::filter_texels;
use super::{NodeType, PortKind, SettingKind, node};
use crate::ir::{Builder, Expr, Fetch, GridId, Input, Rewrite};
use crate::plan::{STEP_S, Wrap};

/// A window fades out over this share of its width, so that its edge does not show.
const WINDOW_FADE: f64 = 0.1;

/// Where a grid lies. Its texels repeat, so a window that moves leaves each of its cells in the same texel.
#[derive(Clone, Copy)]
struct Domain<'a> {
    cells: u32,
    size_m: Expr<'a>,
    area: Area,
}

#[derive(Clone, Copy)]
enum Area {
    Tile,
    Uv,
    /// With a grid of one texel: the window's first cell at this step, and then at the last.
    Window(GridId),
}

fn with_domain(node: NodeType, areas: &'static [&'static str]) -> NodeType {
    node.input("size_m", 64.0, "How wide the tile or the window is.")
        .range(1.0, 256.0)
        .fills_grid()
        .choice(
            "area",
            areas,
            "A `tile` repeats over the world, a `window` follows the camera and is 0 outside, and `uv` covers UV \
             0 to 1.",
        )
        .setting("cells", SettingKind::Integer { default: 256, min: 4, max: 2048 }, "How many lie along each side.")
        .output("value", "")
}

impl<'a> Domain<'a> {
    fn new(n: &Build<'a>, has_memory: bool) -> Result<Self, String> {
        let (b, cells, area) = (n.b, n.integer("cells"), n.text("area"));
        let size_m = if area == "uv" { b.float(n.site.size_m()) } else { n.get("size_m").max(1e-3) };
        if !size_m.is_uniform() {
            return Err("`size_m` must be the same at every point".into());
        }
        let first_cell = || {
            let camera_cell = n.site.input(Input::CameraPosition).pick("xz") / size_m * f64::from(cells);
            camera_cell.floor() - f64::from(cells / 2)
        };
        let area = match area {
            "tile" => Area::Tile,
            "uv" => Area::Uv,
            _ if has_memory => {
                let first = first_cell();
                Area::Window(b.memory([1; 2], &[first], |own| first.join(only_texel(b, own).pick("xy"))))
            }
            _ => Area::Window(b.grid([1; 2], first_cell().pick("xyxy"))),
        };
        Ok(Self { cells, size_m, area })
    }

    /// The cell of the world that the texel being filled holds.
    fn cell(self) -> Expr<'a> {
        let b = self.size_m.builder;
        let (texel, cells) = (b.input(Input::Cell), f64::from(self.cells));
        match self.area {
            Area::Tile => texel,
            Area::Uv => texel - 0.5 * cells,
            Area::Window(window) => {
                let first = only_texel(b, window).pick("xy");
                (texel - ((texel + 0.5 - first) / cells).floor() * cells).named("world_cell")
            }
        }
    }

    /// A value at the middle of that cell, as four floats.
    fn at_cell(self, n: &Build<'a>, value: Expr<'a>) -> Expr<'a> {
        let cell_m = (self.size_m / f64::from(self.cells)).named("cell_m");
        let (xz, level_m) = ((self.cell() + 0.5) * cell_m, n.site.input(Input::WorldFromModel(3)).y());
        let position = n.b.compose(&[xz.x(), level_m, xz.y()]).named("rest_position");
        let value =
            n.site.off_mesh(position, cell_m).rewrite(value, &|program, value| match program.op(value) {
                _ if program.is_uniform(value) => Rewrite::Keep,
                op => Rewrite::Build(op),
            });
        (value.width()..4).fold(value, |padded, _| padded.join(0.0))
    }

    /// What the texel being filled held at the last step: nothing, if its cell has only now come into the window.
    fn last_step(self, grid: GridId) -> Expr<'a> {
        let b = self.size_m.builder;
        let last = b.fetch(Fetch::Grid(grid), &[b.input(Input::Cell)]).named("last_step");
        let Area::Window(window) = self.area else { return last };
        let half = 0.5 * f64::from(self.cells);
        let from_middle = (self.cell() + 0.5 - only_texel(b, window).pick("zw") - half).abs();
        from_middle.x().max(from_middle.y()).lt(half).named("was_inside").select(last, 0.0)
    }

    /// The first `width` channels of a grid, at this point of the surface.
    fn read(self, n: &Build<'a>, grid: GridId, width: u8) -> Expr<'a> {
        let (b, cells) = (n.b, f64::from(self.cells));
        let (uv, wrap) = match self.area {
            Area::Uv => (n.site.uv(), Wrap::Clamp),
            Area::Tile | Area::Window(_) => (n.site.rest_position().pick("xz") / self.size_m, Wrap::Repeat),
        };
        let texel = |at| b.fetch(Fetch::Grid(grid), &[at]).pick(&"xyzw"[..width.into()]);
        let value = filter_texels(uv, b.floats(&[cells; 2]), wrap, true, texel);
        let Area::Window(window) = self.area else { return value };
        let from_middle = (uv - only_texel(b, window).pick("xy") / cells - 0.5).abs();
        // Filtering reaches a cell and a half, which at the edge would be the other side of the window.
        let inside = (0.5 - 1.5 / cells) - from_middle.x().max(from_middle.y());
        value * inside.smoothstep(0.0, WINDOW_FADE).named("window_fade")
    }
}

fn only_texel(b: &Builder, grid: GridId) -> Expr<'_> {
    b.fetch(Fetch::Grid(grid), &[b.floats(&[0.0; 2])]).named("window")
}

fn bake(n: &mut Build) -> Result<(), String> {
    let (domain, value) = (Domain::new(n, false)?, n.get("value"));
    let grid = n.b.grid([domain.cells; 2], domain.at_cell(n, value));
    outputs!(n, value = domain.read(n, grid, value.width()));
    Ok(())
}

fn linger(n: &mut Build) -> Result<(), String> {
    let (domain, value) = (Domain::new(n, true)?, n.get("value"));
    let fresh = domain.at_cell(n, value).named("fresh");
    let kept = domain.at_cell(n, (-STEP_S / n.get("life_s").max(1e-3)).exp()).x().named("kept");
    let grid = n.b.memory([domain.cells; 2], &[fresh, kept, domain.cell()], |own| {
        let next = fresh.max(domain.last_step(own) * kept).named("next");
        // What is not a number would never fade.
        next.lt(1e30).select(next, 0.0)
    });
    outputs!(n, value = domain.read(n, grid, value.width()));
    Ok(())
}

pub fn nodes() -> Vec<NodeType> {
    let bake_node = node(
        "bake",
        "Bake",
        "Works a value out on a grid, and reads that smoothly. What is dear then costs once a cell, and only when it \
         changes.",
    )
    .aliases(&["grid", "cache", "render target"])
    .port("value", PortKind::Free, 0.0, "What to keep. It cannot read the screen or the scene.")
    .fills_grid();
    let linger_node = node(
        "linger",
        "Linger",
        "Remembers the highest that a value has been at each place, and lets that fade. It cannot feed `offset`.",
    )
    .aliases(&["memory", "trail", "afterglow", "decay", "feedback"])
    .port("value", PortKind::Free, 0.0, "What to remember, from 0 up. It cannot read the screen or the scene.")
    .fills_grid()
    .input("life_s", 1.0, "The time in which what is left falls to 1/e.")
    .range(0.0, 5.0)
    .fills_grid();
    vec![
        with_domain(bake_node, &["tile", "window", "uv"])
            .build(|n| bake(n).unwrap_or_else(|cause| n.fail(cause))),
        with_domain(linger_node, &["window", "tile", "uv"])
            .build(|n| linger(n).unwrap_or_else(|cause| n.fail(cause))),
    ]
}
