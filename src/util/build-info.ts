// Both constants are filled in by scripts/build.mjs.
declare const BUILD_ID: string;
declare const VERSION: string;

/** A digest of this build's source. Caches store it, so that one build never uses another's entries. */
export const buildId: string = BUILD_ID;
export const version: string = VERSION;
