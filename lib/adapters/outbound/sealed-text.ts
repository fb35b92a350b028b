import type { Message, Part, StreamResponse, Task } from '@a2a-js/sdk';

function partsOf(answer: Message | Task | StreamResponse): readonly Part[] | undefined {
  if ('messageId' in answer) return answer.parts;
  if ('id' in answer) return answer.artifacts[0]?.parts ?? answer.status?.message?.parts;
  const { payload } = answer;
  if (payload?.$case === 'artifactUpdate') return payload.value.artifact?.parts;
  if (payload?.$case === 'statusUpdate') return payload.value.status?.message?.parts;
  return payload && partsOf(payload.value);
}

/** The seal in an answer or a stream's event. It only finds the text: use it on what a guarded client returned. */
export function sealedText(answer: Message | Task | StreamResponse): string {
  const content = partsOf(answer)?.[0]?.content;
  return content?.$case === 'text' ? content.value : '';
}
