/** @typedef {{group: number, binding: number, name: string, kind: string} & Record<string, any>} Binding As in a manifest. */
/** @typedef {{target: Vector, yaw_deg: number, pitch_deg: number, distance_m: number, fov_deg: number, orthographic?: boolean}} Camera */
/** @typedef {{name: string, camera: Camera, floaters: {shape: string, at: Vector, yaw_deg?: number}[]} & Record<string, any>} Scene */
/** @typedef {Record<string, number | number[]>} HostFields Some of the shader's `Host`, by name. */

const NEAR_M = 0.1;
const FAR_M = 100000;
/** The far plane of a perspective view is past the water's edge, which lies on the horizon from any height. */
const HORIZON_M = 1e10;
/** No corner of the near plane is further from the eye, or a wide view would cut into the water. */
const NEAR_CORNER_M = 0.15;
const WAVE_ROOM_M = 8;
const SHADOW_REACH_M = 24;
const SKY_TEXELS = 256;

/** @type {(camera: Camera) => {right: Vector, back: Vector}} */
function cameraAxes({ yaw_deg, pitch_deg }) {
  const [yaw, pitch] = [radians(yaw_deg), radians(pitch_deg)];
  const back = [Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
  return { right: [Math.cos(yaw), 0, -Math.sin(yaw)], back };
}

/** @type {(eye: Vector, view: Matrix, projection: Matrix, range: number[]) => HostFields} */
function viewFields(eye, view, projection, [near_m, far_m]) {
  const clip_from_world = multiply(projection, view);
  const fields = { camera_position: eye, view_from_world: view, orthographic: projection[15], near_m, far_m };
  return { ...fields, clip_from_world, world_from_clip: invert(clip_from_world) };
}

/** Draws the scenery, the pictures of it that the water reads, and then the water. */
class Renderer {
  /** @type {Record<string, GPUTexture>} Those that are as large as the picture. */
  #targets = {};
  /** @type {Record<string, GPUBindingResource | GPUBuffer>[]} What the water binds, by group and name. */
  #bound = [{}, {}];

  /** @param {GPUDevice} device @param {Record<string, any>} data */
  constructor(device, data) {
    this.data = data;
    this.device = device;
    this.gpu = new Resources(device, data.shaders.picture);
    this.isFlat = data.manifest.geometry === "flat";
    /** @type {Binding[][]} */
    this.groups = [0, 1].map((group) => data.manifest.bindings.filter((binding) => binding.group === group));
    this.#prepareScene();
    this.#prepareWater();
  }

  /** @type {(maxAnisotropy: number) => Promise<void>} */
  async load(maxAnisotropy) {
    for (const binding of this.groups.flat()) {
      const bound = this.#bound[binding.group];
      if (binding.kind === "sampler") bound[binding.name] = this.gpu.sampler(binding, binding.group ? maxAnisotropy : 1);
      if (binding.kind === "uniform") bound[binding.name] = this.gpu.buffer(new Uint8Array(binding.size_bytes), GPUBufferUsage.UNIFORM);
      if (binding.kind === "texture") bound[binding.name] = (await this.gpu.image(this.data.images[binding.name], binding)).createView();
    }
  }

  #prepareScene() {
    const { gpu, device, data: { scene, manifest, shaders } } = this;
    const { riders, ...triangles } = scenery(scene, manifest.size_m);
    this.scenery = gpu.mesh(triangles);
    this.riders = gpu.buffer(new Float32Array(riders), GPUBufferUsage.STORAGE);
    this.shadow = gpu.texture([2048, 2048], DEPTH).createView();
    const dome = gpu.texture(scene.dome.size, "rgb9e5ufloat");
    device.queue.writeTexture({ texture: dome }, fromBase64(scene.dome.rgb9e5), { bytesPerRow: 4 * dome.width }, scene.dome.size);

    const isAtSea = Number(manifest.geometry === "plane");
    const look = [...scene.cloud_color, scene.clouds, ...scene.disc_color, scene.disc_radius, scene.stars, isAtSea, 0, 0];
    const shared = {
      1: gpu.buffer(new Float32Array(look), GPUBufferUsage.UNIFORM),
      2: this.riders,
      3: dome.createView(),
      4: device.createSampler({ addressModeU: "repeat", magFilter: "linear", minFilter: "linear" }),
    };
    const kinds = ["uniform", "uniform", "riders", "texture", "sampler"];
    const viewLayout = gpu.layout(kinds.map((kind, binding) => ({ kind, binding })));
    const shadowLayout = gpu.layout([{ binding: 0, sample_type: "depth" }, { binding: 1, kind: "sampler", compare: true }]);
    this.shadowGroup = gpu.bind(shadowLayout, { 0: this.shadow, 1: gpu.sampler({ mag_filter: "linear", compare: "less-equal" }) });
    this.views = Object.fromEntries(["main", "mirror", "sun"].map((name) => {
      const buffer = gpu.buffer(this.#host({}), GPUBufferUsage.UNIFORM);
      return [name, { buffer, group: gpu.bind(viewLayout, { 0: buffer, ...shared }) }];
    }));

    const module = gpu.module(shaders.scene);
    const solid = { module, entryPoint: "place", buffers: vertexLayout([3, 3, 3, 1, 1]) };
    const cover = { module, entryPoint: "cover" };
    const pipeline = (vertex, entryPoint, targets, depthCompare, constants) => device.createRenderPipeline({
      layout: device.createPipelineLayout({ bindGroupLayouts: entryPoint === "shade" ? [viewLayout, shadowLayout] : [viewLayout] }),
      vertex,
      fragment: entryPoint && { module, entryPoint, constants, targets: Array(targets).fill({ format: HDR }) },
      depthStencil: depthCompare && { format: DEPTH, depthWriteEnabled: true, depthCompare, ...(!entryPoint && { depthBiasSlopeScale: 2 }) },
    });
    const opaque = (targets, MIRRORED) =>
      [pipeline(solid, "shade", targets, "greater", { MIRRORED }), pipeline(cover, "backdrop", targets, "equal", { MIRRORED })];
    this.pipelines = { main: opaque(2, 0), mirror: opaque(1, 1), sun: pipeline(solid, undefined, 0, "less") };
    this.#bound[0].shadow_texture = this.shadow;
    if (this.#reads("sky")) this.#bound[0].sky_texture = this.#bakeSky(pipeline(cover, "sky_face", 1));
  }

  /** @type {(pipeline: GPURenderPipeline) => GPUTextureView} */
  #bakeSky(pipeline) {
    const cube = this.gpu.texture([SKY_TEXELS, SKY_TEXELS, 6], HDR, true);
    const encoder = this.device.createCommandEncoder();
    for (let face = 0; face < 6; face++) {
      const pass = beginPass(encoder, [slice(cube, face)]);
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, this.views.main.group);
      pass.draw(3, 1, 0, face);
      pass.end();
    }
    this.device.queue.submit([encoder.finish()]);
    this.gpu.fillMipmaps(cube);
    return cube.createView({ dimension: "cube" });
  }

  #prepareWater() {
    const { gpu, device, data: { scene, manifest, shaders } } = this;
    const [module, state] = [gpu.module(shaders.water), manifest.render_state];
    const triangles = waterMesh(manifest.geometry, manifest.size_m, scene.camera.distance_m);
    this.water = gpu.mesh(triangles);
    this.layouts = this.groups.map((bindings) => gpu.layout(bindings));
    const color = { srcFactor: state.src_factor, dstFactor: state.dst_factor };
    const water = (targets, depthWriteEnabled, depthCompare) => device.createRenderPipeline({
      layout: device.createPipelineLayout({ bindGroupLayouts: this.layouts }),
      vertex: { module, buffers: vertexLayout(manifest.geometry === "mesh" ? [3, 1, 3, 2, 3, 3, 4] : [3, 1]) },
      fragment: { module, targets },
      primitive: { cullMode: this.isFlat ? "none" : state.cull_mode },
      depthStencil: this.isFlat ? undefined : { format: DEPTH, depthWriteEnabled, depthCompare },
    });
    if (state.depth_prepass && !this.isFlat) this.pipelines.prepass = water([], true, "greater");
    const target = { format: HDR, blend: this.isFlat ? undefined : { color, alpha: {} } };
    this.pipelines.water = water([target], state.depth_write, state.depth_prepass ? "greater-equal" : "greater");
    if (scene.floaters.length > 0) {
      const riderLayout = gpu.layout([{ binding: 0, kind: "moving_riders" }]);
      const layout = device.createPipelineLayout({ bindGroupLayouts: [...this.layouts, riderLayout] });
      this.pipelines.ride = device.createComputePipeline({ layout, compute: { module } });
      this.riderGroup = gpu.bind(riderLayout, { 0: this.riders });
    }
  }

  /** @type {(input: string) => boolean} */
  #reads(input) {
    return this.data.manifest.scene_inputs.includes(input);
  }

  /** @type {(fields: HostFields) => Float32Array} Fields that are not given come from the scene, or are zero. */
  #host(fields) {
    const layout = this.groups[0][0];
    const floats = new Float32Array(layout.size_bytes / 4);
    for (const { name, type, offset_bytes } of layout.fields) {
      const view = type === "u32" ? new Uint32Array(floats.buffer) : floats;
      view.set([fields[name] ?? this.data.scene[name] ?? 0].flat(), offset_bytes / 4);
    }
    return floats;
  }

  /** @type {(width: number, height: number) => void} */
  #resize(width, height) {
    if (this.#targets.color?.width === width && this.#targets.color.height === height) return;
    Object.values(this.#targets).forEach((texture) => texture.destroy());
    const make = (format, scale = 1) => this.gpu.texture([width, height].map((side) => Math.ceil(side * scale)), format);
    const targets = (this.#targets = {
      color: make(HDR), depth: make(DEPTH), normal: make(HDR), sceneColor: make(HDR), sceneDepth: make(DEPTH),
      mirror: make(HDR, 0.6), mirrorDepth: make(DEPTH, 0.6),
    });
    Object.assign(this.#bound[0], {
      scene_depth_texture: slice(targets.sceneDepth),
      scene_color_texture: slice(targets.sceneColor),
      scene_normal_texture: slice(targets.normal),
      reflection_texture: slice(targets.mirror),
    });
    this.waterGroups = this.groups.map((bindings, group) =>
      this.gpu.bind(this.layouts[group], Object.fromEntries(bindings.map(({ binding, name }) => [binding, this.#bound[group][name]]))));
  }

  /** @type {(camera: Camera, aspect: number) => [Vector, Matrix, Matrix, number[]]} The arguments of `viewFields`. */
  #frame(camera, aspect) {
    if (this.isFlat) {
      const [eye, half] = [[0, 10, 0], this.data.manifest.size_m / 2];
      return [eye, viewFromWorld(eye, [1, 0, 0], [0, 1, 0]), orthographic(half, half, 40, NEAR_M), [NEAR_M, 40]];
    }
    const [{ right, back }, fov] = [cameraAxes(camera), radians(camera.fov_deg)];
    const eye = add(camera.target, back, camera.distance_m * (camera.orthographic ? 8 : 1));
    const [view, slope] = [viewFromWorld(eye, right, back), Math.tan(fov / 2)];
    if (!camera.orthographic) {
      const near = Math.min(NEAR_M, NEAR_CORNER_M / Math.hypot(1, slope, slope * aspect));
      return [eye, view, perspective(fov, aspect, near, HORIZON_M), [near, FAR_M]];
    }
    // The rays of a low view start behind the eye and run far, so that each meets the water, waves and all.
    const [half, runPerFall] = [camera.distance_m * slope, this.data.manifest.geometry === "plane" && back[1] > 1e-4 ? 1 / back[1] : 0];
    const [first, last] = [-1, 1].map((side) => (eye[1] + side * (half + WAVE_ROOM_M)) * runPerFall);
    const [near, far] = [Math.min(NEAR_M, first), Math.max(last, 0) + 40 * camera.distance_m];
    return [eye, view, orthographic(half * aspect, half, far, near), [near, far]];
  }

  /** @type {(camera: Camera, seconds: number, size: number[]) => void} */
  #writeViews(camera, seconds, size) {
    const [eye, view, projection, range] = this.#frame(camera, size[0] / size[1]);
    const sun = this.data.scene.sun_direction;
    const sunView = viewFromWorld([0, 0, -4], normalize(cross([1e-3, 1, 0], sun)), sun);
    const shadow_from_world = multiply(orthographic(SHADOW_REACH_M, SHADOW_REACH_M, -100, 100), sunView);
    // The finest part of the mesh lies between the camera and what it looks at.
    const [x, , z] = this.data.manifest.geometry === "plane" ? add(camera.target, cameraAxes(camera).back, 0.2 * camera.distance_m) : [0, 0, 0];
    const common = {
      shadow_from_world,
      world_from_model: [...IDENTITY.slice(0, 12), x, 0, z, 1],
      whole_seconds: Math.floor(seconds),
      time_fraction: fract(seconds),
      viewport_px: size,
    };
    const write = (buffer, fields) => this.device.queue.writeBuffer(buffer, 0, this.#host({ ...common, ...fields }));
    [this.views.main.buffer, this.#bound[0].host].forEach((buffer) => write(buffer, viewFields(eye, view, projection, range)));
    write(this.views.mirror.buffer, viewFields([eye[0], -eye[1], eye[2]], multiply(view, IDENTITY.with(5, -1)), projection, range));
    write(this.views.sun.buffer, { clip_from_world: shadow_from_world });
  }

  /** @type {(encoder: GPUCommandEncoder, name: string, colors: GPUTexture[], depth: GPUTexture) => void} */
  #drawOpaque(encoder, name, colors, depth) {
    const [solid, backdrop] = this.pipelines[name];
    const pass = beginPass(encoder, colors.map((texture) => slice(texture)), slice(depth));
    pass.setBindGroup(0, this.views[name].group);
    pass.setBindGroup(1, this.shadowGroup);
    drawMesh(pass, solid, this.scenery);
    pass.setPipeline(backdrop);
    pass.draw(3);
    pass.end();
  }

  /** @type {(encoder: GPUCommandEncoder) => void} */
  #drawScene(encoder) {
    const { color, normal, depth, sceneColor, sceneDepth, mirror, mirrorDepth } = this.#targets;
    if (this.pipelines.ride) {
      const pass = encoder.beginComputePass();
      pass.setPipeline(this.pipelines.ride);
      [...this.waterGroups, this.riderGroup].forEach((group, index) => pass.setBindGroup(index, group));
      pass.dispatchWorkgroups(this.data.scene.floaters.length);
      pass.end();
    }
    const pass = beginPass(encoder, [], this.shadow, "clear", 1);
    pass.setBindGroup(0, this.views.sun.group);
    drawMesh(pass, this.pipelines.sun, this.scenery);
    pass.end();
    if (this.#reads("reflection")) this.#drawOpaque(encoder, "mirror", [mirror], mirrorDepth);
    this.#drawOpaque(encoder, "main", [color, normal], depth);
    const copy = (from, to) => encoder.copyTextureToTexture({ texture: from }, { texture: to }, [to.width, to.height]);
    if (this.#reads("color")) copy(color, sceneColor);
    if (this.#reads("depth")) copy(depth, sceneDepth);
  }

  /** @type {(picture: GPUTexture, camera: Camera, uniforms: number[][], seconds: number) => void} */
  draw(picture, camera, uniforms, seconds) {
    this.#resize(picture.width, picture.height);
    this.#writeViews(camera, seconds, [picture.width, picture.height]);
    if (this.#bound[1].frame) this.device.queue.writeBuffer(this.#bound[1].frame, 0, frameUniform(uniforms, seconds));
    const encoder = this.device.createCommandEncoder();
    if (!this.isFlat || this.data.manifest.scene_inputs.length > 0) this.#drawScene(encoder);
    const color = slice(this.#targets.color);
    const drawWater = (pipeline, colors) => {
      const pass = this.isFlat ? beginPass(encoder, colors) : beginPass(encoder, colors, slice(this.#targets.depth), "load");
      this.waterGroups.forEach((group, index) => pass.setBindGroup(index, group));
      drawMesh(pass, pipeline, this.water);
      pass.end();
    };
    if (this.pipelines.prepass) drawWater(this.pipelines.prepass, []);
    drawWater(this.pipelines.water, [color]);
    // Safari draws nothing if it is given a constant that the entry point does not use.
    const [entryPoint, constants] = this.isFlat ? ["show_flat", {}] : ["show", { EXPOSURE: this.data.scene.exposure }];
    this.gpu.fullScreen(encoder, entryPoint, color, slice(picture), picture.format, constants);
    this.device.queue.submit([encoder.finish()]);
  }
}
