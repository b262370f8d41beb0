import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cleanEnv, scratchDir } from '../processes.js';
import { ensureTools, tool } from '../tools/index.js';

const V8_FLAGS = [
  // A step ends before optimized code or a garbage collection pays for itself.
  ...['--max-opt=1', '--single-threaded', '--initial-old-space-size=200'],
  ...['--min-semi-space-size=64', '--max-semi-space-size=64'],
  // The compile cache holds only what is compiled as a file loads.
  '--no-lazy',
  // src/index.ts sets these, and V8 discards cached code once a flag has changed.
  ...['--semi-space-growth-factor=1', '--heap-growing-percent=100'],
];

/** Of the modules that every step loads, those that Node supports in a snapshot. */
const PRELOADED = [
  'assert',
  'crypto',
  'dns',
  'fs/promises',
  'net',
  'os',
  'stream/promises',
  'timers/promises',
  'v8',
  'zlib',
];

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

async function install(): Promise<string> {
  await ensureTools();
  const folder = scratchDir('node');
  const [preload, script] = [join(folder, 'preload.js'), join(folder, 'node')];
  // Unlike the runner's Node, conda-forge's has no start-up snapshot, and compiles Node's own modules in every run.
  const flags = [...V8_FLAGS, '--snapshot-blob', join(folder, 'snapshot.blob')];
  writeFileSync(preload, PRELOADED.map((name) => `require('node:${name}');`).join('\n'));
  await promisify(execFile)(tool('node'), [...flags, '--build-snapshot', preload], { env: cleanEnv() });
  // dash would drop variables such as INPUT_CLUSTER-NAME.
  // The path of bash is written out, since a test may give a step a PATH without it.
  const { stdout: bash } = await promisify(execFile)('bash', ['-c', 'printf %s "$BASH"'], { env: cleanEnv() });
  const command = [tool('node'), ...flags].map(quoted).join(' ');
  const lines = [
    `#!${bash}`,
    // act asks this once for each job, and would then start the actions without this script.
    `if [[ $* == *'-e console.log(process.execPath)' ]]; then echo "$0"; exit; fi`,
    `export NODE_COMPILE_CACHE=${quoted(join(folder, 'compile-cache'))}`,
    `exec ${command} "$@"`,
  ];
  writeFileSync(script, `${lines.join('\n')}\n`, { mode: 0o755 });
  return script;
}

let installed: Promise<string> | undefined;

/** The path of a `node` that starts the runner's version for less CPU. It is not for measuring time or memory. */
export const quickNode = (): Promise<string> => (installed ??= install());
