//! The IR's vocabulary: types, stages, inputs and operations.

use super::math::Math;
pub use super::math::Scalar;

/// One to four components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub scalar: Scalar,
    pub width: u8,
}

impl Type {
    pub const fn float(width: u8) -> Self {
        Self { scalar: Scalar::Float, width }
    }

    pub const fn with_width(self, width: u8) -> Self {
        Self { scalar: self.scalar, width }
    }

    /// As naga and `code` nodes have it.
    pub fn name(self) -> &'static str {
        let names = match self.scalar {
            Scalar::Float => ["f32", "vec2f", "vec3f", "vec4f"],
            Scalar::Uint => ["u32", "vec2u", "vec3u", "vec4u"],
            Scalar::Bool => ["bool", "vec2<bool>", "vec3<bool>", "vec4<bool>"],
        };
        names[usize::from(self.width) - 1]
    }
}

/// How often a value changes, and so the earliest moment at which it can be known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Stage {
    Constant,
    /// Depends only on parameters and time, so a host can compute it once a frame.
    Frame,
    /// The same at every point of a draw, but made from what only the draw is given, such as its camera.
    Draw,
    Point,
}

bitflags::bitflags! {
    /// What computing a value takes, beyond parameters and a place on the water. It decides where the value may go.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub struct Needs: u16 {
        const TIME = 1;
        /// The camera or the light.
        const CAMERA = 1 << 1;
        /// A pixel, with neighbours to take differences from.
        const SCREEN = 1 << 2;
        /// A picture that the host draws.
        const SCENE = 1 << 3;
        /// The last step of a grid.
        const MEMORY = 1 << 4;
        /// WGSL that is passed on as written.
        const GPU = 1 << 5;
        const VERTEX_COLOR = 1 << 6;
        /// The current, before it is known.
        const CURRENT = 1 << 7;
    }
}

impl Needs {
    /// What queries lack, and so `offset` may not have.
    pub const BEYOND_QUERIES: Self = Self::TIME.union(Self::VERTEX_COLOR).complement();
    /// What a grid's texels lack.
    pub const BEYOND_GRIDS: Self = Self::SCREEN.union(Self::SCENE).union(Self::VERTEX_COLOR);
}

/// A grid's place in its program's list. It carries what filling the grid needs, so that a read of it means the
/// same in any other program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GridId {
    pub index: u32,
    pub needs: Needs,
}

/// A texture's place in the compiled graph's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TextureId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub u32);

/// The place, in the compiled graph's list, of WGSL that the IR cannot express.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ForeignId(pub u32);

/// A value that the host supplies. Positions and directions are in world space; matrices come by column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Input {
    Time,
    /// Time as a shader has it: three `f32`s whose sum it is, the largest first.
    TimeParts,
    RestPosition,
    RestNormal,
    MeshUv,
    PositionPerU,
    PositionPerV,
    VertexColor,
    /// The size of the smallest detail worth keeping: 0 in a query, a mesh cell, or a pixel.
    Footprint,
    /// In a search for the particle at some x and z: the step that led to this rest position.
    LastStep,
    /// In a query on a mesh: how one of its attributes changes for each metre along one of two ways across a triangle.
    /// Four numbers are there, of which as many count as the attribute has.
    Rate {
        attribute: u8,
        way: u8,
    },
    /// In a query: how far below the surface it asks, in metres.
    Depth,
    /// What stands for `current` while that is being built.
    Current,
    /// In a grid's pass: the whole coordinates of the texel being filled.
    Cell,
    WorldFromModel(u8),
    Position,
    /// In pixels from the viewport's top left corner.
    ScreenPosition,
    /// 1 on a front face, 0 on a back face.
    FrontFacing,
    CameraPosition,
    Orthographic,
    Near,
    Far,
    ViewportSize,
    ViewFromWorld(u8),
    ClipFromWorld(u8),
    SunDirection,
    SunColor,
    AmbientColor,
    FogDensity,
}

