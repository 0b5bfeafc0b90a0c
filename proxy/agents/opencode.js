// guard's plugin for opencode. It passes each event to
// `guard hook opencode` in Claude Code's dialect, and carries out the reply.
import { spawn } from "node:child_process"
import { existsSync } from "node:fs"

const { launchedBy, installedBy, flag, variable } = {/* filled in by guard */}
// An opencode that a conversation's command starts inherits this plugin, and works for that conversation.
const outer = variable && process.env[variable]

function run(payload) {
  // An installed plugin may outlive guard.
  if (installedBy && !existsSync(installedBy)) return ""
  const args = installedBy ? ["hook", "opencode", flag] : ["hook", "opencode"]
  return new Promise((resolve, reject) => {
    const child = spawn(launchedBy ?? installedBy, args, { stdio: ["pipe", "pipe", "ignore"] })
    const chunks = []
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.on("error", reject)
    child.on("close", (status) => {
      if (status === 0) resolve(Buffer.concat(chunks).toString())
      else reject(new Error(`guard's hook failed with status ${status}, so this tool was not run`))
    })
    // guard stops reading a payload that is too large, and still answers.
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(payload))
  })
}

export const Guard = async ({ directory }) => {
  const subagents = new Map() // session id to agent type
  const parents = new Map() // a subagent's session id to that of the conversation
  const turns = new Map() // session id to what its open turn has come to
  const counted = new Set() // ids of the messages whose tokens were taken
  // opencode does not wait for its event handlers, so this keeps their order.
  let queue = Promise.resolve()

  async function call(name, session, fields) {
    const agent = subagents.has(session) ? { agent_id: session, agent_type: subagents.get(session) } : {}
    const reply = await run({ hook_event_name: name, session_id: parents.get(session) ?? session, cwd: directory, ...agent, ...fields })
    return (reply.trim() && JSON.parse(reply).hookSpecificOutput) || {}
  }

  // Only the hook before a tool may fail the agent's work.
  const tell = (name, session, fields) => call(name, session, fields).catch(() => ({}))

  const later = (name, session, fields) => (queue = queue.then(() => tell(name, session, fields)))

  function count(message) {
    const turn = turns.get(message.sessionID)
    if (!turn || message.role !== "assistant") return
    if (message.error) turn.error = message.error.name
    if (!message.finish || !message.tokens || counted.has(message.id)) return
    counted.add(message.id)
    const { input, output, reasoning, cache } = message.tokens
    const tokens = { input: input + cache.read + cache.write, cached: cache.read, output: output + reasoning }
    turn.models.push({ model: message.modelID, tokens, requests: 1, costUSD: message.cost })
  }

  function end(session, unfinished) {
    const turn = turns.get(session)
    if (!turns.delete(session)) return
    let name = turn.error ? "StopFailure" : "Stop"
    if (unfinished || turn.error === "MessageAbortedError") name = "Interrupt"
    if (subagents.has(session)) name = "SubagentStop"
    later(name, session, { last_assistant_message: turn.text, models: turn.models })
  }

  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      await queue
      if (!turns.has(sessionID)) turns.set(sessionID, { models: [] })
      if (outer) parents.set(sessionID, outer)
      if (parents.has(sessionID)) subagents.set(sessionID, message.agent)
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const prompt = typed.map((part) => part.text).join("\n")
      const reply = await tell(subagents.has(sessionID) ? "SubagentStart" : "UserPromptSubmit", sessionID, { prompt })
      if (reply.additionalContext && parts.length > 0) {
        const id = parts.at(-1).id + "g"
        parts.push({ id, sessionID, messageID: message.id, type: "text", text: reply.additionalContext, synthetic: true })
      }
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      await queue
      const reply = await call("PreToolUse", sessionID, { tool_name: tool, tool_use_id: callID, tool_input: args })
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason)
    },

    async "shell.env"({ sessionID }, { env }) {
      if (variable && sessionID) env[variable] = parents.get(sessionID) ?? sessionID
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      const fields = { tool_name: tool, tool_use_id: callID, tool_input: args, exit_code: result?.metadata?.exit }
      const text = (await tell("PostToolUse", sessionID, fields)).additionalContext
      if (!text || !result) return
      if (Array.isArray(result.content)) result.content.push({ type: "text", text })
      else result.output += "\n\n" + text
    },

    async "experimental.text.complete"({ sessionID }, { text }) {
      if (turns.has(sessionID)) turns.get(sessionID).text = text
    },

    async event({ event: { type, properties } }) {
      const turn = turns.get(properties.sessionID)
      if (type.startsWith("session.") && properties.info?.parentID && !subagents.has(properties.info.id)) {
        subagents.set(properties.info.id, properties.info.agent)
        parents.set(properties.info.id, parents.get(properties.info.parentID) ?? properties.info.parentID)
      }
      if (type === "message.updated") count(properties.info)
      if (type === "session.error" && turn) turn.error = properties.error?.name ?? "Error"
      if (type === "session.compacted") {
        if (turn) turn.error = undefined
        later("PostCompact", properties.sessionID)
      }
      if (type === "permission.asked") later("PermissionRequest", properties.sessionID)
      if (type === "session.idle") end(properties.sessionID)
    },

    async dispose() {
      for (const [session, turn] of turns) end(session, !turn.error)
      await queue
    },
  }
}
