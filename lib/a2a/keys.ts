const NAMES = `
  jsonrpc id method params result error code message data details status reason domain
  messageId contextId taskId role parts content metadata extensions referenceTaskIds kind
  text raw url filename mediaType file bytes uri name mimeType fileWithBytes fileWithUri
  task tasks state timestamp update artifacts history artifact artifactId description
  statusUpdate artifactUpdate append lastChunk final msg request
  tenant configuration acceptedOutputModes historyLength returnImmediately blocking
  taskPushNotificationConfig pushNotificationConfig pushNotificationConfigId pushNotification configs
  token authentication scheme schemes credentials
  pageSize pageToken nextPageToken totalSize statusTimestampAfter includeArtifacts`;

export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}

/** Every key that A2A 1.0 or 0.3 declares for a body, in both of ProtoJSON's spellings. A path may show these. */
export const A2A_KEYS: ReadonlySet<string> = new Set(
  NAMES.trim()
    .split(/\s+/)
    .flatMap((name) => [name, snakeCase(name)]),
);
