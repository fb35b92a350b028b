import { loadBinary } from './binary.js';
import { AirlockError } from './error.js';

export type Kernel = 'scalar' | 'avx2' | 'avx512' | 'neon';

interface KernelFunctions {
  supportedKernels(): Kernel[];
  activeKernel(): Kernel;
  forceKernel(name: string): boolean;
}

let loaded: KernelFunctions | undefined;

/** The native addon, loaded on first use. Each caller names the functions that it needs. */
export function addon<Functions>(): Functions {
  loaded ??= load();
  return loaded as Functions;
}

/** The vector kernels that this CPU runs, slowest first. */
export function supportedKernels(): Kernel[] {
  return addon<KernelFunctions>().supportedKernels();
}

export function activeKernel(): Kernel {
  return addon<KernelFunctions>().activeKernel();
}

/** Switches the whole process, for comparing kernels. Users set AIRLOCK_KERNEL instead. */
export function forceKernel(name: Kernel): void {
  force(addon<KernelFunctions>(), name);
}

function force(native: KernelFunctions, name: string): void {
  if (native.forceKernel(name)) return;
  const supported = native.supportedKernels().join(', ');
  throw new AirlockError('unsupported_kernel', `AIRLOCK_KERNEL is "${name}", but this CPU runs only: ${supported}.`);
}

function load(): KernelFunctions {
  const native = loadBinary<KernelFunctions>();
  const forced = process.env.AIRLOCK_KERNEL?.trim().toLowerCase();
  if (forced) force(native, forced);
  return native;
}
