// Builds with ASan and UBSan, and runs what was built.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { serializeRules } from '../lib/json/screen-rules/serialize.js';
import { passes } from './passes.js';
import { dictionaryFor, writeSeeds } from './seeds.js';

const OUT = resolve('build', 'fuzz');
const CONFIG = 'RelWithDebInfo';
const COMPILER = 'clang++';

function build(target: string): void {
  const cmakeJs = createRequire(import.meta.url).resolve('cmake-js/bin/cmake-js');
  const words = [cmakeJs, 'build', '--out', OUT, '--config', CONFIG, '--target', target, '--CDAIRLOCK_FUZZ=ON'];
  words.push('--parallel', `${availableParallelism()}`, '--log-level', 'warn');
  if (passes(process.execPath, words, { CXX: COMPILER })) return;
  console.error('The build failed. It needs Linux, CMake, clang and its sanitizer runtimes (Debian: libclang-rt-dev).');
  process.exit(2);
}

/** The corpus that a run grows is kept for the next, beside any input that failed. */
export function fuzzNative(target: string, seconds: number): boolean {
  build(`fuzz_${target}`);
  const corpus = join(OUT, 'corpus', target);
  const [rulesFile, dictionary] = [join(OUT, 'screen.rules'), `${corpus}.dict`];
  const rules = serializeRules();
  writeSeeds(target, corpus);
  writeFileSync(rulesFile, rules);
  writeFileSync(dictionary, dictionaryFor(target, rules));
  const options = [`-max_total_time=${seconds}`, `-dict=${dictionary}`, `-artifact_prefix=${corpus}-`];
  options.push(
    '-max_len=4096',
    '-timeout=25',
    '-rss_limit_mb=2048',
    '-verbosity=0',
    '-print_funcs=0',
    '-print_final_stats=1',
  );
  const seed = process.env.AIRLOCK_FUZZ_SEED;
  if (seed !== undefined) options.push(`-seed=${seed}`, '-runs=6000');
  return passes(join(OUT, `fuzz_${target}`), [...options, corpus], { AIRLOCK_FUZZ_RULES: rulesFile });
}

export function checkAddon(): boolean {
  build('airlock');
  const runtime = `libclang_rt.asan-${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}.so`;
  return passes(process.execPath, ['--expose-gc', '--test-reporter=spec', join('fuzz', 'addon.mjs')], {
    AIRLOCK_ADDON: join(OUT, CONFIG, 'airlock.node'),
    // Node is not built with ASan, so the runtime has to be loaded ahead of it.
    LD_PRELOAD: execFileSync(COMPILER, [`-print-file-name=${runtime}`], { encoding: 'utf8' }).trim(),
    // Node leaves memory behind at exit, so leaks are found by growth. ASan's store of freed blocks would hide that.
    ASAN_OPTIONS: 'detect_leaks=0:quarantine_size_mb=16:malloc_context_size=5',
  });
}
