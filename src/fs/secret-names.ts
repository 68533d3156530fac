import { basename } from 'node:path';

const SECRET =
  /^\.(?:git|hg|svn|jj|ssh|aws|azure|gnupg|docker|kube|config|direnv|npmrc|yarnrc(?:\.yml)?|pypirc|netrc|pgpass|s3cfg|boto|my\.cnf|dev\.vars|mcp\.json|claude\.json)$|^\.env|^\..*(?:secret|token|credential|passw|key(?!bind|board|map|word)|auth(?!ors?$)|cookie|history|session|private|\.env|\.local\b)/i;

const SECRET_SAMPLE = /[._-](?:example|sample|template|dist|defaults)(?:\.\w+)?$/i;

/** Dot files that hold credentials or a tool's private state. They are never installed, copied or read. */
export function isSecretName(name: string): boolean {
  return name.startsWith('.') && SECRET.test(name) && !SECRET_SAMPLE.test(name);
}

/** As `isSecretName`, for a whole path with `/`. A committed `.mcp.json` is only a list of servers, so it passes. */
export function isSecretPath(path: string): boolean {
  return path.split('/').some((name) => isSecretName(name) && name !== '.mcp.json');
}

/** Folders that hold nothing but credentials. Others, such as `.config`, are also where people keep skills. */
export function isSecretFolder(name: string): boolean {
  return /^\.(?:ssh|aws|azure|gnupg|docker|kube|secrets?|credentials)$/i.test(name);
}

const KEY_FILE =
  /\.(?:env|key|p12|pfx|ppk|jks|keystore|tfstate)$|^id_(?:rsa|dsa|ecdsa|ed25519)$|^(?:credentials|secrets?|service[-_]account.*|client_secret.*)\.(?:json|ya?ml|toml)$|(?:key|private).*\.pem$/i;

/** Files with no dot in front that are named like keys. */
export function isKeyFile(path: string): boolean {
  return KEY_FILE.test(basename(path)) && !/example|sample|template/i.test(basename(path));
}
