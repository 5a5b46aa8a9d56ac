//! The kinds of export.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// One shader for wgpu or a browser
    #[default]
    Wgsl,
    /// One Rust file: surface queries, uniform structs and the shader
    Rust,
    /// One Rust file with only the surface queries, for a server
    Queries,
    /// One HTML page that shows the water, with a control for each parameter
    Web,
    /// A folder that is a Rust module, with a plugin for Bevy 0.20
    Bevy,
    /// A SPIR-V module for Vulkan
    Spirv,
    /// A folder with a .vert and a .frag for OpenGL 4.5
    Glsl,
    /// HLSL for Direct3D
    Hlsl,
    /// Metal Shading Language
    Msl,
}

impl Target {
    /// In a menu's order.
    pub const ALL: &[Self] = &[
        Self::Wgsl,
        Self::Rust,
        Self::Queries,
        Self::Web,
        Self::Bevy,
        Self::Spirv,
        Self::Glsl,
        Self::Hlsl,
        Self::Msl,
    ];

    const fn row(self) -> (&'static str, &'static str, Option<&'static str>) {
        match self {
            Self::Wgsl => ("wgsl", "WGSL shader", Some("wgsl")),
            Self::Rust => ("rust", "Rust", Some("rs")),
            Self::Queries => ("queries", "Rust queries for a server", Some("rs")),
            Self::Web => ("web", "Web page", Some("html")),
            Self::Bevy => ("bevy", "Bevy plugin (folder)", None),
            Self::Spirv => ("spirv", "SPIR-V", Some("spv")),
            Self::Glsl => ("glsl", "GLSL (folder)", None),
            Self::Hlsl => ("hlsl", "HLSL", Some("hlsl")),
            Self::Msl => ("msl", "Metal", Some("metal")),
        }
    }

    /// As the command line spells it.
    pub const fn name(self) -> &'static str {
        self.row().0
    }

    /// For a menu.
    pub const fn label(self) -> &'static str {
        self.row().1
    }

    /// Without the dot. `None` for a target that is a folder.
    pub const fn extension(self) -> Option<&'static str> {
        self.row().2
    }

    /// Whether it is only a shader, with no host to do its frame work.
    pub(super) fn does_own_frame_work(self) -> bool {
        matches!(self, Self::Wgsl | Self::Spirv | Self::Glsl | Self::Hlsl | Self::Msl)
    }

    /// Whether it is one file of text.
    pub fn is_text(self) -> bool {
        self.extension().is_some() && self != Self::Spirv
    }
}
