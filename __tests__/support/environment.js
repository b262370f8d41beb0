// jest gives each test file new modules, so what the files of one worker share must live here, outside them.
// The test bed's values therefore come from another realm: `instanceof` and `toStrictEqual` do not work on them.
import { spawnSync } from 'node:child_process';
import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';
import './compile-once.js';
import './isolate.js';

// In the sandbox, each look-up of a global calls into C++. A constant of the same name is found first, and is quick.
const BUILT_INS = `Array, ArrayBuffer, Boolean, Buffer, Error, Function, JSON, Map, Math, Number, Object, Promise, Reflect,
  RegExp, Set, String, Symbol, TypeError, Uint8Array, WeakMap, isNaN, parseInt`;

// On Linux, this process and its children then wait for their turn when a message comes, and do not cut in at once.
// With some thirty processes on a few cores, that saves many switches between them.
spawnSync('chrt', ['--batch', '--all-tasks', '--pid', '0', String(process.pid)]);

let shared;

async function start() {
  const { tsImport } = await import('tsx/esm/api');
  const { startTestbed } = await tsImport('../../testbed/index.ts', import.meta.url);
  return startTestbed();
}

export default class extends TestEnvironment {
  async setup() {
    await super.setup();
    runInContext(`const { ${BUILT_INS} } = globalThis;`, this.getVmContext());
    // jest asks for 100 frames, and each `expect` records two stacks even when it passes.
    this.global.Error.stackTraceLimit = Error.stackTraceLimit = 15;
    this.global.workersTestbed = () => {
      this.usedTestbed = true;
      return (shared ??= start());
    };
  }

  async teardown() {
    // The sequencer starts the files that use the test bed first, so this worker gets no more of them.
    if (!this.usedTestbed) await shared?.then((bed) => bed.idle({ keepOne: false }), String);
    await super.teardown();
  }
}
