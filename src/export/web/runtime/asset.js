// A user's level or hull.

import { bind, loadMesh, loadTexture } from "#gpu";

/** @typedef {(pass: GPURenderPassEncoder, pipeline: GPURenderPipeline, object: number) => void} DrawAsset */

/** @type {(device: GPUDevice, asset: Asset, anisotropy: number) => Promise<DrawAsset>} */
export async function loadAsset(device, { mesh, pictures, coats }, anisotropy) {
  const draw = await loadMesh(device, mesh);
  const textures = await Promise.all(pictures.map((picture) => loadTexture(device, picture)));
  /** @type {(pipeline: GPURenderPipeline) => GPUBindGroup[]} */
  const bindCoats = (pipeline) => coats.map(({ picture, wrap: [addressModeU, addressModeV], smooth }) => {
    const magFilter = smooth ? "linear" : "nearest";
    const maxAnisotropy = smooth ? anisotropy : 1;
    const sampler = device.createSampler({ addressModeU, addressModeV, magFilter, minFilter: "linear", mipmapFilter: "linear", maxAnisotropy });
    return bind(device, pipeline.getBindGroupLayout(1), [[0, textures[picture]], [1, sampler]]);
  });
  /** @type {Map<GPURenderPipeline, GPUBindGroup[]>} */
  const groups = new Map();
  return (pass, pipeline, object) => {
    if (!groups.has(pipeline)) groups.set(pipeline, bindCoats(pipeline));
    groups.get(pipeline)?.forEach((group, coat) => {
      pass.setBindGroup(1, group);
      draw(pass, coats[coat].indices, object);
    });
  };
}
