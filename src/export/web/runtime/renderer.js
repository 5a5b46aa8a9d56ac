// The order of a frame's passes, which is the preview's.

import { Afloat } from "#afloat";
import { loadAsset } from "#asset";
import { DEPTH, HDR, copy, createBuffer, createTarget, loadMesh, loadTextures, render, structBytes, unpack } from "#gpu";
import { add, clamp, translation } from "#math";
import { Opaque, createTargets } from "#opaque";
import { Post } from "#post";
import { Program, createSamplers } from "#program";
import { bakeSky } from "#sky";
import { loadTracks } from "#tracks";
import { cameraView, inTheOpen, jittered, mirrored, placeOf, shadowView, viewFields } from "#view";
import { Water } from "#water";

const ROTATED_GRID_PX = [[-0.375, -0.125], [-0.125, 0.375], [0.125, -0.375], [0.375, 0.125]];

/**
 * @typedef {object} Frame
 * @property {GPUTexture} target
 * @property {Camera} camera
 * @property {number[][]} uniforms
 * @property {number} seconds
 * @property {boolean} isStill Whether it deserves four samples and a full-size reflection.
 */

/** @type {(camera: Camera) => Vector} The point at which the water's mesh is finest. */
const focusOf = (camera) => (camera.orthographic ? camera.target : placeOf(camera).eye).with(1, 0);

/**
 * Loads the scene and the water, and returns what draws a frame.
 * @param {GPUDevice} device @param {Data} data @param {FrameUniform} frameUniform
 * @param {{height_px: number, isSoftware: boolean}} screen The sky and the shadows are as fine as these deserve.
 * @returns {Promise<(frame: Frame) => void>}
 */
export async function loadRenderer(device, { manifest: plan, shaders, scene, images }, frameUniform, { height_px, isSoftware }) {
  const [isLevel, isFlat] = [plan.geometry === "plane", plan.geometry === "flat"];
  const graph = { plan, wgsl: shaders.water.wgsl, images: await loadTextures(device, images), frameUniform };
  const water = new Water(device, graph, { color: HDR, depth: isFlat ? undefined : DEPTH, anisotropy: isSoftware ? 1 : 4 });
  water.origin = scene.origin;
  const meshShift = plan.geometry === "mesh" ? [-scene.origin[0], 0, -scene.origin[1]] : [0, 0, 0];
  const meshes = [scene.water, scene.scenery.mesh, scene.floater_models.mesh].map((mesh) => loadMesh(device, mesh));
  const [waterMesh, scenery, floaters] = await Promise.all(meshes);
  const assets = await Promise.all(scene.assets.map((asset) => loadAsset(device, asset, isSoftware ? 1 : 8)));
  const ground_m = new Float32Array((await unpack(scene.ground.heights_m)).buffer);

  const placed = structBytes(shaders.shade.structs.Object, ...scene.objects.map(({ fields }) => fields));
  const [objects, wet_heights] =
    [placed, new Float32Array(scene.wet_marks.heights)].map((contents) => createBuffer(device, contents, GPUBufferUsage.STORAGE));
  /** @type {Record<string, Bindable>} */
  const shared = { ...createSamplers(device), ...(await loadTextures(device, scene.textures)), objects, wet_heights };
  const [sky, gbuffer, shade, post] =
    [shaders.sky, shaders.gbuffer, shaders.shade, shaders.post].map((shader) => new Program(device, shader, shared));
  const domeWidth = clamp(2 ** Math.ceil(Math.log2(4 * height_px)), 512, isSoftware ? 1024 : 4096);
  if (scene.is_drawn) Object.assign(shared, bakeSky(sky, scene.constants.bake, domeWidth));
  const opaque = new Opaque({ gbuffer, shade }, scene, { scenery, floaters, assets }, !scene.is_drawn ? 1 : height_px > 400 ? 2048 : 1024);
  const afloat = isLevel ? new Afloat(water, scene, shaders.water, [objects, wet_heights]) : undefined;
  const followTracks = await loadTracks(device, scene, shaders.shade, objects, afloat);

  /** @param {number[]} size */
  const createSized = (size) => {
    const mirrorSize = plan.scene_inputs.includes("reflection") ? size : [1, 1];
    const main = createTargets(device, size, plan.scene_inputs);
    const [liveMirror, stillMirror] = [1, 0].map((halvings) => createTargets(device, mirrorSize.map((side) => side >> halvings), []));
    const [flat, screened] = [isFlat, water.screen].map((isUsed) => createTarget(device, isUsed ? size : [1, 1], HDR));
    const finisher = new Post(post, size);
    const textures = [...[main, liveMirror, stillMirror].flatMap(Object.values), flat, screened, ...finisher.textures];
    return { key: size.join(), main, liveMirror, stillMirror, drawn: isFlat ? flat : main.lit, screened, finisher, textures };
  };
  let sized = createSized([1, 1]);

  return ({ target, camera: asked, uniforms, seconds, isStill }) => {
    const size = [target.width, target.height];
    if (sized.key !== size.join()) {
      sized.textures.forEach((texture) => texture.destroy());
      sized = createSized(size);
    }
    const { main, drawn, screened, finisher } = sized;
    const mirror = isStill ? sized.stillMirror : sized.liveMirror;
    const pictures = {
      depth: main.scene_depth, color: main.scene_color, normals: main.scene_normal, reflection: mirror.lit,
      sky: shared.sky_cube, shadow: opaque.shadows, drawn,
    };

    const camera = isLevel ? inTheOpen(asked, ground_m, scene.ground) : asked;
    const view = scene.fixed_view ?? cameraView(camera, size[0] / size[1], scene.reach_m, isLevel);
    const light = shadowView(camera, [scene.constants.view.towards_light].flat().map(Number), scene.level_span_m, opaque.shadows.width);
    // In whole metres, so that the vertices near the eye stay where they are in the world.
    const shift = add(focusOf(camera), focusOf(scene.camera), -1).map((m) => (scene.water_follows_camera ? Math.round(m) : 0));
    const host = {
      ...scene.constants.host,
      ...viewFields(view),
      world_from_model: translation(add(shift, meshShift)),
      shadow_from_world: viewFields(light).clip_from_world,
      viewport_px: size,
    };
    water.uniforms = uniforms;
    water.update(host, seconds);
    followTracks(seconds);
    afloat?.update(host, seconds, pictures);
    if (scene.is_drawn) opaque.drawShadows(light, main);

    const offsets_px = isStill && !isFlat ? ROTATED_GRID_PX : [[0, 0]];
    offsets_px.forEach((offset_px, sample) => {
      const seen = jittered(view, offset_px, size);
      if (plan.scene_inputs.includes("reflection")) opaque.draw(mirrored(seen, clamp(camera.target[1], ...scene.water_span_m)), mirror);
      if (scene.is_drawn) opaque.draw(seen, main);
      water.setUniforms({ ...host, ...viewFields(seen) }, seconds);
      const attachments = isFlat ? { color: drawn, clear: true } : { color: drawn, depth: main.gbuffer_depth };
      render(device, attachments, (pass) => water.draw(pass, water.surface, pictures, waterMesh));
      const { screen } = water;
      if (screen) render(device, { color: screened, clear: true }, (pass) => water.draw(pass, screen, pictures));
      const hdr = screen ? screened : drawn;
      if (isFlat) finisher.finishFlat(hdr);
      else finisher.addSample(hdr, scene.exposure, sample);
    });
    if (!isFlat) finisher.finish(offsets_px.length);
    copy(device, finisher.picture, target);
  };
}
