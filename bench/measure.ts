import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Report } from '../src/report/report.js';
import { callerEnv } from '../testbed/callers.js';
import type { Call, Cloud } from '../testbed/cloud/index.js';
import type { Cluster } from '../testbed/index.js';
import { scratchDir } from '../testbed/processes.js';
import { startChild } from '../testbed/runner/child.js';
import { baseEnv } from '../testbed/runner/environment.js';
import { startAction, type Env } from '../testbed/runner/index.js';
import { toolsPath } from '../testbed/tools/index.js';

const AWS_CONDITIONS = { latencyMs: 50, rateLimits: true };
const PROBE = new URL('usage-probe.js', import.meta.url);

type Mode = Exclude<string, 'setup-secret'>;
type Inputs = Record<string, string | number | boolean>;

export interface StepRun {
  /** From the start of the process to its end. */
  seconds: number;
  cpuSeconds: number;
  peakMb: number;
  /** Its own AWS requests, without the controllers'. */
  calls: Call[];
  report: Report;
}

export const isOurs = ({ caller }: Call): boolean => caller === 'caller';

export const targetOf = ({ name, kubeconfigPath }: Cluster): Inputs => ({
  'cluster-name': name,
  kubeconfig: kubeconfigPath,
});

export async function timed<T>(work: () => Promise<T>): Promise<T & { seconds: number }> {
  const began = performance.now();
  return { ...(await work()), seconds: (performance.now() - began) / 1000 };
}

/** The environment that has a step write down its CPU time and peak memory, for `usageOf`. */
export const usageEnv = (...nodeOptions: string[]) => ({
  NODE_OPTIONS: [`--import=${PROBE.href}`, ...nodeOptions].join(' '),
  BENCH_USAGE_FILE: join(scratchDir('usage'), 'usage.json'),
});

export const usageOf = ({ BENCH_USAGE_FILE }: ReturnType<typeof usageEnv>) =>
  JSON.parse(readFileSync(BENCH_USAGE_FILE, 'utf8')) as Pick<StepRun, 'cpuSeconds' | 'peakMb'>;

/** Starts a step that must pass, under the shipped policy of its mode. */
export function startStep(cloud: Cloud, mode: Mode, inputs: Inputs, onLog?: (line: string) => void) {
  Object.assign(cloud.conditions, AWS_CONDITIONS);
  cloud.clearCalls();
  const env = { ...callerEnv(cloud, [mode]), ...usageEnv() };
  const step = startAction<Report>({ inputs: { mode, timeout: '4m', ...inputs }, env, onLog });
  const result = timed(() => step.result).then(({ code, log, report, seconds }): StepRun => {
    if (code !== 0 || !report) throw new Error(`The ${mode} step ended with ${code}:\n${log.slice(-6000)}`);
    return { ...usageOf(env), seconds, report, calls: cloud.calls.filter(isOurs) };
  });
  return { kill: step.kill, result };
}

export const runStep = (cloud: Cloud, mode: Mode, inputs: Inputs): Promise<StepRun> =>
  startStep(cloud, mode, inputs).result;

/** Times a shell script that has the AWS CLI and kubectl, under the same policy and conditions as a step. */
export async function runScript(cloud: Cloud, mode: Mode, script: string, more: Env = {}): Promise<number> {
  Object.assign(cloud.conditions, AWS_CONDITIONS);
  const base = await baseEnv();
  const PATH = [toolsPath('bench'), base.PATH].join(delimiter);
  const options = { env: { ...base, ...callerEnv(cloud, [mode]), PATH, AWS_PAGER: '', ...more }, cwd: scratchDir() };
  const run = async (text: string): Promise<number> => {
    const { code, stderr, seconds } = await timed(() => startChild('sh', ['-ec', text], options).result);
    if (code !== 0) throw new Error(`The script ended with ${code}:\n${stderr}`);
    return seconds;
  };
  // The first start of each reads it from disk, which the script should not pay for.
  await run('aws sts get-caller-identity; kubectl version --client');
  return run(script);
}
