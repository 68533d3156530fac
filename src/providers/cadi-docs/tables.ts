import type { Database } from '../../fs/sqlite.js';

// These match the tables that CADI's installer creates, so that CADI can use a database created by Skillfold.
const TABLES: Readonly<Record<string, string>> = {
  features: `CREATE TABLE features (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    planning_doc_path TEXT NOT NULL,
    summary TEXT,
    status TEXT DEFAULT 'planning' CHECK (status IN ('planning', 'ready', 'in_progress', 'testing', 'completed')),
    priority INTEGER DEFAULT 0,
    created_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP,
    started_at TIMESTAMP,
    completed_at TIMESTAMP
  )`,
  context_documents: `CREATE TABLE context_documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file_path TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    category TEXT NOT NULL,
    summary TEXT,
    tags TEXT,
    feature_id INTEGER REFERENCES features (id) ON DELETE CASCADE,
    estimated_tokens INTEGER,
    last_indexed TIMESTAMP DEFAULT CURRENT_TIMESTAMP,
    file_modified TIMESTAMP
  );
  CREATE INDEX IF NOT EXISTS idx_docs_category ON context_documents (category);
  CREATE INDEX IF NOT EXISTS idx_docs_feature ON context_documents (feature_id)`,
  error_log: `CREATE TABLE error_log (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    timestamp TIMESTAMP DEFAULT CURRENT_TIMESTAMP,
    agent_name TEXT NOT NULL,
    command_name TEXT,
    feature_id INTEGER REFERENCES features (id) ON DELETE CASCADE,
    section_id INTEGER,
    error_type TEXT NOT NULL,
    error_message TEXT NOT NULL,
    error_context TEXT,
    resolution TEXT,
    severity TEXT DEFAULT 'medium' CHECK (severity IN ('low', 'medium', 'high', 'critical')),
    resolved BOOLEAN DEFAULT 0,
    resolved_at TIMESTAMP
  )`,
};

export function ensureTables(database: Database): void {
  const missing = (): string[] => {
    const present = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
    return Object.entries(TABLES).flatMap(([name, sql]) => (present.includes(name) ? [] : sql));
  };
  // Check again inside the transaction, since another process may create the tables while we wait for the lock.
  if (missing().length > 0) database.transaction(() => database.exec(missing().join(';\n'))).immediate();
}
