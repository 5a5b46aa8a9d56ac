/** @typedef {{vertices: GPUBuffer, indices: GPUBuffer, count: number}} MeshBuffers */

const HDR = "rgba16float";
const DEPTH = "depth32float";

/** @type {(text: string) => Uint8Array} */
function fromBase64(text) {
  const letters = atob(text);
  return new Uint8Array(letters.length).map((_, index) => letters.charCodeAt(index));
}

/** Short ways to make buffers, textures and passes on one device. */
class Resources {
  /** @type {Map<string, GPURenderPipeline>} */ #fullScreen = new Map();

  /** @param {GPUDevice} device @param {string[]} pictureWgsl */
  constructor(device, pictureWgsl) {
    this.device = device;
    this.picture = this.module(pictureWgsl);
  }

  /** @type {(lines: string[]) => GPUShaderModule} */
  module(lines) {
    return this.device.createShaderModule({ code: lines.join("\n") });
  }

  /** @type {(contents: ArrayBufferView, usage: number) => GPUBuffer} */
  buffer(contents, usage) {
    const buffer = this.device.createBuffer({ size: contents.byteLength, usage: usage | GPUBufferUsage.COPY_DST });
    this.device.queue.writeBuffer(buffer, 0, contents);
    return buffer;
  }

  /** @type {(triangles: Triangles) => MeshBuffers} */
  mesh({ vertices, indices }) {
    return {
      vertices: this.buffer(new Float32Array(vertices), GPUBufferUsage.VERTEX),
      indices: this.buffer(new Uint32Array(indices), GPUBufferUsage.INDEX),
      count: indices.length,
    };
  }

  /** @type {(size: number[], format: string, mipmaps?: boolean) => GPUTexture} */
  texture(size, format, mipmaps = false) {
    const { TEXTURE_BINDING, RENDER_ATTACHMENT, COPY_SRC, COPY_DST } = GPUTextureUsage;
    const usage = TEXTURE_BINDING | COPY_SRC | COPY_DST | (format === "rgb9e5ufloat" ? 0 : RENDER_ATTACHMENT);
    const mipLevelCount = mipmaps ? 32 - Math.clz32(Math.max(size[0], size[1])) : 1;
    return this.device.createTexture({ size, format, usage, mipLevelCount });
  }

  /** @type {(layout: GPUBindGroupLayout, resources: Record<number, GPUBindingResource | GPUBuffer>) => GPUBindGroup} */
  bind(layout, resources) {
    const entry = ([binding, resource]) =>
      ({ binding: Number(binding), resource: resource instanceof GPUBuffer ? { buffer: resource } : resource });
    return this.device.createBindGroup({ layout, entries: Object.entries(resources).map(entry) });
  }

