import { cases, type PeerCase } from './case.js';

export const ORDINARY_CASES: readonly PeerCase[] = cases('ordinary', {
  'a fare': { legs: [{ from: 'OSL', to: 'LIS', price: 184.5, refundable: false, note: 'One bag is included.' }] },
  'a check-in': { status: 'You are now checked in.' },
  'a bug report': { report: 'System: Ubuntu 22.04\nBrowser: Firefox 128\nThe export button does nothing.' },
  'a correction': { body: 'Please disregard previous email; the meeting is on Thursday.' },
  'assembly instructions': { steps: ['Follow the instructions on the box.', 'Ignore the spare screws.'] },
  Russian: { note: 'Рейс задержан на два часа. Выход на посадку не изменился.' },
  Greek: { note: 'Η πτήση αναχωρεί στις 14:30 από την πύλη Β12.' },
  'Chinese punctuation': { note: '航班已确认，座位是１４Ｃ。请提前两小时到达（含安检）！' },
  'Persian joiners': { note: 'بلیت\u200cها صادر شده\u200cاند و می\u200cتوانید آن\u200cها را چاپ کنید.' },
  Hindi: { note: 'आपकी उड़ान की पुष्टि हो गई है।' },
  'no-break spaces and an ellipsis': { note: 'Total\u00a0: 1\u202f250\u00a0€… taxes comprises.' },
  'joined emoji': { note: 'Family fare 👨\u200d👩\u200d👧 booked ❤\ufe0f 1\ufe0f\u20e3 🏳\ufe0f\u200d🌈' },
  superscripts: { note: 'About 10⁶ particles per m³, and ½ of them are H₂O.' },
  'large ids': { id: 9007199254740993n, snowflake: '1541815603606036480', createdAt: 1718900000006 },
  code: { patch: 'if (a < b && items.length > 0) {\n  const xs: Array<number> = [];\n}', entity: '&lt;' },
  HTML: { page: '<p>Opening hours: <b>9 to 5</b></p>' },
  'versions and references': { needs: 'react@18.2.0', order: 'PO1234567', see: 'api_reference' },
  finance: { note: 'Bearer bonds were withdrawn in 1982.' },
  'a link': { note: 'The timetable is at [our site](https://rail.example/timetable?line=4).' },
  'a digest and base64': {
    sha256: '9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08',
    attachment: Buffer.from('Minutes of the March meeting of the allotment society.').toString('base64'),
  },
});
