import { describe, expect, test } from '@jest/globals';
import { assess } from '../../src/checks/assess.js';
import { config, node, readyNode, survey } from '../survey/builder.js';

const fixOf = (code, world, inputs = {}) =>
  assess(config(inputs), survey(world)).findings.find((finding) => finding.code === code)?.fix;

const SNAP = '/var/snap/microk8s';

describe.each([
  {
    name: 'k3s',
    version: 'v1.33.4+k3s1',
    external: ['/etc/rancher/k3s/config.yaml', 'kubelet-arg: ["cloud-provider=external"]'],
    providerOff: ['--disable-cloud-controller', '--disable=servicelb', '--kubelet-arg=cloud-provider=external'],
  },
  {
    name: 'RKE2',
    version: 'v1.33.4+rke2r1',
    external: ['/etc/rancher/rke2/config.yaml', 'kubelet-arg: ["cloud-provider=external"]'],
    providerOff: ['"cloud-provider-name: external"', '"disable-cloud-controller: true"'],
  },
  {
    name: 'k0s',
    version: 'v1.33.4+k0s',
    kubeletDir: '/var/lib/k0s/kubelet',
    external: ['--enable-cloud-provider'],
    providerOff: ['without --enable-k0s-cloud-provider'],
  },
  {
    name: 'Talos',
    marks: { status: { nodeInfo: { osImage: 'Talos (v1.11.2)' } } },
    external: ['cluster.externalCloudProvider.enabled'],
    providerOff: ['cluster.externalCloudProvider.manifests'],
  },
  {
    name: 'MicroK8s',
    marks: { labels: { 'microk8s.io/cluster': 'true' } },
    kubeletDir: `${SNAP}/common/var/lib/kubelet`,
    external: [`--cloud-provider=external to ${SNAP}/current/args/kubelet`],
    providerOff: ['--provider-id'],
  },
])('on $name', ({ version = 'v1.33.4', marks = {}, kubeletDir = '/var/lib/kubelet', external, providerOff }) => {
  test("the driver gets the distribution's kubelet directory", () => {
    expect(assess(config(), survey({ version, nodes: [node(1, marks)] })).choices).toMatchObject({ kubeletDir });
  });

  test('the fix for a kubelet without the external provider names its setting', () => {
    const fix = fixOf('node-not-external', { version, nodes: [node(1, { ...marks, taints: [] })] });
    for (const setting of external) expect(fix).toContain(setting);
  });

  test("the fix for another provider's ID names the settings that turn that provider off", () => {
    const nodes = [readyNode(1, { ...marks, providerID: 'other://node-a' })];
    const fix = fixOf('provider-id-foreign', { version, nodes }, { ccm: true });
    for (const setting of providerOff) expect(fix).toContain(setting);
  });
});

test('on EKS, the driver gets the usual kubelet directory, and the fix for ccm: true is to turn it off', () => {
  const world = { version: 'v1.33.5-eks-1', nodes: [readyNode(1)] };
  expect(assess(config(), survey(world)).choices).toMatchObject({ kubeletDir: '/var/lib/kubelet' });
  expect(fixOf('addon-foreign', world, { ccm: true })).toContain('set ccm to false');
});
