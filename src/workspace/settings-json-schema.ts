import * as z from 'zod';
import { settingsSchema, sourceSchema } from './settings-file.js';

/** For editors. It describes the settings as the manual spells them; the reader takes other spellings too. */
export function settingsJsonSchema(): object {
  return z.toJSONSchema(
    settingsSchema.extend({ $schema: z.string().optional() }).meta({ title: "Skillfold's registry.yaml" }),
    {
      target: 'draft-7',
      unrepresentable: 'any',
      // What is read as a list or a source may also be written as one text.
      override({ zodSchema, jsonSchema }) {
        if (!jsonSchema.type || (jsonSchema.type !== 'array' && zodSchema !== sourceSchema)) return;
        const { description, ...full } = jsonSchema;
        for (const key of Object.keys(full)) delete jsonSchema[key];
        jsonSchema.anyOf = [{ type: 'string' }, full];
      },
    },
  );
}
