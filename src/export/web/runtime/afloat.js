// What the surface does to the scene's objects: where they float, and how wet they are. See afloat.wgsl.

import { bind, compute, createBuffer, structBytes } from "#gpu";

const WORKGROUP_SIZE = 64;

export class Afloat {
  /** @param {import("#water").Water} water @param {Scene} scene @param {Shader} shader @param {GPUBuffer[]} shared `objects` and `wet_heights`. */
  constructor(water, scene, shader, shared) {
    const { device, module } = water;
    const { STORAGE, UNIFORM } = GPUBufferUsage;
    this.water = water;
    this.scene = scene;
    this.dried = createBuffer(device, Float32Array.of(0), UNIFORM);
    this.riderBytes = shader.structs.Rider.size_bytes;
    this.riders = createBuffer(device, structBytes(shader.structs.Rider, ...scene.riders), STORAGE);
    const buffers = [...shared, createBuffer(device, new Float32Array(scene.wet_marks.heights), STORAGE), this.riders, this.dried];
    const own = device.createBindGroupLayout({
      entries: buffers.map((buffer, binding) =>
        ({ binding, visibility: GPUShaderStage.COMPUTE, buffer: { type: buffer === this.dried ? "uniform" : "storage" } })),
    });
    const layout = device.createPipelineLayout({ bindGroupLayouts: [...water.surface.layouts, own] });
    this.kernels = ["ride", "wet"].map((entryPoint) => device.createComputePipeline({ layout, compute: { module, entryPoint } }));
    this.group = bind(device, own, [...buffers.entries()]);
  }

  /** @type {(object: number, x: number, z: number) => void} */
  moor(object, x, z) {
    this.water.device.queue.writeBuffer(this.riders, object * this.riderBytes, Float32Array.of(x, z));
  }

  /** @type {(host: Fields, seconds: number, pictures: Pictures) => void} The water is up to date, but its uniforms are left at another time. */
  update(host, seconds, pictures) {
    const { water, kernels: [ride, wet], scene: { objects, wet_marks: { heights, snapshot_s, snapshots } } } = this;
    /** @type {(pipeline: GPUComputePipeline, threads: number, rows: number, dried: number) => void} */
    const run = (pipeline, threads, rows, dried) => compute(water.device, (pass) => {
      water.device.queue.writeBuffer(this.dried, 0, Float32Array.of(dried));
      pass.setPipeline(pipeline);
      water.bind(pass, water.surface, pictures);
      pass.setBindGroup(2, this.group);
      pass.dispatchWorkgroups(Math.ceil(threads / WORKGROUP_SIZE), rows);
    });
    run(ride, objects.length, 1, 0);
    run(wet, heights, objects.length, 0);
    for (let age = 0; age < snapshots; age++) {
      const then = (Math.ceil(seconds / snapshot_s) - 1 - age) * snapshot_s;
      water.setUniforms(host, then);
      run(wet, heights, 1, ((seconds - then) / (snapshots * snapshot_s)) ** 2);
    }
  }
}
