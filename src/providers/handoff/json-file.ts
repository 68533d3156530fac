import { applyEdits, modify } from 'jsonc-parser';
import * as z from 'zod';
import { parseJson, validate } from '../../text/data-file.js';

export const FORMAT_VERSION = 1;

/** The base schema of a run's JSON files. A file without `formatVersion` is version 1. */
export const versioned = z.looseObject(
  { formatVersion: z.number().max(FORMAT_VERSION, 'a newer Skillfold wrote this file; upgrade to read it').optional() },
  { error: 'expected a JSON object' },
);

export function parseFile<Schema extends z.ZodType>(schema: Schema, text: string, path: string): z.output<Schema> {
  return validate(schema, parseJson(text, path), { path, text });
}

/** Splices keys into a JSON object. Parsing and printing it would round long numbers. */
export function withKeys(json: string, values: Readonly<Record<string, unknown>>): string {
  const formattingOptions = { insertSpaces: true, tabSize: 2, eol: '\n' };
  return Object.entries(values).reduce(
    (text, [key, value]) => applyEdits(text, modify(text, [key], value, { formattingOptions })),
    json,
  );
}

export function now(): string {
  return new Date().toISOString();
}
