// The sky as textures: a sharp dome for the backdrop, and a cube with blurred mips for graphs.

import { HDR, createTarget } from "#gpu";

const [CUBE_SIDE, CUBE_MIPS] = [256, 7];
/** The dome is baked in strips, since a driver gives up on any one job that takes seconds. */
const STRIP_WIDTH = 128;

/** @type {(program: import("#program").Program, bake: Fields, domeWidth: number) => {dome: Bindable, sky_cube: GPUTextureView}} */
export function bakeSky(program, bake, domeWidth) {
  const { device, shared } = program;
  const isPanorama = !shared.weather;
  /** @type {(first_column: number) => GPUBuffer} */
  const uniform = (first_column) => program.uniform("Bake", { ...bake, first_column });

  const cube = createTarget(device, [CUBE_SIDE, CUBE_SIDE, 6], HDR, CUBE_MIPS);
  for (let mip = 0; mip < CUBE_MIPS; mip++) {
    const faces = cube.createView({ baseMipLevel: mip, mipLevelCount: 1 });
    const sharper_cube = cube.createView({ dimension: "cube", baseMipLevel: Math.max(mip - 1, 0), mipLevelCount: 1 });
    const kernel = mip > 0 ? "blur_cube" : isPanorama ? "cube_from_panorama" : "bake_cube";
    program.dispatch(kernel, { width: CUBE_SIDE >> mip, height: CUBE_SIDE >> mip }, { bake: uniform(0), faces, sharper_cube }, 6);
  }
  const sky_cube = cube.createView({ dimension: "cube" });
  if (isPanorama) return { dome: shared.clear_sky, sky_cube };

  const dome = createTarget(device, [domeWidth, domeWidth / 8], HDR);
  for (let column = 0; column < domeWidth; column += STRIP_WIDTH) {
    program.dispatch("bake_dome", { width: STRIP_WIDTH, height: dome.height }, { bake: uniform(column), dome });
  }
  return { dome, sky_cube };
}
