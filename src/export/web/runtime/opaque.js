// Everything but the water: scenery and floaters, their shadows, and their reflection.

import { DEPTH, HDR, copy, createTarget, render, vertexLayout } from "#gpu";
import { viewFields } from "#view";

/** @import { DrawAsset } from "#asset" */
/** @import { DrawMesh } from "#gpu" */
/** @import { Program } from "#program" */

const GBUFFER = "rg32uint";
/** @type {Record<string, GPUVertexFormat[]>} */
const ATTRIBUTES = { ours: ["float32x3", "snorm8x4", "unorm8x4", "uint8x4"], asset: ["float32x3", "snorm8x4", "unorm16x4", "float32x2"] };

/** @type {(device: GPUDevice, size: number[], copies: Picture[]) => Record<string, GPUTexture>} What one view is drawn into. */
export function createTargets(device, size, copies) {
  /** @type {(picture: Picture, format: GPUTextureFormat) => GPUTexture} */
  const copyOf = (picture, format) => createTarget(device, copies.includes(picture) ? size : [1, 1], format);
  return {
    gbuffer: createTarget(device, size, GBUFFER),
    gbuffer_depth: createTarget(device, size, DEPTH),
    lit: createTarget(device, size, HDR),
    scene_color: copyOf("color", HDR),
    scene_depth: copyOf("depth", "r32float"),
    scene_normal: copyOf("normals", HDR),
  };
}

export class Opaque {
  /** @type {Record<string, GPURenderPipeline>} */
  #pipelines = {};
  /** The scenery's share of the shadows is drawn only when the light's view moves. */
  #shadowsFor = "";
  #shadowFields = {};

  /**
   * @param {Record<"gbuffer" | "shade", Program>} programs @param {Scene} scene
   * @param {Record<"scenery" | "floaters", DrawMesh> & {assets: DrawAsset[]}} meshes @param {number} shadowTexels
   */
  constructor(programs, scene, meshes, shadowTexels) {
    this.device = programs.shade.device;
    this.programs = programs;
    this.scene = scene;
    this.meshes = meshes;
    this.sceneryShadows = createTarget(this.device, [shadowTexels, shadowTexels], DEPTH);
    this.shadows = createTarget(this.device, [shadowTexels, shadowTexels], DEPTH);
  }

