// The passes after the water: bloom, tone mapping, anti-aliasing and dither.

import { HDR, createTarget } from "#gpu";

const BLOOM_LEVELS = 4;
const PLAIN = { exposure: 1, sample_weight: 1, smooth_edges: false, checkerboard: false, premultiply: true };

export class Post {
  /** @param {import("#program").Program} program @param {number[]} size */
  constructor(program, size) {
    /** @type {(length: number) => GPUTexture[]} From a quarter of the picture's size down. */
    const levels = (length) => Array.from({ length }, (_, level) => createTarget(program.device, size.map((side) => side >> (level + 2)), HDR));
    this.program = program;
    this.bright = levels(BLOOM_LEVELS);
    this.glow = levels(BLOOM_LEVELS - 1);
    /** The running average of the samples; the two take turns. */
    this.graded = [0, 1].map(() => createTarget(program.device, size, HDR));
    this.picture = createTarget(program.device, size, "rgba8unorm");
    this.textures = [...this.bright, ...this.glow, ...this.graded, this.picture];
  }

  /** @type {(hdr: GPUTexture, exposure: number, sample: number) => void} Tone maps a picture, and averages it with those before. */
  addSample(hdr, exposure, sample) {
    const { program, bright, glow, graded } = this;
    const post = program.uniform("Post", { ...PLAIN, exposure, sample_weight: 1 / (sample + 1) });
    const earlier_samples = graded[(sample + 1) % 2];
    /** @type {(kernel: string, source: GPUTexture, result: GPUTexture, bloom?: GPUTexture) => GPUTexture} */
    const run = (kernel, source, result, bloom = source) => {
      program.dispatch(kernel, result, { post, source, result, bloom, earlier_samples });
      return result;
    };
    const smallest = bright.reduce((larger, level, index) => run(index ? "bloom_down" : "bloom_extract", larger, level), hdr);
    const bloom = glow.reduceRight((smaller, level, index) => run("bloom_up", bright[index], level, smaller), smallest);
    run("grade", hdr, graded[sample % 2], bloom);
  }

  /** @type {(samples: number) => void} Too few samples to smooth edges by themselves are helped by a filter. */
  finish(samples) {
    const { program, picture } = this;
    const post = program.uniform("Post", { ...PLAIN, smooth_edges: samples < 4 });
    program.dispatch("finish", picture, { post, source: this.graded[(samples + 1) % 2], picture });
  }

  /** @type {(source: GPUTexture) => void} Makes the picture from a graph's colour as it is. */
  finishFlat(source) {
    const { program, picture } = this;
    program.dispatch("encode_flat", picture, { post: program.uniform("Post", PLAIN), source, picture });
  }
}
