/** @typedef {number[]} Vector */
/** @typedef {number[]} Matrix Sixteen numbers, column by column. */

const TAU = 2 * Math.PI;
/** @type {Matrix} */
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

/** @type {(x: number, low: number, high: number) => number} */
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
/** @type {(x: number) => number} */
const fract = (x) => x - Math.floor(x);
/** @type {(x: number) => number} */
const roundTiesEven = (x) => (fract(x) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));
/** @type {(a: number, b: number, t: number) => number} */
const lerp = (a, b, t) => a + (b - a) * t;
/** @type {(start: number, end: number, x: number) => number} */
const ramp = (start, end, x) => {
  const t = clamp((x - start) / (end - start), 0, 1);
  return t * t * (3 - 2 * t);
};
/** @type {(degrees: number) => number} */
const radians = (degrees) => (degrees * TAU) / 360;
/** @type {(srgb: number) => number} */
const linearFromSrgb = (srgb) => (srgb <= 0.04045 ? srgb / 12.92 : ((srgb + 0.055) / 1.055) ** 2.4);

/** @type {(a: Vector, b: Vector, times?: number) => Vector} `a + b * times` */
const add = (a, b, times = 1) => a.map((value, i) => value + b[i] * times);
/** @type {(a: Vector, b: Vector) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vector, b: Vector) => Vector} */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Vector) => Vector} */
const normalize = (a) => add([0, 0, 0], a, 1 / (Math.sqrt(dot(a, a)) || 1));
/** @type {(u: number, v: number) => Vector} From the top at v = 0, facing outwards as `Mesh.sheet` winds it. */
const onSphere = (u, v) => {
  const across = Math.sin(Math.PI * v);
  return [across * Math.sin(TAU * u), Math.cos(Math.PI * v), across * Math.cos(TAU * u)];
};

/** @type {(a: Matrix, b: Matrix) => Matrix} */
const multiply = (a, b) =>
  a.map((_, i) => [0, 1, 2, 3].reduce((sum, k) => sum + a[4 * k + (i % 4)] * b[i - (i % 4) + k], 0));

/** @type {(matrix: Matrix) => Matrix} By Gauss-Jordan elimination. */
function invert(matrix) {
  const rows = [0, 4, 8, 12].map((start) => [matrix, IDENTITY].flatMap((half) => half.slice(start, start + 4)));
  for (let i = 0; i < 4; i++) {
    rows.splice(i, 4, ...rows.slice(i).sort((a, b) => Math.abs(b[i]) - Math.abs(a[i])));
    const pivot = rows[i].map((value) => value / rows[i][i]);
    rows.forEach((row, j) => (rows[j] = j === i ? pivot : add(row, pivot, -row[i])));
  }
  return rows.flatMap((row) => row.slice(4));
}

/** @type {(eye: Vector, right: Vector, back: Vector) => Matrix} */
function viewFromWorld(eye, right, back) {
  const axes = [right, cross(back, right), back];
  return [...[0, 1, 2].flatMap((i) => [...axes.map((axis) => axis[i]), 0]), ...axes.map((axis) => -dot(axis, eye)), 1];
}

/** @type {(fov: number, aspect: number, near: number, far: number) => Matrix} Depth is 1 at `near` and 0 at `far`. */
function perspective(fov, aspect, near, far) {
  const [focal, depth] = [1 / Math.tan(fov / 2), near / (far - near)];
  return [focal / aspect, 0, 0, 0, 0, focal, 0, 0, 0, 0, depth, -1, 0, 0, depth * far, 0];
}

/** @type {(halfWidth: number, halfHeight: number, atZero: number, atOne: number) => Matrix} */
function orthographic(halfWidth, halfHeight, atZero, atOne) {
  const depth = 1 / (atZero - atOne);
  return [1 / halfWidth, 0, 0, 0, 0, 1 / halfHeight, 0, 0, 0, 0, depth, 0, 0, 0, depth * atZero, 1];
}

/** @type {(x: number, y: number) => number} From 0 to 1, for whole numbers. */
function random(x, y) {
  let bits = Math.imul(x, 0x9e3779b1) ^ Math.imul(y + 1, 0x85ebca77);
  bits = Math.imul(bits ^ (bits >>> 16), 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
  return (bits >>> 8) / 2 ** 24;
}

/** @type {(x: number, y: number, octaves?: number) => number} From about -1 to 1. */
function noise(x, y, octaves = 3) {
  const [i, j, s, t] = [Math.floor(x), Math.floor(y), ramp(0, 1, fract(x)), ramp(0, 1, fract(y))];
  const value = lerp(lerp(random(i, j), random(i + 1, j), s), lerp(random(i, j + 1), random(i + 1, j + 1), s), t);
  return 2 * value - 1 + (octaves > 1 ? 0.45 * noise(1.6 * x + 1.2 * y + 7, 1.6 * y - 1.2 * x, octaves - 1) : 0);
}
