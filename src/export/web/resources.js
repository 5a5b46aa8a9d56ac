/** @typedef {{vertices: GPUBuffer, indices: GPUBuffer, count: number}} MeshBuffers */

const HDR = "rgba16float";
const DEPTH = "depth32float";

/** @type {(text: string) => Uint8Array} */
const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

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
    const [key, module] = [entryPoint + format, this.picture];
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

  /** @type {(texture: GPUTexture) => void} */
  fillMipmaps(texture) {
    const encoder = this.device.createCommandEncoder();
    for (let layer = 0; layer < texture.depthOrArrayLayers; layer++) {
      for (let mip = 1; mip < texture.mipLevelCount; mip++) {
        this.fullScreen(encoder, "halve", slice(texture, layer, mip - 1), slice(texture, layer, mip), texture.format);
      }
    }
    this.device.queue.submit([encoder.finish()]);
  }

  /** @type {(png: string, binding: Binding) => Promise<GPUTexture>} The texels arrive exactly as they are stored. */
  async image(png, { size, format, mipmaps }) {
    const source = await createImageBitmap(new Blob([fromBase64(png)]), { premultiplyAlpha: "none", colorSpaceConversion: "none" });
    const texture = this.texture(size, format, mipmaps);
    this.device.queue.copyExternalImageToTexture({ source }, { texture }, size);
    this.fillMipmaps(texture);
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
