/** The version of better-sqlite3 that Skillfold uses on this Node. */
export const { default: Sqlite } = await (Number(process.versions.napi) >= 10
  ? import('better-sqlite3-13')
  : import('better-sqlite3'));
