// Cameras as matrices, by the rules of src/scene/view.rs.

import { IDENTITY, add, clamp, cross, dot, invert, multiply, radians, scale, translation } from "#math";

const [NEAR_M, FAR_M] = [0.1, 100000];
/** No corner of the near plane is further from the eye, or a wide view would cut into the water. */
const NEAR_CORNER_M = 0.15;
const EYE_CLEARANCE_M = 0.25;
const WAVE_ROOM_M = 8;

/** @type {(camera: Camera) => {right: Vector, back: Vector, eye: Vector}} */
export function placeOf({ target, yaw_deg, pitch_deg, distance_m }) {
  const [yaw, pitch] = [radians(yaw_deg), radians(pitch_deg)];
  const back = [Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
  return { right: [Math.cos(yaw), 0, -Math.sin(yaw)], back, eye: add(target, back, distance_m) };
}

/** @type {(right: Vector, back: Vector, eye: Vector, step_m?: number) => Matrix} With `step_m`, the eye moves in such steps. */
function viewFromWorld(right, back, eye, step_m = 0) {
  const axes = [right, cross(back, right), back];
  const offset = axes.map((axis) => (step_m ? -Math.round(dot(axis, eye) / step_m) * step_m : -dot(axis, eye)));
  return [...[0, 1, 2].flatMap((i) => [...axes.map((axis) => axis[i]), 0]), ...offset, 1];
}

/** @type {(halfWidth: number, halfHeight: number, atZero: number, atOne: number) => Matrix} */
function orthographic(halfWidth, halfHeight, atZero, atOne) {
  const depth = 1 / (atZero - atOne);
  return [1 / halfWidth, 0, 0, 0, 0, 1 / halfHeight, 0, 0, 0, 0, depth, 0, 0, 0, depth * atZero, 1];
}

/** @type {(camera: Camera, aspect: number, reach_m: number, isLevel: boolean) => View} */
export function cameraView(camera, aspect, reach_m, isLevel) {
  const [{ right, back, eye }, slope] = [placeOf(camera), Math.tan(radians(camera.fov_deg) / 2)];
  if (!camera.orthographic) {
    const near_m = Math.min(NEAR_M, NEAR_CORNER_M / Math.hypot(1, slope, slope * aspect), 0.1 * camera.distance_m);
    const far_m = Math.max(FAR_M, 1.5 * reach_m, 10 * Math.hypot(...eye));
    const depth = near_m / (far_m - near_m);
    const clip_from_view = [1 / (slope * aspect), 0, 0, 0, 0, 1 / slope, 0, 0, 0, 0, depth, -1, 0, 0, depth * far_m, 0];
    return { view_from_world: viewFromWorld(right, back, eye), clip_from_view, near_m, far_m, orthographic: false };
  }
  // The rays of a low view start behind the eye and run far, so that each meets the water, waves and all.
  const [stand_m, half] = [4 * camera.distance_m + 40, camera.distance_m * slope];
  const [start, runPerFall] = [add(camera.target, back, stand_m), back[1] > 1e-4 ? 1 / back[1] : 0];
  const [first, last] = [-1, 1].map((side) => (isLevel ? (start[1] + side * (half + WAVE_ROOM_M)) * runPerFall : side * 2 * reach_m));
  const [near_m, far_m] = [Math.min(NEAR_M, first), Math.max(8 * stand_m, last + 4 * stand_m)];
  const clip_from_view = orthographic(half * aspect, half, far_m, near_m);
  return { view_from_world: viewFromWorld(right, back, start), clip_from_view, near_m, far_m, orthographic: true };
}

/** @type {(camera: Camera, towardsLight: Vector, span_m: number, texels: number) => View} It moves in whole texels, so shadows do not crawl. */
export function shadowView({ target, distance_m }, towardsLight, span_m, texels) {
  const radius_m = 2 ** (Math.round(2 * Math.log2(clamp(2.2 * distance_m, 8, Math.max(256, 0.7 * span_m)))) / 2);
  const [across, far_m] = [cross([0, 1, 0], towardsLight), Math.max(4 * radius_m, 1.2 * span_m)];
  const view_from_world = viewFromWorld(scale(across, 1 / Math.hypot(...across)), towardsLight, target, (64 * radius_m) / texels);
  return { view_from_world, clip_from_view: orthographic(radius_m, radius_m, -far_m, far_m), near_m: -far_m, far_m, orthographic: true };
}

/** @type {(view: View, mirror_m: number) => View} What a mirror lying at that height shows. */
export function mirrored(view, mirror_m) {
  return { ...view, view_from_world: multiply(view.view_from_world, IDENTITY.with(5, -1).with(13, 2 * mirror_m)), mirror_m };
}

/** @type {(view: View, offset_px: Vector, size: number[]) => View} */
export function jittered(view, [x, y], [width, height]) {
  return { ...view, clip_from_view: multiply(translation([(2 * x) / width, (2 * y) / height, 0]), view.clip_from_view) };
}

/** @param {View} view What `Host` holds of it. */
export function viewFields({ clip_from_view, ...view }) {
  const world_from_view = invert(view.view_from_world);
  return {
    ...view,
    clip_from_world: multiply(clip_from_view, view.view_from_world),
    world_from_clip: multiply(world_from_view, invert(clip_from_view)),
    camera_position: world_from_view.slice(12, 15),
  };
}

/** @type {(camera: Camera, heights_m: Float32Array, ground: Scene["ground"]) => Camera} Raised out of the water and `Scene.ground`. */
export function inTheOpen(camera, heights_m, { centre, half_side_m }) {
  const row = Math.sqrt(heights_m.length);
  /** @type {(eye: Vector) => boolean} */
  const isBuried = ([x, y, z]) => {
    const [u, v] = [x - centre[0], z - centre[1]].map((m) => ((row - 1) / 2) * (1 + Math.sign(m) * Math.sqrt(Math.min(Math.abs(m) / half_side_m, 0.999))));
    const [near, far] = [0, row].map((below) => heights_m.subarray(Math.floor(v) * row + below + Math.floor(u)));
    const [left, right] = add([near[0], near[1]], [far[0] - near[0], far[1] - near[1]], v % 1);
    return y < Math.max(left + (right - left) * (u % 1), 0) + EYE_CLEARANCE_M;
  };
  const raised = { ...camera };
  while (raised.pitch_deg < 90 && isBuried(placeOf(raised).eye)) raised.pitch_deg = Math.min(raised.pitch_deg + 0.1, 90);
  return raised;
}
