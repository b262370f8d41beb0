// The example workflows with the real OpenTofu and AWS provider, on clusters that run other controllers.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { callerEnv } from '../../testbed/callers.js';
import { deployRoles } from '../../testbed/cloudformation.js';
import { scratchDir } from '../../testbed/processes.js';
import {
  installProgram,
  REPOSITORY_ID,
  runAct,
  runCommand,
  STAND_IN_ACTIONS,
  startGitHub,
  startOpenTofu,
} from '../../testbed/runner/index.js';
import { succeeded, useTestbed } from '../support/scenario.js';

const bed = useTestbed();
let github;
beforeAll(async () => void (github = await startGitHub()));
afterAll(() => github.stop());

/** The numbers of two pull requests. */
const [RUNNING, HUNG] = [7, 8];
const clusterOf = (number) => `pr-${number}-${REPOSITORY_ID}`;

/** The provider would retry each of these for 20 minutes. */
const SHORT_RETRIES = ['"aws_subnet" "public"', '"aws_internet_gateway" "this"']
  .map((resource) => `resource ${resource} {\n timeouts { delete = "5s" }\n}`)
  .join('\n');

const passed = (result) => succeeded({ ...result, log: result.stdout + result.stderr });

const commandsOfTheManual = () =>
  [...readFileSync('docs/destroy-hangs.md', 'utf8').matchAll(/^kubemoor (.+)$/gm)].map(([, words]) => words.split(' '));

/** EC2 goes on listing a terminated instance. */
async function account() {
  const { instances, ...rest } = await bed.cloud.snapshot();
  return { ...rest, instances: Object.entries(instances).filter(([, { state }]) => state !== 'terminated') };
}

/** Has every controller make one of each thing. Returns the ids of those that hold the VPC. */
async function makeEverything(cluster) {
  const { install } = cluster;
  const [lbc, karpenter, cni] = await Promise.all([
    install.loadBalancerController(),
    install.karpenter(),
    install.vpcCni({ named: cluster.name === clusterOf(HUNG) }),
  ]);
  const [pool, , ...loadBalancers] = await Promise.all([
    karpenter.nodePool(),
    cluster.statefulSet(),
    cluster.loadBalancer(),
    cluster.loadBalancer({ type: 'nlb' }),
    lbc.ingress(),
    lbc.ingress({ group: 'shop' }),
    lbc.service(),
    lbc.gateway(),
  ]);
  return {
    loadBalancers: loadBalancers.map(({ name }) => name),
    instances: pool.instanceIds,
    interfaces: await cni.interfaceIds(),
  };
}

/** A user's repository, whose previews run every controller, and an account with the stack of policies/roles.yml. */
async function repository() {
  const { cloud } = bed;
  const [Owner, Repository] = github.repository.split('/');
  const parameters = { Owner, Repository, CreateOidcProvider: 'true', AllowAlsoDelete: 'true' };
  const vars = await deployRoles(cloud, { parameters });
  const { clusters, tofu, folder } = await startOpenTofu(bed, { [clusterOf(HUNG)]: SHORT_RETRIES });
  const cwd = scratchDir('repository');
  cpSync('examples/workflows', join(cwd, '.github/workflows'), { recursive: true });
  const made = {};
  await installProgram(join(cwd, 'scripts/deploy.sh'), async ({ env }) => {
    made[env.CLUSTER] = await makeEverything(clusters.get(env.CLUSTER));
  });

  async function preview(number, action) {
    const result = await runAct({
      workflow: 'examples/workflows/preview.yml',
      event: 'pull_request',
      eventPayload: {
        ...{ action, number, repository: { id: REPOSITORY_ID } },
        pull_request: { number, user: { login: 'example' }, head: { repo: { full_name: github.repository } } },
      },
      env: { ...github.env({ pullRequest: number }), AWS_ENDPOINT_URL: cloud.endpoint, GITHUB_EVENT_PATH: undefined },
      ...{ actions: STAND_IN_ACTIONS, programs: folder, vars, cwd },
    });
    return succeeded(result);
  }
  return { preview, tofu, clusters, made };
}

// Most of the time goes to the provider's fixed waits, so the two clusters share one test and run side by side.
test("destroy.yml leaves nothing; destroy alone fails, and the manual's commands then free the VPC", async () => {
  const { cloud } = bed;
  const { preview, tofu, clusters, made } = await repository();
  // The user makes the role for Karpenter's Nodes, and it stays.
  const elsewhere = await cloud.network();
  for (const number of [RUNNING, HUNG]) await cloud.leftovers(elsewhere, clusterOf(number)).karpenterRole();
  const before = await account();

  async function whileRunning() {
    await preview(RUNNING, 'opened');
    // An Application Load Balancer needs two zones, and an account on the free plan may start only some types.
    const { network, nodes } = clusters.get(clusterOf(RUNNING));
    expect(new Set(network.zones).size).toBe(2);
    expect([...new Set(nodes.flatMap(({ instance }) => instance.type))]).toEqual(['t3.small']);
    const { log } = await preview(RUNNING, 'closed');
    // The job would pass without this step.
    expect(log).toContain('Success - Main Tear down');

    const [controlPlane] = clusters.get(clusterOf(RUNNING)).nodes;
    const deletionOf = (id) =>
      cloud.calls.find(
        ({ action, params, status }) =>
          /^(Delete(LoadBalancer|NetworkInterface)|TerminateInstances)$/.test(action) &&
          status === 200 &&
          Object.values(params).join().includes(id),
      );
    const isAfterInstances = (id) => deletionOf(id).at > deletionOf(controlPlane.instance.id).at;
    const { loadBalancers, instances, interfaces } = made[clusterOf(RUNNING)];
    expect([...loadBalancers, ...instances].filter(isAfterInstances)).toEqual([]);
    expect(interfaces.filter(isAfterInstances)).toEqual(interfaces);
  }

  async function afterHanging() {
    const name = clusterOf(HUNG);
    await preview(HUNG, 'opened');
    const destroy = (...args) =>
      tofu(
        name,
        ['destroy', '-auto-approve', '-var', `cluster_name=${name}`, ...args],
        callerEnv(cloud, ['terraform']),
      );
    // The provider retries a security group for over a minute, whatever its timeout is.
    const { code, stderr } = await destroy('-exclude=aws_security_group.nodes');
    expect([code, stderr]).toEqual([1, expect.stringMatching(/deleting EC2 Subnet .* DependencyViolation/)]);

    const values = { dev: name, 'vpc-0123456789abcdef0': clusters.get(name).network.vpcId };
    const [audit, teardown] = commandsOfTheManual().map((words) => words.map((word) => values[word] ?? word));
    const { stdout } = passed(await runCommand(audit, { env: callerEnv(cloud, ['audit']) }));
    for (const id of Object.values(made[name]).flat()) expect(stdout).toContain(id);
    passed(await runCommand(teardown, { env: callerEnv(cloud, ['teardown', 'also-delete']) }));
    passed(await destroy());
  }

  const ended = await Promise.allSettled([whileRunning(), afterHanging()]);
  for (const { reason } of ended) if (reason) throw reason;
  expect(await account()).toEqual(before);
}, 600_000);
