import * as z from 'zod';

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** For `parse`, where a schema checks so few objects that generating code for it would take longer. */
export const JITLESS_OPTIONS = { jitless: true } as const;

/** For values that came out of `JSON.parse`, where walking them again would prove nothing. */
export const jsonSchema = z.unknown() as z.ZodType<Json>;
export const jsonObjectSchema = z.record(z.string(), jsonSchema);
