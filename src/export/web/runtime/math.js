/** @type {Matrix} */
export const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

/** @type {(x: number, low: number, high: number) => number} */
export const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
/** @type {(degrees: number) => number} */
export const radians = (degrees) => (degrees * Math.PI) / 180;
/** @type {(srgb: number) => number} */
export const linearFromSrgb = (srgb) => (srgb <= 0.04045 ? srgb / 12.92 : ((srgb + 0.055) / 1.055) ** 2.4);

/** @type {(a: Vector, times: number) => Vector} */
export const scale = (a, times) => a.map((value) => value * times);
/** @type {(a: Vector, b: Vector, times?: number) => Vector} `a + b * times` */
export const add = (a, b, times = 1) => a.map((value, i) => value + b[i] * times);
/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(offset: Vector) => Matrix} */
export const translation = (offset) => IDENTITY.toSpliced(12, 3, ...offset);

/** @type {(a: Matrix, b: Matrix) => Matrix} */
export const multiply = (a, b) =>
  a.map((_, i) => [0, 1, 2, 3].reduce((sum, k) => sum + a[4 * k + (i % 4)] * b[i - (i % 4) + k], 0));

/** @type {(matrix: Matrix) => Matrix} By Gauss-Jordan elimination. */
export function invert(matrix) {
  const rows = [0, 4, 8, 12].map((start) => [matrix, IDENTITY].flatMap((half) => half.slice(start, start + 4)));
  for (let i = 0; i < 4; i++) {
    rows.splice(i, 4, ...rows.slice(i).toSorted((a, b) => Math.abs(b[i]) - Math.abs(a[i])));
    const pivot = scale(rows[i], 1 / rows[i][i]);
    rows.forEach((row, j) => (rows[j] = j === i ? pivot : add(row, pivot, -row[i])));
  }
  return rows.flatMap((row) => row.slice(4));
}
