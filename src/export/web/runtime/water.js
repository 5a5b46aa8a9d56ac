// Draws any plan: its grids, its surface and its screen pass. It knows nothing of the scene.

import { bind, copy, createBuffer, createTarget, render, structBytes, vertexLayout } from "#gpu";

const [HOST_GROUP, GRAPH_GROUP] = [0, 1];
const GRID = "rgba32float";
/** @type {GPUVertexFormat[]} `position` and `cell_m`. */
const PLANE_VERTEX = ["float32x3", "float32"];
/** @type {GPUVertexFormat[]} Those, and then `normal`, `uv`, `position_per_u`, `position_per_v` and `color`. */
const MESH_VERTEX = [...PLANE_VERTEX, "float32x3", "float32x2", "float32x3", "float32x3", "float32x4"];

/**
 * How the host draws. Its depth is reversed. With no `depth`, the surface replaces what is in its target.
 * @typedef {{color: GPUTextureFormat, depth?: GPUTextureFormat, anisotropy: number}} Setup
 */

/** @type {(binding: Binding) => Partial<GPUBindGroupLayoutEntry>} */
function bindingType(binding) {
  switch (binding.kind) {
    case "uniform": return { buffer: {} };
    case "scene_texture": return { texture: { sampleType: binding.sample_type, viewDimension: binding.view_dimension } };
    case "texture": return { texture: { sampleType: binding.sample_type } };
    case "grid": return { texture: { sampleType: "unfilterable-float" } };
    case "sampler": return { sampler: { type: binding.compare ? "comparison" : "filtering" } };
  }
}

export class Water {
  /** @type {number[][]} The graph's parameters, with colours in linear light. */
  uniforms = [];
  /** The world x and z from which the host gives every position and matrix. */
  origin = [0, 0];
  /** @type {Map<string, Bindable>} By the names of their bindings. */
  #resources;
  /** @type {Map<string, {texture: GPUTexture, next?: GPUTexture}>} A grid that keeps its last step is drawn to `next`. */
  #grids = new Map();
  /** The parameters, the origin and the level for which the passes that run on change last ran. */
  #filledFor = "";
  #lastStep = NaN;

