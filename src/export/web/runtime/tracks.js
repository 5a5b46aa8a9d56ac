// Floaters that drift or sail, and any on a mesh, go along tracks that were plotted when the page was made.

import { structBytes, unpack } from "#gpu";
import { add, invert } from "#math";

/** @type {(track: Float32Array, legs: number) => Vector} Each point is x, y, z, and 1 if it was reached from the one before. */
function placeAlong(track, legs) {
  const count = track.length / 4;
  const along = count > 1 ? Math.max(legs, 0) % (count - 1) : 0;
  const [from, to] = [Math.floor(along), Math.ceil(along)].map((point) => [...track.subarray(4 * point, 4 * point + 4)]);
  return add(from, add(to, from, -1), (along % 1) * to[3]).slice(0, 3);
}

/**
 * Returns what moves the floaters to a time. On level water that moves their moorings, and `afloat` does the rest.
 * @param {GPUDevice} device @param {Scene} scene @param {Shader} shader It has `Object`.
 * @param {GPUBuffer} objects @param {import("#afloat").Afloat} [afloat]
 * @returns {Promise<(seconds: number) => void>}
 */
export async function loadTracks(device, scene, shader, objects, afloat) {
  const tracks = await Promise.all(scene.tracks.map(async ({ points }) => new Float32Array((await unpack(points)).buffer)));
  return (seconds) => scene.tracks.forEach(({ object, turn, leg_s }, index) => {
    const place = placeAlong(tracks[index], seconds / leg_s);
    if (afloat) return afloat.moor(object, place[0], place[2]);
    const world_from_model = turn.toSpliced(12, 3, ...place);
    const fields = { ...scene.objects[object].fields, world_from_model, model_from_world: invert(world_from_model) };
    device.queue.writeBuffer(objects, object * shader.structs.Object.size_bytes, structBytes(shader.structs.Object, fields));
  });
}
