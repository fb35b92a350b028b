import { type BodyWriter, WRITERS } from '../../a2a/write.js';
import { readReceived } from '../read.js';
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
    return WRITERS['1.0-rest'];
  }

  protected async pass(exchange: Exchange, caller: Caller): Promise<GuardedCall | Reply> {
    if (exchange.request.method !== 'POST') throw refuse('unknown_route');
    const received = await readReceived(await this.receiveJson(exchange, this.airlock.maxMessageBytes), 'push');
    const { head } = received;
    // Servers close an artifact with an empty chunk.
    if (head.kind === 'artifact-update' && !head.hasContent) return ACKNOWLEDGED;
    const delivery = await this.deliver(exchange, caller, received, head.contextId);
    if ('earlier' in delivery) return ACKNOWLEDGED;
    return { caller, operation: undefined, dialect: undefined, body: {}, content: delivery.content };
  }
}
