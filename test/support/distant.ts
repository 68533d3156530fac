import { generateKeyPairSync, sign } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { createServer, get } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { temporaryFolder } from './sandbox.js';

/** A reserved name, which never resolves. */
export const DISTANT = 'skills.invalid';

/**
 * Makes a loopback server look like one on another machine. A CLI that runs with `env` reaches it as `DISTANT`, over
 * http or https, through a proxy on loopback. `urls` lists what was asked for in that way.
 */
export async function distant(server) {
  const urls = [];
  const forward = (request, response) => {
    const url = new URL(request.url, `https://${request.headers.host}`);
    urls.push(url.href);
    get(server.url + url.pathname, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
  };
  const { key, cert } = selfSigned(DISTANT);
  const secure = createSecureServer({ key, cert }, forward);
  const proxy = createServer(forward).on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    secure.emit('connection', socket);
  });
  await new Promise((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    proxy.closeAllConnections();
    proxy.close();
  });
  const trusted = join(temporaryFolder(), 'trusted.pem');
  writeFileSync(trusted, cert);
  const address = `http://127.0.0.1:${proxy.address().port}`;
  return {
    urls,
    env: { HTTP_PROXY: address, HTTPS_PROXY: address, NO_PROXY: '127.0.0.1', NODE_EXTRA_CA_CERTS: trusted },
  };
}

/** A new key and the smallest X.509 certificate for it. Node can sign one, but has no call that builds one. */
function selfSigned(host) {
  const der = (tag, ...parts) => {
    const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
    const length = content.length < 128 ? [content.length] : [0x81, content.length];
    return Buffer.concat([Buffer.from([tag, ...length]), content]);
  };
  const [INTEGER, BITS, OID, TEXT, TIME, SEQUENCE, SET] = [0x02, 0x03, 0x06, 0x0c, 0x17, 0x30, 0x31];
  const ed25519 = der(SEQUENCE, der(OID, [43, 101, 112]));
  const commonName = der(SEQUENCE, der(SET, der(SEQUENCE, der(OID, [85, 4, 3]), der(TEXT, host))));
  const validity = der(SEQUENCE, der(TIME, '000101000000Z'), der(TIME, '491231000000Z'));

  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const keyInfo = publicKey.export({ type: 'spki', format: 'der' });
  const fields = der(SEQUENCE, der(INTEGER, [1]), ed25519, commonName, validity, commonName, keyInfo);
  const certificate = der(SEQUENCE, fields, ed25519, der(BITS, [0], sign(null, fields, privateKey)));
  return {
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
    cert: `-----BEGIN CERTIFICATE-----\n${certificate.toString('base64').replace(/.{64}(?=.)/g, '$&\n')}\n-----END CERTIFICATE-----\n`,
  };
}
