import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import type { Identity } from '../../lib/quarantine/arguments.js';

export type Call = { readonly identity: Identity } & (
  | { readonly operation: 'admit' | 'quarantine'; readonly body: string }
  | { readonly operation: 'load'; readonly id: string; readonly useId: string }
);

export interface Answer {
  readonly outcome: string;
  readonly reason?: string;
  readonly id?: string;
  readonly text?: string;
}

const RESTART_MS = 100;

/** A process that is started again whenever it dies, as a supervisor would. */
export class Supervised {
  readonly #start: () => ChildProcess;
  #child: ChildProcess | undefined;
  #isStopped = false;

  constructor(start: () => ChildProcess) {
    this.#start = start;
    this.#spawn();
  }

  kill(): void {
    this.#child?.kill('SIGKILL');
  }

  stop(): void {
    this.#isStopped = true;
    this.kill();
  }

  #spawn(): void {
    if (this.#isStopped) return;
    this.#child = this.#start().on('exit', () => setTimeout(() => this.#spawn(), RESTART_MS));
  }
}

/** Calls wait while the process is down. Those that it had been sent when it died end in an ERROR. */
export class Gateway {
  readonly process: Supervised;
  readonly #answers = new Map<number, (answer: Answer) => void>();
  readonly #sent = new Set<number>();
  #outbox: [number, Call][] = [];
  #ready: ChildProcess | undefined;
  #calls = 0;

  constructor(configPath: string) {
    this.process = new Supervised(() => {
      const child = fork(join(import.meta.dirname, 'gateway.ts'), [configPath], { execArgv: ['--import', 'tsx'] });
      child.once('message', () => {
        // Its first word can arrive after its death.
        if (child.exitCode === null && child.signalCode === null) this.#ready = child;
        this.#flush();
      });
      child.on('message', (answers: [number, Answer][]) => {
        for (const [number, answer] of answers) this.#settle(number, answer);
      });
      return child.on('exit', () => {
        this.#ready = undefined;
        for (const number of this.#sent) this.#settle(number, { outcome: 'ERROR', reason: 'gateway_died' });
      });
    });
  }

  call(call: Call): Promise<Answer> {
    return new Promise((resolve) => {
      this.#answers.set(++this.#calls, resolve);
      if (this.#outbox.push([this.#calls, call]) === 1) setImmediate(() => this.#flush());
    });
  }

  #flush(): void {
    if (this.#ready === undefined) return;
    for (const [number] of this.#outbox) this.#sent.add(number);
    // If the process has just died, its exit settles these.
    this.#ready.send(this.#outbox, () => {});
    this.#outbox = [];
  }

  #settle(number: number, answer: Answer): void {
    this.#answers.get(number)?.(answer);
    this.#answers.delete(number);
    this.#sent.delete(number);
  }
}
