import { once } from '../util/collections.js';
import type { Finding } from './fact.js';
import { finding } from './fact.js';
import type { Statement } from './text-facts.js';

// A host counts where something contacts it. A link, a namespace or an address in a message does not.

const URL_HOST =
  /\b(?:https?|wss?|ftp|ssh):\/\/(?:[^\s/@"'`]{1,200}@)?((?:[a-z\d-]{1,63}\.){1,8}[a-z\d-]{1,63})(?![\w.-]{0,3}[{$<*])/gi;
const NETWORK_COMMAND =
  /(?:(?<![\w./-])|(?<=bin\/))(?:curl|wget|iwr|irm|Invoke-WebRequest|Invoke-RestMethod|git(?: -[Cc] \S{1,100})? (?:clone|fetch|pull|push|remote add|submodule add)|(?:pip3?|uv pip|npm|cargo|gem) install|helm repo add|kubectl (?:apply|create)|uvx|npx)(?:\.exe)?\s/i;
const NETWORK_CALL =
  /\b(?:fetch|axios(?:\.\w{1,8})?|got|ky|urlopen|urlretrieve|Request|NewRequest\w{0,12}|WebSocket|EventSource|DownloadString|DownloadFile|goto|read_csv|(?:requests|httpx|https?|session|client|reqwest|driver)(?:\.|::)(?:get|post|put|patch|delete|head|request|stream))\s?\(/i;
const IN_CALL = new RegExp(`${NETWORK_CALL.source}[^,()]{0,60}(?:["'](?:GET|POST|PUT|DELETE)["'],[^,()]{0,8})?$`, 'i');
/** `curl example.net/x`, `ssh me@example.net` and `nc example.net 80`. */
const BARE_HOST =
  /(?<![\w./-])(?:(?:curl|wget)(?:\s{1,3}(?:-[fsSLkqv]{1,6}|-q?O-|-[fsSL]{0,4}[oX]\s[^\s-]\S{0,80})){0,4}\s{1,3}["']?|HTTPS?Connection\(["']|(?:nc|ncat|telnet|ssh)(?:\s{1,3}-\w{1,4}){0,3}\s{1,3}|(?:ssh|scp|sftp|rsync|git clone)\s[^@\n|;]{0,120}?\w@)((?:[a-z\d-]{1,63}\.){1,8}(?:[a-z]{2,24}|\d{1,3}))(?![\w.@-])/gi;
/** Most lines have none of these, and this tells so far sooner than the pattern above. */
const BARE_HOST_HINT = /curl|wget|Connection\(|(?:nc|ncat|telnet|ssh|scp|sftp|rsync|clone)\s/i;
const ASSIGNS_ADDRESS =
  /^\s{0,40}(?:(?:export|const|let|var|local|readonly|final|static|private)\s){0,3}["'$]?([\w.]{1,60})["']?(?::\s?\w{1,20})?\s{0,20}:?[=:]\s{0,3}(?:[\w.]{1,40}\(["'][\w]{1,60}["'],\s?|[\w.]{1,60}\s(?:\|\||\?\?|or)\s)?[fr]?["'`]?(?:\$\{\w{1,60}:-)?$/;
const ADDRESS_NAME = /url|uri|endpoint|api|base|host|server|webhook|mirror/i;
const NOT_CONTACTED =
  /doc(?!ker)|help|home|schema|namespace|refer|redirect|callback|image|logo|avatar|licen[cs]e|website|html_|return|success|cancel/i;
const LOCAL = /^(?:127\.|0\.0\.0\.0$)|\.(?:localhost|local)$/;
const COMMENT = /^\s*(?:#|\/\/|\*|\/\*|REM\s)/;
const MESSAGE =
  /^\s*(?:echo|printf?|console\.\w+|log(?:ger|ging)?[._]?\w*|raise|throw|Write-Host)\b(?!.*(?:&&|;)\s*(?:curl|wget)\b)[^|`]*$/;

/** `statements` are one script or one block of code. */
export function hostsInCode(statements: readonly Statement[]): Finding[] {
  const code = statements.filter(
    ({ text }) =>
      !COMMENT.test(text) && (!MESSAGE.test(text.slice(0, 2000)) || text.includes('$(') || NETWORK_CALL.test(text)),
  );
  const usesNetwork = once(() => code.some(({ text }) => NETWORK_COMMAND.test(text) || NETWORK_CALL.test(text)));
  return code.flatMap((statement, at) => {
    const opened = code[at - 1]?.text.trimEnd().endsWith('(') ? (code[at - 1]?.text.slice(-80) ?? '') : '';
    return hostsIn(statement, (before) => {
      const name = ASSIGNS_ADDRESS.exec(before)?.[1];

      // A quoted key, or a plain `url:`, is more often data than a setting.
      const isAssigned =
        name !== undefined &&
        !/^\s*(?:["']|url:)/.test(before) &&
        ADDRESS_NAME.test(name) &&
        !NOT_CONTACTED.test(name) &&
        usesNetwork();
      return isArgument(before) || IN_CALL.test(opened + before.trimStart().slice(-200)) || isAssigned;
    });
  });
}

/** In prose, only a command's own argument counts. */
export function hostsInProse(statement: Statement): Finding[] {
  return hostsIn(
    statement,
    (before) =>
      isArgument(before.slice(before.lastIndexOf('`') + 1)) &&
      !/\]\($|[.,:] \w+ \w+ \w+ |,[^,"']{0,80},$/.test(before.slice(before.search(NETWORK_COMMAND))),
  );
}

/** An address in a header or in the data is sent, and not contacted. */
function isArgument(before: string): boolean {
  const command =
    before
      .slice(-2000)
      .split(/&&|;|\|/)
      .at(-1) ?? '';
  const start = command.search(NETWORK_COMMAND);
  return (
    start >= 0 &&
    !/(?:["'][\w-]{1,40}["']?\s?:\s?\\?["']?|\w=["']?|\?\S{0,200})$/.test(
      command.slice(start).replace(/--(?:[\w-]*url|registry)=["']?$/, ''),
    )
  );
}

function hostsIn({ text, line }: Statement, isContacted: (before: string) => boolean): Finding[] {
  const hasUrl = text.includes('://');
  if (!hasUrl && !BARE_HOST_HINT.test(text)) return [];
  const inUrls = hasUrl
    ? [...text.matchAll(URL_HOST)].filter(({ index }) => isContacted(text.slice(Math.max(0, index - 2000), index)))
    : [];
  return [...inUrls, ...text.matchAll(BARE_HOST)].flatMap(([, host = '']) =>
    LOCAL.test(host) ? [] : finding('host', host.toLowerCase(), line),
  );
}
