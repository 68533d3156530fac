import { countTokens } from '../core/tokens.js';

/** Text for a model's context, and what it costs there. */
export interface Disclosure {
  readonly text: string;
  /** An estimate. */
  readonly tokens: number;
}

export function disclose(text: string): Disclosure {
  return { text, tokens: countTokens(text) };
}
