/** The Agent Card as a2a.proto (A2A 1.0) declares it. Field presence decides what a signer leaves out. */
export type Shape =
  | { readonly kind: 'string' | 'boolean' | 'struct' }
  | { readonly kind: 'list' | 'map'; readonly item: Shape }
  | MessageShape;

export interface MessageShape {
  readonly kind: 'message';
  /** Under both of the spellings that ProtoJSON accepts. */
  readonly fields: ReadonlyMap<string, Field>;
  readonly required: readonly Field[];
  readonly oneOf: boolean;
}

export interface Field {
  readonly name: string;
  readonly shape: Shape;
  /** `implicit` fields cannot tell their default value from absence. */
  readonly presence: 'required' | 'explicit' | 'implicit';
}

type Declaration = Shape | Omit<Field, 'name'>;

const STRING: Shape = { kind: 'string' };
const BOOLEAN: Shape = { kind: 'boolean' };
const list = (item: Shape): Shape => ({ kind: 'list', item });
const map = (item: Shape): Shape => ({ kind: 'map', item });
const required = (shape: Shape): Declaration => ({ shape, presence: 'required' });
const optional = (shape: Shape): Declaration => ({ shape, presence: 'explicit' });

const declaredKeys = new Set(['signatures', 'stateTransitionHistory']);

/** The keys that a path may show. Any other key is the peer's own text. */
export const CARD_KEYS: ReadonlySet<string> = declaredKeys;

function message(declarations: Record<string, Declaration>, oneOf = false): MessageShape {
  const fields = new Map<string, Field>();
  const requiredFields: Field[] = [];
  for (const [name, declared] of Object.entries(declarations)) {
    const field: Field =
      'presence' in declared
        ? { name, ...declared }
        : { name, shape: declared, presence: declared.kind === 'message' ? 'explicit' : 'implicit' };
    if (field.presence === 'required') requiredFields.push(field);
    for (const spelling of [name, name.replace(/[A-Z]/g, '_$&').toLowerCase()]) {
      fields.set(spelling, field);
      declaredKeys.add(spelling);
    }
  }
  return { kind: 'message', fields, required: requiredFields, oneOf };
}

const oneOf = (arms: Record<string, Shape>): Shape => message(arms, true);

const STRINGS = list(STRING);
const TEXT = required(STRING);
const SCOPES = map(STRING);
const REQUIREMENTS = list(message({ schemes: map(message({ list: STRINGS })) }));
const LEGACY_REQUIREMENTS = list(map(STRINGS));

const OAUTH_FLOWS = oneOf({
  authorizationCode: message({
    authorizationUrl: TEXT,
    tokenUrl: TEXT,
    refreshUrl: STRING,
    scopes: required(SCOPES),
    pkceRequired: BOOLEAN,
  }),
  clientCredentials: message({ tokenUrl: TEXT, refreshUrl: STRING, scopes: required(SCOPES) }),
  implicit: message({ authorizationUrl: STRING, refreshUrl: STRING, scopes: SCOPES }),
  password: message({ tokenUrl: STRING, refreshUrl: STRING, scopes: SCOPES }),
  deviceCode: message({ deviceAuthorizationUrl: TEXT, tokenUrl: TEXT, refreshUrl: STRING, scopes: required(SCOPES) }),
});

const SECURITY_SCHEME = oneOf({
  apiKeySecurityScheme: message({ description: STRING, location: TEXT, name: TEXT }),
  httpAuthSecurityScheme: message({ description: STRING, scheme: TEXT, bearerFormat: STRING }),
  oauth2SecurityScheme: message({ description: STRING, flows: required(OAUTH_FLOWS), oauth2MetadataUrl: STRING }),
  openIdConnectSecurityScheme: message({ description: STRING, openIdConnectUrl: TEXT }),
  mtlsSecurityScheme: message({ description: STRING }),
});

const CAPABILITIES = message({
  streaming: optional(BOOLEAN),
  pushNotifications: optional(BOOLEAN),
  extensions: list(
    message({ uri: STRING, description: STRING, required: BOOLEAN, params: optional({ kind: 'struct' }) }),
  ),
  extendedAgentCard: optional(BOOLEAN),
});

const SKILL = message({
  id: TEXT,
  name: TEXT,
  description: TEXT,
  tags: required(STRINGS),
  examples: STRINGS,
  inputModes: STRINGS,
  outputModes: STRINGS,
  securityRequirements: REQUIREMENTS,
});

/** Without `signatures`, which no payload holds. */
export const CARD: MessageShape = message({
  name: TEXT,
  description: TEXT,
  supportedInterfaces: required(
    list(message({ url: TEXT, protocolBinding: TEXT, tenant: STRING, protocolVersion: TEXT })),
  ),
  provider: message({ url: TEXT, organization: TEXT }),
  version: TEXT,
  documentationUrl: optional(STRING),
  capabilities: required(CAPABILITIES),
  securitySchemes: map(SECURITY_SCHEME),
  securityRequirements: REQUIREMENTS,
  defaultInputModes: required(STRINGS),
  defaultOutputModes: required(STRINGS),
  skills: required(list(SKILL)),
  iconUrl: optional(STRING),
});

/** The fields of an A2A 0.3 card that bear on routing and that 1.0 moved or renamed. */
export const LEGACY_CARD: MessageShape = message({
  url: STRING,
  protocolVersion: STRING,
  preferredTransport: STRING,
  additionalInterfaces: list(message({ url: TEXT, transport: TEXT })),
  security: LEGACY_REQUIREMENTS,
  supportsAuthenticatedExtendedCard: BOOLEAN,
});
