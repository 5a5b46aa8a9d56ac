// Short forms of WebGPU's calls.

export const HDR = "rgba16float";
export const DEPTH = "depth32float";

/** @type {(file: Blob) => Promise<Uint8Array>} */
async function exactPlanes(file) {
  const planes = new Uint8Array(await new Response(file.stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());
  for (let index = 1; index < planes.length; index++) planes[index] += planes[index - 1];
  return planes;
}

/** @type {(file: Blob) => Promise<Uint8Array>} */
async function jpegPlanes(file) {
  const image = await createImageBitmap(file, { colorSpaceConversion: "none" });
  const canvas = new OffscreenCanvas(image.width, image.height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  context.drawImage(image, 0, 0);
  // Each word's low byte is its pixel's red.
  return new Uint8Array(new Uint32Array(context.getImageData(0, 0, image.width, image.height).data.buffer));
}

/** @type {(packed: Packed) => Promise<Uint8Array<ArrayBuffer>>} */
export async function unpack({ stride, is_jpeg, base64 }) {
  const planes = await (is_jpeg ? jpegPlanes : exactPlanes)(new Blob([Uint8Array.fromBase64(base64)]));
  const records = new Uint8Array(planes.length);
  for (let plane = 0, next = 0; plane < stride; plane++) {
    for (let index = plane; index < records.length; index += stride) records[index] = planes[next++];
  }
  return records;
}

/** @type {(struct: Struct, ...records: Fields[]) => Float32Array<ArrayBuffer>} One struct after another. */
export function structBytes({ size_bytes, fields }, ...records) {
  const floats = new Float32Array((records.length * size_bytes) / 4);
  const integers = new Uint32Array(floats.buffer);
  records.forEach((record, index) => {
    for (const { name, type, offset_bytes } of fields) {
      if (!(name in record)) throw new Error(`The shader's ${name} was given no value`);
      (type === "u32" ? integers : floats).set([record[name]].flat().map(Number), (index * size_bytes + offset_bytes) / 4);
    }
  });
  return floats;
}

/** @type {(device: GPUDevice, contents: ArrayBufferView<ArrayBuffer>, usage: number) => GPUBuffer} */
export function createBuffer(device, contents, usage) {
  const buffer = device.createBuffer({ size: contents.byteLength, usage: usage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, contents);
  return buffer;
}

/** @type {(device: GPUDevice, size: number[], format: GPUTextureFormat, mipLevelCount?: number) => GPUTexture} */
export function createTarget(device, size, format, mipLevelCount = 1) {
  const { TEXTURE_BINDING, RENDER_ATTACHMENT, STORAGE_BINDING, COPY_SRC, COPY_DST } = GPUTextureUsage;
  const usage = TEXTURE_BINDING | RENDER_ATTACHMENT | COPY_SRC | COPY_DST | (format === DEPTH ? 0 : STORAGE_BINDING);
  return device.createTexture({ size: size.map((side) => Math.max(side, 1)), format, usage, mipLevelCount });
}

/** @type {(device: GPUDevice, packed: PackedTexture) => Promise<GPUTexture>} */
export async function loadTexture(device, { size, format, dimension, mips }) {
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const texture = device.createTexture({ size, format, dimension, usage, mipLevelCount: mips.length });
  (await Promise.all(mips.map(unpack))).forEach((texels, mipLevel) => {
    const [width, height] = size.map((side) => Math.max(side >> mipLevel, 1));
    const layout = { bytesPerRow: width * mips[mipLevel].stride, rowsPerImage: height };
    device.queue.writeTexture({ texture, mipLevel }, texels, layout, [width, height, size[2]]);
  });
  return texture;
}

/** @type {(device: GPUDevice, packed: Record<string, PackedTexture>) => Promise<Record<string, GPUTexture>>} */
export async function loadTextures(device, packed) {
  const loading = Object.entries(packed).map(async ([name, texture]) => [name, await loadTexture(device, texture)]);
  return Object.fromEntries(await Promise.all(loading));
}

/** @typedef {(pass: GPURenderPassEncoder, range?: Range32, instance?: number) => void} DrawMesh */

/** @type {(device: GPUDevice, mesh: PackedMesh) => Promise<DrawMesh>} */
export async function loadMesh(device, mesh) {
  const vertices = createBuffer(device, await unpack(mesh.vertices), GPUBufferUsage.VERTEX);
  const indices = createBuffer(device, await unpack(mesh.indices), GPUBufferUsage.INDEX);
  return (pass, { start, end } = { start: 0, end: indices.size / 4 }, instance = 0) => {
    if (start === end) return;
    pass.setVertexBuffer(0, vertices);
    pass.setIndexBuffer(indices, "uint32");
    pass.drawIndexed(end - start, 1, start, 0, instance);
  };
}

/** @type {(formats: GPUVertexFormat[]) => GPUVertexBufferLayout[]} One buffer, with attribute `i` at location `i`. */
export function vertexLayout(formats) {
  let arrayStride = 0;
  const attributes = formats.map((format, shaderLocation) => {
    const [bits, count = 1] = format.split("x").map((part) => Number(part.replace(/\D+/, "")));
    const offset = arrayStride;
    arrayStride += (bits / 8) * count;
    return { shaderLocation, offset, format };
  });
  return [{ arrayStride, attributes }];
}

/** @type {(device: GPUDevice, layout: GPUBindGroupLayout, resources: [number, Bindable][]) => GPUBindGroup} */
export function bind(device, layout, resources) {
  const entries = resources.map(([binding, resource]) => {
    if (resource instanceof GPUBuffer) return { binding, resource: { buffer: resource } };
    return { binding, resource: resource instanceof GPUTexture ? resource.createView() : resource };
  });
  return device.createBindGroup({ layout, entries });
}

/** @type {(device: GPUDevice, record: (encoder: GPUCommandEncoder) => void) => void} */
function submit(device, record) {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
}

// Each of the following is submitted at once, so a uniform can be written anew between any two.

/** @type {(device: GPUDevice, from: GPUTexture, to: GPUTexture) => void} */
export function copy(device, from, to) {
  submit(device, (encoder) => encoder.copyTextureToTexture({ texture: from }, { texture: to }, [to.width, to.height]));
}

/** @type {(device: GPUDevice, record: (pass: GPUComputePassEncoder) => void) => void} */
export function compute(device, record) {
  submit(device, (encoder) => {
    const pass = encoder.beginComputePass();
    record(pass);
    pass.end();
  });
}

/** @typedef {{color?: GPUTexture, depth?: GPUTexture, clear?: boolean, clearedDepth?: number}} Attachments */

/** @type {(device: GPUDevice, attachments: Attachments, record?: (pass: GPURenderPassEncoder) => void) => void} */
export function render(device, { color, depth, clear, clearedDepth = 0 }, record) {
  const loadOp = clear ? "clear" : "load";
  submit(device, (encoder) => {
    const pass = encoder.beginRenderPass({
      colorAttachments: color ? [{ view: color.createView(), loadOp, storeOp: "store" }] : [],
      depthStencilAttachment:
        depth && { view: depth.createView(), depthLoadOp: loadOp, depthClearValue: clearedDepth, depthStoreOp: "store" },
    });
    record?.(pass);
    pass.end();
  });
}
