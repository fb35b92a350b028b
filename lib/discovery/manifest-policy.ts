import { type Static, Type } from '@sinclair/typebox';
import { type Document, defineDocument } from '../evidence/document.js';
import { openSignedPolicy, type PolicySource, type SignedPolicy } from '../evidence/policy.js';
import { Exact, Positive, Text } from './schema.js';

const PolicySchema = Exact({
  schema_version: Type.Literal('aidefend.discovery-policy.v1'),
  policy_version: Text,
  registry_id: Text,
  maximum_record_seconds: Positive(),
  maximum_record_bytes: Positive(),
  maximum_manifest_bytes: Positive(),
  required_manifest_schema: Text,
  verifier_image_digest: Type.Optional(
    Type.String({ pattern: '^.+@sha256:[a-f0-9]{64}$', description: 'an image name, @sha256: and a digest' }),
  ),
});
export const MANIFEST_POLICY: Document<Static<typeof PolicySchema>> = defineDocument(PolicySchema, 'operator');

export type ManifestPolicy = SignedPolicy<Readonly<Static<typeof PolicySchema>>>;

/** Opens the signed, pinned policy under which a registry issues discovery records. Throws AirlockError. */
export function loadManifestPolicy(source: PolicySource): ManifestPolicy {
  return openSignedPolicy(MANIFEST_POLICY, source);
}
