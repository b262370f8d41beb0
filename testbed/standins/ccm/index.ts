import { hasStatus } from '../../cluster/api.js';
import { messageOf } from '../../cluster/informer.js';
import { objectPath } from '../../cluster/kinds.js';
import { lead, watch, wrapped } from '../controller.js';
import { flag, type Container, type Program } from '../world.js';
import { initializeNodes, removeLostNodes } from './nodes.js';
import { initProvider } from './provider.js';
import { keepRoutes } from './routes.js';
import { serveLoadBalancers } from './services.js';

async function serveHealth(container: Container): Promise<void> {
  const port = Number(flag(container, 'secure-port') ?? 10258);
  if (port === 0) return;
  try {
    container.listen(port);
  } catch (error) {
    wrapped('failed to create listener')(error);
  }
  if (flag(container, 'authentication-skip-lookup') === 'true') return;
  await container.api.get('ConfigMap', 'kube-system/extension-apiserver-authentication').catch((error) => {
    if (hasStatus(error, 401, 403))
      throw new Error(`unable to load configmap based request-header-client-ca-file: ${messageOf(error)}`);
  });
}

/** The container, with the identity that one of its controllers acts as. */
async function actingAs(container: Container, name: string): Promise<Container> {
  if (flag(container, 'use-service-account-credentials') !== 'true') return container;
  const { api, signal } = container;
  const key = `kube-system/${name}`;
  if (!(await api.get('ServiceAccount', key)))
    await api.create({ kind: 'ServiceAccount', metadata: { namespace: 'kube-system', name } });
  const { status } = await api.request<{ status: { token: string } }>(
    'POST',
    `${objectPath('ServiceAccount', key)}/token`,
    {},
  );
  return { ...container, api: api.as(status.token, signal) };
}

export const cloudControllerManager: Program = async (container) => {
  if (flag(container, 'cloud-provider') !== 'aws')
    throw new Error('Cloud provider could not be initialized: unknown cloud provider');
  await serveHealth(container);
  const provider = await initProvider(container).catch(
    wrapped('Cloud provider could not be initialized: could not init cloud provider "aws"'),
  );
  const namespace = flag(container, 'leader-elect-resource-namespace') ?? 'kube-system';
  const lease = `${namespace}/${flag(container, 'leader-elect-resource-name') ?? 'cloud-controller-manager'}`;
  const keepLeading = flag(container, 'leader-elect') === 'false' ? undefined : await lead(container, lease);
  // All that follows can kill a CCM that has long been Ready. The provider makes a client of its own first.
  await actingAs(container, 'aws-cloud-provider');

  const chosen = (flag(container, 'controllers') ?? '*')
    .split(',')
    .map((name) => name.replace(/(-lb)?-controller$/, '').replace('node-route', 'route'));
  const runs = (name: string) => chosen.includes(name) || (chosen.includes('*') && !chosen.includes(`-${name}`));
  const routes = runs('route') && flag(container, 'configure-cloud-routes') !== 'false';
  const cidr = flag(container, 'cluster-cidr') ?? '';
  if (routes && !/^[\da-f.:]+\/\d+(,|$)/.test(cidr)) {
    throw new Error(
      `error running controllers: failed to parse cidr value:"${cidr}" with error:invalid CIDR address: ${cidr}`,
    );
  }

  void keepLeading?.();
  const nodes = await watch(container, 'Node');
  if (runs('cloud-node')) initializeNodes(await actingAs(container, 'node-controller'), provider, nodes);
  if (runs('cloud-node-lifecycle')) removeLostNodes(await actingAs(container, 'node-controller'), provider, nodes);
  if (routes) keepRoutes(await actingAs(container, 'route-controller'), provider, nodes, cidr);
  if (runs('service'))
    serveLoadBalancers(
      await actingAs(container, 'service-controller'),
      provider,
      nodes,
      await watch(container, 'Service'),
    );
};
