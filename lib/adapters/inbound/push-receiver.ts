import { BodyWriter } from '../../a2a/write.js';
import { headOf } from '../body.js';
import { refuse } from '../reasons.js';
import type { Caller, GuardedCall } from './call.js';
import { Door, type DoorOptions, type Exchange } from './door.js';
import type { Reply } from './reply.js';

const ACKNOWLEDGED: Reply = { status: 200, headers: {}, payload: '' };

/** Stands in front of the endpoint to which other agents push. A push names no version, so its shape decides. */
export class PushReceiver extends Door {
  constructor(options: DoorOptions) {
    super(options, true);
  }

  protected writerFor(): BodyWriter {
    return new BodyWriter('1.0-rest');
  }

  protected async pass(exchange: Exchange, caller: Caller): Promise<GuardedCall | Reply> {
    if (exchange.request.method !== 'POST') throw refuse('unknown_route');
    const maxBytes = this.airlock.maxMessageBytes;
    const bytes = await this.receiveJson(exchange, maxBytes);
    const head = await headOf(bytes, { direction: 'push', maxBytes });
    // Servers close an artifact with an empty chunk.
    if (head.kind === 'artifact-update' && !head.hasContent) return ACKNOWLEDGED;
    const { contextId } = head;
    const delivery = await this.deliver(exchange, caller, { bytes, head, contextId }, { direction: 'push' });
    if ('earlier' in delivery) return ACKNOWLEDGED;
    return { caller, operation: undefined, dialect: undefined, body: {}, content: delivery.content };
  }
}
