import { ServerCallContext, type User } from '@a2a-js/sdk/server';
import { isWireId } from '../../a2a/fields.js';
import { AirlockError } from '../../json/error.js';
import type { Caller } from '../inbound/call.js';
import type { Delivery } from '../inbound/delivery.js';

/** The SDK hands its user to the request handler and the executor, so the call travels with it, out of sight of a log. */
export class GuardedUser implements User {
  readonly isAuthenticated = true;
  readonly userName: string;
  readonly #caller: Caller;
  readonly #delivery: Delivery | undefined;

  constructor(caller: Caller, delivery?: Delivery) {
    this.userName = caller.source;
    this.#caller = caller;
    this.#delivery = delivery;
  }

  get caller(): Caller {
    return this.#caller;
  }

  get delivery(): Delivery | undefined {
    return this.#delivery;
  }
}

export function guardedUser(user: User | undefined): GuardedUser {
  if (user instanceof GuardedUser) return user;
  throw new AirlockError('not_guarded', 'This call did not come through the guard and its sdkOptions');
}

export function deliveryOf({ user }: ServerCallContext): Delivery {
  const { delivery } = guardedUser(user);
  if (delivery === undefined) throw new AirlockError('not_guarded', 'The guard loaded no message for this call');
  return delivery;
}

interface ContextOptions {
  readonly user: User | undefined;
  readonly extensions?: string[] | undefined;
  readonly requestedVersion?: string | undefined;
}

/** Unlike the SDK's own builder, it takes the tenant from authentication and leaves the peer's headers out. */
export function buildContext({ user, extensions, requestedVersion }: ContextOptions): ServerCallContext {
  const { tenant } = guardedUser(user).caller;
  // The SDK narrows these to the card's own only for an executor, and a store sees them as they came.
  const requestedExtensions = extensions?.filter((uri) => isWireId(uri) && URL.canParse(uri));
  return new ServerCallContext({ user, tenant, requestedVersion, requestedExtensions });
}
