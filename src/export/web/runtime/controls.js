// The parameters' widgets, and the pointer's hold on the camera.

import { add, clamp, cross, linearFromSrgb, radians, scale } from "#math";
import { placeOf } from "#view";

/** @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, properties: object, parent: Element) => HTMLElementTagNameMap[Tag]} */
const element = (tag, properties, parent) => parent.appendChild(Object.assign(document.createElement(tag), properties));

/** @type {(number: number) => string} */
const hex = (number) => Math.round(255 * clamp(number, 0, 1)).toString(16).padStart(2, "0");

/** @typedef {(field: HTMLInputElement) => unknown} WithField */

/** @type {(parameters: Parameter[]) => number[][]} What `frameUniform` reads. */
export function uniformsOf(parameters) {
  const uniforms = [];
  for (const { value, control, uniform } of parameters) {
    uniforms[uniform] = value.map((number, i) => (control === "color" && i < 3 ? linearFromSrgb(number) : number));
  }
  return uniforms;
}

/**
 * Adds a picker, a switch or sliders that edit `parameter.value`.
 * @type {(parameter: Parameter, parent: Element, changed: () => void) => () => void} Returns what shows the value anew.
 */
export function addControl(parameter, parent, changed) {
  const { name, value, control } = parameter;
  const row = element("div", { className: "parameter" }, parent);
  element("span", { textContent: name }, row);
  /** @type {{field: HTMLInputElement, show: WithField}[]} */
  const shows = [];
  /** @type {(properties: object, show: WithField, edit: WithField) => void} */
  const input = (properties, show, edit) => {
    const field = element("input", { ariaLabel: name, ...properties }, row);
    field.oninput = () => {
      edit(field);
      shows.filter((other) => other.field !== field).forEach((other) => other.show(other.field));
      changed();
    };
    shows.push({ field, show });
  };
  const hasPicker = control === "color" && value.length >= 3;
  if (hasPicker) {
    input(
      { type: "color" },
      (field) => (field.value = "#" + value.slice(0, 3).map(hex).join("")),
      (field) => Uint8Array.fromHex(field.value.slice(1)).forEach((byte, i) => (value[i] = byte / 255)),
    );
  }
  const reach = control === "color" ? 1 : 2 * Math.max(...value.map(Math.abs)) || 1;
  const min = Math.min(parameter.min ?? (Math.min(...value) < 0 || (value.length > 1 && !hasPicker) ? -reach : 0), ...value);
  const max = Math.max(parameter.max ?? Math.max(reach, min + reach), ...value);
  for (let i = hasPicker ? 3 : 0; i < value.length; i++) {
    /** @type {WithField} */
    const show = (field) => (field.value = String(Number(value[i].toPrecision(4))));
    /** @type {WithField} */
    const edit = (field) => Number.isFinite(field.valueAsNumber) && (value[i] = field.valueAsNumber);
    if (control === "toggle") {
      input({ type: "checkbox" }, (field) => (field.checked = value[i] >= 0.5), (field) => (value[i] = Number(field.checked)));
    } else {
      input({ type: "range", min, max, step: "any" }, show, edit);
      input({ type: "number", step: "any" }, show, edit);
    }
  }
  const showAll = () => shows.forEach(({ field, show }) => show(field));
  showAll();
  return showAll;
}

/** @type {(canvas: HTMLCanvasElement, camera: Camera, lowestDeg: number, changed: () => void) => void} */
export function addOrbit(canvas, camera, lowestDeg, changed) {
  /** @type {Map<number, Vector>} */
  const pointers = new Map();
  const [nearest_m, farthest_m] = [Math.min(1, camera.distance_m / 4), Math.max(400, 4 * camera.distance_m)];
  /** @type {(factor: number) => number} */
  const zoom = (factor) => (camera.distance_m = clamp(camera.distance_m / factor, nearest_m, farthest_m));
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
  };
  canvas.onpointermove = (event) => {
    const [before, now] = [pointers.get(event.pointerId), [event.clientX, event.clientY]];
    if (!before) return;
    const [right, down] = add(now, before, -1).map((pixels) => pixels / canvas.clientHeight);
    const other = pointers.values().find((point) => point !== before);
    pointers.set(event.pointerId, now);
    if (other) {
      zoom(Math.hypot(...add(now, other, -1), 1) / Math.hypot(...add(before, other, -1), 1));
    } else if (event.buttons & 6 || event.shiftKey) {
      const [axes, heightM] = [placeOf(camera), 2 * camera.distance_m * Math.tan(radians(camera.fov_deg) / 2)];
      const slide = add(scale(axes.right, right), cross(axes.right, [0, 1, 0]), down / Math.max(axes.back[1], 0.35));
      camera.target = add(camera.target, slide, -heightM);
    } else {
      camera.yaw_deg -= 180 * right;
      camera.pitch_deg = clamp(camera.pitch_deg + 120 * down, Math.min(lowestDeg, camera.pitch_deg), 90);
    }
    changed();
  };
  /** @type {(event: WheelEvent) => void} */
  const scroll = (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / (event.deltaMode ? 20 : 700)));
    changed();
  };
  canvas.addEventListener("wheel", scroll, { passive: false });
}
