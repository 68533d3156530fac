import { memoize } from '../cache/memo.js';
import type { ClientName } from '../workspace/host-table.js';
import type { Workspace } from '../workspace/workspace.js';
import { tiersOf } from './host-paths.js';
import type { Connection } from './settings/read-connection.js';

export function connectionOf(name: ClientName, workspace: Workspace): Promise<Connection> {
  const hosts = tiersOf(name, workspace);
  return memoize(workspace.cacheFolder, ['connection', hosts.map(({ mcp }) => mcp.path), name], async (recorder) => {
    const { readConnection } = await import('./settings/read-connection.js');
    return readConnection(hosts, workspace, recorder);
  });
}
