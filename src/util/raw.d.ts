/** scripts/build.mjs inlines a `?raw` import as a string. */
declare module '*?raw' {
  const text: string;
  export default text;
}
