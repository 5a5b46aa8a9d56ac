//! The point of the surface at which nodes are being built, and what they gather on the way.

use std::cell::{Cell, RefCell};

use crate::graph::Numbers;
use crate::ir::{Builder, Expr, ForeignId, Input, Rewriter, Tangents, TextureId, Value};
use crate::plan::Geometry;
use crate::texture::Texture;

/// WGSL that the IR cannot express, to be called as it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Foreign {
    /// The function to call.
    pub name: String,
    /// Its source, with whatever else it declares.
    pub wgsl: String,
    /// Each is passed with its sampler, after the numbers.
    pub textures: Vec<TextureId>,
    /// Whether it may drop the pixel.
    pub discards: bool,
}

/// What a graph needs beside its IR. Each list is indexed by the ids in the IR.
#[derive(Default)]
pub struct Resources {
    /// With the id of the node that first used each.
    pub(crate) textures: RefCell<Vec<(Texture, String)>>,
    pub(crate) foreign: RefCell<Vec<Foreign>>,
    /// The linear value of each.
    pub(crate) uniforms: RefCell<Vec<Numbers>>,
    /// Whether typed numbers become uniforms.
    pub(crate) live: bool,
}

fn place_in<T>(list: &mut Vec<T>, item: T, same: impl Fn(&T, &T) -> bool) -> u32 {
    list.iter().position(|known| same(known, &item)).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    }) as u32
}

impl Resources {
    pub fn texture(&self, texture: Texture, node: &str) -> TextureId {
        TextureId(place_in(&mut self.textures.borrow_mut(), (texture, node.to_owned()), |a, b| a.0 == b.0))
    }

    pub fn texture_of(&self, id: TextureId) -> Texture {
        self.textures.borrow()[id.0 as usize].0.clone()
    }

    pub fn foreign(&self, foreign: Foreign) -> ForeignId {
        ForeignId(place_in(&mut self.foreign.borrow_mut(), foreign, Foreign::eq))
    }

    /// A new uniform with this linear value, and its index.
    pub(crate) fn uniform<'a>(&self, b: &'a Builder, linear: Numbers) -> (Expr<'a>, u32) {
        let mut uniforms = self.uniforms.borrow_mut();
        uniforms.push(linear);
        let index = uniforms.len() as u32 - 1;
        b.expect_size(index, linear.iter().fold(0.0, |size, number| number.abs().max(size)));
        (b.uniform(index, linear.width()), index)
    }

    pub(super) fn gradient<'a>(&self, b: &'a Builder, mut stops: Vec<[f64; 5]>) -> Vec<(Expr<'a>, Expr<'a>)> {
        let typed =
            |numbers: Numbers| if self.live { self.uniform(b, numbers).0 } else { b.floats(&numbers) };
        stops.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let stop =
            |[at, rgba @ ..]: [f64; 5]| (typed(at.into()), typed(Numbers::from(rgba).linear_from_srgb()));
        stops.into_iter().map(stop).collect()
    }
}

/// A point of the surface at rest, upstream of `offset`; or a pixel or a grid's texel on the displaced one.
pub struct Site<'a> {
    pub b: &'a Builder,
    pub resources: &'a Resources,
    geometry: Geometry,
    size_m: f64,
    /// `None` upstream of `offset`.
    offset: Option<Value>,
    /// `None` if the graph has none.
    current: Option<Value>,
    has_screen: bool,
    displaced_tangents: Cell<Option<[Value; 2]>>,
}

impl<'a> Site<'a> {
    pub(crate) fn at_rest(b: &'a Builder, resources: &'a Resources, geometry: Geometry, size_m: f64) -> Self {
        Self {
            b,
            resources,
            geometry,
            size_m,
            offset: None,
            current: None,
            has_screen: false,
            displaced_tangents: Cell::new(None),
        }
    }

    pub(crate) fn with_current(&self, current: Option<Value>) -> Self {
        Self { current, displaced_tangents: Cell::new(None), ..*self }
    }

    pub(crate) fn at_texel(&self, offset: Value) -> Self {
        Self { offset: Some(offset), ..self.with_current(self.current) }
    }

    pub(crate) fn at_pixel(&self, offset: Value) -> Self {
        Self { has_screen: true, ..self.at_texel(offset) }
    }

    /// Whether this is a pixel, with a camera that looks at it and neighbours to take differences from.
    pub fn has_screen(&self) -> bool {
        self.has_screen
    }

    /// Whether this is upstream of `offset`, where the CPU must be able to get the same result.
    pub fn is_at_rest(&self) -> bool {
        self.offset.is_none()
    }

    pub fn is_mesh(&self) -> bool {
        self.geometry == Geometry::Mesh
    }

    pub fn size_m(&self) -> f64 {
        self.size_m
    }

