//! One body of water: its resources, how far its grids have got, and the calls that draw it.

use std::collections::BTreeMap;
use std::sync::Arc;

use wgpu::{BindingResource, CommandEncoder, Device, Queue, RenderPass, TextureView};

use super::error::Error;
use super::grid::Grid;
use super::layout::{BindGroups, Layout};
use super::pipelines::Pipelines;
use super::plan::host::Host;
use super::plan::{BED, BED_PLACEMENT, Draws, Job, Picture, Plan, Resource, Runs, Schedule};
use super::resources::{sampler, upload};
use super::uniforms::{GRAPH_GROUP, HOST_GROUP, Uniforms};

pub struct Water {
    pipelines: Arc<Pipelines>,
    uniforms: Uniforms,
    /// These three are by the names of their bindings.
    images: BTreeMap<String, Arc<TextureView>>,
    samplers: BTreeMap<String, wgpu::Sampler>,
    grids: BTreeMap<String, Grid>,
    /// For each pass that fills a grid, by its place in the plan.
    fills: BTreeMap<usize, (String, BindGroups)>,
    schedule: Schedule,
    /// The level, and the graph's uniform at time 0: all that a pass that runs on change can read.
    filled_for: (f32, Vec<u8>),
}

/// The bind groups that hold one camera's pictures of the scene.
pub struct Pictures {
    surface: Option<BindGroups>,
    screen: Option<BindGroups>,
}

impl Pictures {
    /// The surface's groups, for a pipeline of your own that shares its entry points or functions.
    pub fn surface(&self) -> Option<&BindGroups> {
        self.surface.as_ref()
    }
}

impl Water {
    /// `images` are in the order of [`Plan::textures`], as [`upload`](super::upload) makes them.
    pub fn new(
        device: &Device,
        pipelines: impl Into<Arc<Pipelines>>,
        images: impl IntoIterator<Item = impl Into<Arc<TextureView>>>,
    ) -> Result<Self, Error> {
        let pipelines: Arc<Pipelines> = pipelines.into();
        let plan = &pipelines.plan;
        let names = plan.textures().map(|(binding, _)| binding.name.clone());
        let mut water = Self {
            pipelines: Arc::clone(&pipelines),
            uniforms: Uniforms::new(device, plan),
            images: names.zip(images.into_iter().map(Into::into)).collect(),
            samplers: BTreeMap::new(),
            grids: BTreeMap::new(),
            fills: BTreeMap::new(),
            schedule: Schedule::default(),
            filled_for: Default::default(),
        };
        for binding in &plan.bindings {
            let name = binding.name.clone();
            match binding.resource {
                Resource::Sampler(described) => {
                    let anisotropy =
                        if binding.group as usize == GRAPH_GROUP { pipelines.anisotropy } else { 1 };
                    water.samplers.insert(name, sampler(device, described, anisotropy));
                }
                Resource::Grid { size, keeps_last_step } => {
                    water.grids.insert(name, Grid::new(device, size, keeps_last_step)?);
                }
                Resource::Uniform { .. } | Resource::SceneTexture { .. } | Resource::Texture(_) => {}
            }
        }
        water.bind_fills(device)?;
        Ok(water)
    }

    fn bind_fills(&mut self, device: &Device) -> Result<(), Error> {
        for (index, pass) in self.pipelines.plan.passes.iter().enumerate() {
            let Draws::Grid { grid } = &pass.draws else { continue };
            if !self.grids.contains_key(grid) {
                return Err(Error(format!("the pass `{}` fills `{grid}`, which is no grid", pass.name)));
            }
            let groups = self.bind(device, &self.pipelines.passes[index].layout, |_| None)?;
            self.fills.insert(index, (grid.clone(), groups));
        }
        Ok(())
    }

    /// Replaces the bed, as a height map's `placement().texels()` and `heights_m()` give it. Afterwards, call
    /// [`Self::bind_pictures`] again.
    pub fn set_bed(
        &mut self,
        device: &Device,
        queue: &Queue,
        placement: [[f32; 4]; 2],
        heights_m: &[f32],
    ) -> Result<(), Error> {
        let [_, [.., columns, rows]] = placement;
        let size = [columns as u32, rows as u32];
        if heights_m.len() as u64 != u64::from(size[0]) * u64::from(size[1]) {
            return Err(Error(format!("the bed is {columns}x{rows}, but has {} heights", heights_m.len())));
        }
        for (binding, texture) in self.pipelines.plan.textures() {
            let (size, floats) = match texture.source.as_str() {
                BED => (size, heights_m),
                BED_PLACEMENT => ([2, 1], placement.as_flattened()),
                _ => continue,
            };
            let view = upload(device, queue, texture.format, size, &[bytemuck::cast_slice::<_, u8>(floats)])?;
            self.images.insert(binding.name.clone(), Arc::new(view));
        }
        self.schedule.invalidate();
        self.bind_fills(device)
    }

    pub fn pipelines(&self) -> &Pipelines {
        &self.pipelines
    }

    pub fn plan(&self) -> &Plan {
        &self.pipelines.plan
    }

