import type { BodyKind, TaskSummary } from '../../a2a/body.js';
import type { Envelope } from '../../a2a/envelope.js';
import { carriesMessage, type Operation } from '../../a2a/vocabulary.js';
import { type BodyWriter, errorInfo } from '../../a2a/write.js';
import type { JsonObject, JsonValue } from '../../json/value.js';
import type { BodyHead } from '../../quarantine/content/examine.js';

// An answer is written anew from its ids and states. All that the peer said is in one sealed text part.

export interface SealedAnswer {
  /** The quarantine id. */
  readonly id: string;
  readonly head: BodyHead;
  readonly text: string;
}

/** What we asked. */
export interface Question {
  readonly operation: Operation;
  readonly writer: BodyWriter;
  readonly rpcId: Envelope['rpcId'];
}

export function isStreaming(operation: Operation): boolean {
  return operation === 'SendStreamingMessage' || operation === 'SubscribeToTask';
}

export function mayAnswer(operation: Operation, kind: BodyKind): boolean {
  if (kind === 'error') return true;
  if (isStreaming(operation)) return kind !== 'call' && kind !== 'task-list';
  if (operation === 'SendMessage') return kind === 'message' || kind === 'task';
  if (operation === 'GetTask' || operation === 'CancelTask') return kind === 'task';
  // An empty list has no field that says what it is.
  return kind === 'call' || (operation === 'ListTasks' && kind === 'task-list');
}

function statusMessage(writer: BodyWriter, { id, text }: SealedAnswer, task: TaskSummary): JsonObject {
  return writer.message({ id, role: 'agent', taskId: task.id, contextId: task.contextId, text });
}

/** The seal goes where callers look for a task's outcome: in an artifact if it has any, or else in its status. */
function sealedTask(writer: BodyWriter, answer: SealedAnswer, task: TaskSummary): JsonObject {
  const [artifactId] = task.artifactIds;
  if (artifactId === undefined) return writer.task(task, { message: statusMessage(writer, answer, task) });
  return writer.task(task, { artifact: writer.artifact(artifactId, answer.text) });
}

function sealedResult({ operation, writer }: Question, answer: SealedAnswer): JsonObject {
  const { head, text } = answer;
  const { taskId, contextId, tasks = [], message, chunk } = head;
  const event = { taskId, contextId: contextId ?? '' };
  if (message !== undefined) {
    return writer.arm('message', writer.message({ id: message.id, role: 'agent', taskId, contextId, text }));
  }
  if (chunk !== undefined) {
    const artifact = writer.artifact(chunk.artifactId, text);
    return writer.arm('artifact-update', { ...event, artifact, append: chunk.append, lastChunk: true });
  }
  if (head.kind === 'task-list') {
    const list = tasks.map((task, index) => (index === 0 ? sealedTask(writer, answer, task) : writer.task(task, {})));
    return { ...head.envelope?.fields, tasks: list };
  }
  const task = tasks[0] as TaskSummary;
  if (head.kind === 'status-update') {
    const status = writer.status(task.state, statusMessage(writer, answer, task));
    return writer.arm('status-update', { ...event, status, final: head.final });
  }
  const written = sealedTask(writer, answer, task);
  return carriesMessage(operation) || isStreaming(operation) ? writer.arm('task', written) : written;
}

export function sealedBody(question: Question, answer: SealedAnswer): JsonValue {
  const { writer, rpcId } = question;
  const { errorCode, errorReason } = answer.head;
  if (errorCode === undefined) return writer.response(rpcId, sealedResult(question, answer));
  const details = errorReason === undefined ? [] : [errorInfo(errorReason)];
  return writer.error(rpcId, { rpcCode: errorCode, httpStatus: errorCode, message: answer.text, details });
}

/** For an answer with no content: push configurations, or an empty list of tasks. */
export function plainBody({ operation, writer, rpcId }: Question, fields: JsonObject): JsonValue {
  if (operation === 'ListTasks') return writer.response(rpcId, { ...fields, tasks: [] });
  const isBareList = operation === 'ListTaskPushNotificationConfigs' && writer.dialect === '0.3-jsonrpc';
  return writer.response(rpcId, isBareList ? (fields.configs ?? []) : fields);
}
