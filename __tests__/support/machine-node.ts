/** The Node that runs npm, which is 20 in CI: the oldest that the command supports. jest itself runs on the runner's 24. */
export const MACHINE_NODE = process.env.npm_node_execpath ?? process.execPath;
