/** Arguments and results of calls, as data that every language can read and write. */
import * as z from 'zod';

export type Value =
  | { t: 'string'; v: string }
  /** Each character is one byte. */
  | { t: 'bytes'; v: string }
  /** Numbers are text, so that `NaN`, `-0` and big integers survive JSON. */
  | { t: 'int' | 'float' | 'bigint'; v: string }
  | { t: 'boolean'; v: boolean }
  | { t: 'null' | 'undefined' }
  | { t: 'list' | 'tuple'; v: Value[] }
  /** A `bare` record has no prototype, and an `instance` shows only its public fields. Neither can be written as a literal. */
  | { t: 'record' | 'bare' | 'instance'; v: [string, Value][] }
  /** A `lookup`, such as a response's headers, is read by its keys. A `mock` holds the count of its calls, and then each call. */
  | { t: 'lookup' | 'mock'; v: [string, Value][] }
  /** `native` errors are raised by the language itself. `module` is where the class can be imported from. Go names each known error that it wraps. */
  | { t: 'error'; name: string; message: string; native?: boolean; module?: string }
  /** Known only by the text that the language prints for it. */
  | { t: 'printed'; v: string }
  | { t: 'opaque' };

export type ErrorValue = Extract<Value, { t: 'error' }>;

export const valueSchema: z.ZodType<Value> = z.lazy(() =>
  z.discriminatedUnion('t', [
    z.object({ t: z.enum(['string', 'bytes', 'printed']), v: z.string() }),
    z.object({ t: z.enum(['int', 'float', 'bigint']), v: z.string().regex(/^(-?(\d+(\.\d+)?(e[-+]?\d+)?|Infinity)|NaN)$/) }),
    z.object({ t: z.literal('boolean'), v: z.boolean() }),
    z.object({ t: z.enum(['null', 'undefined', 'opaque']) }),
    z.object({ t: z.enum(['list', 'tuple']), v: z.array(valueSchema) }),
    z.object({ t: z.enum(['record', 'bare', 'instance', 'lookup', 'mock']), v: z.array(z.tuple([z.string(), valueSchema])) }),
    z.object({
      t: z.literal('error'),
      name: z.string().regex(/^[\w$. ]*$/),
      message: z.string(),
      native: z.boolean().optional(),
      module: z
        .string()
        .regex(/^[\w.]*$/)
        .optional(),
    }),
  ]),
);

/** The first step calls something that the file exports. Each later one calls a method of what that made, or reads a property. */
export interface Call {
  file: string;
  steps: CallStep[];
}

export interface CallStep {
  name: string;
  /** Null for an argument that is left out. Undefined for a property. */
  args?: (Value | null)[];
  /** The parameters' names, with a leading `*` for one that can be passed only by name. */
  names?: string[];
  constructs?: boolean;
}

/** What the last step of a call did. */
export const observationSchema = z.object({
  result: valueSchema,
  threw: z.boolean().default(false),
  awaited: z.boolean().default(false),
  drained: z.boolean().default(false),
  /** The arguments afterwards, where the call changed one. */
  args: z.array(valueSchema).optional(),
});
export type Observation = z.infer<typeof observationSchema>;

export function numberValue(number: number): Value {
  return {
    t: Number.isSafeInteger(number) && !Object.is(number, -0) ? 'int' : 'float',
    v: Object.is(number, -0) ? '-0' : String(number),
  };
}

export function childrenOf(value: Value): [string | number, Value][] {
  if (value.t === 'list' || value.t === 'tuple') return value.v.map((item, index) => [index, item]);
  return 'v' in value && Array.isArray(value.v) ? (value.v as [string, Value][]) : [];
}

export function keyOf(value: unknown): string {
  return JSON.stringify(value);
}
