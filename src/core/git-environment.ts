// Inside a git hook, these would point every command at the hook's own repository.
const REPOSITORY_VARIABLES =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|COMMON_DIR|NAMESPACE|PREFIX)$/;

/** For running the user's own git, with their credentials and settings, and with messages that we can read. */
export function gitEnvironment(variables: Readonly<Record<string, string | undefined>>): NodeJS.ProcessEnv {
  const inherited = Object.entries(variables).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  return { GIT_TERMINAL_PROMPT: '0', ...Object.fromEntries(inherited), LC_ALL: 'C' };
}
