//! Noticing that files have changed on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use eframe::egui::Context;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::paths;
use crate::files::Stamp;

pub struct Watch {
    /// `None` if the system has no watches to spare.
    watcher: Option<RecommendedWatcher>,
    has_news: Arc<AtomicBool>,
    files: BTreeMap<PathBuf, Stamp>,
    /// Programs save by replacing a file, so it is the folder that must be watched.
    folders: BTreeSet<PathBuf>,
}

impl Watch {
    pub fn new(ctx: &Context) -> Self {
        let has_news = Arc::new(AtomicBool::new(false));
        let (ctx, flag) = (ctx.clone(), has_news.clone());
        let on_event = move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| !event.kind.is_access()) {
                flag.store(true, Ordering::Relaxed);
                ctx.request_repaint_after(Duration::from_millis(100));
            }
        };
        let watcher = notify::recommended_watcher(on_event).ok();
        Self { watcher, has_news, files: BTreeMap::new(), folders: BTreeSet::new() }
    }

    pub fn follow(&mut self, files: BTreeSet<PathBuf>) {
        if self.files.keys().eq(&files) {
            return;
        }
        let folder = |file: &PathBuf| {
            let file = file.canonicalize().unwrap_or_else(|_| paths::absolute(file));
            file.ancestors().skip(1).find(|folder| folder.is_dir()).map(Path::to_owned)
        };
        let folders: BTreeSet<PathBuf> = files.iter().filter_map(folder).collect();
        if let Some(watcher) = &mut self.watcher {
            self.folders.difference(&folders).for_each(|old| drop(watcher.unwatch(old)));
            folders
                .difference(&self.folders)
                .for_each(|new| drop(watcher.watch(new, RecursiveMode::NonRecursive)));
        }
        let stamp = |file: &PathBuf| self.files.get(file).copied().unwrap_or_else(|| Stamp::of(file));
        (self.files, self.folders) =
            (files.iter().map(|file| (file.clone(), stamp(file))).collect(), folders);
    }

    /// The files that have changed since this was last asked.
    pub fn changed(&mut self) -> Vec<PathBuf> {
        if !self.has_news.swap(false, Ordering::Relaxed) {
            return Vec::new();
        }
        let has_changed = |(file, stamp): (&PathBuf, &mut Stamp)| {
            (std::mem::replace(stamp, Stamp::of(file)) != *stamp).then(|| file.clone())
        };
        self.files.iter_mut().filter_map(has_changed).collect()
    }
}
