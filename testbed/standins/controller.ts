// What every Kubernetes controller does: lead, watch, retry and post events.
import { randomUUID } from 'node:crypto';
import { hasStatus } from '../cluster/api.js';
import { Informer, messageOf, pause } from '../cluster/informer.js';
import { keyOf, KINDS, nameOf, objectPath, type Kind, type Kinds, type KubeObject } from '../cluster/kinds.js';
import { flag, onEnd, type Container } from './world.js';

type Owner = Pick<Container, 'api' | 'signal' | 'log'>;

export const watch = <K extends Kind>(owner: Owner, kind: K) => new Informer(kind, owner).synced;

/** Repeats until `attempt` gives a value. Throws only when `signal` ends. */
export async function until<T>(
  signal: AbortSignal,
  everyMs: number,
  attempt: () => T | undefined | Promise<T | undefined>,
): Promise<T> {
  for (;;) {
    signal.throwIfAborted();
    const value = await attempt();
    if (value) return value;
    await pause(everyMs, signal);
  }
}

/** Elections run five times as fast as the real ones, whose Lease lasts 15 s and is renewed every 2 s. */
const LEASE_SECONDS = 3;
const FIRST_RENEWAL_MS = 2;
const RENEW_EVERY_MS = 400;
/** Only the first renewals are awaited. The later ones come less often, which saves the API server many writes. */
const QUICK_RENEWALS = 4;
const RENEW_LATER_EVERY_MS = 1000;
/** Enough for a new pod to be Ready before it leads. A test can ask for the Lease's whole duration. */
const HANDOVER_MS = 500;

const microTime = (at = Date.now()) => new Date(at).toISOString().replace('Z', '000Z');

/**
 * Waits to hold a Lease, and returns when it was taken and what renews it.
 * @param handoverMs how long the Lease of a holder that has died keeps the next one waiting
 */
async function acquire(container: Container, key: string, handoverMs: number) {
  const { api, signal, world, pod, machine } = container;
  const [namespace, name] = key.split('/');
  container.log(`attempting to acquire leader lease ${key}...`);
  await until(signal, 25, () => !world.leases.has(key) && world.leases.add(key));
  onEnd(signal, () => setTimeout(() => world.leases.delete(key), handoverMs).unref());
  const holderIdentity = `${pod.spec?.hostNetwork ? machine.name.split('.')[0] : nameOf(pod)}_${randomUUID()}`;
  let acquiredAt = 0;
  let lease = await until(signal, 500, async () => {
    try {
      const now = microTime((acquiredAt = Date.now()));
      const spec = { holderIdentity, leaseDurationSeconds: LEASE_SECONDS, acquireTime: now, renewTime: now };
      const found = await api.get('Lease', key);
      return await (found
        ? api.request<Kinds['Lease']>('PUT', objectPath('Lease', key), { ...found, spec })
        : api.create<Kinds['Lease']>({ kind: 'Lease', metadata: { namespace, name }, spec }));
    } catch (error) {
      container.log(`error retrieving resource lock ${key}: ${messageOf(error)}`);
    }
  });
  container.log(`successfully acquired lease ${key}`);
  const renew = async (at?: number): Promise<void> => {
    try {
      const renewed = { ...lease, spec: { ...lease.spec, renewTime: microTime(at) } };
      lease = await api.request('PUT', objectPath('Lease', key), renewed);
    } catch (error) {
      container.log(`Failed to update lock: ${messageOf(error)}`);
    }
  };
  return { acquiredAt, renew };
}

/**
 * Waits to hold a Lease and renews it at once, as the real election does. The function that it returns goes on renewing
 * for as long as the container runs; call it once start-up can no longer fail. A real start-up is over long before the
 * second renewal, but here only the election is sped up, and on a busy machine one request can outlast an interval.
 */
