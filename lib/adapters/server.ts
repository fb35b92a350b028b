export * from './inbound/index.js';
export { AgentGateway, type AgentGatewayOptions, type SdkOptions } from './sdk/agent-gateway.js';
export { callerOf, contentOf, guardExecutor } from './sdk/executor.js';
