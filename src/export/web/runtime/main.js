// The page: its device, its clock and its panel.

import { addControl, addOrbit, uniformsOf } from "#controls";
import { clamp } from "#math";
import { loadRenderer } from "#renderer";

const NO_WEBGPU = "This page draws its water with WebGPU, which this browser does not offer.\n" +
  "Open it in a current Chrome, Edge, Safari or Firefox, from a file, from localhost or over https.";
const MOST_PIXELS = 5e6;

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const [canvas] = document.getElementsByTagName("canvas");

/** @type {(text: string) => void} Only the first message stays: later ones follow from it. */
function fail(text) {
  if (canvas.hidden) return;
  byId("message").textContent = text;
  canvas.hidden = byId("panel").hidden = true;
}

/** @typedef {{set: (name: string, ...numbers: number[]) => void, pause: (seconds?: number) => Promise<void>}} Handle */

/** @type {(frameUniform: FrameUniform) => Promise<Handle>} */
async function run(frameUniform) {
  /** @type {Data} */
  const data = JSON.parse(byId("data").textContent);
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error(NO_WEBGPU);
  const { maxSampledTexturesPerShaderStage, maxSamplersPerShaderStage } = adapter.limits;
  const device = await adapter.requestDevice({ requiredLimits: { maxSampledTexturesPerShaderStage, maxSamplersPerShaderStage } });
  device.onuncapturederror = ({ error }) => fail(`The graphics device refused to draw this water.\n${error.message}`);
  device.lost.then(({ message }) => fail(`The graphics device was lost. Reload the page.\n${message}`));
  const context = /** @type {GPUCanvasContext} */ (canvas.getContext("webgpu"));
  context.configure({ device, format: "rgba8unorm", usage: GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT, alphaMode: "premultiplied" });

  const [isSoftware, isFlat] = [Boolean(adapter.info?.isFallbackAdapter), data.manifest.geometry === "flat"];
  // Drawing more pixels than the screen has smooths the edges. A slow device draws fewer.
  let density = isSoftware || isFlat ? devicePixelRatio : Math.max(devicePixelRatio, 1.5);
  const drawFrame = await loadRenderer(device, data, frameUniform, { height_px: density * (canvas.clientHeight || screen.height), isSoftware });
  const [camera, parameters] = [structuredClone(data.scene.camera), structuredClone(data.parameters)];
  let [seconds, isPaused, isStale, showsStill] = [0, matchMedia("(prefers-reduced-motion)").matches, true, false];

  const changed = () => (isStale = true);
  /** @type {(isStill: boolean) => Promise<void>} */
  const draw = (isStill) => {
    const sides = [canvas.clientWidth || 1, canvas.clientHeight || 1];
    const most = Math.min(Math.sqrt(MOST_PIXELS / (sides[0] * sides[1])), device.limits.maxTextureDimension2D / Math.max(...sides));
    const [width, height] = sides.map((side) => Math.ceil(side * Math.min(density, most) - 1e-6));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    drawFrame({ target: context.getCurrentTexture(), camera, uniforms: uniformsOf(parameters), seconds, isStill });
    [isStale, showsStill] = [false, isStill];
    return device.queue.onSubmittedWorkDone();
  };
  /** @type {(paused: boolean) => void} */
  const setPaused = (paused) => {
    isPaused = paused;
    byId("pause").textContent = paused ? "Play" : "Pause";
  };

  const shows = parameters.map((parameter) => addControl(parameter, byId("parameters"), changed));
  /** @type {Handle["set"]} */
  const set = (name, ...numbers) => {
    const index = parameters.findIndex((parameter) => parameter.name === name);
    const value = parameters[index]?.value;
    if (!value) throw new Error(`There is no parameter named ${name}`);
    if (![1, value.length].includes(numbers.length) || !numbers.every(Number.isFinite)) throw new Error(`${name} takes ${value.length} numbers`);
    value.forEach((_, i) => (value[i] = numbers[i] ?? numbers[0]));
    shows[index]();
    changed();
  };
  if (!isFlat) addOrbit(canvas, camera, data.manifest.geometry === "plane" ? 1 : -90, changed);
  canvas.classList.toggle("flat", (byId("hint").hidden = isFlat));
  new ResizeObserver(changed).observe(canvas);
  setPaused(isPaused);
  byId("title").textContent = data.manifest.title;
  byId("description").textContent = data.description;
  byId("pause").onclick = () => setPaused(!isPaused);
  byId("reset").onclick = () => {
    data.parameters.forEach(({ name, value }) => set(name, ...value));
    Object.assign(camera, data.scene.camera);
    changed();
  };
  Object.assign(byId("panel"), { hidden: canvas.hidden, open: innerWidth > 700 });

  let [lastMs, slowFrames, inFlight] = [performance.now(), 0, 0];
  /** @type {(nowMs: number) => void} */
  const tick = (nowMs) => {
    if (canvas.hidden) return;
    if (!isPaused) seconds += clamp((nowMs - lastMs) / 1000, 0, 0.25);
    lastMs = nowMs;
    const isLive = !isPaused || isStale;
    if (isLive ? inFlight < 2 : inFlight === 0 && !showsStill) {
      inFlight++;
      draw(!isLive).then(() => {
        inFlight--;
        slowFrames = isLive && performance.now() - nowMs > 50 ? slowFrames + 1 : 0;
        if (slowFrames > 10 && density > 0.7) [density, slowFrames] = [0.8 * density, 0];
      });
    }
    requestAnimationFrame(tick);
  };
  requestAnimationFrame(tick);

  const pause = (at = seconds) => {
    seconds = at;
    setPaused(true);
    return draw(true);
  };
  return { set, pause };
}

/** @type {(frameUniform: FrameUniform) => void} Sets `window.water`. */
export function start(frameUniform) {
  Object.assign(window, { water: run(frameUniform) }).water.catch((error) => fail(error.message));
}
