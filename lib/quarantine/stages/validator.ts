import { A2A_KEYS } from '../../a2a/keys.js';
import { type Classifier, classify } from '../../boundary/classifier.js';
import type { Database } from '../../database/database.js';
import type { SignedPolicy } from '../../evidence/policy.js';
import type { ReceiptSigner } from '../../evidence/receipts.js';
import type { ScreenOptions } from '../../json/screen.js';
import { withBindings } from '../bindings.js';
import { allOf, runContent } from '../content/run.js';
import type { Screening, ScreeningRules } from '../content/screen.js';
import { DOCUMENTS, type EXTRA_CHECKS, VALIDATION_CONTROL_ID, type ValidationReceipt, VERSIONS } from '../documents.js';
import type { ValidationPolicy } from '../policies.js';
import { denialOf, deny, isDenial, type Result } from '../reasons.js';
import { type Held, type Issued, type IssuedProjection, refOf, sizeOf, sourcesOf } from '../record.js';
import { type AirlockOptions, databaseOf, policyOf, type Setup } from '../setup/setup.js';
import { policyKeeper } from '../store/policies.js';
import { readPrecedingText } from '../store/read.js';
import { advance, each, eachLive } from './batch.js';
import { issue, lifetime, type StageQueue, signerOf, stageBatcher } from './stage.js';

export interface Validating {
  readonly held: Held;
  readonly projection: IssuedProjection;
}

interface Screened {
  readonly item: Validating;
  readonly screening: Screening;
}

type Verdict = Result<Issued<ValidationReceipt>>;

/** Screens every string of a record, and signs a verdict that binds the record and its projection. */
export class Validator {
  readonly #policy: SignedPolicy<ValidationPolicy>;
  readonly #rules: ScreeningRules;
  readonly #options: AirlockOptions;
  readonly #database: Database;
  readonly #keepPolicy: () => Promise<unknown>;
  readonly #signer: ReceiptSigner;
  readonly #screenings: StageQueue<Validating, Result<Screened>>;
  readonly #verdicts: StageQueue<Screened, Verdict>;
  readonly #batcher: StageQueue<Validating, Verdict>;

  constructor(setup: Setup) {
    this.#signer = signerOf(setup, 'validation');
    this.#database = databaseOf(setup, 'validator');
    this.#policy = policyOf(setup, 'validation');
    this.#keepPolicy = policyKeeper(this.#database, this.#policy);
    this.#options = setup.options;
    const shared = {
      safePaths: true,
      declaredKeys: A2A_KEYS,
      instructions: setup.options.instructions,
      rules: this.#policy.value.rules as ScreenOptions['rules'],
    };
    this.#rules = { request: { ...shared, direction: 'request' }, answer: { ...shared, direction: 'answer' } };
    this.#screenings = stageBatcher(setup, 'screen', (batch) => this.#screen(batch));
    this.#verdicts = stageBatcher(setup, 'validate', (batch) => this.#sign(batch));
    this.#batcher = stageBatcher(setup, 'validate', async (batch) =>
      advance(await this.#screen(batch), (screened) => this.#sign(screened)),
    );
  }

  validate(item: Validating): Promise<Verdict> {
    const lacks = (name: (typeof EXTRA_CHECKS)[number]): boolean => !this.#options[name];
    const missing = item.held.receipt.value.needs?.find(lacks) ?? this.#policy.value.needs?.find(lacks);
    if (missing !== undefined) {
      return Promise.resolve(deny('not_configured', `This record must be validated with the option ${missing}`));
    }
    const { classifier } = this.#options;
    return classifier === undefined ? this.#batcher.add(item, sizeOf(item.held)) : this.#classify(item, classifier);
  }

  /** The classifier runs between two batches, so that one slow answer holds up no other message. */
  async #classify(item: Validating, classifier: Classifier): Promise<Verdict> {
    const screened = await this.#screenings.add(item, sizeOf(item.held));
    if (isDenial(screened)) return screened;
    const { tenant_id: tenant, source_agent_id: peer } = item.held.receipt.value;
    const { codes, fields, strength, text = '' } = screened.screening;
    const verdict = await classify(classifier, text, { tenant, peer }).catch(denialOf);
    if (typeof verdict !== 'string') return verdict;
    if (verdict === 'clean') return this.#verdicts.add(screened);
    const screening = { codes: [...codes, 'classifier'], fields, strength: strength === 'strong' ? strength : verdict };
    return this.#verdicts.add({ item, screening });
  }

  async #screen(batch: Validating[]): Promise<Result<Screened>[]> {
    const chunks = batch.filter(isChunk);
    const refs = chunks.map(({ held }) => refOf((held.earlier?.[0] ?? held).receipt));
    const texts = await readPrecedingText(this.#database, refs);
    const preceding = new Map(chunks.map((item, place) => [item, texts[place]]));
    return eachLive(await allOf(eachLive(batch, this.#screenOne, preceding)), withItem, batch);
  }

  readonly #screenOne = (
    item: Validating,
    preceding: PrecedingTexts,
  ): Result<Screening> | Promise<Result<Screening>> => {
    const before = preceding.get(item);
    if (isDenial(before)) return before;
    const precedingText = before?.text ?? '';
    const { held, projection } = item;
    const { verbatim = false } = projection;
    const record = held.receipt.value;
    const wantsText = this.#options.classifier !== undefined;
    const payload = !verbatim || wantsText ? projection.signed.payload : undefined;
    const options = record.direction === 'request' ? this.#rules.request : this.#rules.answer;
    const input = { record, sources: sourcesOf(held), precedingText, payload, verbatim, wantsText, options };
    return runContent('screenRecord', input, Math.max(sizeOf(held), payload?.length ?? 0));
  };

  async #sign(batch: Screened[]): Promise<Verdict[]> {
    await this.#keepPolicy();
    const { from, until } = lifetime(Date.now(), this.#policy.value.receipt_lifetime_seconds);
    return issue(this.#signer, DOCUMENTS.validation, each(batch, receiptFor, { policy: this.#policy, from, until }));
  }
}

type PrecedingTexts = ReadonlyMap<Validating, Result<{ text: string }> | undefined>;

const isChunk = ({ held }: Validating): boolean => held.receipt.value.chunk !== undefined;

function withItem(screening: Screening, batch: Validating[], place: number): Screened {
  return { item: batch[place] as Validating, screening };
}

/** A policy that refuses weak findings refuses strong ones too. */
function refuses(policy: ValidationPolicy, peer: string, { strength }: Screening): boolean {
  if (strength === undefined) return false;
  const { per_peer: perPeer = {} } = policy;
  const { on_weak = policy.on_weak, on_strong = policy.on_strong } =
    (Object.hasOwn(perPeer, peer) && perPeer[peer]) || {};
  return on_weak === 'refuse' || (strength === 'strong' && on_strong === 'refuse');
}

function receiptFor(
  { item, screening }: Screened,
  { policy, from, until }: { policy: SignedPolicy<ValidationPolicy>; from: string; until: string },
): ValidationReceipt {
  const record = item.held.receipt.value;
  const fields = {
    schema_version: VERSIONS.validation,
    control_id: VALIDATION_CONTROL_ID,
    outcome: refuses(policy.value, record.source_agent_id, screening) ? 'FAIL' : 'PASS',
    complete_population: true,
    projection_sha256: item.projection.sha256,
    policy_sha256: policy.sha256,
    issued_at: from,
    expires_at: until,
    codes: screening.codes,
    fields: screening.fields,
  } as const;
  return withBindings(fields, record);
}
