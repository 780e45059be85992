// Connects the official SDK's client to `sesslog mcp`, and prints what it saw.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

(async () => {
  const client = new Client({ name: "test", version: "1" });
  const server = { command: process.argv[2], args: ["mcp"], env: process.env };
  await client.connect(new StdioClientTransport(server));
  const failed = async (session_id) => {
    const input = { session_id, status: "PASSED", extra: 1 };
    return (await client.callTool({ name: "session_log", arguments: input })).isError;
  };
  const seen = {
    server: client.getServerVersion().name,
    tools: (await client.listTools()).tools.map((tool) => tool.name),
    known: await failed("known"),
    invented: await failed("x"),
  };
  console.log(JSON.stringify(seen));
  await client.close();
})();