  /** @type {(pass: GPURenderPassEncoder, view: GPUBuffer, target: "gbuffer" | "depth" | "shadows", ...entryPoints: string[]) => GPURenderPipeline} */
  #use(pass, view, target, ...entryPoints) {
    const [program, [vertex, fragment]] = [this.programs.gbuffer, entryPoints];
    const { module } = program;
    const pipeline = (this.#pipelines[[target, entryPoints].join()] ??= this.device.createRenderPipeline({
      layout: "auto",
      vertex: { module, entryPoint: vertex, buffers: vertexLayout(vertex === "place_asset" ? ATTRIBUTES.asset : ATTRIBUTES.ours) },
      fragment: fragment ? { module, entryPoint: fragment, targets: target === "gbuffer" ? [{ format: GBUFFER }] : [] } : undefined,
      depthStencil: target === "shadows"
        ? { format: DEPTH, depthWriteEnabled: true, depthCompare: "less", depthBias: 2, depthBiasSlopeScale: 2 }
        : { format: DEPTH, depthWriteEnabled: true, depthCompare: "greater" },
    }));
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, program.bind(pipeline, entryPoints, { view }));
    return pipeline;
  }

  /** @type {(pass: GPURenderPassEncoder, view: GPUBuffer, target: "gbuffer" | "shadows", isDrawn: (object: number) => boolean) => void} */
  #drawAssets(pass, view, target, isDrawn) {
    this.scene.objects.forEach(({ asset }, object) => {
      if (typeof asset !== "number" || !isDrawn(object)) return;
      const pipeline = this.#use(pass, view, target, "place_asset", target === "shadows" ? "cut_asset" : "record_asset");
      this.meshes.assets[asset](pass, pipeline, object);
    });
  }

  /** @type {(pass: GPURenderPassEncoder, which: "part" | "lid") => void} */
  #drawFloaters(pass, which) {
    this.scene.objects.forEach(({ [which]: part }, object) => {
      if (typeof part === "number") this.meshes.floaters(pass, this.scene.floater_models.parts[part].solid, object);
    });
  }

  /** @type {(pass: GPURenderPassEncoder, useCards: () => void) => void} The solid part has the pass's pipeline. */
  #drawScenery(pass, useCards) {
    const [{ solid, cards }] = this.scene.scenery.parts;
    this.meshes.scenery(pass, solid);
    if (cards.start === cards.end) return;
    useCards();
    this.meshes.scenery(pass, cards);
  }

  /** @type {(view: View, targets: Record<string, GPUTexture>) => GPUBuffer} */
  #uniform(view, { lit, scene_color, scene_depth, scene_normal }) {
    const [fields, pixel] = [viewFields(view), 2 / view.clip_from_view[5] / lit.height];
    return this.programs.shade.uniform("View", {
      ...this.scene.constants.view,
      ...this.#shadowFields,
      ...fields,
      eye: fields.camera_position,
      forward: [2, 6, 10].map((index) => -view.view_from_world[index]),
      pixel_m: view.orthographic ? pixel : 0,
      pixel_growth: view.orthographic ? 0 : pixel,
      mirror_m: view.mirror_m ?? 0,
      is_mirrored: typeof view.mirror_m === "number",
      keeps_color: scene_color.width === lit.width,
      keeps_depth: scene_depth.width === lit.width,
      keeps_normal: scene_normal.width === lit.width,
    });
  }

  /** @type {(light: View, targets: Record<string, GPUTexture>) => void} */
  drawShadows(light, targets) {
    const shadow_texel_m = 2 / light.clip_from_view[5] / this.shadows.height;
    this.#shadowFields = { shadow_from_world: viewFields(light).clip_from_world, shadow_texel_m };
    const view = this.#uniform(light, targets);
    if (this.#shadowsFor !== JSON.stringify(light)) {
      this.#shadowsFor = JSON.stringify(light);
      render(this.device, { depth: this.sceneryShadows, clear: true, clearedDepth: 1 }, (pass) => {
        this.#use(pass, view, "shadows", "place_for_depth");
        this.#drawScenery(pass, () => this.#use(pass, view, "shadows", "place_card", "cut_card"));
        this.#drawAssets(pass, view, "shadows", (object) => object === 0);
      });
    }
    copy(this.device, this.sceneryShadows, this.shadows);
    render(this.device, { depth: this.shadows }, (pass) => {
      this.#use(pass, view, "shadows", "place_for_depth");
      this.#drawFloaters(pass, "part");
      this.#drawAssets(pass, view, "shadows", (object) => object > 0);
    });
  }

  /** @type {(seen: View, targets: Record<string, GPUTexture>) => void} */
  draw(seen, targets) {
    const [view, depth] = [this.#uniform(seen, targets), targets.gbuffer_depth];
    const isMirrored = typeof seen.mirror_m === "number";
    render(this.device, { color: targets.gbuffer, depth, clear: true }, (pass) => {
      this.#use(pass, view, "gbuffer", "place", isMirrored ? "record_above_water" : "record");
      this.#drawFloaters(pass, "part");
      this.#drawScenery(pass, () => this.#use(pass, view, "gbuffer", "place_card", "record_card"));
      this.#drawAssets(pass, view, "gbuffer", () => true);
    });
    this.programs.shade.dispatch("shade", targets.lit, { ...targets, view, shadow_map: this.shadows });
    if (isMirrored) return;
    // An invisible lid on each open hull keeps the water out of it.
    render(this.device, { depth }, (pass) => {
      this.#use(pass, view, "depth", "place_for_depth");
      this.#drawFloaters(pass, "lid");
    });
  }
}
