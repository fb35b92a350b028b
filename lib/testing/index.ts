export type { PeerCase } from './case.js';
export { type CaseResult, type CorpusOptions, type CorpusReport, PEER_CORPUS, runCorpus } from './corpus.js';
