import { SkillfoldError } from '../core/errors.js';
import { chargeTokens } from '../core/tokens.js';

/** How much more text may be given. Models count tokens; some hosts count characters. */
export class Room {
  constructor(
    readonly tokens = Number.POSITIVE_INFINITY,
    readonly characters = Number.POSITIVE_INFINITY,
  ) {}

  get isUnlimited(): boolean {
    return this.tokens === Number.POSITIVE_INFINITY && this.characters === Number.POSITIVE_INFINITY;
  }

  fits(text: string): boolean {
    return (
      text.length <= this.characters && (this.tokens === Number.POSITIVE_INFINITY || chargeTokens(text) <= this.tokens)
    );
  }

  /** What is left after this text and the blank line that follows it. */
  after(text: string): Room {
    if (text === '' || this.isUnlimited) return this;
    return new Room(this.tokens - chargeTokens(text) - 1, this.characters - text.length - 2);
  }

  within(tokens: number): Room {
    return new Room(Math.min(this.tokens, tokens), this.characters);
  }
}

export function checkBudget(budget: number | undefined): number | undefined {
  if (budget === undefined || budget >= 0) return budget;
  throw new SkillfoldError('USAGE', `${budget} is not a budget`, { hint: 'Give a number of tokens, 0 or more.' });
}