  /** @type {(encoder: GPUCommandEncoder, entryPoint: string, source: GPUTextureView, target: GPUTextureView, format: string, constants?: object) => void} */
  fullScreen(encoder, entryPoint, source, target, format, constants = {}) {
    const [key, module] = [entryPoint + format + JSON.stringify(constants), this.picture];
    if (!this.#fullScreen.has(key)) {
      const fragment = { module, entryPoint, constants, targets: [{ format }] };
      this.#fullScreen.set(key, this.device.createRenderPipeline({ layout: "auto", vertex: { module }, fragment }));
    }
    const pipeline = this.#fullScreen.get(key);
    const pass = beginPass(encoder, [target]);
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.bind(pipeline.getBindGroupLayout(0), { 0: source }));
    pass.draw(3);
    pass.end();
  }

  /** @type {(texture: GPUTexture, alphaIsCoverage?: boolean) => void} */
  fillMipmaps(texture, alphaIsCoverage = false) {
    const encoder = this.device.createCommandEncoder();
    for (let layer = 0; layer < texture.depthOrArrayLayers; layer++) {
      for (let mip = 1; mip < texture.mipLevelCount; mip++) {
        const [larger, smaller] = [mip - 1, mip].map((level) => slice(texture, layer, level));
        this.fullScreen(encoder, "halve", larger, smaller, texture.format, { ALPHA_IS_COVERAGE: Number(alphaIsCoverage) });
      }
    }
    this.device.queue.submit([encoder.finish()]);
  }

  /** @type {(base64: string, binding: Binding) => Promise<GPUTexture>} The texels arrive exactly as they are stored. */
  async image(base64, { size, format, sample_type, mipmaps, alpha_is_coverage }) {
    const [file, texture] = [new Blob([fromBase64(base64)]), this.texture(size, format, mipmaps)];
    if (sample_type !== "float") return this.#fillWithFloats(texture, file);
    const source = await createImageBitmap(file, { premultiplyAlpha: "none", colorSpaceConversion: "none" });
    this.device.queue.copyExternalImageToTexture({ source }, { texture }, size);
    this.fillMipmaps(texture, alpha_is_coverage);
    return texture;
  }

  /** @type {(texture: GPUTexture, deflatedLevels: Blob) => Promise<GPUTexture>} */
  async #fillWithFloats(texture, deflatedLevels) {
    const levels = await new Response(deflatedLevels.stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
    for (let mipLevel = 0, offset = 0; mipLevel < texture.mipLevelCount; mipLevel++) {
      const [width, height] = [texture.width, texture.height].map((side) => Math.max(side >> mipLevel, 1));
      const bytesPerRow = width * (texture.format === "r32float" ? 4 : 16);
      this.device.queue.writeTexture({ texture, mipLevel }, levels, { offset, bytesPerRow }, [width, height]);
      offset += bytesPerRow * height;
    }
    return texture;
  }

  /** @type {(binding: Binding, maxAnisotropy?: number) => GPUSampler} */
  sampler({ address_mode, mag_filter, compare }, maxAnisotropy = 1) {
    return this.device.createSampler({
      addressModeU: address_mode,
      addressModeV: address_mode,
      magFilter: mag_filter,
      minFilter: "linear",
      mipmapFilter: "linear",
      compare: compare ?? undefined,
      maxAnisotropy: mag_filter === "linear" ? maxAnisotropy : 1,
    });
  }

  /** @type {(bindings: Binding[]) => GPUBindGroupLayout} */
  layout(bindings) {
    const { VERTEX, FRAGMENT, COMPUTE } = GPUShaderStage;
    const entry = ({ binding, kind, compare, sample_type, view_dimension }) => ({
      binding,
      visibility: VERTEX | FRAGMENT | COMPUTE,
      ...({
        uniform: { buffer: {} },
        riders: { buffer: { type: "read-only-storage" } },
        moving_riders: { buffer: { type: "storage" }, visibility: COMPUTE },
        sampler: { sampler: { type: compare ? "comparison" : "filtering" } },
      }[kind] ?? { texture: { sampleType: sample_type, viewDimension: view_dimension } }),
    });
    return this.device.createBindGroupLayout({ entries: bindings.map(entry) });
  }
}

/** @type {(texture: GPUTexture, layer?: number, mip?: number) => GPUTextureView} */
const slice = (texture, layer = 0, mip = 0) =>
  texture.createView({ dimension: "2d", baseArrayLayer: layer, arrayLayerCount: 1, baseMipLevel: mip, mipLevelCount: 1 });

/** @type {(encoder: GPUCommandEncoder, colors: GPUTextureView[], depth?: GPUTextureView, loadOp?: string, depthClearValue?: number) => GPURenderPassEncoder} */
const beginPass = (encoder, colors, depth, loadOp = "clear", depthClearValue = 0) =>
  encoder.beginRenderPass({
    colorAttachments: colors.map((view) => ({ view, loadOp, storeOp: "store" })),
    depthStencilAttachment: depth && { view: depth, depthLoadOp: loadOp, depthClearValue, depthStoreOp: "store" },
  });

/** @type {(pass: GPURenderPassEncoder, pipeline: GPURenderPipeline, mesh: MeshBuffers) => void} */
function drawMesh(pass, pipeline, mesh) {
  pass.setPipeline(pipeline);
  pass.setVertexBuffer(0, mesh.vertices);
  pass.setIndexBuffer(mesh.indices, "uint32");
  pass.drawIndexed(mesh.count);
}

/** @type {(widths: number[]) => GPUVertexBufferLayout[]} One buffer of floats, with attribute `i` at location `i`. */
function vertexLayout(widths) {
  let arrayStride = 0;
  const attributes = widths.map((width, shaderLocation) => {
    arrayStride += 4 * width;
    return { shaderLocation, offset: arrayStride - 4 * width, format: width > 1 ? `float32x${width}` : "float32" };
  });
  return [{ arrayStride, attributes }];
}
