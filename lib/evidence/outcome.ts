/** FAIL: the evidence says no. INSUFFICIENT_DATA: it is missing, stale, unsupported or partial. ERROR: we could not tell. */
export type DenialOutcome = 'FAIL' | 'INSUFFICIENT_DATA' | 'ERROR';

/** What a control returns in place of data. `detail` never holds peer text. */
export interface DenialOf<Reason extends string> {
  readonly outcome: DenialOutcome;
  readonly reason: Reason;
  readonly detail: string;
  /** The stored record that explains the denial, if there is one. */
  readonly id?: string;
}

/** A closed list of reasons: the outcome of each, what it means, and what an operator does about it. */
export type ReasonTable = Readonly<Record<string, readonly [outcome: DenialOutcome, meaning: string, remedy: string]>>;

export type Deny<Reason extends string> = (reason: Reason, detail?: string, id?: string) => DenialOf<Reason>;

/** On Node.js 20, a literal that opens with a spread and then adds a field makes a new hidden class each time. */
export function naming<Denial extends DenialOf<string>>(denial: Denial, id: string): Denial {
  return Object.assign({}, denial, { id });
}

/** Makes denials from one table, so that a reason always comes with the same outcome. */
export function denials<Table extends ReasonTable>(table: Table): Deny<keyof Table & string> {
  return (reason, detail, id) => {
    const [outcome, meaning] = table[reason] as Table[string];
    const denial = { outcome, reason, detail: detail ?? meaning };
    return id === undefined ? denial : naming(denial, id);
  };
}
