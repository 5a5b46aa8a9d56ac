mod layout;

#[cfg(feature = "editor")]
pub mod driver;

#[cfg(feature = "editor")]
mod building;
#[cfg(feature = "editor")]
mod failures;
#[cfg(feature = "editor")]
mod files;
#[cfg(feature = "editor")]
mod levels;
#[cfg(feature = "editor")]
mod random;
#[cfg(feature = "editor")]
mod reuse;
#[cfg(feature = "editor")]
mod seeing;
#[cfg(feature = "editor")]
mod state;
