const GENERATED =
  /^(?:__pycache__|node_modules|\.venv|\.(?:pytest|mypy|ruff)_cache|\.ipynb_checkpoints|\.DS_Store|Thumbs\.db|desktop\.ini|\._.*|.*\.py[co]|\..*\.sw[op]|.*~)$/;

/** Whether a file or folder of this name is left behind by a tool, rather than written by a person. */
export function isGenerated(name: string): boolean {
  return GENERATED.test(name);
}
