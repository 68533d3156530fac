export const SESSION_TYPES = ['new', 'existing', 'workflow'] as const;
export type SessionType = (typeof SESSION_TYPES)[number];

export const PREFERENCES = ['auto', 'minimal', 'named', 'archetypal'] as const;
export type GreetingPreference = (typeof PREFERENCES)[number];
export type Level = Exclude<GreetingPreference, 'auto'>;

export interface GreetOptions {
  /** Defaults to what the conversation or the state file shows. */
  readonly sessionType?: SessionType;
  /** Messages, oldest first: texts, or objects with `content` or `text`. */
  readonly conversation?: readonly unknown[];
  /** Defaults to the project's, else `auto`. */
  readonly preference?: GreetingPreference;
  /** A command that the agent has run. It is saved to the state file before the greeting is built. */
  readonly record?: string;
}
