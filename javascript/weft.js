// Runs what `weft compile KERNEL --target wgsl --reflect FILE` writes, through WebGPU.
// docs/browser.md is the manual.

const LIMITS = [
  "maxBufferSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "maxComputeWorkgroupSizeY",
  "maxComputeWorkgroupSizeZ",
  "maxComputeWorkgroupStorageSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
];

/** Opens a device with the adapter's highest limits for compute. */
export async function requestDevice(options = {}) {
  const adapter = await globalThis.navigator?.gpu?.requestAdapter(options);
  if (!adapter) throw new Error("WebGPU is not available; it needs https or localhost");
  const requiredLimits = Object.fromEntries(LIMITS.map((name) => [name, adapter.limits[name]]));
  return adapter.requestDevice({ requiredLimits });
}

const roundUp = (size, unit) => Math.ceil(size / unit) * unit;

function bytesOf(data) {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  throw new TypeError("a buffer is made from a size in bytes, a typed array or an ArrayBuffer");
}

/** Makes a buffer of `contents`, or of that many zero bytes, padded to whole words. */
export function createBuffer(device, contents, leastSize = 0) {
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const bytes = typeof contents === "number" ? null : bytesOf(contents);
  const buffer = device.createBuffer({
    size: roundUp(Math.max(bytes ? bytes.length : contents, leastSize), 4),
    usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST,
    mappedAtCreation: bytes !== null,
  });
  if (bytes) {
    new Uint8Array(buffer.getMappedRange()).set(bytes);
    buffer.unmap();
  }
  return buffer;
}

/** Awaits `work()`, and throws the error that WebGPU would only have logged for it. */
async function checked(device, work) {
  device.pushErrorScope("validation");
  let result, scope;
  try {
    result = work();
  } finally {
    scope = device.popErrorScope();
  }
  const error = await scope;
  if (error) throw new Error(error.message);
  return result;
}

/** Gives a buffer's contents, after all work that has been submitted. */
export async function readBuffer(device, buffer, Type = Uint8Array) {
  const { MAP_READ, COPY_DST } = GPUBufferUsage;
  const copy = device.createBuffer({ size: buffer.size, usage: MAP_READ | COPY_DST });
  try {
    await checked(device, () => {
      const encoder = device.createCommandEncoder();
      encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size);
      device.queue.submit([encoder.finish()]);
    });
    await copy.mapAsync(GPUMapMode.READ);
    return new Type(copy.getMappedRange().slice(0));
  } finally {
    copy.destroy();
  }
}

function setBfloat16(view, at, value) {
  const [bits] = new Uint32Array(new Float32Array([value]).buffer);
  const rounded = (bits + 0x7fff + ((bits >>> 16) & 1)) >>> 16;
  view.setUint16(at, Number.isNaN(value) ? 0x7fc0 : rounded, true);
}

function setScalar(view, at, type, value, name) {
  if (!["number", "bigint", "boolean"].includes(typeof value)) {
    throw new TypeError(`${name} takes numbers`);
  }
  if (type === "bf16") return setBfloat16(view, at, Number(value));
  if (type[0] === "f") return view[`setFloat${type.slice(1)}`](at, Number(value), true);
  const bits = { bool: 32, bool8: 8 }[type] ?? Number(type.slice(1));
  const whole = Number.isInteger(Number(value)) ? BigInt(value) : null;
  if (whole === null || whole !== BigInt[type[0] === "i" ? "asIntN" : "asUintN"](bits, whole)) {
    throw new RangeError(`${name} is ${type}, which cannot hold ${value}`);
  }
  return bits === 64
    ? view.setBigUint64(at, whole, true)
    : view[`setUint${bits}`](at, Number(whole), true);
}

function setValue(view, { names: [name], type, offset, count, stride }, value) {
  if (value instanceof ArrayBuffer) {
    if (value.byteLength > count * stride) throw new RangeError(`${name} has too many bytes`);
    new Uint8Array(view.buffer).set(new Uint8Array(value), offset);
    return;
  }
  const scalars = typeof value === "object" && value?.length !== undefined ? [...value] : [value];
  if (scalars.length !== count) {
    throw new RangeError(`${name} takes ${count} of ${type}, not ${scalars.length}`);
  }
  scalars.forEach((scalar, n) => setScalar(view, offset + n * stride, type, scalar, name));
}

/** The argument for an entry of the reflection, by any of its names. */
function find(given, { names, element }, required = true) {
  const value = given[names.find((name) => Object.hasOwn(given, name))];
  if (element !== undefined && value !== undefined && !Array.isArray(value)) {
    throw new TypeError(`${names[0]} takes an array`);
  }
  const found = element === undefined ? value : value?.[element];
  if (found === undefined && required) {
    throw new TypeError(`${names[0]}${element === undefined ? "" : `[${element}]`} is not given`);
  }
  return found;
}

function toGrid(counts) {
  const grid = typeof counts === "number" ? [counts] : [...counts];
  if (grid.length > 3 || !grid.every((count) => Number.isInteger(count) && count >= 0)) {
    throw new RangeError(`a grid is up to three counts, not ${counts}`);
  }
  return [grid[0], grid[1] ?? 1, grid[2] ?? 1];
}

const bindingsOf = ({ buffers, arguments: block }) => (block ? [...buffers, block] : buffers);

class Kernel {
  #layouts;
  #names;
  #variables = new Map(); // CUDA's `__device__` and `__constant__` variables

