import { A2A_KEYS } from '../a2a/keys.js';
import { AirlockError } from '../json/error.js';
import { DEFAULT_MAX_DEPTH, type JsonOptions } from '../json/limits.js';
import type { DeclaredKeys } from '../json/path.js';
import { CODES, type Code, prepareScreen, type ScreenOptions, type Strength } from '../json/screen.js';
import { DEEPEST_VALUE } from '../json/value-tape.js';
import { type Permission, type ProposedAction, permit } from './action.js';
import { CLASSIFIER_TIMEOUT_MS, type Classifier, classify } from './classifier.js';
import { type ContentSource, PeerContent, type Reading } from './content.js';
import { PeerSuspicionError } from './errors.js';
import { checkCount, checkKeys, checkName, invalidOption } from './options.js';
import { type Decisions, type PeerTrustPolicy, preparePolicy } from './policy.js';
import { type ReadSettings, readAnswer } from './read.js';
import { prepareRedaction, type RedactionOptions } from './sanitizer.js';
import { bodyOf, seal } from './seal.js';

export interface PeerBoundaryOptions extends ScreenOptions, Pick<JsonOptions, 'maxBytes' | 'maxDepth'> {
  readonly policy?: PeerTrustPolicy;
  readonly redaction?: RedactionOptions;
  /** Keys of your own schema that paths may show, beside those of A2A. */
  readonly declaredKeys?: DeclaredKeys;
  /** With one, only `containAsync` can be used. */
  readonly classifier?: Classifier;
  readonly classifierTimeoutMs?: number;
}

export interface PeerResult {
  readonly peer: string;
  readonly skill?: string;
  /** JSON bytes, or a value that JSON can hold. */
  readonly output: unknown;
}

export interface ContainContext {
  readonly tenant: string;
  /** A digest of the peer's Agent Card, for the record. */
  readonly card?: string;
}

export const MAX_ANSWER_BYTES: number = 256 * 1024;

const OPTIONS: readonly (keyof PeerBoundaryOptions)[] = [
  'policy',
  'redaction',
  'instructions',
  'rules',
  'direction',
  'declaredKeys',
  'maxBytes',
  'maxDepth',
  'classifier',
  'classifierTimeoutMs',
];

/** The one place where a peer's answer becomes something that a model may read. */
export class PeerBoundary {
  readonly #settings: ReadSettings;
  readonly #decisionsFor: (peer: string) => Decisions;
  readonly #classifier: Classifier | undefined;
  readonly #classifierTimeoutMs: number;

  constructor(options: PeerBoundaryOptions = {}) {
    checkKeys('PeerBoundary', options, OPTIONS);
    const { policy = {}, redaction = {}, declaredKeys = [], classifier } = options;
    if (classifier !== undefined && typeof classifier !== 'function') {
      throw invalidOption('classifier must be a function.');
    }
    if (!Array.isArray(declaredKeys) && !(declaredKeys instanceof Set)) {
      throw invalidOption('declaredKeys must be a list of strings.');
    }
    this.#decisionsFor = preparePolicy(policy);
    this.#classifier = classifier;
    const timeoutMs = options.classifierTimeoutMs ?? CLASSIFIER_TIMEOUT_MS;
    this.#classifierTimeoutMs = checkCount('classifierTimeoutMs', timeoutMs, 2 ** 31 - 1);
    this.#settings = {
      maxBytes: checkCount('maxBytes', options.maxBytes ?? MAX_ANSWER_BYTES, 64 * 2 ** 20),
      maxDepth: checkCount('maxDepth', options.maxDepth ?? DEFAULT_MAX_DEPTH, DEEPEST_VALUE),
      declaredKeys: new Set([...A2A_KEYS, ...declaredKeys]),
      redaction: prepareRedaction(redaction),
      screen: prepareScreen(options),
    };
  }

  /** Throws PeerInvocationError for an answer that cannot be read, and PeerSuspicionError for one that is refused. */
  contain(result: PeerResult, context: ContainContext): PeerContent {
    if (this.#classifier !== undefined) {
      throw new AirlockError('classifier_needs_async', 'This boundary has a classifier, so call containAsync.');
    }
    const source = sourceOf(result, context);
    return new PeerContent(source, readAnswer(result.output, source, this.#decisionsFor(source.peer), this.#settings));
  }

  /** As `contain`, and then asks the classifier, if there is one. Rejects when that gives no verdict. */
  async containAsync(result: PeerResult, context: ContainContext & { signal?: AbortSignal }): Promise<PeerContent> {
    const source = sourceOf(result, context);
    const { peer, tenant } = source;
    const reading = readAnswer(result.output, source, this.#decisionsFor(peer), this.#settings);
    if (this.#classifier === undefined) return new PeerContent(source, reading);

    const options = { peer, tenant, timeoutMs: this.#classifierTimeoutMs, signal: context.signal };
    const verdict = await classify(this.#classifier, bodyOf(reading.sealed), options);
    return new PeerContent(source, verdict === 'clean' ? reading : this.#applyVerdict(source, reading, verdict));
  }

  /** Throws PeerActionError if the action is gated and no decider is named. Whether `content` was flagged is no matter. */
  permitted(
    content: Pick<PeerContent, 'source'>,
    action: ProposedAction,
    options: { readonly decidedBy?: string } = {},
  ): Permission {
    return permit(content.source(), action, options.decidedBy);
  }

  #applyVerdict(source: ContentSource, reading: Reading, verdict: Strength): Reading {
    const codes: Code[] = CODES.filter((code) => code === 'classifier' || reading.codes.includes(code));
    const flagged = { ...reading, codes, strength: reading.strength === 'strong' ? reading.strength : verdict };
    switch (this.#decisionsFor(source.peer)[verdict]) {
      case 'refuse':
        throw new PeerSuspicionError(source.peer, codes, reading.fields);
      case 'truncate':
        // A verdict names no place, so no part is known to come before it.
        return { ...flagged, sealed: seal('null', { ...source, codes: [] }), redactions: [], decision: 'truncate' };
      case 'annotate':
        return { ...flagged, decision: reading.decision === 'deliver' ? 'annotate' : reading.decision };
    }
  }
}

function sourceOf({ peer, skill }: PeerResult, context: ContainContext): ContentSource {
  return {
    trust: 'peer_untrusted',
    peer: checkName('peer', peer),
    skill: skill === undefined ? skill : checkName('skill', skill),
    tenant: checkName('tenant', context?.tenant),
    card: context.card === undefined ? undefined : checkName('card', context.card),
  };
}
