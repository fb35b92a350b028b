import { type TInteger, type TObject, type TProperties, type TString, type TUnsafe, Type } from '@sinclair/typebox';
import { AirlockError } from '../json/error.js';
import { type CheckDenial, type DiscoveryReason, deny } from './reasons.js';

export const Text: TString = Type.String({ minLength: 1, maxLength: 2048 });

/** An object with these members and no others. */
export function Exact<Properties extends TProperties>(properties: Properties): TObject<Properties> {
  return Type.Object(properties, { additionalProperties: false });
}

export function OneOf<const Value extends string>(values: readonly Value[]): TUnsafe<Value> {
  return Type.Unsafe<Value>(Type.Union(values.map((value) => Type.Literal(value))));
}

export function Positive(maximum: number = Number.MAX_SAFE_INTEGER): TInteger {
  return Type.Integer({ minimum: 1, maximum });
}

/** The denial for a document that could not be read. Our errors name the field, and quote no value. */
export function unreadable(reason: DiscoveryReason, error: unknown): CheckDenial {
  if (!(error instanceof AirlockError)) return deny('discovery_failed');
  const denial = deny(reason);
  return { ...denial, detail: `${denial.detail} ${error.message}` };
}