  /**
   * @param {GPUDevice} device
   * @param {{plan: Plan, wgsl: string, images: Record<string, GPUTexture>, frameUniform: FrameUniform}} graph
   * @param {Setup} setup
   */
  constructor(device, { plan, wgsl, images, frameUniform }, setup) {
    this.device = device;
    this.plan = plan;
    this.frameUniform = frameUniform;
    this.module = device.createShaderModule({ code: wgsl });
    this.#resources = new Map(Object.entries(images));
    plan.bindings.forEach((binding) => this.#create(binding, setup));
    this.passes = plan.passes.map((pass) => {
      const read = plan.bindings.filter(({ name }) => pass.reads.includes(name));
      const groups = [HOST_GROUP, GRAPH_GROUP].map((group) => read.filter((binding) => binding.group === group));
      const visibility = GPUShaderStage.VERTEX | GPUShaderStage.FRAGMENT | GPUShaderStage.COMPUTE;
      const layouts = groups.map((bindings) => device.createBindGroupLayout({
        entries: bindings.map((binding) => ({ binding: binding.binding, visibility, ...bindingType(binding) })),
      }));
      return { ...pass, groups, layouts, pipelines: this.#pipelines(pass, layouts, setup) };
    });
    this.surface = this.passes[plan.passes.findIndex((pass) => pass.kind === "surface")];
    this.screen = this.passes.find((pass) => pass.kind === "screen");
  }

  /** @type {(binding: Binding, setup: Setup) => void} */
  #create(binding, { anisotropy }) {
    const { device } = this;
    if (binding.kind === "uniform") {
      this.#resources.set(binding.name, createBuffer(device, new Uint8Array(binding.size_bytes), GPUBufferUsage.UNIFORM));
    } else if (binding.kind === "sampler") {
      this.#resources.set(binding.name, device.createSampler({
        addressModeU: binding.address_mode,
        addressModeV: binding.address_mode,
        magFilter: binding.mag_filter,
        minFilter: "linear",
        mipmapFilter: "linear",
        compare: binding.compare ?? undefined,
        maxAnisotropy: binding.group === GRAPH_GROUP && binding.mag_filter === "linear" ? anisotropy : 1,
      }));
    } else if (binding.kind === "grid") {
      const texture = createTarget(device, binding.size, GRID);
      this.#grids.set(binding.name, { texture, next: binding.keeps_last_step ? createTarget(device, binding.size, GRID) : undefined });
      this.#resources.set(binding.name, texture);
    }
  }

  /** @type {(pass: Pass, layouts: GPUBindGroupLayout[], setup: Setup) => GPURenderPipeline[]} Those that it draws with in turn. */
  #pipelines(pass, bindGroupLayouts, { color, depth }) {
    const { device, module, plan: { render_state: state, geometry } } = this;
    const common = { label: pass.name, layout: device.createPipelineLayout({ bindGroupLayouts }) };
    const [vertex, shade] = [pass.entry_points.vertex, pass.entry_points.fragment].map((entryPoint) => ({ module, entryPoint }));
    const buffers = pass.kind === "surface" ? vertexLayout(geometry === "mesh" ? MESH_VERTEX : PLANE_VERTEX) : [];
    if (pass.kind !== "surface" || !depth) {
      const targets = [{ format: pass.kind === "grid" ? GRID : color }];
      return [device.createRenderPipeline({ ...common, vertex: { ...vertex, buffers }, fragment: { ...shade, targets } })];
    }
    /** @type {(fragment: GPUFragmentState, depthWriteEnabled: boolean, depthCompare: GPUCompareFunction) => GPURenderPipeline} */
    const surface = (fragment, depthWriteEnabled, depthCompare) => device.createRenderPipeline({
      ...common,
      vertex: { ...vertex, buffers },
      fragment,
      primitive: { cullMode: state.cull_mode },
      depthStencil: { format: depth, depthWriteEnabled, depthCompare },
    });
    /** @type {GPUBlendState} */
    const blend = {
      color: { operation: "add", srcFactor: state.src_factor, dstFactor: state.dst_factor },
      alpha: { operation: "add", srcFactor: "one", dstFactor: "one-minus-src-alpha" },
    };
    const blended = { ...shade, targets: [{ format: color, blend }] };
    if (!state.depth_prepass) return [surface(blended, state.depth_write, "greater")];
    // The prepass shares the host's render pass, so it needs a fragment stage, if only an empty one.
    const masked = state.discards ? shade : { module: device.createShaderModule({ code: "@fragment fn depth_only() {}" }) };
    return [surface({ ...masked, targets: [{ format: color, writeMask: 0 }] }, true, "greater"), surface(blended, false, "greater-equal")];
  }

  /** @type {(host: Fields, seconds: number) => void} Writes both uniforms. `host` is all of `Host` but the time. */
  setUniforms(host, seconds) {
    const time = { whole_seconds: Math.floor(seconds), time_fraction: seconds - Math.floor(seconds) };
    for (const binding of this.plan.bindings) {
      const buffer = this.#resources.get(binding.name);
      if (binding.kind !== "uniform" || !(buffer instanceof GPUBuffer)) continue;
      const isHost = binding.group === HOST_GROUP;
      const bytes = isHost ? structBytes(binding, { ...host, ...time }) : this.frameUniform([...this.uniforms, this.origin], seconds);
      this.device.queue.writeBuffer(buffer, 0, bytes);
    }
  }

  /** @type {(host: Fields, seconds: number) => void} Brings the grids and the uniforms to a time, by the rule in src/plan/schedule.rs. */
  update(host, seconds) {
    const { step_s, warm_up_s } = this.plan;
    const inputs = JSON.stringify([this.uniforms, this.origin, [host.world_from_model].flat()[13]]);
    if (inputs !== this.#filledFor) this.#fill("on_change", host, seconds);
    this.#filledFor = inputs;
    if (this.passes.some((pass) => pass.runs === "each_step")) {
      // A time that is meant to lie on a step may fall just short of it.
      const due = Math.floor(seconds / step_s + 1e-6);
      const earliest = due - Math.round(warm_up_s / step_s);
      if (!(earliest <= this.#lastStep && this.#lastStep <= due)) {
        this.#grids.forEach(({ texture, next }) => next && render(this.device, { color: texture, clear: true }));
        this.#lastStep = earliest;
      }
      while (this.#lastStep < due) this.#fill("each_step", host, ++this.#lastStep * step_s);
    }
    this.#fill("each_frame", host, seconds);
  }

  /** @type {(runs: Runs, host: Fields, seconds: number) => void} */
  #fill(runs, host, seconds) {
    this.setUniforms(host, seconds);
    for (const pass of this.passes) {
      const grid = pass.kind === "grid" && pass.runs === runs && this.#grids.get(pass.grid);
      if (!grid) continue;
      render(this.device, { color: grid.next ?? grid.texture, clear: true }, (encoder) => this.draw(encoder, pass, {}));
      if (grid.next) copy(this.device, grid.next, grid.texture);
    }
  }

  /**
   * Sets a pass's groups, which a pipeline of the host's own may share.
   * @param {GPURenderPassEncoder | GPUComputePassEncoder} encoder @param {Water["surface"]} pass @param {Pictures} pictures
   */
  bind(encoder, { groups, layouts }, pictures) {
    groups.forEach((bindings, group) => encoder.setBindGroup(group, bind(this.device, layouts[group], bindings.map((binding) => {
      const resource = binding.kind === "scene_texture" ? pictures[binding.picture] : this.#resources.get(binding.name);
      if (!resource) throw new Error(`The water was given no ${binding.name}`);
      return [binding.binding, resource];
    }))));
  }

  /**
   * Draws `this.surface` with its mesh, over the opaque scene, or `this.screen` with none.
   * @param {GPURenderPassEncoder} encoder @param {Water["surface"]} pass @param {Pictures} pictures
   * @param {(encoder: GPURenderPassEncoder) => void} drawMesh
   */
  draw(encoder, pass, pictures, drawMesh = () => encoder.draw(3)) {
    this.bind(encoder, pass, pictures);
    for (const pipeline of pass.pipelines) {
      encoder.setPipeline(pipeline);
      drawMesh(encoder);
    }
  }
}
