import type * as Api from '@opentelemetry/api';
import { requireLazily } from '../json/package-root.js';

/** Only words from our own closed lists are recorded, so no span or metric can hold peer text. */
export interface Observed {
  readonly outcome: string;
  readonly reason?: string;
  readonly codes?: readonly string[] | undefined;
  readonly id?: string;
}

interface Instruments {
  readonly outcomes: Api.Counter;
  readonly findings: Api.Counter;
  readonly stageSeconds: Api.Histogram;
  readonly batchSize: Api.Histogram;
  readonly queuedBytes: Api.Gauge;
}

const SCOPE = 'a2a-airlock';
const SECOND_BUCKETS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

function createInstruments(meter: Api.Meter): Instruments {
  return {
    outcomes: meter.createCounter('airlock.outcomes', { description: 'Calls by operation, outcome and reason' }),
    findings: meter.createCounter('airlock.findings', { description: 'Screening codes found' }),
    stageSeconds: meter.createHistogram('airlock.stage.duration', {
      description: 'Time that a stage took for one batch',
      unit: 's',
      advice: { explicitBucketBoundaries: SECOND_BUCKETS },
    }),
    batchSize: meter.createHistogram('airlock.batch.size', { description: 'Messages in one batch of a stage' }),
    queuedBytes: meter.createGauge('airlock.queue.size', { description: 'Bytes in flight', unit: 'By' }),
  };
}

/** Spans and metrics through the OpenTelemetry API. Until the application registers a provider, it does nothing. */
export class Telemetry {
  readonly #api: typeof Api = requireLazily('@opentelemetry/api');
  readonly #tracer: Api.Tracer = this.#api.trace.getTracer(SCOPE);
  #provider: Api.MeterProvider | undefined;
  #instruments: Instruments | undefined;

  /** Gives the function that ends the call. */
  begin(operation: string): (result: Observed) => void {
    this.#current();
    const span = this.#tracer.startSpan(`airlock.${operation}`);
    return (result) => {
      this.count(operation, result);
      if (span.isRecording()) {
        const { outcome, reason, codes, id } = result;
        span.setAttributes({
          'airlock.outcome': outcome,
          'airlock.reason': reason,
          'airlock.codes': codes && [...codes],
          'airlock.id': id,
        });
        if (outcome === 'ERROR') span.setStatus({ code: this.#api.SpanStatusCode.ERROR, message: reason });
      }
      span.end();
    };
  }

  count(operation: string, { outcome, reason, codes = [] }: Observed): void {
    const instruments = this.#current();
    if (instruments === undefined) return;
    instruments.outcomes.add(1, { operation, outcome, reason: reason ?? 'none' });
    for (const code of codes) instruments.findings.add(1, { operation, code });
  }

  queued(bytes: number): void {
    this.#instruments?.queuedBytes.record(bytes);
  }

  async batch<Results>(stage: string, size: number, run: () => Promise<Results>): Promise<Results> {
    const start = performance.now();
    try {
      return await run();
    } finally {
      this.#instruments?.batchSize.record(size, { stage });
      this.#instruments?.stageSeconds.record((performance.now() - start) / 1000, { stage });
    }
  }

  /** Unlike a tracer, a meter does not follow a provider that is registered later. */
  #current(): Instruments | undefined {
    const provider = this.#api.metrics.getMeterProvider();
    if (provider !== this.#provider) {
      this.#provider = provider;
      const meter = provider.getMeter(SCOPE);
      this.#instruments = meter === this.#api.createNoopMeter() ? undefined : createInstruments(meter);
    }
    return this.#instruments;
  }
}
