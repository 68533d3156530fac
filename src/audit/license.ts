import { oneLine, shorten } from '../util/wording.js';

export const LICENSE_FILE = /^(?:licen[cs]e|copying)(?:[.-][\w.-]{1,20})?$/i;

/** Each id, with how its text begins or how people write it. The first that matches wins. */
const KNOWN: readonly (readonly [id: string, sign: RegExp])[] = [
  ['AGPL-3.0', /^.{0,200}GNU Affero General Public|^AGPL.?v?3(?:\.0)?$/i],
  ['LGPL-3.0', /^.{0,200}GNU Lesser General Public License,? Version 3|^LGPL.?v?3(?:\.0)?$/i],
  ['GPL-3.0', /^.{0,200}GNU General Public License,? Version 3|^GPL.?v?3(?:\.0)?$/i],
  ['GPL-2.0', /^.{0,200}GNU General Public License,? Version 2|^GPL.?v?2(?:\.0)?$/i],
  ['Apache-2.0', /^.{0,300}Apache License,? (?:Version )?2\.0|^Apache.?2(?:\.0)?$/i],
  ['MPL-2.0', /^.{0,200}Mozilla Public License,? (?:Version )?2\.0/i],
  ['CC-BY-NC-SA-4.0', /^.{0,200}Attribution-NonCommercial-ShareAlike 4/i],
  ['CC-BY-NC-4.0', /^.{0,200}Attribution-NonCommercial 4/i],
  ['CC-BY-SA-4.0', /^.{0,200}Attribution-ShareAlike 4/i],
  ['CC-BY-4.0', /^.{0,200}Attribution 4\.0/i],
  ['CC0-1.0', /^.{0,200}CC0 1\.0/i],
  [
    'MIT',
    /Permission is hereby granted, free of charge.{0,200}without restriction|^(?:The )?MIT$|^MIT License Copyright/i,
  ],
  ['ISC', /Permission to use, copy, modify, and(?:\/or)? distribute this software for any/i],
  ['BSD-3-Clause', /Redistribution and use in source.{0,900}Neither the name|^(?:3.clause BSD|BSD.3.clause)$/i],
  ['BSD-2-Clause', /Redistribution and use in source|^(?:2.clause BSD|BSD.2.clause)$/i],
  ['Unlicense', /^This is free and unencumbered software/i],
];

/** Undefined for a field that only points at a file. */
export function licenseOfField(value: unknown): string | undefined {
  const written = typeof value === 'string' ? oneLine(value) : '';
  if (
    written === '' ||
    (/\b(?:LICEN[CS]E|COPYING)(?:\.\w+)?\b/.test(written) &&
      /\bsee\b|terms|^\S+$/i.test(written) &&
      !/proprietary/i.test(written))
  )
    return undefined;
  if (/ (?:AND|OR|WITH) /.test(written)) return shorten(written, 200);
  const short = written.replace(/ licen[cs]e$/i, '');
  return /^proprietary\b/i.test(short) ? 'Proprietary' : (idIn(short) ?? shorten(short, 80));
}

export function licenseOfFile(text: string): string {
  const start = oneLine(text.slice(0, 6000));
  const id = idIn(start);
  // An added condition makes it another licence.
  return id && !/Commons Clause/i.test(start) && !(/^(?:MIT|ISC|BSD)/.test(id) && /non-?commercial/i.test(start))
    ? id
    : 'Other';
}

function idIn(text: string): string | undefined {
  return KNOWN.find(([, sign]) => sign.test(text))?.[0];
}