    pub fn input(&self, input: Input) -> Expr<'a> {
        self.b.input(input)
    }

    /// An attribute of a mesh, or what it is on a plane.
    fn attribute(&self, input: Input, on_plane: &[f64]) -> Expr<'a> {
        if self.geometry == Geometry::Mesh { self.input(input) } else { self.b.floats(on_plane) }
    }

    pub fn time(&self) -> Expr<'a> {
        self.input(Input::Time)
    }

    pub fn screen_uv(&self) -> Expr<'a> {
        let uv_per_px = || (1.0 / self.input(Input::ViewportSize)).named("uv_per_px");
        self.b.in_common(|| (self.input(Input::ScreenPosition) * uv_per_px()).named("screen_uv"))
    }

    pub fn footprint_m(&self) -> Expr<'a> {
        self.input(Input::Footprint)
    }

    pub fn rest_position(&self) -> Expr<'a> {
        self.input(Input::RestPosition)
    }

    pub fn rest_normal(&self) -> Expr<'a> {
        self.attribute(Input::RestNormal, &[0.0, 1.0, 0.0])
    }

    pub fn vertex_color(&self) -> Expr<'a> {
        self.attribute(Input::VertexColor, &[1.0; 4])
    }

    pub fn uv(&self) -> Expr<'a> {
        match self.geometry {
            Geometry::Mesh => self.input(Input::MeshUv),
            _ => self.b.in_common(|| (self.rest_position().pick("xz") / self.size_m + 0.5).named("uv")),
        }
    }

    pub fn position(&self) -> Expr<'a> {
        match self.offset {
            _ if self.has_screen => self.input(Input::Position),
            Some(_) if self.geometry != Geometry::Flat => self.rest_position() + self.offset(),
            _ => self.rest_position(),
        }
    }

    /// How far `offset` moved this point; zero upstream of it.
    pub fn offset(&self) -> Expr<'a> {
        self.b.capture("offset", self.offset.map_or(self.b.floats(&[0.0; 3]), |offset| self.b.expr(offset)))
    }

    /// What is wired to the output's `current`, if anything is.
    pub fn current(&self) -> Option<Expr<'a>> {
        Some(self.b.capture("current", self.b.expr(self.current?)))
    }

    /// Unit directions of rising U and V on the surface at rest: +x and +z on a plane.
    pub fn rest_tangents(&self) -> [Expr<'a>; 2] {
        [(Input::PositionPerU, [1.0, 0.0, 0.0]), (Input::PositionPerV, [0.0, 0.0, 1.0])]
            .map(|(input, axis)| self.attribute(input, &axis).normalize())
    }

    /// How a value changes for each metre along the two [`Self::rest_tangents`].
    /// Call it outside `Builder::function`, and pass the slopes in.
    pub fn slopes(&self, value: Expr<'a>) -> [Expr<'a>; 2] {
        self.slopes_holding(value, &[])
    }

    /// [`Self::slopes`], as if some of what the value is made from were the same everywhere.
    pub fn slopes_holding(&self, value: Expr<'a>, held: &[Value]) -> [Expr<'a>; 2] {
        let along = self.rest_tangents();
        let mut tangents = Tangents::new(self.b, ["dx", "dz"]).seed(Input::RestPosition, along);
        if self.geometry == Geometry::Mesh {
            let [u, v] =
                [Input::PositionPerU, Input::PositionPerV].map(|input| 1.0 / self.input(input).length());
            tangents = tangents.seed(Input::MeshUv, [u * [1.0, 0.0], v * [0.0, 1.0]]);
        }
        if self.has_screen && self.offset != Some(value.value) {
            tangents = tangents.seed(Input::Position, self.displaced_tangents());
        }
        if self.has_screen {
            tangents = self.with_slopes_from_screen(tangents);
        }
        let still = [self.b.float(0.0); 2];
        held.iter().fold(tangents, |tangents, &held| tangents.seed_value(self.b.expr(held), still)).of(value)
    }

    /// Seeds the inputs whose slopes only a pixel's neighbours can tell.
    fn with_slopes_from_screen(&self, tangents: Tangents<'a, 2>) -> Tangents<'a, 2> {
        let is_read = |input: &Input| self.b.has_input(*input);
        let on_mesh = [Input::VertexColor, Input::RestNormal].into_iter().filter(|_| self.is_mesh());
        on_mesh.chain([Input::ScreenPosition]).filter(is_read).fold(tangents, |tangents, input| {
            let [right, down] = [0, 1].map(|axis| self.rest_position().screen_slope(axis));
            let facing = right.cross(down);
            // How many pixels right and down a metre along each tangent leads.
            let [to_right, to_down] =
                [down.cross(facing), facing.cross(right)].map(|axis| axis / facing.dot(facing));
            let [per_right, per_down] = [0, 1].map(|axis| self.input(input).screen_slope(axis));
            let slope = |along: Expr<'a>| per_right * along.dot(to_right) + per_down * along.dot(to_down);
            tangents.seed(input, self.rest_tangents().map(slope))
        })
    }

    fn displaced_tangents(&self) -> [Expr<'a>; 2] {
        let b = self.b;
        let (Some(offset), rest) = (self.offset, self.rest_tangents()) else { return self.rest_tangents() };
        let tangents = self.displaced_tangents.get().unwrap_or_else(|| {
            let slopes = self.slopes(b.expr(offset));
            [0, 1].map(|axis| b.in_common(|| rest[axis] + slopes[axis]).value)
        });
        self.displaced_tangents.set(Some(tangents));
        tangents.map(|tangent| b.expr(tangent))
    }

    /// How the displaced position changes for each metre along the two [`Self::rest_tangents`].
    pub fn tangents(&self) -> [Expr<'a>; 2] {
        let [along_u, along_v] = self.displaced_tangents();
        [self.b.capture("surface_dx", along_u), self.b.capture("surface_dz", along_v)]
    }

    /// The unit normal. Downstream of `offset`, it is derived from the displaced surface at each pixel.
    pub fn normal(&self) -> Expr<'a> {
        if self.offset.is_none_or(|offset| self.b.expr(offset).numbers().is_some()) {
            return self.rest_normal();
        }
        let ([along_u, along_v], [rest_u, rest_v]) = (self.displaced_tangents(), self.rest_tangents());
        // A mesh's UVs may be mirrored.
        let side = rest_v.cross(rest_u).dot(self.rest_normal()).sign();
        let normal = self.b.in_common(|| (along_v.cross(along_u) * side).normalize_in_pixel());
        self.b.capture("normal", normal.named("normal"))
    }

    /// A normal as light meets it: on a back face, turned to the side that is seen, unless the graph has turned it.
    pub fn seen_side(&self, normal: Expr<'a>) -> Expr<'a> {
        if !self.has_screen || self.geometry == Geometry::Flat {
            return normal;
        }
        self.b.in_common(|| self.turned_to_viewer(normal))
    }

    fn turned_to_viewer(&self, normal: Expr<'a>) -> Expr<'a> {
        let on_mesh = self.is_mesh();
        let reference = if on_mesh { ("front", self.normal()) } else { ("view", self.view_direction()) };
        let arguments = [("normal", normal), reference, ("front_facing", self.input(Input::FrontFacing))];
        let seen = self.b.helper("seen_side", arguments, |[normal, reference, front_facing]| {
            // Level water shows its back from below, and from above where a crest folds over.
            let on_plane = || reference.y().gt(0.0).select(-reference, self.rest_normal());
            let hidden_side = if on_mesh { reference } else { on_plane().named("hidden_side") };
            (front_facing.lt(0.5) & normal.dot(hidden_side).gt(0.0)).select(-normal, normal)
        });
        seen.named(if normal.value == self.rest_normal().value { "seen_up" } else { "seen_normal" })
    }

    /// The camera's right (0), up (1) or backward (2) direction in the world.
    pub fn camera_axis(&self, axis: u8) -> Expr<'a> {
        self.b.compose(&[0, 1, 2].map(|column| self.input(Input::ViewFromWorld(column)).at(axis)))
    }

    fn to_camera(&self) -> Expr<'a> {
        self.b.in_common(|| self.input(Input::CameraPosition) - self.position()).named("to_camera")
    }

    pub fn camera_distance_m(&self) -> Expr<'a> {
        self.b.in_common(|| self.to_camera().length()).named("distance_m")
    }

    /// The unit vector from this point towards the viewer, under either projection.
    pub fn view_direction(&self) -> Expr<'a> {
        self.b.in_common(|| {
            let backward = self.camera_axis(2).named("camera_backward");
            let towards_viewer = self.input(Input::Orthographic).gt(0.5).select(backward, self.to_camera());
            towards_viewer.normalize().named("view_direction")
        })
    }

    /// Moves values off the mesh, to a point of a level sheet of water, as a grid or a screen pass needs them.
    pub(crate) fn off_mesh(&self, position: Expr<'a>, footprint_m: Expr<'a>) -> Rewriter {
        let (b, mut rewriter) = (self.b, Rewriter::default());
        let on_sheet = [
            (Input::RestPosition, position),
            (Input::Position, position),
            (Input::Footprint, footprint_m),
            (Input::RestNormal, b.floats(&[0.0, 1.0, 0.0])),
            (Input::MeshUv, position.pick("xz") / self.size_m + 0.5),
            (Input::PositionPerU, b.floats(&[self.size_m, 0.0, 0.0])),
            (Input::PositionPerV, b.floats(&[0.0, 0.0, self.size_m])),
            (Input::FrontFacing, b.float(1.0)),
        ];
        on_sheet.into_iter().for_each(|(input, value)| rewriter.replace(self.input(input).value, value));
        rewriter
    }

    /// One of the host's matrices, as in `site.matrix(Input::ViewFromWorld)`.
    pub fn matrix(&self, column: fn(u8) -> Input) -> [Expr<'a>; 4] {
        [0, 1, 2, 3].map(|index| self.input(column(index)))
    }
}
