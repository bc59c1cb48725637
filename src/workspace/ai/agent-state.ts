import type { AgenticProfile } from '../../model/ai-profile.ts';
import type { Message } from '../../model/message.ts';
import { type CodeMatch, findCodeMatch } from '../code/code-matches.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { findLibraryCalls } from '../code/library-calls.ts';
import { getNodeLocation } from '../code/values.ts';
import { WORKSPACE_MESSAGES } from '../messages.ts';
import type { SourceOutline } from '../syntax/outline.ts';

export interface AgentMemory extends CodeMatch {
  description: Message;
  backend: NonNullable<AgenticProfile['memory_backend']>;
  /** Whether the memory outlives the process. Null when the code does not show it. */
  isPersistent: boolean | null;
}

/** An AI workload's memory, retrieval and human-in-the-loop usage. */
export interface AgentState {
  memory: AgentMemory | null;
  retrieval: CodeMatch | null;
  humanInLoop: CodeMatch | null;
}

const MEMORY_LIBRARY =
  /^(lang(chain|graph)|@langchain|llama_?index|agents\.|@openai\/agents|@?strands|agno|autogen|google\.adk|mem0|zep|@mastra|dev\.langchain4j|org\.springframework\.ai|bedrock_agentcore)/;
const MEMORY_CLASS =
  /(Saver|ChatMessageHistory|Conversation\w*Memory|Buffer\w*Memory|ChatMemory\w*|Session(Manager|Service)|(SQLite|Redis|SQLAlchemy)Session|(InMemory|Redis|Postgres|Chat)Store|(Postgres|Sqlite|Redis|Mongo|Dynamo)\w*(Storage|Db)|ConversationManager|ListMemory|mem0(ai)?\.(Async)?Memory(Client)?)(\.(from_?conn_?string|from_?config|from_defaults|builder|withMaxMessages))?$/i;

const BACKENDS: [RegExp, AgentMemory['backend'], boolean | null][] = [
  // Spring's advisor takes whichever store the application provides.
  [/Advisor/, 'unknown', null],
  [/redis|upstash/i, 'redis', true],
  [/postgres/i, 'postgres', true],
  [/mem0|zep|VectorStore/i, 'vector_store', true],
  [/sql|dynamo|mongo|firestore|cosmos|S3|File|Database|VertexAi|AgentCore/i, 'unknown', true],
];

const HUMAN_IN_LOOP =
  /\binterrupt_?(?:before|after)\b|\bhuman_input\s*=\s*True|\bhuman_input_mode\s*=\s*["'](?:ALWAYS|TERMINATE)["']|\b(?:(?:needs|requires?)_?(?:approval|confirmation)|requires_user_input)["']?\s*[=:]\s*(?:true|["']always["'])|\bhandoff_to_user\b(?=\s*[,\])])|\bHumanInTheLoopMiddleware\(|\bHandoffTermination\(/i;

const HISTORY_STORE_CALL =
  /\b(?:rpush|lpush|lrange|setex|set|get|hset|put_item|get_item)\(\s*(?:\w+\s*=\s*)?f?["'`{]{0,2}[\w:]*(?:history|conversation|memory)/i;
const HISTORY_OPTION =
  /\b(?:checkpointer|message_history|previous_response_id)\s*[=:]\s*(?!None|null|undefined)|\bmemory\s*=\s*True|\b(?:save|load)_state\(/;

/** `outlines` are the files that define agents or call models, and those that set them up. */
export function findAgentState(ev: SourceEvaluator, outlines: SourceOutline[]): AgentState {
  const findCallMatches = (name: RegExp, path: RegExp): (CodeMatch & { path: string })[] =>
    findLibraryCalls(ev, outlines, name, path).map(({ call, path }) => ({
      ...getNodeLocation(call),
      path,
      text: path.replace(/^.*?\.(?=[A-Z]|\w+$)/, ''),
    }));

  const memories = findCallMatches(
    /Saver|History|Memory|Session|Stor|Db$|Manager|^from|^builder|^withMax/,
    MEMORY_CLASS,
  )
    .filter(({ path }) => MEMORY_LIBRARY.test(path) && !/vector_?(db|stores?)\b/i.test(path))
    .map(({ path, ...codeMatch }): AgentMemory => {
      const [, backend = 'in_memory', isPersistent = false] =
        BACKENDS.find(([name]) => name.test(/^(mem0|zep)/.test(path) ? path : codeMatch.text)) ?? [];
      const description = WORKSPACE_MESSAGES.codeIdentifier({ identifier: codeMatch.text });
      return { ...codeMatch, description, backend, isPersistent };
    });
  const storeOutlines = outlines.filter(({ code }) => /redis|dynamodb/i.test(code));
  const storeMatch = findCodeMatch(storeOutlines, HISTORY_STORE_CALL);
  if (storeMatch) {
    const isRedis = /redis/i.test(storeOutlines.find(({ path }) => path === storeMatch.file)?.code ?? '');
    const description = WORKSPACE_MESSAGES.storedHistory({ store: isRedis ? 'Redis' : 'DynamoDB' });
    memories.push({
      ...storeMatch,
      text: description.text,
      description,
      backend: isRedis ? 'redis' : 'unknown',
      isPersistent: true,
    });
  }
  const historyMatch = findCodeMatch(outlines, HISTORY_OPTION);
  if (historyMatch) {
    const optionName = historyMatch.text.replace(/\W.*/, '');
    const description = WORKSPACE_MESSAGES.knownIdentifier({ identifier: optionName });
    memories.push({ ...historyMatch, text: optionName, description, backend: 'unknown', isPersistent: null });
  }

  const [interrupt] = findCallMatches(/^(interrupt|NodeInterrupt)$/, /^(langgraph|@langchain\/langgraph)/);
  // A user proxy prompts for input by default.
  const proxy = findLibraryCalls(ev, outlines, /^UserProxyAgent$/, /^(autogen|ag2)/).find(
    ({ call }) => !call.named.some(({ key }) => key === 'human_input_mode' || key === null),
  );
  return {
    memory: memories.find(({ isPersistent }) => isPersistent) ?? memories[0] ?? null,
    retrieval: findCodeMatch(outlines, /\.(?:as_retriever|asRetriever|similarity_?[sS]earch\w*|as_query_engine)\(/),
    humanInLoop:
      interrupt ??
      findCodeMatch(outlines, HUMAN_IN_LOOP) ??
      (proxy ? { ...getNodeLocation(proxy.call), text: 'UserProxyAgent' } : null),
  };
}
