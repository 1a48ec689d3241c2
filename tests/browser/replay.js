// What test_suite.py does in the page, with the files of record.c.
import { createBuffer, loadKernel, readBuffer, requestDevice } from "./weft.js";

const device = await requestDevice();
const fromHex = (text) => Uint8Array.from(text.match(/../g) ?? [], (pair) => parseInt(pair, 16));
const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** The errors of WGSL's validation, which has the uniformity analysis. */
export async function validate(stem) {
  const code = await (await fetch(`${stem}.wgsl`)).text();
  const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
  return messages.filter((m) => m.type === "error").map((m) => `${m.lineNum}: ${m.message}`);
}

/** Runs a recorded dispatch, and gives the bytes of each binding afterwards. */
export async function replay(stem) {
  const kernel = await loadKernel(device, `${stem}.wgsl`);
  const run = await (await fetch(`${stem}.run`)).json();
  const { buffers, images, values } = kernel.reflection;
  const given = {};
  for (const { names, offset, count, stride } of values.filter(({ buffer }) => !buffer && run.push)) {
    given[names.at(-1)] = fromHex(run.push).slice(offset, offset + count * stride).buffer;
  }
  const made = run.before.map(({ name, element, bytes, extents }) => {
    const entry = [...buffers, ...images].find(({ names }) => names.includes(name));
    if (!entry) {
      if (values.some(({ names }) => names.includes(name))) given[name] = fromHex(bytes).buffer;
      return null;
    }
    const buffer = createBuffer(device, fromHex(bytes), entry.minSize);
    const [width, height, depth] = extents ?? [];
    const value = extents ? { buffer, width, height, depth } : buffer;
    if (entry.element === undefined) given[name] = value;
    else (given[name] ??= [])[element] = value;
    return buffer;
  });
  await kernel.dispatch(run.groups, given);
  return Promise.all(made.map(async (buffer) => buffer && toHex(await readBuffer(device, buffer))));
}
