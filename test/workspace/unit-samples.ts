import { OPENAI_PY } from './scan.ts';

export const AGENT = 'from strands import Agent\nhelper = Agent(model="us.amazon.nova-pro-v1:0")\n';
export const API = 'from fastapi import FastAPI\napp = FastAPI()\n';
export const buildRoute = (path: string, body = 'pass') =>
  `@app.post("${path}")\ndef on_${path.replace(/\W/g, '')}():\n  ${body}\n`;
export const TASKS = `from celery import Celery\n${OPENAI_PY}queue = Celery()\n@queue.task\ndef summarise():\n  client.responses.create(model="o3")\n`;
export const WORKSPACE_FILES = {
  'agent.py': AGENT,
  'chat.py': `from agent import helper\nfrom tasks import summarise\n${API}${buildRoute('/chat', 'summarise.delay(helper("x"))')}`,
  'tasks.py': TASKS,
};
