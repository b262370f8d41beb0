import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { runCommand, startGitHub, type GitHub } from '../../testbed/runner/index.js';
import { buildFrontEnds, scripted } from '../support/front-ends.js';
import { MACHINE_NODE } from '../support/machine-node.js';

let directory: string;
let github: GitHub;
beforeAll(async () => void ([directory, github] = await Promise.all([buildFrontEnds(), startGitHub()])));
beforeEach(() => github.reset());
afterAll(() => github.stop());

const comment = (headline: string, env: object, ...flags: string[]) =>
  runCommand(['check', '--cluster-name', 'a', '--comment', ...flags], {
    directory,
    node: MACHINE_NODE,
    env: { ...scripted({ report: { headline } }), ...env },
  });

test.each([
  [undefined, 'github-actions[bot]'],
  ['person', 'example'],
  ['app', 'example-app[bot]'],
] as const)('the token of %s updates the comment of %s, and no copy of it', async (tokenOf, login) => {
  const env = github.env({ pullRequest: 7, tokenOf });
  await comment('First.', env);
  const [own] = github.comments.splice(0);
  const others = ['github-actions[bot]', 'example', 'example-app[bot]', 'example-app'].filter((name) => name !== login);
  for (const name of others) github.addComment(7, own.body, name);
  github.comments.push(own);

  expect(await comment('Second.', env)).toMatchObject({ code: 0, stderr: expect.not.stringContaining('Could not') });
  expect(github.comments.map(({ user, body }) => [user.login, body.includes('Second.')])).toEqual([
    ...others.map((name) => [name, false]),
    [login, true],
  ]);
});

test('--github-token wins over the variable, and is in neither the comment nor the JSON', async () => {
  const { GITHUB_TOKEN: token } = github.env({ tokenOf: 'person' });
  const { stdout } = await comment(
    `It is ${token}.`,
    github.env({ pullRequest: 7 }),
    '--github-token',
    token,
    '--json',
  );
  expect(github.comments).toMatchObject([{ user: { login: 'example' }, body: expect.not.stringContaining('person') }]);
  expect(JSON.parse(stdout).headline).toBe('It is ***.');
});

test.each([
  [{ pullRequest: 7, readOnly: true }, {}, 'pull-requests: write'],
  [{ pullRequest: 7 }, { GITHUB_TOKEN: undefined }, 'GITHUB_TOKEN'],
  [{}, {}, '(event push) does not belong to a pull request'],
  [{}, { GITHUB_EVENT_NAME: undefined, GITHUB_EVENT_PATH: undefined }, 'only in a GitHub Actions workflow'],
])('a comment that cannot be written leaves the verdict as it is (%j, %j)', async (job, env, cause) => {
  const result = await comment('Done.', { ...github.env(job), ...env });
  expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining(cause) });
  expect(github.comments).toEqual([]);
});
