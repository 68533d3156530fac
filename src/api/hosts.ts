import type { ConnectOptions, ConnectReport } from '../hosts/connect.js';

/** Gives coding agents the registry. With no host named, those that are in use. */
export async function connect(hosts: readonly string[] = [], options: ConnectOptions = {}): Promise<ConnectReport> {
  return (await import('../hosts/connect.js')).connect(hosts, options);
}

/** Undoes `connect`. With no host named, for all. */
export async function disconnect(hosts: readonly string[] = [], options: ConnectOptions = {}): Promise<ConnectReport> {
  return (await import('../hosts/connect.js')).disconnect(hosts, options);
}
