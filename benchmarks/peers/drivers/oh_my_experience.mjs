// For Oh My Experience: `store` takes cards on stdin, and `recall` takes prompts.
import fs from "node:fs";
import { pathToFileURL } from "node:url";

const [action, code, dataDir] = process.argv.slice(2);
const load = (file) => import(pathToFileURL(`${code}/dist/packages/${file}`));

async function store(cards) {
  const library = await load("core/src/cards.js");
  const now = new Date().toISOString();
  for (const card of cards) {
    // It matches on one list of phrases, so that list gets both of ours.
    const phrases = [...(card.triggers ?? []), ...(card.use_when ?? [])];
    const text = library.serializeCard({
      id: card.key,
      status: "active",
      title: card.title,
      category: "General",
      summary: card.summary || card.rule,
      rule: card.rule,
      triggers: phrases.length ? phrases : [card.title],
      negativeTriggers: card.ignore_when ?? [],
      topics: card.topics ?? [],
      createdAt: now,
      updatedAt: now,
    });
    fs.writeFileSync(`${dataDir}/experiences/active/${card.key}.md`, text);
  }
  library.removeStarterCards(dataDir); // this also rebuilds its index
}

// The hook's own function, which saves starting Node for every prompt.
async function recall(prompts) {
  const { runHook } = await load("hook-runtime/src/run.js");
  const contexts = [];
  for (const prompt of prompts) {
    const input = { hook_event_name: "UserPromptSubmit", prompt, cwd: process.cwd() };
    contexts.push((await runHook({ dataDir, input })).hookSpecificOutput?.additionalContext ?? "");
  }
  console.log(JSON.stringify(contexts));
}

await { store, recall }[action](JSON.parse(fs.readFileSync(0, "utf8")));
