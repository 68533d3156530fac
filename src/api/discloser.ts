import type { ActivateOptions, Activation } from '../activation/activate.js';
import type { Catalog, CatalogOptions } from '../disclosure/catalog.js';
import type { DisclosureContext } from '../disclosure/context.js';
import type { Disclosure } from '../disclosure/disclosure.js';
import type { LoadOptions } from '../disclosure/load.js';
import type { ReadOptions } from '../disclosure/read.js';
import type { TemplateOptions } from '../disclosure/templates.js';

/** The ways to put text in a model's context. A registry and a session both have them. */
export interface Discloser {
  /** L1: names and descriptions, within a budget. */
  catalog(options?: CatalogOptions): Promise<Catalog>;
  /** L2: the body of each skill, and the names and sizes of its files. */
  load(names: string | readonly string[], options?: LoadOptions): Promise<Disclosure>;
  /** L3: one file of a skill, one section of it, or its outline. */
  read(skill: string, file: string, options?: ReadOptions): Promise<Disclosure>;
  /** An agent's whole context. `agent` is a name or the path of a Markdown file. */
  activate(agent: string, options?: ActivateOptions): Promise<Activation>;
  template(name: string, options?: TemplateOptions): Promise<Disclosure>;
}

/** Each method loads its own code, so a process pays only for what it uses. */
export function createDiscloser(context: DisclosureContext): Discloser {
  return {
    async catalog(options) {
      const result = await (await import('../disclosure/catalog.js')).catalog(context, options);
      context.ledger?.record('catalog', 'catalog', result);
      return result;
    },
    load: async (names, options) => (await import('../disclosure/load.js')).load(context, [names].flat(), options),
    read: async (skill, file, options) => (await import('../disclosure/read.js')).read(context, skill, file, options),
    activate: async (agent, options) => (await import('../activation/activate.js')).activate(context, agent, options),
    template: async (name, options) => (await import('../disclosure/templates.js')).template(context, name, options),
  };
}
