import { after } from 'node:test';
import { Airlock } from '../../lib/index.js';
import { IDENTITY } from './cost.js';
import { checkGrowth } from './growth.js';
import { checkRefusals } from './refusals.js';

const airlock = await Airlock.ephemeral({ peers: [{ source: IDENTITY.source, target: IDENTITY.target }] });
await checkRefusals(airlock);
checkGrowth(airlock);
after(() => airlock.close());
