import { isJsonObject, type JsonObject, type JsonValue } from '../json/value.js';
import type { BodyKind, Direction, PeerBody, PeerItem, PeerMessage, TaskState, TaskSummary } from './body.js';
import {
  contextIdOf,
  either,
  flagAt,
  invalid,
  join,
  listAt,
  objectAt,
  optionalText,
  requiredId,
  taskIdOf,
} from './fields.js';
import { readPart } from './part.js';
import { ERROR_REASONS, isSettled, ROLE_SPELLINGS, STATE_SPELLINGS, type Version } from './vocabulary.js';

/** What an A2A object says, whatever envelope it came in. */
export type Content = Omit<PeerBody, 'dialect' | 'direction' | 'items'>;

export const NO_CONTENT: Content = { kind: 'call', taskId: null, contextId: null, final: true };

/** A server looks each of them up. */
const MAX_REFERENCES = 1024;

const FIRST_PLACES = Array.from({ length: 32 }, (_, index) => `[${index}]`);

/** Reads the one object of a body, and collects its items. */
export class ObjectReader {
  readonly items: PeerItem[] = [];
  /** Undefined until something shows it: many events are spelt the same in both versions. */
  version: Version | undefined;
  private wrapsData: boolean;
  private readonly direction: Direction | undefined;
  /** Length of the envelope's path, which errors show and origins leave out. */
  private rootLength = 0;

  constructor(version: Version | undefined, wrapsData: boolean, direction: Direction | undefined) {
    this.version = version;
    this.wrapsData = wrapsData;
    this.direction = direction;
  }

  expectVersion(version: Version, path: string): void {
    this.version ??= version;
    if (this.version !== version) throw invalid(path, `is A2A ${version} where ${this.version} is expected`);
  }

  read(kind: BodyKind, object: JsonObject, path: string): Content {
    this.rootLength = path === '' ? 0 : path.length + 1;
    switch (kind) {
      case 'message': {
        const message = this.message(object, path, this.direction === undefined || this.direction === 'request');
        return { kind, message, taskId: taskIdOf(object, path), contextId: contextIdOf(object, path), final: true };
      }
      case 'task': {
        const task = this.task(object, path);
        return { kind, tasks: [task], taskId: task.id, contextId: task.contextId, final: isSettled(task.state) };
      }
      case 'task-list': {
        const list = listAt(object.tasks, path, 'tasks');
        const tasks = list.map((task, index) => this.task(task, `${join(path, 'tasks')}[${index}]`));
        return { kind, tasks, taskId: null, contextId: null, final: true };
      }
      case 'status-update':
        return this.statusUpdate(object, path);
      case 'artifact-update':
        return this.artifactUpdate(object, path);
      case 'error':
        return this.error(object, path);
      case 'call':
        return { ...NO_CONTENT, taskId: taskIdOf(object, path), contextId: contextIdOf(object, path) };
    }
  }

  private message(value: JsonValue | undefined, path: string, mayRequest: boolean): PeerMessage {
    const message = objectAt(value, path);
    const id = requiredId(either(message, 'messageId', 'message_id', path), path, 'messageId');
    const role = ROLE_SPELLINGS.get(message.role);
    if (role === undefined) throw invalid(join(path, 'role'), 'must be the user or the agent');
    const parts = listAt(either(message, 'parts', 'content', path), path, 'parts');
    if (parts.length === 0) throw invalid(join(path, 'parts'), 'must hold at least one part');
    const isLegacyProto = message.content != null;
    this.wrapsData ||= isLegacyProto;
    this.expectVersion(isLegacyProto || message.role === role ? '0.3' : '1.0', path);
    const references = listAt(
      either(message, 'referenceTaskIds', 'reference_task_ids', path),
      path,
      'referenceTaskIds',
    );
    if (references.length > MAX_REFERENCES) throw invalid(path, `refers to more than ${MAX_REFERENCES} tasks`);
    const referenceTaskIds = references.map((reference) => requiredId(reference, path, 'referenceTaskIds'));
    this.parts(parts, path, mayRequest && role === 'user');
    return { id, role, referenceTaskIds, value: message };
  }

