import { countTokens } from '../text/tokens/count.js';

/** Text for a model's context, and what it costs there. */
export interface Disclosure {
  readonly text: string;
  /** An estimate. */
  readonly tokens: number;
}

/** The tokens are counted when first asked for, which a command that prints the text never does. */
export function disclose(text: string): Disclosure {
  let tokens: number | undefined;
  return {
    text,
    get tokens() {
      tokens ??= countTokens(text);
      return tokens;
    },
  };
}

/** A disclosure with more fields. Spreading one would count its tokens. */
export function discloseWith<More extends object>(text: string, more: More): Disclosure & More {
  return Object.assign(disclose(text), more);
}
