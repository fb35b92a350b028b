import { Denied, passed } from '../denied.js';
import { ANS_NAME, type NameRecord, verifyNameRecord } from '../name-record.js';
import { deny } from '../reasons.js';
import type { Inquiry } from './inquiry.js';

export async function decideName(inquiry: Inquiry, name: string): Promise<NameRecord> {
  const { registry } = inquiry.trust;
  if (registry === undefined) throw new Denied(deny('check_not_configured'));
  if (!ANS_NAME.test(name)) throw new Denied(deny('name_invalid'));
  const url = new URL(`/v1/records/${name}`, registry.origin);
  const limits = { maxBytes: registry.maxBytes, requireJson: true };
  const { body } = await inquiry.download('name_record', { url, limits });
  const { record, expiresAt, mark } = passed(verifyNameRecord(body.bytes, { ...registry, name, now: inquiry.now }));
  await inquiry.refuseRollback(mark);
  inquiry.holdsUntil(expiresAt);
  return record;
}
