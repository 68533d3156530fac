import type { Database } from '../../fs/sqlite.js';
import type { IndexProblem } from './document.js';

const AGENT = 'context-loader';
const INSTALLED_SEVERITIES = { warning: 'low', error: 'high', critical: 'critical' } as const;

/** Writes to either form of the table: the one that CADI installs, or the one in its documentation. */
export function logProblems(database: Database, problems: readonly IndexProblem[]): void {
  if (problems.length === 0) return;
  const isInstalledForm = database
    .prepare("SELECT 1 FROM pragma_table_info('error_log') WHERE name = 'error_context'")
    .get();
  const insert = database.prepare(
    `INSERT INTO error_log (severity, error_type, error_message, agent_name, command_name, ${isInstalledForm ? 'error_context' : 'context'})
     VALUES (?, ?, ?, '${AGENT}', 'skillfold docs', ?)`,
  );
  for (const problem of problems) {
    const { severity, type, file, line } = problem;
    const context = JSON.stringify({ operation: file === undefined ? 'query' : 'indexing', file, line });
    insert.run(isInstalledForm ? INSTALLED_SEVERITIES[severity] : severity, type, messageFor(problem), context);
  }
}

/** Drops problems that are already logged, since one that recurs on every run would fill the log. */
export function notYetLogged(database: Database, problems: readonly IndexProblem[]): IndexProblem[] {
  if (problems.length === 0) return [];
  const logged = new Set(
    database.prepare(`SELECT error_message FROM error_log WHERE agent_name = '${AGENT}'`).pluck().all(),
  );
  return problems.filter((problem) => !logged.has(messageFor(problem)));
}

function messageFor({ file, message }: IndexProblem): string {
  return file === undefined ? message : `${file}: ${message}`;
}
