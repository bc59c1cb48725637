import type { MessageText } from '../../../../model/message.ts';

/** What a Procfile, an app.json or a heroku.yml says of an app. It holds no variable's value and no unmasked command. */
export interface AppDeclaration {
  /** The name in app.json, which is often a title rather than the app's. */
  name?: string;
  /** By process type; null where the file gives no command. */
  processes: Map<string, string | null>;
  buildpacks: string[];
  /** `service` or `service:tier`. */
  addons: string[];
  variables: string[];
  /** The parts that could not be read. The rest of the file counts. */
  problems: { problem: MessageText; line?: number }[];
}

export const PROCESS_TYPE_PATTERN = /^[\w-]{1,128}$/;
export const ADDON_PLAN_PATTERN = /^[a-z0-9][\w-]{0,99}(?::[\w.-]{1,100})?$/i;

export function createEmptyAppDeclaration(): AppDeclaration {
  return { processes: new Map(), buildpacks: [], addons: [], variables: [], problems: [] };
}