  private parts(parts: readonly JsonValue[], owner: string, areRequests: boolean): void {
    const path = join(owner, 'parts');
    const origin = path.slice(this.rootLength);
    for (let index = 0; index < parts.length; index++) {
      const place = FIRST_PLACES[index] ?? `[${index}]`;
      const part = readPart(parts[index], path + place, this.wrapsData);
      const isRequest = areRequests && part.type === 'text';
      this.items.push({ origin: origin + place, isRequest, isPart: true, part });
    }
  }

  private lift(origin: string, value: JsonValue | undefined): void {
    if (value == null) return;
    const part: PeerItem['part'] =
      typeof value === 'string'
        ? { type: 'text', mediaType: 'text/plain', text: value }
        : { type: 'data', mediaType: 'application/json', data: value };
    this.items.push({ origin, isRequest: false, isPart: false, part });
  }

  private status(owner: JsonObject, ownerPath: string): TaskState {
    const path = join(ownerPath, 'status');
    const status = objectAt(owner.status, path);
    const state = STATE_SPELLINGS.get(status.state ?? 0);
    if (state === undefined) throw invalid(join(path, 'state'), 'is not a task state');
    this.lift(`${path.slice(this.rootLength)}.state`, state);
    // `update` is the field's own name in the 0.3 proto file, and `message` its JSON name.
    const message = either(status, 'message', 'update', path);
    if (message !== undefined) this.message(message, join(path, 'message'), false);
    return state;
  }

  private artifact(value: JsonValue | undefined, path: string): string {
    const artifact = objectAt(value, path);
    const id = requiredId(either(artifact, 'artifactId', 'artifact_id', path), path, 'artifactId');
    const origin = path.slice(this.rootLength);
    this.lift(`${origin}.name`, optionalText(artifact.name, path, 'name'));
    this.lift(`${origin}.description`, optionalText(artifact.description, path, 'description'));
    // No parts is allowed here, since servers close a streamed artifact with an empty chunk.
    this.parts(listAt(artifact.parts, path, 'parts'), path, false);
    return id;
  }

  private task(value: JsonValue | undefined, path: string): TaskSummary {
    const task = objectAt(value, path);
    const id = requiredId(task.id, path, 'id');
    const history = listAt(task.history, path, 'history');
    // Artifacts come first and do not show their version, but the history does.
    this.wrapsData ||= isJsonObject(history[0]) && history[0].content != null;
    const state = this.status(task, path);
    const artifactIds = listAt(task.artifacts, path, 'artifacts').map((artifact, index) =>
      this.artifact(artifact, `${join(path, 'artifacts')}[${index}]`),
    );
    for (const [index, message] of history.entries()) {
      this.message(message, `${join(path, 'history')}[${index}]`, false);
    }
    return { id, contextId: contextIdOf(task, path), state, artifactIds };
  }

  private statusUpdate(event: JsonObject, path: string): Content {
    const taskId = requiredId(taskIdOf(event, path), path, 'taskId');
    const contextId = contextIdOf(event, path);
    const state = this.status(event, path);
    const final = flagAt(event.final, path, 'final') || isSettled(state);
    const tasks = [{ id: taskId, contextId, state, artifactIds: [] }];
    return { kind: 'status-update', tasks, taskId, contextId, final };
  }

  private artifactUpdate(event: JsonObject, path: string): Content {
    const taskId = requiredId(taskIdOf(event, path), path, 'taskId');
    const chunk = {
      artifactId: this.artifact(event.artifact, join(path, 'artifact')),
      append: flagAt(event.append, path, 'append'),
      last: flagAt(either(event, 'lastChunk', 'last_chunk', path), path, 'lastChunk'),
    };
    return { kind: 'artifact-update', chunk, taskId, contextId: contextIdOf(event, path), final: false };
  }

  private error(error: JsonObject, path: string): Content {
    const errorCode = error.code;
    if (typeof errorCode !== 'number' || !Number.isInteger(errorCode)) {
      throw invalid(join(path, 'code'), 'must be an integer');
    }
    this.lift('error.code', errorCode);
    this.lift('error.message', optionalText(error.message, path, 'message'));
    this.lift('error.data', error.data);
    this.lift('error.details', error.details);
    const details = error.details ?? error.data;
    const reasons = Array.isArray(details) ? details.filter(isJsonObject).map((detail) => detail.reason) : [];
    const errorReason = reasons.find((reason) => ERROR_REASONS.has(reason)) as string | undefined;
    return { kind: 'error', errorCode, errorReason, taskId: null, contextId: null, final: true };
  }
}
