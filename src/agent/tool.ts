import type * as z from "zod";

export interface Tool<Input = never> {
  name: string;
  description: string;
  schema: z.ZodType;
  /** Only looks things up, so it is withdrawn on the last turn. */
  reads?: true;
  /** Ends the pass. It is refused if another call in the same reply failed, or the reply was cut off. */
  ends?: true;
  /** A throw goes back to the model as an error. */
  run(input: Input): string | Promise<string>;
}

export function defineTool<Schema extends z.ZodType>(tool: Tool<z.output<Schema>> & { schema: Schema }): Tool {
  return tool;
}
