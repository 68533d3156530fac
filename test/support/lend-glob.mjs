// Vercel's client imports `glob`, which Node 20 lacks, and does not call it to install from a site.
import { register } from 'node:module';

const asModule = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
const lent = asModule("export * from 'node:fs/promises'; export const glob = undefined;");
register(
  asModule(`export const resolve = (id, context, next) => next(id === 'fs/promises' ? "${lent}" : id, context);`),
);
