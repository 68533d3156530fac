import { isDeepStrictEqual } from 'node:util';
import { fileError, SkillfoldError } from '../../errors/skillfold-error.js';
import { type ConfigFormat, type Keys, valueAt } from './format.js';
import { JSON_FORMAT } from './json.js';
import { TOML_FORMAT } from './toml.js';

/** A JSON or TOML settings file being edited. Each edit is parsed again and checked, so it cannot break the file. */
export class ConfigText {
  private readonly format: ConfigFormat;
  private data: unknown;

  constructor(
    readonly path: string,
    public text: string,
  ) {
    this.format = path.endsWith('.toml') ? TOML_FORMAT : JSON_FORMAT;
    this.data = this.format.parse(text, path);
  }

  get(keys: Keys): unknown {
    return valueAt(this.data, keys);
  }

  set(keys: Keys, value: unknown): void {
    if (this.has(keys, value)) return;
    this.change(keys, this.format.set(this.text, keys, value), () => this.has(keys, value));
  }

  /** Also removes each map or list above the key that this leaves empty. */
  remove(keys: Keys): void {
    const before = JSON.stringify(this.data);
    this.change(keys, this.format.remove(this.text, keys), () => JSON.stringify(this.data) !== before);
    const parent = keys.slice(0, -1);
    if (parent.length > 0 && /^(?:\{\}|\[\])$/.test(JSON.stringify(this.get(parent)))) this.remove(parent);
    if (/^\{\s*\}\s*$/.test(this.text)) this.text = '';
  }

  private has(keys: Keys, value: unknown): boolean {
    // Round-trip through JSON, since a parser's objects may lack a prototype and would then compare as unequal.
    return isDeepStrictEqual(JSON.parse(JSON.stringify(this.get(keys) ?? null)), value);
  }

  private change(keys: Keys, text: string, hasWorked: () => boolean): void {
    try {
      this.data = this.format.parse(text, this.path);
      this.text = text;
      if (hasWorked()) return;
    } catch (error) {
      if (!(error instanceof SkillfoldError)) throw error;
    }
    throw fileError('INVALID_FILE', `${keys.join('.')} cannot be changed safely`, {
      path: this.path,
      hint: `It was left as it is. Check that ${keys[0]} is given once, in its usual form.`,
    });
  }
}