  constructor(device, reflection, pipeline, layouts) {
    Object.assign(this, { device, reflection, pipeline });
    this.#layouts = layouts;
    const { buffers, values, images, unused } = reflection;
    this.#names = new Set([buffers, values, images, unused].flat().flatMap(({ names }) => names));
    for (const entry of buffers.filter(({ initial }) => initial)) {
      const size = Math.max(entry.size, entry.minSize);
      this.#variables.set(entry, createBuffer(device, new Uint32Array(entry.initial), size));
    }
  }

  /** Packs the values of a uniform buffer, or with no name those of the block of arguments. */
  #pack(given, size, name) {
    const values = this.reflection.values.filter(({ buffer }) => buffer === name);
    const ends = values.map(({ offset, count, stride }) => offset + count * stride);
    const view = new DataView(new ArrayBuffer(Math.max(size, ...ends)));
    const defaults = name ? null : this.reflection.defaults;
    new Uint8Array(view.buffer).set(defaults ?? []);
    for (const entry of values) {
      const value = find(given, entry, !defaults);
      if (value !== undefined) setValue(view, entry, value);
    }
    for (const entry of name ? [] : this.reflection.images) {
      const { buffer, offset = 0, width, height = 1, depth = 1 } = find(given, entry);
      const size = width * height * depth * entry.texelSize;
      if (!(size <= buffer?.size - offset)) {
        throw new TypeError(`${entry.names[0]} takes { buffer, width, height } of ${entry.format}`);
      }
      const extents = { ...entry, type: "u32", count: 3, stride: 4 };
      setValue(view, extents, [height && depth ? width : 0, height, depth]);
    }
    return view.buffer;
  }

  #resourceFor(entry, given, temporary) {
    const number = entry.names?.at(-1);
    const packs = !number || this.reflection.values.some(({ buffer }) => buffer === number);
    const value =
      (number && find(given, entry, !packs && !entry.initial)) ??
      (packs ? this.#pack(given, entry.minSize, number) : this.#variables.get(entry));
    if (value instanceof GPUBuffer) return { buffer: value };
    if (value?.buffer instanceof GPUBuffer) {
      return { buffer: value.buffer, offset: value.offset, size: value.size };
    }
    if (entry.type === "storage" || !(ArrayBuffer.isView(value) || value instanceof ArrayBuffer)) {
      throw new TypeError(`${entry.names[0]} takes a GPUBuffer`);
    }
    temporary.push(createBuffer(this.device, value, entry.type === "uniform" ? entry.minSize : 0));
    return { buffer: temporary.at(-1) };
  }

  /** Adds a dispatch to a compute pass. Returns the buffers that it made for the arguments, which
   * may be destroyed once the pass is submitted. */
  encode(pass, groups, given = {}) {
    const grid = toGrid(groups);
    const unknown = Object.keys(given).find((name) => !this.#names.has(name));
    if (unknown !== undefined) {
      const known = [...this.#names].filter((name) => !/^\d/.test(name));
      throw new TypeError(`the kernel has no ${unknown}; it has ${known.join(", ")}`);
    }
    const temporary = [];
    const entries = this.#layouts.map(() => []);
    for (const entry of bindingsOf(this.reflection)) {
      const resource = this.#resourceFor(entry, given, temporary);
      entries[entry.group].push({ binding: entry.binding, resource });
    }
    pass.setPipeline(this.pipeline);
    this.#layouts.forEach((layout, group) => {
      pass.setBindGroup(group, this.device.createBindGroup({ layout, entries: entries[group] }));
    });
    pass.dispatchWorkgroups(...grid);
    return temporary;
  }

  /** Submits a dispatch at once. The promise tells only whether it was accepted. */
  dispatch(groups, given) {
    return checked(this.device, () => {
      const encoder = this.device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      const temporary = this.encode(pass, groups, given);
      pass.end();
      this.device.queue.submit([encoder.finish()]);
      temporary.forEach((buffer) => buffer.destroy());
    });
  }

  /** The same, with `threads` rounded up to whole groups. */
  async dispatchThreads(threads, given) {
    const size = this.reflection.workgroupSize;
    const groups = toGrid(threads).map((count, axis) => Math.ceil(count / size[axis]));
    return this.dispatch(groups, given);
  }
}

/** Makes a kernel from WGSL text and its parsed reflection. */
export async function createKernel(device, code, reflection, label = "") {
  if (reflection?.version !== 1) throw new Error("this is no reflection that weft.js knows");
  const groups = [];
  for (const { group, binding, type, minSize } of bindingsOf(reflection)) {
    const buffer = { type, minBindingSize: minSize };
    (groups[group] ??= []).push({ binding, visibility: GPUShaderStage.COMPUTE, buffer });
  }
  const [layouts, layout, module] = await checked(device, () => {
    const made = Array.from(groups, (entries = []) => device.createBindGroupLayout({ entries }));
    const all = device.createPipelineLayout({ bindGroupLayouts: made });
    return [made, all, device.createShaderModule({ label, code })];
  });
  const compute = { module, entryPoint: reflection.entryPoint };
  const pipeline = await device.createComputePipelineAsync({ label, layout, compute });
  return new Kernel(device, reflection, pipeline, layouts);
}

/** Fetches a kernel. By default its reflection is beside it, as NAME.json for NAME.wgsl. */
export async function loadKernel(device, url, reflectionUrl) {
  const urls = [url, reflectionUrl ?? String(url).replace(/\.wgsl(?=$|[?#])/, ".json")];
  const [code, json] = await Promise.all(
    urls.map(async (each) => {
      const response = await fetch(each);
      if (!response.ok) throw new Error(`cannot fetch ${each}: status ${response.status}`);
      return response.text();
    }),
  );
  return createKernel(device, code, JSON.parse(json), String(url));
}