    /// A grid, by the name of its binding. It is the same texture after every step.
    pub fn grid(&self, name: &str) -> Option<&TextureView> {
        self.grids.get(name).map(|grid| &grid.view)
    }

    /// Asks for each of the plan's `scene_inputs`. Keep the result until one of those textures is replaced.
    pub fn bind_pictures<'a>(
        &self,
        device: &Device,
        picture: impl Fn(Picture) -> Option<&'a TextureView>,
    ) -> Result<Pictures, Error> {
        let bind = |draws| {
            self.pipelines.find(draws).map(|pass| self.bind(device, &pass.layout, &picture)).transpose()
        };
        Ok(Pictures { surface: bind(&Draws::Surface)?, screen: bind(&Draws::Screen)? })
    }

    /// Binds this water's resources for any layout, such as that of a compute shader of your own.
    pub fn bind<'a>(
        &self,
        device: &Device,
        layout: &Layout,
        picture: impl Fn(Picture) -> Option<&'a TextureView>,
    ) -> Result<BindGroups, Error> {
        layout.bind(device, |binding| {
            Some(match binding.resource {
                Resource::Uniform { .. } => self.uniforms.buffer(binding.group as usize)?.as_entire_binding(),
                Resource::SceneTexture { picture: wanted, .. } => {
                    BindingResource::TextureView(picture(wanted)?)
                }
                Resource::Texture(_) => BindingResource::TextureView(self.images.get(&binding.name)?),
                Resource::Grid { .. } => BindingResource::TextureView(self.grid(&binding.name)?),
                Resource::Sampler(_) => BindingResource::Sampler(self.samplers.get(&binding.name)?),
            })
        })
    }

    /// Records what brings the grids and the uniforms to a time, in an encoder that must then be submitted.
    ///
    /// `graph_uniform` gives the graph's uniform at any time, since each fixed step has its own. The time in
    /// `host` is not read. A change of parameters or of the water's level is noticed.
    pub fn update<Bytes: AsRef<[u8]>>(
        &mut self,
        device: &Device,
        queue: &Queue,
        encoder: &mut CommandEncoder,
        host: &Host,
        seconds: f64,
        graph_uniform: impl Fn(f64) -> Bytes,
    ) {
        let Self { pipelines, uniforms, grids, fills, schedule, filled_for, .. } = self;
        if pipelines.plan.passes.iter().any(|pass| pass.runs == Runs::OnChange) {
            let inputs = (host.world_from_model.w_axis.y, graph_uniform(0.0).as_ref().to_vec());
            if *filled_for != inputs {
                *filled_for = inputs;
                schedule.invalidate();
            }
        }
        let (mut host, mut written_s) = (*host, None);
        let mut set_time = |encoder: &mut CommandEncoder, seconds: f64| {
            if written_s.replace(seconds) != Some(seconds) {
                host.set_time(seconds);
                uniforms.write(device, queue, encoder, HOST_GROUP, bytemuck::bytes_of(&host));
                uniforms.write(device, queue, encoder, GRAPH_GROUP, graph_uniform(seconds).as_ref());
            }
        };
        for job in schedule.advance(&pipelines.plan, seconds) {
            match job {
                Job::Forget => grids.values().for_each(|grid| grid.forget(encoder)),
                Job::Fill { pass, seconds } => {
                    set_time(encoder, seconds);
                    let (grid, groups) = &fills[&pass];
                    grids[grid].fill(encoder, &pipelines.passes[pass], groups);
                }
            }
        }
        set_time(encoder, seconds);
    }

    /// For another view of the same moment: the passes recorded after this read `host`, its time included.
    pub fn set_host(&mut self, device: &Device, queue: &Queue, encoder: &mut CommandEncoder, host: &Host) {
        self.uniforms.write(device, queue, encoder, HOST_GROUP, bytemuck::bytes_of(host));
    }

    /// Has the next [`Self::update`] start the grids from nothing, as the first did.
    pub fn restart(&mut self) {
        self.schedule = Schedule::default();
        self.uniforms.forget();
    }

    /// Draws the surface over the opaque scene, in a pass that fits the [`Setup`](super::Setup).
    /// `draw_mesh` sets the mesh's buffers and draws it. A depth prepass calls it twice.
    pub fn draw<'a>(
        &self,
        pass: &mut RenderPass<'a>,
        pictures: &Pictures,
        draw_mesh: impl FnMut(&mut RenderPass<'a>),
    ) {
        if let Some((surface, groups)) = self.pipelines.find(&Draws::Surface).zip(pictures.surface()) {
            surface.draw(pass, groups, draw_mesh);
        }
    }

    pub fn has_screen_pass(&self) -> bool {
        self.pipelines.find(&Draws::Screen).is_some()
    }

    /// Draws the screen pass, if there is one, over the whole of a target that is not [`Picture::Drawn`] itself.
    pub fn cover_screen(&self, pass: &mut RenderPass<'_>, pictures: &Pictures) {
        if let Some((screen, groups)) = self.pipelines.find(&Draws::Screen).zip(pictures.screen.as_ref()) {
            screen.cover(pass, groups);
        }
    }
}
