import { fileError, SkillfoldError } from '../errors/skillfold-error.js';
import { retryOnChange, writeAtomically } from '../fs/atomic-write.js';
import { encodeLike } from '../fs/decode.js';
import { readIfThere, textOf } from '../fs/read-file.js';
import { appendToList, isMapAt, printScalar, removeKey, setKey } from '../text/edit/yaml.js';
import type { Scope } from '../workspace/scopes.js';
import { isOtherToolsSettings, MIN_FOREIGN_KEYS } from '../workspace/scopes.js';
import type { SettingsFile } from '../workspace/settings-file.js';
import { parseSettings } from '../workspace/settings-file.js';
import { type SourceConfig, sourcesIn } from './config.js';
import { isNewSpelling } from './spec.js';

/** A change that has been worked out and checked, and only needs writing. */
export type SettingsEdit = () => void;
type TextChange = (text: string, section: string) => string;

/** Adds one source to registry.yaml, or changes what differs in it. Every other byte stays as it is. */
export function planSourceEdit(scope: Scope, source: SourceConfig): SettingsEdit {
  const { name, from, only, exclude, prefer, allowHttp, signedBy } = source;
  return planEdit(scope, (text, section) => {
    const keys = [section, name];
    const earlier = sourcesIn(parseSettings(text, scope.settingsFile).settings).find((other) => other.name === name);
    if (!earlier || !isMapAt(text, keys)) {
      const details = {
        ...(only?.length && { only }),
        ...(exclude?.length && { exclude }),
        ...(prefer?.length && { prefer }),
        ...(allowHttp && { allowHttp }),
        ...(signedBy && { signedBy }),
      };
      return setKey(text, keys, Object.keys(details).length > 0 ? { from, ...details } : from);
    }
    const listed = (['only', 'exclude', 'prefer', 'signedBy'] as const).reduce(
      (edited, key) => setList(edited, [...keys, key], earlier[key], source[key]),
      earlier.from === from ? text : setKey(text, [...keys, 'from'], from),
    );
    return allowHttp && !earlier.allowHttp ? setKey(listed, [...keys, 'allowHttp'], true) : listed;
  });
}

export function planSourceRemoval(scope: Scope, name: string): SettingsEdit {
  return planEdit(scope, (text, section) => removeKey(text, [section, name]));
}

export function planDisabledEdit(
  scope: Scope,
  change: (disabled: readonly string[]) => readonly string[],
): SettingsEdit {
  return planEdit(scope, (text) => {
    const { disabled = [] } = parseSettings(text, scope.settingsFile).settings;
    const wanted = change(disabled);
    return wanted.length > 0 ? setList(text, ['disabled'], disabled, wanted) : removeKey(text, ['disabled']);
  });
}

/** Version 2 is written only for settings that the first release would misread. That release then refuses the file. */
function versionFor(settings: SettingsFile): number {
  const { sources = {}, paths = [], disabled = [] } = settings;
  const hasNewKey = (['inherit', 'credentials', 'autoInstall', 'policy', 'extends', 'usage'] as const).some(
    (key) => settings[key],
  );
  const isNew = ({ from, prefer, signedBy }: Omit<SourceConfig, 'name'>): boolean =>
    !!prefer?.length || !!signedBy || isNewSpelling(from);
  return hasNewKey ||
    disabled.length > 0 ||
    paths.some((path) => path.includes('*')) ||
    Object.values(sources).some(isNew)
    ? 2
    : 1;
}

/** Appends where it can, which keeps the comments between the entries. */
function setList(
  text: string,
  keys: readonly string[],
  earlier: readonly string[] = [],
  wanted: readonly string[] = [],
): string {
  if (earlier.some((entry) => !wanted.includes(entry))) return setKey(text, keys, wanted);
  const added = wanted.filter((entry) => !earlier.includes(entry));
  let edited: string | undefined = text;
  for (const entry of added) edited &&= appendToList(edited, keys, printScalar(entry));
  return edited || setKey(text, keys, wanted);
}

/** It is worked out at once, so that a refusal comes before any change, and again when it is written. */
function planEdit(scope: Scope, change: TextChange): SettingsEdit {
  prepareEdit(scope, change);
  return () => retryOnChange(() => prepareEdit(scope, change)());
}

function prepareEdit(scope: Scope, change: TextChange): SettingsEdit {
  const { settingsFile: path, guard } = scope;
  const bytes = readIfThere(path, guard, 'itemBytes');
  const original = bytes && textOf(bytes, path);
  const before = original?.text ?? 'version: 1\n';
  if (isOtherToolsSettings(scope, MIN_FOREIGN_KEYS) && Object.keys(parseSettings(before, path).settings).length === 0)
    throw fileError('INVALID_CONFIG', "looks like another tool's file, so it was not changed", {
      path,
      hint: 'Move it, or add "version: 1" to it if it is meant for Skillfold.',
    });
  let text = change(before, /^["']?(sources)["']?\s*:/im.exec(before)?.[1] ?? 'sources');
  try {
    const { settings } = parseSettings(text, path);
    const version = versionFor(settings);
    if (text !== before && version !== (settings.version ?? 1)) text = setKey(text, ['version'], version);
  } catch (error) {
    if (!(error instanceof SkillfoldError)) throw error;
    const hint = 'Make the change by hand, then run `skillfold sync`. YAML anchors are the usual reason.';
    throw fileError('INVALID_CONFIG', 'could not be changed without breaking it', { path, hint, cause: error });
  }
  return () => {
    if (text !== before)
      writeAtomically(path, original ? encodeLike(original, text) : text, guard, { replaces: bytes ?? null });
  };
}
