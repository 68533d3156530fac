import { SkillfoldError } from '../errors/skillfold-error.js';
import { chargeTokens } from '../text/tokens/count.js';

/** How much more text may be added. Models limit tokens; hosts limit the characters or bytes of the text as JSON. */
export class Budget {
  constructor(
    readonly tokens = Number.POSITIVE_INFINITY,
    readonly size = Number.POSITIVE_INFINITY,
    readonly unit: 'characters' | 'bytes' = 'characters',
  ) {}

  get isUnlimited(): boolean {
    return this.tokens === Number.POSITIVE_INFINITY && this.size === Number.POSITIVE_INFINITY;
  }

  fits(text: string): boolean {
    return this.sizeOf(text) <= this.size && this.tokensOf(text) <= this.tokens;
  }

  /** What is left after this text and the blank line that follows it. */
  after(text: string): Budget {
    if (text === '' || this.isUnlimited) return this;
    return new Budget(this.tokens - this.tokensOf(text) - 1, this.size - this.sizeOf(`${text}\n\n`), this.unit);
  }

  within(tokens = Number.POSITIVE_INFINITY): Budget {
    return new Budget(Math.min(this.tokens, tokens), this.size, this.unit);
  }

  private tokensOf(text: string): number {
    return this.tokens === Number.POSITIVE_INFINITY ? 0 : chargeTokens(text);
  }

  private sizeOf(text: string): number {
    if (this.size === Number.POSITIVE_INFINITY) return 0;
    return this.unit === 'bytes' ? Buffer.byteLength(JSON.stringify(text)) : JSON.stringify(text).length;
  }
}

export function checkBudget(budget: number | undefined): number | undefined {
  if (budget === undefined || budget >= 0) return budget;
  throw new SkillfoldError('USAGE', `${budget} is not a budget`, { hint: 'Give a number of tokens, 0 or more.' });
}
