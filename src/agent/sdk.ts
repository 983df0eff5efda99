// @cline/sdk re-exports these from two lighter packages. Taking them from there leaves out ClineCore, with its
// shell and plugins, and a third of the start-up time.
import type { Agent } from "@cline/sdk";

export { Agent, type AgentModel } from "@cline/agents";
export { createGateway, getModelsForProvider } from "@cline/llms";
export type { AgentTool } from "@cline/sdk";
export type AgentHooks = NonNullable<ConstructorParameters<typeof Agent>[0]["hooks"]>;
