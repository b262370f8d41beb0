import { expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import { parseArguments } from '../../src/cli/arguments.js';
import { validateKubeadm } from './tools.js';

const guide = readFileSync('docs/kubeadm.md', 'utf8');
const configs = [...guide.matchAll(/```yaml\n(.*?)```/gs)].map(([, config]) => config);

test("kubeadm accepts the guide's configuration, which gives the flag to the right components", async () => {
  for (const config of configs) expect(await validateKubeadm(config)).toMatchObject({ code: 0, stdout: 'ok\n' });
  const external = expect.arrayContaining([{ name: 'cloud-provider', value: 'external' }]);
  const documents = configs.flatMap((config) => parseAllDocuments(config).map((document) => document.toJS()));
  expect(documents).toMatchObject([
    { kind: 'InitConfiguration', nodeRegistration: { kubeletExtraArgs: external } },
    { kind: 'ClusterConfiguration', controllerManager: { extraArgs: external } },
    { kind: 'JoinConfiguration', nodeRegistration: { kubeletExtraArgs: external } },
  ]);
  expect(documents[1].apiServer.extraArgs).toBeUndefined();
});

test.each([0, 1])('kubeadm refuses configuration %d with a misspelt field', async (index) => {
  const broken = configs[index].replace('kubeletExtraArgs', 'kubeletArgs');
  expect(await validateKubeadm(broken)).toMatchObject({ code: 1, stderr: expect.stringContaining('kubeletArgs') });
});

test("the guide's commands are valid", () => {
  const commands = [...guide.matchAll(/kubemoor (\w+ --[^`#\n]+)/g)].map(([, words]) => words.trim().split(' '));
  expect(commands.map((words) => parseArguments(words).problems)).toEqual([[], [], []]);
});
