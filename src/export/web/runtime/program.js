// One of the preview's shader modules, whose resources are bound by the names that it gives them.

import { bind, compute, createBuffer, structBytes } from "#gpu";

const WORKGROUP_SIDE = 8;

/** @typedef {Record<string, Bindable>} Resources An entry point takes those that it uses. */

/** @type {(device: GPUDevice) => Record<string, GPUSampler>} The preview's, by the names that its shaders give them. */
export function createSamplers(device) {
  /** @type {(more?: GPUSamplerDescriptor) => GPUSampler} */
  const linear = (more) => device.createSampler({ magFilter: "linear", minFilter: "linear", mipmapFilter: "linear", ...more });
  return {
    linear_sampler: linear(),
    repeat_sampler: linear({ addressModeU: "repeat", addressModeV: "repeat", addressModeW: "repeat" }),
    dome_sampler: linear({ addressModeU: "repeat" }),
    card_sampler: linear({ mipmapFilter: "nearest" }),
    shadow_sampler: linear({ compare: "less-equal" }),
  };
}

export class Program {
  /** @type {Record<string, GPUComputePipeline>} */
  #kernels = {};
  /** @type {Record<string, GPUBuffer>} */
  #uniforms = {};

  /** @param {GPUDevice} device @param {Shader} shader @param {Resources} shared What every call may bind. */
  constructor(device, shader, shared) {
    this.device = device;
    this.shader = shader;
    this.shared = shared;
    this.module = device.createShaderModule({ code: shader.wgsl });
  }

  /** @type {(struct: string, fields: Fields) => GPUBuffer} Each struct has one buffer. */
  uniform(struct, fields) {
    const bytes = structBytes(this.shader.structs[struct], fields);
    this.#uniforms[struct] ??= createBuffer(this.device, bytes, GPUBufferUsage.UNIFORM);
    this.device.queue.writeBuffer(this.#uniforms[struct], 0, bytes);
    return this.#uniforms[struct];
  }

  /** @type {(pipeline: GPUPipelineBase, entryPoints: string[], resources: Resources) => GPUBindGroup} */
  bind(pipeline, entryPoints, resources) {
    const used = new Map(entryPoints.flatMap((name) => Object.entries(this.shader.entry_points[name])));
    const numbered = Array.from(used, ([name, binding]) => /** @type {[number, Bindable]} */ ([binding, resources[name] ?? this.shared[name]]));
    return bind(this.device, pipeline.getBindGroupLayout(0), numbered);
  }

  /** @type {(entryPoint: string, threads: {width: number, height: number}, resources: Resources, layers?: number) => void} */
  dispatch(entryPoint, { width, height }, resources, layers = 1) {
    const { device, module } = this;
    const pipeline = (this.#kernels[entryPoint] ??= device.createComputePipeline({ layout: "auto", compute: { module, entryPoint } }));
    compute(device, (pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, this.bind(pipeline, [entryPoint], resources));
      pass.dispatchWorkgroups(Math.ceil(width / WORKGROUP_SIDE), Math.ceil(height / WORKGROUP_SIDE), layers);
    });
  }
}