impl Input {
    const fn row(self) -> (&'static str, u8, Stage, Needs) {
        use Stage::{Draw, Frame, Point};
        let (nothing, camera, screen) = (Needs::empty(), Needs::CAMERA, Needs::SCREEN);
        match self {
            Self::Time => ("seconds", 1, Frame, Needs::TIME),
            Self::TimeParts => ("time_parts", 3, Frame, Needs::TIME),
            Self::RestPosition => ("rest_position", 3, Point, nothing),
            Self::RestNormal => ("rest_normal", 3, Point, nothing),
            Self::MeshUv => ("mesh_uv", 2, Point, nothing),
            Self::PositionPerU => ("position_per_u", 3, Point, nothing),
            Self::PositionPerV => ("position_per_v", 3, Point, nothing),
            Self::VertexColor => ("vertex_color", 4, Point, Needs::VERTEX_COLOR),
            Self::Footprint => ("footprint_m", 1, Point, nothing),
            Self::LastStep => ("last_step_m", 2, Point, nothing),
            Self::Rate { .. } => ("rate", 4, Point, nothing),
            Self::Depth => ("depth_m", 1, Point, nothing),
            Self::Current => ("current", 2, Point, Needs::CURRENT),
            Self::Cell => ("cell", 2, Point, nothing),
            Self::WorldFromModel(_) => ("world_from_model", 4, Draw, nothing),
            Self::Position => ("position", 3, Point, screen),
            Self::ScreenPosition => ("screen_px", 2, Point, screen),
            Self::FrontFacing => ("front_facing", 1, Point, screen),
            Self::CameraPosition => ("camera_position", 3, Draw, camera),
            Self::Orthographic => ("orthographic", 1, Draw, camera),
            Self::Near => ("near_m", 1, Draw, camera),
            Self::Far => ("far_m", 1, Draw, camera),
            Self::ViewportSize => ("viewport_px", 2, Draw, camera),
            Self::ViewFromWorld(_) => ("view_from_world", 4, Draw, camera),
            Self::ClipFromWorld(_) => ("clip_from_world", 4, Draw, camera),
            Self::SunDirection => ("sun_direction", 3, Draw, camera),
            Self::SunColor => ("sun_color", 3, Draw, camera),
            Self::AmbientColor => ("ambient_color", 3, Draw, camera),
            Self::FogDensity => ("fog_per_m", 1, Draw, camera),
        }
    }

    pub const fn name(self) -> &'static str {
        self.row().0
    }

    pub const fn width(self) -> u8 {
        self.row().1
    }

    pub const fn stage(self) -> Stage {
        self.row().2
    }

    pub const fn needs(self) -> Needs {
        self.row().3
    }

    pub const fn is_per_point(self) -> bool {
        matches!(self.stage(), Stage::Point)
    }
}

/// Something the host has drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SceneRead {
    /// Screen UV to the opaque scene's world position. Graphs never see the depth convention.
    Position,
    /// Screen UV to linear colour.
    Color,
    /// Screen UV to world normal.
    Normal,
    /// Screen UV to the mirrored scene; alpha is 1 on objects and 0 on the sky.
    Reflection,
    /// A direction, then a blur from 0 to 1, to linear colour.
    Sky,
    /// World position to the share of sunlight that reaches it.
    Shadow,
    /// Screen UV to all that was drawn before a screen pass.
    Drawn,
}

/// A read from an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Fetch {
    /// Width and height in texels.
    Size(TextureId),
    /// One texel of the largest level, at whole coordinates inside the image.
    Texel(TextureId),
    /// Filtered by the hardware at a UV.
    Sample(TextureId),
    /// The same, with a mip level after the UV.
    SampleLevel(TextureId),
    /// The same, with the UV's change to the next pixel right, and to the next down, after it.
    SampleGrad(TextureId),
    Scene(SceneRead),
    /// One texel of a grid, at whole coordinates inside it. The grid's own pass reads its last step.
    Grid(GridId),
}

