const NO_WEBGPU = "This page draws its water with WebGPU, which this browser does not offer.\n" +
  "Open it in a current Chrome, Edge, Safari or Firefox, from a file, from localhost or over https.";
const MOST_PIXELS = 5e6;

/** @type {(id: string) => HTMLElement} */
const byId = (id) => document.getElementById(id);
const canvas = document.querySelector("canvas");

/** @type {(text: string) => void} Only the first message stays: later ones follow from it. */
function fail(text) {
  if (canvas.hidden) return;
  byId("message").textContent = text;
  canvas.hidden = byId("panel").hidden = true;
}

/** @returns {Promise<{set: (name: string, ...numbers: number[]) => void, pause: (seconds?: number) => Promise<void>}>} */
async function start() {
  const data = JSON.parse(byId("data").textContent);
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error(NO_WEBGPU);
  const limits = ["maxSampledTexturesPerShaderStage", "maxSamplersPerShaderStage"];
  const device = await adapter.requestDevice({ requiredLimits: Object.fromEntries(limits.map((name) => [name, adapter.limits[name]])) });
  device.onuncapturederror = ({ error }) => fail(`The graphics device refused to draw this water.\n${error.message}`);
  device.lost.then(({ message }) => fail(`The graphics device was lost. Reload the page.\n${message}`));
  const context = canvas.getContext("webgpu");
  context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat(), alphaMode: "premultiplied" });

  const isSoftware = adapter.info?.isFallbackAdapter;
  const renderer = new Renderer(device, data);
  await renderer.load(isSoftware ? 1 : 8);
  const [camera, parameters] = structuredClone([data.scene.camera, data.parameters]);
  let [seconds, isPaused, isStale] = [0, matchMedia("(prefers-reduced-motion)").matches, true];
  // Drawing more pixels than the screen has smooths the edges. A slow device draws fewer.
  let density = isSoftware || renderer.isFlat ? devicePixelRatio : Math.max(devicePixelRatio, 1.5);

  const changed = () => (isStale = true);
  const draw = () => {
    const sides = [canvas.clientWidth || 1, canvas.clientHeight || 1];
    const most = Math.min(Math.sqrt(MOST_PIXELS / (sides[0] * sides[1])), device.limits.maxTextureDimension2D / Math.max(...sides));
    const [width, height] = sides.map((side) => Math.ceil(side * Math.min(density, most) - 1e-6));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    renderer.draw(context.getCurrentTexture(), camera, uniformsOf(parameters), seconds);
    isStale = false;
    return device.queue.onSubmittedWorkDone();
  };
  const setPaused = (paused) => (byId("pause").textContent = (isPaused = paused) ? "Play" : "Pause");

  const shows = parameters.map((parameter) => addControl(parameter, byId("parameters"), changed));
  const set = (name, ...numbers) => {
    const index = parameters.findIndex((parameter) => parameter.name === name);
    const value = parameters[index]?.value;
    if (!value) throw new Error(`There is no parameter named ${name}`);
    if (![1, value.length].includes(numbers.length) || !numbers.every(Number.isFinite)) throw new Error(`${name} takes ${value.length} numbers`);
    value.forEach((_, i) => (value[i] = numbers[i] ?? numbers[0]));
    shows[index]();
    changed();
  };
  if (!renderer.isFlat) addOrbit(canvas, camera, data.manifest.geometry === "plane" ? 1 : -90, changed);
  canvas.classList.toggle("flat", (byId("hint").hidden = renderer.isFlat));
  new ResizeObserver(changed).observe(canvas);
  setPaused(isPaused);
  byId("description").textContent = data.description;
  byId("pause").onclick = () => setPaused(!isPaused);
  byId("reset").onclick = () => {
    data.parameters.forEach(({ name, value }) => set(name, ...value));
    Object.assign(camera, data.scene.camera);
    changed();
  };
  Object.assign(byId("panel"), { hidden: canvas.hidden, open: innerWidth > 700 });

  let [lastMs, slowFrames, inFlight] = [performance.now(), 0, 0];
  const tick = (nowMs) => {
    if (canvas.hidden) return;
    if (!isPaused) seconds += clamp((nowMs - lastMs) / 1000, 0, 0.25);
    lastMs = nowMs;
    if (inFlight < 2 && (!isPaused || isStale)) {
      inFlight++;
      draw().then(() => {
        inFlight--;
        slowFrames = performance.now() - nowMs > 50 ? slowFrames + 1 : 0;
        if (slowFrames > 10 && density > 0.7) [density, slowFrames] = [0.8 * density, 0];
      });
    }
    requestAnimationFrame(tick);
  };
  requestAnimationFrame(tick);

  const pause = (at = seconds) => {
    seconds = at;
    setPaused(true);
    return draw();
  };
  return { set, pause };
}

window.water = start();
window.water.catch((error) => fail(error.message));
