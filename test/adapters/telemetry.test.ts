import { metrics } from '@opentelemetry/api';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { expect, onTestFinished, test } from 'vitest';
import { GuardedPeer } from '../../lib/adapters/client.js';
import { Gateway, guard } from '../../lib/adapters/node.js';
import { openTestAirlock } from '../support/airlock.js';
import { authenticate, PEERS, post, rpc, serve } from './support.js';

class Reader extends MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}

test('refusals that never reach the pipeline are counted', async () => {
  const reader = new Reader();
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  onTestFinished(() => metrics.disable());
  const { airlock, close } = await openTestAirlock({ peers: PEERS });
  onTestFinished(close);

  const url = await serve(
    guard(new Gateway({ airlock, target: 'desk', authenticate }), (_, response) => response.end()),
  );
  await post(url, rpc('GetTask', { id: 't' }));
  await post(url, rpc('GetTask', { id: 't' }), { authorization: '' });
  await post(url, '{"a": nope}');
  const discovery: any = { resolve: async () => ({ outcome: 'PASS', authentication: 'unknown' }) };
  const peer = new GuardedPeer({ airlock, discovery, tenant: 'acme', agent: 'desk', source: 'desk', target: 'booker' });
  await expect(peer.fetchImpl(url)).rejects.toMatchObject({ code: 'authentication_unknown' });

  const [counts] = (await reader.collect()).resourceMetrics.scopeMetrics[0]!.metrics;
  expect(counts!.dataPoints.map(({ attributes, value }) => [attributes.operation, attributes.reason, value])).toEqual([
    ['receive', 'none', 1],
    ['receive', 'unauthenticated', 1],
    ['receive', 'invalid_json', 1],
    ['call_peer', 'authentication_unknown', 1],
  ]);
});