impl Fetch {
    pub const fn width(self) -> u8 {
        match self {
            Self::Scene(SceneRead::Shadow) => 1,
            Self::Size(_) => 2,
            Self::Scene(SceneRead::Reflection) => 4,
            Self::Scene(_) => 3,
            Self::Texel(_) | Self::Sample(_) | Self::SampleLevel(_) | Self::SampleGrad(_) | Self::Grid(_) => {
                4
            }
        }
    }

    pub const fn needs(self) -> Needs {
        match self {
            Self::Size(_) | Self::Texel(_) => Needs::empty(),
            Self::Sample(_) | Self::SampleLevel(_) | Self::SampleGrad(_) => Needs::SCREEN,
            Self::Scene(_) => Needs::SCENE,
            Self::Grid(grid) => grid.needs,
        }
    }

    pub const fn texture(self) -> Option<TextureId> {
        match self {
            Self::Size(id) | Self::Texel(id) => Some(id),
            Self::Sample(id) | Self::SampleLevel(id) | Self::SampleGrad(id) => Some(id),
            Self::Scene(_) | Self::Grid(_) => None,
        }
    }

    /// Whether it blends texels, and reads mips.
    pub const fn is_filtered(self) -> bool {
        matches!(self, Self::Sample(_) | Self::SampleLevel(_) | Self::SampleGrad(_))
    }

    /// The same read of another texture.
    pub fn with_texture(mut self, other: impl FnOnce(TextureId) -> TextureId) -> Self {
        match &mut self {
            Self::Size(id) | Self::Texel(id) => *id = other(*id),
            Self::Sample(id) | Self::SampleLevel(id) | Self::SampleGrad(id) => *id = other(*id),
            Self::Scene(_) | Self::Grid(_) => {}
        }
        self
    }
}

/// Why an [`Op::Substitute`] computes something other than what was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    /// It rounds differently, so a jump goes back to what was written.
    Quicker,
    /// It keeps digits that an `f32` would lose. What was written still gives its slopes.
    Finer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits of an `f64`, and of what `f32` arithmetic makes of the same constant, which is what a jump sees.
    /// A constant vector is a `Splat` or `Compose` of these.
    Number(u64, u32),
    Input(Input),
    /// A number that can change without compiling, by its place in the compiled graph's list.
    Uniform(u32),
    Splat,
    Compose,
    Swizzle([u8; 4]),
    /// A back end may reorder or fuse these, and work in `f64`.
    Math(Math),
    /// A primitive on `f32`s whose result is the nearest `f32`, and so the same bits on every back end.
    /// The sine and cosine are instead those of one polynomial.
    Exact(Math),
    /// What is computed, then what was written.
    Substitute(Reason),
    /// An entry of one of the program's tables, at an integer index inside it.
    Lookup(u32),
    /// `rate * time` for a rate in cycles a second, exact at any age. Each back end drops whole cycles as it
    /// likes, so only something periodic may read it. A shader may be given the rate in two parts.
    Cycle,
    Fetch(Fetch),
    /// The change from one pixel to the next along x (0) or y (1).
    ScreenSlope(u8),
    /// A function's parameter. Functions of one name share a family, so equal bodies are equal values.
    Parameter {
        family: u32,
        index: u32,
    },
    /// Only while a function is being traced: its operand, hidden from folding and sharing.
    Argument {
        scope: u32,
        serial: u32,
        opaque: bool,
    },
    /// Read through `Result`. With `sum_of` above 0 it is the bounded loop: the function runs that many
    /// times, with `Index` counting in its arguments, and its results are added up.
    Call {
        function: FunctionId,
        arguments: u32,
        sum_of: u32,
    },
    Result(u32),
    /// The float 0, 1, ... below this count, inside a sum of that many terms.
    Index(u32),
    Foreign {
        id: ForeignId,
        arguments: u32,
    },
}
