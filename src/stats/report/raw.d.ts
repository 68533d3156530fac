/** scripts/build.mjs gives such a file as text. */
declare module '*?raw' {
  const text: string;
  export default text;
}
