//! The shader modules, which are compiled into the game.

use std::path::PathBuf;

use bevy::asset::AssetPath;
use bevy::asset::io::embedded::EmbeddedAssetRegistry;
use bevy::prelude::*;

/// What `water.wesl` imports.
const MODULES: [(&str, &str); 3] = [
    ("host.wesl", include_str!("host.wesl")),
    ("readers.wesl", include_str!("readers.wesl")),
    ("view.wesl", include_str!("view.wesl")),
];

#[derive(Resource)]
struct LoadedModules([Handle<Shader>; MODULES.len()]);

/// It goes by this module's name, so that one game can hold several exports.
pub(super) fn path(file: &str) -> AssetPath<'static> {
    let folder = module_path!().replace("::", "/");
    format!("embedded://{folder}/{file}").into()
}

pub(super) fn plugin(app: &mut App) {
    let registry = app.world().resource::<EmbeddedAssetRegistry>();
    registry.insert_asset(
        PathBuf::new(),
        path("water.wesl").path(),
        include_bytes!("water.wesl"),
    );
    let modules = MODULES.map(|(file, source)| {
        app.world_mut()
            .add_asset(Shader::from_wesl(source, path(file).to_string()))
    });
    app.insert_resource(LoadedModules(modules));
}
