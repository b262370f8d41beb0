import type { V1Node, V1Taint } from '@kubernetes/client-node';
import type { Cloud, Instance, InstanceOptions, Network } from '../cloud/index.js';
import { UNINITIALIZED } from '../standins/ccm/nodes.js';
import type { Machine } from '../standins/index.js';
import { NO_CNI } from '../standins/kubelet/pod-runner.js';
import { hasStatus, type Api } from './api.js';
import type { Distribution } from './distributions.js';

export interface NodeOptions extends Partial<InstanceOptions> {
  role?: 'control-plane' | 'worker';
  /** `private-dns` (the default), `short`, `instance-id`, or else the name itself. */
  name?: string;
  /** `true` is the instance's own, `false` none. Default: the distribution's. */
  providerID?: boolean | string;
  /** Default: true, unless the distribution's own provider has initialized the Node. */
  uninitialized?: boolean;
  /** False: its kubelet is dead. */
  ready?: boolean;
  /** False: no addresses until the CCM sets them. */
  addresses?: boolean;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  taints?: V1Taint[];
  kubeletDir?: string;
  /** False: not on EC2. Or an instance that exists already. */
  instance?: false | Instance;
}

export interface ClusterNode {
  name: string;
  role: 'control-plane' | 'worker';
  instance: Instance | undefined;
}

export interface Site {
  api: Api;
  cloud: Cloud;
  network: Network;
  distribution: Distribution;
  gitVersion: string;
  cni: boolean;
  /** For every instance. */
  tags: Record<string, string>;
  machines: Map<string, Machine>;
}

function readiness(alive: boolean, cni: boolean) {
  if (!alive)
    return { status: 'Unknown', reason: 'NodeStatusUnknown', message: 'Kubelet stopped posting node status.' };
  if (!cni) return { status: 'False', reason: 'KubeletNotReady', message: NO_CNI };
  return { status: 'True', reason: 'KubeletReady', message: 'kubelet is posting ready status' };
}

const NOT_READY = 'node.kubernetes.io/not-ready';

/** A running CCM changes a new Node's taints at the same time, so a conflict is retried. */
async function removeTaint(api: Api, { metadata, spec }: V1Node, key: string): Promise<void> {
  const { name = '', resourceVersion } = metadata ?? {};
  const taints = spec?.taints?.filter((taint) => taint.key !== key);
  try {
    await api.patch('Node', name, { metadata: { resourceVersion }, spec: { taints } });
  } catch (error) {
    const current = hasStatus(error, 409) && (await api.get('Node', name));
    if (!current) throw error;
    await removeTaint(api, current, key);
  }
}

/** Launches a Node's instance and registers it, as its kubelet would. */
export async function joinNode(site: Site, options: NodeOptions, index: number): Promise<ClusterNode> {
  const { api, distribution, cni } = site;
  const { role = 'worker', ready = true, network = site.network, name: style = 'private-dns' } = options;
  const zone = options.zone ?? network.zones[index % network.zones.length];
  const given =
    options.instance ??
    (await site.cloud.instance({ ...options, network, zone, tags: { ...site.tags, ...options.tags } }));
  const instance = given || undefined;
  const styles: Record<string, string | undefined> = {
    'private-dns': instance?.privateDnsName,
    short: instance?.privateDnsName.split('.')[0],
    'instance-id': instance?.id,
  };
  const name = style in styles ? (styles[style] ?? `node-${index}`) : style;
  const ip = instance?.privateIp ?? `192.0.2.${(index % 250) + 1}`;

  const provider = options.uninitialized || options.providerID !== undefined ? undefined : distribution.provider;
  const own = `aws:///${instance?.zone}/${instance?.id}`;
  const byProvider = provider === 'aws' ? own : provider && `${provider}://${name}`;
  const providerID = options.providerID === true ? own : options.providerID || byProvider;
  const controlPlane = role === 'control-plane';
  const taints = [...(options.taints ?? [])];
  if (options.uninitialized ?? !provider) taints.push({ key: UNINITIALIZED, value: 'true', effect: 'NoSchedule' });
  if (controlPlane && distribution.taintsControlPlane)
    taints.push({ key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' });
  if (!ready || !cni) taints.push({ key: ready ? NOT_READY : 'node.kubernetes.io/unreachable', effect: 'NoSchedule' });
  const labels = {
    ...{ 'kubernetes.io/hostname': name.slice(0, 63), 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64' },
    ...(provider && { 'node.kubernetes.io/instance-type': provider === 'aws' ? instance?.type : provider }),
    ...(provider === 'aws' && {
      'topology.kubernetes.io/zone': instance?.zone,
      'topology.kubernetes.io/region': instance?.region,
    }),
    ...distribution.labels,
    ...(controlPlane && distribution.controlPlaneLabels),
    ...options.labels,
  } as Record<string, string>;
  const annotations = {
    'volumes.kubernetes.io/controller-managed-attach-detach': 'true',
    ...distribution.annotations,
    ...options.annotations,
  };
  const capacity = { cpu: '8', memory: '32Gi', pods: '110', 'ephemeral-storage': '50Gi' };
  const addresses = Object.entries({ InternalIP: ip, Hostname: name }).map(([type, address]) => ({ type, address }));

  const kubeletDir = options.kubeletDir ?? distribution.kubeletDir ?? '/var/lib/kubelet';
  site.machines.set(name, {
    name,
    ip,
    instance,
    kubeletDir,
    alive: ready,
    ports: new Map(),
    sockets: new Map(),
    drivers: new Map(),
  });
  const node = await api.create<V1Node>({
    kind: 'Node',
    metadata: { name, labels, annotations },
    spec: { providerID, taints, podCIDR: `10.${244 + (index >> 8)}.${index % 256}.0/24` },
    status: {
      capacity,
      allocatable: capacity,
      addresses: options.addresses === false ? [] : addresses,
      conditions: [
        { type: 'Ready', ...readiness(ready, cni), lastHeartbeatTime: new Date(), lastTransitionTime: new Date() },
      ],
      nodeInfo: {
        kubeletVersion: site.gitVersion + distribution.versionSuffix,
        osImage: distribution.osImage,
        operatingSystem: 'linux',
        architecture: 'amd64',
      },
    },
  });
  const ownerReferences = [{ apiVersion: 'v1', kind: 'Node', name, uid: node.metadata?.uid ?? '' }];
  await Promise.all([
    // Admission adds this taint, for the node lifecycle controller to take off.
    !taints.some(({ key }) => key === NOT_READY) && removeTaint(api, node, NOT_READY),
    api.create({ kind: 'CSINode', metadata: { name, ownerReferences }, spec: { drivers: [] } }),
    api.create({
      kind: 'Lease',
      metadata: { name, namespace: 'kube-node-lease', ownerReferences },
      spec: { holderIdentity: name, leaseDurationSeconds: 40 },
    }),
  ]);
  return { name, role, instance };
}
