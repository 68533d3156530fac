import { type ActivateOptions, type Activation, activate } from '../activation/activate.js';
import { type CatalogOptions, catalog } from '../disclosure/catalog.js';
import type { DisclosureContext } from '../disclosure/context.js';
import type { Disclosure } from '../disclosure/disclosure.js';
import type { Catalog } from '../disclosure/fit-catalog.js';
import { type LoadOptions, load } from '../disclosure/load.js';
import { type ReadOptions, read } from '../disclosure/read.js';
import { type TemplateOptions, template } from '../disclosure/templates.js';
import { type Suggestion, suggest } from '../search/suggest.js';

/** The ways to put text in a model's context. A registry and a session both have them. */
export interface Discloser {
  /** L1: names and descriptions, within a budget. */
  catalog(options?: CatalogOptions): Promise<Catalog>;
  /** L1 for one request: the descriptions of at most three skills that may fit it, or nothing. */
  suggest(text: string): Promise<Suggestion>;
  /** L2: the body of each skill, and the names and sizes of its files. */
  load(names: string | readonly string[], options?: LoadOptions): Promise<Disclosure>;
  /** L3: one file of a skill, one section of it, or its outline. */
  read(skill: string, file: string, options?: ReadOptions): Promise<Disclosure>;
  /** An agent's whole context. `agent` is a name or the path of a Markdown file. */
  activate(agent: string, options?: ActivateOptions): Promise<Activation>;
  template(name: string, options?: TemplateOptions): Promise<Disclosure>;
}

export function createDiscloser(context: DisclosureContext): Discloser {
  return {
    catalog: (options) => catalog(context, options),
    suggest: (text) => suggest(context, text),
    load: async (names, options) => load(context, [names].flat(), options),
    read: async (skill, file, options) => read(context, skill, file, options),
    activate: async (agent, options) => activate(context, agent, options),
    template: async (name, options) => template(context, name, options),
  };
}
