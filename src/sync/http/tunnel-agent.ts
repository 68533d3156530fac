import { once } from 'node:events';
import type { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import { HttpsProxyAgent } from 'https-proxy-agent';

/**
 * Gives a request its tunnel only after the TLS handshake. Node 24 drops a socket that has unread bytes at that moment,
 * and through a quick proxy the server's part of the handshake is already there.
 */
export class TunnelAgent extends HttpsProxyAgent<string> {
  override async connect(...[request, options]: Parameters<HttpsProxyAgent<string>['connect']>): Promise<Socket> {
    const socket = await super.connect(request, options);
    if (!(socket instanceof TLSSocket) || request.destroyed) return socket;
    // The request does not own the socket yet, so its end would leave a stalled handshake open.
    const abandon = (): unknown => socket.destroy(new Error('the request was abandoned'));
    request.once('abort', abandon);
    await once(socket, 'secureConnect').finally(() => request.off('abort', abandon));
    return socket;
  }
}
