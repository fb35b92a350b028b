import { metrics, trace } from '@opentelemetry/api';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { expect, test } from 'vitest';
import { IDENTITY, message, openTestAirlock } from '../support/airlock.js';
import { admitAndLoad, HOSTILE } from './support.js';

class Reader extends MetricReader {
  protected async onShutdown() {}
  protected async onForceFlush() {}
}

test('spans and metrics tell what happened, and hold no peer text', async () => {
  const fixture = await openTestAirlock();
  await admitAndLoad(fixture.airlock, message());

  const exporter = new InMemorySpanExporter();
  const reader = new Reader();
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  const marked = { messageId: 'MARKER-1', taskId: 'MARKER-2', metadata: { MARKER: 'MARKER' } };
  await admitAndLoad(fixture.airlock, message(['MARKER'], marked));
  await fixture.airlock.admit(message([{ data: { MARKER: HOSTILE } }]), IDENTITY);
  await fixture.airlock.admit(Buffer.from('{"MARKER":1,"MARKER":2}'), IDENTITY);
  await fixture.close();

  const spans = exporter
    .getFinishedSpans()
    .map(({ name, attributes, status, events }) => ({ name, attributes, status, events }));
  expect(spans).toMatchObject([
    { name: 'airlock.admit', attributes: { 'airlock.outcome': 'PASS' } },
    { name: 'airlock.load', attributes: { 'airlock.outcome': 'PASS' } },
    {
      name: 'airlock.admit',
      attributes: { 'airlock.reason': 'suspicious_content', 'airlock.codes': expect.arrayContaining(['override']) },
    },
    { name: 'airlock.admit', attributes: { 'airlock.reason': 'duplicate_key' } },
  ]);
  const recorded = (await reader.collect()).resourceMetrics.scopeMetrics[0]!.metrics;
  const points = Object.fromEntries(recorded.map((metric) => [metric.descriptor.name, metric.dataPoints]));
  expect(points['airlock.outcomes']).toHaveLength(4);
  expect(points['airlock.findings']).toContainEqual(
    expect.objectContaining({ attributes: { operation: 'admit', code: 'override' }, value: 1 }),
  );
  for (const name of ['airlock.stage.duration', 'airlock.batch.size']) {
    expect(points[name]!.map((point) => point.attributes.stage)).toEqual([
      'quarantine',
      'project',
      'validate',
      'promote',
      'load',
    ]);
  }
  expect(points['airlock.queue.size']).toMatchObject([{ value: 0 }]);
  expect(JSON.stringify([spans, recorded])).not.toContain('MARKER');
});
