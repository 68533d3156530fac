/** scripts/build.mjs inlines a `?raw` import as a string. */
declare module '*?raw' {
  const text: string;
  export default text;
}

/** A `?script` import is that module and all that it imports, bundled for a browser. */
declare module '*?script' {
  const text: string;
  export default text;
}

/** Version 13, under the name that package.json gives it. */
declare module 'better-sqlite3-13' {
  export { default } from 'better-sqlite3';
}