export async function lead(container: Container, key: string): Promise<() => Promise<void>> {
  const { signal, world } = container;
  const { acquiredAt, renew } = await acquire(container, key, world.faults.leaseHandoverMs ?? HANDOVER_MS);
  await renew(acquiredAt + FIRST_RENEWAL_MS);
  return async () => {
    for (let renewals = 0; !signal.aborted; renewals++) {
      await pause(renewals < QUICK_RENEWALS ? RENEW_EVERY_MS : RENEW_LATER_EVERY_MS, signal);
      if (!signal.aborted) await renew();
    }
  };
}

/** The leader election of a CSI sidecar, which is off unless asked for. Nothing reads its Lease, so it is not renewed. */
export async function leadSidecar(container: Container, name: string): Promise<void> {
  if (flag(container, 'leader-election') !== 'true') return;
  const namespace = flag(container, 'leader-election-namespace') ?? container.pod.metadata?.namespace;
  await acquire(container, `${namespace}/${name}`, 0);
}

/** Syncs each object when it changes, one call at a time for each, and retries failures. Returns "sync them all again". */
export function reconcile<K extends Kind>(
  owner: Owner,
  informer: Informer<K>,
  sync: (object: Kinds[K]) => Promise<unknown>,
): () => void {
  const busy = new Set<string>();
  const dirty = new Set<string>();
  const enqueue = async (key: string) => {
    dirty.add(key);
    if (busy.has(key)) return;
    busy.add(key);
    for (let failures = 0; dirty.delete(key) && !owner.signal.aborted;) {
      try {
        const object = informer.get(key);
        if (object) await sync(object);
      } catch (error) {
        dirty.add(key);
        const stale = hasStatus(error, 404, 409);
        if (!stale && !owner.signal.aborted) owner.log(`error syncing '${key}': ${messageOf(error)}, requeuing`);
        await pause(stale ? 30 : Math.min(250 * 2 ** failures++, 4000), owner.signal);
      }
    }
    busy.delete(key);
  };
  const syncAll = () => informer.all().forEach((object) => void enqueue(keyOf(object)));
  informer.onChange((key) => void enqueue(key));
  syncAll();
  return syncAll;
}

export type Recorder = (
  object: KubeObject,
  type: 'Normal' | 'Warning',
  reason: string,
  message: string,
) => Promise<void>;

/** Posts events about objects of one kind. A repeat raises the count of the first. */
export function recorder({ api, log }: Omit<Owner, 'signal'>, component: string, kind: Kind): Recorder {
  const posted = new Map<string, { name: string; count: number }>();
  return async (object, type, reason, message) => {
    const { name, namespace, uid } = object.metadata ?? {};
    const id = `${uid} ${reason} ${message}`;
    const event = posted.get(id) ?? { name: `${name}.${randomUUID().slice(0, 8)}`, count: 0 };
    posted.set(id, event);
    const metadata = { name: event.name, namespace: namespace ?? 'default' };
    const seen = { count: ++event.count, lastTimestamp: new Date() };
    const involvedObject = { apiVersion: KINDS.get(kind)?.apiVersion, kind, name, namespace, uid };
    const first = { involvedObject, type, reason, message, source: { component }, firstTimestamp: new Date() };
    await (
      seen.count > 1
        ? api.patch('Event', keyOf({ metadata }), seen)
        : api.create({ kind: 'Event', metadata, ...first, ...seen })
    ).catch((error) => log(`Server rejected event (will not retry!): ${messageOf(error)}`));
  };
}

/** Adds or removes a finalizer, if that changes anything. */
export async function setFinalizer(
  api: Owner['api'],
  kind: Kind,
  object: KubeObject,
  finalizer: string,
  wanted: boolean,
): Promise<void> {
  const { finalizers: current = [], resourceVersion } = object.metadata ?? {};
  if (current.includes(finalizer) === wanted) return;
  const finalizers = wanted ? [...current, finalizer] : current.filter((other) => other !== finalizer);
  await api.patch(kind, keyOf(object), { metadata: { finalizers, resourceVersion } });
}

/** Puts `prefix` before the message of a failure, as Go's wrapped errors do. */
export const wrapped =
  (prefix: string) =>
  (cause: unknown): never => {
    throw new Error(`${prefix}: ${messageOf(cause)}`, { cause });
  };
